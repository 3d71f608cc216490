//! The terrain of one level, its ground objects, and the hero's tile memory.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Appearance, CreatureDefinition, DamageType, Id, LevelDefinition, Tables, Tile},
    grid::{Grid, GridPosition, has_clear_line, trace_projectile_path},
    simulation::{CloudCell, FieldOfView, ItemStack, PlacedTrap, PrefabState},
};

#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Level {
    #[serde(rename = "plan")]
    pub level_id: Id<LevelDefinition>,
    pub tiles: Grid<Id<Tile>>,
    /// Each tile as the hero last saw it.
    #[serde(rename = "memory")]
    pub remembered_tiles: Grid<Option<Id<Tile>>>,
    /// Tiles that were revealed but not yet seen. They still count as unexplored, for exploration and for recovery.
    #[serde(rename = "hearsay")]
    pub revealed_tiles: Option<Grid<bool>>,
    /// The hero's arrival position, except when arriving from the level below.
    pub entry: GridPosition,
    #[serde(rename = "left_at")]
    pub exit_position: Option<GridPosition>,
    /// In insertion order.
    #[serde(rename = "things")]
    pub objects: Vec<GroundObject>,
    /// `None` while the level has no clouds, which is the common case.
    pub clouds: Option<Grid<Option<CloudCell>>>,
    pub traps: Vec<PlacedTrap>,
    /// The positions of locks on which a lockpicking attempt has failed.
    #[serde(rename = "jammed")]
    pub jammed_locks: Vec<GridPosition>,
    /// The count at generation time. Exploring this many tiles grants the full recovery that the rules define.
    #[serde(rename = "ground")]
    pub passable_tile_count: i32,
    /// The fractional health and mana from exploration, in units of `1 / (100 * passable_tile_count)` points.
    #[serde(rename = "owed")]
    pub recovery_remainder: (i64, i64),
    #[serde(rename = "sites")]
    pub prefabs: Vec<PrefabState>,
    /// The tiles carved to preserve connectivity after a content change, each with the tile that it replaced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tunnels: Vec<(GridPosition, Id<Tile>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroundObject {
    #[serde(rename = "pos")]
    pub position: GridPosition,
    #[serde(rename = "find")]
    pub kind: GroundObjectKind,
    /// Whether the hero has seen the object, or it has been revealed.
    #[serde(rename = "seen")]
    pub is_seen: bool,
    /// Whether the hero has stood on its tile. Auto-explore does not target visited objects.
    #[serde(rename = "visited")]
    pub is_visited: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum GroundObjectKind {
    Corpse(Id<CreatureDefinition>),
    Gold(i32),
    Item(ItemStack),
}

impl GroundObjectKind {
    pub fn get_appearance(self, content: &Tables) -> &Appearance {
        match self {
            GroundObjectKind::Corpse(_) => &content.rules.corpse,
            GroundObjectKind::Gold(_) => &content.rules.gold,
            GroundObjectKind::Item(stack) => &content[stack.item].appearance,
        }
    }
}

impl Level {
    #[inline]
    pub fn get_tile<'a>(&self, content: &'a Tables, position: GridPosition) -> Option<&'a Tile> {
        self.tiles.get(position).map(|tile| &content[tile])
    }

    #[inline]
    pub fn is_passable(&self, content: &Tables, position: GridPosition) -> bool {
        self.get_tile(content, position).is_some_and(Tile::is_passable)
    }

    #[inline]
    pub fn is_opaque(&self, content: &Tables, position: GridPosition) -> bool {
        self.get_tile(content, position).is_none_or(|tile| tile.opaque)
            || self.get_cloud_at(position).is_some_and(|cell| content[cell.cloud].opaque)
    }

    #[inline]
    pub fn is_open(&self, content: &Tables, position: GridPosition) -> bool {
        self.get_tile(content, position).is_some_and(Tile::is_open)
    }

    #[inline]
    pub fn is_solid(&self, content: &Tables, position: GridPosition) -> bool {
        self.get_tile(content, position).is_none_or(|tile| tile.solid)
    }

    #[inline]
    pub fn get_cloud_at(&self, position: GridPosition) -> Option<CloudCell> {
        self.clouds.as_ref()?.get(position)?
    }

    /// Returns whether no solid tile blocks the line between `from` and `to`. Creatures do not block it.
    pub fn has_line_of_fire(&self, content: &Tables, from: GridPosition, to: GridPosition) -> bool {
        has_clear_line(from, to, |position| self.is_solid(content, position))
    }

    /// Returns the stealth bonus at `position`, which applies in an opaque tile or cloud (tall grass, smoke).
    pub fn get_cover_bonus(&self, content: &Tables, position: GridPosition) -> i32 {
        if self.is_opaque(content, position) { content.rules.perception.cover_bonus } else { 0 }
    }

    #[inline]
    pub(super) fn has_reaction(&self, content: &Tables, position: GridPosition, damage_type: Id<DamageType>) -> bool {
        self.get_tile(content, position).is_some_and(|tile| tile.reactions.contains_key(&damage_type))
            || self.get_cloud_at(position).is_some_and(|cell| content[cell.cloud].reactions.contains_key(&damage_type))
    }

    /// Adds every non-solid tile and its adjacent walls to `remembered_tiles`.
    pub fn reveal_terrain(&mut self, content: &Tables) {
        let revealed_tiles = self.revealed_tiles.get_or_insert_with(|| self.tiles.map(|_| false));
        for position in self.tiles.positions().filter(|position| {
            position.iter_square(1).any(|neighbour| self.tiles.get(neighbour).is_some_and(|tile| !content[tile].solid))
        }) {
            revealed_tiles[position] |= self.remembered_tiles[position].replace(self.tiles[position]).is_none()
                && content[self.tiles[position]].is_passable();
        }
    }

    /// Reveals the terrain, the ground objects and the traps.
    pub fn reveal_all(&mut self, content: &Tables) {
        self.reveal_terrain(content);
        for object in &mut self.objects {
            object.is_seen = true;
        }
        for trap in &mut self.traps {
            trap.is_found = true;
            trap.is_searched = true;
        }
    }

    /// Iterates over the item stacks at `position`, each with its index in `objects`.
    pub fn iter_items_at(&self, position: GridPosition) -> impl DoubleEndedIterator<Item = (usize, ItemStack)> {
        self.objects.iter().enumerate().filter_map(move |(index, object)| match object.kind {
            GroundObjectKind::Item(stack) if object.position == position => Some((index, stack)),
            _ => None,
        })
    }

    pub fn place_object(&mut self, position: GridPosition, kind: GroundObjectKind, field_of_view: &FieldOfView) {
        let (is_seen, is_visited) = (field_of_view.is_visible(position), field_of_view.origin() == Some(position));
        self.objects.push(GroundObject { position, kind, is_seen, is_visited });
    }

    /// Returns the last open tile on the path of an object thrown from `origin` to `target`.
    pub fn find_landing_tile(&self, content: &Tables, origin: GridPosition, target: GridPosition) -> GridPosition {
        let path = trace_projectile_path(origin, target, |position| self.is_solid(content, position));
        path.into_iter().rfind(|&position| self.is_open(content, position)).unwrap_or(origin)
    }
}
