//! Updates an existing level after a change to the prefabs or tile definitions that it was built from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::prefab_state::PrefabState;
use crate::{
    content::{Content, Id, Passability, ScriptEffect, StoryEffect, Tables, Tile},
    grid::{Grid, GridPosition},
    mapgen::{GridRect, PrefabInstance},
    simulation::{GameState, Level, LevelState, level::Connectivity},
};

/// The tile count between a room prefab and the level edge: one corridor and one wall.
const ROOM_MARGIN: i32 = 2;

/// The state that a tile had when a prefab edit overwrote it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct OverwrittenTile {
    #[serde(rename = "pos")]
    pub position: GridPosition,
    /// The tile that the prefab had at `position`; `None` if `position` was outside the prefab.
    #[serde(rename = "drawn")]
    pub prefab_tile: Option<Id<Tile>>,
    #[serde(rename = "actual")]
    pub actual_tile: Id<Tile>,
}

impl LevelState {
    /// Applies the current definition of each prefab, changing only what differs, and preserves connectivity.
    pub(in crate::simulation) fn sync_with_prefabs(&mut self, content: &Content, state: &mut GameState) {
        self.update_instances(content, state, None);
    }

    /// Like [`LevelState::sync_with_prefabs`], after tile rows have changed. `old_passability` has the level's size.
    pub fn sync_with_tile_rows(
        &mut self,
        content: &Content,
        state: &mut GameState,
        old_passability: &Grid<Passability>,
    ) {
        let connectivity = Connectivity::measure(content, self, old_passability);
        self.update_instances(content, state, Some(connectivity));
    }

    fn update_instances(&mut self, content: &Content, state: &mut GameState, connectivity: Option<Connectivity>) {
        let (level_id, seed) = (self.level.level_id, state.seed);
        let build_instance = |prefab_id, origin| PrefabInstance::new(content, level_id, prefab_id, origin, seed);
        let mut new_instances: Vec<_> = self
            .level
            .prefabs
            .iter()
            .map(|old_instance| build_instance(old_instance.instance.prefab, old_instance.instance.origin))
            .collect();
        let has_changed_tiles = new_instances
            .iter()
            .zip(&self.level.prefabs)
            .any(|(new_instance, old_instance)| new_instance.terrain != old_instance.instance.terrain);
        let mut connectivity = connectivity.or_else(|| {
            (has_changed_tiles || self.level.lacks_stairs(content)).then(|| {
                Connectivity::measure(content, self, &self.level.tiles.map(|tile| content[tile].get_passability()))
            })
        });
        if let Some(connectivity) = &mut connectivity {
            self.level.fill_tunnels(content);
            for (index, new_instance) in new_instances.iter_mut().enumerate() {
                if new_instance.terrain == self.level.prefabs[index].instance.terrain {
                    continue;
                }
                let origin = self.level.find_origin(index, new_instance);
                if origin != new_instance.origin {
                    *new_instance = build_instance(new_instance.prefab, origin);
                }
                self.level.grow_to_fit(content, new_instance);
                if origin != self.level.prefabs[index].instance.origin {
                    self.move_instance_contents(index, origin, state, connectivity);
                }
                self.level.replace_instance_tiles(content, index, new_instance);
            }
        }
        for (index, new_instance) in new_instances.into_iter().enumerate() {
            self.update_parts(content, index, new_instance.parts, state);
        }
        if let Some(connectivity) = connectivity {
            connectivity.restore(content, self, state);
        }
    }

    /// Translates the creatures and stored positions inside instance `index` to `new_origin`.
    /// `update_parts` moves the instance's parts.
    fn move_instance_contents(
        &mut self,
        index: usize,
        new_origin: GridPosition,
        state: &mut GameState,
        connectivity: &mut Connectivity,
    ) {
        let level = &mut self.level;
        let old_instance = &level.prefabs[index].instance;
        let offset = new_origin - old_instance.origin;
        connectivity.translate(old_instance, offset, level.tiles.size());
        let return_position = state
            .return_location
            .as_mut()
            .filter(|(level_id, _)| *level_id == level.level_id)
            .map(|(_, position)| position);
        let creature_positions = self.creatures.iter_mut().map(|creature| {
            creature.ability_state.telegraph = None;
            &mut creature.position.0
        });
        for position in
            creature_positions.chain(return_position).chain(&mut level.exit_position).chain([&mut level.entry])
        {
            if old_instance.get_tile(*position).is_some() && level.tiles.contains(*position + offset) {
                *position = *position + offset;
            }
        }
    }
}

impl Level {
    /// Returns the origin for `new_instance`. If it touches or overlaps another instance, the origin is beyond the
    /// level's current bounds, provided that it fits within `Grid::MAX_SIDE`.
    fn find_origin(&self, instance_index: usize, new_instance: &PrefabInstance) -> GridPosition {
        let mut other_instances = self.prefabs.iter().enumerate().filter(|&(index, _)| index != instance_index);
        if !other_instances.any(|(_, other)| other.instance.get_bounds().is_near(&new_instance.get_bounds(), 1)) {
            return new_instance.origin;
        }
        let (width, height) = self.tiles.size();
        let fits = |&origin: &GridPosition| {
            let max_corner = GridRect::new(origin, new_instance.terrain.size()).max;
            max_corner.x.max(max_corner.y) + ROOM_MARGIN < Grid::<()>::MAX_SIDE
        };
        [GridPosition::new(width + 1, ROOM_MARGIN), GridPosition::new(ROOM_MARGIN, height + 1)]
            .into_iter()
            .find(fits)
            .unwrap_or(new_instance.origin)
    }

    fn grow_to_fit(&mut self, content: &Tables, instance: &PrefabInstance) {
        let (max_corner, margin) = (instance.get_bounds().max, if instance.is_whole_level() { 0 } else { ROOM_MARGIN });
        let size =
            [max_corner.x, max_corner.y].map(|max_corner| (max_corner + 1 + margin).min(Grid::<()>::MAX_SIDE)).into();
        self.tiles.grow(size, content[self.level_id].wall);
        self.remembered_tiles.grow(size, None);
        if let Some(revealed_tiles) = &mut self.revealed_tiles {
            revealed_tiles.grow(size, false);
        }
        if let Some(clouds) = &mut self.clouds {
            clouds.grow(size, None);
        }
    }

    /// Writes the tiles where `new_instance` differs from the stored instance, then stores its origin and terrain.
    fn replace_instance_tiles(&mut self, content: &Tables, instance_index: usize, new_instance: &PrefabInstance) {
        let (level_definition, prefab_state) = (&content[self.level_id], &mut self.prefabs[instance_index]);
        let old_instance = &prefab_state.instance;
        let changed_positions: Vec<_> = self
            .tiles
            .positions()
            .filter(|&position| old_instance.get_tile(position) != new_instance.get_tile(position))
            .collect();
        let mut overwritten_tiles: BTreeMap<_, _> = prefab_state
            .overwritten_tiles
            .iter()
            .map(|tile| ((tile.position, tile.prefab_tile), tile.actual_tile))
            .collect();
        for &position in &changed_positions {
            // Generated stairs are re-placed elsewhere, so undoing the edit must not restore them here.
            let is_own_stairs = content[self.tiles[position]].stair_direction.is_some()
                && old_instance.get_tile(position) != Some(self.tiles[position]);
            let actual_tile = if is_own_stairs { level_definition.floor } else { self.tiles[position] };
            if old_instance.get_tile(position) != Some(actual_tile) {
                overwritten_tiles.insert((position, old_instance.get_tile(position)), actual_tile);
            }
        }
        let restored_tiles: Vec<_> = changed_positions
            .iter()
            .map(|&position| overwritten_tiles.remove(&(position, new_instance.get_tile(position))))
            .collect();
        let event_tiles = collect_event_tiles(content, prefab_state, level_definition.floor);
        let background = if new_instance.is_whole_level() { level_definition.wall } else { level_definition.floor };
        for (position, mut tile) in changed_positions.into_iter().zip(restored_tiles) {
            let prefab_tile = new_instance.get_tile(position);
            // An opened door or chest stays open when the edit moves it.
            if let (None, Some(opened_tile)) = (tile, prefab_tile.and_then(|prefab_tile| content[prefab_tile].opens_to))
            {
                let mut moved_tiles = overwritten_tiles.extract_if(.., |&(_, old_prefab_tile), actual_tile| {
                    old_prefab_tile == prefab_tile && *actual_tile == opened_tile
                });
                tile = moved_tiles.next().map(|_| opened_tile);
            }
            self.tiles[position] = event_tiles
                .get(&(position - new_instance.origin))
                .copied()
                .or(tile)
                .or(prefab_tile)
                .unwrap_or(background);
        }
        if let Some(entry) =
            content[new_instance.prefab].find_entry(content).map(|entry| new_instance.to_level_position(entry))
            && (old_instance.get_tile(self.entry).is_some() || new_instance.get_tile(self.entry).is_some())
            && self.tiles.contains(entry)
        {
            self.entry = entry;
        }
        prefab_state.overwritten_tiles = overwritten_tiles
            .into_iter()
            .map(|((position, prefab_tile), actual_tile)| OverwrittenTile { position, prefab_tile, actual_tile })
            .collect();
        prefab_state.instance.origin = new_instance.origin;
        prefab_state.instance.terrain = new_instance.terrain.clone();
    }
}

/// Returns the tiles set by the fired events of `prefab_state`, keyed by position in the current prefab.
fn collect_event_tiles(
    content: &Tables,
    prefab_state: &PrefabState,
    floor: Id<Tile>,
) -> BTreeMap<GridPosition, Id<Tile>> {
    let events = &content[prefab_state.instance.prefab].events;
    let fired_events = prefab_state.fired_event_ids.iter().filter_map(|id| events.iter().find(|event| event.id == *id));
    let mut tiles = BTreeMap::new();
    for effect in fired_events.flat_map(|event| &event.script.effects) {
        let ScriptEffect::Story(StoryEffect::At(location, script)) = effect else { continue };
        for effect in &script.effects {
            if let ScriptEffect::SetTile(tile) = effect {
                tiles.extend(location.tiles.iter().map(|&position| (position, tile.unwrap_or(floor))));
            }
        }
    }
    tiles
}
