//! The device-independent input actions.

use bevy::prelude::*;

use super::screen::PageId;
use crate::{
    analysis::TravelGoal,
    content::{CreatureDefinition, Id, StairDirection, Stat},
    grid::{Direction, GridPosition},
    simulation::{Activation, Intent},
};

/// The action requested by a key press or mouse event. Its effect depends on the current `Screen`.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub enum InputAction {
    Direction(Direction),
    Confirm,
    Back,
    /// Selects the next target. On `Screen::Play`, attacks or approaches the nearest enemy.
    Next,
    SubmitIntent(Intent),
    Stairs(StairDirection),
    Explore,
    Look,
    Aim,
    Drop,
    Throw,
    HotbarSlot(usize),
    /// Submits the activation, or begins targeting if it needs a target.
    Activate(Activation),
    HoverActivation(Activation),
    OpenPage(PageId),
    OpenConsole,
    ShowMap,
    Zoom(i32),
    ToggleFullScreen,
    ToggleInspector,
    Travel(TravelGoal),
    /// Opens the hero's character sheet with this stat selected.
    ExplainStat(Stat),
    DismissHint,
    /// Submits the intent even if it has an `ActionWarning`.
    SubmitWithoutConfirmation(Intent),
    /// Adjusts the setting by a signed number of steps.
    AdjustSetting(SettingKey, i32),
    ResetKeys,
    TogglePack(usize),
    /// Plays the replay of the run at this index of `PlayerProfile::run_history`.
    WatchReplay(usize),
    RestartWithSeed(usize),
    /// Assigns the activation to the hotbar slot at this index.
    AssignHotbarSlot(Activation, usize),
    TypeCharacter(char),
    Backspace,
    HoverTile(Option<GridPosition>),
    ClickTile(GridPosition),
    InspectTile(GridPosition),
    SelectEntry(usize),
    /// Selects and confirms the page entry at this index.
    ConfirmEntry(usize),
    NewGame(Id<CreatureDefinition>),
    /// Resumes the save at this index of `PlayerProfile::saves`.
    ContinueSave(usize),
    ContinueWithCurrentPacks(usize),
    DeleteSave(usize),
    /// Saves and stops the game, and shows this page.
    ExitToMenu(PageId),
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SettingKey {
    Scale,
    Zoom,
    FullScreen,
    ReducedMotion,
    ColourBlind,
    Hints,
    Minimap,
    Gentle,
}
