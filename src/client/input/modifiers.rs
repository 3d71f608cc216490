//! Tracks the modifier keys event by event. Bevy's `ButtonInput` has only their state at the end of the frame.

use bevy::input::{
    ButtonState,
    keyboard::{Key, KeyCode, KeyboardInput},
};

/// Tracked by `KeyCode`, because the logical key may differ between press and release.
#[derive(Default)]
pub struct HeldModifiers(Vec<(KeyCode, Key)>);

impl HeldModifiers {
    pub fn track_key(&mut self, key: &KeyboardInput) {
        self.0.retain(|(code, _)| *code != key.key_code);
        let is_modifier =
            matches!(key.logical_key, Key::Shift | Key::Control | Key::Alt | Key::AltGraph | Key::Super | Key::Meta);
        if is_modifier && key.state == ButtonState::Pressed {
            self.0.push((key.key_code, key.logical_key.clone()));
        }
    }

    pub fn is_held(&self, modifier: &Key) -> bool {
        self.0.iter().any(|(_, held_key)| held_key == modifier)
    }

    /// Returns whether `modifier` is held, and no other modifier except Shift.
    pub fn is_held_exclusively(&self, modifier: &Key) -> bool {
        self.is_held(modifier) && self.0.iter().all(|(_, held_key)| held_key == modifier || *held_key == Key::Shift)
    }

    /// Returns whether `key` is part of a shortcut. AltGr is text input, as are Ctrl+Alt on Windows and Option on
    /// macOS when they produce a symbol.
    pub fn is_chord(&self, key: &KeyboardInput) -> bool {
        let is_unmodified = self.0.iter().all(|(_, held_key)| *held_key == Key::Shift);
        let is_symbol = matches!(&key.logical_key, Key::Character(text) if !text.starts_with(char::is_alphanumeric));
        let acts_as_alt_graph =
            self.is_held(&Key::Alt) && (cfg!(target_os = "macos") || cfg!(windows) && self.is_held(&Key::Control));
        !(is_unmodified || self.is_held(&Key::AltGraph) || acts_as_alt_graph && is_symbol)
    }
}
