//! Fire, grass, webs, water, ice, gas, smoke, traps and locks.

use std::assert_matches;

use deepwarden::{
    analysis::PlayerKnowledge,
    game::Game,
    grid::{
        Direction::{East, West},
        GridPosition,
    },
    simulation::{ActionError, DamageCause, GameEvent, Intent, ItemStack},
};

use crate::support::{HERO_ID, TestGame, assert_event, assert_no_event};

/// Creates a game in which the hero has one spell per element. The enemies `a` and `b` are permanently snared.
fn create_elemental_game(map: &str) -> TestGame {
    let spells = r#"[(id: "ignite", name: "Ignite", target: Tile, results: [Damage(0, "fire")]),
        (id: "chill", like: "ignite", results: [Damage(0, "frost")]),
        (id: "shock", like: "ignite", results: [Damage(3, "lightning")]),
        (id: "gas", like: "ignite", results: [Cloud("gas", 9)]),
        (id: "smoke", like: "ignite", results: [Cloud("smoke", 3)]),
        (id: "flame", like: "ignite", results: [Cloud("fire", 5)]),
        (id: "nudge", like: "ignite", results: [Push(1)])]"#;
    let rows = [
        ("abilities/x.ron", spells),
        (
            "classes/x.ron",
            r#"[(id: "tester", like: "tester", abilities: ["ignite", "chill", "shock", "gas", "smoke", "flame", "nudge"])]"#,
        ),
        ("clouds/x.ron", r#"[(id: "fire", like: "fire", kindles: ("fire", 100))]"#),
        (
            "enemies/x.ron",
            r#"[(id: "a", like: "s", damage: 0, stats: (max_hp: 200), each_turn: [Effect("snared")]), (id: "b", like: "a"), (id: "f", like: "r", flies: true)]"#,
        ),
    ];
    let mut game = TestGame::with_pack(&rows, map);
    if map.contains('a') {
        game.wait_turns(1);
    }
    game
}

/// Formats map row 0 as tile ids. A tile with a cloud shows the uppercase cloud id instead.
fn format_first_row(game: &mut TestGame) -> String {
    game.world.read_game(|reader| {
        let row = reader.level.tiles.positions().filter(|position| position.y == 0).map(|position| {
            match reader.level.get_cloud_at(position) {
                Some(cloud_cell) => reader.content.get_key(cloud_cell.cloud).to_uppercase(),
                None => {
                    reader.content.get_key(reader.level.tiles[position]).replace("t_floor", ".").replace("t_wall", "#")
                }
            }
        });
        row.collect::<Vec<_>>().join(" ")
    })
}

#[test]
fn fire_spreads_through_grass_webs_and_doors_stops_at_water_and_burns_out() {
    let mut game = create_elemental_game(r#"@.""%+"~""#);
    game.run_commands("cast ignite 2 0");
    assert_eq!(format_first_row(&mut game), ". . FIRE FIRE web door grass water grass");
    game.wait_turns(20);
    assert_eq!(format_first_row(&mut game), ". . ash ash . ash ash water grass");
    assert!(game.world.read_game(|reader| reader.level.clouds.is_none()));
}

#[test]
fn fire_burns_enemies_and_the_hero_alike_and_water_puts_it_out() {
    let mut game = create_elemental_game("~@.a");
    game.run_commands("cast flame 3 0; cast flame 1 0");
    assert!(game.get_hp('a') < 200 && game.get_hp('@') < 100);
    let events = game.collect_events("move w");
    assert_event!(
        events,
        GameEvent::EffectEnded { actor, effect } if actor.id == HERO_ID && effect == game.find_row("burn")
    );
    game.run_commands("cast flame 0 0");
    assert!(!format_first_row(&mut game).starts_with("FIRE"));
}

#[test]
fn lightning_propagates_through_connected_water() {
    let mut game = create_elemental_game("@a~~.~b");
    game.run_commands("cast nudge 1 0; cast shock 3 0");
    assert_eq!((game.get_hp('a'), game.get_hp('b'), game.get_hp('@')), (197, 200, 100));
}

#[test]
fn water_freezes_ice_is_slick_and_fire_thaws_it() {
    let mut game = create_elemental_game("@a~~~..");
    game.run_commands("cast chill 2 0; cast chill 3 0; cast chill 4 0; cast nudge 1 0; cast ignite 2 0");
    assert_eq!((format_first_row(&mut game).as_str(), game.get_position('a')), (". . water ice ice . .", (5, 0)));
}

#[test]
fn gas_spreads_dissipates_and_is_blocked_by_doors() {
    let mut game = create_elemental_game("@.......a+b");
    game.run_commands("cast gas 7 0; wait; wait");
    assert_eq!(format_first_row(&mut game), ". . . . GAS GAS GAS GAS GAS door .");
    game.wait_turns(10);
    assert!(!format_first_row(&mut game).contains("GAS") && game.get_hp('a') < 200 && game.get_hp('b') == 200);
}

#[test]
fn gas_explodes() {
    let mut game = create_elemental_game("@......a");
    game.run_commands("cast gas 6 0; wait");
    let events = game.collect_events("cast ignite 4 0; wait; wait");
    assert_event!(
        events,
        GameEvent::Damaged { actor, cause: DamageCause::Cloud(cloud), .. }
            if actor.is_visible && cloud == game.find_row("gas")
    );
    assert!(!format_first_row(&mut game).contains("GAS"));
}

#[test]
fn grass_and_smoke_block_vision() {
    let can_see_enemy =
        |game: &mut TestGame| game.world.read_game(|reader| !PlayerKnowledge::new(reader).visible_actors.is_empty());
    assert!(!can_see_enemy(&mut create_elemental_game("@.\".a")));
    let mut game = create_elemental_game("@...a");
    game.run_commands("cast smoke 2 0");
    assert!(!can_see_enemy(&mut game));
    game.wait_turns(3);
    assert!(can_see_enemy(&mut game));
}

#[test]
fn web_snares_only_non_flying_creatures_and_pathfinding_avoids_it() {
    let mut game = create_elemental_game("@%.r");
    let snared = game.find_row("snared");
    let events = game.collect_events("wait; wait; wait");
    assert_event!(
        events,
        GameEvent::EffectStarted { actor, effect } if game.is_visible(actor, "r") && effect == snared
    );
    let events = create_elemental_game("@%.f").collect_events("wait; wait; wait");
    assert_no_event!(
        events,
        GameEvent::EffectStarted { effect, .. } | GameEvent::Immune { effect, .. } if effect == snared
    );
    let mut detour_game = create_elemental_game("@%. ...");
    assert_no_event!(
        detour_game.collect_events("travel 2 0"),
        GameEvent::EffectStarted { effect, .. } if effect == snared
    );
}

#[test]
fn chasm_blocks_walking_but_not_projectiles() {
    let mut game = create_elemental_game("@:r");
    assert_eq!(game.expect_error(Intent::Move(East)), ActionError::Blocked(game.find_row("chasm")));
    game.run_commands("wait; wait; give bow; equip bow; attack 2 0");
    assert!(game.get_position('r') == (2, 0) && game.get_hp('r') < 20);
}

#[test]
fn an_unfound_trap_is_hidden_from_paths_and_springs_once() {
    let mut game = TestGame::new("@^. ...");
    assert_eq!(game.run_commands("map; tile 1 0"), TestGame::new("@.. ...").run_commands("map; tile 1 0"));
    let events = game.collect_events("travel 1 0");
    let (actor, trap) = (game.snapshot_actor('@'), game.find_row("t_trap"));
    assert_eq!(
        events,
        [
            GameEvent::TrapTriggered { actor, trap },
            GameEvent::Damaged { actor, amount: 7, cause: DamageCause::Trap(trap) }
        ]
    );
    assert_eq!(game.collect_events("move e; move w; move w"), []);
    let known_traps: Vec<_> = game.query_knowledge(|knowledge| {
        knowledge.list_traps().map(|placed| (placed.position, placed.trap, placed.is_seen_triggered)).collect()
    });
    assert_eq!(known_traps, [(GridPosition::new(1, 0), trap, true)]);
}

#[test]
fn a_found_trap_gives_experience_once_and_is_safe_for_the_hero_but_not_for_enemies() {
    let rows = [
        ("classes/x.ron", r#"[(id: "tester", like: "tester", skills: (trap_search: 100))]"#),
        ("levels/x.ron", r#"[(id: "stage", like: "stage", danger: 10)]"#),
    ];
    let mut game = TestGame::with_pack(&rows, "@..^..");
    let pit = game.find_row("t_trap");
    assert_matches!(game.collect_events("move e")[0], GameEvent::TrapFound { trap, .. } if trap == pit);
    let xp = game.query_actor('@', |hero| hero.stats.experience.xp);
    game.run_commands("move e; move e; move w; move w; move w; move e");
    assert!(
        (10..=20).contains(&xp)
            && game.query_actor('@', |hero| hero.stats.experience.xp) == xp
            && game.get_hp('@') >= 100
    );
    let events = game.collect_events("spawn r 4 0; wait");
    assert_event!(events, GameEvent::TrapTriggered { actor, trap } if game.is_visible(actor, "r") && trap == pit);
}

#[test]
fn key_opens_a_lock_and_is_consumed() {
    let mut game = TestGame::new("¤@±");
    let (actor, tile, key) = (game.snapshot_actor('@'), game.find_row("locked_door"), game.find_row("key"));
    assert_eq!(game.expect_error(Intent::Move(East)), ActionError::Locked(tile, key));
    assert!(
        game.collect_events("give key; move e")
            .ends_with(&[GameEvent::Unlocked { actor, key }, GameEvent::Opened { actor, tile }])
    );
    assert_eq!(game.expect_error(Intent::Move(West)), ActionError::Locked(game.find_row("chest"), key));
}

#[test]
fn a_lock_can_be_picked_but_only_tried_once_and_a_chest_holds_treasure() {
    let create_lockpicking_game = |percent: i32| {
        let class = format!(r#"[(id: "tester", like: "tester", skills: (lockpicking: {percent}))]"#);
        TestGame::with_pack(
            &[
                ("classes/x.ron", &class),
                ("levels/x.ron", r#"[(id: "stage", like: "stage", danger: 0)]"#),
                ("items/x.ron", r#"[(id: "gem", name: "gem", depth: 0)]"#),
            ],
            "@¤",
        )
    };
    let mut game = create_lockpicking_game(100);
    let (actor, tile) = (game.snapshot_actor('@'), game.find_row("chest"));
    let opened = GameEvent::Opened { actor, tile };
    assert_eq!(
        game.collect_events("move e"),
        [GameEvent::LockPickAttempted { actor, succeeded: true }, opened.clone()]
    );
    let events = game.collect_events("move e");
    let stack = ItemStack { item: game.find_row("gem"), count: 1 };
    assert_eq!(events, vec![GameEvent::SteppedOnItem { actor: game.snapshot_actor('@'), stack }; 2]);
    let mut low_skill_game = create_lockpicking_game(1);
    assert_eq!(low_skill_game.collect_events("move e")[0], GameEvent::LockPickAttempted { actor, succeeded: false });
    assert_eq!(
        low_skill_game.expect_error(Intent::Move(East)),
        ActionError::Locked(tile, low_skill_game.find_row("key"))
    );
    assert_eq!(low_skill_game.collect_events("give key; move e").last(), Some(&opened));
}
