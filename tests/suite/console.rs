//! The stdin and stdout protocol of the console.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{build_command, run_cli, run_console, write_file};

const ARENA: &[&str] = &["--map", "arena", "--seed", "1"];

#[test]
fn arena_is_an_empty_lit_floor_with_an_unequipped_barbarian_in_the_center() {
    let replies = run_console(ARENA, "map; spawn golem 0 20; spawn rat 21 0");
    let hero = &replies[0]["hero"];
    assert_eq!(
        json!([hero["id"], hero["kind"], hero["x"], hero["y"], hero["equipment"], hero["inventory"]]),
        json!([1, "barbarian", 10, 10, {}, {}])
    );
    assert_eq!(replies[0]["rows"].as_array().unwrap().len(), 21);
    assert_eq!(
        json!([replies[0]["creatures"], replies[1]["creatures"][0]["kind"], replies[2]["ok"]]),
        json!([[], "golem", false])
    );
}

#[test]
fn a_reply_has_every_stat_and_sheet_and_odds_add_theirs() {
    let replies = run_console(
        ARENA,
        "give chain; equip chain; give ring_strength; equip ring_strength; buff rage; spawn golem 11 10; sheet; odds 2",
    );
    let [.., sheet, odds] = &replies[..] else { panic!("expected at least 2 replies, found {}", replies.len()) };
    let expected = json!({"hp": 48, "max_hp": 48, "mana": 0, "max_mana": 0, "strength": 12, "agility": 4, "defense": 5,
        "speed": 10, "accuracy": 83, "evasion": 3, "crit": 5, "xp": 0, "effects": ["rage"]});
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&sheet["hero"][key], value, "{key}");
        assert!(!sheet["creatures"][0][key].is_null(), "{key}");
    }
    assert_eq!(sheet["layers"]["strength"], json!({"base": 7, "equipment": 2, "effects": 3}));
    assert_eq!((&sheet["turn"], &sheet["hash"]), (&json!(2), &odds["hash"]));
    assert!(
        ["hit", "mean_damage"].iter().all(|key| odds["odds"][key].as_f64() > Some(0.0)) && odds["odds"]["kill"] == 0.0
    );
}

#[test]
fn each_command_outputs_one_line_and_a_rejected_one_changes_nothing() {
    let long_command = "x".repeat(100_000);
    let invalid_commands = [
        "mvoe e",
        "move up",
        "move",
        "wait 3",
        "give chian",
        "hurt -1",
        "sheet 99",
        "spawn rat 10 10",
        "goto 77",
        &long_command,
    ];
    let replies = run_console(ARENA, &format!("sheet;; # a note;  ;{}; MOVE NE", invalid_commands.join(";")));
    assert_eq!(replies.len(), invalid_commands.len() + 2);
    for reply in &replies[1..=invalid_commands.len()] {
        assert!(reply["ok"] == false && reply["error"].is_string() && reply["hash"] == replies[0]["hash"], "{reply}");
    }
    assert_eq!(replies[1]["error"], "unknown command `mvoe`; did you mean `move`?");
    assert_eq!(replies[5]["error"], "unknown item `chian`; did you mean `chain`?");
    assert_eq!(json!([replies[11]["hero"]["x"], replies[11]["hero"]["y"]]), json!([11, 9]));
}

#[test]
fn script_output_is_independent_of_encoding_and_line_endings() {
    let args = [&["console", "--json"], ARENA].concat();
    let expected = run_cli(&args, "move e\nwait\n").stdout;
    let utf16: Vec<u8> = "\u{feff}move e\r\nwait\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for script in [
        b"\xef\xbb\xbfmove e\r\nwait".to_vec(),
        b"\t move  E \n# caf\xe9\nwait\n".to_vec(),
        b"move e\rwait\r".to_vec(),
        utf16,
    ] {
        assert_eq!(run_cli(&args, script).stdout, expected);
    }
}

#[test]
fn console_responds_immediately_and_reads_content_only_on_reload() {
    let pack = tempdir().unwrap();
    let args = [&["console", "--json", "--pack", pack.path().to_str().unwrap()], ARENA].concat();
    let mut child = build_command(&args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut send_command = |line: &str| {
        writeln!(input, "{line}").unwrap();
        lines.next().unwrap().unwrap().parse::<Value>().unwrap()
    };
    assert_eq!(send_command("x")["ok"], false);
    send_command("spawn goblin 0 0");
    write_file(pack.path(), "enemies/x.ron", r#"[(id: "goblin", like: "goblin", stats: (max_hp: 30))]"#);
    assert_eq!(send_command("sheet")["creatures"][0]["max_hp"], 16);
    assert!(
        send_command("reload")["messages"][0]
            .as_str()
            .unwrap()
            .starts_with("goblin spearman: max_hp 16 -> 30. You win ")
    );
    write_file(pack.path(), "enemies/x.ron", "[(id: ");
    let error_reply = send_command("reload");
    assert!(error_reply["error"].as_str().unwrap().contains("x.ron:1:") && error_reply["creatures"][0]["max_hp"] == 30);
    write_file(pack.path(), "enemies/x.ron", "");
    assert_eq!(send_command("reload")["creatures"][0]["max_hp"], 30);
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn console_without_json_prints_plain_text_and_writes_no_file() {
    let data_directory = tempdir().unwrap();
    let output = run_cli(
        &[&["console", "--data-dir", data_directory.path().to_str().unwrap()], ARENA].concat(),
        "give bow\nmove n\n",
    );
    assert!(output.stdout.ends_with("You take the bow.\nTurn 1: at 10,9 with 48/48 health.\n"), "{}", output.stdout);
    assert_eq!(std::fs::read_dir(data_directory.path()).unwrap().count(), 0);
}
