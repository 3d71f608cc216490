//! Turns neutral creatures against the hero.

use bevy::prelude::*;

use crate::{
    content::Content,
    simulation::{
        ActorSnapshot, AiState, Faction, FactionIndex, FieldOfView, GameEvent, GameEvents, GameState, Identity, Level,
        NextActionTick, Position, PrefabState, ProvocationRequested, Simulate, SimulationSystems, StatusEffectsChanged,
        TurnQueue,
    },
};

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, provoke_neutrals.in_set(SimulationSystems::Provocation));
}

/// All neutral members of the provoked creature's prefab turn hostile with it.
fn provoke_neutrals(
    mut provocations: MessageReader<ProvocationRequested>,
    content: Res<Content>,
    level: Res<Level>,
    field_of_view: Res<FieldOfView>,
    mut creatures: Query<(&mut Identity, &mut AiState, &Position, &NextActionTick)>,
    mut state: ResMut<GameState>,
    mut factions: ResMut<FactionIndex>,
    mut turn_queue: ResMut<TurnQueue>,
    mut events: ResMut<GameEvents>,
    mut effect_changes: MessageWriter<StatusEffectsChanged>,
) -> Result {
    for &ProvocationRequested { entity: provoked } in provocations.read() {
        let (identity, _, position, _) = creatures.get(provoked)?;
        if !factions.get_allies(Faction::Neutral).contains(&(identity.id, provoked)) {
            continue;
        }
        events.push(GameEvent::TurnedHostile { actor: ActorSnapshot::new(identity, position.0, &field_of_view) });
        let has_member = |prefab: &PrefabState, id| prefab.members.iter().any(|member| member.id == id);
        let prefab = level.prefabs.iter().find(|prefab| has_member(prefab, identity.id));
        let mut group = factions.get_allies(Faction::Neutral).to_vec();
        group.retain(|&(id, entity)| entity == provoked || prefab.is_some_and(|prefab| has_member(prefab, id)));
        let hero_position = creatures.get(factions.hero.unwrap_or(provoked))?.2.0;
        for (id, entity) in group {
            let (mut identity, mut ai, _, next_action_tick) = creatures.get_mut(entity)?;
            identity.faction = Faction::Enemy;
            identity.original_faction = Faction::Enemy;
            ai.set_hunt_goal(hero_position, state.tick, &content.rules.perception);
            state.records.entry(identity.definition_id).or_default().turned_hostile = true;
            factions.change_team(id, entity, Faction::Enemy);
            turn_queue.remove(entity);
            turn_queue.push(next_action_tick.0, &identity, entity);
            // A control effect does not change the faction of a neutral creature, so it is applied again.
            effect_changes.write(StatusEffectsChanged { entity });
        }
    }
    Ok(())
}
