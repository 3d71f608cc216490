//! InventoryWriter and equipment: picking up, dropping and equipping.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{ActionError, Actor, Equipment, Faction, GameEvent, GroundObjectKind, Inventory, ItemStack};
use crate::{
    content::{Content, Id, Item, Slot, Tables},
    simulation::{
        Action, FactionIndex, FieldOfView, GameEventWriter, InteractionRequested, LazyParams, Level, Moved, Position,
        Simulate, SimulationSystems, StatsChanged,
    },
};

impl Equipment {
    pub fn get(&self, slot: Id<Slot>) -> Option<Id<Item>> {
        self.0.iter().find(|(entry_slot, _)| *entry_slot == slot).map(|&(_, item)| item)
    }

    pub fn find_equipped_slot(&self, item: Id<Item>) -> Option<Id<Slot>> {
        self.0.iter().find(|(_, equipped_item)| *equipped_item == item).map(|&(slot, _)| slot)
    }

    pub fn find_free_slot(&self, content: &Tables, item: Id<Item>) -> Option<Id<Slot>> {
        self.find_best_slot(content, item).filter(|&slot| self.get(slot).is_none())
    }

    /// Returns the first compatible slot for `item`, preferring an empty slot and then one with a different item.
    pub fn find_best_slot(&self, content: &Tables, item: Id<Item>) -> Option<Id<Slot>> {
        let compatible_slots = content.slots.iter().filter(|&(slot, _)| content.can_fit_slot(item, slot));
        let best_slot = compatible_slots
            .min_by_key(|&(slot, row)| (self.get(slot).map(|equipped_item| equipped_item == item), row.order));
        best_slot.map(|(slot, _)| slot)
    }

    pub fn insert(&mut self, slot: Id<Slot>, item: Id<Item>) {
        self.remove(slot);
        self.0.insert(self.0.partition_point(|(entry_slot, _)| *entry_slot < slot), (slot, item));
    }

    fn remove(&mut self, slot: Id<Slot>) -> Option<Id<Item>> {
        let index = self.0.iter().position(|(entry_slot, _)| *entry_slot == slot)?;
        Some(self.0.remove(index).1)
    }
}

impl Inventory {
    pub fn count(&self, item: Id<Item>) -> i32 {
        self.stacks.iter().find(|stack| stack.item == item).map_or(0, |stack| stack.count)
    }

    /// A negative `count` removes items.
    pub fn add(&mut self, item: Id<Item>, count: i32) {
        match self.stacks.iter_mut().find(|stack| stack.item == item) {
            Some(stack) => stack.count = stack.count.saturating_add(count),
            None => self.stacks.push(ItemStack { item, count }),
        }
        self.stacks.retain(|stack| stack.count > 0);
    }
}

impl Actor<'_> {
    /// Returns the maximum number of stacks.
    pub fn get_inventory_capacity(&self) -> i32 {
        let inventory_rules = &self.stats.content.rules.inventory;
        if self.faction == Faction::Enemy { inventory_rules.enemy } else { inventory_rules.hero }
    }

    /// Quest items use no slot.
    pub fn count_used_inventory_slots(&self) -> i32 {
        self.inventory.stacks.iter().filter(|stack| !self.stats.content[stack.item].is_quest_item).count() as i32
    }

    pub(super) fn check_can_give_up(&self, item: Id<Item>) -> Result<(), ActionError> {
        self.check_item_in_inventory(item)?;
        if self.stats.content[item].is_quest_item && self.faction == Faction::Hero {
            Err(ActionError::QuestItem(item))
        } else {
            Ok(())
        }
    }

    /// Whether `item` is in the inventory or equipped.
    pub fn has_item(&self, item: Id<Item>) -> bool {
        self.inventory.count(item) > 0 || self.stats.equipment.find_equipped_slot(item).is_some()
    }

    pub fn check_inventory_space(&self, item: Id<Item>) -> Result<(), ActionError> {
        let has_space = self.inventory.count(item) > 0
            || self.stats.content[item].is_quest_item
            || self.count_used_inventory_slots() < self.get_inventory_capacity();
        has_space.ok_or(ActionError::InventoryFull(self.get_inventory_capacity()))
    }

    pub(super) fn check_item_in_inventory(&self, item: Id<Item>) -> Result<(), ActionError> {
        (self.inventory.count(item) > 0).ok_or(ActionError::NotCarried(item))
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            handle_item_actions.in_set(SimulationSystems::Interactions),
            auto_pick_up_objects.in_set(SimulationSystems::GroundObjects),
        ),
    );
}

/// Changes what creatures carry and wear, and logs each change.
#[derive(SystemParam)]
pub struct InventoryWriter<'w, 's> {
    pub(super) creatures: Query<'w, 's, (&'static mut Inventory, &'static mut Equipment)>,
    pub(super) events: GameEventWriter<'w, 's>,
    stat_changes: MessageWriter<'w, StatsChanged>,
}

impl InventoryWriter<'_, '_> {
    /// Adds `count` of `item` without an event. A negative `count` removes.
    pub fn add_silently(&mut self, entity: Entity, item: Id<Item>, count: i32) -> Result {
        self.creatures.get_mut(entity)?.0.add(item, count);
        Ok(())
    }

    pub fn give_item(&mut self, entity: Entity, stack: ItemStack) -> Result {
        self.events.write_for(entity, |actor| GameEvent::ItemGained { actor, stack });
        self.add_silently(entity, stack.item, stack.count)
    }

    pub fn add_gold(&mut self, entity: Entity, amount: i32) -> Result {
        let (mut inventory, _) = self.creatures.get_mut(entity)?;
        inventory.gold = inventory.gold.saturating_add(amount);
        self.events.write_for(entity, |actor| GameEvent::GoldGained { actor, amount });
        Ok(())
    }

    /// Health and mana are clamped after the whole swap, so replacing an item with its like costs nothing.
    pub fn change_equipment(&mut self, entity: Entity, slot: Id<Slot>, new_item: Option<Id<Item>>) -> Result {
        let (mut inventory, mut equipment) = self.creatures.get_mut(entity)?;
        if let Some(item) = equipment.remove(slot) {
            inventory.add(item, 1);
            self.events.write_for(entity, |actor| GameEvent::Unequipped { actor, item });
        }
        if let Some(item) = new_item {
            inventory.add(item, -1);
            equipment.insert(slot, item);
            self.events.write_for(entity, |actor| GameEvent::Equipped { actor, item });
        }
        self.stat_changes.write(StatsChanged { entity });
        Ok(())
    }
}

fn handle_item_actions(
    mut interactions: MessageReader<InteractionRequested>,
    field_of_view: Res<FieldOfView>,
    positions: Query<&Position>,
    mut level: ResMut<Level>,
    mut inventories: InventoryWriter,
) -> Result {
    for &InteractionRequested { entity, action } in interactions.read() {
        match action {
            Action::Take(object_index) => {
                if let GroundObjectKind::Item(stack) = level.objects.remove(object_index).kind {
                    inventories.give_item(entity, stack)?;
                }
            }
            Action::Drop(item) => {
                inventories.add_silently(entity, item, -1)?;
                let object = GroundObjectKind::Item(ItemStack { item, count: 1 });
                level.place_object(positions.get(entity)?.0, object, &field_of_view);
                inventories.events.write_for(entity, |actor| GameEvent::ItemDropped { actor, item });
            }
            Action::Equip(slot, item) => inventories.change_equipment(entity, slot, Some(item))?,
            Action::Unequip(slot) => inventories.change_equipment(entity, slot, None)?,
            _ => {}
        }
    }
    Ok(())
}

/// Gold and quest items take no inventory space, so the hero picks them up by walking over them.
fn auto_pick_up_objects(
    mut moves: MessageReader<Moved>,

    factions: Res<FactionIndex>,
    mut params: LazyParams<((Res<Content>, ResMut<Level>, InventoryWriter),)>,
) -> Result {
    for &Moved { entity, destination, is_displaced, .. } in moves.read() {
        if factions.hero != Some(entity) || is_displaced {
            continue;
        }
        let (content, mut level, mut inventories) = params.p0();
        let mut kinds = Vec::new();
        level.objects.retain_mut(|object| {
            if object.position != destination {
                return true;
            }
            object.is_visited = true;
            kinds.push(object.kind);
            match object.kind {
                GroundObjectKind::Gold(_) => false,
                GroundObjectKind::Item(stack) => !content[stack.item].is_quest_item,
                GroundObjectKind::Corpse(_) => true,
            }
        });
        for kind in kinds {
            match kind {
                GroundObjectKind::Gold(amount) => inventories.add_gold(entity, amount)?,
                GroundObjectKind::Item(stack) if content[stack.item].is_quest_item => {
                    inventories.give_item(entity, stack)?
                }
                GroundObjectKind::Item(stack) => {
                    inventories.events.write_for(entity, |actor| GameEvent::SteppedOnItem { actor, stack });
                }
                GroundObjectKind::Corpse(_) => {}
            }
        }
    }
    Ok(())
}
