//! The mechanics that a program adds to the built-in ones.

use std::sync::RwLock;

use bevy::prelude::*;

static MECHANICS: RwLock<Vec<fn(&mut App)>> = RwLock::new(Vec::new());

/// Adds `plugin` to every game world that this process builds from now on: those of the window, the console, the bot,
/// duels and forecasts. Call it before [`cli::run`](crate::cli::run).
pub fn register_mechanic(plugin: fn(&mut App)) {
    MECHANICS.write().expect("no thread panics while it holds the lock").push(plugin);
}

pub(super) fn plugin(app: &mut App) {
    for plugin in MECHANICS.read().expect("no thread panics while it holds the lock").clone() {
        plugin(app);
    }
}
