//! Data that persists across games: the run history and the discovery log. Both files are append-only and line-based,
//! so neither a crash nor a concurrent process can destroy existing entries.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::Write,
    path::PathBuf,
};

use bevy::prelude::Resource;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    DataDirectory, FileError,
    files::{ignore_not_found, read_text},
};

const HISTORY_FILE: &str = "history.jsonl";
const DISCOVERIES_FILE: &str = "lore.jsonl";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunRecord {
    /// The string id of the class.
    pub class: String,
    pub seed: u64,
    #[serde(rename = "won")]
    pub is_victory: bool,
    /// The title of the ending, or the cause of death.
    #[serde(rename = "end")]
    pub end_description: String,
    pub depth: i32,
    pub hero_level: i32,
    #[serde(rename = "turns")]
    pub turn_count: u64,
    pub gentle: bool,
    pub practice: bool,
    /// Stored relative to the data directory.
    #[serde(rename = "replay")]
    pub replay_path: PathBuf,
}

/// The hints that have been shown, and the creatures that have been seen.
#[derive(Resource, Default)]
pub struct DiscoveryLog(BTreeSet<(String, String)>);

impl DiscoveryLog {
    pub fn contains(&self, category: &str, id: &str) -> bool {
        self.0.contains(&(category.into(), id.into()))
    }

    /// Returns the stored ids of `category`.
    pub fn list_ids(&self, category: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |entry| entry.0 == category).map(|entry| &*entry.1)
    }

    pub fn record_discovery(
        &mut self,
        data_directory: &DataDirectory,
        category: &str,
        id: &str,
    ) -> Result<(), FileError> {
        if self.0.insert((category.into(), id.into())) {
            data_directory.append_line(DISCOVERIES_FILE, &(category, id), false)
        } else {
            Ok(())
        }
    }
}

impl DataDirectory {
    /// Returns the records, newest first.
    pub fn read_history(&self) -> Result<Vec<RunRecord>, FileError> {
        let records = self.read_lines(HISTORY_FILE)?.into_iter().rev();
        Ok(records
            .map(|record: RunRecord| RunRecord { replay_path: self.root.join(&record.replay_path), ..record })
            .collect())
    }

    /// Syncs `record` to disk before returning, so that the caller can then safely delete the save.
    pub fn add_to_history(&self, record: &RunRecord) -> Result<(), FileError> {
        let replay_path = record.replay_path.strip_prefix(&self.root).unwrap_or(&record.replay_path).into();
        self.append_line(HISTORY_FILE, &RunRecord { replay_path, ..record.clone() }, true)
    }

    pub fn read_discoveries(&self) -> Result<DiscoveryLog, FileError> {
        Ok(DiscoveryLog(self.read_lines(DISCOVERIES_FILE)?.into_iter().collect()))
    }

    /// Skips invalid lines, such as one truncated by a crash.
    fn read_lines<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>, FileError> {
        let path = self.root.join(name);
        let text =
            ignore_not_found(read_text(&path)).map_err(|error| FileError::new(&path, error))?.unwrap_or_default();
        Ok(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }

    /// Writes the newline before `entry`, to terminate any truncated line.
    fn append_line(&self, name: &str, entry: &impl Serialize, must_sync: bool) -> Result<(), FileError> {
        let path = self.root.join(name);
        let write = || {
            fs::create_dir_all(&self.root)?;
            let mut file = File::options().create(true).append(true).open(&path)?;
            file.write_all(format!("\n{}", serde_json::to_string(entry)?).as_bytes())?;
            if must_sync { file.sync_data() } else { Ok(()) }
        };
        write().map_err(|error| FileError::new(&path, format!("could not write: {error}")))
    }
}
