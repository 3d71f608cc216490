//! Evaluates equipment and enemies from exact attack probabilities.

use crate::{
    content::{Id, Item, Stat, Stats},
    simulation::{Actor, AiGoal, AiState, CreatureBundle, TICKS_PER_TURN, combat::AttackOdds},
};

/// A copy of a creature with different equipment.
pub struct Loadout(pub CreatureBundle);

impl Loadout {
    /// Copies `actor` with `item` equipped. Returns `None` if no slot accepts `item`.
    pub fn with_item(actor: &Actor, item: Id<Item>) -> Option<Self> {
        let mut creature = actor.to_creature();
        creature.equipment.insert(creature.equipment.find_best_slot(actor.stats.content, item)?, item);
        Some(Self(creature))
    }
}

fn compute_attacks_per_turn(actor: &Actor) -> f64 {
    let points_per_turn = f64::from(actor.stats.get(Stat::Speed).max(1)) / f64::from(Stats::NORMAL_SPEED);
    points_per_turn * TICKS_PER_TURN as f64 / f64::from(actor.get_weapon().cost)
}

/// The mean damage per turn, assuming that `target` is aware of `attacker`.
pub fn compute_damage_per_turn(attacker: &Actor, target: &Actor) -> f64 {
    let aware_ai = AiState { goal: AiGoal::PlayerControlled, ..*target.ai };
    AttackOdds::from_actors(attacker, &Actor { ai: &aware_ai, ..*target }).mean_damage
        * compute_attacks_per_turn(attacker)
}

/// The approximate health that `hero` loses while killing `enemy`, which starts `distance` tiles away.
pub fn estimate_health_cost(hero: &Actor, enemy: &Actor, distance: i32) -> f64 {
    const MAX_TURNS_TO_KILL: f64 = 1000.0;
    let turns_to_kill = (f64::from(enemy.get_health()) / compute_damage_per_turn(hero, enemy)).min(MAX_TURNS_TO_KILL)
        + 0.5 / compute_attacks_per_turn(hero);
    let range_advantage = (distance.min(hero.get_weapon().range) - distance.min(enemy.get_weapon().range)).max(0);
    let free_turns = f64::from(range_advantage * Stats::NORMAL_SPEED) / f64::from(enemy.stats.get(Stat::Speed).max(1));
    (turns_to_kill - free_turns).max(turns_to_kill / 4.0) * compute_damage_per_turn(enemy, hero)
}
