//! Text for dialogues, shop offers, quests and epilogues.

use super::{LogLine, LogTone, capitalize, describe_action_error, format_stack_name, scripts::describe_cost};
use crate::{
    analysis::PlayerKnowledge,
    content::{Appearance, ConditionalText, PictureId, Quest, QuestStatus, Tables},
    simulation::{DialogueReply, ItemStack, ShopOffer, Speaker, Transaction},
};

/// The name, appearance and portrait of `speaker`; `None` for the narrator.
pub fn get_speaker_details(content: &Tables, speaker: Speaker) -> Option<(String, &Appearance, Option<&PictureId>)> {
    match speaker {
        Speaker::Creature(definition_id) => Some((
            capitalize(&content[definition_id].name),
            &content[definition_id].appearance,
            content[definition_id].personality.portrait.as_ref(),
        )),
        Speaker::Tile(tile) => Some((capitalize(&content[tile].name), &content[tile].appearance, None)),
        Speaker::Narrator => None,
    }
}

pub fn format_speech(content: &Tables, speaker: Speaker, text: &str) -> String {
    get_speaker_details(content, speaker).map_or(text.into(), |(name, ..)| format!("{name}: {text}"))
}

/// The cost of `reply`, with its error if it is unavailable, or else with its success chance and any fight warning.
pub fn format_reply_terms(content: &Tables, reply: &DialogueReply) -> LogLine {
    let prices =
        reply.choice.success.script.conditions.iter().filter_map(|condition| describe_cost(content, condition));
    if let Err(error) = &reply.availability {
        let sentences: Vec<_> = prices
            .map(|price| capitalize(&price) + ".")
            .chain([describe_action_error(content, error.clone())])
            .collect();
        return LogTone::Warning.create_line(sentences.join(" "));
    }
    let odds = reply.choice.skill_test.zip(reply.chance).map(|((skill, bonus), chance)| match bonus {
        0 => format!("{}: {chance}%", content[skill].name),
        _ => format!("{}: {chance}%, with {bonus:+} here", content[skill].name),
    });
    let terms: Vec<_> =
        odds.into_iter().chain(prices).chain(reply.starts_fight().then(|| "starts a fight".into())).collect();
    if reply.starts_fight() { LogTone::Bad } else { LogTone::Treasure }.create_line(terms.join(", "))
}

/// Returns the transaction label and the price label.
pub fn format_offer(content: &Tables, &ShopOffer { transaction, count, price }: &ShopOffer) -> (String, String) {
    let (verb, sign) = match transaction {
        Transaction::Buy(_) => ("Buy", "−"),
        Transaction::Sell(_) => ("Sell", "+"),
        Transaction::Deposit(_) => ("Store", ""),
        Transaction::Withdraw(_) => ("Fetch", ""),
    };
    let item_label = match price {
        Some(_) if count > 1 => format!("{} (1 of {count})", content[transaction.get_item()].name),
        _ => format_stack_name(content, ItemStack { item: transaction.get_item(), count }),
    };
    (format!("{verb} {item_label}"), price.map_or_default(|gold| format!("{sign}{gold} gold")))
}

pub fn format_quest(quest: &Quest, stage: &ConditionalText) -> LogLine {
    let (tone, status_suffix) = match stage.status {
        QuestStatus::Open => (LogTone::Treasure, ""),
        QuestStatus::Done => (LogTone::Good, " (done)"),
        QuestStatus::Failed => (LogTone::Bad, " (failed)"),
    };
    tone.create_line(format!("{}{status_suffix}: {}", quest.name, stage.text))
}

/// Returns the title and the paragraphs of the epilogue.
pub fn format_epilogue(knowledge: &PlayerKnowledge) -> (String, Vec<String>) {
    let entries = knowledge.list_epilogue_entries();
    let title = entries.iter().find_map(|entry| entry.title.clone()).unwrap_or("Victory".into());
    (title, entries.into_iter().map(|entry| entry.text.clone()).collect())
}

/// Formats `minutes` since 00:00 on day 1, e.g. `day 1, 07:30`.
pub fn format_time(minutes: u64) -> String {
    format!("day {}, {:02}:{:02}", minutes / (24 * 60) + 1, minutes / 60 % 24, minutes % 60)
}
