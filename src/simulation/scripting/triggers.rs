//! Scripts that a creature's definition, perks, equipment and status effects run on hit, damage, death or turn end.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    content::{Script, Trigger},
    grid::GridPosition,
    simulation::{
        Actor, Actors, AttackResolved, CreatureTurnEnded, DamageCause, Damaged, Died, Faction, HitResult, LazyParams,
        ScriptInvocation, ScriptRequested, Simulate, SimulationSystems,
    },
};

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            (trigger_on_hurt, trigger_on_death).chain().in_set(SimulationSystems::CreatureTriggers),
            trigger_on_hit.in_set(SimulationSystems::HitTriggers),
            trigger_each_turn.in_set(SimulationSystems::TurnTriggers),
        ),
    );
}

/// Calls `visit` with each script of `actor` for `trigger`, and with its source.
#[inline(always)]
fn for_each_script(actor: &Actor, trigger: Trigger, mut visit: impl FnMut(DamageCause, &Arc<Script>)) {
    actor.for_each_grant(|source, grants| {
        if let Some(script) = grants.get_trigger_script(trigger) {
            visit(source, script);
        }
    });
}

fn build_request(actor: &Actor, source: DamageCause, script: &Arc<Script>, target: GridPosition) -> ScriptRequested {
    ScriptInvocation::new(script.clone(), source, target).with_user(actor).into_trigger(Some(actor.entity))
}

fn trigger_on_hit(
    mut attacks: MessageReader<AttackResolved>,
    actors: Actors,
    mut scripts: LazyParams<(MessageWriter<ScriptRequested>,)>,
) {
    for attack in attacks.read().filter(|attack| matches!(attack.hit_result, HitResult::Hit { .. })) {
        let attacker = actors.get(attack.attacker);
        for_each_script(&attacker, Trigger::Hit, |source, script| {
            let target = actors.get(attack.target);
            // Allies and summons can be attacked without limit, so they give no health or mana.
            let is_farmable = target.summoner.is_some()
                || target.original_faction != Faction::Enemy && attacker.original_faction != Faction::Enemy;
            let is_unused_weapon = matches!(source, DamageCause::Item(item)
                if attacker.stats.content[item].weapon.is_some() && attack.weapon_item != Some(item));
            if !(is_unused_weapon || is_farmable && script.has_restore_effect()) {
                scripts.p0().write(build_request(&attacker, source, script, target.position));
            }
        });
    }
}

fn trigger_on_hurt(
    mut damaged: MessageReader<Damaged>,
    actors: Actors,
    mut scripts: LazyParams<(MessageWriter<ScriptRequested>,)>,
) {
    for damage in damaged.read().filter(|damage| !damage.is_lethal) {
        let victim = actors.get(damage.entity);
        for_each_script(&victim, Trigger::Hurt, |source, script| {
            let target = actors.get(damage.source.attacker.unwrap_or(damage.entity)).position;
            scripts.p0().write(build_request(&victim, source, script, target));
        });
    }
}

fn trigger_on_death(
    mut deaths: MessageReader<Died>,
    actors: Actors,
    mut scripts: LazyParams<(MessageWriter<ScriptRequested>,)>,
) {
    for death in deaths.read().filter(|death| death.cause.leaves_corpse()) {
        let victim = actors.get(death.entity);
        for_each_script(&victim, Trigger::Death, |source, script| {
            scripts.p0().write(build_request(&victim, source, script, victim.position));
        });
    }
}

fn trigger_each_turn(
    mut turn_ends: MessageReader<CreatureTurnEnded>,
    actors: Actors,
    mut scripts: LazyParams<(MessageWriter<ScriptRequested>,)>,
) {
    for turn_end in turn_ends.read() {
        let actor = actors.get(turn_end.entity);
        for_each_script(&actor, Trigger::Turn, |source, script| {
            scripts.p0().write(build_request(&actor, source, script, actor.position));
        });
    }
}
