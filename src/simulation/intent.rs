//! Action requests and their validation errors.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Activation, ActorId, Order, OrderRejection, Trade, Transaction};
use crate::{
    content::{Ability, Condition, CreatureDefinition, Id, Item, Perk, Skill, Slot, StatusEffect, TargetKind, Tile},
    grid::{Direction, GridPosition},
};

/// An action request. Keyboard, mouse, console, bot, replay and AI input are all converted to this type.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Intent {
    /// If the tile is blocked: attacks an enemy, opens a door, or swaps with, talks to, recruits or revives an ally.
    Move(Direction),
    Wait,
    /// Attacks the occupant of a tile within the weapon's range.
    Attack(GridPosition),
    Take,
    /// Takes this item from the actor's tile, regardless of its index in the pile.
    TakeItem(Id<Item>),
    Drop(Id<Item>),
    Equip(Id<Item>),
    #[serde(rename = "Remove")]
    Unequip(Id<Slot>),
    /// The position is the target, if the activation requires one.
    #[serde(rename = "Perform")]
    Activate(Activation, Option<GridPosition>),
    #[serde(rename = "Stairs")]
    UseStairs,
    #[serde(rename = "Choose")]
    ChoosePerk(Id<Perk>),
    /// Costs no time.
    Order(ActorId, Order),
    Trade(ActorId, Trade),
    /// Like `Move`, but swaps positions with a creature instead of starting its dialogue.
    #[serde(rename = "Pass")]
    MoveOrSwap(Direction),
    /// Jumps into a chasm, to the level below.
    Jump(Direction),
    /// Starts the dialogue of the creature or tile at this position. Costs no time.
    Talk(GridPosition),
    /// A zero-based index into the available replies.
    Reply(usize),
    #[serde(rename = "Deal")]
    Transact(Transaction),
    #[serde(rename = "EndTalk")]
    EndDialogue,
    /// Uses an item on a tile adjacent to the hero.
    #[serde(rename = "Apply")]
    ApplyItem(Id<Item>, GridPosition),
    /// Travels from the dungeon to the home level, or from there back to `GameState::return_location`.
    #[serde(rename = "Home")]
    Recall,
}

/// The reason that an intent was rejected. A rejected intent costs no time and draws no random numbers.
#[derive(Clone, Debug, PartialEq)]
pub enum ActionError {
    GameOver,
    EdgeOfMap,
    Blocked(Id<Tile>),
    Locked(Id<Tile>, Id<Item>),
    NotVisible,
    NeedsTarget,
    NoTarget(TargetKind),
    OutOfRange(i32),
    NoLineOfFire,
    NothingToTake,
    InventoryFull(i32),
    NotCarried(Id<Item>),
    NotEquippable(Id<Item>),
    NotUsable(Activation),
    AbilityNotKnown(Id<Ability>),
    /// The remaining cooldown, in turns.
    OnCooldown(u64),
    AlreadyUsedOnLevel,
    /// The amount of mana missing.
    NeedsMana(i32),
    NeedsGold(i32),
    NeedsWeapon(Arc<str>),
    HealthTooHigh(i32),
    /// An error message defined in content.
    Custom(Arc<str>),
    NotACompanion,
    OrderRejected(Id<CreatureDefinition>, OrderRejection),
    NotOwned(Id<CreatureDefinition>, Id<Item>),
    /// The target is mindless, or the effect is verbal and the target cannot speak.
    ImmuneToMorale(Id<CreatureDefinition>),
    TooManySummons,
    SkillKnown(Id<Skill>),
    TooManySkills(i32),
    SlotEmpty(Id<Slot>),
    NoStairs,
    NoPendingPerkChoice,
    PerkNotOffered(Id<Perk>),
    NoSuchCreature(ActorId),
    Occupied,
    Immobilized(Id<CreatureDefinition>, Id<StatusEffect>),
    Immune(Id<CreatureDefinition>, Id<StatusEffect>),
    /// The item and the count missing.
    NeedsItems(Id<Item>, i32),
    /// A failed story condition that has no dedicated variant.
    ConditionNotMet(Condition),
    QuestItem(Id<Item>),
    NoDialogueTarget,
    NoActiveDialogue,
    NoSuchReply(usize),
    NoShop,
    NoChest,
    NotForSale(Id<Item>),
    NotSellable(Id<Item>),
    NotStored(Id<Item>),
    NoEffect,
    NoChasm,
    NoReturnPath,
    NoLevelBelow,
    NoHome,
    NoReturnLocation,
    EnemiesNearby,
}
