//! The rules of the game: one Bevy plugin for each mechanic. Intents go in and [`GameEvent`]s come out.
//!
//! The plugins share components, messages, system parameters and pure functions, and do not call each other's
//! systems. For determinism they use integers, ordered collections and seeded random streams, and no clock.

pub mod ai;
pub mod combat;
mod components;
mod creature_bundle;
mod event_writer;
mod events;
mod executor;
pub mod experience;
mod faction_index;
mod intent;
pub mod items;
mod lazy_params;
pub mod level;
mod messages;
pub mod party;
mod readers;
mod saved_components;
mod schedule;
pub mod scheduler;
pub mod scripting;
pub mod skills;
mod stats;
pub mod status_effects;
pub mod story;
mod validation;
pub mod vitals;
mod withheld;

pub use ai::{AiGoal, AiState, AwarenessWriter, Morale, MoraleAssessment, MoraleFactor, Stance};
use bevy::prelude::*;
pub use combat::{AttackModifiers, DamageSource, DeathProtection, HitResult, reset_death_protection};
pub use components::*;
pub use creature_bundle::{CreatureBundle, despawn_all_creatures, spawn_creature};
use creature_bundle::{CreatureComponents, CreatureComponentsItem};
pub use event_writer::GameEventWriter;
pub use events::{ActorSnapshot, DamageCause, GameEvent, GameEvents};
pub use executor::{Rerun, WakeToken, WokenBy, update_messages};
pub use faction_index::FactionIndex;
pub use intent::{ActionError, Intent};
pub use lazy_params::LazyParams;
pub use level::{
    ArrivalPoint, CloudCell, FieldOfView, GroundObject, GroundObjectKind, InactiveLevel, InactiveLevels, Level,
    LevelExit, LevelState, PendingLevelExit, PlacedTrap, SpatialIndex, TerrainWriter, refresh_field_of_view,
    regenerate_level, start_game, travel_to_level,
};
pub use messages::*;
pub use party::{Order, OrderRejection, Trade};
pub use readers::{Actors, GameReader};
pub use saved_components::{SavedComponentAppExt, SavedComponents, store_saved_components};
pub use schedule::{Simulate, SimulationMessageAppExt, SimulationSystems, resolve_messages};
pub use scheduler::{
    CreatureRecord, GameState, GameStatus, GameplayRng, SchedulerState, TICKS_PER_TURN, TurnQueue,
    run_until_player_turn, submit_hero_action,
};
pub use scripting::{
    AbilityState, Activation, ScriptExecution, ScriptInvocation, ScriptStep, SpawnReason, Telegraph, compute_area,
};
pub use skills::{SkillTests, Skills};
pub use stats::{CreatureStats, DerivedStats, StatLayers, StatModifier, StatModifiers, StatSource};
pub use story::{
    Conversation, DialogueReply, DialogueState, ErasedObject, PendingMapTriggers, PrefabState, ShopOffer, Speaker,
    Transaction,
};
pub use validation::Action;
pub use withheld::WithheldState;

/// The schedule, messages and resources that the mechanics share. It has no systems.
pub fn core_plugin(app: &mut App) {
    app.add_plugins((schedule::plugin, messages::plugin, saved_components::plugin))
        .init_resource::<GameEvents>()
        .init_resource::<SpatialIndex>()
        .init_resource::<FactionIndex>()
        .init_resource::<FieldOfView>()
        .init_resource::<TurnQueue>()
        .init_resource::<SchedulerState>()
        .init_resource::<DeathProtection>()
        .init_resource::<PendingLevelExit>()
        .init_resource::<PendingMapTriggers>()
        .init_resource::<scripting::ScriptQueue>();
}

/// [`core_plugin`] and every built-in mechanic. It needs the resource [`Content`](crate::content::Content), and a game
/// to be started or restored.
pub fn plugin(app: &mut App) {
    app.add_plugins((
        core_plugin,
        ai::plugin,
        combat::plugin,
        experience::plugin,
        items::plugin,
        level::plugin,
        party::plugin,
        scheduler::plugin,
        scripting::plugin,
        skills::plugin,
        status_effects::plugin,
        story::plugin,
        vitals::plugin,
    ));
}
