//! The replay file: JSON lines with the content, the initial state, and every change to the game.

mod keyframe;
mod playback;
mod recorder;
mod resumption;

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
pub use playback::{Playback, ReplayError};
pub use recorder::Recorder;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::files::FileFormat;
use crate::content::{FileKey, Sources};

/// Every line of format 1 is also a line of format 2, so the migration changes nothing.
const FORMAT: FileFormat = FileFormat { name: "deepwarden replay", migrations: &[|_| {}] };
const CURRENT_RELEASE: &str = env!("CARGO_PKG_VERSION");
/// The only release that wrote format 1, whose header has no `release` field.
const FORMAT_1_RELEASE: &str = "0.1.0";

/// The first line.
#[derive(Serialize, Deserialize)]
struct ReplayHeader {
    format: String,
    version: usize,
    /// The release that recorded the lines that follow.
    #[serde(default = "get_format_1_release")]
    release: String,
}

fn get_format_1_release() -> String {
    FORMAT_1_RELEASE.into()
}

impl ReplayHeader {
    fn new(release: &str) -> Self {
        Self { format: FORMAT.name.into(), version: FORMAT.get_version(), release: release.into() }
    }

    fn parse(line: &str) -> Result<Self, String> {
        FORMAT.validate_header(line)?;
        serde_json::from_str(line).map_err(|error| format!("the header is corrupt: {error}"))
    }
}

/// A line after the header. [`keyframe::decode`] parses the game states.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ReplayEntry {
    /// The initial content. In format 1, also each content reload.
    Content(ContentPatch),
    Start(Box<RawValue>),
    /// The state was replaced by a rewind, a reload, or loading the save.
    #[serde(rename = "jump")]
    StateJump {
        /// In format 1, the whole content.
        #[serde(skip_serializing_if = "Option::is_none")]
        content: Option<ContentPatch>,
        #[serde(skip_serializing_if = "Option::is_none")]
        changes: Option<ContentPatch>,
        game: Box<RawValue>,
    },
    /// The state after the preceding commands, for a release that cannot reproduce them.
    Keyframe(Box<RawValue>),
    /// A command, written before execution so that a command that crashes is recorded. It is left unparsed, because a
    /// later release may not support it.
    #[serde(rename = "do")]
    Command(Box<RawValue>),
    /// Hashes of the state after the previous line. `hash` covers the whole state; `trace` is comparable between
    /// releases.
    #[serde(rename = "check")]
    Checksum {
        turn: u64,
        hash: String,
        trace: Option<String>,
    },
    /// The release that recorded the lines that follow.
    Release(String),
    /// The last line. Each write overwrites it, so only a truncated or interrupted recording lacks it.
    End,
}

const END_LINE: &[u8] = b"\"end\"\n";

impl ReplayEntry {
    /// Applies the content patch of this entry to `sources`, and returns whether there is one.
    fn update_sources(&mut self, sources: &mut Sources) -> Result<bool, base64::DecodeError> {
        let patch = match self {
            ReplayEntry::Content(patch) | ReplayEntry::StateJump { changes: Some(patch), .. } => patch,
            ReplayEntry::StateJump { content: Some(patch), .. } => {
                sources.files.clear();
                patch
            }
            _ => return Ok(false),
        };
        std::mem::take(patch).apply(sources).map(|()| true)
    }
}

fn serialize_line(entry: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(entry).expect("`entry` is serialisable as JSON");
    line.push(b'\n');
    line
}

/// The difference between the content files and the last recorded ones.
#[derive(Default, Serialize, Deserialize)]
struct ContentPatch {
    packs: Vec<String>,
    files: Vec<(FileKey, FileBytes)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum FileBytes {
    Text(String),
    Base64(String),
    Removed,
}

impl ContentPatch {
    fn from_diff(old: &Sources, new: &Sources) -> Self {
        let encode_bytes = |bytes: &[u8]| match str::from_utf8(bytes) {
            Ok(text) => FileBytes::Text(text.into()),
            Err(_) => FileBytes::Base64(BASE64_STANDARD.encode(bytes)),
        };
        let changed_files = new.files.iter().filter(|&(key, bytes)| old.files.get(key) != Some(bytes));
        let removed_keys = old.files.keys().filter(|key| !new.files.contains_key(key));
        let files = changed_files.map(|(key, bytes)| (key.clone(), encode_bytes(bytes)));
        Self {
            packs: new.packs.clone(),
            files: files.chain(removed_keys.map(|key| (key.clone(), FileBytes::Removed))).collect(),
        }
    }

    fn apply(self, sources: &mut Sources) -> Result<(), base64::DecodeError> {
        sources.packs = self.packs;
        for (key, bytes) in self.files {
            match bytes {
                FileBytes::Text(text) => sources.files.insert(key, Arc::from(text.into_bytes())),
                FileBytes::Base64(encoded_text) => {
                    sources.files.insert(key, BASE64_STANDARD.decode(encoded_text)?.into())
                }
                FileBytes::Removed => sources.files.remove(&key),
            };
        }
        Ok(())
    }
}
