//! Computes a script's area of effect.

use smallvec::SmallVec;

use crate::{
    content::{Script, ScriptEffect, Tables, Tile},
    grid::{GridPosition, has_clear_line, trace_projectile_path},
};

/// `get_tile` returns only the terrain known to the caller, so a preview leaks no hidden information. A blast
/// includes the solid tiles that block it, and damage propagates through tiles that conduct its type.
pub fn compute_area<'a>(
    content: &Tables,
    script: &Script,
    origin: GridPosition,
    target: GridPosition,
    get_tile: impl Fn(GridPosition) -> Option<&'a Tile>,
) -> SmallVec<GridPosition, 9> {
    compute_filtered_area(content, script, (origin, target), get_tile, |_| true)
}

/// Like [`compute_area`], but may omit tiles for which `is_relevant` is false, to skip their line-of-sight checks.
#[inline]
pub(super) fn compute_filtered_area<'a>(
    content: &Tables,
    script: &Script,
    (origin, target): (GridPosition, GridPosition),
    get_tile: impl Fn(GridPosition) -> Option<&'a Tile>,
    is_relevant: impl Fn(GridPosition) -> bool,
) -> SmallVec<GridPosition, 9> {
    let may_be_conducted = script.effects.iter().any(|effect| matches!(effect, ScriptEffect::Damage(_, Some(_))));
    let is_solid = |position| get_tile(position).is_none_or(|tile| tile.solid);
    let mut tiles: SmallVec<_, 9> =
        if script.beam { trace_projectile_path(origin, target, is_solid).into() } else { SmallVec::new() };
    let mut add_tile = |position| {
        if get_tile(position).is_some() && !(script.beam && tiles.contains(&position)) {
            tiles.push(position);
        }
    };
    match script.radius {
        0 => add_tile(target),
        radius => {
            for position in target.iter_square(radius) {
                if (may_be_conducted || is_relevant(position))
                    && target.is_within_radius(radius, position)
                    && (target.chebyshev_distance(position) < 2 || has_clear_line(target, position, is_solid))
                {
                    add_tile(position);
                }
            }
        }
    }
    for effect in &script.effects {
        let ScriptEffect::Damage(_, Some(damage_type)) = effect else { continue };
        let conducts =
            |position: &GridPosition| get_tile(*position).is_some_and(|tile| tile.conducts.contains(damage_type));
        let mut frontier: Vec<GridPosition> = tiles.iter().copied().filter(conducts).collect();
        for _ in 0..content.rules.tactics.conduct_steps {
            let previous_count = tiles.len();
            for neighbor in frontier.drain(..).flat_map(GridPosition::iter_neighbors).filter(conducts) {
                if !tiles.contains(&neighbor) {
                    tiles.push(neighbor);
                }
            }
            frontier.extend_from_slice(&tiles[previous_count..]);
        }
    }
    tiles
}
