//! Computes the light map from ambient light, the hero's light and glow sources. Remembered tiles are dim blue.

use bevy::{image::ImageSampler, prelude::*, render::render_resource::TextureFormat};

use super::{
    backdrop::BACKDROP_LAYERS,
    geometry::{RenderLayer, TILE_SIZE},
    overlay::{self, OverlayMaterial, OverlayParameters},
    projectile_delay::should_redraw_terrain,
};
use crate::{
    analysis::PlayerKnowledge,
    client::{atlas, schedule::ClientSystems, theme},
    content::{Appearance, Rgb, Tile},
    grid::{Direction, Grid, GridPosition, has_clear_line},
    simulation::GameReader,
};

const TEXELS_PER_TILE: i32 = 4;
/// Light values are linear RGB, and 1.0 leaves a sprite's colour unchanged.
const MAX_BRIGHTNESS: f32 = 2.0;
const AMBIENT_LIGHT: Vec3 = Vec3::new(0.36, 0.38, 0.52);
const HERO_LIGHT: Vec3 = Vec3::new(1.05, 0.86, 0.56);
const REMEMBERED_TILE_LIGHT: Vec3 = Vec3::new(0.13, 0.16, 0.30);
const GLOW_INTENSITY: f32 = 1.5;
const WALL_SHADOW: f32 = 0.55;

#[derive(Component)]
struct Lighting;

pub fn plugin(app: &mut App) {
    let overlay = overlay::create_blank_overlay(app.world_mut(), OverlayParameters::Multiply);
    app.world_mut().spawn((Lighting, overlay, BACKDROP_LAYERS));
    app.add_systems(Update, update_light_map.run_if(should_redraw_terrain).in_set(ClientSystems::Draw));
}

fn update_light_map(
    game: GameReader,
    overlay: Single<(&MeshMaterial2d<OverlayMaterial>, &mut Transform), With<Lighting>>,
    (mut images, mut materials): (ResMut<Assets<Image>>, ResMut<Assets<OverlayMaterial>>),
) {
    let knowledge = PlayerKnowledge::new(&game);
    let map_size = IVec2::from(knowledge.get_remembered_tiles().size());
    let mut image = atlas::create_image(
        (map_size * TEXELS_PER_TILE).as_uvec2(),
        rasterize_light_map(&knowledge, &compute_tile_lighting(&knowledge)),
    );
    image.sampler = ImageSampler::linear();
    image.texture_descriptor.format = TextureFormat::Rgba8Unorm;
    let (material, mut transform) = overlay.into_inner();
    let light_material = OverlayMaterial { texture: images.add(image), parameters: OverlayParameters::Multiply };
    materials.insert(&material.0, light_material).expect("the light material handle is valid");
    let size = map_size.as_vec2() * TILE_SIZE;
    *transform = RenderLayer::Light.create_transform(size * Vec2::new(0.5, -0.5)).with_scale(size.extend(1.0));
}

fn to_linear_rgb(color: Rgb) -> Vec3 {
    theme::to_color(color).to_linear().to_vec3()
}

fn compute_tile_lighting(knowledge: &PlayerKnowledge) -> Grid<Vec3> {
    let (content, hero_position) = (knowledge.content, knowledge.hero.position);
    let (level_definition, light_radius) =
        (&content[knowledge.get_level_id()], (content.rules.perception.sight + 1) as f32);
    let mut light = Grid::new(knowledge.get_remembered_tiles().size(), REMEMBERED_TILE_LIGHT);
    let visible_positions: Vec<GridPosition> =
        light.positions().filter(|&position| knowledge.can_see(position)).collect();
    for &position in &visible_positions {
        let attenuation = (1.0 - (position.distance_squared(hero_position) as f32).sqrt() / light_radius).max(0.0);
        light[position] = match level_definition.is_fully_lit {
            true => level_definition.light.map_or(Vec3::ONE, to_linear_rgb),
            false => level_definition.light.map_or(AMBIENT_LIGHT, to_linear_rgb) + HERO_LIGHT * attenuation,
        };
    }
    let terrain = visible_positions.iter().flat_map(|&position| {
        [
            knowledge.get_tile(position).map(|tile| (position, &tile.appearance)),
            knowledge.get_cloud_cell(position).map(|cloud_cell| (position, &content[cloud_cell.cloud].appearance)),
        ]
    });
    let objects = knowledge
        .list_objects()
        .filter(|object| knowledge.can_see(object.position))
        .map(|object| (object.position, object.kind.get_appearance(content)));
    let creatures = knowledge
        .visible_actors
        .iter()
        .chain([&knowledge.hero])
        .map(|actor| (actor.position, &actor.get_definition().appearance));
    // Glows combine by maximum, because summing them would saturate a large area of lava to white.
    let mut glow = Grid::new(light.size(), Vec3::ZERO);
    for (source, Appearance { glow: emission, .. }) in terrain.flatten().chain(objects).chain(creatures) {
        let Some((color, radius)) = emission.map(|(color, radius)| (to_linear_rgb(color) * GLOW_INTENSITY, radius))
        else {
            continue;
        };
        let is_lit = |&position: &GridPosition| {
            knowledge.can_see(position)
                && has_clear_line(source, position, |intermediate| {
                    knowledge.get_tile(intermediate).is_none_or(|tile| tile.opaque)
                })
        };
        for position in source.iter_square(radius).filter(is_lit) {
            glow[position] = glow[position]
                .max(color * (1.0 - (position.distance_squared(source) as f32).sqrt() / (radius + 1) as f32).max(0.0));
        }
    }
    for position in visible_positions {
        light[position] += glow[position] * if level_definition.is_fully_lit { 0.5 } else { 1.0 };
    }
    light
}

/// Interpolates `light` bilinearly, and darkens the texels next to unexplored tiles and directly south of walls.
fn rasterize_light_map(knowledge: &PlayerKnowledge, light: &Grid<Vec3>) -> Vec<u8> {
    const LAST_TEXEL: i32 = TEXELS_PER_TILE - 1;
    let (width, height) = light.size();
    let mut rgba = vec![0; (width * height * TEXELS_PER_TILE * TEXELS_PER_TILE * 4) as usize];
    let is_wall = |tile: &Tile| tile.solid && !tile.faces.is_empty();
    for (position, tile) in light.positions().filter_map(|position| Some((position, knowledge.get_tile(position)?))) {
        let is_shaded = !is_wall(tile) && knowledge.get_tile(position + Direction::North).is_some_and(is_wall);
        for (x, y) in (0..TEXELS_PER_TILE).flat_map(|y| (0..TEXELS_PER_TILE).map(move |x| (x, y))) {
            let center_offset = (Vec2::new(x as f32, y as f32) + 0.5) / TEXELS_PER_TILE as f32 - 0.5;
            let (sign, weight) = (center_offset.signum().as_ivec2(), center_offset.abs());
            let get_neighbor = |dx: i32, dy: i32| GridPosition::new(position.x + dx * sign.x, position.y + dy * sign.y);
            let sample_light = |dx, dy| light.get(get_neighbor(dx, dy)).unwrap_or(light[position]);
            let mut blended_light = sample_light(0, 0)
                .lerp(sample_light(1, 0), weight.x)
                .lerp(sample_light(0, 1).lerp(sample_light(1, 1), weight.x), weight.y);
            let (on_x_edge, on_y_edge) = (i32::from(x % LAST_TEXEL == 0), i32::from(y % LAST_TEXEL == 0));
            let is_unknown = |(dx, dy)| knowledge.get_remembered_tiles().get(get_neighbor(dx, dy)) == Some(None);
            if [(on_x_edge, 0), (0, on_y_edge), (on_x_edge, on_y_edge)].into_iter().any(is_unknown) {
                blended_light *= 0.12;
            } else if is_shaded && y == 0 {
                blended_light *= WALL_SHADOW;
            }
            let index = ((position.y * TEXELS_PER_TILE + y) * width + position.x) * TEXELS_PER_TILE + x;
            let texel =
                ((blended_light / MAX_BRIGHTNESS).extend(1.0) * 255.0).round().to_array().map(|channel| channel as u8);
            rgba[index as usize * 4..][..4].copy_from_slice(&texel);
        }
    }
    rgba
}
