//! Client features: dialogue, confirmations, settings, key bindings, hints, run history and packs.

use std::fs;

use deepwarden::{
    analysis::PlayerKnowledge,
    client::{ConsoleInput, FocusedForecast, HotbarSlots, Notices, PageId, Screen},
    content::Content,
    game::{Game, MessageLog},
    localization::DamageRecap,
    persistence::{DataDirectory, Settings},
    simulation::{Activation, GameState},
};
use tempfile::tempdir;

use crate::support::{TestClient, TestGame, run_cli, write_file};

#[test]
fn travel_to_npc_opens_dialogue_and_number_key_selects_reply() {
    let temp_directory = tempdir().unwrap();
    let mut client = TestClient::open(temp_directory.path(), Some("village"));
    client.press_keys("yk");
    assert_eq!(client.get_page(), Some(PageId::Dialogue));
    client.press_keys("1");
    assert!(client.has_logged("pocket watch"));
    client.press_keys("^");
    assert!(client.get_screen() == Screen::Play && client.world_mut().resource::<GameState>().dialogue.is_none());
    client.press_keys("v\n");
    assert_eq!(client.get_page(), Some(PageId::Dialogue));
    drop(client);
    let mut client = TestClient::open(temp_directory.path(), None);
    client.press_keys("\n");
    assert_eq!(client.get_page(), Some(PageId::Dialogue));
}

#[test]
fn entering_fire_or_chasm_and_attacking_ally_require_confirmation() {
    for (setup_keys, risky_keys, expected_message) in [
        (":give flask_fire\n:use flask_fire 12 10\n", "l", "burning"),
        (":spawn inf 11 10\n", "fl\n", "Inf"),
        (":goto 8\n:reveal\n", "", "You fall"),
    ] {
        let (_temp_directory, mut client) = TestClient::open_arena();
        client.press_keys(setup_keys);
        let risky_keys = if risky_keys.is_empty() { place_chasm_east_of_hero(&mut client) } else { risky_keys };
        let initial_hash = client.world_mut().capture_snapshot().compute_hash();
        client.press_keys(risky_keys);
        std::assert_matches!(client.get_page(), Some(PageId::ConfirmIntent(_)), "{expected_message}");
        client.press_keys_with_delay(&format!("^{risky_keys}\n{risky_keys}1"));
        assert_eq!(
            (client.get_screen(), client.world_mut().capture_snapshot().compute_hash()),
            (Screen::Play, initial_hash)
        );
        client.world_mut().resource_mut::<MessageLog>().entries.clear();
        client.press_keys_with_delay(&format!("{risky_keys}2"));
        assert!(client.has_logged(expected_message), "{expected_message}");
    }
}

fn place_chasm_east_of_hero(client: &mut TestClient) -> &'static str {
    let ((x, y), chasm) =
        (client.get_hero_position(), client.world_mut().resource::<Content>().tiles.find("chasm").unwrap());
    client.world_mut().resource_mut::<deepwarden::simulation::Level>().tiles
        [deepwarden::grid::GridPosition::new(x + 1, y)] = chasm;
    "l"
}

#[test]
fn rebinding_key_removes_old_binding_and_persists() {
    let (temp_directory, mut client) = TestClient::open_arena();
    // Navigate to Menu > Settings > Keys > Step north.
    client.press_keys("^↓↓↓\n↑\n\ni^^");
    assert_eq!(client.get_screen(), Screen::Play);
    client.press_keys("i");
    assert_eq!((client.get_hero_position(), client.get_screen()), ((10, 9), Screen::Play));
    drop(client);
    let mut client = TestClient::open(temp_directory.path(), Some("arena"));
    client.press_keys("i↑");
    assert_eq!(client.get_hero_position(), (10, 8));
    client.press_keys("^↓↓↓\n↑\n↑\n^^i");
    assert_eq!(client.get_page(), Some(PageId::Inventory));
}

#[test]
fn corrupt_settings_file_is_reported_and_backed_up() {
    for corrupt_json in [
        "{\"format\": \"deepwarden sett",
        r#"{"format": "deepwarden settings", "version": 1, "settings": {"scale": 9000}}"#,
    ] {
        let temp_directory = tempdir().unwrap();
        write_file(temp_directory.path(), "settings.json", corrupt_json);
        let mut client = TestClient::open(temp_directory.path(), Some("arena"));
        assert!(client.world_mut().resource::<Notices>().settings_error.as_ref().unwrap().contains("settings.json"));
        client.press_keys("l");
        assert_eq!(fs::read_to_string(temp_directory.path().join("settings.json")).unwrap(), corrupt_json);
        client.press_keys("+");
        let backup_path = fs::read_dir(temp_directory.path().join("damaged")).unwrap().next().unwrap().unwrap().path();
        assert_eq!(fs::read_to_string(backup_path).unwrap(), corrupt_json);
        assert_eq!(
            DataDirectory::new(Some(temp_directory.path().into())).load_settings().unwrap(),
            Settings { zoom: 1, ..Settings::default() }
        );
    }
}

#[test]
fn concurrent_clients_merge_settings_and_unknown_key_is_reported_and_preserved() {
    let temp_directory = tempdir().unwrap();
    let settings_json =
        r#"{"format": "deepwarden settings", "version": 1, "settings": {"minimapp": false, "keys": {"nroth": ["w"]}}}"#;
    write_file(temp_directory.path(), "settings.json", settings_json);
    let [mut first_client, mut second_client] =
        [(); 2].map(|()| TestClient::open(temp_directory.path(), Some("arena")));
    let notice = first_client.world_mut().resource::<Notices>().settings_error.clone().unwrap();
    assert!(
        notice.contains("`minimapp`; did you mean `minimap`") && notice.contains("`nroth`; did you mean `north`"),
        "{notice}"
    );
    for (client, action, pack) in [(&mut first_client, "wait", "a"), (&mut second_client, "look", "b")] {
        let mut settings = client.world_mut().resource_mut::<Settings>();
        settings.keys.insert(action.into(), vec![pack.into()]);
        settings.packs.push(pack.into());
    }
    first_client.press_keys("+");
    second_client.world_mut().resource_mut::<Settings>().hints = false;
    second_client.press_keys("");
    let stored_settings = DataDirectory::new(Some(temp_directory.path().into())).load_settings().unwrap();
    assert_eq!(
        (stored_settings.zoom, stored_settings.hints, stored_settings.keys.len(), stored_settings.packs),
        (1, false, 3, vec!["a".into(), "b".into()])
    );
    assert!(fs::read_to_string(temp_directory.path().join("settings.json")).unwrap().contains("minimapp"));
}

#[test]
fn message_log_persists_across_resume() {
    let (temp_directory, mut client) = TestClient::open_arena();
    client.press_keys(":give chain\n");
    drop(client);
    let mut client = TestClient::open(temp_directory.path(), None);
    client.press_keys("\n");
    assert!(client.has_logged("You take the chain mail."));
}

#[test]
fn ended_game_save_is_deleted_only_after_history_write() {
    let (temp_directory, mut client) = TestClient::open_arena();
    let data_directory = DataDirectory::new(Some(temp_directory.path().into()));
    fs::create_dir(temp_directory.path().join("history.jsonl")).unwrap();
    client.press_keys(":hurt 999\n");
    assert!(client.world_mut().resource::<Notices>().save_error.is_some());
    drop(client);
    assert_eq!(data_directory.list_saved_games().unwrap().len(), 1);

    fs::remove_dir(temp_directory.path().join("history.jsonl")).unwrap();
    let mut client = TestClient::open(temp_directory.path(), None);
    client.press_keys("\n");
    assert_eq!(client.get_page(), Some(PageId::GameOver));
    drop(client);
    assert_eq!(
        (data_directory.list_saved_games().unwrap().len(), data_directory.read_history().unwrap().len()),
        (0, 1)
    );
}

#[test]
fn hotbar_slots_are_stable_and_healing_item_always_gets_slot() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    let content = client.world_mut().resource::<Content>().clone();
    let list_slots = |client: &mut TestClient| {
        client
            .world_mut()
            .resource::<HotbarSlots>()
            .0
            .map(|slot| slot.map_or("", |activation| activation.get_key(&content)))
    };
    for item in [
        "potion_rage",
        "potion_shield",
        "potion_haste",
        "potion_troll",
        "potion_antidote",
        "flask_fire",
        "potion_healing",
    ] {
        client.press_keys(&format!(":give {item}\n"));
    }
    let slots = list_slots(&mut client);
    assert_eq!(slots[8..], ["potion_antidote", "potion_healing"]);
    client.press_keys(":hurt 40\n05");
    let hash = client.world_mut().capture_snapshot().compute_hash();
    client.press_keys("05");
    assert_eq!((list_slots(&mut client), client.world_mut().capture_snapshot().compute_hash()), (slots, hash));
}

#[test]
fn blinking_onto_fire_requires_confirmation() {
    for (cursor_keys, expects_confirmation) in [("ll", true), ("hh", false)] {
        let (_temp_directory, mut client) = TestClient::from_ascii_map("..@....");
        client.press_keys(":learn blink\n:give flask_fire\n:use flask_fire 5 0\n");
        let blink = client.world_mut().resource::<Content>().abilities.get("blink").map(Activation::Ability);
        let slot = client.world_mut().resource::<HotbarSlots>().0.iter().position(|&slot| slot == blink);
        client.press_keys(&format!("{}{cursor_keys}\n", slot.unwrap() + 1));
        assert_eq!(matches!(client.get_page(), Some(PageId::ConfirmIntent(_))), expects_confirmation);
        assert_eq!(client.get_hero_position(), if expects_confirmation { (2, 0) } else { (0, 0) });
    }
}

#[test]
fn hints_and_creatures_are_recorded_once_and_persist() {
    let temp_directory = tempdir().unwrap();
    for _ in 0..2 {
        let mut client = TestClient::open(temp_directory.path(), Some("village"));
        client.press_keys(":spawn rat 18 11\n");
        client.press_keys(".");
    }
    let discoveries = fs::read_to_string(temp_directory.path().join("lore.jsonl")).unwrap();
    assert_eq!(
        ["\"walk\"", "\"foe\"", "\"rat\"", "\"stairs\""].map(|id| discoveries.matches(id).count()),
        [1, 1, 1, 0]
    );
}

#[test]
fn run_keeps_seed_and_replay_across_sessions_and_is_recorded_in_history() {
    let temp_directory = tempdir().unwrap();
    let mut client = TestClient::open(temp_directory.path(), None);
    client.press_keys("\n↑\n1x2⌫8446744073709551615999\n\nj");
    assert_eq!(client.world_mut().resource::<GameState>().seed, u64::MAX);
    drop(client);
    let mut client = TestClient::open(temp_directory.path(), None);
    client.press_keys("\nj:spawn golem 17 13\n:hurt 45\n");
    while client.get_page() != Some(PageId::GameOver) {
        client.press_keys(".");
    }
    let (damage_message, roll_details) = client.world_mut().resource::<DamageRecap>().0.back().cloned().unwrap();
    assert!(
        damage_message.contains("ore golem hits you") && roll_details.unwrap().contains("3d8+2"),
        "{damage_message}"
    );
    let history = DataDirectory::new(Some(temp_directory.path().into())).read_history().unwrap();
    assert_eq!(
        (history.len(), history[0].seed, history[0].practice, history[0].is_victory),
        (1, u64::MAX, true, false)
    );
    assert!(
        run_cli(&["replay", "--verify", "--json", history[0].replay_path.to_str().unwrap()], "").parse_json()[0]["commands"].as_u64()
            > Some(4)
    );
    // Return to the title screen, open Past runs and watch the replay. Then exit it and start a game with its seed.
    client.press_keys("\n↓\n\n→");
    assert_eq!((client.get_screen(), client.get_hero_position()), (Screen::Play, (16, 12)));
    client.press_keys("^↑↑\n↓\n\t");
    assert_eq!((client.world_mut().resource::<GameState>().seed, client.get_hero_position()), (u64::MAX, (16, 11)));
}

#[test]
fn console_has_completion_and_history_and_inspector_sets_practice_flag() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys("²");
    assert!(client.world_mut().resource::<GameState>().is_practice);
    client.press_keys(":spa\twolf_\t3 3\n:wait\n:↑↑");
    assert_eq!(client.world_mut().resource::<ConsoleInput>().text, "spawn wolf_leader 3 3");
    assert!(client.has_logged("wolf leader appears"));
}

#[test]
fn reload_notice_reports_combat_impact() {
    let (temp_directory, mut client) = TestClient::open_arena();
    write_file(
        temp_directory.path(),
        "pack/enemies/x.ron",
        r#"[(id: "goblin", like: "goblin", stats: (max_hp: 300))]"#,
    );
    let is_expected_notice = |text: &str| {
        text.starts_with("goblin spearman: max_hp 16 -> 300. You win 100% -> ") && text.ends_with("health.")
    };
    client.wait_until("the reload impact is shown", |world| {
        world.resource::<Notices>().changes.as_ref().is_some_and(|(lines, _)| is_expected_notice(&lines[0]))
    });
}

#[test]
fn hotbar_slots_persist_across_save_and_item_reacquisition() {
    let (temp_directory, mut client) = TestClient::open_arena();
    client.press_keys(":give potion_rage\n:give wand_acid\na9^:drop potion_rage\n:give flask_fire\ng");
    let hotbar = client.world_mut().resource::<HotbarSlots>().0;
    let content = client.world_mut().resource::<Content>().clone();
    let ids = hotbar.map(|slot| slot.map_or("", |activation| activation.get_key(&content)));
    assert_eq!((ids[0], ids[4], ids[8]), ("flask_fire", "potion_rage", "shove"));
    drop(client);
    let mut client = TestClient::open(temp_directory.path(), None);
    client.press_keys("\n");
    assert_eq!(client.world_mut().resource::<HotbarSlots>().0, hotbar);
}

#[test]
fn tab_approaches_out_of_range_enemy_then_attacks() {
    let (_temp_directory, mut client) = TestClient::from_ascii_map("@..s");
    client.press_keys("\t\t");
    assert_eq!(client.get_hero_position(), (2, 0));
    client.press_keys("\t");
    assert!(
        client.get_hero_position() == (2, 0)
            && client.world_mut().read_game(|reader| reader.state.get_turn()) == 3
            && !client.has_logged("You stop")
    );
}

#[test]
fn auto_explore_picks_up_consumables_and_stops_at_equipment() {
    let mut game = TestGame::new("@......................");
    game.run_commands(
        "move e; give potion_rage; drop potion_rage; move e; move e; give chain; drop chain; move w; move w; move w",
    );
    assert!(game.run_commands("explore").contains("You take the potion of rage."));
    assert_eq!(game.query_actor('@', |hero| (hero.position.x, hero.inventory.stacks.len())), (3, 1));
}

#[test]
fn forecast_is_computed_in_background_and_cached_until_its_inputs_change() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    let get_forecast = |client: &mut TestClient| *client.world_mut().resource::<FocusedForecast>();
    // Neither `hurt` nor `spawn` advances the tick, so only the hero's health differs in the second iteration.
    for keys in [":spawn goblin 14 10\nx", "^:hurt 30\nx"] {
        client.press_keys(keys);
        assert_eq!(get_forecast(&mut client), FocusedForecast::Pending);
        let expected_forecast = client.world_mut().read_game(|reader| {
            let knowledge = PlayerKnowledge::new(reader);
            FocusedForecast::Ready(knowledge.forecast_fight(&knowledge.visible_actors[0]).unwrap())
        });
        client.wait_until("the forecast is ready", |world| *world.resource::<FocusedForecast>() == expected_forecast);
        client.press_keys("l");
        assert_eq!(get_forecast(&mut client), FocusedForecast::Unavailable);
        client.press_keys("h");
        assert_eq!(get_forecast(&mut client), expected_forecast);
    }
}
