//! A game state within a replay: a gzip-compressed save, encoded as a Base64 string.

use std::io::{Read, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde_json::{json, value::RawValue};

use crate::{content::Content, game::Snapshot, persistence::Save, persistence::files::MAX_FILE_BYTES};

pub fn encode(snapshot: Snapshot) -> Box<RawValue> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(2));
    let compressed = encoder.write_all(Save::from(snapshot).to_text().as_bytes()).and_then(|()| encoder.finish());
    let text = BASE64_STANDARD.encode(compressed.expect("writing to memory succeeds"));
    serde_json::value::to_raw_value(&text).expect("a string is valid JSON")
}

/// Parses `raw_value` as a save, so that save migrations apply to it.
pub fn decode(raw_value: &RawValue, content: Content) -> Result<Snapshot, String> {
    let text = match serde_json::from_str::<String>(raw_value.get()) {
        Ok(encoded) => decompress(&encoded).map_err(|error| format!("a keyframe cannot be decoded: {error}"))?,
        Err(_) => wrap_format_1_state(raw_value, &content),
    };
    Ok(Save::parse(&text, content)?.snapshot)
}

fn decompress(encoded: &str) -> Result<String, Box<dyn std::error::Error>> {
    let mut text = String::new();
    GzDecoder::new(&BASE64_STANDARD.decode(encoded)?[..]).take(MAX_FILE_BYTES).read_to_string(&mut text)?;
    Ok(text)
}

/// Format 1 stores only the `game` of a save.
fn wrap_format_1_state(game: &RawValue, content: &Content) -> String {
    let packs: Vec<_> = content.sources.list_pack_names().collect();
    let summary = json!({ "class": "", "hero_level": 0, "place": "", "turn": 0, "packs": packs });
    format!(r#"{{"format": "deepwarden save", "version": 1, "summary": {summary}, "game": {game}}}"#)
}
