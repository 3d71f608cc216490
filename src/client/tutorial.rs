//! Shows each hint the first time that it is relevant, and records discovered creatures for the bestiary.

use bevy::prelude::*;

use super::{profile::PlayerProfile, replay_viewer::ReplayViewer, schedule::ClientSystems};
use crate::{
    analysis::PlayerKnowledge,
    content::{StairDirection, Stat},
    persistence::{DiscoveryLog, Settings},
    simulation::{AiGoal, Faction, GameReader, GameState, GroundObjectKind, Intent},
};

/// The maximum display time of a hint. A higher-priority hint replaces it earlier.
const HINT_DURATION_TURNS: u64 = 8;
pub const CREATURE_CATEGORY: &str = "creature";
const HINT_CATEGORY: &str = "hint";

/// A hint's id, relevance predicate and text, in which `{id}` is the placeholder for a key binding.
type Hint = (&'static str, fn(&PlayerKnowledge) -> bool, &'static str);

/// In descending order of priority.
const HINTS: &[Hint] = &[
    (
        "marked",
        |knowledge| knowledge.threatened_tiles.contains(&knowledge.hero.position),
        "A great blow will land on the marked tiles. Step off them now.",
    ),
    (
        "hazard",
        |knowledge| {
            knowledge.get_cloud_cell(knowledge.hero.position).is_some() && knowledge.is_hazard(knowledge.hero.position)
        },
        "This air hurts you each turn. Get out of it.",
    ),
    (
        "wounded",
        |knowledge| knowledge.hero.stats.is_health_below(40),
        "You are badly hurt, and waiting heals nothing. Drink a potion from the bar below, or find new ground.",
    ),
    (
        "foe",
        |knowledge| knowledge.list_enemies().next().is_some(),
        "An enemy! Click it, walk into it or press {attack} to attack. Point at it to see your odds.",
    ),
    (
        "downed",
        |knowledge| knowledge.list_companions().iter().any(|companion| companion.ai.goal == AiGoal::Downed),
        "A companion is down. Walk into them to help them up.",
    ),
    (
        "level",
        |knowledge| !knowledge.list_offered_perks().is_empty(),
        "You have gained a level. Press {perks} or click \"level up!\" to choose what you learn.",
    ),
    (
        "crowd",
        |knowledge| knowledge.list_enemies().filter(|enemy| enemy.ai.is_aware()).count() > 2,
        "In a doorway or a corridor, few can reach you at once. The numbers below are your abilities.",
    ),
    (
        "unaware",
        |knowledge| knowledge.list_enemies().any(|enemy| enemy.ai.is_asleep()),
        "A sleeper cannot be missed, and takes double damage or more.",
    ),
    (
        "wavering",
        |knowledge| knowledge.list_enemies().any(|enemy| matches!(enemy.ai.goal, AiGoal::Defend | AiGoal::Flee { .. })),
        "It is losing its nerve. One that flees or surrenders is worth as much as a dead one.",
    ),
    ("walk", |_| true, "Click where you want to go, or use {north} {west} {south} {east}."),
    (
        "talk",
        |knowledge| knowledge.visible_actors.iter().any(|other| knowledge.has_new_dialogue(other)),
        "Someone marked ! has something for you. Click them, or walk into them.",
    ),
    (
        "take",
        |knowledge| knowledge.validate_intent(Intent::Take).is_ok(),
        "Press {take} or click yourself to take what lies here.",
    ),
    (
        "gear",
        |knowledge| {
            knowledge.get_state().kill_count > 0
                && knowledge.hero.inventory.stacks.iter().any(|stack| knowledge.content[stack.item].slot.is_some())
        },
        "You carry something to wear or wield. Press {pack} to see what it would change.",
    ),
    (
        "explore",
        |knowledge| knowledge.content[knowledge.get_level_id()].depth > Some(0),
        "Press {explore} to explore until something turns up. New ground gives back health.",
    ),
    (
        "stairs",
        |knowledge| knowledge.get_stair_direction(knowledge.hero.position) == Some(StairDirection::Down),
        "Press {down} or click yourself to go down.",
    ),
    (
        "lock",
        |knowledge| {
            knowledge
                .hero
                .position
                .iter_square(2)
                .any(|position| knowledge.get_tile(position).is_some_and(|tile| tile.key.is_some()))
        },
        "A lock yields to a key or to lockpicking. Walk into it.",
    ),
    (
        "trap",
        |knowledge| knowledge.list_traps().any(|trap| trap.is_found && !trap.is_seen_triggered),
        "A trap that you have found is safe for you, and not for whoever chases you.",
    ),
    (
        "mana",
        |knowledge| knowledge.hero.mana * 3 < knowledge.hero.stats.get(Stat::MaxMana),
        "Mana comes back as you see new ground, never by waiting.",
    ),
    (
        "party",
        |knowledge| !knowledge.list_companions().is_empty() && knowledge.get_state().kill_count > 2,
        "Press {orders} to give orders, trade or talk. Companions may say no.",
    ),
    (
        "chasm",
        |knowledge| {
            knowledge.list_enemies().any(|enemy| {
                enemy
                    .position
                    .iter_neighbors()
                    .any(|position| knowledge.get_tile(position).is_some_and(|tile| tile.chasm))
            })
        },
        "Whoever is pushed into a chasm is gone.",
    ),
    (
        "full",
        |knowledge| {
            knowledge.hero.count_used_inventory_slots() >= knowledge.hero.get_inventory_capacity()
                && knowledge.list_objects().any(|object| matches!(object.kind, GroundObjectKind::Item(_)))
        },
        "Your pack is full. There is a chest at home, and a shop that buys.",
    ),
    (
        "home",
        |knowledge| {
            knowledge.hero.inventory.gold >= 100
                && knowledge.get_state().max_depth > 0
                && knowledge.validate_intent(Intent::Recall).is_ok()
        },
        "Press {home} to go home and spend your gold, and again to come straight back.",
    ),
];

/// The current hint's index in `HINTS`, and the turn on which it was first shown.
#[derive(Resource, Default)]
pub struct TutorialState(Option<(usize, u64)>);

impl TutorialState {
    pub fn get_hint_text(&self) -> Option<&'static str> {
        self.0.map(|(hint_index, _)| HINTS[hint_index].2)
    }

    pub fn dismiss(&mut self) {
        self.0 = None;
    }
}

pub fn plugin(app: &mut App) {
    let run_condition = resource_exists_and_changed::<GameState>.and_then(not(resource_exists::<ReplayViewer>));
    app.init_resource::<TutorialState>()
        .add_systems(Update, update_hints_and_discoveries.run_if(run_condition).in_set(ClientSystems::Persist));
}

fn update_hints_and_discoveries(
    game: GameReader,
    settings: Res<Settings>,
    profile: Res<PlayerProfile>,
    mut discoveries: ResMut<DiscoveryLog>,
    mut tutorial: ResMut<TutorialState>,
) {
    let (knowledge, turn) = (PlayerKnowledge::new(&game), game.state.get_turn());
    // Write errors are ignored: the autosave reports an unwritable data directory, and a hint merely repeats.
    for other in knowledge.visible_actors.iter().filter(|other| other.original_faction == Faction::Enemy) {
        discoveries
            .record_discovery(&profile.data_directory, CREATURE_CATEGORY, game.content.get_key(other.definition_id))
            .ok();
    }
    let hints_enabled = settings.hints && !game.content[knowledge.get_level_id()].starts_unequipped;
    tutorial.0.take_if(|&mut (hint_index, start_turn)| {
        !hints_enabled
            || !(start_turn..start_turn + HINT_DURATION_TURNS).contains(&turn)
            || !HINTS[hint_index].1(&knowledge)
    });
    let higher_priority_hints = &HINTS[..tutorial.0.map_or(HINTS.len(), |(current_index, _)| current_index)];
    if let Some(next_index) = higher_priority_hints.iter().position(|(id, is_relevant, _)| {
        hints_enabled && !discoveries.contains(HINT_CATEGORY, id) && is_relevant(&knowledge)
    }) {
        discoveries.record_discovery(&profile.data_directory, HINT_CATEGORY, HINTS[next_index].0).ok();
        tutorial.0 = Some((next_index, turn));
    }
}
