//! The messages of actions, turns and the scheduler.

use bevy::prelude::*;

use crate::simulation::{Action, SimulationMessageAppExt};

/// Starts the scheduler, which runs until the player is next.
#[derive(Message, Clone, Copy)]
pub struct AdvanceRequested;

/// An AI-controlled creature is due to act.
#[derive(Message, Clone, Copy)]
pub struct ActorActivated {
    pub entity: Entity,
}

/// `action` has passed validation.
#[derive(Message, Clone, Copy)]
pub struct ActionChosen {
    pub entity: Entity,
    pub action: Action,
}

/// An action is being resolved, and takes `action_points`.
#[derive(Message, Clone, Copy)]
pub struct ActionStarted {
    pub entity: Entity,
    pub action_points: i32,
}

/// An action that is not a step, an attack or an activation.
#[derive(Message, Clone, Copy)]
pub struct InteractionRequested {
    pub entity: Entity,
    pub action: Action,
}

/// A turn of [`TICKS_PER_TURN`](crate::simulation::TICKS_PER_TURN) ticks has passed.
#[derive(Message, Clone, Copy)]
pub struct TurnEnded;

/// Follows [`TurnEnded`] for a creature with status effects or `each_turn` scripts, or asleep in view.
#[derive(Message, Clone, Copy)]
pub struct CreatureTurnEnded {
    pub entity: Entity,
    pub may_wake: bool,
}

/// The player is next, the game is over, or the hero is leaving the level.
#[derive(Message, Clone, Copy)]
pub struct SchedulerStopped;

/// Follows [`SchedulerStopped`] when no more map events fire.
#[derive(Message, Clone, Copy)]
pub struct MapEventsSettled;

pub(super) fn plugin(app: &mut App) {
    app.add_simulation_message::<AdvanceRequested>()
        .add_simulation_message::<ActorActivated>()
        .add_simulation_message::<ActionChosen>()
        .add_simulation_message::<ActionStarted>()
        .add_simulation_message::<InteractionRequested>()
        .add_simulation_message::<TurnEnded>()
        .add_simulation_message::<CreatureTurnEnded>()
        .add_simulation_message::<SchedulerStopped>()
        .add_simulation_message::<MapEventsSettled>();
}
