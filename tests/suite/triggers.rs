//! The scripts that run on a hit, on damage, on death and on each turn.

use deepwarden::{content::Stat, simulation::GameEvent};

use crate::{
    abilities::DUMMY_ENEMIES,
    support::{HERO_ID, TestGame, assert_no_event, count_events, list_messages},
};

pub const ENEMY_WITH_TRIGGERS: &[(&str, &str)] = &[(
    "enemies/x.ron",
    r#"[(id: "r", like: "r", damage: 1, on_hit: [Effect("slow")], on_hurt: (checks: [Range(1)], results: [Damage(3)]),
         each_turn: [Heal(1)], on_death: (radius: 1, results: [Damage(10)]))]"#,
)];

#[test]
fn creature_row_defines_its_triggers() {
    let mut game = TestGame::with_pack(ENEMY_WITH_TRIGGERS, "@r");
    game.run_commands("move e");
    assert_eq!((game.get_hp('@'), game.get_hp('r'), game.get_stat('@', Stat::Speed)), (96, 11, 7));
    game.run_commands("hurt 99 2");
    assert_eq!(game.get_hp('@'), 86);
}

#[test]
fn only_the_active_weapon_triggers_on_hit() {
    let rows = [
        ("items/x.ron", r#"[(id: "x", name: "x", slot: "weapon", weapon: (mana: 10), on_hit: [Say("Zing.")])]"#),
        DUMMY_ENEMIES[0],
    ];
    let mut game = TestGame::with_pack(&rows, "@a");
    assert_eq!(list_messages(&game.collect_events("give x; equip x; move e")), ["Zing."]);
    assert_no_event!(game.collect_events("move e"), GameEvent::Message(_));
}

#[test]
fn mutually_recursive_triggers_terminate() {
    let row = r#"[(id: "r", like: "r", stats: (max_hp: 1000000), on_hit: [Strike(100)],
                   on_hurt: (radius: 3, results: [Damage(1), Damage(1), Heal(9), Teleport]))]"#;
    let mut game = TestGame::with_pack(
        &[("enemies/x.ron", row), ("classes/x.ron", r#"[(id: "tester", like: "tester", stats: (max_hp: 1000000))]"#)],
        "@rrr rrrr r...",
    );
    game.run_commands("hurt 1 2; wait; wait");
    assert!(game.get_hp('@') < 1_000_000);
}

#[test]
fn life_steal_does_not_apply_to_allies_or_summons() {
    let rows = [
        ("classes/x.ron", r#"[(id: "tester", like: "tester", on_hit: [OnSelf([Heal(5)])])]"#),
        (
            "enemies/x.ron",
            r#"[(id: "s", like: "s", damage: 0), (id: "k", like: "s", stats: (max_hp: 1), on_death: [Summon("s")])]"#,
        ),
    ];
    for (target, is_healed) in [("spawn s 1 0", true), ("spawn inf 1 0", false), ("spawn k 1 0; hurt 1 2", false)] {
        let events = TestGame::with_pack(&rows, "@.").collect_events(&format!("hurt 50; {target}; attack 1 0"));
        let heal_count = count_events!(events, GameEvent::Restored { actor, hp: 5, .. } if actor.id == HERO_ID);
        assert_eq!(heal_count, usize::from(is_healed), "{target}");
    }
}
