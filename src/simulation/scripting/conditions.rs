//! Evaluates the conditions of a script, for validation, the hotbar, the targeting cursor and the AI.

use std::sync::Arc;

use super::Activation;
use crate::{
    content::{Ability, Condition, Id, Script, ScriptEffect, StairDirection, TargetKind},
    grid::{DistanceMap, GridPosition},
    simulation::{Action, ActionError, Actor, Faction, GameReader, GroundObjectKind, TICKS_PER_TURN},
};

impl GameReader<'_, '_> {
    /// If `target` is `None`, conditions that need a target pass.
    #[inline]
    pub(in crate::simulation) fn check_condition(
        &self,
        actor: &Actor,
        ability: Option<Id<Ability>>,
        condition: &Condition,
        target: Option<GridPosition>,
    ) -> Result<(), ActionError> {
        let content = self.content;
        let error = match *condition {
            Condition::Cooldown(turns) => {
                let last_use =
                    actor.ability_state.last_use_ticks.iter().find(|(last_use, _)| Some(*last_use) == ability);
                let remaining_ticks = last_use
                    .map_or(0, |(_, tick)| (tick + turns as u64 * TICKS_PER_TURN).saturating_sub(self.state.tick));
                (remaining_ticks > 0).then(|| ActionError::OnCooldown(remaining_ticks.div_ceil(TICKS_PER_TURN)))
            }
            Condition::OncePerLevel => ability
                .filter(|ability_id| actor.ability_state.used_on_level.contains(ability_id))
                .map(|_| ActionError::AlreadyUsedOnLevel),
            Condition::Mana(cost) => (actor.mana < cost).then(|| ActionError::NeedsMana(cost - actor.mana)),
            Condition::Gold(cost) => {
                (actor.inventory.gold < cost).then(|| ActionError::NeedsGold(cost - actor.inventory.gold))
            }
            Condition::Spends(item, count) | Condition::Carries(item, count) => {
                let is_equipped = matches!(condition, Condition::Carries(..))
                    && actor.stats.equipment.find_equipped_slot(item).is_some();
                match actor.inventory.count(item).saturating_add(is_equipped.into()) {
                    0 => Some(ActionError::NotCarried(item)),
                    held_count => (held_count < count).then_some(ActionError::NeedsItems(item, count - held_count)),
                }
            }
            Condition::Wielding(ref weapon_kind) => (actor.get_weapon().category.as_deref() != Some(weapon_kind))
                .then(|| ActionError::NeedsWeapon(weapon_kind.clone())),
            Condition::HealthBelow(percent) => {
                (!actor.stats.is_health_below(percent)).then_some(ActionError::HealthTooHigh(percent))
            }
            Condition::Range(range) => target
                .filter(|&position| actor.position.chebyshev_distance(position) > range)
                .map(|_| ActionError::OutOfRange(range)),
            Condition::LineOfFire => target
                .filter(|&position| !self.level.has_line_of_fire(content, actor.position, position))
                .map(|_| ActionError::NoLineOfFire),
            Condition::Flag(_, _, Some(ref reason)) => {
                (!self.is_condition_met(actor, condition)).then(|| ActionError::Custom(reason.clone()))
            }
            _ => (!self.is_condition_met(actor, condition)).then(|| ActionError::ConditionNotMet(condition.clone())),
        };
        error.map_or(Ok(()), Err)
    }

    /// Evaluates story conditions, and delegates the others to [`GameReader::check_condition`].
    fn is_condition_met(&self, actor: &Actor, condition: &Condition) -> bool {
        let is_met = |inner: &Condition| self.is_condition_met(actor, inner);
        match *condition {
            Condition::Flag(ref flag, expected, _) => self.is_flag_set(flag) == expected,
            Condition::With(definition_id) => self
                .factions
                .get_allies(Faction::Hero)
                .iter()
                .map(|&(_, ally)| self.get_actor(ally))
                .any(|ally| ally.definition_id == definition_id && ally.is_in_party()),
            Condition::Dead(definition_id) => self.state.get_record(definition_id).killed_count > 0,
            Condition::Angered(definition_id) => self.state.get_record(definition_id).turned_hostile,
            Condition::Beaten(definition_id, count) => self.state.get_record(definition_id).defeated_count >= count,
            Condition::Reached(depth) => self.state.max_depth >= depth,
            Condition::Hours(start_hour, end_hour) if start_hour <= end_hour => {
                (start_hour..end_hour).contains(&self.get_hour())
            }
            Condition::Hours(start_hour, end_hour) => !(end_hour..start_hour).contains(&self.get_hour()),
            Condition::Is(definition_id) => actor.definition_id == definition_id,
            Condition::Knows(skill, min_value) => actor.get_skill_level(skill).is_some_and(|level| level >= min_value),
            Condition::AtLeast(stat, min_value, None) => actor.stats.get(stat) >= min_value,
            Condition::AtLeast(stat, min_value, Some(definition_id)) => {
                self.iter_actors_by_definition(definition_id).any(|other| other.stats.get(stat) >= min_value)
            }
            Condition::Not(ref inner) => !is_met(inner),
            Condition::Any(ref options) => options.iter().any(is_met),
            _ => self.check_condition(actor, None, condition, None).is_ok(),
        }
    }

    /// A `flag` in the `local_flags` of a prefab counts as set only on a level that contains that prefab.
    pub fn is_flag_set(&self, flag: &Arc<str>) -> bool {
        self.state.flags.contains(flag)
            && (!self.content.references.local_flags.contains(flag)
                || self
                    .level
                    .prefabs
                    .iter()
                    .any(|prefab_state| self.content[prefab_state.instance.prefab].local_flags.contains(flag)))
    }

    /// Like [`GameReader::check_conditions`], for callers that do not need the error.
    pub fn are_conditions_met(&self, actor: &Actor, conditions: &[Condition]) -> bool {
        conditions.iter().all(|condition| self.is_condition_met(actor, condition))
    }

    /// Checks `conditions` with no ability and no target.
    pub fn check_conditions(&self, actor: &Actor, conditions: &[Condition]) -> Result<(), ActionError> {
        conditions.iter().try_for_each(|condition| self.check_condition(actor, None, condition, None))
    }

    fn get_usable_script(&self, actor: &Actor, activation: Activation) -> Result<&Arc<Script>, ActionError> {
        match activation {
            Activation::Ability(ability) if !actor.has_ability(ability) => Err(ActionError::AbilityNotKnown(ability)),
            Activation::Ability(ability) => Ok(&self.content[ability].script),
            Activation::Use(item) | Activation::Throw(item) => {
                actor.check_item_in_inventory(item)?;
                activation.get_script(self.content).ok_or(ActionError::NotUsable(activation))
            }
        }
    }

    /// Checks whether `actor` can perform `activation` now, assuming a valid target.
    pub fn check_activation_ready(&self, actor: &Actor, activation: Activation) -> Result<(), ActionError> {
        let conditions = &self.get_usable_script(actor, activation)?.conditions;
        conditions
            .iter()
            .try_for_each(|condition| self.check_condition(actor, activation.get_ability(), condition, None))
    }

    /// Returns the error of the first check that fails.
    pub(in crate::simulation) fn check_activation(
        &self,
        actor: &Actor,
        activation: Activation,
        target: Option<GridPosition>,
    ) -> Result<Action, ActionError> {
        let (script, target_kind) =
            (self.get_usable_script(actor, activation)?, activation.get_target_kind(self.content));
        let resolve_target = || match target {
            _ if target_kind == TargetKind::Nothing => Ok(actor.position),
            None => Err(ActionError::NeedsTarget),
            Some(position) => self.check_visible(actor, position).map(|()| position),
        };
        let throw_conditions = [Condition::Range(self.content.rules.tactics.throw_range), Condition::LineOfFire];
        let throw_conditions: &[Condition] =
            if matches!(activation, Activation::Throw(_)) { &throw_conditions } else { &[] };
        for condition in script.conditions.iter().chain(throw_conditions) {
            let condition_target = if condition.needs_target() { Some(resolve_target()?) } else { None };
            self.check_condition(actor, activation.get_ability(), condition, condition_target)?;
        }
        let position = resolve_target()?;
        if position == actor.position && (script.beam || matches!(activation, Activation::Throw(_))) {
            return Err(ActionError::NeedsTarget);
        }
        self.check_target(actor, target_kind, position)?;
        for effect in &script.effects {
            match *effect {
                ScriptEffect::MoveToTarget => {
                    self.check_vacant(position)?;
                    self.check_return_path(actor, position)?;
                }
                ScriptEffect::Summon(..)
                    if script.effects.len() == 1 && self.factions.count_remaining_summons(self.content, actor) == 0 =>
                {
                    return Err(ActionError::TooManySummons);
                }
                ScriptEffect::ModifyNerve(_, is_verbal)
                    if target_kind == TargetKind::Enemy && script.effects.len() == 1 =>
                {
                    if let Some(other) = self.get_actor_at(position)
                        && (!other.has_morale() || is_verbal && !other.can_speak())
                    {
                        return Err(ActionError::ImmuneToMorale(other.definition_id));
                    }
                }
                ScriptEffect::Teach(skill) => actor.check_can_learn(skill)?,
                _ => {}
            }
        }
        Ok(Action::Activate(activation, position))
    }

    /// Rejects a player's `target` with no path back. Waiting does not restore mana, so the hero would be trapped.
    fn check_return_path(&self, actor: &Actor, target: GridPosition) -> Result<(), ActionError> {
        let can_fall = || self.content.get_adjacent_level(self.level.level_id, StairDirection::Down).is_some();
        let is_traversable =
            |position| self.get_tile(position).is_some_and(|tile| tile.is_passable() || tile.chasm && can_fall());
        let is_trapped = actor.ai.is_player_controlled()
            && DistanceMap::new(self.level.tiles.size(), target)
                .compute_distance(actor.position, is_traversable)
                .is_none();
        if is_trapped { Err(ActionError::NoReturnPath) } else { Ok(()) }
    }

    fn check_target(&self, actor: &Actor, target_kind: TargetKind, target: GridPosition) -> Result<(), ActionError> {
        let other = || self.get_actor_at(target).filter(|other| other.id != actor.id);
        let has_valid_target = match target_kind {
            TargetKind::Enemy => other().is_some_and(|other| other.faction.is_hostile_to(actor.faction)),
            TargetKind::Ally => other().is_some_and(|other| !other.faction.is_hostile_to(actor.faction)),
            TargetKind::Corpse => self
                .level
                .objects
                .iter()
                .any(|object| object.position == target && matches!(object.kind, GroundObjectKind::Corpse(_))),
            TargetKind::Nothing | TargetKind::Tile | TargetKind::Area => true,
        };
        has_valid_target.ok_or(ActionError::NoTarget(target_kind))
    }
}
