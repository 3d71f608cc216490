//! Computes a creature's stats on demand. Totals are never stored.

use std::sync::Arc;

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{ActiveEffects, BaseStats, Equipment, Experience, Morale};
use crate::{
    content::{Content, CreatureDefinition, DamageStat, Id, Item, Perk, Stat, Stats, StatusEffect, Tables, Weapon},
    simulation::{Health, Identity},
};

/// A term that a plugin adds to one stat of a creature. The character sheet shows it under `source`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatModifier {
    pub source: Arc<str>,
    pub stat: Stat,
    pub amount: i32,
}

/// After lowering a maximum, write [`StatsChanged`](super::StatsChanged).
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StatModifiers(pub Vec<StatModifier>);

impl StatModifiers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Replaces the term of `source` on `stat`. An `amount` of 0 removes it.
    pub fn set(&mut self, source: &str, stat: Stat, amount: i32) {
        self.0.retain(|modifier| &*modifier.source != source || modifier.stat != stat);
        if amount != 0 {
            self.0.push(StatModifier { source: source.into(), stat, amount });
        }
    }
}

#[derive(QueryData)]
struct StatComponents {
    identity: &'static Identity,
    health: &'static Health,
    base: &'static BaseStats,
    experience: &'static Experience,
    equipment: &'static Equipment,
    effects: &'static ActiveEffects,
    morale: &'static Morale,
    modifiers: &'static StatModifiers,
}

/// Computes the stat totals of any creature on demand.
#[derive(SystemParam)]
pub struct DerivedStats<'w, 's> {
    content: Res<'w, Content>,
    sources: Query<'w, 's, StatComponents>,
}

impl DerivedStats<'_, '_> {
    #[inline]
    pub fn get(&self, entity: Entity, stat: Stat) -> i32 {
        self.get_all(entity).get(stat)
    }

    #[inline]
    pub fn get_all(&self, entity: Entity) -> CreatureStats<'_> {
        let StatComponentsItem { identity, health, base, experience, equipment, effects, morale, modifiers } =
            self.sources.get(entity).expect("`entity` is a creature");
        let (content, definition) = (&self.content, &self.content[identity.definition_id]);
        CreatureStats { content, definition, base, experience, equipment, effects, morale, modifiers, hp: health.0 }
    }
}

/// Everything that the stats of one creature are derived from.
#[derive(Clone, Copy)]
pub struct CreatureStats<'a> {
    pub content: &'a Tables,
    pub definition: &'a CreatureDefinition,
    pub base: &'a BaseStats,
    pub experience: &'a Experience,
    pub equipment: &'a Equipment,
    pub effects: &'a ActiveEffects,
    pub morale: &'a Morale,
    pub modifiers: &'a StatModifiers,
    pub hp: i32,
}

/// One term of a stat's sum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StatSource {
    Base,
    Levels,
    Perk(Id<Perk>),
    Item(Id<Item>),
    Effect(Id<StatusEffect>),
    /// An index into the creature's [`StatModifiers`].
    Modifier(usize),
    /// The base value that the rules define for every creature.
    GlobalBase,
    Agility,
    Wounds,
    Grief,
    /// Heavy hits dealt or received in the current fight.
    Exchanges,
    /// The mean of a trait's source attributes.
    Attributes,
    /// The adjustment that clamps a total to its limits.
    Clamp,
}

/// The raw sum of a stat, split by origin. It may be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct StatLayers {
    pub base: i32,
    pub equipment: i32,
    pub effects: i32,
}

impl CreatureStats<'_> {
    /// Returns the final value of `stat`.
    #[inline(always)]
    pub fn get(&self, stat: Stat) -> i32 {
        self.compute_total(
            stat,
            #[inline(always)]
            |stat| self.get_raw(stat),
            |_, _| {},
        )
    }

    /// Sums all stats in one pass, for callers that read several.
    #[inline(always)]
    pub fn compute_totals(&self) -> StatTotals<'_> {
        let mut sums = [0; Stat::ALL.len()];
        self.for_each_layer(
            #[inline(always)]
            |_, modifiers, multiplier| {
                for stat in Stat::ALL {
                    sums[stat as usize] += i64::from(modifiers[stat] * multiplier);
                }
            },
        );
        StatTotals { stats: self, sums }
    }

    /// Returns the nonzero terms of `stat`. Their sum equals [`CreatureStats::get`].
    pub fn list_sources(&self, stat: Stat) -> Vec<(StatSource, i32)> {
        let mut sources = Vec::new();
        let mut record_term = |source: StatSource, amount: i32| {
            if amount != 0 {
                sources.push((source, amount));
            }
        };
        self.for_each_layer(|source, modifiers, multiplier| record_term(source, modifiers[stat] * multiplier));
        self.for_each_stat_term(stat, &mut record_term);
        self.compute_total(stat, |stat| self.get_raw(stat), record_term);
        sources
    }

    pub fn compute_layers(&self, stat: Stat) -> StatLayers {
        let mut layers = StatLayers::default();
        for (source, amount) in self.list_sources(stat) {
            match source {
                StatSource::Base | StatSource::Levels | StatSource::Perk(_) | StatSource::Grief => {
                    layers.base += amount
                }
                StatSource::Item(_) => layers.equipment += amount,
                StatSource::Effect(_) | StatSource::Modifier(_) | StatSource::Exchanges => layers.effects += amount,
                StatSource::GlobalBase
                | StatSource::Agility
                | StatSource::Wounds
                | StatSource::Attributes
                | StatSource::Clamp => {}
            }
        }
        layers
    }

    pub fn is_heavily_wounded(&self) -> bool {
        self.is_health_below(self.content.rules.stats.wounded_below)
    }

    /// Whether health is below `percent` of its maximum.
    #[inline]
    pub fn is_health_below(&self, percent: i32) -> bool {
        is_health_below(self.hp, self.get(Stat::MaxHp), percent)
    }

    /// Whether health is above `percent` of its maximum.
    #[inline(always)]
    pub fn is_health_above(&self, percent: i32) -> bool {
        i64::from(self.hp) * 100 > i64::from(self.get(Stat::MaxHp)) * i64::from(percent)
    }

    /// Returns `percent` of `stat`, rounded up.
    pub fn compute_percent(&self, stat: Stat, percent: i32) -> i32 {
        ((i64::from(self.get(stat)) * i64::from(percent) + 99) / 100) as i32
    }

    /// Returns the sum of the [`StatLayers`] of `stat`, before derived terms and per-stat limits.
    #[inline(always)]
    pub fn get_raw(&self, stat: Stat) -> i32 {
        let mut sum = 0;
        self.for_each_layer(
            #[inline(always)]
            |_, modifiers, multiplier| sum += i64::from(modifiers[stat] * multiplier),
        );
        self.add_stat_terms(stat, sum)
    }

    /// Clamps `raw_value` to plus or minus `attribute_limit`, the range used for temperament.
    #[inline]
    pub fn clamp_attribute(&self, raw_value: i32) -> i32 {
        raw_value.clamp(-self.content.rules.stats.attribute_limit, self.content.rules.stats.attribute_limit)
    }

    /// Calls `visit` with each source of stat modifiers, the modifiers and their multiplier.
    #[inline(always)]
    fn for_each_layer(&self, mut visit: impl FnMut(StatSource, &Stats, i32)) {
        visit(StatSource::Base, &self.base.0, 1);
        if self.experience.level > 1 {
            visit(StatSource::Levels, &self.definition.growth, self.experience.level - 1);
        }
        for &perk in &self.experience.perks {
            visit(StatSource::Perk(perk), &self.content[perk].modifiers, 1);
        }
        for &(_, item) in &self.equipment.0 {
            visit(StatSource::Item(item), &self.content[item].modifiers, 1);
        }
        for active_effect in &self.effects.0 {
            visit(StatSource::Effect(active_effect.effect), &self.content[active_effect.effect].modifiers, 1);
        }
    }

    #[inline(always)]
    fn for_each_stat_term(&self, stat: Stat, mut add_term: impl FnMut(StatSource, i32)) {
        for (index, modifier) in self.modifiers.0.iter().enumerate() {
            if modifier.stat == stat {
                add_term(StatSource::Modifier(index), modifier.amount);
            }
        }
        let (morale, rules) = (self.morale, &self.content.rules.morale);
        match stat {
            Stat::Anger => {
                add_term(StatSource::Grief, morale.grief * rules.grief_anger);
                add_term(StatSource::Exchanges, morale.exchanges_won);
            }
            Stat::Pride => add_term(StatSource::Grief, morale.grief * rules.grief_pride),
            Stat::Courage => add_term(StatSource::Grief, morale.grief * rules.grief_courage),
            Stat::Strength => add_term(StatSource::Exchanges, -morale.exchanges_lost),
            _ => {}
        }
    }

    #[inline(always)]
    fn add_stat_terms(&self, stat: Stat, mut sum: i64) -> i32 {
        self.for_each_stat_term(stat, |_, amount| sum += i64::from(amount));
        // Clamp so that later arithmetic cannot overflow, regardless of the number of modifiers.
        let limit = if matches!(stat, Stat::MaxHp | Stat::MaxMana) { 100_000_000 } else { 100_000 };
        sum.clamp(-limit, limit) as i32
    }

    #[inline(always)]
    fn clamp_stat(&self, stat: Stat, sum: i32) -> i32 {
        match stat {
            Stat::MaxHp => sum.max(1),
            Stat::MaxMana | Stat::Strength | Stat::Agility | Stat::Defense | Stat::Speed => sum.max(0),
            Stat::Emotion | Stat::Energy | Stat::Intellect | Stat::Conscience | Stat::Education => {
                self.clamp_attribute(sum)
            }
            _ => sum,
        }
    }

    /// Computes the total of `stat` from `get_raw`, and calls `record_term` with each added term.
    /// Inlining with a constant `stat` eliminates the branches for the other stats.
    #[inline(always)]
    fn compute_total(
        &self,
        stat: Stat,
        get_raw: impl Fn(Stat) -> i32,
        mut record_term: impl FnMut(StatSource, i32),
    ) -> i32 {
        let rules = &self.content.rules.stats;
        let mut sum = get_raw(stat);
        let mut add_term = |source, amount: i32| {
            sum += amount;
            record_term(source, amount);
        };
        let get_agility = || self.clamp_stat(Stat::Agility, get_raw(Stat::Agility));
        match (stat, stat.get_source_attributes()) {
            (Stat::Accuracy, _) => {
                add_term(StatSource::GlobalBase, rules.base_accuracy);
                add_term(StatSource::Agility, rules.accuracy_per_agility * get_agility());
                let is_wounded =
                    is_health_below(self.hp, self.clamp_stat(Stat::MaxHp, get_raw(Stat::MaxHp)), rules.wounded_below);
                add_term(StatSource::Wounds, if is_wounded { -rules.wounded_penalty } else { 0 });
            }
            (Stat::Evasion, _) => add_term(StatSource::Agility, rules.evasion_per_agility * get_agility()),
            (Stat::Crit, _) => {
                add_term(StatSource::GlobalBase, rules.base_crit);
                add_term(StatSource::Agility, get_agility() / rules.agility_per_crit);
            }
            (_, Some([first, second, third])) => {
                let [a, b, c] = [get_raw(first.0), get_raw(second.0), get_raw(third.0)];
                let total = first.1 * self.clamp_attribute(a)
                    + second.1 * self.clamp_attribute(b)
                    + third.1 * self.clamp_attribute(c);
                add_term(StatSource::Attributes, total.div_euclid(3));
                add_term(StatSource::GlobalBase, rules.base_trait);
            }
            _ => {}
        }
        let clamped_total = self.clamp_stat(stat, sum);
        record_term(StatSource::Clamp, clamped_total - sum);
        clamped_total
    }
}

fn is_health_below(hp: i32, max_hp: i32, percent: i32) -> bool {
    i64::from(hp) * 100 < i64::from(max_hp) * i64::from(percent)
}

/// The sums of all stats, computed in one pass. Inlining eliminates the sums that are never read.
pub struct StatTotals<'a> {
    stats: &'a CreatureStats<'a>,
    sums: [i64; Stat::ALL.len()],
}

impl StatTotals<'_> {
    #[inline(always)]
    pub fn get(&self, stat: Stat) -> i32 {
        self.stats.compute_total(
            stat,
            #[inline(always)]
            |stat| self.get_raw(stat),
            |_, _| {},
        )
    }

    #[inline(always)]
    pub fn get_raw(&self, stat: Stat) -> i32 {
        self.stats.add_stat_terms(stat, self.sums[stat as usize])
    }

    /// Returns the damage bonus from the `damage_stat` of `weapon`: strength or agility.
    #[inline(always)]
    pub fn compute_damage_bonus(&self, weapon: &Weapon) -> i32 {
        match weapon.damage_stat {
            DamageStat::Strength => self.get(Stat::Strength),
            DamageStat::Agility => self.get(Stat::Agility) / self.stats.content.rules.attacks.agility_per_damage,
        }
    }
}
