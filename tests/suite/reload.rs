//! Hot reload of a running game, and the file watcher.

use std::assert_matches;

use deepwarden::{
    content::{Content, Stat},
    game::Game,
    simulation::GameEvent,
};

use crate::support::{TestGame, add_pack};

fn reload_with_pack(game: &mut TestGame, files: &[(&str, &str)]) {
    game.world.reload_content(add_pack(&TestGame::load_content(), files)).unwrap();
}

#[test]
fn living_creatures_follow_their_row_and_health_is_only_clamped() {
    let mut game = TestGame::new("@#s");
    reload_with_pack(&mut game, &[("enemies/x.ron", r#"[(id: "s", like: "s", stats: (max_hp: 30, strength: 9))]"#)]);
    assert_eq!((game.get_hp('s'), game.get_stat('s', Stat::MaxHp), game.get_stat('s', Stat::Strength)), (20, 30, 9));
    reload_with_pack(&mut game, &[("enemies/x.ron", r#"[(id: "s", like: "s", stats: (max_hp: 5))]"#)]);
    assert_eq!(game.get_hp('s'), 5);
}

#[test]
fn creatures_on_an_inactive_level_follow_their_row() {
    let mut game = TestGame::new("@");
    game.run_commands("goto 9; goto 1");
    reload_with_pack(&mut game, &[("enemies/x.ron", r#"[(id: "warden", like: "warden", stats: (max_hp: 7))]"#)]);
    game.run_commands("goto 9");
    assert!(game.world.read_game(|reader| {
        reader
            .iter_actors_by_definition(reader.content.creatures.find("warden").unwrap())
            .any(|actor| actor.get_health() == 7)
    }));
}

#[test]
fn level_up_bonuses_persist_after_a_class_reload() {
    let mut game = TestGame::new("@sss");
    game.run_commands("hurt 99 2; hurt 99 3; hurt 99 4");
    reload_with_pack(&mut game, &[("classes/x.ron", r#"[(id: "tester", like: "tester", stats: (max_hp: 200))]"#)]);
    assert_eq!(game.get_stat('@', Stat::MaxHp), 205);
}

#[test]
fn a_new_row_shifts_no_handle_and_can_be_spawned_at_once() {
    let mut game = TestGame::new("@.#r");
    game.run_commands("give chain; equip chain; buff rage; give bow; drop bow");
    let before = game.get_hash();
    let rows = [
        ("enemies/x.ron", r#"[(id: "aaa", like: "r", name: "newcomer")]"#),
        ("items/x.ron", r#"[(id: "aaa", like: "bow")]"#),
        ("effects/x.ron", r#"[(id: "aaa", like: "weak")]"#),
        ("tiles/x.ron", r#"[(id: "aaa", like: "door")]"#),
    ];
    reload_with_pack(&mut game, &rows);
    assert_eq!(game.get_hash(), before);
    let events = game.collect_events("move e; spawn aaa 0 0");
    assert_matches!(events[..], [.., GameEvent::Spawned { actor }] if game.is_visible(actor, "aaa"));
}

#[test]
fn removing_a_row_in_use_is_rejected_with_its_former_location() {
    let mut game = TestGame::with_pack(&[("enemies/x.ron", "[\n (id: \"q\", like: \"s\")]")], "@#q");
    let before = game.get_hash();
    let diagnostics = game.world.reload_content(TestGame::load_content()).unwrap_err();
    let location = &diagnostics.0[0].location;
    assert!(location.file.ends_with("x.ron") && (location.line, location.column) == (2, 2), "{diagnostics}");
    assert!(game.get_hash() == before && game.world.resource::<Content>().creatures.get("q").is_some());
}

#[test]
fn equipment_that_no_longer_fits_its_slot_returns_to_the_inventory() {
    let mut game = TestGame::new("@");
    game.run_commands("give chain; equip chain");
    reload_with_pack(&mut game, &[("items/x.ron", r#"[(id: "chain", like: "chain", slot: "ring")]"#)]);
    assert_eq!(game.get_stat('@', Stat::Defense), 0);
    game.run_commands("equip chain");
}

#[test]
fn undone_edit_restores_health_mana_and_equipment_across_a_turn_and_a_save() {
    let mut game = TestGame::new("@");
    game.run_commands("give chain; equip chain; hurt 2");
    let format_class_row = |max_hp, max_mana| {
        format!(r#"[(id: "tester", like: "tester", stats: (max_hp: {max_hp}, max_mana: {max_mana}))]"#)
    };
    reload_with_pack(
        &mut game,
        &[
            ("classes/x.ron", &format_class_row(5, 1)),
            ("items/x.ron", r#"[(id: "chain", like: "chain", slot: "ring")]"#),
        ],
    );
    game.run_commands("hurt 1; wait");
    game.save_and_load();
    assert_eq!((game.get_hp('@'), game.get_stat('@', Stat::Defense)), (4, 0));
    reload_with_pack(&mut game, &[("classes/x.ron", &format_class_row(500, 10))]);
    assert_eq!(
        (game.get_hp('@'), game.query_actor('@', |hero| hero.mana), game.get_stat('@', Stat::Defense)),
        (97, 10, 4)
    );
}

#[test]
fn a_reload_marks_the_game_as_practice_only_if_it_changes_the_rules() {
    for (file, is_practice) in [
        (("enemies/x.ron", r##"[(id: "s", like: "s", name: "dozer", color: "#ffffff", about: "Zzz.")]"##), false),
        (("enemies/x.ron", "// A comment.\n[]"), false),
        (("enemies/x.ron", r#"[(id: "s", like: "s", stats: (max_hp: 21))]"#), true),
        (("rules.ron", "(senses: (sight: 9))"), true),
    ] {
        let mut game = TestGame::new("@#s");
        reload_with_pack(&mut game, &[file]);
        assert_eq!(game.world.read_game(|reader| reader.state.is_practice), is_practice, "{}", file.1);
    }
}

#[cfg(feature = "window")]
mod watching {
    use std::{fs, path::Path, sync::mpsc, thread::sleep, time::Duration};

    use deepwarden::content::{Content, Diagnostics, Packs, Stat, Watcher};
    use tempfile::tempdir;

    use crate::support::{encode_png, write_file};

    const WRITE_DELAY: Duration = Duration::from_millis(120);

    fn format_rat_row(max_hp: i32) -> String {
        format!("// Rats.\n[(id: \"rat\", like: \"rat\", stats: (max_hp: {max_hp}))]")
    }

    struct WatchedPack {
        results: mpsc::Receiver<Result<Content, Diagnostics>>,
        _watcher: Watcher,
    }

    impl WatchedPack {
        fn new(pack: &Path) -> Self {
            Self::with_packs(vec![pack.into()])
        }

        fn with_packs(overlays: Vec<std::path::PathBuf>) -> Self {
            let packs = Packs { base: None, overlays };
            let (sender, results) = mpsc::channel();
            let initial_sources = packs.read_sources().unwrap();
            let watcher = Watcher::start(packs, initial_sources, move |result| {
                sender.send(result).ok();
            });
            Self { results, _watcher: watcher.unwrap() }
        }

        fn receive_reload(&self) -> Result<Content, Diagnostics> {
            self.results.recv_timeout(Duration::from_secs(30)).expect("the watcher reports a reload within 30 s")
        }

        /// Waits for the next successful reload and returns the `MaxHp` of the rat.
        fn receive_rat_hp(&self) -> i32 {
            let content = std::iter::repeat_with(|| self.receive_reload()).find_map(Result::ok).unwrap();
            content[content.creatures.find("rat").unwrap()].stats[Stat::MaxHp]
        }
    }

    #[test]
    fn every_save_method_reloads_and_partial_writes_do_not() {
        let pack = tempdir().unwrap();
        let file = pack.path().join("enemies/rat.ron");
        write_file(pack.path(), "enemies/rat.ron", format_rat_row(20));
        let watched_pack = WatchedPack::new(pack.path());

        fs::write(&file, format_rat_row(21)).unwrap();
        assert_eq!(watched_pack.receive_rat_hp(), 21);

        write_file(pack.path(), "enemies/rat.ron.tmp", format_rat_row(22));
        fs::rename(file.with_extension("ron.tmp"), &file).unwrap();
        assert_eq!(watched_pack.receive_rat_hp(), 22);

        fs::remove_file(&file).unwrap();
        sleep(WRITE_DELAY);
        fs::write(&file, format_rat_row(23)).unwrap();
        assert_eq!(watched_pack.receive_rat_hp(), 23);

        for length in [0, "// Rats.\n".len(), 30, format_rat_row(24).len()] {
            fs::write(&file, &format_rat_row(24)[..length]).unwrap();
            sleep(WRITE_DELAY);
        }
        assert_eq!(watched_pack.receive_rat_hp(), 24);
    }

    #[test]
    fn empty_file_keeps_its_rows_while_other_files_reload() {
        let pack = tempdir().unwrap();
        write_file(pack.path(), "enemies/rat.ron", format_rat_row(20));
        let watched_pack = WatchedPack::new(pack.path());
        write_file(pack.path(), "enemies/rat.ron", "");
        write_file(pack.path(), "rules.ron", "(senses: (sight: 3))");
        assert_eq!(watched_pack.receive_rat_hp(), 20);
    }

    #[test]
    fn adding_moving_and_deleting_files_and_directories_is_detected() {
        let directory = tempdir().unwrap();
        let pack = directory.path().join("pack");
        fs::create_dir(&pack).unwrap();
        let watched_pack = WatchedPack::new(&pack);
        let wait_for_rat_hp = |max_hp| while watched_pack.receive_rat_hp() != max_hp {};

        write_file(&pack, "enemies/new/rat.ron", format_rat_row(30));
        wait_for_rat_hp(30);
        fs::rename(pack.join("enemies/new/rat.ron"), directory.path().join("away.ron")).unwrap();
        wait_for_rat_hp(9);
        fs::rename(directory.path().join("away.ron"), pack.join("enemies/back.ron")).unwrap();
        wait_for_rat_hp(30);
        fs::remove_dir_all(&pack).unwrap();
        while watched_pack.receive_reload().is_ok() {}
        write_file(&pack, "enemies/rat.ron", format_rat_row(31));
        wait_for_rat_hp(31);
        write_file(&pack, "sprites/creatures/rat.png", encode_png([9, 9, 9]));
        while !watched_pack
            .receive_reload()
            .is_ok_and(|content| content.sprites.iter().any(|sprite| sprite.rgba[..3] == [9, 9, 9]))
        {}
    }

    #[cfg(unix)]
    #[test]
    fn a_pack_reached_by_links_dots_and_spaces_reloads() {
        use std::os::unix::fs::symlink;
        let directory = tempdir().unwrap();
        write_file(directory.path(), "elsewhere/rat.ron", format_rat_row(40));
        write_file(directory.path(), "my pack/enemies/none.ron", "[]");
        symlink(directory.path().join("elsewhere/rat.ron"), directory.path().join("my pack/enemies/rat.ron")).unwrap();
        symlink("nobody@nowhere", directory.path().join("my pack/enemies/.#rat.ron")).unwrap();
        symlink(directory.path().join("my pack"), directory.path().join("link")).unwrap();
        let watched_pack = WatchedPack::new(&directory.path().join("elsewhere/../link"));

        write_file(directory.path(), "elsewhere/rat.ron", format_rat_row(41));
        assert_eq!(watched_pack.receive_rat_hp(), 41);
        write_file(directory.path(), "my pack/enemies/none.ron", "[");
        assert!(watched_pack.receive_reload().is_err());
    }

    #[cfg(unix)]
    #[test]
    fn a_retargeted_link_and_a_replaced_parent_directory_reload() {
        use std::os::unix::fs::symlink;
        let directory = tempdir().unwrap();
        let get_path = |name: &str| directory.path().join(name);
        for (directory, max_hp) in [("mods/first", 50), ("mods/second", 51), ("update/second", 52)] {
            write_file(&get_path(directory), "enemies/rat.ron", format_rat_row(max_hp));
        }
        symlink("mods/first", get_path("link")).unwrap();
        let watched_pack = WatchedPack::new(&get_path("link"));
        sleep(WRITE_DELAY);

        symlink("mods/second", get_path("new_link")).unwrap();
        fs::rename(get_path("new_link"), get_path("link")).unwrap();
        assert_eq!(watched_pack.receive_rat_hp(), 51);
        sleep(WRITE_DELAY);
        fs::rename(get_path("mods"), get_path("old_mods")).unwrap();
        fs::rename(get_path("update"), get_path("mods")).unwrap();
        assert_eq!(watched_pack.receive_rat_hp(), 52);
        write_file(&get_path("mods/second"), "enemies/rat.ron", format_rat_row(53));
        assert_eq!(watched_pack.receive_rat_hp(), 53);
    }

    #[cfg(unix)]
    #[test]
    fn a_pack_that_another_links_into_still_reloads() {
        let directory = tempdir().unwrap();
        write_file(directory.path(), "first/enemies/rat.ron", format_rat_row(60));
        write_file(directory.path(), "first/rules.ron", "(senses: (sight: 3))");
        fs::create_dir(directory.path().join("second")).unwrap();
        std::os::unix::fs::symlink("../first/rules.ron", directory.path().join("second/rules.ron")).unwrap();
        let watched_pack =
            WatchedPack::with_packs(vec![directory.path().join("first"), directory.path().join("second")]);
        for max_hp in [61, 62] {
            sleep(WRITE_DELAY);
            write_file(directory.path(), "first/enemies/rat.ron", format_rat_row(max_hp));
            assert_eq!(watched_pack.receive_rat_hp(), max_hp);
        }
    }

    #[test]
    fn constant_writes_to_other_files_do_not_postpone_a_reload() {
        let pack = tempdir().unwrap();
        write_file(pack.path(), "enemies/rat.ron", format_rat_row(70));
        let (watched_pack, (stop_sender, stop_receiver)) = (WatchedPack::new(pack.path()), mpsc::channel::<()>());
        let root = pack.path().to_owned();
        let writer = std::thread::spawn(move || {
            while stop_receiver.recv_timeout(Duration::from_millis(1)) == Err(mpsc::RecvTimeoutError::Timeout) {
                for path in [".git/objects/x", "build.log", "enemies/unchanged.ron"] {
                    write_file(&root, path, if path.ends_with("ron") { "[]" } else { "x" });
                }
            }
        });
        write_file(pack.path(), "enemies/rat.ron", format_rat_row(71));
        while watched_pack.receive_rat_hp() != 71 {}
        drop(stop_sender);
        writer.join().unwrap();
    }
}
