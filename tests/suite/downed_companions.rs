//! Downing, reviving and killing companions.

use std::assert_matches;

use deepwarden::{
    content::{BarkTrigger, Stat},
    grid::{Direction, GridPosition},
    simulation::{ActionError, Activation, ActorId, AiGoal, GameEvent, Intent, Order, OrderRejection, Trade},
};

use crate::{
    party::{create_party_game, is_downed},
    support::{HERO_ID, assert_event, list_attacks},
};

#[test]
fn defeated_companion_is_downed_ignored_by_enemies_and_revivable() {
    let mut game = create_party_game("..@ig");
    let events = game.collect_events("order 2 hold; wait; wait");
    assert_event!(events, GameEvent::Downed { actor, is_repeat: false } if actor.id == game.get_id('i'));
    assert!(
        list_attacks(&game.wait_turns(1)).iter().all(|attack| attack.1.id != game.get_id('i'))
            && is_downed(&mut game, 'i')
    );
    assert_eq!((game.get_position('g'), game.get_position('i')), ((3, 0), (4, 0)));
    let events = game.collect_events("hurt 900 3; move e; move e");
    assert_event!(
        events,
        GameEvent::Revived { actor, helper: Some(helper) } if game.is_visible(actor, "i") && helper.id == HERO_ID
    );
    assert!(game.get_hp('i') > 1);

    let mut game_with_ally = create_party_game("@#ik");
    game_with_ally.run_commands("hurt 99 2; wait");
    let mut game_without_ally = create_party_game("@#i");
    game_without_ally.run_commands("hurt 99 2");
    game_without_ally.wait_turns(8);
    assert!(
        game_with_ally.get_hp('i') > 1 && game_without_ally.get_hp('i') == 1 && !is_downed(&mut game_without_ally, 'i')
    );
}

#[test]
fn companion_downed_twice_stays_down_while_an_enemy_is_visible() {
    let mut game = create_party_game("..@ig");
    let events = game.collect_events("order 2 hold; wait; wait");
    assert_event!(events, GameEvent::Downed { actor, is_repeat: false } if actor.id == game.get_id('i'));
    let events = game.collect_events("move e");
    assert_event!(
        events,
        GameEvent::Revived { actor, helper: Some(helper) } if game.is_visible(actor, "i") && helper.id == HERO_ID
    );
    assert_event!(events, GameEvent::Downed { actor, is_repeat: true } if actor.id == game.get_id('i'));
    assert_eq!(
        game.expect_error(Intent::Order(ActorId(2), Order::Follow)),
        ActionError::OrderRejected(game.find_row("i"), OrderRejection::ReviveBlocked)
    );
    game.run_commands("buff stun 3; move e");
    assert_eq!((game.get_position('@'), game.get_position('i'), game.get_goal('i')), ((3, 0), (2, 0), AiGoal::Downed));
    let events = game.collect_events("hurt 900 3; move w");
    assert_event!(
        events,
        GameEvent::Revived { actor, helper: Some(helper) } if game.is_visible(actor, "i") && helper.id == HERO_ID
    );
}

#[test]
fn only_a_ruthless_enemy_kills_a_downed_companion_and_survivors_grieve() {
    let mut game = create_party_game("o.@=ix");
    let before = [Stat::Anger, Stat::Pride, Stat::Courage].map(|stat| game.get_stat('o', stat));
    let events = game.collect_events("order 3 hold; wait; wait; wait");
    assert_event!(events, GameEvent::Downed { actor, is_repeat: false } if actor.id == game.get_id('i'));
    let inf_id = game.get_id('i');
    let is_death = |event: &GameEvent| match event {
        GameEvent::Died { actor, cause, .. } => actor.id == inf_id && cause.is_death(),
        _ => false,
    };
    let death_index = events.iter().position(is_death).unwrap();
    assert_matches!(
        events[death_index + 1],
        GameEvent::Barked { actor, trigger: BarkTrigger::Grief, .. } if game.is_visible(actor, "o")
    );
    assert_eq!(
        [Stat::Anger, Stat::Pride, Stat::Courage].map(|stat| game.get_stat('o', stat)),
        [before[0] + 1, before[1] - 2, before[2] - 1]
    );
}

#[test]
fn downed_companion_is_not_hit_by_confused_or_area_attacks_and_cannot_trade() {
    let mut game = create_party_game("@i...");
    game.run_commands("hurt 99 2; give flask_frost");
    let flask = game.find_row("flask_frost");
    game.query_knowledge(|knowledge| {
        let preview = knowledge.preview_action(Some(Activation::Throw(flask)), GridPosition::new(3, 0));
        assert_eq!(preview.validation, Ok(()));
        assert!(preview.affected_actors.iter().all(|(actor, _)| actor.id != ActorId(2)));
    });
    assert_eq!(
        game.expect_error(Intent::Trade(ActorId(2), Trade::Give(flask))),
        ActionError::OrderRejected(game.find_row("i"), OrderRejection::Downed)
    );
    let mut game = create_party_game("i@s");
    for _ in 0..12 {
        game.run_commands("heal; heal 3; buff confusion");
        if !is_downed(&mut game, 'i') {
            game.run_commands("hurt 99 2");
        }
        assert!(
            list_attacks(&game.run_intent(Intent::Move(Direction::East)))
                .iter()
                .all(|attack| attack.1.id != game.get_id('i'))
        );
    }
}
