//! Loads packs of RON files into one validated [`Content`].

mod changes;
mod definitions;
mod diagnostics;
mod loader;
mod migrations;
mod sources;
mod stored_ids;
mod table;
mod watcher;

use std::{ops::Deref, sync::Arc};

use bevy::prelude::Resource;
pub use changes::{ContentChange, diff_content};
pub use definitions::*;
pub use diagnostics::{Diagnostic, Diagnostics, SourceLocation, format_unknown_name};
pub use migrations::{Migration, Resolution};
pub use sources::{BASE_PACK, FileKey, Packs, Sources};
pub use stored_ids::{MissingRow, MissingRows};
pub use table::{Id, Row, RowOrigin, Table};
pub use watcher::Watcher;

/// The merged and validated rows of all packs. Clones share the same [`Tables`].
#[derive(Resource, Clone)]
pub struct Content(Arc<Tables>);

pub struct Tables {
    pub rules: Rules,
    pub creatures: Table<CreatureDefinition>,
    pub items: Table<Item>,
    pub status_effects: Table<StatusEffect>,
    pub slots: Table<Slot>,
    pub perks: Table<Perk>,
    pub skills: Table<Skill>,
    pub damage_types: Table<DamageType>,
    pub abilities: Table<Ability>,
    pub clouds: Table<Cloud>,
    pub traps: Table<Trap>,
    pub tiles: Table<Tile>,
    pub levels: Table<LevelDefinition>,
    pub prefabs: Table<Prefab>,
    pub dialogues: Table<Dialogue>,
    pub shops: Table<Shop>,
    pub quests: Table<Quest>,
    pub endings: Table<Ending>,
    pub references: ReferenceIndex,
    pub migrations: Vec<Migration>,
    /// A hash of the RON files, used to detect whether two games ran with the same rows.
    pub fingerprint: u64,
    /// The sprites that rows reference, indexed by [`SpriteId`].
    pub sprites: Vec<SpriteImage>,
    pub pictures: Vec<SpriteImage>,
    /// The source files that the tables were loaded from.
    pub sources: Sources,
}

impl Content {
    /// Whether `self` and `other` share their tables, so that an [`Id`] of one is valid for the other.
    pub fn ptr_eq(&self, other: &Content) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Deref for Content {
    type Target = Tables;

    fn deref(&self) -> &Tables {
        &self.0
    }
}

impl Tables {
    /// Returns the playable creatures in menu order, with the default class first.
    pub fn list_classes(&self) -> Vec<Id<CreatureDefinition>> {
        let playable = self.creatures.iter().filter(|(_, definition)| definition.playable);
        let mut classes: Vec<_> = playable.map(|(id, _)| id).collect();
        classes.sort_by_key(|&id| id != self.rules.default_class);
        classes
    }

    pub fn find_class(&self, name: &str) -> Result<Id<CreatureDefinition>, String> {
        let class = self.creatures.get(name).filter(|&id| self[id].playable);
        class.ok_or_else(|| {
            format_unknown_name("class", name, self.list_classes().into_iter().map(|id| self.get_key(id)))
        })
    }

    pub fn get_level_at_depth(&self, depth: i32) -> Option<Id<LevelDefinition>> {
        self.levels.iter().find(|(_, level_definition)| level_definition.depth == Some(depth)).map(|(id, _)| id)
    }

    /// Returns the level that the stairs of `level` lead to in `direction`.
    pub fn get_adjacent_level(
        &self,
        level: Id<LevelDefinition>,
        direction: StairDirection,
    ) -> Option<Id<LevelDefinition>> {
        let explicit_level = if direction == StairDirection::Up { self[level].above } else { self[level].below };
        explicit_level.or_else(|| self.get_level_at_depth(direction.offset_depth(self[level].depth?)))
    }

    pub fn find_level_at_depth(&self, depth: i32) -> Result<Id<LevelDefinition>, String> {
        self.get_level_at_depth(depth).ok_or_else(|| {
            let depths = || self.levels.iter().filter_map(|(_, level_definition)| level_definition.depth);
            match depths().min().zip(depths().max()) {
                Some((min_depth, max_depth)) => {
                    format!("no level has depth {depth}; valid depths are {min_depth} to {max_depth}")
                }
                None => "no level has a depth".into(),
            }
        })
    }

    /// Returns every slot, in display and equip order.
    pub fn list_sorted_slots(&self) -> Vec<Id<Slot>> {
        let mut slots: Vec<_> = self.slots.iter().map(|(id, _)| id).collect();
        slots.sort_by_key(|&id| self[id].order);
        slots
    }

    pub fn can_fit_slot(&self, item: Id<Item>, slot: Id<Slot>) -> bool {
        self[item].slot.as_ref() == Some(&self[slot].item_slot_name)
    }

    /// Iterates over the appearance of everything that can be rendered.
    pub fn iter_appearances(&self) -> impl Iterator<Item = &Appearance> {
        [&self.rules.corpse, &self.rules.gold, &self.rules.sprung_trap]
            .into_iter()
            .chain(self.creatures.iter().map(|(_, row)| &row.appearance))
            .chain(self.items.iter().map(|(_, row)| &row.appearance))
            .chain(self.status_effects.iter().map(|(_, row)| &row.appearance))
            .chain(self.perks.iter().map(|(_, row)| &row.appearance))
            .chain(self.abilities.iter().map(|(_, row)| &row.appearance))
            .chain(self.clouds.iter().map(|(_, row)| &row.appearance))
            .chain(self.traps.iter().map(|(_, row)| &row.appearance))
            .chain(self.tiles.iter().map(|(_, row)| &row.appearance))
    }

    /// Returns the string id of the row `id`.
    pub fn get_key<T: Row>(&self, id: Id<T>) -> &str {
        T::get_table(self).get_key(id)
    }
}

impl<T: Row> std::ops::Index<Id<T>> for Tables {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &T::get_table(self)[id]
    }
}
