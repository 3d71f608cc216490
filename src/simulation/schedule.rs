//! The schedule in which all rules run, and its system sets.

use bevy::{
    ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel},
    prelude::*,
};
use strum::VariantArray;

use super::executor::{self, MessageDrivenExecutor};
use crate::simulation::Rerun;

/// Resolves all pending simulation messages.
///
/// A system in this schedule runs when a message that it reads has been written, and only after every earlier system
/// has read all of its own. It cannot have run conditions. Two systems with conflicting access and no order fail the
/// build of the schedule.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Simulate;

/// The sets of [`Simulate`], in order of priority: basic operations first, then an action from its choice to its
/// consequences, then the systems that issue the next step of a script, of a turn's end or of time.
#[derive(SystemSet, VariantArray, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SimulationSystems {
    /// Barks are logged.
    Barks,
    /// Script costs are paid.
    Payment,
    /// Requested scripts pass their conditions and are queued.
    ScriptRequests,
    /// Health and mana are clamped and restored.
    Vitals,
    /// Skills are granted.
    Learning,
    /// Abilities are granted.
    Abilities,
    /// Neutral creatures turn hostile.
    Provocation,
    /// Status effects start and end, and change who controls a creature.
    StatusEffects,
    /// Companions join, and follow the hero's level.
    PartyLevel,
    /// Experience is added, and levels are gained.
    Experience,
    /// Dialogue nodes are entered.
    DialogueNodes,
    /// The AI chooses an action.
    Decision,
    /// A chosen action becomes the request of its mechanic.
    ActionStart,
    /// Actions with items, doors, perks, companions, dialogues and shops. Each action has one handler.
    Interactions,
    /// Abilities and items are activated or telegraphed.
    Activation,
    /// Creatures change position.
    Movement,
    /// The hero visits what lies on a tile.
    GroundObjects,
    /// Tiles and traps react to a creature that has entered them.
    TileEntry,
    /// Knockback, teleports and falls.
    ForcedMovement,
    /// Attacks are rolled.
    Attack,
    /// Attacks and scripts train skills.
    Training,
    /// An attack's damage type acts on the target's tile.
    AttackTerrain,
    /// Heavy hits, threats and bribes change morale.
    Morale,
    /// For other plugins: change `DamageRequested` with a `MessageMutator` and `WokenBy`.
    DamageMitigation,
    /// Health is subtracted.
    Damage,
    /// Damage wakes sleepers.
    DamageAwareness,
    /// Companions are downed.
    Downing,
    /// Creatures die or leave.
    Death,
    /// The defeat is counted, so that the conditions of `on_death` scripts see it.
    KillRecords,
    /// The dead drop their loot.
    Loot,
    /// `on_hurt` and `on_death` scripts are requested.
    CreatureTriggers,
    /// Summons are dismissed, and requested creatures are queued.
    SummonRequests,
    /// Allies of the dead grieve.
    Grief,
    /// Kills award experience.
    KillRewards,
    /// For other plugins: react to `AttackResolved`, `Damaged`, `Died` or `Moved`.
    Reactions,
    /// `on_hit` scripts are requested.
    HitTriggers,
    /// Alarms, noise and wake checks.
    Awareness,
    /// `each_turn` scripts are requested.
    TurnTriggers,
    /// A cloud acts on its tile.
    CloudEffects,
    /// One step of a script becomes the request of its mechanic. Each step has one handler.
    ScriptEffects,
    /// The next step of the queued scripts is issued.
    ScriptRunner,
    /// A creature's status effects lose a turn.
    StatusEffectTicks,
    /// Triggered map events fire, one at a time.
    MapEvents,
    /// A dialogue moves on, once the scripts of a reply have run.
    DialogueContinuation,
    /// The actor's next action is scheduled.
    ActionEnd,
    /// `TurnEnded` becomes one `CreatureTurnEnded` at a time.
    CreatureTurnEnds,
    /// Clouds spread and thin.
    Clouds,
    /// For other plugins: react to `TurnEnded`.
    EndOfTurn,
    /// The limit on the work of one action's scripts is reset.
    ScriptBudget,
    /// The hero's field of view is updated.
    FieldOfView,
    /// Exploration restores health and mana.
    ExplorationRecovery,
    /// The hero searches for traps.
    TrapSearch,
    /// Queued creatures are spawned.
    Spawning,
    /// The entities of the dead are despawned.
    Despawning,
    /// Map events are collected once the player is next.
    MapTriggers,
    /// Quests are updated.
    Quests,
    /// For other plugins: the last chance to pause the scheduler. The dead have been despawned.
    BeforeNextAction,
    /// Time advances to the next actor.
    Scheduler,
}

pub trait SimulationMessageAppExt {
    /// Registers a message that wakes its readers in [`Simulate`].
    fn add_simulation_message<M: Message>(&mut self) -> &mut Self;
}

impl SimulationMessageAppExt for App {
    fn add_simulation_message<M: Message>(&mut self) -> &mut Self {
        executor::register_message::<M>(self.world_mut());
        self
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Rerun>().edit_schedule(Simulate, |schedule| {
        schedule.set_executor(MessageDrivenExecutor::default()).set_build_settings(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            auto_insert_apply_deferred: false,
            ..default()
        });
        for &[earlier, later] in SimulationSystems::VARIANTS.array_windows() {
            schedule.configure_sets(later.after(earlier));
        }
        for set in [SimulationSystems::Interactions, SimulationSystems::ScriptEffects] {
            schedule.configure_sets(set.ambiguous_with(set));
        }
    });
}

/// Runs [`Simulate`] until no message is pending.
pub fn resolve_messages(world: &mut World) {
    world.schedule_scope(Simulate, |world, schedule| {
        if schedule.is_changed() {
            let graph = schedule.graph();
            let has_conditions = graph.systems.iter().any(|(.., conditions)| !conditions.is_empty())
                || graph.system_sets.iter().any(|(.., conditions)| !conditions.is_empty());
            assert!(!has_conditions, "`Simulate` does not support run conditions; return early from the system");
        }
        schedule.run(world);
    });
}
