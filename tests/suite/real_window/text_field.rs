//! The console's text field in a real window.

use deepwarden::{game::Game, grid::GridPosition};

use super::test_window::{TestWindow, run_xdotool};
use crate::support::wait_until;

const TEXT_SELECTION: [u8; 3] = [58, 78, 128];

/// Returns the user and system CPU time of the process of `window`, in clock ticks.
fn read_cpu_ticks(window: &TestWindow) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/stat", window.process.id())).unwrap();
    let fields = status.rsplit(')').next().unwrap().split_whitespace();
    fields.skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
}

#[test]
#[ignore = "needs a display"]
fn console_draws_selection_sleeps_while_open_and_moves_caret_on_click() {
    let window = TestWindow::open_arena(&[], "1");
    run_xdotool("key colon p a w n space r a t space 1 space 1 ctrl+a");
    wait_until("the selection is drawn", || window.find_pixels(TEXT_SELECTION).len() > 1000);
    wait_until("the process uses no CPU time for two seconds", || {
        let initial_ticks = read_cpu_ticks(&window);
        run_xdotool("sleep 2");
        read_cpu_ticks(&window) == initial_ticks
    });

    let (x, y) = window.find_pixels(TEXT_SELECTION)[0];
    run_xdotool(&format!("mousemove {} {} click 1", x + 2, y + 8));
    wait_until("the selection is collapsed", || window.find_pixels(TEXT_SELECTION).is_empty());
    run_xdotool("key s Return");
    window.wait_for_save("the rat is spawned and the hero has not moved", |world| {
        world.read_game(|reader| {
            reader.iter_actors().count() == 2 && reader.get_hero().position == GridPosition::new(10, 10)
        })
    });
}

#[test]
#[ignore = "needs a display"]
fn closing_the_console_removes_its_text_from_the_screen() {
    let window = TestWindow::open_arena(&[], "1");
    let capture_bottom_strip = || {
        let screenshot = window.capture_screenshot();
        image::imageops::crop_imm(&screenshot, 0, screenshot.height() - 40, screenshot.width() / 2, 40).to_image()
    };
    run_xdotool("sleep 2");
    let expected_strip = capture_bottom_strip();
    run_xdotool("key colon w a i t space w a i t space w a i t ctrl+a");
    wait_until("the selection is drawn", || window.find_pixels(TEXT_SELECTION).len() > 1000);
    run_xdotool("key Escape");
    wait_until("the button bar is drawn as before", || capture_bottom_strip() == expected_strip);
}
