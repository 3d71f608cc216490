//! The messages of movement, terrain and the field of view.

use bevy::prelude::*;

use crate::{
    content::{Cloud, Id},
    grid::GridPosition,
    simulation::SimulationMessageAppExt,
};

/// Swaps with the occupant of `destination`; or, with `is_approximate`, moves to the nearest vacant tile.
#[derive(Message, Clone, Copy)]
pub struct MoveRequested {
    pub entity: Entity,
    pub destination: GridPosition,
    pub is_approximate: bool,
}

/// `is_displaced` is set for the passive creature of a swap.
#[derive(Message, Clone, Copy)]
pub struct Moved {
    pub entity: Entity,
    pub origin: GridPosition,
    pub destination: GridPosition,
    pub is_displaced: bool,
}

/// Pushes `entity` `distance` tiles away from `origin`.
#[derive(Message, Clone, Copy)]
pub struct KnockbackRequested {
    pub entity: Entity,
    pub origin: GridPosition,
    pub distance: i32,
    pub attacker: Option<Entity>,
}

/// Moves `entity` to a random distant tile that it could walk to.
#[derive(Message, Clone, Copy)]
pub struct TeleportRequested {
    pub entity: Entity,
}

/// `entity` falls into a chasm.
#[derive(Message, Clone, Copy)]
pub struct FallRequested {
    pub entity: Entity,
}

/// A tile or a cloud has changed, or the level was replaced.
#[derive(Message, Clone, Copy)]
pub struct TerrainChanged;

/// The cloud on `position` acts for one turn.
#[derive(Message, Clone, Copy)]
pub struct CloudTicked {
    pub position: GridPosition,
    pub cloud: Id<Cloud>,
}

/// `explored_tile_count` passable tiles were seen for the first time.
#[derive(Message, Clone, Copy)]
pub struct FieldOfViewUpdated {
    pub hero: Entity,
    pub explored_tile_count: i64,
}

pub(super) fn plugin(app: &mut App) {
    app.add_simulation_message::<MoveRequested>()
        .add_simulation_message::<Moved>()
        .add_simulation_message::<KnockbackRequested>()
        .add_simulation_message::<TeleportRequested>()
        .add_simulation_message::<FallRequested>()
        .add_simulation_message::<TerrainChanged>()
        .add_simulation_message::<CloudTicked>()
        .add_simulation_message::<FieldOfViewUpdated>();
}
