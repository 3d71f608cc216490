//! Picking up, dropping, equipping and consuming items.

use deepwarden::{
    content::Stat,
    game::{DebugCommand, GameCommand},
    simulation::{ActionError, GameEvent, Intent},
};

use crate::support::TestGame;

const ITEMS: &[(&str, &str)] = &[
    ("rules.ron", "(carry: (hero: 2))"),
    ("slots/x.ron", r#"[(id: "head", name: "head", takes: "head")]"#),
    (
        "items/x.ron",
        r#"[(id: "hood", name: "hood", slot: "head", mods: (defense: 1)),
            (id: "tonic", name: "tonic", drink: [Restore(10), Effect("rage"), Cure("weak")]),
            (id: "crown", name: "crown", needed: true)]"#,
    ),
];

#[test]
fn dropped_item_can_be_picked_up() {
    let mut game = TestGame::with_pack(ITEMS, "@.");
    game.run_commands("give hood; give hood; drop hood; move e");
    assert!(game.try_commands("take").is_err());
    game.run_commands("move w; take");
    assert_eq!(game.count_items("hood"), 2);
}

#[test]
fn equipping_needs_the_item_and_fills_the_first_free_slot() {
    let mut game = TestGame::new("@");
    let [life_ring, strength_ring] = ["ring_life", "ring_strength"].map(|key| game.find_row(key));
    assert_eq!(game.expect_error(Intent::Equip(life_ring)), ActionError::NotCarried(life_ring));
    game.run_commands(
        "give ring_strength; give ring_strength; give ring_life; equip ring_strength; equip ring_strength",
    );
    assert_eq!(game.get_stat('@', Stat::Strength), 6);
    let actor = game.snapshot_actor('@');
    assert_eq!(
        game.collect_events("equip ring_life"),
        [GameEvent::Unequipped { actor, item: strength_ring }, GameEvent::Equipped { actor, item: life_ring }]
    );
    let slot = game.find_row("ring1");
    assert_eq!(game.query_actor('@', |hero| hero.stats.equipment.get(slot)), Some(life_ring));
}

#[test]
fn a_new_slot_is_a_row() {
    let mut game = TestGame::with_pack(ITEMS, "@");
    game.run_commands("give hood; equip hood");
    assert_eq!(game.get_stat('@', Stat::Defense), 1);
}

#[test]
fn full_inventory_rejects_a_new_stack_and_loses_nothing() {
    let mut game = TestGame::with_pack(ITEMS, "@");
    game.run_commands("give hood; equip hood; give chain; drop chain; give tonic; give leather; give tonic");
    let commands: [GameCommand; 3] = [
        Intent::Take.into(),
        Intent::Unequip(game.find_row("head")).into(),
        DebugCommand::GiveItem(game.find_row("chain")).into(),
    ];
    for command in commands {
        assert_eq!(game.expect_error(command), ActionError::InventoryFull(2), "{command:?}");
    }
}

#[test]
fn reequipping_a_life_ring_restores_no_health() {
    let mut game = TestGame::new("@");
    game.run_commands("give ring_life; hurt 30");
    for _ in 0..10 {
        game.run_commands("equip ring_life; remove ring1");
    }
    assert_eq!(game.get_hp('@'), 70);
}

#[test]
fn a_potion_heals_cures_and_does_not_stack() {
    let mut game = TestGame::with_pack(ITEMS, "@");
    game.run_commands("hurt 95; buff weak; give tonic; use tonic");
    assert_eq!((game.get_hp('@'), game.get_stat('@', Stat::Strength)), (15, 5));
    assert!(game.try_commands("use tonic").is_err());
    for _ in 0..10 {
        game.run_commands("give tonic; use tonic");
    }
    assert_eq!((game.get_hp('@'), game.get_stat('@', Stat::Strength)), (100, 5));
}

#[test]
fn quest_item_uses_no_inventory_slot_and_cannot_be_dropped() {
    let mut game = TestGame::with_pack(ITEMS, "@");
    game.run_commands("give hood; give tonic; give crown");
    assert_eq!(game.expect_error(DebugCommand::GiveItem(game.find_row("chain"))), ActionError::InventoryFull(2));
    let crown = game.find_row("crown");
    assert_eq!(game.expect_error(Intent::Drop(crown)), ActionError::QuestItem(crown));
}
