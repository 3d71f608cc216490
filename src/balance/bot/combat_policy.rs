//! The tactical bot's decisions in combat.

use super::ability_policy;
use crate::{
    analysis::{Pathfinder, PlayerKnowledge, compute_damage_per_turn, estimate_health_cost},
    content::{ControlEffect, StairDirection, Stat, Tile},
    grid::{Direction, GridPosition},
    simulation::{Actor, Intent},
};

/// The maximum number of actions spent waiting or moving to cover for enemies that do not approach.
const MAX_STALL_ACTIONS: i32 = 8;
/// After this many combat actions without a kill, the bot skips its tactics and moves toward an enemy.
const DEADLOCK_ACTION_LIMIT: i32 = 150;
const MAX_COVER_DISTANCE: i32 = 4;
/// A chokepoint, such as a doorway or a corridor, has at most this many passable neighbors.
const MAX_CHOKEPOINT_NEIGHBORS: usize = 4;
/// With a weapon range above this value, the bot attacks instead of moving to cover.
const MAX_RANGE_FOR_COVER: i32 = 2;

#[derive(Default)]
pub struct CombatPolicy {
    /// The number of actions spent waiting or moving to cover since the last attack.
    stall_count: i32,
    cover_position: Option<GridPosition>,
    /// The kill count, and the number of combat actions since it last increased.
    deadlock_counter: (u32, i32),
}

impl CombatPolicy {
    pub fn is_deadlocked(&self) -> bool {
        self.deadlock_counter.1 > DEADLOCK_ACTION_LIMIT
    }

    /// Returns `None` to defer to the bot's other policies, such as pursuing the nearest enemy.
    pub fn choose_intent(&mut self, knowledge: &PlayerKnowledge, pathfinder: &mut Pathfinder) -> Option<Intent> {
        if (!self.is_deadlocked() || knowledge.list_enemies().next().is_none())
            && let Some(step) = evade_hazard(knowledge, pathfinder)
        {
            return Some(step);
        }
        if knowledge.list_enemies().next().is_none() && self.cover_position.is_none() {
            return ability_policy::choose_idle_activation(knowledge);
        }
        let (kills, actions) = self.deadlock_counter;
        self.deadlock_counter =
            (knowledge.get_state().kill_count, if kills == knowledge.get_state().kill_count { actions + 1 } else { 0 });
        if actions > DEADLOCK_ACTION_LIMIT {
            return None;
        }
        let aware_enemies: Vec<&Actor> = knowledge.list_enemies().filter(|enemy| enemy.ai.is_aware()).collect();
        let target = find_best_target(knowledge);
        let estimate_danger =
            || estimate_health_loss(knowledge, &aware_enemies) / f64::from(knowledge.hero.get_health());
        if !aware_enemies.is_empty()
            && let Some(activation) = ability_policy::choose_combat_activation(knowledge, target, estimate_danger)
        {
            return Some(activation);
        }
        if let Some(intent) = retreat_to_stairs(knowledge, &aware_enemies, pathfinder)
            .or_else(|| self.move_to_cover(knowledge, &aware_enemies, pathfinder))
        {
            return Some(intent);
        }
        if let Some(target) = target {
            self.stall_count = 0;
            self.cover_position = None;
            return Some(Intent::Attack(target));
        }
        // The actor that moves into range is attacked first, so wait for the enemy to approach.
        let is_out_of_range =
            |enemy: &&Actor| enemy.get_weapon().range < enemy.position.chebyshev_distance(knowledge.hero.position);
        let is_outranged =
            aware_enemies.iter().any(|enemy| enemy.get_weapon().range > knowledge.hero.get_weapon().range);
        let should_wait = self.cover_position.is_some() && aware_enemies.is_empty()
            || aware_enemies.iter().any(is_out_of_range) && !is_outranged;
        self.stall_count += i32::from(should_wait);
        if should_wait && self.stall_count < MAX_STALL_ACTIONS {
            return Some(Intent::Wait);
        }
        self.cover_position = None;
        None
    }

    /// Moves toward a chokepoint that the hero can reach before a group of `aware_enemies` reaches the hero.
    fn move_to_cover(
        &mut self,
        knowledge: &PlayerKnowledge,
        aware_enemies: &[&Actor],
        pathfinder: &mut Pathfinder,
    ) -> Option<Intent> {
        let origin = knowledge.hero.position;
        let get_enemy_distance = |position: GridPosition| {
            aware_enemies.iter().map(|enemy| enemy.position.chebyshev_distance(position)).min().unwrap_or(i32::MAX)
        };
        if self.stall_count >= MAX_STALL_ACTIONS || get_enemy_distance(origin) == 1 {
            return None;
        }
        let is_chokepoint = |position: GridPosition| {
            position.iter_neighbors().filter(|&neighbor| knowledge.is_passable(neighbor)).count()
                <= MAX_CHOKEPOINT_NEIGHBORS
        };
        if self.cover_position.is_none()
            && aware_enemies.len() > 1
            && knowledge.hero.get_weapon().range <= MAX_RANGE_FOR_COVER
            && !is_chokepoint(origin)
        {
            let is_search_goal = |position: GridPosition| {
                position.chebyshev_distance(origin) > MAX_COVER_DISTANCE
                    || is_chokepoint(position) && get_enemy_distance(position) > get_enemy_distance(origin)
            };
            let (cover, _) = pathfinder.find_first_step(knowledge, is_search_goal)?;
            self.cover_position = Some(cover).filter(|&cover| {
                pathfinder.get_distance(cover) <= Some(MAX_COVER_DISTANCE.min(get_enemy_distance(origin) + 1))
            });
        }
        let cover = self.cover_position.filter(|&cover| cover != origin)?;
        self.stall_count += 1;
        pathfinder
            .find_first_step(knowledge, |position| position == cover)
            .map(|(_, direction)| knowledge.build_step_intent(direction))
    }
}

/// The position of the attackable enemy with the highest ratio of damage per turn to turns needed to kill it.
fn find_best_target(knowledge: &PlayerKnowledge) -> Option<GridPosition> {
    let hero = &knowledge.hero;
    let enemies_in_range: Vec<_> = knowledge
        .list_enemies()
        .filter(|enemy| knowledge.validate_intent(Intent::Attack(enemy.position)).is_ok())
        .collect();
    if let [enemy] = enemies_in_range[..] {
        return Some(enemy.position);
    }
    let compute_priority = |enemy: &Actor| {
        let range_factor =
            if enemy.get_weapon().range >= enemy.position.chebyshev_distance(hero.position) { 2.0 } else { 1.0 };
        let awareness_factor = if enemy.ai.is_aware() { 100.0 } else { 1.0 };
        awareness_factor * range_factor * compute_damage_per_turn(enemy, hero) * compute_damage_per_turn(hero, enemy)
            / f64::from(enemy.get_health())
    };
    enemies_in_range
        .into_iter()
        .map(|enemy| (compute_priority(enemy), enemy.position))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, position)| position)
}

fn estimate_health_loss(knowledge: &PlayerKnowledge, aware_enemies: &[&Actor]) -> f64 {
    let group_factor = 1.0 + 0.25 * (aware_enemies.len() as f64 - 1.0);
    let costs = aware_enemies.iter().map(|enemy| {
        estimate_health_cost(&knowledge.hero, enemy, enemy.position.chebyshev_distance(knowledge.hero.position))
    });
    costs.sum::<f64>() * group_factor
}

/// Steps off a harmful cloud or a telegraphed tile.
fn evade_hazard(knowledge: &PlayerKnowledge, pathfinder: &mut Pathfinder) -> Option<Intent> {
    let origin = knowledge.hero.position;
    if !knowledge.is_hazard(origin) || knowledge.hero.find_control_effect(ControlEffect::Held).is_some() {
        return None;
    }
    let is_safe = |position: GridPosition| {
        knowledge.get_tile(position).is_some_and(Tile::is_open)
            && !knowledge.is_hazard(position)
            && knowledge.get_actor_at(position).is_none()
    };
    let enemy = knowledge.list_enemies().next().map_or(origin, |enemy| enemy.position);
    let adjacent_direction = Direction::ALL
        .into_iter()
        .filter(|&direction| is_safe(origin + direction))
        .min_by_key(|&direction| (origin + direction).distance_squared(enemy));
    adjacent_direction
        .or_else(|| pathfinder.find_first_step(knowledge, is_safe).map(|(_, direction)| direction))
        .map(|direction| knowledge.build_step_intent(direction))
}

/// At low health in a losing fight, moves toward the down stairs if the hero can outrun all `aware_enemies`.
fn retreat_to_stairs(
    knowledge: &PlayerKnowledge,
    aware_enemies: &[&Actor],
    pathfinder: &mut Pathfinder,
) -> Option<Intent> {
    let hero = &knowledge.hero;
    if aware_enemies.is_empty()
        || hero.stats.is_health_above(40)
        || estimate_health_loss(knowledge, aware_enemies) < f64::from(hero.get_health())
    {
        return None;
    }
    let is_down_exit = |position| knowledge.get_stair_direction(position) == Some(StairDirection::Down);
    if is_down_exit(hero.position) {
        return Some(Intent::UseStairs);
    }
    let (_, direction) = pathfinder.find_first_step(knowledge, is_down_exit)?;
    let can_outrun = |enemy: &&Actor| {
        enemy.stats.get(Stat::Speed) <= hero.stats.get(Stat::Speed)
            && enemy.position.chebyshev_distance(hero.position + direction) > enemy.get_weapon().range
    };
    aware_enemies.iter().all(can_outrun).then(|| knowledge.build_step_intent(direction))
}
