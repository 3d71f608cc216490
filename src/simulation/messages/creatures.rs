//! The messages of changes to one creature.

use bevy::prelude::*;

use crate::{
    content::{Ability, BarkTrigger, CreatureDefinition, Id, Skill, StatusEffect},
    grid::GridPosition,
    simulation::{ActorId, SimulationMessageAppExt, SpawnReason},
};

/// The maximum health or mana of `entity` may have fallen.
#[derive(Message, Clone, Copy)]
pub struct StatsChanged {
    pub entity: Entity,
}

/// Restores up to `hp` and `mana`. `is_silent` healing is not logged.
#[derive(Message, Clone, Copy)]
pub struct HealRequested {
    pub entity: Entity,
    pub hp: i32,
    pub mana: i32,
    pub is_silent: bool,
}

/// Starts `effect` for `potency` percent of its duration, or refreshes it.
#[derive(Message, Clone, Copy)]
pub struct StatusEffectRequested {
    pub entity: Entity,
    pub effect: Id<StatusEffect>,
    pub potency: i32,
}

/// Ends `effect` if it is active.
#[derive(Message, Clone, Copy)]
pub struct CureRequested {
    pub entity: Entity,
    pub effect: Id<StatusEffect>,
}

/// An effect has started or ended.
#[derive(Message, Clone, Copy)]
pub struct StatusEffectsChanged {
    pub entity: Entity,
}

/// A control effect has moved a creature to the other team.
#[derive(Message, Clone, Copy)]
pub struct FactionChanged {
    pub id: ActorId,
}

/// Turns `entity` and its group hostile if it is neutral.
#[derive(Message, Clone, Copy)]
pub struct ProvocationRequested {
    pub entity: Entity,
}

/// Adds `xp` to the `Experience` of `entity`.
#[derive(Message, Clone, Copy)]
pub struct ExperienceRequested {
    pub entity: Entity,
    pub xp: i32,
}

/// Written once for each level.
#[derive(Message, Clone, Copy)]
pub struct LevelGained {
    pub entity: Entity,
}

/// Teaches `skill` if `entity` can learn it.
#[derive(Message, Clone, Copy)]
pub struct SkillRequested {
    pub entity: Entity,
    pub skill: Id<Skill>,
}

/// Teaches `ability`.
#[derive(Message, Clone, Copy)]
pub struct AbilityRequested {
    pub entity: Entity,
    pub ability: Id<Ability>,
}

/// A waiting companion joins the party.
#[derive(Message, Clone, Copy)]
pub struct RecruitRequested {
    pub entity: Entity,
}

/// A threat or a bribe adds `amount` to the nerve of `entity`.
#[derive(Message, Clone, Copy)]
pub struct InfluenceRequested {
    pub entity: Entity,
    pub amount: i32,
}

/// `entity` says its line for `trigger`, if it has one.
#[derive(Message, Clone, Copy)]
pub struct BarkRequested {
    pub entity: Entity,
    pub trigger: BarkTrigger,
}

/// A script of `attacker` has attacked `target`.
#[derive(Message, Clone, Copy)]
pub struct AlarmRaised {
    pub attacker: Entity,
    pub target: Entity,
}

/// Alerts every enemy within `radius`, through walls.
#[derive(Message, Clone, Copy)]
pub struct NoiseMade {
    pub origin: GridPosition,
    pub radius: i32,
}

/// An enemy loses track of its target.
#[derive(Message, Clone, Copy)]
pub struct AwarenessResetRequested {
    pub entity: Entity,
}

/// Spawns `count` creatures near `origin` once the action has ended.
#[derive(Message, Clone, Copy)]
pub struct SpawnRequested {
    pub definition_id: Id<CreatureDefinition>,
    pub count: i32,
    pub origin: GridPosition,
    pub reason: SpawnReason,
}

pub(super) fn plugin(app: &mut App) {
    app.add_simulation_message::<StatsChanged>()
        .add_simulation_message::<HealRequested>()
        .add_simulation_message::<StatusEffectRequested>()
        .add_simulation_message::<CureRequested>()
        .add_simulation_message::<StatusEffectsChanged>()
        .add_simulation_message::<FactionChanged>()
        .add_simulation_message::<ProvocationRequested>()
        .add_simulation_message::<ExperienceRequested>()
        .add_simulation_message::<LevelGained>()
        .add_simulation_message::<SkillRequested>()
        .add_simulation_message::<AbilityRequested>()
        .add_simulation_message::<RecruitRequested>()
        .add_simulation_message::<InfluenceRequested>()
        .add_simulation_message::<BarkRequested>()
        .add_simulation_message::<AlarmRaised>()
        .add_simulation_message::<NoiseMade>()
        .add_simulation_message::<AwarenessResetRequested>()
        .add_simulation_message::<SpawnRequested>();
}
