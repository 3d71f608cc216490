//! The parameters of one attack, shared by the attack roll and the odds calculation.

use rand::RngExt;

use crate::{
    content::{CreatureDefinition, DamageType, Id, Item, Slot, Stat, Tables, Weapon},
    grid::{Dice, Rng, roll_chance},
    simulation::Actor,
};

/// The modifiers that an ability applies to an attack.
#[derive(Clone, Copy)]
pub struct AttackModifiers {
    /// The damage multiplier, in percent.
    pub damage_percent: i32,
    pub accuracy: i32,
    /// A telegraphed attack cannot miss and ignores death protection.
    pub is_telegraphed: bool,
}

impl AttackModifiers {
    pub const NONE: Self = Self { damage_percent: 100, accuracy: 0, is_telegraphed: false };
}

#[derive(Clone, Copy)]
pub struct AttackProfile<'a> {
    pub weapon: &'a Weapon,
    pub modifiers: AttackModifiers,
    pub accuracy: i32,
    pub skill_bonus: i32,
    pub evasion: i32,
    /// The minimum and maximum hit percent after combining `accuracy`, `skill_bonus` and `evasion`.
    pub chance_limits: (i32, i32),
    /// The target is unaware: the attack cannot miss, and the weapon's `ambush_multiplier` scales the damage.
    pub is_ambush: bool,
    pub critical_chance: i32,
    /// The damage bonus from strength or agility.
    pub power: i32,
    /// The target's multiplier for the weapon's damage type, in percent.
    pub damage_scale: i32,
    /// The minimum and maximum damage that defense absorbs.
    pub armor_range: (i32, i32),
    pub natural_armor: Dice,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HitResult {
    Miss,
    Absorbed { by_natural_armor: bool },
    Hit { damage: i32, critical: bool },
}

/// The dice results and intermediate values of one attack.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AttackRolls {
    /// The probability of a hit, out of 10,000.
    pub hit_chance: i32,
    pub dice: Dice,
    pub roll: i32,
    pub power: i32,
    /// `roll + power`, scaled by the ambush, damage type and ability multipliers.
    pub raw_damage: i32,
    pub absorbed: i32,
}

impl<'a> AttackProfile<'a> {
    pub fn new(attacker: &Actor<'a>, target: &Actor, modifiers: AttackModifiers) -> Self {
        let content = attacker.stats.content;
        let (rules, weapon) = (&content.rules.attacks, attacker.get_weapon());
        let (attacker_stats, target_stats) = (attacker.stats.compute_totals(), target.stats.compute_totals());
        let accuracy = attacker_stats.get(Stat::Accuracy);
        let skill_bonus = attacker.get_skill_level(weapon.skill).map_or(0, |skill| skill / rules.skill_per_point);
        let evasion = target_stats.get(Stat::Evasion);
        let defense = target_stats.get(Stat::Defense);
        Self {
            weapon,
            modifiers,
            accuracy,
            skill_bonus,
            evasion,
            chance_limits: (rules.least_chance, rules.most_chance),
            is_ambush: !target.ai.is_aware(),
            critical_chance: attacker_stats.get(Stat::Crit).clamp(0, 100),
            power: attacker_stats.compute_damage_bonus(weapon),
            damage_scale: get_damage_scale(content, target.get_definition(), weapon.damage_type),
            armor_range: (defense * rules.least_absorbed / 100, defense),
            natural_armor: target.get_definition().natural_armor,
        }
    }

    pub fn compute_unclamped_chance(&self) -> i32 {
        self.accuracy + self.modifiers.accuracy + self.skill_bonus - self.evasion
    }

    pub fn compute_wielder_chance(&self) -> i32 {
        self.compute_unclamped_chance().clamp(self.chance_limits.0, self.chance_limits.1)
    }

    /// Returns the probability of a hit, out of 10,000.
    pub(super) fn compute_hit_chance(&self) -> i32 {
        if self.is_ambush || self.modifiers.is_telegraphed {
            10_000
        } else {
            self.compute_wielder_chance() * self.weapon.hit_chance
        }
    }

    /// Returns the damage for a `roll` of the weapon's dice, before absorption.
    pub(super) fn compute_raw_damage(&self, roll: i32) -> i32 {
        let percent =
            i64::from(self.modifiers.damage_percent * if self.is_ambush { self.weapon.ambush_multiplier } else { 1 });
        let raw_damage = i64::from((roll + self.power).max(0)) * percent / 100 * i64::from(self.damage_scale) / 100;
        raw_damage.min(100_000_000) as i32
    }

    /// Returns a fast approximation of the mean damage, in tenths of a health point.
    pub fn estimate_damage_tenths(&self) -> i32 {
        let absorbed = (self.armor_range.0 + self.armor_range.1) * 5 + self.natural_armor.compute_mean_tenths();
        let net_damage = (Self { power: self.power * 10, ..*self }
            .compute_raw_damage(self.weapon.damage.compute_mean_tenths())
            - absorbed)
            .max(0);
        (i64::from(net_damage) * i64::from(self.compute_hit_chance()) / 10_000) as i32
    }

    #[inline]
    pub fn roll_attack(&self, rng: &mut Rng) -> (HitResult, AttackRolls) {
        let rolls = AttackRolls {
            hit_chance: self.compute_hit_chance(),
            dice: self.weapon.damage,
            power: self.power,
            ..AttackRolls::default()
        };
        if rng.random_range(0..10_000) >= rolls.hit_chance {
            return (HitResult::Miss, rolls);
        }
        let is_critical = roll_chance(rng, self.critical_chance);
        let roll = self.weapon.damage.roll(rng) + if is_critical { self.weapon.damage.roll(rng) } else { 0 };
        let (armor, natural_armor) =
            (rng.random_range(self.armor_range.0..=self.armor_range.1), self.natural_armor.roll(rng));
        let (raw_damage, absorbed) = (self.compute_raw_damage(roll), (armor + natural_armor).max(0));
        let hit_result = match raw_damage - absorbed {
            damage @ 1.. => HitResult::Hit { damage, critical: is_critical },
            _ => HitResult::Absorbed { by_natural_armor: natural_armor > armor },
        };
        (hit_result, AttackRolls { roll, raw_damage, absorbed, ..rolls })
    }
}

/// Returns the damage of a `ScriptEffect::Damage` for `roll`. `potency` and `scale` are percentages.
pub fn scale_damage(roll: i32, potency: i32, scale: i32) -> i32 {
    roll * potency / 100 * scale / 100
}

/// Returns the percent of `damage_type` damage that a creature with `definition` takes.
pub fn get_damage_scale(content: &Tables, definition: &CreatureDefinition, damage_type: Id<DamageType>) -> i32 {
    let rules = &content.rules.attacks;
    let resistance = if definition.resistances.contains(&damage_type) { rules.resisted } else { 100 };
    let weakness = if definition.weaknesses.contains(&damage_type) { rules.weakness } else { 100 };
    resistance * weakness / 100
}

impl<'a> Actor<'a> {
    /// Returns the weapon item of the next attack: the first equipped one, in slot order, with an affordable mana cost.
    pub fn get_wielded_item(&self) -> Option<Id<Item>> {
        self.find_equipped_weapon().map(|(item, _)| item)
    }

    #[inline]
    fn find_equipped_weapon(&self) -> Option<(Id<Item>, &'a Weapon)> {
        let content = self.stats.content;
        let mut selected: Option<(Id<Slot>, _)> = None;
        for &(slot, item) in &self.stats.equipment.0 {
            if let Some(weapon) = content[item].weapon.as_ref().filter(|weapon| weapon.mana <= self.mana)
                && selected.is_none_or(|(selected_slot, _)| content[slot].order < content[selected_slot].order)
            {
                selected = Some((slot, (item, weapon)));
            }
        }
        selected.map(|(_, equipped)| equipped)
    }

    /// Returns the wielded weapon, falling back to the natural attack and then to `rules.unarmed`.
    pub fn get_weapon(&self) -> &'a Weapon {
        let content = self.stats.content;
        let get_natural_weapon =
            || self.get_definition().attack.as_ref().filter(|natural_weapon| natural_weapon.mana <= self.mana);
        let weapon = self.find_equipped_weapon().map(|(_, weapon)| weapon).or_else(get_natural_weapon);
        weapon
            .or_else(|| content[content.rules.unarmed].weapon.as_ref())
            .expect("the loader validates that `rules.unarmed` is a weapon")
    }

    pub fn get_weapon_power(&self, weapon: &Weapon) -> i32 {
        self.stats.compute_totals().compute_damage_bonus(weapon)
    }

    /// Whether death protection would apply if the actor acted now: it is the hero, with health above `mercy_above`.
    #[inline(always)]
    pub fn has_death_protection(&self) -> bool {
        self.faction == crate::simulation::Faction::Hero
            && self.stats.is_health_above(self.stats.content.rules.attacks.mercy_above)
    }
}
