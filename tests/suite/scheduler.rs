//! Action costs, speed, turn order and bump actions.

use std::assert_matches;

use deepwarden::{
    analysis::PlayerKnowledge,
    game::Game,
    grid::{Direction::*, GridPosition},
    simulation::{ActionError, GameEvent, Intent},
};

use crate::support::{TestGame, list_attacks};

#[test]
fn bumping_a_monster_attacks_it_without_moving_the_hero() {
    let mut game = TestGame::new(
        "#####
         #@r.#
         #####",
    );
    let events = game.run_intent(Intent::Move(East));

    let (attacker, target, _) = list_attacks(&events)[0];
    assert_eq!((attacker.id, target.id), (game.get_id('@'), game.get_id('r')));
    assert_eq!(game.get_position('@'), (1, 1));
}

#[test]
fn every_adjacent_enemy_attacks_even_if_asleep() {
    let mut game = TestGame::new("s@r");
    let attackers: Vec<_> =
        list_attacks(&game.run_intent(Intent::Move(East))).iter().map(|attack| attack.0.id).collect();
    assert_eq!(attackers, [game.get_id('@'), game.get_id('s'), game.get_id('r')]);
}

#[test]
fn rejected_action_costs_no_time_and_does_not_advance_the_rng() {
    let mut game = TestGame::new("#@.r");
    let before = game.get_hash();
    assert_matches!(game.try_intent(Intent::Move(West)), Err(ActionError::Blocked(_)));
    assert_eq!(game.try_intent(Intent::Move(North)), Err(ActionError::EdgeOfMap));
    assert_eq!(game.try_intent(Intent::Take), Err(ActionError::NothingToTake));
    assert_eq!(game.try_intent(Intent::UseStairs), Err(ActionError::NoStairs));
    assert_eq!(game.try_intent(Intent::Attack(GridPosition::new(3, 0))), Err(ActionError::OutOfRange(1)));
    assert_eq!(game.get_hash(), before);
}

#[test]
fn walking_into_a_door_opens_it_and_shows_what_is_behind() {
    let mut game = TestGame::new("@+.s");
    let can_see_enemy =
        |game: &mut TestGame| game.world.read_game(|reader| !PlayerKnowledge::new(reader).visible_actors.is_empty());
    assert!(!can_see_enemy(&mut game));
    let opened = GameEvent::Opened { actor: game.snapshot_actor('@'), tile: game.find_row("door") };
    assert_eq!(game.collect_events("move e"), [opened]);
    assert_eq!((game.get_position('@'), can_see_enemy(&mut game)), ((0, 0), true));
}

#[test]
fn speed_sets_how_often_a_creature_acts() {
    for (speed, expected) in [(5, 10), (10, 20), (14, 29), (20, 40), (0, 2)] {
        let row = format!(r#"[(id: "r", like: "r", damage: 0, stats: (speed: {speed}))]"#);
        let mut game = TestGame::with_pack(&[("enemies/x.ron", &row)], "@.");
        game.run_commands("spawn r 1 0");
        assert_eq!(list_attacks(&game.wait_turns(20)).len(), expected, "at speed {speed}");
    }
}

#[test]
fn attack_duration_is_weapon_cost_divided_by_speed() {
    let rows = [
        ("items/x.ron", r#"[(id: "slow", name: "slow", slot: "weapon", mods: (speed: 4), weapon: (cost: 140))]"#),
        ("enemies/x.ron", r#"[(id: "s", like: "s", stats: (max_hp: 1))]"#),
    ];
    let mut game = TestGame::with_pack(&rows, "@s");
    game.run_commands("give slow; equip slow");
    let start = game.get_tick();
    game.run_commands("move e");
    assert_eq!(game.get_tick() - start, 100);
    game.run_commands("move e");
    assert_eq!(game.get_tick() - start, 171);
}

#[test]
fn on_a_tie_the_hero_acts_first() {
    let mut game = TestGame::new("@.");
    game.run_commands("spawn r 1 0");
    for _ in 0..3 {
        let attackers: Vec<_> =
            list_attacks(&game.run_intent(Intent::Move(East))).iter().map(|attack| attack.0.id.0).collect();
        assert_eq!(attackers, [1, 2]);
    }
}

#[test]
fn debug_commands_take_no_time() {
    let mut game = TestGame::new("@..");
    game.run_commands("give chain; buff rage; hurt 3; heal; spawn r 1 0; goto 2");
    assert_eq!(game.get_tick(), 0);
}
