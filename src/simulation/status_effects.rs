//! Timed status effects: application, per-turn countdown and expiry.

use bevy::prelude::*;

use super::{ActiveEffect, Actor, AiGoal, Faction, GameEvent};
use crate::{
    content::{Content, ControlEffect, Id, StatusEffect},
    simulation::{
        AbilityState, Action, ActiveEffects, Actors, AiState, AwarenessWriter, CreatureTurnEnded, CureRequested,
        DownRequested, FactionChanged, FactionIndex, GameEventWriter, Health, Identity, InteractionRequested,
        LazyParams, Simulate, SimulationSystems, StatsChanged, StatusEffectRequested, StatusEffectsChanged,
    },
};

impl Actor<'_> {
    pub fn has_effect(&self, effect: Id<StatusEffect>) -> bool {
        self.stats.effects.0.iter().any(|active_effect| active_effect.effect == effect)
    }

    /// Returns an active status effect whose `control` is `control_effect`.
    #[inline]
    pub fn find_control_effect(&self, control_effect: ControlEffect) -> Option<Id<StatusEffect>> {
        self.stats
            .effects
            .0
            .iter()
            .map(|active_effect| active_effect.effect)
            .find(|&effect| self.stats.content[effect].control == Some(control_effect))
    }

    /// Returns an active status effect that prevents movement.
    #[inline]
    pub fn find_immobilizing_effect(&self) -> Option<Id<StatusEffect>> {
        self.find_control_effect(ControlEffect::Stunned).or(self.find_control_effect(ControlEffect::Held))
    }

    /// The hero always stays player-controlled, so `Controlled` and `Bloodlust` act on the hero as `Confused`.
    #[inline]
    pub fn is_confused(&self) -> bool {
        let is_control_overridden = || {
            [ControlEffect::Controlled, ControlEffect::Bloodlust]
                .into_iter()
                .any(|control_effect| self.find_control_effect(control_effect).is_some())
        };
        !self.stats.effects.0.is_empty()
            && (self.find_control_effect(ControlEffect::Confused).is_some()
                || self.faction == Faction::Hero && is_control_overridden())
    }

    /// Returns `original_faction`, with `Enemy` and `Ally` swapped while the actor is `Controlled`.
    pub(super) fn compute_current_faction(&self) -> Faction {
        match (self.original_faction, self.find_control_effect(ControlEffect::Controlled)) {
            (Faction::Enemy, Some(_)) => Faction::Ally,
            (Faction::Ally, Some(_)) => Faction::Enemy,
            (original_faction, _) => original_faction,
        }
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            (start_status_effects, cure_status_effects, apply_control_effects)
                .chain()
                .in_set(SimulationSystems::StatusEffects),
            log_struggles.in_set(SimulationSystems::Interactions),
            tick_status_effects.in_set(SimulationSystems::StatusEffectTicks),
        ),
    );
}

fn start_status_effects(
    mut requests: MessageReader<StatusEffectRequested>,
    content: Res<Content>,
    mut creatures: Query<(&Identity, &Health, &AiState, &mut ActiveEffects)>,
    mut events: GameEventWriter,
    mut changes: MessageWriter<StatusEffectsChanged>,
) -> Result {
    for &StatusEffectRequested { entity, effect, potency } in requests.read() {
        let (identity, health, ai, mut effects) = creatures.get_mut(entity)?;
        if health.0 == 0 || ai.goal == AiGoal::Downed {
            continue;
        }
        let turns_left = content[effect].duration * potency / 100;
        if content[identity.definition_id].immunities.contains(&effect) {
            events.write_for(entity, |actor| GameEvent::Immune { actor, effect });
        } else if let Some(active) = effects.0.iter_mut().find(|active| active.effect == effect) {
            active.turns_left = active.turns_left.max(turns_left);
        } else {
            effects.0.push(ActiveEffect { effect, turns_left });
            events.write_for(entity, |actor| GameEvent::EffectStarted { actor, effect });
            changes.write(StatusEffectsChanged { entity });
        }
    }
    Ok(())
}

/// A companion that is about to be downed loses all of its effects.
fn cure_status_effects(
    mut cures: MessageReader<CureRequested>,
    mut downs: MessageReader<DownRequested>,
    mut creatures: Query<&mut ActiveEffects>,
    mut events: GameEventWriter,
    mut changes: MessageWriter<StatusEffectsChanged>,
) -> Result {
    let single_cures = cures.read().map(|cure| (cure.entity, Some(cure.effect)));
    for (entity, only_effect) in single_cures.chain(downs.read().map(|down| (down.entity, None))) {
        let mut effects = creatures.get_mut(entity)?;
        let is_cured = |active: &ActiveEffect| only_effect.is_none_or(|effect| effect == active.effect);
        if effects.0.iter().any(is_cured) {
            for ActiveEffect { effect, .. } in effects.0.extract_if(.., |active| is_cured(active)) {
                events.write_for(entity, |actor| GameEvent::EffectEnded { actor, effect });
            }
            changes.write(StatusEffectsChanged { entity });
        }
    }
    Ok(())
}

fn tick_status_effects(
    mut turn_ends: MessageReader<CreatureTurnEnded>,
    mut creatures: Query<(&Health, &mut ActiveEffects)>,
    mut cures: MessageWriter<CureRequested>,
) -> Result {
    for &CreatureTurnEnded { entity, .. } in turn_ends.read() {
        let (health, mut effects) = creatures.get_mut(entity)?;
        if health.0 == 0 || effects.0.is_empty() {
            continue;
        }
        for active in &mut effects.0 {
            active.turns_left -= 1;
            if active.turns_left <= 0 {
                cures.write(CureRequested { entity, effect: active.effect });
            }
        }
    }
    Ok(())
}

/// Applies what the active effects imply: a stun cancels a telegraph, control changes the faction, bloodlust alerts.
fn apply_control_effects(
    mut changes: MessageReader<StatusEffectsChanged>,
    mut creatures: LazyParams<(Actors, (Query<(&'static mut Identity, &'static mut AbilityState)>, AwarenessWriter))>,
    mut factions: ResMut<FactionIndex>,
    mut stat_changes: MessageWriter<StatsChanged>,
    mut faction_changes: MessageWriter<FactionChanged>,
) -> Result {
    for &StatusEffectsChanged { entity } in changes.read() {
        stat_changes.write(StatsChanged { entity });
        let actors = creatures.p0();
        let actor = actors.get(entity);
        if actor.get_health() == 0 {
            continue;
        }
        let (faction, position) = (actor.compute_current_faction(), actor.position);
        let is_stunned = actor.find_control_effect(ControlEffect::Stunned).is_some();
        let is_alerted_by_bloodlust =
            actor.find_control_effect(ControlEffect::Bloodlust).is_some() && !actor.ai.is_aware();

        let (mut components, mut awareness) = creatures.p1();
        let (mut identity, mut ability_state) = components.get_mut(entity)?;
        let changes_faction = faction != identity.faction;
        if is_stunned || changes_faction {
            ability_state.telegraph = None;
        }
        if changes_faction || is_alerted_by_bloodlust {
            awareness.start_hunting(entity, &identity, position, 0)?;
        }
        if changes_faction {
            identity.faction = faction;
            factions.change_team(identity.id, entity, faction);
            faction_changes.write(FactionChanged { id: identity.id });
            let (mut ai, _) = awareness.creatures.get_mut(entity)?;
            if faction == Faction::Ally && ai.is_combatant() {
                ai.goal = AiGoal::Follow;
            }
        }
    }
    Ok(())
}

fn log_struggles(mut interactions: MessageReader<InteractionRequested>, mut events: GameEventWriter) {
    for &InteractionRequested { entity, action } in interactions.read() {
        if let Action::Struggle(effect) = action {
            events.write_for(entity, |actor| GameEvent::Struggled { actor, effect });
        }
    }
}
