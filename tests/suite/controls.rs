//! Input and menus of the client, without rendering.

mod persistence;
mod text_editing;

use bevy::{
    input::{
        ButtonState,
        keyboard::Key,
        mouse::{MouseScrollUnit, MouseWheel},
        touch::TouchPhase,
    },
    prelude::*,
    window::{WindowEvent, WindowFocused},
};
use deepwarden::{
    analysis::PlayerKnowledge,
    client::{ConsoleInput, HotbarSlots, MapCursor, PageId, PageState, Screen},
    content::Stat,
    game::Game,
    grid::GridPosition,
    persistence::Settings,
};

use crate::support::TestClient;

#[test]
fn key_presses_in_one_frame_execute_in_order() {
    let (_temp_directory, mut client) = TestClient::from_ascii_map("@.# #.# #..");
    client.press_keys("ljn");
    assert_eq!(client.get_hero_position(), (2, 2));
}

#[test]
fn key_repeat_stops_on_visible_enemy_and_focus_loss() {
    let (_temp_directory, mut client) = TestClient::from_ascii_map("@............s");
    client.press_keys("l");
    client.repeat_right_key(10);
    assert_eq!(client.get_hero_position(), (6, 0));

    client.press_keys("l");
    client.repeat_right_key(1);
    client
        .world_mut()
        .write_message(WindowEvent::WindowFocused(WindowFocused { window: Entity::PLACEHOLDER, focused: false }));
    client.repeat_right_key(3);
    assert_eq!(client.get_hero_position(), (8, 0));
}

#[test]
fn keys_work_on_other_layouts_and_on_the_keypad_with_or_without_numlock() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    let create_character_key = |text: &str| Key::Character(text.into());
    for (code, key, expected) in [
        (KeyCode::KeyL, create_character_key("д"), (11, 10)),
        (KeyCode::KeyY, create_character_key("Н"), (10, 9)),
        (KeyCode::KeyJ, create_character_key("J"), (10, 10)),
        (KeyCode::Numpad3, create_character_key("3"), (11, 11)),
        (KeyCode::Numpad3, Key::PageDown, (12, 12)),
        (KeyCode::Numpad5, Key::Clear, (12, 12)),
        (KeyCode::KeyH, create_character_key("\u{e49}"), (11, 12)),
        (KeyCode::KeyJ, create_character_key("\u{e48}"), (11, 13)),
    ] {
        client.send_key_press(code, key, false);
        client.0.update();
        assert_eq!(client.get_hero_position(), expected);
    }
    assert_eq!(client.world_mut().read_game(|reader| reader.state.get_turn()), 8);
    // Greek and Hebrew layouts map these physical keys to punctuation.
    for (code, text, expected) in [
        (KeyCode::KeyQ, ";", PageId::Journal),
        (KeyCode::KeyQ, "/", PageId::Journal),
        (KeyCode::KeyW, "'", PageId::Bestiary),
    ] {
        client.send_key_press(code, create_character_key(text), false);
        client.0.update();
        assert_eq!(client.get_page(), Some(expected));
        client.press_keys("^");
    }
    // On AZERTY, `m` is on the physical key `KeyCode::Semicolon`.
    client.send_key_press(KeyCode::Semicolon, create_character_key("m"), false);
    client.0.update();
    assert_eq!(client.get_page(), Some(PageId::MessageLog));
}

#[test]
fn inventory_screen_equips_unequips_consumes_and_drops_items() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys(":give chain\n:give potion_rage\ni\n");
    assert_eq!(client.world_mut().read_game(|reader| reader.get_hero().stats.get(Stat::Defense)), 7);
    client.press_keys("\n↓\n↓↓↓↓↓d^g");
    for expected_message in ["You drink the potion of rage.", "You remove the chain mail.", "You drop the chain mail."]
    {
        assert!(client.has_logged(expected_message), "{expected_message}");
    }
    assert_eq!(client.world_mut().read_game(|reader| reader.get_hero().inventory.stacks.len()), 1);
}

#[test]
fn look_mode_and_cancelled_targeting_leave_state_unchanged() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys(":give bow\n:equip bow\n:spawn golem 14 10\n");
    let initial_hash = client.world_mut().capture_snapshot().compute_hash();
    client.press_keys("x\tll^fkj^c↓^?^m^");
    assert_eq!(
        (client.world_mut().capture_snapshot().compute_hash(), client.get_screen()),
        (initial_hash, Screen::Play)
    );
    client.press_keys("ff");
    assert!(
        client.has_logged(" the ore golem") && client.world_mut().capture_snapshot().compute_hash() != initial_hash
    );
}

#[test]
fn ineffective_potion_requires_confirmation() {
    for (setup_keys, expects_confirmation) in [("", true), (":hurt 1\n", false), (":buff bleed\n", false)] {
        let (_temp_directory, mut client) = TestClient::open_arena();
        client.press_keys(&format!(":give potion_healing\n{setup_keys}i\n"));
        assert_eq!(matches!(client.get_page(), Some(PageId::ConfirmIntent(_))), expects_confirmation, "{setup_keys}");
        assert_eq!(
            client.world_mut().read_game(|reader| reader.get_hero().inventory.stacks.len()),
            usize::from(expects_confirmation)
        );
    }
}

#[test]
fn hotkey_starts_targeting_tab_cycles_escape_cancels_and_repeat_confirms() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys(":give wand_acid\n:give potion_rage\n:spawn golem 13 10\n:spawn golem 10 15\n");
    let (initial_hash, hotbar) =
        (client.world_mut().capture_snapshot().compute_hash(), client.world_mut().resource::<HotbarSlots>().0);
    client.press_keys("5");
    assert_eq!(client.get_target(), Some((hotbar[4], GridPosition::new(13, 10))));
    client.press_keys("\t");
    assert_eq!(client.get_target(), Some((hotbar[4], GridPosition::new(10, 15))));
    client.press_keys("l\n");
    assert!(client.has_logged("There is no enemy there.") && client.get_screen() != Screen::Play);
    client.press_keys("^2");
    assert!(client.has_logged("It works only below 30% health."));
    assert_eq!(client.world_mut().capture_snapshot().compute_hash(), initial_hash);

    client.press_keys("55555555");
    assert!(client.has_logged("from Acid Dart"));
    assert_eq!(client.world_mut().read_game(|reader| reader.get_hero().inventory.stacks.len()), 1);
    assert_eq!(client.world_mut().resource::<HotbarSlots>().0, hotbar);
}

#[test]
fn console_help_opens_page_and_escape_closes_it() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys(":help\n");
    assert_eq!(client.get_page(), Some(PageId::Commands));
    client.press_keys("^");
    assert_eq!(client.get_screen(), Screen::Play);
}

#[test]
fn potion_can_be_thrown_from_inventory() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys(":give potion_rage\n:spawn golem 14 10\nit\n");
    assert!(client.has_logged("The ore golem gains rage."));
}

#[test]
fn orders_page_issues_only_accepted_orders() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys(":spawn ora 9 10\n:spawn rat 16 10\n");
    let initial_hash = client.world_mut().capture_snapshot().compute_hash();
    client.press_keys("e↓\n");
    assert_eq!(
        (client.world_mut().capture_snapshot().compute_hash(), client.get_page()),
        (initial_hash, Some(PageId::Party(None)))
    );
    client.press_keys("↓\n");
    assert!(client.has_logged("Ora will keep out of it.") && client.get_screen() == Screen::Play);
    assert_eq!(client.world_mut().read_game(|reader| reader.state.tick), 0);
}

#[test]
fn key_chords_are_ignored_and_alt_graph_types_characters() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    for (code, modifier) in
        [(KeyCode::ControlLeft, Key::Control), (KeyCode::AltLeft, Key::Alt), (KeyCode::SuperLeft, Key::Super)]
    {
        client.send_key_press(code, modifier, false);
        client.press_keys("srl\t");
        client.send_key_event(code, Key::Meta, ButtonState::Released, false);
    }
    assert_eq!(client.get_turn(), 0);
    client.send_key_press(KeyCode::AltLeft, Key::Alt, false);
    client
        .world_mut()
        .write_message(WindowEvent::WindowFocused(WindowFocused { window: Entity::PLACEHOLDER, focused: false }));
    client.press_keys("s");
    client.send_key_press(KeyCode::ControlLeft, Key::Control, false);
    client.send_key_press(KeyCode::AltRight, Key::AltGraph, false);
    client.press_keys("`@");
    assert_eq!((client.get_turn(), &*client.world_mut().resource::<ConsoleInput>().text), (1, "@"));
}

#[test]
fn trackpad_zoom_is_proportional_to_scroll_distance() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    let mut scroll = |unit, y, count| {
        for _ in 0..count {
            let wheel = MouseWheel { unit, x: 0.0, y, window: Entity::PLACEHOLDER, phase: TouchPhase::Moved };
            client.world_mut().write_message(WindowEvent::MouseWheel(wheel));
            client.0.update();
        }
        client.world_mut().resource::<Settings>().zoom
    };
    assert_eq!(scroll(MouseScrollUnit::Pixel, 12.5, 7), 0);
    assert_eq!(scroll(MouseScrollUnit::Pixel, 12.5, 1), 1);
    assert_eq!(scroll(MouseScrollUnit::Line, -0.25, 4), 0);
    assert_eq!(scroll(MouseScrollUnit::Line, 2.0, 1), 2);
}

#[test]
fn wait_key_repeat_stops_at_telegraphed_attack() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys(":spawn golem 16 10\ns");
    for _ in 0..100 {
        client.send_key_press(KeyCode::KeyS, Key::Character("s".into()), true);
    }
    client.0.update();
    assert!(
        client.get_turn() > 1
            && client.world_mut().read_game(|reader| reader.get_hero().get_health() == reader.get_hero().get_max_hp())
    );

    // Send a new key press each turn until the attack is telegraphed, then a key repeat.
    while client.world_mut().read_game(|reader| PlayerKnowledge::new(reader).threatened_tiles.is_empty()) {
        client.press_keys(":heal\ns");
    }
    let turn = client.get_turn();
    client.send_key_press(KeyCode::KeyS, Key::Character("s".into()), true);
    client.press_keys("\t");
    assert!(client.get_turn() == turn && client.has_logged("an announced attack is about to hit your tile"));
}

#[test]
fn key_repeat_stops_before_web() {
    let (_temp_directory, mut client) = TestClient::from_ascii_map("@...%.");
    client.press_keys("l");
    client.repeat_right_key(9);
    assert_eq!(client.get_hero_position(), (3, 0));
}

#[test]
fn combat_key_burst_is_ignored_by_game_over_screen() {
    let (_temp_directory, mut client) = TestClient::from_ascii_map("@r");
    client.press_keys(":hurt 99\n\t");
    assert!(client.get_turn() == 0 && client.has_logged("you are down to 1 of 100 health"));
    while client.get_screen() == Screen::Play {
        client.press_keys("l\t\n");
    }
    assert_eq!(
        (client.get_page(), client.world_mut().resource::<PageState>().selected_index),
        (Some(PageId::GameOver), 0)
    );

    let (_temp_directory, mut client) = TestClient::from_ascii_map("@ r");
    client.press_keys(":hurt 99\n");
    for _ in 0..30 {
        client.press_keys("j");
    }
    assert_eq!(
        (client.get_page(), client.world_mut().resource::<PageState>().selected_index),
        (Some(PageId::GameOver), 0)
    );
    client.press_keys_with_delay("j");
    assert_eq!(client.world_mut().resource::<PageState>().selected_index, 1);
}

#[test]
fn each_key_in_one_frame_is_handled_only_by_the_screen_that_the_previous_key_opened() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    // `l` moves the look cursor, does nothing on the help page, is typed into the console, and moves the hero.
    client.press_keys("xl^?l^:l^l");
    assert_eq!((client.get_screen(), client.get_hero_position(), client.get_turn()), (Screen::Play, (11, 10), 1));
    assert_eq!(client.world_mut().resource::<MapCursor>().position, GridPosition::new(11, 10));
    assert_eq!(client.world_mut().resource::<ConsoleInput>().text, "l");
}

#[test]
fn key_press_during_auto_travel_only_cancels_it() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys("xllllll\ni");
    for _ in 0..20 {
        client.0.update();
    }
    assert_eq!((client.get_screen(), client.get_hero_position()), (Screen::Play, (11, 10)));
    client.press_keys("xllllll\n");
    client.wait_until("the hero arrives", |world| world.read_game(|reader| reader.get_hero().position.x == 17));
}
