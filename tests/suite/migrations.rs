//! Loading saves with content in which ids were renamed or removed.

use deepwarden::{
    balance::bot::Bot,
    content::Content,
    game::{self, Game, check_invariants},
    persistence::Save,
    simulation::GameState,
};
use serde_json::Value;

use crate::support::{TestGame, add_pack, get_format_1_path, load_base, step_bot, try_add_pack};

fn read_base_file(path: &str) -> String {
    String::from_utf8(load_base().sources.files[&(0, path.into())].to_vec()).unwrap()
}

fn load_fixture(name: &str, content: &Content) -> Result<bevy::prelude::World, String> {
    let mut world = game::create_headless_world(content.clone());
    Save::load(&get_format_1_path(&format!("saves/{name}.json")), content.clone())
        .map_err(|error| error.reason)?
        .restore(&mut world);
    check_invariants(&mut world).unwrap();
    Ok(world)
}

#[test]
fn kill_records_and_corpses_of_a_removed_row_need_no_migration() {
    let rows = [("enemies/x.ron", r#"[(id: "q", like: "s")]"#)];
    let mut game = TestGame::with_pack(&rows, "@.q.q");
    game.run_commands("hurt 99 2");
    assert!(game.load_with_content(TestGame::load_content()).unwrap_err().contains("the creature `q`"));
    game.run_commands("hurt 99 3");
    game.load_with_content(TestGame::load_content()).unwrap();
    assert_eq!((game.run_commands("map"), game.world.resource::<GameState>().kill_count), ("@....".into(), 2));
}

#[test]
fn a_row_in_use_is_dropped_or_renamed_only_by_a_migration() {
    let rows = [
        ("enemies/x.ron", r#"[(id: "q", like: "s")]"#),
        ("items/x.ron", r#"[(id: "relic", like: "chain")]"#),
        ("effects/x.ron", r#"[(id: "glow", like: "rage")]"#),
        ("abilities/x.ron", r#"[(id: "zap", like: "blink")]"#),
    ];
    let create_game = || {
        let mut game = TestGame::with_pack(&rows, "@#qq#s");
        game.run_commands("hurt 99 2; hurt 99 4; give relic; give relic; give relic; give chain; equip relic; drop relic; buff glow; buff rage; learn zap");
        game
    };
    let migrate = |text: &str| add_pack(&TestGame::load_content(), &[("migrations.ron", text)]);

    let mut game = create_game();
    let partial = migrate(r#"(removed: [("enemies", "q"), ("effects", "glow"), ("abilities", "zap")])"#);
    assert!(game.load_with_content(partial).unwrap_err().contains("the item `relic`"));
    game.load_with_content(migrate(
        r#"(removed: [("enemies", "q"), ("items", "relic"), ("effects", "glow"), ("abilities", "zap")])"#,
    ))
    .unwrap();
    let count_all = |hero: &deepwarden::simulation::Actor| {
        (
            hero.inventory.stacks.iter().map(|stack| stack.count).collect::<Vec<_>>(),
            hero.stats.equipment.0.len(),
            hero.stats.effects.0.len(),
            hero.ability_state.learned.len(),
        )
    };
    assert_eq!(
        (game.query_actor('@', count_all), game.world.read_game(|reader| reader.iter_actors().count())),
        ((vec![1], 0, 1, 0), 1)
    );

    let mut game = create_game();
    let renames = r#"(renamed: [("enemies", "q", "gone"), ("enemies", "gone", "s"), ("items", "relic", "chain"),
                                ("effects", "glow", "rage"), ("abilities", "zap", "blink")])"#;
    game.world.reload_content(migrate(renames)).unwrap();
    assert_eq!((game.query_actor('@', count_all), game.list_positions("s")), ((vec![2], 1, 1, 1), vec![(3, 0)]));
    assert_eq!(
        game.world.read_game(|reader| reader.state.get_record(reader.content.creatures.get("s").unwrap()).killed_count),
        2
    );
}

#[test]
fn a_renamed_event_or_flag_keeps_its_state() {
    let format_prefab = |event: &str, flag: &str| {
        format!(
            r#"[(id: "m", drawing: ["@."], events: [(id: "{event}", on: When, results: [GiveGold(1)]),
            (id: "toll", on: Step, at: (1, 0), repeats: true, checks: [NoFlag("{flag}")], results: [SetFlag("{flag}"), GiveGold(10)])])]"#
        )
    };
    for (migrations, expected_gold) in [
        ("()", 22),
        (r#"(renamed: [("events", "pardon", "mercy"), ("flags", "paid", "settled")])"#, 11),
        (r#"(renamed: [("events", "m/pardon", "m/mercy")], removed: [("flags", "paid")])"#, 21),
    ] {
        let mut game = TestGame::from_prefab(&[("maps/m.ron", &format_prefab("pardon", "paid"))]);
        game.run_commands("move e; move w");
        game.load_with_content(add_pack(
            game.world.resource(),
            &[("maps/m.ron", &format_prefab("mercy", "settled")), ("migrations.ron", migrations)],
        ))
        .unwrap();
        game.run_commands("move e");
        assert_eq!(game.get_gold(), expected_gold, "{migrations}");
    }
}

/// For each table, renames several ids throughout the base pack and adds the matching migrations.
#[test]
fn a_campaign_save_is_the_same_game_after_any_table_is_renamed() {
    let (content, name) = (load_base(), "barbarian_8");
    let summarize = |world: &mut bevy::prelude::World| {
        let mut save: Value = Save::capture(world).to_text().replace("zz_", "").parse().unwrap();
        save["game"]["run"]["flags"].as_array_mut().unwrap().sort_by_key(Value::to_string);
        world.read_game(|reader| {
            (
                reader.build_journal().len(),
                reader.get_conversation().is_some(),
                reader.get_hero().get_max_hp(),
                reader.get_hero().inventory.stacks.len(),
                save["game"]["run"].clone(),
            )
        })
    };
    let expected = summarize(&mut load_fixture(name, &content).unwrap());
    for (table, ids) in [
        ("items", vec!["axe", "wand_acid", "potion_healing", "chain"]),
        ("people", vec!["kelros", "keeper"]),
        ("tiles", vec!["open_door", "court_gate"]),
        ("levels", vec!["mine_1", "forge_2"]),
        ("flags", vec!["briefed", "court_free"]),
        ("quests", vec!["post"]),
    ] {
        let mut sources = content.sources.clone();
        for (key, bytes) in sources.files.iter_mut().filter(|(key, _)| key.1.ends_with(".ron")) {
            let rename = |text: String, id: &&str| text.replace(&format!("\"{id}\""), &format!("\"zz_{id}\""));
            *bytes = ids.iter().fold(read_base_file(&key.1), rename).into_bytes().into();
        }
        let mut entries: Vec<_> = ids.iter().map(|id| format!(r#"("{table}", "{id}", "zz_{id}")"#)).collect();
        // Some dialogues share the id of their speaker.
        entries.extend(
            ids.iter()
                .filter(|id| content.dialogues.get(id).is_some())
                .map(|id| format!(r#"("dialogue", "{id}", "zz_{id}")"#)),
        );
        let renamed = Content::load(
            sources.with_pack("pack", &[("migrations.ron", &format!("(renamed: [{}])", entries.join(",")))]),
        )
        .unwrap();
        let (mut world, mut bot) = (load_fixture(name, &renamed).unwrap(), Bot::default());
        assert_eq!(summarize(&mut world), expected, "{table}");
        for _ in 0..50 {
            step_bot(&mut world, &mut bot);
            check_invariants(&mut world).unwrap();
        }
    }
}

#[test]
fn every_late_save_opens_when_an_enemy_is_removed_with_a_migration() {
    let content = add_pack(
        &load_base(),
        &[
            ("enemies/x.ron", r#"[(id: "bat", remove: true)]"#),
            ("migrations.ron", r#"(removed: [("enemies", "bat")])"#),
        ],
    );
    for name in ["barbarian_9", "mage_9", "ranger_9", "mage_1", "warden"] {
        let mut world = load_fixture(name, &content).unwrap();
        let count_creatures = |world: &mut bevy::prelude::World| {
            world
                .execute_command(game::DebugCommand::GoToLevel(
                    world.resource::<Content>().get_level_at_depth(1).unwrap(),
                ))
                .unwrap();
            world.read_game(|reader| {
                reader.iter_actors().filter(|actor| reader.content.get_key(actor.definition_id) != "bat").count()
            })
        };
        assert_eq!(
            count_creatures(&mut world),
            count_creatures(&mut load_fixture(name, &load_base()).unwrap()),
            "{name}"
        );
    }
}

#[test]
fn check_locates_an_invalid_migration_and_a_pack_may_reuse_a_removed_id() {
    for (text, expected) in [
        ("(renamed: [\n(\"enemys\", \"a\", \"rat\")])", "did you mean `enemies`"),
        ("(renamed: [\n(\"enemies\", \"a\", \"ratt\")])", "did you mean `rat`"),
        ("(renamed: [\n(\"events\", \"court/a\", \"pardonn\")])", "did you mean `pardon`"),
        ("(renamed: [\n(\"enemies\", \"a\")])", "element of `renamed` must be of the form"),
        ("(removed: [\n\"bat\"])", "element of `removed` must be of the form"),
        ("(\nremove: [])", "did you mean `removed`"),
    ] {
        let diagnostics = try_add_pack(&load_base(), &[("migrations.ron", text)]).err().expect(text);
        assert!(diagnostics.0[0].location.line == 2 && diagnostics.0[0].message.contains(expected), "{diagnostics}");
    }
    let mut game = TestGame::new("@#s");
    game.apply_pack(&[("migrations.ron", r#"(removed: [("enemies", "s")])"#)]);
    assert!(game.is_alive('s'));
}
