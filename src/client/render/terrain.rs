//! Renders the remembered tiles on two tilemaps.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use super::{
    backdrop::BACKDROP_LAYERS,
    geometry::{RenderLayer, TILE_SIZE},
    projectile_delay::should_redraw_terrain,
};
use crate::{
    analysis::PlayerKnowledge,
    client::{
        atlas::{Atlas, AtlasKey, GUTTER},
        frame_pacing::FramePacing,
        schedule::ClientSystems,
        theme,
    },
    content::{SpriteId, Tile},
    grid::{Direction, GridPosition},
    simulation::GameReader,
};

/// The index into the result of [`get_tile_atlas_keys`] that this tilemap renders.
#[derive(Component)]
struct TerrainLayer(usize);

pub fn plugin(app: &mut App) {
    app.add_plugins(TilemapPlugin).add_systems(
        Update,
        (spawn_tilemaps, sync_tiles).chain().run_if(should_redraw_terrain).in_set(ClientSystems::Draw),
    );
}

fn spawn_tilemaps(
    game: GameReader,
    atlas: Res<Atlas>,
    tilemaps: Query<(Entity, &TileStorage), With<TerrainLayer>>,
    mut commands: Commands,
) {
    let (width, height) = game.level.tiles.size();
    let size = TilemapSize::new(width as u32, height as u32);
    if !atlas.is_changed() && tilemaps.iter().any(|(_, tiles)| tiles.size == size) {
        return;
    }
    for (tilemap_entity, tiles) in &tilemaps {
        for &entity in tiles.iter().flatten().chain([&tilemap_entity]) {
            commands.entity(entity).despawn();
        }
    }
    for (layer_index, layer) in [RenderLayer::Terrain, RenderLayer::Features].into_iter().enumerate() {
        let tilemap = TilemapBundle {
            size,
            storage: TileStorage::empty(size),
            texture: TilemapTexture::Single(atlas.image.clone()),
            tile_size: TilemapTileSize::new(TILE_SIZE, TILE_SIZE),
            grid_size: TilemapGridSize::new(TILE_SIZE, TILE_SIZE),
            spacing: TilemapSpacing::new(GUTTER as f32, GUTTER as f32),
            anchor: TilemapAnchor::TopLeft,
            transform: layer.create_transform(Vec2::ZERO),
            ..default()
        };
        commands.spawn((tilemap, TerrainLayer(layer_index), BACKDROP_LAYERS));
    }
}

fn sync_tiles(
    game: GameReader,
    atlas: Res<Atlas>,
    mut tilemaps: Query<(Entity, &TerrainLayer, &mut TileStorage)>,
    mut tiles: Query<(&mut TileTextureIndex, &mut TileColor)>,
    mut commands: Commands,
    mut pacing: ResMut<FramePacing>,
) {
    let knowledge = PlayerKnowledge::new(&game);
    for (tilemap_entity, layer, mut storage) in &mut tilemaps {
        for grid_position in knowledge.get_remembered_tiles().positions() {
            let position = TilePos::new(grid_position.x as u32, storage.size.y - 1 - grid_position.y as u32);
            match (get_tile_atlas_keys(&knowledge, &atlas, grid_position)[layer.0], storage.get(&position)) {
                (Some(atlas_key), Some(entity)) => {
                    let (mut cell, mut tint) =
                        tiles.get_mut(entity).expect("`TileStorage` contains only tile entities");
                    if (cell.0, tint.0) != (atlas_key.cell, atlas_key.tint) {
                        cell.0 = atlas_key.cell;
                        tint.0 = atlas_key.tint;
                    }
                }
                (Some(AtlasKey { cell, tint }), None) => {
                    let (texture_index, color) = (TileTextureIndex(cell), TileColor(tint));
                    let tile = TileBundle {
                        position,
                        tilemap_id: TilemapId(tilemap_entity),
                        texture_index,
                        color,
                        ..default()
                    };
                    storage.set(&position, commands.spawn(tile).id());
                }
                (None, Some(entity)) => {
                    commands.entity(entity).despawn();
                    storage.remove(&position);
                }
                (None, None) => {}
            }
        }
    }
    pacing.request_redraw();
}

/// Returns the keys of the tile at `position` for the `Terrain` and `Features` layers.
fn get_tile_atlas_keys(knowledge: &PlayerKnowledge, atlas: &Atlas, position: GridPosition) -> [Option<AtlasKey>; 2] {
    let Some(tile) = knowledge.get_tile(position) else { return [None; 2] };
    let get_base_key = |tile: &Tile| {
        select_variant(&tile.variants, position).unwrap_or_else(|| atlas.get_appearance_key(&tile.appearance))
    };
    let is_wall = |tile: &Tile| tile.solid && !tile.faces.is_empty();
    let is_open = |direction| knowledge.get_tile(position + direction).is_some_and(|neighbor| !is_wall(neighbor));
    let get_floor_key =
        || get_base_key(&knowledge.content[tile.under.unwrap_or(knowledge.content[knowledge.get_level_id()].floor)]);
    if tile.overlay {
        [Some(get_floor_key()), Some(get_base_key(tile))]
    } else if tile.chasm {
        let is_chasm_edge = knowledge.get_tile(position + Direction::North).is_some_and(|above| !above.chasm);
        let edge_key = if is_chasm_edge { select_variant(&tile.faces, position) } else { None };
        [edge_key.or(Some(get_base_key(tile))), None]
    } else if tile.faces.is_empty() {
        [Some(get_base_key(tile)), None]
    } else if is_open(Direction::South) {
        [select_variant(&tile.faces, position), None]
    } else {
        // The top of a wall is outlined on each side that borders a non-wall tile or a neighbour's front face.
        let shows_face = |direction| {
            knowledge.get_tile(position + direction + Direction::South).is_some_and(|below| !is_wall(below))
        };
        let sides = [
            is_open(Direction::North),
            is_open(Direction::East) || shows_face(Direction::East),
            is_open(Direction::West) || shows_face(Direction::West),
        ];
        [Some(get_base_key(tile)), Some(Atlas::get_wall_outline_key(sides, theme::to_color(tile.appearance.color)))]
    }
}

/// Selects one of `sprites` by hashing `position`, so the result is stable across redraws and uses no RNG.
pub fn select_variant(sprites: &[SpriteId], position: GridPosition) -> Option<AtlasKey> {
    let hash = xxhash_rust::xxh3::xxh3_64(&[position.x as u8, position.y as u8]) as usize;
    Some(Atlas::get_sprite_key(&sprites[hash.checked_rem(sprites.len())?]))
}
