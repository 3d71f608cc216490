//! Describes the differences between two versions of the content.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::{Content, Row, Table};

const MAX_VALUE_LENGTH: usize = 120;
/// The serialised fields that hold only text or art.
const COSMETIC_FIELDS: [&str; 19] = [
    "name",
    "about",
    "look",
    "variants",
    "faces",
    "light",
    "missile",
    "impact",
    "portrait",
    "picture",
    "title_picture",
    "tagline",
    "title",
    "text",
    "says",
    "corpse",
    "sprung_trap",
    "overlay",
    "Say",
];

/// A row or a sprite that was added, removed or changed.
#[derive(Clone, Debug)]
pub struct ContentChange {
    pub type_name: &'static str,
    pub key: String,
    pub description: String,
    /// `false` if only text or art differs.
    pub affects_rules: bool,
}

pub fn diff_content(old: &Content, new: &Content) -> Vec<ContentChange> {
    let mut collector = ChangeCollector { old, new, changes: Vec::new() };
    collector.diff_row(&old.rules, &new.rules, "rules", "rules");
    collector.diff_table(&old.creatures);
    collector.diff_table(&old.items);
    collector.diff_table(&old.status_effects);
    collector.diff_table(&old.slots);
    collector.diff_table(&old.perks);
    collector.diff_table(&old.skills);
    collector.diff_table(&old.damage_types);
    collector.diff_table(&old.abilities);
    collector.diff_table(&old.clouds);
    collector.diff_table(&old.traps);
    collector.diff_table(&old.tiles);
    collector.diff_table(&old.levels);
    collector.diff_table(&old.prefabs);
    collector.diff_table(&old.dialogues);
    collector.diff_table(&old.shops);
    collector.diff_table(&old.quests);
    collector.diff_table(&old.endings);
    for sprite in new.sprites.iter().chain(&new.pictures) {
        if old
            .sprites
            .iter()
            .chain(&old.pictures)
            .any(|previous| previous.path == sprite.path && previous.rgba != sprite.rgba)
        {
            collector.add_change("sprite", &sprite.path, format!("sprite {}: redrawn", sprite.path), false);
        }
    }
    collector.changes
}

struct ChangeCollector<'a> {
    old: &'a Content,
    new: &'a Content,
    changes: Vec<ContentChange>,
}

impl ChangeCollector<'_> {
    fn add_change(&mut self, type_name: &'static str, key: &str, description: String, affects_rules: bool) {
        self.changes.push(ContentChange { type_name, key: key.into(), description, affects_rules });
    }

    fn diff_table<T: Row>(&mut self, before: &Table<T>) {
        let after = T::get_table(self.new);
        for (id, row) in after.iter() {
            match before.get(after.get_key(id)) {
                Some(previous) => self.diff_row(&before[previous], row, T::TYPE_NAME, after.get_key(id)),
                None => self.add_change(
                    T::TYPE_NAME,
                    after.get_key(id),
                    format!("new {} `{}`", T::TYPE_NAME, after.get_key(id)),
                    true,
                ),
            }
        }
        for key in before.keys().filter(|key| after.get(key).is_none()) {
            self.add_change(T::TYPE_NAME, key, format!("{} `{key}` removed", T::TYPE_NAME), true);
        }
    }

    fn diff_row(&mut self, before: &impl Serialize, after: &impl Serialize, type_name: &'static str, key: &str) {
        let before = self.old.with_string_ids(|| serde_json::to_string(before)).expect("rows serialise to JSON");
        let after = self.new.with_string_ids(|| serde_json::to_string(after)).expect("rows serialise to JSON");
        if before == after {
            return;
        }
        let [before, after] = [before, after].map(|text| text.parse::<Value>().expect("`text` is serde_json output"));
        let mut differences = Vec::new();
        diff_values("", &before, &after, &mut differences);
        let name = before["name"].as_str().unwrap_or(key);
        self.add_change(
            type_name,
            key,
            format!("{name}: {}", if differences.is_empty() { "reordered".into() } else { differences.join(", ") }),
            differs_in_rules(&before, &after),
        );
    }
}

fn differs_in_rules(before: &Value, after: &Value) -> bool {
    match (before, after) {
        (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) => old
            .iter()
            .any(|(field, value)| !COSMETIC_FIELDS.contains(&&**field) && differs_in_rules(value, &new[field])),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).any(|(old, new)| differs_in_rules(old, new))
        }
        _ => before != after,
    }
}

fn diff_values<'a>(field: &str, before: &'a Value, after: &'a Value, differences: &mut Vec<String>) {
    if field == "drawing" {
        if before != after {
            differences.push("redrawn".into());
        }
    } else if let (Some(old), Some(new)) = (before.as_object(), after.as_object()) {
        for child_field in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            diff_values(child_field, &before[child_field], &after[child_field], differences);
        }
    } else if before != after {
        let (old, new) = (format_value(before), format_value(after));
        let is_long = old.len().max(new.len()) > MAX_VALUE_LENGTH;
        match before.as_array().zip(after.as_array()) {
            Some((old, new))
                if old.len() == new.len()
                    && old[0]["id"].is_null()
                    && old[0].as_object().is_some_and(|fields| fields.len() > 1) =>
            {
                for (old, new) in old.iter().zip(new) {
                    diff_values(field, old, new, differences);
                }
            }
            Some((old, new)) if old.iter().chain(new).all(|entry| entry["id"].is_string()) => {
                let find_by_id =
                    |entry: &Value, list: &'a [Value]| list.iter().find(|other| other["id"] == entry["id"]);
                for entry in new {
                    let name = format!("`{}`", format_value(&entry["id"]));
                    match find_by_id(entry, old) {
                        None => differences.push(format!("new {name} in {field}")),
                        Some(previous) if previous != entry => differences.push(format!("{name} changed")),
                        Some(_) => {}
                    }
                }
                differences.extend(
                    old.iter()
                        .filter(|entry| find_by_id(entry, new).is_none())
                        .map(|entry| format!("`{}` removed from {field}", format_value(&entry["id"]))),
                );
            }
            _ if is_long || old == new || old.contains("(..)") => differences.push(format!("{field} changed")),
            _ => differences.push(format!("{field} {old} -> {new}")),
        }
    }
}

/// Formats `value` in an approximation of its RON syntax.
fn format_value(value: &Value) -> String {
    let format_list = |values: &[Value]| values.iter().map(format_value).collect::<Vec<_>>().join(", ");
    match value {
        Value::Null => "none".into(),
        Value::String(text) => text.clone(),
        Value::Array(values) => format!("[{}]", format_list(values)),
        Value::Object(fields) => match fields.iter().next() {
            Some((name, Value::Array(values))) if fields.len() == 1 => format!("{name}({})", format_list(values)),
            Some((name, value)) if fields.len() == 1 => format!("{name}({})", format_value(value)),
            _ => fields.get("results").map_or("(..)".into(), format_value),
        },
        other => other.to_string(),
    }
}
