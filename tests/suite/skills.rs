//! Skills, noise and stealth.

use std::assert_matches;

use deepwarden::{
    content::Content,
    game::Game,
    simulation::{ActionError, Activation, AiGoal, GameEvent, HitResult, Intent},
};

use crate::support::{HERO_ID, TestGame, assert_event};

pub fn create_game_with_skills(skills: &str, extra_files: &[(&str, &str)], map: &str) -> TestGame {
    let class = format!(r#"[(id: "tester", like: "tester", skills: ({skills}))]"#);
    let skill_rows = r#"[(id: "melee", like: "melee", growth: 100), (id: "magic", like: "magic", growth: 100, potency: 100),
                          (id: "charisma", like: "charisma", potency: 100)]"#;
    TestGame::with_pack(
        &[&[("classes/x.ron", class.as_str()), ("skills/x.ron", skill_rows)], extra_files].concat(),
        map,
    )
}

fn get_skill(game: &mut TestGame, id: &str) -> Option<i32> {
    let id = game.world.resource::<Content>().skills.find(id).unwrap();
    game.query_actor('@', |hero| hero.get_skill_level(id))
}

const DUMMIES: (&str, &str) = ("enemies/x.ron", r#"[(id: "r", like: "r", damage: 0, stats: (max_hp: 9000))]"#);

#[test]
fn skill_increases_with_use_up_to_a_limit_per_enemy() {
    let mut game =
        create_game_with_skills("melee: 30", &[DUMMIES, ("rules.ron", "(skills: (lessons_per_enemy: 4))")], "r@r");
    let events = game.collect_events("move e");
    assert_event!(events, GameEvent::SkillIncreased { skill, level: 31 } if skill == game.find_row("melee"));
    for _ in 0..50 {
        game.run_commands("move e");
    }
    assert_eq!(get_skill(&mut game, "melee"), Some(34));
    for _ in 0..50 {
        game.run_commands("move w");
    }
    assert_eq!(get_skill(&mut game, "melee"), Some(38));
}

#[test]
fn a_summoned_creature_trains_nothing() {
    let summoner = ("enemies/y.ron", r#"[(id: "q", like: "s", on_death: [Summon("r")])]"#);
    let mut game = create_game_with_skills("melee: 30", &[DUMMIES, summoner], "@q");
    game.run_commands("hurt 9000 2; move e; move e; move e");
    assert_eq!(
        (get_skill(&mut game, "melee"), game.world.read_game(|reader| reader.iter_actors().count())),
        (Some(30), 2)
    );
}

#[test]
fn magic_adds_damage_charisma_adds_duration_and_only_use_on_an_enemy_trains_them() {
    let spells = r#"[(id: "zap", name: "Zap", target: Tile, skill: "magic", results: [Damage(10)]),
                     (id: "awe", name: "Awe", target: Enemy, skill: "charisma", results: [Effect("control")])]"#;
    let mut game = create_game_with_skills("magic: 50, charisma: 100", &[DUMMIES, ("abilities/x.ron", spells)], "@.=r");
    game.run_commands("learn zap; learn awe; cast zap 1 0");
    assert_eq!(get_skill(&mut game, "magic"), Some(50));
    game.run_commands("cast zap 3 0; cast awe 3 0");
    assert_eq!((game.get_hp('r'), get_skill(&mut game, "magic")), (8985, Some(51)));
    let turns = game.query_actor('r', |actor| {
        (actor.stats.effects.0[0].turns_left + 1, actor.stats.content[actor.stats.effects.0[0].effect].duration)
    });
    assert_eq!(turns.0, 2 * turns.1);
}

#[test]
fn manual_teaches_once_and_the_skill_count_is_limited() {
    let mut game = create_game_with_skills("melee: 30", &[("rules.ron", "(skills: (most_known: 2))")], "@");
    assert_eq!(get_skill(&mut game, "stealth"), None);
    game.run_commands("give manual_stealth; give manual_stealth; give manual_locks; use manual_stealth");
    assert!(get_skill(&mut game, "stealth").is_some());
    let read_manual = |game: &TestGame, key| Intent::Activate(Activation::Use(game.find_row(key)), None);
    assert_eq!(
        game.expect_error(read_manual(&game, "manual_stealth")),
        ActionError::SkillKnown(game.find_row("stealth"))
    );
    assert_eq!(game.expect_error(read_manual(&game, "manual_locks")), ActionError::TooManySkills(2));
}

#[test]
fn stealth_lets_the_hero_approach_and_attack_first() {
    let mut game = create_game_with_skills("stealth: 100", &[("rules.ron", "(senses: (wake_chance: 100))")], "s.@...r");
    assert_eq!(game.collect_events("move e; move e; move e"), []);
    let events = game.collect_events("move e");
    assert_matches!(
        events[0],
        GameEvent::Attacked { attacker, target, is_ambush: true, hit_result: HitResult::Hit { .. }, .. }
            if attacker.id == HERO_ID && game.is_visible(target, "r")
    );
}

#[test]
fn tall_grass_adds_to_stealth() {
    let mut game = TestGame::with_pack(&[("rules.ron", "(senses: (cover_bonus: 100))")], "@\"..r");
    assert_eq!(game.collect_events("move e; wait; wait"), []);
    let events = game.collect_events("move e");
    assert_matches!(events[..], [GameEvent::Alerted { actor }] if game.is_visible(actor, "r"));
}

#[test]
fn combat_noise_propagates_around_corners_but_not_through_closed_doors() {
    let rows = [
        ("rules.ron", "(senses: (noise_chance: 100, noise_radius: 7))"),
        ("enemies/x.ron", r#"[(id: "a", like: "s"), (id: "b", like: "s"), (id: "c", like: "s")]"#),
    ];
    let mut game = TestGame::with_pack(&rows, "a+@r....#### #######.#### #######b...c");
    game.run_commands("move e");
    let goals = ['a', 'b', 'c'].map(|symbol| game.get_goal(symbol));
    assert_matches!(goals, [AiGoal::Sleep, AiGoal::Hunt { .. }, AiGoal::Sleep]);
}

#[test]
fn a_perk_that_grants_an_ability_is_offered_once_and_only_to_its_class() {
    let rows = [
        ("enemies/x.ron", r#"[(id: "s", like: "s", xp: 30)]"#),
        ("rules.ron", "(experience: (choices: 9))"),
        (
            "perks/x.ron",
            r#"[(id: "trick", name: "Trick", abilities: ["cleave"], teaches: "stealth", classes: ["tester"])]"#,
        ),
    ];
    let mut game = TestGame::with_pack(&rows, "@s");
    game.run_commands("hurt 99 2; choose trick; cast cleave");
    assert!(get_skill(&mut game, "stealth").is_some());
    assert!(game.try_commands("choose trick").is_err() && game.try_commands("choose cleaver").is_err());
}
