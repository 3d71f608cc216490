//! Opens the replay of a resumed game for appending.

use std::{
    fs::{self, File},
    io::{self, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use super::{END_LINE, FORMAT, Recorder, ReplayEntry, ReplayHeader, serialize_line};
use crate::{
    content::Sources,
    persistence::{FileLock, ignore_not_found},
};

/// The header, the content and the initial state. A file with fewer lines contains no game.
const OPENING_LINE_COUNT: usize = 3;

pub struct ExistingReplay {
    pub path: PathBuf,
    /// Positioned after its last complete entry.
    pub file: File,
    /// The content files and the release as of the last entry.
    pub sources: Sources,
    pub release: String,
}

impl Recorder {
    /// Returns the path of the copy in which recording continues if the replay at `path` has an older format. The
    /// original is never modified.
    pub(in crate::persistence) fn get_successor_path(path: &Path) -> PathBuf {
        path.with_extension(format!("{}.jsonl", FORMAT.get_version()))
    }
}

impl ExistingReplay {
    /// Returns `None` if nothing is recorded at `path` yet.
    pub fn open(path: &Path) -> io::Result<Option<Self>> {
        let successor_path = Recorder::get_successor_path(path);
        let mut path = if successor_path.try_exists()? { &successor_path } else { path };
        let Some(bytes) = ignore_not_found(fs::read(path))? else { return Ok(None) };
        // A crash may have left a partial line.
        let is_complete = |line: &&[u8]| line.ends_with(b"\n") && *line != END_LINE;
        let lines: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').take_while(is_complete).collect();
        if lines.len() < OPENING_LINE_COUNT {
            return Ok(None);
        }
        let header = ReplayHeader::parse(&String::from_utf8_lossy(lines[0])).map_err(io::Error::other)?;
        let (mut sources, mut release) = (Sources::default(), header.release.clone());
        for (line, line_number) in lines[1..].iter().zip(2..) {
            let describe_error =
                |error: &dyn std::error::Error| io::Error::other(format!("line {line_number} is corrupt: {error}"));
            match serde_json::from_slice(line).map_err(|error| describe_error(&error))? {
                ReplayEntry::Release(name) => release = name,
                mut entry => {
                    entry.update_sources(&mut sources).map_err(|error| describe_error(&error))?;
                }
            }
        }
        let mut length = lines.iter().map(|line| line.len()).sum();
        if header.version < FORMAT.get_version() {
            let copy = [serialize_line(&ReplayHeader::new(&header.release)), lines[1..].concat()].concat();
            FileLock::acquire(&successor_path)
                .and_then(|lock| lock.write(&copy))
                .map_err(|error| io::Error::other(error.reason))?;
            path = &successor_path;
            length = copy.len();
        }
        // Windows cannot truncate through a handle that is open for appending.
        let mut file = File::options().write(true).open(path)?;
        file.set_len(length as u64)?;
        file.seek(SeekFrom::End(0))?;
        Ok(Some(Self { path: path.into(), file, sources, release }))
    }
}
