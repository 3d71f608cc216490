//! Estimates a fight between the hero and one enemy by simulating it.

use super::SimulationArena;
use crate::{
    content::Content,
    grid::Direction,
    simulation::{self, Actor, Morale, TICKS_PER_TURN},
};

const MAX_FORECAST_FIGHTS: u64 = 400;
/// A forecast stops after this total turn count, which bounds its run time against high-health enemies.
const MAX_FORECAST_TURNS: u64 = 8000;

/// An estimate of a fight between the hero and one enemy, starting adjacent and without consumables.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct CombatForecast {
    #[serde(rename = "win")]
    pub win_chance: f64,
    /// The mean health lost in a won fight.
    pub health_cost: f64,
    #[serde(rename = "fights")]
    pub fight_count: u64,
}

impl CombatForecast {
    /// Uses fixed seeds of its own, so it neither advances nor reveals the state of the gameplay RNG.
    pub fn estimate(content: &Content, hero: &Actor, enemy: &Actor, tick: u64) -> Self {
        Self::estimate_with_limit(MAX_FORECAST_FIGHTS, content, hero, enemy, tick)
    }

    pub fn estimate_with_limit(max_fights: u64, content: &Content, hero: &Actor, enemy: &Actor, tick: u64) -> Self {
        let mut arena = SimulationArena::new(content);
        let hero_position = arena.level.entry;
        let enemy_position = hero_position
            .iter_neighbors()
            .find(|&position| arena.level.is_open(content, position))
            .unwrap_or(hero_position + Direction::East);
        let combatants = [(hero, hero_position, enemy_position), (enemy, enemy_position, hero_position)].map(
            |(actor, position, opponent_position)| {
                let mut combatant = actor.to_creature();
                combatant.inventory.stacks.retain(|stack| {
                    content[stack.item].get_consume_script().is_none() && content[stack.item].throw.is_none()
                });
                combatant.ai = simulation::AiState::new(actor.get_definition().idle_behavior, position);
                combatant.ai.set_hunt_goal(opponent_position, tick, &content.rules.perception);
                combatant.morale = Morale { is_leader_dead: false, ..combatant.morale };
                combatant.position.0 = position;
                combatant.next_action_tick.0 = tick;
                combatant.ability_state.telegraph = None;
                combatant
            },
        );
        let (mut fight_count, mut win_count, mut health_lost, mut turn_count) = (0, 0, 0, 0);
        arena.simulate_fights((0..max_fights).map(|seed| (&combatants[..], seed)), tick, |result, _| {
            fight_count += 1;
            turn_count += result.ticks / TICKS_PER_TURN + result.attack_count / 4 + 1;
            if result.has_survivors == [true, false]
                && let Some(health) = result.hero_health
            {
                win_count += 1;
                health_lost += i64::from((hero.get_health() - health).max(0));
            }
            turn_count < MAX_FORECAST_TURNS
        });
        Self {
            win_chance: f64::from(win_count) / fight_count as f64,
            health_cost: health_lost as f64 / f64::from(win_count.max(1)),
            fight_count,
        }
    }
}
