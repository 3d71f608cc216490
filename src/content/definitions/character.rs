//! The personality of a creature: combat habits, relationships and barks.

use std::collections::BTreeMap;

use serde::Serialize;

use super::*;

#[derive(Debug, Serialize)]
pub struct Personality {
    /// Whether it has no temperament and ignores morale.
    pub mindless: bool,
    /// Whether it can join the hero's party.
    pub companion: bool,
    /// Whether it is neutral until it is damaged.
    pub peaceful: bool,
    pub dialogue: Option<Id<Dialogue>>,
    pub portrait: Option<PictureId>,
    pub habits: Vec<CombatHabit>,
    /// The creatures that raise its morale when nearby, and break it when it sees one die.
    #[serde(rename = "follows")]
    pub leaders: Vec<Id<CreatureDefinition>>,
    /// The creatures that it guards by standing between them and the enemy.
    pub protects: Vec<Id<CreatureDefinition>>,
    #[serde(rename = "never_strikes")]
    pub never_attacks: Vec<Id<CreatureDefinition>>,
    #[serde(rename = "says")]
    pub barks: BTreeMap<BarkTrigger, Vec<String>>,
}

impl Personality {
    pub(super) fn read(fields: &mut FieldReader) -> Self {
        let read_barks = |fields: &mut FieldReader| {
            BarkTrigger::ALL
                .into_iter()
                .filter_map(|(name, trigger)| Some((trigger, fields.read_optional(name)?)))
                .collect()
        };
        Self {
            mindless: fields.read_or_default("mindless"),
            companion: fields.read_or_default("companion"),
            peaceful: fields.read_or_default("peaceful"),
            dialogue: fields.read_optional("dialogue"),
            portrait: fields.read_optional("portrait"),
            habits: fields.read_or_default("habits"),
            leaders: fields.read_or_default("follows"),
            protects: fields.read_or_default("protects"),
            never_attacks: fields.read_or_default("never_strikes"),
            barks: fields.read_nested("says", read_barks).unwrap_or_default(),
        }
    }

    /// Returns a bark for `trigger`. `turn` selects the line, so that barks consume no random numbers.
    pub fn get_bark(&self, trigger: BarkTrigger, turn: u64) -> Option<&str> {
        let lines = self.barks.get(&trigger)?;
        Some(&lines[(turn as usize).checked_rem(lines.len())?])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum CombatHabit {
    /// With a ranged weapon, retreats between shots.
    KeepRange,
    /// Moves to the opposite side of an enemy that an ally has engaged.
    Flank,
    /// Picks up a better weapon while an ally is fighting.
    Scavenge,
}

impl FromNode for CombatHabit {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        node.read_enum(
            "habit",
            &[
                ("KeepRange", CombatHabit::KeepRange),
                ("Flank", CombatHabit::Flank),
                ("Scavenge", CombatHabit::Scavenge),
            ],
            reader,
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum BarkTrigger {
    Join,
    Fight,
    Afraid,
    Refuse,
    Down,
    Helped,
    Grief,
    Surrender,
}

impl BarkTrigger {
    const ALL: [(&str, BarkTrigger); 8] = {
        use BarkTrigger::*;
        [
            ("join", Join),
            ("fight", Fight),
            ("afraid", Afraid),
            ("refuse", Refuse),
            ("down", Down),
            ("helped", Helped),
            ("grief", Grief),
            ("surrender", Surrender),
        ]
    };
}
