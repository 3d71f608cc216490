//! Clouds (fire, gas and smoke): diffusion, decay, and their effects on occupants and terrain.

use std::collections::VecDeque;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Cloud, Content, Id, RowChance, Tables},
    grid::{Direction, Grid, GridPosition, roll_chance},
    simulation::{
        CloudTicked, DamageCause, GameplayRng, LazyParams, Level, Rerun, ScriptInvocation, ScriptRequested, Simulate,
        SimulationSystems, SpatialIndex, TerrainChanged, TerrainWriter, TurnEnded,
    },
};

/// The cloud on one tile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CloudCell {
    pub cloud: Id<Cloud>,
    pub strength: u8,
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            (affect_occupants, ignite_neighbors).chain().in_set(SimulationSystems::CloudEffects),
            update_clouds.in_set(SimulationSystems::Clouds),
        ),
    );
}

/// Diffuses all clouds, and then lets one cell act in each run, so that its scripts end before the next cell's begin.
fn update_clouds(
    mut turn_ends: MessageReader<TurnEnded>,
    mut pending_cells: Local<VecDeque<(GridPosition, CloudCell)>>,
    content: Res<Content>,
    spatial_index: Res<SpatialIndex>,
    mut level: ResMut<Level>,
    mut writers: LazyParams<(MessageWriter<TerrainChanged>, (MessageWriter<CloudTicked>, ResMut<Rerun>))>,
) {
    if turn_ends.read().count() > 0
        && level.clouds.is_some()
        && let Some(clouds) = level.clouds.take()
    {
        pending_cells.extend(clouds.iter_occupied());
        if !pending_cells.is_empty() {
            level.clouds = Some(diffuse_clouds(&content, &level, clouds, pending_cells.make_contiguous()));
        }
        writers.p0().write(TerrainChanged);
    }
    while let Some((position, CloudCell { cloud, .. })) = pending_cells.pop_front() {
        let can_ignite = |RowChance(damage_type, _)| {
            position.iter_square(1).any(|neighbor| level.has_reaction(&content, neighbor, damage_type))
        };
        if spatial_index.get_occupant(position).is_some() || content[cloud].ignition.is_some_and(can_ignite) {
            let (mut ticks, mut rerun) = writers.p1();
            ticks.write(CloudTicked { position, cloud });
            rerun.request();
            break;
        }
    }
}

fn diffuse_clouds(
    content: &Tables,
    level: &Level,
    mut clouds: Grid<Option<CloudCell>>,
    cells: &[(GridPosition, CloudCell)],
) -> Grid<Option<CloudCell>> {
    let weaken_cell = |cell: CloudCell, amount: i32| {
        (i32::from(cell.strength) > amount).then(|| CloudCell { strength: cell.strength - amount as u8, ..cell })
    };
    for &(position, cell) in cells {
        clouds[position] = weaken_cell(cell, 1);
    }
    for &(position, cell) in cells {
        let Some(spread) = content[cell.cloud].spread_decay.and_then(|decay| weaken_cell(cell, 1 + decay)) else {
            continue;
        };
        let is_weaker = |existing: Option<CloudCell>| {
            existing.is_none_or(|existing| existing.cloud == spread.cloud && existing.strength < spread.strength)
        };
        for neighbor in Direction::ALL[..4].iter().map(|&direction| position + direction) {
            if clouds.get(neighbor).is_some_and(is_weaker)
                && content[level.tiles[neighbor]].can_hold_cloud(spread.cloud)
            {
                clouds[neighbor] = Some(spread);
            }
        }
    }
    clouds
}

fn affect_occupants(
    mut ticks: MessageReader<CloudTicked>,
    content: Res<Content>,
    spatial_index: Res<SpatialIndex>,
    mut scripts: MessageWriter<ScriptRequested>,
) {
    for &CloudTicked { position, cloud } in ticks.read() {
        if let (Some(occupant), Some(script)) = (spatial_index.get_occupant(position), &content[cloud].each_turn) {
            scripts.write(
                ScriptInvocation::new(script.clone(), DamageCause::Cloud(cloud), position).into_trigger(Some(occupant)),
            );
        }
    }
}

/// Triggers one reaction in each run, so that its script is checked before the next neighbor is rolled for.
fn ignite_neighbors(
    mut ticks: MessageReader<CloudTicked>,
    mut pending_neighbors: Local<VecDeque<(GridPosition, CloudTicked)>>,
    content: Res<Content>,
    mut terrain: TerrainWriter,
    mut rng: ResMut<GameplayRng>,
    mut rerun: ResMut<Rerun>,
) {
    for &tick in ticks.read() {
        pending_neighbors.extend(tick.position.iter_square(1).map(|neighbor| (neighbor, tick)));
    }
    while let Some((neighbor, CloudTicked { position, cloud })) = pending_neighbors.pop_front() {
        if let Some(RowChance(damage_type, percent)) = content[cloud].ignition
            && terrain.level.has_reaction(&content, neighbor, damage_type)
            && (neighbor == position || roll_chance(&mut rng.0, percent))
        {
            terrain.trigger_reaction(neighbor, damage_type);
            return rerun.request();
        }
    }
}
