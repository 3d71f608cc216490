//! Dialogue. The stored state is only the current node and speaker; text and replies are derived on each query.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Content, CreatureDefinition, Dialogue, DialogueChoice, DialogueNode, Id, Script, ScriptEffect, Tile},
    grid::GridPosition,
    simulation::{
        Action, ActionError, Actor, AiGoal, DamageCause, DialogueContinued, DialogueNodeRequested, Faction, GameEvent,
        GameEventWriter, GameEvents, GameReader, GameState, GameplayRng, InteractionRequested, LazyParams,
        PaymentRequested, ScriptInvocation, ScriptRequested, Simulate, SimulationSystems, SkillTests,
    },
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DialogueState {
    pub dialogue: Id<Dialogue>,
    pub node: Arc<str>,
    #[serde(rename = "voice")]
    pub speaker: Speaker,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Speaker {
    Creature(Id<CreatureDefinition>),
    Tile(Id<Tile>),
    #[serde(rename = "Nobody")]
    Narrator,
}

/// The active dialogue node, resolved against the current game state.
pub struct Conversation<'a> {
    pub dialogue: Id<Dialogue>,
    pub index: usize,
    pub node: &'a DialogueNode,
    pub speaker: Speaker,
    pub text: &'a str,
    pub replies: Vec<DialogueReply<'a>>,
}

pub struct DialogueReply<'a> {
    pub choice: &'a DialogueChoice,
    pub availability: Result<(), ActionError>,
    /// The success chance of the choice's `skill_test`, in percent.
    pub chance: Option<i32>,
}

impl<'w> GameReader<'w, '_> {
    /// Returns `None` if no dialogue is active, or if a content edit has removed its node.
    pub fn get_conversation(&self) -> Option<Conversation<'w>> {
        let DialogueState { dialogue, ref node, speaker } = *self.state.dialogue.as_ref()?;
        let (index, node) =
            self.content[dialogue].nodes.iter().enumerate().find(|(_, candidate)| candidate.id == *node)?;
        Some(Conversation {
            dialogue,
            index,
            node,
            speaker: node.speaker.map_or(speaker, Speaker::Creature),
            text: self.find_matching_case(&node.text_variants).map_or("…", |(_, case)| &case.text),
            replies: self.list_replies(node),
        })
    }

    /// Returns the choices of `node` whose conditions are met and whose `once_flag` is not set.
    pub fn list_replies(&self, node: &'w DialogueNode) -> Vec<DialogueReply<'w>> {
        let hero = self.get_hero();
        let is_shown = |choice: &&DialogueChoice| {
            choice.once_flag.as_ref().is_none_or(|flag| !self.is_flag_set(flag))
                && self.are_conditions_met(&hero, &choice.conditions)
        };
        let build_reply = |choice: &'w DialogueChoice| {
            let script = &choice.success.script;
            // A reply with a cost is unavailable if it teaches a skill that the hero cannot learn.
            let check_learnable = |effect: &ScriptEffect| {
                if let ScriptEffect::Teach(skill) = *effect { hero.check_can_learn(skill) } else { Ok(()) }
            };
            let learn_result =
                if script.conditions.is_empty() { Ok(()) } else { script.effects.iter().try_for_each(check_learnable) };
            let chance = choice.skill_test.map(|(skill, bonus)| (hero.get_skill_chance(skill) + bonus).clamp(0, 100));
            DialogueReply {
                choice,
                availability: learn_result.and_then(|()| self.check_conditions(&hero, &script.conditions)),
                chance,
            }
        };
        node.choices.iter().filter(is_shown).map(build_reply).collect()
    }

    /// Returns the dialogue that talking to `other` would start.
    pub fn get_dialogue(&self, other: &Actor) -> Option<Id<Dialogue>> {
        let is_willing = matches!(other.faction, Faction::Neutral | Faction::Ally) && other.ai.goal != AiGoal::Downed;
        if is_willing && other.original_faction != Faction::Enemy && other.summoner.is_none() {
            other.get_definition().personality.dialogue
        } else {
            None
        }
    }

    /// Validates talking to the creature or tile at `position`. The range is 1, or any visible tile for a party member.
    pub(in crate::simulation) fn check_talk(
        &self,
        hero: &Actor,
        position: GridPosition,
    ) -> Result<Action, ActionError> {
        self.check_visible(hero, position)?;
        let other = self.get_actor_at(position);
        let action = match other {
            Some(other) => {
                self.get_dialogue(&other).map(|dialogue| Action::Talk(dialogue, Speaker::Creature(other.definition_id)))
            }
            None => self.content[self.level.tiles[position]]
                .dialogue
                .map(|dialogue| Action::Talk(dialogue, Speaker::Tile(self.level.tiles[position]))),
        };
        let is_in_range =
            hero.position.chebyshev_distance(position) <= 1 || other.is_some_and(|other| other.is_in_party());
        let action = action.ok_or(ActionError::NoDialogueTarget)?;
        if is_in_range { Ok(action) } else { Err(ActionError::OutOfRange(1)) }
    }

    pub(in crate::simulation) fn check_reply(&self, index: usize) -> Result<Action, ActionError> {
        let replies = self.get_conversation().ok_or(ActionError::NoActiveDialogue)?.replies;
        replies
            .get(index)
            .ok_or(ActionError::NoSuchReply(replies.len()))?
            .availability
            .clone()
            .map(|()| Action::Reply(index))
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            enter_dialogue_nodes.in_set(SimulationSystems::DialogueNodes),
            (open_and_close_dialogues, apply_replies).in_set(SimulationSystems::Interactions),
            continue_dialogues.in_set(SimulationSystems::DialogueContinuation),
        ),
    );
}

/// A map event on `Talk` fires first, and may open another dialogue instead.
fn open_and_close_dialogues(
    mut interactions: MessageReader<InteractionRequested>,
    mut state: ResMut<GameState>,
    mut continuations: MessageWriter<DialogueContinued>,
) {
    for interaction in interactions.read() {
        if let Action::Talk(..) | Action::EndDialogue = interaction.action {
            state.dialogue = None;
        }
        if let Action::Talk(dialogue, speaker) = interaction.action {
            continuations.write(DialogueContinued { node: DialogueNodeRequested { dialogue, speaker, node_index: 0 } });
        }
    }
}

fn apply_replies(
    mut interactions: MessageReader<InteractionRequested>,
    content: Res<Content>,
    mut params: LazyParams<(GameReader, ResMut<GameState>, SkillTests)>,
    mut rng: ResMut<GameplayRng>,
    mut events: GameEventWriter,
    mut payments: MessageWriter<PaymentRequested>,
    mut scripts: MessageWriter<ScriptRequested>,
    mut continuations: MessageWriter<DialogueContinued>,
) -> Result {
    for &InteractionRequested { entity: hero, action } in interactions.read() {
        let Action::Reply(reply_index) = action else { continue };
        let game = params.p0();
        let conversation = game.get_conversation().expect("the reply was validated");
        let (dialogue, reply) = (conversation.dialogue, &conversation.replies[reply_index]);
        let choices = &content[dialogue].nodes[conversation.index].choices;
        let choice = &choices[choices.element_offset(reply.choice).expect("a reply is one of the node's choices")];
        let chance = reply.chance;

        let mut state = params.p1();
        let speaker = state.dialogue.take().map_or(Speaker::Narrator, |dialogue| dialogue.speaker);
        state.flags.extend(choice.once_flag.clone());
        events.write(GameEvent::Replied(choice.text.as_str().into()));
        payments.write(PaymentRequested { payer: hero, script: choice.success.script.clone(), ability: None });
        let mut branch = &choice.success;
        if let (Some(test @ (skill, _)), Some(chance)) = (choice.skill_test, chance) {
            let passed = params.p2().roll(hero, test, None, &mut rng.0, &mut events)?;
            events.write(GameEvent::SkillTested { skill, chance, passed });
            if !passed {
                branch = &choice.failure;
            }
        }
        scripts.write(build_story_invocation(&branch.script, &params.p0().get_actor(hero)).into_prepaid());
        if let Some(node_index) = branch.next_node {
            continuations.write(DialogueContinued { node: DialogueNodeRequested { dialogue, speaker, node_index } });
        }
    }
    Ok(())
}

pub(super) fn build_story_invocation(script: &Arc<Script>, hero: &Actor) -> ScriptInvocation {
    ScriptInvocation::new(script.clone(), DamageCause::StoryEvent, hero.position).with_user(hero)
}

fn continue_dialogues(
    mut continuations: MessageReader<DialogueContinued>,
    state: Res<GameState>,
    mut requests: MessageWriter<DialogueNodeRequested>,
) {
    for continuation in continuations.read() {
        if state.dialogue.is_none() {
            requests.write(continuation.node);
        }
    }
}

fn enter_dialogue_nodes(
    mut requests: MessageReader<DialogueNodeRequested>,
    content: Res<Content>,
    mut params: LazyParams<(GameReader, ResMut<GameState>)>,
    mut events: ResMut<GameEvents>,
) {
    for &DialogueNodeRequested { dialogue, speaker, node_index } in requests.read() {
        let (mut state, node) = (params.p1(), content[dialogue].nodes[node_index].id.clone());
        state.dialogue = (!state.is_game_over()).then_some(DialogueState { dialogue, node, speaker });
        if let Some(conversation) = params.p0().get_conversation() {
            events
                .push(GameEvent::DialogueNodeEntered { speaker: conversation.speaker, text: conversation.text.into() });
        }
    }
}
