//! Designer tools: list and table patches, lint warnings, debug commands and the balance report.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
};

use deepwarden::{
    balance::{GameRunner, bot::BotStyle},
    console,
    content::Packs,
    game::{Game, GameSetup, RewindHistory},
    lint,
    simulation::GameState,
};
use serde_json::Value;
use tempfile::tempdir;

use crate::support::{TestGame, add_pack, build_command, load_base, run_cli, try_add_pack, write_file};

#[test]
fn add_appends_to_a_list_and_merges_an_entry_with_a_known_id() {
    let dialogue_row = r#"[(id: "keeper", like: "keeper", nodes: Add([(id: "START", choices: Add([(text: "New", goto: "n")])), (id: "n", says: "Yes")]))]"#;
    let (old, new) = (
        load_base(),
        add_pack(
            &load_base(),
            &[
                ("enemies/x.ron", r#"[(id: "goblin", like: "goblin", loot: Add([("chain", 7)]))]"#),
                ("dialogue/x.ron", dialogue_row),
            ],
        ),
    );
    let [old_counts, new_counts] = [&old, &new].map(|content| {
        let nodes = &content[content.dialogues.find("keeper").unwrap()].nodes;
        [content[content.creatures.find("goblin").unwrap()].loot.len(), nodes.len(), nodes[0].choices.len()]
    });
    assert_eq!(old_counts.map(|count| count + 1), new_counts);
    let diagnostics =
        try_add_pack(&old, &[("enemies/x.ron", r#"[(id: "x", name: "x", stats: (max_hp: 1), loot: Add([]))]"#)])
            .err()
            .unwrap();
    assert!(diagnostics.to_string().contains("no inherited list to append to"), "{diagnostics}");
    let diagnostics = try_add_pack(&old, &[("dialogue/x.ron", &dialogue_row.replace("START", "strat"))]).err().unwrap();
    assert!(
        diagnostics.to_string().contains(r#"`says` is missing; the inherited list has no id "strat""#),
        "{diagnostics}"
    );
}

#[test]
fn removed_row_is_absent_and_references_to_it_report_the_removal_location() {
    let remove_row = |id: &str| {
        try_add_pack(
            &add_pack(&load_base(), &[("enemies/x.ron", r#"[(id: "a", like: "rat"), (id: "b", like: "a")]"#)]),
            &[("enemies/x.ron", &format!("[(id: {id:?}, remove: true)]"))],
        )
    };
    let content = remove_row("a").ok().unwrap();
    assert!(content.creatures.get("a").is_none() && content.creatures.get("b").is_some());
    assert!(
        remove_row("rat")
            .err()
            .unwrap()
            .to_string()
            .contains("is referenced here but removed at pack/enemies/x.ron:1:2")
    );
    assert!(remove_row("rta").err().unwrap().to_string().contains("did you mean `rat`?"));
}

#[test]
fn a_pack_can_replace_the_campaign() {
    let content = add_pack(
        &load_base(),
        &[
            ("rules.ron", r#"(new_campaign: true, first_level: "only", home: None)"#),
            ("levels/x.ron", r#"[(id: "only", like: "mine_1", rooms: ["goal"], enemies: 0, set_pieces: 0, traps: 0)]"#),
            (
                "maps/x.ron",
                r#"[(id: "goal", drawing: ["x"], legend: [(mark: 'x')], events: [(id: "e", on: Near(7), at: 'x', results: [Win])])]"#,
            ),
            ("endings/x.ron", r#"[(id: "e", says: [(title: "Short", text: "Done.")])]"#),
        ],
    );
    assert_eq!((content.levels.keys().collect::<Vec<_>>(), content.quests.keys().count()), (vec!["arena", "only"], 0));
    assert_eq!(
        GameRunner::new(&content, BotStyle::Tactical, true)
            .play_game(GameSetup::with_defaults(&content, 1), None)
            .ending
            .as_deref(),
        Some("Short")
    );
}

#[test]
fn check_warns_about_valid_but_suspicious_content() {
    let directory = tempdir().unwrap();
    write_file(
        directory.path(),
        "enemies/x.ron",
        r#"[(id: "lost", like: "rat", depth: 40), (id: "meek", like: "rat", hit: 0), (id: "fine", like: "rat")]"#,
    );
    write_file(directory.path(), "items/x.ron", r#"[(id: "gem", name: "gem")]"#);
    write_file(directory.path(), "sprites/idle.png", crate::support::encode_png([0; 3]));
    let output = run_cli(&["check", "--json", "--pack", directory.path().to_str().unwrap()], "");
    let warnings = output.parse_json()[0]["warnings"].as_array().unwrap().clone();
    assert_eq!((output.exit_code, warnings.len(), &warnings[1]["column"]), (0, 4, &Value::from(40)));
    for (warning, expected) in warnings.iter().zip([
        "`lost` can never appear",
        "`meek` can never deal damage",
        "`gem` can never be found",
        "no row uses this sprite",
    ]) {
        assert!(
            warning["message"].as_str().unwrap().contains(expected) && warning["severity"] == "warning",
            "{warning}"
        );
    }
}

#[test]
fn check_watch_reports_after_each_file_change() {
    let directory = tempdir().unwrap();
    write_file(directory.path(), "items/x.ron", "[]");
    let mut child = build_command(&["check", "--watch", "--json", "--pack", directory.path().to_str().unwrap()])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut read_diagnostic_count =
        || lines.next().unwrap().unwrap().parse::<Value>().unwrap()["faults"].as_array().unwrap().len();
    let first = read_diagnostic_count();
    write_file(directory.path(), "items/x.ron", "[(id: 3)]");
    let second = read_diagnostic_count();
    write_file(directory.path(), "items/x.ron", "[ ]");
    let counts = [first, second, read_diagnostic_count()];
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(counts, [0, 1, 0]);
}

#[test]
fn new_pack_writes_a_valid_pack_and_never_overwrites_files() {
    let directory = tempdir().unwrap();
    let pack = directory.path().join("my pack").display().to_string();
    assert_eq!(run_cli(&["new-pack", &pack], "").exit_code, 0);
    assert!(
        run_cli(&["console", "--pack", &pack, "--map", "arena"], "give hound_whistle\ncast whistle")
            .stdout
            .contains("pit hound appears")
    );
    write_file(pack.as_ref(), "items/whistle.ron", "// mine");
    assert_eq!(run_cli(&["new-pack", &pack], "").exit_code, 1);
    assert_eq!(fs::read_to_string(format!("{pack}/items/whistle.ron")).unwrap(), "// mine");
}

#[test]
fn the_example_packs_load_without_a_warning_and_the_bot_can_play_them() {
    for pack in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/packs")).unwrap() {
        let content = Packs { base: None, overlays: vec![pack.unwrap().path()] }.load_content().unwrap();
        assert_eq!(lint::collect_warnings(&content), []);
        let mut runner = GameRunner::new(&content, BotStyle::Tactical, false);
        for seed in 0..3 {
            assert_eq!(runner.play_game(GameSetup::with_defaults(&content, seed), None).failure, None);
        }
    }
}

#[test]
fn rewind_returns_to_the_start_of_the_fight_with_current_content_even_after_death() {
    let mut game = TestGame::new("@..........r");
    game.world.init_resource::<RewindHistory>();
    assert!(game.try_commands("wait; rewind").unwrap_err().contains("no fight"));
    game.run_commands("travel 4 0");
    let start = game.get_position('@');
    game.run_commands("move e; wait; wait; wait; wait; wait; wait; move e; hurt 999");
    game.apply_pack(&[("enemies/x.ron", r#"[(id: "r", like: "r", stats: (max_hp: 30))]"#)]);
    game.run_commands("rewind");
    assert_eq!((game.get_position('@'), game.get_hp('@'), game.get_hp('r')), (start, 100, 30));
    game.run_commands("move w; move w; rewind 1");
    assert_eq!(game.get_position('@').0, start.0 - 1);
}

#[test]
fn a_replay_with_a_rewind_in_it_verifies() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("r.jsonl").display().to_string();
    assert!(
        run_cli(&["console", "--map", "arena", "--record", &file], "spawn rat 11 10\nmove e\nrewind\nmove e")
            .stdout
            .contains("Back to turn 0.")
    );
    assert_eq!(run_cli(&["replay", "--verify", &file], "").exit_code, 0);
}

#[test]
fn inspecting_revealing_and_rebuilding_work_and_mark_the_game_as_practice_as_playing_does_not() {
    for (commands, expected, is_practice) in [
        ("look; sheet; wait; map", "@#", false),
        (
            "inspect 2 0",
            "creature `s`\npack/enemies/test.ron:2:13 (pack pack)\n(id: \"s\", like: \"r\", name: \"sleeper\", mood: Sleep)\nid 2, Enemy, 20/20 health",
            true,
        ),
        ("reveal; map", "@#..", true),
        ("rebuild; look", "stage", true),
    ] {
        let mut game = TestGame::new("@#s.");
        let output = game.run_commands(commands);
        assert!(output.contains(expected) && game.world.resource::<GameState>().is_practice == is_practice, "{output}");
    }
    let mut game = TestGame::new("@");
    game.run_commands("goto 1");
    game.apply_pack(&[("levels/x.ron", r#"[(id: "mine_1", like: "mine_1", size: (40, 20))]"#)]);
    game.run_commands("rebuild");
    assert_eq!(game.world.read_game(|reader| reader.level.tiles.size()), (40, 20));
}

#[test]
fn commands_ids_and_words_are_completed() {
    let content = load_base();
    for (line, expected) in [
        ("rew", &["rewind"][..]),
        ("spawn WOL", &["wolf", "wolf_leader"]),
        ("order 2 ho", &["hold"]),
        ("travel d", &["down"]),
        ("wait x", &[]),
    ] {
        assert_eq!(console::list_completions(&content, line), expected, "{line}");
    }
}

#[test]
fn report_distinguishes_a_change_from_noise_and_escapes_names() {
    let directory = tempdir().unwrap();
    let name = r#"<script>alert(\"x\")</script>"#;
    write_file(
        directory.path(),
        "hard/classes/x.ron",
        format!(r#"[(id: "mage", like: "mage", name: "{name}", growth: (max_hp: 0), stats: (max_hp: 1, speed: 1))]"#),
    );
    let [pack, output_path] = ["hard", "out.html"].map(|name| directory.path().join(name).display().to_string());
    let output = run_cli(
        &[
            "report",
            "--pack",
            &pack,
            "--against",
            directory.path().join("hard/classes/..").to_str().unwrap(),
            "--games",
            "2",
            "--out",
            &output_path,
            "--json",
        ],
        "",
    );
    assert!(
        output.parse_json()[0]["comparison"]["wins"]
            .as_array()
            .unwrap()
            .iter()
            .all(|row| row["noise"] == true && row["change"]["value"] == 0.0)
    );
    let page = fs::read_to_string(&output_path).unwrap();
    assert!(
        page.contains("&lt;script&gt;alert(&quot;x&quot;)")
            && !page.contains("<script")
            && page.matches("<svg").count() == 2
    );
    assert!(!page.contains("src=") && !page.contains("href="));

    let output = run_cli(&["report", "--against", &pack, "--games", "24", "--out", &output_path, "--json"], "");
    let is_noise = |class: &str| {
        output.parse_json()[0]["comparison"]["wins"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["what"] == class)
            .unwrap()["noise"]
            .clone()
    };
    assert_eq!([is_noise("mage"), is_noise("ranger")], [false, true]);

    fs::write(&output_path, "my notes").unwrap();
    assert_eq!(
        (run_cli(&["report", "--out", &output_path], "").exit_code, fs::read_to_string(&output_path).unwrap()),
        (1, "my notes".into())
    );
}

#[test]
fn common_beginner_mistakes_get_specific_diagnostics() {
    for (path, text, expected) in [
        ("enemies/x.ron.txt", "[]", "remove `.txt`"),
        ("enemies/x.ron", "# rats\n[]", "a comment starts with `//`"),
        ("enemies/x.ron", r#"[(id: "x", like: "rat", ]"#, "is a `)` missing"),
        ("enemies/x.ron", r#"[(id: "x", like: "rat", damage: 1d6)]"#, "dice go in double quotes"),
        ("enemies/x.ron", r#"[(id: "x", like: "rat", speed: 3)]"#, "belongs inside `stats`"),
        ("enemies/x.ron", r#"[(id: "x", like: "rat", on_hit: Effect("burn"))]"#, r#"`[Effect("burn")]`"#),
        ("enemies/x.ron", r#"[(id: "x", like: "rat", on_hit: [Mana(2)])]"#, "belongs in `checks`"),
        ("monsters/x.ron", "[]", "`enemies`, "),
        (
            "levels/x.ron",
            r#"[(id: "x", like: "mine_1")]"#,
            "pack/levels/x.ron:1:2: error: the levels `mine_1` and `x` both",
        ),
    ] {
        let diagnostics = try_add_pack(&load_base(), &[(path, text)]).err().expect(text).to_string();
        assert!(diagnostics.contains(expected), "{diagnostics}");
    }
}

#[test]
fn base_pack_can_be_exported_and_check_lists_replaced_rows() {
    let directory = tempdir().unwrap();
    let pack = directory.path().display().to_string();
    assert_eq!(run_cli(&["new-pack", "--base", &pack], "").exit_code, 0);
    let output = run_cli(&["check", &pack], "");
    assert!(
        output.exit_code == 0 && output.stdout.contains("note: this replaces the map `village` whole"),
        "{}",
        output.stderr
    );
}

#[test]
fn level_can_list_its_own_enemies_and_a_prefab_edit_is_summarized() {
    let mut game = TestGame::with_pack(
        &[("levels/x.ron", r#"[(id: "mine_1", like: "mine_1", kinds: ["s"], enemies: 7, set_pieces: 0)]"#)],
        "@",
    );
    game.run_commands("goto 1");
    assert_eq!(game.list_positions("s").len(), 7);
    let edit = r#"[(id: "oras_landing", like: "oras_landing", drawing: [".o."], events: Add([(id: "new", on: Enter, results: [])]))]"#;
    let changes = deepwarden::content::diff_content(&load_base(), &add_pack(&load_base(), &[("maps/x.ron", edit)]));
    assert_eq!(changes[0].description, "oras_landing: redrawn, new `new` in events");
}
