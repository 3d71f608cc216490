//! Automatic movement: exploration, travel to a known position, and attacking the nearest enemy.

use std::collections::{BTreeMap, BTreeSet};

use super::{Danger, DangerAssessment, Pathfinder, PlayerKnowledge};
use crate::{
    content::{Id, Item, StairDirection},
    grid::GridPosition,
    simulation::{ActorId, GameStatus, GroundObject, GroundObjectKind, Intent},
};

/// The maximum number of steps from one tile toward one destination. More steps count as a loop.
const MAX_DEPARTURES: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TravelGoal {
    Explore,
    Position(GridPosition),
    Stairs(StairDirection),
    /// Move adjacent to the actor and start a dialogue.
    Talk(ActorId),
    /// One attack on the nearest enemy, or one step toward it.
    Fight,
}

/// The reason that an [`AutoTravel`] stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TravelInterruption {
    Arrived,
    Danger(Danger),
    /// The only known path crosses the hazard on this tile.
    Hazard(GridPosition),
    InventoryFull(Id<Item>),
    /// The hero left one tile for the same destination more than `MAX_DEPARTURES` times.
    NoProgress,
    Explored,
    NoPath,
    GameOver,
}

/// The state of an automatic movement. The client and the console both submit its intents until it is interrupted.
pub struct AutoTravel {
    goal: TravelGoal,
    /// The assessment from before the last step; `None` until the first step.
    previous_dangers: Option<DangerAssessment>,
    /// The positions of harmful clouds seen so far. Each is avoided until it is seen without a cloud.
    remembered_clouds: BTreeSet<GridPosition>,
    /// Keyed by `(origin, destination)`.
    departure_counts: BTreeMap<(GridPosition, GridPosition), u8>,
    pathfinder: Pathfinder,
}

impl AutoTravel {
    pub fn new(goal: TravelGoal) -> Self {
        Self {
            goal,
            previous_dangers: None,
            remembered_clouds: BTreeSet::new(),
            departure_counts: BTreeMap::new(),
            pathfinder: Pathfinder::default(),
        }
    }

    pub fn has_started(&self) -> bool {
        self.previous_dangers.is_some()
    }

    pub fn choose_intent(&mut self, knowledge: &PlayerKnowledge) -> Result<Intent, TravelInterruption> {
        let dangers = knowledge.assess_danger();
        if let Some(interruption) = self.find_interruption(knowledge, &dangers) {
            return Err(interruption);
        }
        let intent = self.choose_step(knowledge)?;
        self.previous_dangers = Some(dangers);
        Ok(intent)
    }

    /// The reason to stop before the next step, if any.
    pub fn find_interruption(
        &self,
        knowledge: &PlayerKnowledge,
        dangers: &DangerAssessment,
    ) -> Option<TravelInterruption> {
        let has_arrived = match self.goal {
            TravelGoal::Explore => false,
            TravelGoal::Fight => self.has_started(),
            _ => self.goal.is_goal(knowledge, knowledge.hero.position),
        };
        if knowledge.get_state().status != GameStatus::Playing {
            return Some(TravelInterruption::GameOver);
        }
        if has_arrived || self.has_started() && knowledge.get_state().dialogue.is_some() {
            return Some(TravelInterruption::Arrived);
        }
        let danger = match (&self.previous_dangers, self.goal) {
            (None, TravelGoal::Explore) => dangers.find(|danger| danger != Danger::MovementImpaired),
            (None, TravelGoal::Fight) => dangers.find(Danger::is_critical),
            // The player chose the destination explicitly, so no danger prevents the first step.
            (None, _) => None,
            (Some(previous), _) => {
                let find_persistent_danger =
                    || dangers.find(|danger| matches!(danger, Danger::Threat { .. } | Danger::MovementImpaired));
                dangers.find_interruption(previous).or_else(find_persistent_danger)
            }
        };
        danger.map(TravelInterruption::Danger)
    }

    fn choose_step(&mut self, knowledge: &PlayerKnowledge) -> Result<Intent, TravelInterruption> {
        let (origin, mut goal) = (knowledge.hero.position, self.goal);
        if goal == TravelGoal::Explore
            && self.has_started()
            && let Some(item) = find_supply_at_hero(knowledge)?
        {
            return Ok(Intent::TakeItem(item));
        }
        if goal == TravelGoal::Fight {
            match knowledge.find_best_target(None) {
                Some(enemy) if knowledge.validate_intent(Intent::Attack(enemy)).is_err() => {
                    goal = TravelGoal::Position(enemy)
                }
                enemy => return Ok(Intent::Attack(enemy.unwrap_or(origin))),
            }
        }
        let Some(target) = goal.get_adjacent_target(knowledge) else {
            return self.choose_step_toward(knowledge, |position| goal.is_goal(knowledge, position));
        };
        if origin.chebyshev_distance(target) != 1 {
            return self.choose_step_toward(knowledge, |position| position.chebyshev_distance(target) == 1);
        }
        // A key is consumed only if the travel starts adjacent to the lock.
        let is_lock = knowledge.get_tile(target).is_some_and(|tile| tile.key.is_some());
        match origin.find_step_direction(target).map(Intent::Move) {
            _ if matches!(goal, TravelGoal::Talk(_)) => Ok(Intent::Talk(target)),
            Some(move_intent) if !self.has_started() || !is_lock && knowledge.validate_intent(move_intent).is_ok() => {
                Ok(move_intent)
            }
            _ => Err(TravelInterruption::Arrived),
        }
    }

    /// Prefers a path without hazards. Otherwise stops immediately if the path crosses a cloud or a telegraphed tile,
    /// or stops adjacent to hazardous terrain.
    fn choose_step_toward(
        &mut self,
        knowledge: &PlayerKnowledge,
        is_goal: impl Fn(GridPosition) -> bool,
    ) -> Result<Intent, TravelInterruption> {
        let origin = knowledge.hero.position;
        self.remembered_clouds.retain(|&position| !knowledge.can_see(position));
        self.remembered_clouds.extend(knowledge.list_harmful_clouds());
        let clouds = &self.remembered_clouds;
        let is_hazard = |position: GridPosition| knowledge.is_hazard(position) || clouds.contains(&position);
        let is_transient =
            |position: GridPosition| clouds.contains(&position) || knowledge.threatened_tiles.contains(&position);
        let destination = self
            .pathfinder
            .find_nearest(knowledge, is_hazard, &is_goal)
            .or_else(|| self.pathfinder.find_nearest(knowledge, is_transient, &is_goal))
            .or_else(|| self.pathfinder.find_nearest(knowledge, |_| false, &is_goal))
            .ok_or(if self.goal == TravelGoal::Explore {
                TravelInterruption::Explored
            } else {
                TravelInterruption::NoPath
            })?;
        let path: Vec<_> = self.pathfinder.trace_path(destination).collect();
        let next_position = path[path.len() - 1];
        let intent =
            knowledge.build_step_intent(origin.find_step_direction(next_position).ok_or(TravelInterruption::NoPath)?);
        // A hero who is already on a transient hazard has to cross it.
        if let Some(&blocked_position) = path.iter().rfind(|&&position| is_transient(position))
            && !is_transient(origin)
        {
            return Err(TravelInterruption::Hazard(blocked_position));
        }
        let is_deliberate =
            !self.has_started() && self.goal != TravelGoal::Explore && knowledge.find_warning(intent).is_none();
        if is_hazard(next_position) && !is_transient(next_position) && !is_deliberate {
            return Err(TravelInterruption::Hazard(next_position));
        }
        let departure_count = self.departure_counts.entry((origin, destination)).or_default();
        *departure_count += 1;
        if *departure_count > MAX_DEPARTURES {
            return Err(TravelInterruption::NoProgress);
        }
        Ok(intent)
    }
}

/// The next supply for exploration to pick up from the hero's tile. If there is none to take, returns
/// `InventoryFull` for a supply that does not fit, or else `Arrived` for equipment.
fn find_supply_at_hero(knowledge: &PlayerKnowledge) -> Result<Option<Id<Item>>, TravelInterruption> {
    let list_items = || knowledge.game.level.iter_items_at(knowledge.hero.position).rev().map(|(_, stack)| stack.item);
    let list_supplies = || list_items().filter(|&item| knowledge.is_useful_supply(item));
    if let Some(item) = list_supplies().find(|&item| knowledge.hero.check_inventory_space(item).is_ok()) {
        Ok(Some(item))
    } else if let Some(item) = list_supplies().next() {
        Err(TravelInterruption::InventoryFull(item))
    } else if list_items().any(|item| knowledge.content[item].slot.is_some()) {
        Err(TravelInterruption::Arrived)
    } else {
        Ok(None)
    }
}

impl TravelGoal {
    /// The target position, for a goal that ends adjacent to its target.
    fn get_adjacent_target(self, knowledge: &PlayerKnowledge) -> Option<GridPosition> {
        match self {
            Self::Position(destination) => {
                knowledge.get_tile(destination).is_some_and(|tile| !tile.is_passable()).then_some(destination)
            }
            Self::Talk(id) => knowledge
                .find_actor(id)
                .or_else(|| knowledge.list_known_npcs().find(|other| other.id == id))
                .map(|other| other.position),
            Self::Explore | Self::Stairs(_) | Self::Fight => None,
        }
    }

    fn is_goal(self, knowledge: &PlayerKnowledge, position: GridPosition) -> bool {
        let is_new_loot = |object: &GroundObject| {
            object.position == position
                && !object.is_visited
                && match object.kind {
                    GroundObjectKind::Item(stack) => !knowledge.is_useless(stack.item),
                    GroundObjectKind::Gold(_) => true,
                    GroundObjectKind::Corpse(_) => false,
                }
        };
        match self {
            Self::Talk(_) | Self::Fight => false,
            Self::Position(destination) => position == destination,
            Self::Stairs(direction) => knowledge.get_stair_direction(position) == Some(direction),
            Self::Explore => knowledge.is_frontier(position) || knowledge.list_objects().any(is_new_loot),
        }
    }
}

impl PlayerKnowledge<'_, '_, '_> {
    /// `Talk` if a known NPC with a dialogue is at `position`, otherwise `Position`.
    pub fn choose_travel_goal(&self, position: GridPosition) -> TravelGoal {
        let speaker =
            self.list_known_npcs().find(|other| other.position == position && self.get_dialogue(other).is_some());
        speaker.map_or(TravelGoal::Position(position), |other| TravelGoal::Talk(other.id))
    }
}
