//! `deepwarden replay`

use std::{io::Write, path::PathBuf};

use serde_json::json;

use super::{CliError, GlobalOptions, play};
use crate::{
    game::{self, Game},
    persistence::{Playback, ReplayError},
};

#[derive(clap::Args)]
pub struct Options {
    file: PathBuf,
    /// Re-execute the replay without a window, and compare every hash
    #[arg(long)]
    verify: bool,
    /// Print the result as JSON
    #[arg(long, requires = "verify")]
    json: bool,
    // A replay embeds its content, so `--pack` has no effect.
    #[command(flatten)]
    pub common: GlobalOptions,
}

pub fn run(global_options: &GlobalOptions, options: &Options, output: &mut impl Write) -> Result<(), CliError> {
    let (mut playback, initial_snapshot) = Playback::open(&options.file)?;
    if !options.verify {
        return play::watch_replay(global_options, playback, initial_snapshot);
    }
    let mut world = game::create_headless_world(initial_snapshot.content.clone());
    world.restore_snapshot(initial_snapshot);
    let result = loop {
        match playback.step(&mut world) {
            Ok(true) => drop(world.take_events()),
            step_result => break step_result,
        }
    };
    let final_snapshot = world.capture_snapshot();
    let (commands, turns, hash) =
        (playback.command_count, final_snapshot.get_game_state().get_turn(), final_snapshot.compute_hex_hash());
    match (&result, options.json) {
        (Ok(_), true) => {
            writeln!(output, "{}", json!({ "ok": true, "commands": commands, "turns": turns, "hash": hash }))?
        }
        (Ok(_), false) => {
            writeln!(output, "Verified {commands} commands over {turns} turns; the last hash is {hash}.")?
        }
        (Err(error), true) => {
            let turn = if let ReplayError::Desync { turn, .. } = error { *turn } else { turns };
            writeln!(output, "{}", json!({ "ok": false, "turn": turn, "error": error.to_string() })).ok();
        }
        (Err(_), false) => {}
    }
    Ok(result.map(drop)?)
}
