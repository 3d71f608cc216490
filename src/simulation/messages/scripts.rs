//! The messages of scripts, dialogues and map events.

use std::{ops::Range, sync::Arc};

use bevy::prelude::*;

use crate::{
    content::{Ability, Dialogue, Id, Script},
    grid::GridPosition,
    simulation::{Activation, ScriptExecution, ScriptInvocation, ScriptStep, SimulationMessageAppExt, Speaker},
};

/// `is_release` is set when a telegraphed ability, already paid for, is released.
#[derive(Message, Clone, Copy)]
pub struct ActivationRequested {
    pub entity: Entity,
    pub activation: Activation,
    pub target: GridPosition,
    pub is_release: bool,
}

/// Pays the costs of `script`, whose conditions have passed.
#[derive(Message, Clone)]
pub struct PaymentRequested {
    pub payer: Entity,
    pub script: Arc<Script>,
    pub ability: Option<Id<Ability>>,
}

/// Queues `invocation`. Unless it `is_prepaid`, it must pass its chance and its conditions for `subject`, who pays.
#[derive(Message, Clone)]
pub struct ScriptRequested {
    pub invocation: ScriptInvocation,
    pub subject: Option<Entity>,
    pub is_prepaid: bool,
}

/// A queued script begins.
#[derive(Message, Clone)]
pub struct ScriptStarted {
    pub execution: Arc<ScriptExecution>,
}

/// An effect that applies once.
#[derive(Message, Clone)]
pub struct GlobalEffectStep {
    pub step: ScriptStep,
}

/// A [`StoryEffect`](crate::content::StoryEffect). It is written only while a player's game is running.
#[derive(Message, Clone)]
pub struct StoryEffectStep {
    pub step: ScriptStep,
    pub hero: Entity,
}

/// An effect on one creature in the area.
#[derive(Message, Clone)]
pub struct CreatureEffectStep {
    pub step: ScriptStep,
    pub victim: Entity,
}

/// An effect on the tiles of the area that are in `tile_range`.
#[derive(Message, Clone)]
pub struct TileEffectStep {
    pub step: ScriptStep,
    pub tile_range: Range<usize>,
}

/// All effects of a script have been applied.
#[derive(Message, Clone)]
pub struct ScriptFinished {
    pub execution: Arc<ScriptExecution>,
}

/// Opens `dialogue` at `node_index`.
#[derive(Message, Clone, Copy)]
pub struct DialogueNodeRequested {
    pub dialogue: Id<Dialogue>,
    pub speaker: Speaker,
    pub node_index: usize,
}

/// Like [`DialogueNodeRequested`], after pending scripts, and only if they have opened no other dialogue.
#[derive(Message, Clone, Copy)]
pub struct DialogueContinued {
    pub node: DialogueNodeRequested,
}

/// The event `event_index` of the prefab `instance_index` is ready to fire.
#[derive(Message, Clone, Copy)]
pub struct MapEventTriggered {
    pub instance_index: usize,
    pub event_index: usize,
}

pub(super) fn plugin(app: &mut App) {
    app.add_simulation_message::<ActivationRequested>()
        .add_simulation_message::<PaymentRequested>()
        .add_simulation_message::<ScriptRequested>()
        .add_simulation_message::<ScriptStarted>()
        .add_simulation_message::<GlobalEffectStep>()
        .add_simulation_message::<StoryEffectStep>()
        .add_simulation_message::<CreatureEffectStep>()
        .add_simulation_message::<TileEffectStep>()
        .add_simulation_message::<ScriptFinished>()
        .add_simulation_message::<DialogueNodeRequested>()
        .add_simulation_message::<DialogueContinued>()
        .add_simulation_message::<MapEventTriggered>();
}
