//! Creature stats, used for both base values and modifiers.

use std::ops::Index;

use serde::{Deserialize, Serialize, Serializer};

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stat {
    MaxHp,
    MaxMana,
    Strength,
    Agility,
    Defense,
    Speed,
    Accuracy,
    Evasion,
    Crit,
    Emotion,
    Energy,
    Intellect,
    Conscience,
    Education,
    Anger,
    Courage,
    Resolve,
    Pride,
    Cowardice,
}

impl Stat {
    pub const ALL: [Stat; 19] = {
        use Stat::*;
        [
            MaxHp, MaxMana, Strength, Agility, Defense, Speed, Accuracy, Evasion, Crit, Emotion, Energy, Intellect,
            Conscience, Education, Anger, Courage, Resolve, Pride, Cowardice,
        ]
    };

    /// Returns the stat's name in RON and JSON.
    pub fn key(self) -> &'static str {
        const KEYS: [&str; Stat::ALL.len()] = [
            "max_hp",
            "max_mana",
            "strength",
            "agility",
            "defense",
            "speed",
            "accuracy",
            "evasion",
            "crit",
            "emotion",
            "energy",
            "intellect",
            "conscience",
            "education",
            "anger",
            "courage",
            "resolve",
            "pride",
            "cowardice",
        ];
        KEYS[self as usize]
    }

    pub fn is_temperament(self) -> bool {
        self as usize >= Stat::Emotion as usize
    }

    /// For a derived trait, returns the attributes that it averages, each with its sign.
    #[inline(always)]
    pub fn get_source_attributes(self) -> Option<[(Stat, i32); 3]> {
        use Stat::*;
        match self {
            Anger => Some([(Emotion, 1), (Intellect, 1), (Strength, 1)]),
            Courage => Some([(Energy, 1), (Strength, 1), (Conscience, 1)]),
            Resolve => Some([(Energy, 1), (Intellect, 1), (Conscience, 1)]),
            Pride => Some([(Emotion, 1), (Education, 1), (Strength, 1)]),
            Cowardice => Some([(Emotion, 1), (Energy, -1), (Conscience, -1)]),
            _ => None,
        }
    }

    fn get_limit(self) -> i32 {
        if matches!(self, Stat::MaxHp | Stat::MaxMana) { 1_000_000 } else { 10_000 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats([i32; Stat::ALL.len()]);

impl Stats {
    /// The speed at which an action of 100 points takes one turn.
    pub const NORMAL_SPEED: i32 = 10;

    /// Reads a creature's base stats. Unlike for modifiers, `max_hp` is required and `speed` defaults to
    /// `NORMAL_SPEED`.
    pub(super) fn read_base(fields: &mut FieldReader) -> Self {
        Self(Stat::ALL.map(|stat| match stat {
            Stat::MaxHp => fields.read_required_integer(stat.key(), 1..=stat.get_limit()),
            Stat::Speed => fields.read_integer(stat.key(), 0..=stat.get_limit()).unwrap_or(Self::NORMAL_SPEED),
            _ => fields.read_integer(stat.key(), -stat.get_limit()..=stat.get_limit()).unwrap_or(0),
        }))
    }

    pub fn iter_nonzero(&self) -> impl Iterator<Item = (Stat, i32)> {
        Stat::ALL.into_iter().zip(self.0).filter(|&(_, value)| value != 0)
    }
}

impl FromNode for Stat {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        node.read_enum("stat", &Stat::ALL.map(|stat| (stat.key(), stat)), reader)
    }
}

impl FromNode for Stats {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        reader.read_fields(node, |fields| {
            Self(
                Stat::ALL
                    .map(|stat| fields.read_integer(stat.key(), -stat.get_limit()..=stat.get_limit()).unwrap_or(0)),
            )
        })
    }
}

impl Index<Stat> for Stats {
    type Output = i32;

    fn index(&self, stat: Stat) -> &i32 {
        &self.0[stat as usize]
    }
}

impl Serialize for Stats {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Stat::ALL.map(|stat| (stat.key(), self[stat])))
    }
}
