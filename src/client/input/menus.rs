//! Navigation within and between pages.

use bevy::prelude::*;

use super::{
    dispatch::{HandleInput, InputSystems},
    messages::{EntryAction, IntentRequest, PageClosed},
};
use crate::{
    analysis::PlayerKnowledge,
    client::{
        action::InputAction,
        navigator::Navigator,
        screen::{PageId, Screen},
        screens::{self, PageContext, PageEntry},
        state::PageState,
    },
    grid::Direction,
    simulation::{GameReader, GameState, Intent},
};

const PAGE_SCROLL_ROWS: usize = 10;

pub fn plugin(app: &mut App) {
    app.add_systems(
        HandleInput,
        (
            (list_page_entries.pipe(select_entries), switch_pages)
                .chain()
                .run_if(on_message::<InputAction>.and_then(in_state(Screen::Page)))
                .in_set(InputSystems::Screens),
            list_page_entries.pipe(select_opener_entry).run_if(on_message::<PageClosed>).in_set(InputSystems::Finish),
        ),
    );
}

fn list_page_entries(context: PageContext, game: Option<GameReader>) -> Vec<PageEntry> {
    screens::build_page(&context, game.as_ref().map(PlayerKnowledge::new).as_ref()).map_or_default(|page| page.entries)
}

/// Returns whether `page` has numbered entries and blocks the keys that open other pages.
fn is_prompt(page: PageId) -> bool {
    matches!(page, PageId::Dialogue | PageId::ConfirmIntent(_))
}

/// Moves the selection, and writes the primary or secondary action of the selected entry.
fn select_entries(
    In(entries): In<Vec<PageEntry>>,
    mut actions: MessageReader<InputAction>,
    mut page: ResMut<PageState>,
    mut entry_actions: MessageWriter<EntryAction>,
) {
    let last_index = entries.len().saturating_sub(1);
    for &action in actions.read() {
        let action = match action {
            InputAction::HotbarSlot(index) if is_prompt(page.id) && index <= last_index => {
                InputAction::ConfirmEntry(index)
            }
            other => other,
        };
        let selected_index = page.selected_index.min(last_index);
        let new_index = match action {
            InputAction::Direction(Direction::North) => selected_index.checked_sub(1).unwrap_or(last_index),
            InputAction::Direction(Direction::South) | InputAction::Next => (selected_index + 1) % (last_index + 1),
            InputAction::Direction(Direction::NorthEast) => selected_index.saturating_sub(PAGE_SCROLL_ROWS),
            InputAction::Direction(Direction::SouthEast) => (selected_index + PAGE_SCROLL_ROWS).min(last_index),
            InputAction::SelectEntry(index) | InputAction::ConfirmEntry(index) => index,
            _ => selected_index,
        };
        if new_index != selected_index {
            page.selected_index = new_index;
        }
        let Some(entry) = entries.get(new_index) else { continue };
        let entry_action = match action {
            _ if let Some(secondary) = entry.secondary_actions.iter().find(|secondary| secondary.trigger == action) => {
                Some(secondary.action)
            }
            InputAction::Confirm | InputAction::ConfirmEntry(_) => entry.action,
            InputAction::AssignHotbarSlot(..) => Some(action),
            _ => None,
        };
        entry_actions.write_batch(entry_action.map(EntryAction));
    }
}

fn switch_pages(
    mut actions: MessageReader<InputAction>,
    game_state: Option<Res<GameState>>,
    mut navigator: Navigator,
    mut intents: MessageWriter<IntentRequest>,
    mut closed_pages: MessageWriter<PageClosed>,
) {
    let (page, in_game) = (navigator.page.id, game_state.is_some());
    for &action in actions.read() {
        match action {
            InputAction::Back if page == PageId::Dialogue => {
                intents.write(IntentRequest::new(Intent::EndDialogue));
            }
            _ if action == InputAction::Back || action == InputAction::OpenPage(page) => {
                match page.get_parent(in_game) {
                    Some(parent) => navigator.show_page(parent),
                    None => navigator.show_map(),
                }
                closed_pages.write(PageClosed(page));
            }
            InputAction::OpenConsole if page == PageId::GameOver => navigator.show_console(),
            InputAction::OpenPage(requested_page)
                if !is_prompt(page) && (in_game || requested_page == PageId::Help) =>
            {
                navigator.show_page(requested_page)
            }
            _ => {}
        }
    }
}

/// Selects the entry of the parent page that opens the closed page.
fn select_opener_entry(
    In(entries): In<Vec<PageEntry>>,
    mut closed_pages: MessageReader<PageClosed>,
    mut page: ResMut<PageState>,
) {
    if let Some(&PageClosed(closed_page)) = closed_pages.read().last()
        && !matches!(closed_page, PageId::Epilogue(_))
        && let Some(index) = entries.iter().position(|entry| entry.action == Some(InputAction::OpenPage(closed_page)))
    {
        page.selected_index = index;
    }
}
