//! The epilogue page, shown after a victory, and the game-over page.

use super::{
    context::PageContext,
    page::{EntryDetail, Page, PageEntry, PageLayout},
};
use crate::{
    analysis::PlayerKnowledge,
    client::{action::InputAction, screen::PageId},
    content::PictureId,
    localization::{self, LogTone},
    simulation::GameStatus,
};

const MAX_CHARACTERS_PER_PAGE: usize = 480;
const MAX_UNUSED_ITEMS_LISTED: usize = 4;

fn find_backdrop(knowledge: &PlayerKnowledge) -> Option<PictureId> {
    knowledge
        .list_epilogue_entries()
        .iter()
        .find_map(|conditional_text| conditional_text.picture.as_ref())
        .or(knowledge.content.rules.title_picture.as_ref())
        .cloned()
}

pub fn build_epilogue_page(knowledge: &PlayerKnowledge, page_index: usize) -> Page {
    let (title, paragraphs) = localization::format_epilogue(knowledge);
    let mut pages: Vec<Vec<String>> = vec![Vec::new()];
    for paragraph in paragraphs {
        let character_count: usize =
            pages[pages.len() - 1].iter().chain([&paragraph]).map(|page_text| page_text.chars().count()).sum();
        match pages.last_mut() {
            Some(last_page) if character_count <= MAX_CHARACTERS_PER_PAGE => last_page.push(paragraph),
            _ => pages.push(vec![paragraph]),
        }
    }
    let next_page = if page_index + 1 < pages.len() { PageId::Epilogue(page_index + 1) } else { PageId::GameOver };
    let page_label = format!("{} of {}", page_index + 1, pages.len());
    Page {
        title,
        layout: PageLayout::Epilogue,
        entries: vec![
            PageEntry::new("Go on").with_value(page_label).with_action("go on", InputAction::OpenPage(next_page)),
        ],
        details: pages
            .into_iter()
            .nth(page_index)
            .into_iter()
            .flatten()
            .map(|page_text| EntryDetail::Line(LogTone::Plain.create_line(page_text)))
            .collect(),
        backdrop: find_backdrop(knowledge),
        ..Page::default()
    }
}

pub fn build_game_over_page(context: &PageContext, knowledge: &PlayerKnowledge) -> Page {
    let (content, hero, state) = (knowledge.content, &knowledge.hero, knowledge.get_state());
    let won = state.status == GameStatus::Won;
    let summary = match won {
        true => localization::format_epilogue(knowledge).0,
        false => {
            format!(
                "The {} was {} in {}.",
                hero.get_definition().name,
                localization::describe_game_status(content, state.status),
                content[knowledge.get_level_id()].name
            )
        }
    };
    let mut details = vec![EntryDetail::Title(Some(hero.get_definition().appearance.clone()), summary)];
    if !won {
        for (damage_text, breakdown) in context.recap.0.iter() {
            details.push(EntryDetail::Line(LogTone::Bad.create_line(damage_text)));
            if let Some(breakdown_text) = breakdown {
                details.push(EntryDetail::Line(LogTone::Muted.create_line(breakdown_text)));
            }
        }
    }
    let build_list_line = |label: &str, names: Vec<String>| {
        (!names.is_empty())
            .then(|| EntryDetail::Line(LogTone::Plain.create_line(format!("{label}: {}.", names.join(", ")))))
    };
    if won {
        let quest_names = knowledge.list_completed_quests().into_iter().map(|quest| content[quest].name.to_string());
        details.extend(build_list_line(
            "With you at the end",
            knowledge.list_companions().iter().map(|member| member.get_definition().name.to_string()).collect(),
        ));
        details.extend(build_list_line("Deeds", quest_names.collect()));
    } else {
        let unused_stacks =
            hero.inventory.stacks.iter().filter(|stack| content[stack.item].get_consume_script().is_some());
        details.extend(build_list_line(
            "Never used",
            unused_stacks
                .take(MAX_UNUSED_ITEMS_LISTED)
                .map(|&stack| localization::format_stack_name(content, stack))
                .collect(),
        ));
    }
    let statistics = [
        ("Deepest level", state.max_depth.to_string()),
        ("Experience level", hero.stats.experience.level.to_string()),
        ("Foes beaten", state.kill_count.to_string()),
        ("Turns", state.get_turn().to_string()),
    ];
    let statistics = statistics.map(|(label, value)| format!("{label} {value}")).join(" · ");
    details.extend([EntryDetail::Separator, EntryDetail::Line(LogTone::Treasure.create_line(statistics))]);
    let entries = [
        Some(PageEntry::new("To the title").with_action("go on", InputAction::ExitToMenu(PageId::Title))),
        context.watched_packs.is_some().then(|| {
            PageEntry::new("Play again").with_action("choose a class", InputAction::ExitToMenu(PageId::Classes))
        }),
        won.then(|| PageEntry::new("The ending again").with_action("read", InputAction::OpenPage(PageId::Epilogue(0)))),
        Some(PageEntry::new("Look at the map").with_action("look", InputAction::ShowMap)),
        Some(PageEntry::new("Messages").with_action("read", InputAction::OpenPage(PageId::MessageLog))),
        Some(PageEntry::new("Quit").with_action("quit", InputAction::Quit)),
    ];
    let (title, subtitle) = (if won { "Victory" } else { "You have died" }.into(), format!("Seed {}", state.seed));
    Page {
        title,
        subtitle,
        entries: entries.into_iter().flatten().collect(),
        details,
        backdrop: if won { find_backdrop(knowledge) } else { None },
        ..Page::default()
    }
}
