//! The graphical client. It reads the game's components and sends commands, and never mutates game state directly.

mod action;
mod atlas;
mod autosave;
mod background;
mod batched_sprite;
mod bindings;
mod forecast;
mod frame_pacing;
mod game_events;
mod hud;
mod input;
mod live_reload;
mod monitor;
mod navigator;
mod notices;
mod packs;
mod profile;
mod render;
mod replay;
mod replay_viewer;
mod schedule;
mod screen;
mod screens;
mod session;
mod startup;
mod state;
mod text_field;
mod theme;
mod tutorial;
mod ui_context;
mod widget;

pub use forecast::FocusedForecast;
pub use notices::Notices;
pub use screen::{PageId, Screen};
pub use startup::create_app;
pub use state::{ConsoleInput, HotbarSlots, MapCursor, PageState, SeedInput};

use bevy::{prelude::*, state::app::StatesPlugin};

use crate::{
    content::{Content, Packs},
    game::{self, GameSetup, Snapshot},
    persistence::{BrokenPack, DataDirectory, Playback},
};

pub enum LaunchOptions {
    /// Opens the title screen if `setup` is `None`.
    Play {
        content: Content,
        packs: Packs,
        data_directory: DataDirectory,
        setup: Option<GameSetup>,
        broken_packs: Vec<BrokenPack>,
    },
    Replay {
        playback: Playback,
        start: Box<Snapshot>,
        data_directory: DataDirectory,
    },
}

/// Opens the window and blocks until it is closed.
pub fn run_client(mut app: App, options: LaunchOptions) -> Result<(), String> {
    add_headless_plugins(&mut app, options);
    app.add_plugins((
        theme::plugin,
        atlas::plugin,
        batched_sprite::plugin,
        widget::plugin,
        render::plugin,
        hud::plugin,
        frame_pacing::plugin,
        monitor::plugin,
    ));
    startup::use_single_threaded_executor(&mut app);
    // Bevy returns this exit code on Ctrl+C in the terminal, after a graceful shutdown that saves the game.
    const SIGINT_EXIT_CODE: u8 = 130;
    match app.run() {
        AppExit::Error(code) if code.get() != SIGINT_EXIT_CODE => Err("the window closed on an error".into()),
        _ => Ok(()),
    }
}

/// Adds the client plugins that do not render, and therefore need no display.
pub fn add_headless_plugins(app: &mut App, options: LaunchOptions) {
    if !app.is_plugin_added::<StatesPlugin>() {
        app.add_plugins(StatesPlugin);
    }
    app.add_plugins((
        game::plugin,
        schedule::plugin,
        state::plugin,
        notices::plugin,
        profile::plugin,
        packs::plugin,
        autosave::plugin,
        game_events::plugin,
        text_field::plugin,
        input::plugin,
        live_reload::plugin,
        replay::plugin,
        tutorial::plugin,
        forecast::plugin,
    ));
    let world = app.world_mut();
    let (LaunchOptions::Play { data_directory, .. } | LaunchOptions::Replay { data_directory, .. }) = &options;
    world.run_system_cached_with(profile::load_profile, data_directory.clone()).expect("`Notices` exists");
    match options {
        LaunchOptions::Play { content, packs, setup, broken_packs, .. } => {
            world.insert_resource(content);
            world.resource_mut::<Notices>().broken_packs = broken_packs;
            world.run_system_cached_with(packs::watch_menu_packs, packs).expect("the profile is loaded");
            match setup {
                Some(setup) => session::start_game(world, setup),
                None => world.run_system_cached_with(session::show_menu, PageId::Title).expect("the profile is loaded"),
            }
        }
        LaunchOptions::Replay { playback, start, .. } => replay::start_replay(world, playback, *start),
    }
}
