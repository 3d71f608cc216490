//! Story state known to the player: the journal, the time of day and the available dialogue.

use super::PlayerKnowledge;
use crate::{
    content::{Condition, ConditionalText, Dialogue, Id, Item, Quest, ScriptEffect, Shop, StoryEffect},
    grid::{Direction, GridPosition},
    simulation::{Actor, Conversation, DialogueReply, Intent, ShopOffer},
};

/// A dialogue node that is reachable through replies with no effects and no cost.
pub struct DialogueGoal<'a> {
    pub node: usize,
    /// The index of the first reply on the path to `node`; `None` if `node` is the start node.
    pub first_reply: Option<usize>,
    pub replies: Vec<DialogueReply<'a>>,
}

impl DialogueReply<'_> {
    /// Whether the reply's success script has an `Anger` effect.
    pub fn starts_fight(&self) -> bool {
        let effects = self.choice.success.script.list_all_effects();
        effects.into_iter().any(|effect| matches!(effect, ScriptEffect::Story(StoryEffect::Anger(_))))
    }

    pub fn get_price(&self) -> i32 {
        self.choice
            .success
            .script
            .conditions
            .iter()
            .map(|condition| if let Condition::Gold(price) = condition { *price } else { 0 })
            .sum()
    }

    pub fn has_effect(&self) -> bool {
        self.availability.is_ok() && !(self.choice.success.script.effects.is_empty() && self.choice.once_flag.is_none())
    }
}

impl<'a> PlayerKnowledge<'a, '_, '_> {
    pub fn get_conversation(&self) -> Option<Conversation<'a>> {
        self.game.get_conversation()
    }

    pub fn list_offers(&self) -> Vec<ShopOffer> {
        self.game.list_offers()
    }

    pub fn list_shop_offers(&self, shop: Id<Shop>) -> Vec<ShopOffer> {
        self.game.list_shop_offers(shop)
    }

    pub fn list_journal_entries(&self) -> Vec<(Id<Quest>, &'a ConditionalText)> {
        self.game.build_journal()
    }

    pub fn list_completed_quests(&self) -> Vec<Id<Quest>> {
        self.game.list_completed_quests()
    }

    pub fn list_epilogue_entries(&self) -> Vec<&'a ConditionalText> {
        self.game.build_epilogue()
    }

    /// The minutes since 00:00 on day 1, if the hero has an item with `shows_time`.
    pub fn get_time(&self) -> Option<u64> {
        let has_clock = self.content.items.iter().any(|(item, row)| row.shows_time && self.hero.has_item(item));
        has_clock.then(|| self.get_state().get_minutes(&self.content.rules))
    }

    pub fn get_dialogue(&self, other: &Actor) -> Option<Id<Dialogue>> {
        self.game.get_dialogue(other)
    }

    /// The known tiles on which one of the hero's items can be used, each with that item.
    pub fn list_item_targets(&self) -> Vec<(GridPosition, Id<Item>)> {
        let mut item_targets = self.game.list_item_targets();
        item_targets.retain(|&(position, item)| self.get_tile(position).is_some() && self.hero.has_item(item));
        item_targets
    }

    /// A step in `direction` that swaps positions with an NPC there instead of starting its dialogue.
    pub fn build_step_intent(&self, direction: Direction) -> Intent {
        let can_talk = |other: &Actor| !other.is_in_party() && self.get_dialogue(other).is_some();
        if self.get_actor_at(self.hero.position + direction).is_some_and(can_talk) {
            Intent::MoveOrSwap(direction)
        } else {
            Intent::Move(direction)
        }
    }

    /// The reachable nodes in breadth-first order, beginning with `start_node`.
    pub fn list_dialogue_goals(&self, dialogue: Id<Dialogue>, start_node: usize) -> Vec<DialogueGoal<'a>> {
        let nodes = &self.content[dialogue].nodes;
        let build_goal = |node: usize, first_reply| DialogueGoal {
            node,
            first_reply,
            replies: self.game.list_replies(&nodes[node]),
        };
        let (mut goals, mut index) = (vec![build_goal(start_node, None)], 0);
        while let Some(DialogueGoal { first_reply, replies, .. }) = goals.get(index) {
            let neutral_replies = replies
                .iter()
                .enumerate()
                .filter(|(_, reply)| reply.availability.is_ok() && !reply.has_effect() && reply.get_price() == 0);
            let successors: Vec<_> = neutral_replies
                .filter_map(|(reply_index, reply)| {
                    Some((reply.choice.success.next_node?, first_reply.or(Some(reply_index))))
                })
                .collect();
            for (node, first_reply) in successors {
                if goals.iter().all(|goal| goal.node != node) {
                    goals.push(build_goal(node, first_reply));
                }
            }
            index += 1;
        }
        goals
    }

    /// Whether the dialogue of `other` has a free, non-hostile reply that is single-use or gives a conditional reward.
    pub fn has_new_dialogue(&self, other: &Actor) -> bool {
        let is_new_reply = |reply: &DialogueReply| {
            let is_reward = |effect: &ScriptEffect| {
                matches!(
                    effect,
                    ScriptEffect::SetFlag(..)
                        | ScriptEffect::Story(StoryEffect::Give(..) | StoryEffect::GiveGold(_) | StoryEffect::Join(_))
                )
            };
            let is_new = reply.choice.once_flag.is_some()
                || !reply.choice.conditions.is_empty() && reply.choice.success.script.effects.iter().any(is_reward);
            is_new && reply.availability.is_ok() && reply.get_price() == 0 && !reply.starts_fight()
        };
        self.get_dialogue(other).is_some_and(|dialogue| {
            self.list_dialogue_goals(dialogue, 0).iter().flat_map(|goal| &goal.replies).any(is_new_reply)
        })
    }
}
