//! Script execution: conditions, areas, effects and AI utility estimates.

use bevy::prelude::*;

pub mod activation;
mod area;
mod conditions;
pub mod effects;
pub mod forced_movement;
pub mod payment;
pub mod queue;
pub mod runner;
pub mod spawning;
pub mod triggers;
mod utility;

pub use activation::{AbilityState, Activation, Telegraph};
pub use area::compute_area;
pub use queue::ScriptInvocation;
pub(super) use queue::ScriptQueue;
pub use runner::{ScriptExecution, ScriptStep};
pub use spawning::SpawnReason;
pub(super) use utility::UtilityEstimator;

pub fn plugin(app: &mut App) {
    app.add_plugins((
        activation::plugin,
        effects::plugin,
        forced_movement::plugin,
        payment::plugin,
        queue::plugin,
        runner::plugin,
        spawning::plugin,
        triggers::plugin,
    ));
}
