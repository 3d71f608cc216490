//! Decoded RON files, spans of their text, and the diagnostics that refer to those spans.

use std::sync::Arc;

use crate::content::{Diagnostic, Diagnostics, SourceLocation, Sources};

pub struct Document {
    pub pack: usize,
    /// The lowercase path relative to the pack.
    pub path: String,
    pub text: String,
    /// Whether the file has undecodable bytes or NUL characters.
    pub has_invalid_bytes: bool,
    display_path: Arc<str>,
    line_starts: Vec<usize>,
}

/// A slice of a document's text. Its offset is derived from its address.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub document: &'a Document,
    pub text: &'a str,
}

/// Decodes `bytes`, normalises line endings and non-breaking spaces, and appends a newline. Also returns whether
/// `bytes` has invalid sequences or NUL characters.
pub fn decode_text(bytes: &[u8]) -> (String, bool) {
    let (text, _, has_invalid_bytes) = encoding_rs::UTF_8.decode(bytes);
    (
        text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ") + "\n",
        has_invalid_bytes || text.contains('\0'),
    )
}

impl Document {
    pub fn decode_all(sources: &Sources) -> Vec<Document> {
        let documents = sources.files.iter().filter_map(|(key, bytes)| {
            let path = Some(key.1.to_lowercase()).filter(|path| path.ends_with(".ron"))?;
            let (text, has_invalid_bytes) = decode_text(bytes);
            let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(index, _)| index + 1)).collect();
            Some(Document {
                pack: key.0,
                path,
                text,
                has_invalid_bytes,
                display_path: sources.format_path(key).into(),
                line_starts,
            })
        });
        documents.collect()
    }

    pub fn get_directory(&self) -> Option<&str> {
        self.path.split_once('/').map(|(directory, _)| directory)
    }

    pub fn create_span<'a>(&'a self, text: &'a str) -> Span<'a> {
        Span { document: self, text }
    }

    pub fn get_start_span(&self) -> Span<'_> {
        self.get_span_at(0)
    }

    pub fn get_span_at(&self, offset: usize) -> Span<'_> {
        self.create_span(&self.text[offset..offset])
    }

    /// Returns the byte offset of the 1-based `line` and `column`.
    pub fn compute_offset(&self, line: usize, column: usize) -> usize {
        let end_offset = self.text.trim_end().len();
        let start = self.line_starts.get(line - 1).copied().unwrap_or(end_offset);
        self.text[start..]
            .char_indices()
            .nth(column - 1)
            .map_or(end_offset, |(index, _)| (start + index).min(end_offset))
    }
}

impl Span<'_> {
    /// Returns the 0-based line index of the span's start, and its byte offset within that line.
    fn compute_line_and_offset(&self) -> (usize, usize) {
        let offset = self.document.text.substr_range(self.text).expect("`text` is a slice of `document`").start;
        let line = self.document.line_starts.partition_point(|&start| start <= offset) - 1;
        (line, offset - self.document.line_starts[line])
    }

    pub fn compute_location(&self) -> SourceLocation {
        let (line, offset) = self.compute_line_and_offset();
        let prefix = &self.document.text[self.document.line_starts[line]..][..offset];
        SourceLocation { file: self.document.display_path.clone(), line: line + 1, column: prefix.chars().count() + 1 }
    }

    fn create_diagnostic(&self, message: String) -> Diagnostic {
        // Limits the excerpt, because a generated file may be a single very long line.
        const CONTEXT_BYTES: usize = 200;
        let (line, offset) = self.compute_line_and_offset();
        let rest = &self.document.text[self.document.line_starts[line]..];
        let excerpt_start = rest.floor_char_boundary(offset.saturating_sub(CONTEXT_BYTES));
        let excerpt = &rest[excerpt_start..rest.floor_char_boundary(offset + CONTEXT_BYTES)];
        let excerpt = excerpt.lines().next().unwrap_or_default();
        let start = (offset - excerpt_start).min(excerpt.len());
        let highlight = start..(start + self.text.len()).min(excerpt.len());
        Diagnostic { excerpt: Some((excerpt.into(), highlight)), ..Diagnostic::new(self.compute_location(), message) }
    }
}

/// Accumulates the errors of one load.
#[derive(Default)]
pub struct DiagnosticCollector(Vec<Diagnostic>);

impl DiagnosticCollector {
    pub fn add_error(&mut self, span: Span, message: impl Into<String>) {
        self.0.push(span.create_diagnostic(message.into()));
    }

    pub fn add_file_error(&mut self, file: &str, message: impl Into<String>) {
        self.0.push(Diagnostic::new(SourceLocation::from_file_start(file), message));
    }

    pub fn error_count(&self) -> usize {
        self.0.len()
    }

    /// Sorts and deduplicates the diagnostics, so an error that many rows inherit through `like` is reported once.
    pub fn into_diagnostics(mut self) -> Diagnostics {
        self.0.sort_by(|a, b| (&a.location, &a.message).cmp(&(&b.location, &b.message)));
        self.0.dedup();
        Diagnostics(self.0)
    }
}
