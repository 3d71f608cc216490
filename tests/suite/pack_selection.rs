//! Pack selection in the menus and for resumed games.

use std::{fs, path::Path};

use bevy::prelude::World;
use deepwarden::{
    client::{Notices, PageId, Screen},
    content::Content,
    game::Game,
    persistence::{DataDirectory, Settings},
};
use tempfile::{TempDir, tempdir};

use crate::support::{TestClient, list_files, write_file};

const TOUGH_HERO: &str = r#"[(id: "barbarian", like: "barbarian", stats: (max_hp: 200))]"#;

fn enable_packs(data_directory: &Path, names: &[&str]) {
    let storage = DataDirectory::new(Some(data_directory.into()));
    let before = storage.load_settings().unwrap();
    let packs = names.iter().map(|&name| name.into()).collect();
    storage.update_settings(&before, &Settings { packs, ..before.clone() }).unwrap();
}

/// Returns the names of the loaded packs, except `pack`, which `TestClient` always loads.
fn list_loaded_packs(world: &mut World) -> Vec<String> {
    world.resource::<Content>().sources.list_pack_names().filter(|name| name != "pack").collect()
}

/// Creates a data directory with the packs `giants` and `tough`, and one save made with `enabled_packs`.
fn create_saved_game(enabled_packs: &[&str]) -> TempDir {
    let directory = tempdir().unwrap();
    write_file(directory.path(), "packs/giants/enemies/x.ron", r#"[(id: "giant", like: "rat", depth: None)]"#);
    write_file(directory.path(), "packs/tough/classes/x.ron", TOUGH_HERO);
    enable_packs(directory.path(), enabled_packs);
    TestClient::open(directory.path(), None).press_keys("\n\nj");
    directory
}

fn read_save(data_directory: &Path) -> Vec<u8> {
    fs::read(&DataDirectory::new(Some(data_directory.into())).list_saved_games().unwrap()[0].path).unwrap()
}

#[test]
fn a_game_continues_under_the_packs_that_it_was_saved_with() {
    for (saved_packs, enabled_packs) in
        [(&[][..], &["giants"][..]), (&["tough"], &[]), (&["tough"], &["giants", "tough"])]
    {
        let directory = create_saved_game(saved_packs);
        enable_packs(directory.path(), enabled_packs);
        let mut client = TestClient::open(directory.path(), None);
        client.press_keys("\n.");
        assert_eq!(
            (client.get_screen(), list_loaded_packs(client.world_mut())),
            (Screen::Play, saved_packs.iter().map(|&name| name.into()).collect())
        );
        // A hot reload uses the packs of the save and adds no others.
        write_file(directory.path(), "pack/enemies/x.ron", r#"[(id: "newcomer", like: "rat")]"#);
        client.wait_until("the edit loads", |world| world.resource::<Content>().creatures.get("newcomer").is_some());
        assert_eq!(list_loaded_packs(client.world_mut()), saved_packs);
        client.press_keys("^↑↑\n");
        assert_eq!(client.get_page(), Some(PageId::Title));
        assert_eq!(list_loaded_packs(client.world_mut()), enabled_packs);
        let saves = DataDirectory::new(Some(directory.path().into())).list_saved_games().unwrap();
        assert_eq!(saves[0].summary.as_ref().unwrap().packs, [saved_packs, &["pack"]].concat());
    }
}

#[test]
fn changing_the_packs_of_a_save_requires_confirmation_and_keeps_a_backup() {
    let directory = create_saved_game(&[]);
    let before = read_save(directory.path());
    let mut client = TestClient::open(directory.path(), None);
    // Open Packs, enable the first pack, go back, open Saved games and change the packs of the save.
    client.press_keys("↓↓↓↓\n\n^↑↑\n\t");
    assert_eq!(client.get_page(), Some(PageId::ConfirmPackChange(0)));
    client.press_keys("↓\n.");
    assert_eq!(list_loaded_packs(client.world_mut()), ["giants"]);
    drop(client);
    let files = list_files(&directory.path().join("saves"));
    assert_eq!(fs::read(directory.path().join("saves").join(&files[1])).unwrap(), before, "{files:?}");
    assert_ne!(read_save(directory.path()), before);
}

#[test]
fn only_the_broken_pack_is_disabled_and_its_save_is_unchanged_until_it_is_fixed() {
    let directory = create_saved_game(&["giants", "tough"]);
    let before = read_save(directory.path());
    write_file(directory.path(), "packs/giants/enemies/y.ron", "[(");
    let mut client = TestClient::open(directory.path(), None);
    assert_eq!(list_loaded_packs(client.world_mut()), ["tough"]);
    assert_eq!(client.world_mut().resource::<Notices>().broken_packs[0].name, "giants");
    client.press_keys("\n");
    assert_eq!(client.get_page(), Some(PageId::ConfirmPackChange(0)));
    client.press_keys("\n");
    assert_eq!((client.get_page(), read_save(directory.path())), (Some(PageId::Title), before));

    write_file(directory.path(), "packs/giants/enemies/y.ron", "[]");
    client.wait_until("the fixed pack is loaded", |world| list_loaded_packs(world).len() == 2);
    assert!(client.world_mut().resource::<Notices>().broken_packs.is_empty());
    client.press_keys("\n");
    assert_eq!(client.world_mut().read_game(|reader| reader.get_hero().get_health()), 200);
}

#[test]
fn only_the_packs_that_cause_errors_are_left_out() {
    let directory = tempdir().unwrap();
    for (path, text) in [
        ("a_needs_d/enemies/x.ron", r#"[(id: "ogre", like: "giant")]"#),
        ("b_breaks_the_base/enemies/x.ron", r#"[(id: "kelros", remove: true)]"#),
        ("c_syntax/enemies/x.ron", "[("),
        ("d_sound/enemies/x.ron", r#"[(id: "giant", like: "rat")]"#),
    ] {
        write_file(directory.path(), &format!("packs/{path}"), text);
    }
    let data_directory = DataDirectory::new(Some(directory.path().into()));
    let (content, broken_packs) =
        data_directory.load_content(&Default::default(), &data_directory.list_packs()).unwrap();
    assert_eq!(content.sources.list_pack_names().collect::<Vec<_>>(), ["a_needs_d", "d_sound"]);
    assert_eq!(broken_packs.iter().map(|pack| &*pack.name).collect::<Vec<_>>(), ["b_breaks_the_base", "c_syntax"]);
}
