//! Persistent files: saves, replays, settings and the run history.

mod autosave;
mod data_directory;
mod file_lock;
mod files;
mod pack_selection;
mod replay;
mod run_history;
mod save;
mod settings;

pub use autosave::Autosave;
pub use data_directory::{DataDirectory, SavedGame};
pub use file_lock::FileLock;
pub use files::{FileError, ignore_not_found};
pub use pack_selection::BrokenPack;
pub use replay::{Playback, Recorder, ReplayError};
pub use run_history::{DiscoveryLog, RunRecord};
pub use save::{Save, SaveSummary};
pub use settings::Settings;
