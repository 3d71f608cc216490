//! The `Streets` layout: streets partition the level into blocks, each of which is a house, a plaza or solid rock.

use rand::{RngExt, seq::SliceRandom};

use super::{GridRect, LayoutCell, ReservedAreas};
use crate::grid::{Grid, GridPosition, Rng, roll_chance};

const STREET_WIDTH: i32 = 2;
/// The minimum and maximum side length of a block.
const BLOCK_SIZE_RANGE: (i32, i32) = (5, 12);
const PLAZA_CHANCE: i32 = 12;
const SOLID_BLOCK_CHANCE: i32 = 30;

pub fn generate_layout(size: (i32, i32), reserved_areas: &ReservedAreas, rng: &mut Rng) -> Grid<LayoutCell> {
    let mut cells = Grid::new(size, LayoutCell::Rock);
    let bounds = GridRect::new(GridPosition::default(), size);
    for position in bounds.iter_positions(-1) {
        cells[position] = LayoutCell::Floor;
    }
    let mut blocks = vec![bounds];
    while let Some(block) = blocks.pop() {
        let (width, height) = block.size();
        if width.max(height) > BLOCK_SIZE_RANGE.1 {
            blocks.extend(split_block(block, rng));
        } else if !roll_chance(rng, PLAZA_CHANCE) && !block.is_near(&reserved_areas.clearing, 0) {
            for position in block.iter_positions(0) {
                cells[position] = LayoutCell::Rock;
            }
            if !roll_chance(rng, SOLID_BLOCK_CHANCE) && !reserved_areas.is_near_prefab(&block, 0) {
                build_house(&mut cells, block, rng);
            }
        }
    }
    cells
}

fn split_block(block: GridRect, rng: &mut Rng) -> [GridRect; 2] {
    let ((width, height), min) = (block.size(), block.min);
    let first_length = rng.random_range(BLOCK_SIZE_RANGE.0..=width.max(height) - STREET_WIDTH - BLOCK_SIZE_RANGE.0);
    let second_length = width.max(height) - STREET_WIDTH - first_length;
    if width > height {
        [
            GridRect::new(min, (first_length, height)),
            GridRect::new(GridPosition::new(min.x + first_length + STREET_WIDTH, min.y), (second_length, height)),
        ]
    } else {
        [
            GridRect::new(min, (width, first_length)),
            GridRect::new(GridPosition::new(min.x, min.y + first_length + STREET_WIDTH), (width, second_length)),
        ]
    }
}

/// Carves the interior of `block` and adds up to two doors, so that the house is also a through route.
fn build_house(cells: &mut Grid<LayoutCell>, block: GridRect, rng: &mut Rng) {
    for position in block.iter_positions(-1) {
        cells[position] = LayoutCell::Floor;
    }
    let (x, y) = (rng.random_range(block.min.x + 1..block.max.x), rng.random_range(block.min.y + 1..block.max.y));
    let mut doors = [
        GridPosition::new(x, block.min.y),
        GridPosition::new(x, block.max.y),
        GridPosition::new(block.min.x, y),
        GridPosition::new(block.max.x, y),
    ];
    doors.shuffle(rng);
    let (width, height) = cells.size();
    let faces_street = |door: &GridPosition| (1..width - 1).contains(&door.x) && (1..height - 1).contains(&door.y);
    for door in doors.into_iter().filter(faces_street).take(2) {
        cells[door] = LayoutCell::Door;
    }
}
