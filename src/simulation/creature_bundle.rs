//! The components that every creature has, and how a creature enters and leaves the world.

use bevy::{ecs::query::QueryData, prelude::*};
use serde::{Deserialize, Serialize};

use super::saved_components::restore_saved_components;
use crate::simulation::{
    AbilityState, ActiveEffects, AiState, BaseStats, DeathProtection, Equipment, Experience, FactionIndex, FieldOfView,
    GameEvents, Health, Identity, Inventory, Mana, Morale, NextActionTick, PendingLevelExit, PendingMapTriggers,
    Player, Position, SavedComponents, Skills, SpatialIndex, StatModifiers, TurnQueue,
};

/// Both what is spawned and what is saved, so no component can be in one and not the other.
#[derive(Bundle, Clone, Debug, Serialize, Deserialize)]
pub struct CreatureBundle {
    pub identity: Identity,
    pub position: Position,
    pub health: Health,
    pub mana: Mana,
    #[serde(skip)]
    pub base: BaseStats,
    pub experience: Experience,
    pub equipment: Equipment,
    pub effects: ActiveEffects,
    pub inventory: Inventory,
    #[serde(rename = "talents")]
    pub ability_state: AbilityState,
    pub skills: Skills,
    #[serde(rename = "mind")]
    pub ai: AiState,
    pub morale: Morale,
    #[serde(rename = "ready")]
    pub next_action_tick: NextActionTick,
    #[serde(default, skip_serializing_if = "StatModifiers::is_empty")]
    pub stat_modifiers: StatModifiers,
    #[serde(default, skip_serializing_if = "SavedComponents::is_empty")]
    pub saved_components: SavedComponents,
}

/// The read-only query behind [`Actor`](super::Actor).
#[derive(QueryData)]
pub struct CreatureComponents {
    pub entity: Entity,
    pub identity: &'static Identity,
    pub position: &'static Position,
    pub health: &'static Health,
    pub mana: &'static Mana,
    pub base: &'static BaseStats,
    pub experience: &'static Experience,
    pub equipment: &'static Equipment,
    pub effects: &'static ActiveEffects,
    pub inventory: &'static Inventory,
    pub ability_state: &'static AbilityState,
    pub skills: &'static Skills,
    pub ai: &'static AiState,
    pub morale: &'static Morale,
    pub next_action_tick: &'static NextActionTick,
    pub stat_modifiers: &'static StatModifiers,
    pub saved_components: &'static SavedComponents,
}

impl CreatureBundle {
    pub(super) fn as_components(&self) -> CreatureComponentsItem<'_, 'static> {
        CreatureComponentsItem {
            entity: Entity::PLACEHOLDER,
            identity: &self.identity,
            position: &self.position,
            health: &self.health,
            mana: &self.mana,
            base: &self.base,
            experience: &self.experience,
            equipment: &self.equipment,
            effects: &self.effects,
            inventory: &self.inventory,
            ability_state: &self.ability_state,
            skills: &self.skills,
            ai: &self.ai,
            morale: &self.morale,
            next_action_tick: &self.next_action_tick,
            stat_modifiers: &self.stat_modifiers,
            saved_components: &self.saved_components,
        }
    }
}

/// Spawns `creature` on the current level, and adds it to the indexes and the turn queue.
pub fn spawn_creature(world: &mut World, creature: CreatureBundle) -> Entity {
    let (identity, ai, position, tick) =
        (creature.identity, creature.ai, creature.position.0, creature.next_action_tick.0);
    let has_saved_components = !creature.saved_components.is_empty();
    let entity = if ai.is_player_controlled() { world.spawn((creature, Player)) } else { world.spawn(creature) }.id();
    if has_saved_components {
        restore_saved_components(world, entity);
    }
    world.resource_mut::<SpatialIndex>().set_occupant(position, Some(entity));
    world.resource_mut::<FactionIndex>().insert(entity, &identity, ai.is_player_controlled());
    if !ai.is_asleep() {
        world.resource_mut::<TurnQueue>().push(tick, &identity, entity);
    }
    entity
}

/// Despawns every creature, and resets all state that belongs to one level for a level of `level_size`.
pub fn despawn_all_creatures(world: &mut World, level_size: (i32, i32)) {
    while let Some(entity) = world.resource_mut::<FactionIndex>().pop() {
        world.despawn(entity);
    }
    world.resource_mut::<SpatialIndex>().reset(level_size);
    world.resource_mut::<TurnQueue>().clear();
    world.resource_mut::<FieldOfView>().clear();
    world.resource_mut::<GameEvents>().take_dirty_flag();
    *world.resource_mut() = DeathProtection::default();
    *world.resource_mut() = PendingLevelExit::default();
    *world.resource_mut() = PendingMapTriggers::default();
}
