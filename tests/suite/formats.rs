//! Files written by past releases, which every later release must load losslessly. Never modify or delete a fixture.

use std::{collections::BTreeSet, fs};

use deepwarden::{
    analysis::PlayerKnowledge,
    balance::bot::Bot,
    content::{Content, Passability, Resolution, Row, Table},
    game::{self, Game, check_invariants},
    persistence::{DataDirectory, Playback, ReplayError, Save, Settings},
    simulation::{InactiveLevels, Intent},
};
use proptest::{prelude::*, sample::Index};
use serde_json::Value;

use crate::support::{add_pack, configure_cases, get_format_1_path, load_base, step_bot};

/// `(name, level_key, turn, hp, gold, inactive_level_count)` of each save fixture.
const SAVES: &[(&str, &str, u64, i32, i32, usize)] = &[
    ("first_words", "village", 45, 48, 40, 0),
    ("ambush", "mine_2", 616, 33, 99, 2),
    ("shopping", "village", 1854, 46, 180, 4),
    ("audience", "city_2", 2875, 73, 338, 6),
    ("warden", "hall", 4077, 74, 412, 9),
    ("barbarian_0", "village", 470, 36, 2, 1),
    ("barbarian_1", "mine_1", 141, 50, 66, 1),
    ("barbarian_2", "mine_2", 574, 57, 39, 2),
    ("barbarian_3", "caves_1", 987, 59, 114, 3),
    ("barbarian_4", "caves_2", 1479, 46, 76, 4),
    ("barbarian_5", "city_1", 2003, 42, 151, 5),
    ("barbarian_6", "city_2", 2551, 69, 100, 6),
    ("barbarian_7", "forge_1", 3103, 58, 187, 7),
    ("barbarian_8", "forge_2", 3755, 37, 237, 8),
    ("barbarian_9", "hall", 4082, 48, 284, 9),
    ("ranger_0", "village", 344, 41, 106, 1),
    ("ranger_1", "mine_1", 120, 31, 44, 1),
    ("ranger_2", "mine_2", 498, 44, 64, 2),
    ("ranger_3", "caves_1", 956, 49, 97, 3),
    ("ranger_4", "caves_2", 1382, 63, 137, 4),
    ("ranger_5", "city_1", 1767, 63, 209, 5),
    ("ranger_6", "city_2", 2150, 35, 85, 6),
    ("ranger_7", "forge_1", 2559, 58, 78, 7),
    ("ranger_8", "forge_2", 3349, 75, 124, 8),
    ("ranger_9", "hall", 3738, 66, 230, 9),
    ("mage_0", "village", 86, 31, 5, 0),
    ("mage_1", "mine_1", 166, 34, 22, 1),
    ("mage_2", "mine_2", 509, 43, 43, 2),
    ("mage_3", "caves_1", 961, 22, 28, 3),
    ("mage_4", "caves_2", 1367, 41, 76, 4),
    ("mage_5", "city_1", 1748, 38, 103, 5),
    ("mage_6", "city_2", 2347, 52, 120, 6),
    ("mage_7", "forge_1", 2898, 52, 213, 7),
    ("mage_8", "forge_2", 3385, 68, 197, 8),
    ("mage_9", "hall", 3689, 71, 211, 9),
];

fn read_save(name: &str) -> Value {
    fs::read_to_string(get_format_1_path(&format!("saves/{name}.json"))).unwrap().parse().unwrap()
}

/// Returns the JSON pointer of every scalar in `value`, prefixed with `path`.
fn list_leaf_pointers(value: &Value, path: String) -> Vec<String> {
    match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, child)| list_leaf_pointers(child, format!("{path}/{key}"))).collect()
        }
        Value::Array(items) => items
            .iter()
            .zip(0..)
            .flat_map(|(child, index)| list_leaf_pointers(child, format!("{path}/{index}")))
            .collect(),
        _ => vec![path],
    }
}

#[test]
fn saves_of_format_1_load_losslessly_and_are_playable() {
    assert_eq!(fs::read_dir(get_format_1_path("saves")).unwrap().count(), SAVES.len());
    for &(name, level_key, turn, hp, gold, inactive_level_count) in SAVES {
        let stored = read_save(name);
        let snapshot = Save::parse(&stored.to_string(), load_base()).unwrap().snapshot;
        // A migration that moves a field must update this comparison.
        let resaved: Value = Save::from(snapshot.clone()).to_text().parse().unwrap();
        for part in ["game", "hotbar"] {
            for leaf in list_leaf_pointers(&stored[part], format!("/{part}")) {
                assert_eq!(resaved.pointer(&leaf), stored.pointer(&leaf), "{name}{leaf}");
            }
        }

        let mut world = game::create_headless_world(load_base());
        world.restore_snapshot(snapshot);
        let actual = world.read_game(|reader| {
            (
                reader.content.get_key(reader.level.level_id).to_owned(),
                reader.state.get_turn(),
                reader.get_hero().get_health(),
                reader.get_hero().inventory.gold,
            )
        });
        assert_eq!(
            (actual, world.resource::<InactiveLevels>().0.len()),
            ((level_key.into(), turn, hp, gold), inactive_level_count)
        );
        let mut bot = Bot::default();
        for _ in 0..300 {
            step_bot(&mut world, &mut bot);
            check_invariants(&mut world).unwrap();
        }
    }
}

#[test]
fn data_directory_of_format_1_loads_completely() {
    let data_directory = DataDirectory::new(Some(get_format_1_path("")));
    let keys = [("north".into(), vec!["w".into(), "ArrowUp".into()])].into();
    let (is_enabled, packs) = (true, vec!["giants".into()]);
    let stored = Settings {
        scale: 120,
        zoom: -1,
        full_screen: is_enabled,
        reduced_motion: is_enabled,
        colour_blind: is_enabled,
        hints: !is_enabled,
        minimap: !is_enabled,
        gentle: is_enabled,
        keys,
        packs,
    };
    assert_eq!(data_directory.load_settings().unwrap(), stored);
    assert_eq!(
        data_directory.read_history().unwrap().iter().map(|run| (run.seed, run.is_victory)).collect::<Vec<_>>(),
        [(u64::MAX, false), (7, true)]
    );
    assert!(
        data_directory.read_discoveries().unwrap().contains("creature", "rat")
            && data_directory.list_saved_games().unwrap().iter().all(|save| save.summary.is_ok())
    );
}

#[test]
fn the_replay_of_format_1_plays_to_its_end_or_names_the_release_that_plays_it() {
    let (mut playback, start) = Playback::open(&get_format_1_path("replays/mage-3.jsonl")).unwrap();
    let mut world = game::create_headless_world(start.content.clone());
    world.restore_snapshot(start);
    loop {
        match playback.step(&mut world) {
            Ok(true) => {}
            Ok(false) => return assert_eq!(world.capture_snapshot().compute_hex_hash(), "cc851b488406228b"),
            Err(error @ ReplayError::Desync { .. }) => return assert!(error.to_string().contains("Deepwarden 0.1.0")),
            Err(error) => panic!("{error}"),
        }
    }
}

/// Returns the ids of `old` that a save can reference and that `new` neither defines nor migrates.
fn find_missing_ids(old: &Content, new: &Content) -> Vec<String> {
    fn find_in_table<T: Row>(old: &Table<T>, new: &Content) -> Vec<String> {
        old.keys()
            .filter(|id| new.resolve_row::<T>(id) == Resolution::Unknown)
            .map(|id| format!("{} {id}", T::TYPE_NAME))
            .collect()
    }
    macro_rules! find_in_tables {
        ($($table:ident),*) => { [$(find_in_table(&old.$table, new)),*].concat() };
    }
    let mut missing_ids = find_in_tables!(
        creatures,
        items,
        status_effects,
        slots,
        perks,
        skills,
        abilities,
        clouds,
        traps,
        tiles,
        levels,
        prefabs,
        dialogues,
        shops,
        quests
    );
    for (id, prefab) in old.prefabs.iter() {
        let Some(current) = new.resolve_row(old.get_key(id)).into_option() else { continue };
        let events = prefab.events.iter().filter(|event| new.resolve_event(current, &event.id) == Resolution::Unknown);
        missing_ids.extend(events.map(|event| format!("event {}/{}", old.get_key(id), event.id)));
    }
    for (id, dialogue) in old.dialogues.iter() {
        let Some(current) = new.resolve_row(old.get_key(id)).into_option() else { continue };
        let nodes = dialogue.nodes.iter().filter(|node| new.resolve_node(current, &node.id) == Resolution::Unknown);
        missing_ids.extend(nodes.map(|node| format!("node {}/{}", old.get_key(id), node.id)));
    }
    let flags = old.references.flags.iter().filter(|flag| new.resolve_flag(flag) == Resolution::Unknown);
    missing_ids.extend(flags.map(|flag| format!("flag {flag}")));
    missing_ids
}

/// Reads the content from the replay fixture, which embeds the whole base pack of its release.
fn load_format_1_content() -> Content {
    Playback::open(&get_format_1_path("replays/mage-3.jsonl")).unwrap().1.content
}

#[test]
fn no_released_base_id_is_removed_without_a_migration() {
    let released = load_format_1_content();
    assert_eq!(find_missing_ids(&released, &load_base()), [""; 0], "add these ids to assets/migrations.ron");

    let court = str::from_utf8(&released.sources.files[&(0, "maps/city.ron".into())])
        .unwrap()
        .replace("\"pardon\"", "\"mercy\"");
    let edits = [("maps/city.ron", &*court), ("enemies/x.ron", r#"[(id: "bat", remove: true)]"#)];
    assert_eq!(find_missing_ids(&released, &add_pack(&released, &edits)), ["creature bat", "event court/pardon"]);
}

/// Format 1 saves do not store tile passability, so loading assumes that of the current base pack.
#[test]
fn no_base_tile_of_format_1_has_become_less_passable() {
    let (released, current) = (load_format_1_content(), load_base());
    for (id, tile) in released.tiles.iter() {
        let current_tile = current.resolve_row::<deepwarden::content::Tile>(released.get_key(id)).into_option();
        assert!(
            current_tile.map_or(Passability::Passable, |current_tile| current[current_tile].get_passability())
                >= tile.get_passability(),
            "{}",
            released.get_key(id)
        );
    }
}

/// Seeds, saves and replays all depend on these values, which `rand` may change in a minor release.
#[test]
fn the_random_streams_are_those_of_format_1() {
    use deepwarden::grid::{Dice, create_rng_stream, roll_chance};
    use rand::{
        RngExt,
        seq::{IndexedRandom, IteratorRandom, SliceRandom},
    };
    let rng = &mut create_rng_stream(1, "play");
    let mut shuffled: Vec<u8> = (0..8).collect();
    shuffled.shuffle(rng);
    let samples = (
        "5d20".parse::<Dice>().unwrap().roll(rng),
        rng.random_range(0..10_000),
        (0..64).fold(0_u64, |bits, _| bits << 1 | u64::from(roll_chance(rng, 50))),
        (rng.random::<[u8; 8]>(), rng.random::<bool>(), rng.random_ratio(1, 2)),
        (*(0..1000).collect::<Vec<_>>().choose(rng).unwrap(), (0..1000).choose(rng).unwrap()),
    );
    assert_eq!(
        format!("{shuffled:?} {samples:?} {}", serde_json::json!(rng)),
        concat!(
            "[2, 5, 6, 1, 4, 0, 7, 3] (50, 9066, 14999524255742051943, ([179, 130, 224, 255, 3, 28, 22, 127], false, false), ",
            r#"(148, 585)) {"s":[5999768425021672149,8454808304396308965,16745285042936553967,7477773287410026542]}"#
        )
    );
}

proptest! {
    #![proptest_config(configure_cases(300))]

    /// Most leaves of a save are grid cells, so this samples a field first and then one occurrence of that field.
    #[test]
    fn campaign_save_with_any_value_changed_is_rejected_or_playable(save: Index, field: Index, pointer_index: Index, value: Index) {
        let mut stored = read_save(save.get(SAVES).0);
        let (pointers, strip_indices) = (list_leaf_pointers(&stored["game"], "/game".into()), |leaf: &String| leaf.replace(|character: char| character.is_ascii_digit(), ""));
        let patterns: Vec<_> = pointers.iter().map(strip_indices).collect::<BTreeSet<_>>().into_iter().collect();
        let matching_pointers: Vec<_> = pointers.iter().filter(|leaf| strip_indices(leaf) == *field.get(&patterns)).collect();
        let values: [Value; 9] = [0.into(), (-1).into(), 1.into(), 240.into(), i32::MAX.into(), i32::MIN.into(), true.into(), "village".into(), Value::Null];
        *stored.pointer_mut(matching_pointers[pointer_index.index(matching_pointers.len())]).unwrap() = value.get(&values).clone();
        if let Ok(Save { snapshot, .. }) = Save::parse(&stored.to_string(), load_base()) {
            let (mut world, mut bot) = (game::create_headless_world(load_base()), Bot::default());
            world.restore_snapshot(snapshot);
            for intent in [Intent::Recall; 2] {
                for _ in 0..10 {
                    let bot_intent = world.read_game(|reader| bot.choose_intent(&PlayerKnowledge::new(reader)));
                    if let Some(bot_intent) = bot_intent {
                        world.execute_command(bot_intent).ok();
                    }
                }
                world.execute_command(intent).ok();
            }
            prop_assert_eq!(check_invariants(&mut world), Ok(()));
        }
    }
}
