//! Checks that the examples in the manual load and that it documents the whole pack format.

use std::fs;

use deepwarden::{
    content::{CONDITION_FORMS, EFFECT_FORMS, MapTrigger},
    game::Game,
    lint,
};

use crate::support::{TestGame, add_pack, load_base};

const REFERENCE: &str = concat!(
    include_str!("../../docs/modding.md"),
    include_str!("../../docs/abilities.md"),
    include_str!("../../docs/world.md")
);

/// Returns the path (from the info string) and the text of each `ron` code block in `page`.
fn extract_examples(page: &str) -> Vec<(&str, &str)> {
    let blocks = page.split("```ron").skip(1).map(|block| block.split_once("```").unwrap().0.split_once('\n').unwrap());
    blocks.map(|(path, rows)| (path.trim(), rows)).collect()
}

#[test]
fn every_example_of_the_reference_loads() {
    let examples = extract_examples(REFERENCE);
    assert!(examples.len() >= 9);
    for (directory, rows) in examples {
        add_pack(&load_base(), &[(&format!("{directory}/example.ron"), rows)]);
    }
}

#[test]
fn the_tutorial_loads_after_each_step_and_its_quest_can_be_done() {
    let steps = extract_examples(include_str!("../../docs/tutorial.md"));
    let content = add_pack(&load_base(), &steps);
    for step_count in 1..steps.len() {
        // The tutorial states that a level does not load until a later step defines its prefab.
        if !steps[step_count - 1].0.starts_with("levels") {
            add_pack(&load_base(), &steps[..step_count]);
        }
    }
    assert_eq!(lint::collect_warnings(&content), []);
    let mut game = TestGame::new_barbarian();
    game.world.reload_content(content).unwrap();
    assert!(game.run_commands("spawn sexton 11 10; talk 2; reply 1").contains("Bring back the bell"));
    assert!(game.run_commands("goto 0; journal").contains("Bring back the bell"));
}

#[test]
fn every_condition_effect_trigger_and_console_command_is_documented() {
    for usage in CONDITION_FORMS
        .iter()
        .map(|form| form.0)
        .chain(EFFECT_FORMS.iter().map(|form| form.0))
        .chain(MapTrigger::FORMS.iter().map(|form| form.0))
    {
        assert!(REFERENCE.contains(&format!("`{usage}`")), "{usage}");
    }
    for line in TestGame::new("@").run_commands("help").lines() {
        let name = line.split(' ').next().unwrap();
        assert!(include_str!("../../docs/commands.md").contains(&format!("`{name}")), "{name}");
    }
}

/// The `read` function of a row type is its only schema, so this scans the source for the names passed to `fields`.
#[test]
fn every_field_is_documented() {
    let mut fields = Vec::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/content/definitions")).unwrap() {
        let code = fs::read_to_string(file.unwrap().path()).unwrap().replace(char::is_whitespace, "");
        for call in code.split("fields").skip(1).filter(|call| call.starts_with(['.', ','])) {
            let (prefix, rest) = call.split_once('"').unwrap_or_default();
            let name = rest.split('"').next().unwrap().to_owned();
            let is_first_value = prefix == "," || prefix.ends_with('(') && prefix.matches(['.', ';']).count() == 1;
            if is_first_value
                && !prefix.contains("is_in_directory")
                && name.chars().all(|character| character.is_ascii_lowercase() || character == '_')
            {
                fields.push(name);
            }
        }
    }
    assert!(fields.len() > 180, "{}", fields.len());
    let rules = include_str!("../../assets/rules.ron");
    fields.retain(|field| !REFERENCE.contains(&format!("`{field}`")) && !rules.contains(&format!(" {field}:")));
    assert_eq!(fields, [""; 0]);
}
