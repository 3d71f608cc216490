//! Selects equipment and perks by their estimated effect against recently seen enemies.

use std::collections::BTreeMap;

use crate::{
    analysis::{Loadout, PlayerKnowledge, estimate_health_cost},
    content::{Id, Item, ScriptEffect, Stat},
    simulation::{CreatureBundle, Equipment, Intent, ShopOffer, Transaction},
};

const MAX_RECENT_ENEMIES: usize = 5;
/// The assumed distance to an enemy at the start of a fight, in tiles.
const TYPICAL_START_DISTANCE: i32 = 4;
/// An upgrade must reduce the risk below this fraction of its current value. The margin also prevents swap loops.
const UPGRADE_RISK_THRESHOLD: f64 = 0.97;

/// The assumed risk multiplier of a perk that grants only an ability, a trigger or a skill.
const NON_STAT_PERK_RISK_FACTOR: f64 = 0.92;

#[derive(Default)]
pub struct EquipmentPolicy {
    recent_enemies: Vec<CreatureBundle>,
    /// Whether each item is an upgrade. Cleared when the equipment, the perks or `recent_enemies` change.
    upgrade_cache: BTreeMap<Id<Item>, bool>,
    cached_equipment: Equipment,
    /// The items that the bot has dropped and does not pick up again.
    dropped_items: Vec<Id<Item>>,
}

impl EquipmentPolicy {
    pub fn update_observations(&mut self, knowledge: &PlayerKnowledge) {
        for enemy in knowledge.list_enemies() {
            if self.recent_enemies.iter().all(|recent_enemy| recent_enemy.identity.definition_id != enemy.definition_id)
            {
                let mut full_health_enemy = enemy.to_creature();
                full_health_enemy.health.0 = enemy.get_max_hp();
                self.recent_enemies.insert(0, full_health_enemy);
                self.recent_enemies.truncate(MAX_RECENT_ENEMIES);
                self.upgrade_cache.clear();
            }
        }
        if self.cached_equipment.0 != knowledge.hero.stats.equipment.0 {
            self.cached_equipment = knowledge.hero.stats.equipment.clone();
            self.upgrade_cache.clear();
        }
    }

    /// The fraction of its health that `hero` loses to `recent_enemies`, from full health and mana. Lower is better.
    fn estimate_risk(&self, knowledge: &PlayerKnowledge, mut hero: CreatureBundle) -> f64 {
        hero.health.0 = i32::MAX;
        hero.mana.0 = i32::MAX;
        hero.sync_with_definition(knowledge.content);
        let hero = hero.as_actor(knowledge.content);
        let costs = self
            .recent_enemies
            .iter()
            .map(|enemy| estimate_health_cost(&hero, &enemy.as_actor(knowledge.content), TYPICAL_START_DISTANCE));
        // Penalizes a weapon that costs mana, in proportion to its cost relative to `MaxMana`.
        let mana_per_attack = f64::from(hero.get_weapon().mana);
        let mana_penalty = 1.0 + 4.0 * mana_per_attack / f64::from(hero.stats.get(Stat::MaxMana).max(1));
        costs.sum::<f64>() * mana_penalty / f64::from(hero.get_max_hp())
    }

    fn copy_hero_without_effects(knowledge: &PlayerKnowledge) -> CreatureBundle {
        CreatureBundle { effects: Default::default(), ..knowledge.hero.to_creature() }
    }

    fn is_upgrade(&mut self, knowledge: &PlayerKnowledge, item: Id<Item>) -> bool {
        if let Some(&is_upgrade) = self.upgrade_cache.get(&item) {
            return is_upgrade;
        }
        let hero = Self::copy_hero_without_effects(knowledge);
        let loadout = Loadout::with_item(&hero.as_actor(knowledge.content), item);
        let is_upgrade = loadout.is_some_and(|loadout| {
            self.estimate_risk(knowledge, loadout.0) < self.estimate_risk(knowledge, hero) * UPGRADE_RISK_THRESHOLD
        });
        self.upgrade_cache.insert(item, is_upgrade);
        is_upgrade
    }

    fn is_useful(&mut self, knowledge: &PlayerKnowledge, item: Id<Item>) -> bool {
        let (content, hero) = (knowledge.content, &knowledge.hero);
        let row = &content[item];
        if row.slot.is_some() && !row.is_quest_item {
            // Equipment cannot be evaluated while `recent_enemies` is empty, so carried items are kept.
            return self.recent_enemies.is_empty() && hero.inventory.count(item) > 0
                || self.is_upgrade(knowledge, item);
        }
        let is_beneficial = |effect: &ScriptEffect| match *effect {
            ScriptEffect::Teach(skill) => hero.check_can_learn(skill).is_ok(),
            ScriptEffect::Restore(0, _) => hero.get_weapon().mana > 0 || hero.mana < hero.stats.get(Stat::MaxMana) / 2,
            _ => true,
        };
        row.is_quest_item
            || row
                .get_consume_script()
                .or(row.throw.as_ref())
                .is_some_and(|script| script.effects.iter().all(is_beneficial))
            || row.grants.abilities.iter().any(|&ability| knowledge.can_afford(&content[ability].script))
            || content.tiles.iter().any(|(_, tile)| tile.key == Some(item))
    }

    /// Sells items that are not useful. Buys restorative potions, and equipment upgrades one at a time.
    pub fn choose_transaction(&mut self, knowledge: &PlayerKnowledge, offers: &[ShopOffer]) -> Option<Transaction> {
        let (content, hero) = (knowledge.content, &knowledge.hero);
        let has_unequipped_upgrade = hero
            .inventory
            .stacks
            .iter()
            .any(|stack| content[stack.item].slot.is_some() && self.is_upgrade(knowledge, stack.item));
        let is_restorative = |item: Id<Item>| {
            let restores_mana =
                |effect: &ScriptEffect| matches!(effect, ScriptEffect::Restore(_, 1..)) && hero.get_weapon().mana > 0;
            content[item]
                .drink
                .as_ref()
                .is_some_and(|script| content[item].is_healing() || script.effects.iter().any(restores_mana))
        };
        let mut is_acceptable = |offer: &&ShopOffer| match offer.transaction {
            Transaction::Sell(item) => !self.is_useful(knowledge, item),
            Transaction::Buy(item)
                if offer.price > Some(hero.inventory.gold) || hero.check_inventory_space(item).is_err() =>
            {
                false
            }
            Transaction::Buy(item) if content[item].slot.is_some() => {
                !has_unequipped_upgrade && self.is_upgrade(knowledge, item)
            }
            Transaction::Buy(item) => is_restorative(item) && self.is_useful(knowledge, item),
            Transaction::Deposit(_) | Transaction::Withdraw(_) => false,
        };
        // `offers` ends with the most expensive purchases followed by the sales, so search in reverse.
        offers.iter().rev().find(|offer| is_acceptable(offer)).map(|offer| offer.transaction)
    }

    pub fn should_pick_up(&mut self, knowledge: &PlayerKnowledge, item: Id<Item>) -> bool {
        !self.dropped_items.contains(&item)
            && knowledge.hero.check_inventory_space(item).is_ok()
            && self.is_useful(knowledge, item)
    }

    /// Equips an upgrade. Otherwise drops an unneeded item if the inventory is nearly full and the tile has no objects.
    pub fn manage_inventory(&mut self, knowledge: &PlayerKnowledge) -> Option<Intent> {
        let stacks = &knowledge.hero.inventory.stacks;
        let mut carried_items = stacks.iter().map(|stack| stack.item);
        let upgrade = carried_items
            .clone()
            .find(|&item| knowledge.content[item].slot.is_some() && self.is_upgrade(knowledge, item));
        if let Some(intent) = upgrade.map(Intent::Equip).filter(|&intent| knowledge.validate_intent(intent).is_ok()) {
            return Some(intent);
        }
        let is_nearly_full = knowledge.hero.count_used_inventory_slots() >= knowledge.hero.get_inventory_capacity() - 1;
        let is_tile_empty = || knowledge.list_objects().all(|object| object.position != knowledge.hero.position);
        if !is_nearly_full || !is_tile_empty() {
            return None;
        }
        let unused_item = carried_items.find(|&item| !self.is_useful(knowledge, item))?;
        self.dropped_items.push(unused_item);
        Some(Intent::Drop(unused_item))
    }

    pub fn choose_perk(&mut self, knowledge: &PlayerKnowledge, is_random: bool) -> Option<Intent> {
        // The offered perks are shuffled, so the first is a random choice.
        let risks =
            knowledge.list_offered_perks().into_iter().take(if is_random { 1 } else { usize::MAX }).map(|perk| {
                let mut hero = Self::copy_hero_without_effects(knowledge);
                hero.experience.perks.push(perk);
                let row = &knowledge.content[perk];
                let has_no_stat_modifiers = row.modifiers.iter_nonzero().next().is_none();
                (
                    self.estimate_risk(knowledge, hero)
                        * if has_no_stat_modifiers { NON_STAT_PERK_RISK_FACTOR } else { 1.0 },
                    perk,
                )
            });
        let (_, perk) = risks.min_by(|a, b| a.0.total_cmp(&b.0))?;
        self.upgrade_cache.clear();
        Some(Intent::ChoosePerk(perk))
    }
}
