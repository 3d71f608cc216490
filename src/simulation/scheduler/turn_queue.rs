//! The order in which the creatures that are awake act.

use std::collections::VecDeque;

use bevy::prelude::*;

use crate::simulation::{ActorId, Faction, Identity};

#[derive(Clone, Copy)]
struct QueueEntry {
    /// The tick of the action, then the original faction and the id, which break ties.
    key: (u64, Faction, ActorId),
    entity: Entity,
}

/// While the player is deciding, the hero is at the front.
#[derive(Resource, Default)]
pub struct TurnQueue(VecDeque<QueueEntry>);

impl TurnQueue {
    #[inline]
    pub fn push(&mut self, tick: u64, identity: &Identity, entity: Entity) {
        let entry = QueueEntry { key: (tick, identity.original_faction, identity.id), entity };
        let is_earlier = |other: &QueueEntry| other.key < entry.key;
        // A creature that has just acted usually goes last.
        if self.0.back().is_none_or(is_earlier) {
            self.0.push_back(entry);
        } else {
            self.0.insert(self.0.partition_point(is_earlier), entry);
        }
    }

    /// Returns the tick and the entity of the next action.
    pub fn peek(&self) -> Option<(u64, Entity)> {
        self.0.front().map(|entry| (entry.key.0, entry.entity))
    }

    pub fn pop(&mut self) {
        self.0.pop_front();
    }

    pub fn remove(&mut self, entity: Entity) {
        self.0.retain(|entry| entry.entity != entity);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
