//! Status effects, perks, skills and damage types.

use serde::Serialize;

use super::*;

#[derive(Debug, Serialize)]
pub struct StatusEffect {
    pub name: DisplayName,
    #[serde(rename = "look")]
    pub appearance: Appearance,
    #[serde(rename = "turns")]
    pub duration: i32,
    #[serde(rename = "mods")]
    pub modifiers: Stats,
    #[serde(rename = "gifts")]
    pub grants: GrantedAbilities,
    #[serde(rename = "sway")]
    pub control: Option<ControlEffect>,
}

/// How a status effect overrides the actions of its bearer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum ControlEffect {
    /// Fights for the faction that applied the effect.
    Controlled,
    /// Attacks the nearest creature of any faction.
    Bloodlust,
    /// Moves and attacks may go in a random direction.
    Confused,
    Stunned,
    /// Cannot move.
    Held,
}

impl FromNode for ControlEffect {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        use ControlEffect::*;
        let names = [
            ("Controlled", Controlled),
            ("Bloodlust", Bloodlust),
            ("Confused", Confused),
            ("Stunned", Stunned),
            ("Held", Held),
        ];
        node.read_enum("sway", &names, reader)
    }
}

impl StatusEffect {
    /// Whether the effect is a debuff: it has `control`, a negative net modifier, or damages its bearer each turn.
    pub fn is_harmful(&self) -> bool {
        let net_modifier: i32 = self
            .modifiers
            .iter_nonzero()
            .map(|(stat, amount)| match stat {
                Stat::Cowardice => -amount,
                // These stats are percentages, so one point has less weight.
                Stat::Accuracy | Stat::Evasion | Stat::Crit => amount,
                _ => amount * 5,
            })
            .sum();
        let damages_bearer = |script: &Script| {
            script.radius == 0 && script.effects.iter().any(|effect| matches!(effect, ScriptEffect::Damage(..)))
        };
        self.control.is_some() || net_modifier < 0 || self.grants.each_turn.as_deref().is_some_and(damages_bearer)
    }
}

impl Row for StatusEffect {
    const TYPE_NAME: &str = "effect";
    const DIRECTORIES: &[&str] = &["effects"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.status_effects
    }

    fn read(fields: &mut FieldReader) -> Self {
        let name = fields.read_required("name");
        Self {
            appearance: Appearance::read_named(fields, &name),
            duration: fields.read_required_integer("turns", 1..=1_000_000),
            modifiers: fields.read_or_default("mods"),
            grants: GrantedAbilities::read(fields),
            control: fields.read_optional("sway"),
            name,
        }
    }
}

/// An upgrade that is offered on level-up.
#[derive(Debug, Serialize)]
pub struct Perk {
    pub name: DisplayName,
    #[serde(rename = "look")]
    pub appearance: Appearance,
    #[serde(rename = "mods")]
    pub modifiers: Stats,
    #[serde(rename = "gifts")]
    pub grants: GrantedAbilities,
    pub teaches: Option<Id<Skill>>,
    /// Whether it can be chosen more than once.
    #[serde(rename = "repeats")]
    pub is_repeatable: bool,
    /// The classes that are offered the perk. Empty means every class.
    pub classes: Vec<Id<CreatureDefinition>>,
}

impl Row for Perk {
    const TYPE_NAME: &str = "perk";
    const DIRECTORIES: &[&str] = &["perks"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.perks
    }

    fn read(fields: &mut FieldReader) -> Self {
        let name = fields.read_required("name");
        Self {
            appearance: Appearance::read_named(fields, &name),
            modifiers: fields.read_or_default("mods"),
            grants: GrantedAbilities::read(fields),
            teaches: fields.read_optional("teaches"),
            is_repeatable: fields.read_or_default("repeats"),
            classes: fields.read_or_default("classes"),
            name,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Skill {
    pub name: DisplayName,
    /// The skill's percent when it is learned.
    #[serde(rename = "start")]
    pub initial_percent: i32,
    /// The percent used in tests by a creature that has not learned the skill.
    #[serde(rename = "untrained")]
    pub untrained_percent: i32,
    /// The percent chance that a success adds a point.
    #[serde(rename = "growth")]
    pub growth_chance: i32,
    /// The percent bonus, at skill 100, to the scripts that reference the skill.
    pub potency: i32,
}

impl Row for Skill {
    const TYPE_NAME: &str = "skill";
    const DIRECTORIES: &[&str] = &["skills"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.skills
    }

    fn read(fields: &mut FieldReader) -> Self {
        Self {
            name: fields.read_required("name"),
            initial_percent: fields.read_integer("start", 1..=100).unwrap_or(30),
            untrained_percent: fields.read_integer("untrained", 0..=100).unwrap_or(0),
            growth_chance: fields.read_integer("growth", 0..=100).unwrap_or(15),
            potency: fields.read_integer("potency", 0..=500).unwrap_or(0),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct DamageType {
    pub name: DisplayName,
}

impl Row for DamageType {
    const TYPE_NAME: &str = "damage type";
    const DIRECTORIES: &[&str] = &["damage_types"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.damage_types
    }

    fn read(fields: &mut FieldReader) -> Self {
        Self { name: fields.read_required("name") }
    }
}
