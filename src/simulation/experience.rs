//! Experience, level-ups and perk choices.

use bevy::prelude::*;
use rand::seq::SliceRandom;

use super::{Actor, Experience, GameEvent, GameReader};
use crate::{
    content::{Content, Id, Perk, Rules},
    grid::create_rng_stream,
    simulation::{
        Action, DerivedStats, ExperienceRequested, GameEventWriter, HealRequested, InteractionRequested, LevelGained,
        Rerun, Simulate, SimulationSystems, SkillRequested, StatsChanged,
    },
};

impl Experience {
    /// Returns the cumulative experience required to reach `level`.
    pub fn compute_required_xp(level: i32, rules: &Rules) -> i32 {
        let (level_up_count, rules) = (i64::from(level - 1), &rules.experience);
        let total_xp = level_up_count * i64::from(rules.first_level)
            + level_up_count * (level_up_count - 1) / 2 * i64::from(rules.each_next);
        total_xp.try_into().unwrap_or(i32::MAX)
    }

    pub fn count_pending_perk_choices(&self) -> i32 {
        self.level - 1 - self.perks.len() as i32
    }
}

impl GameReader<'_, '_> {
    /// Returns the perks currently offered to `actor`. They derive from the game seed, so repeated calls agree.
    pub fn list_offered_perks(&self, actor: &Actor) -> Vec<Id<Perk>> {
        let experience = actor.stats.experience;
        if experience.count_pending_perk_choices() <= 0 {
            return Vec::new();
        }
        let is_eligible = |id: Id<Perk>, perk: &Perk| {
            (perk.classes.is_empty() || perk.classes.contains(&actor.definition_id))
                && (perk.is_repeatable || !experience.perks.contains(&id))
                && perk.teaches.is_none_or(|skill| actor.check_can_learn(skill).is_ok())
        };
        let mut perks: Vec<_> =
            self.content.perks.iter().filter(|&(id, perk)| is_eligible(id, perk)).map(|(id, _)| id).collect();
        perks.shuffle(&mut create_rng_stream(self.state.seed, &format!("perk {}", experience.perks.len())));
        perks.truncate(self.content.rules.experience.choices as usize);
        perks
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            (restore_on_level_up, add_experience).chain().in_set(SimulationSystems::Experience),
            choose_perks.in_set(SimulationSystems::Interactions),
        ),
    );
}

/// Gains one level in each run, so that the consequences of a level are resolved before the next.
fn add_experience(
    mut grants: MessageReader<ExperienceRequested>,
    mut pending_entities: Local<Vec<Entity>>,
    content: Res<Content>,
    mut creatures: Query<&mut Experience>,
    mut events: GameEventWriter,
    mut stat_changes: MessageWriter<StatsChanged>,
    mut levels_gained: MessageWriter<LevelGained>,
    mut rerun: ResMut<Rerun>,
) -> Result {
    for &ExperienceRequested { entity, xp } in grants.read() {
        let mut experience = creatures.get_mut(entity)?;
        experience.xp = experience.xp.saturating_add(xp);
        pending_entities.push(entity);
    }
    while let Some(&entity) = pending_entities.last() {
        let mut experience = creatures.get_mut(entity)?;
        let level = experience.level + 1;
        if level <= content.rules.experience.top_level
            && experience.xp >= Experience::compute_required_xp(level, &content.rules)
        {
            experience.level = level;
            events.write_for(entity, |actor| GameEvent::LevelUp { actor, level });
            stat_changes.write(StatsChanged { entity });
            levels_gained.write(LevelGained { entity });
            rerun.request();
            break;
        }
        pending_entities.pop();
    }
    Ok(())
}

fn restore_on_level_up(
    mut levels_gained: MessageReader<LevelGained>,
    content: Res<Content>,
    stats: DerivedStats,
    mut heals: MessageWriter<HealRequested>,
) {
    let percent = content.rules.recovery.level_up;
    for &LevelGained { entity } in levels_gained.read() {
        heals.write(HealRequested::from_percent(entity, &stats.get_all(entity), percent, percent));
    }
}

fn choose_perks(
    mut interactions: MessageReader<InteractionRequested>,
    content: Res<Content>,
    mut creatures: Query<&mut Experience>,
    mut events: GameEventWriter,
    mut stat_changes: MessageWriter<StatsChanged>,
    mut skill_grants: MessageWriter<SkillRequested>,
) -> Result {
    for &InteractionRequested { entity, action } in interactions.read() {
        let Action::ChoosePerk(perk) = action else { continue };
        creatures.get_mut(entity)?.perks.push(perk);
        stat_changes.write(StatsChanged { entity });
        events.write_for(entity, |actor| GameEvent::PerkChosen { actor, perk });
        if let Some(skill) = content[perk].teaches {
            skill_grants.write(SkillRequested { entity, skill });
        }
    }
    Ok(())
}
