//! The text of content diagnostics and file errors.

use std::{fs, sync::mpsc};

use deepwarden::{
    game::Game,
    persistence::{Autosave, FileLock, Save},
};
use tempfile::tempdir;

use crate::{
    saves::create_invalid_saves,
    support::{TestGame, load_base, run_cli, run_console, try_add_pack},
};

#[test]
fn invalid_ability_rows_are_rejected() {
    for (fields, expected) in [
        ("checks: [Range(3)], results: []", "`LineOfFire` require a `target`"),
        ("target: Area, results: []", "requires a `radius`"),
        ("target: Enemy, results: [MoveThere]", "`MoveThere` requires"),
        (r#"results: [Cast("x")]"#, "recursively invokes this ability"),
        (
            r#"results: [OnSelf([Cast("y")])]), (id: "y", name: "Y", results: [Cast("x")]"#,
            "recursively invokes this ability",
        ),
        ("results: [Damge(1)]", "did you mean `Damage`?"),
        ("results: [Push]", "too few arguments for `Push(tiles)`"),
        ("results: [Push(1, 2)]", "too many arguments"),
        (r#"checks: [Wielding("bwo")], results: []"#, "did you mean `bow`?"),
        ("results: [OnSelf((checks: [Cooldown(2)], results: []))]", "only an ability"),
    ] {
        let error =
            try_add_pack(&load_base(), &[("abilities/x.ron", &format!(r#"[(id: "x", name: "X", {fields})]"#))]).err();
        assert!(
            error.as_ref().is_some_and(|diagnostics| diagnostics.to_string().contains(expected)),
            "{fields}: {error:?}"
        );
    }
}

#[test]
fn check_reports_each_story_diagnostic_at_its_line() {
    let format_prefab = |drawing: &str, fields: &str| format!("[(id: \"m\",\ndrawing: [\n{drawing}],\n{fields})]");
    let format_dialogue = |node: &str| format!("[(id: \"d\", nodes: [\n(id: \"start\", says: \"Hi\"),\n{node}])]");
    let closed_room = "\"#.#\",\n\"#C#\",\n\"#i#\",\n\"###\"";
    for (directory, text, line, expected) in [
        ("maps", format_prefab("\"..\",\n\"...\",\n\"...\"", ""), 3, "this line of `drawing` has 2 characters, but the other lines have 3"),
        ("maps", format_prefab("\"..\",\n\".x\"", ""), 4, "the mark 'x' is not in the legend"),
        ("maps", format_prefab("\"..\"", "events: [\n(id: \"e\", on: Step, at: (2, 0), results: [])]"), 5, "`at` must be a position from (0, 0) to (1, 0), found `(2, 0)`"),
        ("maps", format_prefab("\"..\"", "events: [\n(id: \"e\", on: Enter, results: [At('z', [])])]"), 5, "`drawing` has no mark 'z'"),
        ("maps", format_prefab("\"..\"", "events: [\n(id: \"e\", on: Enter, after: \"f\", results: [])]"), 5, "unknown `after` target `f`"),
        ("maps", format_prefab("\"@#.\",\n\"##>\"", ""), 4, "unreachable goal: no path leads to the '>'"),
        ("maps", format_prefab(closed_room, "legend: [(mark: 'C', tile: \"locked_door\"), (mark: 'i', item: \"clock\")]"), 5, "unreachable goal"),
        (
            "maps",
            format_prefab(closed_room, "legend: [(mark: 'C', tile: \"cracked_wall\"), (mark: 'i', item: \"chain\")], events: [(id: \"e\", on: Use(\"chain\"), at: 'C', results: [At('C', [Ground])])]"),
            5,
            "no path leads to the 'i'",
        ),
        ("dialogue", format_dialogue("(id: \"b\", says: \"Ho\", goto: \"strat\")"), 3, "unknown `goto` target `strat`; did you mean `start`?"),
        ("maps", format_prefab("\"#####\",\n\"#< .#\",\n\"#####\"", "depth: 1"), 3, "needs a walkable tile on its edge"),
("items", "[\n(id: \"i\", name: \"i\", read: (checks: [Gold(3), Gold(3)], results: []))]".into(), 2, "`checks` has two `Gold` costs (3 and 3); replace them with `Gold(6)`"),
("dialogue", format_dialogue("(id: \"b\", says: \"Ho\")"), 3, "no `goto` leads"),
        ("dialogue", format_dialogue("(id: \"b\", says: \"Ho\", choices: [(text: \"a\", test: (\"charisma\", 0))])"), 3, "`test` requires `once`"),
        ("dialogue", format_dialogue("(id: \"b\", says: \"Ho\", choices: [(text: \"a\", results: [Bring('a')])])"), 3, "a map location is only valid inside a map"),
        ("quests", "[(id: \"q\", name: \"q\", stages: [\n(text: \"a\", when: [Not(Flag(\"siezed\"))])])]".into(), 2, "read and never set: unknown flag `siezed`; did you mean `seized`?"),
        ("items", "[(id: \"orb\", name: \"orb\", needed: true),\n(id: \"i\", name: \"i\", read: (checks: [Carries(\"orb\")], results: []))]".into(), 2, "`orb` is required, but no row provides it"),
    ] {
        let diagnostics = try_add_pack(&load_base(), &[(&format!("{directory}/x.ron"), &text)]).err().expect(&text);
        assert!(diagnostics.0[0].location.line == line && diagnostics.0[0].message.contains(expected), "{diagnostics}");
    }
}

#[test]
fn removed_row_in_use_is_named_with_its_former_location() {
    let mut game = TestGame::with_pack(&[("enemies/x.ron", "[\n (id: \"q\", like: \"s\")]")], "@#q");
    let message = game.world.reload_content(TestGame::load_content()).unwrap_err().to_string();
    assert!(message.contains("x.ron:2:2: error: the creature `q` was removed"), "{message}");
}

#[test]
fn a_save_that_cannot_open_names_the_cause() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("save.json").display().to_string();
    let causes = [
        "the level `stage`, which no loaded pack has; it was saved with the pack `pack`, which is not loaded",
        "truncated",
        "newer version",
        "is not a deepwarden save",
    ];
    for (text, cause) in create_invalid_saves().into_iter().zip(causes) {
        fs::write(&file, text).unwrap();
        let stderr = run_cli(&["console", "--load", &file], "wait").stderr;
        assert!(stderr.contains(cause), "{stderr}");
    }
}

#[test]
fn failed_autosave_names_the_operation() {
    let directory = tempdir().unwrap();
    let path = directory.path().join("save.json");
    fs::create_dir(&path).unwrap();
    let (sender, results) = mpsc::channel();
    let autosave = Autosave::start(path, None, move |result| sender.send(result).unwrap());
    autosave.request_write(Save::capture(&mut TestGame::new("@").world));
    assert!(results.recv().unwrap().unwrap_err().to_string().contains("could not save"));
}

#[cfg(unix)]
#[test]
fn save_to_a_full_disk_names_the_operation() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("save.json").display().to_string();
    run_console(&[], &format!("save {file}"));
    let stdout = crate::saves::save_to_full_disk(&file, &[]);
    assert!(stdout.contains("could not save"), "{stdout}");
}

#[test]
fn locked_save_is_reported_as_open_in_another_window() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("save.json").display().to_string();
    run_console(&[], &format!("save {file}"));
    let _lock = FileLock::acquire(file.as_ref()).unwrap();
    assert!(FileLock::acquire(file.as_ref()).err().unwrap().to_string().contains("open in another window"));
    let stderr = run_cli(&["console", "--load", &file], "wait").stderr;
    assert!(stderr.contains("open in another window"), "{stderr}");
}
