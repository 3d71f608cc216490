//! Recruits companions, and keeps them at the hero's level.

use bevy::prelude::*;

use crate::{
    content::BarkTrigger,
    simulation::{
        Actors, AiGoal, AiState, BarkRequested, Experience, FactionIndex, GameEvent, GameEventWriter, HealRequested,
        LazyParams, LevelGained, Order, RecruitRequested, Simulate, SimulationSystems, StatsChanged,
    },
};

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, (recruit_companions, sync_party_level).chain().in_set(SimulationSystems::PartyLevel));
}

fn recruit_companions(
    mut recruits: MessageReader<RecruitRequested>,
    mut creatures: Query<&mut AiState>,
    mut events: GameEventWriter,
    mut barks: MessageWriter<BarkRequested>,
) -> Result {
    for &RecruitRequested { entity } in recruits.read() {
        let mut ai = creatures.get_mut(entity)?;
        ai.goal = AiGoal::Follow;
        ai.order = Some(Order::Follow);
        events.write_for(entity, |actor| GameEvent::Joined { actor });
        barks.write(BarkRequested { entity, trigger: BarkTrigger::Join });
    }
    Ok(())
}

/// Companions have the hero's level, and gain as much health as their maximum grows.
fn sync_party_level(
    mut recruits: MessageReader<RecruitRequested>,
    mut levels_gained: MessageReader<LevelGained>,
    factions: Res<FactionIndex>,
    mut creatures: LazyParams<(Actors, Query<&'static mut Experience>)>,
    mut stat_changes: MessageWriter<StatsChanged>,
    mut heals: MessageWriter<HealRequested>,
) -> Result {
    recruits.clear();
    levels_gained.clear();
    let level = factions.hero.map_or(1, |hero| creatures.p0().get(hero).stats.experience.level);
    let party = creatures.p0().list_party_members(&factions);
    for entity in party {
        let previous_max_hp = creatures.p0().get(entity).get_max_hp();
        creatures.p1().get_mut(entity)?.level = level;
        let hp = creatures.p0().get(entity).get_max_hp() - previous_max_hp;
        stat_changes.write(StatsChanged { entity });
        heals.write(HealRequested { entity, hp, mana: 0, is_silent: true });
    }
    Ok(())
}
