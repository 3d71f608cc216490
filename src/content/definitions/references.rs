//! An index of the flags, items and rows that the content references. It is built during loading, for cross-validation.

use std::{collections::BTreeSet, sync::Arc};

use super::*;
use crate::content::{SourceLocation, format_unknown_name};

#[derive(Default)]
pub struct ReferenceIndex {
    pub flags: BTreeSet<Arc<str>>,
    /// The flags that any prefab lists in its `local_flags`.
    pub local_flags: BTreeSet<Arc<str>>,
    /// The items that a script effect, prefab, shop, level or creature provides.
    pub provided_items: BTreeSet<Id<Item>>,
    /// The creatures that a script effect, prefab or level spawns.
    pub spawned_creatures: BTreeSet<Id<CreatureDefinition>>,
    /// The location, type name and id of each row that replaces a row of an earlier pack without `like`.
    pub replaced_rows: Vec<(SourceLocation, &'static str, String)>,
    /// The type name and index of each row that is referenced by id.
    pub(in crate::content) referenced_rows: BTreeSet<(&'static str, usize)>,
    /// The type name and id of each row that another row references with `like`.
    pub(in crate::content) prototypes: BTreeSet<(&'static str, String)>,
}

impl ReferenceIndex {
    pub(super) fn validate_flag(&self, flag: &str) -> Option<String> {
        let hint = || format_unknown_name("flag", flag, self.flags.iter().map(|written_flag| &**written_flag));
        (!self.flags.contains(flag)).then(|| format!("this flag is read and never set: {}", hint()))
    }
}

impl Tables {
    pub fn is_referenced<T: Row>(&self, id: Id<T>) -> bool {
        self.references.referenced_rows.contains(&(T::TYPE_NAME, id.index()))
    }

    /// Whether another row inherits from `id` through `like`.
    pub fn is_prototype<T: Row>(&self, id: Id<T>) -> bool {
        self.references.prototypes.contains(&(T::TYPE_NAME, self.get_key(id).into()))
    }

    /// Whether `item` is provided by some row or can spawn at random.
    pub fn is_obtainable(&self, item: Id<Item>) -> bool {
        self.references.provided_items.contains(&item)
            || self[item].spawn_rule.depth.is_some() && self[item].spawn_rule.frequency > 0
    }
}

/// A flag name. Reading it records the flag in [`ReferenceIndex::flags`].
pub(super) struct WrittenFlag(pub Arc<str>);

impl FromNode for WrittenFlag {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        let LowercaseString(flag) = LowercaseString::read(node, reader)?;
        reader.references.flags.insert(flag.clone());
        Some(Self(flag))
    }
}

/// An item id. Reading it records the item in [`ReferenceIndex::provided_items`].
#[derive(Default)]
pub(super) struct ProvidedItem(pub Id<Item>);

impl FromNode for ProvidedItem {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        let item = Id::read(node, reader)?;
        reader.references.provided_items.insert(item);
        Some(Self(item))
    }
}

/// A creature id. Reading it records the creature in [`ReferenceIndex::spawned_creatures`].
pub(super) struct SpawnedCreature(pub Id<CreatureDefinition>);

impl FromNode for SpawnedCreature {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        let definition_id = Id::read(node, reader)?;
        reader.references.spawned_creatures.insert(definition_id);
        Some(Self(definition_id))
    }
}

/// An item that the hero must have. Reading it defers a check that a quest item is obtainable.
pub(super) struct RequiredItem(pub Id<Item>);

impl FromNode for RequiredItem {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        let item = Id::<Item>::read(node, reader)?;
        reader.defer_check(node, move |tables| {
            let is_unobtainable = tables[item].is_quest_item && !tables.is_obtainable(item);
            let key = tables.get_key(item);
            is_unobtainable.then(|| format!("unreachable goal: the item `{key}` is required, but no row provides it"))
        });
        Some(Self(item))
    }
}
