//! The description of a page, independent of its layout.

use crate::{
    client::{action::InputAction, state::UiState},
    content::{Appearance, PictureId},
    localization::{LogLine, LogTone},
    simulation::{Intent, Transaction},
};

#[derive(Default)]
pub struct Page {
    pub title: String,
    pub subtitle: String,
    pub layout: PageLayout,
    pub entries: Vec<PageEntry>,
    pub details: Vec<EntryDetail>,
    /// The background image. Set outside a game and on the victory pages.
    pub backdrop: Option<PictureId>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum PageLayout {
    /// Entries on the left, details on the right.
    #[default]
    Split,
    /// A narrow panel with the details above the entries.
    Stacked,
    /// A wide panel with entries only.
    List,
    /// The game title and the main menu over the backdrop.
    Title,
    /// A panel at the bottom of the map, with numbered entries.
    Dialogue,
    /// Paragraphs over the backdrop.
    Epilogue,
}

pub struct PageEntry {
    pub icon: Option<Appearance>,
    pub label: LogLine,
    pub value: LogLine,
    /// The action dispatched when the entry is confirmed. `action_label` is the text of its button.
    pub action: Option<InputAction>,
    pub action_label: &'static str,
    pub secondary_actions: Vec<SecondaryAction>,
}

/// An additional `action` of an entry, dispatched on the `trigger` input. An empty `action_label` hides its button.
pub struct SecondaryAction {
    pub trigger: InputAction,
    pub action_label: &'static str,
    pub action: InputAction,
}

impl PageEntry {
    pub(super) fn new(label: impl Into<String>) -> Self {
        Self {
            icon: None,
            label: LogTone::Plain.create_line(label),
            value: LogTone::Muted.create_line(""),
            action: None,
            action_label: "",
            secondary_actions: Vec::new(),
        }
    }

    /// Whether the entry must be selected by click instead of by hover: either the pointer would cross other entries
    /// to reach its secondary action buttons, or its `action` is an irreversible purchase, sale or perk choice.
    pub(super) fn requires_confirmation(&self) -> bool {
        !self.secondary_actions.is_empty()
            || matches!(
                self.action,
                Some(InputAction::SubmitIntent(
                    Intent::Transact(Transaction::Buy(_) | Transaction::Sell(_)) | Intent::ChoosePerk(_)
                ))
            )
    }

    pub(super) fn with_tone(mut self, tone: LogTone) -> Self {
        self.label.tone = tone;
        self
    }

    pub(super) fn with_secondary_action(
        mut self,
        trigger: InputAction,
        action_label: &'static str,
        action: InputAction,
    ) -> Self {
        self.secondary_actions.push(SecondaryAction { trigger, action_label, action });
        self
    }

    pub(super) fn with_action(self, action_label: &'static str, action: InputAction) -> Self {
        Self { action: Some(action), action_label, ..self }
    }

    pub(super) fn with_icon(self, appearance: &Appearance) -> Self {
        Self { icon: Some(appearance.clone()), ..self }
    }

    pub(super) fn with_value(self, value: impl ToString) -> Self {
        Self { value: LogTone::Muted.create_line(value.to_string()), ..self }
    }
}

pub enum EntryDetail {
    Title(Option<Appearance>, String),
    Line(LogLine),
    /// A label and a value. Only the value has a tone.
    Pair(String, LogLine),
    Separator,
    /// The `TextField` entity.
    TextField,
    /// A portrait image, or the enlarged `Appearance` icon if the `PictureId` is `None`.
    Portrait(Option<PictureId>, Appearance),
    /// Labeled buttons without key hints.
    Buttons(Vec<(String, InputAction)>),
}

/// Returns the element of `items` at `ui.page.selected_index`, or the last element if the index is out of bounds.
pub(super) fn get_selected<'a, T>(items: &'a [T], ui: &UiState) -> Option<&'a T> {
    items.get(ui.page.selected_index).or(items.last())
}
