//! Traps. A trap is hidden until found and triggers only once. A found trap is triggered only by enemies.

use bevy::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Appearance, Content, Id, Tables, Trap},
    grid::GridPosition,
    simulation::{
        DamageCause, ExperienceRequested, Faction, FieldOfView, FieldOfViewUpdated, GameEvent, GameEventWriter,
        GameplayRng, LazyParams, Level, Moved, ScriptInvocation, ScriptRequested, Simulate, SimulationSystems,
        SkillTests,
    },
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PlacedTrap {
    #[serde(rename = "pos")]
    pub position: GridPosition,
    pub trap: Id<Trap>,
    /// Whether the hero has rolled the trap's single search test. Approaching it again does not reroll.
    #[serde(rename = "searched")]
    pub is_searched: bool,
    #[serde(rename = "found")]
    pub is_found: bool,
    #[serde(rename = "sprung")]
    pub is_triggered: bool,
    /// Whether the hero has seen the trap in its triggered state.
    #[serde(rename = "seen_sprung")]
    pub is_seen_triggered: bool,
}

impl PlacedTrap {
    pub fn new(position: GridPosition, trap: Id<Trap>) -> Self {
        Self { position, trap, is_searched: false, is_found: false, is_triggered: false, is_seen_triggered: false }
    }

    pub fn get_appearance<'a>(&self, content: &'a Tables) -> &'a Appearance {
        if self.is_seen_triggered { &content.rules.sprung_trap } else { &content[self.trap].appearance }
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            trigger_tile_entry.in_set(SimulationSystems::TileEntry),
            search_for_traps.in_set(SimulationSystems::TrapSearch),
        ),
    );
}

/// Requests the `on_enter` script of the tile, and triggers its trap. A flying creature causes neither.
fn trigger_tile_entry(
    mut moves: MessageReader<Moved>,
    content: Res<Content>,
    mut level: ResMut<Level>,
    mut writers: LazyParams<((GameEventWriter, MessageWriter<ScriptRequested>),)>,
) {
    for &Moved { entity, destination, .. } in moves.read() {
        let tile = level.tiles[destination];
        let trap_index = level.traps.iter().position(|trap| trap.position == destination && !trap.is_triggered);
        if trap_index.is_none() && content[tile].on_enter.is_none() {
            continue;
        }
        let (mut events, mut scripts) = writers.p0();
        let actor = events.snapshot_actor(entity);
        if content[actor.definition_id].flies {
            continue;
        }
        if let Some(script) = &content[tile].on_enter {
            scripts.write(
                ScriptInvocation::new(script.clone(), DamageCause::Tile(tile), destination).into_trigger(Some(entity)),
            );
        }
        if let Some(index) = trap_index
            && (!level.traps[index].is_found || actor.faction == Faction::Enemy)
        {
            let placed = &mut level.traps[index];
            placed.is_triggered = true;
            placed.is_seen_triggered = actor.is_visible;
            let trap = placed.trap;
            events.write(GameEvent::TrapTriggered { actor, trap });
            let invocation = ScriptInvocation::new(content[trap].script.clone(), DamageCause::Trap(trap), destination);
            scripts.write(invocation.into_trigger(Some(entity)));
        }
    }
}

/// Tests the hero's search skill once on each visible trap within `search_radius`.
fn search_for_traps(
    mut updates: MessageReader<FieldOfViewUpdated>,
    content: Res<Content>,
    field_of_view: Res<FieldOfView>,
    mut level: ResMut<Level>,
    mut skill_tests: SkillTests,
    mut rng: ResMut<GameplayRng>,
    mut events: GameEventWriter,
    mut grants: MessageWriter<ExperienceRequested>,
) -> Result {
    for &FieldOfViewUpdated { hero, .. } in updates.read() {
        let depth = content[level.level_id].spawn_depth.unwrap_or(0);
        for placed in level.traps.iter_mut().filter(|placed| field_of_view.is_visible(placed.position)) {
            placed.is_seen_triggered = placed.is_triggered;
            let is_near = |origin: GridPosition| {
                origin.chebyshev_distance(placed.position) <= content.rules.perception.search_radius
            };
            if placed.is_searched || placed.is_triggered || !field_of_view.origin().is_some_and(is_near) {
                continue;
            }
            placed.is_searched = true;
            if skill_tests.roll(hero, (content.rules.skills.trap_search, 0), None, &mut rng.0, &mut events)? {
                placed.is_found = true;
                let xp = depth + rng.0.random_range(0..=depth);
                events.write(GameEvent::TrapFound { position: placed.position, trap: placed.trap, xp });
                grants.write(ExperienceRequested { entity: hero, xp });
            }
        }
    }
    Ok(())
}
