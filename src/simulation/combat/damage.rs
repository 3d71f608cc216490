//! Subtracts damage from health.

use bevy::prelude::*;

use crate::simulation::{
    Actor, Actors, AiGoal, DamageCause, DamageRequested, Damaged, DeathRequested, DownRequested, Faction, FactionIndex,
    GameEvent, GameEventWriter, Health, LazyParams, Simulate, SimulationSystems,
};

#[derive(Clone, Copy)]
pub struct DamageSource {
    pub cause: DamageCause,
    pub attacker: Option<Entity>,
    /// Telegraphed damage ignores death protection.
    pub is_telegraphed: bool,
}

impl From<DamageCause> for DamageSource {
    fn from(cause: DamageCause) -> Self {
        Self { cause, attacker: None, is_telegraphed: false }
    }
}

/// Whether the hero was healthy enough, as their last action began or ended, to survive any damage that is not
/// telegraphed until their next action.
#[derive(Resource, Default)]
pub struct DeathProtection(pub bool);

/// Every command of the player starts by calling this system.
pub fn reset_death_protection(factions: Res<FactionIndex>, actors: Actors, mut protection: ResMut<DeathProtection>) {
    protection.0 = factions.hero.is_some_and(|hero| actors.get(hero).has_death_protection());
}

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, apply_damage.in_set(SimulationSystems::Damage));
}

/// Only an attack by the hero or by a ruthless creature harms a downed companion.
fn can_kill_downed(source: DamageSource, actors: &Actors) -> bool {
    let can_attacker_kill = |attacker: Actor| attacker.faction == Faction::Hero || attacker.is_ruthless();
    match source.cause {
        DamageCause::DebugCommand => true,
        DamageCause::Creature(_) => source.attacker.is_some_and(|attacker| can_attacker_kill(actors.get(attacker))),
        _ => false,
    }
}

/// Subtracts from `Health`, down to 1. Lethal damage then kills the target, or downs a companion.
fn apply_damage(
    mut requests: MessageReader<DamageRequested>,
    protection: Res<DeathProtection>,
    mut creatures: LazyParams<(Actors, Query<&'static mut Health>, GameEventWriter)>,
    mut damaged: MessageWriter<Damaged>,
    mut lethal_outcomes: LazyParams<(MessageWriter<DownRequested>, MessageWriter<DeathRequested>)>,
) -> Result {
    for &DamageRequested { target: entity, amount, source, is_attack } in requests.read() {
        let actors = creatures.p0();
        let victim = actors.get(entity);
        let (hp, is_downed) = (victim.get_health(), victim.ai.goal == AiGoal::Downed);
        if amount <= 0 || hp == 0 || is_downed && !can_kill_downed(source, &actors) {
            continue;
        }
        let is_protected = protection.0 && victim.faction == Faction::Hero && !source.is_telegraphed;
        let is_lethal = is_downed || amount >= hp && !is_protected;
        if is_lethal && !is_downed && victim.is_companion() {
            lethal_outcomes.p0().write(DownRequested { entity });
        } else if is_lethal {
            lethal_outcomes.p1().write(DeathRequested { entity, cause: source.cause });
        }
        damaged.write(Damaged { entity, amount, source, is_lethal });
        creatures.p1().get_mut(entity)?.set_if_neq(Health((hp - amount).max(1)));

        if !is_attack {
            creatures.p2().write_for(entity, |actor| GameEvent::Damaged { actor, amount, cause: source.cause });
        }
        if amount >= hp && !is_lethal {
            creatures.p2().write_for(entity, |actor| GameEvent::DeathPrevented { actor });
        }
    }
    Ok(())
}
