//! Focuses the [`TextField`], applies edits to it, and keeps it equal to the string that it edits.

use bevy::{
    input_focus::{FocusCause, InputFocus},
    prelude::*,
    text::{EditableText, TextEdit, apply_text_edits},
};

use super::{
    dispatch::{HandleInput, InputSystems},
    messages::TextEditRequest,
};
use crate::client::{
    action::InputAction,
    schedule::ClientSystems,
    screen::{PageId, Screen},
    state::{ActiveScreen, ConsoleInput, SeedInput},
    text_field::{TextField, TextSource},
};

const MAX_CONSOLE_LINE_LENGTH: usize = 200;
/// The number of digits of `u64::MAX`.
const MAX_SEED_LENGTH: usize = 20;

pub fn plugin(app: &mut App) {
    // Bevy applies edits in `PostUpdate`, which is too late for an Enter in the same frame. The first
    // `apply_text_edits` applies the pending caret movements, on which the validation of a digit depends.
    let edit_text = (apply_text_edits, queue_text_edits, apply_text_edits, store_field_text).chain();
    app.add_systems(Update, load_field_text.in_set(ClientSystems::Prepare)).add_systems(
        HandleInput,
        (
            load_field_text.before(InputSystems::Devices),
            edit_text.run_if(is_text_field_focused).in_set(InputSystems::EditText),
        ),
    );
}

pub fn is_text_field_focused(focus: Res<InputFocus>, fields: Query<(), With<TextField>>) -> bool {
    focus.get().is_some_and(|entity| fields.contains(entity))
}

/// Sets the focus for the current screen. If the source string is new or was changed by another system, copies it to
/// the field and moves the caret to the end.
fn load_field_text(
    screen: ActiveScreen,
    (console, seed): (Res<ConsoleInput>, Res<SeedInput>),
    field: Single<(Entity, &mut TextField, &mut EditableText)>,
    mut focus: ResMut<InputFocus>,
) {
    let (entity, mut field, mut editable_text) = field.into_inner();
    let (source, text, max_length) = match (screen.get(), screen.get_page()) {
        (Screen::Console, _) => (TextSource::Console, &console.text, MAX_CONSOLE_LINE_LENGTH),
        (_, Some(PageId::Seed)) => (TextSource::Seed, &seed.0, MAX_SEED_LENGTH),
        _ => {
            if field.source.take().is_some() {
                focus.clear();
            }
            return;
        }
    };
    if focus.get() != Some(entity) {
        focus.set(entity, FocusCause::Navigated);
    }
    if field.source.replace(source) != Some(source) || editable_text.editor.raw_text() != text {
        editable_text.max_characters = Some(max_length);
        editable_text.editor.set_text(text);
        editable_text.queue_edit(TextEdit::TextEnd(false));
    }
}

fn queue_text_edits(
    mut requests: MessageReader<TextEditRequest>,
    mut actions: MessageReader<InputAction>,
    field: Single<(&TextField, &mut EditableText)>,
) {
    let (field, mut editable_text) = field.into_inner();
    for TextEditRequest(edit) in requests.read() {
        editable_text.queue_edit(edit.clone());
    }
    for &action in actions.read() {
        match action {
            InputAction::TypeCharacter(character)
                if field.source == Some(TextSource::Console) || can_insert_into_seed(&editable_text, character) =>
            {
                editable_text.queue_edit(TextEdit::Insert(character.to_string().into()));
            }
            InputAction::Backspace => editable_text.queue_edit(TextEdit::Backspace),
            _ => {}
        }
    }
}

/// Returns whether `character` is a digit, and `seed` parses as a `u64` after it replaces the selection.
fn can_insert_into_seed(seed: &EditableText, character: char) -> bool {
    let mut text = seed.editor.raw_text().to_owned();
    text.replace_range(seed.editor.raw_selection().text_range(), &character.to_string());
    character.is_ascii_digit() && text.parse::<u64>().is_ok()
}

/// Writes to the source string only if the text differs, because each write rebuilds the widget tree.
fn store_field_text(
    field: Single<(&TextField, &EditableText)>,
    console: ResMut<ConsoleInput>,
    seed: ResMut<SeedInput>,
) {
    let (field, editable_text) = *field;
    let mut source_text = match field.source {
        Some(TextSource::Console) => console.map_unchanged(|console| &mut console.text),
        Some(TextSource::Seed) => seed.map_unchanged(|seed| &mut seed.0),
        None => return,
    };
    source_text.set_if_neq(editable_text.editor.raw_text().to_owned());
}
