//! Runs the queued scripts one step at a time, so that each step is resolved before the next begins.

use std::sync::Arc;

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{
    content::{ScriptEffect, StoryEffect},
    grid::GridPosition,
    simulation::{
        CreatureEffectStep, GameReader, GlobalEffectStep, LazyParams, Rerun, ScriptFinished, ScriptInvocation,
        ScriptRequested, ScriptStarted, Simulate, SimulationSystems, StoryEffectStep, TileEffectStep, compute_area,
        scripting::ScriptQueue,
    },
};

/// A running script, with the tiles and creatures that it covers.
pub struct ScriptExecution {
    pub invocation: ScriptInvocation,
    pub tiles: SmallVec<GridPosition, 9>,
    /// Fixed at the start, so a creature that is pushed still gets each later effect once.
    pub victims: SmallVec<Entity, 4>,
    /// The first victim that is hostile to the user.
    pub enemy: Option<Entity>,
}

impl ScriptExecution {
    fn new(invocation: ScriptInvocation, game: &GameReader) -> Self {
        let script = &*invocation.script;
        let tiles = compute_area(game.content, script, invocation.origin, invocation.target, |position| {
            game.get_tile(position)
        });
        let user = invocation.user.map(|user| game.get_actor(user));
        let (mut victims, mut enemy) = (SmallVec::new(), None);
        for victim in tiles.iter().filter_map(|&position| game.get_actor_at(position)) {
            if user.is_none_or(|user| script.can_affect(&user, &victim)) {
                victims.push(victim.entity);
                if user.is_some_and(|user| victim.faction.is_hostile_to(user.faction)) {
                    enemy.get_or_insert(victim.entity);
                }
            }
        }
        Self { invocation, tiles, victims, enemy }
    }
}

/// One effect of a running script.
#[derive(Clone)]
pub struct ScriptStep {
    pub execution: Arc<ScriptExecution>,
    effect_index: usize,
}

impl ScriptStep {
    pub fn get_effect(&self) -> &ScriptEffect {
        &self.execution.invocation.script.effects[self.effect_index]
    }
}

/// The position within a running script.
struct ScriptCursor {
    step: ScriptStep,
    /// Counts the victims of the effect, and then its tile ranges.
    target_index: usize,
}

type StepWriters<'w, 's, 'm> = LazyParams<
    'w,
    's,
    (
        MessageWriter<'m, GlobalEffectStep>,
        MessageWriter<'m, StoryEffectStep>,
        MessageWriter<'m, CreatureEffectStep>,
        MessageWriter<'m, TileEffectStep>,
    ),
>;

impl ScriptCursor {
    fn get_effect(&self) -> Option<&ScriptEffect> {
        self.step.execution.invocation.script.effects.get(self.step.effect_index)
    }

    /// Writes the message for the next target of the current effect. Returns false if it has none left.
    fn write_next_target(&mut self, game: &GameReader, writers: &mut StepWriters) -> bool {
        use ScriptEffect::*;
        let (step, index) = (self.step.clone(), self.target_index);
        self.target_index += 1;
        let (victim_count, tile_count) = (step.execution.victims.len(), step.execution.tiles.len());
        let tile_range = match self.step.get_effect() {
            Damage(..) | Attack(..) | Heal(_) | Restore(..) | Effect(..) | Cure(_) | Push(_) | ModifyNerve(..)
            | Teleport | Forget | Teach(_) | Learn(_)
                if index < victim_count =>
            {
                writers.p2().write(CreatureEffectStep { victim: step.execution.victims[index], step });
                return true;
            }
            MoveToTarget | Summon(..) | Drop(_) | Treasure(_) | Noise(_) | Say(_) | SetFlag(..) | Cast(_)
            | OnSelf(_)
                if index == 0 =>
            {
                writers.p0().write(GlobalEffectStep { step });
                return true;
            }
            Story(_)
                if index == 0
                    && !game.state.is_game_over()
                    && let Some(hero) = game.factions.player =>
            {
                writers.p1().write(StoryEffectStep { step, hero });
                return true;
            }
            Damage(_, Some(_)) if index == victim_count => 0..tile_count,
            Cloud(..) if index == 0 => 0..tile_count,
            // Each new wall may displace a creature onto a later tile.
            SetTile(_) if index < tile_count => index..index + 1,
            _ => return false,
        };
        writers.p3().write(TileEffectStep { step, tile_range });
        true
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, run_scripts.in_set(SimulationSystems::ScriptRunner));
}

/// The last of `cursors` is the running script. Any others wait at a `Win` for the queue to empty, so that the end of
/// the game does not cut short what the same event has started.
fn run_scripts(
    mut requests: MessageReader<ScriptRequested>,
    mut cursors: Local<Vec<ScriptCursor>>,
    game: GameReader,
    mut queue: ResMut<ScriptQueue>,
    mut writers: StepWriters,
    mut lifecycle: LazyParams<(MessageWriter<ScriptStarted>, MessageWriter<ScriptFinished>)>,
    mut rerun: ResMut<Rerun>,
) {
    requests.clear();
    loop {
        let is_at_win = |cursor: &ScriptCursor| {
            cursor.target_index == 0 && matches!(cursor.get_effect(), Some(ScriptEffect::Story(StoryEffect::Win)))
        };
        if cursors.last().is_none_or(|cursor| is_at_win(cursor) && !queue.is_empty())
            && let Some(invocation) = queue.pop(game.state.is_game_over())
        {
            let execution = Arc::new(ScriptExecution::new(invocation, &game));
            queue.covered_tile_count += execution.tiles.len().max(1);
            lifecycle.p0().write(ScriptStarted { execution: execution.clone() });
            cursors.push(ScriptCursor { step: ScriptStep { execution, effect_index: 0 }, target_index: 0 });
            return rerun.request();
        }
        let Some(cursor) = cursors.last_mut() else { return };
        if cursor.get_effect().is_none() {
            lifecycle.p1().write(ScriptFinished { execution: cursor.step.execution.clone() });
            cursors.pop();
            return rerun.request();
        }
        if cursor.write_next_target(&game, &mut writers) {
            return rerun.request();
        }
        cursor.step.effect_index += 1;
        cursor.target_index = 0;
    }
}
