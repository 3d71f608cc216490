//! Watches the packs and reloads them on a worker thread whenever they change.

use std::{
    collections::BTreeSet,
    fs,
    path::{self, Component, Path, PathBuf},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use walkdir::WalkDir;

use super::{
    Content, Diagnostics, Packs, Sources,
    loader::is_blank_file,
    sources::{is_content_path, is_ignored_path},
};

/// Editors emit a burst of events per save. Files are read after this long without an event, or after `MAX_DEBOUNCE`.
const DEBOUNCE: Duration = Duration::from_millis(8);
const MAX_DEBOUNCE: Duration = Duration::from_millis(100);
/// How long a deleted or emptied file may take to reappear before the change is reported.
const GRACE_PERIOD: Duration = Duration::from_millis(1000);

enum WatcherMessage {
    /// An empty list means that events were lost.
    Changed(Vec<PathBuf>),
    Stop,
}

/// A handle to the worker thread. Dropping it stops the thread.
pub struct Watcher(Sender<WatcherMessage>);

impl Watcher {
    /// Calls `on_reload` with the load result after each change. `initial_sources` is the state already loaded.
    pub fn start(
        packs: Packs,
        initial_sources: Sources,
        on_reload: impl Fn(Result<Content, Diagnostics>) + Send + 'static,
    ) -> notify::Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let event_sender = sender.clone();
        let notifier = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Ignore access events, which reading the files also generates.
            if !event.as_ref().is_ok_and(|event| event.kind.is_access()) {
                event_sender.send(WatcherMessage::Changed(event.map_or_default(|event| event.paths))).ok();
            }
        })?;
        let paths = WatchedPaths::default();
        let mut worker = WatchWorker {
            packs,
            last_reported: Ok(initial_sources.clone()),
            last_read: initial_sources,
            notifier,
            receiver,
            paths,
        };
        worker.renew_watches()?;
        thread::spawn(move || worker.run(on_reload));
        Ok(Self(sender))
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.send(WatcherMessage::Stop).ok();
    }
}

struct WatchWorker {
    packs: Packs,
    last_reported: Result<Sources, Diagnostics>,
    last_read: Sources,
    notifier: RecommendedWatcher,
    receiver: Receiver<WatcherMessage>,
    paths: WatchedPaths,
}

impl WatchWorker {
    fn run(&mut self, on_reload: impl Fn(Result<Content, Diagnostics>)) -> Option<()> {
        let mut incomplete_since = None;
        loop {
            let read_result = self.packs.reread_sources(&self.last_read);
            let is_incomplete = read_result != self.last_reported
                && read_result.as_ref().map_or(true, |read_result| self.has_lost_file(read_result));
            incomplete_since = is_incomplete.then(|| incomplete_since.unwrap_or_else(Instant::now));
            if incomplete_since.is_some_and(|start| start.elapsed() >= GRACE_PERIOD) {
                incomplete_since = None;
            }
            if read_result != self.last_reported && incomplete_since.is_none() {
                on_reload(read_result.clone().and_then(Content::load));
                if let Ok(sources) = &read_result {
                    self.last_read = sources.clone();
                }
                self.last_reported = read_result.clone();
            }
            // A directory that cannot be watched is polled.
            let must_poll = self.renew_watches().is_err() || incomplete_since.is_some();
            let changed_while_unwatched = self.packs.reread_sources(&self.last_read) != read_result;
            if changed_while_unwatched || self.wait_for_change(if must_poll { GRACE_PERIOD } else { Duration::MAX })? {
                let burst_start = Instant::now();
                while burst_start.elapsed() < MAX_DEBOUNCE && self.wait_for_change(DEBOUNCE)? {}
            }
        }
    }

    /// Returns whether a relevant path changed within `timeout`, or `None` if the `Watcher` was dropped.
    fn wait_for_change(&self, timeout: Duration) -> Option<bool> {
        let start = Instant::now();
        while let Some(remaining) = timeout.checked_sub(start.elapsed()) {
            match self.receiver.recv_timeout(remaining) {
                Ok(WatcherMessage::Changed(paths)) => {
                    if paths.is_empty() || paths.iter().any(|path| self.paths.is_relevant(path)) {
                        return Some(true);
                    }
                }
                Err(RecvTimeoutError::Timeout) => break,
                Ok(WatcherMessage::Stop) | Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
        Some(false)
    }

    /// Whether a file was deleted or became blank. Both occur mid-save: by delete and create, or by a partial write
    /// that ends after the leading comment.
    fn has_lost_file(&self, current_sources: &Sources) -> bool {
        let is_lost = |(key, old_bytes)| {
            current_sources.files.get(key).is_none_or(|new_bytes| new_bytes != old_bytes && is_blank_file(new_bytes))
        };
        current_sources.packs == self.last_read.packs && self.last_read.files.iter().any(is_lost)
    }

    /// Watches the directories that the packs currently resolve to. Watches are non-recursive, so `.git` is skipped.
    fn renew_watches(&mut self) -> notify::Result<()> {
        for directory in self.paths.list_directories() {
            self.notifier.unwatch(directory).ok();
        }
        self.paths = WatchedPaths::collect(&self.packs);
        let mut result = Ok(());
        for directory in self.paths.list_directories() {
            // An ancestor may be unreadable; only a failure on a pack directory is an error.
            if let Err(error) = self.notifier.watch(directory, RecursiveMode::NonRecursive)
                && self.paths.pack_directories.contains(directory)
            {
                result = Err(error);
            }
        }
        result
    }
}

/// All paths are absolute, and have no symlink before their last component.
#[derive(Default)]
struct WatchedPaths {
    pack_directories: BTreeSet<PathBuf>,
    /// Every directory entry visited while resolving a pack path or a symlink in it. Replacing one changes the pack.
    resolved_entries: BTreeSet<PathBuf>,
}

impl WatchedPaths {
    fn collect(packs: &Packs) -> Self {
        let mut paths = Self::default();
        for pack in packs.iter_directories() {
            let Ok(root) = path::absolute(pack) else { continue };
            paths.resolve_path(&root);
            let entries = WalkDir::new(&root).follow_links(true).into_iter();
            for entry in
                entries.filter_entry(|entry| entry.depth() == 0 || !is_ignored_path(entry.file_name().as_ref()))
            {
                match entry {
                    Ok(entry) if entry.file_type().is_dir() => {
                        let directory = paths.resolve_path(entry.path());
                        paths.pack_directories.insert(directory);
                    }
                    Ok(entry) if entry.path_is_symlink() => {
                        paths.resolve_path(entry.path());
                    }
                    Ok(_) => {}
                    // The target of a dangling link may appear later.
                    Err(error) => {
                        paths.resolve_path(error.path().unwrap_or(&root));
                    }
                }
            }
        }
        paths
    }

    /// Resolves the symlinks in the absolute `path`, and records every entry visited. Each link is followed once, so
    /// cycles terminate.
    fn resolve_path(&mut self, path: &Path) -> PathBuf {
        let mut resolved_path = PathBuf::new();
        for component in path.components() {
            if component == Component::ParentDir {
                resolved_path.pop();
                continue;
            }
            let entry = resolved_path.join(component);
            let is_new = self.resolved_entries.insert(entry.clone());
            resolved_path = match fs::read_link(&entry) {
                Ok(target) if is_new => self.resolve_path(&resolved_path.join(target)),
                Ok(_) => entry.canonicalize().unwrap_or(entry),
                Err(_) => entry,
            };
        }
        resolved_path
    }

    fn list_directories(&self) -> BTreeSet<&Path> {
        let parents = self.resolved_entries.iter().filter_map(|entry| entry.parent());
        parents.chain(self.pack_directories.iter().map(PathBuf::as_path)).collect()
    }

    fn is_relevant(&self, path: &Path) -> bool {
        let (Some(directory), Some(name)) = (path.parent(), path.file_name().map(Path::new)) else { return true };
        // A removed entry may have been a directory of content.
        let may_be_content = || is_content_path(&Path::new("sprites").join(name)) || !path.is_file();
        self.resolved_entries.contains(path)
            || self.pack_directories.contains(directory) && !is_ignored_path(name) && may_be_content()
    }
}
