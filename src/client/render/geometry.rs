//! World coordinates: the tile size, the draw order and interpolation.

use bevy::prelude::*;

use crate::{content::SpriteImage, grid::GridPosition};

/// The side of a tile in world units. One world unit is one sprite texel.
pub const TILE_SIZE: f32 = SpriteImage::SIDE as f32;

/// Draw order, from back to front.
#[derive(Clone, Copy)]
pub enum RenderLayer {
    Terrain,
    Features,
    Traps,
    GroundObjects,
    Light,
    Clouds,
    ThreatMarkers,
    AreaMarkers,
    Markers,
    Creatures,
    VisualEffects,
    Sidebar,
}

impl RenderLayer {
    /// Bevy does not order sprites of equal Z, so within a layer Z increases southward, then eastward, by less than 1.
    pub fn create_transform(self, point: Vec2) -> Transform {
        const Z_PER_PIXEL: Vec2 = Vec2::new(7e-7, -2e-4);
        Transform::from_translation(point.extend(self as u8 as f32 * 10.0 + point.dot(Z_PER_PIXEL)))
    }
}

pub fn get_tile_center(position: GridPosition) -> Vec2 {
    Vec2::new(position.x as f32 + 0.5, -(position.y as f32 + 0.5)) * TILE_SIZE
}

pub fn get_tile_at(point: Vec2) -> GridPosition {
    GridPosition::new((point.x / TILE_SIZE).floor() as i32, (-point.y / TILE_SIZE).floor() as i32)
}

/// Moves `from` toward `to` by frame-rate-independent exponential smoothing. Returns `None` if the caller should snap
/// to `to`, because the distance is outside `MIN_DISTANCE..MAX_DISTANCE`.
pub fn interpolate_toward(from: Vec2, to: Vec2, rate: f32, delta_seconds: f32) -> Option<Vec2> {
    const MIN_DISTANCE: f32 = 0.15;
    const MAX_DISTANCE: f32 = 14.0 * TILE_SIZE;
    (MIN_DISTANCE..MAX_DISTANCE)
        .contains(&from.distance(to))
        .then(|| from.lerp(to, 1.0 - (-rate * delta_seconds).exp()))
}
