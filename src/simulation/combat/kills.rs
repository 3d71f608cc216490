//! Counts defeated creatures, and awards their experience.

use bevy::prelude::*;

use crate::simulation::{
    DamageCause, Died, ExperienceRequested, FactionIndex, GameState, Identity, Simulate, SimulationSystems,
};

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            record_defeats.in_set(SimulationSystems::KillRecords),
            award_kill_experience.in_set(SimulationSystems::KillRewards),
        ),
    );
}

fn record_defeats(
    mut deaths: MessageReader<Died>,
    identities: Query<&Identity>,
    mut state: ResMut<GameState>,
) -> Result {
    for death in deaths.read() {
        if identities.get(death.entity)?.summoner.is_none() && death.cause != DamageCause::Departure {
            let record = state.records.entry(death.actor.definition_id).or_default();
            record.defeated_count = record.defeated_count.saturating_add(1);
            record.killed_count = record.killed_count.saturating_add(death.cause.is_death().into());
        }
    }
    Ok(())
}

fn award_kill_experience(
    mut deaths: MessageReader<Died>,
    factions: Res<FactionIndex>,
    mut state: ResMut<GameState>,
    mut grants: MessageWriter<ExperienceRequested>,
) {
    for death in deaths.read() {
        if let (Some(xp), Some(hero)) = (death.xp, factions.hero)
            && !state.is_game_over()
        {
            state.kill_count = state.kill_count.saturating_add(1);
            grants.write(ExperienceRequested { entity: hero, xp });
        }
    }
}
