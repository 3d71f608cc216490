//! The ids that packs declare as renamed or removed, and how a stored id resolves through them.

use super::{Dialogue, Id, Prefab, Row, Tables};

/// The type names of the ids that do not belong to a table.
pub(super) const EVENT: &str = "event";
pub(super) const NODE: &str = "node";
pub(super) const FLAG: &str = "flag";

/// One entry of a `migrations.ron`.
#[derive(Clone)]
pub struct Migration {
    pub(super) type_name: &'static str,
    /// The prefab of an event, or the dialogue of a node. `None` matches every prefab or dialogue.
    pub(super) parent: Option<String>,
    pub(super) old_id: String,
    /// `None` for a removal.
    pub(super) new_id: Option<String>,
}

/// What a stored id refers to in the current content.
#[derive(Debug, PartialEq)]
pub enum Resolution<T> {
    Found(T),
    /// A migration declares it removed.
    Removed,
    Unknown,
}

impl<T> Resolution<T> {
    pub fn into_option(self) -> Option<T> {
        if let Self::Found(value) = self { Some(value) } else { None }
    }
}

impl Tables {
    pub fn resolve_row<T: Row>(&self, stored_id: &str) -> Resolution<Id<T>> {
        self.follow_migrations(T::TYPE_NAME, stored_id, |_| false, |id| T::get_table(self).get(id))
    }

    pub fn resolve_event(&self, prefab: Id<Prefab>, stored_id: &str) -> Resolution<&str> {
        let is_parent = |parent: &str| self.resolve_row(parent) == Resolution::Found(prefab);
        let find = |id: &str| self[prefab].events.iter().map(|event| &*event.id).find(|&existing| existing == id);
        self.follow_migrations(EVENT, stored_id, is_parent, find)
    }

    pub fn resolve_node(&self, dialogue: Id<Dialogue>, stored_id: &str) -> Resolution<&str> {
        let is_parent = |parent: &str| self.resolve_row(parent) == Resolution::Found(dialogue);
        let find = |id: &str| self[dialogue].nodes.iter().map(|node| &*node.id).find(|&existing| existing == id);
        self.follow_migrations(NODE, stored_id, is_parent, find)
    }

    pub fn resolve_flag(&self, stored_id: &str) -> Resolution<&str> {
        self.follow_migrations(FLAG, stored_id, |_| false, |id| self.references.flags.get(id).map(|flag| &**flag))
    }

    /// Follows renames until `find` succeeds. An id that exists is never migrated, so a pack may reuse a retired id.
    fn follow_migrations<T>(
        &self,
        type_name: &str,
        stored_id: &str,
        is_parent: impl Fn(&str) -> bool,
        find: impl Fn(&str) -> Option<T>,
    ) -> Resolution<T> {
        let mut id = stored_id;
        // The iteration limit terminates a cycle of renames.
        for _ in 0..=self.migrations.len() {
            if let Some(found) = find(id) {
                return Resolution::Found(found);
            }
            let applies = |migration: &&Migration| {
                migration.type_name == type_name
                    && migration.old_id == id
                    && migration.parent.as_deref().is_none_or(&is_parent)
            };
            match self.migrations.iter().rfind(applies) {
                Some(Migration { new_id: Some(new_id), .. }) => id = new_id,
                Some(_) => return Resolution::Removed,
                None => break,
            }
        }
        Resolution::Unknown
    }
}
