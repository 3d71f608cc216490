//! An exclusive write lock on one file, and atomic writes under that lock.

use std::{
    ffi::OsString,
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{self, Path, PathBuf},
};

use same_file::Handle;

use super::files::{FileError, ignore_not_found};

/// The suffixes of the hidden sibling files of a locked file.
const LOCK_SUFFIX: &str = ".deepwarden-lock";
const TEMPORARY_SUFFIX: &str = ".deepwarden-partial";
/// Equal to the limit of Linux.
const MAX_SYMLINK_DEPTH: usize = 40;

/// Held until it is dropped or the process exits. A write replaces the file, so the OS lock is on a sibling file.
pub struct FileLock {
    pub path: PathBuf,
    /// `path` with symlinks resolved.
    target: PathBuf,
    _lock_file: Handle,
}

impl FileLock {
    /// Also removes the temporary file that a killed writer may have left.
    pub fn acquire(path: &Path) -> Result<Self, FileError> {
        let to_error = |error: io::Error| FileError::new(path, format!("could not save: {error}"));
        let target = follow_symlinks(path).map_err(to_error)?;
        let lock_path = get_sibling_path(&target, LOCK_SUFFIX);
        let lock_file = loop {
            let file = File::create(&lock_path).map_err(to_error)?;
            file.try_lock().map_err(|error| describe_lock_error(path, error))?;
            // The previous holder may have unlinked the file between the two calls above.
            let handle = Handle::from_file(file).map_err(to_error)?;
            if ignore_not_found(Handle::from_path(&lock_path)).map_err(to_error)?.as_ref() == Some(&handle) {
                break handle;
            }
        };
        // If this fails, the next write reports the error, because it creates the same file.
        fs::remove_file(get_sibling_path(&target, TEMPORARY_SUFFIX)).ok();
        Ok(Self { path: path.into(), target, _lock_file: lock_file })
    }

    /// Fails if `path` is locked. It creates no file, so it works in a read-only directory.
    pub fn check_unlocked(path: &Path) -> Result<(), FileError> {
        let open = || ignore_not_found(File::open(get_sibling_path(&follow_symlinks(path)?, LOCK_SUFFIX)));
        match open().map_err(|error| FileError::new(path, error))? {
            Some(lock_file) => lock_file.try_lock_shared().map_err(|error| describe_lock_error(path, error)),
            None => Ok(()),
        }
    }

    /// Removes the lock files and temporary files that killed processes have left in `directory`.
    pub(super) fn remove_stale_files(directory: &Path) {
        for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
            if let Some(name) = entry.file_name().to_str().and_then(|name| name.strip_circumfix(".", LOCK_SUFFIX)) {
                drop(Self::acquire(&directory.join(name)));
            }
        }
    }

    /// Atomically replaces the contents of the file with `bytes`, preserving its permissions.
    pub(super) fn write(&self, bytes: &[u8]) -> Result<(), FileError> {
        let write = || {
            let old_metadata = ignore_not_found(fs::metadata(&self.target))?;
            if old_metadata.as_ref().is_some_and(|old_metadata| !old_metadata.is_file()) {
                return Err(io::Error::other("it is not a regular file"));
            }
            let temporary_path = get_sibling_path(&self.target, TEMPORARY_SUFFIX);
            let file = File::create_new(&temporary_path)?;
            let mut temporary_file =
                tempfile::NamedTempFile::from_parts(file, tempfile::TempPath::try_from_path(temporary_path)?);
            if let Some(old_metadata) = old_metadata {
                temporary_file.as_file().set_permissions(old_metadata.permissions())?;
            }
            temporary_file.as_file_mut().write_all(bytes)?;
            temporary_file.as_file().sync_all()?;
            temporary_file.persist(&self.target)?;
            Ok(())
        };
        write().map_err(|error| FileError::new(&self.path, format!("could not save: {error}")))
    }

    /// Copies the file to the first unused path of the form `NAME.1.bak`, and returns that path.
    pub fn create_backup(&self) -> Result<PathBuf, FileError> {
        let copy = || {
            let mut number = 1;
            loop {
                let backup = self.path.with_added_extension(format!("{number}.bak"));
                if !backup.try_exists()? {
                    return fs::copy(&self.target, &backup).map(|_| backup);
                }
                number += 1;
            }
        };
        copy().map_err(|error| FileError::new(&self.path, format!("could not create a backup: {error}")))
    }

    /// Removes the file, and the symlink to it if `path` is one.
    pub(super) fn remove_file(&self) -> Result<(), FileError> {
        for path in [&self.target, &self.path] {
            ignore_not_found(fs::remove_file(path))
                .map_err(|error| FileError::new(path, format!("could not delete: {error}")))?;
        }
        Ok(())
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        fs::remove_file(get_sibling_path(&self.target, LOCK_SUFFIX)).ok();
    }
}

fn describe_lock_error(path: &Path, error: TryLockError) -> FileError {
    match error {
        TryLockError::WouldBlock => FileError::new(path, "it is open in another window"),
        TryLockError::Error(error) => FileError::new(path, format!("could not lock: {error}")),
    }
}

/// Unlike `canonicalize`, this also follows a link whose target does not exist yet.
fn follow_symlinks(path: &Path) -> io::Result<PathBuf> {
    let mut target = path::absolute(path)?;
    for _ in 0..MAX_SYMLINK_DEPTH {
        if !target.is_symlink() {
            return Ok(target);
        }
        target = target.with_file_name(fs::read_link(&target)?);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn get_sibling_path(target: &Path, suffix: &str) -> PathBuf {
    target.with_file_name(OsString::from_iter([".".as_ref(), target.file_name().unwrap_or_default(), suffix.as_ref()]))
}
