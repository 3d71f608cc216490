//! A sprite that is drawn by Bevy's instanced sprite pipeline, which `Text2d` uses.
//!
//! Bevy's own `Sprite` needs a material and a draw call for each atlas cell and tint. Under Mesa 22's software driver
//! it also leaks several megabytes in every frame.

use bevy::{
    camera::visibility::{VisibilityClass, add_visibility_class},
    prelude::*,
    render::{
        Extract, RenderApp,
        sync_world::{RenderEntity, SyncToRenderWorld},
    },
    sprite::Anchor,
    sprite_render::{
        ExtractedSlice, ExtractedSlices, ExtractedSprite, ExtractedSpriteKind, ExtractedSprites, extract_text2d_sprite,
    },
};

#[derive(Component, Clone)]
#[require(Transform, Visibility, VisibilityClass, Anchor, SyncToRenderWorld)]
#[component(on_add = add_visibility_class::<Sprite>)]
pub struct BatchedSprite {
    pub image: Handle<Image>,
    /// The region of `image`, in texels.
    pub rect: Rect,
    /// In world units.
    pub size: Vec2,
    pub color: Color,
    pub flip_x: bool,
}

impl BatchedSprite {
    pub fn from_region(image: Handle<Image>, rect: Rect, color: Color) -> Self {
        Self { image, rect, size: rect.size(), color, flip_x: false }
    }

    /// A filled rectangle. The default image is one white texel.
    pub fn from_color(color: Color, size: Vec2) -> Self {
        Self { size, ..Self::from_region(default(), Rect::new(0.0, 0.0, 1.0, 1.0), color) }
    }
}

pub fn plugin(app: &mut App) {
    // `extract_text2d_sprite` clears both lists first.
    app.sub_app_mut(RenderApp).add_systems(ExtractSchedule, extract_sprites.after(extract_text2d_sprite));
}

fn extract_sprites(
    sprites: Extract<Query<(Entity, RenderEntity, &BatchedSprite, &Anchor, &GlobalTransform, &ViewVisibility)>>,
    mut extracted_sprites: ResMut<ExtractedSprites>,
    mut extracted_slices: ResMut<ExtractedSlices>,
) {
    for (main_entity, render_entity, sprite, anchor, &transform, visibility) in &sprites {
        if !visibility.get() {
            continue;
        }
        let (slice_index, mut rect) = (extracted_slices.slices.len(), sprite.rect);
        if sprite.flip_x {
            std::mem::swap(&mut rect.min.x, &mut rect.max.x);
        }
        extracted_slices.slices.push(ExtractedSlice { offset: -anchor.0 * sprite.size, rect, size: sprite.size });
        extracted_sprites.sprites.push(ExtractedSprite {
            main_entity,
            render_entity,
            transform,
            color: sprite.color.into(),
            image_handle_id: sprite.image.id(),
            flip_y: false,
            kind: ExtractedSpriteKind::Slices { indices: slice_index..slice_index + 1 },
        });
    }
}
