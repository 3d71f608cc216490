//! The campaign of the base pack.

use deepwarden::{
    balance::{
        GameRunner,
        bot::{Bot, BotStyle},
    },
    content::{Condition, Content, Prefab, ScriptEffect},
    game::{Game, GameSetup},
    grid::{Direction, GridPosition},
    simulation::{
        ActionError, Faction, GameEvent, GameState, GameStatus, GroundObject, GroundObjectKind, Intent, Level,
    },
};

use crate::support::{TestGame, add_pack, assert_event, assert_no_event, load_base, step_bot};

/// Loads content with only the scripted enemies, and a hero with too much health for them to kill.
fn load_story_only_content() -> Content {
    let levels = ["mine_1", "mine_2", "caves_1", "caves_2", "city_1", "city_2", "forge_1", "forge_2"];
    let levels =
        levels.map(|id| format!(r#"(id: "{id}", like: "{id}", enemies: 0, traps: 0, set_pieces: 0)"#)).join(",");
    let hero = r#"[(id: "barbarian", like: "barbarian", stats: (max_hp: 5000, strength: 60), skills: (charisma: 100, stealth: 100, lockpicking: 100))]"#;
    add_pack(&load_base(), &[("levels/x.ron", &format!("[{levels}]")), ("classes/x.ron", hero)])
}

fn start_campaign(content: Content) -> TestGame {
    let mut game = TestGame::new_barbarian();
    game.world.insert_resource(content.clone());
    game.world.start_game(GameSetup::with_defaults(&content, 7));
    game
}

fn find_prefab_symbol(game: &mut TestGame, prefab_key: &str, symbol: char) -> GridPosition {
    game.world.read_game(|reader| {
        let instance = reader
            .level
            .prefabs
            .iter()
            .map(|prefab_state| &prefab_state.instance)
            .find(|instance| reader.content.get_key(instance.prefab) == prefab_key)
            .unwrap();
        let drawing = &reader.content[instance.prefab].drawing;
        instance.to_level_position(drawing.positions().find(|&position| drawing[position] == symbol).unwrap())
    })
}

/// Returns the `Message` of the `Say` effect in the map event `event_id` of the prefab `cracked_wall`.
fn get_cracked_wall_message(game: &TestGame, event_id: &str) -> GameEvent {
    let prefab = &game.world.resource::<Content>()[game.find_row::<Prefab>("cracked_wall")];
    let event = prefab.events.iter().find(|event| &*event.id == event_id).unwrap();
    let as_message = |effect: &ScriptEffect| match effect {
        ScriptEffect::Say(text) => Some(GameEvent::Message(text.clone())),
        _ => None,
    };
    event.script.effects.iter().find_map(as_message).unwrap()
}

/// Returns the error that the flag `seized` gives for a recall.
pub fn get_seized_error(game: &TestGame) -> ActionError {
    match &game.world.resource::<Content>().rules.return_home_conditions[..] {
        [Condition::Flag(flag, false, Some(reason))] if &**flag == "seized" => ActionError::Custom(reason.clone()),
        conditions => panic!("`going_home` is not a single check of the flag `seized`: {conditions:?}"),
    }
}

/// Identifies a dialogue reply by its rules instead of its text.
#[derive(Clone, Copy, Debug)]
enum ReplySelector {
    NextNode(&'static str),
    SkillTest(&'static str),
    SpentItem(&'static str),
    Price(i32),
    Fight,
}

/// Returns the intent for the first reply that matches `selector`.
fn find_reply(game: &mut TestGame, selector: ReplySelector) -> Intent {
    let index = game.query_knowledge(|knowledge| {
        let (content, conversation) = (knowledge.content, knowledge.get_conversation().unwrap());
        conversation.replies.iter().position(|reply| match selector {
            ReplySelector::NextNode(node_id) => reply
                .choice
                .success
                .next_node
                .is_some_and(|index| &*content[conversation.dialogue].nodes[index].id == node_id),
            ReplySelector::SkillTest(key) => {
                reply.choice.skill_test.is_some_and(|(skill, _)| content.get_key(skill) == key)
            }
            ReplySelector::SpentItem(key) => {
                reply.choice.success.script.conditions.contains(&Condition::Spends(content.items.find(key).unwrap(), 1))
            }
            ReplySelector::Price(gold) => reply.get_price() == gold,
            ReplySelector::Fight => reply.starts_fight(),
        })
    });
    Intent::Reply(index.unwrap_or_else(|| panic!("no reply matches {selector:?}")))
}

fn choose_reply(game: &mut TestGame, selector: ReplySelector) {
    let intent = find_reply(game, selector);
    game.run_intent(intent);
}

/// Runs the bot until it wins, and returns the conditions of the epilogue entry that has the title.
fn play_to_ending(game: &mut TestGame) -> Option<Vec<Condition>> {
    let mut bot = Bot::default();
    while step_bot(&mut game.world, &mut bot) {}
    assert_eq!(game.world.read_game(|reader| reader.state.status), GameStatus::Won);
    game.query_knowledge(|knowledge| {
        let ending = knowledge.list_epilogue_entries().into_iter().find(|entry| entry.title.is_some());
        ending.map(|entry| entry.conditions.clone())
    })
}

#[test]
fn cracked_wall_event_chain_survives_saves_and_level_changes_between_steps() {
    let mut game = start_campaign(load_story_only_content());
    game.run_commands("goto 2; reveal");
    let GridPosition { x, y } = find_prefab_symbol(&mut game, "cracked_wall", 'C');
    // Re-entering the level puts the hero on its stairs, so each step must travel from there.
    let run_step = |game: &mut TestGame, commands: &str| {
        game.save_and_load();
        let events = game.collect_events(&format!("goto 1; goto 2; {commands}"));
        game.save_and_load();
        events
    };
    let approach = format!("travel {x} {}", y + 1);
    let [hint, dig, ambush, reward] =
        ["hint", "dig", "ambush", "reward"].map(|event_id| get_cracked_wall_message(&game, event_id));
    assert!(run_step(&mut game, &approach).contains(&hint));
    let events = run_step(&mut game, &approach);
    assert!(!events.contains(&hint), "{events:?}");
    assert_no_event!(events, GameEvent::QuestProgressed { quest, .. } if quest == game.find_row("medal"));
    assert_eq!(game.expect_error(Intent::Move(Direction::North)), ActionError::Blocked(game.find_row("cracked_wall")));
    game.run_commands("give watch");
    assert_eq!(
        game.expect_error(Intent::ApplyItem(game.find_row("watch"), GridPosition::new(x, y))),
        ActionError::NoEffect
    );
    assert!(run_step(&mut game, &format!("give pickaxe; {approach}; use pickaxe {x} {y}")).contains(&dig));
    assert!(game.list_positions("goblin").is_empty());
    assert!(run_step(&mut game, &format!("travel {x} {}", y - 1)).contains(&ambush));
    let goblins: Vec<_> = game.world.read_game(|reader| {
        reader
            .iter_actors_by_definition(reader.content.creatures.find("goblin").unwrap())
            .map(|actor| actor.id.0)
            .collect()
    });
    assert_eq!(goblins.len(), 2);
    assert!(!run_step(&mut game, &format!("hurt 99 {}", goblins[0])).contains(&reward));
    assert!(run_step(&mut game, &format!("hurt 99 {}", goblins[1])).contains(&reward));
    let count_rewards = |game: &mut TestGame| {
        let medal = game.find_row("medal");
        let is_medal =
            |object: &&GroundObject| matches!(object.kind, GroundObjectKind::Item(stack) if stack.item == medal);
        game.world.resource::<Level>().objects.iter().filter(is_medal).count()
    };
    assert_eq!(count_rewards(&mut game), 1);
    let events = run_step(&mut game, &format!("travel {x} {}", y - 1));
    assert!(
        !events.contains(&ambush) && game.list_positions("goblin").is_empty() && count_rewards(&mut game) == 1,
        "{events:?}"
    );
}

#[test]
fn the_audience_can_be_talked_paid_sneaked_promised_or_fought_through() {
    use ReplySelector::*;
    let solutions: [(&str, &[ReplySelector], &str); 5] = [
        ("", &[NextNode("plead"), SkillTest("charisma")], "court_talked"),
        ("give pearl;", &[NextNode("fine"), SpentItem("pearl")], "court_paid"),
        ("", &[NextNode("look")], "court_sneaked"),
        ("", &[NextNode("sworn")], "promised"),
        ("", &[Fight], "court_fought"),
    ];
    for (setup, replies, flag) in solutions {
        let mut game = start_campaign(load_story_only_content());
        game.run_commands(&format!("{setup} goto 6"));
        assert_eq!(game.expect_error(Intent::Recall), get_seized_error(&game));
        for &selector in replies {
            choose_reply(&mut game, selector);
        }
        if flag == "court_sneaked" {
            let drain = game.world.read_game(|reader| {
                reader
                    .level
                    .tiles
                    .positions()
                    .find(|&position| reader.content.get_key(reader.level.tiles[position]).contains("drain"))
                    .unwrap()
            });
            game.run_commands(&format!("reveal; talk {} {}", drain.x, drain.y));
            choose_reply(&mut game, SkillTest("stealth"));
        }
        play_to_ending(&mut game);
        assert!(game.is_flag_set(flag), "{flag}: {:?}", game.world.resource::<GameState>().flags);
    }
}

#[test]
fn campaign_can_be_finished_after_gentle_deaths_at_the_court_and_on_another_level() {
    let mut game = start_campaign(load_story_only_content());
    game.world.resource_mut::<GameState>().is_gentle_mode = true;
    game.run_commands("goto 6; bye; hurt 9999; goto 1; hurt 9999");
    assert_event!(
        game.collect_events("home"),
        GameEvent::LevelEntered { level, .. } if level == game.find_row("city_2")
    );
    play_to_ending(&mut game);
}

#[test]
fn campaign_can_be_finished_with_all_npcs_dead_or_hostile() {
    for is_angered in [false, true] {
        let mut game = start_campaign(load_story_only_content());
        for depth in (0..=8).rev() {
            game.run_commands(&format!("goto {depth}"));
            let npc_ids: Vec<_> = game.world.read_game(|reader| {
                reader
                    .iter_actors()
                    .filter(|actor| actor.faction != Faction::Hero && actor.faction != Faction::Enemy)
                    .map(|actor| actor.id.0)
                    .collect()
            });
            if is_angered && depth == 0 {
                game.run_commands("move nw; attack 15 9");
                continue;
            }
            for id in npc_ids {
                // The first lethal hit only downs a companion, so repeat it.
                while game.try_commands(&format!("hurt 999 {id}")).is_ok() {}
            }
        }
        let expected = if is_angered {
            Condition::Flag("outlaw".into(), true, None)
        } else {
            Condition::Beaten(game.find_row("kelros"), 1)
        };
        assert_eq!(play_to_ending(&mut game), Some(vec![expected]));
    }
}

#[test]
fn watch_post_purchase_uses_conditions_and_decides_the_raid() {
    for is_built in [false, true] {
        let purse = r#"[(id: "purse", name: "purse", read: [GiveGold(80)])]"#;
        let mut game = start_campaign(add_pack(&load_story_only_content(), &[("items/x.ron", purse)]));
        let carpenter_position = game.list_positions("carpenter")[0];
        game.run_commands(&format!("talk {} {}", carpenter_position.0, carpenter_position.1));
        let purchase = find_reply(&mut game, ReplySelector::Price(80));
        assert_eq!(game.expect_error(purchase), ActionError::NeedsGold(80));
        if is_built {
            game.run_commands("give purse; use purse");
            let carpenter_position = game.list_positions("carpenter")[0];
            game.run_commands(&format!("talk {} {}", carpenter_position.0, carpenter_position.1));
            choose_reply(&mut game, ReplySelector::Price(80));
        }
        game.run_commands("goto 1; goto 0; goto 5; goto 0");
        assert_eq!(
            (game.is_flag_set("raid_held"), game.is_flag_set("raid_lost"), game.list_positions("watchman").len()),
            (is_built, !is_built, is_built.into())
        );
    }
}

#[test]
fn the_bot_plays_each_class_from_the_village_to_an_ending() {
    let content = load_base();
    let mut runner = GameRunner::new(&content, BotStyle::Tactical, false);
    let titles: Vec<_> = content
        .endings
        .iter()
        .flat_map(|(_, ending)| &ending.text_variants)
        .filter_map(|entry| entry.title.clone())
        .collect();
    for class in content.list_classes() {
        let winning_game = (0..20)
            .map(|seed| runner.play_game(GameSetup { class, ..GameSetup::with_defaults(&content, seed) }, None))
            .find(|game| game.won);
        assert!(
            winning_game
                .is_some_and(|game| game.depth == 9 && game.ending.is_some_and(|title| titles.contains(&title)))
        );
    }
}
