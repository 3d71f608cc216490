//! Tables of rows, and typed handles into them that are stored as string ids.

use std::{cmp::Ordering, fmt, marker::PhantomData, ops::Index};

use serde::Serialize;

use super::{SourceLocation, Tables, format_unknown_name, loader::FieldReader};

pub trait Row: Serialize + Sized + 'static {
    /// The name of the row type in diagnostics.
    const TYPE_NAME: &str;
    /// The directories of a pack that contain this table.
    const DIRECTORIES: &[&str];

    fn get_table(tables: &Tables) -> &Table<Self>;
    fn read(fields: &mut FieldReader) -> Self;
}

/// Rows sorted by id, so that file names and the order of rows in a file have no effect.
pub struct Table<T> {
    pub(super) keys: Vec<String>,
    pub(super) rows: Vec<T>,
    pub(super) origins: Vec<RowOrigin>,
}

/// The source location and RON text of a row.
pub struct RowOrigin {
    pub location: SourceLocation,
    /// An index into [`Sources::packs`](super::Sources::packs).
    pub pack: usize,
    pub text: Box<str>,
}

impl<T: Row> Table<T> {
    pub fn get(&self, key: &str) -> Option<Id<T>> {
        self.keys.binary_search(&key.to_lowercase()).ok().map(Id::new)
    }

    /// Like [`Table::get`], but returns an error message that suggests the most similar id.
    pub fn find(&self, key: &str) -> Result<Id<T>, String> {
        self.get(key).ok_or_else(|| format_unknown_name(T::TYPE_NAME, key, self.keys()))
    }

    pub fn get_key(&self, id: Id<T>) -> &str {
        &self.keys[id.index()]
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().map(String::as_str)
    }

    pub fn get_origin(&self, id: Id<T>) -> &RowOrigin {
        &self.origins[id.index()]
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.rows.iter().enumerate().map(|(index, row)| (Id::new(index), row))
    }
}

impl<T> Index<Id<T>> for Table<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &self.rows[id.index()]
    }
}

/// A typed row index, valid only for the content that created it. It is serialised as the string id: see
/// [`Content::with_string_ids`](super::Content::with_string_ids).
pub struct Id<T>(u16, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub(super) fn new(index: usize) -> Self {
        Self(index as u16, PhantomData)
    }

    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

// Implemented manually, because the derives would add the same bounds to `T`.
impl<T> Copy for Id<T> {}
impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Eq for Id<T> {}
impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}
impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
/// The first row. It is the placeholder for an invalid id while the loader collects further errors.
impl<T> Default for Id<T> {
    fn default() -> Self {
        Self::new(0)
    }
}
impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}
