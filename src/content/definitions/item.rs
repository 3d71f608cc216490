//! Items, weapons and equipment slots.

use std::sync::Arc;

use serde::Serialize;

use super::{script::ScriptContext, *};
use crate::{content::format_unknown_name, grid::Dice};

#[derive(Debug, Serialize)]
pub struct Item {
    pub name: DisplayName,
    #[serde(rename = "about")]
    pub description: String,
    #[serde(rename = "look")]
    pub appearance: Appearance,
    /// The item fits each slot whose `item_slot_name` equals this value.
    pub slot: Option<String>,
    #[serde(rename = "mods")]
    pub modifiers: Stats,
    pub weapon: Option<Weapon>,
    /// Active while the item is equipped, or while it is carried if it has no `slot`.
    #[serde(rename = "gifts")]
    pub grants: GrantedAbilities,
    /// The `drink`, `read` and `throw` scripts each consume one item.
    pub drink: Option<Arc<Script>>,
    pub read: Option<Arc<Script>>,
    pub throw: Option<Arc<Script>>,
    /// The number of items that spawn together. For a wand it is the number of charges.
    #[serde(rename = "bundle")]
    pub stack_size: i32,
    /// The unit price in gold.
    pub price: Option<i32>,
    /// A quest item uses no inventory space and cannot be lost.
    #[serde(rename = "needed")]
    pub is_quest_item: bool,
    #[serde(rename = "tells_time")]
    pub shows_time: bool,
    #[serde(rename = "placement")]
    pub spawn_rule: SpawnRule,
}

impl Item {
    /// Whether consuming the item heals, excluding the minor healing of a cure.
    pub fn is_healing(&self) -> bool {
        const MAX_SIDE_EFFECT_PERCENT: i32 = 20;
        self.get_consume_script().iter().flat_map(|script| &script.effects).any(|effect| match *effect {
            ScriptEffect::Restore(health, _) => health > MAX_SIDE_EFFECT_PERCENT,
            ScriptEffect::Heal(_) => true,
            _ => false,
        })
    }

    /// Returns the script that runs when the item is drunk or read.
    pub fn get_consume_script(&self) -> Option<&Arc<Script>> {
        self.drink.as_ref().or(self.read.as_ref())
    }
}

impl Row for Item {
    const TYPE_NAME: &str = "item";
    const DIRECTORIES: &[&str] = &["items"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.items
    }

    fn read(fields: &mut FieldReader) -> Self {
        let glyph = match (fields.has_field("weapon"), fields.has_field("drink")) {
            (true, _) => ')',
            (_, true) => '!',
            _ => '*',
        };
        Self {
            name: fields.read_required("name"),
            description: fields.read_or_default("about"),
            appearance: Appearance::read(fields, glyph),
            slot: fields.read_optional("slot").map(|SlotName(name)| name),
            modifiers: fields.read_or_default("mods"),
            weapon: fields.read_nested("weapon", Weapon::read),
            grants: GrantedAbilities::read(fields),
            drink: Script::read_field(fields, "drink", ScriptContext::Used),
            read: Script::read_field(fields, "read", ScriptContext::Used),
            throw: Script::read_field(fields, "throw", ScriptContext::Thrown),
            stack_size: fields.read_integer("bundle", 1..=1000).unwrap_or(1),
            price: fields.read_integer("price", 1..=1_000_000),
            is_quest_item: fields.read_or_default("needed"),
            shows_time: fields.read_or_default("tells_time"),
            spawn_rule: SpawnRule::read(fields),
        }
    }
}

struct SlotName(String);

impl FromNode for SlotName {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        let name = String::read(node, reader)?.to_lowercase();
        match &reader.slot_names {
            Some(slot_names) if !slot_names.contains(&name) => {
                reader.report_error(node, format_unknown_name("slot", &name, slot_names.iter().map(String::as_str)))
            }
            _ => Some(Self(name)),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Weapon {
    pub damage: Dice,
    pub damage_type: Id<DamageType>,
    /// The weapon's percent hit chance, which multiplies the wielder's.
    #[serde(rename = "hit")]
    pub hit_chance: i32,
    /// The cost of one attack in action points.
    pub cost: i32,
    #[serde(rename = "power")]
    pub damage_stat: DamageStat,
    pub skill: Id<Skill>,
    /// Multiplies the damage to an unaware target.
    #[serde(rename = "ambush")]
    pub ambush_multiplier: i32,
    pub range: i32,
    /// The mana cost of one attack. A wielder who cannot pay it attacks unarmed.
    pub mana: i32,
    /// The value that the `Wielding` condition matches.
    #[serde(rename = "kind")]
    pub category: Option<String>,
    pub missile: Option<SpriteId>,
}

impl Weapon {
    pub(super) const REQUIRED_FIELDS: [&str; 8] =
        ["damage", "damage_type", "hit", "cost", "power", "skill", "ambush", "range"];

    pub(super) fn read(fields: &mut FieldReader) -> Self {
        let defaults = fields.reader.default_attack.clone();
        Self {
            damage: fields.read_optional("damage").unwrap_or(defaults.damage),
            damage_type: fields.read_optional("damage_type").unwrap_or(defaults.damage_type),
            hit_chance: fields.read_integer("hit", 0..=100).unwrap_or(defaults.hit_chance),
            cost: fields.read_integer("cost", 1..=10_000).unwrap_or(defaults.cost),
            damage_stat: fields.read_optional("power").unwrap_or(defaults.damage_stat),
            skill: fields.read_optional("skill").unwrap_or(defaults.skill),
            ambush_multiplier: fields.read_integer("ambush", 1..=20).unwrap_or(defaults.ambush_multiplier),
            range: fields.read_integer("range", 1..=30).unwrap_or(defaults.range),
            mana: fields.read_integer("mana", 0..=10_000).unwrap_or(defaults.mana),
            category: fields.read_optional::<String>("kind").map(|name| name.to_lowercase()),
            missile: fields.read_optional("missile"),
        }
    }
}

/// The stat that adds to a weapon's damage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum DamageStat {
    #[default]
    Strength,
    Agility,
}

impl FromNode for DamageStat {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        node.read_enum("power", &[("Strength", DamageStat::Strength), ("Agility", DamageStat::Agility)], reader)
    }
}

#[derive(Debug, Serialize)]
pub struct Slot {
    pub name: DisplayName,
    #[serde(rename = "takes")]
    pub item_slot_name: String,
    pub order: i32,
}

impl Row for Slot {
    const TYPE_NAME: &str = "slot";
    const DIRECTORIES: &[&str] = &["slots"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.slots
    }

    fn read(fields: &mut FieldReader) -> Self {
        Self {
            name: fields.read_required("name"),
            item_slot_name: fields.read_required::<String>("takes").to_lowercase(),
            order: fields.read_integer("order", 0..=1000).unwrap_or(100),
        }
    }
}
