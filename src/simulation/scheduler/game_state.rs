//! Global game state that belongs to no level or creature.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, de::IntoDeserializer};

use crate::{
    content::{CreatureDefinition, Id, Item, LevelDefinition, Rules, Shop},
    grid::{GridPosition, Rng},
    simulation::{ActorId, DamageCause, DialogueState, Inventory, WithheldState},
};

pub const TICKS_PER_TURN: u64 = 100;

#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct GameState {
    pub seed: u64,
    pub tick: u64,
    #[serde(rename = "fate")]
    pub status: GameStatus,
    #[serde(rename = "deepest")]
    pub max_depth: i32,
    #[serde(rename = "kills")]
    pub kill_count: u32,
    pub last_actor_id: u32,
    /// Set and read by scripts.
    pub flags: BTreeSet<Arc<str>>,
    #[serde(deserialize_with = "merge_records")]
    pub records: BTreeMap<Id<CreatureDefinition>, CreatureRecord>,
    /// The last stage of each quest that was announced to the player.
    #[serde(rename = "told")]
    pub announced_quest_stages: BTreeMap<Arc<str>, usize>,
    #[serde(rename = "talk")]
    pub dialogue: Option<DialogueState>,
    /// The net change of each shop's stock from transactions. Items sold to the hero are negative.
    #[serde(rename = "dealt")]
    pub shop_stock_deltas: BTreeMap<Id<Shop>, BTreeMap<Id<Item>, i32>>,
    /// The hero's storage chest.
    pub chest: Inventory,
    /// The level and position from which the hero recalled home.
    #[serde(rename = "away")]
    pub return_location: Option<(Id<LevelDefinition>, GridPosition)>,
    /// In gentle mode, death returns the hero home instead of ending the game.
    #[serde(rename = "gentle")]
    pub is_gentle_mode: bool,
    /// Set by a debug command, or by a content reload that changed the rules.
    #[serde(rename = "practice")]
    pub is_practice: bool,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub withheld: BTreeMap<ActorId, WithheldState>,
}

/// Outcome statistics for the creatures of one definition.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct CreatureRecord {
    #[serde(rename = "dead")]
    pub killed_count: i32,
    /// The number killed, fled or surrendered.
    #[serde(rename = "beaten")]
    pub defeated_count: i32,
    #[serde(rename = "angered")]
    pub turned_hostile: bool,
}

/// Sums the records of stored ids that resolve to one definition, as when a migration renames one row to another.
fn merge_records<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<Id<CreatureDefinition>, CreatureRecord>, D::Error> {
    let mut records = BTreeMap::<_, CreatureRecord>::new();
    for (key, stored_record) in BTreeMap::<String, CreatureRecord>::deserialize(deserializer)? {
        let record = records.entry(Id::deserialize(key.into_deserializer())?).or_default();
        record.killed_count = record.killed_count.saturating_add(stored_record.killed_count);
        record.defeated_count = record.defeated_count.saturating_add(stored_record.defeated_count);
        record.turned_hostile |= stored_record.turned_hostile;
    }
    Ok(records)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum GameStatus {
    #[default]
    Playing,
    Won,
    Dead(DamageCause),
}

impl GameState {
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Returns the in-game minutes since midnight of the first day.
    pub fn get_minutes(&self, rules: &Rules) -> u64 {
        rules.time.start_hour as u64 * 60 + self.get_turn() * 60 / rules.time.turns_per_hour as u64
    }

    pub fn get_hour(&self, rules: &Rules) -> i32 {
        (self.get_minutes(rules) / 60 % 24) as i32
    }

    pub fn get_record(&self, definition_id: Id<CreatureDefinition>) -> CreatureRecord {
        self.records.get(&definition_id).copied().unwrap_or_default()
    }

    pub fn is_game_over(&self) -> bool {
        self.status != GameStatus::Playing
    }

    pub fn get_turn(&self) -> u64 {
        self.tick / TICKS_PER_TURN
    }

    pub fn allocate_actor_id(&mut self) -> ActorId {
        self.last_actor_id += 1;
        ActorId(self.last_actor_id)
    }
}

/// The random stream for gameplay. Level generation uses a separate stream for each level.
#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct GameplayRng(pub Rng);
