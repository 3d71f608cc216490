//! The UI state resources, which are separate from the game state, and the system parameters that read them.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    action::InputAction,
    screen::{PageId, Screen},
};
use crate::{analysis::AutoTravel, game::Hotbar, grid::GridPosition, simulation::Activation};

/// The payload of [`Screen::Page`].
#[derive(Resource, Default)]
pub struct PageState {
    pub id: PageId,
    /// The index of the selected entry.
    pub selected_index: usize,
    /// The error of the last action executed on this page.
    pub error_message: Option<String>,
}

/// The payload of [`Screen::Look`] and [`Screen::Targeting`].
#[derive(Resource, Default)]
pub struct MapCursor {
    pub position: GridPosition,
    /// The activation being targeted. `None` is a basic attack.
    pub activation: Option<Activation>,
}

/// What the mouse pointer is over.
#[derive(Resource, Default)]
pub struct HoverState {
    pub tile: Option<GridPosition>,
    pub activation: Option<Activation>,
    /// The single-line tooltip text and its position in UI pixels.
    pub tooltip: Option<(String, Vec2)>,
}

/// The activation in each hotbar slot (keys 1 to 0 by default).
#[derive(Resource, Default, Deref)]
pub struct HotbarSlots(pub [Option<Activation>; Hotbar::SLOT_COUNT]);

impl HotbarSlots {
    /// Maps `HotbarSlot` to `Activate` if the slot is filled. Otherwise returns `action` unchanged.
    pub(super) fn resolve_action(&self, action: InputAction) -> InputAction {
        if let InputAction::HotbarSlot(slot) = action {
            self.0[slot].map_or(action, InputAction::Activate)
        } else {
            action
        }
    }
}

#[derive(Resource, Default)]
pub struct Inspector {
    /// Whether the tile card shows definitions and internal state instead of attack odds.
    pub is_enabled: bool,
}

#[derive(Resource, Default)]
pub struct ConsoleInput {
    pub text: String,
    /// The executed lines, oldest first.
    pub history: Vec<String>,
    /// The offset from the end of `history` of the line recalled with the arrow keys.
    pub history_offset: usize,
}

/// The seed of the next new game. If empty, a random seed is used.
#[derive(Resource, Default)]
pub struct SeedInput(pub String);

/// The auto-travel that is waiting for its next step.
#[derive(Resource, Default)]
pub struct ActiveTravel(pub Option<AutoTravel>);

pub fn plugin(app: &mut App) {
    app.init_state::<Screen>()
        .init_resource::<PageState>()
        .init_resource::<MapCursor>()
        .init_resource::<HoverState>()
        .init_resource::<HotbarSlots>()
        .init_resource::<Inspector>()
        .init_resource::<ConsoleInput>()
        .init_resource::<SeedInput>()
        .init_resource::<ActiveTravel>();
}

/// Reads the current screen and its payload.
#[derive(SystemParam)]
pub struct ActiveScreen<'w> {
    state: Res<'w, State<Screen>>,
    page: Res<'w, PageState>,
    cursor: Res<'w, MapCursor>,
}

impl ActiveScreen<'_> {
    pub fn get(&self) -> Screen {
        *self.state.get()
    }

    pub fn get_page(&self) -> Option<PageId> {
        (self.get() == Screen::Page).then_some(self.page.id)
    }

    /// Returns the position of the look or targeting cursor.
    pub fn get_cursor(&self) -> Option<GridPosition> {
        self.get().has_cursor().then_some(self.cursor.position)
    }

    /// Returns the activation being targeted. Returns `None` for a basic attack and outside [`Screen::Targeting`].
    pub fn get_targeted_activation(&self) -> Option<Activation> {
        self.cursor.activation.filter(|_| self.get() == Screen::Targeting)
    }

    pub fn is_changed(&self) -> bool {
        self.state.is_changed() || self.page.is_changed() || self.cursor.is_changed()
    }
}

/// Reads all the UI state that widgets are built from.
#[derive(SystemParam)]
pub struct UiState<'w> {
    pub screen: ActiveScreen<'w>,
    pub page: Res<'w, PageState>,
    pub hover: Res<'w, HoverState>,
    pub hotbar: Res<'w, HotbarSlots>,
    pub inspector: Res<'w, Inspector>,
    pub console: Res<'w, ConsoleInput>,
    pub seed: Res<'w, SeedInput>,
}

impl UiState<'_> {
    /// Returns the tile that the tile card describes.
    pub fn get_focused_tile(&self) -> Option<GridPosition> {
        self.screen.get_cursor().or(self.hover.tile)
    }

    pub fn is_changed(&self) -> bool {
        self.screen.is_changed()
            || self.hover.is_changed()
            || self.hotbar.is_changed()
            || self.inspector.is_changed()
            || self.console.is_changed()
            || self.seed.is_changed()
    }
}
