//! Renders levels as rows of glyphs.

use crate::{
    analysis::PlayerKnowledge,
    content::Tables,
    grid::{Grid, GridPosition},
    mapgen::{GeneratedLevel, PrefabObject},
    simulation::GroundObjectKind,
};

fn format_rows(glyphs: &Grid<char>) -> Vec<String> {
    let (width, height) = glyphs.size();
    (0..height).map(|y| (0..width).map(|x| glyphs[GridPosition::new(x, y)]).collect()).collect()
}

/// Renders all of `generated_level`, with the hero's glyph at `entry` unless that tile has stairs.
pub fn render_generated_level(content: &Tables, generated_level: &GeneratedLevel) -> Vec<String> {
    let mut glyphs = generated_level.tiles.map(|tile| content[tile].appearance.glyph);
    for &(position, trap) in &generated_level.traps {
        glyphs[position] = content[trap].appearance.glyph;
    }
    for &(position, _) in &generated_level.gold {
        glyphs[position] = content.rules.gold.glyph;
    }
    for &(position, item) in &generated_level.items {
        glyphs[position] = content[item].appearance.glyph;
    }
    for &(position, definition_id) in &generated_level.creatures {
        glyphs[position] = content[definition_id].appearance.glyph;
    }
    for part in generated_level.prefab_instances.iter().flat_map(|instance| &instance.parts) {
        glyphs[part.position] = match part.object {
            PrefabObject::Removed => continue,
            PrefabObject::Creature(definition_id) => &content[definition_id].appearance,
            PrefabObject::Item(item) => &content[item].appearance,
            PrefabObject::Trap(trap) => &content[trap].appearance,
            PrefabObject::Gold(_) => &content.rules.gold,
        }
        .glyph;
    }
    if content[generated_level.tiles[generated_level.entry]].stair_direction.is_none() {
        glyphs[generated_level.entry] = content[content.rules.default_class].appearance.glyph;
    }
    format_rows(&glyphs)
}

/// Renders the parts of the current level that the hero sees or remembers.
pub fn render_known_level(knowledge: &PlayerKnowledge) -> Vec<String> {
    let content = knowledge.content;
    let mut glyphs =
        knowledge.get_remembered_tiles().map(|tile| tile.map_or(' ', |tile| content[tile].appearance.glyph));
    for placed_trap in knowledge.list_traps() {
        glyphs[placed_trap.position] = placed_trap.get_appearance(content).glyph;
    }
    let hides_stairs = |position| knowledge.get_stair_direction(position).is_some();
    for object in knowledge
        .list_objects()
        .filter(|object| !(matches!(object.kind, GroundObjectKind::Corpse(_)) && hides_stairs(object.position)))
    {
        glyphs[object.position] = object.kind.get_appearance(content).glyph;
    }
    for position in glyphs.positions() {
        glyphs[position] = knowledge
            .get_cloud_cell(position)
            .map_or(glyphs[position], |cloud_cell| content[cloud_cell.cloud].appearance.glyph);
    }
    for actor in knowledge.visible_actors.iter().chain([&knowledge.hero]) {
        glyphs[actor.position] = actor.get_definition().appearance.glyph;
    }
    format_rows(&glyphs)
}

/// Formats the offset from `origin` to `target`, e.g. `3 east, 1 north`, for use without the map.
pub fn format_offset(origin: GridPosition, target: GridPosition) -> String {
    let components = [(target.x - origin.x, "east", "west"), (target.y - origin.y, "south", "north")]
        .into_iter()
        .filter(|component| component.0 != 0);
    let components: Vec<_> = components
        .map(|(steps, positive_name, negative_name)| {
            format!("{} {}", steps.abs(), if steps > 0 { positive_name } else { negative_name })
        })
        .collect();
    if components.is_empty() { "here".into() } else { components.join(", ") }
}
