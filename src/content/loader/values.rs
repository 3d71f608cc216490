//! Reads scalar values and collections from syntax nodes.

use std::{collections::BTreeMap, fmt, ops::RangeInclusive, sync::Arc};

use serde::de::DeserializeOwned;

use super::{
    RowReader,
    document::DiagnosticCollector,
    tree::{NodeKind, SyntaxNode},
};
use crate::{
    content::{Id, Row, format_unknown_name},
    grid::Dice,
};

pub(super) const MAX_LIST_LENGTH: usize = 1000;

pub trait FromNode: Sized {
    /// Returns `None` after reporting an error.
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self>;
}

/// Identifies a field, a call argument or an element of either in diagnostics.
#[derive(Clone, Copy, Default)]
pub(super) struct ValueName {
    name: &'static str,
    /// The call that has a parameter `name`, or `None` if `name` is a field.
    call_name: Option<&'static str>,
    is_element: bool,
}

impl ValueName {
    pub(super) fn from_field(name: &'static str) -> Self {
        Self { name, call_name: None, is_element: false }
    }

    pub(super) fn from_parameter(name: &'static str, call_name: &'static str) -> Self {
        Self { name, call_name: Some(call_name), is_element: false }
    }

    pub(super) fn to_element(self) -> Self {
        Self { is_element: true, ..self }
    }
}

impl fmt::Display for ValueName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_element {
            f.write_str("this element of ")?;
        }
        match self.call_name {
            Some(call_name) => write!(f, "`{}` of `{call_name}`", self.name),
            None => write!(f, "`{}`", self.name),
        }
    }
}

impl SyntaxNode<'_> {
    /// Formats the error "`name` must be `expected`", followed by the start of this node's source text.
    pub(super) fn format_mismatch(&self, name: ValueName, expected: &str) -> String {
        const MAX_QUOTED_LENGTH: usize = 40;
        let text = self.span.text;
        if text.is_empty() {
            return format!("{name} must be {expected}");
        }
        let found: String = text.chars().take(MAX_QUOTED_LENGTH).take_while(|&next| !next.is_control()).collect();
        let ellipsis = if found.len() < text.len() { "..." } else { "" };
        let hint = if text.starts_with("Some(") { "; write the value without `Some(..)`" } else { "" };
        format!("{name} must be {expected}, found `{found}{ellipsis}`{hint}")
    }

    fn parse_leaf<T: DeserializeOwned>(&self, expected: &str, reader: &mut RowReader) -> Option<T> {
        ron::from_str(self.span.text).ok().or_else(|| reader.report_mismatch(self, expected))
    }

    /// Reads a string without normalising its whitespace.
    pub fn read_verbatim_text(&self, reader: &mut RowReader) -> Option<String> {
        self.parse_string(reader.value_name, &mut reader.diagnostics)
    }

    pub(super) fn parse_string(&self, name: ValueName, diagnostics: &mut DiagnosticCollector) -> Option<String> {
        let text = ron::from_str::<String>(self.span.text).ok();
        if text.is_none() {
            diagnostics.add_error(self.span, self.format_mismatch(name, "a string in double quotes"));
        }
        text
    }

    pub fn read_integer(&self, range: RangeInclusive<i32>, reader: &mut RowReader) -> Option<i32> {
        match ron::from_str::<i32>(self.span.text) {
            Ok(number) if range.contains(&number) => Some(number),
            _ => reader.report_mismatch(self, &format!("an integer from {} to {}", range.start(), range.end())),
        }
    }

    /// Reads a string of at most `max_length` characters, and collapses its whitespace to single spaces.
    pub fn read_text(&self, max_length: usize, reader: &mut RowReader) -> Option<String> {
        let text = self.read_verbatim_text(reader)?.split_whitespace().collect::<Vec<_>>().join(" ");
        let (name, length) = (reader.value_name, text.chars().count());
        if length > max_length {
            return reader.report_error(self, format!("{name} has {length} characters; the limit is {max_length}"));
        }
        if let Some(character) = text.chars().find(|character| character.is_control()) {
            return reader.report_error(self, format!("{name} contains the control character {character:?}"));
        }
        Some(text)
    }

    /// Reads one of the identifiers in `options`, case-insensitively and with optional quotes.
    pub fn read_enum<T: Copy>(&self, type_name: &str, options: &[(&str, T)], reader: &mut RowReader) -> Option<T> {
        let identifier = self.span.text.trim_matches('"');
        match options.iter().find(|(name, _)| name.eq_ignore_ascii_case(identifier)) {
            Some(&(_, value)) => Some(value),
            None => reader
                .report_error(self, format_unknown_name(type_name, identifier, options.iter().map(|(name, _)| *name))),
        }
    }
}

/// An integer in `MIN..=MAX`, for generic readers that take the bounds from the type.
pub struct BoundedInteger<const MIN: i32, const MAX: i32>(pub i32);

impl<const MIN: i32, const MAX: i32> FromNode for BoundedInteger<MIN, MAX> {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        node.read_integer(MIN..=MAX, reader).map(Self)
    }
}

/// A case-insensitive string, stored in lowercase.
#[derive(Default)]
pub struct LowercaseString(pub Arc<str>);

impl FromNode for LowercaseString {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        node.read_text(60, reader).map(|text| Self(text.to_lowercase().into()))
    }
}

/// The index of another entry of the list that [`read_linked_list`](super::FieldReader::read_linked_list) is reading.
pub struct SiblingIndex(pub usize);

impl FromNode for SiblingIndex {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        let LowercaseString(id) = LowercaseString::read(node, reader)?;
        match reader.sibling_ids.iter().position(|sibling_id| *sibling_id == id) {
            Some(index) => Some(Self(index)),
            None => {
                let sibling_ids = reader.sibling_ids.iter().map(|sibling_id| &**sibling_id);
                let message = format_unknown_name(&format!("{} target", reader.value_name), &id, sibling_ids);
                reader.report_error(node, message)
            }
        }
    }
}

impl FromNode for bool {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        node.parse_leaf("`true` or `false`", reader)
    }
}

impl FromNode for String {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        node.read_text(400, reader)
    }
}

impl FromNode for char {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        let quoted_character = ron::from_str::<String>(node.span.text).ok().and_then(|text| text.parse().ok());
        let glyph: char = quoted_character.or_else(|| node.parse_leaf("one character, such as 'g'", reader))?;
        if glyph.is_control() { reader.report_mismatch(node, "a printable character") } else { Some(glyph) }
    }
}

impl FromNode for Dice {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        let text = ron::from_str(node.span.text).unwrap_or_else(|_| node.span.text.to_owned());
        text.parse().map_or_else(|message: String| reader.report_error(node, message), Some)
    }
}

impl<T: Row> FromNode for Id<T> {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        let key = node.read_verbatim_text(reader)?;
        reader.resolve_id(&key, node)
    }
}

impl<T: FromNode> FromNode for Vec<T> {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        match &node.kind {
            NodeKind::Items(items) if items.len() > MAX_LIST_LENGTH => {
                let (name, length) = (reader.value_name, items.len());
                reader.report_error(node, format!("{name} has {length} entries; the limit is {MAX_LIST_LENGTH}"))
            }
            NodeKind::Items(items) if !node.span.text.starts_with("Some") => {
                Some(items.iter().filter_map(|item| reader.read_element(item, T::read)).collect())
            }
            _ => reader.report_mismatch(node, "a list in square brackets"),
        }
    }
}

impl<A: FromNode, B: FromNode> FromNode for (A, B) {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        match &node.kind {
            NodeKind::Items(pair) if pair.len() == 2 => {
                reader.read_element(&pair[0], A::read).zip(reader.read_element(&pair[1], B::read))
            }
            _ => reader.report_mismatch(node, "a pair `(a, b)`"),
        }
    }
}

/// Reads a struct whose field names are row ids, as in `(melee: 30)`.
impl<T: Row, V: FromNode> FromNode for BTreeMap<Id<T>, V> {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        let NodeKind::Fields(fields) = &node.kind else {
            return reader.report_mismatch(node, &format!("of the form `({}: value, ..)`", T::TYPE_NAME));
        };
        let entries = fields.iter().filter_map(|(name, value)| {
            reader.resolve_id(name.text, &SyntaxNode::new_leaf(*name)).zip(reader.read_element(value, V::read))
        });
        Some(entries.collect())
    }
}
