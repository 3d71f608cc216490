//! Renders terrain and lighting to an offscreen texture at sprite resolution, which is upscaled to the window. At the
//! default zoom this shades a ninth as many pixels, and shading dominates the cost of software rendering.

use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    prelude::*,
    render::render_resource::TextureFormat,
};

use super::{
    camera::{CameraFocus, create_2d_camera, follow_hero},
    geometry::RenderLayer,
    overlay::{self, OverlayMaterial, OverlayParameters},
};
use crate::{client::schedule::ClientSystems, simulation::GameState};

/// Entities on these layers are rendered to the offscreen texture, and must be aligned to whole texels.
pub const BACKDROP_LAYERS: RenderLayers = RenderLayers::layer(1);

#[derive(Component)]
struct Backdrop;

pub fn plugin(app: &mut App) {
    let world = app.world_mut();
    let placeholder = world.add_asset(create_render_target(Vec2::ONE));
    world.spawn((create_2d_camera(-1), RenderTarget::from(placeholder), BACKDROP_LAYERS));
    let overlay = overlay::create_blank_overlay(world, OverlayParameters::Opaque);
    world.spawn((Backdrop, overlay, Transform::from_scale(Vec3::ZERO)));
    app.add_systems(
        Update,
        update_backdrop.after(follow_hero).run_if(resource_exists::<GameState>).in_set(ClientSystems::Animate),
    );
}

fn create_render_target(size: Vec2) -> Image {
    Image::new_target_texture(size.x as u32, size.y as u32, TextureFormat::Rgba8UnormSrgb, None)
}

type BackdropCamera<'a> = (&'a mut RenderTarget, &'a mut Projection, &'a mut Transform);

fn update_backdrop(
    focus: Single<&CameraFocus>,
    camera: Single<BackdropCamera, (Without<CameraFocus>, Without<Backdrop>)>,
    backdrop: Single<(&MeshMaterial2d<OverlayMaterial>, &mut Transform), With<Backdrop>>,
    (mut images, mut materials): (ResMut<Assets<Image>>, ResMut<Assets<OverlayMaterial>>),
) {
    let (mut target, mut projection, mut camera_transform) = camera.into_inner();
    let (material, mut backdrop_transform) = backdrop.into_inner();
    // One extra texel, because the edges of the visible area are not texel-aligned.
    let size = focus.visible_size.ceil().max(Vec2::ZERO) + 1.0;
    if backdrop_transform.scale.xy() != size {
        let texture = images.add(create_render_target(size));
        *target = texture.clone().into();
        // Bevy recomputes the target size in the same frame only if the projection is marked as changed.
        projection.set_changed();
        materials
            .insert(&material.0, OverlayMaterial { texture, parameters: OverlayParameters::Opaque })
            .expect("the backdrop material handle is valid");
    }
    let center = Vec2::new(focus.top_left.x.floor() + size.x / 2.0, focus.top_left.y.ceil() - size.y / 2.0);
    camera_transform.set_if_neq(Transform::from_translation(center.extend(0.0)));
    backdrop_transform.set_if_neq(RenderLayer::Terrain.create_transform(center).with_scale(size.extend(1.0)));
}
