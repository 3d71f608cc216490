//! Tiles, clouds and traps.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{script::ScriptContext, *};

/// The script that each damage type triggers on a tile or cloud.
pub type DamageReactions = BTreeMap<Id<DamageType>, Arc<Script>>;

#[derive(Debug, Serialize)]
pub struct Tile {
    pub name: DisplayName,
    #[serde(rename = "look")]
    pub appearance: Appearance,
    /// Alternatives to the sprite, selected at random.
    pub variants: Vec<SpriteId>,
    /// The sprites used where the tile's side is visible: on a wall's south edge, or a chasm's north edge.
    pub faces: Vec<SpriteId>,
    /// Whether the tile is rendered over `under`, or over the level's floor if `under` is `None`.
    pub overlay: bool,
    pub under: Option<Id<Tile>>,
    pub solid: bool,
    pub opaque: bool,
    /// Whether the tile blocks walking, and a creature that is pushed onto it falls.
    pub chasm: bool,
    /// Whether knockback continues across the tile.
    #[serde(rename = "slick")]
    pub slippery: bool,
    /// The tile that replaces this one when a creature walks into it.
    pub opens_to: Option<Id<Tile>>,
    /// The item that unlocks the tile. A tile with a key is locked, and can also be opened by lockpicking.
    pub key: Option<Id<Item>>,
    #[serde(rename = "leads")]
    pub stair_direction: Option<StairDirection>,
    pub dialogue: Option<Id<Dialogue>>,
    /// The length of the random walk that generates one decoration patch of this tile.
    #[serde(rename = "patch")]
    pub patch_size: i32,
    pub on_enter: Option<Arc<Script>>,
    pub on_open: Option<Arc<Script>>,
    #[serde(rename = "reacts")]
    pub reactions: DamageReactions,
    pub conducts: Vec<Id<DamageType>>,
    /// The clouds that cannot occupy the tile.
    #[serde(rename = "smothers")]
    pub blocked_clouds: Vec<Id<Cloud>>,
}

/// Whether a path can cross a tile, from least to most permissive.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Passability {
    Blocked,
    Locked,
    Passable,
}

impl Tile {
    pub fn get_passability(&self) -> Passability {
        if self.is_passable() {
            Passability::Passable
        } else if self.key.is_some() {
            Passability::Locked
        } else {
            Passability::Blocked
        }
    }

    /// Whether a creature can stand on the tile.
    #[inline]
    pub fn is_open(&self) -> bool {
        !self.solid && !self.chasm
    }

    pub fn can_hold_cloud(&self, cloud: Id<Cloud>) -> bool {
        !self.solid && !self.blocked_clouds.contains(&cloud)
    }

    /// Whether a path can cross the tile, opening it if it is not locked.
    #[inline]
    pub fn is_passable(&self) -> bool {
        if self.opens_to.is_some() { self.key.is_none() } else { self.is_open() }
    }
}

impl Row for Tile {
    const TYPE_NAME: &str = "tile";
    const DIRECTORIES: &[&str] = &["tiles"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.tiles
    }

    fn read(fields: &mut FieldReader) -> Self {
        let solid: bool = fields.read_or_default("solid");
        let opens_to = fields.read_optional("opens_to");
        if let Some(opened_tile) = opens_to {
            require_tile_property(fields, "opens_to", opened_tile, FLOOR_REQUIREMENT, is_floor);
        } else if fields.has_field("key") || fields.has_field("on_open") {
            fields.require_field("opens_to");
        }
        if fields.has_field("dialogue") && (!solid || opens_to.is_some()) {
            fields.report_error("dialogue", "a tile with `dialogue` must have `solid: true` and no `opens_to`");
        }
        Self {
            name: fields.read_required("name"),
            appearance: Appearance::read(fields, if solid { '#' } else { '.' }),
            variants: fields.read_or_default("variants"),
            faces: fields.read_or_default("faces"),
            overlay: fields.read_or_default("overlay"),
            solid,
            opaque: fields.read_or_default("opaque"),
            chasm: fields.read_or_default("chasm"),
            slippery: fields.read_or_default("slick"),
            opens_to,
            key: fields.read_optional("key"),
            stair_direction: fields.read_optional("leads"),
            dialogue: fields.read_optional("dialogue"),
            under: fields.read_optional("under"),
            patch_size: fields.read_integer("patch", 1..=500).unwrap_or(if solid { 1 } else { 9 }),
            on_enter: fields.read_optional("on_enter"),
            on_open: fields.read_optional("on_open"),
            reactions: fields.read_or_default("reacts"),
            conducts: fields.read_or_default("conducts"),
            blocked_clouds: fields.read_or_default("smothers"),
        }
    }
}

/// Describes [`is_floor`] in diagnostics.
pub(super) const FLOOR_REQUIREMENT: &str = "have none of `solid`, `chasm` and `opens_to`";

pub(super) fn is_floor(tile: &Tile) -> bool {
    tile.is_open() && tile.opens_to.is_none()
}

pub(super) fn require_tile_property(
    fields: &mut FieldReader,
    field: &'static str,
    tile: Id<Tile>,
    requirement: &'static str,
    predicate: fn(&Tile) -> bool,
) {
    fields.defer_check(field, move |tables| {
        (!predicate(&tables[tile]))
            .then(|| format!("the tile `{}` in `{field}` must {requirement}", tables.get_key(tile)))
    });
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum StairDirection {
    Up,
    Down,
}

impl StairDirection {
    pub fn offset_depth(self, depth: i32) -> i32 {
        if self == StairDirection::Up { depth - 1 } else { depth + 1 }
    }
}

impl FromNode for StairDirection {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        node.read_enum("stair direction", &[("Up", Self::Up), ("Down", Self::Down)], reader)
    }
}

/// Fire, gas or smoke. Its strength decreases by one each turn.
#[derive(Debug, Serialize)]
pub struct Cloud {
    pub name: DisplayName,
    #[serde(rename = "look")]
    pub appearance: Appearance,
    pub variants: Vec<SpriteId>,
    pub opaque: bool,
    /// The additional strength lost when spreading to the four orthogonal neighbours. `None` disables spreading.
    #[serde(rename = "spreads")]
    pub spread_decay: Option<i32>,
    /// The damage type that the cloud applies to its own tile, and the percent chance to apply it to each neighbour.
    #[serde(rename = "kindles")]
    pub ignition: Option<RowChance<DamageType>>,
    /// Runs on the creature in the cloud.
    pub each_turn: Option<Arc<Script>>,
    #[serde(rename = "reacts")]
    pub reactions: DamageReactions,
}

impl Cloud {
    pub fn is_harmful(&self, content: &Tables) -> bool {
        self.each_turn.as_ref().is_some_and(|script| script.is_harmful(content))
    }
}

impl Row for Cloud {
    const TYPE_NAME: &str = "cloud";
    const DIRECTORIES: &[&str] = &["clouds"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.clouds
    }

    fn read(fields: &mut FieldReader) -> Self {
        Self {
            name: fields.read_required("name"),
            appearance: Appearance::read(fields, '§'),
            variants: fields.read_or_default("variants"),
            opaque: fields.read_or_default("opaque"),
            spread_decay: fields.read_integer("spreads", 0..=100),
            ignition: fields.read_optional("kindles"),
            each_turn: fields.read_optional("each_turn"),
            reactions: fields.read_or_default("reacts"),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Trap {
    pub name: DisplayName,
    #[serde(rename = "look")]
    pub appearance: Appearance,
    pub script: Arc<Script>,
    #[serde(rename = "placement")]
    pub spawn_rule: SpawnRule,
}

impl Row for Trap {
    const TYPE_NAME: &str = "trap";
    const DIRECTORIES: &[&str] = &["traps"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.traps
    }

    fn read(fields: &mut FieldReader) -> Self {
        Self {
            name: fields.read_required("name"),
            appearance: Appearance::read(fields, '^'),
            script: Arc::new(Script::read(fields, ScriptContext::Trigger)),
            spawn_rule: SpawnRule::read(fields),
        }
    }
}
