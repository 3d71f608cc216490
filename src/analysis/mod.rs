//! Analysis for the player and the bot, derived from [`PlayerKnowledge`] and never from hidden state.

mod action_warning;
mod arena;
mod auto_travel;
mod danger;
mod forecast;
mod landmarks;
mod loadout;
mod pathfinder;
mod player_knowledge;
mod preview;
mod reload_impact;
mod story;

pub use action_warning::ActionWarning;
pub use arena::{FightResult, SimulationArena};
pub use auto_travel::{AutoTravel, TravelGoal, TravelInterruption};
pub use danger::{Danger, DangerAssessment};
pub use forecast::CombatForecast;
pub use landmarks::Landmark;
pub use loadout::{Loadout, compute_damage_per_turn, estimate_health_cost};
pub use pathfinder::Pathfinder;
pub use player_knowledge::PlayerKnowledge;
pub use preview::{ActionPreview, build_targeted_intent};
pub use reload_impact::{HeroBenchmark, ReloadImpact};
pub use story::DialogueGoal;
