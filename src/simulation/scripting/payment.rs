//! Pays the costs among the conditions of a script.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    content::{Ability, Condition, Id, Script},
    simulation::{AbilityState, GameState, Inventory, Mana, PaymentRequested, Simulate, SimulationSystems},
};

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, make_payments.in_set(SimulationSystems::Payment));
}

#[derive(SystemParam)]
pub(super) struct Payers<'w, 's> {
    state: Res<'w, GameState>,
    creatures: Query<'w, 's, (&'static mut Mana, &'static mut Inventory, &'static mut AbilityState)>,
}

impl Payers<'_, '_> {
    /// Every condition of `script` must have passed for `payer`.
    pub fn pay_costs(&mut self, payer: Entity, script: &Script, ability: Option<Id<Ability>>) -> Result {
        let (mut mana, mut inventory, mut ability_state) = self.creatures.get_mut(payer)?;
        for condition in &script.conditions {
            match (condition, ability) {
                (&Condition::Mana(cost), _) => mana.0 = (mana.0 - cost).max(0),
                (&Condition::Gold(cost), _) => inventory.gold = (inventory.gold - cost).max(0),
                (&Condition::Spends(item, count), _) => inventory.add(item, -count),
                (Condition::OncePerLevel, Some(ability)) => ability_state.used_on_level.push(ability),
                (Condition::Cooldown(_), Some(ability)) => {
                    ability_state.last_use_ticks.retain(|&(used_ability, _)| used_ability != ability);
                    ability_state.last_use_ticks.push((ability, self.state.tick));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn make_payments(mut requests: MessageReader<PaymentRequested>, mut payers: Payers) -> Result {
    for request in requests.read() {
        payers.pay_costs(request.payer, &request.script, request.ability)?;
    }
    Ok(())
}
