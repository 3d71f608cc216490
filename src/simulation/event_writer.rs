//! The system parameter through which rules append to the [`GameEvents`].

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::simulation::{ActorSnapshot, FieldOfView, GameEvent, GameEvents, Identity, Position};

#[derive(SystemParam)]
pub struct GameEventWriter<'w, 's> {
    events: ResMut<'w, GameEvents>,
    field_of_view: Res<'w, FieldOfView>,
    creatures: Query<'w, 's, (&'static Identity, &'static Position)>,
}

impl GameEventWriter<'_, '_> {
    pub fn write(&mut self, event: GameEvent) {
        self.events.push(event);
    }

    /// Writes the event that `build_event` makes from a snapshot of `entity`.
    pub fn write_for(&mut self, entity: Entity, build_event: impl FnOnce(ActorSnapshot) -> GameEvent) {
        self.write(build_event(self.snapshot_actor(entity)));
    }

    pub fn snapshot_actor(&self, entity: Entity) -> ActorSnapshot {
        let (identity, position) = self.creatures.get(entity).expect("`entity` is a creature");
        ActorSnapshot::new(identity, position.0, &self.field_of_view)
    }

    /// Records a change of the game that has no event.
    pub fn mark_dirty(&mut self) {
        self.events.mark_dirty();
    }
}
