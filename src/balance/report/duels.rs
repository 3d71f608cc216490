//! Simulates each enemy against snapshots of the bot's heroes from the depth where that enemy first appears.

use rayon::prelude::*;
use serde::Serialize;

use super::{Estimate, GameSample, estimate::Z_SCORE_99_9};
use crate::{
    analysis::CombatForecast,
    content::{Content, CreatureDefinition, Id, Prefab},
    simulation::{CreatureBundle, Faction},
};

/// The maximum number of enemies in the table. Those that appear at the lowest depths are kept.
const MAX_DUELS: usize = 150;
const FIGHTS_PER_HERO: u64 = 40;
/// The assumed standard deviation of the health cost between heroes, as a fraction of maximum health.
const PRIOR_DEVIATION: f64 = 0.1;

#[derive(Serialize)]
pub struct DuelTable {
    pub id: String,
    pub name: String,
    pub depth: i32,
    /// For each class: the win probability, and the fraction of health lost, where a defeat counts as 1.
    pub by_class: Vec<Option<(f64, Estimate)>>,
}

/// The lowest depth at which `definition_id` spawns, randomly or by placement. `None` if only scripts spawn it.
fn find_first_depth(content: &Content, definition_id: Id<CreatureDefinition>) -> Option<i32> {
    let is_in_prefab =
        |prefab: &Id<Prefab>| content[*prefab].legend.iter().any(|entry| entry.creature == Some(definition_id));
    let spawn_levels = content.levels.iter().filter(|(_, level)| {
        level.guardians.contains(&definition_id)
            || level.enemy_pool.contains(&definition_id)
            || level.prefab.iter().chain(&level.rooms).any(is_in_prefab)
    });
    spawn_levels
        .filter_map(|(_, level)| level.spawn_depth)
        .chain(content[definition_id].spawn_rule.depth.map(|(min_depth, _)| min_depth))
        .min()
}

pub fn run_all_duels(sample: &GameSample) -> Vec<DuelTable> {
    let content = &sample.content;
    let enemies = content
        .creatures
        .iter()
        .filter(|(_, definition)| !definition.playable && Faction::from_definition(definition) == Faction::Enemy);
    let mut enemies: Vec<_> =
        enemies.filter_map(|(id, definition)| Some((find_first_depth(content, id)?, definition.xp, id))).collect();
    enemies.sort();
    enemies.truncate(MAX_DUELS);
    let build_row = |&(depth, _, enemy): &(i32, i32, Id<CreatureDefinition>)| DuelTable {
        id: content.get_key(enemy).into(),
        name: content[enemy].name.to_string(),
        by_class: content
            .list_classes()
            .into_iter()
            .map(|class| run_class_duels(sample, class, enemy, depth))
            .collect(),
        depth,
    };
    enemies.par_iter().map(build_row).collect()
}

fn run_class_duels(
    sample: &GameSample,
    class: Id<CreatureDefinition>,
    enemy: Id<CreatureDefinition>,
    depth: i32,
) -> Option<(f64, Estimate)> {
    let (content, enemy) = (&sample.content, CreatureBundle::from_definition(&sample.content, enemy, Faction::Enemy));
    let forecast_duel = |hero: &CreatureBundle| {
        let hero = hero.clone().into_rested(content);
        let CombatForecast { win_chance, health_cost, .. } = CombatForecast::estimate_with_limit(
            FIGHTS_PER_HERO,
            content,
            &hero.as_actor(content),
            &enemy.as_actor(content),
            0,
        );
        (win_chance, 1.0 - win_chance + win_chance * health_cost / f64::from(hero.health.0))
    };
    let heroes = sample
        .iter_class_games(content.get_key(class))
        .filter_map(|game| game.usage_log.hero_snapshots.get(depth as usize));
    let (wins, costs): (Vec<f64>, Vec<f64>) = heroes.map(forecast_duel).unzip();
    (!wins.is_empty()).then(|| {
        (
            wins.iter().sum::<f64>() / wins.len() as f64,
            Estimate::from_mean(costs.into_iter(), PRIOR_DEVIATION, Z_SCORE_99_9),
        )
    })
}
