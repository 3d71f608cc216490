//! AI movement: pathfinding, following, wandering and hazard avoidance.

use rand::{RngExt, seq::IndexedRandom};

use super::{AiGoal, decision::DecisionContext};
use crate::{
    grid::{Direction, DistanceMap, GridPosition},
    simulation::{Action, Faction, Intent, Telegraph, compute_area},
};

const FOLLOWING_DISTANCE: i32 = 2;
/// The search radius for a hazard-free tile.
const MAX_ESCAPE_STEPS: i32 = 6;

impl DecisionContext<'_, '_, '_> {
    pub fn is_free(&self, position: GridPosition) -> bool {
        self.game.is_free_for(self.actor, position) && !self.should_avoid_telegraph(position)
    }

    pub fn step_to(&self, position: GridPosition) -> Option<Action> {
        self.try_intent(Intent::Move(self.actor.position.find_step_direction(position)?))
    }

    /// Whether a telegraphed attack covers `position`. Only `Faction::Ally` avoids telegraphs.
    #[inline]
    fn should_avoid_telegraph(&self, position: GridPosition) -> bool {
        self.actor.faction == Faction::Ally && self.is_in_telegraph_area(position)
    }

    fn is_in_telegraph_area(&self, position: GridPosition) -> bool {
        let game = self.game;
        game.factions
            .get_enemies(Faction::Ally)
            .iter()
            .filter_map(|&(_, enemy)| game.get_actor(enemy).ability_state.telegraph)
            .any(|telegraph| {
                let Telegraph { ability, origin, target } = telegraph;
                compute_area(game.content, &game.content[ability].script, origin, target, |tile_position| {
                    game.get_tile(tile_position)
                })
                .contains(&position)
            })
    }

    /// Steps out of a harmful cloud or a telegraphed area. Mindless and unaware creatures do not.
    pub fn escape_hazard(&mut self) -> Option<Action> {
        let (game, origin) = (self.game, self.actor.position);
        if !(game.has_harmful_cloud(origin) || self.should_avoid_telegraph(origin))
            || !self.actor.has_morale()
            || !self.ai.is_aware()
        {
            return None;
        }
        let is_open = |position: GridPosition| {
            position.chebyshev_distance(origin) <= MAX_ESCAPE_STEPS
                && game.level.is_open(game.content, position)
                && game.spatial_index.get_occupant(position).is_none()
        };
        let mut distance_map = DistanceMap::new(game.level.tiles.size(), origin);
        let safe_position = distance_map.find_nearest(is_open, |position| {
            position != origin && !game.has_harmful_cloud(position) && !self.should_avoid_telegraph(position)
        })?;
        self.try_intent(Intent::Move(distance_map.find_first_step(safe_position)?))
    }

    pub fn follow_leader(&mut self, leader: GridPosition) -> Option<Action> {
        let is_near = self.actor.position.chebyshev_distance(leader) <= FOLLOWING_DISTANCE
            && self.game.can_see(self.actor.position, leader);
        if is_near { None } else { self.walk_to(leader) }
    }

    /// Steps toward `goal`. If an ally blocks the path it sidesteps, so that a group surrounds its target.
    pub fn walk_to(&mut self, goal: GridPosition) -> Option<Action> {
        let origin = self.actor.position;
        let direct_direction = origin.find_step_direction(goal)?;
        // An unobstructed straight line is a shortest path, and checking it is faster than a search.
        let mut direct_path = (2..origin.chebyshev_distance(goal)).map(|steps| origin.advance_toward(steps, goal));
        if self.is_free(origin + direct_direction)
            && direct_path.all(|position| self.game.level.is_passable(self.game.content, position))
        {
            return self.try_intent(Intent::Move(direct_direction));
        }
        if !origin.iter_neighbors().any(|position| self.is_free(position)) {
            return None;
        }
        let (distance_map, steps) = self.path_cache.get_distance_map(self.game, goal, origin)?;
        let mut distances = Direction::ALL.map(|direction| {
            distance_map.get_known_distance(origin + direction).filter(|&next_distance| next_distance <= steps)
        });
        // `is_free` is the most expensive check, so candidates are tested in best-first order.
        let (next_distance, direction) = loop {
            let options =
                Direction::ALL.into_iter().filter_map(|direction| Some((distances[direction as usize]?, direction)));
            let (next_distance, direction) = options.min_by_key(|&(next_distance, direction)| {
                (next_distance, (origin + direction).distance_squared(goal))
            })?;
            if self.is_free(origin + direction) {
                break (next_distance, direction);
            }
            distances[direction as usize] = None;
        };
        if next_distance < steps || steps > 1 { self.try_intent(Intent::Move(direction)) } else { None }
    }

    /// At `last_seen_position`, tries a random step and moves the hunt goal to the new position.
    pub fn search_randomly(&mut self, last_seen_position: GridPosition) -> Option<Action> {
        let direction = *Direction::ALL.choose(self.rng).filter(|&&direction| {
            self.actor.position == last_seen_position && self.is_free(last_seen_position + direction)
        })?;
        if let AiGoal::Hunt { last_seen_position, .. } = &mut self.ai.goal {
            *last_seen_position = *last_seen_position + direction;
        }
        self.try_intent(Intent::Move(direction))
    }

    /// Takes a random step biased toward `heading`, which also makes the creature follow corridors.
    pub fn wander(&mut self, heading: Direction) -> Option<Action> {
        let (origin, (dx, dy)) = (self.actor.position, heading.offset());
        let random_weights: [u8; 8] = self.rng.random();
        let score_direction = |direction: &Direction| {
            (direction.offset().0 * dx + direction.offset().1 * dy).min(1) * 200
                + i32::from(random_weights[*direction as usize])
        };
        let direction = Direction::ALL
            .into_iter()
            .filter(|&direction| self.is_free(origin + direction))
            .max_by_key(score_direction)?;
        self.ai.goal = AiGoal::Wander { heading: direction };
        self.try_intent(Intent::Move(direction))
    }
}
