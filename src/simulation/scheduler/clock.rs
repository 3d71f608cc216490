//! Advances time to the next actor, and ends the turns that pass on the way.

use bevy::prelude::*;

use crate::simulation::{
    ActorActivated, ActorId, Actors, AdvanceRequested, CreatureTurnEnded, FactionIndex, FieldOfView, GameState,
    LazyParams, PendingLevelExit, Rerun, SchedulerStopped, Simulate, SimulationSystems, TICKS_PER_TURN, TurnEnded,
    TurnQueue,
};

/// Lets the owner of a world stop the scheduler before the player is next, or when there is no player.
#[derive(Resource, Default)]
pub struct SchedulerState {
    pub is_paused: bool,
    /// No action starts on this tick or later.
    pub end_tick: Option<u64>,
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            end_creature_turns.in_set(SimulationSystems::CreatureTurnEnds),
            advance_time.in_set(SimulationSystems::Scheduler),
        ),
    );
}

/// Starts one action or ends one turn in each run.
fn advance_time(
    mut requests: MessageReader<AdvanceRequested>,
    scheduler: Res<SchedulerState>,
    level_exit: Res<PendingLevelExit>,
    factions: Res<FactionIndex>,
    mut state: ResMut<GameState>,
    mut turn_queue: ResMut<TurnQueue>,
    mut writers: LazyParams<(MessageWriter<ActorActivated>, MessageWriter<TurnEnded>, MessageWriter<SchedulerStopped>)>,
    mut rerun: ResMut<Rerun>,
) {
    requests.clear();
    if scheduler.is_paused {
        return;
    }
    if !state.is_game_over()
        && level_exit.0.is_none()
        && let Some((tick, entity)) = turn_queue.peek()
    {
        let turn_end_tick = (state.get_turn() + 1) * TICKS_PER_TURN;
        if tick >= turn_end_tick {
            state.tick = turn_end_tick;
            writers.p1().write(TurnEnded);
            return rerun.request();
        }
        state.tick = state.tick.max(tick);
        if factions.player != Some(entity) && scheduler.end_tick.is_none_or(|end_tick| state.tick < end_tick) {
            turn_queue.pop();
            writers.p0().write(ActorActivated { entity });
            return rerun.request();
        }
    }
    writers.p2().write(SchedulerStopped);
}

/// Ends the turn of one creature in each run, in the order of their ids.
fn end_creature_turns(
    mut turn_ends: MessageReader<TurnEnded>,
    mut pending_creatures: Local<Vec<(ActorId, CreatureTurnEnded)>>,

    field_of_view: Res<FieldOfView>,
    actors: Actors,
    mut step: LazyParams<((Res<GameState>, MessageWriter<CreatureTurnEnded>, ResMut<Rerun>),)>,
) {
    if turn_ends.read().count() > 0 {
        for actor in actors.iter() {
            let may_wake = actor.ai.is_asleep() && field_of_view.is_visible(actor.position);
            let mut needs_update = may_wake || !actor.stats.effects.0.is_empty();
            actor.for_each_grant(|_, grants| needs_update |= grants.each_turn.is_some());
            if needs_update {
                pending_creatures.push((actor.id, CreatureTurnEnded { entity: actor.entity, may_wake }));
            }
        }
        pending_creatures.sort_unstable_by_key(|&(id, _)| std::cmp::Reverse(id));
    }
    while let Some((_, message)) = pending_creatures.pop() {
        let (state, mut creature_turn_ends, mut rerun) = step.p0();
        if actors.get(message.entity).get_health() > 0 && !state.is_game_over() {
            creature_turn_ends.write(message);
            return rerun.request();
        }
    }
}
