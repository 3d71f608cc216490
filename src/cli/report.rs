//! `deepwarden report`

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use serde_json::json;

use super::{BatchOptions, CliError, GlobalOptions, create_progress_bar};
use crate::{
    balance::{
        bot::BotStyle,
        report::{Comparison, GameSample, PAGE_SIGNATURE, ReportStatistics, SamplePlan, render_page},
    },
    content::{Content, Packs},
    persistence::{FileError, ignore_not_found},
};

const OTHER_STYLES: [(&str, BotStyle); 3] =
    [("random choices", BotStyle::Whim), ("farming", BotStyle::Farm), ("bumping", BotStyle::Bump)];

#[derive(clap::Args)]
pub struct Options {
    /// Also run this pack, loaded on top of only the base content, and show the differences
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,
    /// Games per class [default: 100, or 200 with --against]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100_000))]
    games: Option<u64>,
    #[arg(long, value_name = "FILE", default_value = "report.html")]
    out: PathBuf,
    #[command(flatten)]
    batch: BatchOptions,
    #[command(flatten)]
    pub common: GlobalOptions,
}

pub fn run(global_options: &GlobalOptions, options: &Options, output: &mut impl Write) -> Result<(), CliError> {
    let content = global_options.get_packs().load_content()?;
    let other_content =
        options.against.as_ref().map(|pack| Packs::with_default_base(vec![pack.clone()]).load_content()).transpose()?;
    check_writable(&options.out)?;
    let games_per_class = options.games.unwrap_or(if other_content.is_some() { 200 } else { 100 });
    let sample_plan =
        SamplePlan { first_seed: options.batch.seed, games_per_class, thread_count: options.batch.get_thread_count() };
    let styles = if other_content.is_some() { &[][..] } else { &OTHER_STYLES };
    let batch_count = content.list_classes().len() * (1 + styles.len())
        + other_content.as_ref().map_or(0, |other_content| other_content.list_classes().len());
    let progress = create_progress_bar(games_per_class * batch_count as u64, "games");
    let play_sample = |name: &str, content: &Content, style| {
        GameSample::play_games(name, content, style, sample_plan, || progress.inc(1))
    };

    let sample = play_sample(&format_pack_names(&content), &content, BotStyle::Tactical);
    let other_samples: Vec<_> = styles.iter().map(|&(name, style)| play_sample(name, &content, style)).collect();
    let statistics = ReportStatistics::from_samples(&sample, &other_samples, other_samples.first());
    let comparison = other_content.map(|other_content| {
        Comparison::from_samples(
            &sample,
            &statistics,
            &play_sample(&format_pack_names(&other_content), &other_content, BotStyle::Tactical),
        )
    });
    drop(progress);
    fs::write(&options.out, render_page(&statistics, comparison.as_ref(), sample_plan))
        .map_err(|error| create_write_error(&options.out, error))?;
    if options.batch.json {
        return Ok(writeln!(
            output,
            "{}",
            json!({ "file": options.out.display().to_string(), "findings": statistics, "comparison": comparison })
        )?);
    }
    if comparison.is_none() {
        for class in &statistics.classes {
            writeln!(output, "{:16}{:5.1}% won", class.name, class.wins.value * 100.0)?;
        }
    }
    for change in comparison.iter().flat_map(|comparison| &comparison.wins) {
        let significance = if change.is_noise { "only noise" } else { "real" };
        writeln!(
            output,
            "{:16}{:5.1}% -> {:.1}%: {significance}",
            change.label,
            change.first * 100.0,
            change.second * 100.0
        )?;
    }
    Ok(writeln!(output, "Wrote {}.", options.out.display())?)
}

fn format_pack_names(content: &Content) -> String {
    content
        .sources
        .list_pack_names()
        .reduce(|joined_names, name| format!("{joined_names} + {name}"))
        .unwrap_or("the base game".into())
}

fn create_write_error(path: &Path, reason: impl std::fmt::Display) -> FileError {
    FileError::new(path, format!("could not write the report: {reason}"))
}

/// Fails if `path` is not writable, or is a non-empty file other than a report. Called before the slow simulation.
fn check_writable(path: &Path) -> Result<(), FileError> {
    let check = || {
        if ignore_not_found(fs::metadata(path))?.is_some_and(|metadata| metadata.is_file() && metadata.len() > 0) {
            let mut prefix = Vec::new();
            File::open(path)?.take(PAGE_SIGNATURE.len() as u64).read_to_end(&mut prefix)?;
            if prefix != PAGE_SIGNATURE.as_bytes() {
                return Err(io::Error::other(
                    "the file already exists and is not a report; choose another path with --out",
                ));
            }
        }
        File::options().append(true).create(true).open(path).map(drop)
    };
    check().map_err(|error| create_write_error(path, error))
}
