//! Pathfinding over the hero's remembered tiles.

use std::cell::Cell;

use super::PlayerKnowledge;
use crate::{
    grid::{Direction, DistanceMap, GridPosition},
    simulation::Intent,
};

/// Searches remembered tiles, reusing its allocations between searches.
#[derive(Default)]
pub struct Pathfinder {
    distances: DistanceMap,
    /// The remainder of the current path, ordered from the goal to the hero's expected position.
    path: Vec<GridPosition>,
}

impl Pathfinder {
    /// The nearest tile that satisfies `is_goal`, excluding the hero's own, and the direction of the first step.
    /// The path avoids hazards. If that is impossible, it crosses hazardous terrain, but crosses a cloud only if the
    /// hero is already on a hazard.
    pub fn find_first_step(
        &mut self,
        knowledge: &PlayerKnowledge,
        mut is_goal: impl FnMut(GridPosition) -> bool,
    ) -> Option<(GridPosition, Direction)> {
        let (origin, found_hazard) = (knowledge.hero.position, Cell::new(false));
        for avoid_all_hazards in [true, false] {
            let is_avoided = |position: GridPosition| {
                let should_avoid = knowledge.is_hazard(position)
                    && (avoid_all_hazards
                        || knowledge.get_cloud_cell(position).is_some() && !knowledge.is_hazard(origin));
                found_hazard.set(found_hazard.get() || should_avoid);
                should_avoid
            };
            if let Some(goal) = self.find_nearest(knowledge, is_avoided, &mut is_goal) {
                return Some((goal, self.distances.find_first_step(goal)?));
            }
            if !found_hazard.get() {
                break;
            }
        }
        None
    }

    /// The nearest tile that satisfies `is_goal`, excluding the hero's own, over passable tiles that fail `is_avoided`.
    pub fn find_nearest(
        &mut self,
        knowledge: &PlayerKnowledge,
        is_avoided: impl Fn(GridPosition) -> bool,
        mut is_goal: impl FnMut(GridPosition) -> bool,
    ) -> Option<GridPosition> {
        let origin = knowledge.hero.position;
        self.distances.restart(knowledge.get_remembered_tiles().size(), origin);
        self.distances.find_nearest(
            |position| !is_avoided(position) && knowledge.is_passable(position),
            |position| position != origin && is_goal(position),
        )
    }

    /// Like [`Pathfinder::find_first_step`], but reuses the previous path while its next tile is safe and its
    /// destination satisfies `is_goal`.
    pub fn follow_path(
        &mut self,
        knowledge: &PlayerKnowledge,
        mut is_goal: impl FnMut(GridPosition) -> bool,
    ) -> Option<Intent> {
        let origin = knowledge.hero.position;
        let is_path_valid = matches!(self.path[..], [.., next, current] if current == origin && knowledge.is_passable(next) && !knowledge.is_hazard(next))
            && is_goal(self.path[0]);
        if !is_path_valid {
            let (goal, _) = self.find_first_step(knowledge, is_goal)?;
            self.path = self.distances.trace_path_back(goal).chain([origin]).collect();
        }
        self.path.pop();
        origin.find_step_direction(*self.path.last()?).map(|direction| knowledge.build_step_intent(direction))
    }

    /// The path that the last search found, ordered from `goal` to the first step.
    pub fn trace_path(&self, goal: GridPosition) -> impl Iterator<Item = GridPosition> {
        self.distances.trace_path_back(goal)
    }

    /// The step count to `goal` in the last search.
    pub fn get_distance(&self, goal: GridPosition) -> Option<i32> {
        self.distances.get_known_distance(goal)
    }
}
