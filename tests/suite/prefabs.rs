//! Prefabs, map events, and hot reload of both.

use std::assert_matches;

use deepwarden::{
    content::QuestStatus,
    game::Game,
    simulation::{GameEvent, GameState, GameStatus, GroundObjectKind, Intent},
};

use crate::{
    campaign::get_seized_error,
    support::{HERO_ID, TestGame, assert_event, assert_no_event, format_map_row, list_messages, load_base},
};

fn create_prefab_game(drawing: &str, fields: &str) -> TestGame {
    let mut game = TestGame::from_prefab(&[("maps/m.ron", &format_map_row(drawing, fields))]);
    game.world.take_events();
    game
}

#[test]
fn event_fires_once_unless_repeating_and_only_when_its_conditions_hold() {
    let mut game = create_prefab_game(
        "@ab",
        r#"legend: [(mark: 'a'), (mark: 'b')], events: [
        (id: "purse", on: Step, at: 'a', results: [GiveGold(5)]),
        (id: "toll", on: Step, at: (2, 0), repeats: true, checks: [Gold(2)], results: [Say("Clink.")])]"#,
    );
    let events = game.collect_events("move e; move e; wait; move w; move e; move w; move e");
    assert_matches!(events[0], GameEvent::GoldGained { actor, amount: 5 } if actor.id == HERO_ID);
    assert_eq!((events.len(), list_messages(&events), game.get_gold()), (3, vec!["Clink.", "Clink."], 1));
}

#[test]
fn last_dies_fires_only_for_the_last_member_of_a_group() {
    let mut game = create_prefab_game(
        "@...a:a",
        r#"legend: [(mark: 'a', creature: "s"), (mark: ':')], events: [(id: "x", on: LastDies, at: 'a', results: [Say("Quiet.")])]"#,
    );
    assert_no_event!(game.collect_events("hurt 99 2"), GameEvent::Message(_));
    assert_eq!(game.collect_events("hurt 99 3").last(), Some(&GameEvent::Message("Quiet.".into())));
}

#[test]
fn mutually_recursive_events_terminate() {
    let mut game = create_prefab_game(
        "@a.b",
        r#"legend: [(mark: 'a'), (mark: 'b')], events: [
        (id: "there", on: Step, at: 'a', repeats: true, results: [Bring('b')]),
        (id: "back", on: Step, at: 'b', repeats: true, results: [Bring('a'), GiveGold(1)])]"#,
    );
    game.run_commands("move e");
    assert!((1..=16).contains(&game.get_gold()));
}

#[test]
fn peaceful_npcs_follow_routines_and_all_turn_hostile_when_one_is_attacked() {
    let mut game = create_prefab_game(
        "@v..w ..... u...g",
        r#"legend: [(mark: 'v', creature: "r", peaceful: true, routine: [(7, 'v'), (8, 'w')]), (mark: 'w'),
        (mark: 'u', creature: "r", peaceful: true), (mark: 'g', creature: "s")]"#,
    );
    game.wait_turns(39);
    assert_eq!((game.list_positions("r"), game.get_hp('@')), (vec![(1, 0), (0, 2)], 100));
    game.wait_turns(6);
    assert_eq!(game.list_positions("r")[0], (4, 0));
    let events = game.collect_events("move s; attack 0 2");
    assert_event!(events, GameEvent::TurnedHostile { actor } if game.is_visible(actor, "r"));
    game.save_and_load();
    game.wait_turns(5);
    assert!(game.list_positions("r").iter().all(|&(x, _)| x <= 1) && game.get_hp('@') < 100);
}

#[test]
fn scripted_wall_displaces_the_occupant_of_its_tile() {
    let mut game = create_prefab_game(
        "@a.",
        r#"legend: [(mark: 'a')], events: [(id: "x", on: Step, at: 'a', results: [At('a', [Ground("t_wall")])])]"#,
    );
    assert_eq!(game.run_commands("move e; map"), ".#@");
}

const LEGEND: &str = r#"legend: [(mark: 's', creature: "s"), (mark: 'c', item: "chain"), (mark: 'e')]"#;

#[test]
fn prefab_edit_changes_only_the_edited_tiles() {
    let mut game = create_prefab_game("@+e.s .c#.s", LEGEND);
    game.run_commands("move e; hurt 99 2");
    game.apply_pack(&[("maps/m.ron", &format_map_row("@+e#.. ..c.s. ....s.", LEGEND))]);
    // The open door and the kill persist. The wall, the chain mail and the living sleeper have moved.
    assert_eq!(game.run_commands("map"), "@'.#%.\n..[.s.\n......");
    game.save_and_load();
    game.apply_pack(&[("maps/m.ron", &format_map_row("@+e#.. ....s. s...s.", LEGEND))]);
    assert_eq!(game.list_positions("s").len(), 2);
    assert!(game.list_seen_objects().iter().all(|(_, kind)| !matches!(kind, GroundObjectKind::Item(_))));
}

#[test]
fn prefab_edit_applies_to_an_inactive_level_on_return() {
    let mut game = TestGame::new("@");
    game.run_commands("goto 0; goto 1");
    let text = String::from_utf8(load_base().sources.files[&(0, "maps/village.ron".into())].to_vec()).unwrap();
    game.apply_pack(&[("maps/village.ron", &text.replacen("@.", "@$", 1))]);
    assert_event!(game.collect_events("goto 0; move e"), GameEvent::GoldGained { actor, .. } if actor.id == HERO_ID);
}

#[test]
fn an_edited_event_does_not_fire_again_and_a_new_one_does() {
    let format_events = |event_list: &str| format!("{LEGEND}, events: [{event_list}]");
    let mut game = create_prefab_game("@e", &format_events(r#"(id: "a", on: Step, at: 'e', results: [GiveGold(1)])"#));
    game.run_commands("move e; move w");
    let edited = format_events(
        r#"(id: "new", on: Step, at: 'e', results: [GiveGold(10)]), (id: "A", on: Near(1), at: 'e', results: [GiveGold(100)])"#,
    );
    game.apply_pack(&[("maps/m.ron", &format_map_row("@e", &edited))]);
    game.run_commands("move e");
    assert_eq!(game.get_gold(), 11);
}

#[test]
fn travel_effect_enters_a_side_level_whose_stairs_return_to_the_same_position() {
    let cellar =
        r#"[(id: "cellar", like: "mine_1", name: "Cellar", depth: None, danger: 3, rooms: [], above: "stage")]"#;
    let prefab_row = format_map_row(
        "@.e",
        r#"legend: [(mark: 'e')], events: [(id: "x", on: Step, at: 'e', results: [Travel("cellar")])]"#,
    );
    let mut game = TestGame::from_prefab(&[("maps/m.ron", &prefab_row), ("levels/x.ron", cellar)]);
    let events = game.collect_events("move e; move e");
    assert_event!(events, GameEvent::LevelEntered { level, .. } if level == game.find_row("cellar"));
    assert!(game.world.read_game(|reader| reader.iter_actors().count()) > 10);
    game.run_commands("stairs");
    assert_eq!(game.get_position('@'), (2, 0));
}

#[test]
fn a_gate_that_was_opened_is_open_wherever_it_is_moved_and_nobody_is_left_inside_a_wall() {
    let gate = r#"legend: [(mark: 'G', tile: "t_wall"), (mark: 'c', item: "chain")], events: [(id: "e", on: Enter, results: [At('G', [Ground])])]"#;
    let mut game = create_prefab_game("@G..c", gate);
    game.run_commands("move e; move e; move e");
    game.apply_pack(&[("maps/m.ron", &format_map_row("@cG##", gate))]);
    assert_eq!(game.run_commands("map"), ".[@##");
}

#[test]
fn revealed_tiles_still_count_as_unexplored_for_recovery() {
    let get_hp_after_exploring = |reveal: &str| {
        let mut game = TestGame::with_pack(
            &[("items/x.ron", r#"[(id: "chart", name: "chart", read: [Reveal])]"#)],
            "@............................",
        );
        game.run_commands(&format!("hurt 90; {reveal}"));
        while game.try_commands("explore").is_ok() {}
        game.get_hp('@')
    };
    assert!(
        get_hp_after_exploring("wait") > 40
            && get_hp_after_exploring("give chart; use chart") == get_hp_after_exploring("wait")
    );
}

#[test]
fn enter_event_does_not_one_shot_a_healthy_hero() {
    let trap = r#"[(id: "m", drawing: ["@"], events: [(id: "e", on: Enter, results: [Damage(900)])])]"#;
    let rows = [
        ("maps/m.ron", trap),
        ("levels/x.ron", r#"[(id: "cell", like: "stage", map: "m")]"#),
        ("items/x.ron", r#"[(id: "ticket", name: "ticket", read: [Travel("cell")])]"#),
    ];
    let mut game = TestGame::with_pack(&rows, "@");
    game.run_commands("give ticket; use ticket");
    assert_eq!(game.get_hp('@'), 1);
}

#[test]
fn event_effects_before_win_are_applied() {
    let mut game = create_prefab_game(
        "@.G",
        r#"legend: [(mark: 'G', tile: "t_wall")], events: [(id: "e", on: Step, at: (1, 0), results: [At('G', [Ground]), Win])]"#,
    );
    assert_event!(game.collect_events("move e"), GameEvent::Won);
    assert_eq!(game.run_commands("map"), ".@.");
}

#[test]
fn first_ending_is_final() {
    let rows = r#"[(id: "s", like: "s", on_death: (radius: 2, results: [Win, Damage(200)]))]"#;
    let mut game = TestGame::with_pack(&[("enemies/x.ron", rows)], "@s");
    game.run_commands("hurt 90; hurt 99 2");
    assert_eq!((game.world.resource::<GameState>().status, game.get_hp('@')), (GameStatus::Won, 10));
}

#[test]
fn a_quest_that_is_done_does_not_fail_but_one_that_failed_first_stays_failed() {
    let quest = r#"[(id: "q", name: "q", order: 0, stages: [
        (when: [Dead("r")], text: "Done.", state: Done), (when: [Dead("s")], text: "Failed.", state: Failed)])]"#;
    for (kills, expected) in
        [("hurt 99 2; hurt 99 3", QuestStatus::Done), ("hurt 99 3; hurt 99 2", QuestStatus::Failed)]
    {
        let mut game = TestGame::with_pack(&[("quests/x.ron", quest)], "@#rs");
        game.run_commands(kills);
        game.save_and_load();
        let state = game.world.read_game(|reader| {
            reader.build_journal().iter().find(|entry| reader.content.get_key(entry.0) == "q").unwrap().1.status
        });
        assert_eq!(state, expected);
    }
}

#[test]
fn local_flag_applies_only_on_the_level_of_its_prefab() {
    let mut game = TestGame::new_barbarian();
    game.world.resource_mut::<GameState>().is_gentle_mode = true;
    game.run_commands("goto 6; bye");
    assert_eq!(game.expect_error(Intent::Recall), get_seized_error(&game));
    game.apply_pack(&[("levels/x.ron", r#"[(id: "mine_1", like: "mine_1", enemies: 0, set_pieces: 0)]"#)]);
    game.run_commands("hurt 999; goto 1; home; goto 6");
    assert_eq!(game.expect_error(Intent::Recall), get_seized_error(&game));
}
