//! The map camera. It follows the hero at an integer zoom, and is clamped to the bounds of prefab levels.

use bevy::{
    camera::CameraOutputMode,
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
};

use super::geometry::{TILE_SIZE, get_tile_center, interpolate_toward};
use crate::{
    analysis::PlayerKnowledge,
    client::{
        frame_pacing::{FramePacing, get_delta_seconds},
        schedule::ClientSystems,
        screen::PageId,
        state::ActiveScreen,
        theme,
    },
    content::{Id, LevelDefinition},
    grid::GridPosition,
    persistence::Settings,
    simulation::{GameReader, GameState, Speaker},
};

/// The minimum number of tiles visible on each axis at the default zoom.
const MIN_VISIBLE_TILES: f32 = 15.0;
const FOLLOW_RATE: f32 = 14.0;

/// The world position at the centre of the map viewport, and the visible area around it.
#[derive(Component, Default)]
pub struct CameraFocus {
    center: Vec2,
    level: Option<Id<LevelDefinition>>,
    /// The world position of the window's top-left corner.
    pub(super) top_left: Vec2,
    /// The size in world units of the area from `top_left` to the sidebar and the bottom of the window.
    pub(super) visible_size: Vec2,
}

impl CameraFocus {
    /// Returns whether `tile` is in the left half of the viewport.
    pub fn is_in_left_half(&self, tile: GridPosition) -> bool {
        get_tile_center(tile).x < self.center.x - TILE_SIZE / 2.0
    }
}

pub fn create_2d_camera(order: isize) -> impl Bundle {
    // The camera's output covers the whole render target, so no clear is needed.
    let output_mode = CameraOutputMode::Write { blend_state: None, clear_color: ClearColorConfig::None };
    // MSAA would more than halve the frame rate under software rendering, and blur tile seams.
    (Camera2d, Camera { order, output_mode, ..default() }, Msaa::Off, Tonemapping::None, DebandDither::Disabled)
}

pub fn plugin(app: &mut App) {
    app.world_mut().spawn((create_2d_camera(0), CameraFocus::default(), UiPickingCamera));
    app.add_systems(Update, follow_hero.run_if(resource_exists::<GameState>).in_set(ClientSystems::Animate));
}

pub fn follow_hero(
    game: GameReader,
    screen: ActiveScreen,
    (ui_scale, time, settings): (Res<UiScale>, Res<Time>, Res<Settings>),
    window: Single<&Window>,
    camera: Single<(&mut CameraFocus, &mut Transform, &mut Projection)>,
    mut pacing: ResMut<FramePacing>,
) {
    let (mut focus, mut transform, mut projection) = camera.into_inner();
    let screen_size = window.physical_size().as_vec2();
    let viewport_size =
        screen_size - Vec2::new(theme::SIDEBAR_WIDTH, theme::HOTBAR_HEIGHT) * ui_scale.0 * window.scale_factor();
    let zoom = ((viewport_size.x.min(screen_size.y) / (MIN_VISIBLE_TILES * TILE_SIZE)).floor() + settings.zoom as f32)
        .max(1.0);

    let (width, height) = game.level.tiles.size();
    let (map_size, half_extent) = (Vec2::new(width as f32, height as f32) * TILE_SIZE, viewport_size / zoom / 2.0);
    let hero_point = get_tile_center(game.get_hero().position);
    // Offset from the hero by the minimum that shows visible enemies and the cursor. Later points take priority.
    let knowledge = PlayerKnowledge::new(&game);
    let max_offset = (half_extent - TILE_SIZE / 2.0).max(Vec2::ZERO);
    let enemy_positions = knowledge
        .visible_actors
        .iter()
        .rev()
        .filter(|other| other.faction.is_hostile_to(knowledge.hero.faction))
        .map(|enemy| enemy.position);
    let required_points =
        enemy_positions.chain([knowledge.hero.position]).chain(screen.get_cursor()).map(get_tile_center);
    let desired_center = required_points
        .fold(hero_point, |desired_center, point| desired_center.clamp(point - max_offset, point + max_offset));
    let clamp_to_map =
        |desired_center: f32, half_extent: f32, map_size: f32| match game.content[game.level.level_id].prefab {
            // The border of a generated level is unlit, so it needs no clamping.
            None => desired_center,
            Some(_) if map_size > 2.0 * half_extent => desired_center.clamp(half_extent, map_size - half_extent),
            Some(_) => map_size / 2.0,
        };
    let mut target = Vec2::new(
        clamp_to_map(desired_center.x, half_extent.x, map_size.x),
        -clamp_to_map(-desired_center.y, half_extent.y, map_size.y),
    );
    // The dialogue panel covers the bottom of the viewport.
    if screen.get_page() == Some(PageId::Dialogue)
        && let Some(dialogue) = knowledge.get_conversation()
    {
        let speaker_point = knowledge
            .visible_actors
            .iter()
            .find(|other| dialogue.speaker == Speaker::Creature(other.definition_id))
            .map_or(hero_point, |other| get_tile_center(other.position));
        target.y = target.y.min(hero_point.y - half_extent.y / 2.0).max(speaker_point.y + TILE_SIZE - half_extent.y);
    }

    let is_same_level = focus.level.replace(game.level.level_id) == Some(game.level.level_id);
    let next_point = if is_same_level && !settings.reduced_motion {
        interpolate_toward(focus.center, target, FOLLOW_RATE, get_delta_seconds(&time))
    } else {
        None
    };
    focus.center = next_point.unwrap_or(target);
    if next_point.is_some() {
        pacing.request_redraw();
    }

    // Snap the top-left corner to a whole physical pixel, so that every sprite texel is rendered square.
    let top_left = (focus.center * zoom - viewport_size / 2.0 * Vec2::new(1.0, -1.0)).round();
    focus.top_left = top_left / zoom;
    focus.visible_size = Vec2::new(viewport_size.x, screen_size.y) / zoom;
    transform.set_if_neq(Transform::from_translation(
        ((top_left + screen_size / 2.0 * Vec2::new(1.0, -1.0)) / zoom).extend(0.0),
    ));
    let scale = window.scale_factor() / zoom;
    if !matches!(*projection, Projection::Orthographic(OrthographicProjection { scale: current_scale, .. }) if current_scale == scale)
    {
        *projection =
            Projection::Orthographic(OrthographicProjection { scale, ..OrthographicProjection::default_2d() });
        pacing.request_redraw();
    }
}
