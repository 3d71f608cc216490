//! Preserves a level's connectivity across a content change: positions that were mutually reachable remain so.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap, btree_map::Entry},
};

use super::{Level, LevelState};
use crate::{
    content::{Id, Passability, StairDirection, Tables, Tile},
    grid::{Direction, DistanceMap, Grid, GridPosition},
    mapgen::{PrefabInstance, get_stairs_tile},
    simulation::{ActorId, CreatureBundle, GameState},
};

/// The minimum passability of each pass: connectivity is restored first without keys, then with keys.
const THRESHOLDS: [Passability; 2] = [Passability::Passable, Passability::Locked];
const DIRECTIONS: [StairDirection; 2] = [StairDirection::Up, StairDirection::Down];

/// The cost of a tunnel step into rock.
const ROCK_COST: u32 = 4;
/// The cost of a tunnel step into a locked tile or a prefab tile.
const PREFAB_COST: u32 = 500;
/// The cost of a tunnel step into the level edge.
const EDGE_COST: u32 = 2000;

/// The connected-region label of each tile; `None` for an impassable tile.
type Regions = Grid<Option<u32>>;

/// A level's connectivity before a change.
pub(in crate::simulation) struct Connectivity {
    tiles: Grid<Id<Tile>>,
    /// Indexed like `THRESHOLDS`.
    regions: [Regions; 2],
    /// Indexed like `DIRECTIONS`.
    stairs: [Option<GridPosition>; 2],
    entry: GridPosition,
    old_prefab_mask: Grid<bool>,
    /// The label in `regions[0]` of each creature's position.
    creature_regions: BTreeMap<ActorId, u32>,
}

impl Connectivity {
    pub fn measure(content: &Tables, level_state: &LevelState, passability: &Grid<Passability>) -> Self {
        let LevelState { level, creatures } = level_state;
        let regions = THRESHOLDS.map(|threshold| label_regions(&passability.map(|tile| tile >= threshold)));
        Self {
            tiles: level.tiles.clone(),
            stairs: DIRECTIONS.map(|direction| level.find_stairs(content, direction)),
            entry: level.entry,
            old_prefab_mask: level.build_prefab_mask(),
            creature_regions: creatures
                .iter()
                .filter_map(|creature| Some((creature.identity.id, regions[0][creature.position.0]?)))
                .collect(),
            regions,
        }
    }

    /// Translates the measurements inside `instance` by `offset`. `level_size` is the level's size after growing.
    pub fn translate(&mut self, instance: &PrefabInstance, offset: GridPosition, level_size: (i32, i32)) {
        let bounds = Grid::new(level_size, ());
        let is_moved =
            |position: GridPosition| instance.get_tile(position).is_some() && bounds.contains(position + offset);
        for regions in &mut self.regions {
            regions.grow(level_size, None);
            for position in regions.positions().filter(|&position| is_moved(position)) {
                regions[position + offset] = regions[position].take();
            }
        }
        for position in
            self.stairs.iter_mut().flatten().chain([&mut self.entry]).filter(|position| is_moved(**position))
        {
            *position = *position + offset;
        }
    }

    /// Replaces missing stairs, carves tunnels, and relocates whatever the change has enclosed.
    pub fn restore(self, content: &Tables, level_state: &mut LevelState, state: &mut GameState) {
        let level = &mut level_state.level;
        let prefab_mask = level.build_prefab_mask();
        for (direction, old_position) in DIRECTIONS.into_iter().zip(self.stairs) {
            level.replace_lost_stairs(content, direction, old_position, &prefab_mask);
        }
        let [anchors, _] = [0, 1].map(|pass| self.join_regions(content, level, &prefab_mask, pass));
        self.relocate_enclosed(content, level_state, state, anchors);
        let level = &mut level_state.level;
        for position in self.tiles.positions().filter(|&position| self.tiles[position] != level.tiles[position]) {
            if let Some(remembered_tile) = &mut level.remembered_tiles[position] {
                *remembered_tile = level.tiles[position];
            }
        }
    }

    /// Returns the positions that must be connected, each with its old region label: the stairs, the entry, all
    /// passable tiles outside both the old and the new prefabs, and the tile outside each opening of a room prefab.
    /// The loader has validated that the goals inside a prefab are reachable from its entry or openings.
    fn list_terminals(
        &self,
        content: &Tables,
        level: &Level,
        prefab_mask: &Grid<bool>,
        pass: usize,
    ) -> Vec<(u32, GridPosition)> {
        let old_regions = &self.regions[pass];
        let is_passable = |position: GridPosition| content[level.tiles[position]].get_passability() >= THRESHOLDS[pass];
        let mut terminals: Vec<_> = old_regions
            .iter_occupied()
            .filter(|&(position, _)| {
                !prefab_mask[position] && self.old_prefab_mask.get(position) == Some(false) && is_passable(position)
            })
            .map(|(position, region)| (region, position))
            .collect();
        let main_region = find_most_frequent(terminals.iter().map(|&(region, _)| region));

        let new_stairs = DIRECTIONS.map(|direction| level.find_stairs(content, direction));
        let is_entry = |instance: &PrefabInstance| {
            content[instance.prefab].find_entry(content).map(|entry| instance.to_level_position(entry))
                == Some(level.entry)
        };
        let prefab_entry =
            level.prefabs.iter().any(|prefab_state| is_entry(&prefab_state.instance)).then_some(level.entry);
        for (old_position, new_position) in
            self.stairs.into_iter().zip(new_stairs).chain([(Some(self.entry), prefab_entry)])
        {
            terminals.extend(old_position.and_then(|old_position| old_regions[old_position]).zip(new_position));
        }
        for instance in level
            .prefabs
            .iter()
            .map(|prefab_state| &prefab_state.instance)
            .filter(|instance| !instance.is_whole_level())
        {
            let outside_tiles = content[instance.prefab]
                .iter_openings(content)
                .map(|(_, outside_position)| instance.to_level_position(outside_position));
            let free_tiles = outside_tiles.filter(|&position| prefab_mask.get(position) == Some(false));
            terminals.extend(free_tiles.filter_map(|position| Some((main_region?, position))));
        }
        terminals
    }

    /// Connects the terminals of each old region, and returns one terminal (the anchor) per region.
    fn join_regions(
        &self,
        content: &Tables,
        level: &mut Level,
        prefab_mask: &Grid<bool>,
        pass: usize,
    ) -> BTreeMap<u32, GridPosition> {
        let mut is_passable = level.tiles.map(|tile| content[tile].get_passability() >= THRESHOLDS[pass]);
        let mut regions = label_regions(&is_passable);
        let mut anchors = BTreeMap::new();
        for (old_region, terminal) in self.list_terminals(content, level, prefab_mask, pass) {
            let anchor = *anchors.entry(old_region).or_insert(terminal);
            let Some(target) = regions[anchor].filter(|&target| regions[terminal] != Some(target)) else { continue };
            let (width, height) = level.tiles.size();
            let get_cost = |position: GridPosition| {
                if is_passable[position] {
                    1
                } else if position.x.min(position.y) == 0 || position.x == width - 1 || position.y == height - 1 {
                    EDGE_COST
                } else if prefab_mask[position] || content[level.tiles[position]].key.is_some() {
                    PREFAB_COST
                } else {
                    ROCK_COST
                }
            };
            for position in find_cheapest_path(&regions, terminal, target, get_cost) {
                if !std::mem::replace(&mut is_passable[position], true) {
                    let replaced_tile = std::mem::replace(&mut level.tiles[position], content[level.level_id].floor);
                    level.tunnels.push((position, replaced_tile));
                }
            }
            flood_region(&mut regions, &is_passable, terminal, target);
        }
        anchors
    }

    /// Moves each creature, object and stored position that is disconnected from its old region to the nearest tile
    /// of that region's successor.
    fn relocate_enclosed(
        &self,
        content: &Tables,
        level_state: &mut LevelState,
        state: &mut GameState,
        anchors: BTreeMap<u32, GridPosition>,
    ) {
        let LevelState { level, creatures } = level_state;
        let (old_regions, tiles) = (&self.regions[0], &level.tiles);
        let regions = label_regions(&tiles.map(|tile| content[tile].is_passable()));
        let mut overlaps = BTreeMap::<u32, Vec<u32>>::new();
        for (position, old_region) in old_regions.iter_occupied() {
            overlaps.entry(old_region).or_default().extend(regions[position]);
        }
        let is_at_prefab_position = |creature: &CreatureBundle| {
            let mut members = level.prefabs.iter().flat_map(|prefab_state| &prefab_state.members);
            members
                .any(|member| member.id == creature.identity.id && member.prefab_position == Some(creature.position.0))
        };
        // The successor of an old region is the new region that contains its anchor, or else most of its prefab
        // creatures, or else most of its tiles. So a hero who is locked in with an NPC stays in the NPC's region.
        let find_successor = |old_label: u32, overlap: Vec<u32>| {
            let residents = creatures.iter().filter(|creature| {
                self.creature_regions.get(&creature.identity.id) == Some(&old_label) && is_at_prefab_position(creature)
            });
            (anchors.get(&old_label).and_then(|&anchor| regions[anchor]))
                .or_else(|| find_most_frequent(residents.filter_map(|creature| regions[creature.position.0])))
                .or_else(|| find_most_frequent(overlap))
        };
        let successors: BTreeMap<_, _> = overlaps
            .into_iter()
            .filter_map(|(old_label, overlap)| Some((old_label, find_successor(old_label, overlap)?)))
            .collect();
        let relocate = |position: &mut GridPosition,
                        is_prefab_placed: bool,
                        is_vacant: &dyn Fn(GridPosition) -> bool| {
            let old_region = if is_prefab_placed { None } else { old_regions.get(*position).flatten() };
            let successor = old_region.and_then(|old_label| successors.get(&old_label).copied());
            let is_open = |position: GridPosition| tiles.get(position).is_some_and(|tile| content[tile].is_open());
            let is_valid =
                |position: GridPosition| is_open(position) && (successor.is_none() || regions[position] == successor);
            if tiles.contains(*position) && !is_valid(*position) {
                let mut search = DistanceMap::new(tiles.size(), *position);
                let nearest = search.find_nearest(|_| true, |position| is_valid(position) && is_vacant(position));
                *position = nearest
                    .or_else(|| search.find_nearest(|_| true, |position| is_open(position) && is_vacant(position)))
                    .unwrap_or(*position);
            }
        };

        let iter_prefab_parts = || level.prefabs.iter().flat_map(|prefab_state| &prefab_state.instance.parts);
        for object in &mut level.objects {
            let is_prefab_placed = iter_prefab_parts().any(|part| part.position == object.position);
            relocate(&mut object.position, is_prefab_placed, &|_| true);
        }
        // The hero has the lowest id and is relocated first, so other creatures cannot fill its region before it.
        let mut order: Vec<_> = (0..creatures.len()).collect();
        order.sort_by_key(|&index| creatures[index].identity.id);
        for index in order {
            let mut position = creatures[index].position.0;
            relocate(&mut position, is_at_prefab_position(&creatures[index]), &|position| {
                creatures.iter().all(|other| other.position.0 != position)
            });
            if position != creatures[index].position.0 {
                creatures[index].position.0 = position;
                creatures[index].ability_state.telegraph = None;
            }
        }
        let return_position = state
            .return_location
            .as_mut()
            .filter(|(level_id, _)| *level_id == level.level_id)
            .map(|(_, position)| position);
        let unmoved_entry = Some(&mut level.entry).filter(|entry| **entry == self.entry);
        for position in [return_position, level.exit_position.as_mut(), unmoved_entry].into_iter().flatten() {
            relocate(position, false, &|_| true);
        }
    }
}

impl Level {
    fn build_prefab_mask(&self) -> Grid<bool> {
        let mut prefab_mask = self.tiles.map(|_| false);
        let prefab_tiles = self.prefabs.iter().flat_map(|prefab_state| prefab_state.instance.iter_tiles());
        for (position, _) in prefab_tiles.filter(|&(position, _)| self.tiles.contains(position)) {
            prefab_mask[position] = true;
        }
        prefab_mask
    }

    fn find_stairs(&self, content: &Tables, direction: StairDirection) -> Option<GridPosition> {
        self.tiles.positions().find(|&position| content[self.tiles[position]].stair_direction == Some(direction))
    }

    /// Returns whether a procedurally generated level has no stairs to an existing adjacent level.
    pub(in crate::simulation) fn lacks_stairs(&self, content: &Tables) -> bool {
        let is_missing = |direction| {
            get_stairs_tile(content, self.level_id, direction).is_some()
                && self.find_stairs(content, direction).is_none()
        };
        self.is_generated() && DIRECTIONS.into_iter().any(is_missing)
    }

    fn is_generated(&self) -> bool {
        !self.prefabs.iter().any(|prefab_state| prefab_state.instance.is_whole_level())
    }

    /// Places missing stairs near `old_position` or, if it is `None`, where the generator would place them.
    fn replace_lost_stairs(
        &mut self,
        content: &Tables,
        direction: StairDirection,
        old_position: Option<GridPosition>,
        prefab_mask: &Grid<bool>,
    ) {
        let Some(stairs) = get_stairs_tile(content, self.level_id, direction) else { return };
        if self.find_stairs(content, direction).is_some() || old_position.is_none() && !self.is_generated() {
            return;
        }
        let origin = old_position.unwrap_or_else(|| {
            let mut search = DistanceMap::new(self.tiles.size(), self.entry);
            let reachable = search.list_reachable(|position| self.is_passable(content, position));
            if direction == StairDirection::Up { self.entry } else { reachable[reachable.len() - 1] }
        });
        let is_plain_floor = |position: GridPosition| {
            self.is_open(content, position) && content[self.tiles[position]].stair_direction.is_none()
        };
        let mut search = DistanceMap::new(self.tiles.size(), origin);
        let outside_position =
            search.find_nearest(|_| true, |position| is_plain_floor(position) && !prefab_mask[position]);
        if let Some(position) = outside_position.or_else(|| search.find_nearest(|_| true, is_plain_floor)) {
            self.tiles[position] = stairs;
        }
    }

    /// Reverts the tunnels carved for earlier changes. [`Connectivity::restore`] carves those still needed again.
    pub(in crate::simulation) fn fill_tunnels(&mut self, content: &Tables) {
        for (position, replaced_tile) in std::mem::take(&mut self.tunnels) {
            if self.tiles[position] == content[self.level_id].floor {
                self.tiles[position] = replaced_tile;
            }
        }
    }
}

fn find_most_frequent(values: impl IntoIterator<Item = u32>) -> Option<u32> {
    let mut counts = BTreeMap::<u32, usize>::new();
    for value in values {
        *counts.entry(value).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(value, _)| value)
}

fn label_regions(is_passable: &Grid<bool>) -> Regions {
    let mut regions = is_passable.map(|_| None);
    for (label, position) in (0..).zip(is_passable.positions()) {
        if regions[position].is_none() {
            flood_region(&mut regions, is_passable, position, label);
        }
    }
    regions
}

/// Assigns `label` to every passable tile that is connected to `start` and does not have it yet.
fn flood_region(regions: &mut Regions, is_passable: &Grid<bool>, start: GridPosition, label: u32) {
    let mut stack = vec![start];
    while let Some(position) = stack.pop() {
        if is_passable.get(position) == Some(true) && regions[position].replace(label) != Some(label) {
            stack.extend(position.iter_neighbors());
        }
    }
}

/// Runs Dijkstra's algorithm from `start` to region `target`. Diagonal steps require both tiles to be passable.
fn find_cheapest_path(
    regions: &Regions,
    start: GridPosition,
    target: u32,
    get_cost: impl Fn(GridPosition) -> u32,
) -> Vec<GridPosition> {
    let mut predecessors = BTreeMap::new();
    let mut queue = BinaryHeap::from([Reverse((0, start, None))]);
    while let Some(Reverse((cost, position, predecessor))) = queue.pop() {
        let Entry::Vacant(entry) = predecessors.entry(position) else { continue };
        entry.insert(predecessor);
        if regions[position] == Some(target) {
            return std::iter::successors(Some(position), |position| predecessors[position]).collect();
        }
        for (index, next) in Direction::ALL.into_iter().map(|direction| position + direction).enumerate() {
            let is_straight = index < 4;
            if regions.get(next).is_some_and(|region| is_straight || region.is_some() && regions[position].is_some()) {
                queue.push(Reverse((cost + get_cost(next), next, Some(position))));
            }
        }
    }
    Vec::new()
}
