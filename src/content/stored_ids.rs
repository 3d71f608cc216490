//! Serialises an [`Id`] as its string id, and reads stored ids that the content has no row for.

use std::cell::RefCell;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{Content, Id, Resolution, Row, SourceLocation, Tables, format_unknown_name, loader::MAX_ROWS};

/// A stored id that the content has no row for.
pub struct MissingRow {
    pub type_name: &'static str,
    pub key: String,
    /// Whether a migration declares it removed.
    pub is_removed: bool,
    locate: fn(&Tables, &str) -> Option<SourceLocation>,
}

impl MissingRow {
    /// Returns the location of the row in another `content` that defines it.
    pub fn locate_in(&self, content: &Content) -> Option<SourceLocation> {
        (self.locate)(content, &self.key)
    }
}

/// Each missing row is read as a placeholder [`Id`] with an index from [`MAX_ROWS`] up, which no table has.
/// A placeholder must be dropped before its value is used with the content.
#[derive(Default)]
pub struct MissingRows(Vec<MissingRow>);

impl MissingRows {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` unless `id` is a placeholder.
    pub fn get<T>(&self, id: Id<T>) -> Option<&MissingRow> {
        self.0.get(id.index().checked_sub(MAX_ROWS)?)
    }

    /// Returns the first missing row that `value` still references.
    pub fn find_referenced(mut self, content: &Content, value: &impl Serialize) -> Option<MissingRow> {
        let (_, context) = content.run_in_context(None, || serde_json::to_writer(std::io::sink(), value));
        context.written_placeholder.map(|index| self.0.swap_remove(index))
    }
}

struct IdContext {
    content: Content,
    /// `None` makes a missing row an error.
    missing_rows: Option<MissingRows>,
    written_placeholder: Option<usize>,
}

thread_local! {
    static CONTEXT: RefCell<Option<IdContext>> = const { RefCell::new(None) };
}

const NO_CONTEXT: &str = "an `Id` must be serialised or deserialised inside `Content::with_string_ids`";

impl Content {
    /// Runs `operation` with every [`Id`] serialised as its string id in this content.
    ///
    /// Serde cannot pass context, so this uses a thread-local. Any type that derives `Serialize` can therefore be saved
    /// directly, without a separate save representation to keep in sync.
    pub fn with_string_ids<R>(&self, operation: impl FnOnce() -> R) -> R {
        self.run_in_context(None, operation).0
    }

    /// Like [`Content::with_string_ids`], but deserialises an id that has no row as a placeholder.
    pub fn read_with_placeholders<R>(&self, read: impl FnOnce() -> R) -> (R, MissingRows) {
        let (result, context) = self.run_in_context(Some(MissingRows::default()), read);
        (result, context.missing_rows.unwrap_or_default())
    }

    fn run_in_context<R>(&self, missing_rows: Option<MissingRows>, operation: impl FnOnce() -> R) -> (R, IdContext) {
        let outer_context =
            CONTEXT.replace(Some(IdContext { content: self.clone(), missing_rows, written_placeholder: None }));
        let result = operation();
        (result, CONTEXT.replace(outer_context).expect(NO_CONTEXT))
    }
}

impl<T: Row> Serialize for Id<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        CONTEXT.with_borrow_mut(|context| {
            let context = context.as_mut().expect(NO_CONTEXT);
            if let Some(index) = self.index().checked_sub(MAX_ROWS) {
                context.written_placeholder = Some(index);
                return Err(ser::Error::custom("a placeholder id cannot be stored"));
            }
            serializer.serialize_str(context.content.get_key(*self))
        })
    }
}

impl<'de, T: Row> Deserialize<'de> for Id<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let key = String::deserialize(deserializer)?;
        CONTEXT.with_borrow_mut(|context| {
            let IdContext { content, missing_rows, .. } = context.as_mut().expect(NO_CONTEXT);
            let is_removed = match content.resolve_row(&key) {
                Resolution::Found(id) => return Ok(id),
                other => other == Resolution::Removed,
            };
            match missing_rows {
                Some(MissingRows(rows)) if MAX_ROWS + rows.len() <= usize::from(u16::MAX) => {
                    let existing_index = rows.iter().position(|row| row.type_name == T::TYPE_NAME && row.key == key);
                    if existing_index.is_none() {
                        rows.push(MissingRow { type_name: T::TYPE_NAME, key, is_removed, locate: locate_row::<T> });
                    }
                    Ok(Id::new(MAX_ROWS + existing_index.unwrap_or(rows.len() - 1)))
                }
                _ => Err(de::Error::custom(format_unknown_name(T::TYPE_NAME, &key, T::get_table(content).keys()))),
            }
        })
    }
}

fn locate_row<T: Row>(tables: &Tables, key: &str) -> Option<SourceLocation> {
    let table = T::get_table(tables);
    table.get(key).map(|id| table.get_origin(id).location.clone())
}
