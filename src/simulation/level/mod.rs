//! The active level, the inactive levels, and transitions between them.

use bevy::prelude::*;

pub mod clouds;
mod connectivity;
pub mod doors;
mod home;
mod inactive_levels;
pub mod movement;
pub mod recovery;
mod spatial_index;
pub mod terrain;
mod tiles;
mod transition;
pub mod traps;
pub mod visibility;

pub use clouds::CloudCell;
pub(super) use connectivity::Connectivity;
pub(super) use home::rescue_hero;
pub use inactive_levels::{InactiveLevel, InactiveLevels, LevelState};
pub use spatial_index::SpatialIndex;
pub use terrain::TerrainWriter;
pub use tiles::{GroundObject, GroundObjectKind, Level};
pub(super) use transition::apply_level_exit;
pub use transition::{ArrivalPoint, regenerate_level, start_game, travel_to_level};
pub use transition::{LevelExit, PendingLevelExit};
pub use traps::PlacedTrap;
pub use visibility::{FieldOfView, refresh_field_of_view};

pub fn plugin(app: &mut App) {
    app.add_plugins((
        clouds::plugin,
        doors::plugin,
        movement::plugin,
        terrain::plugin,
        traps::plugin,
        visibility::plugin,
        recovery::plugin,
    ));
}
