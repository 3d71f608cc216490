//! A level as plain data: construction from a `GeneratedLevel`, capture, storage and activation.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{GroundObject, GroundObjectKind, Level, PlacedTrap};
use crate::{
    content::{Content, Id, LevelDefinition},
    grid::Grid,
    mapgen::GeneratedLevel,
    simulation::{
        CreatureBundle, Faction, GameReader, GameState, Identity, ItemStack, SpatialIndex, despawn_all_creatures,
        spawn_creature,
    },
};

#[derive(Clone, Serialize, Deserialize)]
pub struct LevelState {
    pub level: Level,
    /// Sorted by `ActorId`.
    pub creatures: Vec<CreatureBundle>,
}

/// The levels that the hero has left. They are not simulated, so snapshots share them through `Arc`.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct InactiveLevels(pub BTreeMap<Id<LevelDefinition>, Arc<InactiveLevel>>);

#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct InactiveLevel {
    pub state: LevelState,
    #[serde(skip)]
    pub hash: OnceLock<u64>,
}

impl LevelState {
    pub fn from_generated_level(
        content: &Content,
        level_id: Id<LevelDefinition>,
        generated_level: GeneratedLevel,
        state: &mut GameState,
    ) -> Self {
        let GeneratedLevel { tiles, entry, creatures, items, gold, traps, prefab_instances: instances } =
            generated_level;
        let items = items.into_iter().map(|(position, item)| {
            (position, GroundObjectKind::Item(ItemStack { item, count: content[item].stack_size }))
        });
        let objects =
            items.chain(gold.into_iter().map(|(position, amount)| (position, GroundObjectKind::Gold(amount))));
        let level = Level {
            level_id,
            remembered_tiles: Grid::new(tiles.size(), None),
            entry,
            revealed_tiles: None,
            exit_position: None,
            clouds: None,
            traps: traps.into_iter().map(|(position, trap)| PlacedTrap::new(position, trap)).collect(),
            jammed_locks: Vec::new(),
            objects: objects
                .map(|(position, object_kind)| GroundObject {
                    position,
                    kind: object_kind,
                    is_seen: false,
                    is_visited: false,
                })
                .collect(),
            passable_tile_count: tiles.positions().filter(|&position| content[tiles[position]].is_passable()).count()
                as i32,
            recovery_remainder: (0, 0),
            prefabs: Vec::new(),
            tunnels: Vec::new(),
            tiles,
        };
        let creatures = creatures.into_iter().map(|(position, definition_id)| {
            let identity = Identity::new(
                state.allocate_actor_id(),
                definition_id,
                Faction::from_definition(&content[definition_id]),
            );
            CreatureBundle::new(content, identity, position, &content[definition_id].equipment)
        });
        let mut level_state = Self { level, creatures: creatures.collect() };
        for instance in instances {
            level_state.add_instance(content, instance, state);
        }
        level_state
    }

    pub fn capture(game: &GameReader) -> Self {
        Self { level: game.level.clone(), creatures: game.iter_actors().map(|actor| actor.to_creature()).collect() }
    }

    /// Makes this the active level of `world`, despawning the creatures of the previous one.
    pub fn activate(mut self, world: &mut World) {
        let content = world.resource::<Content>().clone();
        self.sync_with_prefabs(&content, &mut world.resource_mut());

        despawn_all_creatures(world, self.level.tiles.size());
        world.resource_mut::<SpatialIndex>().terrain_revision += 1;
        world.insert_resource(self.level);
        for mut creature in self.creatures {
            world.resource_mut::<GameState>().adapt_creature(&mut creature, &content);
            spawn_creature(world, creature);
        }
    }
}
