//! One winding cavern, grown by a cellular automaton.

use super::LayoutCell;
use crate::grid::{DistanceMap, Grid, GridPosition, Rng, roll_chance};

const ROCK_CHANCE: i32 = 46;
const SMOOTHING_PASSES: usize = 3;
/// The cavern must fill one tile in this many, or it is grown again.
const MIN_FLOOR_SHARE_DIVISOR: usize = 3;

pub fn generate_layout(size: (i32, i32), rng: &mut Rng) -> Grid<LayoutCell> {
    let center = GridPosition::new(size.0 / 2, size.1 / 2);
    loop {
        let rock = run_automaton(size, center, rng);
        let mut distance_map = DistanceMap::new(size, center);
        let cavern = distance_map.list_reachable(|position| !rock[position]);
        if cavern.len() * MIN_FLOOR_SHARE_DIVISOR >= (size.0 * size.1) as usize {
            let mut cells = Grid::new(size, LayoutCell::Rock);
            cavern.iter().for_each(|&position| cells[position] = LayoutCell::Floor);
            return cells;
        }
    }
}

/// Where the rock is. The middle stays clear, so that there is always a place for stairs.
fn run_automaton(size: (i32, i32), center: GridPosition, rng: &mut Rng) -> Grid<bool> {
    let mut rock = Grid::new(size, true);
    let is_interior =
        |position: &GridPosition| (1..size.0 - 1).contains(&position.x) && (1..size.1 - 1).contains(&position.y);
    let interior_positions: Vec<GridPosition> = rock.positions().filter(is_interior).collect();
    interior_positions.iter().for_each(|&position| rock[position] = roll_chance(rng, ROCK_CHANCE));
    for _ in 0..SMOOTHING_PASSES {
        let previous_rock = rock.clone();
        for &position in &interior_positions {
            let rock_neighbor_count = position.iter_neighbors().filter(|&neighbor| previous_rock[neighbor]).count();
            rock[position] = rock_neighbor_count + usize::from(previous_rock[position]) >= 5;
        }
    }
    center.iter_square(1).for_each(|position| rock[position] = false);
    rock
}
