//! The English text of descriptions, log lines, errors and console queries. Tests of rules do not read it.

use deepwarden::localization::describe_script;

use crate::{
    abilities::TELEGRAPHING_ENEMY,
    combat::create_dummy_fight,
    dialogue::{BRANCHES, create_dialogue_game},
    morale::create_morale_game,
    party::create_party_game,
    skills::create_game_with_skills,
    support::{TestGame, load_base},
    triggers::ENEMY_WITH_TRIGGERS,
};

#[track_caller]
fn assert_output_contains(game: &mut TestGame, commands: &str, expected: &str) {
    let output = game.run_commands(commands);
    assert!(output.contains(expected), "the output of `{commands}` does not contain {expected:?}:\n{output}");
}

#[track_caller]
fn assert_error_contains(game: &mut TestGame, commands: &str, expected: &str) {
    let error = game.try_commands(commands).unwrap_err();
    assert!(error.contains(expected), "the error of `{commands}` does not contain {expected:?}:\n{error}");
}

#[test]
fn every_base_ability_has_a_description() {
    let content = load_base();
    assert!(content.abilities.iter().all(|(_, ability)| !describe_script(&content, &ability.script).is_empty()));
}

#[test]
fn sheet_describes_triggers_and_skills() {
    assert_output_contains(
        &mut TestGame::with_pack(ENEMY_WITH_TRIGGERS, "@r"),
        "sheet 2",
        "When hurt, range 1: 3 damage\nOn death, to everyone within 1 tile: 10 damage\nEach turn, heals 1",
    );
    assert_output_contains(
        &mut create_game_with_skills("magic: 51", &[], "@"),
        "sheet",
        "magic power 51%: Adds 51% to the damage",
    );
}

#[test]
fn each_hit_result_has_its_own_message() {
    let describe_attack = |weapon, fields| {
        create_dummy_fight(weapon, fields, "").run_commands("move e").lines().next().unwrap().to_owned()
    };
    assert_eq!(describe_attack("weapon: (hit: 0)", ""), "You miss the rodent.");
    assert_eq!(describe_attack("weapon: (damage: 1)", "hide: 9"), "You hit the rodent, but its hide holds.");
    assert_eq!(
        describe_attack("weapon: (damage: 1)", "stats: (defense: 20)"),
        "You hit the rodent, but its armour holds."
    );
    assert_eq!(describe_attack("weapon: (damage: 1)", ""), "You hit the rodent for 3.");
    assert_eq!(
        describe_attack("mods: (crit: 100), weapon: (damage: 1)", ""),
        "You hit the rodent for 4: a critical hit!"
    );
}

#[test]
fn judge_lists_terms_that_sum_to_the_nerve() {
    let mut game = TestGame::new_barbarian();
    let output = game.run_commands("spawn goblin 12 10; hurt 9 2; judge 2");
    let sum: i32 = output.lines().filter_map(|line| line.split_whitespace().next()?.parse::<i32>().ok()).sum();
    assert!(output.contains("wounded") && output.contains(&format!("= nerve {sum}.")), "{output}");
}

#[test]
fn judge_summarizes_the_stance_and_its_reasons() {
    for (fields, weights, map, setup, expected) in [
        ("", "", "@t.", "heal", "will fight"),
        ("", "nerve: 1, per_head: 2, heads: 9", "@.t......", "spawn inf 1 0", "wavering: outnumbered"),
        (r#"follows: ["l"]"#, "", "@tl......", "wait; hurt 99 3", "breaking: leader dead"),
        ("", "nerve: -5", "@t#", "heal", "cornered, so it will fight"),
        ("", "", "@r", "heal", "It is mindless, and never wavers."),
        ("stats: (strength: -6)", "", "@t.", "wait; buff weak 2", "too weak to fight"),
        ("", "nerve: -20", "@t..", "buff bloodlust 2", "not in its own mind, so it will fight"),
    ] {
        let mut game = create_morale_game(fields, weights, map);
        game.run_commands(setup);
        assert_eq!(game.run_commands("judge 2").lines().next(), Some(expected));
    }
}

#[test]
fn odds_show_the_forecast_the_counterattack_and_a_telegraphed_attack() {
    assert!(TestGame::new("@..r").run_commands("odds 2").starts_with("Estimate"));
    let mut game = TestGame::with_pack(&[("enemies/x.ron", r#"[(id: "r", like: "r", damage: 500)]"#)], "@r");
    assert_output_contains(&mut game, "hurt 49; odds 2", "It: 100% to hit, 500.0 damage (at most 500), 0% to kill");
    let output = TestGame::with_pack(TELEGRAPHING_ENEMY, "@r").run_commands("wait; odds 2");
    assert!(output.ends_with("If you stay: 100% to hit, 500.0 damage (at most 500), 100% to kill"), "{output}");
}

#[test]
fn behavior_names_the_goal_or_the_order() {
    let mut game = TestGame::new("@s#r");
    assert_eq!(['s', 'r'].map(|symbol| game.describe_behavior(symbol)), ["asleep", "on guard"]);
    game.run_commands("move e");
    assert_eq!(game.describe_behavior('s'), "hunting");
    for (commands, expected) in [("heal", "following"), ("order 2 hold", "holding"), ("hurt 99 2", "down")] {
        let mut game = create_party_game("@i");
        game.run_commands(commands);
        assert_eq!(game.describe_behavior('i'), expected);
    }
}

#[test]
fn order_rejection_is_explained_in_the_error_and_in_the_party_listing() {
    for (map, setup, order, reason) in [
        ("@io", "look", "2 attack 3", "Inf never strikes Ora."),
        ("@i.s", "look", "2 attack 3", "Inf has too much conscience"),
        ("..@o.g", "hurt 12 2", "2 attack 3", "Ora has weighed that fight, and is afraid of it."),
        ("@o.=r", "wait", "2 hold", "Ora will not stand still"),
        ("@o", "give chain; drop chain", "2 fetch 0 0", "Ora is too proud"),
        ("@k.=r", "wait; buff rage 2", "2 retreat", "Kom is too angry"),
        (
            "@..i",
            "give flask_fire; give chain; drop chain; use flask_fire 1 0",
            "2 fetch 0 0",
            "Inf will not walk into that.",
        ),
        ("@i", "hurt 99 2", "2 follow", "Inf is down."),
    ] {
        let mut game = create_party_game(map);
        game.run_commands(setup);
        let error = game.try_commands(&format!("order {order}")).unwrap_err();
        assert!(error.starts_with(reason), "{error}");
        assert!(map == "@io" || game.run_commands("party").contains(&error), "{error}");
    }
}

#[test]
fn dialogue_prompt_shows_costs_odds_and_errors() {
    let mut game = create_dialogue_game(BRANCHES, &[]);
    assert_eq!(
        game.run_commands("move e"),
        "Val: Well?\nreply 1: Build it. (40 gold. You need 40 more gold.)\nreply 2: A loan? (charisma: 100%, with +100 here)\nreply 3: Guess. (lockpicking: 0%)"
    );
    assert_eq!(game.try_commands("reply 4").unwrap_err(), "The replies run from 1 to 3.");
    assert_output_contains(&mut game, "reply 2", "reply 1: Build it. (40 gold)");
    assert!(game.run_commands("replies").starts_with("Val: Well?"));
    assert!(game.run_commands("reply 2").ends_with("failed.\nVal: No."));
}

#[test]
fn log_and_journal_show_the_status_of_a_quest() {
    let quest = r#"[(id: "q", name: "Q", order: 0, stages: [(when: [Dead("s")], text: "Too late.", state: Failed)])]"#;
    let mut game = TestGame::with_pack(&[("quests/x.ron", quest)], "@s");
    assert!(game.run_commands("hurt 99 2").ends_with("Q (failed): Too late."));
    assert!(game.run_commands("journal").ends_with("Q (failed): Too late."));
}

#[test]
fn look_shows_objects_and_with_a_watch_the_time() {
    let mut game = TestGame::new("@r.#");
    assert_output_contains(&mut game, "hurt 99 2; look", "rodent corpse (remains) at 1,0; 1 east");
    assert_output_contains(
        &mut game,
        "give throwing_knife; use throwing_knife 3 0; look",
        "throwing knife (item) at 2,0",
    );

    let mut game = TestGame::new("@");
    game.wait_turns(20);
    assert!(!game.run_commands("look").contains("07:30"));
    assert_output_contains(&mut game, "give watch; look", "day 1, 07:30");
}

#[test]
fn inventory_lists_stacks_and_equipment() {
    let mut game = TestGame::new("@");
    game.run_commands("give throwing_knife; give ring_life; equip ring_life");
    assert_output_contains(&mut game, "inventory", "throwing knife ×3");
    assert_output_contains(&mut game, "inventory", "ring1: ring of life");
}

#[test]
fn triggered_trap_is_logged_and_described() {
    let mut game = TestGame::new("@^");
    assert_eq!(game.run_commands("move e"), "You set off the pit!\nYou take 7 from pit.");
    assert!(game.run_commands("move w; tile 1 0").starts_with("Pit, sprung"));
}

#[test]
fn travel_interruption_is_an_error_before_the_first_step_and_output_after_it() {
    assert_eq!(TestGame::new("@..s").try_commands("explore").unwrap_err(), "You stop: the sleeper is in view.");
    assert_eq!(TestGame::new("@...........s").run_commands("explore"), "You stop: the sleeper is in view.");
    let output = TestGame::new("@...%..............").run_commands("explore");
    assert!(output.ends_with("the only way leads through the web, 1 east."), "{output}");
    assert_output_contains(
        &mut TestGame::new("..@......"),
        "spawn inf 1 0; buff poison 2; travel 7 0",
        "Inf is losing health",
    );
    assert_error_contains(
        &mut TestGame::new("...@.............................."),
        "spawn inf 2 0; order 2 hold; travel 9 0; travel 14 0; spawn r 0 0; explore",
        "Inf is in a fight, 12 west",
    );
}

#[test]
fn finished_exploration_lists_remaining_locks_and_supplies_but_no_equipment() {
    let mut game = TestGame::new("¤.@.±..");
    assert_error_contains(&mut game, "explore", "chest (2 west, needs the iron key)");
    assert_error_contains(&mut game, "give key; explore", "locked door (2 east, you can unlock it)");
    assert_error_contains(&mut game, "drop key; explore", "iron key (here)");

    let loot = [("enemies/x.ron", r#"[(id: "s", like: "s", loot: [("chain", 100)])]"#)];
    let mut game = TestGame::with_pack(&loot, "s=@..........");
    game.run_commands("hurt 99 2");
    assert_eq!(game.run_commands("explore"), "There is nothing left to explore within reach.");
}

#[test]
fn places_names_each_landmark_with_its_position_and_offset() {
    assert_output_contains(&mut TestGame::new("@."), "spawn keeper 1 0; places", "Keeper Maud at");
    let mut game = TestGame::new("@.");
    game.run_commands("give key; drop key; move e");
    assert_eq!(game.run_commands("places"), "iron key at 0,0; 1 west");
}
