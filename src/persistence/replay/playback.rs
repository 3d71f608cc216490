//! Re-executes a replay in the simulation, and compares each state with the recorded one.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use serde_json::value::RawValue;

use super::{CURRENT_RELEASE, ReplayEntry, ReplayHeader, keyframe};
use crate::{
    content::{Content, Sources},
    game::{Game, GameCommand, Snapshot},
    persistence::FileError,
    simulation::GameState,
};

const MAX_LINE_BYTES: u64 = 512 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error(transparent)]
    Unreadable(#[from] FileError),
    #[error("the replay differs at turn {turn} (line {line}): {reason}")]
    Desync { turn: u64, line: usize, reason: String },
    #[error("the replay is incomplete: it is truncated after turn {turn} (line {line})")]
    Truncated { turn: u64, line: usize },
}

#[derive(Resource)]
pub struct Playback {
    path: PathBuf,
    file: BufReader<File>,
    line_number: usize,
    version: usize,
    /// The release that recorded the current line.
    release: String,
    /// The content files as of the current line. `content` caches the result of loading them.
    sources: Sources,
    content: Option<Content>,
    /// Whether the file may end after the current line.
    is_complete: bool,
    /// The number of commands executed so far.
    pub command_count: usize,
}

impl Playback {
    /// Opens the replay at `path`, and also returns its initial snapshot.
    pub fn open(path: &Path) -> Result<(Self, Snapshot), FileError> {
        let mut file = BufReader::new(File::open(path).map_err(|error| FileError::from_open_error(path, error))?);
        let header = read_line(&mut file, path)?;
        let ReplayHeader { version, release, .. } =
            ReplayHeader::parse(&header).map_err(|reason| FileError::new(path, reason))?;
        let mut playback = Self {
            path: path.into(),
            file,
            line_number: 1,
            version,
            release,
            sources: default(),
            content: None,
            is_complete: false,
            command_count: 0,
        };
        let (Some(ReplayEntry::Content(_)), Some(ReplayEntry::Start(state))) =
            (playback.read_entry()?, playback.read_entry()?)
        else {
            return Err(
                playback.create_corruption_error("the content or the initial state is missing, so it is incomplete")
            );
        };
        let initial_snapshot = playback.decode_state(&state)?;
        Ok((playback, initial_snapshot))
    }

    /// Returns the release that recorded the current line, unless it is `CURRENT_RELEASE`.
    pub fn get_other_release(&self) -> Option<String> {
        (self.release != CURRENT_RELEASE).then(|| self.release.escape_debug().to_string())
    }

    /// Executes entries up to and including the next command, reload or state jump. Returns `false` at the end.
    pub fn step(&mut self, world: &mut World) -> Result<bool, ReplayError> {
        loop {
            let turn = world.resource::<GameState>().get_turn();
            let Some(entry) = self.read_entry()? else {
                return self.is_complete.ok_or(ReplayError::Truncated { turn, line: self.line_number }).map(|()| false);
            };
            let is_other_release = self.release != CURRENT_RELEASE;
            match entry {
                ReplayEntry::Command(raw_value) => {
                    self.command_count += 1;
                    let command = world
                        .resource::<Content>()
                        .with_string_ids(|| serde_json::from_str::<GameCommand>(raw_value.get()));
                    let command = command.map_err(|error| {
                        self.create_desync_error(turn, format!("the recorded command is unknown: {error}"))
                    })?;
                    world
                        .execute_command(command)
                        .map_err(|_| self.create_desync_error(turn, "the recorded command failed validation"))?;
                    return Ok(true);
                }
                ReplayEntry::Checksum { turn, hash, trace } => {
                    let snapshot = world.capture_snapshot();
                    let (actual_hash, expected_hash) = match trace {
                        Some(trace) if is_other_release => (snapshot.compute_trace_hash(), trace),
                        _ => (snapshot.compute_hex_hash(), hash),
                    };
                    if actual_hash != expected_hash {
                        return Err(self.create_desync_error(
                            turn,
                            format!("the state hash is {actual_hash}, expected {}", expected_hash.escape_debug()),
                        ));
                    }
                }
                ReplayEntry::Content(_) => {
                    let reloaded = world.capture_snapshot().migrate_to_content(self.load_content()?);
                    world.restore_snapshot(reloaded.map_err(|diagnostic| self.create_desync_error(turn, diagnostic))?);
                    return Ok(true);
                }
                ReplayEntry::StateJump { game: raw_state, .. } => {
                    world.restore_snapshot(self.decode_state(&raw_state)?);
                    return Ok(true);
                }
                // Equal trace hashes do not imply equal states.
                ReplayEntry::Keyframe(raw_state) if is_other_release => {
                    world.restore_snapshot(self.decode_state(&raw_state)?)
                }
                ReplayEntry::Keyframe(raw_state) => {
                    if self.decode_state(&raw_state)?.compute_hash() != world.capture_snapshot().compute_hash() {
                        return Err(self.create_desync_error(turn, "the keyframe does not match the simulated state"));
                    }
                }
                ReplayEntry::Start(_) => {
                    return Err(self.create_corruption_error("duplicate `start` entry").into());
                }
                ReplayEntry::Release(_) => {}
                ReplayEntry::End => return Ok(false),
            }
        }
    }

    /// Restores the next recorded state after a [`ReplayError::Desync`]. Returns `false` if there is none.
    pub fn skip_to_keyframe(&mut self, world: &mut World) -> Result<bool, FileError> {
        while let Some(entry) = self.read_entry()? {
            if let ReplayEntry::Keyframe(raw_state) | ReplayEntry::StateJump { game: raw_state, .. } = entry {
                world.take_events();
                world.restore_snapshot(self.decode_state(&raw_state)?);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads the next entry, and updates `sources` and `release` from it. Returns `None` at the end of the file.
    fn read_entry(&mut self) -> Result<Option<ReplayEntry>, FileError> {
        let line = read_line(&mut self.file, &self.path)?;
        if line.trim().is_empty() && self.file.buffer().is_empty() {
            return Ok(None);
        }
        self.line_number += 1;
        let mut entry: ReplayEntry = match serde_json::from_str(&line) {
            Ok(entry) => entry,
            Err(error) if error.is_eof() => {
                return Err(self.create_corruption_error("the line is truncated"));
            }
            Err(error) => return Err(self.create_corruption_error(error)),
        };
        if entry.update_sources(&mut self.sources).map_err(|error| self.create_corruption_error(error))? {
            self.content = None;
        }
        if let ReplayEntry::Release(release) = &entry {
            self.release.clone_from(release);
        }
        // Format 1 has no end line.
        self.is_complete = matches!((&entry, self.version), (ReplayEntry::End, _) | (ReplayEntry::Checksum { .. }, 1));
        Ok(Some(entry))
    }

    fn load_content(&mut self) -> Result<Content, FileError> {
        let content = self.content.take().map_or_else(|| Content::load(self.sources.clone()), Ok);
        let content = content.map_err(|diagnostics| self.create_corruption_error(diagnostics))?;
        Ok(self.content.insert(content).clone())
    }

    fn decode_state(&mut self, raw_value: &RawValue) -> Result<Snapshot, FileError> {
        keyframe::decode(raw_value, self.load_content()?).map_err(|reason| self.create_corruption_error(reason))
    }

    fn create_desync_error(&self, turn: u64, reason: impl std::fmt::Display) -> ReplayError {
        ReplayError::Desync { turn, line: self.line_number, reason: format!("{reason}{}", self.describe_release()) }
    }

    fn create_corruption_error(&self, reason: impl std::fmt::Display) -> FileError {
        FileError::new(
            &self.path,
            format!("the replay is corrupt at line {}: {reason}{}", self.line_number, self.describe_release()),
        )
    }

    fn describe_release(&self) -> String {
        self.get_other_release()
            .map_or_default(|release| format!("; Deepwarden {release} recorded it, so play it with that release"))
    }
}

fn read_line(file: &mut BufReader<File>, path: &Path) -> Result<String, FileError> {
    let mut line = Vec::new();
    file.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map_err(|error| FileError::new(path, error))?;
    Ok(encoding_rs::UTF_8.decode(&line).0.into_owned())
}
