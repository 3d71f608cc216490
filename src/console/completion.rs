//! Completes a partial command line from the usage string of its command.

use super::parser::{COMMANDS, get_command_name};
use crate::content::Tables;

/// Returns the sorted completions of the last token of `line`.
pub fn list_completions<'a>(content: &'a Tables, line: &str) -> Vec<&'a str> {
    let tokens: Vec<_> = line.trim_start().split(' ').collect();
    let usage =
        COMMANDS.iter().map(|&(usage, ..)| usage).find(|usage| get_command_name(usage).eq_ignore_ascii_case(tokens[0]));
    let mut candidates: Vec<&str> = match (tokens.len() - 1, usage) {
        (0, _) => COMMANDS.iter().map(|(usage, ..)| get_command_name(usage)).collect(),
        (argument_index, Some(usage)) => {
            // In a usage string, placeholders are uppercase and keywords are lowercase.
            let placeholder = usage.split(' ').nth(argument_index).unwrap_or_default().trim_matches(['[', ']']);
            let keywords = usage.split([' ', '|']).skip(1).filter(|token| token.starts_with(char::is_lowercase));
            let has_choices =
                placeholder.contains('|') || usage.contains('|') && argument_index == 1 && placeholder == "X";
            let mut arguments: Vec<&str> =
                placeholder.split('|').flat_map(|placeholder_name| list_ids(content, placeholder_name)).collect();
            if has_choices {
                arguments.extend(keywords);
            }
            arguments
        }
        _ => Vec::new(),
    };
    let prefix = tokens[tokens.len() - 1].to_lowercase();
    candidates.retain(|candidate| candidate.starts_with(&prefix));
    candidates.sort();
    candidates
}

fn list_ids<'a>(content: &'a Tables, placeholder_name: &str) -> Vec<&'a str> {
    match placeholder_name {
        "ITEM" => content.items.keys().collect(),
        "ABILITY" => content.abilities.keys().collect(),
        "KIND" => content.creatures.keys().collect(),
        "EFFECT" => content.status_effects.keys().collect(),
        "LEVEL" => content.levels.keys().collect(),
        "SLOT" => content.slots.keys().collect(),
        "PERK" => content.perks.keys().collect(),
        _ => Vec::new(),
    }
}
