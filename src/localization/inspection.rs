//! The tile inspector for content authors: everything on a tile, visible or not, with its source row.

use super::{LogLine, LogTone, describe_behavior};
use crate::{
    content::{Id, Row, Tables},
    grid::GridPosition,
    simulation::{Actor, GameReader, GroundObjectKind},
};

const MAX_ROW_LINES: usize = 9;

struct Inspection<'a> {
    content: &'a Tables,
    lines: Vec<LogLine>,
}

impl Inspection<'_> {
    /// Appends the key and source location of `id`, then `state`. Only the first row added includes its source text.
    fn add_row<T: Row>(&mut self, id: Id<T>, state: impl IntoIterator<Item = String>) {
        let (origin, is_first) = (T::get_table(self.content).get_origin(id), self.lines.is_empty());
        self.lines.push(LogTone::Treasure.create_line(format!("{} `{}`", T::TYPE_NAME, self.content.get_key(id))));
        self.lines.push(
            LogTone::Heading
                .create_line(format!("{} (pack {})", origin.location, self.content.sources.packs[origin.pack])),
        );
        let source_lines: Vec<_> =
            origin.text.lines().map(str::trim).filter(|line| is_first && line.len() > 1).collect();
        self.lines.extend(source_lines.iter().take(MAX_ROW_LINES).map(|&line| LogTone::Muted.create_line(line)));
        if source_lines.len() > MAX_ROW_LINES {
            self.lines.push(LogTone::Muted.create_line("…"));
        }
        self.lines.extend(state.into_iter().map(|detail| LogTone::Plain.create_line(detail)));
    }
}

pub fn inspect_tile(game: &GameReader, position: GridPosition) -> Vec<LogLine> {
    let (content, level) = (game.content, game.level);
    let Some(tile) = level.tiles.get(position) else { return vec![LogTone::Muted.create_line("That is off the map.")] };
    let mut inspection = Inspection { content, lines: Vec::new() };
    if let Some(actor) = game.get_actor_at(position) {
        inspection.add_row(actor.definition_id, describe_actor_state(&actor));
    }
    for object in level.objects.iter().rev().filter(|object| object.position == position) {
        match object.kind {
            GroundObjectKind::Item(stack) => inspection.add_row(stack.item, [format!("count {}", stack.count)]),
            GroundObjectKind::Corpse(definition_id) => inspection.add_row(definition_id, ["a corpse".into()]),
            GroundObjectKind::Gold(amount) => {
                inspection.lines.push(LogTone::Plain.create_line(format!("{amount} gold")))
            }
        }
    }
    if let Some(cloud_cell) = level.get_cloud_at(position) {
        inspection.add_row(cloud_cell.cloud, [format!("strength {}", cloud_cell.strength)]);
    }
    for placed_trap in level.traps.iter().filter(|placed_trap| placed_trap.position == position) {
        inspection.add_row(
            placed_trap.trap,
            [format!("found: {}, sprung: {}", placed_trap.is_found, placed_trap.is_triggered)],
        );
    }
    inspection.add_row(tile, [format!("at {},{}", position.x, position.y)]);
    for prefab_state in level.prefabs.iter().filter(|prefab_state| prefab_state.instance.get_tile(position).is_some()) {
        let (prefab, local_position) =
            (&content[prefab_state.instance.prefab], position - prefab_state.instance.origin);
        let events = prefab.events.iter().filter(|event| event.location.tiles.contains(&local_position));
        let events = events.map(|event| {
            format!(
                "event `{}`: {}",
                event.id,
                if prefab_state.fired_event_ids.contains(&event.id) { "has happened" } else { "waiting" }
            )
        });
        inspection.add_row(
            prefab_state.instance.prefab,
            [format!("mark '{}' at ({}, {})", prefab.drawing[local_position], local_position.x, local_position.y)]
                .into_iter()
                .chain(events),
        );
    }
    inspection.add_row(level.level_id, []);
    inspection.lines
}

fn describe_actor_state(actor: &Actor) -> Vec<String> {
    let content = actor.stats.content;
    let effects = actor
        .stats
        .effects
        .0
        .iter()
        .map(|active_effect| format!("{} for {}", content.get_key(active_effect.effect), active_effect.turns_left));
    let equipped_items = actor.stats.equipment.0.iter().map(|&(_, item)| content.get_key(item).to_owned());
    let carried_items =
        actor.inventory.stacks.iter().map(|stack| format!("{} ×{}", content.get_key(stack.item), stack.count));
    let effects_and_items = effects.chain(equipped_items).chain(carried_items).collect::<Vec<_>>().join(", ");
    let (id, faction, next_action_tick) = (actor.id.0, actor.faction, actor.next_action_tick);
    let summary = format!(
        "id {id}, {faction:?}, {}/{} health, {} mana, {}, acts at tick {next_action_tick}",
        actor.get_health(),
        actor.get_max_hp(),
        actor.mana,
        describe_behavior(actor)
    );
    if effects_and_items.is_empty() { vec![summary] } else { vec![summary, effects_and_items] }
}
