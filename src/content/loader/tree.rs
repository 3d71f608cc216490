//! Parses a document into a syntax tree in which every value has a source span.
//!
//! `ron` has no spanned values, but `RawValue` borrows the source text of a value. The tree is therefore built by
//! deserialising one nesting level at a time.

use std::{fmt, rc::Rc};

use ron::{Error, error::SpannedError, value::RawValue};
use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, SeqAccess, Visitor},
};

use super::document::{DiagnosticCollector, Document, Span};

const MAX_NESTING: usize = 16;

#[derive(Clone)]
pub struct SyntaxNode<'a> {
    pub span: Span<'a>,
    pub kind: NodeKind<'a>,
    /// Whether the list was written as `Add([..])`, which appends to the inherited list.
    pub is_append: bool,
    /// Whether this is an entry of an `Add` whose id is not in the inherited list.
    pub is_new_entry: bool,
}

#[derive(Clone)]
pub enum NodeKind<'a> {
    /// A number, string, character or identifier.
    Leaf,
    /// `[a, b]` or `(a, b)`.
    Items(Rc<[SyntaxNode<'a>]>),
    /// `(name: a, other: b)`.
    Fields(Rc<[(Span<'a>, SyntaxNode<'a>)]>),
}

impl<'a> SyntaxNode<'a> {
    /// Parses the root value of `document`. Returns `Ok(None)` if it has only comments, and `Err` after reporting an
    /// error.
    pub fn parse(document: &'a Document, diagnostics: &mut DiagnosticCollector) -> Result<Option<Self>, ()> {
        if document.has_invalid_bytes {
            let offset = document.text.find(['\u{fffd}', '\0']).unwrap_or(0);
            diagnostics
                .add_error(document.get_span_at(offset), "the file is not UTF-8; save it with the UTF-8 encoding");
            return Err(());
        }
        match ron::from_str::<ShallowNode>(&document.text) {
            Ok(shallow_node) => Ok(Some(Self::from_shallow(document.get_start_span(), shallow_node, 0, diagnostics))),
            Err(_) if has_only_comments(&document.text) => Ok(None),
            Err(error) => {
                diagnostics.add_error(locate_error(document, &error), describe_error(&error.code));
                Err(())
            }
        }
    }

    fn new(document: &'a Document, raw: &'a RawValue, depth: usize, diagnostics: &mut DiagnosticCollector) -> Self {
        let text = raw.get_ron();
        let has_comments = text.contains("//") || text.contains("/*");
        let span = document.create_span(if has_comments { raw.trim().get_ron() } else { text.trim() });
        let mut shallow_node = None;
        if span.text.ends_with([')', ']']) {
            if depth < MAX_NESTING {
                shallow_node = ron::from_str(span.text).ok();
            } else {
                diagnostics.add_error(span, describe_error(&Error::ExceededRecursionLimit));
            }
        }
        let node = shallow_node
            .map_or(Self::new_leaf(span), |shallow_node| Self::from_shallow(span, shallow_node, depth, diagnostics));
        match &node.kind {
            _ if !span.text.split_once('(').is_some_and(|(name, _)| name.trim().eq_ignore_ascii_case("add")) => node,
            NodeKind::Items(arguments) if arguments.len() == 1 && arguments[0].span.text.starts_with('[') => {
                Self { is_append: true, ..arguments[0].clone() }
            }
            _ => {
                diagnostics.add_error(span, "`Add` takes one list: `Add([..])`");
                node
            }
        }
    }

    pub fn new_leaf(span: Span<'a>) -> Self {
        Self { span, kind: NodeKind::Leaf, is_append: false, is_new_entry: false }
    }

    fn from_shallow(
        span: Span<'a>,
        shallow_node: ShallowNode<'a>,
        depth: usize,
        diagnostics: &mut DiagnosticCollector,
    ) -> Self {
        let document = span.document;
        let kind = match shallow_node {
            ShallowNode::Items(items) => {
                NodeKind::Items(items.into_iter().map(|raw| Self::new(document, raw, depth + 1, diagnostics)).collect())
            }
            ShallowNode::Fields(raw_fields) => {
                let mut seen_names = std::collections::BTreeMap::new();
                let mut fields = Vec::with_capacity(raw_fields.len());
                for (FieldName(name), raw) in raw_fields {
                    let name = document.create_span(name);
                    match seen_names.insert(name.text, name) {
                        None => fields.push((name, Self::new(document, raw, depth + 1, diagnostics))),
                        Some(first_span) => {
                            diagnostics.add_error(
                                name,
                                format!(
                                    "`{}` is given twice; it is also at {}",
                                    name.text,
                                    first_span.compute_location()
                                ),
                            );
                        }
                    }
                }
                NodeKind::Fields(fields.into())
            }
        };
        Self { span, kind, is_append: false, is_new_entry: false }
    }

    pub fn get_field(&self, name: &str) -> Option<&SyntaxNode<'a>> {
        let NodeKind::Fields(fields) = &self.kind else { return None };
        fields.iter().find(|(key, _)| key.text == name).map(|(_, value)| value)
    }

    /// Returns the first field whose value is an `Add`.
    pub fn find_append_field(&self) -> Option<&SyntaxNode<'a>> {
        let NodeKind::Fields(fields) = &self.kind else { return None };
        fields.iter().map(|(_, value)| value).find(|value| value.is_append)
    }

    /// Merges this node over `base`: fields merge recursively, `Add` appends, and any other value replaces.
    pub fn merge_over(&self, base: &SyntaxNode<'a>) -> SyntaxNode<'a> {
        if let (true, NodeKind::Items(appended_items), NodeKind::Items(base_items)) =
            (self.is_append, &self.kind, &base.kind)
        {
            let mut merged_items = base_items.to_vec();
            let get_id = |entry: &SyntaxNode| entry.get_field("id").map(|id| id.span.text.to_lowercase());
            for entry in appended_items.iter() {
                match get_id(entry).and_then(|id| {
                    merged_items[..base_items.len()].iter().position(|other| get_id(other).as_ref() == Some(&id))
                }) {
                    Some(index) => merged_items[index] = entry.merge_over(&merged_items[index]),
                    None => merged_items.push(SyntaxNode { is_new_entry: get_id(entry).is_some(), ..entry.clone() }),
                }
            }
            return SyntaxNode {
                span: self.span,
                kind: NodeKind::Items(merged_items.into()),
                is_append: false,
                is_new_entry: false,
            };
        }
        let (NodeKind::Fields(override_fields), NodeKind::Fields(base_fields)) = (&self.kind, &base.kind) else {
            return self.clone();
        };
        let merged_fields = override_fields.iter().map(|(name, value)| {
            (*name, base.get_field(name.text).map_or_else(|| value.clone(), |base_value| value.merge_over(base_value)))
        });
        let inherited_fields = base_fields.iter().filter(|(name, _)| self.get_field(name.text).is_none()).cloned();
        SyntaxNode {
            span: self.span,
            kind: NodeKind::Fields(merged_fields.chain(inherited_fields).collect()),
            is_append: false,
            is_new_entry: false,
        }
    }
}

/// Whether `bytes` contains only comments and whitespace.
pub fn is_blank_file(bytes: &[u8]) -> bool {
    has_only_comments(&super::document::decode_text(bytes).0)
}

fn has_only_comments(text: &str) -> bool {
    ron::from_str::<Vec<IgnoredAny>>(&format!("{text}[]")).is_ok()
}

fn locate_error<'a>(document: &'a Document, error: &SpannedError) -> Span<'a> {
    document.get_span_at(document.compute_offset(error.span.end.line, error.span.end.col))
}

fn describe_error(error: &Error) -> String {
    match error {
        Error::ExceededRecursionLimit => format!("brackets nest deeper than the limit of {MAX_NESTING}"),
        Error::Eof => "the file ends before its brackets are closed".into(),
        Error::ExpectedComma => {
            let hint = "a field is `name: value`, and strings and dice go in double quotes";
            format!("expected a comma or a closing bracket before this; {hint}")
        }
        Error::ExpectedIdentifier => "expected a field name; is a `)` missing above?".into(),
        Error::ExpectedAttribute | Error::UnexpectedChar('#') => "a comment starts with `//`".into(),
        Error::ExpectedMapColon => "expected a colon after the field name".into(),
        Error::UnexpectedChar('“' | '”' | '„' | '‘' | '’' | '«') => "use straight quotes: \" or '".into(),
        Error::TrailingCharacters => "unexpected trailing text; a file must be one list `[ (..), (..) ]`".into(),
        other => {
            let mut message = other.to_string();
            if let Some(first_character) = message.get_mut(..1) {
                first_character.make_ascii_lowercase();
            }
            message
        }
    }
}

/// One nesting level of a list or struct, with its members unparsed.
enum ShallowNode<'a> {
    Items(Vec<&'a RawValue>),
    Fields(Vec<(FieldName<'a>, &'a RawValue)>),
}

struct FieldName<'a>(&'a str);

impl<'a> Deserialize<'a> for ShallowNode<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        struct ShallowVisitor;
        impl<'a> Visitor<'a> for ShallowVisitor {
            type Value = ShallowNode<'a>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a list `[..]` or fields `(..)`")
            }

            fn visit_unit<E>(self) -> Result<ShallowNode<'a>, E> {
                Ok(ShallowNode::Fields(Vec::new()))
            }

            fn visit_seq<A: SeqAccess<'a>>(self, mut seq: A) -> Result<ShallowNode<'a>, A::Error> {
                std::iter::from_fn(|| seq.next_element().transpose()).collect::<Result<_, _>>().map(ShallowNode::Items)
            }

            fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<ShallowNode<'a>, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(ShallowNode::Fields)
            }
        }
        deserializer.deserialize_any(ShallowVisitor)
    }
}

impl<'a> Deserialize<'a> for FieldName<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        struct IdentifierVisitor;
        impl<'a> Visitor<'a> for IdentifierVisitor {
            type Value = FieldName<'a>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a field name")
            }

            fn visit_borrowed_str<E>(self, name: &'a str) -> Result<FieldName<'a>, E> {
                Ok(FieldName(name))
            }
        }
        deserializer.deserialize_identifier(IdentifierVisitor)
    }
}
