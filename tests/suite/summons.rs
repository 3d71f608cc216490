//! Summoned and raised creatures, and control effects.

use deepwarden::{
    content::TargetKind,
    game::Game,
    grid::GridPosition,
    simulation::{ActionError, DamageCause, Faction, GameEvent},
};

use crate::{
    abilities::{DUMMY_ENEMIES, count_actors},
    support::{HERO_ID, TestGame, assert_event, count_events, list_attacks},
};

const SUMMONERS: &[(&str, &str)] = &[
    ("abilities/y.ron", r#"[(id: "call", name: "Call", results: [Summon("r", 2)])]"#),
    ("enemies/x.ron", r#"[(id: "r", like: "r", damage: 0, gold: 5, loot: [("chain", 100)], abilities: ["call"])]"#),
];

fn count_visible_dismissals(events: &[GameEvent]) -> usize {
    count_events!(events, GameEvent::Died { actor, cause: DamageCause::Dismissal, .. } if actor.is_visible)
}

#[test]
fn recursive_summoning_is_bounded_and_summons_give_no_rewards_and_despawn_with_the_summoner() {
    let mut game = TestGame::with_pack(SUMMONERS, "@=..r... .=......");
    game.wait_turns(30);
    assert_eq!(count_actors(&mut game), 5);
    game.run_commands("hurt 99 3; hurt 99 4");
    assert_eq!(
        game.world.read_game(|reader| (reader.get_hero().stats.experience.xp, reader.level.objects.len())),
        (0, 0)
    );
    game.wait_turns(3);
    assert_eq!(count_visible_dismissals(&game.collect_events("hurt 99 2")), 3);
    assert_eq!((count_actors(&mut game), game.query_actor('@', |hero| hero.stats.experience.xp)), (1, 4));
}

#[test]
fn the_shaman_summons() {
    let mut game = TestGame::new_barbarian();
    let events = game.collect_events("spawn shaman 16 10; wait");
    assert_event!(events, GameEvent::Spawned { actor } if game.is_visible(actor, "rat"));
}

#[test]
fn raise_dead_consumes_a_corpse_and_the_summon_fights_follows_and_swaps() {
    let mut game = TestGame::with_pack(DUMMY_ENEMIES, "@a..............b");
    game.run_commands("give book_dead");
    assert_eq!(game.expect_cast_error("raise_dead", Some((1, 0))), ActionError::NoTarget(TargetKind::Corpse));
    game.run_commands("hurt 99 2; cast raise_dead 1 0; heal");
    game.wait_turns(8);
    assert_eq!(game.expect_cast_error("raise_dead", Some((1, 0))), ActionError::NoTarget(TargetKind::Corpse));
    let get_summon_x = |game: &mut TestGame| {
        game.world
            .read_game(|reader| reader.iter_actors().find(|actor| actor.faction == Faction::Ally).unwrap().position.x)
    };
    game.run_commands("move e");
    assert_eq!((game.get_position('@').0, get_summon_x(&mut game)), (1, 0));
    game.run_commands("move e; move e; move e; move e; wait; wait");
    assert_eq!(get_summon_x(&mut game), 3);
    game.run_commands("spawn a 1 0");
    assert!(list_attacks(&game.wait_turns(6)).iter().any(|attack| attack.0.faction == Faction::Ally));
}

#[test]
fn control_changes_faction_temporarily_and_bloodlust_targets_the_nearest_creature() {
    let mut game = TestGame::with_pack(
        &[
            ("enemies/x.ron", r#"[(id: "q", like: "r")]"#),
            ("effects/x.ron", r#"[(id: "control", like: "control", turns: 6)]"#),
        ],
        "@=.rq",
    );
    game.run_commands("wait; buff control 2");
    let (first, second) = (game.get_id('r'), game.get_id('q'));
    assert!(list_attacks(&game.wait_turns(3)).iter().any(|attack| (attack.0.id, attack.1.id) == (first, second)));
    game.wait_turns(3);
    assert!(
        game.query_actor('r', |actor| actor.faction) == Faction::Enemy && list_attacks(&game.wait_turns(3)).is_empty()
    );
    game.run_commands("buff bloodlust 3");
    assert!(
        list_attacks(&game.wait_turns(2)).iter().all(|attack| (attack.0.id, attack.1.id) == (second, first))
            && game.get_hp('r') < 20
    );
}

#[test]
fn confusion_randomizes_the_heros_move_direction() {
    let mut game = TestGame::with_pack(
        &[("rules.ron", "(tactics: (confusion_chance: 100))")],
        "aaa a@a aaa".replace('a', "s").as_str(),
    );
    game.run_commands("buff confusion");
    let attacked_positions: Vec<_> = (0..4)
        .map(|_| {
            list_attacks(&game.run_intent(deepwarden::simulation::Intent::Move(deepwarden::grid::Direction::East)))[0]
                .1
                .position
        })
        .collect();
    assert!(attacked_positions.iter().any(|&position| position != GridPosition::new(2, 1)), "{attacked_positions:?}");
}

#[test]
fn stun_blocks_actions_and_snare_blocks_only_movement() {
    let mut game = TestGame::new(".@r");
    let events = game.collect_events("buff stun; move e");
    assert_event!(
        events,
        GameEvent::Struggled { actor, effect } if actor.id == HERO_ID && effect == game.find_row("stun")
    );
    game.run_commands("wait; buff snared; move w");
    assert_eq!((game.get_position('@'), game.get_hp('r')), ((1, 0), 20));
    game.run_commands("buff stun 2");
    assert_eq!(
        list_attacks(&game.run_intent(deepwarden::simulation::Intent::Move(deepwarden::grid::Direction::East))).len(),
        1
    );
}

#[test]
fn summons_despawn_when_their_summoner_changes_faction() {
    let mut game = TestGame::with_pack(SUMMONERS, "@=..r... .=......");
    game.wait_turns(5);
    assert_eq!(count_visible_dismissals(&game.collect_events("buff control 2")), 3);
}
