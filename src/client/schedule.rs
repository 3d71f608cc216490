//! The client's per-frame system sets.

use bevy::prelude::*;

/// In execution order. `Input` and `Background` are in `PreUpdate`, so Bevy applies their `Screen` transitions before
/// the other sets run in `Update`.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub enum ClientSystems {
    /// Applies the window's events and auto-travel steps to the game.
    Input,
    /// Applies the results of other threads, and replay steps.
    Background,
    /// Writes the game, the settings and the discoveries to disk.
    Persist,
    Prepare,
    Draw,
    Animate,
}

pub fn plugin(app: &mut App) {
    app.configure_sets(PreUpdate, (ClientSystems::Input, ClientSystems::Background).chain()).configure_sets(
        Update,
        (ClientSystems::Persist, ClientSystems::Prepare, ClientSystems::Draw, ClientSystems::Animate).chain(),
    );
}
