//! Game events, in order of occurrence. Each event holds a snapshot of its data, because its creatures may move
//! or die before it is displayed.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Activation, ActorId, Faction, ItemStack, Order, Speaker, Transaction,
    combat::{AttackRolls, HitResult},
};
use crate::{
    content::{
        Ability, BarkTrigger, Cloud, CreatureDefinition, Id, Item, LevelDefinition, Perk, Quest, Skill, StatusEffect,
        Tile, Trap,
    },
    grid::GridPosition,
    simulation::{FieldOfView, Identity},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ActorSnapshot {
    pub id: ActorId,
    pub definition_id: Id<CreatureDefinition>,
    pub faction: Faction,
    pub position: GridPosition,
    /// Whether the actor was visible to the hero.
    pub is_visible: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum DamageCause {
    Creature(Id<CreatureDefinition>),
    Ability(Id<Ability>),
    Item(Id<Item>),
    Effect(Id<StatusEffect>),
    Perk(Id<Perk>),
    Trap(Id<Trap>),
    Cloud(Id<Cloud>),
    Tile(Id<Tile>),
    Collision,
    Fall,
    Flight,
    Surrender,
    /// A summon was dismissed.
    Dismissal,
    /// A story effect removed the creature.
    Departure,
    /// A map event or a dialogue.
    #[serde(rename = "Event")]
    StoryEvent,
    #[serde(rename = "Design")]
    DebugCommand,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GameEvent {
    Opened {
        actor: ActorSnapshot,
        tile: Id<Tile>,
    },
    Unlocked {
        actor: ActorSnapshot,
        key: Id<Item>,
    },
    LockPickAttempted {
        actor: ActorSnapshot,
        succeeded: bool,
    },
    Attacked {
        attacker: ActorSnapshot,
        target: ActorSnapshot,
        hit_result: HitResult,
        is_ambush: bool,
        rolls: AttackRolls,
    },
    Activated {
        actor: ActorSnapshot,
        activation: Activation,
    },
    Telegraphed {
        actor: ActorSnapshot,
        ability: Id<Ability>,
    },
    /// `sprite` is an index into the content's sprites.
    ProjectileFired {
        from: GridPosition,
        to: GridPosition,
        sprite: usize,
        is_beam: bool,
    },
    AreaEffectShown {
        position: GridPosition,
        sprite: usize,
    },
    Message(Arc<str>),
    /// `turn` selects the bark line.
    Barked {
        actor: ActorSnapshot,
        trigger: BarkTrigger,
        turn: u64,
    },
    Wavered {
        actor: ActorSnapshot,
    },
    Fled {
        actor: ActorSnapshot,
    },
    Rallied {
        actor: ActorSnapshot,
    },
    Joined {
        actor: ActorSnapshot,
    },
    OrderGiven {
        actor: ActorSnapshot,
        order: Order,
    },
    ItemTransferred {
        actor: ActorSnapshot,
        recipient: ActorSnapshot,
        stack: ItemStack,
    },
    Downed {
        actor: ActorSnapshot,
        /// Whether the actor was already revived in this fight.
        is_repeat: bool,
    },
    Revived {
        actor: ActorSnapshot,
        helper: Option<ActorSnapshot>,
    },
    KnockbackResisted {
        actor: ActorSnapshot,
    },
    Pushed {
        actor: ActorSnapshot,
    },
    Fell {
        actor: ActorSnapshot,
    },
    Teleported {
        actor: ActorSnapshot,
    },
    Stumbled {
        actor: ActorSnapshot,
    },
    Struggled {
        actor: ActorSnapshot,
        effect: Id<StatusEffect>,
    },
    Immune {
        actor: ActorSnapshot,
        effect: Id<StatusEffect>,
    },
    TrapTriggered {
        actor: ActorSnapshot,
        trap: Id<Trap>,
    },
    TrapFound {
        position: GridPosition,
        trap: Id<Trap>,
        xp: i32,
    },
    AbilityLearned {
        actor: ActorSnapshot,
        ability: Id<Ability>,
    },
    SkillLearned {
        actor: ActorSnapshot,
        skill: Id<Skill>,
    },
    SkillIncreased {
        skill: Id<Skill>,
        level: i32,
    },
    /// Damage from a source other than a weapon attack.
    Damaged {
        actor: ActorSnapshot,
        amount: i32,
        cause: DamageCause,
    },
    /// Death protection left the hero with 1 health.
    DeathPrevented {
        actor: ActorSnapshot,
    },
    Restored {
        actor: ActorSnapshot,
        hp: i32,
        mana: i32,
    },
    /// Also emitted for nonlethal removal, such as flight or surrender, as indicated by `cause`.
    Died {
        actor: ActorSnapshot,
        xp: i32,
        cause: DamageCause,
    },
    Alerted {
        actor: ActorSnapshot,
    },
    TargetLost {
        actor: ActorSnapshot,
    },
    EffectStarted {
        actor: ActorSnapshot,
        effect: Id<StatusEffect>,
    },
    EffectEnded {
        actor: ActorSnapshot,
        effect: Id<StatusEffect>,
    },
    ItemGained {
        actor: ActorSnapshot,
        stack: ItemStack,
    },
    GoldGained {
        actor: ActorSnapshot,
        amount: i32,
    },
    ItemDropped {
        actor: ActorSnapshot,
        item: Id<Item>,
    },
    SteppedOnItem {
        actor: ActorSnapshot,
        stack: ItemStack,
    },
    Equipped {
        actor: ActorSnapshot,
        item: Id<Item>,
    },
    Unequipped {
        actor: ActorSnapshot,
        item: Id<Item>,
    },

    LevelUp {
        actor: ActorSnapshot,
        level: i32,
    },
    PerkChosen {
        actor: ActorSnapshot,
        perk: Id<Perk>,
    },
    Spawned {
        actor: ActorSnapshot,
    },
    LevelEntered {
        level: Id<LevelDefinition>,
        is_first_visit: bool,
    },
    DialogueNodeEntered {
        speaker: Speaker,
        text: Arc<str>,
    },
    Replied(Arc<str>),
    SkillTested {
        skill: Id<Skill>,
        chance: i32,
        passed: bool,
    },
    TransactionCompleted {
        transaction: Transaction,
        count: i32,
        gold: i32,
    },
    ItemApplied {
        item: Id<Item>,
        tile: Id<Tile>,
    },
    ExperienceAwarded {
        xp: i32,
    },
    TurnedHostile {
        actor: ActorSnapshot,
    },
    /// `stage` is an index into the quest's stages.
    QuestProgressed {
        quest: Id<Quest>,
        stage: usize,
    },
    /// In gentle mode, the hero was returned home instead of dying.
    Rescued {
        gold: i32,
    },
    Won,
}

impl ActorSnapshot {
    pub fn new(identity: &Identity, position: GridPosition, field_of_view: &FieldOfView) -> Self {
        let Identity { id, definition_id, faction, .. } = *identity;
        Self { id, definition_id, faction, position, is_visible: field_of_view.is_visible(position) }
    }
}

impl DamageCause {
    /// Whether a creature that is removed for this cause is dead, and has not merely left.
    pub fn is_death(self) -> bool {
        !matches!(self, Self::Dismissal | Self::Departure | Self::Flight | Self::Surrender)
    }

    pub fn leaves_corpse(self) -> bool {
        self.is_death() && self != Self::Fall
    }
}

/// The events that no client has taken yet, in order.
#[derive(Resource, Default)]
pub struct GameEvents {
    events: Vec<GameEvent>,
    /// Whether anything has happened since the quests were last updated.
    is_dirty: bool,
}

impl GameEvents {
    pub fn push(&mut self, event: GameEvent) {
        self.events.push(event);
        self.is_dirty = true;
    }

    pub fn drain(&mut self) -> impl Iterator<Item = GameEvent> {
        self.events.drain(..)
    }

    pub fn clear(&mut self) {
        self.events.clear();
    }

    pub(super) fn mark_dirty(&mut self) {
        self.is_dirty = true;
    }

    pub(super) fn take_dirty_flag(&mut self) -> bool {
        std::mem::take(&mut self.is_dirty)
    }
}
