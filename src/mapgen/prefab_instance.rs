//! A prefab instantiated at one position of one level.

use serde::{Deserialize, Serialize};

use super::{GridRect, SpawnTable};
use crate::{
    content::{CreatureDefinition, Id, Item, LevelDefinition, Prefab, PrefabTile, StairDirection, Tables, Tile, Trap},
    grid::{Grid, GridPosition, create_rng_stream},
};

/// Stored in the level, so that it can be compared with a new instance after a prefab edit.
#[derive(Clone, Serialize, Deserialize)]
pub struct PrefabInstance {
    #[serde(rename = "map")]
    pub prefab: Id<Prefab>,
    #[serde(rename = "corner")]
    pub origin: GridPosition,
    #[serde(rename = "ground")]
    pub terrain: Grid<Option<Id<Tile>>>,
    pub parts: Vec<PrefabPart>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PrefabPart {
    #[serde(rename = "mark")]
    pub symbol: char,
    /// In level coordinates.
    #[serde(rename = "pos")]
    pub position: GridPosition,
    #[serde(rename = "prop")]
    pub object: PrefabObject,
    /// Whether `object` was rolled randomly for the level, as opposed to specified by the legend.
    #[serde(rename = "by_lot")]
    pub is_random: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum PrefabObject {
    Creature(Id<CreatureDefinition>),
    Item(Id<Item>),
    Trap(Id<Trap>),
    Gold(i32),
    /// The object's row no longer exists. The part is kept so that its symbol is not populated again.
    Removed,
}

impl PrefabPart {
    /// Returns whether `self` and `other` could be the same part, ignoring `position`.
    pub fn is_equivalent_to(&self, other: &PrefabPart) -> bool {
        self.is_random == other.is_random
            && if self.is_random { self.symbol == other.symbol } else { self.object == other.object }
    }
}

/// Returns the stairs tile of `level` for `stair_direction`, if an adjacent level exists in that direction.
pub fn get_stairs_tile(
    content: &Tables,
    level: Id<LevelDefinition>,
    stair_direction: StairDirection,
) -> Option<Id<Tile>> {
    content.get_adjacent_level(level, stair_direction).and(if stair_direction == StairDirection::Up {
        content[level].stairs_up
    } else {
        content[level].stairs_down
    })
}

impl PrefabInstance {
    pub fn new(content: &Tables, level: Id<LevelDefinition>, id: Id<Prefab>, origin: GridPosition, seed: u64) -> Self {
        let (level_definition, prefab) = (&content[level], &content[id]);
        let rng = &mut create_rng_stream(seed, &format!("map {} {}", content.get_key(level), content.get_key(id)));
        let mut instance = Self { prefab: id, origin, terrain: Grid::new(prefab.size(), None), parts: Vec::new() };
        let (mut creature_table, mut item_table, mut trap_table) = (None, None, None);
        for local_position in prefab.drawing.positions() {
            instance.terrain[local_position] = match prefab.get_tile(local_position) {
                PrefabTile::Outside => None,
                PrefabTile::Wall => Some(level_definition.wall),
                PrefabTile::Floor => Some(level_definition.floor),
                PrefabTile::Door => level_definition.door.or(Some(level_definition.floor)),
                PrefabTile::Stairs(stair_direction) => {
                    get_stairs_tile(content, level, stair_direction).or(Some(level_definition.floor))
                }
                PrefabTile::Tile(tile) => Some(tile),
            };
            let (symbol, position) = (prefab.drawing[local_position], instance.to_level_position(local_position));
            if let Some(legend_entry) = prefab.get_legend_entry(symbol) {
                let objects = [
                    legend_entry.creature.map(PrefabObject::Creature),
                    legend_entry.item.map(PrefabObject::Item),
                    legend_entry.trap.map(PrefabObject::Trap),
                ];
                instance.parts.extend(objects.into_iter().flatten().map(|object| PrefabPart {
                    symbol,
                    position,
                    object,
                    is_random: false,
                }));
                continue;
            }
            let object = match symbol {
                '?' => creature_table
                    .get_or_insert_with(|| SpawnTable::for_enemies(content, level_definition))
                    .sample(rng)
                    .map(PrefabObject::Creature),
                '*' => item_table
                    .get_or_insert_with(|| {
                        SpawnTable::new(&content.items, level_definition.spawn_depth, |row| &row.spawn_rule)
                    })
                    .sample(rng)
                    .map(PrefabObject::Item),
                '^' => trap_table
                    .get_or_insert_with(|| {
                        SpawnTable::new(&content.traps, level_definition.spawn_depth, |row| &row.spawn_rule)
                    })
                    .sample(rng)
                    .map(PrefabObject::Trap),
                '$' => Some(PrefabObject::Gold(level_definition.gold.roll(rng).max(1))),
                _ => None,
            };
            if let Some(object) = object {
                instance.parts.push(PrefabPart { symbol, position, object, is_random: true });
            }
        }
        instance
    }

    /// Converts `local_position` from prefab coordinates to level coordinates.
    pub fn to_level_position(&self, local_position: GridPosition) -> GridPosition {
        self.origin + local_position
    }

    pub fn get_bounds(&self) -> GridRect {
        GridRect::new(self.origin, self.terrain.size())
    }

    /// Room prefabs keep a margin from the level edge, so only a whole-level prefab has `origin` (0, 0).
    pub fn is_whole_level(&self) -> bool {
        self.origin == GridPosition::default()
    }

    pub fn get_tile(&self, position: GridPosition) -> Option<Id<Tile>> {
        self.terrain.get(position - self.origin).flatten()
    }

    pub fn iter_tiles(&self) -> impl Iterator<Item = (GridPosition, Id<Tile>)> {
        self.terrain.iter_occupied().map(|(local_position, tile)| (self.to_level_position(local_position), tile))
    }
}
