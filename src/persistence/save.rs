//! The save file: a versioned JSON snapshot that references content by string id.

use std::{collections::VecDeque, fs, path::Path};

use bevy::prelude::World;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use super::{
    FileLock,
    files::{FileError, FileFormat, FileHeader, ignore_not_found, read_text},
};
use crate::{
    content::Content,
    game::{
        Game, GameId, Hotbar, LogEntry, MessageLog,
        migration::{StateError, TilePassabilities, list_passabilities, suggest_migration},
        snapshot::{Snapshot, SnapshotState},
    },
};

const FORMAT: FileFormat = FileFormat { name: "deepwarden save", migrations: &[add_empty_log] };

fn add_empty_log(save: &mut Value) {
    if let Some(fields) = save.as_object_mut() {
        fields.insert("log".into(), Value::Array(Vec::new()));
    }
}

/// The metadata shown in the list of saves. It can be read without loading content.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SaveSummary {
    pub class: String,
    pub hero_level: i32,
    #[serde(rename = "place")]
    pub level_name: String,
    pub turn: u64,
    /// The names of the overlay packs.
    pub packs: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct SaveFile<G, L> {
    format: String,
    version: usize,
    summary: SaveSummary,
    #[serde(default)]
    game_id: GameId,
    #[serde(default)]
    hotbar: Hotbar,
    /// Absent in format 1.
    passability: Option<TilePassabilities>,
    game: G,
    log: L,
}

/// A snapshot, plus the saved data that rewinds and replays exclude.
pub struct Save {
    pub snapshot: Snapshot,
    game_id: GameId,
    log: VecDeque<LogEntry>,
}

fn parse_file<'a, L: Deserialize<'a>>(text: &'a str) -> Result<SaveFile<&'a RawValue, L>, String> {
    serde_json::from_str(text).map_err(|error| format!("the save is corrupt: {error}"))
}

impl SaveSummary {
    /// Returns a message that lists the `packs` missing from `content`, or `None` if all are loaded.
    pub fn describe_missing_packs(&self, content: &Content) -> Option<String> {
        let missing_names: Vec<_> = self
            .packs
            .iter()
            .filter(|&name| content.sources.list_pack_names().all(|loaded_name| loaded_name != *name))
            .map(|name| format!("`{}`", name.escape_debug()))
            .collect();
        (!missing_names.is_empty())
            .then(|| format!("it was saved with the pack {}, which is not loaded", missing_names.join(" and ")))
    }

    pub fn has_packs_of(&self, content: &Content) -> bool {
        content.sources.list_pack_names().eq(self.packs.iter().cloned())
    }

    pub fn read(path: &Path) -> Result<Self, FileError> {
        let text = read_text(path).map_err(|error| FileError::from_open_error(path, error))?;
        FORMAT
            .upgrade(&text)
            .and_then(|text| parse_file::<&RawValue>(&text).map(|file| file.summary))
            .map_err(|reason| FileError::new(path, reason))
    }
}

impl From<Snapshot> for Save {
    fn from(snapshot: Snapshot) -> Self {
        Self { snapshot, game_id: GameId::default(), log: VecDeque::new() }
    }
}

impl Save {
    pub fn capture(world: &mut World) -> Self {
        let (game_id, log) = (world.resource::<GameId>().clone(), world.resource::<MessageLog>().entries.clone());
        Self { snapshot: world.capture_snapshot(), game_id, log }
    }

    pub fn restore(self, world: &mut World) {
        world.restore_snapshot(self.snapshot);
        world.insert_resource(self.game_id);
        world.insert_resource(MessageLog { entries: self.log, recent_count: 0 });
    }

    pub fn to_text(&self) -> String {
        let (Snapshot { content, state, hotbar }, hero) = (&self.snapshot, self.snapshot.get_hero());
        let summary = SaveSummary {
            class: content[hero.identity.definition_id].name.to_string(),
            hero_level: hero.experience.level,
            level_name: content[state.current_level.level.level_id].name.to_string(),
            turn: state.game_state.get_turn(),
            packs: content.sources.list_pack_names().collect(),
        };
        let FileHeader { format, version } = FORMAT.create_header();
        let (game_id, hotbar, passability) = (self.game_id.clone(), hotbar.clone(), Some(list_passabilities(content)));
        let file = SaveFile { format, version, summary, game_id, hotbar, passability, game: state, log: &self.log };
        content.with_string_ids(|| serde_json::to_string(&file)).expect("`SaveFile` is serialisable as JSON") + "\n"
    }

    /// Parses `text` and migrates it to `content`, which may differ from the content it was saved with.
    pub fn parse(text: &str, content: Content) -> Result<Self, String> {
        let text = FORMAT.upgrade(text)?;
        let SaveFile { summary, game_id, hotbar, passability, game, log, .. } = parse_file(&text)?;
        let passability = passability.unwrap_or_else(|| infer_passabilities(&summary, &content));
        let state = SnapshotState::read(game.get(), &content, &passability).map_err(|error| match error {
            StateError::Corrupt(reason) => format!("the saved game is corrupt: {reason}"),
            StateError::MissingRow(row) => {
                let hint = summary.describe_missing_packs(&content).unwrap_or(suggest_migration(&row).into());
                format!(
                    "the game uses the {} `{}`, which no loaded pack has; {hint}",
                    row.type_name,
                    row.key.escape_debug()
                )
            }
        })?;
        Ok(Self { snapshot: Snapshot { hotbar: hotbar.migrate_ids(&content), content, state }, game_id, log })
    }

    pub fn load(path: &Path, content: Content) -> Result<Self, FileError> {
        let text = read_text(path).map_err(|error| FileError::from_open_error(path, error))?;
        Self::parse(&text, content).map_err(|reason| FileError::new(path, reason))
    }

    /// Writes to a user-specified `path`. An existing file is overwritten only if it is an unlocked save of the same
    /// game, and is backed up first if its packs differ.
    pub fn write_to(&self, path: &Path) -> Result<(), FileError> {
        let create_overwrite_error = |reason: &str| FileError::new(path, format!("not overwritten, because {reason}"));
        FileLock::check_unlocked(path).map_err(|error| create_overwrite_error(&error.reason))?;
        let lock = FileLock::acquire(path)?;
        let existing_metadata =
            ignore_not_found(fs::metadata(path)).map_err(|error| create_overwrite_error(&error.to_string()))?;
        if existing_metadata.is_some_and(|file| file.len() > 0) {
            let stored_save = Self::load(path, self.snapshot.content.clone())
                .map_err(|error| create_overwrite_error(&error.reason))?;
            if !self.is_same_game(&stored_save) {
                return Err(create_overwrite_error(
                    "it contains a different game; choose another file name, or delete the file first",
                ));
            }
            if !SaveSummary::read(path)?.has_packs_of(&self.snapshot.content) {
                lock.create_backup()?;
            }
        }
        lock.write(self.to_text().as_bytes())
    }

    fn is_same_game(&self, stored_save: &Self) -> bool {
        let get_identity = |save: &Self| {
            (
                save.snapshot.get_game_state().seed,
                save.snapshot.get_game_state().is_gentle_mode,
                save.snapshot.get_hero().identity.definition_id,
            )
        };
        get_identity(self) == get_identity(stored_save)
            && (stored_save.game_id.0.is_none() || stored_save.game_id == self.game_id)
    }
}

/// The fallback for a save without `passability`: if its packs differ from those of `content`, assumes the tiles of the
/// base pack.
fn infer_passabilities(summary: &SaveSummary, content: &Content) -> TilePassabilities {
    if summary.has_packs_of(content) {
        return TilePassabilities::new();
    }
    let mut base_sources = content.sources.clone();
    base_sources.packs.truncate(1);
    base_sources.files.retain(|&(pack, _), _| pack == 0);
    Content::load(base_sources).map_or_default(|base| list_passabilities(&base))
}
