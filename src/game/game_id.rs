//! The identity of a game across saves.

use bevy::prelude::Resource;
use serde::{Deserialize, Serialize};

/// Distinguishes games with the same seed and class. `None` unless the game has been played in the client.
#[derive(Resource, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GameId(pub Option<String>);
