//! Spawns the creatures, items and traps of a prefab, and updates them after a prefab edit.

use serde::{Deserialize, Serialize};

use super::prefab_state::PrefabState;
use crate::{
    content::{Content, Tables},
    mapgen::{PrefabInstance, PrefabObject, PrefabPart},
    simulation::{
        ActorId, CreatureBundle, GameState, GroundObject, GroundObjectKind, Identity, ItemStack, LevelState, PlacedTrap,
    },
};

/// A part that an edit has removed from its prefab.
#[derive(Clone, Serialize, Deserialize)]
pub struct ErasedPart {
    pub part: PrefabPart,
    pub member_id: Option<ActorId>,
    /// `None` if the object had been killed, picked up or recruited.
    pub object: Option<ErasedObject>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum ErasedObject {
    Creature(Box<CreatureBundle>),
    Trap(PlacedTrap),
    #[serde(rename = "Thing")]
    GroundObject(GroundObject),
}

impl LevelState {
    /// Iterates over `creatures`, then over the creatures stored in erased parts.
    pub fn iter_all_creatures_mut(&mut self) -> impl Iterator<Item = &mut CreatureBundle> {
        let erased_parts = self.level.prefabs.iter_mut().flat_map(|prefab_state| &mut prefab_state.erased_parts);
        self.creatures.iter_mut().chain(erased_parts.filter_map(|part| match &mut part.object {
            Some(ErasedObject::Creature(creature)) => Some(&mut **creature),
            _ => None,
        }))
    }

    /// Registers `instance` and spawns its parts. Its tiles must already be written to the level.
    pub(in crate::simulation) fn add_instance(
        &mut self,
        content: &Content,
        instance: PrefabInstance,
        state: &mut GameState,
    ) {
        let (instance_index, parts) = (self.level.prefabs.len(), instance.parts.clone());
        self.level.prefabs.push(PrefabState {
            instance,
            fired_event_ids: Vec::new(),
            members: Vec::new(),
            erased_parts: Vec::new(),
            overwritten_tiles: Vec::new(),
        });
        for part in parts {
            self.spawn_part(content, instance_index, part, state);
        }
    }

    /// Replaces the parts of instance `instance_index` with `new_parts`. A part that was moved, or erased and added
    /// again, keeps its state.
    pub(super) fn update_parts(
        &mut self,
        content: &Content,
        instance_index: usize,
        mut new_parts: Vec<PrefabPart>,
        state: &mut GameState,
    ) {
        new_parts.retain(|part| self.level.tiles.contains(part.position));
        let mut old_parts = std::mem::take(&mut self.level.prefabs[instance_index].instance.parts);
        let mut added_indices = Vec::new();
        for (index, part) in new_parts.iter_mut().enumerate() {
            match old_parts.iter().position(|old_part| {
                old_part.position == part.position && old_part.symbol == part.symbol && old_part.is_equivalent_to(part)
            }) {
                Some(old_index) => *part = old_parts.remove(old_index),
                None => added_indices.push(index),
            }
        }
        // Parts erased by this edit come first, so that a moved part does not match one erased by an earlier edit.
        let mut erased_parts: Vec<_> =
            old_parts.into_iter().map(|part| self.erase_part(instance_index, part)).collect();
        erased_parts.append(&mut self.level.prefabs[instance_index].erased_parts);
        let mut matches: Vec<Option<ErasedPart>> = vec![None; added_indices.len()];
        for same_position_only in [true, false] {
            for (&index, matched_part) in
                added_indices.iter().zip(&mut matches).filter(|(_, matched_part)| matched_part.is_none())
            {
                let part = &new_parts[index];
                let is_match = |old_part: &ErasedPart| {
                    old_part.part.is_equivalent_to(part)
                        && (!same_position_only || old_part.part.position == part.position)
                };
                *matched_part =
                    erased_parts.iter().position(is_match).map(|match_index| erased_parts.remove(match_index));
            }
        }
        for (index, matched_part) in added_indices.into_iter().zip(matches) {
            match matched_part {
                Some(old_part) => {
                    new_parts[index].object = old_part.part.object;
                    self.restore_part(content, instance_index, old_part, new_parts[index], state.tick);
                }
                None => self.spawn_part(content, instance_index, new_parts[index], state),
            }
        }
        let prefab_state = &mut self.level.prefabs[instance_index];
        prefab_state.instance.parts = new_parts;
        prefab_state.erased_parts = erased_parts;
    }

    fn spawn_part(
        &mut self,
        content: &Content,
        instance_index: usize,
        PrefabPart { symbol, position, object: prefab_object, .. }: PrefabPart,
        state: &mut GameState,
    ) {
        if let Some(object_kind) = get_object_kind(content, prefab_object) {
            self.level.objects.push(GroundObject { position, kind: object_kind, is_seen: false, is_visited: false });
        } else if let PrefabObject::Trap(trap) = prefab_object {
            self.level.traps.push(PlacedTrap::new(position, trap));
        } else if let PrefabObject::Creature(definition_id) = prefab_object
            && let Some(vacant_position) = self.find_nearest_vacant_tile(content, position)
        {
            let prefab_state = &mut self.level.prefabs[instance_index];
            let identity = Identity::new(
                state.allocate_actor_id(),
                definition_id,
                prefab_state.get_spawn_faction(content, symbol, definition_id),
            );
            prefab_state.add_member(symbol, identity.id, Some(position));
            let mut creature =
                CreatureBundle::new(content, identity, vacant_position, &content[definition_id].equipment);
            creature.next_action_tick.0 = state.tick;
            self.creatures.push(creature);
        }
    }

    /// Removes the object of `part` from the level, if it still exists, and returns its state.
    fn erase_part(&mut self, instance_index: usize, part: PrefabPart) -> ErasedPart {
        let level = &mut self.level;
        let mut erased_part = ErasedPart { part, member_id: None, object: None };
        match part.object {
            PrefabObject::Creature(_) | PrefabObject::Removed => {
                let members = &mut level.prefabs[instance_index].members;
                erased_part.member_id = members
                    .extract_if(.., |member| member.prefab_position == Some(part.position))
                    .next()
                    .map(|member| member.id);
                let is_member = |creature: &mut CreatureBundle| {
                    Some(creature.identity.id) == erased_part.member_id && creature.ai.order.is_none()
                };
                erased_part.object =
                    self.creatures.extract_if(.., is_member).next().map(Box::new).map(ErasedObject::Creature);
            }
            PrefabObject::Trap(trap) => {
                let is_prefab_trap =
                    |placed_trap: &mut PlacedTrap| placed_trap.position == part.position && placed_trap.trap == trap;
                erased_part.object = level.traps.extract_if(.., is_prefab_trap).next().map(ErasedObject::Trap);
            }
            PrefabObject::Item(_) | PrefabObject::Gold(_) => {
                let is_prefab_object = |object: &mut GroundObject| match (part.object, object.kind) {
                    (PrefabObject::Item(item), GroundObjectKind::Item(stack)) => {
                        object.position == part.position && stack.item == item
                    }
                    (PrefabObject::Gold(prefab_amount), GroundObjectKind::Gold(amount)) => {
                        object.position == part.position && prefab_amount == amount
                    }
                    _ => false,
                };
                erased_part.object =
                    level.objects.extract_if(.., is_prefab_object).next().map(ErasedObject::GroundObject);
            }
        }
        erased_part
    }

    /// Restores `erased_part` to the level at `part.position`.
    fn restore_part(
        &mut self,
        content: &Content,
        instance_index: usize,
        erased_part: ErasedPart,
        part: PrefabPart,
        tick: u64,
    ) {
        let has_moved = erased_part.part.position != part.position;
        if let Some(id) = erased_part.member_id {
            self.level.prefabs[instance_index].add_member(part.symbol, id, Some(part.position));
        }
        match erased_part.object {
            Some(ErasedObject::Creature(mut creature)) => {
                let preferred_position = if has_moved { part.position } else { creature.position.0 };
                let Some(vacant_position) = self.find_nearest_vacant_tile(content, preferred_position) else { return };
                if has_moved {
                    creature.ai.home_position = vacant_position;
                }
                creature.position.0 = vacant_position;
                creature.ability_state.telegraph = None;
                creature.next_action_tick.0 = creature.next_action_tick.0.max(tick);
                let index = self.creatures.partition_point(|other| other.identity.id < creature.identity.id);
                self.creatures.insert(index, *creature);
            }
            Some(ErasedObject::Trap(trap)) => self.level.traps.push(PlacedTrap { position: part.position, ..trap }),
            Some(ErasedObject::GroundObject(object)) => {
                self.level.objects.push(GroundObject {
                    position: part.position,
                    is_seen: object.is_seen && !has_moved,
                    ..object
                });
            }
            None => {}
        }
    }
}

fn get_object_kind(content: &Tables, prefab_object: PrefabObject) -> Option<GroundObjectKind> {
    match prefab_object {
        PrefabObject::Item(item) => Some(GroundObjectKind::Item(ItemStack { item, count: content[item].stack_size })),
        PrefabObject::Gold(amount) => Some(GroundObjectKind::Gold(amount)),
        PrefabObject::Creature(_) | PrefabObject::Trap(_) | PrefabObject::Removed => None,
    }
}
