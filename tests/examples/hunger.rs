//! The tests of `examples/hunger.rs`. They have a binary of their own, because a mechanic is registered for a process.

use std::sync::LazyLock;

use deepwarden::{
    balance::duel::{Duel, DuelStatistics, Team},
    console,
    content::{Content, Packs},
    game::{Game, GameSetup, RewindHistory},
    persistence::Save,
    simulation::{Intent, Player},
};

use super::*;

struct Fixture {
    content: Content,
    /// Built before the mechanic was registered.
    duel_without_hunger: DuelStatistics,
    world_without_hunger: std::sync::Mutex<World>,
}

static FIXTURE: LazyLock<Fixture> = LazyLock::new(|| {
    let content = Packs::default().load_content().unwrap();
    let (duel_without_hunger, world) = (run_duel(&content), game::create_headless_world(content.clone()));
    game::register_mechanic(plugin);
    Fixture { content, duel_without_hunger, world_without_hunger: world.into() }
});

fn run_duel(content: &Content) -> DuelStatistics {
    let teams = ["barbarian", "wolf*2"].map(|team| Team::parse(content, team).unwrap());
    Duel::new(content, &teams, 4).unwrap().run_fights(0..1000)
}

fn start_game(level: &str) -> World {
    let content = &FIXTURE.content;
    let mut world = game::create_headless_world(content.clone());
    world.start_game(GameSetup { level: content.levels.find(level).unwrap(), ..GameSetup::with_defaults(content, 1) });
    world
}

fn wait_turns(world: &mut World, turn_count: u64) {
    let end_turn = world.read_game(|reader| reader.state.get_turn()) + turn_count;
    while world.read_game(|reader| reader.state.get_turn()) < end_turn {
        world.execute_command(Intent::Wait).unwrap();
    }
}

fn run_line(world: &mut World, line: &str) {
    console::execute_line(world, &Packs::default(), line).unwrap();
}

fn get_hunger(world: &mut World) -> u32 {
    world.query_filtered::<&Hunger, With<Player>>().single(world).unwrap().0
}

fn get_strength(world: &mut World) -> i32 {
    world.read_game(|reader| reader.get_hero().stats.get(Stat::Strength))
}

fn copy_through_save(source: &mut World, destination: &mut World) {
    Save::parse(&Save::capture(source).to_text(), FIXTURE.content.clone()).unwrap().restore(destination);
}

#[test]
fn hunger_modifies_strength_and_a_kill_resets_it() {
    let mut world = start_game("arena");
    let base_strength = get_strength(&mut world);
    wait_turns(&mut world, 1);
    assert_eq!(get_strength(&mut world), base_strength + 2);
    wait_turns(&mut world, 299);
    assert_eq!((get_hunger(&mut world), get_strength(&mut world)), (300, base_strength - 2));
    run_line(&mut world, "spawn rat 3 3");
    run_line(&mut world, "hurt 1000 2");
    assert_eq!(get_hunger(&mut world), 0);
}

#[test]
fn hunger_survives_stairs_a_save_a_rewind_and_a_reload() {
    let mut world = start_game("village");
    world.init_resource::<RewindHistory>();
    wait_turns(&mut world, 7);
    let strength = get_strength(&mut world);

    run_line(&mut world, "goto 1");
    world.execute_command(Intent::UseStairs).unwrap();
    assert_eq!(world.read_game(|reader| reader.level.level_id), FIXTURE.content.rules.first_level);
    assert_eq!(get_hunger(&mut world), 8);

    let mut loaded = start_game("arena");
    copy_through_save(&mut world, &mut loaded);
    assert_eq!((get_hunger(&mut loaded), get_strength(&mut loaded)), (8, strength));
    assert_eq!(loaded.capture_snapshot().compute_hash(), world.capture_snapshot().compute_hash());

    wait_turns(&mut world, 3);
    assert_eq!(get_hunger(&mut world), 11);
    RewindHistory::rewind(&mut world, Some(2)).unwrap();
    assert_eq!(get_hunger(&mut world), 9);

    let edit = [("enemies/edit.ron", r#"[(id: "rat", like: "rat", xp: 77)]"#)];
    world.reload_content(Content::load(FIXTURE.content.sources.clone().with_pack("edit", &edit)).unwrap()).unwrap();
    assert_eq!((get_hunger(&mut world), get_strength(&mut world)), (9, strength));
}

#[test]
fn hunger_is_kept_in_a_save_that_passes_through_a_game_without_the_plugin() {
    let mut world = start_game("arena");
    wait_turns(&mut world, 5);
    let mut plain_world = FIXTURE.world_without_hunger.lock().unwrap();
    copy_through_save(&mut world, &mut plain_world);
    wait_turns(&mut plain_world, 2);
    copy_through_save(&mut plain_world, &mut world);
    assert_eq!(get_hunger(&mut world), 5);
}

#[test]
fn hunger_counts_in_a_duel() {
    let (with_hunger, without_hunger) = (run_duel(&FIXTURE.content), FIXTURE.duel_without_hunger);
    assert!(with_hunger.wins > without_hunger.wins + 50, "{with_hunger:?} against {without_hunger:?}");
}

#[test]
fn hunger_that_changes_in_the_command_that_leaves_a_level_is_kept() {
    let mut world = start_game("village");
    run_line(&mut world, "goto 1");
    wait_turns(&mut world, 2);
    world.query_filtered::<&mut Hunger, With<Player>>().single_mut(&mut world).unwrap().0 = 50;
    run_line(&mut world, "goto 2");
    assert_eq!(get_hunger(&mut world), 50);
}
