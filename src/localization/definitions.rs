//! Descriptions generated from content definitions, so that they always match the data.

use super::{LogLine, LogTone, capitalize, describe_grants, describe_script, get_stat_name, summarize_script};
use crate::{
    analysis::PlayerKnowledge,
    content::{DamageReactions, DamageStat, Id, Item, Perk, Stats, Tables, Weapon},
    grid::GridPosition,
    simulation::{Activation, Actor, GroundObjectKind, ItemStack},
};

pub fn format_stack_name(content: &Tables, ItemStack { item, count }: ItemStack) -> String {
    if count == 1 { content[item].name.to_string() } else { format!("{} ×{count}", content[item].name) }
}

/// The one-word category label of `object_kind`.
pub fn get_object_category(content: &Tables, object_kind: GroundObjectKind) -> &'static str {
    let GroundObjectKind::Item(stack) = object_kind else {
        return if matches!(object_kind, GroundObjectKind::Gold(_)) { "valuable" } else { "remains" };
    };
    let item = &content[stack.item];
    let is_usable = item.slot.is_some()
        || item.get_consume_script().is_some()
        || item.throw.is_some()
        || content.tiles.iter().any(|(_, tile)| tile.key == Some(stack.item));
    match item {
        _ if item.weapon.is_some() => "weapon",
        _ if !item.grants.abilities.is_empty() || item.drink.is_some() => "magic",
        _ if item.is_quest_item || item.price.is_some() && !is_usable => "valuable",
        _ => "item",
    }
}

pub fn describe_object(content: &Tables, object_kind: GroundObjectKind) -> String {
    match object_kind {
        GroundObjectKind::Corpse(definition_id) => format!("{} corpse", content[definition_id].name),
        GroundObjectKind::Gold(amount) => format!("{amount} gold"),
        GroundObjectKind::Item(stack) => format_stack_name(content, stack),
    }
}

/// Formats `modifiers`, e.g. `strength +3, defense -2`.
pub fn format_modifiers(modifiers: &Stats) -> String {
    format_modifier_lines(modifiers).map(|line| line.text).collect::<Vec<_>>().join(", ")
}

fn format_modifier_lines(modifiers: &Stats) -> impl Iterator<Item = LogLine> {
    modifiers
        .iter_nonzero()
        .map(|(stat, amount)| LogTone::from_delta(amount).create_line(format!("{} {amount:+}", get_stat_name(stat))))
}

/// Formats `weapon` with the wielder's `power` added to its dice, e.g. `1d6+7 slash`.
pub fn format_weapon(content: &Tables, weapon: &Weapon, power: i32) -> String {
    let dice = crate::grid::Dice { bonus: weapon.damage.bonus + power, ..weapon.damage };
    let range = if weapon.range > 1 { format!(", range {}", weapon.range) } else { String::new() };
    format!("{dice} {}{range}", content[weapon.damage_type].name)
}

fn describe_weapon(content: &Tables, weapon: &Weapon) -> Vec<LogLine> {
    let power = match weapon.damage_stat {
        DamageStat::Strength => "strength".into(),
        DamageStat::Agility => format!("agility / {}", content.rules.attacks.agility_per_damage),
    };
    let mut lines = vec![
        LogTone::Plain.create_line(format!("{}, plus {power}", format_weapon(content, weapon, 0))),
        LogTone::Plain.create_line(format!(
            "Weapon's own chance {}%; a blow takes {}% of a turn",
            weapon.hit_chance, weapon.cost
        )),
        LogTone::Plain.create_line(format!("Damage ×{} to the unaware", weapon.ambush_multiplier)),
    ];
    if weapon.mana > 0 {
        lines.push(
            LogTone::Warning.create_line(format!("Each blow costs {} mana; without it you fight unarmed", weapon.mana)),
        );
    }
    lines
}

pub fn describe_item(content: &Tables, item: Id<Item>) -> Vec<LogLine> {
    let item = &content[item];
    let mut lines: Vec<_> = item.weapon.iter().flat_map(|weapon| describe_weapon(content, weapon)).collect();
    lines.extend(format_modifier_lines(&item.modifiers));
    lines.extend(describe_grants(content, &item.grants));
    for (verb, script) in [("Drink", &item.drink), ("Read", &item.read), ("Throw", &item.throw)] {
        if let Some(script) = script {
            lines.push(LogTone::Good.create_line(format!("{verb}: {}", summarize_script(content, script))));
        }
    }
    if item.is_quest_item {
        lines.push(LogTone::Treasure.create_line("Needed for the story: it takes no room, and cannot be lost"));
    }
    if item.shows_time {
        lines.push(LogTone::Good.create_line("Tells the time"));
    }
    lines
}

/// Describes `activation`, including the potency bonus from the skill of `user`.
pub fn describe_activation(user: &Actor, activation: Activation) -> Vec<LogLine> {
    let content = user.stats.content;
    let Some(script) = activation.get_script(content) else { return Vec::new() };
    let description = activation
        .get_ability()
        .map(|ability| &content[ability].description)
        .filter(|description| !description.is_empty());
    let bonus = Some(user.compute_potency(script) - 100).filter(|&bonus| bonus > 0);
    let bonus = bonus.map(|bonus| {
        LogTone::Good.create_line(format!("Your skill adds {bonus}% to its damage, healing and durations"))
    });
    description
        .map(|description| LogTone::Muted.create_line(description))
        .into_iter()
        .chain(describe_script(content, script))
        .chain(bonus)
        .collect()
}

/// Describes `activation` for the hero, followed by its validation error, if any.
pub fn describe_hero_activation(knowledge: &PlayerKnowledge, activation: Activation) -> Vec<LogLine> {
    let mut lines = describe_activation(&knowledge.hero, activation);
    if let Err(error) = knowledge.validate_activation(activation) {
        lines.push(LogTone::Bad.create_line(super::describe_action_error(knowledge.content, error)));
    }
    lines
}

pub fn describe_perk(content: &Tables, perk: &Perk) -> Vec<LogLine> {
    let modifiers = format_modifier_lines(&perk.modifiers);
    let skill_line = perk.teaches.map(|skill| {
        LogTone::Good.create_line(format!("Teaches {} at {}%", content[skill].name, content[skill].initial_percent))
    });
    modifiers.chain(skill_line).chain(describe_grants(content, &perk.grants)).collect()
}

/// Describes the tile, traps and cloud at `position` that are known to the hero.
pub fn describe_terrain(knowledge: &PlayerKnowledge, position: GridPosition) -> Vec<LogLine> {
    let content = knowledge.content;
    let Some(tile) = knowledge.get_tile(position) else {
        return vec![LogTone::Muted.create_line("You have not seen this place.")];
    };
    let describe_reactions = |reactions: &DamageReactions| {
        let descriptions = reactions.iter().map(|(&damage_type, script)| {
            format!("{}: {}", capitalize(&content[damage_type].name), summarize_script(content, script))
        });
        descriptions.map(|text| LogTone::Muted.create_line(text)).collect::<Vec<_>>()
    };
    let mut lines = Vec::new();
    if knowledge.threatened_tiles.contains(&position) {
        lines.push(LogTone::Bad.create_line("A great blow is about to land here."));
    }
    if let Some(cloud_cell) = knowledge.get_cloud_cell(position) {
        let cloud = &content[cloud_cell.cloud];
        lines.push(LogTone::Warning.create_line(format!(
            "{}, for {} more turns",
            capitalize(&cloud.name),
            cloud_cell.strength
        )));
        if let Some(script) = &cloud.each_turn {
            lines.push(LogTone::Plain.create_line(format!("Each turn, {}", summarize_script(content, script))));
        }
        if cloud.opaque {
            lines.push(LogTone::Muted.create_line("Blocks sight"));
        }
        lines.extend(describe_reactions(&cloud.reactions));
    }
    for placed_trap in knowledge.list_traps().filter(|placed_trap| placed_trap.position == position) {
        let (name, description) =
            (capitalize(&content[placed_trap.trap].name), summarize_script(content, &content[placed_trap.trap].script));
        lines.push(match placed_trap.is_seen_triggered {
            true => LogTone::Muted.create_line(format!("{name}, sprung")),
            false => LogTone::Warning.create_line(format!("{name}, safe for you but not for enemies: {description}")),
        });
    }
    lines.push(
        LogTone::Plain.create_line(
            capitalize(&tile.name) + if knowledge.can_see(position) { "" } else { ", as you remember it" },
        ),
    );
    let item_targets = knowledge.list_item_targets().into_iter().filter(|&(target, _)| target == position);
    lines.extend(
        item_targets
            .map(|(_, item)| LogTone::Treasure.create_line(format!("Your {} could be used here", content[item].name))),
    );
    if tile.dialogue.is_some() {
        lines.push(LogTone::Treasure.create_line("Walk into it for a closer look"));
    }
    let conduction_lines = tile.conducts.iter().map(|&damage_type| format!("Carries {}", content[damage_type].name));
    let properties = [
        (tile.opaque && !tile.solid).then(|| "Blocks sight, and hides you".into()),
        tile.chasm.then(|| "Whoever is pushed in falls".into()),
        tile.slippery.then(|| "Whoever is pushed slides on".into()),
        tile.key.map(|key| format!("Opens to the {}, or to lockpicking", content[key].name)),
        tile.on_enter.as_ref().map(|script| format!("On entering, {}", summarize_script(content, script))),
    ];
    lines.extend(
        properties
            .into_iter()
            .flatten()
            .chain(conduction_lines)
            .map(|property| LogTone::Muted.create_line(property))
            .chain(describe_reactions(&tile.reactions)),
    );
    lines
}
