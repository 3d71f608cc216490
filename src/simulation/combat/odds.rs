//! The exact odds of an attack, summed over all dice outcomes.

use serde::Serialize;

use super::{AttackModifiers, AttackProfile, scale_damage};
use crate::{
    grid::{Dice, Distribution},
    simulation::Actor,
};

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct AttackOdds {
    #[serde(rename = "hit")]
    pub hit_chance: f64,
    /// Includes misses, and is not capped by the target's health.
    pub mean_damage: f64,
    #[serde(rename = "kill")]
    pub kill_chance: f64,
    /// The maximum damage of one attack.
    #[serde(rename = "most_damage")]
    pub max_damage: i32,
}

impl AttackOdds {
    /// Returns the odds of the next basic attack of `attacker`, assuming that `target` is in range.
    pub fn from_actors(attacker: &Actor, target: &Actor) -> Self {
        AttackProfile::new(attacker, target, AttackModifiers::NONE)
            .compute_odds(target.get_health())
            .with_death_protection(target)
    }

    /// Sets `kill_chance` to 0 if `target` has death protection.
    pub fn with_death_protection(self, target: &Actor) -> Self {
        if target.has_death_protection() { Self { kill_chance: 0.0, ..self } } else { self }
    }

    /// Returns the odds of a `ScriptEffect::Damage`, which always hits and ignores armor.
    /// `potency` and `scale` are percentages.
    pub fn from_damage_dice(dice: Dice, potency: i32, scale: i32, target_hp: i32) -> Self {
        let mut odds = Self { hit_chance: 1.0, ..Self::default() };
        for (roll, chance) in Distribution::from_dice(dice).iter_totals() {
            let damage = scale_damage(roll, potency, scale).max(0);
            odds.mean_damage += chance * f64::from(damage);
            odds.kill_chance += if damage >= target_hp { chance } else { 0.0 };
            odds.max_damage = damage;
        }
        odds
    }
}

impl AttackProfile<'_> {
    pub fn compute_odds(&self, target_hp: i32) -> AttackOdds {
        let mut odds =
            AttackOdds { hit_chance: f64::from(self.compute_hit_chance()) / 10_000.0, ..AttackOdds::default() };
        let absorbed = Distribution::uniform(self.armor_range.0, self.armor_range.1).add_dice(self.natural_armor);
        let normal_rolls = Distribution::from_dice(self.weapon.damage);
        let critical_rolls = normal_rolls.clone().add_dice(self.weapon.damage);
        for (percent, rolls) in [(100 - self.critical_chance, normal_rolls), (self.critical_chance, critical_rolls)] {
            if percent <= 0 || self.compute_hit_chance() <= 0 {
                continue;
            }
            for (roll, roll_chance) in rolls.iter_totals() {
                let raw_damage = self.compute_raw_damage(roll);
                let weight = odds.hit_chance * f64::from(percent) / 100.0 * roll_chance;
                for (absorbed, chance) in absorbed.iter_totals() {
                    let damage = (raw_damage - absorbed.max(0)).max(0);
                    odds.mean_damage += weight * chance * f64::from(damage);
                    odds.kill_chance += if damage >= target_hp { weight * chance } else { 0.0 };
                    odds.max_damage = odds.max_damage.max(damage);
                }
            }
        }
        odds.kill_chance = odds.kill_chance.min(odds.hit_chance);
        odds
    }
}
