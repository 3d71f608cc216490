//! The content loader: parses files to syntax trees, merges their rows, and reads the rows into [`Content`].

mod call;
mod document;
mod fields;
mod merge;
mod migrations;
mod sprites;
mod tree;
mod values;

use std::{collections::BTreeMap, sync::Arc};

pub use call::CallReader;
use document::{DiagnosticCollector, Document};
pub use fields::{FieldReader, RowReader};
pub(super) use merge::MAX_ROWS;
use merge::MergedTable;
use migrations::{MIGRATIONS_FILE, read_migrations};
pub use tree::SyntaxNode;

pub use tree::is_blank_file;
pub use values::{BoundedInteger, FromNode, LowercaseString, SiblingIndex};

use super::*;

const RULES_FILE: &str = "rules.ron";

/// The type name and the directories of every table.
const TABLES: [(&str, &[&str]); 17] = [
    get_table_metadata::<Prefab>(),
    get_table_metadata::<Dialogue>(),
    get_table_metadata::<Shop>(),
    get_table_metadata::<Quest>(),
    get_table_metadata::<Ending>(),
    get_table_metadata::<Ability>(),
    get_table_metadata::<Cloud>(),
    get_table_metadata::<Trap>(),
    get_table_metadata::<CreatureDefinition>(),
    get_table_metadata::<Item>(),
    get_table_metadata::<StatusEffect>(),
    get_table_metadata::<Slot>(),
    get_table_metadata::<Perk>(),
    get_table_metadata::<Skill>(),
    get_table_metadata::<DamageType>(),
    get_table_metadata::<Tile>(),
    get_table_metadata::<LevelDefinition>(),
];

const fn get_table_metadata<T: Row>() -> (&'static str, &'static [&'static str]) {
    (T::TYPE_NAME, T::DIRECTORIES)
}

impl Content {
    /// Merges and validates the packs in `sources`, and returns all errors found.
    pub fn load(sources: Sources) -> Result<Content, Diagnostics> {
        let documents = Document::decode_all(&sources);
        let mut diagnostics = DiagnosticCollector::default();
        report_stray_files(&documents, &mut diagnostics);
        for key in sources.files.keys().filter(|key| key.1.to_lowercase().ends_with(".txt")) {
            diagnostics.add_file_error(&sources.format_path(key), "the file name must end in `.ron`; remove `.txt`");
        }
        let mut merged_tables: BTreeMap<_, _> = TABLES
            .into_iter()
            .map(|(type_name, directories)| {
                (type_name, MergedTable::new(type_name, directories, &documents, &mut diagnostics))
            })
            .collect();
        let Some(rules) = merge::merge_rules(&documents, &mut diagnostics) else {
            return Err(diagnostics.into_diagnostics());
        };

        if let Some(new_campaign) =
            rules.get_field("new_campaign").filter(|new_campaign| new_campaign.span.text == "true")
        {
            for type_name in [LevelDefinition::TYPE_NAME, Quest::TYPE_NAME, Ending::TYPE_NAME] {
                let table = merged_tables.get_mut(type_name).expect("`TABLES` lists every row type");
                table.remove_campaign_rows(new_campaign.span, |row| {
                    type_name != LevelDefinition::TYPE_NAME || row.get_field("depth").is_some()
                });
            }
        }
        let mut reader = RowReader::new(&merged_tables, sprites::ImageRegistry::new(&sources), diagnostics);
        let rules = reader.read_fields(&rules, Rules::read).unwrap_or_default();
        reader.default_attack = rules.default_attack.clone();
        let slots = reader.read_table::<Slot>();
        reader.slot_names =
            reader.is_complete::<Slot>().then(|| slots.iter().map(|(_, slot)| slot.item_slot_name.clone()).collect());
        reader.references.prototypes = merged_tables
            .iter()
            .flat_map(|(&type_name, table)| table.prototypes.iter().map(move |key| (type_name, key.clone())))
            .collect();
        reader.references.replaced_rows = merged_tables.values().flat_map(|table| table.replaced.clone()).collect();
        let tables = Tables {
            rules,
            creatures: reader.read_table(),
            items: reader.read_table(),
            status_effects: reader.read_table(),
            slots,
            perks: reader.read_table(),
            skills: reader.read_table(),
            damage_types: reader.read_table(),
            abilities: reader.read_table(),
            clouds: reader.read_table(),
            traps: reader.read_table(),
            tiles: reader.read_table(),
            levels: reader.read_table(),
            prefabs: reader.read_table(),
            dialogues: reader.read_table(),
            shops: reader.read_table(),
            quests: reader.read_table(),
            endings: reader.read_table(),
            migrations: read_migrations(&documents, sources.packs.len(), &mut reader),
            fingerprint: sources.hash_rows(),
            references: std::mem::take(&mut reader.references),
            sprites: std::mem::take(&mut reader.images.sprites),
            pictures: std::mem::take(&mut reader.images.pictures),
            sources: sources.clone(),
        };
        reader.run_deferred_checks(&tables)?;
        Ok(Content(Arc::new(tables)))
    }
}

/// Reports the files outside every table directory, which would otherwise be silently ignored.
fn report_stray_files(documents: &[Document], diagnostics: &mut DiagnosticCollector) {
    let directories = || TABLES.iter().flat_map(|(_, directories)| directories.iter().copied());
    for document in documents {
        let message = match document.get_directory() {
            Some(directory) if directories().any(|table_directory| table_directory == directory) => continue,
            None if [RULES_FILE, MIGRATIONS_FILE].contains(&&*document.path) => continue,
            Some(directory) => format_unknown_name("table directory", directory, directories()),
            None => format!(
                "only `{RULES_FILE}` and `{MIGRATIONS_FILE}` are allowed in the pack root; \
                 move this file to a table directory such as `enemies/`"
            ),
        };
        diagnostics.add_error(document.get_start_span(), message);
    }
}
