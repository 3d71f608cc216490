//! Saves contain the complete game state, and no operation loses one.

use std::{collections::BTreeSet, fs, sync::mpsc};

use bevy::prelude::*;
use deepwarden::{
    balance::bot::Bot,
    content::{Content, Stat},
    game::{self, Game},
    persistence::{Autosave, DataDirectory, FileLock, Save},
    simulation::{AiState, CreatureBundle, Identity, Player},
};
use tempfile::tempdir;

use crate::support::{TestGame, add_pack, list_files, load_base, new_game, run_cli, run_console, step_bot, write_file};

fn round_trip_save(world: &mut World, content: Content) -> World {
    let mut loaded_world = game::create_headless_world(content.clone());
    loaded_world.restore_snapshot(Save::parse(&Save::capture(world).to_text(), content).unwrap().snapshot);
    loaded_world
}

#[test]
fn saving_and_loading_after_every_action_does_not_change_the_game() {
    let content = load_base();
    for (class, seed) in [("barbarian", 0), ("ranger", u64::MAX), ("mage", 3)] {
        let (mut reference_world, mut saved) = (new_game(&content, class, seed), new_game(&content, class, seed));
        let (mut reference_bot, mut saved_bot) = (Bot::default(), Bot::default());
        while step_bot(&mut reference_world, &mut reference_bot) {
            assert!(step_bot(&mut saved, &mut saved_bot));
            assert_eq!(saved.take_events(), reference_world.take_events());
            // Load into a new `World`, so that state missing from the save is lost.
            saved = round_trip_save(&mut saved, content.clone());
            assert_eq!(
                saved.read_game(|reader| reader.state.tick),
                reference_world.read_game(|reader| reader.state.tick)
            );
        }
        assert_eq!(saved.capture_snapshot().compute_hash(), reference_world.capture_snapshot().compute_hash());
        assert!(saved.read_game(|reader| reader.state.seed == seed && reader.state.max_depth > 1));
    }
}

#[test]
fn every_component_on_a_creature_is_in_the_saved_bundle() {
    let (mut world, mut bot) = (new_game(&load_base(), "mage", 1), Bot::default());
    let saved: BTreeSet<_> =
        world.register_bundle::<CreatureBundle>().contributed_components().iter().copied().collect();
    // The marker follows from the saved `AiState`.
    let player_marker = world.register_component::<Player>();
    while step_bot(&mut world, &mut bot) {
        for creature in world.query_filtered::<EntityRef, With<Identity>>().iter(&world) {
            let components = creature.archetype().components().iter().copied().filter(|&id| id != player_marker);
            assert_eq!(components.collect::<BTreeSet<_>>(), saved);
            assert_eq!(creature.contains::<Player>(), creature.get::<AiState>().unwrap().is_player_controlled());
        }
    }
}

#[test]
fn save_made_with_other_stats_loads_with_the_current_content() {
    let mut game = TestGame::new("@#s");
    let current_content = add_pack(
        &TestGame::load_content(),
        &[("enemies/x.ron", r#"[(id: "s", like: "s", stats: (max_hp: 8)), (id: "a", like: "s")]"#)],
    );
    game.world = round_trip_save(&mut game.world, current_content);
    assert_eq!((game.get_hp('s'), game.get_stat('s', Stat::MaxHp)), (8, 8));
}

#[test]
fn the_console_saves_and_loads() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("my game.json").display().to_string();
    let seed = u64::MAX.to_string();
    let first = run_console(&["--seed", &seed], &format!("explore; goto 2; explore; save {file}; explore; wait"));
    let second = run_console(&["--load", &file], "explore; wait");
    assert_eq!(first[3]["ok"], true);
    assert_eq!((&second[..], second[0]["seed"].as_u64()), (&first[4..], Some(u64::MAX)));
}

/// Returns the text of saves that have a missing pack, are truncated, have a newer version and are not JSON.
pub fn create_invalid_saves() -> [String; 4] {
    let valid_save = Save::capture(&mut TestGame::new("@").world).to_text();
    [
        valid_save.clone(),
        valid_save[..valid_save.len() / 2].to_owned(),
        valid_save.replace("\"version\":2", "\"version\":3"),
        "dear diary".to_owned(),
    ]
}

#[test]
fn a_save_that_cannot_open_is_reported_and_never_overwritten() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("save.json").display().to_string();
    for text in create_invalid_saves() {
        fs::write(&file, &text).unwrap();
        let output = run_cli(&["console", "--load", &file], "wait");
        assert!(output.exit_code == 1 && output.stderr.contains(&file), "{}", output.stderr);
        assert_eq!(run_console(&[], &format!("save {file}"))[0]["ok"], false);
        assert_eq!(run_cli(&["console", "--record", &file], "wait").exit_code, 1);
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}

#[test]
fn autosave_writes_the_last_state_before_it_ends() {
    let directory = tempdir().unwrap();
    let path = DataDirectory::new(Some(directory.path().into())).create_save_path("test");
    let mut game = TestGame::new("@.w");
    let autosave = Autosave::start(path.clone(), None, |result| result.unwrap());
    for _ in 0..10 {
        game.wait_turns(1);
        autosave.request_write(Save::capture(&mut game.world));
    }
    drop(autosave);
    assert_eq!(Save::load(&path, TestGame::load_content()).unwrap().snapshot.compute_hash(), game.get_hash());
}

#[test]
fn failed_autosave_is_reported_and_retried() {
    let directory = tempdir().unwrap();
    let path = directory.path().join("save.json");
    fs::create_dir(&path).unwrap();
    let (sender, results) = mpsc::channel();
    let autosave = Autosave::start(path.clone(), None, move |result| sender.send(result).unwrap());
    autosave.request_write(Save::capture(&mut TestGame::new("@").world));
    assert!(results.recv().unwrap().is_err());
    fs::remove_dir(&path).unwrap();
    while results.recv().unwrap().is_err() {}
    assert!(Save::load(&path, TestGame::load_content()).is_ok());
}

#[test]
fn one_save_has_one_writer() {
    let directory = tempdir().unwrap();
    let path = directory.path().join("save.json");
    let lock = FileLock::acquire(&path).unwrap();
    assert!(FileLock::acquire(&path).is_err());
    drop(lock);
    crate::support::wait_until("the lock is released", || FileLock::acquire(&path).is_ok());
}

/// Loads `file`, waits and saves it again, with a file size limit that makes the write fail after partial output.
#[cfg(unix)]
pub fn save_to_full_disk(file: &str, console_flags: &[&str]) -> String {
    let script = r#"trap '' XFSZ; ulimit -f 1; printf 'wait\nsave %s\n' "$1" | "$0" console --load "$@""#;
    let mut command = std::process::Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_deepwarden"), file]).args(console_flags);
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_reported_and_the_old_save_is_kept() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("save.json").display().to_string();
    run_console(&[], &format!("save {file}"));
    let before = fs::read(&file).unwrap();
    let stdout = save_to_full_disk(&file, &["--json"]);
    let statuses: Vec<_> =
        stdout.lines().map(|line| line.parse::<serde_json::Value>().unwrap()["ok"].as_bool()).collect();
    assert_eq!(statuses, [Some(true), Some(false)], "{stdout}");
    assert_eq!(fs::read(&file).unwrap(), before);
}

#[test]
fn process_kill_during_a_write_leaves_a_loadable_save() {
    use std::{io::Write, process::Stdio};
    let directory = tempdir().unwrap();
    for round in 0..12 {
        let file = directory.path().join(format!("{round}.json"));
        let mut child =
            crate::support::build_command(&["console"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let commands = format!("heal\nsave {}\n", file.display()).repeat(300);
        child.stdin.as_ref().unwrap().write_all(commands.as_bytes()).unwrap();
        crate::support::wait_until("the save file exists", || file.exists());
        std::thread::sleep(std::time::Duration::from_micros(round * 731));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(Save::load(&file, load_base()).is_ok());
        let path = file.to_str().unwrap();
        assert_eq!(run_console(&["--load", path], &format!("save {path}"))[0]["ok"], true);
        assert_eq!(list_files(directory.path()).len() as u64, round + 1, "saving removes stale temporary files");
    }
}

#[test]
fn stale_temporary_files_are_removed_from_the_data_directory_unless_their_save_is_locked() {
    let directory = tempdir().unwrap();
    for name in [".a.json.deepwarden-lock", ".a.json.deepwarden-partial", ".a.json.backup"] {
        write_file(directory.path(), &format!("saves/{name}"), "");
    }
    let _lock = FileLock::acquire(&directory.path().join("saves/b.json")).unwrap();
    write_file(directory.path(), "saves/.b.json.deepwarden-partial", "");
    DataDirectory::new(Some(directory.path().into())).remove_stale_files();
    let expected = [".a.json.backup", ".b.json.deepwarden-lock", ".b.json.deepwarden-partial"];
    assert_eq!(list_files(&directory.path().join("saves")), expected);
}

#[test]
fn the_console_neither_loads_nor_overwrites_a_locked_save() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("save.json").display().to_string();
    run_console(&["--seed", "1"], &format!("save {file}"));
    let (before, _lock) = (fs::read(&file).unwrap(), FileLock::acquire(file.as_ref()).unwrap());
    let output = run_cli(&["console", "--load", &file], "wait");
    assert!(output.exit_code == 1 && output.stderr.contains(&file), "{}", output.stderr);
    assert_eq!(run_console(&["--seed", "1"], &format!("wait; save {file}"))[1]["ok"], false);
    assert_eq!(fs::read(&file).unwrap(), before);
}

#[test]
fn save_overwrites_only_the_same_game_and_keeps_a_copy_when_its_packs_change() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("save.json").display().to_string();
    let is_saved = |args: &[&str]| run_console(args, &format!("wait; save {file}"))[1]["ok"] == true;
    assert!(is_saved(&["--seed", "1"]) && is_saved(&["--seed", "1"]) && is_saved(&["--load", &file]));
    let before = fs::read(&file).unwrap();
    assert!(!is_saved(&["--seed", "2"]) && !is_saved(&["--seed", "1", "--class", "mage"]));
    assert_eq!(fs::read(&file).unwrap(), before);

    write_file(directory.path(), "data/packs/extra/items/x.ron", "[]");
    assert!(is_saved(&["--load", &file, "--pack", directory.path().join("data/packs/extra").to_str().unwrap()]));
    assert_eq!(fs::read(format!("{file}.1.bak")).unwrap(), before);
    // Loading finds the pack of the save in the data directory.
    let output =
        run_cli(&["console", "--load", &file, "--data-dir", directory.path().join("data").to_str().unwrap()], "");
    assert_eq!((output.exit_code, &*output.stderr), (0, ""));
}

#[cfg(unix)]
#[test]
fn a_symlinked_save_or_settings_file_is_written_through_and_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = tempdir().unwrap();
    let get_path = |name: &str| directory.path().join(name);
    fs::create_dir(get_path("cloud")).unwrap();
    let storage = DataDirectory::new(Some(directory.path().into()));
    let write_settings =
        |zoom| storage.update_settings(&default(), &deepwarden::persistence::Settings { zoom, ..default() }).unwrap();
    let write_save = |turn_count| {
        run_console(
            &["--seed", "1"],
            &format!("{} save {}", "wait;".repeat(turn_count as usize), get_path("save.json").display()),
        );
    };
    for (name, write_target) in [("settings.json", &write_settings as &dyn Fn(i32)), ("save.json", &write_save)] {
        let target = get_path("cloud").join(name);
        symlink(format!("cloud/{name}"), get_path(name)).unwrap();
        write_target(1);
        fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
        let before = fs::read(&target).unwrap();
        write_target(2);
        assert!(get_path(name).is_symlink() && fs::read(&target).unwrap() != before, "{name}");
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn an_unreadable_history_or_save_directory_is_an_error_and_not_an_empty_list() {
    let directory = tempdir().unwrap();
    write_file(directory.path(), "saves", "");
    write_file(directory.path(), "history.jsonl/x", "");
    let storage = DataDirectory::new(Some(directory.path().into()));
    assert!(storage.list_saved_games().is_err() && storage.read_history().is_err());
}

#[test]
fn report_overwrites_only_a_report() {
    let directory = tempdir().unwrap();
    let (file, user_page) = (directory.path().join("report.html"), "<!DOCTYPE html><html lang=\"en\"><p>My thesis");
    write_file(directory.path(), "pack/levels/x.ron", r#"[(id: "village", like: "village", guardians: ["warden"])]"#);
    let pack = directory.path().join("pack");
    let run_report = || {
        run_cli(&["report", "--games", "1", "--pack", pack.to_str().unwrap(), "--out", file.to_str().unwrap()], "")
            .exit_code
    };
    assert_eq!([run_report(), run_report()], [0, 0]);
    fs::write(&file, user_page).unwrap();
    assert_eq!((run_report(), &*fs::read_to_string(&file).unwrap()), (1, user_page));
}
