//! After any edit to prefabs or tiles, existing levels stay connected, and reverting the edit restores them.

use bevy::prelude::World;
use deepwarden::{
    content::{Content, StairDirection},
    game::{self, DebugCommand, Game, GameSetup, check_invariants},
    grid::{Direction, Grid, GridPosition},
    persistence::Save,
    simulation::{GameState, Level},
};
use proptest::{prelude::*, sample::Index};

use crate::support::{TestGame, add_pack, configure_cases, format_map_row, get_format_1_path, load_base, try_add_pack};

/// Returns the tiles that are reachable from the hero's position without a key.
fn find_reachable_tiles(world: &mut World) -> Grid<bool> {
    world.read_game(|reader| {
        let mut reached = reader.level.tiles.map(|_| false);
        reached.flood_fill(reader.get_hero().position, &Direction::ALL, |position| {
            reader.level.is_passable(reader.content, position)
        });
        reached
    })
}

/// Returns whether the `[up, down]` stairs are reachable.
fn can_reach_stairs(world: &mut World) -> [bool; 2] {
    let reached = find_reachable_tiles(world);
    world.read_game(|reader| {
        [StairDirection::Up, StairDirection::Down].map(|direction| {
            reached.positions().any(|position| {
                reached[position] && reader.get_tile(position).unwrap().stair_direction == Some(direction)
            })
        })
    })
}

fn start_on_level(level: &str, seed: u64) -> World {
    let mut world = game::create_headless_world(load_base());
    world.start_game(GameSetup {
        level: load_base().levels.find(level).unwrap(),
        ..GameSetup::with_defaults(&load_base(), seed)
    });
    world
}

fn load_save(name: &str, content: Content) -> World {
    let mut world = game::create_headless_world(content.clone());
    Save::load(&get_format_1_path(&format!("saves/{name}.json")), content).unwrap().restore(&mut world);
    world
}

fn get_drawing(prefab_key: &str) -> Vec<Vec<char>> {
    let content = load_base();
    let drawing = &content[content.prefabs.find(prefab_key).unwrap()].drawing;
    let (width, height) = drawing.size();
    (0..height).map(|y| (0..width).map(|x| drawing[GridPosition::new(x, y)]).collect()).collect()
}

/// Returns `None` if the loader rejects `drawing`.
fn replace_drawing(content: &Content, prefab_key: &str, drawing: &[Vec<char>]) -> Option<Content> {
    let lines: Vec<String> = drawing.iter().map(String::from_iter).collect();
    try_add_pack(
        content,
        &[("maps/x.ron", &format!(r#"[(id: "{prefab_key}", like: "{prefab_key}", drawing: {lines:?})]"#))],
    )
    .ok()
}

/// Inserts `count` copies of row `index`, with every symbol except `#` and space replaced by floor.
fn insert_floor_rows(drawing: &mut Vec<Vec<char>>, index: usize, count: usize) {
    let copy: Vec<_> = drawing[index].iter().map(|&symbol| if "# ".contains(symbol) { symbol } else { '.' }).collect();
    drawing.splice(index..index, vec![copy; count]);
}

#[derive(Clone, Debug)]
enum Edit {
    InsertRows(Index, usize),
    RemoveRow(Index),
    SetTile(Index, Index, char),
    Mirror,
    Transpose,
}

impl Edit {
    fn apply(&self, drawing: &mut Vec<Vec<char>>) {
        match self {
            Edit::InsertRows(index, count) => {
                let index = index.index(drawing.len());
                insert_floor_rows(drawing, index, *count);
            }
            Edit::RemoveRow(index) if drawing.len() > 1 => {
                drawing.remove(index.index(drawing.len()));
            }
            Edit::RemoveRow(_) => {}
            Edit::SetTile(y, x, symbol) => *x.get_mut(y.get_mut(drawing)) = *symbol,
            Edit::Mirror => drawing.reverse(),
            Edit::Transpose => {
                *drawing = (0..drawing[0].len()).map(|x| drawing.iter().map(|row| row[x]).collect()).collect()
            }
        }
    }
}

fn generate_edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        3 => (any::<Index>(), 1..9_usize).prop_map(|(index, count)| Edit::InsertRows(index, count)),
        1 => any::<Index>().prop_map(Edit::RemoveRow),
        3 => (any::<Index>(), any::<Index>(), prop::sample::select(&['#', '#', '.', ' '][..])).prop_map(|(y, x, symbol)| Edit::SetTile(y, x, symbol)),
        1 => Just(Edit::Mirror),
        2 => Just(Edit::Transpose),
    ]
}

proptest! {
    #![proptest_config(configure_cases(250))]

    #[test]
    fn a_redrawn_level_stays_connected(
        depth in 0..10_i32, seed: Option<u8>, class: Index, prefab_index: Index, is_live: bool,
        edits in prop::collection::vec(generate_edit(), 1..4),
    ) {
        // Use a newly generated level or one from a save fixture.
        let mut world = match seed {
            Some(seed) => start_on_level(load_base().get_key(load_base().get_level_at_depth(depth).unwrap()), seed.into()),
            None => load_save(&format!("{}_{depth}", class.get(&["barbarian", "ranger", "mage"])), load_base()),
        };
        let prefab_key = load_base().get_key(prefab_index.get(&world.resource::<Level>().prefabs).instance.prefab).to_owned();
        let mut drawing = get_drawing(&prefab_key);
        for edit in &edits {
            edit.apply(&mut drawing);
        }
        let edited_content = replace_drawing(&load_base(), &prefab_key, &drawing);
        prop_assume!(edited_content.is_some());
        let (stairs_before, reached_before) = (can_reach_stairs(&mut world), find_reachable_tiles(&mut world));
        let mut rooms: Vec<_> = world.resource::<Level>().prefabs.iter().map(|prefab_state| prefab_state.instance.clone()).collect();
        for content in [edited_content.unwrap(), load_base()] {
            if is_live {
                world.reload_content(content).unwrap();
            } else {
                Save::parse(&Save::capture(&mut world).to_text(), content).unwrap().restore(&mut world);
            }
            prop_assert_eq!(check_invariants(&mut world), Ok(()));
            let (stairs, reached) = (can_reach_stairs(&mut world), find_reachable_tiles(&mut world));
            prop_assert!(stairs[0] >= stairs_before[0] && stairs[1] >= stairs_before[1], "{prefab_key}: {stairs_before:?} -> {stairs:?}");
            let (level, content) = (world.resource::<Level>(), world.resource::<Content>());
            rooms.extend(level.prefabs.iter().map(|prefab_state| prefab_state.instance.clone()));
            let is_outside_rooms = |position: GridPosition| rooms.iter().all(|room| room.get_tile(position).is_none());
            let disconnected_tile = reached_before.positions().find(|&position| reached_before[position] && !reached[position] && is_outside_rooms(position) && level.is_passable(content, position));
            prop_assert_eq!(disconnected_tile, None, "{}", prefab_key);
            // The update is idempotent: another save and load leaves the hash unchanged.
            let hash = world.capture_snapshot().compute_hash();
            Save::parse(&Save::capture(&mut world).to_text(), world.resource::<Content>().clone()).unwrap().restore(&mut world);
            prop_assert_eq!(world.capture_snapshot().compute_hash(), hash);
        }
    }
}

#[test]
fn more_rows_in_the_court_keep_the_hero_with_the_king_and_leave_a_way_down_once_the_gate_opens() {
    for (seed, (index, count)) in (0..30).zip([(7, 1), (0, 6), (3, 12)].into_iter().cycle()) {
        let mut drawing = get_drawing("court");
        insert_floor_rows(&mut drawing, index, count);
        let content = replace_drawing(&load_base(), "court", &drawing).unwrap();
        let mut world = start_on_level("city_2", seed);
        world.reload_content(content.clone()).unwrap();
        assert_eq!(can_reach_stairs(&mut world), [false; 2], "no stairs are reachable before the gate opens");
        let king_position = world.read_game(|reader| {
            reader.iter_actors_by_definition(reader.content.creatures.get("kelros").unwrap()).next().unwrap().position
        });
        assert!(find_reachable_tiles(&mut world)[king_position], "seed {seed}");
        world.resource_mut::<GameState>().flags.insert("court_talked".into());
        world.execute_command(DebugCommand::MarkPractice).unwrap();
        assert_eq!(can_reach_stairs(&mut world), [true; 2], "seed {seed}");
    }
}

#[test]
fn the_hero_can_travel_down_after_a_room_has_grown_over_the_corridor() {
    let mut drawing = get_drawing("goblin_stall");
    insert_floor_rows(&mut drawing, 3, 1);
    let mut game = TestGame::new_barbarian();
    game.world = start_on_level("mine_2", 6);
    game.run_commands("reveal");
    game.load_with_content(replace_drawing(&load_base(), "goblin_stall", &drawing).unwrap()).unwrap();
    // `PlayerKnowledge` must include the new corridor.
    let has_path = game.world.read_game(|reader| {
        let knowledge = deepwarden::analysis::PlayerKnowledge::new(reader);
        deepwarden::analysis::Pathfinder::default()
            .find_first_step(&knowledge, |position| {
                knowledge.get_stair_direction(position) == Some(StairDirection::Down)
            })
            .is_some()
    });
    assert!(has_path && can_reach_stairs(&mut game.world) == [true; 2]);
}

#[test]
fn levels_stay_connected_when_their_tiles_become_solid_or_are_removed() {
    let ids = ["grass", "water", "web", "ash"];
    let tiles = ids.map(|id| format!(r#"(id: "{id}", like: "{id}", solid: true), (id: "open_{id}", name: "{id}")"#));
    let mut files = vec![("tiles/x.ron".to_owned(), format!("[{}]", tiles.join(",")))];
    // Substitute passable tiles in the prefabs, which the loader would otherwise reject.
    for ((_, path), bytes) in load_base().sources.files.iter().filter(|(key, _)| key.1.starts_with("maps/")) {
        let replace =
            |text: String, id: &str| text.replace(&format!("tile: \"{id}\""), &format!("tile: \"open_{id}\""));
        files.push((path.clone(), ids.into_iter().fold(String::from_utf8(bytes.to_vec()).unwrap(), replace)));
    }
    let content = add_pack(&load_base(), &files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
    let mut tunnel_count = 0;
    for name in ["barbarian_9", "mage_9", "ranger_9"] {
        let mut world = load_save(name, content.clone());
        for depth in 1..=5 {
            world.execute_command(DebugCommand::GoToLevel(content.get_level_at_depth(depth).unwrap())).unwrap();
            check_invariants(&mut world).unwrap();
            assert_eq!(can_reach_stairs(&mut world), [true; 2], "{name}, depth {depth}");
            tunnel_count += world.resource::<Level>().tunnels.len();
        }
    }
    assert!(tunnel_count > 0);

    let custom_stairs_files = [
        ("tiles/x.ron", r#"[(id: "ladder", name: "ladder", leads: Down)]"#),
        ("levels/x.ron", r#"[(id: "mine_1", like: "mine_1", stairs_down: "ladder")]"#),
    ];
    let mut game = TestGame::with_pack(&custom_stairs_files, "@");
    game.run_commands("goto 1");
    game.load_with_content(add_pack(
        &TestGame::load_content(),
        &[("migrations.ron", r#"(removed: [("tiles", "ladder")])"#)],
    ))
    .unwrap();
    assert_eq!(can_reach_stairs(&mut game.world), [true; 2]);
}

#[test]
fn erasing_prefab_symbols_and_restoring_them_changes_nothing() {
    let legend = r#"legend: [(mark: 's', creature: "s"), (mark: 'c', item: "chain"), (mark: 'C', tile: "chest"), (mark: 't', trap: "t_trap")]"#;
    let drawing = "@cC.s.s ct+....";
    let mut game = TestGame::from_prefab(&[("maps/m.ron", &format_map_row(drawing, legend))]);
    game.run_commands("hurt 99 2; hurt 5 3; move e; take; give key; move e");
    let describe = |game: &mut TestGame| {
        let mut lines = game.world.read_game(|reader| {
            let (level, hero) = (reader.level, reader.get_hero());
            let actors = reader
                .iter_actors()
                .map(|actor| format!("{:?}", (actor.identity, actor.position, actor.get_health(), actor.ai.goal)));
            let objects = level.objects.iter().map(|object| format!("{:?}", (object.position, object.kind)));
            let traps = level
                .traps
                .iter()
                .map(|trap| format!("{:?}", (trap.position, trap.trap, trap.is_found, trap.is_triggered)));
            let tiles = level.tiles.positions().map(|position| format!("{:?}", (position, level.tiles[position])));
            let possessions = format!("{:?}", (hero.inventory, hero.stats.equipment));
            actors.chain(objects).chain(traps).chain(tiles).chain([possessions]).collect::<Vec<_>>()
        });
        lines.sort();
        (lines, game.run_commands("map"))
    };
    let before = describe(&mut game);
    game.apply_pack(&[("maps/m.ron", &format_map_row("@...... .......", legend))]);
    assert!(game.list_positions("s").is_empty());
    game.run_commands("wait");
    game.save_and_load();
    game.apply_pack(&[("maps/m.ron", &format_map_row(drawing, legend))]);
    assert_eq!(describe(&mut game), before);
}

#[test]
fn undoing_a_redraw_fills_its_tunnels_and_restores_the_corridors() {
    let mut drawing = get_drawing("goblin_stall");
    insert_floor_rows(&mut drawing, 3, 1);
    let mut world = start_on_level("mine_2", 6);
    let before = world.resource::<Level>().tiles.clone();
    world.reload_content(replace_drawing(&load_base(), "goblin_stall", &drawing).unwrap()).unwrap();
    assert!(!world.resource::<Level>().tunnels.is_empty());
    world.reload_content(load_base()).unwrap();
    assert!(before.positions().all(|position| before[position] == world.resource::<Level>().tiles[position]));
}
