//! Maps the caret, selection and deletion keys to `TextEdit`s.
//!
//! Bevy's `TextInput` has such a mapping, but reads the modifiers as they are at the end of the frame, and types no
//! text while Ctrl+Alt acts as AltGr.

use bevy::{
    input::keyboard::{Key, KeyboardInput},
    text::TextEdit,
};

use super::{keys::get_key_name, modifiers::HeldModifiers};

const IS_MACOS: bool = cfg!(target_os = "macos");
const WORD_MODIFIER: Key = if IS_MACOS { Key::Alt } else { Key::Control };
const COMMAND_MODIFIER: Key = if IS_MACOS { Key::Super } else { Key::Control };

pub fn map_key_to_edit(key: &KeyboardInput, modifiers: &HeldModifiers) -> Option<TextEdit> {
    let extends_selection = modifiers.is_held(&Key::Shift);
    let is_word = modifiers.is_held_exclusively(&WORD_MODIFIER);
    let is_command = modifiers.is_held_exclusively(&COMMAND_MODIFIER);
    Some(match key.logical_key {
        Key::ArrowLeft if is_word => TextEdit::WordLeft(extends_selection),
        Key::ArrowRight if is_word => TextEdit::WordRight(extends_selection),
        Key::Backspace if is_word => TextEdit::BackspaceWord,
        Key::Delete if is_word => TextEdit::DeleteWord,
        Key::ArrowLeft | Key::Home if is_command => TextEdit::TextStart(extends_selection),
        Key::ArrowRight | Key::End if is_command => TextEdit::TextEnd(extends_selection),
        Key::Character(_) if is_command && get_key_name(key).as_deref() == Some("a") => TextEdit::SelectAll,
        _ if modifiers.is_chord(key) => return None,
        Key::ArrowLeft => TextEdit::Left(extends_selection),
        Key::ArrowRight => TextEdit::Right(extends_selection),
        Key::Home => TextEdit::TextStart(extends_selection),
        Key::End => TextEdit::TextEnd(extends_selection),
        Key::Backspace => TextEdit::Backspace,
        Key::Delete => TextEdit::Delete,
        _ => return None,
    })
}
