//! The `Rooms` layout: rooms connected by corridors, with extra corridors that form cycles.

use rand::RngExt;

use super::{GridRect, LayoutCell, ReservedAreas};
use crate::{
    content::LevelDefinition,
    grid::{Direction, Grid, GridPosition, Rng, roll_chance},
};

const ROOM_WIDTH: (i32, i32) = (4, 12);
const ROOM_HEIGHT: (i32, i32) = (4, 8);
const TILES_PER_ATTEMPT: i32 = 4;
const LOOP_CHANCE: i32 = 35;
const DOOR_CHANCE: i32 = 70;

#[derive(Clone, Copy)]
struct Room {
    rect: GridRect,
    is_rough: bool,
}

pub fn generate_layout(
    size: (i32, i32),
    rough_chance: i32,
    reserved_areas: &ReservedAreas,
    rng: &mut Rng,
) -> Grid<LayoutCell> {
    let mut cells = Grid::new(size, LayoutCell::Rock);
    let rooms = place_rooms(size, rough_chance, reserved_areas, rng);
    for room in &rooms {
        carve_room(&mut cells, room, rng);
    }
    for (start, end) in connect_rooms(&rooms, rng) {
        let corner = if rng.random() { GridPosition::new(end.x, start.y) } else { GridPosition::new(start.x, end.y) };
        let mut position = start;
        while let Some(direction) = position.find_step_direction(corner) {
            position = position + direction;
            cells[position] = LayoutCell::Floor;
        }
        while let Some(direction) = position.find_step_direction(end) {
            position = position + direction;
            cells[position] = LayoutCell::Floor;
        }
    }
    for room in rooms.iter().filter(|room| !room.is_rough) {
        for position in room.rect.iter_positions(1) {
            if is_doorway(&cells, position) && roll_chance(rng, DOOR_CHANCE) {
                cells[position] = LayoutCell::Door;
            }
        }
    }
    cells
}

fn place_rooms(
    (width, height): (i32, i32),
    rough_chance: i32,
    reserved_areas: &ReservedAreas,
    rng: &mut Rng,
) -> Vec<Room> {
    let mut rooms = vec![Room { rect: reserved_areas.clearing, is_rough: false }];
    let attempt_count = width * height / TILES_PER_ATTEMPT;
    for remaining_attempts in (1..=attempt_count).rev() {
        // The maximum size shrinks with `remaining_attempts`, so that later rooms fit the remaining gaps.
        let mut roll_length =
            |(min, max): (i32, i32)| rng.random_range(min..=min + (max - min) * remaining_attempts / attempt_count);
        let size = (roll_length(ROOM_WIDTH), roll_length(ROOM_HEIGHT));
        let is_free = |rect: &GridRect| {
            !rooms.iter().any(|other| rect.is_near(&other.rect, LevelDefinition::ROOM_GAP))
                && !reserved_areas.is_near_prefab(rect, 2)
        };
        if let Some(rect) = GridRect::choose_random(size, (width, height), rng).filter(is_free) {
            rooms.push(Room { rect, is_rough: roll_chance(rng, rough_chance) });
        }
    }
    rooms
}

/// Carves `room`. If `is_rough`, omits its corners and adds random alcoves, each adjacent to the room's floor.
fn carve_room(cells: &mut Grid<LayoutCell>, room: &Room, rng: &mut Rng) {
    let distance_outside = |value: i32, min: i32, max: i32| (min - value).max(value - max);
    for position in room.rect.iter_positions(room.is_rough.into()) {
        let edge_distance = (
            distance_outside(position.x, room.rect.min.x, room.rect.max.x),
            distance_outside(position.y, room.rect.min.y, room.rect.max.y),
        );
        let is_floor = match edge_distance {
            _ if !room.is_rough => true,
            (0, 0) => room.rect.max.x - room.rect.min.x < 4,
            (0.., 0..) => false,
            (1, _) | (_, 1) => roll_chance(rng, 45),
            _ => true,
        };
        if is_floor {
            cells[position] = LayoutCell::Floor;
        }
    }
}

/// Returns corridor endpoints that link each room to the nearest preceding room and, with `LOOP_CHANCE` percent
/// probability, to the second nearest.
fn connect_rooms(rooms: &[Room], rng: &mut Rng) -> Vec<(GridPosition, GridPosition)> {
    let mut centers: Vec<GridPosition> = rooms.iter().map(|room| room.rect.center()).collect();
    let first_center = centers[0];
    centers.sort_by_key(|center| center.distance_squared(first_center));
    let mut links = Vec::new();
    for (index, &center) in centers.iter().enumerate() {
        let mut previous_centers = centers[..index].to_vec();
        previous_centers.sort_by_key(|other| other.distance_squared(center));
        let link_count = if roll_chance(rng, LOOP_CHANCE) { 2 } else { 1 };
        links.extend(previous_centers.into_iter().take(link_count).map(|other| (center, other)));
    }
    links
}

fn is_doorway(cells: &Grid<LayoutCell>, position: GridPosition) -> bool {
    let both_match = |directions: [Direction; 2], cell| {
        directions.iter().all(|&direction| cells.get(position + direction) == Some(cell))
    };
    let (horizontal, vertical) = ([Direction::East, Direction::West], [Direction::North, Direction::South]);
    cells[position] == LayoutCell::Floor
        && (both_match(horizontal, LayoutCell::Rock) && both_match(vertical, LayoutCell::Floor)
            || both_match(vertical, LayoutCell::Rock) && both_match(horizontal, LayoutCell::Floor))
}
