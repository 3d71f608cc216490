//! Rolls attacks.

use bevy::prelude::*;

use super::AttackProfile;
use crate::{
    content::Weapon,
    simulation::{
        ActorSnapshot, Actors, AttackRequested, AttackResolved, DamageCause, DamageRequested, DamageSource,
        FieldOfView, GameEvent, GameEvents, GameplayRng, HitResult, LazyParams, Mana, Simulate, SimulationSystems,
    },
};

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, resolve_attacks.in_set(SimulationSystems::Attack));
}

fn resolve_attacks(
    mut requests: MessageReader<AttackRequested>,
    field_of_view: Res<FieldOfView>,
    mut creatures: LazyParams<(Actors, Query<&'static mut Mana>)>,
    mut rng: ResMut<GameplayRng>,
    mut events: ResMut<GameEvents>,
    mut resolved: MessageWriter<AttackResolved>,
    mut damage_requests: MessageWriter<DamageRequested>,
) -> Result {
    for &AttackRequested { attacker, target, modifiers, is_basic } in requests.read() {
        let actors = creatures.p0();
        let (attacking_actor, target_actor) = (actors.get(attacker), actors.get(target));
        let attack = AttackProfile::new(&attacking_actor, &target_actor, modifiers);
        let (hit_result, rolls) = attack.roll_attack(&mut rng.0);
        let from = ActorSnapshot::new(&attacking_actor, attacking_actor.position, &field_of_view);
        let to = ActorSnapshot::new(&target_actor, target_actor.position, &field_of_view);

        if let Some(missile) = &attack.weapon.missile
            && from.is_visible
            && to.is_visible
            && from.position.chebyshev_distance(to.position) > 1
        {
            let sprite = missile.index;
            events.push(GameEvent::ProjectileFired { from: from.position, to: to.position, sprite, is_beam: false });
        }
        events.push(GameEvent::Attacked { attacker: from, target: to, hit_result, is_ambush: attack.is_ambush, rolls });

        let Weapon { skill, damage_type, mana: mana_cost, .. } = *attack.weapon;
        resolved.write(AttackResolved {
            attacker,
            target,
            target_position: to.position,
            weapon_item: attacking_actor.get_wielded_item(),
            hit_result,
            skill,
            damage_type,
            is_basic,
        });
        if let HitResult::Hit { damage, .. } = hit_result {
            let source = DamageSource {
                cause: DamageCause::Creature(from.definition_id),
                attacker: Some(attacker),
                is_telegraphed: modifiers.is_telegraphed,
            };
            damage_requests.write(DamageRequested { target, amount: damage, source, is_attack: true });
        }
        if mana_cost > 0 {
            creatures.p1().get_mut(attacker)?.0 -= mana_cost;
        }
    }
    Ok(())
}
