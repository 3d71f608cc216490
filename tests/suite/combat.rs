//! Attack resolution, attack odds and death rewards.

use std::{assert_matches, collections::BTreeSet};

use deepwarden::{
    content::{Stat, TargetKind},
    game::Game,
    grid::{Direction::East, GridPosition},
    simulation::{
        ActionError, ActorId, GameEvent, GameStatus, GroundObjectKind, Intent, ItemStack,
        combat::{AttackOdds, HitResult},
    },
};

use crate::support::{HERO_ID, TestGame, assert_event, list_attacks};

/// Creates a game in which the hero wields `weapon` next to `d`, an awake zero-damage enemy with `fields`.
pub fn create_dummy_fight(weapon: &str, fields: &str, rules: &str) -> TestGame {
    let item = format!(r#"[(id: "x", name: "x", slot: "weapon", {weapon})]"#);
    let enemy =
        format!(r#"[(id: "d", like: "big", {fields}), (id: "big", like: "r", damage: 0, stats: (max_hp: 1000000))]"#);
    let mut game =
        TestGame::with_pack(&[("items/x.ron", &item), ("enemies/x.ron", &enemy), ("rules.ron", rules)], "@d");
    game.run_commands("give x; equip x");
    game
}

fn attack_repeatedly(game: &mut TestGame, attack_count: usize) -> Vec<HitResult> {
    (0..attack_count)
        .map(|_| {
            game.world.execute_command(Intent::Move(East)).unwrap();
            list_attacks(&game.world.take_events())[0].2
        })
        .collect()
}

fn get_damage(hit_result: HitResult) -> i32 {
    if let HitResult::Hit { damage, .. } = hit_result { damage } else { 0 }
}

fn sample_damage_values(game: &mut TestGame) -> Vec<i32> {
    attack_repeatedly(game, 300).into_iter().map(get_damage).collect::<BTreeSet<_>>().into_iter().collect()
}

fn compute_odds(game: &mut TestGame, symbol: char) -> AttackOdds {
    let id = game.get_id(symbol);
    game.world.read_game(|reader| AttackOdds::from_actors(&reader.get_hero(), &reader.find_actor(id).unwrap()))
}

const DEFAULT_HIT_LIMITS: &str = "(blows: (least_chance: 5, most_chance: 95))";

#[test]
fn the_wielders_chance_is_multiplied_by_the_weapons() {
    let mut game = create_dummy_fight("weapon: (hit: 50)", "stats: (evasion: 45)", DEFAULT_HIT_LIMITS);
    assert_eq!(compute_odds(&mut game, 'd').hit_chance, 0.15);
}

#[test]
fn the_wielders_chance_stays_within_its_limits() {
    assert_eq!(
        compute_odds(&mut create_dummy_fight("weapon: ()", "stats: (evasion: 900)", DEFAULT_HIT_LIMITS), 'd')
            .hit_chance,
        0.05
    );
    assert_eq!(
        compute_odds(&mut create_dummy_fight("weapon: ()", "stats: (evasion: -900)", DEFAULT_HIT_LIMITS), 'd')
            .hit_chance,
        0.95
    );
}

#[test]
fn a_third_of_the_weapons_skill_adds_to_the_chance() {
    let mut game = TestGame::new_barbarian();
    game.run_commands("spawn wolf 11 10");
    let hit = game.world.read_game(|reader| {
        AttackOdds::from_actors(&reader.get_hero(), &reader.get_actor_at(GridPosition::new(11, 10)).unwrap()).hit_chance
    });
    let melee = game.query_actor('@', |hero| hero.get_definition().skills[&hero.get_weapon().skill]);
    assert_eq!(hit, f64::from(83 + melee / 3 - 16) / 100.0);
}

#[test]
fn damage_is_the_dice_plus_strength_or_half_of_agility() {
    assert_eq!(sample_damage_values(&mut create_dummy_fight(r#"weapon: (damage: "1d3+1")"#, "", "")), [4, 5, 6]);
    assert_eq!(
        sample_damage_values(&mut create_dummy_fight(
            r#"mods: (agility: 9), weapon: (damage: "1d2", power: Agility)"#,
            "",
            ""
        )),
        [5, 6]
    );
}

#[test]
fn a_critical_hit_rolls_the_dice_twice() {
    assert_eq!(
        sample_damage_values(&mut create_dummy_fight(r#"mods: (crit: 100), weapon: (damage: "1d2+1")"#, "", "")),
        [6, 7, 8]
    );
}

#[test]
fn resistance_halves_and_weakness_adds_half_rounded_down() {
    let weapon = r#"weapon: (damage: 5, damage_type: "fire")"#;
    assert_eq!(sample_damage_values(&mut create_dummy_fight(weapon, r#"resists: ["fire"]"#, "")), [3]);
    assert_eq!(sample_damage_values(&mut create_dummy_fight(weapon, r#"weak_to: ["fire"]"#, "")), [10]);
}

#[test]
fn absorption_is_half_to_all_of_defense_plus_hide() {
    assert_eq!(
        sample_damage_values(&mut create_dummy_fight("weapon: (damage: 18)", "stats: (defense: 5)", "")),
        [15, 16, 17, 18]
    );
    assert_eq!(
        sample_damage_values(&mut create_dummy_fight(
            "weapon: (damage: 18)",
            r#"stats: (defense: 2), hide: "1d2""#,
            ""
        )),
        [16, 17, 18]
    );
}

#[test]
fn hit_result_distinguishes_misses_hide_armor_and_critical_hits() {
    for (weapon, fields, expected) in [
        ("weapon: (hit: 0)", "", HitResult::Miss),
        ("weapon: (damage: 1)", "hide: 9", HitResult::Absorbed { by_natural_armor: true }),
        ("weapon: (damage: 1)", "stats: (defense: 20)", HitResult::Absorbed { by_natural_armor: false }),
        ("weapon: (damage: 1)", "", HitResult::Hit { damage: 3, critical: false }),
        ("mods: (crit: 100), weapon: (damage: 1)", "", HitResult::Hit { damage: 4, critical: true }),
    ] {
        assert_eq!(attack_repeatedly(&mut create_dummy_fight(weapon, fields, ""), 1), [expected], "{weapon}; {fields}");
    }
}

#[test]
fn a_sleeper_cannot_be_missed_and_takes_the_weapons_factor() {
    let mut game = create_dummy_fight("weapon: (damage: 3, hit: 0, ambush: 4)", "mood: Sleep", "");
    assert_eq!(compute_odds(&mut game, 'd').hit_chance, 1.0);
    assert_eq!(attack_repeatedly(&mut game, 2), [HitResult::Hit { damage: 20, critical: false }, HitResult::Miss]);
}

#[test]
fn odds_match_sampled_attacks() {
    const ATTACK_COUNT: usize = 30_000;
    const HP: i32 = 9;
    for (weapon, fields) in [
        (r#"mods: (crit: 20), weapon: (damage: "2d6", hit: 80)"#, r#"stats: (defense: 5, agility: 6), hide: "1d4""#),
        (r#"weapon: (damage: "1d8-2", damage_type: "fire")"#, r#"weak_to: ["fire"], hide: "1d3-2""#),
        (r#"mods: (crit: 50), weapon: (damage: "3d6+1")"#, r#"resists: ["blunt"], stats: (defense: 1)"#),
    ] {
        let mut game = create_dummy_fight(weapon, fields, DEFAULT_HIT_LIMITS);
        let hit_results = attack_repeatedly(&mut game, ATTACK_COUNT);
        let remaining_hp = game.get_hp('d');
        game.run_commands(&format!("hurt {} 2", remaining_hp - HP));
        let odds = compute_odds(&mut game, 'd');

        let compute_fraction = |predicate: &dyn Fn(HitResult) -> bool| {
            hit_results.iter().filter(|&&hit_result| predicate(hit_result)).count() as f64 / ATTACK_COUNT as f64
        };
        let mean =
            hit_results.iter().map(|&hit_result| f64::from(get_damage(hit_result))).sum::<f64>() / ATTACK_COUNT as f64;
        assert!(
            (compute_fraction(&|hit_result| hit_result != HitResult::Miss) - odds.hit_chance).abs() < 0.01,
            "{weapon}"
        );
        assert!(
            (compute_fraction(&|hit_result| get_damage(hit_result) >= HP) - odds.kill_chance).abs() < 0.01,
            "{weapon}"
        );
        assert!((mean - odds.mean_damage).abs() < 0.08, "{weapon}: sampled mean {mean}, expected {odds:?}");
        assert!(hit_results.iter().all(|&hit_result| get_damage(hit_result) <= odds.max_damage));
    }
}

#[test]
fn the_odds_are_exact() {
    // 1d4+2 minus an absorption of 1 or 2 gives the outcomes 1 2 2 3 3 4 4 5, and half of the attacks miss.
    let mut game = create_dummy_fight(r#"weapon: (damage: "1d4", hit: 50)"#, "stats: (defense: 2, max_hp: 4)", "");
    let odds = compute_odds(&mut game, 'd');
    assert_eq!((odds.hit_chance, odds.mean_damage, odds.kill_chance, odds.max_damage), (0.5, 1.5, 0.1875, 5));
}

#[test]
fn the_dead_leave_a_corpse_gold_and_loot() {
    let row = r#"[(id: "r", like: "r", stats: (max_hp: 1), gold: 7, loot: [("chain", 100), ("leather", 0)])]"#;
    let mut game = TestGame::with_pack(&[("enemies/x.ron", row)], "@r");
    let events = game.collect_events("move e");
    assert_matches!(
        events[..],
        [.., GameEvent::Died { actor, xp: 4, cause }] if game.is_visible(actor, "r") && cause.is_death()
    );
    assert!(game.list_seen_objects().contains(&((1, 0), GroundObjectKind::Corpse(game.find_row("r")))));
    let chain = ItemStack { item: game.find_row("chain"), count: 1 };
    let events = game.collect_events("move e; take");
    let actor = game.snapshot_actor('@');
    assert_eq!(
        events,
        [
            GameEvent::GoldGained { actor, amount: 7 },
            GameEvent::SteppedOnItem { actor, stack: chain },
            GameEvent::ItemGained { actor, stack: chain }
        ]
    );
    assert_eq!(game.try_intent(Intent::Take), Err(ActionError::NothingToTake));
}

#[test]
fn level_up_raises_stats_and_defers_the_perk_choice() {
    let rows = [
        ("enemies/x.ron", r#"[(id: "r", like: "r", stats: (max_hp: 1), xp: 30)]"#),
        ("rules.ron", "(experience: (choices: 9))"),
        ("perks/x.ron", r#"[(id: "brawn", name: "Brawn", mods: (strength: 3), repeats: true, classes: ["tester"])]"#),
    ];
    let mut game = TestGame::with_pack(&rows, "@r");
    assert!(game.try_commands("choose brawn").is_err());
    game.run_commands("move e; wait");
    assert_eq!(game.get_stat('@', Stat::MaxHp), 110);
    let start_tick = game.get_tick();
    game.run_commands("choose brawn; choose brawn");
    assert_eq!(
        (game.query_actor('@', |hero| hero.stats.compute_layers(Stat::Strength).base), game.get_tick()),
        (8, start_tick)
    );
    assert!(game.try_commands("choose brawn").is_err());
}

#[test]
fn a_healthy_hero_survives_until_their_next_action() {
    let rows = [("enemies/x.ron", r#"[(id: "r", like: "r", damage: 500)]"#)];
    let mut game = TestGame::with_pack(&rows, ".@.");
    game.run_commands("spawn r 0 0; spawn r 2 0; hurt 49");
    let odds = game.query_knowledge(|knowledge| {
        AttackOdds::from_actors(&knowledge.find_actor(ActorId(2)).unwrap(), &knowledge.hero)
    });
    assert_eq!((odds.hit_chance, odds.mean_damage, odds.max_damage, odds.kill_chance), (1.0, 500.0, 500, 0.0));
    assert_event!(game.collect_events("wait"), GameEvent::DeathPrevented { actor } if actor.id == HERO_ID);
    assert_eq!(game.get_hp('@'), 1);
    game.wait_turns(1);
    assert_matches!(game.world.read_game(|reader| reader.state.status), GameStatus::Dead(_));
    assert_eq!(game.try_intent(Intent::Wait), Err(ActionError::GameOver));

    let mut half_health_game = TestGame::with_pack(&rows, "@.");
    half_health_game.run_commands("spawn r 1 0; hurt 50; wait");
    assert!(!half_health_game.is_alive('@'));
}

const WAND: &[(&str, &str)] =
    &[("items/x.ron", r#"[(id: "x", name: "x", slot: "weapon", weapon: (damage: 1, range: 3, mana: 6))]"#)];

#[test]
fn ranged_attack_needs_range_visibility_and_line_of_fire() {
    let mut game = TestGame::with_pack(
        WAND,
        "s#@=s
         ..s..
         .....
         .....
         ..s..",
    );
    game.run_commands("give x; equip x");
    assert_eq!(game.try_intent(Intent::Attack(GridPosition::new(0, 0))), Err(ActionError::NotVisible));
    assert_eq!(game.try_intent(Intent::Attack(GridPosition::new(3, 3))), Err(ActionError::NoTarget(TargetKind::Enemy)));
    assert_eq!(game.try_intent(Intent::Attack(GridPosition::new(4, 0))), Err(ActionError::NoLineOfFire));
    assert_eq!(game.try_intent(Intent::Attack(GridPosition::new(2, 4))), Err(ActionError::OutOfRange(3)));
}

#[test]
fn mana_weapon_is_inactive_without_mana() {
    let mut game = TestGame::with_pack(WAND, "@..s");
    game.run_commands("give x; equip x; attack 3 0");
    assert_eq!((game.get_hp('s'), game.query_actor('@', |hero| hero.mana)), (14, 4));
    assert_eq!(game.try_intent(Intent::Attack(GridPosition::new(2, 0))), Err(ActionError::OutOfRange(1)));
}

#[test]
fn a_hit_can_inflict_an_effect() {
    let mut game = create_dummy_fight(r#"weapon: (), on_hit: [Effect("weak")]"#, "", "");
    let events = game.collect_events("move e");
    assert_event!(
        events,
        GameEvent::EffectStarted { actor, effect } if game.is_visible(actor, "d") && effect == game.find_row("weak")
    );
}

#[test]
fn one_shot_protection_uses_health_at_the_current_action() {
    let bomb = [("items/x.ron", r#"[(id: "bomb", name: "bomb", read: [Damage(500)])]"#)];
    for (setup, survives) in [("wait; hurt 98", false), ("hurt 98; wait; heal", true)] {
        let mut game = TestGame::with_pack(&bomb, "@");
        game.run_commands(&format!("give bomb; {setup}; use bomb"));
        assert_eq!(game.is_alive('@'), survives, "{setup}");
    }
}
