//! Removes creatures that die, flee, surrender or leave.

use bevy::prelude::*;

use crate::{
    content::{BarkTrigger, Content},
    simulation::{
        Action, BarkRequested, DamageCause, DeathRequested, Died, Faction, FactionIndex, GameEvent, GameEventWriter,
        GameState, GameStatus, Health, Identity, InteractionRequested, Player, Simulate, SimulationSystems,
        SpatialIndex, TurnQueue,
    },
};

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            handle_yield_actions.in_set(SimulationSystems::Interactions),
            kill_creatures.in_set(SimulationSystems::Death),
            despawn_dead.in_set(SimulationSystems::Despawning),
        ),
    );
}

/// The player's death ends the game, and leaves the hero on the level.
fn kill_creatures(
    mut requests: MessageReader<DeathRequested>,
    content: Res<Content>,
    mut creatures: Query<(&Identity, &mut Health, Has<Player>)>,
    mut state: ResMut<GameState>,
    mut factions: ResMut<FactionIndex>,
    mut spatial_index: ResMut<SpatialIndex>,
    mut turn_queue: ResMut<TurnQueue>,
    mut events: GameEventWriter,
    mut deaths: MessageWriter<Died>,
) -> Result {
    for &DeathRequested { entity, cause } in requests.read() {
        let (identity, mut health, is_player) = creatures.get_mut(entity)?;
        if !health.set_if_neq(Health(0)) {
            continue;
        }
        let actor = events.snapshot_actor(entity);
        let is_rewarded = factions.hero.is_some()
            && identity.original_faction == Faction::Enemy
            && identity.summoner.is_none()
            && cause != DamageCause::Departure;
        let xp = is_rewarded.then_some(content[identity.definition_id].xp);
        events.write(GameEvent::Died { actor, xp: xp.unwrap_or(0), cause });
        if is_player {
            state.status = GameStatus::Dead(cause);
        } else {
            factions.remove(entity, identity.faction);
            spatial_index.set_occupant(actor.position, None);
            turn_queue.remove(entity);
            deaths.write(Died { entity, actor, cause, xp });
        }
    }
    Ok(())
}

fn despawn_dead(mut deaths: MessageReader<Died>, mut commands: Commands) {
    for death in deaths.read() {
        commands.entity(death.entity).despawn();
    }
}

fn handle_yield_actions(
    mut interactions: MessageReader<InteractionRequested>,
    mut barks: MessageWriter<BarkRequested>,
    mut deaths: MessageWriter<DeathRequested>,
) {
    for &InteractionRequested { entity, action } in interactions.read() {
        let Action::Yield(cause) = action else { continue };
        if cause == DamageCause::Surrender {
            barks.write(BarkRequested { entity, trigger: BarkTrigger::Surrender });
        }
        deaths.write(DeathRequested { entity, cause });
    }
}
