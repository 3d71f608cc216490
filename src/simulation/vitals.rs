//! Keeps health and mana within their maximums, and restores them.

use bevy::prelude::*;

use crate::{
    content::Stat,
    simulation::{
        CreatureStats, DerivedStats, GameEvent, GameEventWriter, HealRequested, Health, LazyParams, Mana, Simulate,
        SimulationSystems, StatsChanged,
    },
};

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, (clamp_vitals, apply_healing).chain().in_set(SimulationSystems::Vitals));
}

impl HealRequested {
    /// Restores `hp_percent` of the maximum health and `mana_percent` of the maximum mana.
    pub fn from_percent(entity: Entity, stats: &CreatureStats, hp_percent: i32, mana_percent: i32) -> Self {
        let hp = stats.compute_percent(Stat::MaxHp, hp_percent);
        Self { entity, hp, mana: stats.compute_percent(Stat::MaxMana, mana_percent), is_silent: false }
    }
}

fn get_maximums(stats: &DerivedStats, entity: Entity) -> (i32, i32) {
    let stats = stats.get_all(entity);
    (stats.get(Stat::MaxHp), stats.get(Stat::MaxMana))
}

fn clamp_vitals(
    mut changes: MessageReader<StatsChanged>,
    mut creatures: LazyParams<(DerivedStats, Query<(&'static mut Health, &'static mut Mana)>)>,
) -> Result {
    for &StatsChanged { entity } in changes.read() {
        let (max_hp, max_mana) = get_maximums(&creatures.p0(), entity);
        let mut vitals = creatures.p1();
        let (mut health, mut mana) = vitals.get_mut(entity)?;
        health.set_if_neq(Health(health.0.min(max_hp)));
        mana.set_if_neq(Mana(mana.0.min(max_mana)));
    }
    Ok(())
}

fn apply_healing(
    mut requests: MessageReader<HealRequested>,
    mut creatures: LazyParams<(DerivedStats, Query<(&'static mut Health, &'static mut Mana)>)>,
    mut events: GameEventWriter,
) -> Result {
    for request in requests.read() {
        let (max_hp, max_mana) = get_maximums(&creatures.p0(), request.entity);
        let mut vitals = creatures.p1();
        let (mut health, mut mana) = vitals.get_mut(request.entity)?;
        if health.0 == 0 {
            continue;
        }
        let hp_gain = request.hp.min(max_hp - health.0).max(0);
        let mana_gain = request.mana.min(max_mana - mana.0).max(0);
        health.set_if_neq(Health(health.0 + hp_gain));
        mana.set_if_neq(Mana(mana.0 + mana_gain));
        if !request.is_silent && hp_gain + mana_gain > 0 {
            events.write_for(request.entity, |actor| GameEvent::Restored { actor, hp: hp_gain, mana: mana_gain });
        }
    }
    Ok(())
}
