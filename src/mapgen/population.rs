//! Places a level's creatures, items, gold and traps according to the `spawn_rule` of their rows.

use rand::{RngExt, seq::SliceRandom};

use super::{GeneratedLevel, LayoutCell, vault};
use crate::{
    content::{Content, CreatureDefinition, Id, LevelDefinition, Row, SpawnRule, Table, Tables},
    grid::{DistanceMap, Grid, GridPosition, Rng},
};

/// The minimum path distance from the entry to a randomly spawned enemy.
const MIN_SPAWN_DISTANCE: i32 = 8;
const GROUP_RADIUS: i32 = 2;
/// Vault items are sampled at a depth up to this much greater than the level's `spawn_depth`.
const VAULT_DEPTH_BONUS: i32 = 2;

/// The layout data that `populate_level` uses to choose positions.
pub(super) struct TerrainAnalysis<'a> {
    pub cells: &'a Grid<LayoutCell>,
    pub entry_distances: &'a DistanceMap,
    /// Excludes prefab cells. Sorted by ascending distance from the entry.
    pub reachable_positions: &'a [GridPosition],
    pub exit_position: GridPosition,
}

pub(super) fn populate_level(
    content: &Content,
    level_definition: &LevelDefinition,
    generated_level: &mut GeneratedLevel,
    analysis: TerrainAnalysis,
    rng: &mut Rng,
) {
    let TerrainAnalysis { cells, entry_distances, reachable_positions, exit_position } = analysis;
    let GeneratedLevel { tiles, entry, creatures, items, gold, traps, .. } = generated_level;
    let is_open_floor = |position: &GridPosition| {
        content[tiles[*position]].is_open() && content[tiles[*position]].stair_direction.is_none() && position != entry
    };
    let mut candidates: Vec<GridPosition> = reachable_positions.iter().copied().filter(is_open_floor).collect();
    candidates.shuffle(rng);
    let mut roll_count = |(min, max): (i32, i32)| rng.random_range(min..=max) as usize;
    let [enemy_count, item_count, gold_count, trap_count, vault_count] = [
        level_definition.enemies,
        level_definition.items,
        level_definition.gold_piles,
        level_definition.traps,
        level_definition.vault_items,
    ]
    .map(&mut roll_count);

    let mut is_free = Grid::new(cells.size(), false);
    for &position in &candidates {
        is_free[position] = true;
    }
    let mut exit_distances = DistanceMap::new(cells.size(), exit_position);
    for &definition_id in &level_definition.guardians {
        if let Some(position) =
            exit_distances.find_nearest(|position| content[tiles[position]].is_passable(), |position| is_free[position])
        {
            is_free[position] = false;
            creatures.push((position, definition_id));
        }
    }

    let creature_table = SpawnTable::for_enemies(content, level_definition);
    let target_count = creatures.len() + enemy_count;
    let is_far_from_entry =
        |position: GridPosition| entry_distances.get_known_distance(position) >= Some(MIN_SPAWN_DISTANCE);
    for &center in candidates.iter().filter(|&&position| is_far_from_entry(position)) {
        let Some(definition_id) = creature_table.sample(rng) else { break };
        if creatures.len() >= target_count {
            break;
        }
        let (min, max) = content[definition_id].group_size;
        let group_size = (rng.random_range(min..=max) as usize).min(target_count - creatures.len());
        let mut group_positions: Vec<_> = center
            .iter_square(GROUP_RADIUS)
            .filter(|&position| is_free.get(position) == Some(true) && is_far_from_entry(position))
            .collect();
        group_positions.sort_by_key(|position| position.distance_squared(center));
        for position in group_positions.into_iter().take(group_size) {
            is_free[position] = false;
            creatures.push((position, definition_id));
        }
    }

    let item_table = SpawnTable::new(&content.items, level_definition.spawn_depth, |item| &item.spawn_rule);
    let mut unused_positions = candidates.iter().rev().copied();
    let vault = level_definition.vault.and_then(|door| {
        Some((content[door].key?, vault::carve_vault(level_definition, door, tiles, cells, &candidates)?))
    });
    let key = vault.iter().map(|&(key, _)| key);
    let random_items = (0..item_count).filter_map(|_| item_table.sample(rng));
    items.extend(
        key.chain(level_definition.supplies.iter().copied())
            .chain(random_items)
            .filter_map(|item| Some((unused_positions.next()?, item))),
    );
    let gold_positions = unused_positions.by_ref().take(gold_count);
    gold.extend(
        gold_positions.map(|position| (position, level_definition.gold.roll(rng))).filter(|&(_, amount)| amount > 0),
    );

    let trap_table = SpawnTable::new(&content.traps, level_definition.spawn_depth, |trap| &trap.spawn_rule);
    let trap_positions = unused_positions.filter(|&position| {
        is_free[position] && tiles[position] == level_definition.floor && position.chebyshev_distance(*entry) > 2
    });
    traps.extend(trap_positions.take(trap_count).filter_map(|position| Some((position, trap_table.sample(rng)?))));

    let vault_depth = level_definition.spawn_depth.and_then(|depth| {
        (depth..=depth + VAULT_DEPTH_BONUS)
            .rfind(|&candidate_depth| candidate_depth == depth || content.get_level_at_depth(candidate_depth).is_some())
    });
    let vault_item_table = SpawnTable::new(&content.items, vault_depth, |item| &item.spawn_rule);
    let vault_positions = vault.into_iter().flat_map(|(_, interior_positions)| interior_positions).take(vault_count);
    items.extend(vault_positions.filter_map(|position| Some((position, vault_item_table.sample(rng)?))));
}

/// A weighted sampling table: the rows that can spawn at one depth, each with its cumulative weight.
pub struct SpawnTable<T>(Vec<(i32, Id<T>)>);

impl<T: Row> SpawnTable<T> {
    pub fn new(table: &Table<T>, depth: Option<i32>, get_spawn_rule: impl Fn(&T) -> &SpawnRule) -> Self {
        Self::from_weights(
            table.iter().filter_map(|(id, row)| Some((id, get_spawn_rule(row).get_weight_at_depth(depth?)))),
        )
    }

    fn from_weights(weights: impl Iterator<Item = (Id<T>, i32)>) -> Self {
        let mut total = 0;
        let mut entries = Vec::new();
        for (id, weight) in weights {
            if weight > 0 {
                total += weight;
                entries.push((total, id));
            }
        }
        Self(entries)
    }

    pub fn sample(&self, rng: &mut Rng) -> Option<Id<T>> {
        let roll = rng.random_range(0..self.0.last()?.0);
        Some(self.0[self.0.partition_point(|&(total, _)| total <= roll)].1)
    }
}

impl SpawnTable<CreatureDefinition> {
    pub fn for_enemies(content: &Tables, level_definition: &LevelDefinition) -> Self {
        if level_definition.enemy_pool.is_empty() {
            Self::new(&content.creatures, level_definition.spawn_depth, |definition| &definition.spawn_rule)
        } else {
            Self::from_weights(
                level_definition
                    .enemy_pool
                    .iter()
                    .map(|&definition_id| (definition_id, content[definition_id].spawn_rule.frequency)),
            )
        }
    }
}
