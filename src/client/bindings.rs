//! The bindable actions, and the lookup of their keys in the settings.

use super::{action::InputAction, screen::PageId};
use crate::{content::StairDirection, grid::Direction, persistence::Settings, simulation::Intent};

const MAX_KEYS_PER_BINDING: usize = 4;

pub struct Binding {
    /// The name of the binding in the settings file.
    pub id: &'static str,
    pub description: &'static str,
    pub action: InputAction,
    default_keys: &'static [&'static str],
}

const fn create_binding(
    id: &'static str,
    description: &'static str,
    action: InputAction,
    default_keys: &'static [&'static str],
) -> Binding {
    Binding { id, description, action, default_keys }
}

pub const BINDINGS: &[Binding] = &[
    create_binding("north", "Step north", InputAction::Direction(Direction::North), &["ArrowUp", "k"]),
    create_binding("south", "Step south", InputAction::Direction(Direction::South), &["ArrowDown", "j"]),
    create_binding("west", "Step west", InputAction::Direction(Direction::West), &["ArrowLeft", "h"]),
    create_binding("east", "Step east", InputAction::Direction(Direction::East), &["ArrowRight", "l"]),
    create_binding("northwest", "Step north-west", InputAction::Direction(Direction::NorthWest), &["y", "Home"]),
    create_binding("northeast", "Step north-east", InputAction::Direction(Direction::NorthEast), &["u", "PageUp"]),
    create_binding("southwest", "Step south-west", InputAction::Direction(Direction::SouthWest), &["b", "End"]),
    create_binding("southeast", "Step south-east", InputAction::Direction(Direction::SouthEast), &["n", "PageDown"]),
    create_binding("wait", "Wait a turn", InputAction::SubmitIntent(Intent::Wait), &[".", "s", "Space"]),
    create_binding("attack", "Attack the nearest foe, or close in", InputAction::Next, &["Tab"]),
    create_binding("aim", "Aim your weapon", InputAction::Aim, &["f"]),
    create_binding("take", "Take an item", InputAction::SubmitIntent(Intent::Take), &["g", ","]),
    create_binding("explore", "Explore", InputAction::Explore, &["o"]),
    create_binding("down", "Stairs down", InputAction::Stairs(StairDirection::Down), &[">"]),
    create_binding("up", "Stairs up", InputAction::Stairs(StairDirection::Up), &["<"]),
    create_binding("places", "Travel to a known place", InputAction::OpenPage(PageId::Destinations), &["v"]),
    create_binding("home", "Go home, or back", InputAction::SubmitIntent(Intent::Recall), &["r"]),
    create_binding("look", "Look", InputAction::Look, &["x"]),
    create_binding("pack", "Pack", InputAction::OpenPage(PageId::Inventory), &["i"]),
    create_binding("drop", "Drop", InputAction::Drop, &["d"]),
    create_binding("throw", "Throw", InputAction::Throw, &["t"]),
    create_binding("abilities", "Abilities and supplies", InputAction::OpenPage(PageId::Abilities), &["a"]),
    create_binding("orders", "Orders and trade", InputAction::OpenPage(PageId::Party(None)), &["e"]),
    create_binding("sheet", "Character sheet", InputAction::OpenPage(PageId::CharacterSheet(None)), &["c"]),
    create_binding("perks", "Level-up choice", InputAction::OpenPage(PageId::Perks), &["p"]),
    create_binding("journal", "Journal", InputAction::OpenPage(PageId::Journal), &["q"]),
    create_binding("messages", "Messages", InputAction::OpenPage(PageId::MessageLog), &["m"]),
    create_binding("bestiary", "Bestiary", InputAction::OpenPage(PageId::Bestiary), &["w"]),
    create_binding("zoom_in", "Zoom in", InputAction::Zoom(1), &["+", "="]),
    create_binding("zoom_out", "Zoom out", InputAction::Zoom(-1), &["-"]),
    create_binding("full_screen", "Full screen", InputAction::ToggleFullScreen, &["F11"]),
    create_binding("help", "Help", InputAction::OpenPage(PageId::Help), &["?", "F1"]),
    create_binding("console", "Console", InputAction::OpenConsole, &["`", ":"]),
    create_binding("inspect", "Designer's inspector", InputAction::ToggleInspector, &["F2"]),
    create_binding("hotbar_1", "Hotbar 1", InputAction::HotbarSlot(0), &["1"]),
    create_binding("hotbar_2", "Hotbar 2", InputAction::HotbarSlot(1), &["2"]),
    create_binding("hotbar_3", "Hotbar 3", InputAction::HotbarSlot(2), &["3"]),
    create_binding("hotbar_4", "Hotbar 4", InputAction::HotbarSlot(3), &["4"]),
    create_binding("hotbar_5", "Hotbar 5", InputAction::HotbarSlot(4), &["5"]),
    create_binding("hotbar_6", "Hotbar 6", InputAction::HotbarSlot(5), &["6"]),
    create_binding("hotbar_7", "Hotbar 7", InputAction::HotbarSlot(6), &["7"]),
    create_binding("hotbar_8", "Hotbar 8", InputAction::HotbarSlot(7), &["8"]),
    create_binding("hotbar_9", "Hotbar 9", InputAction::HotbarSlot(8), &["9"]),
    create_binding("hotbar_10", "Hotbar 10", InputAction::HotbarSlot(9), &["0"]),
];

#[derive(Clone, Copy)]
pub struct KeyBindings<'a>(pub &'a Settings);

impl<'a> KeyBindings<'a> {
    /// Returns the custom keys of `binding`, or else its default keys except those used by a custom binding.
    fn get_bound_keys(self, binding: &Binding) -> Vec<&'a str> {
        let is_taken = |key: &str| self.0.keys.values().flatten().any(|bound_key| bound_key == key);
        match self.0.keys.get(binding.id) {
            Some(custom_keys) => custom_keys.iter().map(String::as_str).collect(),
            None => binding.default_keys.iter().copied().filter(|key| !is_taken(key)).collect(),
        }
    }

    pub fn find_action(self, key: &str) -> Option<InputAction> {
        BINDINGS.iter().find(|binding| self.get_bound_keys(binding).contains(&key)).map(|binding| binding.action)
    }

    /// Returns the display name of the first key bound to `action`, or `""` if there is none.
    pub fn get_key_label(self, action: InputAction) -> &'a str {
        match action {
            InputAction::Confirm => "Enter",
            InputAction::Back => "Esc",
            _ => BINDINGS
                .iter()
                .find(|binding| binding.action == action)
                .and_then(|binding| self.get_bound_keys(binding).first().copied())
                .map_or("", get_key_display_name),
        }
    }

    pub fn is_unbound(self, binding: &Binding) -> bool {
        self.get_bound_keys(binding).is_empty()
    }

    pub fn format_key_list(self, binding: &Binding) -> String {
        let keys: Vec<_> = self.get_bound_keys(binding).into_iter().map(get_key_display_name).collect();
        if keys.is_empty() { "no key".into() } else { keys.join("   ") }
    }

    /// Replaces each `{id}` in `text` with the key label of the binding with that id.
    pub fn substitute_key_placeholders(self, text: &str) -> String {
        BINDINGS.iter().fold(text.into(), |text, binding| {
            text.replace(&format!("{{{}}}", binding.id), self.get_key_label(binding.action))
        })
    }
}

/// Makes `key` the first key of `binding`, and removes it from all other bindings.
pub fn rebind_key(settings: &mut Settings, binding: &Binding, key: &str) {
    let other_keys = KeyBindings(settings).get_bound_keys(binding).into_iter().filter(|&bound_key| bound_key != key);
    let keys = [key].into_iter().chain(other_keys).take(MAX_KEYS_PER_BINDING).map(String::from).collect();
    for bound_keys in settings.keys.values_mut() {
        bound_keys.retain(|bound_key| bound_key != key);
    }
    settings.keys.insert(binding.id.into(), keys);
}

fn get_key_display_name(key: &str) -> &str {
    match key {
        "ArrowUp" => "↑",
        "ArrowDown" => "↓",
        "ArrowLeft" => "←",
        "ArrowRight" => "→",
        other => other,
    }
}
