//! Repetitive strategies that the rules are designed not to reward.

use std::collections::BTreeMap;

use crate::{
    analysis::{Pathfinder, PlayerKnowledge},
    content::{Id, LevelDefinition, ScriptEffect},
    grid::GridPosition,
    simulation::{Actor, Intent},
};

/// The action limits in this group apply per level.
const SUMMON_FARMING_ACTIONS: u32 = 60;
const REST_ACTIONS: u32 = 60;
const PATROL_ACTIONS: u32 = 120;

#[derive(Default)]
pub struct FarmingPolicy {
    summon_farming_counts: BTreeMap<Id<LevelDefinition>, u32>,
    idle_action_counts: BTreeMap<Id<LevelDefinition>, u32>,
    patrol_target: Option<GridPosition>,
}

impl FarmingPolicy {
    /// While the hero is safe, attacks summoned creatures and leaves their summoner alive.
    pub fn farm_summons(&mut self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        let is_summoner = |enemy: &Actor| {
            let scripts =
                enemy.get_definition().grants.abilities.iter().map(|&ability| &knowledge.content[ability].script);
            enemy.ai.is_aware()
                && scripts.flat_map(|script| &script.effects).any(|effect| matches!(effect, ScriptEffect::Summon(..)))
        };
        let is_safe = knowledge.hero.stats.is_health_above(80)
            && knowledge.threatened_tiles.is_empty()
            && !knowledge.is_hazard(knowledge.hero.position);
        let is_summoner_group = knowledge.list_enemies().any(is_summoner)
            && knowledge.list_enemies().all(|enemy| is_summoner(enemy) || enemy.summoner.is_some());
        let action_count = self.summon_farming_counts.entry(knowledge.get_level_id()).or_default();
        if !is_safe || !is_summoner_group || *action_count >= SUMMON_FARMING_ACTIONS {
            return None;
        }
        *action_count += 1;
        let mut attacks = knowledge
            .list_enemies()
            .filter(|enemy| enemy.summoner.is_some())
            .map(|enemy| Intent::Attack(enemy.position));
        attacks.find(|&attack| knowledge.validate_intent(attack).is_ok()).or(Some(Intent::Wait))
    }

    /// On a completed level: waits, patrols for remaining traps and enemies, then recalls home.
    pub fn farm_completed_level(&mut self, knowledge: &PlayerKnowledge, pathfinder: &mut Pathfinder) -> Option<Intent> {
        let action_count = self.idle_action_counts.entry(knowledge.get_level_id()).or_default();
        *action_count += 1;
        match action_count.checked_sub(REST_ACTIONS) {
            None => Some(Intent::Wait),
            Some(..PATROL_ACTIONS) => {
                let origin = knowledge.hero.position;
                let find_farthest = || {
                    knowledge
                        .get_remembered_tiles()
                        .positions()
                        .filter(|&position| knowledge.is_passable(position))
                        .max_by_key(|position| position.distance_squared(origin))
                };
                let target = self.patrol_target.take().or_else(find_farthest)?;
                let step = pathfinder.follow_path(knowledge, |position| position == target);
                self.patrol_target = step.is_some().then_some(target);
                step.or(Some(Intent::Wait))
            }
            Some(PATROL_ACTIONS) => Some(Intent::Recall).filter(|&intent| knowledge.validate_intent(intent).is_ok()),
            Some(_) => None,
        }
    }
}
