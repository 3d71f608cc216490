//! The commands that require the `window` feature: `deepwarden` with no subcommand, and the replay viewer.

pub(super) use available::{run, watch_replay};

#[cfg(feature = "window")]
mod available {
    use crate::{
        cli::{CliError, GlobalOptions, NewGameOptions},
        client::{self, LaunchOptions},
        game::Snapshot,
        persistence::Playback,
    };

    pub fn run(global_options: &GlobalOptions, new_game_options: &NewGameOptions) -> Result<(), CliError> {
        let (packs, data_directory) = (global_options.get_packs(), global_options.get_data_directory());
        // Bevy's startup is slower than content loading and independent of it, so they run in parallel.
        let (app, load_result) = std::thread::scope(|scope| {
            let loader_thread = scope.spawn(|| {
                data_directory.load_content(&packs, &data_directory.load_settings().unwrap_or_default().packs)
            });
            (client::create_app(), loader_thread.join().expect("the loader returns diagnostics instead of panicking"))
        });
        let (content, broken_packs) = load_result?;
        let setup = new_game_options.has_any_option().then(|| new_game_options.build_setup(&content)).transpose()?;
        app.and_then(|app| {
            client::run_client(app, LaunchOptions::Play { content, packs, data_directory, setup, broken_packs })
        })
        .map_err(CliError::Failed)
    }

    pub fn watch_replay(
        global_options: &GlobalOptions,
        playback: Playback,
        initial_snapshot: Snapshot,
    ) -> Result<(), CliError> {
        let launch_options = LaunchOptions::Replay {
            playback,
            start: Box::new(initial_snapshot),
            data_directory: global_options.get_data_directory(),
        };
        client::create_app().and_then(|app| client::run_client(app, launch_options)).map_err(CliError::Failed)
    }
}

#[cfg(not(feature = "window"))]
mod available {
    use crate::{
        cli::{CliError, GlobalOptions, NewGameOptions},
        game::Snapshot,
        persistence::Playback,
    };

    const NO_WINDOW: &str =
        "this build has no window; use `console` or `replay --verify`, or build with the `window` feature";

    pub fn run(_: &GlobalOptions, _: &NewGameOptions) -> Result<(), CliError> {
        Err(CliError::Usage(NO_WINDOW.into()))
    }

    pub fn watch_replay(_: &GlobalOptions, _: Playback, _: Snapshot) -> Result<(), CliError> {
        Err(CliError::Usage(NO_WINDOW.into()))
    }
}
