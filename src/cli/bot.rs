//! `deepwarden bot`

use std::{
    io::{self, Write},
    path::PathBuf,
};

use serde_json::json;

use super::{BatchOptions, CliError, GlobalOptions, create_count_parser, create_progress_bar};
use crate::{
    balance::{GameRunner, GameStatistics, bot::BotStyle, run_batch},
    game::GameSetup,
};

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = create_count_parser())]
    games: u64,
    /// [default: cycle through the classes by seed]
    #[arg(long, value_name = "ID")]
    class: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    style: BotStyle,
    /// Write each game's replay into this directory
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Check the game's invariants after every action
    #[arg(long)]
    invariants: bool,
    #[command(flatten)]
    batch: BatchOptions,
    #[command(flatten)]
    pub common: GlobalOptions,
}

pub fn run(global_options: &GlobalOptions, options: &Options, output: &mut impl Write) -> Result<(), CliError> {
    let content = global_options.get_packs().load_content()?;
    let classes = match &options.class {
        Some(class_name) => vec![content.find_class(class_name).map_err(CliError::Usage)?],
        None => content.list_classes(),
    };
    let progress = create_progress_bar(options.games, "games");
    let play_game = |runner: &mut GameRunner, game: u64| {
        let seed = options.batch.get_seed(game);
        let setup = GameSetup {
            class: classes[(seed % classes.len() as u64) as usize],
            ..GameSetup::with_defaults(&content, seed)
        };
        let label = format!("{}-{seed}", content.get_key(setup.class));
        let mut replay_path = options.record.as_ref().map(|directory| directory.join(format!("{label}.jsonl")));
        let result = runner.play_game(setup, replay_path.as_deref());
        if result.failure.is_some() && replay_path.is_none() {
            runner.play_game(
                setup,
                Some(replay_path.insert(global_options.get_data_directory().create_replay_path(&label))),
            );
        }
        progress.inc(1);
        (result, replay_path.filter(|path| path.is_file()))
    };

    let mut statistics = GameStatistics::default();
    let create_runner = || GameRunner::new(&content, options.style, options.invariants);
    run_batch(options.games, options.batch.get_thread_count(), create_runner, play_game, |(game, replay_path)| {
        statistics.add_game(&game);
        progress.suspend(|| {
            if let Some(reason) = &game.failure {
                let replay_path = replay_path.map_or_default(|path| format!("; its replay is {}", path.display()));
                writeln!(io::stderr(), "seed {} ({}): {reason}{replay_path}", game.seed, game.class)?;
            }
            if options.batch.json { writeln!(output, "{}", json!(game)) } else { Ok(()) }
        })
    })?;
    drop(progress);
    if !options.batch.json {
        write_summary(&statistics, options.games, output)?;
    }
    match statistics.failure_count {
        0 => Ok(()),
        failures => Err(CliError::Failed(format!("{failures} of {} games failed", options.games))),
    }
}

fn write_summary(statistics: &GameStatistics, game_count: u64, output: &mut impl Write) -> io::Result<()> {
    let format_share = |count: u64| format!("{count:>7} {:>5.1}%", count as f64 * 100.0 / game_count as f64);
    writeln!(output, "Wins")?;
    for (class, rate) in &statistics.wins_by_class {
        writeln!(output, "  {class:16}{:>7} of {}: {rate}", rate.successes, rate.trials)?;
    }
    writeln!(output, "Lost, by the deepest level reached and the place")?;
    for ((depth, level_name), &count) in &statistics.losses_by_level {
        writeln!(output, "  {depth:<3}{level_name:13}{}", format_share(count))?;
    }
    writeln!(output, "Quests done")?;
    for (quest, &count) in &statistics.completed_quests {
        writeln!(output, "  {quest:16}{}", format_share(count))?;
    }
    writeln!(output, "Killed by")?;
    let mut killers: Vec<_> = statistics.killers.iter().collect();
    killers.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
    for (killer, &count) in killers {
        writeln!(output, "  {killer:16}{}", format_share(count))?;
    }
    Ok(())
}
