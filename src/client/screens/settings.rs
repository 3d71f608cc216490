//! The settings and key binding pages.

use super::{
    context::PageContext,
    page::{EntryDetail, Page, PageEntry, PageLayout},
};
use crate::{
    client::{
        action::{InputAction, SettingKey},
        bindings::BINDINGS,
        screen::PageId,
    },
    grid::Direction,
    localization::LogTone,
};

pub fn build_settings_page(context: &PageContext) -> Page {
    let settings = &context.settings;
    let build_stepper = |label: &str, value: String, setting_key| {
        let [decrease, increase] = [-1, 1].map(|delta| InputAction::AdjustSetting(setting_key, delta));
        PageEntry::new(label)
            .with_value(value)
            .with_secondary_action(InputAction::Direction(Direction::West), "smaller", decrease)
            .with_secondary_action(InputAction::Direction(Direction::East), "larger", increase)
    };
    let build_toggle = |label: &str, is_enabled: bool, setting_key| {
        PageEntry::new(label)
            .with_value(if is_enabled { "✓ on" } else { "off" })
            .with_action("switch", InputAction::AdjustSetting(setting_key, 1))
    };
    let entries = vec![
        build_stepper("Interface size", format!("{}%", settings.scale), SettingKey::Scale),
        build_stepper("Map zoom", format!("{:+}", settings.zoom), SettingKey::Zoom),
        build_toggle("Full screen", settings.full_screen, SettingKey::FullScreen),
        build_toggle("Reduced motion", settings.reduced_motion, SettingKey::ReducedMotion),
        build_toggle("Colour-blind palette", settings.colour_blind, SettingKey::ColourBlind),
        build_toggle("Hints", settings.hints, SettingKey::Hints),
        build_toggle("Minimap", settings.minimap, SettingKey::Minimap),
        PageEntry::new("Keys").with_action("open", InputAction::OpenPage(PageId::KeyBindings)),
    ];
    Page { title: "Settings".into(), layout: PageLayout::Stacked, entries, ..Page::default() }
}

pub fn build_key_bindings_page(context: &PageContext) -> Page {
    let entries = BINDINGS.iter().enumerate().map(|(index, binding)| {
        let entry = PageEntry::new(binding.description)
            .with_action("give it a key", InputAction::OpenPage(PageId::Rebind(index)));
        PageEntry { value: LogTone::Treasure.create_line(context.get_key_bindings().format_key_list(binding)), ..entry }
    });
    let entries =
        entries.chain([PageEntry::new("Put every key back as it was").with_action("reset", InputAction::ResetKeys)]);
    let subtitle = "Enter, Esc and the keypad are fixed".into();
    let unbound_labels: Vec<_> = BINDINGS
        .iter()
        .filter(|binding| context.get_key_bindings().is_unbound(binding))
        .map(|binding| binding.description)
        .collect();
    let details = (!unbound_labels.is_empty()).then(|| {
        EntryDetail::Line(LogTone::Warning.create_line(format!("No key is left for: {}.", unbound_labels.join(", "))))
    });
    Page {
        title: "Keys".into(),
        subtitle,
        layout: PageLayout::Stacked,
        details: details.into_iter().collect(),
        entries: entries.collect(),
        ..Page::default()
    }
}

pub fn build_rebind_page(binding_index: usize) -> Page {
    let details = vec![EntryDetail::Line(
        LogTone::Plain.create_line("Press the key for it. Whatever that key did before, it will do no more."),
    )];
    Page { title: BINDINGS[binding_index].description.into(), layout: PageLayout::Stacked, details, ..Page::default() }
}
