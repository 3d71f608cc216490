//! Item transfers between the hero and a companion.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Content, Id, Item},
    simulation::{
        Action, ActionError, Actor, ActorId, FactionIndex, GameEvent, GameReader, InteractionRequested, ItemStack,
        Simulate, SimulationSystems, items::InventoryWriter,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Trade {
    /// Transfers one item from the hero's inventory.
    Give(Id<Item>),
    /// Equips the companion with one item from the hero's inventory. The replaced item goes to the hero.
    #[serde(rename = "Outfit")]
    Equip(Id<Item>),
    /// Takes the companion's whole stack, or the equipped item if there is no stack.
    #[serde(rename = "Ask")]
    Take(Id<Item>),
}

impl GameReader<'_, '_> {
    pub(in crate::simulation) fn check_trade(
        &self,
        hero: &Actor,
        id: ActorId,
        trade: Trade,
    ) -> Result<Action, ActionError> {
        let (companion, range) = (self.get_companion(id)?, self.content.rules.party.trade_reach);
        if hero.position.chebyshev_distance(companion.position) > range
            || !self.can_see(hero.position, companion.position)
        {
            return Err(ActionError::OutOfRange(range));
        }
        if !companion.ai.is_combatant() {
            return Err(ActionError::OrderRejected(companion.definition_id, self.get_downed_rejection(&companion)));
        }
        let equipment = companion.stats.equipment;
        match trade {
            Trade::Give(item) => {
                hero.check_can_give_up(item)?;
                companion.check_inventory_space(item)?;
            }
            Trade::Equip(item) => {
                self.check_equip(hero, &companion, item)?;
            }
            Trade::Take(item)
                if companion.inventory.count(item) == 0 && equipment.find_equipped_slot(item).is_none() =>
            {
                return Err(ActionError::NotOwned(companion.definition_id, item));
            }
            Trade::Take(item) => hero.check_inventory_space(item)?,
        }
        Ok(Action::Trade(id, trade))
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, perform_trades.in_set(SimulationSystems::Interactions));
}

fn perform_trades(
    mut interactions: MessageReader<InteractionRequested>,
    content: Res<Content>,
    factions: Res<FactionIndex>,
    mut inventories: InventoryWriter,
) -> Result {
    for interaction in interactions.read() {
        let Action::Trade(companion, trade) = interaction.action else { continue };
        // The actor is the companion when it delivers a fetched item.
        let hero = factions.hero.expect("a trade is with the hero");
        let companion = factions.find_entity(companion).expect("the trade was validated");
        let (inventory, equipment) = inventories.creatures.get(companion)?;
        match trade {
            Trade::Give(item) => transfer_stack(&mut inventories, hero, companion, ItemStack { item, count: 1 })?,
            Trade::Equip(item) => {
                let slot = equipment.find_best_slot(&content, item).expect("the trade was validated");
                let replaced = equipment.get(slot);
                transfer_stack(&mut inventories, hero, companion, ItemStack { item, count: 1 })?;
                inventories.change_equipment(companion, slot, Some(item))?;
                if let Some(item) = replaced {
                    transfer_stack(&mut inventories, companion, hero, ItemStack { item, count: 1 })?;
                }
            }
            Trade::Take(item) => {
                let count = inventory.count(item);
                if count == 0
                    && let Some(slot) = equipment.find_equipped_slot(item)
                {
                    inventories.change_equipment(companion, slot, None)?;
                }
                transfer_stack(&mut inventories, companion, hero, ItemStack { item, count: count.max(1) })?;
            }
        }
    }
    Ok(())
}

fn transfer_stack(inventories: &mut InventoryWriter, sender: Entity, recipient: Entity, stack: ItemStack) -> Result {
    inventories.add_silently(sender, stack.item, -stack.count)?;
    inventories.add_silently(recipient, stack.item, stack.count)?;
    let recipient = inventories.events.snapshot_actor(recipient);
    inventories.events.write_for(sender, |actor| GameEvent::ItemTransferred { actor, recipient, stack });
    Ok(())
}
