//! Creature definitions. Classes, enemies and people share one table, and therefore one id namespace.

use std::collections::BTreeMap;

use serde::Serialize;

use super::*;
use crate::grid::Dice;

#[derive(Debug, Serialize)]
pub struct CreatureDefinition {
    pub name: DisplayName,
    #[serde(rename = "about")]
    pub description: String,
    #[serde(rename = "look")]
    pub appearance: Appearance,
    /// Whether the row is a class.
    pub playable: bool,
    /// Whether the name is a proper noun, which takes no article.
    #[serde(rename = "proper")]
    pub has_proper_name: bool,
    #[serde(rename = "character")]
    pub personality: Personality,
    pub stats: Stats,
    /// The stats gained with each experience level.
    pub growth: Stats,
    pub skills: BTreeMap<Id<Skill>, i32>,
    /// The natural attack. A class without one uses the unarmed weapon.
    #[serde(rename = "blow")]
    pub attack: Option<Weapon>,
    #[serde(rename = "hide")]
    pub natural_armor: Dice,
    #[serde(rename = "resists")]
    pub resistances: Vec<Id<DamageType>>,
    #[serde(rename = "weak_to")]
    pub weaknesses: Vec<Id<DamageType>>,
    #[serde(rename = "immune")]
    pub immunities: Vec<Id<StatusEffect>>,
    #[serde(rename = "gifts")]
    pub grants: GrantedAbilities,
    /// Whether it ignores traps, chasms and terrain effects.
    pub flies: bool,
    /// Whether it is immune to knockback.
    pub heavy: bool,
    /// Whether it is rendered larger, with a health bar over the map.
    pub boss: bool,
    #[serde(rename = "mood")]
    pub idle_behavior: IdleBehavior,
    /// The starting items. Each is equipped if a slot is free, and otherwise carried.
    #[serde(rename = "gear")]
    pub equipment: Vec<Id<Item>>,
    #[serde(rename = "placement")]
    pub spawn_rule: SpawnRule,
    #[serde(rename = "group")]
    pub group_size: (i32, i32),
    pub xp: i32,
    pub gold: Dice,
    pub loot: Vec<RowChance<Item>>,
}

impl Row for CreatureDefinition {
    const TYPE_NAME: &str = "creature";
    const DIRECTORIES: &[&str] = &["classes", "enemies", "people"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.creatures
    }

    fn read(fields: &mut FieldReader) -> Self {
        let name = fields.read_required("name");
        let playable = fields.is_in_directory("classes");
        let skills: BTreeMap<_, BoundedInteger<0, 100>> = fields.read_or_default("skills");
        let attack = Weapon::read(fields);
        let (equipment, loot): (Vec<Id<Item>>, Vec<RowChance<Item>>) =
            (fields.read_or_default("gear"), fields.read_or_default("loot"));
        let dropped_items = loot.iter().filter(|loot| loot.1 > 0).map(|loot| loot.0);
        fields.reader.references.provided_items.extend(equipment.iter().copied().chain(dropped_items));
        Self {
            description: fields.read_or_default("about"),
            appearance: if playable { Appearance::read(fields, '@') } else { Appearance::read_named(fields, &name) },
            has_proper_name: fields.is_in_directory("people"),
            personality: Personality::read(fields),
            stats: fields.read_required_nested("stats", Stats::read_base),
            growth: fields.read_or_default("growth"),
            skills: skills.into_iter().map(|(skill, percent)| (skill, percent.0)).collect(),
            attack: (!playable || fields.has_field("damage")).then_some(attack),
            natural_armor: fields.read_or_default("hide"),
            resistances: fields.read_or_default("resists"),
            weaknesses: fields.read_or_default("weak_to"),
            immunities: fields.read_or_default("immune"),
            grants: GrantedAbilities::read(fields),
            flies: fields.read_or_default("flies"),
            heavy: fields.read_or_default("heavy"),
            boss: fields.read_or_default("boss"),
            idle_behavior: fields.read_optional("mood").unwrap_or(IdleBehavior::Wander),
            equipment,
            spawn_rule: SpawnRule::read(fields),
            group_size: fields.read_range("group", 1..=20).unwrap_or((1, 1)),
            xp: fields.read_integer("xp", 0..=1_000_000).unwrap_or(0),
            gold: fields.read_or_default("gold"),
            loot,
            name,
            playable,
        }
    }
}

/// What a creature does until it notices an enemy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum IdleBehavior {
    Sleep,
    Wander,
    Guard,
}

impl FromNode for IdleBehavior {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        node.read_enum(
            "mood",
            &[("Sleep", IdleBehavior::Sleep), ("Wander", IdleBehavior::Wander), ("Guard", IdleBehavior::Guard)],
            reader,
        )
    }
}

/// The depth range and the weight with which the generator spawns a row.
#[derive(Debug, Serialize)]
pub struct SpawnRule {
    pub depth: Option<(i32, i32)>,
    pub frequency: i32,
}

impl SpawnRule {
    pub(super) fn read(fields: &mut FieldReader) -> Self {
        Self {
            depth: fields.read_range("depth", 0..=LevelDefinition::MAX_DEPTH),
            frequency: fields.read_integer("frequency", 0..=10_000).unwrap_or(10),
        }
    }

    pub fn get_weight_at_depth(&self, depth: i32) -> i32 {
        if self.depth.is_some_and(|(min_depth, max_depth)| (min_depth..=max_depth).contains(&depth)) {
            self.frequency
        } else {
            0
        }
    }
}
