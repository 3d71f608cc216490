//! Removes a stored game's references to rows that no longer exist.
//!
//! A historical reference, such as a kill record or a corpse, is always removed. An active reference, such as a living
//! creature or a carried item, is removed only if a migration declares its row removed; otherwise it remains, and
//! loading fails.

use std::collections::BTreeSet;

use super::snapshot::SnapshotState;
use crate::{
    content::{Id, MissingRows},
    mapgen::{PrefabObject, PrefabPart},
    simulation::{
        CreatureBundle, DamageCause, ErasedObject, Faction, GameState, GameStatus, GroundObjectKind, LevelState,
        PrefabState, Speaker,
    },
};

pub(super) struct Pruner<'a>(pub &'a MissingRows);

impl Pruner<'_> {
    fn is_missing<T>(&self, id: Id<T>) -> bool {
        self.0.get(id).is_some()
    }

    fn is_removed<T>(&self, id: Id<T>) -> bool {
        self.0.get(id).is_some_and(|row| row.is_removed)
    }

    pub fn prune_state(&self, state: &mut SnapshotState) {
        state.inactive_levels.0.retain(|&level, _| !self.is_removed(level));
        let (game_state, levels) = state.split_mut();
        self.prune_game_state(game_state);
        for level in levels {
            self.prune_level(level);
        }
    }

    fn prune_game_state(&self, game_state: &mut GameState) {
        game_state.records.retain(|&definition_id, _| !self.is_missing(definition_id));
        game_state.shop_stock_deltas.retain(|&shop, _| !self.is_missing(shop));
        for transactions in game_state.shop_stock_deltas.values_mut() {
            transactions.retain(|&item, _| !self.is_missing(item));
        }
        game_state.chest.stacks.retain(|stack| !self.is_removed(stack.item));
        game_state.return_location.take_if(|&mut (level, _)| self.is_missing(level));
        game_state.dialogue.take_if(|dialogue| {
            self.is_missing(dialogue.dialogue)
                || match dialogue.speaker {
                    Speaker::Creature(definition_id) => self.is_missing(definition_id),
                    Speaker::Tile(tile) => self.is_missing(tile),
                    Speaker::Narrator => false,
                }
        });
        if let GameStatus::Dead(cause) = &mut game_state.status
            && self.is_cause_missing(*cause)
        {
            *cause = DamageCause::StoryEvent;
        }
        for withheld_state in game_state.withheld.values_mut() {
            withheld_state.equipment.retain(|&(slot, item)| !self.is_missing(slot) && !self.is_missing(item));
            withheld_state.effects.retain(|active_effect| !self.is_missing(active_effect.effect));
        }
    }

    fn is_cause_missing(&self, cause: DamageCause) -> bool {
        match cause {
            DamageCause::Creature(id) => self.is_missing(id),
            DamageCause::Ability(id) => self.is_missing(id),
            DamageCause::Item(id) => self.is_missing(id),
            DamageCause::Effect(id) => self.is_missing(id),
            DamageCause::Perk(id) => self.is_missing(id),
            DamageCause::Trap(id) => self.is_missing(id),
            DamageCause::Cloud(id) => self.is_missing(id),
            DamageCause::Tile(id) => self.is_missing(id),
            _ => false,
        }
    }

    fn prune_level(&self, state: &mut LevelState) {
        let level = &mut state.level;
        for (position, tile) in
            level.remembered_tiles.clone().iter_occupied().filter(|&(_, tile)| self.is_missing(tile))
        {
            level.remembered_tiles[position] = level.tiles.get(position).filter(|&actual_tile| actual_tile != tile);
        }
        level.objects.retain(|object| match object.kind {
            GroundObjectKind::Corpse(definition_id) => !self.is_missing(definition_id),
            GroundObjectKind::Item(stack) => !self.is_removed(stack.item),
            GroundObjectKind::Gold(_) => true,
        });
        if let Some(clouds) = &mut level.clouds {
            *clouds = clouds.map(|cell| cell.filter(|cell| !self.is_missing(cell.cloud)));
        }
        level.traps.retain(|trap| !(self.is_removed(trap.trap) || trap.is_triggered && self.is_missing(trap.trap)));
        level.tunnels.retain(|&(_, tile)| !self.is_missing(tile));
        level.prefabs.retain(|prefab_state| !self.is_removed(prefab_state.instance.prefab));
        for prefab_state in &mut level.prefabs {
            self.prune_prefab_state(prefab_state);
        }

        let is_removed = |creature: &mut CreatureBundle| {
            creature.identity.faction != Faction::Hero && self.is_removed(creature.identity.definition_id)
        };
        let removed_ids: BTreeSet<_> =
            state.creatures.extract_if(.., is_removed).map(|creature| creature.identity.id).collect();
        state.creatures.retain(|creature| creature.identity.summoner.is_none_or(|id| !removed_ids.contains(&id)));
        for creature in state.iter_all_creatures_mut() {
            self.prune_creature(creature);
        }
    }

    fn prune_prefab_state(&self, prefab_state: &mut PrefabState) {
        prefab_state.instance.terrain =
            prefab_state.instance.terrain.map(|tile| tile.filter(|&tile| !self.is_missing(tile)));
        prefab_state.overwritten_tiles.retain(|tile| {
            !self.is_missing(tile.actual_tile)
                && tile.prefab_tile.is_none_or(|prefab_tile| !self.is_missing(prefab_tile))
        });
        for part in &mut prefab_state.instance.parts {
            self.prune_part(part);
        }
        for erased_part in &mut prefab_state.erased_parts {
            self.prune_part(&mut erased_part.part);
            erased_part.object.take_if(|object| match object {
                ErasedObject::Creature(creature) => self.is_missing(creature.identity.definition_id),
                _ => erased_part.part.object == PrefabObject::Removed,
            });
        }
    }

    fn prune_part(&self, part: &mut PrefabPart) {
        let is_missing = match part.object {
            PrefabObject::Creature(definition_id) => self.is_missing(definition_id),
            PrefabObject::Item(item) => self.is_missing(item),
            PrefabObject::Trap(trap) => self.is_missing(trap),
            PrefabObject::Gold(_) | PrefabObject::Removed => false,
        };
        if is_missing {
            part.object = PrefabObject::Removed;
        }
    }

    fn prune_creature(&self, creature: &mut CreatureBundle) {
        // Removing a perk makes its level-up choice pending again.
        creature.experience.perks.retain(|&perk| !self.is_removed(perk));
        for (_, item) in
            creature.equipment.0.extract_if(.., |&mut (slot, item)| self.is_missing(slot) || self.is_removed(item))
        {
            creature.inventory.add(item, 1);
        }
        creature.inventory.stacks.retain(|stack| !self.is_removed(stack.item));
        creature.effects.0.retain(|active_effect| !self.is_removed(active_effect.effect));
        let ability_state = &mut creature.ability_state;
        ability_state.learned.retain(|&ability| !self.is_removed(ability));
        ability_state.last_use_ticks.retain(|&(ability, _)| !self.is_missing(ability));
        ability_state.used_on_level.retain(|&ability| !self.is_missing(ability));
        ability_state.telegraph.take_if(|telegraph| self.is_missing(telegraph.ability));
        creature.skills.earned_points.retain(|&(skill, _)| !self.is_removed(skill));
        creature.skills.training_history.retain(|&skill| !self.is_missing(skill));
        creature.ai.fetched_item.take_if(|&mut item| self.is_missing(item));
    }
}
