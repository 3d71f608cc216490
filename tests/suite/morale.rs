//! Personality stats, morale assessment, combat habits and the combat forecast.

use std::assert_matches;

use deepwarden::{
    analysis::PlayerKnowledge,
    content::Stat::{self, *},
    game::Game,
    simulation::{
        ActionError, ActorId, AiGoal, DamageCause, GameEvent, MoraleAssessment, MoraleFactor, Stance, StatLayers,
    },
};

use crate::support::{HERO_ID, TestGame, assert_event, list_attacks, load_base};

/// Creates a game in which `t` is subject to morale and has `fields`. The base nerve is 4, and the morale factors are
/// 0 (except `leader_dead`) unless `weights` sets them.
pub fn create_morale_game(fields: &str, weights: &str, map: &str) -> TestGame {
    let enemies = format!(
        r#"[(id: "t", like: "mortal", {fields}), (id: "u", like: "t"), (id: "l", like: "r", name: "leader", damage: 0),
            (id: "mortal", like: "r", name: "thug", mindless: false, damage: 0, gold: 9, stats: (max_hp: 100))]"#
    );
    let neutral_rules = "(morale: (nerve: 4, per_head: 0, vigour: 0, weapons: 0, wounds: 0, leader_near: 0, leader_dead: 20, courage: 0, anger: 0,
        strength: 0, resolve: 0, pride: 0, cowardice: 0, flees_below: -3, surrenders_below: -6, flight_turns: 4, calm_turns: 5))";
    let content = crate::support::add_pack(
        &TestGame::load_content(),
        &[("rules.ron", neutral_rules), ("enemies/x.ron", &enemies)],
    );
    TestGame::with_content(crate::support::add_pack(&content, &[("rules.ron", &format!("(morale: ({weights}))"))]), map)
}

fn assess_morale(game: &mut TestGame, id: ActorId) -> Option<MoraleAssessment> {
    game.query_knowledge(|knowledge| knowledge.assess_morale(&knowledge.find_actor(id).unwrap()))
}

/// Returns the stance of the actor for `symbol`, and the factors other than the base nerve that have points.
fn get_assessment(game: &mut TestGame, symbol: char) -> Option<(Stance, Vec<(MoraleFactor, i32)>)> {
    let MoraleAssessment { stance, factors, .. } = assess_morale(game, game.get_id(symbol))?;
    Some((
        stance,
        factors.into_iter().filter(|&(factor, points)| factor != MoraleFactor::BaseNerve && points != 0).collect(),
    ))
}

#[test]
fn the_four_people_have_their_fixed_temperaments() {
    for (id, expected) in [
        ("inf", [5, 3, 5, 7, 7, 4]),
        ("ora", [9, 2, 9, 2, -4, -3]),
        ("kram", [-3, 7, 9, 4, -2, 7]),
        ("brog", [-3, 7, 6, 4, -3, 5]),
    ] {
        let mut game = TestGame::new_barbarian();
        game.run_commands(&format!("spawn {id} 0 0"));
        game.world.read_game(|reader| {
            let stats = reader.find_actor(ActorId(2)).unwrap().stats;
            let [anger, pride, intellect, courage] = [Anger, Pride, Intellect, Courage].map(|stat| stats.get(stat));
            assert_eq!(
                [stats.get_raw(Agility), anger, pride, intellect, courage, stats.get_raw(Strength)],
                expected,
                "{id}"
            );
        });
    }
    let content = load_base();
    assert!(["golem", "skeleton"].iter().all(|id| content[content.creatures.find(id).unwrap()].personality.mindless));
}

#[test]
fn a_trait_is_a_floored_mean_of_limited_attributes_plus_its_own_layers() {
    let mut game = create_morale_game(
        "stats: (emotion: -4, intellect: 0, strength: 0, energy: 50, conscience: -1, courage: 2)",
        "",
        "@#t",
    );
    assert_eq!([Anger, Courage, Energy].map(|stat| game.get_stat('t', stat)), [-1, 6, 10]);
    game.run_commands("buff weak 2");
    assert_eq!([Anger, Courage, Strength].map(|stat| game.get_stat('t', stat)), [-2, 4, 0]);
}

#[test]
fn heavy_hit_modifies_anger_and_strength_up_to_a_cap_for_one_fight_except_for_the_hero() {
    let mut game = create_morale_game("damage: 2", "heavy_blow: 1, exchange_cap: 1", "@t");
    let hero = Stat::ALL.map(|stat| game.get_stat('@', stat));
    game.run_commands("move e; move e; move e");
    assert_eq!(
        game.query_actor('t', |actor| [
            actor.stats.compute_layers(Anger).effects,
            actor.stats.compute_layers(Strength).effects
        ]),
        [1, -1]
    );
    assert_eq!(Stat::ALL.map(|stat| game.get_stat('@', stat)), hero);

    let mut disengaged_game = create_morale_game("", "heavy_blow: 1", "@t");
    disengaged_game.run_commands("move e; buff control 2");
    disengaged_game.wait_turns(5);
    assert_eq!(disengaged_game.query_actor('t', |actor| actor.stats.get_raw(Strength)), -1);
    disengaged_game.run_commands("buff control 2; wait; wait");
    assert_eq!(disengaged_game.query_actor('t', |actor| actor.stats.get_raw(Strength)), 0);
}

#[test]
fn only_witnesses_of_an_allys_death_gain_grief() {
    let mut game = create_morale_game("", "", "@=tl#u");
    game.run_commands("hurt 99 3");
    let base = |base| StatLayers { base, ..StatLayers::default() };
    assert_eq!(
        game.query_actor('t', |actor| [Anger, Pride, Courage].map(|stat| actor.stats.compute_layers(stat))),
        [base(1), base(-2), base(-1)]
    );
    assert_eq!(game.query_actor('u', |actor| actor.stats.morale.grief), 0);
}

#[test]
fn outnumbered_enemy_retreats_and_rallies_when_allies_arrive() {
    let mut game = create_morale_game("", "nerve: 1, per_head: 2, heads: 9", "@.t......");
    assert_eq!(get_assessment(&mut game, 't'), Some((Stance::Fights, vec![])));
    game.run_commands("spawn inf 1 0; order 3 retreat");
    assert_eq!(get_assessment(&mut game, 't'), Some((Stance::Wavers, vec![(MoraleFactor::FighterCount, -2)])));
    let events = game.collect_events("wait; wait");
    assert_event!(events, GameEvent::Wavered { actor } if game.is_visible(actor, "t"));
    assert!(game.get_position('t').0 > 2 && game.get_goal('t') == AiGoal::Defend);
    let events = game.collect_events("spawn l 7 0; spawn l 8 0; wait");
    assert_event!(events, GameEvent::Rallied { actor } if game.is_visible(actor, "t"));
}

#[test]
fn group_flees_when_its_leader_dies_and_fleeing_counts_as_a_kill() {
    let mut game = create_morale_game(r#"follows: ["l"]"#, "", "@lt.........");
    game.run_commands("wait; hurt 99 2");
    assert_eq!(get_assessment(&mut game, 't'), Some((Stance::Flees, vec![(MoraleFactor::Leader, -20)])));
    let events = game.collect_events("wait");
    assert_event!(events, GameEvent::Fled { actor } if game.is_visible(actor, "t"));
    let events = game.collect_events("wait; wait; wait; wait");
    assert_matches!(
        events[..],
        [.., GameEvent::Died { actor, xp: 4, cause: DamageCause::Flight }] if actor.id == game.get_id('t')
    );
    let events = game.collect_events("move e; move e");
    assert_eq!(events, [GameEvent::GoldGained { actor: game.snapshot_actor('@'), amount: 9 }]);
}

#[test]
fn cornered_enemy_fights_and_mindless_enemy_ignores_morale() {
    let mut game = create_morale_game("", "nerve: -5", "r@t#");
    assert_eq!(get_assessment(&mut game, 't'), Some((Stance::Cornered, vec![])));
    assert_eq!(get_assessment(&mut game, 'r'), None);
    assert!(!game.query_actor('r', |actor| actor.has_morale()));
    game.wait_turns(1);
    assert_eq!(list_attacks(&game.wait_turns(1)).len(), 2);
}

#[test]
fn wolf_flees_at_low_health() {
    let mut game = TestGame::new_barbarian();
    let events = game.collect_events("spawn wolf 11 10; wait");
    assert_event!(
        events,
        GameEvent::Attacked { attacker, target, .. } if game.is_visible(attacker, "wolf") && target.id == HERO_ID
    );
    let events = game.collect_events("hurt 17 2; wait");
    assert_event!(events, GameEvent::Fled { actor } if game.is_visible(actor, "wolf"));
}

#[test]
fn damage_threats_and_bribes_cause_a_surrender_that_counts_as_a_kill() {
    let intellect_fields = "stats: (intellect: 5)";
    for (weights, commands) in [("wounds: 14", "wait; hurt 90 2; wait"), ("nerve: -2", "cast threaten 2 0")] {
        let mut game = create_morale_game(intellect_fields, weights, "@.t.");
        let events = game.collect_events(commands);
        assert_matches!(
            events[..],
            [.., GameEvent::Died { actor, xp: 4, cause: DamageCause::Surrender }] if actor.id == game.get_id('t')
        );
    }

    let mut game_without_gold = create_morale_game(intellect_fields, "nerve: 3", "@u.t.");
    assert_eq!(game_without_gold.expect_cast_error("bribe", Some((3, 0))), ActionError::NeedsGold(30));
    let mut game_with_gold = create_morale_game("gold: 70, stats: (intellect: 5)", "nerve: 3", "@u.t.r");
    game_with_gold.run_commands("hurt 999 2; move e");
    assert_eq!(
        game_with_gold.expect_cast_error("bribe", Some((5, 0))),
        ActionError::ImmuneToMorale(game_with_gold.find_row("r"))
    );
    let events = game_with_gold.collect_events("cast bribe 3 0");
    assert_event!(
        events,
        GameEvent::Died { actor, xp: 4, cause: DamageCause::Surrender } if actor.id == game_with_gold.get_id('t')
    );
    assert_eq!(game_with_gold.query_actor('@', |hero| hero.inventory.gold), 40);
}

#[test]
fn below_minus_nine_raw_strength_nobody_can_fight() {
    let mut game = create_morale_game("stats: (strength: -6)", "", "@t.");
    game.run_commands("wait; buff weak 2");
    assert_eq!(get_assessment(&mut game, 't'), Some((Stance::Spent, vec![])));
    let events = game.collect_events("wait");
    assert_event!(events, GameEvent::Died { actor, cause: DamageCause::Surrender, .. } if actor.id == game.get_id('t'));
}

#[test]
fn morale_assessment_lists_factors_that_sum_to_the_nerve() {
    let mut game = TestGame::new_barbarian();
    game.run_commands("spawn goblin 12 10; hurt 9 2");
    let MoraleAssessment { factors, nerve, .. } = assess_morale(&mut game, ActorId(2)).unwrap();
    assert!(factors.iter().any(|&(factor, points)| factor == MoraleFactor::MissingHealth && points < 0), "{factors:?}");
    assert_eq!(factors.iter().map(|&(_, points)| points).sum::<i32>(), nerve);
}

fn create_habit_game(fields: &str, map: &str) -> TestGame {
    TestGame::with_pack(
        &[("enemies/x.ron", &format!(r#"[(id: "h", like: "r", {fields}), (id: "q", like: "r", range: 6)]"#))],
        map,
    )
}

#[test]
fn an_archer_keeps_its_range_but_shoots_between_steps() {
    let mut game = create_habit_game("range: 5, habits: [KeepRange]", "@h.....");
    assert_eq!((list_attacks(&game.wait_turns(5)).len(), game.get_position('h')), (2, (3, 0)));
}

#[test]
fn flanker_moves_to_the_opposite_side_of_its_target() {
    let mut game = create_habit_game("habits: [Flank]", "....... ....... ..@r.h. ....... .......");
    game.wait_turns(12);
    assert_eq!(game.get_position('h'), (1, 2));
}

#[test]
fn protector_stands_between_its_ally_and_the_enemy() {
    let mut game = create_habit_game(r#"protects: ["q"]"#, "......h @....q. .......");
    game.wait_turns(8);
    assert_eq!(game.get_position('h'), (4, 1));
}

#[test]
fn enemy_heals_an_ally_and_equips_a_carried_weapon() {
    let mut healer_game = create_habit_game(r#"abilities: ["dark_mending"]"#, "@=rh");
    healer_game.run_commands("hurt 15 2; wait; wait");
    assert!(healer_game.get_hp('r') > 5);
    let mut armed_game = TestGame::with_pack(
        &[
            ("enemies/x.ron", r#"[(id: "h", like: "r", gear: ["dagger", "great_axe"])]"#),
            ("items/x.ron", r#"[(id: "great_axe", like: "great_axe", weapon: (damage: "5d6"))]"#),
        ],
        "@h",
    );
    let events = armed_game.collect_events("wait; wait");
    assert_event!(
        events,
        GameEvent::Equipped { actor, item }
            if armed_game.is_visible(actor, "h") && item == armed_game.find_row("great_axe")
    );
}

#[test]
fn enemies_do_not_walk_into_fire() {
    let spell = ("abilities/x.ron", r#"[(id: "wall", name: "Wall", target: Tile, results: [Cloud("fire", 6)])]"#);
    let mut game = TestGame::with_pack(&[spell], "@...r");
    game.run_commands("learn wall; cast wall 2 0");
    game.wait_turns(4);
    assert_eq!((game.get_position('r'), game.get_hp('r')), ((3, 0), 20));
    assert!(!list_attacks(&game.wait_turns(5)).is_empty());
}

#[test]
fn forecast_follows_the_rules_and_is_independent_of_the_gameplay_rng() {
    let compute_forecast = |game: &mut TestGame| {
        game.world.read_game(|reader| {
            PlayerKnowledge::new(reader).forecast_fight(&reader.find_actor(ActorId(2)).unwrap()).unwrap()
        })
    };
    // 5 damage per hit against 20 health: the rodent attacks 3 times, for 2 damage each.
    let mut deterministic_game = TestGame::new("@..r");
    assert_eq!(
        (compute_forecast(&mut deterministic_game).win_chance, compute_forecast(&mut deterministic_game).health_cost),
        (1.0, 6.0)
    );

    let mut games = [1, 2].map(|seed| {
        let mut game = TestGame::new_barbarian();
        game.world
            .insert_resource(deepwarden::simulation::GameplayRng(deepwarden::grid::create_rng_stream(seed, "test")));
        game.run_commands("spawn guard 15 10");
        game
    });
    let before = games[0].get_hash();
    let [first, second] = games.each_mut().map(compute_forecast);
    assert!(first == second && (0.05..0.95).contains(&first.win_chance) && games[0].get_hash() == before, "{first:?}");
}

#[test]
fn morale_assessment_accounts_for_control_effects() {
    let mut game = create_morale_game("", "nerve: -20", "@t..");
    game.run_commands("buff bloodlust 2");
    assert_eq!(get_assessment(&mut game, 't'), Some((Stance::Overruled, vec![])));
    assert_eq!(list_attacks(&game.wait_turns(1)).len(), 1);
}
