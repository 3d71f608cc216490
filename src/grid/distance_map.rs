//! Path distances from one origin, computed lazily.

use super::{Direction, GridPosition};

const UNVISITED: u16 = u16::MAX;
const BLOCKED: u16 = UNVISITED - 1;

/// A resumable breadth-first search. Every call after a [`DistanceMap::restart`] must pass the same `is_open`
/// predicate; the results are then independent of the order of the calls.
#[derive(Default)]
pub struct DistanceMap {
    size: (i32, i32),
    /// Row-major, padded by one tile on each side, so that each neighbor is at a constant index offset.
    distances: Vec<u16>,
    visited: Vec<GridPosition>,
    expanded_count: usize,
}

impl DistanceMap {
    pub fn new(size: (i32, i32), origin: GridPosition) -> Self {
        let mut distance_map = Self::default();
        distance_map.restart(size, origin);
        distance_map
    }

    pub fn restart(&mut self, size: (i32, i32), origin: GridPosition) {
        self.size = size;
        self.distances.clear();
        self.distances.resize(((size.0 + 2) * (size.1 + 2)) as usize, UNVISITED);
        let origin_index = self.compute_index(origin);
        self.distances[origin_index] = 0;
        self.visited.clear();
        self.visited.push(origin);
        self.expanded_count = 0;
    }

    pub fn origin(&self) -> GridPosition {
        self.visited[0]
    }

    /// Returns the distance to `position`, if the search has already reached it.
    pub fn get_known_distance(&self, position: GridPosition) -> Option<i32> {
        self.contains(position)
            .then(|| self.distances[self.compute_index(position)])
            .filter(|&distance| distance < BLOCKED)
            .map(i32::from)
    }

    pub fn compute_distance(&mut self, position: GridPosition, is_open: impl Fn(GridPosition) -> bool) -> Option<i32> {
        while self.get_known_distance(position).is_none() && self.expand_next(&is_open) {}
        self.get_known_distance(position)
    }

    /// Expands the search until [`DistanceMap::get_known_distance`] covers every tile within `max_distance` steps.
    pub fn expand_to_distance(&mut self, max_distance: i32, is_open: impl Fn(GridPosition) -> bool) {
        while self
            .visited
            .get(self.expanded_count)
            .is_some_and(|&next| i32::from(self.distances[self.compute_index(next)]) < max_distance)
        {
            self.expand_next(&is_open);
        }
    }

    /// Returns the nearest reachable tile that satisfies `predicate`.
    pub fn find_nearest(
        &mut self,
        is_open: impl Fn(GridPosition) -> bool,
        mut predicate: impl FnMut(GridPosition) -> bool,
    ) -> Option<GridPosition> {
        for index in 0.. {
            while index == self.visited.len() && self.expand_next(&is_open) {}
            let position = *self.visited.get(index)?;
            if predicate(position) {
                return Some(position);
            }
        }
        None
    }

    /// Returns every reachable tile, by ascending distance.
    pub fn list_reachable(&mut self, is_open: impl Fn(GridPosition) -> bool) -> &[GridPosition] {
        while self.expand_next(&is_open) {}
        &self.visited
    }

    /// Returns the first step of a shortest path from the origin to `position`, a visited tile other than the origin.
    pub fn find_first_step(&self, position: GridPosition) -> Option<Direction> {
        self.origin().find_step_direction(self.trace_path_back(position).last()?)
    }

    /// Iterates over a shortest path in reverse, from the visited tile `start` to the tile adjacent to the origin.
    pub fn trace_path_back(&self, start: GridPosition) -> impl Iterator<Item = GridPosition> {
        let origin = self.origin();
        std::iter::successors(self.get_known_distance(start).map(|_| start), move |&position| {
            let distance = self.get_known_distance(position).filter(|&distance| distance > 1)? - 1;
            position
                .iter_neighbors()
                .filter(|&next| self.get_known_distance(next) == Some(distance))
                .min_by_key(|next| next.distance_squared(origin))
        })
    }

    fn contains(&self, position: GridPosition) -> bool {
        (position.x as u32) < self.size.0 as u32 && (position.y as u32) < self.size.1 as u32
    }

    fn compute_index(&self, position: GridPosition) -> usize {
        ((position.y + 1) * (self.size.0 + 2) + position.x + 1) as usize
    }

    fn expand_next(&mut self, is_passable: &impl Fn(GridPosition) -> bool) -> bool {
        let Some(&position) = self.visited.get(self.expanded_count) else { return false };
        self.expanded_count += 1;
        let (current_index, stride) = (self.compute_index(position), self.size.0 + 2);
        let neighbor_indices = Direction::ALL.map(|direction| {
            current_index.wrapping_add_signed((direction.offset().1 * stride + direction.offset().0) as isize)
        });
        // Most neighbors are already visited. Filtering them with a bit mask avoids branch mispredictions.
        let mut unvisited_mask = (0..8).fold(0_u8, |unvisited_mask, direction_index| {
            unvisited_mask | u8::from(self.distances[neighbor_indices[direction_index]] == UNVISITED) << direction_index
        });
        while unvisited_mask != 0 {
            let direction_index = unvisited_mask.trailing_zeros() as usize;
            unvisited_mask &= unvisited_mask - 1;
            let next = position + Direction::ALL[direction_index];
            let is_open = self.contains(next) && is_passable(next);
            self.distances[neighbor_indices[direction_index]] =
                if is_open { self.distances[current_index] + 1 } else { BLOCKED };
            if is_open {
                self.visited.push(next);
            }
        }
        true
    }
}
