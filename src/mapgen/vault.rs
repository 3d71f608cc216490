//! A small locked room, carved into solid rock so that its door is the only entrance.

use super::LayoutCell;
use crate::{
    content::{Id, LevelDefinition, Tile},
    grid::{Direction, Grid, GridPosition},
};

/// Carves a vault next to the first of `candidates` with enough adjacent rock. Returns the interior positions,
/// farthest from the door first.
pub fn carve_vault(
    level_definition: &LevelDefinition,
    door: Id<Tile>,
    tiles: &mut Grid<Id<Tile>>,
    cells: &Grid<LayoutCell>,
    candidates: &[GridPosition],
) -> Option<Vec<GridPosition>> {
    let offset_position = |origin: GridPosition, direction: Direction, forward_offset: i32, lateral_offset: i32| {
        let (dx, dy) = direction.offset();
        GridPosition::new(
            origin.x + dx * forward_offset + dy * lateral_offset,
            origin.y + dy * forward_offset + dx * lateral_offset,
        )
    };
    let is_rock = |origin: GridPosition, direction: Direction| {
        (1..=4).all(|forward_offset| {
            (-2..=2).all(|lateral_offset| {
                cells.get(offset_position(origin, direction, forward_offset, lateral_offset)) == Some(LayoutCell::Rock)
            })
        })
    };
    let mut placements = candidates
        .iter()
        .flat_map(|&candidate| Direction::ALL[..4].iter().map(move |&direction| (candidate, direction)));
    let (origin, direction) = placements.find(|&(candidate, direction)| is_rock(candidate, direction))?;
    let interior_positions: Vec<_> = [3, 2]
        .into_iter()
        .flat_map(|forward_offset| {
            [-1, 1, 0].map(|lateral_offset| offset_position(origin, direction, forward_offset, lateral_offset))
        })
        .collect();
    for &position in &interior_positions {
        tiles[position] = level_definition.floor;
    }
    tiles[origin + direction] = door;
    Some(interior_positions)
}
