//! AI goals and action selection. A creature acts only on what it has seen or heard.

mod ability_selection;
pub mod awareness;
pub mod barks;
pub mod decision;
mod engagement;
pub mod morale;
mod morale_assessment;
mod navigation;
mod order_execution;
mod path_cache;
mod threat;

pub use awareness::AwarenessWriter;
pub use morale::Morale;
pub use morale_assessment::{MoraleAssessment, MoraleFactor, Stance};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Order, TICKS_PER_TURN};
use crate::{
    content::{Id, IdleBehavior, Item, PerceptionRules},
    grid::{Direction, GridPosition},
};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AiState {
    #[serde(rename = "aim")]
    pub goal: AiGoal,
    #[serde(rename = "home")]
    pub home_position: GridPosition,
    /// `Some` only for a recruited companion.
    pub order: Option<Order>,
    /// The item picked up for `Order::Fetch` and not yet delivered to the hero.
    #[serde(rename = "errand")]
    pub fetched_item: Option<Id<Item>>,
    /// The number of actions spent wavering in this fight. Each one lowers nerve, so wavering is bounded.
    #[serde(rename = "doubt")]
    pub waver_count: i32,
    pub stepped_back: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
// A 64-bit discriminant keeps copies of `AiState` aligned, which makes them faster.
#[repr(u64)]
pub enum AiGoal {
    /// Actions come from player input.
    #[serde(rename = "Played")]
    PlayerControlled,
    Sleep,
    Wander {
        heading: Direction,
    },
    /// Stays at `home_position`, or returns to it.
    Guard,
    /// A companion that is not recruited yet. It is not a combatant.
    #[serde(rename = "Await")]
    AwaitRecruitment,
    /// A peaceful creature that moves to its scheduled position for the current hour.
    Routine,
    /// A defeated companion that can be revived.
    #[serde(rename = "Down")]
    Downed,
    /// Does not approach the enemy, and retreats when it is near.
    Defend,
    /// The creature leaves the game at `until_tick` or once it sees no enemy. Its loot drops at `origin`.
    Flee {
        #[serde(rename = "from")]
        origin: GridPosition,
        until_tick: u64,
    },
    /// Stays near the hero.
    Follow,
    Hunt {
        #[serde(rename = "last_seen")]
        last_seen_position: GridPosition,
        until_tick: u64,
    },
}

impl AiState {
    pub fn new(idle_behavior: IdleBehavior, home_position: GridPosition) -> Self {
        let goal = match idle_behavior {
            IdleBehavior::Sleep => AiGoal::Sleep,
            IdleBehavior::Wander => AiGoal::Wander { heading: Direction::North },
            IdleBehavior::Guard => AiGoal::Guard,
        };
        Self { goal, home_position, order: None, fetched_item: None, waver_count: 0, stepped_back: false }
    }

    pub fn is_player_controlled(&self) -> bool {
        self.goal == AiGoal::PlayerControlled
    }

    pub fn is_asleep(&self) -> bool {
        self.goal == AiGoal::Sleep
    }

    pub fn is_aware(&self) -> bool {
        !matches!(self.goal, AiGoal::Sleep | AiGoal::Wander { .. } | AiGoal::Guard)
    }

    /// Returns every position that this state may use as a pathfinding goal.
    pub fn list_goal_positions(&self) -> impl Iterator<Item = GridPosition> {
        let goal_position = if let AiGoal::Hunt { last_seen_position: position, .. }
        | AiGoal::Flee { origin: position, .. } = self.goal
        {
            Some(position)
        } else {
            None
        };
        let fetch_position = if let Some(Order::Fetch(position)) = self.order { Some(position) } else { None };
        [goal_position, fetch_position, Some(self.home_position)].into_iter().flatten()
    }

    /// Whether the creature takes part in combat.
    pub fn is_combatant(&self) -> bool {
        !matches!(self.goal, AiGoal::Downed | AiGoal::AwaitRecruitment)
    }

    pub fn set_hunt_goal(&mut self, last_seen_position: GridPosition, now: u64, perception: &PerceptionRules) {
        self.goal =
            AiGoal::Hunt { last_seen_position, until_tick: now + perception.trail_turns as u64 * TICKS_PER_TURN };
    }
}

pub fn plugin(app: &mut App) {
    app.add_plugins((awareness::plugin, decision::plugin, morale::plugin, barks::plugin));
}
