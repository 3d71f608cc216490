//! Applies the hover actions, which have the same effect on every screen.

use bevy::prelude::*;

use super::dispatch::{HandleInput, InputSystems};
use crate::client::{
    action::InputAction,
    screen::Screen,
    state::{HoverState, MapCursor},
};

pub fn plugin(app: &mut App) {
    app.add_systems(HandleInput, consume_hover_actions.in_set(InputSystems::Hover));
}

/// Writes to `hover` only if its value changes, because each write rebuilds the widget tree.
fn consume_hover_actions(
    mut actions: ResMut<Messages<InputAction>>,
    screen: Res<State<Screen>>,
    mut hover: ResMut<HoverState>,
    mut cursor: ResMut<MapCursor>,
) {
    let mut other_actions = Vec::new();
    for action in actions.drain() {
        match action {
            InputAction::HoverActivation(activation) if hover.activation == Some(activation) => {}
            InputAction::HoverActivation(activation) => hover.activation = Some(activation),
            InputAction::HoverTile(tile) if hover.tile == tile && hover.activation.is_none() => {}
            InputAction::HoverTile(tile) => {
                hover.tile = tile;
                hover.activation = None;
                if screen.has_cursor()
                    && let Some(tile) = tile
                {
                    cursor.position = tile;
                }
            }
            other => other_actions.push(other),
        }
    }
    actions.write_batch(other_actions);
}
