//! The creature on each tile of the current level. It follows from their positions, so it is not saved.

use bevy::prelude::*;

use crate::{
    content::Tables,
    grid::{Grid, GridPosition},
    simulation::Level,
};

#[derive(Resource, Default)]
pub struct SpatialIndex {
    /// Counts the changes to the level's tiles, so that caches can tell when they are stale.
    pub terrain_revision: u64,
    occupants: Grid<Option<Entity>>,
}

impl SpatialIndex {
    pub(in crate::simulation) fn reset(&mut self, size: (i32, i32)) {
        self.occupants.reset(size, None);
    }

    pub(in crate::simulation) fn set_occupant(&mut self, position: GridPosition, occupant: Option<Entity>) {
        self.occupants[position] = occupant;
    }

    pub fn get_occupant(&self, position: GridPosition) -> Option<Entity> {
        self.occupants.get(position).flatten()
    }

    /// Whether `position` is open ground without a creature.
    pub fn is_vacant(&self, content: &Tables, level: &Level, position: GridPosition) -> bool {
        level.is_open(content, position) && self.get_occupant(position).is_none()
    }
}
