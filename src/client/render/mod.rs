//! Map rendering: terrain, lighting, sprites and animation.

mod backdrop;
mod camera;
mod creature_sprites;
mod cursor;
mod geometry;
mod ground_objects;
mod lighting;
mod overlay;
mod projectile_delay;
mod sidebar_background;
mod terrain;
mod visual_effects;

pub use camera::CameraFocus;
pub use geometry::get_tile_at;

use bevy::prelude::*;

pub fn plugin(app: &mut App) {
    app.add_plugins((
        overlay::plugin,
        camera::plugin,
        backdrop::plugin,
        terrain::plugin,
        lighting::plugin,
        ground_objects::plugin,
        creature_sprites::plugin,
        visual_effects::plugin,
        cursor::plugin,
        sidebar_background::plugin,
    ));
}
