//! Symmetric field of view. Two transparent tiles are mutually visible if the line between their centers is clear.

use super::GridPosition;

/// Returns whether `is_blocked` is false for every tile on the line between `from` and `to`, excluding the endpoints.
/// Where the line passes exactly between two tiles it may round to either side, but to the same side throughout.
pub fn has_clear_line(from: GridPosition, to: GridPosition, is_blocked: impl Fn(GridPosition) -> bool) -> bool {
    [0, 1].into_iter().any(|bias| !iter_line_interior(from, to, bias).any(&is_blocked))
}

/// Returns the tiles after `from` up to and including `to`, along a clear line if one exists. Otherwise the path ends
/// at the first tile for which `is_blocked` is true.
pub fn trace_projectile_path(
    from: GridPosition,
    to: GridPosition,
    is_blocked: impl Fn(GridPosition) -> bool,
) -> Vec<GridPosition> {
    let bias = i32::from(iter_line_interior(from, to, 0).any(&is_blocked));
    let mut tiles: Vec<_> = iter_line_interior(from, to, bias).chain((from != to).then_some(to)).collect();
    tiles.truncate(
        tiles.iter().position(|&position| is_blocked(position)).map_or(tiles.len(), |blocker_index| blocker_index + 1),
    );
    tiles
}

fn iter_line_interior(from: GridPosition, to: GridPosition, bias: i32) -> impl Iterator<Item = GridPosition> {
    let length = from.chebyshev_distance(to);
    let interpolate = move |delta: i32, step: i32| (2 * delta * step + length - bias).div_euclid(2 * length);
    (1..length).map(move |step| {
        GridPosition::new(from.x + interpolate(to.x - from.x, step), from.y + interpolate(to.y - from.y, step))
    })
}

/// Calls `reveal` for each transparent tile within `radius` that has a clear line ([`has_clear_line`]) to `origin`,
/// and for the walls that bound those tiles. It may be called twice for a tile. `is_opaque` must return true for
/// out-of-bounds positions.
pub fn compute_field_of_view(
    origin: GridPosition,
    radius: i32,
    is_opaque: impl Fn(GridPosition) -> bool,
    mut reveal: impl FnMut(GridPosition),
) {
    reveal(origin);
    for forward in [(0, -1), (1, 0), (0, 1), (-1, 0)] {
        Quadrant { origin, radius, forward, is_opaque: &is_opaque, reveal: &mut reveal }.scan_row(1, (-1, 1), (1, 1));
    }
}

/// The fraction `(columns, rows)`. The denominator is positive.
type Slope = (i32, i32);

struct Quadrant<O, R> {
    origin: GridPosition,
    radius: i32,
    forward: (i32, i32),
    is_opaque: O,
    reveal: R,
}

impl<O: Fn(GridPosition) -> bool, R: FnMut(GridPosition)> Quadrant<O, R> {
    /// Shadowcasts `row` between `start_slope` and `end_slope`, and recurses into the next row.
    fn scan_row(&mut self, row: i32, mut start_slope: Slope, end_slope: Slope) {
        if row > self.radius {
            return;
        }
        let first_column = (2 * row * start_slope.0 + start_slope.1).div_euclid(2 * start_slope.1);
        let last_column = (2 * row * end_slope.0 + end_slope.1 - 1).div_euclid(2 * end_slope.1);
        let (dx, dy) = self.forward;
        let mut was_wall = None;
        for column in first_column..=last_column {
            let position =
                GridPosition::new(self.origin.x + row * dx + column * dy, self.origin.y + row * dy + column * dx);
            let is_wall = (self.is_opaque)(position);
            let is_center_visible =
                column * start_slope.1 >= row * start_slope.0 && column * end_slope.1 <= row * end_slope.0;
            if (is_wall || is_center_visible) && self.origin.is_within_radius(self.radius, position) {
                (self.reveal)(position);
            }
            let edge_slope = (2 * column - 1, 2 * row);
            match (was_wall, is_wall) {
                (Some(true), false) => start_slope = edge_slope,
                (Some(false), true) => self.scan_row(row + 1, start_slope, edge_slope),
                _ => {}
            }
            was_wall = Some(is_wall);
        }
        if was_wall == Some(false) {
            self.scan_row(row + 1, start_slope, end_slope);
        }
    }
}
