//! Editing of the console line and the seed.

use bevy::{input::keyboard::Key, input_focus::InputFocus, prelude::*};
use deepwarden::{
    client::{ConsoleInput, PageId, Screen, SeedInput},
    simulation::GameState,
};
use tempfile::tempdir;

use crate::support::TestClient;

const SHIFT: (KeyCode, Key) = (KeyCode::ShiftLeft, Key::Shift);
const CONTROL: (KeyCode, Key) = (KeyCode::ControlLeft, Key::Control);
const WORD_MODIFIER: (KeyCode, Key) = if cfg!(target_os = "macos") { (KeyCode::AltLeft, Key::Alt) } else { CONTROL };
const COMMAND_MODIFIER: (KeyCode, Key) =
    if cfg!(target_os = "macos") { (KeyCode::SuperLeft, Key::Super) } else { CONTROL };

fn get_console_line(client: &mut TestClient) -> String {
    client.world_mut().resource::<ConsoleInput>().text.clone()
}

fn get_seed_text(client: &mut TestClient) -> String {
    client.world_mut().resource::<SeedInput>().0.clone()
}

#[test]
fn caret_and_deletion_keys_edit_the_console_line() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys(":");
    for (keys, expected) in [
        ("⌫⌦←→⇱⇲", ""),
        ("ac←b", "abc"),
        ("⇱⌫1⇲⌦2", "1abc2"),
        ("⇱⌦→⌦", "ac2"),
        ("é日←←⌦→⌫", "ac2"),
        ("←←←←x→→→→→y", "xac2y"),
    ] {
        client.press_keys(keys);
        assert_eq!(get_console_line(&mut client), expected, "{keys}");
    }
    assert_eq!(client.get_turn(), 0);
}

#[test]
fn word_modifier_moves_and_deletes_by_word() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys(":spawn giant rat");
    client.press_chord(&[WORD_MODIFIER], "⌫");
    assert_eq!(get_console_line(&mut client), "spawn giant ");
    client.press_chord(&[WORD_MODIFIER], "←⌦");
    assert_eq!(get_console_line(&mut client).trim_end(), "spawn");
    client.press_keys("⇱");
    client.press_chord(&[WORD_MODIFIER], "→");
    client.press_keys("s");
    assert_eq!(get_console_line(&mut client).trim_end(), "spawns");
}

#[test]
fn typed_text_replaces_the_selection_and_other_chords_type_nothing() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys(":give bow");
    client.press_chord(&[SHIFT], "←←");
    client.press_keys("ar");
    assert_eq!(get_console_line(&mut client), "give bar");
    client.press_chord(&[SHIFT, WORD_MODIFIER], "←");
    client.press_keys("chain");
    client.press_chord(&[CONTROL], "sx\n");
    assert_eq!(get_console_line(&mut client), "give chain");
    client.press_chord(&[SHIFT], "⇱");
    client.press_keys("⌦wait");
    assert_eq!(get_console_line(&mut client), "wait");
    client.press_chord(&[COMMAND_MODIFIER], "a");
    client.press_keys("⌫");
    assert_eq!(get_console_line(&mut client), "");
}

#[test]
fn edited_line_executes_in_order_with_the_other_keys_of_its_frame() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys("→:pawn rat 1 1⇱s\n←←:↑⌫2\n");
    assert_eq!(client.world_mut().resource::<ConsoleInput>().history, ["spawn rat 1 1", "spawn rat 1 2"]);
    assert_eq!((client.get_screen(), client.get_hero_position()), (Screen::Play, (9, 10)));
}

#[test]
fn console_has_the_focus_while_open_and_reopens_with_the_caret_at_the_end() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    for (keys, expects_focus) in [(":wai⇱", true), ("^", false), (":t", true)] {
        client.press_keys(keys);
        assert_eq!(client.world_mut().resource::<InputFocus>().get().is_some(), expects_focus, "{keys}");
    }
    assert_eq!(get_console_line(&mut client), "wait");
}

#[test]
fn held_keys_repeat_in_the_console_except_the_key_that_opened_it() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    for (key, press_count) in [(Key::Character(":".into()), 3), (Key::Character("a".into()), 5), (Key::Backspace, 2)] {
        for index in 0..press_count {
            client.send_key_press(KeyCode::F35, key.clone(), index > 0);
        }
    }
    client.0.update();
    assert_eq!(get_console_line(&mut client), "aaa");
}

#[test]
fn console_line_is_limited_to_200_characters() {
    let (_temp_directory, mut client) = TestClient::open_arena();
    client.press_keys(&format!(":{}⇱b", "a".repeat(205)));
    assert_eq!(get_console_line(&mut client), "a".repeat(200));
}

#[test]
fn seed_accepts_only_digits_that_keep_it_a_u64_at_any_caret_position() {
    let temp_directory = tempdir().unwrap();
    let mut client = TestClient::open(temp_directory.path(), None);
    client.press_keys("\n↑\n");
    assert_eq!(client.get_page(), Some(PageId::Seed));
    client.press_keys("8446744073709551615⇱+x 21");
    assert_eq!(get_seed_text(&mut client), u64::MAX.to_string());
    client.press_keys("⇲");
    client.press_chord(&[SHIFT], "←");
    client.press_keys("64");
    assert_eq!(get_seed_text(&mut client), (u64::MAX - 1).to_string());
    client.press_chord(&[COMMAND_MODIFIER], "a");
    client.press_keys("x13←2\n\n:wait");
    assert_eq!(client.world_mut().resource::<GameState>().seed, 123);
    assert_eq!((get_seed_text(&mut client), get_console_line(&mut client)), ("".into(), "wait".into()));
}
