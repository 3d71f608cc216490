//! Formats the active conversation, the journal and the epilogue as text lines and as JSON.

use serde_json::{Value, json};

use crate::{
    analysis::PlayerKnowledge,
    localization,
    simulation::{GameStatus, Intent, Transaction},
};

/// Returns the epilogue if the game is won, and otherwise the replies and shop offers of the active conversation.
pub fn format_prompt(knowledge: &PlayerKnowledge) -> Vec<String> {
    if knowledge.get_state().status == GameStatus::Won {
        let (title, paragraphs) = localization::format_epilogue(knowledge);
        return [title].into_iter().chain(paragraphs).collect();
    }
    let Some(conversation) = knowledge.get_conversation() else { return Vec::new() };
    let replies = conversation.replies.iter().zip(1..).map(|(reply, number)| {
        match localization::format_reply_terms(knowledge.content, reply).text {
            terms if terms.is_empty() => format!("reply {number}: {}", reply.choice.text),
            terms => format!("reply {number}: {} ({terms})", reply.choice.text),
        }
    });
    let offers = knowledge.list_offers().into_iter().map(|offer| {
        let (label, price) = localization::format_offer(knowledge.content, &offer);
        format!(
            "{} {}: {label} {price}",
            get_command_name(offer.transaction),
            knowledge.content.get_key(offer.transaction.get_item())
        )
        .trim_end()
        .to_owned()
    });
    replies.chain(offers).collect()
}

fn get_command_name(transaction: Transaction) -> &'static str {
    match transaction {
        Transaction::Buy(_) => "buy",
        Transaction::Sell(_) => "sell",
        Transaction::Deposit(_) => "store",
        Transaction::Withdraw(_) => "fetch",
    }
}

pub fn format_journal(knowledge: &PlayerKnowledge) -> (Vec<String>, Value) {
    let (content, entries) = (knowledge.content, knowledge.list_journal_entries());
    let mut lines: Vec<_> =
        entries.iter().map(|&(quest, stage)| localization::format_quest(&content[quest], stage).text).collect();
    if lines.is_empty() {
        lines.push("Nobody has asked anything of you.".into());
    }
    let quests = entries.into_iter().map(|(quest, stage)| {
        let status = format!("{:?}", stage.status).to_lowercase();
        json!({ "id": content.get_key(quest), "state": status, "text": stage.text, "at": stage.target_level.map(|level| content.get_key(level)) })
    });
    (lines, quests.collect())
}

pub fn conversation_to_json(knowledge: &PlayerKnowledge) -> Value {
    let (content, Some(conversation)) = (knowledge.content, knowledge.get_conversation()) else { return Value::Null };
    let describe_error =
        |validation: Result<(), _>| validation.err().map(|error| localization::describe_action_error(content, error));
    let replies = conversation.replies.iter().map(
        |reply| json!({ "text": reply.choice.text, "chance": reply.chance, "refusal": describe_error(reply.availability.clone()) }),
    );
    let offers = knowledge.list_offers().into_iter().map(|offer| {
        let (item, error) = (content.get_key(offer.transaction.get_item()), describe_error(knowledge.validate_intent(Intent::Transact(offer.transaction))));
        json!({ "deal": get_command_name(offer.transaction), "item": item, "count": offer.count, "gold": offer.price, "refusal": error })
    });
    json!({
        "dialogue": content.get_key(conversation.dialogue),
        "node": conversation.node.id,
        "text": conversation.text,
        "replies": replies.collect::<Value>(),
        "offers": offers.collect::<Value>(),
    })
}
