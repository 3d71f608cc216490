//! Sprites of traps, items, corpses and clouds.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{
    backdrop::BACKDROP_LAYERS,
    geometry::{RenderLayer, get_tile_center},
    projectile_delay::should_redraw_terrain,
    terrain::select_variant,
};
use crate::{
    analysis::PlayerKnowledge,
    client::{
        atlas::{Atlas, AtlasKey},
        schedule::ClientSystems,
    },
    simulation::{GameReader, GroundObjectKind},
};

/// A cloud cell with a lower `strength` is drawn with reduced alpha.
const FULL_STRENGTH: f32 = 4.0;

/// The size of a cloud sprite relative to a tile, so that adjacent cells overlap.
const CLOUD_SCALE: f32 = 4.0 / 3.0;

#[derive(Component)]
struct GroundObjectSprite;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, sync_ground_object_sprites.run_if(should_redraw_terrain).in_set(ClientSystems::Draw));
}

fn sync_ground_object_sprites(
    game: GameReader,
    atlas: Res<Atlas>,
    old_sprites: Query<Entity, With<GroundObjectSprite>>,
    mut commands: Commands,
) {
    for entity in &old_sprites {
        commands.entity(entity).despawn();
    }
    let knowledge = PlayerKnowledge::new(&game);
    let content = knowledge.content;
    let mut spawn_sprite = |atlas_key, layer: RenderLayer, position| {
        let (sprite, transform) = (atlas.create_sprite(atlas_key), layer.create_transform(get_tile_center(position)));
        match layer {
            RenderLayer::Clouds => {
                commands.spawn((GroundObjectSprite, sprite, transform.with_scale(Vec3::splat(CLOUD_SCALE))))
            }
            _ => commands.spawn((GroundObjectSprite, sprite, transform, BACKDROP_LAYERS)),
        };
    };

    for trap in knowledge.list_traps() {
        spawn_sprite(atlas.get_appearance_key(trap.get_appearance(content)), RenderLayer::Traps, trap.position);
    }
    // Only the top object on each tile is drawn. A corpse never covers stairs or another object.
    let mut top_objects = BTreeMap::new();
    for object in knowledge.list_objects() {
        let on_stairs = knowledge.get_stair_direction(object.position).is_some();
        if !matches!(object.kind, GroundObjectKind::Corpse(_))
            || !(on_stairs || top_objects.contains_key(&object.position))
        {
            top_objects.insert(object.position, object.kind);
        }
    }
    for (position, kind) in top_objects {
        spawn_sprite(atlas.get_appearance_key(kind.get_appearance(content)), RenderLayer::GroundObjects, position);
    }

    for (position, cloud_cell) in knowledge
        .get_remembered_tiles()
        .positions()
        .filter_map(|position| Some((position, knowledge.get_cloud_cell(position)?)))
    {
        let definition = &content[cloud_cell.cloud];
        let atlas_key = select_variant(&definition.variants, position)
            .unwrap_or_else(|| atlas.get_appearance_key(&definition.appearance));
        let alpha = 0.45 + 0.55 * (f32::from(cloud_cell.strength) / FULL_STRENGTH).min(1.0);
        let tint = if definition.spread_decay.is_some() { atlas_key.tint.with_alpha(alpha) } else { atlas_key.tint };
        spawn_sprite(AtlasKey { tint, ..atlas_key }, RenderLayer::Clouds, position);
    }
}
