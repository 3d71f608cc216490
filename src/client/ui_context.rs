//! The assets and dimensions that widgets are built with.

use bevy::prelude::*;

use super::{
    action::InputAction,
    atlas::Atlas,
    bindings::KeyBindings,
    widget::{Widget, build_button},
};

/// The assets and dimensions shared by the widget builders.
pub struct UiContext<'a> {
    pub atlas: &'a Atlas,
    pub key_bindings: KeyBindings<'a>,
    pub canvas_size: Vec2,
    /// The side length of a list icon, in UI pixels.
    pub icon_size: f32,
}

impl UiContext<'_> {
    /// Builds a button that shows `label` and the key currently bound to `action`.
    pub fn build_button(&self, label: &str, action: InputAction) -> Widget {
        build_button(self.key_bindings.get_key_label(action), label, action)
    }
}
