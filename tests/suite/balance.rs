//! The `duel`, `bot` and `map` commands.

use deepwarden::{
    analysis::SimulationArena,
    balance::{
        GameRunner, Rate,
        bot::BotStyle,
        duel::{Duel, DuelStatistics, Team},
    },
    content::Content,
    game::GameSetup,
    grid::Direction,
    simulation::{ActorId, CreatureBundle, Faction},
};
use tempfile::tempdir;

use crate::support::{TestGame, add_pack, load_base, run_cli, write_file};

fn run_duel(content: &Content, teams: [&str; 2], distance: i32, fight_count: u64) -> DuelStatistics {
    let mut duel = Duel::new(content, &teams.map(|team| Team::parse(content, team).unwrap()), distance).unwrap();
    duel.run_fights(0..fight_count)
}

#[test]
fn duel_statistics_follow_the_combat_rules() {
    // 5 damage per hit against 20 health: the hero attacks first and 4 times, the rodent 3 times.
    let DuelStatistics { wins, attack_count, remaining_health, ticks, .. } =
        run_duel(&TestGame::load_content(), ["tester", "r"], 1, 10);
    assert_eq!((wins, attack_count, remaining_health, ticks), (10, 70, [940, 0], 3000));
    assert_eq!(run_duel(&TestGame::load_content(), ["r", "tester"], 1, 10).losses, 10);
}

#[test]
fn equipment_team_size_and_distance_affect_the_win_rate() {
    let count_wins = |teams, distance| run_duel(&load_base(), teams, distance, 400).wins;
    assert!(count_wins(["barbarian+chain+ring_strength+mace", "golem"], 1) > count_wins(["barbarian", "golem"], 1));
    assert!(count_wins(["barbarian", "wolf*3"], 1) < count_wins(["barbarian", "wolf"], 1));
    assert!(count_wins(["ranger+bow", "skeleton,rat"], 6) > count_wins(["ranger+bow", "skeleton,rat"], 1));
}

#[test]
fn a_mirror_match_is_even_and_a_harmless_one_is_a_draw() {
    for team in ["goblin", "wolf*3", "barbarian"] {
        let statistics = run_duel(&load_base(), [team, team], 1, 2000);
        // Draws are possible: the last two wolves can die of bleeding in the same turn.
        assert!(
            [statistics.wins, statistics.losses].iter().all(|count| (900..1100).contains(count)),
            "{team}: {statistics:?}"
        );
    }
    let zero_damage_content =
        add_pack(&TestGame::load_content(), &[("enemies/x.ron", r#"[(id: "r", like: "r", damage: 0)]"#)]);
    assert_eq!(run_duel(&zero_damage_content, ["r", "r"], 1, 2).draws, 2);
}

#[test]
fn fights_in_a_reused_arena_are_independent() {
    let content = load_base();
    let (hero, mut reused_arena) = (content.creatures.find("barbarian").unwrap(), SimulationArena::new(&content));
    let (hero_position, enemy_position) = (reused_arena.level.entry, reused_arena.level.entry + Direction::East);
    for (definition, _) in
        content.creatures.iter().filter(|(_, definition)| Faction::from_definition(definition) == Faction::Enemy)
    {
        let mut fighters = [
            (hero, Faction::Hero, hero_position, enemy_position),
            (definition, Faction::Enemy, enemy_position, hero_position),
        ]
        .map(|(definition, faction, position, target)| {
            let mut fighter = CreatureBundle::from_definition(&content, definition, faction);
            fighter.position.0 = position;
            fighter.ai.set_hunt_goal(target, 0, &content.rules.perception);
            fighter
        });
        // A forecast can include a summon whose `summoner` is not in the arena.
        for summoner in [None, Some(ActorId(99))] {
            fighters[1].identity.summoner = summoner;
            let run_fights = |arena: &mut SimulationArena, seeds: std::ops::Range<u64>| {
                let mut results = Vec::new();
                arena.simulate_fights(seeds.map(|seed| (&fighters[..], seed)), 0, |result, _| {
                    results.push(result);
                    true
                });
                results
            };
            let expected: Vec<_> =
                (0..4).flat_map(|seed| run_fights(&mut SimulationArena::new(&content), seed..seed + 1)).collect();
            assert_eq!(run_fights(&mut reused_arena, 0..4), expected, "{}", content.get_key(definition));
        }
    }
}

#[test]
fn rate_uses_the_wilson_score_interval() {
    let (low, high) = Rate { successes: 8, trials: 10 }.compute_interval();
    assert!((low - 0.4902).abs() < 1e-3 && (high - 0.9433).abs() < 1e-3);
}

#[test]
fn the_bot_finishes_seeded_games_with_the_invariants_held_on_each_turn() {
    let content = load_base();
    let mut wins = [0, 0];
    for (index, style) in [BotStyle::Tactical, BotStyle::Bump].into_iter().enumerate() {
        let mut runner = GameRunner::new(&content, style, true);
        for (seed, class) in (0..30).zip(content.list_classes().into_iter().cycle()) {
            let game = runner.play_game(GameSetup { class, ..GameSetup::with_defaults(&content, seed) }, None);
            assert_eq!(game.failure, None, "seed {seed}");
            assert_eq!(game.won, game.killed_by.is_none());
            wins[index] += u32::from(game.won);
        }
    }
    assert!(wins[0] >= 5 && wins[0] >= 3 * wins[1], "{wins:?}");
}

#[test]
fn the_other_styles_and_random_intents_keep_the_invariants() {
    let content = load_base();
    for (style, games) in [(BotStyle::Whim, 2), (BotStyle::Farm, 2), (BotStyle::Random, 22)] {
        let mut runner = GameRunner::new(&content, style, true);
        for seed in 0..games {
            assert_eq!(
                runner.play_game(GameSetup::with_defaults(&content, seed), None).failure,
                None,
                "{style:?} {seed}"
            );
        }
    }
}

#[test]
fn output_is_the_same_for_any_threads_and_ranges_of_seeds_are_independent() {
    let get_stdout = |args: &str| run_cli(&args.split(' ').collect::<Vec<_>>(), "").stdout;
    for command in ["duel mage+staff wolf*2 --fights 777", "bot --games 6", "map --count 70 --depth 3"] {
        let single_thread_output = get_stdout(&format!("{command} --json --threads 1"));
        assert!(
            !single_thread_output.is_empty()
                && single_thread_output == get_stdout(&format!("{command} --json --threads 3")),
            "{command}"
        );
    }
    assert_eq!(
        get_stdout("bot --json --games 4"),
        get_stdout("bot --json --games 1") + &get_stdout("bot --json --games 3 --seed 2")
    );
    let count_attacks = |range: &str| {
        get_stdout(&format!("duel rat rat --json {range}")).parse::<serde_json::Value>().unwrap()["swings"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(count_attacks("--fights 250"), count_attacks("--fights 33") + count_attacks("--fights 217 --seed 34"));
}

#[test]
fn a_stuck_game_fails_with_its_seed_and_leaves_its_replay() {
    let directory = tempdir().unwrap();
    write_file(directory.path(), "pack/rules.ron", r#"(first_level: "arena")"#);
    let [pack, data_directory] = ["pack", "data"].map(|name| directory.path().join(name).display().to_string());
    let output = run_cli(&["bot", "--games", "1", "--seed", "77", "--pack", &pack, "--data-dir", &data_directory], "");
    assert!(
        output.exit_code == 1 && output.stderr.contains("seed 77") && output.stderr.contains("stuck"),
        "{}",
        output.stderr
    );
    let replay = output.stderr.lines().next().unwrap().split_once("its replay is ").unwrap().1;
    assert_eq!(run_cli(&["replay", replay, "--verify"], "").exit_code, 0);
}
