//! Distance maps, shared by all creatures with the same goal position.

use crate::{
    grid::{DistanceMap, GridPosition},
    simulation::GameReader,
};

const CACHE_CAPACITY: usize = 32;

/// An LRU cache, most recently used first. Its results depend only on the level's tiles.
#[derive(Default)]
pub struct PathCache {
    distance_maps: Vec<DistanceMap>,
    /// The value of `SpatialIndex::terrain_revision` for which `distance_maps` are valid.
    terrain_revision: u64,
}

impl PathCache {
    /// Returns the distance map for `goal` and the distance of `start`. The map covers every neighbour of `start`
    /// whose distance is not greater.
    pub fn get_distance_map(
        &mut self,
        game: &GameReader,
        goal: GridPosition,
        start: GridPosition,
    ) -> Option<(&DistanceMap, i32)> {
        if std::mem::replace(&mut self.terrain_revision, game.spatial_index.terrain_revision)
            != game.spatial_index.terrain_revision
        {
            self.distance_maps.clear();
        }
        let index =
            self.distance_maps.iter().position(|distance_map| distance_map.origin() == goal).unwrap_or_else(|| {
                if self.distance_maps.len() < CACHE_CAPACITY {
                    self.distance_maps.push(DistanceMap::default());
                }
                let last_index = self.distance_maps.len() - 1;
                self.distance_maps[last_index].restart(game.level.tiles.size(), goal);
                last_index
            });
        self.distance_maps[..=index].rotate_right(1);
        let distance_map = &mut self.distance_maps[0];
        let is_passable = |position| game.level.is_passable(game.content, position);
        // `start` may be impassable if a content reload made its tile solid.
        let steps = distance_map.compute_distance(start, is_passable);
        let steps = steps.or_else(|| {
            start.iter_neighbors().filter_map(|next| distance_map.get_known_distance(next)).min().map(|next| next + 1)
        })?;
        distance_map.expand_to_distance(steps, is_passable);
        Some((distance_map, steps))
    }
}
