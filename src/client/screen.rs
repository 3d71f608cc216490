//! The [`Screen`] state, and the ids of the pages.

use bevy::prelude::*;

use crate::simulation::{ActorId, Intent};

/// Selects the systems that handle input.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Screen {
    /// The map, with input controlling the hero or the replay.
    Play,
    /// The map, with a card that describes the tile at the `MapCursor`.
    Look,
    /// The map, with the `MapCursor` selecting a target.
    Targeting,
    Console,
    /// The modal page in `PageState`.
    #[default]
    Page,
}

impl Screen {
    pub(super) fn has_cursor(self) -> bool {
        matches!(self, Screen::Look | Screen::Targeting)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PageId {
    #[default]
    Title,
    Saves,
    /// Confirms deletion of the save at this index.
    ConfirmDelete(usize),
    /// Confirms resuming the save at this index with packs that differ from those it was saved with.
    ConfirmPackChange(usize),
    Classes,
    Abilities,
    Inventory,
    /// The character sheet of this actor, or of the hero if `None`.
    CharacterSheet(Option<ActorId>),
    /// The orders for this companion, or for the first companion if `None`.
    Party(Option<ActorId>),
    Perks,
    MessageLog,
    /// The list of console commands.
    Commands,
    Help,
    Menu,
    Dialogue,
    /// Confirms an intent that has an `ActionWarning`.
    ConfirmIntent(Intent),
    Journal,
    /// The known auto-travel destinations.
    Destinations,
    Bestiary,
    Settings,
    KeyBindings,
    /// Captures a key for the binding at this index of `BINDINGS`.
    Rebind(usize),
    Seed,
    RunHistory,
    Packs,
    /// The epilogue page at this index.
    Epilogue(usize),
    GameOver,
}

impl PageId {
    /// Returns the page that closing this page navigates to, or `None` for the map.
    pub(super) fn get_parent(self, in_game: bool) -> Option<PageId> {
        match self {
            PageId::KeyBindings => Some(PageId::Settings),
            PageId::ConfirmDelete(_) => Some(PageId::Saves),
            PageId::Rebind(_) => Some(PageId::KeyBindings),
            PageId::Seed => Some(PageId::Classes),
            PageId::Epilogue(_) => Some(PageId::GameOver),
            _ if in_game => None,
            _ => Some(PageId::Title),
        }
    }
}
