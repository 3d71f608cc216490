//! Restores health and mana as the hero explores.

use bevy::prelude::*;

use crate::{
    content::Stat,
    simulation::{Actors, FactionIndex, FieldOfViewUpdated, HealRequested, Level, Simulate, SimulationSystems},
};

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, recover_by_exploring.in_set(SimulationSystems::ExplorationRecovery));
}

/// Seeing all passable tiles of a level restores `ground_health` and `ground_mana` percent of the hero's maximums to
/// each party member.
fn recover_by_exploring(
    mut updates: MessageReader<FieldOfViewUpdated>,
    factions: Res<FactionIndex>,
    actors: Actors,
    mut level: ResMut<Level>,
    mut heals: MessageWriter<HealRequested>,
) {
    for &FieldOfViewUpdated { hero, explored_tile_count } in
        updates.read().filter(|update| update.explored_tile_count > 0)
    {
        let stats = actors.get(hero).stats;
        let (recovery, units_per_point) = (&stats.content.rules.recovery, i64::from(level.passable_tile_count) * 100);
        let accumulate_points = |remainder: &mut i64, maximum: Stat, percent: i32| {
            *remainder += explored_tile_count * i64::from(stats.get(maximum)) * i64::from(percent);
            let points = *remainder / units_per_point;
            *remainder %= units_per_point;
            points.try_into().unwrap_or(i32::MAX)
        };
        let hp = accumulate_points(&mut level.recovery_remainder.0, Stat::MaxHp, recovery.ground_health);
        let mana = accumulate_points(&mut level.recovery_remainder.1, Stat::MaxMana, recovery.ground_mana);
        if hp > 0 || mana > 0 {
            for entity in [hero].into_iter().chain(actors.list_party_members(&factions)) {
                heals.write(HealRequested { entity, hp, mana, is_silent: true });
            }
        }
    }
}
