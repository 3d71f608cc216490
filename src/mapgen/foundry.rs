//! The `Foundry` layout: a grid of octagonal halls connected by wide corridors. Most halls have a pit for knockback.

use rand::RngExt;

use super::{GridRect, LayoutCell};
use crate::grid::{Grid, GridPosition, Rng, roll_chance};

/// The nominal width and height of the area allocated to each hall.
const SECTOR_SIZE: (i32, i32) = (14, 12);
const PIT_CHANCE: i32 = 65;
const BRIDGE_CHANCE: i32 = 50;
const VERTICAL_CORRIDOR_CHANCE: i32 = 55;

pub fn generate_layout(size: (i32, i32), rng: &mut Rng) -> Grid<LayoutCell> {
    let mut cells = Grid::new(size, LayoutCell::Rock);
    let (column_count, row_count) = ((size.0 / SECTOR_SIZE.0).max(1), (size.1 / SECTOR_SIZE.1).max(1));
    let sector_size = ((size.0 - 2) / column_count, (size.1 - 2) / row_count);
    let get_sector_center = |column: i32, row: i32| {
        GridPosition::new(1 + column * sector_size.0 + sector_size.0 / 2, 1 + row * sector_size.1 + sector_size.1 / 2)
    };
    let iter_sectors = || (0..row_count).flat_map(|row| (0..column_count).map(move |column| (column, row)));
    for (column, row) in iter_sectors() {
        let east = (column + 1 < column_count).then(|| get_sector_center(column + 1, row));
        let south = (row + 1 < row_count && roll_chance(rng, VERTICAL_CORRIDOR_CHANCE))
            .then(|| get_sector_center(column, row + 1));
        for end in east.into_iter().chain(south) {
            let corridor =
                GridRect { min: get_sector_center(column, row), max: GridPosition::new(end.x + 1, end.y + 1) };
            for position in corridor.iter_positions(0) {
                cells[position] = LayoutCell::Floor;
            }
        }
    }
    for (column, row) in iter_sectors() {
        let (center, radius) = (
            get_sector_center(column, row),
            [sector_size.0, sector_size.1].map(|side_length| rng.random_range(3..=((side_length - 1) / 2).clamp(3, 6))),
        );
        for position in iter_octagon(center, radius) {
            cells[position] = LayoutCell::Floor;
        }
        if roll_chance(rng, PIT_CHANCE) {
            let has_bridge = roll_chance(rng, BRIDGE_CHANCE);
            for position in iter_octagon(center, radius.map(|radius| radius - 2)) {
                if !has_bridge || position.x != center.x {
                    cells[position] = LayoutCell::Pit;
                }
            }
        }
    }
    cells
}

fn iter_octagon(center: GridPosition, [radius_x, radius_y]: [i32; 2]) -> impl Iterator<Item = GridPosition> {
    let (corner_cut, bounds) = (
        radius_x.min(radius_y).min(4) / 2,
        GridRect::new(
            GridPosition::new(center.x - radius_x, center.y - radius_y),
            (2 * radius_x + 1, 2 * radius_y + 1),
        ),
    );
    bounds.iter_positions(0).filter(move |position| {
        (position.x - center.x).abs() + (position.y - center.y).abs() <= radius_x + radius_y - corner_cut
    })
}
