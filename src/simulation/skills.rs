//! Skills: percentages that increase with use. The gains from each enemy are capped.

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};

use super::{ActionError, Actor, Faction, GameEvent};
use crate::{
    content::{Content, CreatureDefinition, Id, Script, Skill, Tables},
    grid::{Rng, roll_chance},
    simulation::{
        Actors, AttackResolved, FactionIndex, GameEventWriter, GameplayRng, HitResult, Identity, LazyParams, Player,
        ScriptFinished, Simulate, SimulationSystems, SkillRequested,
    },
};

const MAX_SKILL_LEVEL: i32 = 100;

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Skills {
    /// Points gained above the definition's value or the skill's `initial_percent`. A learned skill starts at 0.
    #[serde(rename = "earned")]
    pub earned_points: Vec<(Id<Skill>, i32)>,
    /// One entry for each time that the hero has trained a skill against this creature.
    #[serde(rename = "lessons_given")]
    pub training_history: Vec<Id<Skill>>,
}

impl Skills {
    /// Returns `None` if a creature of `definition` with these skills has not learned `skill`.
    fn get_level(&self, content: &Tables, definition: &CreatureDefinition, skill: Id<Skill>) -> Option<i32> {
        let earned_points = self.earned_points.iter().find(|&&(id, _)| id == skill).map(|&(_, points)| points);
        let base_level =
            definition.skills.get(&skill).copied().or(earned_points.map(|_| content[skill].initial_percent))?;
        Some(base_level.saturating_add(earned_points.unwrap_or(0)).min(MAX_SKILL_LEVEL))
    }
}

impl Actor<'_> {
    /// Returns `None` if the actor has not learned `skill`.
    pub fn get_skill_level(&self, skill: Id<Skill>) -> Option<i32> {
        self.skills.get_level(self.stats.content, self.get_definition(), skill)
    }

    /// Returns the success percent for a test of `skill`, or its `untrained_percent` if it is not learned.
    pub fn get_skill_chance(&self, skill: Id<Skill>) -> i32 {
        self.get_skill_level(skill).unwrap_or(self.stats.content[skill].untrained_percent)
    }

    pub fn iter_known_skills(&self) -> impl Iterator<Item = (Id<Skill>, i32)> {
        self.stats.content.skills.iter().filter_map(|(skill, _)| Some((skill, self.get_skill_level(skill)?)))
    }

    /// Returns the multiplier, in percent, that the actor's skill applies to damage, healing and durations of `script`.
    pub fn compute_potency(&self, script: &Script) -> i32 {
        100 + script
            .skill
            .map_or(0, |skill| self.get_skill_chance(skill) * self.stats.content[skill].potency / MAX_SKILL_LEVEL)
    }

    pub fn check_can_learn(&self, skill: Id<Skill>) -> Result<(), ActionError> {
        let max_skill_count = self.stats.content.rules.skills.max_known;
        match self.get_skill_level(skill) {
            Some(_) => Err(ActionError::SkillKnown(skill)),
            None if self.iter_known_skills().count() as i32 >= max_skill_count => {
                Err(ActionError::TooManySkills(max_skill_count))
            }
            None => Ok(()),
        }
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            teach_skills.in_set(SimulationSystems::Learning),
            (train_weapon_skills, train_script_skills).chain().in_set(SimulationSystems::Training),
        ),
    );
}

/// Rolls skill tests, and trains the player's skills.
#[derive(SystemParam)]
pub struct SkillTests<'w, 's> {
    content: Res<'w, Content>,
    creatures: Query<'w, 's, (&'static Identity, &'static mut Skills, Has<Player>)>,
}

impl SkillTests<'_, '_> {
    /// Rolls against the chance of `skill` plus `bonus`. A success trains the skill.
    pub fn roll(
        &mut self,
        entity: Entity,
        (skill, bonus): (Id<Skill>, i32),
        opponent: Option<Entity>,
        rng: &mut Rng,
        events: &mut GameEventWriter,
    ) -> Result<bool> {
        let (identity, skills, _) = self.creatures.get(entity)?;
        let level = skills.get_level(&self.content, &self.content[identity.definition_id], skill);
        let percent = level.unwrap_or(self.content[skill].untrained_percent) + bonus;
        let has_passed = percent > 0 && roll_chance(rng, percent);
        if has_passed {
            self.train(entity, skill, opponent, rng, events)?;
        }
        Ok(has_passed)
    }

    /// May add a point to `skill`. One `opponent` counts at most `max_gains_per_enemy` times, and only if it is an
    /// enemy that was not summoned.
    fn train(
        &mut self,
        learner: Entity,
        skill: Id<Skill>,
        opponent: Option<Entity>,
        rng: &mut Rng,
        events: &mut GameEventWriter,
    ) -> Result {
        let content = &*self.content;
        let (identity, skills, true) = self.creatures.get(learner)? else { return Ok(()) };
        let Some(level @ ..MAX_SKILL_LEVEL) = skills.get_level(content, &content[identity.definition_id], skill) else {
            return Ok(());
        };
        if let Some(opponent) = opponent {
            let (identity, mut skills, _) = self.creatures.get_mut(opponent)?;
            let training_count = skills.training_history.iter().filter(|&&trained| trained == skill).count() as i32;
            if identity.summoner.is_some()
                || identity.original_faction != Faction::Enemy
                || training_count >= content.rules.skills.max_gains_per_enemy
            {
                return Ok(());
            }
            skills.training_history.push(skill);
        }
        if roll_chance(rng, content[skill].growth_chance) {
            let (_, mut skills, _) = self.creatures.get_mut(learner)?;
            match skills.earned_points.iter_mut().find(|(id, _)| *id == skill) {
                Some((_, points)) => *points += 1,
                None => skills.earned_points.push((skill, 1)),
            }
            events.write(GameEvent::SkillIncreased { skill, level: level + 1 });
        }
        Ok(())
    }
}

fn teach_skills(
    mut grants: MessageReader<SkillRequested>,
    mut creatures: LazyParams<(Actors, Query<&'static mut Skills>)>,
    mut events: GameEventWriter,
) -> Result {
    for &SkillRequested { entity, skill } in grants.read() {
        if creatures.p0().get(entity).check_can_learn(skill).is_ok() {
            creatures.p1().get_mut(entity)?.earned_points.push((skill, 0));
            events.write_for(entity, |actor| GameEvent::SkillLearned { actor, skill });
        }
    }
    Ok(())
}

fn train_weapon_skills(
    mut attacks: MessageReader<AttackResolved>,
    factions: Res<FactionIndex>,
    mut training: LazyParams<((SkillTests, ResMut<GameplayRng>, GameEventWriter),)>,
) -> Result {
    for attack in
        attacks.read().filter(|attack| attack.hit_result != HitResult::Miss && Some(attack.attacker) == factions.player)
    {
        let (mut skill_tests, mut rng, mut events) = training.p0();
        skill_tests.train(attack.attacker, attack.skill, Some(attack.target), &mut rng.0, &mut events)?;
    }
    Ok(())
}

fn train_script_skills(
    mut scripts: MessageReader<ScriptFinished>,
    mut skill_tests: SkillTests,
    mut rng: ResMut<GameplayRng>,
    mut events: GameEventWriter,
) -> Result {
    for ScriptFinished { execution } in scripts.read() {
        let invocation = &execution.invocation;
        if let (Some(user), Some(skill), Some(enemy)) = (invocation.user, invocation.script.skill, execution.enemy) {
            skill_tests.train(user, skill, Some(enemy), &mut rng.0, &mut events)?;
        }
    }
    Ok(())
}
