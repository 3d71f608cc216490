//! Spawns creatures during a game. A summon gives no reward, cannot summon, and leaves with its summoner.

use std::collections::VecDeque;

use bevy::prelude::*;

use crate::{
    content::{Content, CreatureDefinition, Id, Tables},
    grid::{DistanceMap, GridPosition},
    simulation::{
        Actor, ActorId, ActorSnapshot, Actors, AiGoal, CreatureBundle, DamageCause, DeathRequested, Died, Faction,
        FactionChanged, FactionIndex, FieldOfView, GameEvent, GameEvents, GameState, Identity, Level, Order, Position,
        Rerun, Simulate, SimulationSystems, SpatialIndex, SpawnRequested, spawn_creature,
    },
};

/// The maximum distance from `PendingSpawn::origin` to the spawn position.
const MAX_SPAWN_DISTANCE: i32 = 3;
/// Story spawns ignore `crowd_limit`; this limit bounds repeating events.
const MAX_CREATURES: usize = 2000;

/// A creature to spawn after the current action ends.
#[derive(Clone, Copy)]
struct PendingSpawn {
    definition_id: Id<CreatureDefinition>,
    faction: Faction,
    origin: GridPosition,
    summoner: Option<ActorId>,
    /// The prefab instance index and legend symbol under which the creature is registered.
    membership: Option<(usize, char)>,
    /// Whether an allied creature spawns already recruited.
    has_joined: bool,
}

impl FactionIndex {
    fn get_remaining_capacity(&self, content: &Tables) -> usize {
        (content.rules.tactics.crowd_limit as usize).saturating_sub(self.count_creatures())
    }

    pub(super) fn count_remaining_summons(&self, content: &Tables, summoner: &Actor) -> usize {
        let tactics = &content.rules.tactics;
        let summon_count = self.iter_summons(summoner.id).count();
        let capacity = self.get_remaining_capacity(content);
        if summoner.summoner.is_some() {
            0
        } else {
            (tactics.summons_each as usize).saturating_sub(summon_count).min(capacity)
        }
    }
}

/// The placeholder summoner id for a trap, a tile or a dead creature.
const NO_ACTOR: ActorId = ActorId(0);

#[derive(Clone, Copy)]
pub enum SpawnReason {
    /// By this creature, or by a tile or a trap.
    Summon(Option<Entity>),
    /// By a story effect. The creature joins the group of this prefab instance index and legend symbol.
    Story(Option<(usize, char)>),
    DebugCommand,
}

#[derive(Resource, Default)]
struct PendingSpawns(VecDeque<PendingSpawn>);

pub fn plugin(app: &mut App) {
    app.init_resource::<PendingSpawns>().add_systems(
        Simulate,
        (
            (dismiss_summons, queue_spawns).chain().in_set(SimulationSystems::SummonRequests),
            spawn_pending_creatures.in_set(SimulationSystems::Spawning),
        ),
    );
}

fn dismiss_summons(
    mut deaths: MessageReader<Died>,
    mut faction_changes: MessageReader<FactionChanged>,
    factions: Res<FactionIndex>,
    mut requests: MessageWriter<DeathRequested>,
) {
    for summoner in deaths.read().map(|death| death.actor.id).chain(faction_changes.read().map(|change| change.id)) {
        for entity in factions.iter_summons(summoner) {
            requests.write(DeathRequested { entity, cause: DamageCause::Dismissal });
        }
    }
}

fn queue_spawns(
    mut requests: MessageReader<SpawnRequested>,
    content: Res<Content>,
    factions: Res<FactionIndex>,
    actors: Actors,
    mut level: ResMut<Level>,
    mut pending: ResMut<PendingSpawns>,
) {
    for &SpawnRequested { definition_id, count, origin, reason } in requests.read() {
        let faction = Faction::from_definition(&content[definition_id]);
        let mut spawn =
            PendingSpawn { definition_id, faction, origin, summoner: None, membership: None, has_joined: true };
        let capacity = match reason {
            SpawnReason::Summon(user) => {
                let user = user.map(|user| actors.get(user));
                let is_enemy = user.is_none_or(|user| user.faction == Faction::Enemy);
                spawn.faction = if is_enemy { Faction::Enemy } else { Faction::Ally };
                spawn.summoner = Some(user.filter(|user| user.get_health() > 0).map_or(NO_ACTOR, |user| user.id));
                user.map_or(factions.get_remaining_capacity(&content), |user| {
                    factions.count_remaining_summons(&content, &user)
                })
            }
            SpawnReason::Story(membership) => {
                spawn.membership = membership;
                spawn.has_joined = false;
                if let Some((instance_index, symbol)) = membership {
                    let prefab = &mut level.prefabs[instance_index];
                    spawn.faction = prefab.get_spawn_faction(&content, symbol, definition_id);
                    // A `LastDies` event on the group must fire even if no creature finds a vacant tile.
                    prefab.add_member(symbol, NO_ACTOR, None);
                }
                MAX_CREATURES.saturating_sub(factions.count_creatures())
            }
            SpawnReason::DebugCommand => usize::MAX,
        };
        let count = capacity.saturating_sub(pending.0.len()).min(count as usize);
        pending.0.extend(std::iter::repeat_n(spawn, count));
    }
}

/// Spawns one creature in each run, so that the next one finds its tile occupied.
fn spawn_pending_creatures(
    mut requests: MessageReader<SpawnRequested>,
    content: Res<Content>,
    factions: Res<FactionIndex>,
    spatial_index: Res<SpatialIndex>,
    field_of_view: Res<FieldOfView>,
    positions: Query<&Position>,
    mut pending: ResMut<PendingSpawns>,
    mut state: ResMut<GameState>,
    mut level: ResMut<Level>,
    mut events: ResMut<GameEvents>,
    mut rerun: ResMut<Rerun>,
    mut commands: Commands,
) -> Result {
    requests.clear();
    while let Some(PendingSpawn { definition_id, faction, origin, summoner, membership, has_joined }) =
        pending.0.pop_front()
    {
        let is_orphaned = summoner.is_some_and(|id| id != NO_ACTOR && factions.find_entity(id).is_none());
        let vacant_position = DistanceMap::new(level.tiles.size(), origin).find_nearest(
            |position| position.chebyshev_distance(origin) <= MAX_SPAWN_DISTANCE && level.is_open(&content, position),
            |position| spatial_index.is_vacant(&content, &level, position),
        );
        let (Some(position), false) = (vacant_position, is_orphaned) else { continue };

        let identity = Identity { summoner, ..Identity::new(state.allocate_actor_id(), definition_id, faction) };
        let mut creature = CreatureBundle::new(&content, identity, position, &content[definition_id].equipment);
        if faction == Faction::Enemy {
            let target = if let Some(hero) = factions.hero { positions.get(hero)?.0 } else { position };
            creature.ai.set_hunt_goal(target, state.tick, &content.rules.perception);
        } else if faction == Faction::Ally && has_joined {
            creature.ai.goal = AiGoal::Follow;
            creature.ai.order = summoner.is_none().then_some(Order::Follow);
        }
        if let Some((instance_index, symbol)) = membership {
            level.prefabs[instance_index].add_member(symbol, identity.id, None);
        }
        creature.next_action_tick.0 = state.tick + if summoner.is_some() { content.rules.costs.wait as u64 } else { 0 };
        events.push(GameEvent::Spawned { actor: ActorSnapshot::new(&identity, position, &field_of_view) });
        commands.queue(|world: &mut World| {
            spawn_creature(world, creature);
        });
        rerun.request();
        break;
    }
    Ok(())
}
