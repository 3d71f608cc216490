//! The complete game state as plain data, used by saves, replays, reloads and state hashes.

use bevy::prelude::World;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Game, Hotbar,
    migration::{StateError, list_passabilities, suggest_migration},
};
use crate::{
    content::{Content, Diagnostic, SourceLocation},
    grid::GridPosition,
    simulation::{self, CreatureBundle, Faction, GameState, GameplayRng, InactiveLevels, LevelState},
};

/// Capturing is cheap: only the current level is copied, and the inactive levels are shared.
#[derive(Clone)]
pub struct Snapshot {
    pub content: Content,
    pub(crate) state: SnapshotState,
    pub(crate) hotbar: Hotbar,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SnapshotState {
    #[serde(rename = "run")]
    pub game_state: GameState,
    #[serde(rename = "dice")]
    pub rng: GameplayRng,
    #[serde(rename = "here")]
    pub current_level: LevelState,
    #[serde(rename = "dormant")]
    pub inactive_levels: InactiveLevels,
}

impl Snapshot {
    pub(crate) fn capture(world: &mut World) -> Self {
        simulation::store_saved_components(world);
        let state = SnapshotState {
            current_level: world.read_game(LevelState::capture),
            game_state: world.resource::<GameState>().clone(),
            rng: world.resource::<GameplayRng>().clone(),
            inactive_levels: world.resource::<InactiveLevels>().clone(),
        };
        Self { content: world.resource::<Content>().clone(), state, hotbar: world.resource::<Hotbar>().clone() }
    }

    pub(crate) fn restore(self, world: &mut World) {
        let SnapshotState { game_state, rng, current_level, inactive_levels } = self.state;
        world.insert_resource(self.content);
        world.insert_resource(self.hotbar);
        world.insert_resource(game_state);
        world.insert_resource(rng);
        world.insert_resource(inactive_levels);
        current_level.activate(world);
        simulation::refresh_field_of_view(world);
    }

    /// Hashes all the state that the simulation reads. The result is platform-independent.
    pub fn compute_hash(&self) -> u64 {
        fn hash_json(value: &impl Serialize) -> u64 {
            xxh3_64(&serde_json::to_vec(value).expect("`SnapshotState` is serialisable as JSON"))
        }
        let SnapshotState { game_state, rng, current_level, inactive_levels } = &self.state;
        self.content.with_string_ids(|| {
            let inactive_levels: Vec<_> =
                inactive_levels.0.values().map(|level| *level.hash.get_or_init(|| hash_json(level))).collect();
            hash_json(&(game_state, rng, current_level, inactive_levels))
        })
    }

    /// Returns the hash as 16 hexadecimal digits, the format of replays and JSON output.
    pub fn compute_hex_hash(&self) -> String {
        format!("{:016x}", self.compute_hash())
    }

    pub(crate) fn get_level_key(&self) -> &str {
        self.content.get_key(self.state.current_level.level.level_id)
    }

    pub fn get_game_state(&self) -> &GameState {
        &self.state.game_state
    }

    /// Hashes a few values that every release stores identically, and that almost any rule change soon affects.
    pub(crate) fn compute_trace_hash(&self) -> String {
        let (hero, next_random) = (self.get_hero(), self.state.rng.0.clone().random::<u64>());
        let GridPosition { x, y } = hero.position.0;
        let trace = format!("{} {next_random} {x} {y} {}", self.state.game_state.tick, hero.health.0);
        format!("{:08x}", xxh3_64(trace.as_bytes()) as u32)
    }

    pub(crate) fn get_hero(&self) -> &CreatureBundle {
        self.state
            .current_level
            .creatures
            .iter()
            .find(|creature| creature.identity.faction == Faction::Hero)
            .expect("`current_level` contains the hero")
    }

    /// Returns a copy of the snapshot with every id resolved again in `content`, so that none is stale.
    pub(crate) fn migrate_to_content(&self, content: Content) -> Result<Self, Diagnostic> {
        let json = self
            .content
            .with_string_ids(|| serde_json::to_string(&self.state))
            .expect("`SnapshotState` is serialisable as JSON");
        match SnapshotState::read(&json, &content, &list_passabilities(&self.content)) {
            Ok(state) => Ok(Self { hotbar: self.hotbar.clone().migrate_ids(&content), content, state }),
            Err(StateError::Corrupt(reason)) => {
                Err(Diagnostic::new(SourceLocation::from_file_start("the running game"), reason))
            }
            Err(StateError::MissingRow(row)) => Err(Diagnostic::new(
                row.locate_in(&self.content).expect("`row` exists in the previous content"),
                format!(
                    "the {} `{}` was removed from this file, but the running game uses it; {}",
                    row.type_name,
                    row.key,
                    suggest_migration(&row)
                ),
            )),
        }
    }
}
