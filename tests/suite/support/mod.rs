//! Shared test fixtures and helper functions.

mod events;
mod program;
#[cfg(feature = "window")]
mod test_client;
mod test_game;
mod typed_commands;

use std::{
    fs,
    path::Path,
    sync::LazyLock,
    time::{Duration, Instant},
};

use bevy::prelude::World;
use deepwarden::{
    analysis::PlayerKnowledge,
    balance::bot::Bot,
    content::{Content, Diagnostics, Packs},
    game::{self, Game, GameSetup},
    simulation::GameStatus,
};
pub(crate) use events::{assert_event, assert_no_event, count_events};
pub use events::{list_attacks, list_messages};
pub use program::{build_command, run_cli, run_console};
#[cfg(feature = "window")]
pub use test_client::TestClient;
pub use test_game::TestGame;
pub use typed_commands::{HERO_ID, TravelResult};

pub fn load_base() -> Content {
    static BASE: LazyLock<Content> = LazyLock::new(|| Packs::default().load_content().expect("the base pack is valid"));
    BASE.clone()
}

/// Loads the sources of `content` with one more pack, whose `files` are `(path, text)` pairs.
pub fn try_add_pack(content: &Content, files: &[(&str, &str)]) -> Result<Content, Diagnostics> {
    Content::load(content.sources.clone().with_pack("pack", files))
}

pub fn add_pack(content: &Content, files: &[(&str, &str)]) -> Content {
    try_add_pack(content, files).unwrap_or_else(|diagnostics| panic!("{diagnostics}"))
}

pub fn new_game(content: &Content, class: &str, seed: u64) -> World {
    let mut world = game::create_headless_world(content.clone());
    world
        .start_game(GameSetup { class: content.find_class(class).unwrap(), ..GameSetup::with_defaults(content, seed) });
    world
}

/// Executes the next intent of `bot`. Returns `false` if the game is over.
pub fn step_bot(world: &mut World, bot: &mut Bot) -> bool {
    assert!(world.read_game(|reader| reader.state.get_turn()) < 50_000, "the bot did not finish within 50,000 turns");
    let intent = world.read_game(|reader| {
        (reader.state.status == GameStatus::Playing).then(|| bot.choose_intent(&PlayerKnowledge::new(reader)))
    });
    let Some(intent) = intent else { return false };
    world.execute_command(intent.expect("`choose_intent` returns an intent")).expect("the bot's intent is valid");
    true
}

pub fn write_file(root: &Path, path: &str, bytes: impl AsRef<[u8]>) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// Returns the sorted names of the entries in `directory`.
pub fn list_files(directory: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Formats a RON file that defines the prefab `m` with `fields`. The rows of `drawing` are separated by whitespace.
pub fn format_map_row(drawing: &str, fields: &str) -> String {
    let lines: Vec<_> = drawing.split_whitespace().map(|line| format!("{line:?}")).collect();
    format!("[(id: \"m\", drawing: [{}], {fields})]", lines.join(", "))
}

/// Resolves `path` relative to `tests/formats/1`.
pub fn get_format_1_path(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/1").join(path)
}

/// Encodes a 16x16 PNG filled with `color`.
pub fn encode_png(color: [u8; 3]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(16, 16, image::Rgb(color)).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Polls `predicate` until it returns `true`. The 40-second timeout only guards against a hang.
pub fn wait_until(description: &str, mut predicate: impl FnMut() -> bool) {
    let start = Instant::now();
    while !predicate() {
        assert!(start.elapsed() < Duration::from_secs(40), "timed out after 40 s waiting until {description}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Configures proptest to run `case_count` cases with a fixed seed, so that failures are reproducible.
pub fn configure_cases(case_count: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases: case_count, rng_seed, failure_persistence: None, ..Default::default() }
}
