//! Reads typed rows from syntax trees. An invalid value is reported and replaced by a placeholder, so that one load
//! finds every error.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use super::{
    FromNode, LowercaseString,
    document::{DiagnosticCollector, Span},
    merge::MergedTable,
    sprites::ImageRegistry,
    tree::{NodeKind, SyntaxNode},
    values::{MAX_LIST_LENGTH, ValueName},
};
use crate::{
    content::{Diagnostics, Id, ReferenceIndex, Row, RowOrigin, Stat, Table, Tables, Weapon, format_unknown_name},
    grid::Grid,
};

/// A validation that runs after all tables are read. It returns a span index and a message for each error.
type DeferredCheck = Box<dyn Fn(&Tables) -> Vec<(usize, String)>>;

pub struct RowReader<'a> {
    merged_tables: &'a BTreeMap<&'static str, MergedTable<'a>>,
    pub(super) images: ImageRegistry<'a>,
    pub(super) diagnostics: DiagnosticCollector,
    /// The name of the value being read, for diagnostics.
    pub(super) value_name: ValueName,
    /// The default values for the fields that a weapon omits.
    pub default_attack: Weapon,
    /// The `takes` value of every slot, or `None` if the slot table is incomplete.
    pub slot_names: Option<Vec<String>>,
    /// The drawing of the prefab being read, used to resolve each `PrefabLocation`.
    pub drawing: Option<Grid<char>>,
    /// The ids of the dialogue nodes or map events being read, used to resolve each `SiblingIndex`.
    pub sibling_ids: Vec<Arc<str>>,
    pub references: ReferenceIndex,
    deferred_checks: Vec<(Vec<Span<'a>>, DeferredCheck)>,
}

impl<'a> RowReader<'a> {
    pub(super) fn new(
        merged_tables: &'a BTreeMap<&'static str, MergedTable<'a>>,
        images: ImageRegistry<'a>,
        diagnostics: DiagnosticCollector,
    ) -> Self {
        Self {
            merged_tables,
            images,
            diagnostics,
            value_name: ValueName::default(),
            default_attack: Weapon::default(),
            slot_names: None,
            drawing: None,
            sibling_ids: Vec::new(),
            references: ReferenceIndex::default(),
            deferred_checks: Vec::new(),
        }
    }

    pub fn report_error<T>(&mut self, node: &SyntaxNode, message: impl Into<String>) -> Option<T> {
        self.diagnostics.add_error(node.span, message);
        None
    }

    /// Reports that the value being read, at `node`, must be `expected`.
    pub fn report_mismatch<T>(&mut self, node: &SyntaxNode, expected: &str) -> Option<T> {
        let message = node.format_mismatch(self.value_name, expected);
        self.report_error(node, message)
    }

    /// Calls `read` on `node`, which diagnostics identify as `value_name`.
    pub(super) fn read_value<T>(
        &mut self,
        value_name: ValueName,
        node: &SyntaxNode<'a>,
        read: impl FnOnce(&SyntaxNode<'a>, &mut RowReader<'a>) -> Option<T>,
    ) -> Option<T> {
        let outer_name = std::mem::replace(&mut self.value_name, value_name);
        let value = read(node, self);
        self.value_name = outer_name;
        value
    }

    /// Calls `read` on `node`, which diagnostics identify as an element of the value being read.
    pub fn read_element<T>(
        &mut self,
        node: &SyntaxNode<'a>,
        read: impl FnOnce(&SyntaxNode<'a>, &mut RowReader<'a>) -> Option<T>,
    ) -> Option<T> {
        self.read_value(self.value_name.to_element(), node, read)
    }

    pub fn resolve_id<T: Row>(&mut self, key: &str, node: &SyntaxNode) -> Option<Id<T>> {
        let index = self.merged_tables[T::TYPE_NAME].find_row_index(key, node, &mut self.diagnostics)?;
        self.references.referenced_rows.insert((T::TYPE_NAME, index));
        Some(Id::new(index))
    }

    /// Reads `(name: value, ..)`, and reports each field that `read` did not request as unknown.
    pub fn read_fields<T>(
        &mut self,
        node: &SyntaxNode<'a>,
        read: impl FnOnce(&mut FieldReader<'_, 'a>) -> T,
    ) -> Option<T> {
        let NodeKind::Fields(entries) = &node.kind else {
            return self.report_mismatch(node, "of the form `(name: value, ..)`");
        };
        let mut fields = FieldReader { reader: self, node, requested_fields: Vec::new(), missing_fields: Vec::new() };
        let value = read(&mut fields);
        let FieldReader { requested_fields, missing_fields, .. } = fields;
        let previous_error_count = self.diagnostics.error_count();
        for (name, _) in entries.iter().filter(|(name, _)| !requested_fields.contains(&name.text)) {
            let parent_field = ["stats", "mods"].into_iter().find(|parent_field| {
                requested_fields.contains(parent_field) && Stat::ALL.iter().any(|stat| stat.key() == name.text)
            });
            let misplaced_message = parent_field.map(|parent_field| {
                format!("`{0}` belongs inside `{parent_field}`, as in `{parent_field}: ({0}: 3)`", name.text)
            });
            self.diagnostics.add_error(
                *name,
                misplaced_message
                    .unwrap_or_else(|| format_unknown_name("field", name.text, requested_fields.iter().copied())),
            );
        }
        // An unknown field is probably a misspelling of the missing one, and one typo should produce one error.
        let unknown_field_count = self.diagnostics.error_count() - previous_error_count;
        if missing_fields.len() > unknown_field_count {
            let hint = match node.get_field("id") {
                Some(id) if node.is_new_entry => {
                    format!("; the inherited list has no id {}, so `Add` creates a new entry", id.span.text)
                }
                _ => String::new(),
            };
            for name in missing_fields {
                self.diagnostics.add_error(node.span, format!("`{name}` is missing{hint}"));
            }
        }
        Some(value)
    }

    /// Runs `check` after all tables are read, and reports its error at `node`.
    pub fn defer_check(&mut self, node: &SyntaxNode<'a>, check: impl Fn(&Tables) -> Option<String> + 'static) {
        self.defer_check_for_nodes([node], move |tables| check(tables).map(|reason| (0, reason)).into_iter().collect());
    }

    /// Like [`RowReader::defer_check`], for a `check` that returns an index into `nodes` with each error.
    pub fn defer_check_for_nodes<'n>(
        &mut self,
        nodes: impl IntoIterator<Item = &'n SyntaxNode<'a>>,
        check: impl Fn(&Tables) -> Vec<(usize, String)> + 'static,
    ) where
        'a: 'n,
    {
        self.deferred_checks.push((nodes.into_iter().map(|node| node.span).collect(), Box::new(check)));
    }

    /// Returns the ids of the table `type_name`, or an empty list if there is no such table.
    pub(super) fn get_row_ids(&self, type_name: &str) -> Vec<String> {
        self.merged_tables.get(type_name).map_or_default(|table| table.keys.clone())
    }

    /// Whether every file of the table parsed and every row has a valid id.
    pub(super) fn is_complete<T: Row>(&self) -> bool {
        !self.merged_tables[T::TYPE_NAME].is_incomplete
    }

    pub(super) fn read_table<T: Row>(&mut self) -> Table<T> {
        let merged_table = &self.merged_tables[T::TYPE_NAME];
        let read = |fields: &mut FieldReader| {
            fields.requested_fields.extend(["id", "like"]);
            T::read(fields)
        };
        Table {
            keys: merged_table.keys.clone(),
            rows: merged_table.rows.iter().flatten().filter_map(|row| self.read_fields(row, read)).collect(),
            origins: merged_table
                .rows
                .iter()
                .flatten()
                .map(|SyntaxNode { span, .. }| RowOrigin {
                    location: span.compute_location(),
                    pack: span.document.pack,
                    text: span.text.into(),
                })
                .collect(),
        }
    }

    /// Runs the deferred checks. They may dereference ids, so they are skipped if any error has been reported.
    pub(super) fn run_deferred_checks(mut self, tables: &Tables) -> Result<(), Diagnostics> {
        if self.diagnostics.error_count() == 0 {
            for (spans, check) in &self.deferred_checks {
                for (span_index, reason) in check(tables) {
                    self.diagnostics.add_error(spans[span_index], reason);
                }
            }
        }
        if self.diagnostics.error_count() == 0 { Ok(()) } else { Err(self.diagnostics.into_diagnostics()) }
    }
}

/// Reads the fields of one row, or of one struct nested in it.
pub struct FieldReader<'r, 'a> {
    pub reader: &'r mut RowReader<'a>,
    node: &'r SyntaxNode<'a>,
    requested_fields: Vec<&'static str>,
    missing_fields: Vec<&'static str>,
}

impl<'r, 'a> FieldReader<'r, 'a> {
    /// Marks the field `name` as known and returns its value. An explicit `None` clears a value inherited by `like`.
    fn request_node(&mut self, name: &'static str) -> Option<&'r SyntaxNode<'a>> {
        self.requested_fields.push(name);
        self.node.get_field(name).filter(|node| node.span.text != "None")
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.node.get_field(name).is_some_and(|node| node.span.text != "None")
    }

    /// Returns the row's `id`, by which a deferred check can look the row up.
    pub fn read_key(&mut self) -> String {
        let Some(id) = self.node.get_field("id") else { return String::new() };
        id.parse_string(ValueName::from_field("id"), &mut self.reader.diagnostics).unwrap_or_default()
    }

    /// Returns the syntax nodes of the list `name`, or an empty slice if it is not a list.
    pub fn get_entries(&self, name: &str) -> &'r [SyntaxNode<'a>] {
        match self.node.get_field(name).map(|list| &list.kind) {
            Some(NodeKind::Items(entries)) => entries,
            _ => &[],
        }
    }

    /// Reads the list `name`, whose entries have ids and may reference each other by id.
    pub fn read_linked_list<T: FromNode>(&mut self, name: &'static str) -> Vec<T> {
        self.reader.sibling_ids.clear();
        for id in self.get_entries(name).iter().take(MAX_LIST_LENGTH).filter_map(|entry| entry.get_field("id")) {
            let value = self.reader.read_value(ValueName::from_field("id"), id, LowercaseString::read);
            let Some(LowercaseString(sibling_id)) = value else { continue };
            if self.reader.sibling_ids.contains(&sibling_id) {
                self.reader.diagnostics.add_error(id.span, format!("duplicate id `{sibling_id}` in `{name}`"));
            }
            self.reader.sibling_ids.push(sibling_id);
        }
        self.read_or_default(name)
    }

    pub fn is_in_directory(&self, directory: &str) -> bool {
        self.node.span.document.get_directory() == Some(directory)
    }

    pub fn read_optional<T: FromNode>(&mut self, name: &'static str) -> Option<T> {
        self.read_with(name, T::read)
    }

    pub fn read_with<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&SyntaxNode<'a>, &mut RowReader<'a>) -> Option<T>,
    ) -> Option<T> {
        let node = self.request_node(name)?;
        self.reader.read_value(ValueName::from_field(name), node, read)
    }

    pub fn read_or_default<T: FromNode + Default>(&mut self, name: &'static str) -> T {
        self.read_optional(name).unwrap_or_default()
    }

    pub fn read_required<T: FromNode + Default>(&mut self, name: &'static str) -> T {
        self.require_field(name);
        self.read_or_default(name)
    }

    pub fn read_integer(&mut self, name: &'static str, range: RangeInclusive<i32>) -> Option<i32> {
        self.read_with(name, |node, reader| node.read_integer(range, reader))
    }

    pub fn read_required_integer(&mut self, name: &'static str, range: RangeInclusive<i32>) -> i32 {
        self.require_field(name);
        self.read_integer(name, range.clone()).unwrap_or(*range.start())
    }

    /// Reads `(min, max)`, or one integer for both bounds. Each bound must be within `limits`.
    pub fn read_range(&mut self, name: &'static str, limits: RangeInclusive<i32>) -> Option<(i32, i32)> {
        self.read_with(name, |node, reader| {
            let (min, max) = match &node.kind {
                NodeKind::Leaf => (node, node),
                NodeKind::Items(bounds) if bounds.len() == 2 => (&bounds[0], &bounds[1]),
                _ => return reader.report_mismatch(node, "an integer or a range such as `(2, 5)`"),
            };
            let (min, max) = min.read_integer(limits.clone(), reader).zip(max.read_integer(limits, reader))?;
            if min > max {
                let message = format!("`{name}` has its minimum above its maximum; write `({max}, {min})`");
                return reader.report_error(node, message);
            }
            Some((min, max))
        })
    }

    /// Reads the fields of `name: (..)`.
    pub fn read_nested<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&mut FieldReader<'_, 'a>) -> T,
    ) -> Option<T> {
        self.read_with(name, |node, reader| reader.read_fields(node, read))
    }

    pub fn read_required_nested<T: Default>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&mut FieldReader<'_, 'a>) -> T,
    ) -> T {
        self.require_field(name);
        self.read_nested(name, read).unwrap_or_default()
    }

    pub fn require_field(&mut self, name: &'static str) {
        if !self.has_field(name) {
            self.missing_fields.push(name);
        }
    }

    /// Runs `check` after all tables are read, and reports its error at the field `name`.
    pub fn defer_check(&mut self, name: &str, check: impl Fn(&Tables) -> Option<String> + 'static) {
        // A field inherited from another pack is reported at this row, which the author can edit.
        let own_field =
            self.node.get_field(name).filter(|field| field.span.document.pack == self.node.span.document.pack);
        self.reader.defer_check(own_field.unwrap_or(self.node), check);
    }

    pub fn report_error(&mut self, name: &str, message: &str) {
        self.reader.diagnostics.add_error(self.node.get_field(name).unwrap_or(self.node).span, message);
    }
}
