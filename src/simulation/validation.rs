//! Resolves an `Intent` to an `Action` in the current state, or returns an `ActionError`.
//! Validation is read-only, so previews can call it.

use bevy::prelude::Entity;

use super::{
    ActionError, Activation, Actor, ActorId, AiGoal, ArrivalPoint, DamageCause, Faction, GameReader, GameStatus,
    Intent, Order, Speaker, Trade, Transaction,
};
use crate::{
    content::{
        ControlEffect, Dialogue, Id, Item, LevelDefinition, Perk, Slot, StairDirection, StatusEffect, TargetKind,
    },
    grid::GridPosition,
};

/// A validated intent. It is copied often, so its size is limited to two machine words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Swaps positions with an ally on the destination tile.
    Step(GridPosition),
    Open(GridPosition),
    PickLock(GridPosition),
    Attack(Entity),
    Activate(Activation, GridPosition),
    /// Resolves the pending `Telegraph`.
    ReleaseTelegraph,
    /// This status effect blocks the intended action.
    Struggle(Id<StatusEffect>),
    Wait,
    /// An index into `Level::objects`.
    Take(usize),
    Drop(Id<Item>),
    Equip(Id<Slot>, Id<Item>),
    Unequip(Id<Slot>),
    Travel(Id<LevelDefinition>, ArrivalPoint),
    Talk(Id<Dialogue>, Speaker),
    Jump,
    Reply(usize),
    Transact(Transaction),
    EndDialogue,
    Apply(Id<Item>, GridPosition),
    ChoosePerk(Id<Perk>),
    Recruit(Entity),
    Revive(Entity),
    Order(ActorId, Order),
    /// The `ActorId` is the companion's.
    Trade(ActorId, Trade),
    /// Leaves the game by flight or surrender.
    Yield(DamageCause),
}

impl Action {
    /// Whether the action costs no time.
    pub fn is_free(self) -> bool {
        matches!(
            self,
            Action::ChoosePerk(_)
                | Action::Order(..)
                | Action::Talk(..)
                | Action::Reply(_)
                | Action::Transact(_)
                | Action::EndDialogue
        )
    }
}

impl GameReader<'_, '_> {
    #[inline(always)]
    pub fn validate_intent(&self, actor: &Actor, intent: Intent) -> Result<Action, ActionError> {
        if self.state.status != GameStatus::Playing {
            return Err(ActionError::GameOver);
        }
        let action = self.interpret_intent(actor, intent)?;
        if actor.stats.effects.0.is_empty() {
            return Ok(action);
        }
        let blocking_effect = match action {
            _ if action.is_free() => None,
            Action::Jump | Action::Step(_) | Action::Travel(..) => actor.find_immobilizing_effect(),
            _ => actor.find_control_effect(ControlEffect::Stunned),
        };
        Ok(blocking_effect.map_or(action, Action::Struggle))
    }

    #[inline(always)]
    fn interpret_intent(&self, actor: &Actor, intent: Intent) -> Result<Action, ActionError> {
        match intent {
            Intent::Move(direction) => self.check_move(actor, actor.position + direction),
            Intent::MoveOrSwap(direction) => match self.check_move(actor, actor.position + direction)? {
                Action::Talk(_, Speaker::Creature(_))
                    if self.level.is_open(self.content, actor.position + direction) =>
                {
                    self.check_swap(actor.position + direction)
                }
                other => Ok(other),
            },
            Intent::Jump(direction) if !self.get_tile(actor.position + direction).is_some_and(|tile| tile.chasm) => {
                Err(ActionError::NoChasm)
            }
            Intent::Jump(_) => self
                .content
                .get_adjacent_level(self.level.level_id, StairDirection::Down)
                .map(|_| Action::Jump)
                .ok_or(ActionError::NoLevelBelow),
            Intent::Talk(target) => self.check_talk(actor, target),
            Intent::Reply(index) => self.check_reply(index),
            Intent::Transact(transaction) => self.check_transaction(transaction).map(|_| Action::Transact(transaction)),
            Intent::EndDialogue => {
                self.state.dialogue.as_ref().map(|_| Action::EndDialogue).ok_or(ActionError::NoActiveDialogue)
            }
            Intent::ApplyItem(item, target) => self.check_apply_item(actor, item, target),
            Intent::Recall => self.check_recall(actor),
            Intent::Wait => Ok(Action::Wait),
            Intent::Attack(position) => self.check_attack(actor, position),
            Intent::Take => self.check_take(actor, None),
            Intent::TakeItem(item) => self.check_take(actor, Some(item)),
            Intent::Drop(item) => actor.check_can_give_up(item).map(|()| Action::Drop(item)),
            Intent::Equip(item) => self.check_equip(actor, actor, item).map(|slot| Action::Equip(slot, item)),
            Intent::Unequip(slot) => {
                let item = actor.stats.equipment.get(slot).ok_or(ActionError::SlotEmpty(slot))?;
                actor.check_inventory_space(item).map(|()| Action::Unequip(slot))
            }
            Intent::Activate(activation, target) => self.check_activation(actor, activation, target),
            Intent::Order(id, order) => self.check_order(actor, id, order),
            Intent::Trade(id, trade) => self.check_trade(actor, id, trade),
            Intent::UseStairs => {
                let stair_direction =
                    self.get_tile(actor.position).and_then(|tile| tile.stair_direction).ok_or(ActionError::NoStairs)?;
                let level = self
                    .content
                    .get_adjacent_level(self.level.level_id, stair_direction)
                    .ok_or(ActionError::NoStairs)?;
                let return_level = self.content.get_adjacent_level(
                    level,
                    if stair_direction == StairDirection::Up { StairDirection::Down } else { StairDirection::Up },
                );
                Ok(Action::Travel(
                    level,
                    if return_level == Some(self.level.level_id) {
                        ArrivalPoint::Stairs(stair_direction)
                    } else {
                        ArrivalPoint::Resume
                    },
                ))
            }
            Intent::ChoosePerk(perk) => match self.list_offered_perks(actor) {
                offered_perks if offered_perks.is_empty() => Err(ActionError::NoPendingPerkChoice),
                offered_perks if offered_perks.contains(&perk) => Ok(Action::ChoosePerk(perk)),
                _ => Err(ActionError::PerkNotOffered(perk)),
            },
        }
    }

    #[inline(always)]
    fn check_move(&self, actor: &Actor, destination: GridPosition) -> Result<Action, ActionError> {
        let tile = self.level.tiles.get(destination).ok_or(ActionError::EdgeOfMap)?;
        let other = self.get_actor_at(destination);
        if actor.faction == Faction::Hero
            && other.map_or(!self.content[tile].is_passable(), |other| !other.is_in_party())
        {
            if other.is_none()
                && let Some(item) = self.find_applicable_item(actor, destination)
            {
                return Ok(Action::Apply(item, destination));
            }
            if let Ok(action) = self.check_talk(actor, destination) {
                return Ok(action);
            }
        }
        match other {
            Some(other) if self.can_step_over(actor, &other) => Ok(Action::Step(destination)),
            Some(other) if other.faction.is_hostile_to(actor.faction) => Ok(Action::Attack(other.entity)),
            Some(other) if other.ai.goal == AiGoal::AwaitRecruitment => Ok(Action::Recruit(other.entity)),
            Some(other) if other.ai.goal == AiGoal::Downed => Ok(Action::Revive(other.entity)),
            None if self.content[tile].opens_to.is_some() => self.check_open(actor, destination, tile),
            _ if !self.content[tile].is_open() => Err(ActionError::Blocked(tile)),
            Some(_) => self.check_swap(destination),
            None => Ok(Action::Step(destination)),
        }
    }

    /// Rejects a swap with a creature under `ControlEffect::Held`.
    fn check_swap(&self, destination: GridPosition) -> Result<Action, ActionError> {
        if let Some(other) = self.get_actor_at(destination)
            && let Some(effect) = other.find_control_effect(ControlEffect::Held)
        {
            return Err(ActionError::Immobilized(other.definition_id, effect));
        }
        Ok(Action::Step(destination))
    }

    /// Returns the same error for every unseen `target`, so that the error leaks no hidden information.
    #[inline]
    pub(super) fn check_visible(&self, actor: &Actor, target: GridPosition) -> Result<(), ActionError> {
        (self.level.tiles.contains(target) && self.can_see(actor.position, target)).ok_or(ActionError::NotVisible)
    }

    /// Checks that `position` is open and unoccupied.
    pub fn check_vacant(&self, position: GridPosition) -> Result<(), ActionError> {
        match self.level.tiles.get(position).ok_or(ActionError::EdgeOfMap)? {
            tile if !self.content[tile].is_open() => Err(ActionError::Blocked(tile)),
            _ if self.spatial_index.get_occupant(position).is_some() => Err(ActionError::Occupied),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn check_attack(&self, actor: &Actor, target: GridPosition) -> Result<Action, ActionError> {
        self.check_visible(actor, target)?;
        if actor.position.chebyshev_distance(target) > 1 {
            let range = actor.get_weapon().range;
            if actor.position.chebyshev_distance(target) > range {
                return Err(ActionError::OutOfRange(range));
            }
            if !self.level.has_line_of_fire(self.content, actor.position, target) {
                return Err(ActionError::NoLineOfFire);
            }
        }
        match self.spatial_index.get_occupant(target) {
            Some(occupant) if target != actor.position => Ok(Action::Attack(occupant)),
            _ => Err(ActionError::NoTarget(TargetKind::Enemy)),
        }
    }

    /// Selects `chosen_item`, or if it is `None`, the topmost item that fits in the inventory.
    fn check_take(&self, actor: &Actor, chosen_item: Option<Id<Item>>) -> Result<Action, ActionError> {
        let mut error = ActionError::NothingToTake;
        for (index, stack) in self
            .level
            .iter_items_at(actor.position)
            .rev()
            .filter(|(_, stack)| chosen_item.is_none_or(|item| item == stack.item))
        {
            match actor.check_inventory_space(stack.item) {
                Err(capacity_error) => error = capacity_error,
                Ok(()) => return Ok(Action::Take(index)),
            }
        }
        Err(error)
    }

    /// Returns the slot in which `wearer` would equip `item` from `owner`, who receives the replaced item.
    pub(super) fn check_equip(&self, owner: &Actor, wearer: &Actor, item: Id<Item>) -> Result<Id<Slot>, ActionError> {
        if owner.id == wearer.id { owner.check_item_in_inventory(item) } else { owner.check_can_give_up(item) }?;
        let equipment = wearer.stats.equipment;
        let slot = equipment.find_best_slot(self.content, item).ok_or(ActionError::NotEquippable(item))?;
        if let Some(replaced) = equipment.get(slot)
            && owner.inventory.count(item) > 1
        {
            owner.check_inventory_space(replaced)?;
        }
        Ok(slot)
    }
}
