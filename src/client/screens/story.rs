//! The dialogue (including shops and the chest), confirmation, journal and travel pages.

use super::{
    inventory,
    page::{EntryDetail, Page, PageEntry, PageLayout, get_selected},
};
use crate::{
    analysis::{Landmark, PlayerKnowledge},
    client::{action::InputAction, state::UiState},
    content::QuestStatus,
    grid::Direction,
    localization::{self, LogTone, capitalize},
    simulation::{GroundObjectKind, Intent, Speaker, Transaction},
};

pub fn build_dialogue_page(knowledge: &PlayerKnowledge, ui: &UiState) -> Option<Page> {
    let (content, dialogue_state, offers) = (knowledge.content, knowledge.get_conversation()?, knowledge.list_offers());
    let transaction_entries = offers.iter().map(|offer| {
        let ((label, price), intent) =
            (localization::format_offer(content, offer), Intent::Transact(offer.transaction));
        let (tone, action_label) = match offer.transaction {
            Transaction::Buy(_) => (LogTone::Plain, "buy"),
            Transaction::Withdraw(_) => (LogTone::Plain, "fetch"),
            Transaction::Sell(_) => (LogTone::Heading, "sell"),
            Transaction::Deposit(_) => (LogTone::Heading, "store"),
        };
        let entry = PageEntry::new(label)
            .with_icon(&content[offer.transaction.get_item()].appearance)
            .with_value(price)
            .with_action(action_label, InputAction::SubmitIntent(intent));
        entry.with_tone(if knowledge.validate_intent(intent).is_ok() { tone } else { LogTone::Muted })
    });
    let replies = dialogue_state.replies.iter().enumerate().map(|(index, reply)| {
        let entry =
            PageEntry::new(&reply.choice.text).with_action("say", InputAction::SubmitIntent(Intent::Reply(index)));
        PageEntry {
            value: localization::format_reply_terms(content, reply),
            ..entry.with_tone(if reply.availability.is_ok() { LogTone::Plain } else { LogTone::Muted })
        }
    });
    let is_plain_exit = |index: usize| {
        dialogue_state.replies[index].choice.success.next_node.is_none()
            && !dialogue_state.replies[index].has_effect()
            && dialogue_state.replies[index].availability.is_ok()
    };
    let leave_entry = (!(0..dialogue_state.replies.len()).any(is_plain_exit)).then(|| {
        PageEntry::new("Leave")
            .with_tone(LogTone::Muted)
            .with_action("leave", InputAction::SubmitIntent(Intent::EndDialogue))
    });
    // Offer to swap positions with the speaker, who could otherwise block a doorway.
    let is_speaker = |&direction: &Direction| {
        knowledge.get_actor_at(knowledge.hero.position + direction).is_some_and(|other| {
            dialogue_state.speaker == Speaker::Creature(other.definition_id) && !other.is_in_party()
        })
    };
    let swap_direction = if dialogue_state.index == 0 { Direction::ALL.into_iter().find(is_speaker) } else { None };
    let swap_entry = swap_direction.map(|direction| {
        PageEntry::new("Leave, and swap places")
            .with_tone(LogTone::Muted)
            .with_action("step past", InputAction::SubmitIntent(Intent::MoveOrSwap(direction)))
    });
    let entries = transaction_entries.chain(replies).chain(leave_entry).chain(swap_entry).collect();

    let speaker = localization::get_speaker_details(content, dialogue_state.speaker);
    let title = dialogue_state
        .node
        .shop
        .map(|shop| content[shop].name.to_string())
        .or(speaker.as_ref().map(|(name, ..)| name.clone()))
        .unwrap_or_default();
    let portrait =
        speaker.map(|(_, appearance, portrait)| EntryDetail::Portrait(portrait.cloned(), appearance.clone()));
    let mut details: Vec<_> =
        portrait.into_iter().chain([EntryDetail::Line(LogTone::Plain.create_line(dialogue_state.text))]).collect();
    if let Some(offer) = offers.get(ui.page.selected_index) {
        let error_detail = knowledge.validate_intent(Intent::Transact(offer.transaction)).err().map(|error| {
            EntryDetail::Line(LogTone::Warning.create_line(localization::describe_action_error(content, error)))
        });
        details = inventory::build_item_details(knowledge, offer.transaction.get_item(), false);
        details.splice(1..1, error_detail);
    }
    let layout = if dialogue_state.node.shop.is_some() || dialogue_state.node.opens_chest {
        PageLayout::Split
    } else {
        PageLayout::Dialogue
    };
    Some(Page {
        title,
        subtitle: inventory::format_inventory_summary(&knowledge.hero),
        layout,
        entries,
        details,
        ..Page::default()
    })
}

pub fn build_confirmation_page(knowledge: &PlayerKnowledge, intent: Intent) -> Page {
    let question = knowledge
        .find_warning(intent)
        .map_or("Do it?".into(), |warning| localization::describe_warning(knowledge.content, warning));
    let entries = vec![
        PageEntry::new("No").with_value("Esc").with_action("do not", InputAction::ShowMap),
        PageEntry::new("Yes").with_action("do it", InputAction::SubmitWithoutConfirmation(intent)),
    ];
    Page {
        layout: PageLayout::Dialogue,
        entries,
        details: vec![EntryDetail::Line(LogTone::Warning.create_line(question))],
        ..Page::default()
    }
}

pub fn build_journal_page(knowledge: &PlayerKnowledge, ui: &UiState) -> Page {
    let (content, journal) = (knowledge.content, knowledge.list_journal_entries());
    let entries = journal.iter().map(|&(quest, stage)| match stage.status {
        QuestStatus::Open => PageEntry::new(&*content[quest].name),
        QuestStatus::Done => PageEntry::new(&*content[quest].name).with_tone(LogTone::Muted).with_value("✓ done"),
        QuestStatus::Failed => PageEntry::new(&*content[quest].name).with_tone(LogTone::Muted).with_value("✗ failed"),
    });
    let details = match get_selected(&journal, ui) {
        None => vec![EntryDetail::Line(LogTone::Muted.create_line("Nobody has asked anything of you."))],
        Some(&(quest, stage)) => {
            let location = stage.target_level.map(|level| {
                let depth =
                    content[level].depth.filter(|&depth| depth > 0).map_or_default(|depth| format!(", depth {depth}"));
                EntryDetail::Pair(
                    "Where".into(),
                    LogTone::Heading.create_line(format!("{}{depth}", content[level].name)),
                )
            });
            [
                EntryDetail::Title(None, content[quest].name.to_string()),
                EntryDetail::Line(LogTone::Plain.create_line(&stage.text)),
            ]
            .into_iter()
            .chain(location)
            .collect()
        }
    };
    let subtitle = knowledge.get_time().map_or_default(|time| capitalize(&localization::format_time(time)));
    Page { title: "Journal".into(), subtitle, entries: entries.collect(), details, ..Page::default() }
}

pub fn build_travel_page(knowledge: &PlayerKnowledge, ui: &UiState) -> Page {
    let (content, landmarks) = (knowledge.content, knowledge.list_landmarks());
    let landmark_entries = landmarks.iter().map(|&(position, ref landmark)| {
        let (name, appearance) = localization::describe_landmark(content, landmark);
        let entry = PageEntry::new(capitalize(&name))
            .with_icon(appearance)
            .with_value(localization::format_offset(knowledge.hero.position, position));
        entry.with_action("walk there", InputAction::Travel(knowledge.choose_travel_goal(position)))
    });
    let mut entries: Vec<_> = landmark_entries.collect();
    if let Some(home) = content.rules.home
        && knowledge.validate_intent(Intent::Recall).is_ok()
    {
        let destination = if home == knowledge.get_level_id() {
            knowledge.get_state().return_location.map_or(home, |(level, _)| level)
        } else {
            home
        };
        entries.push(
            PageEntry::new(&*content[destination].name)
                .with_value("one action")
                .with_action("go", InputAction::SubmitIntent(Intent::Recall)),
        );
    }
    let details = landmarks.get(ui.page.selected_index).map_or_default(|&(position, ref landmark)| match *landmark {
        Landmark::Npc(npc) => vec![
            EntryDetail::Portrait(
                npc.get_definition().personality.portrait.clone(),
                npc.get_definition().appearance.clone(),
            ),
            EntryDetail::Line(LogTone::Plain.create_line(&npc.get_definition().description)),
        ],
        Landmark::Loot(GroundObjectKind::Item(stack)) => inventory::build_item_details(knowledge, stack.item, false),
        _ => localization::describe_terrain(knowledge, position).into_iter().map(EntryDetail::Line).collect(),
    });
    Page { title: "Travel".into(), subtitle: "Nearest first".into(), entries, details, ..Page::default() }
}
