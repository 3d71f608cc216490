//! Companions: recruitment, orders, order rejection, trading and the yacht scenario.

use std::{assert_matches, collections::BTreeSet};

use deepwarden::{
    analysis::PlayerKnowledge,
    balance::bot::Bot,
    content::{BarkTrigger, Content, Stat},
    game::Game,
    grid::{Direction, GridPosition, create_rng_stream},
    simulation::{
        ActionError, Activation, ActorId, AiGoal, AiState, DamageCause, GameEvent, GameplayRng, GroundObject,
        GroundObjectKind, Intent, ItemStack, Level, Order, OrderRejection, Trade,
    },
};

use crate::support::{TestGame, assert_event, list_attacks, load_base, new_game, run_cli, step_bot};

/// Defines the map symbols `i`, `o`, `k`, `m` and `b` as Inf, Ora, Kom, Kram and Brog.
const PARTY_FILES: &[(&str, &str)] = &[
    (
        "people/x.ron",
        r#"[(id: "i", like: "inf", dialogue: None, never_strikes: ["o"], protects: ["o"]), (id: "o", like: "ora", dialogue: None), (id: "k", like: "kom", dialogue: None),
            (id: "m", like: "kram", stats: (max_hp: 26)), (id: "b", like: "brog", stats: (max_hp: 20), follows: ["m"])]"#,
    ),
    (
        "enemies/x.ron",
        r#"[(id: "g", like: "r", name: "giant", damage: 90, stats: (max_hp: 900)),
            (id: "x", like: "g", name: "butcher", mindless: false, stats: (strength: 4, courage: 30))]"#,
    ),
];

/// Creates a game in which every recruitable creature on `map` has joined the party.
pub fn create_party_game(map: &str) -> TestGame {
    let mut game = TestGame::with_pack(PARTY_FILES, map);
    for mut ai in game.world.query::<&mut AiState>().iter_mut(&mut game.world).filter(|ai| !ai.is_combatant()) {
        ai.goal = AiGoal::Follow;
        ai.order = Some(Order::Follow);
    }
    game
}

pub fn is_downed(game: &mut TestGame, symbol: char) -> bool {
    game.get_goal(symbol) == AiGoal::Downed
}

fn get_order(game: &mut TestGame, symbol: char) -> Option<Order> {
    game.query_actor(symbol, |actor| actor.ai.order)
}

#[test]
fn a_companion_waits_unharmed_joins_when_greeted_then_swaps_and_follows() {
    let mut game = TestGame::with_pack(PARTY_FILES, "@i....... ######### r........");
    assert_eq!(game.expect_error(Intent::Order(ActorId(2), Order::Hold)), ActionError::NotACompanion);
    let events = game.collect_events("move e");
    assert_matches!(events[0], GameEvent::Joined { actor } if game.is_visible(actor, "i"));
    assert_matches!(
        events[1],
        GameEvent::Barked { actor, trigger: BarkTrigger::Join, .. } if game.is_visible(actor, "i")
    );
    game.run_commands("move e");
    assert_eq!((game.get_position('@'), game.get_position('i')), ((1, 0), (0, 0)));
    game.run_commands("travel 8 0; wait");
    assert_eq!(game.get_position('i'), (6, 0));
}

#[test]
fn hold_retreat_attack_and_fetch_are_obeyed_and_cost_no_time() {
    let mut game = create_party_game("@i.....s");
    game.run_commands("order 2 hold");
    assert_eq!(game.get_tick(), 0);
    game.run_commands("spawn r 5 0; wait; wait");
    assert_eq!((game.get_position('i'), get_order(&mut game, 'i')), ((1, 0), Some(Order::Hold)));
    assert_matches!(game.get_goal('i'), AiGoal::Follow | AiGoal::Hunt { .. });

    let mut game = create_party_game("....... @i...r. .......");
    game.run_commands("order 2 retreat");
    assert!(list_attacks(&game.wait_turns(8)).iter().all(|attack| attack.0.id != game.get_id('i')));

    let mut game = create_party_game("@k....s");
    game.run_commands("order 2 attack 3");
    game.wait_turns(15);
    assert!(!game.is_alive('s'));
    assert_eq!((game.get_goal('k'), get_order(&mut game, 'k')), (AiGoal::Follow, Some(Order::Follow)));

    let mut game = create_party_game("@i....");
    game.run_commands("give chain; travel 5 0; drop chain; travel 0 0; order 2 fetch 5 0");
    game.wait_turns(12);
    assert_eq!(game.count_items("chain"), 1);
}

#[test]
fn each_rejected_order_reports_its_reason_in_advance_and_changes_nothing() {
    let (attack, fetch) = (Order::Attack(ActorId(3)), Order::Fetch(GridPosition::new(0, 0)));
    let ora = create_party_game("@").find_row("o");
    for (map, setup, symbol, order, expected) in [
        ("@io", "look", 'i', attack, OrderRejection::NeverAttacks(ora)),
        ("@ik", "look", 'i', attack, OrderRejection::Conscience),
        ("@i.s", "look", 'i', attack, OrderRejection::Conscience),
        ("..@o.g", "hurt 12 2", 'o', attack, OrderRejection::Afraid),
        ("@o.=r", "wait", 'o', Order::Hold, OrderRejection::Cowardice),
        ("@o", "give chain; drop chain", 'o', fetch, OrderRejection::Pride),
        ("@k.=r", "wait; buff rage 2", 'k', Order::Retreat, OrderRejection::Anger),
        ("@..i", "give flask_fire; give chain; drop chain; use flask_fire 1 0", 'i', fetch, OrderRejection::Hazard),
        ("@i", "hurt 99 2", 'i', Order::Follow, OrderRejection::Downed),
    ] {
        let mut game = create_party_game(map);
        game.run_commands(setup);
        let intent = Intent::Order(game.get_id(symbol), order);
        let error = ActionError::OrderRejected(game.find_row(&symbol.to_string()), expected);
        assert_eq!(game.expect_error(intent), error, "{map}");
        game.query_knowledge(|knowledge| {
            // An attack on a party member is not among the listed orders.
            let is_listed = knowledge.list_orders(&knowledge.list_companions()[0]).contains(&order);
            assert_eq!(is_listed, !["@io", "@ik"].contains(&map), "{map}");
            assert_eq!(knowledge.validate_intent(intent), Err(error), "{map}");
        });
    }
    let mut game = create_party_game("@oi");
    let accepted = GameEvent::OrderGiven { actor: game.snapshot_actor('o'), order: attack };
    assert_eq!(game.collect_events("order 2 attack 3"), [accepted]);
}

#[test]
fn inf_never_attacks_ora_even_under_control_effects() {
    for effect in ["bloodlust", "confusion", "control"] {
        let mut game = create_party_game("@#oi= ####r");
        for _ in 0..20 {
            game.run_commands(&format!("buff {effect} 3"));
            assert!(
                list_attacks(&game.wait_turns(1))
                    .iter()
                    .all(|attack| (attack.0.id, attack.1.id) != (game.get_id('i'), game.get_id('o')))
            );
        }
    }
}

#[test]
fn companion_avoids_a_much_stronger_enemy() {
    let mut game = create_party_game("@#..o.=g");
    game.run_commands("hurt 10 2");
    assert!(list_attacks(&game.wait_turns(4)).is_empty() && game.is_alive('o'));
    assert_matches!(game.get_goal('o'), AiGoal::Defend | AiGoal::Flee { .. });
}

#[test]
fn items_are_traded_and_equipped() {
    let mut game = create_party_game("@i...k");
    game.run_commands(
        "give chain; give leather; give potion_healing; outfit 2 leather; outfit 2 chain; hand 2 potion_healing",
    );
    assert_eq!((game.get_stat('i', Stat::Defense), game.query_actor('@', |hero| hero.inventory.stacks.len())), (6, 1));
    let bow = game.find_row("bow");
    assert_eq!(
        game.expect_error(Intent::Trade(ActorId(2), Trade::Take(bow))),
        ActionError::NotOwned(game.find_row("i"), bow)
    );
    let (actor, recipient) = (game.snapshot_actor('i'), game.snapshot_actor('@'));
    let stack = ItemStack { item: game.find_row("chain"), count: 1 };
    assert_eq!(
        game.collect_events("ask 2 chain").last(),
        Some(&GameEvent::ItemTransferred { actor, recipient, stack })
    );
    let events = game.collect_events("hurt 20 2; spawn r 4 0; wait");
    assert_event!(
        events,
        GameEvent::Activated { actor, activation: Activation::Use(item) }
            if game.is_visible(actor, "i") && item == game.find_row("potion_healing")
    );
}

#[test]
fn companions_avoid_fire_and_telegraphs_and_stop_at_chasm_edges() {
    let mut game = create_party_game("@..i.. ......");
    game.run_commands("give flask_fire; order 2 hold; use flask_fire 2 0; wait");
    let (x, y) = game.get_position('i');
    assert!(game.world.read_game(|reader| reader.level.get_cloud_at(GridPosition::new(x, y)).is_none()));

    let mut game = create_party_game("@#..... ##.i... ##.....");
    game.run_commands("order 2 hold; spawn golem 4 1");
    assert!(game.wait_turns(3).iter().all(|event| !matches!(event, GameEvent::Pushed { .. })));

    let mut game = create_party_game("@i:");
    game.run_commands("learn gust; give wand_wind; buff control 2; cast gust 1 0");
    assert!(game.is_alive('i'));
}

#[test]
fn level_transition_moves_all_companions_regardless_of_position() {
    let mut game = create_party_game("@#i#o#k");
    game.run_commands("order 2 hold; hurt 99 3; goto 3");
    game.world.read_game(|reader| {
        let knowledge = PlayerKnowledge::new(reader);
        assert!(
            knowledge.list_companions().len() == 3
                && knowledge
                    .list_companions()
                    .iter()
                    .all(|actor| actor.position.chebyshev_distance(knowledge.hero.position) <= 3)
        );
    });
}

/// Runs Inf and Ora against Kram and Brog, with a dagger on the floor. A wall keeps the hero out of the fight.
fn run_yacht_fight(seed: u64) -> (TestGame, Vec<GameEvent>) {
    let mut game = create_party_game(
        "##########
         @#.......#
         ##..i..m.#
         ##.o...b.#
         ##.......#
         ##########",
    );
    let dagger = game.world.resource::<Content>().items.find("dagger").unwrap();
    let object_kind = GroundObjectKind::Item(ItemStack { item: dagger, count: 1 });
    let object =
        GroundObject { position: GridPosition::new(3, 4), kind: object_kind, is_seen: true, is_visited: false };
    game.world.resource_mut::<Level>().objects.push(object);
    game.world.insert_resource(GameplayRng(create_rng_stream(seed, "yacht")));
    let mut events = Vec::new();
    while (game.is_alive('m') || game.is_alive('b'))
        && ['i', 'o'].iter().any(|&symbol| game.is_alive(symbol) && !is_downed(&mut game, symbol))
    {
        assert!(game.get_tick() < 20_000, "seed {seed}: the fight did not end within 20,000 ticks");
        events.extend(game.run_intent(Intent::Wait));
    }
    (game, events)
}

#[test]
fn yacht_fight_terminates_and_emits_the_expected_personality_events() {
    let mut observed_events = BTreeSet::new();
    for seed in 0..40 {
        let (game, events) = run_yacht_fight(seed);
        assert!(list_attacks(&events).iter().all(|attack| attack.0.faction != attack.1.faction));
        let is_companion = |id| [game.get_id('i'), game.get_id('o')].contains(&id);
        observed_events.extend(events.iter().filter_map(|event| match *event {
            GameEvent::Equipped { actor, .. } if is_companion(actor.id) => Some("a companion equips the dagger"),
            GameEvent::Wavered { actor } | GameEvent::Fled { actor } if actor.id == game.get_id('o') => {
                Some("Ora wavers or flees")
            }
            GameEvent::Downed { .. } => Some("a companion is downed"),
            GameEvent::Barked { .. } => Some("a creature barks"),
            GameEvent::Died { actor, .. } if is_companion(actor.id) => {
                panic!("seed {seed}: a companion died, but neither thief should kill a downed target")
            }
            GameEvent::Died { cause: DamageCause::Flight | DamageCause::Surrender, .. } => Some("a thief withdraws"),
            _ => None,
        }));
    }
    assert_eq!(observed_events.len(), 5, "{observed_events:?}");
}

#[test]
fn a_duel_takes_companions_and_counts_flights_and_surrenders() {
    let statistics = &run_cli(&["duel", "inf+sword+chain,kom+mace,ora", "kram,brog", "--fights", "300", "--json"], "")
        .parse_json()[0];
    assert!(
        statistics["wins"].as_u64() > Some(150)
            && statistics["flights"][1].as_u64() > Some(0)
            && statistics["surrenders"][1].as_u64() > Some(0),
        "{statistics}"
    );
}

#[test]
fn companions_join_in_bot_games_and_separation_is_bounded() {
    let mut max_party_size = 0;
    for seed in 0..12 {
        let (mut world, mut bot, mut separated_turn_count) =
            (new_game(&load_base(), "barbarian", seed), Bot::default(), 0);
        while step_bot(&mut world, &mut bot) {
            let (party_size, is_separated) = world.read_game(|reader| {
                let party = PlayerKnowledge::new(reader).list_companions();
                (
                    party.len(),
                    party.iter().any(|actor| {
                        actor.ai.is_combatant() && actor.position.chebyshev_distance(reader.get_hero().position) > 12
                    }),
                )
            });
            max_party_size = max_party_size.max(party_size);
            separated_turn_count = if is_separated { separated_turn_count + 1 } else { 0 };
            assert!(separated_turn_count < 100, "seed {seed}");
        }
    }
    assert_eq!(max_party_size, 3);
}

#[test]
fn nobody_blocks_a_retreat_down_a_corridor() {
    let mut game = create_party_game("ik@.r");
    game.run_intent(Intent::Move(Direction::West));
    game.run_intent(Intent::Move(Direction::West));
    assert_eq!(game.get_position('@'), (0, 0));
}

#[test]
fn companion_at_low_health_avoids_combat() {
    let mut game = create_party_game("....k.r. ........ ######## @.......");
    game.run_commands("hurt 30 2; order 2 follow");
    assert!(
        list_attacks(&game.wait_turns(3)).iter().all(|attack| attack.0.id != game.get_id('k'))
            && matches!(game.get_goal('k'), AiGoal::Flee { .. })
    );
}

#[test]
fn fetch_order_persists_while_the_hero_blocks_the_tile() {
    let mut game = create_party_game(".@i");
    game.run_commands("give chain; drop chain; order 2 fetch 1 0; wait; wait; move w; wait; wait");
    assert_eq!(game.count_items("chain"), 1);
}
