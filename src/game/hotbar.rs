//! The assignment of abilities and consumables to hotbar slots. It is saved, but the simulation never reads it.

use bevy::prelude::Resource;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Ability, Item, Tables},
    simulation::Activation,
};

/// The string id in each slot. A slot keeps its id when the consumable runs out, until the player reassigns it.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Hotbar([Option<String>; Hotbar::SLOT_COUNT]);

impl Hotbar {
    pub const SLOT_COUNT: usize = 10;

    /// Assigns empty slots to the unassigned `activations`, in order, and returns the activation of each slot. The last
    /// empty slot is reserved until the hotbar has a healing item.
    pub fn fill_slots(
        &mut self,
        content: &Tables,
        activations: &[Activation],
    ) -> [Option<Activation>; Self::SLOT_COUNT] {
        let resolve = |slot: &Option<String>| {
            let id = slot.as_deref()?;
            let find_consumable = || content.items.get(id).and_then(|item| Activation::from_consumable(content, item));
            let available_activation = activations.iter().copied().find(|activation| activation.get_key(content) == id);
            available_activation.or_else(find_consumable).or_else(|| content.abilities.get(id).map(Activation::Ability))
        };
        let is_healing =
            |activation: Activation| matches!(activation, Activation::Use(item) if content[item].is_healing());
        let mut slots = self.0.each_ref().map(resolve);
        for &activation in activations {
            if self.find_slot_index(activation.get_key(content)).is_some() {
                continue;
            }
            let lacks_healing = !slots.into_iter().flatten().any(is_healing);
            let mut empty_slots = (0..Self::SLOT_COUNT).filter(|&index| slots[index].is_none());
            let index = match empty_slots.next() {
                // The player may have filled the reserved slot.
                None if lacks_healing && is_healing(activation) => slots
                    .iter()
                    .rposition(|slot| slot.is_some_and(|old_activation| !activations.contains(&old_activation))),
                Some(index) if !lacks_healing || is_healing(activation) || empty_slots.next().is_some() => Some(index),
                _ => None,
            };
            if let Some(index) = index {
                self.0[index] = Some(activation.get_key(content).into());
                slots[index] = Some(activation);
            }
        }
        slots
    }

    /// Assigns `activation` to `slot_index`. If it already has a slot, the two slots are swapped.
    pub fn assign_slot(&mut self, content: &Tables, activation: Activation, slot_index: usize) {
        match self.find_slot_index(activation.get_key(content)) {
            Some(old_index) => self.0.swap(old_index, slot_index),
            None => self.0[slot_index] = Some(activation.get_key(content).into()),
        }
    }

    /// Replaces the ids that `content` has renamed.
    pub(crate) fn migrate_ids(mut self, content: &Tables) -> Self {
        for id in self.0.iter_mut().flatten().filter(|id| content.abilities.get(id).is_none()) {
            let item = content.resolve_row::<Item>(id).into_option().map(|item| content.get_key(item));
            let ability = content.resolve_row::<Ability>(id).into_option().map(|ability| content.get_key(ability));
            if let Some(current_id) = item.or(ability) {
                *id = current_id.into();
            }
        }
        self
    }

    fn find_slot_index(&self, id: &str) -> Option<usize> {
        self.0.iter().position(|slot| slot.as_deref() == Some(id))
    }
}
