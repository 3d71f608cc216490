//! The queue through which scripts trigger further scripts. It is bounded, so content cannot cause an infinite loop.

use std::{collections::VecDeque, sync::Arc};

use bevy::prelude::*;

use super::payment::Payers;
use crate::{
    content::Script,
    grid::{GridPosition, roll_chance},
    simulation::{
        Actor, DamageCause, GameReader, GameplayRng, LazyParams, ScriptRequested, ScriptStarted, Simulate,
        SimulationSystems, TeleportRequested,
    },
};

/// The maximum length of a trigger chain, such as fire igniting gas that kills a creature with a death trigger.
const MAX_CHAIN_DEPTH: u32 = 12;
/// The maximum total area, in tiles, of all scripts run by one action or one end of turn.
const MAX_COVERED_TILES: usize = 50_000;

/// A queued script execution, with its source entity and target position.
#[derive(Clone)]
pub struct ScriptInvocation {
    pub script: Arc<Script>,
    pub cause: DamageCause,
    pub user: Option<Entity>,
    pub origin: GridPosition,
    pub target: GridPosition,
    /// The effect multiplier from the user's skill, in percent.
    pub potency: i32,
    /// A telegraphed script ignores death protection.
    pub is_telegraphed: bool,
    /// The sprite index of the projectile drawn from `origin` to `target`.
    pub projectile: Option<usize>,
    /// For a map event: the index into `Level::prefabs`, and the targeted legend symbol.
    pub instance: Option<(usize, Option<char>)>,
}

impl ScriptInvocation {
    pub fn new(script: Arc<Script>, cause: DamageCause, target: GridPosition) -> Self {
        let projectile = script.missile.as_ref().map(|sprite| sprite.index);
        Self {
            script,
            cause,
            user: None,
            origin: target,
            target,
            potency: 100,
            is_telegraphed: false,
            projectile,
            instance: None,
        }
    }

    pub fn with_user(self, user: &Actor) -> Self {
        Self { user: Some(user.entity), origin: user.position, potency: user.compute_potency(&self.script), ..self }
    }

    /// Requests the script if its chance and its conditions pass for `subject`, who then pays for it.
    pub fn into_trigger(self, subject: Option<Entity>) -> ScriptRequested {
        ScriptRequested { invocation: self, subject, is_prepaid: false }
    }

    /// Requests the script without any check or cost.
    pub fn into_prepaid(self) -> ScriptRequested {
        ScriptRequested { invocation: self, subject: None, is_prepaid: true }
    }
}

/// It is empty between commands, so it is not saved.
#[derive(Resource, Default)]
pub struct ScriptQueue {
    /// Each invocation with its chain depth.
    pending: VecDeque<(ScriptInvocation, u32)>,
    /// The chain depth of the running script, or 0.
    depth: u32,
    pub(super) covered_tile_count: usize,
}

impl ScriptQueue {
    fn push(&mut self, invocation: ScriptInvocation) {
        if self.depth < MAX_CHAIN_DEPTH && self.covered_tile_count + self.pending.len() < MAX_COVERED_TILES {
            self.pending.push_back((invocation, self.depth + 1));
        }
    }

    /// Returns the next invocation to run. All are discarded if `is_game_over` or the tile limit has been reached.
    pub(super) fn pop(&mut self, is_game_over: bool) -> Option<ScriptInvocation> {
        if is_game_over || self.covered_tile_count >= MAX_COVERED_TILES {
            self.pending.clear();
        }
        let (invocation, depth) = self.pending.pop_front().unzip();
        self.depth = depth.unwrap_or(0);
        invocation
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            enqueue_scripts.in_set(SimulationSystems::ScriptRequests),
            reset_tile_budget.in_set(SimulationSystems::ScriptBudget),
        ),
    );
}

fn enqueue_scripts(
    mut requests: MessageReader<ScriptRequested>,
    mut subjects: LazyParams<(GameReader, Payers)>,
    mut rng: ResMut<GameplayRng>,
    mut queue: ResMut<ScriptQueue>,
) -> Result {
    for ScriptRequested { invocation, subject, is_prepaid } in requests.read() {
        let script = &*invocation.script;
        if !is_prepaid {
            if !script.conditions.is_empty() {
                let Some(subject) = *subject else { continue };
                let game = subjects.p0();
                let actor = game.get_actor(subject);
                let fails = |condition| game.check_condition(&actor, None, condition, Some(invocation.target)).is_err();
                if script.conditions.iter().any(fails) {
                    continue;
                }
            }
            if script.chance != 100 && !roll_chance(&mut rng.0, script.chance) {
                continue;
            }
            if let Some(subject) = *subject {
                subjects.p1().pay_costs(subject, script, None)?;
            }
        }
        queue.push(invocation.clone());
    }
    Ok(())
}

fn reset_tile_budget(
    mut scripts: MessageReader<ScriptStarted>,
    mut teleports: MessageReader<TeleportRequested>,
    mut queue: ResMut<ScriptQueue>,
) {
    scripts.clear();
    teleports.clear();
    queue.covered_tile_count = 0;
}
