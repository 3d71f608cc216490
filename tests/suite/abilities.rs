//! Ability conditions, effects and telegraphed attacks.

use std::assert_matches;

use deepwarden::{
    analysis::PlayerKnowledge,
    content::{Content, Stat, TargetKind},
    game::Game,
    grid::GridPosition,
    simulation::{
        ActionError, Activation, AiGoal, DamageCause, GameEvent, GroundObjectKind, HitResult, Intent, ItemStack,
    },
};

use crate::support::{HERO_ID, TestGame, assert_event, assert_no_event, count_events, load_base};

/// Creates a game in which the hero knows the ability `x`, defined by `fields`.
pub fn create_game_with_ability(fields: &str, extra_files: &[(&str, &str)], map: &str) -> TestGame {
    let row = format!(r#"[(id: "x", name: "X", {fields})]"#);
    let mut game = TestGame::with_pack(&[&[("abilities/x.ron", row.as_str())], extra_files].concat(), map);
    game.run_commands("learn x");
    game
}

pub fn count_actors(game: &mut TestGame) -> usize {
    game.world.read_game(|reader| reader.iter_actors().count())
}

#[test]
fn base_pack_has_the_minimum_row_counts() {
    let content = load_base();
    assert!(content.abilities.keys().count() >= 20 && content.status_effects.keys().count() >= 16);
    assert!(content.traps.keys().count() >= 8 && content.skills.keys().count() >= 7);
}

#[test]
fn sprint_power_shot_and_second_wind_match_their_specification() {
    let mut game =
        TestGame::with_pack(&[("enemies/x.ron", r#"[(id: "s", like: "s", stats: (max_hp: 900))]"#)], "@.....s");
    assert_eq!(game.expect_cast_error("sprint", None), ActionError::AbilityNotKnown(game.find_row("sprint")));
    game.run_commands("learn sprint; learn power_shot; learn second_wind; cast sprint");
    assert!(game.get_stat('@', Stat::Speed) > 10 && game.query_actor('@', |hero| hero.mana) < 10);
    assert_matches!(game.expect_cast_error("sprint", None), ActionError::OnCooldown(1..));

    assert_eq!(game.expect_cast_error("power_shot", Some((6, 0))), ActionError::NeedsWeapon("bow".into()));
    let events = game.collect_events("give bow; equip bow; cast power_shot 6 0");
    assert_event!(
        events,
        GameEvent::Attacked { attacker, target, is_ambush: true, hit_result: HitResult::Hit { .. }, .. }
            if attacker.id == HERO_ID && game.is_visible(target, "s")
    );

    game.run_commands("hurt 70");
    assert_eq!(game.expect_cast_error("second_wind", None), ActionError::HealthTooHigh(30));
    game.run_commands("hurt 1; cast second_wind");
    assert!(game.get_hp('@') > 50);
}

#[test]
fn first_failing_condition_is_reported_and_no_cost_is_paid_until_all_pass() {
    let conditions = r#"Mana(4), Spends("key"), Carries("chain"), HealthBelow(50), Range(3), LineOfFire, Flag("lit", "Too dark."), Gold(5)"#;
    let lamp = ("items/x.ron", r#"[(id: "lamp", name: "lamp", read: [SetFlag("Lit")])]"#);
    let gold_carrier = ("enemies/x.ron", r#"[(id: "g", like: "s", gold: 6)]"#);
    let mut game = create_game_with_ability(
        &format!("target: Enemy, checks: [{conditions}], results: [Damage(1)]"),
        &[lamp, gold_carrier],
        "s=@g.s.s",
    );
    for (target, expected, fix_commands) in [
        (Some((5, 0)), ActionError::NotCarried(game.find_row("key")), "give key"),
        (Some((5, 0)), ActionError::NotCarried(game.find_row("chain")), "give chain"),
        (Some((5, 0)), ActionError::HealthTooHigh(50), "hurt 60"),
        (None, ActionError::NeedsTarget, "sheet"),
        (Some((7, 0)), ActionError::OutOfRange(3), "sheet"),
        (Some((0, 0)), ActionError::NoLineOfFire, "sheet"),
        (Some((5, 0)), ActionError::Custom("Too dark.".into()), "give lamp; use lamp"),
        (Some((5, 0)), ActionError::NeedsGold(5), "hurt 99 3; move e"),
        (Some((4, 0)), ActionError::NoTarget(TargetKind::Enemy), "sheet"),
    ] {
        let before = game.get_hash();
        assert_eq!(game.expect_cast_error("x", target), expected);
        assert_eq!(game.get_hash(), before);
        game.run_commands(fix_commands);
    }
    game.run_commands("cast x 5 0");
    assert_eq!(game.query_actor('@', |hero| (hero.mana, hero.inventory.gold, hero.inventory.stacks.len())), (6, 1, 1));
}

#[test]
fn cooldown_expires_with_time_and_once_per_level_resets_only_on_a_new_level() {
    let mut game = create_game_with_ability("checks: [Cooldown(3)], results: [Heal(1)]", &[], "@");
    game.run_commands("cast x; wait");
    assert_eq!(game.expect_cast_error("x", None), ActionError::OnCooldown(1));
    game.run_commands("wait; cast x");

    let mut game = create_game_with_ability("checks: [OncePerLevel], results: [Heal(1)]", &[], "@");
    game.run_commands("cast x; goto 1; cast x; goto 2; cast x; goto 1");
    assert_eq!(game.expect_cast_error("x", None), ActionError::AlreadyUsedOnLevel);
}

#[test]
fn a_book_grants_its_spell_and_a_wand_its_charges() {
    let rows = [
        (
            "abilities/x.ron",
            r#"[(id: "zap", name: "Zap", target: Tile, checks: [Spends("rod")], results: [Damage(1)])]"#,
        ),
        ("items/x.ron", r#"[(id: "rod", name: "rod", abilities: ["zap"], bundle: 2)]"#),
    ];
    let mut game = TestGame::with_pack(&rows, "@..");
    game.run_commands("give book_blink; cast blink 1 0; drop book_blink");
    assert_eq!(game.expect_cast_error("blink", Some((0, 0))), ActionError::AbilityNotKnown(game.find_row("blink")));
    game.run_commands("give rod; use rod 2 0; cast zap 2 0");
    assert_eq!(game.expect_cast_error("zap", Some((2, 0))), ActionError::AbilityNotKnown(game.find_row("zap")));
}

pub const DUMMY_ENEMIES: &[(&str, &str)] = &[(
    "enemies/x.ron",
    r#"[(id: "a", like: "s", damage: 0), (id: "b", like: "a"), (id: "c", like: "a"), (id: "h", like: "a", heavy: true), (id: "f", like: "a", flies: true)]"#,
)];

#[test]
fn area_ability_damages_all_targets_except_behind_walls_and_matches_the_preview() {
    let mut game =
        create_game_with_ability("target: Area, radius: 2, results: [Damage(5)]", DUMMY_ENEMIES, "@a.=b ...=. c..=.");
    let activation = Activation::Ability(game.world.resource::<Content>().abilities.find("x").unwrap());
    game.world.read_game(|reader| {
        let preview = PlayerKnowledge::new(reader).preview_action(Some(activation), GridPosition::new(2, 0));
        let targets: Vec<_> =
            preview.affected_actors.iter().map(|(actor, odds)| (actor.id.0, odds.unwrap().mean_damage)).collect();
        assert_eq!((targets, preview.friendly_fire), (vec![(1, 5.0), (2, 5.0)], true));
    });
    game.run_commands("cast x 2 0");
    assert_eq!(['@', 'a', 'b', 'c'].map(|symbol| game.get_hp(symbol)), [95, 15, 20, 20]);
}

#[test]
fn beam_hits_its_line_and_burst_excludes_its_user() {
    let mut beam = create_game_with_ability("target: Tile, beam: true, results: [Damage(5)]", DUMMY_ENEMIES, "@a.b.c");
    beam.run_commands("cast x 4 0");
    assert_eq!(['@', 'a', 'b', 'c'].map(|symbol| beam.get_hp(symbol)), [100, 15, 15, 20]);
    let mut burst =
        create_game_with_ability("radius: 1, results: [Damage(5), OnSelf([Effect(\"rage\")])]", DUMMY_ENEMIES, "a@b.c");
    burst.run_commands("cast x");
    assert_eq!(
        (['@', 'a', 'b', 'c'].map(|symbol| burst.get_hp(symbol)), burst.get_stat('@', Stat::Strength)),
        ([100, 15, 15, 20], 5)
    );
}

#[test]
fn targeting_unseen_tiles_leaks_no_information() {
    let outputs = ["@#s", "@#.", "@##", "@#^"].map(|map| {
        let mut game = create_game_with_ability(
            "target: Enemy, radius: 1, checks: [Range(5), LineOfFire], results: [Damage(1)]",
            &[],
            map,
        );
        ["cast x 2 0", "aim x 2 0", "aim x 1 0", "attack 2 0", "tile 2 0"].map(|command| game.try_commands(command))
    });
    assert!(outputs.iter().all(|response| *response == outputs[0]), "{outputs:?}");
}

#[test]
fn a_push_slides_collides_or_drops() {
    let push_enemy = |map: &str, symbol| {
        let mut game =
            create_game_with_ability(r#"target: Enemy, results: [Effect("stun"), Push(2)]"#, DUMMY_ENEMIES, map);
        game.run_commands("cast x 1 0");
        game.is_alive(symbol).then(|| (game.get_position(symbol).0, game.get_hp(symbol)))
    };
    assert_eq!(push_enemy("@a....", 'a'), Some((3, 20)));
    assert_eq!(push_enemy("@a.#", 'a'), Some((2, 16)));
    assert_eq!(push_enemy("@ab.", 'a'), Some((1, 16)));
    assert_eq!(push_enemy("@h..", 'h'), Some((1, 20)));
    assert_eq!(push_enemy("@a.:", 'a'), None);
    assert_eq!(push_enemy("@f.:", 'f'), Some((2, 20)));
    assert_eq!(push_enemy("@a.^.", 'a'), Some((3, 13)));
}

#[test]
fn quest_item_is_never_lost_in_a_chasm() {
    let loot_carrier = [("enemies/x.ron", r#"[(id: "s", like: "s", loot: [("clock", 100), ("chain", 100)])]"#)];
    let mut game = create_game_with_ability("target: Enemy, results: [Push(2)]", &loot_carrier, "@s:");
    let events = game.collect_events("cast x 1 0; move e");
    let (clock, chain) = (game.find_row("clock"), game.find_row("chain"));
    assert_event!(
        events,
        GameEvent::ItemGained { actor, stack } if actor.id == HERO_ID && stack == ItemStack { item: clock, count: 1 }
    );
    assert_no_event!(
        events,
        GameEvent::ItemGained { stack, .. } | GameEvent::SteppedOnItem { stack, .. } if stack.item == chain
    );
}

#[test]
fn a_hero_who_is_pushed_into_a_chasm_lands_on_the_next_level() {
    let rows = [
        ("enemies/x.ron", r#"[(id: "r", like: "r", on_hit: [Push(1)])]"#),
        ("levels/x.ron", r#"[(id: "stage", like: "mine_1", depth: None, below: "mine_1")]"#),
    ];
    let mut game = TestGame::with_pack(&rows, ":@r");
    let events = game.collect_events("move e");
    let fall_index = events.iter().position(|event| matches!(event, GameEvent::Fell { actor } if actor.id == HERO_ID));
    assert_matches!(
        events[fall_index.unwrap() + 1],
        GameEvent::LevelEntered { level, .. } if level == game.find_row("mine_1")
    );
    assert_event!(events, GameEvent::Damaged { actor, amount: 25, cause: DamageCause::Fall } if actor.id == HERO_ID);
}

#[test]
fn thrown_potion_affects_its_target_and_thrown_knife_is_recoverable() {
    let mut game = TestGame::with_pack(DUMMY_ENEMIES, "@.a");
    let events = game.collect_events("give potion_rage; use potion_rage 2 0");
    assert_event!(
        events,
        GameEvent::EffectStarted { actor, effect } if game.is_visible(actor, "a") && effect == game.find_row("rage")
    );
    game.run_commands("hurt 99 2; give throwing_knife; use throwing_knife 1 0; move e; take");
    assert_eq!(game.count_items("throwing_knife"), 3);
    game.run_commands("give chain");
    let throw = Activation::Throw(game.find_row("chain"));
    assert_eq!(
        game.expect_error(Intent::Activate(throw, Some(GridPosition::new(2, 0)))),
        ActionError::NotUsable(throw)
    );
}

pub const TELEGRAPHING_ENEMY: &[(&str, &str)] = &[
    (
        "abilities/y.ron",
        r#"[(id: "crush", name: "Crush", target: Enemy, announced: true, checks: [Cooldown(50)], results: [Damage(500)])]"#,
    ),
    ("enemies/x.ron", r#"[(id: "r", like: "r", damage: 0, stats: (speed: 40), abilities: ["crush"])]"#),
];

#[test]
fn telegraphed_attack_marks_its_tiles_and_ignores_one_shot_protection() {
    let create_telegraph = || {
        let mut game = create_game_with_ability("target: Enemy, results: [Push(1)]", TELEGRAPHING_ENEMY, "@r.. ....");
        let events = game.collect_events("wait");
        assert_event!(
            events,
            GameEvent::Telegraphed { actor, ability }
                if game.is_visible(actor, "r") && ability == game.find_row("crush")
        );
        assert_eq!(
            game.world.read_game(|reader| PlayerKnowledge::new(reader).threatened_tiles),
            [GridPosition::new(0, 0)]
        );
        game
    };
    for (response, survives) in
        [("wait", false), ("move s", true), ("cast x 1 0", true), ("buff stun 2; wait; wait; wait", true)]
    {
        let mut game = create_telegraph();
        game.run_commands(response);
        assert_eq!(game.is_alive('@'), survives, "{response}");
    }
}

#[test]
fn warden_has_phases_and_telegraphs_its_attacks() {
    let mut game = TestGame::new_barbarian();
    let events = game.collect_events("spawn warden 11 10; wait");
    assert_event!(events, GameEvent::Telegraphed { actor, .. } if game.is_visible(actor, "warden"));
    assert_eq!(game.world.read_game(|reader| PlayerKnowledge::new(reader).threatened_tiles.len()), 8);
    let events = game.collect_events("move w; hurt 45 2; heal; move w");
    assert_event!(events, GameEvent::Spawned { actor } if game.is_visible(actor, "servant"));
    game.run_commands("hurt 40 2; hurt 99 3; hurt 99 4; hurt 99 5; heal; move n; heal; move nw");
    assert_eq!(
        game.world.read_game(|reader| reader
            .find_actor(deepwarden::simulation::ActorId(2))
            .unwrap()
            .stats
            .effects
            .0
            .len()),
        2
    );
}

#[test]
fn every_attack_of_one_action_uses_the_previewed_target_state() {
    let mut game = create_game_with_ability("radius: 1, results: [Strike(100)]", DUMMY_ENEMIES, "a@b .c.");
    let events = game.collect_events("cast x");
    let ambush_count = count_events!(
        events,
        GameEvent::Attacked { attacker, is_ambush: true, hit_result: HitResult::Hit { .. }, .. }
            if attacker.id == HERO_ID
    );
    assert_eq!(ambush_count, 3);
}

#[test]
fn odds_against_a_telegraphing_enemy_use_the_telegraphed_attack() {
    let mut game = TestGame::with_pack(TELEGRAPHING_ENEMY, "@r");
    game.wait_turns(1);
    let (ability, odds) =
        game.query_knowledge(|knowledge| knowledge.get_telegraphed_attack(&knowledge.visible_actors[0])).unwrap();
    assert_eq!(ability, game.find_row("crush"));
    assert_eq!((odds.hit_chance, odds.mean_damage, odds.max_damage, odds.kill_chance), (1.0, 500.0, 500, 1.0));
}

#[test]
fn sleeper_wakes_when_attacked_by_its_own_faction() {
    let mut game = TestGame::new("@#rs");
    game.run_commands("buff bloodlust 2; wait");
    assert_matches!(game.get_goal('s'), AiGoal::Hunt { .. });
}

#[test]
fn a_knife_thrown_at_a_wall_falls_on_the_near_side_and_nothing_is_thrown_at_oneself() {
    let mut game = TestGame::new("@..#.");
    game.run_commands("give throwing_knife");
    let knife = game.find_row("throwing_knife");
    assert_eq!(
        game.expect_error(Intent::Activate(Activation::Throw(knife), Some(GridPosition::new(0, 0)))),
        ActionError::NeedsTarget
    );
    game.run_commands("use throwing_knife 3 0");
    assert_eq!(game.list_seen_objects(), [((2, 0), GroundObjectKind::Item(ItemStack { item: knife, count: 1 }))]);
    assert!(game.try_commands("aim fireball -32768 -32768").is_err());
}

#[test]
fn ability_utility_ignores_tiles_outside_the_field_of_view() {
    let estimate_utility = |fields: &str, map: &str, x: i32| {
        create_game_with_ability(fields, &[], map).world.read_game(|reader| {
            let script = &reader.content[reader.content.abilities.find("x").unwrap()].script;
            PlayerKnowledge::new(reader).estimate_utility(script, GridPosition::new(x, 0))
        })
    };
    let push = "target: Enemy, results: [Push(2)]";
    assert!(estimate_utility(push, "@s:.", 1) > estimate_utility(push, "@s..", 1));
    for map in ["@......s:.", "@......ss."] {
        assert_eq!(estimate_utility(push, map, 7), estimate_utility(push, "@......s..", 7), "{map}");
    }
}

#[test]
fn leap_to_a_disconnected_tile_is_rejected() {
    let create_game = |map| create_game_with_ability("target: Tile, results: [MoveThere]", &[], map);
    assert_eq!(create_game("@=.").expect_cast_error("x", Some((2, 0))), ActionError::NoReturnPath);
    assert!(create_game("@=. ...").try_commands("cast x 2 0").is_ok());
}
