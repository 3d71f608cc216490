//! English text for game state and events, shared by the client and the console.

mod action_errors;
mod behavior;
mod character_sheet;
mod combat_log;
mod definitions;
mod events;
mod inspection;
mod map;
mod scripts;
mod story;
mod travel;

pub use action_errors::{describe_action_error, describe_warning};
pub use behavior::{
    describe_behavior, describe_content_changes, describe_intent, describe_nerve_thresholds, describe_order,
    format_forecast, list_morale_terms, summarize_morale,
};
pub use character_sheet::{
    compare_loadout_odds, describe_creature, describe_game_status, describe_skill_effects, describe_stat,
    describe_traits, explain_attack, format_odds, get_cause_name, get_stat_name, list_stat_sources,
};
pub use combat_log::{DamageRecap, format_attack_rolls};
pub use definitions::{
    describe_activation, describe_hero_activation, describe_item, describe_object, describe_perk, describe_terrain,
    format_modifiers, format_stack_name, format_weapon, get_object_category,
};
pub use events::format_event;
pub use inspection::inspect_tile;
pub use map::{format_offset, render_generated_level, render_known_level};
pub use scripts::{describe_grants, describe_script, describe_status_effect, describe_triggers, summarize_script};
pub use story::{
    format_epilogue, format_offer, format_quest, format_reply_terms, format_speech, format_time, get_speaker_details,
};
pub use travel::{describe_interruption, describe_landing_hazard, describe_landmark};

pub use crate::game::{LogLine, LogTone};

/// The name with a definite article unless it is a proper name, e.g. `the goblin` or `Inf`.
pub fn format_definite_name(definition: &crate::content::CreatureDefinition) -> String {
    if definition.has_proper_name { definition.name.to_string() } else { format!("the {}", definition.name) }
}

pub fn capitalize(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// Formats `chance` (0 to 1) as an integer percentage. Inexact values that round to 0 or 100 give `<1%` or `>99%`.
pub fn format_percent(chance: f64) -> String {
    const EPSILON: f64 = 1e-9;
    match (chance * 100.0).round() {
        0.0 if chance > 0.0 => "<1%".into(),
        100.0 if chance < 1.0 - EPSILON => ">99%".into(),
        rounded_percent => format!("{rounded_percent}%"),
    }
}
