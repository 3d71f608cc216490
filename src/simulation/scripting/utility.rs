//! Estimates the utility of a script from its definition alone. The AI and the bot both select actions by it.
//! All values are approximate, in tenths of a health point.

use std::cell::{Cell, OnceCell};

use super::{
    area::compute_filtered_area,
    forced_movement::{KnockbackResult, compute_knockback},
};
use crate::{
    content::{ControlEffect, Id, Script, ScriptEffect, Stat, StatusEffect, Weapon},
    grid::GridPosition,
    simulation::{
        Actor, ActorId, GameReader,
        combat::{AttackModifiers, AttackProfile, get_damage_scale},
    },
};

/// The maximum number of turns counted for a status effect's modifiers. `each_turn` scripts count three times as many.
const HORIZON_TURNS: i32 = 5;
/// Bounds the recursion, because definitions may reference each other cyclically.
const MAX_RECURSION_DEPTH: u32 = 3;
/// The utility per turn of one point of each stat.
const STAT_UTILITY: [(Stat, i32); 7] = [
    (Stat::Strength, 5),
    (Stat::Defense, 5),
    (Stat::Speed, 5),
    (Stat::Agility, 3),
    (Stat::Accuracy, 1),
    (Stat::Evasion, 1),
    (Stat::Crit, 1),
];

impl GameReader<'_, '_> {
    /// Returns harm to enemies plus benefit to allies, minus the reverse, over the creatures visible to `user`.
    pub fn estimate_utility(&self, user: &Actor, script: &Script, target: GridPosition) -> i32 {
        UtilityEstimator::new(self, user).estimate_utility(script, target)
    }
}

pub(in crate::simulation) struct UtilityEstimator<'a, 'w, 's> {
    game: &'a GameReader<'w, 's>,
    user: &'a Actor<'a>,
    recursion_depth: Cell<u32>,
    /// The basic attack against the first queried target. Most decisions evaluate several attacks on one enemy.
    cached_attack: OnceCell<(ActorId, AttackProfile<'a>)>,
}

impl<'a, 'w, 's> UtilityEstimator<'a, 'w, 's> {
    pub fn new(game: &'a GameReader<'w, 's>, user: &'a Actor<'a>) -> Self {
        Self { game, user, recursion_depth: Cell::new(0), cached_attack: OnceCell::new() }
    }

    pub fn estimate_utility(&self, script: &Script, target: GridPosition) -> i32 {
        script.utility_bonus * 10 + self.estimate_script(script, target)
    }

    pub fn estimate_attack_damage(&self, target: &Actor, modifiers: AttackModifiers) -> i32 {
        match self
            .cached_attack
            .get_or_init(|| (target.id, AttackProfile::new(self.user, target, AttackModifiers::NONE)))
        {
            (id, base_attack) if *id == target.id => {
                AttackProfile { modifiers, ..*base_attack }.estimate_damage_tenths()
            }
            _ => AttackProfile::new(self.user, target, modifiers).estimate_damage_tenths(),
        }
    }

    fn estimate_nested(&self, estimate: impl FnOnce() -> i32) -> i32 {
        let outer_depth = self.recursion_depth.replace(self.recursion_depth.get() + 1);
        let utility = if outer_depth < MAX_RECURSION_DEPTH { estimate() } else { 0 };
        self.recursion_depth.set(outer_depth);
        utility
    }

    /// AI creatures know the whole level. The player's estimates use only visible tiles.
    fn is_tile_known(&self, position: GridPosition) -> bool {
        !self.user.ai.is_player_controlled() || self.game.field_of_view.is_visible(position)
    }

    fn estimate_script(&self, script: &Script, target: GridPosition) -> i32 {
        let (game, user) = (self.game, self.user);
        let estimate_for_occupant = |position: GridPosition| {
            let occupant = game.spatial_index.get_occupant(position)?;
            if !game.can_see(user.position, position) {
                return None;
            }
            let other = game.get_actor(occupant);
            if !script.can_affect(user, &other) {
                return None;
            }
            let benefit = self.estimate_script_effects(
                script,
                &other,
                if script.radius > 0 && position != target { target } else { user.position },
            );
            // Harm to an ally has double weight.
            Some(if other.faction.is_hostile_to(user.faction) { -benefit } else { benefit + benefit.min(0) })
        };
        let creature_utility = if script.radius == 0 && !script.beam {
            estimate_for_occupant(target).unwrap_or(0)
        } else {
            let get_tile = |position| if self.is_tile_known(position) { game.get_tile(position) } else { None };
            let is_occupied = |position| game.spatial_index.get_occupant(position).is_some();
            sum_clamped(
                compute_filtered_area(game.content, script, (user.position, target), get_tile, is_occupied)
                    .into_iter()
                    .filter_map(estimate_for_occupant),
            )
        };
        let global_utilities = script.effects.iter().map(|script_effect| match script_effect {
            &ScriptEffect::Summon(definition_id, count) => {
                let count = count.min(game.factions.count_remaining_summons(game.content, user) as i32);
                game.content[definition_id].stats[Stat::MaxHp] * 8 * count
            }
            &ScriptEffect::Cast(ability) => {
                self.estimate_nested(|| self.estimate_script(&game.content[ability].script, target))
            }
            ScriptEffect::OnSelf(self_script) => {
                self.estimate_nested(|| self.estimate_script(self_script, user.position))
            }
            _ => 0,
        });
        sum_clamped(global_utilities.chain([creature_utility]))
    }

    fn estimate_script_effects(&self, script: &Script, subject: &Actor, push_origin: GridPosition) -> i32 {
        let (game, content, potency) = (self.game, self.game.content, i64::from(self.user.compute_potency(script)));
        let health = subject.get_health() * 10;
        let estimate_damage =
            |damage: i64| if damage >= health.into() { -health - subject.estimate_threat() } else { -damage as i32 };
        let estimate_healing = |amount: i64| {
            let missing_health = i64::from(subject.get_max_hp() * 10 - health);
            if amount * 4 <= missing_health * 5 { amount.min(missing_health) as i32 } else { 0 }
        };
        let estimate_over_turns = |script: Option<&Script>, turns: i32| {
            script.map_or(0, |script| {
                self.estimate_nested(|| self.estimate_script_effects(script, subject, subject.position))
                    .saturating_mul(turns)
            })
        };
        sum_clamped(script.effects.iter().map(
            // If inlined, the compiler hoists the computations of every match arm out of the loop.
            #[inline(never)]
            |script_effect| {
                match *script_effect {
                    ScriptEffect::Damage(dice, damage_type) => {
                        let scale = damage_type.map_or(100, |damage_type| {
                            get_damage_scale(content, subject.get_definition(), damage_type)
                        });
                        estimate_damage(i64::from(dice.compute_mean_tenths()) * potency * i64::from(scale) / 10_000)
                    }
                    ScriptEffect::Attack(percent, accuracy) if subject.id != self.user.id => estimate_damage(
                        self.estimate_attack_damage(
                            subject,
                            AttackModifiers { damage_percent: percent, accuracy, is_telegraphed: false },
                        )
                        .into(),
                    ),
                    ScriptEffect::Heal(dice) => estimate_healing(i64::from(dice.compute_mean_tenths()) * potency / 100),
                    ScriptEffect::Restore(percent, _) => {
                        estimate_healing(i64::from(subject.stats.compute_percent(Stat::MaxHp, percent)) * 10)
                    }
                    ScriptEffect::Effect(effect, _)
                        if subject.get_definition().immunities.contains(&effect) || subject.has_effect(effect) =>
                    {
                        0
                    }
                    ScriptEffect::Effect(effect, percent) => {
                        self.estimate_status_effect(effect, subject) / 10 * percent / 10
                    }
                    ScriptEffect::Cure(effect) if subject.has_effect(effect) => {
                        -self.estimate_status_effect(effect, subject)
                    }
                    ScriptEffect::Push(distance) => {
                        match compute_knockback(
                            content,
                            game.level,
                            game.spatial_index,
                            subject,
                            push_origin,
                            distance,
                            |position| self.is_tile_known(position),
                        ) {
                            Some(KnockbackResult::Fell(_)) => estimate_damage(health.into()),
                            Some(KnockbackResult::Collided(_)) => {
                                estimate_damage((content.rules.tactics.collision_damage * 10).into())
                            }
                            Some(KnockbackResult::Moved(destination)) => {
                                -subject.estimate_threat() * subject.position.chebyshev_distance(destination).min(2) / 4
                            }
                            None => 0,
                        }
                    }
                    ScriptEffect::ModifyNerve(points @ ..0, _) if subject.id != self.user.id => {
                        let (rules, assessment) = (&content.rules.morale, game.assess_morale(subject, self.user));
                        let change =
                            (points * potency as i32 / 100).max(-rules.most_sway - subject.stats.morale.influence);
                        let causes_flight = assessment.is_some_and(|current| {
                            current.nerve >= rules.flees_below && current.nerve + change < rules.flees_below
                        });
                        if causes_flight { estimate_damage(health.into()) } else { 0 }
                    }
                    ScriptEffect::Forget if subject.ai.is_aware() => -subject.estimate_threat(),
                    ScriptEffect::Cloud(cloud, strength) => {
                        estimate_over_turns(content[cloud].each_turn.as_deref(), strength.min(2))
                    }
                    ScriptEffect::SetTile(Some(tile)) => estimate_over_turns(content[tile].on_enter.as_deref(), 1) / 4,
                    _ => 0,
                }
            },
        ))
    }

    fn estimate_status_effect(&self, effect: Id<StatusEffect>, subject: &Actor) -> i32 {
        let effect = &self.game.content[effect];
        let stats = STAT_UTILITY.iter().map(|&(stat, tenths)| effect.modifiers[stat] * tenths);
        let lost_quarters = effect.control.map_or(0, |control_effect| match control_effect {
            ControlEffect::Controlled => 7,
            ControlEffect::Stunned => 4,
            ControlEffect::Confused | ControlEffect::Bloodlust => 2,
            ControlEffect::Held => 1,
        });
        let each_turn = effect.grants.each_turn.as_deref();
        let each_turn = each_turn.map_or(0, |script| {
            self.estimate_nested(|| self.estimate_script_effects(script, subject, subject.position))
        });
        let per_turn = sum_clamped(stats.chain([-subject.estimate_threat() * lost_quarters / 4]));
        sum_clamped(
            [per_turn * effect.duration.min(HORIZON_TURNS), each_turn * effect.duration.min(3 * HORIZON_TURNS)]
                .into_iter(),
        )
    }
}

impl Actor<'_> {
    /// Returns the estimated utility of one of the actor's actions, in tenths of a health point.
    pub fn estimate_threat(&self) -> i32 {
        self.estimate_threat_with(self.get_weapon())
    }

    pub fn estimate_threat_with(&self, weapon: &Weapon) -> i32 {
        (weapon.damage.compute_mean_tenths() + self.get_weapon_power(weapon) * 10).clamp(0, 1_000_000) * 2 / 3
    }
}

/// Clamps the sum of `amounts` so that later arithmetic cannot overflow for any content values.
fn sum_clamped(amounts: impl Iterator<Item = i32>) -> i32 {
    const LIMIT: i64 = 50_000_000;
    amounts.map(i64::from).sum::<i64>().clamp(-LIMIT, LIMIT) as i32
}
