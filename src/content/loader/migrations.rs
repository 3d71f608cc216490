//! Reads and validates the `migrations.ron` of each pack.

use super::{Document, FromNode, RowReader, SyntaxNode, TABLES, tree::NodeKind, values::ValueName};
use crate::content::{
    Tables, format_unknown_name,
    migrations::{EVENT, FLAG, Migration, NODE},
};

pub const MIGRATIONS_FILE: &str = "migrations.ron";

/// Returns the entries of all packs, in load order. `pack_count` includes the base pack.
pub fn read_migrations<'a>(documents: &'a [Document], pack_count: usize, reader: &mut RowReader<'a>) -> Vec<Migration> {
    let mut migrations = Vec::new();
    for document in documents.iter().filter(|document| document.path == MIGRATIONS_FILE) {
        let Ok(Some(root)) = SyntaxNode::parse(document, &mut reader.diagnostics) else { continue };
        // A later pack may remove the target of a rename, so only the last pack's targets must exist.
        let is_last_pack = document.pack + 1 == pack_count;
        reader.value_name = ValueName::from_field(MIGRATIONS_FILE);
        reader.read_fields(&root, |fields| {
            for (field, is_rename) in [("renamed", true), ("removed", false)] {
                // Reading the field checks that it is a list within the length limit.
                fields.read_optional::<Vec<IgnoredValue>>(field);
                fields.reader.value_name = ValueName::from_field(field).to_element();
                for entry in fields.get_entries(field) {
                    let Some(migration) = read_entry(entry, is_rename, fields.reader) else { continue };
                    if is_last_pack {
                        validate_target(entry, migration.clone(), fields.reader);
                    }
                    migrations.push(migration);
                }
            }
        });
    }
    migrations
}

/// Accepts any value.
struct IgnoredValue;

impl FromNode for IgnoredValue {
    fn read(_: &SyntaxNode, _: &mut RowReader) -> Option<Self> {
        Some(Self)
    }
}

fn read_entry<'a>(entry: &SyntaxNode<'a>, is_rename: bool, reader: &mut RowReader<'a>) -> Option<Migration> {
    let values = match &entry.kind {
        NodeKind::Items(values) if values.len() == 2 + usize::from(is_rename) => values,
        _ if is_rename => return reader.report_mismatch(entry, r#"of the form `("table", "old_id", "new_id")`"#),
        _ => return reader.report_mismatch(entry, r#"of the form `("table", "id")`"#),
    };
    let row_tables =
        TABLES.iter().flat_map(|&(type_name, directories)| directories.iter().map(move |&name| (name, type_name)));
    let tables: Vec<_> = row_tables.chain([("events", EVENT), ("nodes", NODE), ("flags", FLAG)]).collect();
    let type_name = values[0].read_enum("table", &tables, reader)?;
    let mut read_id = |node: &SyntaxNode<'a>| {
        let id = node.read_verbatim_text(reader)?.trim().to_lowercase();
        Some(match id.split_once('/') {
            Some((parent, child)) if [EVENT, NODE].contains(&type_name) => (Some(parent.to_owned()), child.to_owned()),
            _ => (None, id),
        })
    };
    let (parent, old_id) = read_id(&values[1])?;
    let new_id = if is_rename { Some(read_id(&values[2])?.1) } else { None };
    Some(Migration { type_name, parent, old_id, new_id })
}

/// Reports a rename whose new id neither exists nor is migrated further.
fn validate_target<'a>(entry: &SyntaxNode<'a>, migration: Migration, reader: &mut RowReader<'a>) {
    let Migration { type_name, parent, new_id: Some(new_id), .. } = migration else { return };
    let row_ids = reader.get_row_ids(type_name);
    reader.defer_check(entry, move |tables| {
        let existing = list_ids(tables, type_name, parent.as_deref(), &row_ids);
        let is_migrated = tables.migrations.iter().any(|other| other.type_name == type_name && other.old_id == new_id);
        (!is_migrated && !existing.contains(&&*new_id)).then(|| format_unknown_name(type_name, &new_id, existing))
    });
}

fn list_ids<'a>(tables: &'a Tables, type_name: &str, parent: Option<&str>, row_ids: &'a [String]) -> Vec<&'a str> {
    match type_name {
        EVENT => {
            let parent = parent.map(|parent| tables.resolve_row(parent).into_option());
            let prefabs = tables.prefabs.iter().filter(|&(id, _)| parent.is_none_or(|parent| parent == Some(id)));
            prefabs.flat_map(|(_, prefab)| &prefab.events).map(|event| &*event.id).collect()
        }
        NODE => {
            let parent = parent.map(|parent| tables.resolve_row(parent).into_option());
            let dialogues = tables.dialogues.iter().filter(|&(id, _)| parent.is_none_or(|parent| parent == Some(id)));
            dialogues.flat_map(|(_, dialogue)| &dialogue.nodes).map(|node| &*node.id).collect()
        }
        FLAG => tables.references.flags.iter().map(|flag| &**flag).collect(),
        _ => row_ids.iter().map(String::as_str).collect(),
    }
}
