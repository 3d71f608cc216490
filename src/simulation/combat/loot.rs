//! Drops the corpse, the gold and the items of a defeated creature.

use bevy::prelude::*;

use crate::{
    content::{Content, RowChance},
    grid::roll_chance,
    simulation::{
        AiGoal, AiState, DamageCause, Died, Equipment, FieldOfView, GameplayRng, GroundObjectKind, Identity, Inventory,
        ItemStack, Level, Simulate, SimulationSystems,
    },
};

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, drop_loot.in_set(SimulationSystems::Loot));
}

fn drop_loot(
    mut deaths: MessageReader<Died>,
    content: Res<Content>,
    field_of_view: Res<FieldOfView>,
    victims: Query<(&Identity, &Inventory, &Equipment, &AiState)>,
    mut level: ResMut<Level>,
    mut rng: ResMut<GameplayRng>,
) -> Result {
    for &Died { entity, actor, cause, .. } in deaths.read() {
        let (identity, inventory, equipment, ai) = victims.get(entity)?;
        if identity.summoner.is_some() {
            continue;
        }
        let position = match (ai.goal, cause) {
            (AiGoal::Flee { origin, .. }, DamageCause::Flight) => origin,
            _ => actor.position,
        };
        // A creature that falls or departs leaves only its quest items.
        let drops_everything = !matches!(cause, DamageCause::Fall | DamageCause::Departure);
        let mut drop_object = |kind| {
            if drops_everything || matches!(kind, GroundObjectKind::Item(stack) if content[stack.item].is_quest_item) {
                level.place_object(position, kind, &field_of_view);
            }
        };
        let definition = &content[identity.definition_id];
        let gold = definition.gold.roll(&mut rng.0).saturating_add(inventory.gold);
        if cause.leaves_corpse() {
            drop_object(GroundObjectKind::Corpse(identity.definition_id));
        }
        if gold > 0 {
            drop_object(GroundObjectKind::Gold(gold));
        }
        for &RowChance(item, percent) in &definition.loot {
            if roll_chance(&mut rng.0, percent) {
                drop_object(GroundObjectKind::Item(ItemStack { item, count: content[item].stack_size }));
            }
        }
        for &(_, item) in &equipment.0 {
            drop_object(GroundObjectKind::Item(ItemStack { item, count: 1 }));
        }
        for &stack in &inventory.stacks {
            drop_object(GroundObjectKind::Item(stack));
        }
    }
    Ok(())
}
