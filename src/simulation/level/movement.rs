//! Changes the positions of creatures.

use bevy::prelude::*;

use crate::{
    content::Content,
    grid::DistanceMap,
    simulation::{
        AbilityState, Health, Level, MoveRequested, Moved, PendingMapTriggers, Player, Position, Simulate,
        SimulationSystems, SpatialIndex,
    },
};

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, move_creatures.in_set(SimulationSystems::Movement));
}

/// Any move cancels a telegraph.
fn move_creatures(
    mut requests: MessageReader<MoveRequested>,
    content: Res<Content>,
    level: Res<Level>,
    mut creatures: Query<(&mut Position, &mut AbilityState, Has<Player>)>,
    healths: Query<&Health>,
    mut spatial_index: ResMut<SpatialIndex>,
    mut map_triggers: ResMut<PendingMapTriggers>,
    mut moves: MessageWriter<Moved>,
) -> Result {
    for &MoveRequested { entity, mut destination, is_approximate } in requests.read() {
        if healths.get(entity)?.0 == 0 {
            continue;
        }
        if is_approximate {
            let nearest = DistanceMap::new(level.tiles.size(), destination).find_nearest(
                |position| level.is_passable(&content, position),
                |position| spatial_index.is_vacant(&content, &level, position),
            );
            let Some(nearest) = nearest else { continue };
            destination = nearest;
        }
        let origin = creatures.get(entity)?.0.0;
        let displaced = spatial_index.get_occupant(destination);
        spatial_index.set_occupant(origin, displaced);
        spatial_index.set_occupant(destination, Some(entity));

        let displacement =
            displaced.map(|entity| Moved { entity, origin: destination, destination: origin, is_displaced: true });
        for moved in displacement.into_iter().chain([Moved { entity, origin, destination, is_displaced: false }]) {
            let (mut position, mut ability_state, is_player) = creatures.get_mut(moved.entity)?;
            position.0 = moved.destination;
            if ability_state.telegraph.is_some() {
                ability_state.telegraph = None;
            }
            if is_player {
                map_triggers.previous_position.get_or_insert(moved.origin);
            }
            moves.write(moved);
        }
    }
    Ok(())
}
