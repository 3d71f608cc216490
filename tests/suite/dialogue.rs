//! Dialogue, shops, the storage chest, quests and recall.

use std::assert_matches;

use deepwarden::{
    content::QuestStatus,
    game::Game,
    simulation::{ActionError, GameEvent, GameState, Intent, Speaker, Transaction},
};

use crate::support::{TestGame, assert_event};

const PREFAB: (&str, &str) =
    ("maps/m.ron", r#"[(id: "m", drawing: ["@v.", "..."], legend: [(mark: 'v', creature: "v")])]"#);
const VILLAGER: (&str, &str) =
    ("people/x.ron", r#"[(id: "v", name: "Val", stats: (max_hp: 9), peaceful: true, dialogue: "d")]"#);

fn format_dialogue(nodes: &str) -> String {
    format!("[(id: \"d\", nodes: [{nodes}])]")
}

pub fn create_dialogue_game(nodes: &str, extra_files: &[(&str, &str)]) -> TestGame {
    let mut game = TestGame::from_prefab(
        &[&[PREFAB, VILLAGER, ("dialogue/d.ron", &format_dialogue(nodes))], extra_files].concat(),
    );
    game.world.take_events();
    game
}

pub const BRANCHES: &str = r#"
    (id: "start", says: [(text: "Well?"), (when: [Flag("paid")], text: "You again.")], choices: [
        (text: "Build it.", checks: [Gold(40)], once: "paid", goto: "start"),
        (text: "A loan?", once: "lent", test: ("charisma", 100), results: [GiveGold(55)], goto: "start"),
        (text: "Guess.", once: "guessed", test: ("lockpicking", 0), results: [GiveGold(999)], fail: (goto: "wrong")),
        (text: "Inf?", when: [With("inf"), AtLeast(courage, 7, "inf"), Not(AtLeast(anger, 4, "inf"))]),
    ]),
    (id: "wrong", says: "No.")"#;

/// The text, the success chance and the error of a reply.
type ReplySummary<'a> = (&'a str, Option<i32>, Option<ActionError>);

fn assert_conversation(game: &mut TestGame, expected_text: &str, expected_replies: &[ReplySummary]) {
    let speaker = Speaker::Creature(game.find_row("v"));
    game.query_knowledge(|knowledge| {
        let conversation = knowledge.get_conversation().unwrap();
        let replies: Vec<_> = conversation
            .replies
            .iter()
            .map(|reply| (&*reply.choice.text, reply.chance, reply.availability.clone().err()))
            .collect();
        assert_eq!((conversation.speaker, conversation.text, &replies[..]), (speaker, expected_text, expected_replies));
    });
}

#[test]
fn replies_show_odds_and_errors_take_no_time_and_follow_flags() {
    let mut game = create_dialogue_game(BRANCHES, &[]);
    let speaker = Speaker::Creature(game.find_row("v"));
    let enter_node = |text: &str| GameEvent::DialogueNodeEntered { speaker, text: text.into() };
    let guess = ("Guess.", Some(0), None);
    assert_eq!(game.collect_events("move e"), [enter_node("Well?")]);
    assert_conversation(
        &mut game,
        "Well?",
        &[("Build it.", None, Some(ActionError::NeedsGold(40))), ("A loan?", Some(100), None), guess.clone()],
    );
    let before = game.get_hash();
    assert_eq!(game.expect_error(Intent::Reply(0)), ActionError::NeedsGold(40));
    assert_eq!(game.expect_error(Intent::Reply(3)), ActionError::NoSuchReply(3));
    assert_eq!(game.get_hash(), before);
    game.run_commands("reply 2");
    assert_conversation(&mut game, "Well?", &[("Build it.", None, None), guess.clone()]);
    game.save_and_load();
    assert_eq!(game.collect_events("reply 1").last(), Some(&enter_node("You again.")));
    assert_conversation(&mut game, "You again.", &[guess]);
    let failed_test = GameEvent::SkillTested { skill: game.find_row("lockpicking"), chance: 0, passed: false };
    assert!(game.collect_events("reply 1").ends_with(&[failed_test, enter_node("No.")]));
    assert_eq!((game.get_gold(), game.get_tick()), (15, 0));
    game.run_commands("spawn inf 0 1; talk 2");
    assert_conversation(&mut game, "You again.", &[("Inf?", None, None)]);
}

#[test]
fn any_action_ends_the_dialogue_and_a_speaker_can_be_passed() {
    let mut game = create_dialogue_game(BRANCHES, &[]);
    game.run_commands("move e; wait");
    assert_eq!(game.expect_error(Intent::Reply(1)), ActionError::NoActiveDialogue);
    game.run_commands("pass e");
    assert_eq!(game.get_position('@'), (1, 0));
}

#[test]
fn reload_updates_the_open_dialogue_and_keeps_used_replies_hidden() {
    let mut game = create_dialogue_game(BRANCHES, &[]);
    game.run_commands("move e; reply 2");
    game.apply_pack(&[(
        "dialogue/d.ron",
        &format_dialogue(&BRANCHES.replace("Well?", "Yes?").replace("A loan?", "More?")),
    )]);
    assert_conversation(&mut game, "Yes?", &[("Build it.", None, None), ("Guess.", Some(0), None)]);
    game.apply_pack(&[("dialogue/d.ron", &format_dialogue(r#"(id: "other", says: "Gone.")"#))]);
    assert_eq!(game.expect_error(Intent::Reply(0)), ActionError::NoActiveDialogue);
}

fn create_shop_game() -> TestGame {
    let shop = (
        "shops/x.ron",
        r#"[(id: "s", name: "Shop", pays: 50, stock: [(item: "gem", count: 2), (item: "chain", when: [Reached(3)])])]"#,
    );
    let gem =
        ("items/x.ron", r#"[(id: "gem", name: "gem", price: 41), (id: "orb", name: "orb", price: 9, needed: true)]"#);
    let mut game = create_dialogue_game(
        r#"(id: "a", says: "Buy.", shop: "s", chest: true, choices: [(text: "Loan", once: "l", results: [GiveGold(100)], goto: "a")])"#,
        &[shop, gem],
    );
    game.run_commands("move e");
    game
}

#[test]
fn shop_uses_conditions_sells_out_and_allows_no_arbitrage() {
    let mut game = create_shop_game();
    let [gem, chain, orb] = ["gem", "chain", "orb"].map(|key| game.find_row(key));
    assert_eq!(game.expect_error(Intent::Transact(Transaction::Buy(gem))), ActionError::NeedsGold(41));
    game.run_commands("reply 1; buy gem; buy gem");
    assert_eq!(game.expect_error(Intent::Transact(Transaction::Buy(gem))), ActionError::NotForSale(gem));
    assert_eq!(game.expect_error(Intent::Transact(Transaction::Buy(chain))), ActionError::NotForSale(chain));
    game.save_and_load();
    game.run_commands("sell gem; sell gem; buy gem; sell gem");
    assert_eq!(game.get_gold(), 100 - 3 * 41 + 3 * 20);
    game.run_commands("give orb");
    assert_eq!(game.expect_error(Intent::Transact(Transaction::Sell(orb))), ActionError::QuestItem(orb));
    game.run_commands("bye");
    assert_eq!(game.expect_error(Intent::Transact(Transaction::Buy(gem))), ActionError::NoShop);
}

#[test]
fn chest_stores_whole_stacks_but_no_quest_items() {
    let mut game = create_shop_game();
    game.run_commands("give gem; give gem; store gem");
    assert_eq!(game.count_items("gem"), 0);
    game.run_commands("give orb");
    let [gem, orb] = ["gem", "orb"].map(|key| game.find_row(key));
    assert_eq!(game.expect_error(Intent::Transact(Transaction::Deposit(orb))), ActionError::QuestItem(orb));
    game.save_and_load();
    game.run_commands("fetch gem");
    assert_eq!(game.count_items("gem"), 2);
    assert_eq!(game.expect_error(Intent::Transact(Transaction::Withdraw(gem))), ActionError::NotStored(gem));
}

#[test]
fn journal_tracks_objectives_in_any_order_and_announces_each_stage_once() {
    let quest = r#"[(id: "q", name: "Q", order: 0, stages: [
        (when: [Flag("lent")], text: "Kill it."), (when: [Flag("lent"), Beaten("s")], text: "Tell Val."), (when: [Dead("v")], text: "Too late.", state: Failed)])]"#;
    let mut game = create_dialogue_game(BRANCHES, &[("quests/x.ron", quest)]);
    let events = game.collect_events("spawn s 2 1; hurt 99 3; move e; reply 2; wait; wait");
    let quest = game.find_row("q");
    let count_announcements =
        |stage| events.iter().filter(|&event| *event == GameEvent::QuestProgressed { quest, stage }).count();
    assert_eq!([0, 1, 2].map(count_announcements), [0, 1, 0], "{events:?}");
    assert_eq!(game.collect_events("hurt 99 2").last(), Some(&GameEvent::QuestProgressed { quest, stage: 2 }));
    game.query_knowledge(|knowledge| {
        let (last_quest, stage) = knowledge.list_journal_entries().pop().unwrap();
        assert_eq!((last_quest, stage.status, &*stage.text), (quest, QuestStatus::Failed, "Too late."));
    });
}

#[test]
fn home_and_back_are_one_action_each_heal_nothing_and_are_refused_in_a_fight() {
    let mut game = TestGame::new("@");
    game.run_commands("goto 0");
    assert_eq!(game.expect_error(Intent::Recall), ActionError::NoReturnLocation);
    game.run_commands("goto 1; move e; hurt 50");
    let (position, tick) = (game.get_position('@'), game.get_tick());
    let events = game.collect_events("home");
    assert_matches!(events[0], GameEvent::LevelEntered { level, .. } if level == game.find_row("village"));
    game.save_and_load();
    let events = game.collect_events("home");
    assert_matches!(events[0], GameEvent::LevelEntered { level, .. } if level == game.find_row("mine_1"));
    assert_eq!((game.get_position('@'), game.get_hp('@'), game.get_tick()), (position, 50, tick + 200));
    assert_eq!(TestGame::new("@.s").expect_error(Intent::Recall), ActionError::EnemiesNearby);
}

#[test]
fn time_of_day_is_shown_only_with_a_watch() {
    let mut game = TestGame::new("@");
    game.wait_turns(20);
    assert_eq!(game.query_knowledge(|knowledge| knowledge.get_time()), None);
    game.run_commands("give watch");
    assert_eq!(game.query_knowledge(|knowledge| knowledge.get_time()), Some(7 * 60 + 30));
}

#[test]
fn in_a_gentle_game_death_leads_home_for_half_the_gold_and_the_way_back_is_open() {
    let mut game = create_dialogue_game(BRANCHES, &[]);
    game.world.resource_mut::<GameState>().is_gentle_mode = true;
    let events = game.collect_events("move e; reply 2; hurt 999");
    assert_event!(events, GameEvent::Rescued { gold: 27 });
    assert_event!(events, GameEvent::LevelEntered { level, .. } if level == game.find_row("village"));
    assert_eq!((game.get_hp('@'), game.get_gold()), (100, 28));
    let events = game.collect_events("home");
    assert_matches!(events[0], GameEvent::LevelEntered { level, .. } if level == game.find_row("stage"));
}
