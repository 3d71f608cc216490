//! Records the items, abilities and perks that the hero used in one game, for the balance report.

use std::collections::BTreeMap;

use crate::{
    content::{Ability, Id, Item, Perk},
    simulation::{Activation, CreatureBundle, Faction, GameEvent},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UsageKey {
    Item(Id<Item>),
    Ability(Id<Ability>),
}

#[derive(Clone, Debug, Default)]
pub struct UsageLog {
    /// The maximum depth reached at the first use of each item or ability.
    pub first_use_depths: BTreeMap<UsageKey, i32>,
    /// Each offered perk, and whether it was chosen.
    pub perk_choices: Vec<(Id<Perk>, bool)>,
    /// The hero's state on first reaching each depth, indexed by depth.
    pub hero_snapshots: Vec<CreatureBundle>,
}

impl UsageLog {
    pub fn record_event(&mut self, event: &GameEvent, depth: i32) {
        let (actor, usage_key) = match *event {
            GameEvent::Activated { actor, activation: Activation::Ability(ability) } => {
                (actor, UsageKey::Ability(ability))
            }
            GameEvent::Activated { actor, activation: Activation::Use(item) | Activation::Throw(item) }
            | GameEvent::Equipped { actor, item }
            | GameEvent::Unlocked { actor, key: item } => (actor, UsageKey::Item(item)),
            _ => return,
        };
        if actor.faction == Faction::Hero {
            self.first_use_depths.entry(usage_key).or_insert(depth);
        }
    }
}
