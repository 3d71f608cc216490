//! Balance tools. They use the same simulation plugin as the client, so there is only one model of the game.

mod batch;
pub mod bot;
pub mod duel;
mod games;
pub mod report;
mod usage_log;

pub use batch::{Rate, run_batch};
pub use games::{GameResult, GameRunner, GameStatistics};
pub use usage_log::{UsageKey, UsageLog};
