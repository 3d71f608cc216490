//! Benchmarks for the headless performance targets. The results are in `docs/performance.md`.

use std::hint::black_box;

use bevy::prelude::World;
use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use deepwarden::{
    analysis::PlayerKnowledge,
    balance::{
        GameRunner,
        bot::{Bot, BotStyle},
        duel::{Duel, Team},
    },
    console,
    content::{Content, Packs},
    game::{self, DebugCommand, Game, GameSetup},
    grid::{Grid, GridPosition},
    mapgen,
    persistence::Save,
    simulation::{CloudCell, GameState, GameStatus, Intent, Level, LevelState},
};

fn load_base_content() -> Content {
    Packs::default().load_content().unwrap()
}

fn load_content_with_pack(files: &[(&str, &str)]) -> Content {
    Content::load(load_base_content().sources.clone().with_pack("bench", files)).unwrap()
}

/// Throughput is measured in attacks.
fn bench_duel(criterion: &mut Criterion) {
    let (content, mut group) = (load_base_content(), criterion.benchmark_group("duel"));
    for team_specs in [
        ["barbarian", "goblin"],
        ["barbarian+chain+mace", "golem"],
        ["barbarian+chain+sword", "wolf*3"],
        ["rat*30", "goblin*20"],
    ] {
        let mut duel =
            Duel::new(&content, &team_specs.map(|team_spec| Team::parse(&content, team_spec).unwrap()), 1).unwrap();
        let mut run_fights = || duel.run_fights(0..200).attack_count;
        group
            .throughput(Throughput::Elements(run_fights()))
            .bench_function(team_specs.join(" v "), |bencher| bencher.iter(&mut run_fights));
    }
}

/// Throughput is measured in hero actions.
fn bench_bot(criterion: &mut Criterion) {
    let content = load_base_content();
    let mut runner = GameRunner::new(&content, BotStyle::Tactical, false);
    let mut play_games = || {
        let setups = (1000..1006).zip(content.list_classes().into_iter().cycle());
        setups
            .map(|(seed, class)| {
                runner.play_game(GameSetup { class, ..GameSetup::with_defaults(&content, seed) }, None).action_count
            })
            .sum()
    };
    criterion
        .benchmark_group("bot")
        .throughput(Throughput::Elements(play_games()))
        .bench_function("six games", |bencher| bencher.iter(&mut play_games));
}

fn bench_level_generation(criterion: &mut Criterion) {
    let large_levels = r#"[(id: "big_rooms", like: "mine_1", depth: None, danger: 1, size: (164, 108), enemies: 120),
                      (id: "big_streets", like: "city_1", depth: None, danger: 5, size: (177, 114), enemies: 120),
                      (id: "big_foundry", like: "forge_1", depth: None, danger: 7, size: (177, 114), enemies: 120),
                      (id: "big_caves", like: "caves_1", depth: None, danger: 3, size: (152, 101), enemies: 120)]"#;
    let (content, mut group) =
        (load_content_with_pack(&[("levels/x.ron", large_levels)]), criterion.benchmark_group("level"));
    for id in
        ["village", "mine_2", "caves_2", "city_1", "forge_1", "big_rooms", "big_caves", "big_streets", "big_foundry"]
    {
        let (level_id, mut seeds) = (content.levels.find(id).unwrap(), 0..);
        let mut generate_level = || {
            let generated_level = mapgen::generate_level(&content, level_id, seeds.next().unwrap());
            LevelState::from_generated_level(&content, level_id, generated_level, &mut GameState::new(0))
        };
        group.bench_function(id, |bencher| bencher.iter(&mut generate_level));
    }
}

/// Returns the first game in which the bot reaches the last level, stopped on arrival.
fn create_late_game(content: &Content) -> World {
    let play_to_last_level = |seed| {
        let (mut world, mut bot) = (game::create_headless_world(content.clone()), Bot::default());
        world.start_game(GameSetup::with_defaults(content, seed));
        while content.get_level_at_depth(world.resource::<GameState>().max_depth + 1).is_some() {
            let intent = world.read_game(|game| {
                (game.state.status == GameStatus::Playing).then(|| bot.choose_intent(&PlayerKnowledge::new(game)))
            })??;
            world.execute_command(intent).unwrap();
        }
        Some(world)
    };
    (0..).find_map(play_to_last_level).unwrap()
}

fn bench_save(criterion: &mut Criterion) {
    let (content, mut group) = (load_base_content(), criterion.benchmark_group("late game"));
    let mut world = create_late_game(&content);
    let (save, text) = (Save::capture(&mut world), Save::from(world.capture_snapshot()).to_text());
    group.bench_function("snapshot (main thread)", |bencher| bencher.iter(|| world.capture_snapshot()));
    group.bench_function("hash", |bencher| bencher.iter(|| save.snapshot.compute_hash()));
    group.bench_function("encode", |bencher| bencher.iter(|| save.to_text()));
    group.bench_function("load", |bencher| {
        bencher.iter(|| world.restore_snapshot(Save::parse(&text, content.clone()).unwrap().snapshot))
    });
    group.bench_function("reload", |bencher| bencher.iter(|| world.reload_content(content.clone()).unwrap()));
}

/// Measures one turn on the home level, with no other level visited and with all levels visited.
fn bench_turn(criterion: &mut Criterion) {
    let (content, mut group) = (load_base_content(), criterion.benchmark_group("a turn at home"));
    for (label, max_depth) in [("early", 0), ("late", 9)] {
        let mut world = game::create_headless_world(content.clone());
        world.start_game(GameSetup::with_defaults(&content, 1));
        for depth in (0..=max_depth).rev() {
            world.execute_command(DebugCommand::GoToLevel(content.find_level_at_depth(depth).unwrap())).unwrap();
        }
        group.bench_function(label, |bencher| {
            bencher.iter(|| (world.execute_command(Intent::Wait).unwrap(), world.take_events()))
        });
        let execute_wait = |world: &mut World| {
            let command_output = console::execute_line(world, &Packs::default(), "wait");
            console::to_json(world, Vec::new(), command_output)
        };
        group.bench_function(format!("{label}, by the console with JSON"), |bencher| {
            bencher.iter(|| execute_wait(&mut world))
        });
    }
}

/// Measures ten turns in which 50 or 500 enemies, distributed over the same arena, approach the hero.
fn bench_many_enemies(criterion: &mut Criterion) {
    let content = load_content_with_pack(&[
        ("levels/x.ron", r#"[(id: "arena", like: "arena", size: (61, 61))]"#),
        ("classes/x.ron", r#"[(id: "barbarian", like: "barbarian", stats: (max_hp: 1000000))]"#),
    ]);
    let mut group = criterion.benchmark_group("ten turns");
    for count in [50, 500] {
        let mut world = game::create_headless_world(content.clone());
        world.start_game(GameSetup { level: content.rules.duel_level, ..GameSetup::with_defaults(&content, 1) });
        let goblin = content.creatures.find("goblin").unwrap();
        let positions =
            (1..).map(|step| step * 1009 % (61 * 61)).map(|index| GridPosition::new(index % 61, index / 61));
        let mut spawn_count = 0;
        for position in positions {
            if world.execute_command(DebugCommand::Spawn(goblin, position)).is_ok() {
                spawn_count += 1;
            }
            if spawn_count == count {
                break;
            }
        }
        let initial_snapshot = world.capture_snapshot();
        let create_world = || {
            let mut world = game::create_headless_world(content.clone());
            world.restore_snapshot(initial_snapshot.clone());
            world.execute_command(Intent::Wait).unwrap();
            world
        };
        let play_turns = |world: &mut World| {
            for _ in 0..10 {
                world.execute_command(Intent::Wait).unwrap();
            }
        };
        group.bench_function(format!("{count} awake enemies"), |bencher| {
            bencher.iter_batched_ref(create_world, play_turns, BatchSize::PerIteration)
        });
    }
}

/// Measures one turn on a level with 12 golems, half covered in fire and half in gas.
fn bench_clouds(criterion: &mut Criterion) {
    let content = load_content_with_pack(&[
        ("levels/x.ron", r#"[(id: "arena", like: "arena", size: (56, 36), lit: false, decor: [("grass", 200)])]"#),
        ("classes/x.ron", r#"[(id: "barbarian", like: "barbarian", stats: (max_hp: 1000000))]"#),
    ]);
    let mut world = game::create_headless_world(content.clone());
    world.start_game(GameSetup { level: content.rules.duel_level, ..GameSetup::with_defaults(&content, 1) });
    let golem = content.creatures.find("golem").unwrap();
    for index in 0..12 {
        world.execute_command(DebugCommand::Spawn(golem, GridPosition::new(4 * index, 3 * index))).unwrap();
    }
    let mut level = world.resource_mut::<Level>();
    let mut clouds = Grid::new(level.tiles.size(), None);
    for position in level.tiles.positions() {
        let cloud = content.clouds.find(if position.x / 4 % 2 == 0 { "fire" } else { "gas" }).unwrap();
        clouds[position] = Some(CloudCell { cloud, strength: 5 + (position.y % 4) as u8 });
    }
    level.clouds = Some(clouds);
    let initial_snapshot = world.capture_snapshot();
    let create_world = || {
        let mut world = game::create_headless_world(content.clone());
        world.start_game(GameSetup::with_defaults(&content, 1));
        world.execute_command(Intent::Wait).unwrap();
        world.restore_snapshot(initial_snapshot.clone());
        world
    };
    let play_turn = |world: &mut World| world.execute_command(Intent::Wait).unwrap();
    criterion.bench_function("a turn of fire and gas", |bencher| {
        bencher.iter_batched_ref(create_world, play_turn, BatchSize::PerIteration)
    });
}

fn bench_forecast(criterion: &mut Criterion) {
    let high_health_enemy = r#"[(id: "wall", like: "golem", damage: 0, stats: (max_hp: 1000000, strength: 0))]"#;
    let (content, mut group) =
        (load_content_with_pack(&[("enemies/x.ron", high_health_enemy)]), criterion.benchmark_group("forecast"));
    for creature_key in ["goblin", "warden", "wall"] {
        let mut world = game::create_headless_world(content.clone());
        world.start_game(GameSetup { level: content.rules.duel_level, ..GameSetup::with_defaults(&content, 1) });
        world
            .execute_command(DebugCommand::Spawn(
                content.creatures.find(creature_key).unwrap(),
                GridPosition::new(0, 0),
            ))
            .unwrap();
        let mut compute_forecast = || {
            world.read_game(|game| {
                let knowledge = PlayerKnowledge::new(game);
                knowledge.forecast_fight(&knowledge.visible_actors[0])
            })
        };
        group.bench_function(creature_key, |bencher| bencher.iter(&mut compute_forecast));
    }
}

fn bench_content_load(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("load content");
    for count in [0, 1000, 10_000] {
        let format_row = |index| {
            format!(
                r##"(id: "e{index}", name: "enemy {index}", glyph: 'h', color: "#d8d0b8", damage: "1d4+1", hide: "1d2",
                     stats: (max_hp: 18, strength: 3, agility: 7), resists: ["slash"], mood: Sleep, depth: (5, 7), xp: 14),"##
            )
        };
        let rows = format!("[{}]", (0..count).map(format_row).collect::<String>());
        let sources = load_base_content().sources.clone().with_pack("bench", &[("enemies/x.ron", &rows)]);
        group.bench_function(format!("base and {count} rows"), |bencher| {
            bencher.iter(|| black_box(Content::load(sources.clone()).is_ok()))
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(std::time::Duration::from_millis(300)).measurement_time(std::time::Duration::from_secs(1));
    targets = bench_duel, bench_bot, bench_level_generation, bench_save, bench_turn, bench_many_enemies, bench_clouds, bench_forecast, bench_content_load
}
criterion_main!(benches);
