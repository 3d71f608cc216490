//! Previews of attacks and activations at a target tile, and hazard queries.

use super::{ActionWarning, PlayerKnowledge};
use crate::{
    content::{Ability, Id, Script, ScriptEffect, Stat, TargetKind},
    grid::{GridPosition, trace_projectile_path},
    simulation::{
        ActionError, Activation, Actor, GroundObjectKind, Intent,
        combat::{AttackModifiers, AttackOdds, AttackProfile, get_damage_scale},
        compute_area,
    },
};

/// Built only from known tiles and visible creatures, so targeting an unseen tile reveals nothing.
pub struct ActionPreview<'a> {
    pub validation: Result<(), ActionError>,
    pub path: Vec<GridPosition>,
    pub area: Vec<GridPosition>,
    /// Each affected actor, with its damage odds if the action deals damage.
    pub affected_actors: Vec<(Actor<'a>, Option<AttackOdds>)>,
    /// Whether the action would harm the hero or a non-hostile actor.
    pub friendly_fire: bool,
    /// Set if the action moves the hero onto a hazard: the same warning as for a step onto that tile.
    pub landing_hazard: Option<ActionWarning>,
}

impl ActionPreview<'_> {
    pub fn is_out_of_range(&self) -> bool {
        matches!(self.validation, Err(ActionError::OutOfRange(_) | ActionError::NotVisible))
    }
}

/// An `activation` of `None` means a basic weapon attack.
pub fn build_targeted_intent(activation: Option<Activation>, target: GridPosition) -> Intent {
    activation.map_or(Intent::Attack(target), |activation| Intent::Activate(activation, Some(target)))
}

impl<'a> PlayerKnowledge<'a, '_, '_> {
    pub fn preview_action(&self, activation: Option<Activation>, target: GridPosition) -> ActionPreview<'a> {
        let (content, hero) = (self.content, &self.hero);
        let script = activation.and_then(|activation| activation.get_script(content));
        let mut preview = ActionPreview {
            validation: self.validate_intent(build_targeted_intent(activation, target)),
            path: vec![],
            area: vec![],
            affected_actors: vec![],
            friendly_fire: false,
            landing_hazard: None,
        };
        if preview.is_out_of_range() || !self.can_see(target) {
            return preview;
        }
        preview.path = trace_projectile_path(hero.position, target, |position| {
            self.get_tile(position).is_none_or(|tile| tile.solid)
        });
        preview.area = script.map_or(vec![target], |script| {
            compute_area(content, script, hero.position, target, |position| self.get_tile(position)).into_vec()
        });
        for other in preview.area.iter().filter_map(|&position| self.get_actor_at(position)) {
            if script.map_or(other.id != hero.id, |script| script.can_affect(hero, other)) {
                let odds = script.map_or(Some(AttackOdds::from_actors(hero, other)), |script| {
                    compute_script_odds(script, hero, other, false)
                });
                preview.affected_actors.push((*other, odds));
                preview.friendly_fire |= !other.faction.is_hostile_to(hero.faction)
                    && script.is_none_or(|script| script.is_harmful(content));
            }
        }
        if script.is_some_and(|script| script.effects.iter().any(|effect| matches!(effect, ScriptEffect::MoveToTarget)))
        {
            preview.landing_hazard = self.find_tile_warning(target);
        }
        preview
            .affected_actors
            .sort_by_key(|(defender, _)| (defender.faction.is_hostile_to(hero.faction), defender.position != target));
        preview
    }

    /// The ability that `enemy` has telegraphed, and its odds against the hero if the hero stays in its area.
    pub fn get_telegraphed_attack(&self, enemy: &Actor) -> Option<(Id<Ability>, AttackOdds)> {
        let ability = enemy.ability_state.telegraph?.ability;
        Some((ability, compute_script_odds(&self.content[ability].script, enemy, &self.hero, true)?))
    }

    /// The candidate target positions for `activation`, nearest first, including those out of range.
    pub fn list_targets(&self, activation: Option<Activation>) -> Vec<GridPosition> {
        match activation.map_or(TargetKind::Enemy, |activation| activation.get_target_kind(self.content)) {
            TargetKind::Nothing => vec![self.hero.position],
            TargetKind::Enemy | TargetKind::Tile | TargetKind::Area => {
                self.list_enemies().map(|enemy| enemy.position).collect()
            }
            TargetKind::Ally => self
                .visible_actors
                .iter()
                .filter(|other| !other.faction.is_hostile_to(self.hero.faction))
                .map(|other| other.position)
                .collect(),
            TargetKind::Corpse => self.find_visible_objects(self.hero.position, |object_kind| {
                matches!(object_kind, GroundObjectKind::Corpse(_))
            }),
        }
    }

    /// The nearest target that can be hit, or else the nearest threat, or else the nearest target.
    pub fn find_best_target(&self, activation: Option<Activation>) -> Option<GridPosition> {
        let targets = self.list_targets(activation);
        let valid_target = targets
            .iter()
            .copied()
            .find(|&position| self.validate_intent(build_targeted_intent(activation, position)).is_ok());
        let find_threat =
            || self.list_threats().map(|enemy| enemy.position).find(|position| targets.contains(position));
        valid_target.or_else(find_threat).or(targets.first().copied())
    }

    /// Whether entering or staying on `position` is known to be harmful.
    #[inline]
    pub fn is_hazard(&self, position: GridPosition) -> bool {
        let is_harmful = |script: Option<&Script>| script.is_some_and(|script| script.is_harmful(self.content));
        self.get_harmful_cloud(position).is_some()
            || position != self.hero.position
                && self.get_tile(position).is_some_and(|tile| is_harmful(tile.on_enter.as_deref()))
            || self.threatened_tiles.contains(&position)
    }

    /// Whether the hero's maximum mana covers the mana cost of `script`.
    pub fn can_afford(&self, script: &Script) -> bool {
        script.get_mana_cost() <= self.hero.stats.get(Stat::MaxMana)
    }
}

/// The odds of the first damaging effect in `script`.
fn compute_script_odds(script: &Script, user: &Actor, defender: &Actor, is_telegraphed: bool) -> Option<AttackOdds> {
    let odds = script.effects.iter().find_map(|effect| match *effect {
        ScriptEffect::Attack(percent, accuracy) => Some(
            AttackProfile::new(user, defender, AttackModifiers { damage_percent: percent, accuracy, is_telegraphed })
                .compute_odds(defender.get_health()),
        ),
        ScriptEffect::Damage(dice, damage_type) if !dice.is_zero() => {
            let scale = damage_type.map_or(100, |damage_type| {
                get_damage_scale(user.stats.content, defender.get_definition(), damage_type)
            });
            Some(AttackOdds::from_damage_dice(dice, user.compute_potency(script), scale, defender.get_health()))
        }
        _ => None,
    })?;
    Some(if is_telegraphed { odds } else { odds.with_death_protection(defender) })
}
