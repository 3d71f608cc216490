//! Positions, field of view, pathfinding and dice. This module contains no game rules.

mod cells;
mod dice;
mod distance_map;
mod distribution;
mod field_of_view;
mod position;

pub use cells::Grid;
pub use dice::{Dice, Rng, create_rng_stream, roll_chance};
pub use distance_map::DistanceMap;
pub use distribution::Distribution;
pub use field_of_view::{compute_field_of_view, has_clear_line, trace_projectile_path};
pub use position::{Direction, GridPosition};
