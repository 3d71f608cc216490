//! Debug commands for content authors. They take no game time.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Ability, Content, CreatureDefinition, Id, Item, LevelDefinition, StatusEffect},
    grid::GridPosition,
    simulation::{
        self, AbilityRequested, ActionError, ActorId, ArrivalPoint, DamageCause, DamageRequested, DamageSource,
        GameReader, GameState, GameStatus, HealRequested, ItemStack, Level, SpawnReason, SpawnRequested,
        StatusEffectRequested, items::InventoryWriter,
    },
};

/// An `Option<ActorId>` of `None` targets the hero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum DebugCommand {
    #[serde(rename = "Give")]
    GiveItem(Id<Item>),
    #[serde(rename = "Learn")]
    LearnAbility(Id<Ability>),
    #[serde(rename = "Buff")]
    ApplyStatusEffect(Id<StatusEffect>, Option<ActorId>),
    Heal(Option<ActorId>),
    #[serde(rename = "Hurt")]
    Damage(i32, Option<ActorId>),
    Spawn(Id<CreatureDefinition>, GridPosition),
    #[serde(rename = "Goto")]
    GoToLevel(Id<LevelDefinition>),
    /// Reveals the tiles, ground objects and traps of the current level.
    #[serde(rename = "Reveal")]
    RevealLevel,
    /// Regenerates the current level from the loaded content.
    #[serde(rename = "Rebuild")]
    RebuildLevel,
    /// Sets `GameState::is_practice` and changes nothing else.
    #[serde(rename = "Peek")]
    MarkPractice,
}

impl DebugCommand {
    /// Returns the entity that the command targets.
    pub(super) fn validate(self, game: &GameReader) -> Result<Entity, ActionError> {
        if game.state.status != GameStatus::Playing && self != Self::MarkPractice {
            return Err(ActionError::GameOver);
        }
        let target = match self {
            Self::ApplyStatusEffect(_, Some(id)) | Self::Heal(Some(id)) | Self::Damage(_, Some(id)) => {
                game.find_actor(id).ok_or(ActionError::NoSuchCreature(id))?
            }
            _ => game.get_hero(),
        };
        match self {
            Self::GiveItem(item) => target.check_inventory_space(item)?,
            Self::ApplyStatusEffect(effect, _) if target.get_definition().immunities.contains(&effect) => {
                return Err(ActionError::Immune(target.definition_id, effect));
            }
            Self::Spawn(_, position) => game.check_vacant(position)?,
            _ => {}
        }
        Ok(target.entity)
    }

    pub(super) fn apply(self, world: &mut World, target: Entity) {
        match self {
            Self::GoToLevel(level) => simulation::travel_to_level(world, level, ArrivalPoint::Entry),
            Self::RebuildLevel => simulation::regenerate_level(world),
            _ => {
                world.run_system_cached(simulation::reset_death_protection).expect("a game is running");
                world.run_system_cached_with(apply_debug_command, (self, target)).expect("a game is running");
            }
        }
        world.resource_mut::<GameState>().is_practice = true;
        simulation::run_until_player_turn(world);
    }
}

fn apply_debug_command(
    In((command, entity)): In<(DebugCommand, Entity)>,
    content: Res<Content>,
    mut level: ResMut<Level>,
    mut inventories: InventoryWriter,
    mut commands: Commands,
) {
    match command {
        DebugCommand::GiveItem(item) => {
            inventories
                .give_item(entity, ItemStack { item, count: content[item].stack_size })
                .expect("the target was validated");
        }
        DebugCommand::LearnAbility(ability) => {
            commands.write_message(AbilityRequested { entity, ability });
        }
        DebugCommand::ApplyStatusEffect(effect, _) => {
            commands.write_message(StatusEffectRequested { entity, effect, potency: 100 });
        }
        DebugCommand::Heal(_) => {
            commands.write_message(HealRequested { entity, hp: i32::MAX, mana: i32::MAX, is_silent: false });
        }
        DebugCommand::Damage(amount, _) => {
            let source = DamageSource { is_telegraphed: true, ..DamageCause::DebugCommand.into() };
            commands.write_message(DamageRequested { target: entity, amount, source, is_attack: false });
        }
        DebugCommand::Spawn(definition_id, origin) => {
            commands.write_message(SpawnRequested {
                definition_id,
                count: 1,
                origin,
                reason: SpawnReason::DebugCommand,
            });
        }
        DebugCommand::RevealLevel => level.reveal_all(&content),
        DebugCommand::GoToLevel(_) | DebugCommand::RebuildLevel | DebugCommand::MarkPractice => {}
    }
}
