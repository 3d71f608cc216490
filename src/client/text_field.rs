//! The `EditableText` entity that edits the console line or the seed, whichever the current screen shows.

use std::time::Duration;

use bevy::{
    input_focus::InputFocusPlugin,
    prelude::*,
    text::{EditableText, TextCursorStyle, TextPlugin, load_font_assets_into_font_collection},
    ui::widget::update_editable_text_styles,
    ui_widgets::TextInput,
};

use super::theme::{self, FontFace, Fonts};
use crate::localization::LogTone;

/// The string that the [`TextField`] edits.
#[derive(Clone, Copy, PartialEq)]
pub enum TextSource {
    /// `ConsoleInput::text`.
    Console,
    /// `SeedInput`.
    Seed,
}

/// Marks the only text field. It exists on every screen, so that it accepts keys in the frame that opens it.
#[derive(Component, Default)]
pub struct TextField {
    /// `None` while the field does not have the input focus.
    pub source: Option<TextSource>,
}

impl TextField {
    /// Returns the components of the field while no widget displays it. With `Display::None` alone, Bevy keeps
    /// drawing its last glyphs.
    pub fn create_hidden_bundle() -> impl Bundle {
        (Node { display: Display::None, ..default() }, Visibility::Hidden)
    }
}

pub fn plugin(app: &mut App) {
    // Caret movement needs a text layout, and therefore a font, even without a window.
    if !app.is_plugin_added::<TextPlugin>() {
        app.add_plugins((AssetPlugin::default(), TextPlugin, InputFocusPlugin))
            .add_systems(PostUpdate, update_editable_text_styles.after(load_font_assets_into_font_collection));
    }
    app.init_resource::<Fonts>();
    let font = app.world().resource::<Fonts>().get(FontFace::Code, theme::FONT_BODY);
    app.world_mut().spawn((
        TextField::default(),
        TextField::create_hidden_bundle(),
        TextInput,
        // The caret does not blink, because the idle window draws no frames.
        EditableText { cursor_blink_period: Duration::MAX, cursor_width: 0.12, ..default() },
        TextCursorStyle {
            color: theme::get_text_color(LogTone::Plain),
            selection_color: theme::TEXT_SELECTION,
            ..default()
        },
        TextLayout::linebreak(LineBreak::NoWrap),
        font,
    ));
}
