//! Finds the goals of a prefab that the hero cannot reach.

use super::*;
use crate::grid::{Direction, Grid, GridPosition};

/// Returns a node index and a message for each error. The indices count the drawing's lines, then the events.
pub fn find_unreachable_goals(tables: &Tables, prefab: &Prefab) -> Vec<(usize, String)> {
    let [without_keys, with_keys] = [false, true].map(|has_keys| Reachability::compute(tables, prefab, has_keys));
    let mut diagnostics = Vec::new();
    let is_set_piece = prefab.spawn_rule.depth.is_some();
    if is_set_piece && prefab.iter_openings(tables).next().is_none() {
        return vec![(0, "a set piece needs a walkable tile on its edge".into())];
    }
    for position in prefab.drawing.positions() {
        let (symbol, prefab_tile) = (prefab.drawing[position], prefab.get_tile(position));
        if is_set_piece && (prefab_tile.get_stair_direction(tables).is_some() || symbol == '@') {
            diagnostics
                .push((position.y as usize, "a set piece that is placed at random cannot have stairs or `@`".into()));
        }
        let entry = prefab.get_legend_entry(symbol);
        let (item, creature) = (entry.and_then(|entry| entry.item), entry.and_then(|entry| entry.creature));
        let drops_quest_item = |definition_id: Id<CreatureDefinition>| {
            tables[definition_id].loot.iter().any(|loot| tables[loot.0].is_quest_item)
        };
        let has_dialogue = |definition_id: Id<CreatureDefinition>| {
            tables[definition_id].personality.dialogue.is_some() || tables[definition_id].personality.companion
        };
        let is_reachable = if prefab_tile.get_stair_direction(tables).is_some()
            || item.is_some_and(|item| tables[item].is_quest_item)
            || creature.is_some_and(drops_quest_item)
        {
            without_keys.reachable[position]
        } else if item.is_some() || entry.is_none() && "*$".contains(symbol) {
            with_keys.reachable[position]
        } else if creature.is_some_and(has_dialogue)
            || matches!(prefab_tile, PrefabTile::Tile(tile) if tables[tile].dialogue.is_some())
        {
            with_keys.is_reachable_within(position, 1)
        } else {
            true
        };
        if !is_reachable {
            diagnostics.push((
                position.y as usize,
                format!("unreachable goal: no path leads to the '{symbol}' at ({}, {})", position.x, position.y),
            ));
        }
    }
    // A prefab with an entry point needs a reachable opening, unless it also contains the stairs down.
    let mut openings = prefab.iter_openings(tables).peekable();
    if let Some(entry) = prefab.find_entry(tables)
        && prefab.find_stairs(tables, StairDirection::Down).is_none()
        && openings.peek().is_some()
        && !openings.any(|(position, _)| without_keys.reachable[position])
    {
        diagnostics.push((
            entry.y as usize,
            "unreachable goal: no path leads from the entry point (`@` or `<`) to the edge of this map".into(),
        ));
    }
    let untriggered_events = prefab.events.iter().enumerate().filter(|&(index, _)| !with_keys.triggered_events[index]);
    diagnostics.extend(untriggered_events.map(|(index, event)| {
        (
            prefab.size().1 as usize + index,
            format!("unreachable goal: the hero can never trigger the event `{}`", event.id),
        )
    }));
    diagnostics
}

/// The tiles that the hero can reach after every triggerable event has fired.
struct Reachability<'a> {
    tables: &'a Tables,
    prefab: &'a Prefab,
    walkable: Grid<bool>,
    reachable: Grid<bool>,
    triggered_events: Vec<bool>,
    /// The symbols on which creatures start or are spawned.
    creature_symbols: Vec<char>,
}

impl<'a> Reachability<'a> {
    fn compute(tables: &'a Tables, prefab: &'a Prefab, has_keys: bool) -> Self {
        let mut walkable = Grid::new(prefab.size(), false);
        for position in walkable.positions() {
            walkable[position] = prefab.get_tile(position).is_walkable(tables, has_keys);
        }
        let creature_symbols = prefab
            .legend
            .iter()
            .filter(|entry| entry.creature.is_some())
            .map(|entry| entry.symbol)
            .chain(['?'])
            .collect();
        let mut reachability = Self {
            tables,
            prefab,
            walkable,
            reachable: Grid::new(prefab.size(), false),
            triggered_events: vec![false; prefab.events.len()],
            creature_symbols,
        };
        match prefab.find_entry(tables) {
            Some(entry) => reachability.flood_fill(entry),
            None => {
                for (position, _) in prefab.iter_openings(tables) {
                    reachability.flood_fill(position);
                }
            }
        }
        while let Some(event_index) = (0..prefab.events.len())
            .find(|&index| !reachability.triggered_events[index] && reachability.can_trigger(&prefab.events[index]))
        {
            reachability.triggered_events[event_index] = true;
            for effect in prefab.events[event_index].script.list_all_effects() {
                reachability.apply_effect(effect);
            }
        }
        reachability
    }

    fn is_reachable_within(&self, position: GridPosition, steps: i32) -> bool {
        position.iter_square(steps).any(|neighbor| self.reachable.get(neighbor) == Some(true))
    }

    fn flood_fill(&mut self, origin: GridPosition) {
        self.reachable.flood_fill(origin, &Direction::ALL, |position| self.walkable[position]);
    }

    fn can_trigger(&self, event: &MapEvent) -> bool {
        // Without an entry point, the prefab's edge is also reachable from the surrounding level.
        let is_outside = |neighbor: GridPosition| {
            self.prefab.get_tile(neighbor) == PrefabTile::Outside && self.prefab.find_entry(self.tables).is_none()
        };
        let is_in_range = |steps| {
            event.location.tiles.iter().any(|&position| {
                self.is_reachable_within(position, steps) || position.iter_square(steps).any(is_outside)
            })
        };
        event.prerequisite.is_none_or(|prerequisite| self.triggered_events[prerequisite])
            && match event.trigger {
                MapTrigger::Step => is_in_range(0),
                MapTrigger::Near(steps) => is_in_range(steps),
                MapTrigger::Use(item) => is_in_range(1) && !self.is_item_unreachable(item),
                MapTrigger::LastDies => {
                    event.location.symbol.is_some_and(|symbol| self.creature_symbols.contains(&symbol))
                }
                MapTrigger::Talk(_) | MapTrigger::Enter | MapTrigger::When => true,
            }
    }

    /// Whether this prefab contains `item`, and only on unreachable tiles.
    fn is_item_unreachable(&self, item: Id<Item>) -> bool {
        let has_item = |&position: &GridPosition| {
            self.prefab.get_legend_entry(self.prefab.drawing[position]).is_some_and(|entry| entry.item == Some(item))
        };
        let positions: Vec<_> = self.reachable.positions().filter(has_item).collect();
        !positions.is_empty() && positions.iter().all(|&position| !self.reachable[position])
    }

    fn apply_effect(&mut self, effect: &ScriptEffect) {
        match effect {
            ScriptEffect::Story(StoryEffect::MoveParty(location)) => {
                for &position in &location.tiles {
                    self.flood_fill(position);
                }
            }
            ScriptEffect::Story(StoryEffect::At(location, script)) => {
                for effect in script.list_all_effects() {
                    match *effect {
                        ScriptEffect::Story(StoryEffect::Spawn(..)) => self.creature_symbols.extend(location.symbol),
                        ScriptEffect::SetTile(tile) if tile.is_none_or(|tile| self.tables[tile].is_passable()) => {
                            self.mark_walkable(location)
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }

    fn mark_walkable(&mut self, location: &PrefabLocation) {
        for &position in &location.tiles {
            self.walkable[position] = true;
        }
        for &position in &location.tiles {
            if self.is_reachable_within(position, 1) {
                self.flood_fill(position);
            }
        }
    }
}
