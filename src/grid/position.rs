//! Tile positions and the eight directions. `x` increases eastward and `y` southward.

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GridPosition {
    pub x: i32,
    pub y: i32,
}

impl GridPosition {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// Returns the step count to `other`, ignoring obstacles. A diagonal step counts as 1.
    pub fn chebyshev_distance(self, other: GridPosition) -> i32 {
        (self.x - other.x).abs().max((self.y - other.y).abs())
    }

    pub fn distance_squared(self, other: GridPosition) -> i32 {
        (self.x - other.x).pow(2) + (self.y - other.y).pow(2)
    }

    /// Returns whether `other` is within `radius` plus half a tile. The extra half avoids single-tile protrusions.
    pub fn is_within_radius(self, radius: i32, other: GridPosition) -> bool {
        self.distance_squared(other) <= radius * (radius + 1)
    }

    pub fn iter_neighbors(self) -> impl Iterator<Item = GridPosition> {
        Direction::ALL.into_iter().map(move |direction| self + direction)
    }

    /// Iterates over the positions within Chebyshev distance `radius`, including `self`.
    pub fn iter_square(self, radius: i32) -> impl Iterator<Item = GridPosition> {
        let axis_range = move |center: i32| center - radius..center + radius + 1;
        axis_range(self.y).flat_map(move |y| axis_range(self.x).map(move |x| GridPosition::new(x, y)))
    }

    /// Returns the direction closest to the vector from `self` to `other`, or `None` if they are equal.
    pub fn find_nearest_direction(self, other: GridPosition) -> Option<Direction> {
        let (dx, dy) = (other.x - self.x, other.y - self.y);
        let snap_axis = |primary: i32, secondary: i32| if primary.abs() * 2 < secondary.abs() { 0 } else { primary };
        self.find_step_direction(GridPosition::new(self.x + snap_axis(dx, dy), self.y + snap_axis(dy, dx)))
    }

    /// Returns the position after `steps` steps toward `other`, each given by [`GridPosition::find_step_direction`].
    pub fn advance_toward(self, steps: i32, other: GridPosition) -> GridPosition {
        self + GridPosition::new((other.x - self.x).clamp(-steps, steps), (other.y - self.y).clamp(-steps, steps))
    }

    /// Returns the direction of the first step toward `other`, or `None` if `other` equals `self`.
    pub fn find_step_direction(self, other: GridPosition) -> Option<Direction> {
        use Direction::*;
        const DIRECTIONS: [[Option<Direction>; 3]; 3] = [
            [Some(NorthWest), Some(North), Some(NorthEast)],
            [Some(West), None, Some(East)],
            [Some(SouthWest), Some(South), Some(SouthEast)],
        ];
        DIRECTIONS[((other.y - self.y).signum() + 1) as usize][((other.x - self.x).signum() + 1) as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    North,
    East,
    South,
    West,
    NorthEast,
    SouthEast,
    SouthWest,
    NorthWest,
}

impl Direction {
    /// Orthogonal directions come first, so that ties between paths prefer orthogonal steps.
    pub const ALL: [Direction; 8] = [
        Direction::North,
        Direction::East,
        Direction::South,
        Direction::West,
        Direction::NorthEast,
        Direction::SouthEast,
        Direction::SouthWest,
        Direction::NorthWest,
    ];

    pub const fn offset(self) -> (i32, i32) {
        [(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1)][self as usize]
    }
}

impl Add<Direction> for GridPosition {
    type Output = GridPosition;

    fn add(self, direction: Direction) -> GridPosition {
        let (dx, dy) = direction.offset();
        GridPosition::new(self.x + dx, self.y + dy)
    }
}

impl Add for GridPosition {
    type Output = GridPosition;

    fn add(self, offset: GridPosition) -> GridPosition {
        GridPosition::new(self.x + offset.x, self.y + offset.y)
    }
}

impl Sub for GridPosition {
    type Output = GridPosition;

    fn sub(self, origin: GridPosition) -> GridPosition {
        GridPosition::new(self.x - origin.x, self.y - origin.y)
    }
}
