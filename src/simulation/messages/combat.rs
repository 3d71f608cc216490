//! The messages of attacks, damage and death.

use bevy::prelude::*;

use crate::{
    content::{DamageType, Id, Item, Skill},
    grid::GridPosition,
    simulation::{ActorSnapshot, AttackModifiers, DamageCause, DamageSource, HitResult, SimulationMessageAppExt},
};

/// `is_basic` is false for an attack that is a step of a script.
#[derive(Message, Clone, Copy)]
pub struct AttackRequested {
    pub attacker: Entity,
    pub target: Entity,
    pub modifiers: AttackModifiers,
    pub is_basic: bool,
}

/// An attack has been rolled.
#[derive(Message, Clone, Copy)]
pub struct AttackResolved {
    pub attacker: Entity,
    pub target: Entity,
    pub target_position: GridPosition,
    /// The item that made the attack. Its mana cost may since have left the attacker unable to wield it.
    pub weapon_item: Option<Id<Item>>,
    pub hit_result: HitResult,
    pub skill: Id<Skill>,
    pub damage_type: Id<DamageType>,
    pub is_basic: bool,
}

/// The damage of an attack, `is_attack`, is logged with that attack.
#[derive(Message, Clone, Copy)]
pub struct DamageRequested {
    pub target: Entity,
    pub amount: i32,
    pub source: DamageSource,
    pub is_attack: bool,
}

/// `is_lethal` damage is followed by [`DeathRequested`] or [`DownRequested`].
#[derive(Message, Clone, Copy)]
pub struct Damaged {
    pub entity: Entity,
    pub amount: i32,
    pub source: DamageSource,
    pub is_lethal: bool,
}

/// A companion has taken lethal damage.
#[derive(Message, Clone, Copy)]
pub struct DownRequested {
    pub entity: Entity,
}

/// Kills `entity`, or removes it if `cause` is a flight, surrender, dismissal or departure.
#[derive(Message, Clone, Copy)]
pub struct DeathRequested {
    pub entity: Entity,
    pub cause: DamageCause,
}

/// A creature other than the player has left the level. Its components can be read until `Despawning`. `xp` is set
/// if the hero earns the kill.
#[derive(Message, Clone, Copy)]
pub struct Died {
    pub entity: Entity,
    pub actor: ActorSnapshot,
    pub cause: DamageCause,
    pub xp: Option<i32>,
}

pub(super) fn plugin(app: &mut App) {
    app.add_simulation_message::<AttackRequested>()
        .add_simulation_message::<AttackResolved>()
        .add_simulation_message::<DamageRequested>()
        .add_simulation_message::<Damaged>()
        .add_simulation_message::<DownRequested>()
        .add_simulation_message::<DeathRequested>()
        .add_simulation_message::<Died>();
}
