//! The bot's story decisions: dialogue targets, replies, and when to recall home.

use std::collections::{BTreeMap, BTreeSet};

use super::equipment_policy::EquipmentPolicy;
use crate::{
    analysis::{Pathfinder, PlayerKnowledge},
    content::{Dialogue, Id, Item, Quest, QuestStatus, ScriptEffect, StairDirection, StoryEffect},
    grid::GridPosition,
    simulation::{ActorId, DialogueReply, Faction, Intent},
};

/// The gold at which the bot recalls home to shop, at most once per depth.
const MIN_GOLD_FOR_SHOPPING: i32 = 120;
/// The minimum gold that must remain after paying for training.
const GOLD_RESERVE: i32 = 150;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum QuestTask {
    TalkTo(ActorId),
    ReadTile(GridPosition),
    ApplyItem(GridPosition, Id<Item>),
}

#[derive(Default)]
pub struct QuestPolicy {
    pub is_shopping_enabled: bool,
    /// Set when no route to the next level remains. Permits every reply with an effect, even one that starts a fight.
    pub is_blocked: bool,
    /// The last seen position and the dialogue of each speaker on this level.
    speakers: BTreeMap<ActorId, (GridPosition, Id<Dialogue>)>,
    pending_tasks: Vec<QuestTask>,
    /// The inputs from which `pending_tasks` was computed.
    cache_key: Option<[usize; 7]>,
    chosen_replies: BTreeSet<(Id<Dialogue>, usize, String)>,
    attempted_tasks: BTreeSet<(i32, QuestTask)>,
    /// The quest stages for which the bot has already recalled home.
    reported_quest_stages: BTreeSet<(Id<Quest>, String)>,
    last_shopping_depth: i32,
}

impl QuestPolicy {
    pub fn reset_for_level(&mut self) {
        self.speakers = BTreeMap::new();
        self.cache_key = None;
        self.is_blocked = false;
    }

    /// The next intent in the active dialogue; `None` if no dialogue is active.
    pub fn continue_dialogue(
        &mut self,
        knowledge: &PlayerKnowledge,
        equipment_policy: &mut EquipmentPolicy,
    ) -> Option<Intent> {
        let dialogue_state = knowledge.get_conversation()?;
        let intent = self
            .choose_dialogue_intent(knowledge, equipment_policy, dialogue_state.dialogue, dialogue_state.index)
            .unwrap_or(Intent::EndDialogue);
        if let Intent::Reply(index) = intent
            && dialogue_state.replies[index].has_effect()
        {
            self.chosen_replies.insert((
                dialogue_state.dialogue,
                dialogue_state.index,
                dialogue_state.replies[index].choice.text.clone(),
            ));
        }
        self.cache_key = None;
        Some(intent)
    }

    fn choose_dialogue_intent(
        &self,
        knowledge: &PlayerKnowledge,
        equipment_policy: &mut EquipmentPolicy,
        dialogue: Id<Dialogue>,
        start_node: usize,
    ) -> Option<Intent> {
        let goals = knowledge.list_dialogue_goals(dialogue, start_node);
        let mut best = None;
        for goal in &goals {
            let get_first_intent = |intent| goal.first_reply.map_or(intent, Intent::Reply);
            for (index, reply) in
                goal.replies.iter().enumerate().filter(|(_, reply)| self.is_acceptable_reply(knowledge, reply))
            {
                // Ties are broken by the game seed, so that a batch of games covers every branch.
                let tie_breaker =
                    xxhash_rust::xxh3::xxh3_64_with_seed(reply.choice.text.as_bytes(), knowledge.get_state().seed);
                let rank = (!reply.starts_fight(), tie_breaker);
                if !self.chosen_replies.contains(&(dialogue, goal.node, reply.choice.text.clone()))
                    && best.is_none_or(|(best_rank, _)| rank > best_rank)
                {
                    best = Some((rank, get_first_intent(Intent::Reply(index))));
                }
            }
        }
        if let Some((_, intent)) = best {
            return Some(intent);
        }
        if !self.is_shopping_enabled {
            return None;
        }
        goals.iter().find_map(|goal| {
            let offers = knowledge.list_shop_offers(knowledge.content[dialogue].nodes[goal.node].shop?);
            let transaction = equipment_policy.choose_transaction(knowledge, &offers)?;
            Some(goal.first_reply.map_or(Intent::Transact(transaction), Intent::Reply))
        })
    }

    fn is_acceptable_reply(&self, knowledge: &PlayerKnowledge, reply: &DialogueReply) -> bool {
        let effects = reply.choice.success.script.list_all_effects();
        let is_training =
            effects.iter().any(|effect| matches!(effect, ScriptEffect::Teach(_) | ScriptEffect::Learn(_)));
        let dismisses_companion = effects.iter().any(
            |effect| matches!(effect, ScriptEffect::Story(StoryEffect::Leave(definition_id)) if knowledge.content[*definition_id].personality.companion),
        );
        let is_too_expensive = reply.get_price() > 0
            && (!self.is_shopping_enabled
                || is_training && knowledge.hero.inventory.gold - reply.get_price() < GOLD_RESERVE);
        reply.has_effect() && (self.is_blocked || !(reply.starts_fight() || dismisses_companion || is_too_expensive))
    }

    /// The next intent for a pending [`QuestTask`]. `ReadTile` tasks are listed only if `is_explored` is true.
    pub fn pursue_tasks(
        &mut self,
        knowledge: &PlayerKnowledge,
        equipment_policy: &mut EquipmentPolicy,
        pathfinder: &mut Pathfinder,
        is_explored: bool,
    ) -> Option<Intent> {
        self.speakers
            .retain(|&id, &mut (position, _)| !knowledge.can_see(position) || knowledge.find_actor(id).is_some());
        for other in &knowledge.visible_actors {
            if let Some(dialogue) = knowledge.get_dialogue(other) {
                self.speakers.insert(other.id, (other.position, dialogue));
            } else {
                self.speakers.remove(&other.id);
            }
        }
        let (state, inventory) = (knowledge.get_state(), &knowledge.hero.inventory);
        let gold_at_home =
            if knowledge.content.rules.home == Some(knowledge.get_level_id()) { inventory.gold as usize } else { 0 };
        let cache_key = [
            state.flags.len(),
            state.kill_count as usize,
            inventory.stacks.len(),
            gold_at_home,
            self.speakers.len(),
            is_explored.into(),
            self.is_blocked.into(),
        ];
        if self.cache_key.replace(cache_key) != Some(cache_key) {
            self.pending_tasks = self.list_tasks(knowledge, equipment_policy, is_explored);
        }
        while let Some(&task) = self.pending_tasks.last() {
            if let Some(intent) = self.pursue_task(knowledge, pathfinder, task) {
                return Some(intent);
            }
            self.pending_tasks.pop();
        }
        None
    }

    fn list_tasks(
        &self,
        knowledge: &PlayerKnowledge,
        equipment_policy: &mut EquipmentPolicy,
        is_explored: bool,
    ) -> Vec<QuestTask> {
        let mut has_dialogue_intent =
            |dialogue| self.choose_dialogue_intent(knowledge, equipment_policy, dialogue, 0).is_some();
        let mut tasks: Vec<_> = knowledge
            .list_item_targets()
            .into_iter()
            .map(|(position, item)| QuestTask::ApplyItem(position, item))
            .collect();
        tasks.retain(|&task| !self.attempted_tasks.contains(&(knowledge.get_state().max_depth, task)));
        if is_explored {
            let has_pending_dialogue = |&position: &GridPosition| {
                knowledge.get_tile(position).and_then(|tile| tile.dialogue).is_some_and(&mut has_dialogue_intent)
            };
            tasks.extend(
                knowledge.get_remembered_tiles().positions().filter(has_pending_dialogue).map(QuestTask::ReadTile),
            );
        }
        tasks.extend(
            self.speakers
                .iter()
                .filter(|&(_, &(_, dialogue))| has_dialogue_intent(dialogue))
                .map(|(&id, _)| QuestTask::TalkTo(id)),
        );
        tasks
    }

    fn pursue_task(
        &mut self,
        knowledge: &PlayerKnowledge,
        pathfinder: &mut Pathfinder,
        task: QuestTask,
    ) -> Option<Intent> {
        let (goal, intent) = match task {
            QuestTask::TalkTo(id) => self.speakers.get(&id).map(|&(position, _)| (position, Intent::Talk(position)))?,
            QuestTask::ReadTile(position) => (position, Intent::Talk(position)),
            QuestTask::ApplyItem(position, item) => (position, Intent::ApplyItem(item, position)),
        };
        if knowledge.validate_intent(intent).is_ok() {
            self.attempted_tasks.insert((knowledge.get_state().max_depth, task));
            self.cache_key = None;
            return Some(intent);
        }
        if knowledge.hero.position.chebyshev_distance(goal) <= 1 {
            return None;
        }
        pathfinder.follow_path(knowledge, |position| position.chebyshev_distance(goal) <= 1)
    }

    /// Called when the level has no tasks left. Recalls home to shop or for a quest, or recalls back from home.
    pub fn choose_home_travel(&mut self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        let (content, state) = (knowledge.content, knowledge.get_state());
        knowledge.validate_intent(Intent::Recall).ok()?;
        // A recall fails while the hero is immobilized, and must not be recorded as a visit.
        if knowledge.hero.find_immobilizing_effect().is_some() {
            return Some(Intent::Wait);
        }
        if content.rules.home == Some(knowledge.get_level_id()) {
            return Some(Intent::Recall);
        }
        // Do not recall from a level without a `depth`: the return trip would lead back to it.
        content[knowledge.get_level_id()].depth?;
        let is_deepest_level = content.get_adjacent_level(knowledge.get_level_id(), StairDirection::Down).is_none();
        let mut should_go_home = self.is_shopping_enabled
            && knowledge.hero.inventory.gold >= MIN_GOLD_FOR_SHOPPING
            && std::mem::replace(&mut self.last_shopping_depth, state.max_depth) < state.max_depth;
        for (quest, stage) in knowledge.list_journal_entries() {
            let requires_home_visit =
                stage.status == QuestStatus::Open && (stage.target_level == content.rules.home || is_deepest_level);
            should_go_home |= requires_home_visit && self.reported_quest_stages.insert((quest, stage.text.clone()));
        }
        should_go_home.then_some(Intent::Recall)
    }

    /// Attacks a neutral actor outside the home level, as a fallback when no dialogue unblocks the route.
    pub fn attack_neutral(&self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        let neutrals = knowledge.visible_actors.iter().filter(|other| {
            other.faction == Faction::Neutral && knowledge.content.rules.home != Some(knowledge.get_level_id())
        });
        neutrals.map(|other| Intent::Attack(other.position)).find(|&attack| knowledge.validate_intent(attack).is_ok())
    }
}
