//! Saves on a background thread, so that the only cost to a frame is capturing the snapshot.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::{FileError, FileLock, Save};

/// The delay after each write. A crash loses at most this interval plus the duration of one write.
const WRITE_INTERVAL: Duration = Duration::from_millis(250);
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

enum AutosaveRequest {
    Write(Box<Save>),
    Remove,
}

/// Executes only the latest request. `drop` blocks until a pending request has been executed.
pub struct Autosave {
    requests: Option<Sender<AutosaveRequest>>,
    thread: Option<JoinHandle<()>>,
}

impl Autosave {
    /// `lock` is the lock on `path`, if it is already held. `report_result` receives each failure, and the first
    /// success after a failure.
    pub fn start(
        path: PathBuf,
        lock: Option<FileLock>,
        report_result: impl Fn(Result<(), FileError>) + Send + 'static,
    ) -> Self {
        let (requests, receiver) = mpsc::channel();
        let thread = thread::spawn(move || AutosaveWorker { path, lock, receiver }.run(report_result));
        Self { requests: Some(requests), thread: Some(thread) }
    }

    pub fn request_write(&self, save: Save) {
        self.send_request(AutosaveRequest::Write(Box::new(save)));
    }

    /// Requests deletion of the save, once the game has ended and is in the run history.
    pub fn request_removal(&self) {
        self.send_request(AutosaveRequest::Remove);
    }

    fn send_request(&self, request: AutosaveRequest) {
        if let Some(requests) = &self.requests {
            requests.send(request).ok();
        }
    }
}

impl Drop for Autosave {
    fn drop(&mut self) {
        self.requests = None;
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

struct AutosaveWorker {
    path: PathBuf,
    lock: Option<FileLock>,
    receiver: Receiver<AutosaveRequest>,
}

impl AutosaveWorker {
    fn run(mut self, report_result: impl Fn(Result<(), FileError>)) {
        let (mut pending_request, mut was_failing, mut is_closing) = (None, false, false);
        while let Some(request) = pending_request.take().or_else(|| self.receiver.recv().ok()) {
            let result = self.execute_request(&request);
            let has_failed = result.is_err();
            if is_closing && let Err(error) = &result {
                // The window may already be closed.
                writeln!(io::stderr(), "error: {error}").ok();
            }
            if has_failed || was_failing {
                report_result(result);
            }
            if is_closing {
                return;
            }
            was_failing = has_failed;
            pending_request = has_failed.then_some(request);
            let deadline = Instant::now() + if has_failed { RETRY_INTERVAL } else { WRITE_INTERVAL };
            is_closing = loop {
                match self.receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                    Ok(newer_request) => pending_request = Some(newer_request),
                    Err(error) => break error == RecvTimeoutError::Disconnected,
                }
            };
        }
    }

    fn execute_request(&mut self, request: &AutosaveRequest) -> Result<(), FileError> {
        let lock = match &self.lock {
            Some(lock) => lock,
            None => {
                fs::create_dir_all(self.path.with_file_name(""))
                    .map_err(|error| FileError::new(&self.path, format!("could not save: {error}")))?;
                self.lock.insert(FileLock::acquire(&self.path)?)
            }
        };
        match request {
            AutosaveRequest::Write(save) => lock.write(save.to_text().as_bytes()),
            AutosaveRequest::Remove => lock.remove_file(),
        }
    }
}
