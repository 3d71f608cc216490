//! Selects the response to a visible enemy: first by morale stance, then by combat habits.

use super::{AiGoal, MoraleAssessment, Stance, ability_selection::select_best_activation, decision::DecisionContext};
use crate::{
    content::{CombatHabit, Id, Item, Weapon},
    grid::{DistanceMap, GridPosition},
    simulation::{Action, Actor, DamageCause, Faction, Intent, TICKS_PER_TURN},
};

/// Below this distance, wavering creatures and those with `CombatHabit::KeepRange` step away from the enemy.
const KEEP_AWAY_DISTANCE: i32 = 3;
const SCAVENGING_DISTANCE: i32 = 6;

impl DecisionContext<'_, '_, '_> {
    /// Returns the actor's stance against `enemy` and its retreat position.
    #[inline(always)]
    pub fn assess_stance(&self, enemy: &Actor) -> (Stance, Option<GridPosition>) {
        match self.game.assess_morale(self.actor, enemy) {
            None | Some(MoraleAssessment { stance: Stance::Overruled, .. }) => (Stance::Fights, None),
            Some(assessment) => (assessment.stance, assessment.retreat_position),
        }
    }

    pub fn respond_to_enemy(&mut self, enemy: &Actor) -> Option<Action> {
        let (game, actor, now) = (self.game, self.actor, self.game.state.tick);
        // The hero's allies may retreat, but never surrender or leave the game.
        let is_loyal = actor.faction == Faction::Ally && game.factions.player.is_some();
        let (stance, retreat_position) = self.assess_stance(enemy);
        let retreat = |context: &Self| context.step_to(retreat_position?);
        let flight_end_tick = if let AiGoal::Flee { until_tick, .. } = self.ai.goal { Some(until_tick) } else { None };
        let is_cornered_in_melee = stance == Stance::Cornered && actor.position.chebyshev_distance(enemy.position) == 1;
        match stance {
            Stance::Wavers | Stance::Flees | Stance::Cornered
                if flight_end_tick.is_some_and(|tick| now >= tick) && !is_loyal && !is_cornered_in_melee =>
            {
                Some(Action::Yield(DamageCause::Flight))
            }
            // Only a rally ends `AiGoal::Flee`; otherwise the goal could oscillate indefinitely in a small room.
            Stance::Cornered if flight_end_tick.is_some() => self.try_intent(Intent::Attack(enemy.position)),
            Stance::Fights | Stance::Overruled | Stance::Cornered => {
                self.ai.set_hunt_goal(enemy.position, now, &game.content.rules.perception);
                self.choose_combat_action(enemy)
            }
            Stance::Surrenders | Stance::Spent if !is_loyal => Some(Action::Yield(DamageCause::Surrender)),
            Stance::Wavers if flight_end_tick.is_none() => {
                self.ai.goal = AiGoal::Defend;
                self.ai.waver_count += i32::from(!is_loyal);
                let is_near = actor.position.chebyshev_distance(enemy.position) < KEEP_AWAY_DISTANCE;
                let step = if is_near { retreat(self) } else { None };
                step.or_else(|| self.try_intent(Intent::Attack(enemy.position)))
            }
            Stance::Wavers | Stance::Flees | Stance::Surrenders | Stance::Spent => {
                if flight_end_tick.is_none() {
                    let until_tick = now + game.content.rules.morale.flight_turns as u64 * TICKS_PER_TURN;
                    self.ai.goal = AiGoal::Flee { origin: actor.position, until_tick };
                }
                let should_retreat =
                    !is_loyal || actor.position.chebyshev_distance(enemy.position) <= KEEP_AWAY_DISTANCE;
                if should_retreat { retreat(self) } else { None }
            }
        }
    }

    pub fn choose_combat_action(&mut self, enemy: &Actor) -> Option<Action> {
        let habits = &self.actor.get_definition().personality.habits;
        let stepped_back = std::mem::take(&mut self.ai.stepped_back);
        if let Some(action) = self.choose_weapon_upgrade(enemy) {
            return Some(action);
        }
        let attack = self.try_intent(Intent::Attack(enemy.position));
        if let Some(activation) = select_best_activation(self.game, self.actor, enemy, attack.is_some()) {
            return Some(activation);
        }
        // `stepped_back` prevents two consecutive retreat steps, so a pursuer can always reach the creature.
        if habits.contains(&CombatHabit::KeepRange)
            && !stepped_back
            && self.actor.position.chebyshev_distance(enemy.position)
                < KEEP_AWAY_DISTANCE.min(self.actor.get_weapon().range)
            && let Some(retreat_position) = self.game.find_retreat_position(self.actor, enemy.position)
        {
            self.ai.stepped_back = true;
            return self.step_to(retreat_position);
        }
        if attack.is_some() {
            return attack;
        }
        if let Some(guard_position) = self.find_guard_position(enemy.position) {
            return self.walk_to(guard_position);
        }
        if habits.contains(&CombatHabit::Flank)
            && let Some(step) = self.choose_flanking_step(enemy.position)
        {
            return Some(step);
        }
        self.walk_to(enemy.position).or_else(|| self.revive_downed_ally())
    }

    /// Returns the tile adjacent to an ally listed in `protects`, in the direction of `enemy`.
    fn find_guard_position(&self, enemy: GridPosition) -> Option<GridPosition> {
        let protected_ids = &self.actor.get_definition().personality.protects;
        if protected_ids.is_empty() {
            return None;
        }
        let is_protected = |ally: &Actor| {
            protected_ids.contains(&ally.definition_id)
                && ally.ai.is_aware()
                && self.game.can_see(self.actor.position, ally.position)
        };
        let protected_ally =
            self.game.find_ally(self.actor, self.actor.position, is_protected).filter(|protected_ally| {
                protected_ally.get_weapon().range >= protected_ally.position.chebyshev_distance(enemy)
            })?;
        Some(protected_ally.position + protected_ally.position.find_nearest_direction(enemy)?)
            .filter(|&guard_position| guard_position == self.actor.position || self.is_free(guard_position))
    }

    /// Returns a step around `enemy`, outside melee range, toward the tile opposite an engaged ally.
    fn choose_flanking_step(&self, enemy: GridPosition) -> Option<Action> {
        let origin = self.actor.position;
        let engaged_ally_position = enemy.iter_neighbors().find(|&position| {
            self.game.get_actor_at(position).is_some_and(|other| !other.faction.is_hostile_to(self.actor.faction))
        })?;
        let goal = enemy + engaged_ally_position.find_step_direction(enemy)?;
        if !self.is_free(goal) || origin.chebyshev_distance(enemy) > KEEP_AWAY_DISTANCE {
            return None;
        }
        let is_flanking_tile = |position: GridPosition| {
            position == goal
                || (2..=KEEP_AWAY_DISTANCE).contains(&position.chebyshev_distance(enemy)) && self.is_free(position)
        };
        let mut distance_map = DistanceMap::new(self.game.level.tiles.size(), origin);
        distance_map.compute_distance(goal, is_flanking_tile)?;
        self.try_intent(Intent::Move(distance_map.find_first_step(goal)?))
    }

    /// Equips a better weapon from the inventory. With `CombatHabit::Scavenge`, also picks one up from the ground,
    /// and walks to it if not engaged.
    fn choose_weapon_upgrade(&mut self, enemy: &Actor) -> Option<Action> {
        let (game, actor) = (self.game, self.actor);
        let is_scavenger = actor.get_definition().personality.habits.contains(&CombatHabit::Scavenge);
        if actor.inventory.stacks.is_empty() && !is_scavenger {
            return None;
        }
        let score_weapon = |weapon: &Weapon| {
            i64::from(actor.estimate_threat_with(weapon)) * i64::from(weapon.hit_chance) * i64::from(10 + weapon.range)
                / i64::from(weapon.cost)
        };
        let is_better = |item: Id<Item>| {
            let (row, equipment) = (&game.content[item], actor.stats.equipment);
            let replaces_wielded = equipment.find_best_slot(game.content, item).is_some_and(|slot| {
                actor.get_wielded_item().is_none() || equipment.get(slot) == actor.get_wielded_item()
            });
            replaces_wielded
                && row.weapon.as_ref().is_some_and(|weapon| {
                    weapon.mana <= actor.mana && score_weapon(weapon) > score_weapon(actor.get_weapon())
                })
        };
        if let Some(stack) = actor.inventory.stacks.iter().find(|stack| is_better(stack.item)) {
            return self.try_intent(Intent::Equip(stack.item));
        }
        if !is_scavenger {
            return None;
        }
        let is_nearer = |ally: &Actor| {
            ally.ai.is_combatant()
                && ally.position.chebyshev_distance(enemy.position) < actor.position.chebyshev_distance(enemy.position)
        };
        let is_disengaged = || {
            actor.position.chebyshev_distance(enemy.position) > 1
                && game.find_ally(actor, actor.position, is_nearer).is_some()
        };
        let get_top_item =
            |position: GridPosition| game.level.iter_items_at(position).next_back().map(|(_, stack)| stack.item);
        let has_upgrade = |&position: &GridPosition| {
            actor.position.chebyshev_distance(position) <= SCAVENGING_DISTANCE
                && (position == actor.position
                    || game.is_free_for(actor, position) && game.can_see(actor.position, position))
                && get_top_item(position)
                    .is_some_and(|item| is_better(item) && actor.check_inventory_space(item).is_ok())
        };
        let positions = game.level.objects.iter().map(|object| object.position);
        match positions.filter(has_upgrade).min_by_key(|position| position.distance_squared(actor.position))? {
            current_position if current_position == actor.position => self.try_intent(Intent::Take),
            upgrade_position if is_disengaged() => self.walk_to(upgrade_position),
            _ => None,
        }
    }
}
