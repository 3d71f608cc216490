//! Merges the rows of all packs and resolves `like` inheritance.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    RULES_FILE,
    document::{DiagnosticCollector, Document, Span},
    tree::{NodeKind, SyntaxNode},
    values::ValueName,
};
use crate::content::{SourceLocation, format_unknown_name};

pub const MAX_ROWS: usize = 50_000;
const MAX_LIKE_CHAIN: usize = 32;
const MAX_ID_LENGTH: usize = 60;
/// Finding the most similar id scans the whole table, so only this many errors get a suggestion.
const MAX_SUGGESTIONS: usize = 100;

/// The rows of one table after all packs are merged, sorted by id.
pub struct MergedTable<'a> {
    type_name: &'static str,
    pub keys: Vec<String>,
    /// `None` where `like` could not be resolved.
    pub rows: Vec<Option<SyntaxNode<'a>>>,
    /// Whether some rows failed to parse, in which case an unknown id may be valid and is not reported.
    pub is_incomplete: bool,
    /// The id of each removed row, with the span of its removal.
    removed: BTreeMap<String, Span<'a>>,
    /// The ids that another row references with `like`.
    pub prototypes: BTreeSet<String>,
    pub replaced: Vec<(SourceLocation, &'static str, String)>,
}

impl<'a> MergedTable<'a> {
    pub fn new(
        type_name: &'static str,
        directories: &[&str],
        documents: &'a [Document],
        diagnostics: &mut DiagnosticCollector,
    ) -> Self {
        let mut merged_table = Self {
            type_name,
            keys: Vec::new(),
            rows: Vec::new(),
            is_incomplete: false,
            removed: BTreeMap::new(),
            prototypes: BTreeSet::new(),
            replaced: Vec::new(),
        };
        let mut override_stacks: BTreeMap<String, Vec<SyntaxNode>> = BTreeMap::new();

        for document in documents
            .iter()
            .filter(|file| file.get_directory().is_some_and(|directory| directories.contains(&directory)))
        {
            let rows = match SyntaxNode::parse(document, diagnostics) {
                Ok(None) => continue,
                Ok(Some(SyntaxNode { kind: NodeKind::Items(rows), .. })) => rows,
                other => {
                    if other.is_ok() {
                        diagnostics.add_error(
                            document.get_start_span(),
                            "a table file must be a list of rows; enclose the rows in `[` and `]`",
                        );
                    }
                    merged_table.is_incomplete = true;
                    continue;
                }
            };
            for row in rows.iter() {
                if override_stacks.len() == MAX_ROWS {
                    diagnostics.add_error(row.span, format!("the table has more than the limit of {MAX_ROWS} rows"));
                    return Self { is_incomplete: true, ..merged_table };
                }
                match read_row_key(row, diagnostics) {
                    Some(key) if row.get_field("remove").is_some() => {
                        merged_table.remove_row(key, row, &override_stacks, diagnostics)
                    }
                    Some(key) => {
                        merged_table.removed.remove(&key);
                        push_override(override_stacks.entry(key).or_default(), row, diagnostics);
                    }
                    None => merged_table.is_incomplete = true,
                }
            }
        }
        let like_fields = override_stacks.iter().flat_map(|(key, overrides)| {
            overrides.iter().filter_map(|row| row.get_field("like")).map(move |like_field| (key, like_field))
        });
        let prototypes = like_fields
            .map(|(key, like_field)| (key, like_field.span.text.trim_matches('"').to_lowercase()))
            .filter(|(key, prototype)| *key != prototype);
        merged_table.prototypes = prototypes.map(|(_, prototype)| prototype).collect();
        let last_overrides =
            override_stacks.iter().filter_map(|(key, overrides)| Some((key, overrides.get(1..)?.last()?)));
        merged_table.replaced = last_overrides
            .filter(|(_, last_override)| last_override.get_field("like").is_none())
            .map(|(key, last_override)| (last_override.span.compute_location(), type_name, key.clone()))
            .collect();
        let (keys, override_stacks): (_, Vec<_>) = override_stacks.into_iter().unzip();
        merged_table.keys = keys;
        // Removed rows are dropped after inheritance is resolved, so that other rows can still inherit from them.
        merged_table.rows = (0..override_stacks.len())
            .map(|index| merged_table.resolve_inheritance(&override_stacks, index, diagnostics))
            .collect();
        merged_table.drop_removed_rows();
        merged_table
    }

    fn remove_row(
        &mut self,
        key: String,
        row: &SyntaxNode<'a>,
        override_stacks: &BTreeMap<String, Vec<SyntaxNode>>,
        diagnostics: &mut DiagnosticCollector,
    ) {
        let message = match override_stacks.get(&key).and_then(|overrides| overrides.last()) {
            _ if row.get_field("remove").is_some_and(|flag| flag.span.text != "true") => {
                "`remove` must be `true`; omit the field to keep the row".into()
            }
            Some(base) if base.span.document.pack < row.span.document.pack => {
                self.removed.insert(key, row.span);
                return;
            }
            Some(other) => {
                format!(
                    "`{key}` is both defined and removed in one pack; it is defined at {}",
                    other.span.compute_location()
                )
            }
            None if diagnostics.error_count() < MAX_SUGGESTIONS => {
                format_unknown_name(self.type_name, &key, override_stacks.keys().map(String::as_str))
            }
            None => format_unknown_name(self.type_name, &key, std::iter::empty()),
        };
        diagnostics.add_error(row.span, message);
    }

    /// Removes the rows that satisfy `is_campaign_row` from the packs before the one that sets `new_campaign` at
    /// `flag_span`.
    pub fn remove_campaign_rows(&mut self, flag_span: Span<'a>, is_campaign_row: impl Fn(&SyntaxNode) -> bool) {
        let is_superseded = |row: &SyntaxNode| row.span.document.pack < flag_span.document.pack && is_campaign_row(row);
        let superseded_rows =
            self.keys.iter().zip(&self.rows).filter(|(_, row)| row.as_ref().is_some_and(is_superseded));
        self.removed.extend(superseded_rows.map(|(key, _)| (key.clone(), flag_span)));
        self.drop_removed_rows();
    }

    fn drop_removed_rows(&mut self) {
        let rows = std::mem::take(&mut self.keys).into_iter().zip(std::mem::take(&mut self.rows));
        for (key, row) in rows {
            if !self.removed.contains_key(&key) {
                self.keys.push(key);
                self.rows.push(row);
            }
        }
    }

    /// Returns the index of the row `key`. An unknown or removed id is reported at `node`.
    pub fn find_row_index(&self, key: &str, node: &SyntaxNode, diagnostics: &mut DiagnosticCollector) -> Option<usize> {
        let row_index = self.keys.binary_search(&key.to_lowercase()).ok();
        if row_index.is_none()
            && let Some(removal) = self.removed.get(&key.to_lowercase())
        {
            diagnostics.add_error(
                node.span,
                format!(
                    "the {} `{key}` is referenced here but removed at {}; change or remove this reference",
                    self.type_name,
                    removal.compute_location()
                ),
            );
        } else if row_index.is_none() && !self.is_incomplete {
            let candidates = if diagnostics.error_count() < MAX_SUGGESTIONS { &self.keys[..] } else { &[] };
            diagnostics
                .add_error(node.span, format_unknown_name(self.type_name, key, candidates.iter().map(String::as_str)));
        }
        row_index
    }

    /// Follows the `like` chain from the last override of the row `start`, and merges the rows of the chain.
    fn resolve_inheritance(
        &self,
        override_stacks: &[Vec<SyntaxNode<'a>>],
        start: usize,
        diagnostics: &mut DiagnosticCollector,
    ) -> Option<SyntaxNode<'a>> {
        let mut chain = vec![(start, override_stacks[start].len() - 1)];
        let (mut index, mut layer) = chain[0];
        while let Some(like_field) = override_stacks[index][layer].get_field("like") {
            let prototype_key = like_field.parse_string(ValueName::from_field("like"), diagnostics)?;
            let prototype = self.find_row_index(&prototype_key, like_field, diagnostics)?;
            if prototype == index && layer == 0 {
                let key = &self.keys[index];
                diagnostics.add_error(
                    like_field.span,
                    format!("`{key}` is `like` itself, but no earlier pack defines that row"),
                );
                return None;
            }
            layer = if prototype == index { layer - 1 } else { override_stacks[prototype].len() - 1 };
            index = prototype;
            if let Some(cycle_start) = chain.iter().position(|&link| link == (index, layer)) {
                let names: Vec<_> = chain[cycle_start..].iter().map(|link| self.keys[link.0].as_str()).collect();
                diagnostics
                    .add_error(like_field.span, format!("`like` has a cycle: {} -> {}", names.join(" -> "), names[0]));
                return None;
            }
            if chain.len() > MAX_LIKE_CHAIN {
                diagnostics.add_error(
                    like_field.span,
                    format!("the chain of `like` is longer than the limit of {MAX_LIKE_CHAIN}"),
                );
                return None;
            }
            chain.push((index, layer));
        }
        if let Some(addition) = override_stacks[index][layer].find_append_field() {
            diagnostics.add_error(
                addition.span,
                format!(
                    "`Add` has no inherited list to append to; add a `like` field, such as `like: \"{}\"`",
                    self.keys[index]
                ),
            );
        }
        let rows = chain.into_iter().rev().map(|(index, layer)| override_stacks[index][layer].clone());
        rows.reduce(|base, row| row.merge_over(&base))
    }
}

fn read_row_key(row: &SyntaxNode, diagnostics: &mut DiagnosticCollector) -> Option<String> {
    let Some(node) = row.get_field("id") else {
        diagnostics.add_error(row.span, "a row needs an `id`, as in `(id: \"rat\", ..)`");
        return None;
    };
    let key = node.parse_string(ValueName::from_field("id"), diagnostics)?.to_lowercase();
    let has_valid_characters = key.chars().all(|character| character.is_alphanumeric() || "_-.".contains(character));
    if !has_valid_characters || !(1..=MAX_ID_LENGTH).contains(&key.chars().count()) {
        let expected = format!("1 to {MAX_ID_LENGTH} letters, digits, `_`, `-` or `.`");
        diagnostics.add_error(node.span, node.format_mismatch(ValueName::from_field("id"), &expected));
        return None;
    }
    Some(key)
}

fn push_override<'a>(overrides: &mut Vec<SyntaxNode<'a>>, row: &SyntaxNode<'a>, diagnostics: &mut DiagnosticCollector) {
    let get_id_span = |row: &SyntaxNode<'a>| row.get_field("id").map_or(row.span, |id| id.span);
    let id_span = get_id_span(row);
    match overrides.last().map(get_id_span) {
        Some(other) if other.document.pack == id_span.document.pack => {
            diagnostics.add_error(
                id_span,
                format!(
                    "the id {} is used twice in one pack; it is also at {}",
                    id_span.text,
                    other.compute_location()
                ),
            );
        }
        Some(other) if other.document.get_directory() != id_span.document.get_directory() => {
            diagnostics.add_error(
                id_span,
                format!("the id {} is defined in another directory, at {}", id_span.text, other.compute_location()),
            );
        }
        _ => overrides.push(row.clone()),
    }
}

/// Merges the `rules.ron` of every pack. Returns `None` after reporting an error.
pub fn merge_rules<'a>(documents: &'a [Document], diagnostics: &mut DiagnosticCollector) -> Option<SyntaxNode<'a>> {
    let mut merged_rules: Option<SyntaxNode> = None;
    for document in documents.iter().filter(|document| document.path == RULES_FILE) {
        match SyntaxNode::parse(document, diagnostics) {
            Ok(Some(rules @ SyntaxNode { kind: NodeKind::Fields(_), .. })) => {
                merged_rules = Some(merged_rules.map_or_else(|| rules.clone(), |base| rules.merge_over(&base)));
            }
            Ok(Some(other)) => diagnostics.add_error(other.span, "`rules.ron` must be of the form `(name: value, ..)`"),
            Ok(None) | Err(()) => {}
        }
    }
    if merged_rules.is_none() && diagnostics.error_count() == 0 {
        diagnostics.add_file_error(RULES_FILE, "the base pack does not define `rules.ron`");
    }
    merged_rules
}
