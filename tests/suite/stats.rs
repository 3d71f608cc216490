//! Reference stat values of the base pack, and status effects.

use deepwarden::{
    content::{
        Id, IdleBehavior, Row,
        Stat::{self, *},
    },
    game::{DebugCommand, Game},
    simulation::{ActionError, ActorId, GameEvent, StatLayers},
};

use crate::support::{TestGame, load_base};

#[test]
fn the_ten_enemies_and_the_barbarian_have_their_fixed_rows() {
    use IdleBehavior::*;
    let content = load_base();
    fn join_keys<T: Row>(ids: &[Id<T>]) -> String {
        ids.iter().map(|&id| load_base().get_key(id).to_owned()).collect::<Vec<_>>().join(" ")
    }
    let table = [
        ("rat", "giant rat", [9, 1, 6, 0, 12], "", "", "", Wander),
        ("goblin", "goblin spearman", [16, 2, 5, 1, 10], "", "", "", Wander),
        ("shaman", "goblin shaman", [13, 1, 4, 0, 9], "", "", "", Sleep),
        ("wolf", "blood wolf", [20, 3, 8, 1, 14], "", "", "", Sleep),
        ("wolf_leader", "wolf leader", [36, 4, 9, 2, 14], "", "", "", Sleep),
        ("skeleton", "skeleton", [28, 4, 4, 2, 10], "slash", "blunt", "bleed poison", Sleep),
        ("cultist", "cultist", [26, 3, 6, 1, 11], "", "", "", Wander),
        ("golem", "ore golem", [46, 6, 1, 4, 7], "pierce fire", "blunt", "bleed poison", Sleep),
        ("servant", "stone servant", [14, 2, 3, 1, 9], "", "blunt", "bleed poison", Sleep),
        ("warden", "Warden of the Depths", [120, 5, 4, 3, 10], "", "", "bleed poison", Guard),
        ("barbarian", "barbarian", [48, 7, 4, 3, 10], "", "", "", Wander),
    ];
    for (id, name, stats, resistances, weaknesses, immunities, idle_behavior) in table {
        let definition = &content[content.creatures.find(id).unwrap()];
        assert_eq!([MaxHp, Strength, Agility, Defense, Speed].map(|stat| definition.stats[stat]), stats, "{id}");
        assert_eq!(
            [join_keys(&definition.resistances), join_keys(&definition.weaknesses), join_keys(&definition.immunities)],
            [resistances, weaknesses, immunities],
            "{id}"
        );
        assert_eq!((&*definition.name, definition.idle_behavior), (name, idle_behavior));
    }
    let classes: Vec<_> = content.list_classes().into_iter().map(|class| content.get_key(class)).collect();
    assert_eq!(classes, ["barbarian", "mage", "ranger"]);
}

#[test]
fn the_listed_items_and_effects_have_their_fixed_modifiers() {
    let content = load_base();
    let list_item_modifiers =
        |id| content[content.items.find(id).unwrap()].modifiers.iter_nonzero().collect::<Vec<_>>();
    let list_effect_modifiers =
        |id| content[content.status_effects.find(id).unwrap()].modifiers.iter_nonzero().collect::<Vec<_>>();
    assert_eq!(list_item_modifiers("leather"), [(Defense, 2)]);
    assert_eq!(list_item_modifiers("chain"), [(Defense, 4), (Evasion, -5)]);
    assert_eq!(list_item_modifiers("ring_strength"), [(Strength, 2)]);
    assert_eq!(list_item_modifiers("ring_life"), [(MaxHp, 10)]);
    assert_eq!(list_item_modifiers("amulet_bear"), [(MaxHp, 6), (Strength, 1), (Agility, -1)]);
    assert_eq!(list_effect_modifiers("rage"), [(Strength, 3), (Defense, -2)]);
    assert_eq!(list_effect_modifiers("shield"), [(Defense, 3)]);
    assert_eq!(list_effect_modifiers("weak"), [(Strength, -4)]);
}

fn get_spawned_stat(definition_key: &str, commands: &str, stat: Stat) -> i32 {
    let mut game = TestGame::new_barbarian();
    game.run_commands(&format!("spawn {definition_key} 0 0; {commands}"));
    game.world.read_game(|reader| reader.find_actor(ActorId(2)).unwrap().stats.get(stat))
}

#[test]
fn evasion_is_twice_agility() {
    for (definition_key, evasion) in
        [("barbarian", 8), ("rat", 12), ("goblin", 10), ("skeleton", 8), ("golem", 2), ("wolf", 16)]
    {
        assert_eq!(get_spawned_stat(definition_key, "heal", Evasion), evasion, "{definition_key}");
    }
}

#[test]
fn weakness_clamps_strength_at_zero() {
    for (definition_key, strength) in [("barbarian", 3), ("rat", 0), ("goblin", 0), ("skeleton", 0), ("golem", 2)] {
        assert_eq!(get_spawned_stat(definition_key, "buff weak 2", Strength), strength, "{definition_key}");
    }
}

#[test]
fn base_equipment_and_effects_add_up() {
    let mut game = TestGame::new_barbarian();
    game.run_commands("give chain; equip chain; give ring_strength; equip ring_strength; buff rage");
    assert_eq!([Strength, Defense, Evasion, Accuracy, Crit].map(|stat| game.get_stat('@', stat)), [12, 5, 3, 83, 5]);
    assert_eq!(
        game.query_actor('@', |hero| hero.stats.compute_layers(Strength)),
        StatLayers { base: 7, equipment: 2, effects: 3 }
    );
    assert_eq!(
        game.query_actor('@', |hero| hero.stats.compute_layers(Defense)),
        StatLayers { base: 3, equipment: 4, effects: -2 }
    );
}

#[test]
fn different_effects_add_and_the_same_one_does_not() {
    let mut game = TestGame::new_barbarian();
    game.run_commands("buff rage; buff shield; buff rage");
    assert_eq!([Strength, Defense].map(|stat| game.get_stat('@', stat)), [10, 4]);
}

#[test]
fn unequipping_a_life_ring_clamps_health_to_the_new_maximum() {
    let mut game = TestGame::new_barbarian();
    game.run_commands("give ring_life; equip ring_life; heal; buff weak; remove ring1");
    assert_eq!((game.get_hp('@'), game.get_stat('@', MaxHp), game.get_stat('@', Strength)), (48, 48, 3));
}

#[test]
fn equipment_and_rage_sequence_matches_the_reference_values() {
    let mut game = TestGame::new_barbarian();
    game.run_commands("give chain; give amulet_bear");
    for (step, expected) in [
        ("equip chain", [48, 48, 7, 7, 4, 3]),
        ("equip amulet_bear", [48, 54, 8, 7, 3, 1]),
        ("heal", [54, 54, 8, 7, 3, 1]),
        ("buff rage", [54, 54, 11, 5, 3, 1]),
        ("remove amulet", [48, 48, 10, 5, 4, 3]),
        ("remove armor", [48, 48, 10, 1, 4, 8]),
    ] {
        game.run_commands(step);
        let [max_hp, strength, defense, agility, evasion] =
            [MaxHp, Strength, Defense, Agility, Evasion].map(|stat| game.get_stat('@', stat));
        assert_eq!([game.get_hp('@'), max_hp, strength, defense, agility, evasion], expected, "after {step}");
    }
}

#[test]
fn below_a_quarter_of_health_accuracy_falls_by_fifteen() {
    let mut game = TestGame::new_barbarian();
    game.run_commands("hurt 36");
    assert_eq!(game.get_stat('@', Accuracy), 83);
    game.run_commands("hurt 1");
    assert_eq!(game.get_stat('@', Accuracy), 68);
}

const EFFECTS: &[(&str, &str)] = &[
    (
        "effects/x.ron",
        r#"[(id: "giant", name: "giant", turns: 3, mods: (max_hp: 12, agility: 25)),
            (id: "wither", name: "wither", turns: 3, mods: (max_hp: -500)),
            (id: "venom", name: "venom", turns: 3, each_turn: [Damage(4, "fire")]),
            (id: "mend", name: "mend", turns: 2, each_turn: [Heal(5)])]"#,
    ),
    ("enemies/x.ron", r#"[(id: "i", like: "s", immune: ["venom"]), (id: "f", like: "s", resists: ["fire"])]"#),
];

#[test]
fn effect_expires_after_its_duration_and_its_health_bonus_is_removed() {
    let mut game = TestGame::with_pack(EFFECTS, "@");
    game.run_commands("buff giant; heal; wait; wait");
    assert_eq!((game.get_hp('@'), game.get_stat('@', Crit)), (112, 2));
    let ended = GameEvent::EffectEnded { actor: game.snapshot_actor('@'), effect: game.find_row("giant") };
    assert_eq!(game.collect_events("wait"), [ended]);
    assert_eq!((game.get_hp('@'), game.get_stat('@', MaxHp)), (100, 100));
}

#[test]
fn reapplying_an_effect_refreshes_its_duration() {
    let mut game = TestGame::with_pack(EFFECTS, "@");
    game.run_commands("buff giant; wait; wait; buff giant; wait; wait");
    assert_eq!(game.get_stat('@', MaxHp), 112);
}

#[test]
fn maximum_health_is_never_below_one() {
    let mut game = TestGame::with_pack(EFFECTS, "@");
    game.run_commands("buff wither");
    assert_eq!((game.get_hp('@'), game.get_stat('@', MaxHp)), (1, 1));
}

#[test]
fn effects_damage_and_heal_each_turn() {
    let mut game = TestGame::with_pack(EFFECTS, "@");
    game.run_commands("buff venom");
    game.wait_turns(5);
    assert_eq!(game.get_hp('@'), 88);
    game.run_commands("buff mend");
    game.wait_turns(5);
    assert_eq!(game.get_hp('@'), 98);
}

#[test]
fn immunity_blocks_an_effect_and_resistance_halves_its_damage() {
    let mut game = TestGame::with_pack(EFFECTS, "@#if");
    let venom = game.find_row("venom");
    assert_eq!(
        game.expect_error(DebugCommand::ApplyStatusEffect(venom, Some(ActorId(2)))),
        ActionError::Immune(game.find_row("i"), venom)
    );
    game.run_commands("buff venom 3");
    game.wait_turns(5);
    assert_eq!((game.get_hp('i'), game.get_hp('f')), (20, 14));
}
