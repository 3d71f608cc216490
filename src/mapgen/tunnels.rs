//! Carves tunnels until every floor cell is reachable without crossing a prefab.

use super::LayoutCell;
use crate::grid::{Direction, Grid, GridPosition};

pub fn connect_regions(cells: &mut Grid<LayoutCell>, start: GridPosition) {
    let mut reached = Grid::new(cells.size(), false);
    reached.flood_fill(start, &Direction::ALL, |position| is_walkable(cells[position]));
    for position in cells.positions() {
        if !reached[position] && is_walkable(cells[position]) {
            match find_tunnel_path(cells, &reached, position) {
                Some(path) => {
                    for step in path {
                        cells[step] = if is_walkable(cells[step]) { cells[step] } else { LayoutCell::Floor };
                    }
                    reached.flood_fill(position, &Direction::ALL, |position| is_walkable(cells[position]));
                }
                // The cell is enclosed between a prefab and the level edge.
                None => cells[position] = LayoutCell::Rock,
            }
        }
    }
}

fn is_walkable(cell: LayoutCell) -> bool {
    matches!(cell, LayoutCell::Floor | LayoutCell::Door)
}

/// Returns the shortest orthogonal path between `start` and a `reached` cell, avoiding prefabs and the level edge.
fn find_tunnel_path(cells: &Grid<LayoutCell>, reached: &Grid<bool>, start: GridPosition) -> Option<Vec<GridPosition>> {
    let (width, height) = cells.size();
    let can_carve = |position: GridPosition| {
        (1..width - 1).contains(&position.x)
            && (1..height - 1).contains(&position.y)
            && cells[position] != LayoutCell::Prefab
    };
    let (mut visited, mut search_nodes) = (Grid::new(cells.size(), false), vec![(start, 0)]);
    for index in 0.. {
        let (position, _) = *search_nodes.get(index)?;
        if reached[position] {
            let path_indices =
                std::iter::successors(Some(index), |&node_index| (node_index > 0).then(|| search_nodes[node_index].1));
            return Some(path_indices.map(|node_index| search_nodes[node_index].0).collect());
        }
        for neighbor in Direction::ALL[..4].iter().map(|&direction| position + direction) {
            if can_carve(neighbor) && !std::mem::replace(&mut visited[neighbor], true) {
                search_nodes.push((neighbor, index));
            }
        }
    }
    None
}
