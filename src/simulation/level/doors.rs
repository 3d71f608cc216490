//! Opening, unlocking and lockpicking of doors and chests.

use bevy::prelude::*;

use crate::{
    content::{Content, Id, Tile},
    grid::GridPosition,
    simulation::{
        Action, ActionError, Actor, DamageCause, GameEvent, GameEventWriter, GameReader, GameplayRng,
        InteractionRequested, Inventory, ScriptInvocation, Simulate, SimulationSystems, SkillTests, TerrainWriter,
    },
};

impl GameReader<'_, '_> {
    /// Validates opening `tile` at `position`. A lock allows one lockpicking attempt, which precedes consuming a key.
    pub fn check_open(&self, actor: &Actor, position: GridPosition, tile: Id<Tile>) -> Result<Action, ActionError> {
        let Some(key) = self.content[tile].key else { return Ok(Action::Open(position)) };
        if actor.get_skill_chance(self.content.rules.skills.lockpicking) > 0
            && !self.level.jammed_locks.contains(&position)
        {
            Ok(Action::PickLock(position))
        } else {
            actor
                .check_item_in_inventory(key)
                .map(|()| Action::Open(position))
                .map_err(|_| ActionError::Locked(tile, key))
        }
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, open_doors.in_set(SimulationSystems::Interactions));
}

fn open_doors(
    mut interactions: MessageReader<InteractionRequested>,
    content: Res<Content>,
    mut inventories: Query<&mut Inventory>,
    mut skill_tests: SkillTests,
    mut terrain: TerrainWriter,
    mut rng: ResMut<GameplayRng>,
    mut events: GameEventWriter,
) -> Result {
    for &InteractionRequested { entity, action } in interactions.read() {
        let (Action::Open(position) | Action::PickLock(position)) = action else { continue };
        let tile = terrain.level.tiles[position];
        if matches!(action, Action::PickLock(_)) {
            let succeeded =
                skill_tests.roll(entity, (content.rules.skills.lockpicking, 0), None, &mut rng.0, &mut events)?;
            events.write_for(entity, |actor| GameEvent::LockPickAttempted { actor, succeeded });
            if !succeeded {
                terrain.level.jammed_locks.push(position);
                continue;
            }
        } else if let Some(key) = content[tile].key {
            inventories.get_mut(entity)?.add(key, -1);
            events.write_for(entity, |actor| GameEvent::Unlocked { actor, key });
        }
        terrain.set_tile(position, content[tile].opens_to.unwrap_or(tile));
        events.write_for(entity, |actor| GameEvent::Opened { actor, tile });
        if let Some(script) = &content[tile].on_open {
            terrain.scripts.write(
                ScriptInvocation::new(script.clone(), DamageCause::Tile(tile), position).into_trigger(Some(entity)),
            );
        }
    }
    Ok(())
}
