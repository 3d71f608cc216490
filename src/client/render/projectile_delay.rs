//! Defers terrain redraws while a projectile is in flight, so that its fire and corpses appear on impact.

use bevy::prelude::*;

use crate::{
    client::game_events::FrameEvents,
    content::{Id, LevelDefinition},
    grid::GridPosition,
    persistence::Settings,
    simulation::{GameEvent, GameReader},
};

#[derive(Component)]
pub struct Projectile;

#[derive(Default)]
pub struct TerrainRedrawState {
    hero_location: Option<(Id<LevelDefinition>, GridPosition)>,
    is_deferred: bool,
}

/// Run condition for redrawing the terrain. The redraw is not deferred if the hero moved or acted again.
pub fn should_redraw_terrain(
    game: Option<GameReader>,
    (settings, events): (Res<Settings>, Res<FrameEvents>),
    projectiles: Query<(), With<Projectile>>,
    mut state: Local<TerrainRedrawState>,
) -> bool {
    let Some(game) = game else { return false };
    if !game.is_changed && !settings.is_changed() {
        return projectiles.is_empty() && std::mem::take(&mut state.is_deferred);
    }
    let location = (game.level.level_id, game.get_hero().position);
    let is_stationary = state.hero_location.replace(location) == Some(location);
    let has_projectile = !settings.reduced_motion
        && events.0.iter().any(|event| matches!(event, GameEvent::ProjectileFired { is_beam: false, .. }));
    state.is_deferred = has_projectile && is_stationary && !state.is_deferred;
    !state.is_deferred
}
