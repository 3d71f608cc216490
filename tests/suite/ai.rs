//! Idle behaviours, detection, pursuit and target loss.

use std::{assert_matches, collections::BTreeSet};

use deepwarden::simulation::{AiGoal, GameEvent};

use crate::support::{TestGame, list_attacks};

#[test]
fn sleeper_does_not_move_until_it_wakes() {
    let mut game = TestGame::new("@...s");
    game.wait_turns(20);
    assert_eq!((game.get_position('s'), game.get_goal('s')), ((4, 0), AiGoal::Sleep));

    let mut waking_game = TestGame::with_pack(&[("rules.ron", "(senses: (wake_chance: 100))")], "r#@...s");
    let events = waking_game.collect_events("wait");
    assert_matches!(events[..], [GameEvent::Alerted { actor }] if waking_game.is_visible(actor, "s"));
    waking_game.wait_turns(4);
    assert_eq!(waking_game.get_position('s'), (3, 0));
}

#[test]
fn sleeper_outside_the_field_of_view_does_not_wake() {
    let mut game = TestGame::with_pack(&[("rules.ron", "(senses: (wake_chance: 100))")], "@#s");
    game.wait_turns(10);
    assert_eq!(game.get_goal('s'), AiGoal::Sleep);
}

#[test]
fn a_guard_stays_at_its_post_and_a_wanderer_does_not() {
    let mut game = TestGame::new(
        "@#r.#.....
         ##..#..w..
         ##..#.....",
    );
    let mut visited_positions = BTreeSet::new();
    for _ in 0..40 {
        game.wait_turns(1);
        visited_positions.insert(game.get_position('w'));
    }
    assert!(visited_positions.len() > 6);
    assert_eq!(game.get_position('r'), (2, 0));
}

#[test]
fn noticing_takes_an_action_and_then_it_hunts() {
    let mut game = TestGame::new("@...r");
    let events = game.collect_events("wait");
    assert_matches!(events[..], [GameEvent::Alerted { actor }] if game.is_visible(actor, "r"));
    assert_eq!(game.get_position('r'), (4, 0));
    assert_eq!(list_attacks(&game.wait_turns(4)).len(), 1);
}

#[test]
fn hunter_paths_around_obstacles() {
    let mut game = TestGame::new(
        "@=r
         .=.
         .=.
         .+.",
    );
    assert!(!list_attacks(&game.wait_turns(9)).is_empty());
}

#[test]
fn group_surrounds_its_enemy() {
    let mut game = TestGame::new(
        ".......
         .@..rrr
         .......",
    );
    game.wait_turns(8);
    assert_eq!(list_attacks(&game.wait_turns(1)).len(), 3);
}

#[test]
fn hunter_goes_to_the_last_seen_position_then_returns_to_its_post() {
    let rows = [("classes/x.ron", r#"[(id: "tester", like: "tester", stats: (speed: 200))]"#)];
    let mut game = TestGame::with_pack(
        &rows,
        "r...@##########
         ####.##########
         ####.##########
         ####...........
         ##############.
         ##############.",
    );
    game.run_commands("wait; move s; move s");
    game.run_commands(&format!("move se; {} move se; move s", "move e;".repeat(8)));
    assert_matches!(game.get_goal('r'), AiGoal::Hunt { .. });

    let mut max_x = 0;
    while matches!(game.get_goal('r'), AiGoal::Hunt { .. }) {
        game.wait_turns(1);
        max_x = max_x.max(game.get_position('r').0);
    }
    assert_eq!(max_x, 4);
    game.wait_turns(200);
    assert_eq!((game.get_position('r'), game.get_goal('r')), ((0, 0), AiGoal::Guard));
}

#[test]
fn attack_alerts_nearby_enemies_but_not_through_walls() {
    let rows = [("enemies/x.ron", r#"[(id: "a", like: "s"), (id: "b", like: "s")]"#)];
    let mut game = TestGame::with_pack(&rows, "a#@r.s.....b");
    game.run_commands("move e");
    let goals = ['a', 's', 'b'].map(|symbol| game.get_goal(symbol));
    assert_matches!(goals, [AiGoal::Sleep, AiGoal::Hunt { .. }, AiGoal::Sleep]);
}

#[test]
fn ranged_enemy_attacks_from_its_range() {
    let mut game = TestGame::with_pack(&[("enemies/x.ron", r#"[(id: "r", like: "r", range: 3)]"#)], "@....r");
    assert_eq!(list_attacks(&game.wait_turns(5)).len(), 2);
    assert_eq!(game.get_position('r'), (3, 0));
}
