//! A history of recent snapshots, so that a content author can retry a fight.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::{Game, Snapshot, StateReplaced};
use crate::{
    content::{Content, Diagnostic},
    simulation::{Faction, GameReader, GameplayRng},
};

const MAX_SNAPSHOTS: usize = 100;

/// While this resource exists, a snapshot is stored before each command.
#[derive(Resource, Default)]
pub struct RewindHistory {
    snapshots: VecDeque<Snapshot>,
    /// The snapshot from the start of the last fight, when an enemy became visible.
    fight_start: Option<Snapshot>,
    /// The number of commands since an enemy was last visible. `None` if none has been.
    commands_since_combat: Option<u32>,
}

#[derive(Debug, thiserror::Error)]
pub enum RewindError {
    #[error("There has been no fight to try again. `rewind N` goes back N commands.")]
    NoFight,
    #[error("Only {0} commands are remembered.")]
    OutOfRange(usize),
    #[error("{0}")]
    Content(Diagnostic),
}

impl RewindHistory {
    /// A fight ends when no enemy has been visible for more than this number of commands.
    const COMBAT_TIMEOUT_COMMANDS: u32 = 5;

    pub(super) fn record_snapshot(world: &mut World) {
        if !world.contains_resource::<Self>() {
            return;
        }
        let is_enemy_visible = |game: &GameReader| {
            game.factions
                .get_enemies(Faction::Hero)
                .iter()
                .any(|&(_, enemy)| game.field_of_view.is_visible(game.get_actor(enemy).position))
        };
        let (is_in_combat, snapshot) = (world.read_game(is_enemy_visible), world.capture_snapshot());
        let mut history = world.resource_mut::<Self>();
        if is_in_combat
            && history.commands_since_combat.is_none_or(|idle_count| {
                idle_count > Self::COMBAT_TIMEOUT_COMMANDS
                    || history
                        .snapshots
                        .back()
                        .is_some_and(|last_snapshot| last_snapshot.get_level_key() != snapshot.get_level_key())
            })
        {
            history.fight_start = Some(snapshot.clone());
        }
        history.commands_since_combat = if is_in_combat {
            Some(0)
        } else {
            history.commands_since_combat.map(|idle_count| idle_count.saturating_add(1))
        };
        history.snapshots.push_back(snapshot);
        if history.snapshots.len() > MAX_SNAPSHOTS {
            history.snapshots.pop_front();
        }
    }

    /// Undoes `command_count` commands or, if it is `None`, returns to the start of the last fight. The current content
    /// and RNG state are kept, so that the same commands can have different results.
    pub fn rewind(world: &mut World, command_count: Option<usize>) -> Result<(), RewindError> {
        let (content, rng) = (world.resource::<Content>().clone(), world.resource::<GameplayRng>().clone());
        let history = world.get_resource_or_init::<Self>().into_inner();
        let snapshot_count = history.snapshots.len();
        let target_index = match command_count {
            None => None,
            Some(count) if (1..=snapshot_count).contains(&count) => Some(snapshot_count - count),
            Some(_) => return Err(RewindError::OutOfRange(snapshot_count)),
        };
        let stored_snapshot = target_index
            .map_or(history.fight_start.as_ref(), |target_index| history.snapshots.get(target_index))
            .ok_or(RewindError::NoFight)?;
        let mut restored_snapshot = stored_snapshot.migrate_to_content(content).map_err(RewindError::Content)?;
        // A creature at full health stays at full health under its new definition.
        for old_creature in stored_snapshot.state.current_level.creatures.iter().filter(|old_creature| {
            old_creature.health.0 == old_creature.as_actor(&stored_snapshot.content).get_max_hp()
        }) {
            if let Some(new_creature) = restored_snapshot
                .state
                .current_level
                .creatures
                .iter_mut()
                .find(|new_creature| new_creature.identity.id == old_creature.identity.id)
            {
                let mut updated_creature = new_creature.clone();
                updated_creature.sync_with_definition(&restored_snapshot.content);
                new_creature.health.0 =
                    new_creature.health.0.max(updated_creature.as_actor(&restored_snapshot.content).get_max_hp());
            }
        }
        history.snapshots.truncate(target_index.unwrap_or(0));
        history.commands_since_combat = target_index.is_none().then_some(0);
        restored_snapshot.state.rng = rng;
        restored_snapshot.state.game_state.is_practice = true;
        world.restore_snapshot(restored_snapshot);
        world.trigger(StateReplaced);
        world.flush();
        Ok(())
    }
}
