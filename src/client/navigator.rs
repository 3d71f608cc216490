//! Screen transitions.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    screen::{PageId, Screen},
    state::{ActiveTravel, HoverState, MapCursor, PageState},
};
use crate::{grid::GridPosition, simulation::Activation};

/// Sets the next [`Screen`] and its payload. Every transition cancels auto-travel and hides the tooltip.
#[derive(SystemParam)]
pub struct Navigator<'w> {
    screen: Res<'w, State<Screen>>,
    next_screen: ResMut<'w, NextState<Screen>>,
    pub page: ResMut<'w, PageState>,
    pub cursor: ResMut<'w, MapCursor>,
    pub hover: ResMut<'w, HoverState>,
    pub travel: ResMut<'w, ActiveTravel>,
}

impl Navigator<'_> {
    /// Returns the pending screen if there is one, otherwise the current screen.
    pub fn get_screen(&self) -> Screen {
        match *self.next_screen {
            NextState::Pending(screen) | NextState::PendingIfDifferent(screen) => screen,
            NextState::Unchanged => *self.screen.get(),
        }
    }

    pub fn get_page(&self) -> Option<PageId> {
        (self.get_screen() == Screen::Page).then_some(self.page.id)
    }

    pub fn show_map(&mut self) {
        self.set_screen(Screen::Play);
    }

    pub fn show_console(&mut self) {
        self.set_screen(Screen::Console);
    }

    pub fn show_page(&mut self, id: PageId) {
        self.set_screen(Screen::Page);
        self.page.id = id;
    }

    pub fn show_look(&mut self, position: GridPosition) {
        self.set_screen(Screen::Look);
        *self.cursor = MapCursor { position, activation: None };
    }

    pub fn show_targeting(&mut self, activation: Option<Activation>, position: GridPosition) {
        self.set_screen(Screen::Targeting);
        *self.cursor = MapCursor { position, activation };
    }

    pub fn move_cursor(&mut self, position: GridPosition) {
        self.cursor.position = position;
        self.hover.tooltip = None;
    }

    fn set_screen(&mut self, screen: Screen) {
        self.next_screen.set(screen);
        self.page.selected_index = 0;
        self.page.error_message = None;
        self.hover.tooltip = None;
        self.travel.0 = None;
    }
}
