//! The data directory. Each game has its own save file, which is locked during play, so that no other game or process
//! can overwrite it.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{FileError, FileLock, Recorder, SaveSummary, files::ignore_not_found};

#[derive(Clone)]
pub struct DataDirectory {
    pub(super) root: PathBuf,
}

pub struct SavedGame {
    pub path: PathBuf,
    pub summary: Result<SaveSummary, FileError>,
    pub modified_time: Option<SystemTime>,
}

impl DataDirectory {
    /// `root` defaults to the platform's application data directory.
    pub fn new(root: Option<PathBuf>) -> Self {
        let get_default_root = || Some(directories::ProjectDirs::from("", "", "Deepwarden")?.data_dir().to_owned());
        Self { root: root.or_else(get_default_root).unwrap_or_else(|| "deepwarden-data".into()) }
    }

    /// Returns the saves, most recently modified first.
    pub fn list_saved_games(&self) -> Result<Vec<SavedGame>, FileError> {
        let directory = self.root.join("saves");
        let list_entries =
            || ignore_not_found(fs::read_dir(&directory))?.into_iter().flatten().collect::<Result<Vec<_>, _>>();
        let paths =
            list_entries().map_err(|error| FileError::new(&directory, error))?.into_iter().map(|entry| entry.path());
        let mut saves: Vec<_> = paths
            .filter(|path| path.extension().is_some_and(|extension| extension == "json"))
            .map(|path| (fs::metadata(&path).and_then(|metadata| metadata.modified()).ok(), path))
            .collect();
        saves.sort();
        Ok(saves
            .into_iter()
            .rev()
            .map(|(modified_time, path)| SavedGame { summary: SaveSummary::read(&path), path, modified_time })
            .collect())
    }

    /// Removes the lock files and temporary files that killed processes have left.
    pub fn remove_stale_files(&self) {
        for directory in ["", "saves", "replays"] {
            FileLock::remove_stale_files(&self.root.join(directory));
        }
    }

    /// Deletes the save at `save_path` and its replay. Fails if the save is locked.
    pub fn delete_saved_game(&self, save_path: &Path) -> Result<(), FileError> {
        FileLock::acquire(save_path)?.remove_file()?;
        let replay_path = self.get_replay_path(save_path);
        fs::remove_file(Recorder::get_successor_path(&replay_path)).ok();
        fs::remove_file(replay_path).ok();
        Ok(())
    }

    pub fn create_save_path(&self, label: &str) -> PathBuf {
        self.create_unique_path("saves", label, "json")
    }

    pub fn create_replay_path(&self, label: &str) -> PathBuf {
        self.create_unique_path("replays", label, "jsonl")
    }

    /// Returns the replay path for `save_path`. All sessions of a game share one replay.
    pub fn get_replay_path(&self, save_path: &Path) -> PathBuf {
        self.root.join("replays").join(save_path.file_name().unwrap_or_default()).with_extension("jsonl")
    }

    pub(super) fn create_unique_path(&self, directory: &str, label: &str, extension: &str) -> PathBuf {
        let timestamp = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        self.root.join(directory).join(format!("{label}-{timestamp}-{}.{extension}", std::process::id()))
    }
}
