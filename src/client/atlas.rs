//! The texture atlas of all sprites, fallback glyphs and wall outlines. It is rebuilt when the content changes.

use std::collections::BTreeMap;

use ab_glyph::{Font as _, FontRef};
use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use super::{batched_sprite::BatchedSprite, frame_pacing::FramePacing, schedule::ClientSystems, theme};
use crate::content::{Appearance, Content, PictureId, SpriteId, SpriteImage};

const CELL_SIZE: usize = SpriteImage::SIDE as usize;
/// Padding between cells, in pixels. Edge pixels are extruded into it to prevent texture bleeding.
pub const GUTTER: usize = 2;
/// One outline for each subset of the north, east and west sides.
const WALL_OUTLINE_COUNT: usize = 8;
/// The number of cells before the first sprite: the wall outlines and the shadow.
const BUILT_IN_CELL_COUNT: usize = WALL_OUTLINE_COUNT + 1;

type Pixels = Vec<u8>;

/// An atlas cell index and the tint to draw it with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AtlasKey {
    pub cell: u32,
    pub tint: Color,
}

#[derive(Resource, Default)]
pub struct Atlas {
    pub image: Handle<Image>,
    column_count: usize,
    glyph_cells: BTreeMap<char, u32>,
    /// Portraits and backdrops, each as a separate texture with its size.
    pictures: Vec<(Handle<Image>, Vec2)>,
}

impl Atlas {
    pub const SHADOW: AtlasKey = AtlasKey { cell: WALL_OUTLINE_COUNT as u32, tint: Color::WHITE };

    pub fn get_sprite_key(sprite: &SpriteId) -> AtlasKey {
        Self::get_key_by_index(sprite.index)
    }

    /// `sprite_index` is an index into the content's `sprites`.
    pub fn get_key_by_index(sprite_index: usize) -> AtlasKey {
        AtlasKey { cell: (BUILT_IN_CELL_COUNT + sprite_index) as u32, tint: Color::WHITE }
    }

    /// Returns the outline of the tile edges that are set in `sides`, which is `[north, east, west]`.
    pub fn get_wall_outline_key(sides: [bool; 3], tint: Color) -> AtlasKey {
        AtlasKey { cell: sides.iter().rev().fold(0, |bits, &side| bits * 2 + u32::from(side)), tint }
    }

    pub fn get_appearance_key(&self, appearance: &Appearance) -> AtlasKey {
        let get_glyph_key = || AtlasKey {
            cell: self.glyph_cells.get(&appearance.glyph).copied().unwrap_or(0),
            tint: theme::to_color(appearance.color),
        };
        appearance.sprite.as_ref().map_or_else(get_glyph_key, Self::get_sprite_key)
    }

    /// Returns the texture of `picture_id` and its size in texels.
    pub fn get_picture_texture(&self, picture_id: &PictureId) -> (Handle<Image>, Vec2) {
        self.pictures[picture_id.0.index].clone()
    }

    pub fn get_rect(&self, atlas_key: AtlasKey) -> Rect {
        let (x, y) = self.get_cell_origin(atlas_key.cell as usize);
        let origin = Vec2::new(x as f32, y as f32);
        Rect::from_corners(origin, origin + CELL_SIZE as f32)
    }

    pub fn create_sprite(&self, atlas_key: AtlasKey) -> BatchedSprite {
        BatchedSprite::from_region(self.image.clone(), self.get_rect(atlas_key), atlas_key.tint)
    }

    fn get_cell_origin(&self, cell: usize) -> (usize, usize) {
        (
            GUTTER + cell % self.column_count * (CELL_SIZE + GUTTER),
            GUTTER + cell / self.column_count * (CELL_SIZE + GUTTER),
        )
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Atlas>()
        .add_systems(Update, build_atlas.run_if(resource_changed::<Content>).in_set(ClientSystems::Prepare));
}

fn build_atlas(
    content: Res<Content>,
    mut atlas: ResMut<Atlas>,
    mut images: ResMut<Assets<Image>>,
    mut pacing: ResMut<FramePacing>,
) {
    let mut cells: Vec<Pixels> =
        (0..WALL_OUTLINE_COUNT).map(rasterize_wall_outline).chain([rasterize_shadow()]).collect();
    cells.extend(content.sprites.iter().map(|sprite| sprite.rgba.clone()));
    let font = FontRef::try_from_slice(dejavu::sans_mono::bold()).expect("the embedded font is valid");
    let mut glyphs = BTreeMap::new();
    for appearance in content.iter_appearances().filter(|appearance| appearance.sprite.is_none()) {
        glyphs.entry(appearance.glyph).or_insert_with(|| {
            cells.push(rasterize_glyph(&font, appearance.glyph));
            cells.len() as u32 - 1
        });
    }
    let pictures = content
        .pictures
        .iter()
        .map(|picture| {
            (images.add(create_image(picture.size.into(), picture.rgba.clone())), UVec2::from(picture.size).as_vec2())
        })
        .collect();
    *atlas = Atlas { pictures, image: default(), column_count: cells.len().isqrt() + 1, glyph_cells: glyphs };

    let width = GUTTER + atlas.column_count * (CELL_SIZE + GUTTER);
    let mut atlas_pixels = vec![0; width * width * 4];
    for (cell, pixels) in cells.iter().enumerate() {
        let (left, top) = atlas.get_cell_origin(cell);
        for (y, x) in (0..CELL_SIZE + 2).flat_map(|y| (0..CELL_SIZE + 2).map(move |x| (y, x))) {
            let source_offset = ((y.clamp(1, CELL_SIZE) - 1) * CELL_SIZE + x.clamp(1, CELL_SIZE) - 1) * 4;
            atlas_pixels[((top + y - 1) * width + left + x - 1) * 4..][..4]
                .copy_from_slice(&pixels[source_offset..source_offset + 4]);
        }
    }
    atlas.image = images.add(create_image(UVec2::splat(width as u32), atlas_pixels));
    pacing.request_redraw();
}

pub fn create_image(size: UVec2, rgba: Pixels) -> Image {
    let size = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    Image::new(size, TextureDimension::D2, rgba, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default())
}

fn generate_pixels(get_pixel: impl Fn(usize, usize) -> [u8; 4]) -> Pixels {
    (0..CELL_SIZE * CELL_SIZE).flat_map(|index| get_pixel(index % CELL_SIZE, index / CELL_SIZE)).collect()
}

fn rasterize_shadow() -> Pixels {
    generate_pixels(|x, y| {
        if ((x as f32 - 7.5) / 7.5).powi(2) + ((y as f32 - 14.0) / 2.0).powi(2) < 1.0 { [0, 0, 0, 150] } else { [0; 4] }
    })
}

fn rasterize_wall_outline(side_mask: usize) -> Pixels {
    generate_pixels(|x, y| {
        let depths = [y, CELL_SIZE - 1 - x, x].into_iter().enumerate().filter(|(side, _)| side_mask >> side & 1 == 1);
        match depths.map(|(_, depth)| depth).min() {
            Some(0) => [235, 235, 235, 255],
            Some(1) => [165, 165, 165, 255],
            Some(2) => [90, 90, 90, 255],
            _ => [0; 4],
        }
    })
}

/// Rasterizes `character` in white with a dark outline, to be tinted with `Appearance::color`.
fn rasterize_glyph(font: &FontRef, character: char) -> Pixels {
    let mut coverage = [[0.0_f32; CELL_SIZE]; CELL_SIZE];
    if let Some(outline) = font.outline_glyph(font.glyph_id(character).with_scale(17.0)) {
        let bounds = outline.px_bounds();
        let compute_margin = |extent: f32| (CELL_SIZE as f32 - extent).max(0.0) as usize / 2;
        let (left, top) = (compute_margin(bounds.width()), compute_margin(bounds.height()));
        outline.draw(|x, y, amount| {
            if let Some(cell) = coverage.get_mut(top + y as usize).and_then(|row| row.get_mut(left + x as usize)) {
                *cell = amount;
            }
        });
    }
    let get_neighbor_range = |index: usize| index.saturating_sub(1)..(index + 2).min(CELL_SIZE);
    generate_pixels(|x, y| {
        let is_outlined = get_neighbor_range(y).any(|y| get_neighbor_range(x).any(|x| coverage[y][x] > 0.4));
        let shade = (coverage[y][x].min(1.0).sqrt() * 255.0) as u8;
        [shade, shade, shade, if is_outlined { 255 } else { 0 }]
    })
}
