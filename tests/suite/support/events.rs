//! Assertions and queries on lists of `GameEvent`s.

use deepwarden::simulation::{ActorSnapshot, GameEvent, combat::HitResult};

/// Returns the number of `events` that match `pattern`.
macro_rules! count_events {
    ($events:expr, $pattern:pat $(if $guard:expr)?) => {
        $events.iter().filter(|&event| matches!(*event, $pattern $(if $guard)?)).count()
    };
}

/// Asserts that at least one of `events` matches `pattern`.
macro_rules! assert_event {
    ($events:expr, $($pattern:tt)+) => {{
        let events = &$events;
        let match_count = $crate::support::count_events!(events, $($pattern)+);
        assert!(match_count > 0, "no event matches `{}`: {events:#?}", stringify!($($pattern)+));
    }};
}

/// Asserts that none of `events` matches `pattern`.
macro_rules! assert_no_event {
    ($events:expr, $($pattern:tt)+) => {{
        let events = &$events;
        let match_count = $crate::support::count_events!(events, $($pattern)+);
        assert!(match_count == 0, "an event matches `{}`: {events:#?}", stringify!($($pattern)+));
    }};
}

pub(crate) use {assert_event, assert_no_event, count_events};

/// Returns the attacker, target and hit result of each attack in `events`.
pub fn list_attacks(events: &[GameEvent]) -> Vec<(ActorSnapshot, ActorSnapshot, HitResult)> {
    let as_attack = |event: &GameEvent| match *event {
        GameEvent::Attacked { attacker, target, hit_result, .. } => Some((attacker, target, hit_result)),
        _ => None,
    };
    events.iter().filter_map(as_attack).collect()
}

/// Returns the text of each `Say` effect in `events`.
pub fn list_messages(events: &[GameEvent]) -> Vec<&str> {
    events.iter().filter_map(|event| if let GameEvent::Message(text) = event { Some(&**text) } else { None }).collect()
}
