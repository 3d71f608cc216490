//! Moves the party to a level: at the start of a game, by stairs, or by a debug command.

use std::sync::Arc;

use bevy::prelude::*;

use super::{InactiveLevel, InactiveLevels, Level, LevelState};
use crate::{
    content::{Content, CreatureDefinition, Id, IdleBehavior, LevelDefinition, StairDirection, Stat},
    grid::{GridPosition, create_rng_stream},
    mapgen::{self, GeneratedLevel},
    simulation::{
        Actors, AiGoal, AiState, CreatureBundle, DamageCause, DamageRequested, DeathProtection, DerivedStats, Faction,
        FactionIndex, GameEvent, GameEvents, GameReader, GameState, GameplayRng, HealRequested, Identity, Order,
        PendingMapTriggers, Player, refresh_field_of_view, reset_death_protection, resolve_messages,
        run_until_player_turn, store_saved_components,
    },
};

/// Selects the hero's arrival position on a level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ArrivalPoint {
    Entry,
    /// The stairs opposite to the given direction of travel.
    Stairs(StairDirection),
    /// The level's `exit_position`, if the level was visited before.
    Resume,
    /// The entry. Also records the departure position as `GameState::return_location`.
    Home,
    /// The position stored in `GameState::return_location`.
    ReturnLocation,
}

/// Starts a game on a level built from `generated_level`.
pub fn start_game(
    world: &mut World,
    seed: u64,
    class: Id<CreatureDefinition>,
    level_id: Id<LevelDefinition>,
    generated_level: GeneratedLevel,
) {
    let content = world.resource::<Content>().clone();
    let mut state = GameState::new(seed);
    let equipment = if content[level_id].starts_unequipped { &[][..] } else { &content[class].equipment };
    let identity = Identity::new(state.allocate_actor_id(), class, Faction::Hero);
    let mut hero = CreatureBundle::new(&content, identity, generated_level.entry, equipment);
    hero.ai.goal = AiGoal::PlayerControlled;
    let level_state = LevelState::from_generated_level(&content, level_id, generated_level, &mut state);
    world.insert_resource(state);
    world.insert_resource(GameplayRng(create_rng_stream(seed, "play")));
    world.insert_resource(InactiveLevels::default());
    world.resource_mut::<GameEvents>().clear();
    place_party(world, level_state, vec![hero], ArrivalPoint::Entry, true);
    run_until_player_turn(world);
}

/// Stores the active level in `InactiveLevels` and moves the party to `level_id`.
pub fn travel_to_level(world: &mut World, level_id: Id<LevelDefinition>, arrival_point: ArrivalPoint) {
    let (has_death_protection, party) = (world.resource::<DeathProtection>().0, leave_level(world, arrival_point));
    enter_level(world, level_id, party, arrival_point);
    world.resource_mut::<DeathProtection>().0 |= has_death_protection;
}

/// Discards the active level and generates it again from its definition.
pub fn regenerate_level(world: &mut World) {
    let (level_id, party) = (world.resource::<Level>().level_id, leave_level(world, ArrivalPoint::Entry));
    world.resource_mut::<InactiveLevels>().0.remove(&level_id);
    enter_level(world, level_id, party, ArrivalPoint::Entry);
}

fn leave_level(world: &mut World, arrival_point: ArrivalPoint) -> Vec<CreatureBundle> {
    let content = world.resource::<Content>().clone();
    store_saved_components(world);
    let mut level_state = world
        .run_system_cached(|game: GameReader| LevelState::capture(&game))
        .expect("the simulation resources must exist");
    // Every party member travels, including distant and downed ones, so that none remains on an inactive level.
    let is_party_member =
        |creature: &mut CreatureBundle| creature.identity.faction == Faction::Hero || creature.ai.order.is_some();
    let party: Vec<_> = level_state.creatures.extract_if(.., is_party_member).collect();
    let hero = party
        .iter()
        .find(|creature| creature.identity.faction == Faction::Hero)
        .expect("`party` must contain the hero");
    level_state.level.exit_position = Some(hero.position.0);
    let mut state = world.resource_mut::<GameState>();
    state.dialogue = None;
    if arrival_point == ArrivalPoint::Home {
        state.record_return_location(&content, level_state.level.level_id, hero.position.0);
    }

    world
        .resource_mut::<InactiveLevels>()
        .0
        .insert(level_state.level.level_id, Arc::new(InactiveLevel { state: level_state, hash: default() }));
    party
}

fn enter_level(
    world: &mut World,
    level_id: Id<LevelDefinition>,
    party: Vec<CreatureBundle>,
    arrival_point: ArrivalPoint,
) {
    let content = world.resource::<Content>().clone();
    let stored_state =
        world.resource_mut::<InactiveLevels>().0.remove(&level_id).map(|level| Arc::unwrap_or_clone(level).state);
    let is_first_visit = stored_state.is_none();
    let level_state = stored_state.unwrap_or_else(|| {
        let mut state = world.resource_mut::<GameState>();
        LevelState::from_generated_level(
            &content,
            level_id,
            mapgen::generate_level(&content, level_id, state.seed),
            &mut state,
        )
    });
    place_party(world, level_state, party, arrival_point, is_first_visit);
}

fn place_party(
    world: &mut World,
    mut level_state: LevelState,
    party: Vec<CreatureBundle>,
    arrival_point: ArrivalPoint,
    is_first_visit: bool,
) {
    let content = world.resource::<Content>().clone();
    let level_id = level_state.level.level_id;
    let mut state = world.resource_mut::<GameState>();
    state.max_depth = state.max_depth.max(content[level_id].depth.unwrap_or(0));
    level_state.sync_with_prefabs(&content, &mut state);
    level_state.move_to_routine_positions(&content, state.get_hour(&content.rules));

    let return_position = if arrival_point == ArrivalPoint::ReturnLocation {
        state.return_location.take().map(|(_, position)| position)
    } else {
        None
    };
    for mut party_member in party {
        let position = find_arrival_position(&content, &level_state, arrival_point, return_position);
        let goal = if let AiGoal::PlayerControlled | AiGoal::Downed = party_member.ai.goal {
            party_member.ai.goal
        } else {
            AiGoal::Follow
        };
        party_member.ai = AiState {
            goal,
            order: party_member.ai.order.map(|_| Order::Follow),
            ..AiState::new(IdleBehavior::Guard, position)
        };
        party_member.position.0 = position;
        if is_first_visit {
            party_member.ability_state.used_on_level.clear();
        }
        level_state.creatures.push(party_member);
    }
    for creature in &mut level_state.creatures {
        creature.next_action_tick.0 = state.tick;
        creature.ability_state.telegraph = None;
    }
    level_state.activate(world);

    world.resource_mut::<PendingMapTriggers>().has_entered_level = true;
    world.resource_mut::<GameEvents>().push(GameEvent::LevelEntered { level: level_id, is_first_visit });
    if is_first_visit {
        world.run_system_cached(restore_party).expect("a game is running");
        resolve_messages(world);
    }
    world.run_system_cached(reset_death_protection).expect("a game is running");
    refresh_field_of_view(world);
}

fn restore_party(
    content: Res<Content>,
    factions: Res<FactionIndex>,
    actors: Actors,
    mut heals: MessageWriter<HealRequested>,
) {
    let percent = content.rules.recovery.new_depth;
    for entity in factions.hero.into_iter().chain(actors.list_party_members(&factions)) {
        heals.write(HealRequested::from_percent(entity, &actors.get(entity).stats, percent, percent));
    }
}

/// Returns the position that `arrival_point` selects (by default the entry), or the nearest vacant tile to it.
fn find_arrival_position(
    content: &Content,
    level_state: &LevelState,
    arrival_point: ArrivalPoint,
    return_position: Option<GridPosition>,
) -> GridPosition {
    let level = &level_state.level;
    let requested_position = match arrival_point {
        ArrivalPoint::Stairs(travel_direction) => level.tiles.positions().find(|&position| {
            content[level.tiles[position]]
                .stair_direction
                .is_some_and(|stair_direction| stair_direction != travel_direction)
        }),
        ArrivalPoint::ReturnLocation => return_position.filter(|&position| level.tiles.contains(position)),
        ArrivalPoint::Resume => level.exit_position.filter(|&position| level.tiles.contains(position)),
        ArrivalPoint::Entry | ArrivalPoint::Home => None,
    };
    let preferred_position = requested_position.unwrap_or(level.entry);
    let is_vacant =
        |position: GridPosition| level_state.creatures.iter().all(|creature| creature.position.0 != position);
    // The tile that the hero left is unoccupied, so the fallback finds one even if a reload made it impassable.
    level_state
        .find_nearest_vacant_tile(content, preferred_position)
        .or_else(|| level.tiles.positions().find(|&position| is_vacant(position)))
        .unwrap_or(preferred_position)
}

#[derive(Clone, Copy)]
pub enum LevelExit {
    Fall,
    To(Id<LevelDefinition>),
}

/// Set when the hero falls or a script sends them to another level. No time passes until they have arrived.
#[derive(Resource, Default)]
pub struct PendingLevelExit(pub Option<LevelExit>);

/// Returns whether the hero has changed level. A fall hurts, but never kills.
pub fn apply_level_exit(world: &mut World) -> bool {
    let exit = world.resource_mut::<PendingLevelExit>().0.take();
    match exit {
        _ if world.resource::<GameState>().is_game_over() => return false,
        None => return false,
        Some(LevelExit::To(level)) => travel_to_level(world, level, ArrivalPoint::Resume),
        Some(LevelExit::Fall) => {
            let below = world
                .resource::<Content>()
                .get_adjacent_level(world.resource::<Level>().level_id, StairDirection::Down);
            travel_to_level(world, below.expect("the hero falls only if there is a level below"), ArrivalPoint::Entry);
            world.run_system_cached(request_fall_damage).expect("a game is running");
            resolve_messages(world);
        }
    }
    true
}

fn request_fall_damage(
    hero: Single<Entity, With<Player>>,
    stats: DerivedStats,
    mut requests: MessageWriter<DamageRequested>,
) {
    let stats = stats.get_all(*hero);
    let amount = stats.compute_percent(Stat::MaxHp, stats.content.rules.tactics.fall_damage).min(stats.hp - 1);
    requests.write(DamageRequested { target: *hero, amount, source: DamageCause::Fall.into(), is_attack: false });
}
