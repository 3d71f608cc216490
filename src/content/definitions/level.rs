//! The definitions that levels are generated from.

use serde::Serialize;

use super::{
    references::{ProvidedItem, SpawnedCreature},
    terrain::{FLOOR_REQUIREMENT, is_floor, require_tile_property},
    *,
};
use crate::grid::{Dice, Grid};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum LevelLayout {
    Rooms,
    Caves,
    /// Blocks of houses.
    Streets,
    /// Large halls around pits.
    Foundry,
    /// All floor, with the hero at the centre.
    Open,
}

impl FromNode for LevelLayout {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        node.read_enum(
            "layout",
            &[
                ("Rooms", LevelLayout::Rooms),
                ("Caves", LevelLayout::Caves),
                ("Streets", LevelLayout::Streets),
                ("Foundry", LevelLayout::Foundry),
                ("Open", LevelLayout::Open),
            ],
            reader,
        )
    }
}

#[derive(Debug, Serialize)]
pub struct LevelDefinition {
    pub name: DisplayName,
    #[serde(rename = "about")]
    pub description: String,
    /// `None` for a side level, which is reached by `Travel` or by another level's `above` or `below`.
    pub depth: Option<i32>,
    /// The depth used to select random enemies, items, traps and set pieces. Defaults to `depth`.
    #[serde(rename = "danger")]
    pub spawn_depth: Option<i32>,
    /// `above` and `below` override the destinations of the stairs, which default to the adjacent depths.
    pub above: Option<Id<LevelDefinition>>,
    pub below: Option<Id<LevelDefinition>>,
    /// A prefab that is the whole level, and replaces the generated `layout`.
    #[serde(rename = "map")]
    pub prefab: Option<Id<Prefab>>,
    pub layout: LevelLayout,
    /// The prefabs that are always placed.
    pub rooms: Vec<Id<Prefab>>,
    pub set_pieces: (i32, i32),
    pub size: (i32, i32),
    /// The percent of rooms that are generated as caverns.
    #[serde(rename = "rough")]
    pub cavern_percent: i32,
    pub floor: Id<Tile>,
    pub wall: Id<Tile>,
    pub door: Option<Id<Tile>>,
    pub pit: Option<Id<Tile>>,
    pub stairs_up: Option<Id<Tile>>,
    pub stairs_down: Option<Id<Tile>>,
    /// Pairs of a tile and its patch count.
    pub decor: Vec<(Id<Tile>, i32)>,
    pub enemies: (i32, i32),
    /// The creatures that random enemies are selected from. Empty means all that spawn at `spawn_depth`.
    #[serde(rename = "kinds")]
    pub enemy_pool: Vec<Id<CreatureDefinition>>,
    pub items: (i32, i32),
    pub traps: (i32, i32),
    /// The locked door tile of a treasure room. Its key is placed outside the room.
    pub vault: Option<Id<Tile>>,
    pub vault_items: (i32, i32),
    pub gold_piles: (i32, i32),
    pub gold: Dice,
    /// The creatures that are always placed, at the far end of the level.
    pub guardians: Vec<Id<CreatureDefinition>>,

    /// The items that are always placed.
    pub supplies: Vec<Id<Item>>,
    /// The ambient light colour.
    pub light: Option<Rgb>,
    /// Whether the whole level is visible to every creature.
    #[serde(rename = "lit")]
    pub is_fully_lit: bool,
    /// Whether a game that starts on this level omits the class's starting equipment.
    #[serde(rename = "bare")]
    pub starts_unequipped: bool,
}

impl LevelDefinition {
    pub const MAX_DEPTH: i32 = 1000;
    /// The gap between the prefabs in `rooms`: two walls and a corridor.
    pub const ROOM_GAP: i32 = 3;
    /// The level width that `rooms` must leave free for the generator.
    pub const SPARE_WIDTH: i32 = 12;
    const MIN_SIDE: i32 = 16;
    const MAX_SIDE: i32 = Grid::<bool>::MAX_SIDE;

    fn read_stairs(fields: &mut FieldReader, field: &'static str, direction: StairDirection) -> Option<Id<Tile>> {
        let (stairs, key) = (fields.read_optional::<Id<Tile>>(field), fields.read_key());
        fields.defer_check(field, move |tables| match stairs {
            Some(tile) if tables[tile].stair_direction != Some(direction) || !is_floor(&tables[tile]) => {
                let key = tables.get_key(tile);
                Some(format!("the tile `{key}` in `{field}` must have `leads: {direction:?}` and {FLOOR_REQUIREMENT}"))
            }
            None if tables.get_adjacent_level(tables.levels.get(&key)?, direction).is_some() => {
                let example = tables
                    .tiles
                    .iter()
                    .filter(|(_, tile)| tile.stair_direction == Some(direction))
                    .last()
                    .map(|(id, _)| format!("; for example, write `{field}: \"{}\"`", tables.get_key(id)));
                let side = if direction == StairDirection::Up { "above" } else { "below" };
                Some(format!("`{field}` is required, because there is a level {side}{}", example.unwrap_or_default()))
            }
            _ => None,
        });
        stairs
    }
}

impl Row for LevelDefinition {
    const TYPE_NAME: &str = "level";
    const DIRECTORIES: &[&str] = &["levels"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.levels
    }

    fn read(fields: &mut FieldReader) -> Self {
        type Side = BoundedInteger<{ LevelDefinition::MIN_SIDE }, { LevelDefinition::MAX_SIDE }>;
        let depth = fields.read_integer("depth", 0..=Self::MAX_DEPTH);
        if let Some(depth) = depth {
            fields.defer_check("depth", move |tables| validate_depth(tables, depth));
        }
        let (floor, wall, door) =
            (fields.read_required("floor"), fields.read_required("wall"), fields.read_optional("door"));
        require_tile_property(fields, "floor", floor, FLOOR_REQUIREMENT, is_floor);
        require_tile_property(fields, "wall", wall, "be impassable", |tile| !tile.is_passable());
        if let Some(door) = door {
            require_tile_property(fields, "door", door, "be passable or open without a `key`", Tile::is_passable);
        }
        let vault = fields.read_optional("vault");
        if let Some(vault) = vault {
            require_tile_property(fields, "vault", vault, "have a `key`", |tile| tile.key.is_some());
        }
        let (field, key) = (if fields.has_field("map") { "map" } else { "rooms" }, fields.read_key());
        fields.defer_check(field, move |tables| validate_prefabs(tables, tables.levels.get(&key)?));
        let to_ids = |list: Vec<SpawnedCreature>| list.into_iter().map(|creature| creature.0).collect();
        let decor: Vec<(_, BoundedInteger<0, 1000>)> = fields.read_or_default("decor");
        Self {
            name: fields.read_required("name"),
            description: fields.read_or_default("about"),
            depth,
            spawn_depth: fields.read_integer("danger", 0..=Self::MAX_DEPTH).or(depth),
            above: fields.read_optional("above"),
            below: fields.read_optional("below"),
            prefab: fields.read_optional("map"),
            rooms: fields.read_or_default("rooms"),
            set_pieces: fields.read_range("set_pieces", 0..=100).unwrap_or_default(),
            pit: fields.read_optional("pit"),
            layout: fields.read_optional("layout").unwrap_or(LevelLayout::Rooms),
            size: fields.read_optional::<(Side, Side)>("size").map_or((52, 34), |(width, height)| (width.0, height.0)),
            cavern_percent: fields.read_integer("rough", 0..=100).unwrap_or(0),
            floor,
            wall,
            door,
            stairs_up: Self::read_stairs(fields, "stairs_up", StairDirection::Up),
            stairs_down: Self::read_stairs(fields, "stairs_down", StairDirection::Down),
            decor: decor.into_iter().map(|(tile, patch_count)| (tile, patch_count.0)).collect(),
            enemies: fields.read_range("enemies", 0..=1000).unwrap_or_default(),
            items: fields.read_range("items", 0..=1000).unwrap_or_default(),
            traps: fields.read_range("traps", 0..=1000).unwrap_or_default(),
            vault,
            vault_items: fields.read_range("vault_items", 0..=6).unwrap_or((2, 2)),
            gold_piles: fields.read_range("gold_piles", 0..=1000).unwrap_or_default(),
            gold: fields.read_or_default("gold"),
            guardians: to_ids(fields.read_or_default("guardians")),
            enemy_pool: to_ids(fields.read_or_default("kinds")),

            supplies: fields.read_or_default::<Vec<ProvidedItem>>("supplies").into_iter().map(|item| item.0).collect(),
            is_fully_lit: fields.read_or_default("lit"),
            light: fields.read_optional("light"),
            starts_unequipped: fields.read_or_default("bare"),
        }
    }
}

/// Checks that exactly one level has `depth`, and that there is no gap in the depths before it.
fn validate_depth(tables: &Tables, depth: i32) -> Option<String> {
    let mut level_keys = tables
        .levels
        .iter()
        .filter(|(_, level_definition)| level_definition.depth == Some(depth))
        .map(|(id, _)| tables.get_key(id));
    if let Some((first, second)) = level_keys.next().zip(level_keys.next()) {
        return Some(format!(
            "the levels `{first}` and `{second}` both have depth {depth}; write `depth: None` for a side level"
        ));
    }
    let has_level_above =
        tables.levels.iter().any(|(_, level_definition)| level_definition.depth.is_some_and(|other| other < depth));
    (has_level_above && tables.get_level_at_depth(depth - 1).is_none())
        .then(|| format!("`depth: {depth}` is unreachable by stairs: no level has depth {}", depth - 1))
}

/// Checks that a prefab level has its stairs and an entry point, or that `rooms` fit and each has an opening.
fn validate_prefabs(tables: &Tables, level: Id<LevelDefinition>) -> Option<String> {
    let level_definition = &tables[level];
    if let Some(prefab) = level_definition.prefab {
        let (key, prefab) = (tables.get_key(prefab), &tables[prefab]);
        let lacks_stairs = |&(direction, _): &(StairDirection, char)| {
            tables.get_adjacent_level(level, direction).is_some() && prefab.find_stairs(tables, direction).is_none()
        };
        return match [(StairDirection::Up, '<'), (StairDirection::Down, '>')].into_iter().find(lacks_stairs) {
            Some((_, symbol)) => Some(format!("the map `{key}` needs `{symbol}` stairs to the adjacent level")),
            None => {
                prefab.find_entry(tables).is_none().then(|| format!("the map `{key}` needs an entry point, `@` or `<`"))
            }
        };
    }
    let (width, height) = level_definition.size;
    let required_width =
        level_definition.rooms.iter().map(|&room| tables[room].size().0 + LevelDefinition::ROOM_GAP).sum::<i32>()
            + LevelDefinition::SPARE_WIDTH;
    let validate_room = |&room: &Id<Prefab>| match (tables.get_key(room), tables[room].size().1 + 4) {
        (key, required_height) if required_height > height => {
            Some(format!("the room `{key}` requires a `size` height of at least {required_height}, found {height}"))
        }
        (key, _) => tables[room]
            .iter_openings(tables)
            .next()
            .is_none()
            .then(|| format!("the room `{key}` has no walkable tile on its edge")),
    };
    let width_error = (required_width > width)
        .then(|| format!("`rooms` requires a `size` width of at least {required_width}, found {width}"));
    width_error.or_else(|| level_definition.rooms.iter().find_map(validate_room))
}
