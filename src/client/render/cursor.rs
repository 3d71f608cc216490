//! Tile markers: the cursor, the path and targeting previews, and telegraphed attacks.

use bevy::prelude::*;

use super::geometry::{RenderLayer, TILE_SIZE, get_tile_center};
use crate::{
    analysis::{Pathfinder, PlayerKnowledge},
    client::{
        batched_sprite::BatchedSprite, frame_pacing::FramePacing, schedule::ClientSystems, screen::Screen,
        state::UiState, theme,
    },
    grid::GridPosition,
    localization::LogTone,
    persistence::Settings,
    simulation::{GameReader, GameState},
};

#[derive(Component, Clone, Copy, PartialEq)]
enum TileMarker {
    Frame(LogTone),
    Corners(LogTone),
    Cross,
    Fill(LogTone),
    Dot,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, sync_markers.run_if(resource_exists::<GameState>).in_set(ClientSystems::Draw));
}

fn list_markers(knowledge: &PlayerKnowledge, ui: &UiState) -> Vec<(GridPosition, TileMarker)> {
    let mut markers: Vec<_> = knowledge
        .threatened_tiles
        .iter()
        .flat_map(|&position| {
            [(position, TileMarker::Fill(LogTone::Bad)), (position, TileMarker::Corners(LogTone::Bad))]
        })
        .collect();
    match (ui.screen.get(), ui.screen.get_cursor()) {
        (Screen::Look, Some(cursor)) => markers.push((cursor, TileMarker::Frame(LogTone::Treasure))),
        (Screen::Play, _) => {
            if let Some(tile) = ui.hover.tile.filter(|&tile| knowledge.get_tile(tile).is_some()) {
                let mut pathfinder = Pathfinder::default();
                if knowledge.is_passable(tile)
                    && knowledge.get_actor_at(tile).is_none()
                    && pathfinder.find_first_step(knowledge, |position| position == tile).is_some()
                {
                    markers.extend(pathfinder.trace_path(tile).skip(1).map(|position| (position, TileMarker::Dot)));
                }
                markers.push((tile, TileMarker::Corners(LogTone::Plain)));
            }
        }
        // The three cursor states differ in shape as well as in colour.
        (Screen::Targeting, Some(cursor)) => {
            let preview = knowledge.preview_action(ui.screen.get_targeted_activation(), cursor);
            let tone = if preview.friendly_fire || preview.landing_hazard.is_some() {
                LogTone::Warning
            } else {
                LogTone::Good
            };
            markers.extend(
                preview
                    .path
                    .iter()
                    .filter(|&&position| position != cursor)
                    .map(|&position| (position, TileMarker::Dot)),
            );
            if preview.validation.is_ok() {
                markers.extend(preview.area.iter().map(|&position| (position, TileMarker::Fill(tone))));
            }
            let cursor_marker = match preview.validation {
                Ok(()) => TileMarker::Frame(tone),
                Err(_) if preview.is_out_of_range() => TileMarker::Cross,
                Err(_) => TileMarker::Corners(LogTone::Treasure),
            };
            markers.push((cursor, cursor_marker));
        }
        _ => {}
    }
    markers
}

fn sync_markers(
    game: GameReader,
    (ui, settings): (UiState, Res<Settings>),
    old_markers: Query<Entity, With<TileMarker>>,
    mut current_markers: Local<Vec<(GridPosition, TileMarker)>>,
    mut commands: Commands,
    mut pacing: ResMut<FramePacing>,
) {
    if !(game.is_changed || ui.is_changed() || settings.is_changed()) {
        return;
    }
    let new_markers = list_markers(&PlayerKnowledge::new(&game), &ui);
    if *current_markers == new_markers && !settings.is_changed() {
        return;
    }
    pacing.request_redraw();
    for entity in &old_markers {
        commands.entity(entity).despawn();
    }
    for &(position, marker) in &new_markers {
        let layer = match marker {
            TileMarker::Fill(LogTone::Bad) => RenderLayer::ThreatMarkers,
            TileMarker::Fill(_) => RenderLayer::AreaMarkers,
            TileMarker::Cross | TileMarker::Corners(LogTone::Bad) => RenderLayer::VisualEffects,
            _ => RenderLayer::Markers,
        };
        for (offset, size, angle, color) in list_marker_rects(marker) {
            let transform =
                layer.create_transform(get_tile_center(position) + offset).with_rotation(Quat::from_rotation_z(angle));
            commands.spawn((
                marker,
                BatchedSprite::from_color(theme::apply_palette(color, &settings), size),
                transform,
            ));
        }
    }
    *current_markers = new_markers;
}

/// Returns the rectangles of `marker` as `(offset, size, rotation, color)`.
fn list_marker_rects(marker: TileMarker) -> Vec<(Vec2, Vec2, f32, Color)> {
    const EDGE_OFFSET: f32 = (TILE_SIZE - 1.0) / 2.0;
    let sides = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
    let compute_line_size = |side: Vec2, length: f32| side.abs() + side.perp().abs() * length;
    match marker {
        TileMarker::Frame(tone) => sides
            .map(|side| {
                (side * (EDGE_OFFSET + 1.0), compute_line_size(side, TILE_SIZE + 2.0), 0.0, theme::get_text_color(tone))
            })
            .into(),
        TileMarker::Corners(tone) => {
            let build_corner_rects = |side: Vec2| {
                [-6.0, 6.0].map(|offset| {
                    (
                        side * EDGE_OFFSET + side.perp() * offset,
                        compute_line_size(side, 4.0),
                        0.0,
                        theme::get_text_color(tone),
                    )
                })
            };
            sides.into_iter().flat_map(build_corner_rects).collect()
        }
        TileMarker::Cross => [-1.0, 1.0]
            .map(|sign| {
                (
                    Vec2::ZERO,
                    Vec2::new(TILE_SIZE, 1.5),
                    sign * std::f32::consts::FRAC_PI_4,
                    theme::get_text_color(LogTone::Bad),
                )
            })
            .into(),
        TileMarker::Fill(tone) => vec![(
            Vec2::ZERO,
            Vec2::splat(TILE_SIZE),
            0.0,
            theme::get_text_color(tone).with_alpha(if tone == LogTone::Bad { 0.3 } else { 0.13 }),
        )],
        TileMarker::Dot => vec![(Vec2::ZERO, Vec2::splat(2.0), 0.0, theme::get_text_color(LogTone::Plain))],
    }
}
