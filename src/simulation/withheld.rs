//! Creature state removed by a content change, retained so that reverting the change restores it.

use serde::{Deserialize, Serialize};

use super::{ActiveEffect, AiGoal, CreatureBundle, GameState};
use crate::content::{Content, Id, Item, Slot};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WithheldState {
    /// The fingerprint of the content that removed the state. It is restored under any other fingerprint.
    fingerprint: u64,
    tick: u64,
    health: i32,
    mana: i32,
    /// Equipment moved to the inventory because it no longer fits its slot.
    pub equipment: Vec<(Id<Slot>, Id<Item>)>,
    /// Effects removed by a new immunity. They are restored only if the game is still at `tick`.
    pub effects: Vec<ActiveEffect>,
}

impl WithheldState {
    fn restore_to(self, creature: &mut CreatureBundle, tick: u64) {
        if creature.health.0 > 0 && creature.ai.goal != AiGoal::Downed {
            creature.health.0 = creature.health.0.saturating_add(self.health.max(0));
        }
        creature.mana.0 = creature.mana.0.saturating_add(self.mana.max(0));
        for (slot, item) in self.equipment {
            if creature.equipment.get(slot).is_none() && creature.inventory.count(item) > 0 {
                creature.inventory.add(item, -1);
                creature.equipment.insert(slot, item);
            }
        }
        if tick == self.tick {
            creature.effects.0.extend(self.effects);
        }
    }
}

impl GameState {
    /// Restores state that other content withheld from `creature`, syncs it with `content`, and records what the
    /// sync removes.
    pub(super) fn adapt_creature(&mut self, creature: &mut CreatureBundle, content: &Content) {
        let id = creature.identity.id;
        if self.withheld.get(&id).is_some_and(|withheld| withheld.fingerprint != content.fingerprint)
            && let Some(withheld) = self.withheld.remove(&id)
        {
            withheld.restore_to(creature, self.tick);
        }
        let (health, mana) = (creature.health.0, creature.mana.0);
        let (mut equipment, mut effects) = (creature.equipment.0.clone(), creature.effects.0.clone());
        creature.sync_with_definition(content);
        let (health, mana) = (health - creature.health.0, mana - creature.mana.0);
        equipment.retain(|entry| !creature.equipment.0.contains(entry));
        effects.retain(|active_effect| !creature.effects.0.contains(active_effect));
        if health > 0 || mana > 0 || !equipment.is_empty() || !effects.is_empty() {
            let withheld =
                WithheldState { fingerprint: content.fingerprint, tick: self.tick, health, mana, equipment, effects };
            self.withheld.insert(id, withheld);
        }
    }
}
