//! The character sheet and perk selection pages.

use super::page::{EntryDetail, Page, PageEntry, get_selected};
use crate::{
    analysis::PlayerKnowledge,
    client::{action::InputAction, state::UiState},
    content::Stat,
    localization::{self, LogTone, capitalize},
    simulation::{Actor, ActorId, Intent},
};

pub fn build_character_page(knowledge: &PlayerKnowledge, actor_id: Option<ActorId>, ui: &UiState) -> Page {
    let actor = knowledge.visible_actors.iter().find(|other| Some(other.id) == actor_id).unwrap_or(&knowledge.hero);
    let (stats, content) = (&actor.stats, knowledge.content);
    let mut sections: Vec<(PageEntry, Vec<EntryDetail>)> = Vec::new();
    if let Some(assessment) = knowledge.assess_morale(actor) {
        let mut details = vec![
            EntryDetail::Title(None, "Nerve".into()),
            EntryDetail::Line(LogTone::Heading.create_line(capitalize(&localization::summarize_morale(&assessment)))),
        ];
        let terms = localization::list_morale_terms(&assessment).into_iter();
        details.extend(terms.map(|(reason, points)| {
            EntryDetail::Pair(capitalize(&reason), LogTone::from_delta(points).create_line(format!("{points:+}")))
        }));
        details.extend([
            EntryDetail::Separator,
            EntryDetail::Line(LogTone::Muted.create_line(localization::describe_nerve_thresholds(content))),
        ]);
        sections.push((PageEntry::new("Nerve").with_value(assessment.nerve), details));
    }
    let build_stat_section = |stat: Stat| {
        let (name, total) = (capitalize(localization::get_stat_name(stat)), stats.get(stat));
        let mut details = vec![
            EntryDetail::Title(None, name.clone()),
            EntryDetail::Line(LogTone::Muted.create_line(localization::describe_stat(content, stat))),
            EntryDetail::Separator,
        ];
        let terms = localization::list_stat_sources(stats, stat).into_iter();
        details.extend(terms.map(|(source, amount)| {
            EntryDetail::Pair(capitalize(&source), LogTone::from_delta(amount).create_line(format!("{amount:+}")))
        }));
        details.extend([
            EntryDetail::Separator,
            EntryDetail::Pair("Total".into(), LogTone::Treasure.create_line(total.to_string())),
        ]);
        (PageEntry::new(name).with_value(total), details)
    };
    sections.extend(Stat::ALL.into_iter().filter(|stat| !stat.is_temperament()).map(build_stat_section));
    for (skill, level) in actor.iter_known_skills() {
        let name = capitalize(&content[skill].name);
        let effect_lines = localization::describe_skill_effects(content, skill, level)
            .into_iter()
            .map(|description| EntryDetail::Line(LogTone::Plain.create_line(description)));
        sections.push((
            PageEntry::new(&name).with_value(format!("skill {level}%")),
            [EntryDetail::Title(None, name)].into_iter().chain(effect_lines).collect(),
        ));
    }
    if actor.id != knowledge.hero.id {
        for activation in actor.list_activations().into_iter().filter(|activation| activation.get_ability().is_some()) {
            let (name, appearance) = activation.get_name_and_appearance(content);
            let lines = localization::describe_activation(actor, activation).into_iter().map(EntryDetail::Line);
            sections.push((
                PageEntry::new(capitalize(name)).with_value("ability"),
                [EntryDetail::Title(Some(appearance.clone()), capitalize(name))].into_iter().chain(lines).collect(),
            ));
        }
    }
    for active_effect in &stats.effects.0 {
        let effect = &content[active_effect.effect];
        let description = EntryDetail::Line(
            LogTone::Plain.create_line(capitalize(&localization::describe_status_effect(content, effect))),
        );
        let details = vec![EntryDetail::Title(Some(effect.appearance.clone()), capitalize(&effect.name)), description];
        sections.push((
            PageEntry::new(capitalize(&effect.name)).with_value(format!("{} turns", active_effect.turns_left)),
            details,
        ));
    }
    if actor.has_morale() && !actor.ai.is_player_controlled() {
        sections.extend(Stat::ALL.into_iter().filter(|stat| stat.is_temperament()).map(build_stat_section));
    }
    let selected_index = ui.page.selected_index.min(sections.len() - 1);
    let (entries, mut details): (_, Vec<_>) = sections.into_iter().unzip();
    let subtitle = format!("Level {} · {} / {} health", stats.experience.level, actor.get_health(), actor.get_max_hp());
    Page {
        title: capitalize(&actor.get_definition().name),
        subtitle,
        entries,
        details: details.swap_remove(selected_index),
        ..Page::default()
    }
}

pub fn build_perks_page(knowledge: &PlayerKnowledge, ui: &UiState) -> Page {
    let (content, offered_perks) = (knowledge.content, knowledge.list_offered_perks());
    let entries = offered_perks.iter().map(|&perk| {
        let row = &content[perk];
        let category = match row.teaches {
            Some(_) => "a skill",
            None if !row.grants.abilities.is_empty() => "an ability",
            None if localization::describe_perk(content, row).len() > row.modifiers.iter_nonzero().count() => "a knack",
            None => "numbers",
        };
        PageEntry::new(&*row.name)
            .with_icon(&row.appearance)
            .with_value(category)
            .with_action("choose", InputAction::SubmitIntent(Intent::ChoosePerk(perk)))
    });
    let details = match get_selected(&offered_perks, ui) {
        None => vec![EntryDetail::Line(
            LogTone::Muted.create_line("Each experience level brings a choice. None is waiting."),
        )],
        Some(&perk) => {
            let mut upgraded_hero = knowledge.hero.to_creature();
            upgraded_hero.experience.perks.push(perk);
            let title = EntryDetail::Title(Some(content[perk].appearance.clone()), content[perk].name.to_string());
            let modifier_count = content[perk].modifiers.iter_nonzero().count();
            let mut details = vec![title];
            if modifier_count > 0 {
                details.extend(describe_stat_changes(&knowledge.hero, &upgraded_hero.as_actor(content)));
            }
            let grant_lines = localization::describe_perk(content, &content[perk]).into_iter().skip(modifier_count);
            details.extend(grant_lines.map(EntryDetail::Line));
            details
        }
    };
    let subtitle = format!("{} to choose", knowledge.hero.stats.experience.count_pending_perk_choices());
    Page { title: "Level up".into(), subtitle, entries: entries.collect(), details, ..Page::default() }
}

/// Lists the differences in weapon attack and stats between `current` and `changed`.
pub fn describe_stat_changes(current: &Actor, changed: &Actor) -> Vec<EntryDetail> {
    let mut details = Vec::new();
    let describe_attack = |actor: &Actor| {
        localization::format_weapon(actor.stats.content, actor.get_weapon(), actor.get_weapon_power(actor.get_weapon()))
    };
    if describe_attack(current) != describe_attack(changed) {
        details.extend(
            [("Blow now", current), ("Blow then", changed)].map(|(label, actor)| {
                EntryDetail::Pair(label.into(), LogTone::Plain.create_line(describe_attack(actor)))
            }),
        );
    }
    for stat in Stat::ALL {
        let (before, after) = (current.stats.get(stat), changed.stats.get(stat));
        if before != after && !(stat.is_temperament() && current.ai.is_player_controlled()) {
            details.push(EntryDetail::Pair(
                capitalize(localization::get_stat_name(stat)),
                LogTone::from_delta(after - before).create_line(format!("{before} → {after}")),
            ));
        }
    }
    if details.is_empty() {
        details.push(EntryDetail::Line(LogTone::Muted.create_line("None of your numbers would change.")));
    }
    details
}
