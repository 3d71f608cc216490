//! Auto-explore, travel and auto-attack: interruptions, item pickup and landmarks.

use std::assert_matches;

use deepwarden::{
    analysis::{Danger, Landmark, TravelGoal, TravelInterruption},
    content::{CreatureDefinition, Id, Tile},
    game::Game,
    grid::{Direction::East, GridPosition},
    simulation::{ActionError, ActorId, GroundObjectKind, Intent, ItemStack},
};

use crate::support::{TestGame, TravelResult};

const RANGED_ENEMIES: (&str, &str) =
    ("enemies/x.ron", r#"[(id: "a", like: "r", range: 6), (id: "c", like: "r", abilities: ["curse"])]"#);
const CURSE: (&str, &str) =
    ("abilities/x.ron", r#"[(id: "curse", name: "Curse", target: Enemy, checks: [Range(6)], results: [Damage(1)])]"#);

/// Returns the position and the id of each landmark, nearest first.
fn list_landmarks(game: &mut TestGame) -> Vec<((i32, i32), LandmarkId)> {
    game.query_knowledge(|knowledge| {
        let identify = |(position, landmark): (GridPosition, Landmark)| {
            let id = match landmark {
                Landmark::Npc(npc) => LandmarkId::Npc(npc.definition_id),
                Landmark::Loot(kind) => LandmarkId::Loot(kind),
                Landmark::Tile(_) => LandmarkId::Tile {
                    tile: knowledge.get_remembered_tiles()[position].unwrap(),
                    can_unlock: knowledge.can_unlock(position),
                },
            };
            ((position.x, position.y), id)
        };
        knowledge.list_landmarks().into_iter().map(identify).collect()
    })
}

/// A [`Landmark`] that can be compared.
#[derive(Debug, PartialEq)]
enum LandmarkId {
    Npc(Id<CreatureDefinition>),
    Loot(GroundObjectKind),
    Tile { tile: Id<Tile>, can_unlock: bool },
}

fn create_key_landmark(game: &TestGame) -> LandmarkId {
    LandmarkId::Loot(GroundObjectKind::Item(ItemStack { item: game.find_row("key"), count: 1 }))
}

#[test]
fn enemy_blocks_exploring_and_going_home_only_if_it_can_reach_or_damage_the_hero() {
    for (map, is_threat) in
        [("r=@", false), ("a=@", false), ("r:@", false), ("a:@", true), ("c=@", true), ("r.@", true)]
    {
        let create_game = || TestGame::with_pack(&[RANGED_ENEMIES, CURSE], &format!("{map}..........."));
        assert_eq!(create_game().try_commands("explore").is_err(), is_threat, "{map}");
        assert_eq!(
            create_game().try_intent(Intent::Recall).err(),
            is_threat.then_some(ActionError::EnemiesNearby),
            "{map}"
        );
    }
}

#[test]
fn exploring_stops_while_an_unseen_companion_fights() {
    let mut game = TestGame::new("...@..............................");
    game.run_commands("spawn inf 2 0; order 2 hold; travel 9 0; travel 14 0; spawn r 0 0");
    assert_eq!(
        game.run_travel(TravelGoal::Explore),
        TravelResult::before_first_step(TravelInterruption::Danger(Danger::CompanionFighting(ActorId(2))))
    );
    assert_eq!((game.list_positions("inf"), game.get_position('@')), (vec![(2, 0)], (14, 0)));
    game.run_commands("hurt 99 3; explore");
    assert!(game.get_position('@').0 > 20);
}

#[test]
fn travel_stops_when_a_companion_takes_damage() {
    let mut game = TestGame::new("..@..............");
    game.run_commands("spawn inf 1 0; buff poison 2");
    assert_eq!(
        game.run_travel(TravelGoal::Position(GridPosition::new(7, 0))),
        TravelResult::after_first_step(TravelInterruption::Danger(Danger::Damaged(ActorId(2))))
    );
    assert_eq!(game.get_position('@'), (3, 0));
}

#[test]
fn fight_attacks_or_closes_in_and_refuses_at_low_health() {
    let mut game = TestGame::new("@.s");
    game.run_commands("fight; fight");
    assert!(game.get_position('@') == (1, 0) && game.get_hp('s') < 20);
    game.run_commands("hurt 90");
    let hash = game.get_hash();
    assert_eq!(
        game.run_travel(TravelGoal::Fight),
        TravelResult::before_first_step(TravelInterruption::Danger(Danger::LowHealth))
    );
    assert_eq!(game.get_hash(), hash);
}

#[test]
fn travel_detours_around_a_remembered_fire() {
    let rows = [
        ("clouds/x.ron", r#"[(id: "coals", name: "coals", each_turn: [Damage(1)])]"#),
        ("abilities/x.ron", r#"[(id: "kindle", name: "Kindle", results: [Cloud("coals", 100)])]"#),
    ];
    let mut game = TestGame::with_pack(&rows, "@..... .####. .####. .####. .####. .####. ......");
    game.run_commands("reveal; learn kindle; travel 5 3; cast kindle; move n; travel 3 0");
    let tick = game.get_tick();
    game.run_commands("travel 5 5");
    // The hero sees the fire from the corner and must keep avoiding it after it leaves the field of view.
    assert!(game.get_position('@') == (5, 5) && game.get_tick() - tick < 2500, "{:?}", game.get_position('@'));
}

#[test]
fn exploring_stops_before_a_web_and_travel_enters_it_only_from_beside_it() {
    let mut game = TestGame::new("@...%..............");
    assert_eq!(
        game.run_travel(TravelGoal::Explore),
        TravelResult::after_first_step(TravelInterruption::Hazard(GridPosition::new(4, 0)))
    );
    assert!(game.try_commands("explore").is_err() && game.get_position('@') == (3, 0));
    game.run_commands("travel 6 0");
    assert_eq!(game.get_position('@'), (4, 0));
}

#[test]
fn exploring_reports_unopened_locks() {
    let mut game = TestGame::new("¤.@.±..");
    assert_eq!(game.run_travel(TravelGoal::Explore), TravelResult::before_first_step(TravelInterruption::Explored));
    let chest = LandmarkId::Tile { tile: game.find_row("chest"), can_unlock: false };
    assert!(list_landmarks(&mut game).contains(&((0, 0), chest)));
    game.run_commands("give key");
    assert_eq!(game.run_travel(TravelGoal::Explore), TravelResult::before_first_step(TravelInterruption::Explored));
    let door = LandmarkId::Tile { tile: game.find_row("locked_door"), can_unlock: true };
    assert!(list_landmarks(&mut game).contains(&((4, 0), door)));
}

#[test]
fn exploring_picks_up_only_usable_items_and_reports_a_full_inventory() {
    let rows = [
        ("classes/x.ron", r#"[(id: "tester", like: "tester", stats: (max_mana: 0))]"#),
        ("rules.ron", "(carry: (hero: 1))"),
        (
            "enemies/x.ron",
            r#"[(id: "a", like: "s", xp: 0, loot: [("potion_rage", 100), ("potion_mana", 100)]),
                              (id: "b", like: "s", xp: 0, loot: [("key", 100)])]"#,
        ),
    ];
    let mut game = TestGame::with_pack(&rows, "@.a.b.");
    game.run_commands("hurt 99 2; hurt 99 3");
    assert_eq!(
        game.run_travel(TravelGoal::Explore),
        TravelResult::after_first_step(TravelInterruption::InventoryFull(game.find_row("key")))
    );
    let item_keys = game.query_actor('@', |hero| {
        hero.inventory.stacks.iter().map(|stack| hero.stats.content.get_key(stack.item).to_owned()).collect::<Vec<_>>()
    });
    assert_eq!(item_keys, ["potion_rage"]);
    assert_eq!(game.run_travel(TravelGoal::Explore), TravelResult::before_first_step(TravelInterruption::Explored));
    assert_eq!(list_landmarks(&mut game)[0], (game.get_position('@'), create_key_landmark(&game)));
}

#[test]
fn places_lists_unseen_npcs_and_the_most_useful_object_on_a_tile() {
    let mut game = TestGame::new("@....s..............");
    game.run_commands(
        "give key; drop key; spawn keeper 1 0; hurt 99 2; spawn s 5 0; hurt 99 4; travel 7 0; travel 14 0",
    );
    game.world
        .read_game(|reader| assert!(!reader.field_of_view.is_visible(reader.iter_actors().nth(1).unwrap().position)));
    let landmarks = list_landmarks(&mut game);
    assert!(landmarks.iter().any(|(_, id)| *id == LandmarkId::Npc(game.find_row("keeper"))), "{landmarks:?}");
    assert!(
        !landmarks.iter().any(|(_, id)| matches!(id, LandmarkId::Loot(GroundObjectKind::Corpse(_)))),
        "{landmarks:?}"
    );
    game.run_commands("talk 3");
    assert!(game.world.read_game(|reader| reader.state.dialogue.is_some()));

    let mut game = TestGame::new("@.");
    game.run_commands("give key; drop key; move e; spawn s 0 0; hurt 99 2");
    assert_eq!(list_landmarks(&mut game), [((0, 0), create_key_landmark(&game))]);
}

#[test]
fn swapping_with_an_immobilized_companion_is_rejected() {
    let mut game = TestGame::new("@..");
    game.run_commands("spawn inf 1 0; buff snared 2");
    for intent in [Intent::Move(East), Intent::MoveOrSwap(East)] {
        assert_matches!(game.try_intent(intent), Err(ActionError::Immobilized(..)));
    }
    game.wait_turns(3);
    game.run_intent(Intent::Move(East));
    assert_eq!(game.list_positions("inf"), [(0, 0)]);
}

#[test]
fn exploring_stops_and_reports_the_reason() {
    let mut enemy_game = TestGame::new("@..s");
    let TravelResult { interruption, has_started } = enemy_game.run_travel(TravelGoal::Explore);
    assert_matches!(
        interruption,
        TravelInterruption::Danger(Danger::Threat { id, .. }) if id == enemy_game.get_id('s')
    );
    assert!(!has_started);

    let loot = [("enemies/x.ron", r#"[(id: "s", like: "s", loot: [("chain", 100)])]"#)];
    let mut item_game = TestGame::with_pack(&loot, "s=@..........");
    item_game.run_commands("hurt 99 2");
    assert_eq!(item_game.run_travel(TravelGoal::Explore), TravelResult::after_first_step(TravelInterruption::Explored));
    assert!(item_game.get_position('@').0 > 2);

    let mut distant_enemy_game = TestGame::new("@...........s");
    let TravelResult { interruption, has_started } = distant_enemy_game.run_travel(TravelGoal::Explore);
    assert_matches!(
        interruption,
        TravelInterruption::Danger(Danger::Threat { id, .. }) if id == distant_enemy_game.get_id('s')
    );
    assert!(has_started);
    assert_eq!(distant_enemy_game.get_position('@'), (5, 0));
}

#[test]
fn travel_to_an_unreachable_goal_terminates() {
    let mut immobilized_game =
        TestGame::with_pack(&[("effects/x.ron", r#"[(id: "root", like: "snared", turns: 1000000)]"#)], "@...");
    immobilized_game.run_commands("buff root");
    assert_eq!(
        immobilized_game.run_travel(TravelGoal::Position(GridPosition::new(3, 0))),
        TravelResult::after_first_step(TravelInterruption::Danger(Danger::MovementImpaired))
    );
    let mut teleport_game =
        TestGame::with_pack(&[("tiles/x.ron", r#"[(id: "water", like: "water", on_enter: [Teleport])]"#)], "@...~");
    assert_eq!(
        teleport_game.run_travel(TravelGoal::Position(GridPosition::new(4, 0))),
        TravelResult::after_first_step(TravelInterruption::NoProgress)
    );
}
