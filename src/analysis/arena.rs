//! A separate world in which the game's own plugins fight without a player, for duels and forecasts.

use bevy::prelude::*;

use crate::{
    content::Content,
    game::{self, Game, GameSetup},
    grid::create_rng_stream,
    simulation::{
        AdvanceRequested, AiGoal, AiState, CreatureBundle, DamageCause, Died, DownRequested, Faction, FactionIndex,
        GameEvent, GameEvents, GameState, GameplayRng, Health, Identity, Level, SchedulerState, Simulate,
        SimulationSystems, SpatialIndex, TICKS_PER_TURN, despawn_all_creatures, resolve_messages, spawn_creature,
        update_messages,
    },
};

/// A fight that reaches this turn count is a draw.
const MAX_TURNS: u64 = 1000;
/// Dropping the read messages only bounds memory, and costs as much as an attack.
const FIGHTS_PER_MESSAGE_UPDATE: usize = 8;

/// It is built once and reused for many fights.
pub struct SimulationArena {
    world: World,
    /// The level as each fight finds it.
    pub level: Level,
    /// The terrain revision at which the world's tiles last equalled those of `level`.
    clean_revision: Option<u64>,
}

/// The result of one fight. In each array, index 0 is the hero's team and index 1 is the enemy team.
#[derive(Debug, Default, PartialEq)]
pub struct FightResult {
    /// Whether each team has a surviving member.
    pub has_survivors: [bool; 2],
    /// The total health of all survivors.
    pub remaining_health: u64,
    pub(super) hero_health: Option<i32>,
    pub attack_count: u64,
    pub ticks: u64,
    pub flee_counts: [u64; 2],
    pub surrender_counts: [u64; 2],
}

/// Whether the hero's team and the enemies each have a creature standing, by original faction.
#[derive(Resource, Default)]
struct Survivors([bool; 2]);

impl SimulationArena {
    pub fn new(content: &Content) -> Self {
        let mut app = App::empty();
        app.insert_resource(content.clone()).add_plugins(game::plugin).init_resource::<Survivors>();
        app.add_systems(
            Simulate,
            end_decided_fight.after(SimulationSystems::BeforeNextAction).before(SimulationSystems::Scheduler),
        );
        let mut world = std::mem::take(app.world_mut());
        world.start_game(GameSetup { level: content.rules.duel_level, ..GameSetup::with_defaults(content, 0) });
        // The map events of the level's prefabs belong to the story.
        world.resource_mut::<Level>().prefabs.clear();
        Self { level: world.resource::<Level>().clone(), clean_revision: None, world }
    }

    /// Fights each roster with its seed, while `should_continue` returns true. A result depends only on the roster, the
    /// seed and the starting `tick`.
    pub fn simulate_fights<'a>(
        &mut self,
        fights: impl Iterator<Item = (&'a [CreatureBundle], u64)>,
        tick: u64,
        mut should_continue: impl FnMut(FightResult, u64) -> bool,
    ) {
        for (fight_index, (roster, seed)) in fights.enumerate() {
            self.reset_level();
            let world = &mut self.world;
            let last_actor_id = roster.iter().map(|fighter| fighter.identity.id.0).max().unwrap_or(0);
            *world.resource_mut() = GameState { last_actor_id, tick, ..GameState::new(seed) };
            *world.resource_mut() = GameplayRng(create_rng_stream(seed, "ring"));
            *world.resource_mut() =
                SchedulerState { is_paused: false, end_tick: Some(tick + MAX_TURNS * TICKS_PER_TURN) };
            world.resource_mut::<GameEvents>().clear();
            for fighter in roster {
                spawn_creature(world, fighter.clone());
            }
            if fight_index % FIGHTS_PER_MESSAGE_UPDATE == 0 {
                update_messages(world);
            }
            world.write_message(AdvanceRequested);
            resolve_messages(world);
            if !should_continue(FightResult::from_world(world, tick), seed) {
                break;
            }
        }
    }

    fn reset_level(&mut self) {
        despawn_all_creatures(&mut self.world, self.level.tiles.size());
        let revision = self.world.resource::<SpatialIndex>().terrain_revision;
        let level = self.world.resource_mut::<Level>().into_inner();
        // Most fights leave the tiles as they were, and then the cached paths stay valid.
        if self.clean_revision == Some(revision) && level.traps.is_empty() && level.jammed_locks.is_empty() {
            level.clouds.clone_from(&self.level.clouds);
            level.objects.clone_from(&self.level.objects);
        } else {
            level.clone_from(&self.level);
            self.world.resource_mut::<SpatialIndex>().terrain_revision = revision + 1;
            self.clean_revision = Some(revision + 1);
        }
    }
}

/// Pauses the scheduler once at most one team has a creature standing.
fn end_decided_fight(
    mut starts: MessageReader<AdvanceRequested>,
    mut deaths: MessageReader<Died>,
    mut downs: MessageReader<DownRequested>,
    creatures: Query<(&Identity, &AiState)>,
    mut survivors: ResMut<Survivors>,
    mut scheduler: ResMut<SchedulerState>,
) {
    starts.clear();
    deaths.clear();
    downs.clear();
    survivors.0 = [false; 2];
    for (identity, ai) in &creatures {
        survivors.0[usize::from(identity.original_faction == Faction::Enemy)] |= ai.goal != AiGoal::Downed;
    }
    scheduler.is_paused = survivors.0 != [true; 2];
}

impl FightResult {
    fn from_world(world: &mut World, start_tick: u64) -> Self {
        let factions = world.resource::<FactionIndex>();
        let get_health = |entity| world.get::<Health>(entity).expect("`entity` is a creature").0;
        let mut result = Self {
            has_survivors: world.resource::<Survivors>().0,
            remaining_health: factions.iter_entities().map(|entity| get_health(entity) as u64).sum(),
            hero_health: factions.hero.map(get_health),
            ticks: world.resource::<GameState>().tick - start_tick,
            ..Self::default()
        };
        for event in world.resource_mut::<GameEvents>().drain() {
            match event {
                GameEvent::Attacked { .. } => result.attack_count += 1,
                GameEvent::Died { actor, cause: DamageCause::Flight, .. } => {
                    result.flee_counts[usize::from(actor.faction == Faction::Enemy)] += 1;
                }
                GameEvent::Died { actor, cause: DamageCause::Surrender, .. } => {
                    result.surrender_counts[usize::from(actor.faction == Faction::Enemy)] += 1;
                }
                _ => {}
            }
        }
        result
    }
}
