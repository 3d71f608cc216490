//! `deepwarden check`

use std::{
    io::{self, Write},
    path::PathBuf,
    sync::mpsc,
};

use serde_json::json;

use super::{CliError, GlobalOptions};
use crate::{
    content::{Content, Diagnostics, Watcher},
    lint,
};

#[derive(clap::Args)]
pub struct Options {
    /// The same as --pack
    #[arg(value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// Print JSON, one line for each check
    #[arg(long)]
    json: bool,
    /// Keep running, and check again whenever a file changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    pub common: GlobalOptions,
}

pub fn run(global_options: &GlobalOptions, options: &Options, output: &mut impl Write) -> Result<(), CliError> {
    let mut packs = global_options.get_packs();
    packs.overlays.extend(options.dirs.iter().cloned());
    let sources = packs.read_sources();
    let load_result = sources.clone().and_then(Content::load);
    let write_result_status = write_result(&load_result, options.json, output);
    if !options.watch {
        // A validation failure takes precedence over a write error such as a broken pipe.
        if let Err(diagnostics) = load_result {
            return Err(CliError::Failed(format!("found {}", format_count(diagnostics.0.len(), "fault"))));
        }
        return Ok(write_result_status?);
    }
    write_result_status?;
    let (sender, receiver) = mpsc::channel();
    let watcher = Watcher::start(packs, sources.unwrap_or_default(), move |load_result| {
        sender.send(load_result).ok();
    });
    let _watcher = watcher.map_err(|error| CliError::Failed(format!("the packs cannot be watched: {error}")))?;
    for load_result in receiver {
        write_result(&load_result, options.json, output)?;
    }
    Ok(())
}

fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn write_result(load_result: &Result<Content, Diagnostics>, as_json: bool, output: &mut impl Write) -> io::Result<()> {
    let warnings = load_result.as_ref().map_or_default(lint::collect_warnings);
    match load_result {
        _ if as_json => writeln!(
            output,
            "{}",
            json!({ "faults": load_result.as_ref().err().map_or(&[][..], |diagnostics| &diagnostics.0), "warnings": warnings })
        ),
        Err(diagnostics) => writeln!(io::stderr(), "{diagnostics}\n"),
        Ok(content) => {
            let warning_suffix = if warnings.is_empty() {
                String::new()
            } else {
                format!(", and {}", format_count(warnings.len(), "warning"))
            };
            io::stderr()
                .write_all(warnings.iter().map(|warning| format!("{warning}\n")).collect::<String>().as_bytes())?;
            let overlay_file_count = content.sources.files.keys().filter(|key| key.0 > 0).count();
            let overlay_suffix = if content.sources.packs.len() > 1 {
                format!(" ({overlay_file_count} in your packs)")
            } else {
                String::new()
            };
            for (location, noun, key) in &content.references.replaced_rows {
                writeln!(output, "{location}: note: this replaces the {noun} `{key}` whole")?;
            }
            writeln!(output, "No faults in {} files{overlay_suffix}{warning_suffix}.", content.sources.files.len())
        }
    }?;
    output.flush()
}
