//! A two-dimensional array with one value per tile.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Direction, GridPosition};

#[derive(Clone, Debug, PartialEq)]
pub struct Grid<T> {
    width: i32,
    height: i32,
    cells: Vec<T>,
}

/// The maximum width and height of a grid.
const MAX_SIDE: i32 = 250;

impl<T> Default for Grid<T> {
    fn default() -> Self {
        Self { width: 0, height: 0, cells: Vec::new() }
    }
}

impl<T: Copy> Grid<T> {
    pub const MAX_SIDE: i32 = MAX_SIDE;

    pub fn new(size: (i32, i32), fill: T) -> Self {
        let mut grid = Self::default();
        grid.reset(size, fill);
        grid
    }

    /// Resizes the grid and sets every cell to `fill`, reusing the allocation.
    pub fn reset(&mut self, (width, height): (i32, i32), fill: T) {
        (self.width, self.height) = (width, height);
        self.cells.clear();
        self.cells.resize((width * height) as usize, fill);
    }

    /// Enlarges the grid to at least `width` by `height`. Existing cells keep their values; new cells are `fill`.
    pub fn grow(&mut self, (width, height): (i32, i32), fill: T) {
        if width > self.width || height > self.height {
            let old_grid = std::mem::replace(self, Self::new((width.max(self.width), height.max(self.height)), fill));
            for position in old_grid.positions() {
                self[position] = old_grid[position];
            }
        }
    }

    pub fn size(&self) -> (i32, i32) {
        (self.width, self.height)
    }

    pub fn contains(&self, position: GridPosition) -> bool {
        (position.x as u32) < self.width as u32 && (position.y as u32) < self.height as u32
    }

    pub fn get(&self, position: GridPosition) -> Option<T> {
        self.contains(position).then(|| self[position])
    }

    /// Iterates over all positions in row-major order.
    pub fn positions(&self) -> impl Iterator<Item = GridPosition> + use<T> {
        let width = self.width;
        (0..self.height).flat_map(move |y| (0..width).map(move |x| GridPosition::new(x, y)))
    }

    pub fn map<U>(&self, convert: impl FnMut(T) -> U) -> Grid<U> {
        let cells = self.cells.iter().copied().map(convert).collect();
        Grid { width: self.width, height: self.height, cells }
    }
}

impl<T: Copy> Grid<Option<T>> {
    /// Iterates over the `Some` cells in row-major order.
    pub fn iter_occupied(&self) -> impl Iterator<Item = (GridPosition, T)> {
        let to_position = |index: usize| GridPosition::new(index as i32 % self.width, index as i32 / self.width);
        // Most cells are `None`. A chunk test without short-circuiting can be vectorized.
        const CHUNK_SIZE: usize = 32;
        let chunks = self
            .cells
            .chunks(CHUNK_SIZE)
            .enumerate()
            .filter(|(_, cells)| cells.iter().fold(false, |has_value, cell| has_value | cell.is_some()));
        let cells = chunks.flat_map(|(chunk_index, cells)| (chunk_index * CHUNK_SIZE..).zip(cells));
        cells.filter_map(move |(index, cell)| cell.map(|cell| (to_position(index), cell)))
    }
}

impl Grid<bool> {
    /// Sets every cell that is reachable from `origin` by steps in `directions` through `is_open` cells to `true`.
    /// Cells that are already `true` are not traversed.
    pub fn flood_fill(
        &mut self,
        origin: GridPosition,
        directions: &[Direction],
        is_open: impl Fn(GridPosition) -> bool,
    ) {
        let mut stack = vec![origin];
        while let Some(position) = stack.pop() {
            if self.get(position) == Some(false) && is_open(position) {
                self[position] = true;
                stack.extend(
                    directions
                        .iter()
                        .map(|&direction| position + direction)
                        .filter(|&neighbor| self.get(neighbor) == Some(false)),
                );
            }
        }
    }
}

impl<T> Index<GridPosition> for Grid<T> {
    type Output = T;

    fn index(&self, position: GridPosition) -> &T {
        &self.cells[(position.y * self.width + position.x) as usize]
    }
}

impl<T> IndexMut<GridPosition> for Grid<T> {
    fn index_mut(&mut self, position: GridPosition) -> &mut T {
        &mut self.cells[(position.y * self.width + position.x) as usize]
    }
}

/// The serialized form of a `Grid`. `legend` lists each distinct value once, and each element of `runs` is
/// `(legend index, run length)`.
#[derive(Serialize, Deserialize)]
struct RunLengthGrid<T> {
    size: (i32, i32),
    legend: Vec<T>,
    runs: Vec<(usize, u16)>,
}

impl<T: Copy + PartialEq + Serialize> Serialize for Grid<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut encoded = RunLengthGrid { size: self.size(), legend: Vec::new(), runs: Vec::new() };
        for run in self.cells.chunk_by(|a, b| a == b) {
            let index = encoded.legend.iter().position(|value| *value == run[0]);
            let index = index.unwrap_or_else(|| {
                encoded.legend.push(run[0]);
                encoded.legend.len() - 1
            });
            encoded.runs.push((index, run.len() as u16));
        }
        encoded.serialize(serializer)
    }
}

impl<'de, T: Copy + Deserialize<'de>> Deserialize<'de> for Grid<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let RunLengthGrid { size: (width, height), legend, runs } = RunLengthGrid::<T>::deserialize(deserializer)?;
        let total: usize = runs.iter().map(|&(_, length)| usize::from(length)).sum();
        let is_valid = [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side))
            && total == (width * height) as usize
            && runs.iter().all(|&(index, _)| index < legend.len());
        if !is_valid {
            return Err(de::Error::custom("the `runs` of a grid do not match its `size` or `legend`"));
        }
        let expand = |(index, length): (usize, u16)| std::iter::repeat_n(legend[index], length.into());
        Ok(Self { width, height, cells: runs.into_iter().flat_map(expand).collect() })
    }
}
