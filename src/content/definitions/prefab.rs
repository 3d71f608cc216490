//! Prefabs (the `maps` table): their drawings, legends and events.

use std::{collections::BTreeSet, sync::Arc};

use serde::Serialize;

use super::{
    references::{ProvidedItem, RequiredItem, SpawnedCreature},
    *,
};
use crate::grid::{Direction, Grid, GridPosition};

/// The symbols that need no legend entry.
const BUILTIN_SYMBOLS: &str = "#.+<>@?*^$ ";

#[derive(Debug, Serialize)]
pub struct Prefab {
    pub drawing: Grid<char>,
    pub legend: Vec<LegendEntry>,
    pub events: Vec<MapEvent>,
    #[serde(rename = "placement")]
    pub spawn_rule: SpawnRule,
    /// The flags that count as set only while the hero is on a level that contains this prefab.
    pub local_flags: Vec<Arc<str>>,
}

#[derive(Debug, Serialize)]
pub struct LegendEntry {
    #[serde(rename = "mark")]
    pub symbol: char,
    pub tile: Option<Id<Tile>>,
    pub creature: Option<Id<CreatureDefinition>>,
    pub item: Option<Id<Item>>,
    pub trap: Option<Id<Trap>>,
    pub peaceful: bool,
    /// Pairs of a start hour and the creature's location from that hour, sorted by hour.
    #[serde(rename = "routine")]
    pub schedule: Vec<(i32, PrefabLocation)>,
}

/// A cell of a drawing, before the level definition resolves it to a tile.
#[derive(Clone, Copy, PartialEq)]
pub enum PrefabTile {
    /// Not part of the prefab; the level's tile is unchanged.
    Outside,
    Wall,
    Floor,
    Door,
    Stairs(StairDirection),
    Tile(Id<Tile>),
}

/// A location in a drawing: all tiles with one symbol, or a single coordinate.
#[derive(Clone, Debug, Default, Serialize)]
pub struct PrefabLocation {
    #[serde(rename = "mark")]
    pub symbol: Option<char>,
    pub tiles: Vec<GridPosition>,
}

#[derive(Debug, Serialize)]
pub struct MapEvent {
    pub id: Arc<str>,
    #[serde(rename = "on")]
    pub trigger: MapTrigger,
    #[serde(rename = "at")]
    pub location: PrefabLocation,
    #[serde(rename = "after")]
    pub prerequisite: Option<usize>,
    #[serde(rename = "repeats")]
    pub is_repeatable: bool,
    pub script: Arc<Script>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum MapTrigger {
    Step,
    Near(i32),
    Use(Id<Item>),
    LastDies,
    Talk(Id<CreatureDefinition>),
    Enter,
    #[default]
    When,
}

impl MapTrigger {
    pub const FORMS: CallForms<MapTrigger> = &[
        ("Step", |_| Some(MapTrigger::Step)),
        ("Near(tiles)", |call| Some(MapTrigger::Near(call.read_integer(1..=40)?))),
        ("Use(item)", |call| Some(MapTrigger::Use(call.read_required::<RequiredItem>()?.0))),
        ("LastDies", |_| Some(MapTrigger::LastDies)),
        ("Talk(creature)", |call| Some(MapTrigger::Talk(call.read_required()?))),
        ("Enter", |_| Some(MapTrigger::Enter)),
        ("When", |_| Some(MapTrigger::When)),
    ];
}

impl Prefab {
    pub fn size(&self) -> (i32, i32) {
        self.drawing.size()
    }

    pub fn get_legend_entry(&self, symbol: char) -> Option<&LegendEntry> {
        self.legend.iter().find(|entry| entry.symbol == symbol)
    }

    pub fn get_tile(&self, position: GridPosition) -> PrefabTile {
        let Some(symbol) = self.drawing.get(position) else { return PrefabTile::Outside };
        match (self.get_legend_entry(symbol).and_then(|entry| entry.tile), symbol) {
            (Some(tile), _) => PrefabTile::Tile(tile),
            (_, ' ') => PrefabTile::Outside,
            (_, '#') => PrefabTile::Wall,
            (_, '+') => PrefabTile::Door,
            (_, '<') => PrefabTile::Stairs(StairDirection::Up),
            (_, '>') => PrefabTile::Stairs(StairDirection::Down),
            _ => PrefabTile::Floor,
        }
    }

    pub fn find_stairs(&self, tables: &Tables, direction: StairDirection) -> Option<GridPosition> {
        self.drawing
            .positions()
            .find(|&position| self.get_tile(position).get_stair_direction(tables) == Some(direction))
    }

    /// Returns the position at which the hero arrives when not using stairs.
    pub fn find_entry(&self, tables: &Tables) -> Option<GridPosition> {
        self.drawing
            .positions()
            .find(|&position| self.drawing[position] == '@')
            .or_else(|| self.find_stairs(tables, StairDirection::Up))
    }

    /// Iterates over each walkable edge tile, paired with the adjacent outside position. Locked tiles count as
    /// walkable.
    pub fn iter_openings(&self, tables: &Tables) -> impl Iterator<Item = (GridPosition, GridPosition)> {
        self.drawing.positions().filter(move |&position| self.get_tile(position).is_walkable(tables, true)).filter_map(
            |position| {
                let outside = Direction::ALL[..4]
                    .iter()
                    .map(|&direction| position + direction)
                    .find(|&neighbor| self.get_tile(neighbor) == PrefabTile::Outside);
                Some((position, outside?))
            },
        )
    }
}

impl PrefabTile {
    pub fn get_stair_direction(self, tables: &Tables) -> Option<StairDirection> {
        match self {
            PrefabTile::Stairs(direction) => Some(direction),
            PrefabTile::Tile(tile) => tables[tile].stair_direction,
            _ => None,
        }
    }

    pub fn is_walkable(self, tables: &Tables, has_keys: bool) -> bool {
        match self {
            PrefabTile::Outside | PrefabTile::Wall => false,
            PrefabTile::Tile(tile) => tables[tile].is_passable() || has_keys && tables[tile].key.is_some(),
            _ => true,
        }
    }
}

impl Row for Prefab {
    const TYPE_NAME: &str = "map";
    const DIRECTORIES: &[&str] = &["maps"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.prefabs
    }

    fn read(fields: &mut FieldReader) -> Self {
        let lines = fields.get_entries("drawing");
        fields.require_field("drawing");
        fields.reader.drawing =
            Some(fields.read_with("drawing", |node, reader| parse_drawing(node, lines, reader)).unwrap_or_default());
        let (legend, events): (Vec<LegendEntry>, _) =
            (fields.read_or_default("legend"), fields.read_linked_list("events"));
        let mut drawing = fields.reader.drawing.take().unwrap_or_default();
        fill_holes(&mut drawing);

        let mut defined_symbols = BTreeSet::new();
        for (entry, node) in legend.iter().zip(fields.get_entries("legend")) {
            if !defined_symbols.insert(entry.symbol) {
                fields.reader.report_error::<()>(node, format!("the mark '{}' is in the legend twice", entry.symbol));
            }
        }
        defined_symbols.extend(BUILTIN_SYMBOLS.chars());
        for position in drawing.positions() {
            if defined_symbols.insert(drawing[position]) {
                let message = format!("the mark '{}' is not in the legend", drawing[position]);
                fields.reader.report_error::<()>(&lines[position.y as usize], message);
            }
        }
        let (key, nodes) = (fields.read_key(), lines.iter().chain(fields.get_entries("events")));
        fields.reader.defer_check_for_nodes(nodes, move |tables| {
            tables
                .prefabs
                .get(&key)
                .map_or_default(|id| super::reachability::find_unreachable_goals(tables, &tables[id]))
        });
        let local_flags: Vec<_> =
            fields.read_or_default::<Vec<LowercaseString>>("local_flags").into_iter().map(|flag| flag.0).collect();
        for flag in local_flags.clone() {
            fields.reader.references.local_flags.insert(flag.clone());
            fields.defer_check("local_flags", move |tables| tables.references.validate_flag(&flag));
        }
        Self { drawing, legend, events, spawn_rule: SpawnRule::read(fields), local_flags }
    }
}

/// Replaces each enclosed space with a wall, so that it does not count as an opening.
fn fill_holes(drawing: &mut Grid<char>) {
    let mut outside = drawing.map(|_| false);
    for edge in
        drawing.positions().filter(|position| position.iter_neighbors().any(|neighbor| !drawing.contains(neighbor)))
    {
        outside.flood_fill(edge, &Direction::ALL[..4], |position| drawing[position] == ' ');
    }
    for position in outside.positions().filter(|&position| !outside[position]) {
        if drawing[position] == ' ' {
            drawing[position] = '#';
        }
    }
}

fn parse_drawing<'a>(list: &SyntaxNode, lines: &[SyntaxNode<'a>], reader: &mut RowReader<'a>) -> Option<Grid<char>> {
    let max_side = Grid::<char>::MAX_SIDE as usize;
    let mut rows: Vec<Vec<char>> = Vec::new();
    for line in lines {
        rows.push(reader.read_element(line, |line, reader| line.read_verbatim_text(reader))?.chars().collect());
    }
    // Use the most common width, so that the error is at the outlier even if that is the first line.
    let widths = || rows.iter().take(max_side).map(Vec::len);
    let width = widths().rev().max_by_key(|&width| widths().filter(|&other| other == width).count()).unwrap_or(0);
    if width == 0 {
        return reader.report_mismatch(list, "a list of non-empty strings, such as `[\"#.#\", \"#.#\"]`");
    }
    if width.max(rows.len()) > max_side {
        let message = format!("`drawing` is {width}x{} tiles; the limit is {max_side}x{max_side}", rows.len());
        return reader.report_error(list, message);
    }
    for (row, line) in rows.iter().zip(lines).filter(|(row, _)| row.len() != width) {
        reader.report_error::<()>(
            line,
            format!("this line of `drawing` has {} characters, but the other lines have {width}", row.len()),
        );
    }
    let mut drawing = Grid::new((width as i32, rows.len() as i32), ' ');
    for position in drawing.positions() {
        drawing[position] = rows[position.y as usize].get(position.x as usize).copied().unwrap_or(' ');
    }
    Some(drawing)
}

impl FromNode for LegendEntry {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        reader.read_fields(node, |fields| {
            let schedule: Vec<(BoundedInteger<0, 23>, PrefabLocation)> = fields.read_or_default("routine");
            let mut schedule: Vec<_> = schedule.into_iter().map(|(hour, location)| (hour.0, location)).collect();
            schedule.sort_by_key(|&(hour, _)| hour);
            let tile = fields.read_optional("tile");
            if let Some(tile) = tile
                && ["creature", "item", "trap"].iter().any(|field| fields.has_field(field))
            {
                let requirement = "have neither `solid` nor `chasm` to hold a `creature`, `item` or `trap`";
                super::terrain::require_tile_property(fields, "tile", tile, requirement, Tile::is_open);
            }
            Self {
                symbol: fields.read_required("mark"),
                creature: fields.read_optional("creature").map(|SpawnedCreature(definition_id)| definition_id),
                item: fields.read_optional("item").map(|ProvidedItem(item)| item),
                trap: fields.read_optional("trap"),
                peaceful: fields.read_or_default("peaceful"),
                tile,
                schedule,
            }
        })
    }
}

impl FromNode for PrefabLocation {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        type Coordinate = BoundedInteger<-1000, 1000>;
        let Some(drawing) = reader.drawing.take() else {
            return reader.report_error(
                node,
                "a map location is only valid inside a map; set a flag here, and test it in a `When` event",
            );
        };
        let (width, height) = drawing.size();
        let location = if node.span.text.starts_with('(') {
            <(Coordinate, Coordinate)>::read(node, reader).map(|(x, y)| {
                let position = GridPosition::new(x.0, y.0);
                let tiles = if drawing.contains(position) { vec![position] } else { Vec::new() };
                Self { symbol: None, tiles }
            })
        } else {
            char::read(node, reader).map(|symbol| Self {
                symbol: Some(symbol),
                tiles: drawing.positions().filter(|&position| drawing[position] == symbol).collect(),
            })
        };
        reader.drawing = Some(drawing);
        match location? {
            // A `width` of 0 means that the drawing is invalid, which has already been reported.
            location if !location.tiles.is_empty() || width == 0 => Some(location),
            Self { symbol: Some(symbol), .. } => {
                reader.report_error(node, format!("invalid location: `drawing` has no mark '{symbol}'"))
            }
            _ => reader.report_mismatch(node, &format!("a position from (0, 0) to ({}, {})", width - 1, height - 1)),
        }
    }
}

impl FromNode for MapTrigger {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        CallReader::read("trigger", MapTrigger::FORMS, node, reader)
    }
}

impl FromNode for MapEvent {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        reader.read_fields(node, |fields| {
            let trigger = fields.read_required("on");
            if matches!(trigger, MapTrigger::Step | MapTrigger::Near(_) | MapTrigger::Use(_) | MapTrigger::LastDies) {
                fields.require_field("at");
            }
            let event = Self {
                id: fields.read_required::<LowercaseString>("id").0,
                location: fields.read_or_default("at"),
                prerequisite: fields.read_optional("after").map(|SiblingIndex(event)| event),
                is_repeatable: fields.read_or_default("repeats"),
                script: Script::new_story_script(
                    Condition::read_untargeted(fields, "checks"),
                    fields.read_required("results"),
                ),
                trigger,
            };
            if trigger == MapTrigger::LastDies && event.location.symbol.is_none() && !event.location.tiles.is_empty() {
                fields.report_error("at", "`LastDies` requires `at` to be a mark, not a position");
            }
            if trigger == MapTrigger::When && event.is_repeatable && fields.has_field("on") {
                fields.report_error("repeats", "`repeats` is not allowed with `on: When`; it would loop forever");
            }
            event
        })
    }
}
