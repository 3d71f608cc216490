//! Creature components. The hero and all other creatures use the same set.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{AbilityState, AiGoal, AiState, CreatureBundle, CreatureComponentsItem, CreatureStats, Morale, Skills};
use crate::{
    content::{Content, CreatureDefinition, Id, Item, Perk, Slot, Stat, Stats, StatusEffect, Tables},
    grid::GridPosition,
    simulation::{SavedComponents, StatModifiers},
};

/// Unique within a game, and identical in every replay of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ActorId(pub u32);

/// The variant order breaks ties in turn order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Faction {
    Hero,
    Enemy,
    Ally,
    /// Hostile to no faction.
    Neutral,
}

impl Faction {
    /// Returns the default faction for `definition`.
    pub fn from_definition(definition: &CreatureDefinition) -> Faction {
        match &definition.personality {
            personality if personality.companion => Faction::Ally,
            personality if personality.peaceful => Faction::Neutral,
            _ => Faction::Enemy,
        }
    }

    pub fn is_hostile_to(self, other: Faction) -> bool {
        matches!(
            (self, other),
            (Faction::Enemy, Faction::Hero | Faction::Ally) | (Faction::Hero | Faction::Ally, Faction::Enemy)
        )
    }
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub id: ActorId,
    #[serde(rename = "kind")]
    pub definition_id: Id<CreatureDefinition>,
    /// The current faction.
    #[serde(rename = "side")]
    pub faction: Faction,
    /// The faction when no `Controlled` effect is active.
    #[serde(rename = "born")]
    pub original_faction: Faction,
    pub summoner: Option<ActorId>,
}

impl Identity {
    pub fn new(id: ActorId, definition: Id<CreatureDefinition>, faction: Faction) -> Self {
        Self { id, definition_id: definition, faction, original_faction: faction, summoner: None }
    }
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position(pub GridPosition);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health(pub i32);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mana(pub i32);

/// The stats of the creature's definition. They are not saved, so they always match the current content.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct BaseStats(pub Stats);

/// Earned progression, stored separately from `BaseStats`.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experience {
    pub xp: i32,
    pub level: i32,
    pub perks: Vec<Id<Perk>>,
}

/// Slot and item id pairs, sorted by slot id.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Equipment(pub Vec<(Id<Slot>, Id<Item>)>);

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ActiveEffects(pub Vec<ActiveEffect>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActiveEffect {
    pub effect: Id<StatusEffect>,
    pub turns_left: i32,
}

/// Carried items that are not equipped, and gold.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    pub stacks: Vec<ItemStack>,
    pub gold: i32,
}

/// An item is only a definition id. Per-instance data, such as `count`, is stored here.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemStack {
    pub item: Id<Item>,
    pub count: i32,
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NextActionTick(pub u64);

/// Marks the creature that the player controls.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Player;

impl CreatureBundle {
    /// Creates a creature at full health with its definition's `idle_behavior`. Each item of `equipment` goes into a
    /// free slot, or else into the inventory.
    pub fn new(content: &Content, identity: Identity, position: GridPosition, equipment: &[Id<Item>]) -> Self {
        let definition = &content[identity.definition_id];
        let mut creature = Self {
            identity,
            position: Position(position),
            health: Health(i32::MAX),
            mana: Mana(i32::MAX),
            base: BaseStats::default(),
            experience: Experience { xp: 0, level: 1, perks: Vec::new() },
            equipment: Equipment::default(),
            effects: ActiveEffects::default(),
            inventory: Inventory::default(),
            ability_state: AbilityState::default(),
            skills: Skills::default(),
            ai: AiState::new(definition.idle_behavior, position),
            morale: Morale::default(),
            next_action_tick: NextActionTick(0),
            stat_modifiers: StatModifiers::default(),
            saved_components: SavedComponents::default(),
        };
        for &item in equipment {
            match creature.equipment.find_free_slot(content, item) {
                Some(slot) => creature.equipment.insert(slot, item),
                None => creature.inventory.add(item, content[item].stack_size),
            }
        }
        if identity.faction == Faction::Ally && identity.summoner.is_none() {
            creature.ai.goal = AiGoal::AwaitRecruitment;
        }
        if identity.faction == Faction::Neutral {
            creature.ai.goal = AiGoal::Routine;
        }
        creature.sync_with_definition(content);
        creature
    }

    /// Creates a default creature of `definition_id`, for queries outside a game.
    pub fn from_definition(content: &Content, definition_id: Id<CreatureDefinition>, faction: Faction) -> Self {
        Self::new(
            content,
            Identity::new(ActorId(if faction == Faction::Hero { 1 } else { 2 }), definition_id, faction),
            GridPosition::default(),
            &content[definition_id].equipment,
        )
    }

    /// Restores health and mana, and clears status effects and cooldowns.
    pub fn into_rested(mut self, content: &Content) -> Self {
        self.health.0 = i32::MAX;
        self.mana.0 = i32::MAX;
        self.effects = ActiveEffects::default();
        self.ability_state.last_use_ticks.clear();
        self.sync_with_definition(content);
        self
    }

    /// Reloads `base` from the definition, and removes effects, equipment, health and mana that `content` disallows.
    pub fn sync_with_definition(&mut self, content: &Content) {
        let definition = &content[self.identity.definition_id];
        self.base = BaseStats(definition.stats);
        self.effects.0.retain(|active_effect| !definition.immunities.contains(&active_effect.effect));
        for (_, item) in self.equipment.0.extract_if(.., |&mut (slot, item)| !content.can_fit_slot(item, slot)) {
            self.inventory.add(item, 1);
        }
        self.identity.faction = self.as_actor(content).compute_current_faction();
        let stats = self.as_actor(content).stats;
        let (max_hp, max_mana) = (stats.get(Stat::MaxHp), stats.get(Stat::MaxMana));
        self.health.0 = self.health.0.min(max_hp);
        self.mana.0 = self.mana.0.min(max_mana);
    }

    /// Returns an `Actor` for a creature that is not spawned in a `World`.
    pub fn as_actor<'a>(&'a self, content: &'a Tables) -> Actor<'a> {
        Actor::new(content, self.as_components())
    }
}

/// A read-only view of a living creature's components.
#[derive(Clone, Copy)]
pub struct Actor<'a> {
    pub entity: Entity,
    pub identity: &'a Identity,
    pub position: GridPosition,
    pub mana: i32,
    pub stats: CreatureStats<'a>,
    pub inventory: &'a Inventory,
    pub ability_state: &'a AbilityState,
    pub skills: &'a Skills,
    pub ai: &'a AiState,
    pub next_action_tick: u64,
    pub saved_components: &'a SavedComponents,
}

impl std::ops::Deref for Actor<'_> {
    type Target = Identity;

    fn deref(&self) -> &Identity {
        self.identity
    }
}

impl<'a> Actor<'a> {
    #[inline(always)]
    pub(super) fn new(content: &'a Tables, components: CreatureComponentsItem<'a, '_>) -> Self {
        let row = &content[components.identity.definition_id];
        let stats = CreatureStats {
            content,
            definition: row,
            base: components.base,
            experience: components.experience,
            equipment: components.equipment,
            effects: components.effects,
            morale: components.morale,
            modifiers: components.stat_modifiers,
            hp: components.health.0,
        };
        let (entity, position, mana, next_action_tick) =
            (components.entity, components.position.0, components.mana.0, components.next_action_tick.0);
        let CreatureComponentsItem { identity, inventory, ability_state, skills, ai, saved_components, .. } =
            components;
        Self {
            entity,
            identity,
            position,
            mana,
            stats,
            inventory,
            ability_state,
            skills,
            ai,
            next_action_tick,
            saved_components,
        }
    }

    pub fn get_health(&self) -> i32 {
        self.stats.hp
    }

    pub fn get_max_hp(&self) -> i32 {
        self.stats.get(Stat::MaxHp)
    }

    pub fn get_definition(&self) -> &'a CreatureDefinition {
        self.stats.definition
    }

    pub fn to_creature(&self) -> CreatureBundle {
        CreatureBundle {
            identity: *self.identity,
            position: Position(self.position),
            health: Health(self.get_health()),
            mana: Mana(self.mana),
            base: *self.stats.base,
            experience: self.stats.experience.clone(),
            equipment: self.stats.equipment.clone(),
            effects: self.stats.effects.clone(),
            inventory: self.inventory.clone(),
            ability_state: self.ability_state.clone(),
            skills: self.skills.clone(),
            ai: *self.ai,
            morale: *self.stats.morale,
            next_action_tick: NextActionTick(self.next_action_tick),
            stat_modifiers: self.stats.modifiers.clone(),
            saved_components: self.saved_components.clone(),
        }
    }
}
