//! Replay recording, playback and verification.

use std::{fs, path::Path};

use deepwarden::{
    balance::bot::Bot,
    game::{self, Game},
    persistence::{Playback, Recorder, ReplayError},
};
use tempfile::tempdir;

use crate::support::{TestGame, add_pack, get_format_1_path, load_base, new_game, run_cli, run_console, step_bot};

#[test]
fn replay_embeds_its_content_and_every_reload() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("game.jsonl");
    let mut game = TestGame::new("@...r");
    game.wait_turns(2);
    Recorder::start_recording(&mut game.world, &file).unwrap();
    game.run_commands("give chain; equip chain; wait");
    assert!(game.try_commands("move w").is_err());
    game.world
        .reload_content(add_pack(
            &TestGame::load_content(),
            &[("enemies/x.ron", r#"[(id: "r", like: "r", damage: "3d6"), (id: "a", like: "r")]"#)],
        ))
        .unwrap();
    game.run_commands("wait; wait; spawn a 4 0; hurt 99 2; wait");

    let (mut playback, start) = Playback::open(&file).unwrap();
    let mut world = game::create_headless_world(start.content.clone());
    world.restore_snapshot(start);
    while playback.step(&mut world).unwrap() {}
    assert_eq!((world.capture_snapshot().compute_hash(), playback.command_count), (game.get_hash(), 8));
}

#[test]
fn verify_passes_a_console_game_and_names_the_first_turn_that_differs() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("game.jsonl").display().to_string();
    let game_output =
        run_console(&["--seed", "0", "--map", "arena", "--record", &file], "wait; wait; move e; sheet; wait; wait");
    let output = run_cli(&["replay", &file, "--verify", "--json"], "");
    assert_eq!((output.exit_code, &output.parse_json()[0]["hash"]), (0, &game_output[5]["hash"]));

    let recorded = fs::read_to_string(&file).unwrap();
    fs::write(&file, recorded.replace(r#"{"Move":"East"}"#, r#"{"Move":"West"}"#)).unwrap();
    let output = run_cli(&["replay", &file, "--verify"], "");
    assert!(output.exit_code == 1 && output.stderr.contains("differs at turn 3"), "{}", output.stderr);

    fs::write(&file, &recorded[..recorded.len() - 9]).unwrap();
    let output = run_cli(&["replay", &file, "--verify"], "");
    assert!(output.exit_code == 1 && output.stderr.contains("truncated"), "{}", output.stderr);
}

#[test]
fn a_bots_replay_verifies_and_is_not_a_save() {
    let directory = tempdir().unwrap();
    let game_output = run_cli(
        &["bot", "--games", "1", "--class", "mage", "--json", "--record", directory.path().to_str().unwrap()],
        "",
    );
    let file = directory.path().join("mage-1.jsonl").display().to_string();
    assert_eq!(
        run_cli(&["replay", &file, "--verify", "--json"], "").parse_json()[0]["hash"],
        game_output.parse_json()[0]["hash"]
    );
    assert!(
        run_cli(&["console", "--load", &file], "")
            .stderr
            .contains("this is a deepwarden replay, not a deepwarden save")
    );
}

/// Plays the replay at `path`, skipping to the next keyframe after each desync.
/// Returns the final state hash and the turns of those keyframes.
fn play_skipping_differences(path: &Path) -> (u64, Vec<u64>) {
    let (mut playback, start) = Playback::open(path).unwrap();
    let (mut world, mut skipped_turns) = (game::create_headless_world(start.content.clone()), Vec::new());
    world.restore_snapshot(start);
    loop {
        match playback.step(&mut world) {
            Ok(true) => {}
            Ok(false) => return (world.capture_snapshot().compute_hash(), skipped_turns),
            Err(ReplayError::Desync { .. }) => {
                assert!(playback.skip_to_keyframe(&mut world).unwrap());
                skipped_turns.push(world.capture_snapshot().get_game_state().get_turn());
            }
            Err(error) => panic!("{error}"),
        }
    }
}

#[test]
fn later_release_plays_the_whole_replay_by_resuming_from_keyframes() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("game.jsonl");
    let (mut world, mut bot) = (new_game(&load_base(), "mage", 4), Bot::default());
    Recorder::start_recording(&mut world, &file).unwrap();
    while step_bot(&mut world, &mut bot) {}
    let (recorded, last_hash) = (fs::read_to_string(&file).unwrap(), world.capture_snapshot().compute_hash());
    let longest_gap = recorded.split("{\"keyframe\"").map(|part| part.matches("{\"do\"").count()).max();
    assert!(recorded.lines().next().unwrap().contains(env!("CARGO_PKG_VERSION")) && longest_gap <= Some(250));

    // A release with a different state format computes different hashes, so it verifies the replay by its traces.
    let older_replay = recorded.replacen(env!("CARGO_PKG_VERSION"), "0.1.5", 1).replace("\"hash\":\"", "\"hash\":\"0");
    fs::write(&file, &older_replay).unwrap();
    assert_eq!(play_skipping_differences(&file), (last_hash, vec![]));

    // Simulate a rules change with a different `base_accuracy`, and add a command that this release cannot parse.
    fs::write(
        &file,
        older_replay.replace("base_accuracy: 75", "base_accuracy: 40").replacen("\"Stairs\"", "\"Ladder\"", 1),
    )
    .unwrap();
    let (hash, skipped_turns) = play_skipping_differences(&file);
    assert!(hash == last_hash && skipped_turns.len() > 5 && skipped_turns.is_sorted(), "{skipped_turns:?}");
    let output = run_cli(&["replay", file.to_str().unwrap(), "--verify"], "");
    assert!(output.exit_code == 1 && output.stderr.contains("Deepwarden 0.1.5"), "{}", output.stderr);
}

#[test]
fn a_replay_that_is_cut_at_any_line_end_is_reported_as_unfinished() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("game.jsonl").display().to_string();
    run_console(&["--map", "arena", "--record", &file], "wait; move e");
    let recorded = fs::read_to_string(&file).unwrap();
    for (end, _) in recorded.trim_end().match_indices('\n') {
        fs::write(&file, &recorded[..=end]).unwrap();
        let output = run_cli(&["replay", &file, "--verify"], "");
        assert!(output.exit_code == 1 && output.stderr.contains("incomplete"), "{}", output.stderr);
    }
}

#[test]
fn continuing_stores_unchanged_content_once_and_drops_only_a_partial_line() {
    let directory = tempdir().unwrap();
    let (file, mut game) = (directory.path().join("game.jsonl"), TestGame::new("@...r"));
    Recorder::resume_recording(&mut game.world, &file).unwrap();
    game.wait_turns(2);
    let recorded = fs::read_to_string(&file).unwrap();
    let complete_lines = recorded.strip_suffix("\"end\"\n").unwrap();
    fs::write(&file, format!("{complete_lines}{{\"do\":")).unwrap();
    for _ in 0..3 {
        Recorder::resume_recording(&mut game.world, &file).unwrap();
        game.wait_turns(1);
    }
    let continued = fs::read_to_string(&file).unwrap();
    assert!(continued.starts_with(complete_lines) && continued.len() < recorded.len() + 10_000);
    assert_eq!(play_skipping_differences(&file), (game.get_hash(), vec![]));
}

#[test]
fn replay_that_cannot_be_resumed_is_not_modified() {
    let directory = tempdir().unwrap();
    let (file, mut game) = (directory.path().join("game.jsonl"), TestGame::new("@"));
    Recorder::start_recording(&mut game.world, &file).unwrap();
    let corrupted = fs::read_to_string(&file).unwrap().replace("{\"check\"", "{\"chuck\"");
    fs::write(&file, &corrupted).unwrap();
    assert!(Recorder::resume_recording(&mut game.world, &file).unwrap_err().reason.contains("line 4"));
    assert_eq!(fs::read_to_string(&file).unwrap(), corrupted);
}

#[test]
fn recording_of_format_1_resumes_in_a_copy_of_its_replay() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("game.jsonl");
    let stored = fs::read_to_string(get_format_1_path("replays/mage-3.jsonl")).unwrap();
    let stored: String = stored.split_inclusive('\n').take(40).collect();
    fs::write(&file, &stored).unwrap();
    let mut game = TestGame::new_barbarian();
    for _ in 0..2 {
        Recorder::resume_recording(&mut game.world, &file).unwrap();
        game.wait_turns(1);
    }
    let successor = game.world.resource::<Recorder>().get_path().to_owned();
    assert_eq!(fs::read_to_string(&file).unwrap(), stored);
    assert!(fs::read_to_string(&successor).unwrap().contains(stored.split_once('\n').unwrap().1));
    assert_eq!(play_skipping_differences(&successor).0, game.get_hash());
}
