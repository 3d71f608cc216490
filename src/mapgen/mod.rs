//! Level generation. The result depends only on the level's content definitions and the game seed.

mod caves;
mod decoration;
mod foundry;
mod population;
mod prefab_instance;
mod reserved_areas;
mod rooms;
mod streets;
mod tunnels;
mod vault;

pub use population::SpawnTable;
pub use prefab_instance::{PrefabInstance, PrefabObject, PrefabPart, get_stairs_tile};
use rand::seq::IndexedRandom;
pub use reserved_areas::GridRect;
use reserved_areas::ReservedAreas;

use crate::{
    content::{
        Content, CreatureDefinition, Id, Item, LevelDefinition, LevelLayout, Prefab, PrefabTile, StairDirection, Tile,
        Trap,
    },
    grid::{DistanceMap, Grid, GridPosition, Rng, create_rng_stream},
};

/// The minimum gap between the entry and any room prefab, unless no candidate position satisfies it.
const MIN_ENTRY_PREFAB_DISTANCE: i32 = 4;

/// The initial state of a level. Every passable tile outside the vault and the prefabs is reachable from `entry`
/// without a key.
#[derive(Default)]
pub struct GeneratedLevel {
    pub tiles: Grid<Id<Tile>>,
    pub entry: GridPosition,
    pub creatures: Vec<(GridPosition, Id<CreatureDefinition>)>,
    pub items: Vec<(GridPosition, Id<Item>)>,
    pub gold: Vec<(GridPosition, i32)>,
    pub traps: Vec<(GridPosition, Id<Trap>)>,
    /// Each instance lists its own creatures, items, gold and traps; the fields above exclude them.
    pub prefab_instances: Vec<PrefabInstance>,
}

/// The layout's classification of a position, before `LevelDefinition` maps it to a tile.
#[derive(Clone, Copy, PartialEq)]
enum LayoutCell {
    Rock,
    Floor,
    Door,
    Pit,
    /// Part of a prefab. The generator must not modify it.
    Prefab,
}

pub fn generate_level(content: &Content, level: Id<LevelDefinition>, seed: u64) -> GeneratedLevel {
    let level_definition = &content[level];
    let rng = &mut create_rng_stream(seed, &format!("level {}", content.get_key(level)));
    let (cells, reserved_areas) = match level_definition.prefab {
        Some(prefab) => (
            build_prefab_layout(content, &content[prefab]),
            vec![(prefab, GridRect::new(GridPosition::default(), content[prefab].size()))],
        ),
        None => build_procedural_layout(content, level_definition, rng),
    };
    let mut tiles = cells.map(|cell| match cell {
        LayoutCell::Rock | LayoutCell::Prefab => level_definition.wall,
        LayoutCell::Floor => level_definition.floor,
        LayoutCell::Door => level_definition.door.unwrap_or(level_definition.floor),
        LayoutCell::Pit => level_definition.pit.unwrap_or(level_definition.wall),
    });
    let instances: Vec<_> = reserved_areas
        .iter()
        .map(|&(prefab, bounds)| PrefabInstance::new(content, level, prefab, bounds.min, seed))
        .collect();
    for (position, tile) in instances.iter().flat_map(PrefabInstance::iter_tiles) {
        tiles[position] = tile;
    }
    let find_in_prefabs = |find: &dyn Fn(&Prefab) -> Option<GridPosition>| {
        instances.iter().find_map(|instance| Some(instance.to_level_position(find(&content[instance.prefab])?)))
    };
    let [prefab_stairs_up, prefab_stairs_down] = [StairDirection::Up, StairDirection::Down]
        .map(|stair_direction| find_in_prefabs(&|prefab| prefab.find_stairs(content, stair_direction)));

    let has_clearance =
        |position: GridPosition| position.iter_square(1).all(|neighbor| cells.get(neighbor) == Some(LayoutCell::Floor));
    let candidates: Vec<GridPosition> = cells.positions().filter(|&position| has_clearance(position)).collect();
    let center = Some(GridPosition::new(level_definition.size.0 / 2, level_definition.size.1 / 2))
        .filter(|&position| level_definition.layout == LevelLayout::Open && has_clearance(position));
    let arrival_position = center.or_else(|| choose_entry_position(&candidates, &reserved_areas, rng));
    let entry = find_in_prefabs(&|prefab| prefab.find_entry(content))
        .or(arrival_position)
        .expect("a level must have a clearing or a prefab entry");

    let mut distance_map = DistanceMap::new(cells.size(), entry);
    let mut reachable_positions =
        distance_map.list_reachable(|position| !matches!(cells[position], LayoutCell::Rock | LayoutCell::Pit)).to_vec();
    reachable_positions.retain(|&position| cells[position] != LayoutCell::Prefab);
    let exit_position = prefab_stairs_down.or_else(|| {
        reachable_positions
            .iter()
            .copied()
            .rfind(|&position| has_clearance(position) && Some(position) != arrival_position)
    });
    for (stair_direction, prefab_stairs, position) in [
        (StairDirection::Up, prefab_stairs_up, arrival_position),
        (StairDirection::Down, prefab_stairs_down, exit_position),
    ] {
        if let (None, Some(position), Some(stairs)) =
            (prefab_stairs, position, get_stairs_tile(content, level, stair_direction))
        {
            tiles[position] = stairs;
        }
    }
    let exit_position = exit_position.unwrap_or(entry);
    decoration::place_decorations(
        content,
        level_definition,
        &mut tiles,
        &cells,
        &candidates,
        [entry, exit_position],
        rng,
    );

    let mut generated_level = GeneratedLevel { tiles, entry, prefab_instances: instances, ..GeneratedLevel::default() };
    let analysis = population::TerrainAnalysis {
        cells: &cells,
        entry_distances: &distance_map,
        reachable_positions: &reachable_positions,
        exit_position,
    };
    population::populate_level(content, level_definition, &mut generated_level, analysis, rng);
    generated_level
}

/// Marks the `.` floor tiles that are reachable from the entry of `prefab` as `Floor`, so that they can be populated.
fn build_prefab_layout(content: &Content, prefab: &Prefab) -> Grid<LayoutCell> {
    let mut cells = Grid::new(prefab.size(), LayoutCell::Prefab);
    let entry = prefab.find_entry(content).expect("the loader validates that a level prefab has an entry");
    let mut distance_map = DistanceMap::new(prefab.size(), entry);
    for &position in distance_map.list_reachable(|position| prefab.get_tile(position).is_walkable(content, false)) {
        if prefab.drawing[position] == '.' && prefab.get_tile(position) == PrefabTile::Floor {
            cells[position] = LayoutCell::Floor;
        }
    }
    cells
}

fn build_procedural_layout(
    content: &Content,
    level_definition: &LevelDefinition,
    rng: &mut Rng,
) -> (Grid<LayoutCell>, Vec<(Id<Prefab>, GridRect)>) {
    let reserved_areas = ReservedAreas::reserve_areas(content, level_definition, rng);
    let mut cells = match level_definition.layout {
        LevelLayout::Rooms => {
            rooms::generate_layout(level_definition.size, level_definition.cavern_percent, &reserved_areas, rng)
        }
        LevelLayout::Caves => caves::generate_layout(level_definition.size, rng),
        LevelLayout::Streets => streets::generate_layout(level_definition.size, &reserved_areas, rng),
        LevelLayout::Foundry => foundry::generate_layout(level_definition.size, rng),
        LevelLayout::Open => Grid::new(level_definition.size, LayoutCell::Floor),
    };
    let center = reserved_areas.clearing.center();
    for position in reserved_areas.clearing.iter_positions(0) {
        if center.is_within_radius(2, position) {
            cells[position] = LayoutCell::Floor;
        }
    }
    for &(prefab, bounds) in &reserved_areas.prefabs {
        let prefab = &content[prefab];
        for position in prefab.drawing.positions() {
            if prefab.get_tile(position) != PrefabTile::Outside {
                cells[bounds.min + position] = LayoutCell::Prefab;
            }
        }
        for (_, outer_position) in prefab.iter_openings(content) {
            cells[bounds.min + outer_position] = LayoutCell::Floor;
        }
    }
    tunnels::connect_regions(&mut cells, center);
    (cells, reserved_areas.prefabs)
}

fn choose_entry_position(
    candidates: &[GridPosition],
    reserved_areas: &[(Id<Prefab>, GridRect)],
    rng: &mut Rng,
) -> Option<GridPosition> {
    let is_clear_of_prefabs = |&position: &GridPosition| {
        reserved_areas
            .iter()
            .all(|(_, bounds)| !bounds.is_near(&GridRect::new(position, (1, 1)), MIN_ENTRY_PREFAB_DISTANCE))
    };
    let clear_positions: Vec<GridPosition> = candidates.iter().copied().filter(is_clear_of_prefabs).collect();
    clear_positions.choose(rng).or_else(|| candidates.choose(rng)).copied()
}
