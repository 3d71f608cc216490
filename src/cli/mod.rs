//! The command-line interface, with one module per subcommand.

mod bot;
mod check;
mod console;
mod duel;
mod map;
mod new_pack;
mod play;
mod replay;
mod report;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::{Args, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};

use crate::{
    content::{Content, Diagnostics, Packs},
    game::{GameSetup, generate_seed},
    persistence::{DataDirectory, FileError, ReplayError},
};

/// A data-driven roguelike in which every number explains itself. With no command, starts the game.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(flatten)]
    common: GlobalOptions,
    #[command(flatten)]
    start: NewGameOptions,
    #[command(subcommand)]
    command: Option<CliCommand>,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Validate all content
    Check(check::Options),
    /// Play by text commands on standard input
    Console(console::Options),
    /// Simulate many fights between two teams
    Duel(duel::Options),
    /// Run complete games with the bot
    Bot(bot::Options),
    /// Print generated levels
    Map(map::Options),
    /// Watch or verify a recorded game
    Replay(replay::Options),
    /// Write an HTML report on game balance, or on the differences between two packs
    Report(report::Options),
    /// Create a small working pack as a template
    NewPack(new_pack::Options),
}

#[derive(Args)]
struct GlobalOptions {
    /// Load a pack on top of the base content; may be repeated
    #[arg(long = "pack", value_name = "DIR")]
    packs: Vec<PathBuf>,
    /// The directory for saves and replays [default: the platform's data directory]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

impl GlobalOptions {
    fn get_packs(&self) -> Packs {
        Packs::with_default_base(self.packs.clone())
    }

    fn get_data_directory(&self) -> DataDirectory {
        DataDirectory::new(self.data_dir.clone())
    }

    /// Merges the options before and after the subcommand: `packs` are concatenated, and the later `data_dir` is used.
    fn merge_options(mut self, subcommand_options: &GlobalOptions) -> Self {
        self.packs.extend(subcommand_options.packs.iter().cloned());
        Self { data_dir: subcommand_options.data_dir.clone().or(self.data_dir), ..self }
    }
}

#[derive(Args)]
struct NewGameOptions {
    /// The same seed generates the same dungeon [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The hero's class
    #[arg(long, value_name = "ID")]
    class: Option<String>,
    /// Start on this level, such as `arena`
    #[arg(long, value_name = "ID")]
    map: Option<String>,
    /// Gentle mode, in which the hero respawns at home after death
    #[arg(long)]
    gentle: bool,
}

impl NewGameOptions {
    fn has_any_option(&self) -> bool {
        self.seed.is_some() || self.class.is_some() || self.map.is_some() || self.gentle
    }

    fn build_setup(&self, content: &Content) -> Result<GameSetup, CliError> {
        let default_setup = GameSetup::with_defaults(content, self.seed.unwrap_or_else(generate_seed));
        let class = self.class.as_ref().map_or(Ok(default_setup.class), |name| content.find_class(name));
        let level = self.map.as_ref().map_or(Ok(default_setup.level), |name| content.levels.find(name));
        Ok(GameSetup {
            class: class.map_err(CliError::Usage)?,
            level: level.map_err(CliError::Usage)?,
            gentle: self.gentle,
            ..default_setup
        })
    }
}

/// The options of every command that runs over a range of seeds.
#[derive(Args)]
struct BatchOptions {
    /// The first seed; each further seed is incremented by 1
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// [default: the number of CPU cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl BatchOptions {
    fn get_seed(&self, offset: u64) -> u64 {
        self.seed.wrapping_add(offset)
    }

    fn get_thread_count(&self) -> usize {
        self.threads.unwrap_or(0).into()
    }
}

fn create_count_parser() -> clap::builder::RangedU64ValueParser {
    clap::value_parser!(u64).range(1..=1_000_000_000_000)
}

/// Creates a progress bar that is drawn on standard error, and only if that is a terminal.
fn create_progress_bar(length: u64, unit: &str) -> ProgressBar {
    let template = format!("{{bar:40}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left");
    let style = ProgressStyle::with_template(&template).expect("`template` is valid");
    ProgressBar::new(length).with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

#[derive(Debug, thiserror::Error)]
enum CliError {
    #[error("error: {0}")]
    Usage(String),
    #[error("error: {0}")]
    Failed(String),
    #[error("{0}")]
    Content(#[from] Diagnostics),
    #[error("error: {0}")]
    File(#[from] FileError),
    #[error("error: {0}")]
    Replay(#[from] ReplayError),
    #[error("error: {0}")]
    Io(#[from] io::Error),
}

pub fn run() -> ExitCode {
    let Cli { common: global_options, start: new_game_options, command } = Cli::parse();
    let output = &mut io::stdout();
    let result = match command {
        None => play::run(&global_options, &new_game_options),
        Some(_) if new_game_options.has_any_option() => {
            Err(CliError::Usage("--seed, --class, --map and --gentle must follow the subcommand".into()))
        }
        Some(CliCommand::Check(options)) => {
            check::run(&global_options.merge_options(&options.common), &options, output)
        }
        Some(CliCommand::Console(options)) => {
            console::run(&global_options.merge_options(&options.common), &options, output)
        }
        Some(CliCommand::Duel(options)) => duel::run(&global_options.merge_options(&options.common), &options, output),
        Some(CliCommand::Bot(options)) => bot::run(&global_options.merge_options(&options.common), &options, output),
        Some(CliCommand::Report(options)) => {
            report::run(&global_options.merge_options(&options.common), &options, output)
        }
        Some(CliCommand::NewPack(options)) => {
            new_pack::run(&global_options.merge_options(&options.common), &options, output)
        }
        Some(CliCommand::Map(options)) => map::run(&global_options.merge_options(&options.common), &options, output),
        Some(CliCommand::Replay(options)) => {
            replay::run(&global_options.merge_options(&options.common), &options, output)
        }
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(CliError::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            writeln!(io::stderr(), "{error}").ok();
            ExitCode::from(if matches!(error, CliError::Usage(_)) { 2 } else { 1 })
        }
    }
}
