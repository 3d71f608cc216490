//! The party page: companion orders and trades. Each entry previews whether the companion will accept.

use super::{
    character::describe_stat_changes,
    page::{EntryDetail, Page, PageEntry},
};
use crate::{
    analysis::{Loadout, PlayerKnowledge},
    client::{action::InputAction, screen::PageId, state::UiState},
    localization::{self, LogTone, capitalize},
    simulation::{Actor, ActorId, Intent, Trade},
};

/// Builds the page of the companion with `actor_id`, falling back to the first companion.
pub fn build_party_page(knowledge: &PlayerKnowledge, actor_id: Option<ActorId>, ui: &UiState) -> Page {
    let party = knowledge.list_companions();
    let Some(companion) = party.iter().find(|member| Some(member.id) == actor_id).or(party.first()) else {
        let details = vec![EntryDetail::Line(
            LogTone::Muted.create_line("Nobody is with you. Talk to someone who is waiting, and they may come along."),
        )];
        return Page { title: "Party".into(), details, ..Page::default() };
    };
    let mut sections = build_order_sections(knowledge, companion);
    let talk_intent = Intent::Talk(companion.position);
    if knowledge.validate_intent(talk_intent).is_ok() {
        sections.push((
            PageEntry::new("Talk").with_action("talk", InputAction::SubmitIntent(talk_intent)),
            describe_companion(knowledge, companion),
        ));
    }
    for other in party.iter().filter(|other| other.id != companion.id) {
        let entry = PageEntry::new(format!("Turn to {}", other.get_definition().name))
            .with_icon(&other.get_definition().appearance);
        sections.push((
            entry.with_action("turn to", InputAction::OpenPage(PageId::Party(Some(other.id)))),
            describe_companion(knowledge, other),
        ));
    }
    sections.extend(build_trade_sections(knowledge, companion));
    let index = ui.page.selected_index.min(sections.len() - 1);
    let (entries, mut details): (_, Vec<_>) = sections.into_iter().unzip();
    let subtitle = format!(
        "{} / {} health · {}",
        companion.get_health(),
        companion.get_max_hp(),
        localization::describe_behavior(companion)
    );
    Page {
        title: capitalize(&companion.get_definition().name),
        subtitle,
        entries,
        details: details.swap_remove(index),
        ..Page::default()
    }
}

fn describe_companion(knowledge: &PlayerKnowledge, companion: &Actor) -> Vec<EntryDetail> {
    let row = companion.get_definition();
    let assessment = knowledge
        .assess_morale(companion)
        .map(|assessment| LogTone::Heading.create_line(capitalize(&localization::summarize_morale(&assessment))));
    let lines = [LogTone::Muted.create_line(&row.description)].into_iter().chain(assessment).map(EntryDetail::Line);
    [EntryDetail::Title(Some(row.appearance.clone()), capitalize(&row.name))].into_iter().chain(lines).collect()
}

fn build_request_section(
    knowledge: &PlayerKnowledge,
    label: String,
    intent: Intent,
    mut details: Vec<EntryDetail>,
) -> (PageEntry, Vec<EntryDetail>) {
    let (entry, response) = match knowledge.validate_intent(intent) {
        Ok(()) => (
            PageEntry::new(label).with_value("willing").with_action("ask", InputAction::SubmitIntent(intent)),
            LogTone::Good.create_line("Willing."),
        ),
        Err(error) => {
            let entry = PageEntry { label: LogTone::Muted.create_line(label), ..PageEntry::new("").with_value("no") };
            (entry, LogTone::Warning.create_line(localization::describe_action_error(knowledge.content, error)))
        }
    };
    details.extend([EntryDetail::Separator, EntryDetail::Line(response)]);
    (entry, details)
}

fn build_order_sections(knowledge: &PlayerKnowledge, companion: &Actor) -> Vec<(PageEntry, Vec<EntryDetail>)> {
    let build_section = |order| {
        build_request_section(
            knowledge,
            localization::describe_order(knowledge, order),
            Intent::Order(companion.id, order),
            describe_companion(knowledge, companion),
        )
    };
    knowledge.list_orders(companion).into_iter().map(build_section).collect()
}

fn build_trade_sections(knowledge: &PlayerKnowledge, companion: &Actor) -> Vec<(PageEntry, Vec<EntryDetail>)> {
    let content = knowledge.content;
    let offers = knowledge.hero.inventory.stacks.iter().map(|stack| match content[stack.item].slot {
        Some(_) => ("Equip", Trade::Equip(stack.item), stack.item),
        None => ("Give", Trade::Give(stack.item), stack.item),
    });
    let companion_items = companion
        .stats
        .equipment
        .0
        .iter()
        .map(|&(_, item)| item)
        .chain(companion.inventory.stacks.iter().map(|stack| stack.item));
    let sections =
        offers.chain(companion_items.map(|item| ("Ask for", Trade::Take(item), item))).map(|(verb, trade, item)| {
            let row = &content[item];
            let mut details = vec![EntryDetail::Title(Some(row.appearance.clone()), capitalize(&row.name))];
            details.extend(localization::describe_item(content, item).into_iter().map(EntryDetail::Line));
            if matches!(trade, Trade::Equip(_))
                && let Some(loadout) = Loadout::with_item(companion, item)
            {
                details.extend(describe_stat_changes(companion, &loadout.0.as_actor(content)));
            }
            let (entry, details) = build_request_section(
                knowledge,
                format!("{verb}: {}", row.name),
                Intent::Trade(companion.id, trade),
                details,
            );
            (entry.with_icon(&row.appearance), details)
        });
    sections.collect()
}
