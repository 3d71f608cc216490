//! Time: who acts next, and the start and end of actions and turns.

pub mod action_resolution;
pub mod clock;
mod game_state;
mod turn_queue;

pub use clock::SchedulerState;
pub use game_state::{CreatureRecord, GameState, GameStatus, GameplayRng, TICKS_PER_TURN};
pub use turn_queue::TurnQueue;

use bevy::prelude::*;

use super::level::{apply_level_exit, rescue_hero};
use crate::simulation::{
    Action, ActionChosen, AdvanceRequested, FactionIndex, GameEvents, PendingMapTriggers, resolve_messages,
    store_saved_components, travel_to_level,
};

/// Map events on two levels could otherwise send the hero back and forth forever.
const MAX_LEVEL_CHANGES: u32 = 16;

pub fn plugin(app: &mut App) {
    app.add_plugins((action_resolution::plugin, clock::plugin));
}

/// Resolves a validated `action` of the player, and then calls [`run_until_player_turn`].
pub fn submit_hero_action(world: &mut World, action: Action) {
    if let Action::Travel(level, arrival_point) = action {
        travel_to_level(world, level, arrival_point);
    }
    let entity = world.resource::<FactionIndex>().player.expect("a game has a player");
    world.resource_mut::<TurnQueue>().remove(entity);
    world.write_message(ActionChosen { entity, action });
    run_until_player_turn(world);
}

/// Resolves all pending messages, and advances time until the player is next or the game is over.
pub fn run_until_player_turn(world: &mut World) {
    for _ in 0..MAX_LEVEL_CHANGES {
        world.write_message(AdvanceRequested);
        resolve_messages(world);
        if !(apply_level_exit(world) || rescue_hero(world)) {
            break;
        }
    }
    *world.resource_mut() = PendingMapTriggers::default();
    world.resource_mut::<GameEvents>().take_dirty_flag();
    store_saved_components(world);
    // `GameReader::is_changed` relies on this.
    world.resource_mut::<GameState>().set_changed();
}
