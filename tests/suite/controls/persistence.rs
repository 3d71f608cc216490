//! Autosave, the save menus, hot reload and replays of the client, without rendering.

use bevy::prelude::*;
use deepwarden::{
    client::{LaunchOptions, Notices, PageId, PageState, Screen},
    game::{Game, MessageLog},
    persistence::{DataDirectory, Playback},
};
use tempfile::tempdir;

use crate::support::{TestClient, run_cli, write_file};

#[test]
fn exit_saves_continue_is_default_and_new_game_preserves_saves() {
    let temp_directory = tempdir().unwrap();
    let mut first_client = TestClient::open(temp_directory.path(), None);
    first_client.press_keys("\n↓\n");
    first_client.press_keys("...");
    let hash = first_client.world_mut().capture_snapshot().compute_hash();
    drop(first_client);

    let mut second_client = TestClient::open(temp_directory.path(), None);
    second_client.press_keys("\n");
    assert_eq!(
        (second_client.world_mut().capture_snapshot().compute_hash(), second_client.get_screen()),
        (hash, Screen::Play)
    );

    let mut concurrent_client = TestClient::open(temp_directory.path(), None);
    concurrent_client.press_keys("\n");
    assert!(
        concurrent_client
            .world_mut()
            .resource::<PageState>()
            .error_message
            .as_ref()
            .unwrap()
            .contains("another window")
    );
    concurrent_client.press_keys("↓\n\n");
    drop((second_client, concurrent_client));
    assert_eq!(DataDirectory::new(Some(temp_directory.path().into())).list_saved_games().unwrap().len(), 2);
}

#[test]
fn save_deletion_requires_confirmation_and_fails_while_locked() {
    let temp_directory = tempdir().unwrap();
    let count_files = || {
        ["saves", "replays"].map(|directory| std::fs::read_dir(temp_directory.path().join(directory)).unwrap().count())
    };
    TestClient::open(temp_directory.path(), None).press_keys("\n\n.");
    TestClient::open(temp_directory.path(), None).press_keys("↓\n\n.");
    let mut active_client = TestClient::open(temp_directory.path(), None);
    active_client.press_keys("\n");
    let mut client = TestClient::open(temp_directory.path(), None);
    client.press_keys("↓↓\nd↓\n");
    assert!(client.world_mut().resource::<PageState>().error_message.as_ref().unwrap().contains("another window"));
    drop(active_client);

    client.press_keys("^↓d\n");
    assert_eq!((client.get_page(), count_files()), (Some(PageId::Saves), [2, 2]));
    let get_latest_save =
        || DataDirectory::new(Some(temp_directory.path().into())).list_saved_games().unwrap().remove(0).path;
    let expected_path = get_latest_save();
    client.press_keys("↓d↓\n");
    assert_eq!((client.get_page(), count_files(), get_latest_save()), (Some(PageId::Saves), [1, 1], expected_path));
    client.press_keys("d↓\n");
    assert_eq!((client.get_page(), count_files()), (Some(PageId::Title), [0, 0]));
}

#[test]
fn corrupt_save_is_reported_and_not_modified() {
    let temp_directory = tempdir().unwrap();
    write_file(temp_directory.path(), "saves/old.json", "{\"format\":\"deepw");
    let mut client = TestClient::open(temp_directory.path(), None);
    client.press_keys("\n");
    assert!(client.world_mut().resource::<PageState>().error_message.as_ref().unwrap().contains("truncated"));
    client.press_keys("↓\n\n.");
    drop(client);
    assert_eq!(std::fs::read(temp_directory.path().join("saves/old.json")).unwrap(), b"{\"format\":\"deepw");
}

#[test]
fn death_and_victory_end_game_and_delete_save() {
    for ending_keys in [":hurt 999\n", ":give clock\n:goto 0\n:travel 16 9\n:use clock 16 8\n^"] {
        let (temp_directory, mut client) = TestClient::open_arena();
        client.press_keys(ending_keys);
        assert_eq!(client.get_page(), Some(PageId::GameOver));
        client.press_keys("\n");
        assert_eq!(client.get_page(), Some(PageId::Title));
        assert!(DataDirectory::new(Some(temp_directory.path().into())).list_saved_games().unwrap().is_empty());
    }
}

#[test]
fn hot_reload_applies_valid_files_rejects_invalid_files_and_is_replayed() {
    let (temp_directory, mut client) = TestClient::open_arena();
    let get_diagnostics = |world: &mut World| world.resource::<Notices>().diagnostics.as_ref().map(ToString::to_string);
    let format_rows = |extra: &str| format!(r#"[(id: "goblin", like: "goblin", stats: (max_hp: 30)), {extra}]"#);
    client.press_keys(":spawn goblin 0 0\n");

    write_file(temp_directory.path(), "pack/enemies/x.ron", format_rows(r#"(id: "ogre", like: "golem")"#));
    client.wait_until("the reload is applied and logged", |world| {
        world
            .resource::<MessageLog>()
            .entries
            .iter()
            .any(|entry| entry.line.text.contains("goblin spearman: max_hp 16 -> 30"))
    });
    client.press_keys(":spawn ogre 20 20\nf^");

    write_file(temp_directory.path(), "pack/enemies/x.ron", format_rows(r#"(id: "ogre", like: "golme")"#));
    client.wait_until("the unknown id is reported", |world| {
        get_diagnostics(world).is_some_and(|message| message.contains("did you mean `golem`"))
    });
    client.press_keys("l");
    write_file(temp_directory.path(), "pack/enemies/x.ron", format_rows(""));
    client.wait_until("the removal of a row in use is reported", |world| {
        get_diagnostics(world).is_some_and(|message| message.contains("`ogre` was removed"))
    });
    write_file(temp_directory.path(), "pack/enemies/x.ron", format_rows(r#"(id: "ogre", like: "wolf")"#));
    client.wait_until("the diagnostics are cleared", |world| get_diagnostics(world).is_none());
    client.press_keys("ll");
    let hash = client.world_mut().capture_snapshot().compute_hash();

    let replay_path = std::fs::read_dir(temp_directory.path().join("replays")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(
        run_cli(&["replay", "--verify", "--json", replay_path.to_str().unwrap()], "").parse_json()[0]["hash"],
        format!("{hash:016x}")
    );

    let (playback, start) = Playback::open(&replay_path).unwrap();
    let mut replay_client = TestClient::launch(LaunchOptions::Replay {
        playback,
        start: Box::new(start),
        data_directory: DataDirectory::new(Some(temp_directory.path().into())),
    });
    replay_client.press_keys(" l");
    assert_eq!(replay_client.world_mut().read_game(|reader| reader.iter_actors().count()), 2);
    replay_client.press_keys("kkk ");
    replay_client.wait_until("the replay ends", |world| world.capture_snapshot().compute_hash() == hash);
}
