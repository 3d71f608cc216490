//! End-to-end tests of the binary in a real window, with input from `xdotool` and screenshots from ImageMagick.
//! They need a dedicated display, which `.ci/run` provides.

mod test_window;
mod text_field;

use std::{process::Command, time::Duration};

use deepwarden::{
    game::Game,
    grid::{GridPosition, create_rng_stream},
    persistence::{DataDirectory, Save},
    simulation::GameReader,
};
use rand::RngExt;
use test_window::{CYAN, ERROR_BORDER, MAGENTA, SELECTION_BACKGROUND, TestWindow, YELLOW, run_xdotool};

use crate::support::{build_command, encode_png, load_base, run_cli, wait_until, write_file};

#[test]
#[ignore = "needs a display"]
fn keyboard_attack_kills_rat_and_hot_reload_redraws_without_input() {
    let window = TestWindow::open_arena(&[("sprites/mark.png", &encode_png(MAGENTA))], "1");
    window.run_console_command("spawn rat 11 10");
    window.wait_for_save("the rat is spawned", |world| world.read_game(|reader| reader.iter_actors().count() == 2));
    wait_until("the rat dies", || {
        run_xdotool("key Right sleep 0.4");
        let saves = DataDirectory::new(Some(window.temp_directory.path().into())).list_saved_games().unwrap();
        Save::load(&saves[0].path, load_base()).unwrap().snapshot.get_game_state().kill_count == 1
    });

    window.run_console_command("spawn goblin 7 8");
    assert!(window.find_pixels(MAGENTA).is_empty());
    run_xdotool("sleep 2");
    let pack_directory = window.temp_directory.path().join("pack");
    write_file(&pack_directory, "enemies/x.ron", r#"[(id: "goblin", like: "goblin", sprite: "mark.png")]"#);
    wait_until("the edited row is drawn", || window.find_pixels(MAGENTA).len() > 2000);
    write_file(&pack_directory, "sprites/mark.png", encode_png(YELLOW));
    wait_until("the edited sprite is drawn", || window.find_pixels(YELLOW).len() > 2000);
    write_file(&pack_directory, "enemies/x.ron", r#"[(id: "goblin", lkie: "goblin")]"#);
    wait_until("the diagnostic is shown", || window.find_pixels(ERROR_BORDER).len() > 2000);
    write_file(&pack_directory, "enemies/x.ron", "[]");
    wait_until("the notice is cleared", || window.find_pixels(ERROR_BORDER).len() < 500);

    let replay_path =
        std::fs::read_dir(window.temp_directory.path().join("replays")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(run_cli(&["replay", "--verify", replay_path.to_str().unwrap()], "").exit_code, 0);
}

#[test]
#[ignore = "needs a display"]
fn projectile_effects_render_after_impact_without_input() {
    let ability_rows = br#"[(id: "lob", name: "Lob", target: Tile, missile: "lob.png", results: [Cloud("dye", 20)])]"#;
    let window = TestWindow::open_arena(
        &[
            ("abilities/x.ron", ability_rows),
            ("clouds/x.ron", br#"[(id: "dye", name: "dye", sprite: "dye.png")]"#),
            ("sprites/lob.png", &encode_png(YELLOW)),
            ("sprites/dye.png", &encode_png(MAGENTA)),
        ],
        "1",
    );
    window.run_console_command("learn lob");
    window.run_console_command("cast lob 3 5");
    wait_until("the cloud is drawn", || {
        let screenshot = window.capture_screenshot();
        let is_visible = |color| screenshot.pixels().filter(|pixel| pixel.0 == color).count() > 1000;
        assert!(!(is_visible(YELLOW) && is_visible(MAGENTA)), "the cloud was drawn before the projectile landed");
        is_visible(MAGENTA)
    });
}

#[test]
#[ignore = "needs a display"]
fn click_moves_hero_and_killed_process_resumes_from_autosave() {
    let mut window = TestWindow::open_arena(&[], "1");
    let (x, y) = window.find_pixels(CYAN)[0];
    run_xdotool(&format!("mousemove {} {} sleep 0.2 click 1", x + 24 + 3 * 48, y + 24 - 48));
    window.wait_for_save("the hero is on the clicked tile", |world| {
        world.read_game(|reader| reader.get_hero().position == GridPosition::new(13, 9))
    });

    window.kill_and_resume();
    run_xdotool("key Down");
    window.wait_for_save("the hero moves in the resumed game", |world| {
        world.read_game(|reader| reader.get_hero().position == GridPosition::new(13, 10))
    });
}

#[test]
#[ignore = "needs a display"]
fn mouse_only_input_covers_new_game_dialogue_combat_and_pickup() {
    let map_rows = br#"[(id: "village", like: "village", events: Add([(id: "x", on: When, checks: [Carries("watch")], results: [At((19, 10), [Spawn("pest")])])]))]"#;
    let enemy_rows = br#"[(id: "pest", name: "pest", sprite: "pest.png", stats: (max_hp: 1), loot: [("chain", 100)])]"#;
    let window = TestWindow::open_title_screen(&[
        ("sprites/creatures/keeper.png", &encode_png(MAGENTA)),
        ("sprites/pest.png", &encode_png(YELLOW)),
        ("maps/x.ron", map_rows),
        ("enemies/x.ron", enemy_rows),
    ]);
    let wait_for_state = |description, predicate: fn(&GameReader) -> bool| {
        window.wait_for_save(description, |world| world.read_game(predicate))
    };
    // Click New game, the first class, the keeper and her first reply.
    for color in [SELECTION_BACKGROUND, SELECTION_BACKGROUND, MAGENTA, SELECTION_BACKGROUND] {
        window.click_color(color);
    }
    wait_for_state("the hero has 40 gold", |reader| reader.get_hero().inventory.gold == 40);
    run_xdotool("click 3");
    // The pest stays on screen briefly after its death, so a blocking `click_color` could wait for it forever.
    let mut previous_pixels = Vec::new();
    wait_until("the pest is dead", || {
        if window.load_saved_world().is_some_and(|mut world| world.read_game(|reader| reader.state.kill_count == 1)) {
            return window.find_pixels(YELLOW).len() <= 1000;
        }
        window.try_click_color(YELLOW, &mut previous_pixels);
        false
    });
    let (hero, loot) = window
        .load_saved_world()
        .unwrap()
        .read_game(|reader| (reader.get_hero().position, reader.level.objects.last().unwrap().position));
    let (x, y) = window.find_pixels(CYAN)[0];
    run_xdotool(&format!(
        "mousemove {} {} sleep 0.1 click 1",
        x as i32 + 24 + (loot.x - hero.x) * 48,
        y as i32 + 24 + (loot.y - hero.y) * 48
    ));
    wait_for_state("the hero stands on the loot", |reader| {
        reader.level.iter_items_at(reader.get_hero().position).next().is_some()
    });
    window.click_color(CYAN);
    wait_for_state("the loot is taken", |reader| {
        reader.get_hero().has_item(reader.content.items.find("chain").unwrap())
    });
}

#[test]
#[ignore = "needs a display"]
fn keyboard_only_input_covers_new_game_dialogue_stairs_explore_and_return_home() {
    let window = TestWindow::open_title_screen(&[(
        "levels/x.ron",
        br#"[(id: "mine_1", like: "mine_1", enemies: 0, traps: 0, set_pieces: 0)]"#,
    )]);
    let press_and_wait = |keys: &str, description, predicate: fn(&GameReader) -> bool| {
        run_xdotool(&format!("key {keys}"));
        window.wait_for_save(description, |world| world.read_game(predicate));
    };
    press_and_wait("Return Return v Return", "the dialogue opens", |reader| reader.state.dialogue.is_some());
    press_and_wait("1 Escape greater", "the hero is on the stairs", |reader| {
        reader.get_tile(reader.get_hero().position).unwrap().stair_direction.is_some()
    });
    press_and_wait("greater o", "auto-explore moves the hero at depth 1", |reader| {
        reader.state.max_depth == 1 && reader.get_hero().position != reader.level.entry
    });
    // The first Escape may only interrupt auto-explore.
    wait_until("the menu opens", || {
        run_xdotool("key Escape sleep 0.4");
        window.find_pixels(SELECTION_BACKGROUND).len() > 5000
    });
    press_and_wait("Escape r", "the hero is home with the gold", |reader| {
        reader.state.return_location.is_some() && reader.get_hero().inventory.gold >= 40
    });
}

#[test]
#[ignore = "soak test"]
fn soak_save_survives_200_randomly_timed_process_kills() {
    let (mut window, mut rng, mut previous_turn) = (TestWindow::open_arena(&[], "1"), create_rng_stream(1, "kills"), 0);
    window.wait_for_save("the game is saved", |_| true);
    for _ in 0..200 {
        let mut key_repeater =
            Command::new("xdotool").args(["key", "--repeat", "999", "--delay", "8", "period"]).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(rng.random_range(0..600)));
        window.process.kill().and_then(|()| key_repeater.kill()).and_then(|()| key_repeater.wait()).unwrap();
        run_xdotool("keyup period");
        window.kill_and_resume();
        let saved_turn =
            window.load_saved_world().expect("the save exists").read_game(|reader| reader.state.get_turn());
        assert!(saved_turn >= std::mem::replace(&mut previous_turn, saved_turn));
    }
    let replay_path =
        std::fs::read_dir(window.temp_directory.path().join("replays")).unwrap().next().unwrap().unwrap().path();
    run_xdotool("sleep 1");
    assert!(
        previous_turn > 200 && run_cli(&["replay", "--verify", replay_path.to_str().unwrap()], "").exit_code == 0,
        "{previous_turn}"
    );
}

#[test]
#[ignore = "needs a display"]
fn tiles_render_seamless_and_pixel_aligned_at_any_scale_and_size() {
    let floor = encode_png(MAGENTA);
    let tiles = br#"[(id: "city_floor", name: "floor", sprite: "floor.png")]"#;
    for (scale, width, height) in [("1", 960, 540), ("1.25", 1601, 903), ("1.5", 1920, 1080)] {
        let window = TestWindow::open_arena(&[("sprites/floor.png", &floor), ("tiles/x.ron", tiles)], scale);
        run_xdotool(&format!("mousemove {} 5 windowsize --sync {} {width} {height}", width - 5, window.id));
        let tile_size = 16 * (height / 240);
        wait_until("the hero and the surrounding floor tiles are drawn without gaps", || {
            let hero = window.find_pixels(CYAN);
            if hero.len() as u32 != tile_size * tile_size {
                return false;
            }
            let (x, y) = hero[0];
            let is_near_hero = |&&(px, py): &&(u32, u32)| {
                (x - 3 * tile_size..x + 4 * tile_size).contains(&px)
                    && (y - 3 * tile_size..y + 4 * tile_size).contains(&py)
            };
            window.find_pixels(MAGENTA).iter().filter(is_near_hero).count() as u32 == 48 * tile_size * tile_size
        });
    }
}

#[test]
#[ignore = "needs a display"]
fn missing_graphics_driver_reports_error_without_backtrace() {
    let output =
        build_command(&[]).env("VK_ICD_FILENAMES", "/nonexistent.json").env("RUST_BACKTRACE", "1").output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && stderr.contains("graphics driver") && !stderr.contains("backtrace"),
        "{stderr}"
    );
}

#[test]
#[ignore = "needs a display"]
fn sigint_saves_and_exits_without_further_input() {
    let mut window = TestWindow::open_arena(&[], "1");
    run_xdotool("key Right Right sleep 1");
    assert!(Command::new("kill").args(["-INT", &window.process.id().to_string()]).status().unwrap().success());
    wait_until("the program exits", || window.process.try_wait().unwrap().is_some());
    assert!(window.process.wait().unwrap().success());
    assert_eq!(
        window.load_saved_world().unwrap().read_game(|reader| reader.get_hero().position),
        GridPosition::new(12, 10)
    );
}

#[test]
#[ignore = "needs a display"]
fn wheel_notch_zooms_one_step_and_key_chord_takes_no_turn() {
    let window = TestWindow::open_arena(&[], "1");
    let data_directory = DataDirectory::new(Some(window.temp_directory.path().into()));
    run_xdotool("mousemove 300 300 sleep 0.5 click 4 sleep 0.5 key ctrl+s ctrl+r alt+l alt+Tab Down");
    window.wait_for_save("Down moves the hero", |world| world.read_game(|reader| reader.get_hero().position.y == 11));
    assert_eq!(
        (
            window.load_saved_world().unwrap().read_game(|reader| reader.state.get_turn()),
            data_directory.load_settings().unwrap().zoom
        ),
        (1, 1)
    );
}

#[test]
#[ignore = "needs a display"]
fn window_fits_monitor_at_high_scale_factor() {
    let window = TestWindow::launch_with_files(&[], &["--map", "arena"], "2");
    let read_numbers = |text: String| {
        text.split(|character: char| !character.is_ascii_digit())
            .filter_map(|token| token.parse().ok())
            .collect::<Vec<u32>>()
    };
    let screen_size = read_numbers(run_xdotool("getdisplaygeometry"));
    wait_until("the window is within the screen bounds", || {
        let geometry = read_numbers(run_xdotool(&format!("getwindowgeometry --shell {}", window.id)));
        let [_, x, y, width, height, _] = geometry[..] else { return false };
        x + width <= screen_size[0] && y + height <= screen_size[1]
    });
    wait_until("the hero is drawn", || !window.find_pixels(CYAN).is_empty());
}
