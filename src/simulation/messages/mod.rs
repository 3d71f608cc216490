//! The messages through which the plugins of the simulation work together.
//!
//! A `…Requested` message asks its one handler for a change. The others report a change to any reader.
//! A request to heal, move or affect a creature that has just died is ignored.

mod combat;
mod creatures;
mod scripts;
mod terrain;
mod time;

use bevy::prelude::App;
pub use combat::*;
pub use creatures::*;
pub use scripts::*;
pub use terrain::*;
pub use time::*;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((time::plugin, combat::plugin, creatures::plugin, terrain::plugin, scripts::plugin));
}
