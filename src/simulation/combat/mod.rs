//! Attacks: their parameters, exact odds and resolution, and the resulting damage and death.

use bevy::prelude::*;

pub mod attack;
mod attack_profile;
pub mod damage;
pub mod death;
pub mod kills;
pub mod loot;
mod odds;
pub mod provocation;

pub use attack_profile::{AttackModifiers, AttackProfile, AttackRolls, HitResult, get_damage_scale, scale_damage};
pub use damage::DamageSource;
pub use damage::{DeathProtection, reset_death_protection};
pub use odds::AttackOdds;

pub fn plugin(app: &mut App) {
    app.add_plugins((attack::plugin, damage::plugin, death::plugin, provocation::plugin, kills::plugin, loot::plugin));
}
