//! The message log, run history and bestiary pages.

use std::collections::BTreeSet;

use super::{
    context::PageContext,
    page::{EntryDetail, Page, PageEntry, PageLayout, get_selected},
};
use crate::{
    client::{action::InputAction, tutorial::CREATURE_CATEGORY},
    content::CreatureDefinition,
    localization::{self, LogTone, capitalize},
};

pub fn build_messages_page(context: &PageContext) -> Page {
    let entries = context.log.entries.iter().rev().map(|log_line| {
        let repeat_label = (log_line.repeat_count > 1).then(|| format!("×{}", log_line.repeat_count));
        PageEntry::new(&log_line.line.text)
            .with_tone(log_line.line.tone)
            .with_value(repeat_label.or(log_line.formula.clone()).unwrap_or_default())
    });
    Page {
        title: "Messages".into(),
        subtitle: "Newest first".into(),
        layout: PageLayout::List,
        entries: entries.collect(),
        ..Page::default()
    }
}

pub fn build_run_history_page(context: &PageContext) -> Page {
    let (content, records) = (&context.content, &context.profile.run_history);
    let find_class =
        |id: &str| content.resolve_row::<CreatureDefinition>(id).into_option().map(|class_id| &content[class_id]);
    let entries = records.iter().enumerate().map(|(index, record)| {
        let name = capitalize(find_class(&record.class).map_or(&record.class, |row| &row.name));
        let result = if record.is_victory { "won".into() } else { format!("died on depth {}", record.depth) };
        let entry = PageEntry::new(format!("{name} {result}")).with_value(if record.practice {
            "practice"
        } else if record.gentle {
            "gentle"
        } else {
            ""
        });
        let entry = PageEntry { icon: find_class(&record.class).map(|row| row.appearance.clone()), ..entry };
        entry.with_action("watch the replay", InputAction::WatchReplay(index)).with_secondary_action(
            InputAction::Next,
            "play this seed",
            InputAction::RestartWithSeed(index),
        )
    });
    let details = get_selected(records, &context.ui).into_iter().flat_map(|record| {
        let statistics = [
            ("Seed", record.seed),
            ("Deepest level", record.depth as u64),
            ("Experience level", record.hero_level as u64),
            ("Turns", record.turn_count),
        ];
        let statistics = statistics
            .map(|(label, value)| EntryDetail::Pair(label.into(), LogTone::Treasure.create_line(value.to_string())));
        [EntryDetail::Title(None, capitalize(&record.end_description))].into_iter().chain(statistics)
    });
    let (wins, losses): (Vec<_>, Vec<_>) =
        records.iter().filter(|record| !record.practice).partition(|record| record.is_victory);
    Page {
        title: "Past runs".into(),
        subtitle: format!("{} won and {} lost, practice aside", wins.len(), losses.len()),
        entries: entries.collect(),
        details: details.collect(),
        ..Page::default()
    }
}

pub fn build_bestiary_page(context: &PageContext) -> Page {
    let content = &context.content;
    let discovered_ids: BTreeSet<_> = context
        .discoveries
        .list_ids(CREATURE_CATEGORY)
        .filter_map(|id| content.resolve_row::<CreatureDefinition>(id).into_option())
        .collect();
    let mut discovered_creatures: Vec<_> = discovered_ids.into_iter().map(|id| (id, &content[id])).collect();
    discovered_creatures.sort_by_key(|(_, definition)| {
        (definition.spawn_rule.depth.map_or(i32::MAX, |(min_depth, _)| min_depth), definition.xp)
    });
    let details = match get_selected(&discovered_creatures, &context.ui) {
        None => vec![EntryDetail::Line(
            LogTone::Muted
                .create_line("Each enemy that you see is written up here, for this game and all that follow."),
        )],
        Some(&(id, definition)) => {
            let lines = localization::describe_creature(content, id).into_iter().map(EntryDetail::Line);
            [EntryDetail::Title(Some(definition.appearance.clone()), capitalize(&definition.name))]
                .into_iter()
                .chain(lines)
                .collect()
        }
    };
    let entries = discovered_creatures
        .iter()
        .map(|(_, definition)| PageEntry::new(capitalize(&definition.name)).with_icon(&definition.appearance));
    Page {
        title: "Bestiary".into(),
        subtitle: format!("{} met", discovered_creatures.len()),
        entries: entries.collect(),
        details,
        ..Page::default()
    }
}
