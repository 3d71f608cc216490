//! Content errors and warnings, with their source locations.

use std::{fmt, ops::Range, sync::Arc};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct SourceLocation {
    pub file: Arc<str>,
    pub line: usize,
    pub column: usize,
}

impl SourceLocation {
    pub fn from_file_start(file: &str) -> Self {
        Self { file: file.into(), line: 1, column: 1 }
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnostic {
    #[serde(flatten)]
    pub location: SourceLocation,
    pub severity: &'static str,
    pub message: String,
    /// The source line, and the byte range to highlight in it.
    #[serde(skip)]
    pub excerpt: Option<(String, Range<usize>)>,
}

impl Diagnostic {
    pub fn new(location: SourceLocation, message: impl Into<String>) -> Self {
        Self { location, severity: "error", message: message.into(), excerpt: None }
    }

    /// Creates a diagnostic that does not prevent the content from loading.
    pub fn warning(location: SourceLocation, message: impl Into<String>) -> Self {
        Self { severity: "warning", ..Self::new(location, message) }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}: {}", self.location, self.severity, self.message)?;
        let Some((line, span)) = &self.excerpt else { return Ok(()) };
        let snippet = Snippet::source(line.as_str())
            .line_start(self.location.line)
            .annotation(AnnotationKind::Primary.span(span.clone()));
        let group = annotate_snippets::Group::with_level(Level::ERROR).element(snippet);
        write!(f, "\n{}", Renderer::plain().term_width(110).render(&[group]))
    }
}

/// All diagnostics of one load, in file order.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let diagnostics: Vec<_> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&diagnostics.join("\n\n"))
    }
}

/// Formats an error for the unknown `name`. It suggests the most similar of `valid_names`, or lists them if none is
/// similar enough.
pub fn format_unknown_name<'a>(type_name: &str, name: &str, valid_names: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_QUOTED_LENGTH: usize = 60;
    /// A threshold on the sum of two similarity scores, each from 0 to 1.
    const MIN_SIMILARITY: f64 = 1.2;
    const MAX_LISTED_NAMES: usize = 25;
    let name: String = name.chars().take(MAX_QUOTED_LENGTH).collect();
    let lowercase_name = name.to_lowercase();
    let similarity = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        strsim::normalized_damerau_levenshtein(&lowercase_name, &candidate)
            + strsim::jaro_winkler(&lowercase_name, &candidate)
    };
    let (valid_names, name): (Vec<_>, _) = (valid_names.into_iter().collect(), name.escape_debug());
    match valid_names.iter().map(|candidate| (similarity(candidate), candidate)).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((similarity, nearest)) if similarity >= MIN_SIMILARITY => {
            format!("unknown {type_name} `{name}`; did you mean `{nearest}`?")
        }
        Some(_) if valid_names.len() <= MAX_LISTED_NAMES => {
            format!("unknown {type_name} `{name}`; expected one of `{}`", valid_names.join("`, `"))
        }
        Some((_, nearest)) => format!("unknown {type_name} `{name}`; the nearest is `{nearest}`"),
        None => format!("unknown {type_name} `{name}`"),
    }
}

impl std::error::Error for Diagnostics {}
