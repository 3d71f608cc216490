//! Observer events of the game lifecycle. The replay recorder observes them; no game rule depends on them.

use bevy::prelude::*;

use super::GameCommand;

/// A command has passed validation and is about to be applied.
#[derive(Event)]
pub struct CommandStarted(pub GameCommand);

/// A command has been applied, and it is the hero's turn or the game is over.
#[derive(Event)]
pub struct CommandFinished;

/// A reload or a rewind has changed the state or the content without a command.
#[derive(Event)]
pub struct StateReplaced;

/// The world no longer has a running game.
#[derive(Event)]
pub struct GameStopped;
