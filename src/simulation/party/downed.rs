//! Downing and revival. Lethal damage downs a companion instead of killing it.

use bevy::prelude::*;

use crate::{
    content::{BarkTrigger, Content, Stat},
    simulation::{
        AbilityState, Action, Actor, AiGoal, AiState, BarkRequested, DerivedStats, DownRequested, Faction, GameEvent,
        GameEventWriter, GameReader, GameState, HealRequested, InteractionRequested, LazyParams, Morale, Simulate,
        SimulationSystems,
    },
};

impl Actor<'_> {
    pub fn is_companion(&self) -> bool {
        self.original_faction == Faction::Ally && self.summoner.is_none() && self.get_definition().personality.companion
    }
}

impl GameReader<'_, '_> {
    /// Whether `downed` was already revived in this fight and still sees an enemy. Unlimited revival would let a
    /// companion absorb unlimited damage.
    pub fn is_revive_blocked(&self, downed: &Actor) -> bool {
        downed.ai.goal == AiGoal::Downed && downed.stats.morale.was_revived && self.find_nearest_enemy(downed).is_some()
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (down_companions.in_set(SimulationSystems::Downing), revive_companions.in_set(SimulationSystems::Interactions)),
    );
}

fn down_companions(
    mut requests: MessageReader<DownRequested>,
    content: Res<Content>,
    state: Res<GameState>,
    mut creatures: Query<(&mut AiState, &mut Morale, &mut AbilityState)>,
    mut events: GameEventWriter,
    mut barks: MessageWriter<BarkRequested>,
) -> Result {
    for &DownRequested { entity } in requests.read() {
        let (mut ai, mut morale, mut ability_state) = creatures.get_mut(entity)?;
        ai.goal = AiGoal::Downed;
        ability_state.telegraph = None;
        morale.extend_combat(&state, &content.rules);
        events.write_for(entity, |actor| GameEvent::Downed { actor, is_repeat: morale.was_revived });
        barks.write(BarkRequested { entity, trigger: BarkTrigger::Down });
    }
    Ok(())
}

/// A companion that gets up without a helper regains no health.
fn revive_companions(
    mut interactions: MessageReader<InteractionRequested>,
    content: Res<Content>,
    state: Res<GameState>,
    mut creatures: LazyParams<(DerivedStats, Query<(&'static mut AiState, &'static mut Morale)>)>,
    mut events: GameEventWriter,
    mut heals: MessageWriter<HealRequested>,
    mut barks: MessageWriter<BarkRequested>,
) -> Result {
    for interaction in interactions.read() {
        let Action::Revive(entity) = interaction.action else { continue };
        let helper = (interaction.entity != entity).then(|| events.snapshot_actor(interaction.entity));
        events.write_for(entity, |actor| GameEvent::Revived { actor, helper });
        let mut states = creatures.p1();
        let (mut ai, mut morale) = states.get_mut(entity)?;
        ai.goal = if ai.order.is_some() { AiGoal::Follow } else { AiGoal::AwaitRecruitment };
        if helper.is_some() {
            morale.extend_combat(&state, &content.rules);
            morale.was_revived = true;
            let derived_stats = creatures.p0();
            let stats = derived_stats.get_all(entity);
            let hp = stats.compute_percent(Stat::MaxHp, content.rules.party.helped_up_to) - stats.hp;
            heals.write(HealRequested { entity, hp, mana: 0, is_silent: true });
            barks.write(BarkRequested { entity, trigger: BarkTrigger::Helped });
        }
    }
    Ok(())
}
