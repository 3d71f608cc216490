//! The runtime state of a prefab instance: its fired events, its member creatures and their hourly routines.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ErasedPart, OverwrittenTile};
use crate::{
    content::{Content, CreatureDefinition, Id, Tables},
    grid::{DistanceMap, GridPosition},
    mapgen::PrefabInstance,
    simulation::{ActorId, AiGoal, Faction, Level, LevelState},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct PrefabState {
    #[serde(rename = "site")]
    pub instance: PrefabInstance,
    /// The ids of the events that have fired in this instance, most recent last.
    #[serde(rename = "fired")]
    pub fired_event_ids: Vec<Arc<str>>,
    pub members: Vec<PrefabMember>,
    /// The parts that prefab edits have erased, kept so that undoing an edit restores their state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub erased_parts: Vec<ErasedPart>,
    /// The tiles that prefab edits have overwritten, kept so that undoing an edit restores their state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overwritten_tiles: Vec<OverwrittenTile>,
}

/// A creature that was placed or spawned at a legend symbol. The entry remains after the creature dies.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PrefabMember {
    #[serde(rename = "mark")]
    pub symbol: char,
    pub id: ActorId,
    /// The level position at which the prefab places it; `None` if a script spawned it.
    #[serde(rename = "drawn_at")]
    pub prefab_position: Option<GridPosition>,
}

impl PrefabState {
    pub(in crate::simulation) fn add_member(
        &mut self,
        symbol: char,
        id: ActorId,
        prefab_position: Option<GridPosition>,
    ) {
        let member = PrefabMember { symbol, id, prefab_position };
        if !self.members.contains(&member) {
            self.members.push(member);
        }
    }

    pub(in crate::simulation) fn get_spawn_faction(
        &self,
        content: &Tables,
        symbol: char,
        definition_id: Id<CreatureDefinition>,
    ) -> Faction {
        match Faction::from_definition(&content[definition_id]) {
            Faction::Enemy
                if content[self.instance.prefab].get_legend_entry(symbol).is_some_and(|entry| entry.peaceful) =>
            {
                Faction::Neutral
            }
            faction => faction,
        }
    }
}

impl Level {
    /// Returns the position that the schedule of creature `id` specifies for `hour`.
    pub fn find_routine_position(&self, content: &Tables, id: ActorId, hour: i32) -> Option<GridPosition> {
        self.prefabs.iter().find_map(|prefab_state| {
            let routine = &content[prefab_state.instance.prefab]
                .get_legend_entry(prefab_state.members.iter().find(|member| member.id == id)?.symbol)?
                .schedule;
            let (_, location) = routine.iter().rfind(|&&(start_hour, _)| start_hour <= hour).or(routine.last())?;
            Some(prefab_state.instance.to_level_position(location.tiles[id.0 as usize % location.tiles.len()]))
                .filter(|&routine_position| self.tiles.contains(routine_position))
        })
    }
}

impl LevelState {
    /// Returns the unoccupied open tile nearest to `position`.
    pub(in crate::simulation) fn find_nearest_vacant_tile(
        &self,
        content: &Content,
        position: GridPosition,
    ) -> Option<GridPosition> {
        let level = &self.level;
        let is_free = |candidate: GridPosition| {
            level.is_open(content, candidate) && self.creatures.iter().all(|creature| creature.position.0 != candidate)
        };
        if is_free(position) {
            Some(position)
        } else {
            DistanceMap::new(level.tiles.size(), position)
                .find_nearest(|candidate| level.is_passable(content, candidate), is_free)
        }
    }

    /// Moves each creature whose goal is `AiGoal::Routine` to its scheduled position for `hour`. This accounts for
    /// the time that elapsed while the level was inactive.
    pub(in crate::simulation) fn move_to_routine_positions(&mut self, content: &Content, hour: i32) {
        for index in 0..self.creatures.len() {
            let creature = &self.creatures[index];
            if let Some(routine_position) = self.level.find_routine_position(content, creature.identity.id, hour)
                && creature.ai.goal == AiGoal::Routine
                && routine_position != creature.position.0
                && let Some(vacant_position) = self.find_nearest_vacant_tile(content, routine_position)
            {
                self.creatures[index].position.0 = vacant_position;
            }
        }
    }
}
