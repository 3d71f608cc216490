//! Converts keyboard and mouse events to `InputAction`s and handles them in arrival order.

mod console_line;
mod dispatch;
mod editing_keys;
mod entries;
mod gameplay;
mod hover;
mod intents;
mod keyboard;
mod keys;
mod menus;
mod messages;
mod modifiers;
mod mouse;
mod saves;
mod screen_guard;
mod settings;
mod targeting;
mod text_editing;
mod travel;
mod wheel;

use bevy::prelude::*;

pub fn plugin(app: &mut App) {
    app.add_plugins((dispatch::plugin, messages::plugin))
        .add_plugins((screen_guard::plugin, keyboard::plugin, mouse::plugin, wheel::plugin, hover::plugin))
        .add_plugins((gameplay::plugin, targeting::plugin, text_editing::plugin, console_line::plugin, menus::plugin))
        .add_plugins((entries::plugin, saves::plugin, settings::plugin, travel::plugin, intents::plugin));
}
