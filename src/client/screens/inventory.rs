//! The inventory and abilities pages.

use super::{
    character::describe_stat_changes,
    page::{EntryDetail, Page, PageEntry, get_selected},
};
use crate::{
    analysis::{Loadout, PlayerKnowledge},
    client::{action::InputAction, state::UiState},
    content::{Id, Item},
    localization::{self, LogTone, capitalize},
    simulation::{Activation, Actor, Intent},
};

pub fn build_inventory_page(knowledge: &PlayerKnowledge, ui: &UiState) -> Page {
    let (content, hero) = (knowledge.content, &knowledge.hero);
    let inventory_entries = hero.inventory.stacks.iter().map(|&stack| {
        let (item, row) = (stack.item, &content[stack.item]);
        let entry =
            PageEntry::new(capitalize(&localization::format_stack_name(content, stack))).with_icon(&row.appearance);
        let entry = if row.is_quest_item {
            entry.with_tone(LogTone::Treasure)
        } else {
            entry.with_secondary_action(InputAction::Drop, "drop", InputAction::SubmitIntent(Intent::Drop(item)))
        };
        let mut apply_intents = knowledge
            .list_item_targets()
            .into_iter()
            .filter(|&(_, usable_item)| usable_item == item)
            .map(|(position, _)| Intent::ApplyItem(item, position));
        let apply_intent = apply_intents.find(|&intent| knowledge.validate_intent(intent).is_ok());
        let (activation, throw) = (Activation::from_item(content, item, false), Activation::Throw(item));
        let entry = match activation {
            _ if let Some(apply_intent) = apply_intent => {
                entry.with_action("use here", InputAction::SubmitIntent(apply_intent))
            }
            _ if row.slot.is_some() => entry.with_action("equip", InputAction::SubmitIntent(Intent::Equip(item))),
            _ if activation.get_script(content).is_none() => entry,
            Activation::Use(_) => entry.with_action(
                if row.drink.is_some() { "drink" } else { "read" },
                InputAction::SubmitIntent(Intent::Activate(activation, None)),
            ),
            Activation::Ability(_) => entry.with_action("cast", InputAction::Activate(activation)),
            Activation::Throw(_) => entry.with_action("aim", InputAction::Activate(activation)),
        };
        let entry = if throw.get_script(content).is_some() {
            entry.with_secondary_action(InputAction::Throw, "throw", InputAction::Activate(throw))
        } else {
            entry
        };
        (entry, Some((item, false)))
    });
    let equipment_entries = content.list_sorted_slots().into_iter().map(|slot| match hero.stats.equipment.get(slot) {
        Some(item) => {
            let entry = PageEntry {
                label: LogTone::Heading.create_line(capitalize(&content[item].name)),
                ..PageEntry::new("")
            };
            let entry = entry.with_icon(&content[item].appearance).with_value(&content[slot].name);
            (entry.with_action("remove", InputAction::SubmitIntent(Intent::Unequip(slot))), Some((item, true)))
        }
        None => (
            PageEntry {
                label: LogTone::Muted.create_line("—"), ..PageEntry::new("").with_value(&content[slot].name)
            },
            None,
        ),
    });
    let (entries, items): (Vec<_>, Vec<_>) = inventory_entries.chain(equipment_entries).unzip();
    let details = match get_selected(&items, ui) {
        Some(&Some((item, is_equipped))) => build_item_details(knowledge, item, is_equipped),
        _ => vec![EntryDetail::Line(LogTone::Muted.create_line("Nothing is worn here."))],
    };
    Page { title: "Pack".into(), subtitle: format_inventory_summary(hero), entries, details, ..Page::default() }
}

pub fn format_inventory_summary(hero: &Actor) -> String {
    format!(
        "{} of {} stacks · {} gold",
        hero.count_used_inventory_slots(),
        hero.get_inventory_capacity(),
        hero.inventory.gold
    )
}

pub fn build_abilities_page(knowledge: &PlayerKnowledge, ui: &UiState) -> Page {
    let (content, activations) = (knowledge.content, knowledge.hero.list_activations());
    let entries = activations.iter().map(|&activation| {
        let (name, appearance) = activation.get_name_and_appearance(content);
        let slot_label = ui
            .hotbar
            .iter()
            .position(|&slot| slot == Some(activation))
            .map_or_default(|slot| format!("slot {}", slot + 1));
        let label = if knowledge.validate_activation(activation).is_ok() { LogTone::Plain } else { LogTone::Muted }
            .create_line(capitalize(name));
        let entry = PageEntry {
            label,
            ..PageEntry::new("")
                .with_icon(appearance)
                .with_value(slot_label)
                .with_action("use", InputAction::Activate(activation))
        };
        (0..ui.hotbar.len()).fold(entry, |entry, slot_index| {
            entry.with_secondary_action(
                InputAction::HotbarSlot(slot_index),
                "",
                InputAction::AssignHotbarSlot(activation, slot_index),
            )
        })
    });
    let weapon = &content[knowledge.hero.get_wielded_item().unwrap_or(content.rules.unarmed)];
    let entries = entries.chain([PageEntry::new(format!("Aim: {}", weapon.name))
        .with_icon(&weapon.appearance)
        .with_action("aim", InputAction::Aim)]);
    let details = activations.get(ui.page.selected_index).into_iter().flat_map(|&activation| {
        let (name, appearance) = activation.get_name_and_appearance(content);
        let lines = localization::describe_hero_activation(knowledge, activation).into_iter().map(EntryDetail::Line);
        let slots = (0..ui.hotbar.len())
            .map(|slot_index| ((slot_index + 1).to_string(), InputAction::AssignHotbarSlot(activation, slot_index)));
        let assignment_details = [
            EntryDetail::Separator,
            EntryDetail::Line(LogTone::Muted.create_line("To put it on the hotbar, press a slot's key or click it:")),
            EntryDetail::Buttons(slots.collect()),
        ];
        [EntryDetail::Title(Some(appearance.clone()), capitalize(name))]
            .into_iter()
            .chain(lines)
            .chain(assignment_details)
    });
    Page {
        title: "Abilities and supplies".into(),
        entries: entries.collect(),
        details: details.collect(),
        ..Page::default()
    }
}

pub fn build_item_details(knowledge: &PlayerKnowledge, item: Id<Item>, is_equipped: bool) -> Vec<EntryDetail> {
    let row = &knowledge.content[item];
    let mut details = vec![EntryDetail::Title(Some(row.appearance.clone()), capitalize(&row.name))];
    if !row.description.is_empty() {
        details.push(EntryDetail::Line(LogTone::Muted.create_line(&row.description)));
    }
    details.extend(localization::describe_item(knowledge.content, item).into_iter().map(EntryDetail::Line));
    if !is_equipped && let Some(loadout) = Loadout::with_item(&knowledge.hero, item) {
        details.extend([EntryDetail::Separator, EntryDetail::Line(LogTone::Heading.create_line("If you equip it"))]);
        let equipped_hero = loadout.0.as_actor(knowledge.content);
        details.extend(describe_stat_changes(&knowledge.hero, &equipped_hero));
        details
            .extend(localization::compare_loadout_odds(knowledge, &equipped_hero).into_iter().map(EntryDetail::Line));
    }
    details
}
