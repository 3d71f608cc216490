//! Draws the sidebar's background as a sprite. Bevy's UI shader evaluates rounded corners for every pixel, which is
//! too slow for a quarter of the window under software rendering.

use bevy::prelude::*;

use super::{
    camera::{CameraFocus, follow_hero},
    geometry::RenderLayer,
};
use crate::{
    client::{batched_sprite::BatchedSprite, schedule::ClientSystems, theme},
    simulation::GameState,
};

#[derive(Component)]
struct SidebarBackground;

pub fn plugin(app: &mut App) {
    app.world_mut().spawn((SidebarBackground, BatchedSprite::from_color(theme::PANEL, Vec2::ZERO)));
    app.add_systems(Update, place_background.after(follow_hero).in_set(ClientSystems::Animate));
}

/// Covers the window to the right of the map's visible area.
fn place_background(
    state: Option<Res<GameState>>,
    camera: Single<(&CameraFocus, &Transform), Without<SidebarBackground>>,
    background: Single<(&mut BatchedSprite, &mut Transform), With<SidebarBackground>>,
) {
    let ((focus, camera_transform), (mut sprite, mut transform)) = (*camera, background.into_inner());
    let window_center = camera_transform.translation.xy();
    let (left, right) = (focus.top_left.x + focus.visible_size.x, 2.0 * window_center.x - focus.top_left.x);
    sprite.size = if state.is_some() { Vec2::new(right - left, focus.visible_size.y) } else { Vec2::ZERO };
    transform.set_if_neq(RenderLayer::Sidebar.create_transform(Vec2::new(left.midpoint(right), window_center.y)));
}
