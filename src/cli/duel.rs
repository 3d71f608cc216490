//! `deepwarden duel`

use std::io::Write;

use serde_json::json;

use super::{BatchOptions, CliError, GlobalOptions, create_count_parser, create_progress_bar};
use crate::{
    balance::{
        Rate,
        duel::{Duel, DuelStatistics, Team},
        run_batch,
    },
    simulation::TICKS_PER_TURN,
};

const FIGHTS_PER_JOB: u64 = 100;

#[derive(clap::Args)]
pub struct Options {
    /// The first team, such as `barbarian+chain+axe`, `wolf*3` or `wolf_leader,wolf*2`
    a: String,
    /// The second team
    b: String,
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = create_count_parser())]
    fights: u64,
    /// The initial distance between the teams, in tiles
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(i32).range(1..=100))]
    distance: i32,
    #[command(flatten)]
    batch: BatchOptions,
    #[command(flatten)]
    pub common: GlobalOptions,
}

pub fn run(global_options: &GlobalOptions, options: &Options, output: &mut impl Write) -> Result<(), CliError> {
    let content = global_options.get_packs().load_content()?;
    let parse_team =
        |text: &str| Team::parse(&content, text).map_err(|reason| CliError::Usage(format!("in `{text}`: {reason}")));
    let teams = [parse_team(&options.a)?, parse_team(&options.b)?];
    let create_duel = || Duel::new(&content, &teams, options.distance);
    create_duel().map_err(CliError::Usage)?;

    let progress = create_progress_bar(options.fights, "fights");
    let mut total = DuelStatistics::default();
    let run_job = |duel: &mut Duel, job_index: u64| {
        let fights = job_index * FIGHTS_PER_JOB..options.fights.min((job_index + 1) * FIGHTS_PER_JOB);
        let statistics = duel.run_fights(fights.map(|fight_index| options.batch.get_seed(fight_index)));
        progress.inc(statistics.fight_count);
        statistics
    };
    let job_count = options.fights.div_ceil(FIGHTS_PER_JOB);
    run_batch(
        job_count,
        options.batch.get_thread_count(),
        || create_duel().expect("`create_duel` succeeded above"),
        run_job,
        |statistics| {
            total += statistics;
            Ok::<_, CliError>(())
        },
    )?;
    drop(progress);
    write_report(options, total, output)
}

fn write_report(options: &Options, total: DuelStatistics, output: &mut impl Write) -> Result<(), CliError> {
    let win_rate = Rate { successes: total.wins, trials: total.fight_count };
    let mean_turns = total.ticks as f64 / TICKS_PER_TURN as f64 / total.fight_count as f64;
    let compute_mean_health =
        |team_index: usize, wins: u64| (wins > 0).then(|| total.remaining_health[team_index] as f64 / wins as f64);
    let (health_a, health_b) = (compute_mean_health(0, total.wins), compute_mean_health(1, total.losses));
    if options.batch.json {
        let mut line = json!(total);
        line["win_rate"] = win_rate.compute_ratio().into();
        line["interval"] = json!(win_rate.compute_interval());
        line["mean_turns"] = mean_turns.into();
        line["health_left"] = json!({ "a": health_a, "b": health_b });
        return Ok(writeln!(output, "{line}")?);
    }
    let DuelStatistics { fight_count: fights, wins, losses, draws, attack_count, .. } = total;
    writeln!(output, "{} wins {win_rate} against {}", options.a, options.b)?;
    writeln!(output, "{fights} fights: {wins} wins, {losses} losses, {draws} draws")?;
    writeln!(output, "A fight takes {mean_turns:.1} turns and {:.1} swings", attack_count as f64 / fights as f64)?;
    for (index, team_label) in ["The first side", "The second side"].into_iter().enumerate() {
        let (flee_count, surrenders) = (total.escapes[index], total.surrenders[index]);
        if flee_count + surrenders > 0 {
            writeln!(output, "{team_label}: {flee_count} flights and {surrenders} surrenders")?;
        }
    }
    for (team_label, mean_health) in [("The first side", health_a), ("The second side", health_b)] {
        if let Some(mean_health) = mean_health {
            writeln!(output, "{team_label} has {mean_health:.1} health left after a win")?;
        }
    }
    Ok(())
}
