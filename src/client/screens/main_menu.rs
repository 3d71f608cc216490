//! The title, saved games, content packs, new game and pause pages.

use super::{
    context::PageContext,
    page::{EntryDetail, Page, PageEntry, PageLayout},
};
use crate::{
    analysis::PlayerKnowledge,
    client::{
        action::{InputAction, SettingKey},
        screen::PageId,
    },
    content::{CreatureDefinition, Id, Stat},
    localization::{self, LogTone, capitalize},
    persistence::SavedGame,
};

fn build_link_entry(label: &str, page: PageId) -> PageEntry {
    PageEntry::new(label).with_action("open", InputAction::OpenPage(page))
}

fn format_save_summary(save: &SavedGame) -> String {
    match &save.summary {
        Ok(summary) => {
            format!("{}, level {} · {}", capitalize(&summary.class), summary.hero_level, summary.level_name)
        }
        Err(error) => capitalize(&error.reason),
    }
}

/// Formats the turn number of `save` and the time elapsed since its `modified_time`.
fn format_save_progress(save: &SavedGame) -> String {
    let turn = save.summary.as_ref().ok().map(|summary| format!("turn {}", summary.turn));
    let age =
        save.modified_time.and_then(|modified_time| modified_time.elapsed().ok()).map(|age| match age.as_secs() / 60 {
            0..2 => "just now".into(),
            minutes @ ..120 => format!("{minutes} minutes ago"),
            minutes @ ..2880 => format!("{} hours ago", minutes / 60),
            minutes => format!("{} days ago", minutes / 1440),
        });
    turn.into_iter().chain(age).collect::<Vec<_>>().join(" · ")
}

fn is_pack_broken(context: &PageContext, pack_name: &str) -> bool {
    context.notices.broken_packs.iter().any(|pack| pack.name == pack_name)
}

pub fn build_title_page(context: &PageContext) -> Page {
    let profile = &context.profile;
    let enabled_pack_count = profile
        .packs
        .iter()
        .filter(|name| context.settings.packs.contains(name) && !is_pack_broken(context, name))
        .count();
    let entries = [
        profile.saves.first().map(|save| {
            PageEntry::new("Continue")
                .with_value(format_save_summary(save))
                .with_action("continue", InputAction::ContinueSave(0))
        }),
        Some(build_link_entry("New game", PageId::Classes)),
        (!profile.saves.is_empty())
            .then(|| build_link_entry("Saved games", PageId::Saves).with_value(profile.saves.len())),
        (!profile.run_history.is_empty())
            .then(|| build_link_entry("Past runs", PageId::RunHistory).with_value(profile.run_history.len())),
        Some(build_link_entry("Bestiary", PageId::Bestiary)),
        Some(build_link_entry("Packs", PageId::Packs).with_value(if enabled_pack_count > 0 {
            format!("{enabled_pack_count} on")
        } else {
            String::new()
        })),
        Some(build_link_entry("Settings", PageId::Settings)),
        Some(build_link_entry("Help", PageId::Help)),
        Some(PageEntry::new("Quit").with_action("quit", InputAction::Quit)),
    ];
    Page {
        title: "Deepwarden".into(),
        subtitle: context.content.rules.tagline.clone(),
        layout: PageLayout::Title,
        entries: entries.into_iter().flatten().collect(),
        ..Page::default()
    }
}

pub fn build_saves_page(context: &PageContext) -> Page {
    let entries = context.profile.saves.iter().enumerate().map(|(index, save)| {
        let entry = PageEntry::new(format_save_summary(save))
            .with_value(format_save_progress(save))
            .with_action("continue", InputAction::ContinueSave(index));
        let entry = entry.with_secondary_action(
            InputAction::Drop,
            "delete",
            InputAction::OpenPage(PageId::ConfirmDelete(index)),
        );
        if save.summary.as_ref().is_ok_and(|summary| !summary.has_packs_of(&context.content)) {
            entry.with_secondary_action(
                InputAction::Next,
                "change its packs",
                InputAction::OpenPage(PageId::ConfirmPackChange(index)),
            )
        } else {
            entry
        }
    });
    Page {
        title: "Saved games".into(),
        subtitle: "Last played first".into(),
        layout: PageLayout::Stacked,
        entries: entries.collect(),
        ..Page::default()
    }
}

pub fn build_delete_save_page(context: &PageContext, index: usize) -> Option<Page> {
    let save = context.profile.saves.get(index)?;
    Some(Page {
        title: "Delete this game?".into(),
        layout: PageLayout::Stacked,
        entries: vec![
            PageEntry::new("Keep it").with_action("keep", InputAction::OpenPage(PageId::Saves)),
            PageEntry::new("Delete it for good")
                .with_tone(LogTone::Bad)
                .with_action("delete", InputAction::DeleteSave(index)),
        ],
        details: vec![
            EntryDetail::Line(LogTone::Plain.create_line(format_save_summary(save))),
            EntryDetail::Line(LogTone::Muted.create_line(format_save_progress(save))),
        ],
        ..Page::default()
    })
}

pub fn build_change_packs_page(context: &PageContext, index: usize) -> Option<Page> {
    let save = context.profile.saves.get(index)?;
    let current_packs: Vec<_> = context.content.sources.list_pack_names().collect();
    let format_pack_list = |names: Vec<String>| {
        LogTone::Heading.create_line(if names.is_empty() { "no packs".into() } else { names.join(", ") })
    };
    let annotate_pack_name = |name: &String| {
        if current_packs.contains(name) {
            name.clone()
        } else if is_pack_broken(context, name) {
            format!("{name} (has errors)")
        } else if context.profile.packs.contains(name) {
            format!("{name} (off)")
        } else {
            format!("{name} (not found)")
        }
    };
    let saved_packs = save.summary.as_ref().ok()?.packs.iter().map(annotate_pack_name).collect();
    Some(Page {
        title: "Continue with other packs?".into(),
        layout: PageLayout::Stacked,
        entries: vec![
            PageEntry::new("No, leave the save as it is").with_action("go back", InputAction::OpenPage(PageId::Title)),
            PageEntry::new("Yes, and keep a copy of the save")
                .with_tone(LogTone::Warning)
                .with_action("continue", InputAction::ContinueWithCurrentPacks(index)),
        ],
        details: vec![
            EntryDetail::Line(LogTone::Plain.create_line(format_save_summary(save))),
            EntryDetail::Pair("Saved with".into(), format_pack_list(saved_packs)),
            EntryDetail::Pair("Would continue with".into(), format_pack_list(current_packs)),
        ],
        ..Page::default()
    })
}

pub fn build_packs_page(context: &PageContext) -> Page {
    let entries = context.profile.packs.iter().enumerate().map(|(index, name)| {
        let (state, action_label) = match context.settings.packs.contains(name) {
            true if is_pack_broken(context, name) => ("✗ off until its errors are fixed", "switch off"),
            true => ("✓ on", "switch off"),
            false => ("off", "switch on"),
        };
        PageEntry::new(name).with_value(state).with_action(action_label, InputAction::TogglePack(index))
    });
    let directory = context.profile.data_directory.get_packs_directory();
    let description = format!(
        "A pack changes the game or adds to it. Each folder in {} is listed here, and they are laid in this order. `deepwarden new-pack` writes one to start from.",
        directory.display()
    );
    Page {
        title: "Packs".into(),
        layout: PageLayout::Stacked,
        entries: entries.collect(),
        details: vec![EntryDetail::Line(LogTone::Muted.create_line(description))],
        ..Page::default()
    }
}

pub fn build_seed_page() -> Page {
    let digits = ('0'..='9')
        .map(|digit| (digit.into(), InputAction::TypeCharacter(digit)))
        .chain([("erase".into(), InputAction::Backspace)]);
    let details = vec![
        EntryDetail::Line(
            LogTone::Muted.create_line("The same seed gives the same dungeon. Leave it empty for a random one."),
        ),
        EntryDetail::TextField,
        EntryDetail::Buttons(digits.collect()),
    ];
    Page {
        title: "Seed".into(),
        layout: PageLayout::Stacked,
        entries: vec![PageEntry::new("Done").with_action("done", InputAction::OpenPage(PageId::Classes))],
        details,
        ..Page::default()
    }
}

pub fn build_classes_page(context: &PageContext) -> Page {
    let (content, classes) = (&context.content, context.content.list_classes());
    let build_entry = |&class: &Id<CreatureDefinition>| {
        PageEntry::new(capitalize(&content[class].name))
            .with_icon(&content[class].appearance)
            .with_action("begin", InputAction::NewGame(class))
    };
    let mut details = Vec::new();
    let (seed, is_gentle) = (&context.ui.seed.0, context.settings.gentle);
    let options = [
        PageEntry::new("Easier game")
            .with_tone(LogTone::Heading)
            .with_value(if is_gentle { "✓ on" } else { "off" })
            .with_action("change", InputAction::AdjustSetting(SettingKey::Gentle, 1)),
        build_link_entry("Seed", PageId::Seed).with_tone(LogTone::Heading).with_value(if seed.is_empty() {
            "random"
        } else {
            seed
        }),
    ];
    if let Some(&class) = classes.get(context.ui.page.selected_index) {
        let definition = &content[class];
        details.extend([
            EntryDetail::Title(Some(definition.appearance.clone()), capitalize(&definition.name)),
            EntryDetail::Line(LogTone::Plain.create_line(&definition.description)),
            EntryDetail::Separator,
        ]);
        let build_stat_row = |(stat, value): (Stat, i32)| {
            EntryDetail::Pair(
                capitalize(localization::get_stat_name(stat)),
                LogTone::Treasure.create_line(value.to_string()),
            )
        };
        details.extend(definition.stats.iter_nonzero().filter(|(stat, _)| !stat.is_temperament()).map(build_stat_row));
        let abilities = definition.grants.abilities.iter().map(|&ability| content[ability].name.to_string());
        let skills = definition.skills.iter().map(|(&skill, level)| format!("{} {level}%", content[skill].name));
        let abilities_text = format!("Knows: {}", abilities.chain(skills).collect::<Vec<_>>().join(", "));
        let equipment_names: Vec<_> = definition.equipment.iter().map(|&item| &*content[item].name).collect();
        details.extend([
            EntryDetail::Separator,
            EntryDetail::Line(LogTone::Heading.create_line(abilities_text)),
            EntryDetail::Line(LogTone::Muted.create_line(format!("Starts with: {}", equipment_names.join(", ")))),
        ]);
    } else {
        let gold_penalty = content.rules.recovery.rescue_gold;
        details.push(EntryDetail::Line(LogTone::Plain.create_line(match context.ui.page.selected_index == classes.len() {
            true => format!(
                "In the easier game, a hero who dies wakes at home with {gold_penalty}% less gold, and can go straight back."
            ),
            false => "The same seed gives the same dungeon, so a friend can try yours.".into(),
        })));
    }
    Page {
        title: "Who goes down?".into(),
        subtitle: if is_gentle { "Death sends you home" } else { "Death is final" }.into(),
        entries: classes.iter().map(build_entry).chain(options).collect(),
        details,
        ..Page::default()
    }
}

pub fn build_pause_page(context: &PageContext, knowledge: &PlayerKnowledge) -> Page {
    let is_playing = context.replay_viewer.is_none();
    let (title_label, quit_label) = match (is_playing, &context.notices.save_error) {
        (false, _) => ("To the title", "Quit"),
        (_, None) => ("Save and go to the title", "Save and quit"),
        (_, Some(_)) => ("Go to the title, losing what is unsaved", "Quit, losing what is unsaved"),
    };
    let entries = [
        Some(PageEntry::new("Go on").with_action("go on", InputAction::ShowMap)),
        Some(build_link_entry("Messages", PageId::MessageLog)),
        Some(build_link_entry("Bestiary", PageId::Bestiary)),
        Some(build_link_entry("Settings", PageId::Settings)),
        Some(build_link_entry("Help", PageId::Help)),
        context
            .watched_packs
            .is_some()
            .then(|| PageEntry::new(title_label).with_action("leave", InputAction::ExitToMenu(PageId::Title))),
        Some(PageEntry::new(quit_label).with_action("quit", InputAction::Quit)),
    ];
    let subtitle = format!(
        "Seed {}{}",
        knowledge.get_state().seed,
        if knowledge.get_state().is_practice { " · practice" } else { "" }
    );
    let entries = entries.into_iter().flatten().collect();
    Page { title: "Paused".into(), subtitle, layout: PageLayout::Stacked, entries, ..Page::default() }
}
