//! Selects abilities and consumables by the effects in their definitions.

use crate::{
    analysis::PlayerKnowledge,
    content::{Condition, Script, ScriptEffect, Stat, TargetKind},
    grid::GridPosition,
    simulation::{
        Activation, Intent,
        combat::{AttackModifiers, AttackProfile},
    },
};

/// The bot uses consumables only if a fight is estimated to cost more than this fraction of the hero's health.
const CONSUMABLE_DANGER_THRESHOLD: f64 = 0.55;
/// Utility values are in tenths of a health point.
const MIN_UTILITY: i32 = 20;
const UTILITY_PER_MANA: i32 = 12;
const MAX_TARGETS_EVALUATED: usize = 3;

fn consumes_resources(activation: Activation, script: &Script) -> bool {
    activation.get_item().is_some()
        || script.conditions.iter().any(|condition| matches!(condition, Condition::Spends(..) | Condition::Gold(_)))
}

/// The best activation with more utility than a basic attack on `target`, or else a mana restoration.
/// `estimate_danger` is called at most once, and only if an activation consumes resources.
pub fn choose_combat_activation(
    knowledge: &PlayerKnowledge,
    target: Option<GridPosition>,
    estimate_danger: impl Fn() -> f64,
) -> Option<Intent> {
    let hero = &knowledge.hero;
    let attack_utility = target.and_then(|position| knowledge.get_actor_at(position)).map(|enemy| {
        AttackProfile::new(hero, enemy, AttackModifiers::NONE).estimate_damage_tenths().min(enemy.get_health() * 12)
    });
    let mut best_utility = attack_utility
        .map_or(0, |attack_utility| attack_utility - hero.get_weapon().mana * UTILITY_PER_MANA)
        .max(MIN_UTILITY);
    let (mut best_intent, mut is_in_danger) = (None, None);
    for activation in
        hero.list_activations().into_iter().filter(|&activation| knowledge.validate_activation(activation).is_ok())
    {
        let script = activation.get_script(knowledge.content)?;
        let is_recoverable = script
            .effects
            .iter()
            .any(|effect| matches!(effect, ScriptEffect::Drop(item) if Some(*item) == activation.get_item()));
        if consumes_resources(activation, script)
            && !is_recoverable
            && !*is_in_danger.get_or_insert_with(|| estimate_danger() > CONSUMABLE_DANGER_THRESHOLD)
        {
            continue;
        }
        // An area effect may have more utility when centered on a tile adjacent to its target.
        let radius = i32::from(activation.get_target_kind(knowledge.content) == TargetKind::Area);
        for target_position in knowledge
            .list_targets(Some(activation))
            .into_iter()
            .take(MAX_TARGETS_EVALUATED)
            .flat_map(|position| position.iter_square(radius))
        {
            let intent = Intent::Activate(activation, Some(target_position));
            if knowledge.validate_intent(intent).is_ok() {
                let utility = knowledge.estimate_utility(script, target_position) * 100 / script.cost.max(100)
                    - script.get_mana_cost() * UTILITY_PER_MANA;
                if utility > best_utility {
                    best_intent = Some(intent);
                    best_utility = utility;
                }
            }
        }
    }
    best_intent.or_else(|| choose_mana_restoration(knowledge))
}

fn find_usable_activation(
    knowledge: &PlayerKnowledge,
    predicate: impl Fn(Activation, &Script) -> bool,
) -> Option<Intent> {
    let activations = knowledge.hero.list_activations().into_iter().filter(|&activation| {
        activation.get_script(knowledge.content).is_some_and(|script| predicate(activation, script))
    });
    activations
        .map(|activation| Intent::Activate(activation, None))
        .find(|&intent| knowledge.validate_intent(intent).is_ok())
}

fn choose_mana_restoration(knowledge: &PlayerKnowledge) -> Option<Intent> {
    let hero = &knowledge.hero;
    let get_mana_cost =
        |&(_, item): &(_, _)| knowledge.content.items[item].weapon.as_ref().map_or(0, |weapon| weapon.mana);
    let mana_cost = hero.stats.equipment.0.iter().map(get_mana_cost).max()?;
    let needs_mana = hero.mana < mana_cost && mana_cost <= hero.stats.get(Stat::MaxMana);
    if !needs_mana {
        return None;
    }
    find_usable_activation(knowledge, |_, script| {
        script.effects.iter().any(|effect| matches!(effect, ScriptEffect::Restore(_, 1..)))
    })
}

/// Outside combat, uses items that teach, and heals: below 30% health by any means, or below 60% with spare mana.
pub fn choose_idle_activation(knowledge: &PlayerKnowledge) -> Option<Intent> {
    let hero = &knowledge.hero;
    let is_teaching = |script: &Script| {
        script.effects.iter().any(|effect| matches!(effect, ScriptEffect::Teach(_) | ScriptEffect::Learn(_)))
    };
    let is_healing = |script: &Script| {
        script.effects.iter().any(|effect| matches!(effect, ScriptEffect::Heal(_) | ScriptEffect::Restore(1.., _)))
    };
    if hero.inventory.stacks.is_empty() && !hero.stats.is_health_below(60) {
        return None;
    }
    find_usable_activation(knowledge, |activation, script| {
        let has_spare_mana = hero.mana * 3 >= hero.stats.get(Stat::MaxMana) * 2;
        let needs_healing =
            hero.stats.is_health_below(if consumes_resources(activation, script) || !has_spare_mana { 30 } else { 60 });
        activation.get_item().is_some() && is_teaching(script)
            || needs_healing && is_healing(script) && knowledge.estimate_utility(script, hero.position) > MIN_UTILITY
    })
}
