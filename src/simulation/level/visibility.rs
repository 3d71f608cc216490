//! The hero's field of view and tile memory.

use bevy::prelude::*;

use crate::{
    content::{Content, Tables},
    grid::{Grid, GridPosition, compute_field_of_view},
    simulation::{
        FactionIndex, FieldOfViewUpdated, GameState, LazyParams, Level, Moved, Position, Simulate, SimulationSystems,
        TerrainChanged, resolve_messages,
    },
};

#[derive(Resource, Default)]
pub struct FieldOfView {
    origin: Option<GridPosition>,
    visible_tiles: Grid<bool>,
    /// Whether every tile of the level is visible.
    is_fully_lit: bool,
}

impl FieldOfView {
    pub fn is_visible(&self, position: GridPosition) -> bool {
        self.is_fully_lit || self.visible_tiles.get(position) == Some(true)
    }

    /// Returns the hero's position, or `None` if there is no player-controlled hero.
    pub fn origin(&self) -> Option<GridPosition> {
        self.origin
    }

    pub(in crate::simulation) fn clear(&mut self) {
        self.origin = None;
        self.is_fully_lit = false;
        self.visible_tiles.reset((0, 0), false);
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, update_field_of_view.in_set(SimulationSystems::FieldOfView));
}

/// Updates the field of view after a change that was not an action.
pub fn refresh_field_of_view(world: &mut World) {
    world.write_message(TerrainChanged);
    resolve_messages(world);
}

fn update_field_of_view(
    mut moves: MessageReader<Moved>,
    mut terrain_changes: MessageReader<TerrainChanged>,
    factions: Res<FactionIndex>,
    mut vision: LazyParams<(
        (Res<Content>, Res<GameState>, Query<&'static Position>, ResMut<Level>, ResMut<FieldOfView>),
        MessageWriter<FieldOfViewUpdated>,
    )>,
) -> Result {
    let change_count =
        moves.read().filter(|moved| Some(moved.entity) == factions.player).count() + terrain_changes.read().count();
    if let Some(hero) = factions.player
        && change_count > 0
    {
        let (content, state, positions, mut level, mut field_of_view) = vision.p0();
        let explored_tile_count = field_of_view.recompute(&content, &mut level, positions.get(hero)?.0);
        if !state.is_game_over() {
            vision.p1().write(FieldOfViewUpdated { hero, explored_tile_count });
        }
    }
    Ok(())
}

impl FieldOfView {
    /// Also updates what the hero remembers of `level`. Returns how many passable tiles were seen for the first time.
    fn recompute(&mut self, content: &Tables, level: &mut Level, origin: GridPosition) -> i64 {
        self.origin = Some(origin);
        self.is_fully_lit = content[level.level_id].is_fully_lit;
        self.visible_tiles.reset(level.tiles.size(), false);

        let (mut remembered_tiles, mut revealed_tiles) =
            (std::mem::take(&mut level.remembered_tiles), level.revealed_tiles.take());
        let (tiles, mut explored_tile_count) = (&level.tiles, 0);
        let mut mark_visible = |position: GridPosition| {
            let Some(tile) = tiles.get(position) else { return };
            self.visible_tiles[position] = true;
            let was_revealed = revealed_tiles.as_mut().is_some_and(|revealed| std::mem::take(&mut revealed[position]));
            let is_new = remembered_tiles[position].replace(tile).is_none() && content[tile].is_passable();
            explored_tile_count += i64::from(is_new || was_revealed);
        };
        if content[level.level_id].is_fully_lit {
            for position in tiles.positions() {
                mark_visible(position);
            }
        } else {
            let is_opaque = |position: GridPosition| level.is_opaque(content, position);
            compute_field_of_view(origin, content.rules.perception.sight, is_opaque, |position| {
                mark_visible(position);
                if is_opaque(position) {
                    return;
                }
                // The walls behind a visible floor tile are visible too, or rooms would have gaps.
                let (dx, dy) = ((position.x - origin.x).signum(), (position.y - origin.y).signum());
                for (dx, dy) in [(dx, 0), (0, dy), (dx, dy)] {
                    let wall = GridPosition::new(position.x + dx, position.y + dy);
                    if is_opaque(wall) && tiles.get(wall).is_some_and(|tile| content[tile].solid) {
                        mark_visible(wall);
                    }
                }
            });
        }
        level.remembered_tiles = remembered_tiles;
        level.revealed_tiles = revealed_tiles;
        for object in &mut level.objects {
            object.is_seen |= self.is_visible(object.position);
        }
        explored_tile_count
    }
}
