//! `deepwarden map`

use std::io::Write;

use serde_json::json;

use super::{BatchOptions, CliError, GlobalOptions, create_count_parser, create_progress_bar};
use crate::{balance::run_batch, localization, mapgen};

#[derive(clap::Args)]
pub struct Options {
    /// [default: the depth of the first level]
    #[arg(long, value_name = "D")]
    depth: Option<i32>,
    /// Select the level by id instead of by depth
    #[arg(long, value_name = "ID", conflicts_with = "depth")]
    map: Option<String>,
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = create_count_parser())]
    count: u64,
    #[command(flatten)]
    batch: BatchOptions,
    #[command(flatten)]
    pub common: GlobalOptions,
}

pub fn run(global_options: &GlobalOptions, options: &Options, output: &mut impl Write) -> Result<(), CliError> {
    let content = global_options.get_packs().load_content()?;
    let level = match (options.depth, &options.map) {
        (Some(depth), _) => content.find_level_at_depth(depth),
        (_, Some(name)) => content.levels.find(name),
        _ => Ok(content.rules.first_level),
    };
    let level = level.map_err(CliError::Usage)?;
    let (name, depth) = (&content[level].name, content[level].spawn_depth.unwrap_or(0));
    let render_level = |(): &mut (), index: u64| {
        let seed = options.batch.get_seed(index);
        let rows = localization::render_generated_level(&content, &mapgen::generate_level(&content, level, seed));
        if options.batch.json {
            format!("{}\n", json!({ "seed": seed, "depth": depth, "rows": rows }))
        } else {
            format!("{name}: seed {seed}, depth {depth}\n{}\n\n", rows.join("\n"))
        }
    };
    let progress = create_progress_bar(options.count, "levels");
    run_batch(
        options.count,
        options.batch.get_thread_count(),
        || (),
        render_level,
        |level_text| {
            progress.inc(1);
            Ok(progress.suspend(|| output.write_all(level_text.as_bytes()))?)
        },
    )
}
