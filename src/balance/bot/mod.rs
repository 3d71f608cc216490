//! A bot that reads only [`PlayerKnowledge`], and evaluates content by its definitions, never by name.

mod ability_policy;
mod combat_policy;
mod equipment_policy;
mod farming_policy;
mod quest_policy;
mod random_policy;

use combat_policy::CombatPolicy;
use equipment_policy::EquipmentPolicy;
use farming_policy::FarmingPolicy;
use quest_policy::QuestPolicy;
use random_policy::RandomPolicy;

use crate::{
    analysis::{Pathfinder, PlayerKnowledge},
    content::{Id, LevelDefinition, StairDirection},
    grid::{Direction, GridPosition},
    simulation::{ActionError, GroundObjectKind, Intent},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum BotStyle {
    /// Selects equipment, uses abilities and consumables, fights at chokepoints, avoids hazards and retreats
    #[default]
    Tactical,
    /// Only explores and attacks by moving into enemies
    Bump,
    /// Like tactical, but makes level-up choices at random
    Whim,
    /// Like tactical, but also tries to gain by waiting, revisiting explored tiles, going home and farming summons
    Farm,
    /// Submits random intents, to find crashes
    Random,
}

#[derive(Default)]
pub struct Bot {
    style: BotStyle,
    pathfinder: Pathfinder,
    level: Option<Id<LevelDefinition>>,
    /// The last seen position of the actor being pursued, or the patrol destination.
    pursuit_target: Option<GridPosition>,
    /// Whether this level has no reachable unexplored tile.
    is_explored: bool,
    /// The locks on this level, cached once it is explored.
    lock_positions: Option<Vec<GridPosition>>,
    combat_policy: CombatPolicy,
    equipment_policy: EquipmentPolicy,
    quest_policy: QuestPolicy,
    farming_policy: FarmingPolicy,
    random_policy: RandomPolicy,
    /// The completed levels that have no `depth`.
    completed_side_levels: Vec<Id<LevelDefinition>>,
}

impl Bot {
    pub fn new(style: BotStyle) -> Self {
        Self { style, ..Self::default() }
    }

    fn is_tactical(&self) -> bool {
        self.style != BotStyle::Bump
    }

    /// Returns `None` if no policy has an action.
    pub fn choose_intent(&mut self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        let intent = self.select_intent(knowledge)?;
        let is_blocked = matches!(intent, Intent::Move(direction) | Intent::MoveOrSwap(direction) if knowledge.get_actor_at(knowledge.hero.position + direction).is_some())
            && matches!(knowledge.validate_intent(intent), Err(ActionError::Immobilized(..)));
        Some(if is_blocked { Intent::Wait } else { intent })
    }

    fn select_intent(&mut self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        if self.level.replace(knowledge.get_level_id()) != Some(knowledge.get_level_id()) {
            self.pursuit_target = None;
            self.is_explored = false;
            self.combat_policy = CombatPolicy::default();
            self.pathfinder = Pathfinder::default();
            self.lock_positions = None;
            self.quest_policy.reset_for_level();
        }
        if self.style == BotStyle::Random {
            return Some(self.random_policy.choose_intent(knowledge, &mut self.pathfinder));
        }
        self.quest_policy.is_shopping_enabled = self.is_tactical();
        if let Some(reply) = self.quest_policy.continue_dialogue(knowledge, &mut self.equipment_policy) {
            return Some(reply);
        }
        let is_tactical = self.is_tactical();
        if is_tactical {
            self.equipment_policy.update_observations(knowledge);
            if let Some(intent) = self.equipment_policy.choose_perk(knowledge, self.style == BotStyle::Whim) {
                return Some(intent);
            }
            if self.style == BotStyle::Farm
                && let Some(intent) = self.farming_policy.farm_summons(knowledge)
            {
                return Some(intent);
            }
            if let Some(intent) = self.combat_policy.choose_intent(knowledge, &mut self.pathfinder) {
                return Some(intent);
            }
        }
        if let Some(step) = self.pursue_enemy(knowledge) {
            return Some(step);
        }
        if is_tactical
            && let Some(intent) = self
                .equipment_policy
                .manage_inventory(knowledge)
                .or_else(|| self.open_locks(knowledge))
                .or_else(|| self.approach_companion(knowledge))
        {
            return Some(intent);
        }
        let step = self
            .collect_items(knowledge)
            .or_else(|| self.pursue_quest_tasks(knowledge))
            .or_else(|| self.explore_level(knowledge))
            .or_else(|| self.pursue_quest_tasks(knowledge));
        if step.is_none()
            && knowledge
                .hero
                .position
                .iter_square(knowledge.content.rules.perception.sight)
                .any(|position| knowledge.get_cloud_cell(position).is_some())
        {
            // A nearby cloud may be the only obstacle, so wait for it to expire.
            self.is_explored = false;
            return Some(Intent::Wait);
        }
        if step.is_some() {
            return step;
        }
        if self.style == BotStyle::Farm
            && let Some(intent) = self.farming_policy.farm_completed_level(knowledge, &mut self.pathfinder)
        {
            return Some(intent);
        }
        self.quest_policy.choose_home_travel(knowledge).or_else(|| self.move_to_next_level(knowledge))
    }

    fn pursue_quest_tasks(&mut self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        let intent = self.quest_policy.pursue_tasks(
            knowledge,
            &mut self.equipment_policy,
            &mut self.pathfinder,
            self.is_explored,
        )?;
        // Any intent other than a move may make new tiles reachable.
        self.is_explored &= matches!(intent, Intent::Move(_) | Intent::MoveOrSwap(_));
        Some(intent)
    }

    /// Moves into a companion that is awaiting recruitment or is downed.
    fn approach_companion(&mut self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        self.pursue_position(
            knowledge,
            knowledge
                .visible_actors
                .iter()
                .find(|other| !other.ai.is_combatant() && knowledge.get_dialogue(other).is_none())?
                .position,
        )
    }

    /// Tries an adjacent lock or, once the level is explored, moves toward the nearest lock that the hero can try.
    fn open_locks(&mut self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        let origin = knowledge.hero.position;
        if let Some(direction) = Direction::ALL.into_iter().find(|&direction| knowledge.can_unlock(origin + direction))
        {
            self.is_explored = false;
            return Some(Intent::Move(direction));
        }
        if !self.is_explored {
            self.lock_positions = None;
            return None;
        }
        let is_lock = |&position: &GridPosition| knowledge.get_tile(position).is_some_and(|tile| tile.key.is_some());
        let lock_positions = self
            .lock_positions
            .get_or_insert_with(|| knowledge.get_remembered_tiles().positions().filter(is_lock).collect());
        let locks: Vec<_> = lock_positions.iter().copied().filter(|&position| knowledge.can_unlock(position)).collect();
        if locks.is_empty() {
            return None;
        }
        self.step_toward(knowledge, |position| locks.iter().any(|lock| lock.chebyshev_distance(position) == 1))
    }

    /// Moves toward the nearest enemy, or toward its last seen position if it is no longer visible.
    fn pursue_enemy(&mut self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        // Two enemies that keep their distance could alternate as the nearest indefinitely.
        let enemy = if self.combat_policy.is_deadlocked() {
            knowledge.list_enemies().min_by_key(|enemy| enemy.id)
        } else {
            knowledge.list_enemies().next()
        };
        let (nearest_position, previous_target) = (enemy.map(|enemy| enemy.position), self.pursuit_target);
        // An unreachable enemy must not replace `previous_target`.
        nearest_position.into_iter().chain(previous_target).find_map(|target| self.pursue_position(knowledge, target))
    }

    fn pursue_position(&mut self, knowledge: &PlayerKnowledge, target: GridPosition) -> Option<Intent> {
        let step = self.step_toward(knowledge, |position| position == target);
        let is_distant = knowledge.hero.position.chebyshev_distance(target) > 1;
        self.pursuit_target = if step.is_some() && is_distant { Some(target) } else { None };
        step
    }

    fn collect_items(&mut self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        let is_tactical = self.is_tactical();
        let mut item_positions = Vec::new();
        let mut top_item = None;
        for object in knowledge.list_objects() {
            let GroundObjectKind::Item(stack) = object.kind else { continue };
            let is_required = knowledge.content[stack.item].is_quest_item;
            if object.position == knowledge.hero.position
                && (is_required || knowledge.hero.check_inventory_space(stack.item).is_ok())
            {
                top_item = Some(stack.item);
            }
            if is_required || is_tactical && self.equipment_policy.should_pick_up(knowledge, stack.item) {
                item_positions.push(object.position);
            }
        }
        if top_item.is_some() && item_positions.contains(&knowledge.hero.position) {
            return Some(Intent::Take);
        }
        if item_positions.is_empty() {
            None
        } else {
            self.step_toward(knowledge, |position| item_positions.contains(&position))
        }
    }

    fn explore_level(&mut self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        let step = if self.is_explored {
            None
        } else {
            self.step_toward(knowledge, |position| knowledge.is_frontier(position))
        };
        let just_finished = !std::mem::replace(&mut self.is_explored, step.is_none()) && self.is_tactical();
        if step.is_none() && just_finished { self.open_locks(knowledge) } else { step }
    }

    fn move_to_next_level(&mut self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        let (content, level_id) = (knowledge.content, knowledge.get_level_id());
        let next_level = content
            .get_adjacent_level(level_id, StairDirection::Down)
            .filter(|lower_level| !self.completed_side_levels.contains(lower_level));
        let is_dead_end = content[level_id].depth.is_none() && next_level.is_none();
        if is_dead_end && !self.completed_side_levels.contains(&level_id) {
            self.completed_side_levels.push(level_id);
        }
        let is_target_exit = |position| {
            knowledge.get_stair_direction(position)
                == Some(if is_dead_end { StairDirection::Up } else { StairDirection::Down })
        };
        if is_target_exit(knowledge.hero.position) {
            return Some(Intent::UseStairs);
        }
        if let Some(step) = self.step_toward(knowledge, is_target_exit) {
            return Some(step);
        }
        // The obstacle that blocked exploration may have been removed since.
        self.is_explored = false;
        if let Some(step) = self.explore_level(knowledge) {
            return Some(step);
        }
        self.quest_policy.is_blocked = content.get_adjacent_level(level_id, StairDirection::Down).is_some();
        self.pursue_quest_tasks(knowledge)
            .or_else(|| self.quest_policy.attack_neutral(knowledge))
            .or_else(|| self.patrol_level(knowledge))
    }

    /// Moves toward a tile that is not visible. On the last level, this finds the creature that has the victory item.
    fn patrol_level(&mut self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        let hidden_positions: Vec<_> = knowledge
            .get_remembered_tiles()
            .positions()
            .filter(|&position| knowledge.is_passable(position) && !knowledge.can_see(position))
            .collect();
        self.pursue_position(
            knowledge,
            hidden_positions[(knowledge.get_state().tick as usize / 7 * 31).checked_rem(hidden_positions.len())?],
        )
    }

    fn step_toward(
        &mut self,
        knowledge: &PlayerKnowledge,
        is_goal: impl FnMut(GridPosition) -> bool,
    ) -> Option<Intent> {
        self.pathfinder.follow_path(knowledge, is_goal)
    }
}
