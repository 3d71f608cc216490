//! Deserialises a stored game against content that may differ from the content it was saved with.

use std::{collections::BTreeMap, sync::Arc};

use super::{pruning::Pruner, snapshot::SnapshotState};
use crate::{
    content::{Content, Id, MissingRow, MissingRows, Passability, Quest, Resolution, Tables, Tile},
    grid::Grid,
    simulation::{CreatureBundle, GameState, Inventory, Level, LevelState},
};

/// The passability of each tile row, by string id, in the content that a game was saved with.
pub(crate) type TilePassabilities = BTreeMap<String, Passability>;

pub(crate) fn list_passabilities(content: &Tables) -> TilePassabilities {
    content.tiles.iter().map(|(id, tile)| (content.get_key(id).into(), tile.get_passability())).collect()
}

pub(crate) enum StateError {
    /// The game references a row that is not in the content.
    MissingRow(MissingRow),
    Corrupt(String),
}

/// Returns a hint for pack authors on how to migrate the missing `row`.
pub(crate) fn suggest_migration(row: &MissingRow) -> &'static str {
    if row.is_removed {
        "the hero's class and the current level cannot be dropped, so `migrations.ron` must list it under `renamed`"
    } else {
        "a pack's `migrations.ron` can list it under `renamed` or `removed`"
    }
}

impl SnapshotState {
    /// Parses `json`, applies the renames and removals of `content`, and restores the connectivity of the levels whose
    /// tile rows have changed.
    pub(crate) fn read(json: &str, content: &Content, old_tiles: &TilePassabilities) -> Result<Self, StateError> {
        let (state, missing_rows) = content.read_with_placeholders(|| serde_json::from_str::<Self>(json));
        let mut state = state.map_err(|error| StateError::Corrupt(error.to_string()))?;
        let old_passabilities = OldPassabilities::new(content, old_tiles, &missing_rows);
        let mut changed_levels = BTreeMap::new();
        for level in state.split_mut().1.map(|level| &mut level.level) {
            if let Some(old_passability) = old_passabilities.replace_removed_tiles(level) {
                changed_levels.insert(level.level_id, old_passability);
            }
        }
        if !missing_rows.is_empty() {
            Pruner(&missing_rows).prune_state(&mut state);
            if let Some(row) = missing_rows.find_referenced(content, &state) {
                return Err(StateError::MissingRow(row));
            }
        }
        if !content.migrations.is_empty() {
            state.apply_renames(content);
        }
        state.validate().map_err(StateError::Corrupt)?;
        let (game_state, levels) = state.split_mut();
        for level in levels {
            if let Some(old_passability) = changed_levels.get(&level.level.level_id) {
                level.sync_with_tile_rows(content, game_state, old_passability);
            }
        }
        Ok(state)
    }

    pub(crate) fn split_mut(&mut self) -> (&mut GameState, impl Iterator<Item = &mut LevelState>) {
        let inactive_levels = self.inactive_levels.0.values_mut().map(|level| &mut Arc::make_mut(level).state);
        (&mut self.game_state, inactive_levels.chain([&mut self.current_level]))
    }

    /// Renames the ids that are stored as strings, and merges duplicates. Deserialisation has already renamed the typed
    /// ids.
    fn apply_renames(&mut self, content: &Tables) {
        let rename = |stored_id: &Arc<str>, resolution: Resolution<&str>| {
            resolution.into_option().map_or(stored_id.clone(), Arc::from)
        };
        let (game_state, levels) = self.split_mut();
        game_state.flags = game_state.flags.iter().map(|flag| rename(flag, content.resolve_flag(flag))).collect();
        let rename_quest = |stored_id: &Arc<str>| {
            content
                .resolve_row::<Quest>(stored_id)
                .into_option()
                .map_or(stored_id.clone(), |quest| content.get_key(quest).into())
        };
        game_state.announced_quest_stages =
            game_state.announced_quest_stages.iter().map(|(quest, &stage)| (rename_quest(quest), stage)).collect();
        if let Some(dialogue) = &mut game_state.dialogue {
            dialogue.node = rename(&dialogue.node, content.resolve_node(dialogue.dialogue, &dialogue.node));
        }
        merge_stacks(&mut game_state.chest);
        for level in levels {
            for prefab_state in &mut level.level.prefabs {
                for event in &mut prefab_state.fired_event_ids {
                    *event = rename(event, content.resolve_event(prefab_state.instance.prefab, event));
                }
            }
            for creature in level.iter_all_creatures_mut() {
                merge_duplicates(creature);
            }
        }
    }
}

fn merge_stacks(inventory: &mut Inventory) {
    for stack in std::mem::take(&mut inventory.stacks) {
        inventory.add(stack.item, stack.count);
    }
}

/// A rename may have changed the order of the slots, or made two ids equal.
fn merge_duplicates(creature: &mut CreatureBundle) {
    merge_stacks(&mut creature.inventory);
    for (slot, item) in std::mem::take(&mut creature.equipment.0) {
        match creature.equipment.get(slot) {
            None => creature.equipment.insert(slot, item),
            Some(_) => creature.inventory.add(item, 1),
        }
    }
    for active_effect in std::mem::take(&mut creature.effects.0) {
        if creature.effects.0.iter().all(|other| other.effect != active_effect.effect) {
            creature.effects.0.push(active_effect);
        }
    }
}

struct OldPassabilities<'a> {
    content: &'a Tables,
    by_stored_id: &'a TilePassabilities,
    by_row: BTreeMap<Id<Tile>, Passability>,
    missing_rows: &'a MissingRows,
}

impl<'a> OldPassabilities<'a> {
    fn new(content: &'a Tables, by_stored_id: &'a TilePassabilities, missing_rows: &'a MissingRows) -> Self {
        let mut by_row = BTreeMap::new();
        for (stored_id, &old_passability) in by_stored_id {
            if let Some(tile) = content.resolve_row::<Tile>(stored_id).into_option()
                && old_passability > content[tile].get_passability()
            {
                by_row.insert(tile, old_passability);
            }
        }
        Self { content, by_stored_id, by_row, missing_rows }
    }

    fn get(&self, tile: Id<Tile>) -> Passability {
        match self.missing_rows.get(tile) {
            Some(row) => self.by_stored_id.get(&row.key).copied().unwrap_or(Passability::Passable),
            None => self.by_row.get(&tile).copied().unwrap_or(self.content[tile].get_passability()),
        }
    }

    /// Replaces each tile that is declared removed with the wall or floor tile of `level`. Returns the old passability
    /// grid if any tile was replaced or has become less passable.
    fn replace_removed_tiles(&self, level: &mut Level) -> Option<Grid<Passability>> {
        let is_changed = |tile| self.missing_rows.get(tile).is_some() || self.by_row.contains_key(&tile);
        if self.missing_rows.get(level.level_id).is_some()
            || !level.tiles.positions().any(|position| is_changed(level.tiles[position]))
        {
            return None;
        }
        let (level_definition, old_passability) =
            (&self.content[level.level_id], level.tiles.map(|tile| self.get(tile)));
        level.tiles = level.tiles.map(|tile| match self.missing_rows.get(tile) {
            Some(row) if row.is_removed && self.get(tile) == Passability::Blocked => level_definition.wall,
            Some(row) if row.is_removed => level_definition.floor,
            _ => tile,
        });
        Some(old_passability)
    }
}
