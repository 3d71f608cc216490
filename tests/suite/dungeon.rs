//! Level generation, stairs, tile memory and recovery.

use std::assert_matches;

use deepwarden::{
    analysis::PlayerKnowledge,
    balance::bot::Bot,
    content::{Content, Id, LevelDefinition, StairDirection},
    game::{DebugCommand, Game},
    grid::{DistanceMap, GridPosition},
    localization,
    mapgen::{PrefabObject, generate_level},
    simulation::{GameEvent, Intent, ItemStack, LevelState},
};
use rayon::prelude::*;

use crate::support::{TestGame, load_base, new_game, step_bot};

/// Asserts that every passable tile outside the prefabs is reachable without crossing a prefab, and that the stairs,
/// the vault key and all prefab entrances are reachable without a key. The loader checks reachability within prefabs.
pub fn assert_level_valid(content: &Content, level: Id<LevelDefinition>, seed: u64) {
    let generated = generate_level(content, level, seed);
    let context = format!("{} with seed {seed}", content.get_key(level));
    let mut is_prefab_tile = generated.tiles.map(|_| false);
    for (position, tile) in generated.prefab_instances.iter().flat_map(|instance| instance.iter_tiles()) {
        assert!(!std::mem::replace(&mut is_prefab_tile[position], true), "{context}: two prefabs overlap");
        assert!(
            generated.tiles[position] == tile || content[level].prefab.is_some(),
            "{context}: a prefab tile was overwritten"
        );
    }
    let is_passable =
        |position: GridPosition| !is_prefab_tile[position] && content[generated.tiles[position]].is_passable();
    let mut entrances: Vec<GridPosition> = Vec::new();
    if content[level].prefab.is_none() {
        for instance in &generated.prefab_instances {
            let openings = content[instance.prefab].iter_openings(content);
            entrances.extend(openings.map(|(_, outside)| instance.to_level_position(outside)));
        }
    }
    let start = if is_prefab_tile[generated.entry] {
        entrances.first().copied().unwrap_or(generated.entry)
    } else {
        generated.entry
    };
    let mut distances_with_keys = DistanceMap::new(generated.tiles.size(), start);
    distances_with_keys.list_reachable(|position| {
        is_passable(position) || !is_prefab_tile[position] && Some(generated.tiles[position]) == content[level].vault
    });
    assert!(
        generated
            .tiles
            .positions()
            .filter(|&position| is_passable(position))
            .all(|position| distances_with_keys.get_known_distance(position).is_some()),
        "{context}"
    );
    let mut distances_without_keys = DistanceMap::new(generated.tiles.size(), start);
    distances_without_keys.list_reachable(is_passable);
    let is_reachable = |position: GridPosition| distances_without_keys.get_known_distance(position).is_some();
    assert!(entrances.into_iter().all(is_reachable), "{context}");
    assert!(
        generated
            .tiles
            .positions()
            .filter(
                |&position| !is_prefab_tile[position] && content[generated.tiles[position]].stair_direction.is_some()
            )
            .all(is_reachable),
        "{context}"
    );
    assert!(generated.creatures.iter().all(|&(position, _)| is_reachable(position)), "{context}");
    assert!(
        content[level]
            .rooms
            .iter()
            .all(|&room| generated.prefab_instances.iter().any(|instance| instance.prefab == room)),
        "{context}"
    );
    if let Some(door) = content[level].vault
        && generated.tiles.positions().any(|position| !is_prefab_tile[position] && generated.tiles[position] == door)
    {
        assert!(
            generated.items.iter().any(|&(position, item)| Some(item) == content[door].key && is_reachable(position)),
            "{context}"
        );
    }
    for direction in [StairDirection::Up, StairDirection::Down] {
        let stairs = generated
            .tiles
            .positions()
            .filter(|&position| content[generated.tiles[position]].stair_direction == Some(direction));
        assert_eq!(stairs.count(), content.get_adjacent_level(level, direction).iter().count(), "{context}");
    }
    let mut occupied_positions: Vec<_> =
        generated.creatures.iter().map(|&(position, _)| position).chain([generated.entry]).collect();
    assert!(
        occupied_positions
            .iter()
            .chain(generated.items.iter().map(|(position, _)| position))
            .all(|&position| content[generated.tiles[position]].is_open())
    );
    occupied_positions.sort();
    assert!(occupied_positions.is_sorted_by(|a, b| a != b), "{context}");
    assert!(
        content[level]
            .guardians
            .iter()
            .all(|&guardian| generated.creatures.iter().any(|&(_, definition_id)| definition_id == guardian))
    );
}

fn assert_all_levels_valid(seed_count: u64) {
    let content = load_base();
    (0..seed_count).into_par_iter().for_each(|seed| {
        for (level, _) in content.levels.iter() {
            assert_level_valid(&content, level, seed);
        }
    });
}

#[test]
fn ten_thousand_levels_are_valid() {
    assert_all_levels_valid(1000);
}

#[test]
#[ignore = "soak test"]
fn soak_every_goal_can_be_reached_on_ten_thousand_seeds() {
    assert_all_levels_valid(10_000);
}

#[test]
fn enemies_and_items_match_their_depths_and_the_warden_is_on_the_last_level() {
    let content = load_base();
    for depth in 1..=9 {
        let level = content.find_level_at_depth(depth).unwrap();
        let level_definition = &content[level];
        for seed in 0..20 {
            let generated = generate_level(&content, level, seed);
            let random_enemies: Vec<_> = generated
                .creatures
                .iter()
                .filter(|(_, definition_id)| !level_definition.guardians.contains(definition_id))
                .collect();
            assert!((level_definition.enemies.0..=level_definition.enemies.1).contains(&(random_enemies.len() as i32)));
            assert!(
                random_enemies
                    .iter()
                    .all(|&&(_, definition_id)| content[definition_id].spawn_rule.get_weight_at_depth(depth) > 0)
            );
            assert!(generated.items.iter().all(|(_, item)| level_definition.supplies.contains(item)
                || (depth..=depth + 2).any(|item_depth| content[*item].spawn_rule.get_weight_at_depth(item_depth) > 0)
                || content.get_key(*item) == "key"));
            assert_eq!(
                generated
                    .prefab_instances
                    .iter()
                    .flat_map(|instance| &instance.parts)
                    .any(|part| part.object == PrefabObject::Creature(content.creatures.find("warden").unwrap())),
                depth == 9
            );
        }
    }
}

/// A failure means that existing seeds generate different levels. Update `tests/seeds.txt` only if that is intended.
#[test]
fn generated_levels_match_the_seed_snapshot() {
    let content = load_base();
    let mut actual = String::new();
    for (seed, depth) in [(0, 1), (1, 3), (42, 5), (u64::MAX, 9)] {
        let rows = localization::render_generated_level(
            &content,
            &generate_level(&content, content.find_level_at_depth(depth).unwrap(), seed),
        );
        actual += &format!(
            "{}: seed {seed}, depth {depth}\n{}\n\n",
            content[content.find_level_at_depth(depth).unwrap()].name,
            rows.join("\n")
        );
    }
    assert_eq!(actual, include_str!("../seeds.txt").replace('\r', ""));
}

fn describe_second_level(content: &Content, action_count: usize) -> Vec<String> {
    let (mut world, mut bot) = (new_game(content, "ranger", 5), Bot::default());
    for _ in 0..action_count {
        step_bot(&mut world, &mut bot);
    }
    world.execute_command(DebugCommand::GoToLevel(content.find_level_at_depth(2).unwrap())).unwrap();
    let LevelState { level, creatures } = world.read_game(LevelState::capture);
    let tiles = level.tiles.positions().map(|position| content.get_key(level.tiles[position]).to_owned());
    let creatures =
        creatures.iter().map(|actor| format!("{} {:?}", content.get_key(actor.identity.definition_id), actor.position));
    tiles
        .chain(creatures)
        .chain(level.objects.iter().map(|object| format!("{:?} {:?}", object.kind, object.position)))
        .collect()
}

#[test]
fn level_two_is_independent_of_earlier_actions_and_file_names() {
    let mut renamed = load_base().sources.clone();
    let files = std::mem::take(&mut renamed.files).into_iter().rev().enumerate();
    renamed.files.extend(files.map(|(index, ((pack, path), bytes))| match path.split_once('/') {
        Some((directory, _)) if directory != "sprites" => ((pack, format!("{directory}/{index:03}.ron")), bytes),
        _ => ((pack, path), bytes),
    }));
    assert_eq!(describe_second_level(&load_base(), 0), describe_second_level(&Content::load(renamed).unwrap(), 60));
}

fn create_empty_dungeon() -> TestGame {
    let levels = r#"[(id: "mine_1", like: "mine_1", enemies: 0, traps: 0, rooms: [], set_pieces: 0)]"#;
    let mut game = TestGame::with_pack(
        &[
            ("levels/x.ron", levels),
            ("levels/y.ron", r#"[(id: "mine_2", like: "mine_2", enemies: 0, rooms: [], set_pieces: 0)]"#),
        ],
        "@",
    );
    game.run_commands("goto 1");
    game
}

fn explore_all(game: &mut TestGame) {
    while game.try_commands("explore").is_ok() {}
}

#[test]
fn levels_persist_and_stairs_lead_both_ways() {
    let mut game = create_empty_dungeon();
    explore_all(&mut game);
    game.run_commands("travel down; give chain; drop chain");
    let (map, stairs) = (game.run_commands("map"), game.get_position('@'));
    let events = game.collect_events("stairs");
    assert_matches!(events[0], GameEvent::LevelEntered { level, .. } if level == game.find_row("mine_2"));
    assert_eq!(
        game.collect_events("stairs"),
        [GameEvent::LevelEntered { level: game.find_row("mine_1"), is_first_visit: false }]
    );
    assert_eq!((game.run_commands("map"), game.get_position('@')), (map, stairs));
    let (actor, stack) = (game.snapshot_actor('@'), ItemStack { item: game.find_row("chain"), count: 1 });
    assert_eq!(game.collect_events("take"), [GameEvent::ItemGained { actor, stack }]);
}

#[test]
fn two_hundred_level_changes_leak_no_entities_and_restore_no_health() {
    let mut game = create_empty_dungeon();
    game.run_commands("goto 2; stairs; stairs; hurt 50");
    let before = (game.world.entities().count_spawned(), game.get_hp('@'));
    for _ in 0..200 {
        game.run_intent(Intent::UseStairs);
    }
    assert_eq!((game.world.entities().count_spawned(), game.get_hp('@')), before);
}

#[test]
fn health_recovers_only_from_newly_explored_tiles() {
    let mut game = create_empty_dungeon();
    game.run_commands("hurt 90");
    game.wait_turns(200);
    assert_eq!(game.get_hp('@'), 10);
    let start = game.get_position('@');
    explore_all(&mut game);
    let hp_after_exploring = game.get_hp('@');
    assert!((55..=70).contains(&hp_after_exploring), "{hp_after_exploring}");
    game.run_commands(&format!("travel {} {}", start.0, start.1));
    assert_eq!(game.get_hp('@'), hp_after_exploring);
    game.run_commands("goto 2");
    assert!(game.get_hp('@') >= hp_after_exploring + 10);
}

#[test]
fn tiles_are_remembered_as_they_were_seen_and_creatures_are_not() {
    let mut game = TestGame::new(
        "@.........s#.
         ...........#.",
    );
    game.run_commands("move e; move e; move e");
    assert_eq!(game.run_commands("map").lines().next(), Some("...@......s# "));
    game.run_commands("move w; move w; move w");
    assert_eq!(game.run_commands("map").lines().next(), Some("@..........# "));
}

#[test]
fn events_outside_the_field_of_view_are_not_reported() {
    let mut game =
        TestGame::with_pack(&[("enemies/x.ron", r#"[(id: "s", like: "s", xp: 0, loot: [("chain", 100)])]"#)], "@#s");
    assert_eq!(game.run_commands("hurt 99 2"), "");
    assert_eq!(game.world.read_game(|reader| PlayerKnowledge::new(reader).list_objects().count()), 0);
}

#[test]
fn console_leaks_nothing_about_unseen_creatures() {
    for command in ["sheet 2", "odds 2", "judge 2"] {
        assert_eq!(TestGame::new("@#s").try_commands(command), TestGame::new("@#.").try_commands(command));
    }
}
