//! Errors, format versions and migrations shared by the files of the data directory.

use std::{
    borrow::Cow,
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::content::format_unknown_name;

pub(super) const MAX_FILE_BYTES: u64 = 256 << 20;

/// A failure to read or write the file at `path`.
#[derive(Debug, thiserror::Error)]
#[error("{}: {reason}", path.display())]
pub struct FileError {
    pub path: PathBuf,
    pub reason: String,
}

impl FileError {
    pub fn new(path: &Path, reason: impl ToString) -> Self {
        Self { path: path.into(), reason: reason.to_string() }
    }

    /// If `error` is `NotFound`, suggests the most similar file name in the parent directory of `path`.
    pub(super) fn from_open_error(path: &Path, error: io::Error) -> Self {
        if error.kind() != io::ErrorKind::NotFound {
            return Self::new(path, error);
        }
        let sibling_entries =
            fs::read_dir(Path::new(".").join(path).with_file_name(".")).into_iter().flatten().flatten();
        let names: Vec<_> = sibling_entries.filter(|file| file.path().is_file()).map(|file| file.file_name()).collect();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self::new(path, format_unknown_name("file", &name, names.iter().filter_map(|name| name.to_str())))
    }
}

pub(super) struct FileFormat {
    pub name: &'static str,
    /// `migrations[i]` converts version `i + 1` to version `i + 2`.
    pub migrations: &'static [fn(&mut Value)],
}

/// The fields common to every version of every format.
#[derive(Serialize, Deserialize)]
pub(super) struct FileHeader {
    pub format: String,
    pub version: usize,
}

impl FileFormat {
    pub const fn get_version(&self) -> usize {
        self.migrations.len() + 1
    }

    pub fn create_header(&self) -> FileHeader {
        FileHeader { format: self.name.into(), version: self.get_version() }
    }

    /// Validates the first JSON value of `text` as a header, and returns its version.
    pub fn validate_header(&self, text: &str) -> Result<usize, String> {
        let FileHeader { format: name, version } = self.create_header();
        match serde_json::Deserializer::from_str(text).into_iter::<FileHeader>().next() {
            None => Err("the file is empty".into()),
            Some(Err(error)) if error.is_eof() => Err("the file is truncated".into()),
            Some(Err(error)) => Err(format!("the file is corrupt or is not a {name}: {error}")),
            Some(Ok(header)) if header.format != name => Err(format!("this is a {}, not a {name}", header.format)),
            Some(Ok(FileHeader { version: 0, .. })) => Err("the file is corrupt: format version 0 is invalid".into()),
            Some(Ok(header)) if header.version > version => Err(format!(
                "it was written by a newer version of Deepwarden (format {}; the latest supported is {version})",
                header.version
            )),
            Some(Ok(header)) => Ok(header.version),
        }
    }

    /// Returns `text` migrated to the current format version.
    pub fn upgrade<'a>(&self, text: &'a str) -> Result<Cow<'a, str>, String> {
        let pending_migrations = &self.migrations[self.validate_header(text)? - 1..];
        if pending_migrations.is_empty() {
            return Ok(text.into());
        }
        let mut file: Value = text.parse().map_err(|error| format!("the file is corrupt: {error}"))?;
        for migrate in pending_migrations {
            migrate(&mut file);
        }
        Ok(file.to_string().into())
    }
}

pub(super) fn read_text(path: &Path) -> io::Result<String> {
    if fs::metadata(path)?.len() > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(encoding_rs::UTF_8.decode(&fs::read(path)?).0.into_owned())
}

/// Converts a `NotFound` error to `Ok(None)`, and propagates every other error.
pub fn ignore_not_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn upgrade_runs_only_pending_migrations_in_order() {
        let format = FileFormat {
            name: "x",
            migrations: &[|file| file["n"] = 5.into(), |file| file["n"] = (file["n"].as_i64().unwrap() * 2).into()],
        };
        let upgrade_version = |version: usize| {
            format
                .upgrade(&format!(r#"{{"format": "x", "version": {version}, "n": 1}}"#))
                .map(|text| text.parse::<Value>().unwrap()["n"].clone())
                .ok()
        };
        assert_eq!([0, 1, 2, 3, 4].map(upgrade_version), [None, Some(10.into()), Some(2.into()), Some(1.into()), None]);
    }
}
