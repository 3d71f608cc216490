//! Maps keys to actions on any keyboard layout.

use bevy::input::keyboard::{Key, KeyCode, KeyboardInput};

use crate::{
    client::{
        action::InputAction,
        bindings::KeyBindings,
        screen::{PageId, Screen},
        state::ActiveScreen,
    },
    grid::Direction,
    simulation::Intent,
};

pub fn map_key_to_action(
    key: &KeyboardInput,
    active_screen: &ActiveScreen,
    bindings: KeyBindings,
) -> Option<InputAction> {
    let screen = active_screen.get();
    match (&key.logical_key, screen) {
        (Key::Enter, _) => Some(InputAction::Confirm),
        (Key::Escape, _) => Some(InputAction::Back),
        (Key::Character(text), Screen::Console) => text.chars().next().map(InputAction::TypeCharacter),
        (Key::Character(_), _) if active_screen.get_page() == Some(PageId::Seed) => {
            get_key_name(key)?.chars().next().map(InputAction::TypeCharacter)
        }
        (Key::Space, Screen::Console) => Some(InputAction::TypeCharacter(' ')),
        (Key::Backspace, _) => Some(InputAction::Backspace),
        (named_key, Screen::Console | Screen::Page) => map_keypad_key(key.key_code)
            .or_else(|| map_list_navigation_key(named_key))
            .or_else(|| if screen == Screen::Console { None } else { find_bound_action(key, bindings) }),
        _ => map_keypad_key(key.key_code).or_else(|| find_bound_action(key, bindings)),
    }
}

/// Some layouts have punctuation, a combining mark or a dead key at the position of a QWERTY letter. If its logical
/// key is unbound, such a key falls back to the binding of that letter.
fn find_bound_action(key: &KeyboardInput, bindings: KeyBindings) -> Option<InputAction> {
    let is_non_letter = match &key.logical_key {
        Key::Character(text) => !text.starts_with(|first: char| first.is_ascii_alphabetic()),
        other => matches!(other, Key::Dead(_) | Key::Unidentified(_)),
    };
    let bound_action = get_key_name(key).and_then(|name| bindings.find_action(&name));
    if bound_action.is_none() && is_non_letter {
        return bindings.find_action(&get_qwerty_letter(key.key_code)?.to_string());
    }
    bound_action
}

fn get_qwerty_letter(code: KeyCode) -> Option<char> {
    format!("{code:?}").strip_prefix("Key")?.to_lowercase().parse().ok()
}

/// Returns the name of `key` in the settings file, or `None` if it cannot be bound.
pub fn get_key_name(key: &KeyboardInput) -> Option<String> {
    match &key.logical_key {
        _ if map_keypad_key(key.key_code).is_some() && !matches!(key.logical_key, Key::Character(_)) => None,
        Key::Character(text) => get_digit_by_position(text, key.key_code)
            .or_else(|| normalize_to_latin(text.chars().next()?, key.key_code))
            .map(String::from),
        Key::Enter
        | Key::Escape
        | Key::Backspace
        | Key::Shift
        | Key::Control
        | Key::Alt
        | Key::AltGraph
        | Key::Super
        | Key::Meta
        | Key::CapsLock
        | Key::Dead(_)
        | Key::Unidentified(_) => None,
        named_key => Some(format!("{named_key:?}")),
    }
}

/// These keys work on every page regardless of the bindings, so that rebinding cannot make the menus unusable.
fn map_list_navigation_key(key: &Key) -> Option<InputAction> {
    Some(match key {
        Key::ArrowUp => InputAction::Direction(Direction::North),
        Key::ArrowRight => InputAction::Direction(Direction::East),
        Key::ArrowDown => InputAction::Direction(Direction::South),
        Key::ArrowLeft => InputAction::Direction(Direction::West),
        Key::PageUp => InputAction::Direction(Direction::NorthEast),
        Key::PageDown => InputAction::Direction(Direction::SouthEast),
        Key::Tab => InputAction::Next,
        _ => return None,
    })
}

/// Maps by physical key `code`, so that NumLock has no effect.
fn map_keypad_key(code: KeyCode) -> Option<InputAction> {
    Some(InputAction::Direction(match code {
        KeyCode::Numpad8 => Direction::North,
        KeyCode::Numpad9 => Direction::NorthEast,
        KeyCode::Numpad6 => Direction::East,
        KeyCode::Numpad3 => Direction::SouthEast,
        KeyCode::Numpad2 => Direction::South,
        KeyCode::Numpad1 => Direction::SouthWest,
        KeyCode::Numpad4 => Direction::West,
        KeyCode::Numpad7 => Direction::NorthWest,
        KeyCode::Numpad5 => return Some(InputAction::SubmitIntent(Intent::Wait)),
        _ => return None,
    }))
}

/// Maps by physical key `code`, because some layouts need Shift for digits. `?`, `:`, `=` and `-` are not remapped.
fn get_digit_by_position(text: &str, code: KeyCode) -> Option<char> {
    if ["?", ":", "=", "-"].contains(&text) {
        return None;
    }
    format!("{code:?}").strip_prefix("Digit")?.parse().ok()
}

/// Lowercases an ASCII `character`, and maps a non-ASCII letter to the QWERTY character of the physical key `code`.
fn normalize_to_latin(character: char, code: KeyCode) -> Option<char> {
    if character.is_ascii() || !character.is_alphabetic() {
        return Some(character.to_ascii_lowercase());
    }
    match (code, character.is_uppercase()) {
        (KeyCode::Comma, is_shifted) => Some(if is_shifted { '<' } else { ',' }),
        (KeyCode::Period, is_shifted) => Some(if is_shifted { '>' } else { '.' }),
        (KeyCode::Backquote, _) => Some('`'),
        _ => get_qwerty_letter(code),
    }
}
