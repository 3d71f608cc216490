//! Reserves areas for room prefabs before the layout is generated around them.

use rand::{RngExt, seq::SliceRandom};

use super::SpawnTable;
use crate::{
    content::{Content, Id, LevelDefinition, Prefab},
    grid::{GridPosition, Rng},
};

const CLEARING_SIZE: (i32, i32) = (5, 5);
/// The tile count between a reserved area and the level edge: one wall and one corridor.
const MARGIN: i32 = 2;
const ATTEMPTS_PER_PREFAB: usize = 30;

#[derive(Clone, Copy)]
pub struct GridRect {
    pub min: GridPosition,
    pub max: GridPosition,
}

impl GridRect {
    pub fn new(min: GridPosition, (width, height): (i32, i32)) -> Self {
        Self { min, max: GridPosition::new(min.x + width - 1, min.y + height - 1) }
    }

    /// Returns a random rectangle of `size` at least `MARGIN` tiles inside `level_size`, or `None` if it does not fit.
    pub fn choose_random(size: (i32, i32), level_size: (i32, i32), rng: &mut Rng) -> Option<Self> {
        let max_origin = (level_size.0 - size.0 - MARGIN, level_size.1 - size.1 - MARGIN);
        (max_origin.0.min(max_origin.1) >= MARGIN).then(|| {
            Self::new(
                GridPosition::new(rng.random_range(MARGIN..=max_origin.0), rng.random_range(MARGIN..=max_origin.1)),
                size,
            )
        })
    }

    pub fn size(&self) -> (i32, i32) {
        (self.max.x - self.min.x + 1, self.max.y - self.min.y + 1)
    }

    pub fn center(&self) -> GridPosition {
        GridPosition::new((self.min.x + self.max.x) / 2, (self.min.y + self.max.y) / 2)
    }

    /// Returns whether fewer than `gap` tiles separate `self` and `other`.
    pub fn is_near(&self, other: &GridRect, gap: i32) -> bool {
        self.min.x <= other.max.x + gap
            && other.min.x <= self.max.x + gap
            && self.min.y <= other.max.y + gap
            && other.min.y <= self.max.y + gap
    }

    /// Iterates over the positions of the rectangle, expanded by `margin` on every side.
    pub fn iter_positions(self, margin: i32) -> impl Iterator<Item = GridPosition> {
        let columns = self.min.x - margin..=self.max.x + margin;
        (self.min.y - margin..=self.max.y + margin)
            .flat_map(move |y| columns.clone().map(move |x| GridPosition::new(x, y)))
    }
}

pub struct ReservedAreas {
    pub prefabs: Vec<(Id<Prefab>, GridRect)>,
    /// An area that is always floor, which guarantees a position for stairs however much the prefabs cover.
    pub clearing: GridRect,
}

impl ReservedAreas {
    pub fn reserve_areas(content: &Content, level_definition: &LevelDefinition, rng: &mut Rng) -> Self {
        let mut reserved_areas = Self::place_required_prefabs(content, level_definition, rng);
        let target_count = reserved_areas.prefabs.len()
            + rng.random_range(level_definition.set_pieces.0..=level_definition.set_pieces.1) as usize;
        let spawn_table = SpawnTable::new(&content.prefabs, level_definition.spawn_depth, |prefab| &prefab.spawn_rule);
        for _ in 0..ATTEMPTS_PER_PREFAB * (target_count - reserved_areas.prefabs.len()) {
            let Some(prefab) = spawn_table.sample(rng) else { break };
            if reserved_areas.prefabs.len() >= target_count {
                break;
            }
            let is_new = reserved_areas.prefabs.iter().all(|&(placed_prefab, _)| placed_prefab != prefab);
            let is_free = |bounds: &GridRect| {
                is_new
                    && !reserved_areas.is_near_prefab(bounds, LevelDefinition::ROOM_GAP)
                    && !reserved_areas.clearing.is_near(bounds, LevelDefinition::ROOM_GAP)
            };
            let bounds = GridRect::choose_random(content[prefab].size(), level_definition.size, rng).filter(is_free);
            if let Some(bounds) = bounds {
                reserved_areas.prefabs.push((prefab, bounds));
            }
        }
        reserved_areas
    }

    /// Places the required prefabs and the clearing in one west-to-east row. The loader has validated that they fit.
    fn place_required_prefabs(content: &Content, level_definition: &LevelDefinition, rng: &mut Rng) -> Self {
        let mut row: Vec<_> = level_definition
            .rooms
            .iter()
            .map(|&prefab| (Some(prefab), content[prefab].size()))
            .chain([(None, CLEARING_SIZE)])
            .collect();
        row.shuffle(rng);
        let used_width: i32 = row.iter().map(|(_, size)| size.0 + LevelDefinition::ROOM_GAP).sum();
        let slack = level_definition.size.0 - 2 * MARGIN - used_width + LevelDefinition::ROOM_GAP;
        let mut offsets: Vec<i32> = row.iter().map(|_| rng.random_range(0..=slack)).collect();
        offsets.sort();
        let (mut reserved_areas, mut x) =
            (Self { prefabs: Vec::new(), clearing: GridRect::new(GridPosition::default(), CLEARING_SIZE) }, MARGIN);
        for ((prefab, size), offset) in row.into_iter().zip(offsets) {
            let bounds = GridRect::new(
                GridPosition::new(x + offset, rng.random_range(MARGIN..=level_definition.size.1 - size.1 - MARGIN)),
                size,
            );
            x += size.0 + LevelDefinition::ROOM_GAP;
            match prefab {
                Some(prefab) => reserved_areas.prefabs.push((prefab, bounds)),
                None => reserved_areas.clearing = bounds,
            }
        }
        reserved_areas
    }

    pub fn is_near_prefab(&self, other: &GridRect, gap: i32) -> bool {
        self.prefabs.iter().any(|(_, bounds)| bounds.is_near(other, gap))
    }
}
