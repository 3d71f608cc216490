//! `deepwarden new-pack`

use std::{fs, io::Write, path::PathBuf};

use include_dir::{Dir, include_dir};

use super::{CliError, GlobalOptions};
use crate::{
    content::BASE_PACK,
    persistence::{FileError, ignore_not_found},
};

static STARTER_PACK: Dir = include_dir!("$CARGO_MANIFEST_DIR/packs/starter");

#[derive(clap::Args)]
pub struct Options {
    /// The output directory, which must be empty or not exist
    dir: PathBuf,
    /// Write the base pack instead, as a reference to copy from
    #[arg(long)]
    base: bool,
    #[command(flatten)]
    pub common: GlobalOptions,
}

pub fn run(
    global_options: &GlobalOptions,
    Options { dir: directory, base, .. }: &Options,
    output: &mut impl Write,
) -> Result<(), CliError> {
    let is_hidden = |entry: fs::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = ignore_not_found(fs::read_dir(directory))
        .map_err(|error| FileError::new(directory, format!("could not write: {error}")))?;
    if entries.is_some_and(|mut entries| !entries.all(|entry| entry.is_ok_and(is_hidden))) {
        return Err(FileError::new(directory, "the directory is not empty, so nothing was written").into());
    }
    fs::create_dir_all(directory)
        .and_then(|()| if *base { &BASE_PACK } else { &STARTER_PACK }.extract(directory))
        .map_err(|error| FileError::new(directory, format!("could not write: {error}")))?;
    if *base {
        return Ok(writeln!(output, "Wrote the base pack to {}.", directory.display())?);
    }
    let (directory, packs_directory) = (directory.display(), global_options.get_data_directory().get_packs_directory());
    writeln!(output, "Wrote a pack to {directory}. Play it, and save its files while the game runs:\n")?;
    writeln!(
        output,
        "  deepwarden --pack \"{directory}\" --seed 1\n  deepwarden check --pack \"{directory}\" --watch\n"
    )?;
    Ok(writeln!(output, "To switch it on from the title screen, move it into {}.", packs_directory.display())?)
}
