//! Turns a chosen action into the request of its mechanic, and charges its time.

use bevy::{ecs::system::SystemParam, prelude::*};
use rand::seq::IndexedRandom;

use crate::{
    content::{ControlEffect, Stat, Stats},
    grid::{Direction, roll_chance},
    simulation::{
        Action, ActionChosen, ActionStarted, Activation, ActivationRequested, Actor, Actors, AttackModifiers,
        AttackRequested, DeathProtection, Faction, FactionIndex, GameEvent, GameEventWriter, GameState, GameplayRng,
        InteractionRequested, LazyParams, Level, MoveRequested, NextActionTick, ProvocationRequested, Simulate,
        SimulationSystems, SpatialIndex, Telegraph, TurnQueue,
    },
};

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            start_actions.in_set(SimulationSystems::ActionStart),
            spend_action_points.in_set(SimulationSystems::ActionEnd),
        ),
    );
}

/// The writers for all but the most frequent actions.
#[derive(SystemParam)]
struct InfrequentActionWriters<'w> {
    activations: MessageWriter<'w, ActivationRequested>,
    interactions: MessageWriter<'w, InteractionRequested>,
}

fn start_actions(
    mut chosen_actions: MessageReader<ActionChosen>,
    actors: Actors,
    mut hero_state: LazyParams<(ResMut<DeathProtection>, ResMut<GameState>)>,
    mut started_actions: MessageWriter<ActionStarted>,
    mut requests: LazyParams<(
        ConfusionParams,
        MessageWriter<AttackRequested>,
        MessageWriter<ProvocationRequested>,
        MessageWriter<MoveRequested>,
        InfrequentActionWriters,
    )>,
) {
    for &ActionChosen { entity, mut action } in chosen_actions.read() {
        let actor = actors.get(entity);
        if actor.faction == Faction::Hero {
            hero_state.p0().0 = actor.has_death_protection();
            if !action.is_free() {
                hero_state.p1().dialogue = None;
            }
        }
        if matches!(action, Action::Step(_) | Action::Attack(_)) && actor.is_confused() {
            action = requests.p0().apply_to(action, &actor, &actors);
        }
        started_actions.write(ActionStarted { entity, action_points: compute_action_points(&actor, action) });
        match action {
            Action::Wait | Action::Travel(..) => {}
            Action::Step(destination) => {
                requests.p3().write(MoveRequested { entity, destination, is_approximate: false });
            }
            Action::Attack(target) => {
                if actor.faction == Faction::Hero && actors.get(target).faction == Faction::Neutral {
                    requests.p2().write(ProvocationRequested { entity: target });
                }
                requests.p1().write(AttackRequested {
                    attacker: entity,
                    target,
                    modifiers: AttackModifiers::NONE,
                    is_basic: true,
                });
            }
            Action::Activate(activation, target) => {
                requests.p4().activations.write(ActivationRequested { entity, activation, target, is_release: false });
            }
            Action::ReleaseTelegraph => {
                if let Some(Telegraph { ability, target, .. }) = actor.ability_state.telegraph {
                    let activation = Activation::Ability(ability);
                    requests.p4().activations.write(ActivationRequested {
                        entity,
                        activation,
                        target,
                        is_release: true,
                    });
                }
            }
            _ => {
                requests.p4().interactions.write(InteractionRequested { entity, action });
            }
        }
    }
}

#[derive(SystemParam)]
struct ConfusionParams<'w, 's> {
    level: Res<'w, Level>,
    spatial_index: Res<'w, SpatialIndex>,
    rng: ResMut<'w, GameplayRng>,
    events: GameEventWriter<'w, 's>,
}

impl ConfusionParams<'_, '_> {
    /// The step or attack of a confused `actor` may go in a random direction, and attack whatever stands there.
    fn apply_to(&mut self, action: Action, actor: &Actor, actors: &Actors) -> Action {
        let content = actor.stats.content;
        if !roll_chance(&mut self.rng.0, content.rules.tactics.confusion_chance) {
            return action;
        }
        self.events.write_for(actor.entity, |actor| GameEvent::Stumbled { actor });
        let destination =
            actor.position + *Direction::ALL.choose(&mut self.rng.0).expect("`Direction::ALL` is not empty");
        match self.spatial_index.get_occupant(destination).map(|other| actors.get(other)) {
            Some(other) if !actor.never_attacks(&other) && other.ai.is_combatant() => Action::Attack(other.entity),
            None if actor.find_control_effect(ControlEffect::Held).is_none()
                && self.level.is_open(content, destination) =>
            {
                Action::Step(destination)
            }
            _ => Action::Wait,
        }
    }
}

fn compute_action_points(actor: &Actor, action: Action) -> i32 {
    let content = actor.stats.content;
    let costs = &content.rules.costs;
    match action {
        Action::Attack(_) => actor.get_weapon().cost,
        Action::Activate(activation, _) => activation.get_script(content).expect("the activation was validated").cost,
        Action::Jump | Action::Step(_) | Action::Travel(..) => costs.step,
        Action::Open(_) | Action::PickLock(_) => costs.door,
        Action::Wait | Action::Struggle(_) | Action::ReleaseTelegraph => costs.wait,
        Action::Apply(..)
        | Action::Take(_)
        | Action::Drop(_)
        | Action::Trade(..)
        | Action::Revive(_)
        | Action::Recruit(_) => costs.item,
        Action::Equip(..) | Action::Unequip(_) => costs.equip,
        Action::Talk(..)
        | Action::Reply(_)
        | Action::Transact(_)
        | Action::EndDialogue
        | Action::ChoosePerk(_)
        | Action::Order(..)
        | Action::Yield(_) => 0,
    }
}

/// Runs after all consequences of the action, so that a change of speed already counts.
fn spend_action_points(
    mut started_actions: MessageReader<ActionStarted>,
    state: Res<GameState>,

    mut creatures: LazyParams<(Actors, Query<&'static mut NextActionTick>)>,
    mut hero_state: LazyParams<(ResMut<DeathProtection>, Res<FactionIndex>)>,
    mut turn_queue: ResMut<TurnQueue>,
) -> Result {
    for &ActionStarted { entity, action_points } in started_actions.read() {
        let actors = creatures.p0();
        let actor = actors.get(entity);
        let ticks =
            (action_points * Stats::NORMAL_SPEED / actor.stats.get(Stat::Speed).max(1)).max(action_points.min(1));
        let mut next_action_tick = state.tick + ticks as u64;
        if actor.faction == Faction::Hero {
            let mut protection = hero_state.p0();
            protection.0 = protection.0 || actor.has_death_protection();
        } else if actor.ability_state.telegraph.is_some()
            && let Some(hero) = hero_state.p1().hero
        {
            // The hero gets an action between a telegraph and its release, however fast the creature is.
            next_action_tick = next_action_tick.max(actors.get(hero).next_action_tick);
        }
        if actor.get_health() > 0 {
            turn_queue.push(next_action_tick, &actor, entity);
        }
        creatures.p1().get_mut(entity)?.0 = next_action_tick;
    }
    Ok(())
}
