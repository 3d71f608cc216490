//! The player's settings, and their file in the data directory.

use std::{collections::BTreeMap, fs, ops::RangeInclusive, path::PathBuf, thread, time::Duration};

use bevy::prelude::Resource;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    DataDirectory, FileError, FileLock,
    files::{FileFormat, FileHeader, ignore_not_found, read_text},
};
use crate::content::format_unknown_name;

const FORMAT: FileFormat = FileFormat { name: "deepwarden settings", migrations: &[] };
/// Another process holds the lock only for the duration of a write.
const LOCK_RETRIES: usize = 20;
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// A percentage of the default UI scale for the window size.
    pub scale: i32,
    /// An offset, in steps, from the default zoom for the window size.
    pub zoom: i32,
    pub full_screen: bool,
    pub reduced_motion: bool,
    pub colour_blind: bool,
    pub hints: bool,
    pub minimap: bool,
    /// Whether new games use gentle mode.
    pub gentle: bool,
    /// The key bindings that differ from the defaults, by action id.
    pub keys: BTreeMap<String, Vec<String>>,
    /// The names of the enabled packs in the data directory.
    pub packs: Vec<String>,
}

impl Settings {
    pub const SCALE_RANGE: RangeInclusive<i32> = 70..=130;
    pub const ZOOM_RANGE: RangeInclusive<i32> = -2..=3;
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            scale: 100,
            zoom: 0,
            full_screen: false,
            reduced_motion: false,
            colour_blind: false,
            hints: true,
            minimap: true,
            gentle: false,
            keys: BTreeMap::new(),
            packs: Vec::new(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct SettingsFile {
    #[serde(flatten)]
    header: FileHeader,
    settings: Settings,
}

impl DataDirectory {
    pub fn get_settings_path(&self) -> PathBuf {
        self.root.join("settings.json")
    }

    /// Returns the defaults if the file does not exist.
    pub fn load_settings(&self) -> Result<Settings, FileError> {
        self.read_settings(&[]).map(|(settings, _)| settings)
    }

    /// Also returns a warning for each unknown key. `action_ids` are the valid keys of `keys`.
    pub fn read_settings(&self, action_ids: &[&str]) -> Result<(Settings, Vec<String>), FileError> {
        let Some(text) = self.read_settings_text()? else { return Ok(Default::default()) };
        let (settings, stored_json) =
            parse_settings(&text).map_err(|reason| FileError::new(&self.get_settings_path(), reason))?;
        let defaults = create_file(Settings::default());
        let mut warnings = Vec::new();
        for (noun, stored_json, valid_keys) in [
            ("key", &stored_json, list_keys(&defaults)),
            ("setting", &stored_json["settings"], list_keys(&defaults["settings"])),
            ("action", &stored_json["settings"]["keys"], action_ids.to_vec()),
        ] {
            let unknown_keys = list_keys(stored_json).into_iter().filter(|key| !valid_keys.contains(key));
            warnings.extend(unknown_keys.map(|key| format_unknown_name(noun, key, valid_keys.iter().copied())));
        }
        Ok((settings, warnings))
    }

    /// Writes only the differences between `old` and `new`, preserving unknown keys and changes by other processes. A
    /// corrupt file is first copied to the directory `damaged`.
    pub fn update_settings(&self, old: &Settings, new: &Settings) -> Result<(), FileError> {
        let path = self.get_settings_path();
        let describe_error = |error| FileError::new(&path, format!("could not save: {error}"));
        fs::create_dir_all(&self.root).map_err(describe_error)?;
        let mut lock = FileLock::acquire(&path);
        for _ in 0..LOCK_RETRIES {
            if lock.is_ok() {
                break;
            }
            thread::sleep(LOCK_RETRY_INTERVAL);
            lock = FileLock::acquire(&path);
        }
        let lock = lock?;
        let mut file = match self.read_settings_text()?.map(|text| parse_settings(&text)) {
            Some(Ok((_, stored_json))) => stored_json,
            None => create_file(old.clone()),
            Some(Err(_)) => {
                fs::create_dir_all(self.root.join("damaged")).map_err(describe_error)?;
                fs::copy(&path, self.create_unique_path("damaged", "settings", "json")).map_err(describe_error)?;
                create_file(old.clone())
            }
        };
        let [old, new] = [old, new].map(|settings| json!(settings));
        for (key, value) in new.as_object().into_iter().flatten().filter(|&(key, value)| old[key] != *value) {
            apply_change(&mut file["settings"][key], &old[key], value);
        }
        lock.write(format!("{file:#}\n").as_bytes())
    }

    fn read_settings_text(&self) -> Result<Option<String>, FileError> {
        let path = self.get_settings_path();
        ignore_not_found(read_text(&path)).map_err(|error| FileError::new(&path, error))
    }
}

fn create_file(settings: Settings) -> Value {
    json!(SettingsFile { header: FORMAT.create_header(), settings })
}

fn list_keys(object: &Value) -> Vec<&str> {
    object.as_object().map_or_default(|fields| fields.keys().map(String::as_str).collect())
}

/// Returns the settings, and the whole file as JSON.
fn parse_settings(text: &str) -> Result<(Settings, Value), String> {
    let text = FORMAT.upgrade(text)?;
    let describe_error = |error| format!("the file is corrupt: {error}");
    let SettingsFile { settings, .. } = serde_json::from_str(&text).map_err(describe_error)?;
    for (name, value, limits) in
        [("scale", settings.scale, Settings::SCALE_RANGE), ("zoom", settings.zoom, Settings::ZOOM_RANGE)]
    {
        if !limits.contains(&value) {
            return Err(format!("`{name}` must be from {} to {}", limits.start(), limits.end()));
        }
    }
    let stored_json: Value = text.parse().map_err(describe_error)?;
    stored_json["settings"].is_object().ok_or("`settings` must be an object")?;
    Ok((settings, stored_json))
}

/// Applies the difference between `old` and `new` to `stored_json`. Objects are merged by key, and arrays as sets.
fn apply_change(stored_json: &mut Value, old: &Value, new: &Value) {
    match (stored_json, old, new) {
        (Value::Object(stored_json), Value::Object(old), Value::Object(new)) => {
            stored_json.retain(|key, _| new.contains_key(key) || !old.contains_key(key));
            stored_json.extend(new.clone().into_iter().filter(|(key, value)| old.get(key) != Some(value)));
        }
        (Value::Array(stored_json), Value::Array(old), Value::Array(new)) => {
            stored_json.retain(|entry| old.contains(entry) == new.contains(entry));
            stored_json.extend(new.iter().filter(|entry| !old.contains(entry)).cloned());
        }
        (stored_json, ..) => *stored_json = new.clone(),
    }
}
