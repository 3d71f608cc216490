//! Places each decoration patch by a random walk, skipping positions where it would disconnect the level.

use rand::{RngExt, seq::IndexedRandom};

use super::LayoutCell;
use crate::{
    content::{Content, Id, LevelDefinition, Tile},
    grid::{Direction, Grid, GridPosition, Rng},
};

pub fn place_decorations(
    content: &Content,
    level_definition: &LevelDefinition,
    tiles: &mut Grid<Id<Tile>>,
    cells: &Grid<LayoutCell>,
    candidates: &[GridPosition],
    excluded_positions: [GridPosition; 2],
    rng: &mut Rng,
) {
    for &(tile, patch_count) in &level_definition.decor {
        for _ in 0..patch_count {
            let Some(mut position) = candidates.choose(rng).copied() else { return };
            for _ in 0..rng.random_range(content[tile].patch_size / 3..content[tile].patch_size) + 1 {
                let is_passable = |neighbor: GridPosition| {
                    tiles.get(neighbor).is_some_and(|neighbor| content[neighbor].is_passable())
                };
                let is_clear_of_prefabs =
                    || position.iter_neighbors().all(|neighbor| cells.get(neighbor) != Some(LayoutCell::Prefab));
                let keeps_connectivity = || {
                    content[tile].is_passable()
                        || is_clear_of_prefabs() && can_block_without_disconnecting(position, is_passable)
                };
                if cells.get(position) == Some(LayoutCell::Floor)
                    && tiles[position] == level_definition.floor
                    && !excluded_positions.contains(&position)
                    && keeps_connectivity()
                {
                    tiles[position] = tile;
                }
                position = position + Direction::ALL[rng.random_range(0..4)];
            }
        }
    }
}

/// Returns whether at least 3 neighbors of `position` are passable, and the passable ones form one contiguous arc.
fn can_block_without_disconnecting(position: GridPosition, is_passable: impl Fn(GridPosition) -> bool) -> bool {
    use Direction::*;
    let neighbor_passability = [North, NorthEast, East, SouthEast, South, SouthWest, West, NorthWest]
        .map(|direction| is_passable(position + direction));
    let arc_count =
        (0..8).filter(|&index| neighbor_passability[index] && !neighbor_passability[(index + 1) % 8]).count();
    arc_count <= 1 && neighbor_passability.iter().filter(|&&is_open| is_open).count() >= 3
}
