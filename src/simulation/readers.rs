//! Read-only system parameters for whole creatures, and for the game as validation, the AI and clients read it.

use bevy::{
    ecs::{
        change_detection::Tick,
        system::{ReadOnlySystemParam, SystemAccess, SystemMeta, SystemParam, SystemParamValidationError},
        world::unsafe_world_cell::UnsafeWorldCell,
    },
    prelude::*,
};

use super::CreatureComponents;
use crate::{
    content::{Content, CreatureDefinition, Id, Tile},
    grid::{GridPosition, has_clear_line},
    simulation::{Actor, ActorId, Faction, FactionIndex, FieldOfView, GameState, Level, SpatialIndex},
};

/// Reads all components of a creature at once.
#[derive(SystemParam)]
pub struct Actors<'w, 's> {
    content: Res<'w, Content>,
    creatures: Query<'w, 's, CreatureComponents>,
}

impl Actors<'_, '_> {
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Actor<'_> {
        Actor::new(&self.content, self.creatures.get(entity).expect("`entity` is a creature"))
    }

    /// The order is arbitrary, and creatures that have died in this action are included.
    pub fn iter(&self) -> impl Iterator<Item = Actor<'_>> {
        self.creatures.iter().map(|components| Actor::new(&self.content, components))
    }

    /// Returns the companions that have joined the hero, sorted by id.
    pub fn list_party_members(&self, factions: &FactionIndex) -> Vec<Entity> {
        let allies = factions.get_allies(Faction::Hero).iter().map(|&(_, ally)| ally);
        allies.filter(|&ally| self.get(ally).is_in_party()).collect()
    }
}

/// Reads the whole game, apart from its random numbers. Validation, the AI and the clients use it.
///
/// Its fields are plain references, so that what is read from them can outlive a borrow of the reader.
pub struct GameReader<'w, 's> {
    pub content: &'w Content,
    pub state: &'w GameState,
    pub level: &'w Level,
    pub spatial_index: &'w SpatialIndex,
    pub factions: &'w FactionIndex,
    pub field_of_view: &'w FieldOfView,
    pub actors: Actors<'w, 's>,
    /// Whether a command has run, or the game was replaced, since this system last ran.
    pub is_changed: bool,
}

type GameReaderParams = (
    Res<'static, GameState>,
    Res<'static, Level>,
    Res<'static, SpatialIndex>,
    Res<'static, FactionIndex>,
    Res<'static, FieldOfView>,
    Actors<'static, 'static>,
);

// SAFETY: `GameReaderParams` are all read-only.
unsafe impl ReadOnlySystemParam for GameReader<'_, '_> {}

// SAFETY: it registers and fetches exactly what `GameReaderParams` do.
unsafe impl SystemParam for GameReader<'_, '_> {
    type State = <GameReaderParams as SystemParam>::State;
    type Item<'w, 's> = GameReader<'w, 's>;

    fn init_state(world: &mut World) -> Self::State {
        GameReaderParams::init_state(world)
    }

    fn init_access(state: &Self::State, meta: &mut SystemMeta, access: &mut SystemAccess, world: &mut World) {
        GameReaderParams::init_access(state, meta, access, world);
    }

    #[inline]
    unsafe fn get_param<'w, 's>(
        param_state: &'s mut Self::State,
        meta: &SystemMeta,
        world: UnsafeWorldCell<'w>,
        change_tick: Tick,
    ) -> Result<Self::Item<'w, 's>, SystemParamValidationError> {
        // SAFETY: guaranteed by the caller.
        let (state, level, spatial_index, factions, field_of_view, actors) =
            unsafe { GameReaderParams::get_param(param_state, meta, world, change_tick) }?;
        Ok(GameReader {
            is_changed: state.is_changed(),
            content: Res::clone(&actors.content).into_inner(),
            state: state.into_inner(),
            level: level.into_inner(),
            spatial_index: spatial_index.into_inner(),
            factions: factions.into_inner(),
            field_of_view: field_of_view.into_inner(),
            actors,
        })
    }
}

impl GameReader<'_, '_> {
    #[inline(always)]
    pub fn get_actor(&self, entity: Entity) -> Actor<'_> {
        self.actors.get(entity)
    }

    /// Returns the hero, even if dead.
    pub fn get_hero(&self) -> Actor<'_> {
        self.get_actor(self.factions.hero.expect("only a duel has no hero"))
    }

    /// Iterates over the creatures of the current level, sorted by id.
    pub fn iter_actors(&self) -> impl Iterator<Item = Actor<'_>> {
        self.factions.list_entities_by_id().into_iter().map(|entity| self.get_actor(entity))
    }

    pub fn find_actor(&self, id: ActorId) -> Option<Actor<'_>> {
        self.factions.find_entity(id).map(|entity| self.get_actor(entity))
    }

    #[inline(always)]
    pub fn get_actor_at(&self, position: GridPosition) -> Option<Actor<'_>> {
        self.spatial_index.get_occupant(position).map(|entity| self.get_actor(entity))
    }

    pub fn get_hour(&self) -> i32 {
        self.state.get_hour(&self.content.rules)
    }

    /// Iterates over the creatures of `definition_id` on the current level, sorted by id.
    pub fn iter_actors_by_definition(&self, definition_id: Id<CreatureDefinition>) -> impl Iterator<Item = Actor<'_>> {
        self.iter_actors().filter(move |actor| actor.definition_id == definition_id)
    }

    pub fn get_tile(&self, position: GridPosition) -> Option<&Tile> {
        self.level.get_tile(self.content, position)
    }

    /// Vision is symmetric, so a creature sees the hero exactly when the hero sees it.
    #[inline]
    pub fn can_see(&self, from: GridPosition, to: GridPosition) -> bool {
        self.content[self.level.level_id].is_fully_lit || self.can_see_on_unlit_level(from, to)
    }

    fn can_see_on_unlit_level(&self, from: GridPosition, to: GridPosition) -> bool {
        let hero_position = self.field_of_view.origin();
        if hero_position == Some(from) || hero_position == Some(to) {
            self.field_of_view.is_visible(from) && self.field_of_view.is_visible(to)
        } else {
            from.is_within_radius(self.content.rules.perception.sight, to)
                && has_clear_line(from, to, |position| self.level.is_opaque(self.content, position))
        }
    }
}
