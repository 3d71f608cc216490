//! Notices for content reload changes, content diagnostics, and save, settings and file read errors.

use crate::{
    client::{
        notices::Notices,
        theme::{self, FONT_BODY, FONT_SMALL, FontFace},
        widget::*,
    },
    localization::LogTone,
};

const MAX_CHANGES_SHOWN: usize = 5;
const MAX_DIAGNOSTICS_SHOWN: usize = 2;

pub fn build_notice_stack(notices: &Notices) -> Widget {
    let changes = notices.changes.as_ref().map(|(changes, _)| {
        build_notice(
            "Reloaded",
            LogTone::Good,
            changes.iter().map(|change| build_text(change, FONT_BODY, LogTone::Plain)),
            MAX_CHANGES_SHOWN,
        )
    });
    let diagnostics = notices.diagnostics.as_ref().map(|diagnostics| {
        let diagnostics = diagnostics.0.iter().map(|diagnostic| {
            build_text(diagnostic.to_string(), FONT_SMALL, LogTone::Plain).with_font_face(FontFace::Code)
        });
        build_notice(
            "Not reloaded: the game goes on with the last good content",
            LogTone::Bad,
            diagnostics,
            MAX_DIAGNOSTICS_SHOWN,
        )
    });
    let save_notice = notices.save_error.as_ref().map(|error| {
        build_notice(
            "The game is not being saved; the last save is kept",
            LogTone::Bad,
            [build_text(error, FONT_SMALL, LogTone::Plain)].into_iter(),
            1,
        )
    });
    let settings_notice = notices.settings_error.as_ref().map(|error| {
        build_notice(
            "The settings file",
            LogTone::Warning,
            [build_text(error, FONT_SMALL, LogTone::Plain)].into_iter(),
            1,
        )
    });
    let read_error_notice = notices.read_error.as_ref().map(|error| {
        build_notice(
            "A file could not be read",
            LogTone::Bad,
            [build_text(error, FONT_SMALL, LogTone::Plain)].into_iter(),
            1,
        )
    });
    let broken_packs = notices.broken_packs.iter().take(MAX_DIAGNOSTICS_SHOWN).map(|pack| {
        let diagnostics = pack.diagnostics.0.iter().map(|diagnostic| {
            build_text(diagnostic.to_string(), FONT_SMALL, LogTone::Plain).with_font_face(FontFace::Code)
        });
        build_notice(&format!("The pack `{}` is off, because it has errors", pack.name), LogTone::Bad, diagnostics, 1)
    });
    build_column(
        6.0,
        broken_packs
            .chain([diagnostics.or(changes), save_notice, settings_notice, read_error_notice].into_iter().flatten()),
    )
}

fn build_notice(title: &str, tone: LogTone, lines: impl ExactSizeIterator<Item = Widget>, max_lines: usize) -> Widget {
    let overflow_label = build_overflow_label(lines.len(), max_lines);
    build_column(
        4.0,
        [build_text(title, FONT_SMALL, tone)].into_iter().chain(lines.take(max_lines)).chain(overflow_label),
    )
    .with_padding(12.0, 8.0)
    .with_border(theme::get_text_color(tone))
}
