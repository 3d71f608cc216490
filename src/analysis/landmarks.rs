//! Points of interest on a level, offered as travel destinations.

use super::PlayerKnowledge;
use crate::{
    content::{Id, Item, ScriptEffect, Stat, Tile},
    grid::GridPosition,
    simulation::{Actor, AiGoal, GroundObjectKind},
};

/// The highest-ranked point of interest on a tile.
pub enum Landmark<'a> {
    Npc(Actor<'a>),
    Loot(GroundObjectKind),
    Tile(&'a Tile),
}

impl<'a> PlayerKnowledge<'a, '_, '_> {
    /// The non-hostile actors outside the party that are visible, or that can talk and are on a tile the hero has seen.
    pub fn list_known_npcs(&self) -> impl Iterator<Item = Actor<'a>> {
        self.game.iter_actors().filter(|other| {
            let is_npc =
                other.id != self.hero.id && !other.is_in_party() && !other.faction.is_hostile_to(self.hero.faction);
            let can_talk = || other.ai.goal == AiGoal::AwaitRecruitment || self.get_dialogue(other).is_some();
            is_npc
                && (self.can_see(other.position)
                    || can_talk() && self.get_tile(other.position).is_some() && !self.is_only_revealed(other.position))
        })
    }

    /// Lists NPCs, loot, stairs, locks, dialogue tiles and item targets, nearest first, with one entry per position.
    pub fn list_landmarks(&self) -> Vec<(GridPosition, Landmark<'a>)> {
        let mut landmarks: Vec<_> =
            self.list_known_npcs().map(|other| (other.position, Landmark::Npc(other))).collect();
        let item_targets = self.list_item_targets();
        for (position, tile) in
            self.get_remembered_tiles().iter_occupied().map(|(position, tile)| (position, &self.content[tile]))
        {
            if tile.stair_direction.is_some()
                || tile.key.is_some()
                || tile.dialogue.is_some()
                || item_targets.iter().any(|&(target, _)| target == position)
            {
                landmarks.push((position, Landmark::Tile(tile)));
            }
        }
        landmarks.extend(
            self.list_objects()
                .rev()
                .filter(|object| !matches!(object.kind, GroundObjectKind::Corpse(_)))
                .map(|object| (object.position, Landmark::Loot(object.kind))),
        );
        landmarks.sort_by_key(|(position, landmark)| {
            (position.distance_squared(self.hero.position), *position, self.rank_landmark(landmark))
        });
        landmarks.dedup_by_key(|&mut (position, _)| position);
        landmarks
    }

    /// A lower rank has higher priority.
    fn rank_landmark(&self, landmark: &Landmark) -> u8 {
        let is_key = |item| self.content.tiles.iter().any(|(_, tile)| tile.key == Some(item));
        match *landmark {
            Landmark::Npc(_) => 0,
            Landmark::Loot(GroundObjectKind::Item(stack)) if self.content[stack.item].is_quest_item => 1,
            Landmark::Tile(_) => 2,
            Landmark::Loot(GroundObjectKind::Item(stack)) if is_key(stack.item) => 3,
            Landmark::Loot(GroundObjectKind::Item(stack)) if !self.is_useless(stack.item) => 4,
            Landmark::Loot(_) => 5,
        }
    }

    /// Whether `item` has a consume script or grants abilities, and the hero can benefit from none of them.
    pub fn is_useless(&self, item: Id<Item>) -> bool {
        let (row, hero) = (&self.content[item], &self.hero);
        let has_no_effect = |effect: &ScriptEffect| match *effect {
            ScriptEffect::Restore(0, _) => hero.stats.get(Stat::MaxMana) == 0,
            ScriptEffect::Teach(skill) => hero.check_can_learn(skill).is_err(),
            ScriptEffect::Learn(ability) => hero.has_ability(ability),
            _ => false,
        };
        let abilities = &row.grants.abilities;
        let has_uses = row.get_consume_script().is_some() || !abilities.is_empty();
        has_uses
            && !(row.is_quest_item || row.slot.is_some() || row.throw.is_some())
            && row.get_consume_script().is_none_or(|script| script.effects.iter().all(has_no_effect))
            && abilities.iter().all(|&ability| !self.can_afford(&self.content[ability].script))
    }

    /// Whether auto-explore picks up `item`. Equipment is left for the player to evaluate.
    pub fn is_useful_supply(&self, item: Id<Item>) -> bool {
        self.content[item].slot.is_none() && !self.is_useless(item)
    }
}
