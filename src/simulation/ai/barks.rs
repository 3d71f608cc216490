//! Logs the lines that creatures say on their own.

use bevy::prelude::*;

use crate::{
    content::Content,
    simulation::{BarkRequested, GameEvent, GameEventWriter, GameState, Simulate, SimulationSystems},
};

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, emit_barks.in_set(SimulationSystems::Barks));
}

fn emit_barks(
    mut requests: MessageReader<BarkRequested>,
    content: Res<Content>,
    state: Res<GameState>,
    mut events: GameEventWriter,
) {
    for &BarkRequested { entity, trigger } in requests.read() {
        let actor = events.snapshot_actor(entity);
        if content[actor.definition_id].personality.barks.contains_key(&trigger) {
            events.write(GameEvent::Barked { actor, trigger, turn: state.get_turn() });
        }
    }
}
