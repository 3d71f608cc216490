//! Forced movement: knockback, falls, leaps and teleports.

use bevy::prelude::*;
use rand::seq::IndexedRandom;

use crate::{
    content::{StairDirection, Tables},
    grid::{DistanceMap, GridPosition},
    simulation::{
        Action, Actor, DamageCause, DamageRequested, DamageSource, DeathRequested, FactionIndex, FallRequested,
        GameEvent, GameEventWriter, GameReader, GameplayRng, InteractionRequested, KnockbackRequested, Level,
        MoveRequested, PendingLevelExit, Simulate, SimulationSystems, SpatialIndex, TeleportRequested,
        level::LevelExit, scripting::ScriptQueue,
    },
};

/// The outcome and final position of a knockback.
pub(super) enum KnockbackResult {
    Moved(GridPosition),
    Collided(GridPosition),
    /// Fell into a chasm from this position.
    Fell(GridPosition),
}

/// Traces a knockback of `victim` away from `origin`, stopping before the first tile for which `is_known` is false.
pub(super) fn compute_knockback(
    content: &Tables,
    level: &Level,
    spatial_index: &SpatialIndex,
    victim: &Actor,
    origin: GridPosition,
    distance: i32,
    is_known: impl Fn(GridPosition) -> bool,
) -> Option<KnockbackResult> {
    if victim.get_definition().heavy {
        return None;
    }
    let direction = origin.find_nearest_direction(victim.position)?;
    // Knockback stops at the chasm edge for companions, and for the hero if there is no level below.
    let can_fall = if victim.ai.is_player_controlled() {
        content.get_adjacent_level(level.level_id, StairDirection::Down).is_some()
    } else {
        !victim.is_companion()
    };
    let (mut position, mut remaining_steps) = (victim.position, distance);
    while remaining_steps > 0 || level.get_tile(content, position).is_some_and(|tile| tile.slippery) {
        match level.get_tile(content, position + direction) {
            Some(_) if !is_known(position + direction) => break,
            Some(tile) if tile.chasm && (victim.get_definition().flies || !can_fall) => break,
            Some(tile) if tile.chasm => return Some(KnockbackResult::Fell(position)),
            Some(tile) if tile.is_open() && spatial_index.get_occupant(position + direction).is_none() => {
                position = position + direction;
                remaining_steps -= 1;
            }
            _ => return Some(KnockbackResult::Collided(position)),
        }
    }
    Some(KnockbackResult::Moved(position))
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            jump_into_chasms.in_set(SimulationSystems::Interactions),
            (apply_knockback, teleport_creatures, fall_into_chasms).chain().in_set(SimulationSystems::ForcedMovement),
        ),
    );
}

fn apply_knockback(
    mut requests: MessageReader<KnockbackRequested>,
    game: GameReader,
    mut events: GameEventWriter,
    mut moves: MessageWriter<MoveRequested>,
    mut damage_requests: MessageWriter<DamageRequested>,
    mut falls: MessageWriter<FallRequested>,
) {
    for &KnockbackRequested { entity, origin, distance, attacker } in requests.read() {
        let victim = game.get_actor(entity);
        if victim.get_health() == 0 {
            continue;
        }
        if victim.get_definition().heavy {
            events.write_for(entity, |actor| GameEvent::KnockbackResisted { actor });
        }
        let Some(result) =
            compute_knockback(game.content, game.level, game.spatial_index, &victim, origin, distance, |_| true)
        else {
            continue;
        };
        let (KnockbackResult::Moved(destination)
        | KnockbackResult::Collided(destination)
        | KnockbackResult::Fell(destination)) = result;
        if destination != victim.position {
            events.write_for(entity, |actor| GameEvent::Pushed { actor });
            moves.write(MoveRequested { entity, destination, is_approximate: false });
        }
        match result {
            KnockbackResult::Moved(_) => {}
            KnockbackResult::Collided(_) => {
                let source = DamageSource { attacker, ..DamageCause::Collision.into() };
                let amount = game.content.rules.tactics.collision_damage;
                damage_requests.write(DamageRequested { target: entity, amount, source, is_attack: false });
            }
            KnockbackResult::Fell(_) => {
                falls.write(FallRequested { entity });
            }
        }
    }
}

/// The destination is among the farthest two thirds of the tiles that the creature could walk to.
fn teleport_creatures(
    mut requests: MessageReader<TeleportRequested>,
    game: GameReader,
    mut queue: ResMut<ScriptQueue>,
    mut rng: ResMut<GameplayRng>,
    mut events: GameEventWriter,
    mut moves: MessageWriter<MoveRequested>,
) {
    for &TeleportRequested { entity } in
        requests.read().filter(|request| game.get_actor(request.entity).get_health() > 0)
    {
        let mut distance_map = DistanceMap::new(game.level.tiles.size(), game.get_actor(entity).position);
        let reachable = distance_map.list_reachable(|position| game.level.is_passable(game.content, position));
        queue.covered_tile_count += reachable.len();
        let mut candidates = reachable[reachable.len() / 3..].to_vec();
        candidates.retain(|&position| game.spatial_index.is_vacant(game.content, game.level, position));
        if let Some(&destination) = candidates.choose(&mut rng.0) {
            events.write_for(entity, |actor| GameEvent::Teleported { actor });
            moves.write(MoveRequested { entity, destination, is_approximate: false });
        }
    }
}

fn jump_into_chasms(mut interactions: MessageReader<InteractionRequested>, mut falls: MessageWriter<FallRequested>) {
    for interaction in interactions.read().filter(|interaction| interaction.action == Action::Jump) {
        falls.write(FallRequested { entity: interaction.entity });
    }
}

/// The player lands on the level below. Any other creature dies.
fn fall_into_chasms(
    mut falls: MessageReader<FallRequested>,
    factions: Res<FactionIndex>,
    mut level_exit: ResMut<PendingLevelExit>,
    mut events: GameEventWriter,
    mut deaths: MessageWriter<DeathRequested>,
) {
    for &FallRequested { entity } in falls.read() {
        events.write_for(entity, |actor| GameEvent::Fell { actor });
        if factions.player == Some(entity) {
            level_exit.0 = Some(LevelExit::Fall);
        } else {
            deaths.write(DeathRequested { entity, cause: DamageCause::Fall });
        }
    }
}
