//! Property-based tests.

use deepwarden::{
    console,
    content::{Content, Packs, Stat},
    game::{DebugCommand, Game, check_invariants},
    grid::{Dice, Direction, Distribution, Grid, GridPosition, compute_field_of_view, has_clear_line},
    persistence::Save,
    simulation::{Activation, ActorId, Intent, Order, Trade},
};
use proptest::{prelude::*, sample::Index};

use crate::{
    dungeon::assert_level_valid,
    support::{TestGame, add_pack, configure_cases, load_base, new_game},
};

fn compute_visible_tiles(walls: &Grid<bool>, origin: GridPosition) -> Grid<bool> {
    let mut visible = Grid::new(walls.size(), false);
    compute_field_of_view(
        origin,
        7,
        |position| walls.get(position) != Some(false),
        |position| {
            if visible.contains(position) {
                visible[position] = true;
            }
        },
    );
    visible
}

/// Maps three random indices to a player intent or a debug command.
fn choose_command(
    content: &Content,
    hero: GridPosition,
    [command_index, row_index, target_index]: [Index; 3],
) -> deepwarden::game::GameCommand {
    fn pick_row<T: deepwarden::content::Row>(content: &Content, index: Index) -> deepwarden::content::Id<T> {
        T::get_table(content).iter().nth(index.index(T::get_table(content).iter().count())).unwrap().0
    }
    let actor_id = Some(ActorId(target_index.index(20) as u32));
    let target = hero.iter_square(3).nth(target_index.index(49)).unwrap();
    match command_index.index(31) {
        0 => Intent::Wait.into(),
        1 => Intent::Take.into(),
        2 => Intent::UseStairs.into(),
        3 => Intent::Drop(pick_row(content, row_index)).into(),
        4 | 5 => Intent::Equip(pick_row(content, row_index)).into(),
        6 => Intent::Unequip(pick_row(content, row_index)).into(),
        7 => Intent::Activate(
            Activation::from_item(content, pick_row(content, row_index), target_index.index(2) == 0),
            Some(target),
        )
        .into(),
        17..22 => Intent::Activate(Activation::Ability(pick_row(content, row_index)), Some(target)).into(),
        8 => Intent::Attack(target).into(),
        9 => Intent::ChoosePerk(pick_row(content, row_index)).into(),
        10 => DebugCommand::GiveItem(pick_row(content, row_index)).into(),
        11 => DebugCommand::ApplyStatusEffect(pick_row(content, row_index), actor_id).into(),
        12 | 13 => DebugCommand::Heal(None).into(),
        14 => DebugCommand::Damage(row_index.index(20) as i32, actor_id).into(),
        15 => DebugCommand::Spawn(pick_row(content, row_index), target).into(),
        16 => DebugCommand::GoToLevel(pick_row(content, row_index)).into(),
        22 | 23 => {
            let orders = [
                Order::Follow,
                Order::Hold,
                Order::Retreat,
                Order::Attack(ActorId(row_index.index(20) as u32)),
                Order::Fetch(target),
            ];
            Intent::Order(ActorId(target_index.index(30) as u32), *row_index.get(&orders)).into()
        }
        24 => Intent::Trade(
            ActorId(target_index.index(30) as u32),
            target_index.get(&[Trade::Give, Trade::Equip, Trade::Take])(pick_row(content, row_index)),
        )
        .into(),
        _ => Intent::Move(*row_index.get(&Direction::ALL)).into(),
    }
}

fn mutate_bytes(text: &[u8], edits: &[(Index, u8, Index)]) -> Vec<u8> {
    const FRAGMENTS: [&str; 12] = ["", "(", "]", "\"", ",", "-", "0", "99999", "2147483647", "é", "//", "None"];
    let mut bytes = text.to_vec();
    for (start_index, length, fragment) in edits {
        let start = start_index.index(bytes.len());
        bytes.splice(start..bytes.len().min(start + usize::from(*length)), fragment.get(&FRAGMENTS).bytes());
    }
    bytes
}

fn generate_edits() -> impl Strategy<Value = Vec<(Index, u8, Index)>> {
    prop::collection::vec((any::<Index>(), 0..3_u8, any::<Index>()), 1..3)
}

proptest! {
    #![proptest_config(configure_cases(48))]

    #[test]
    fn field_of_view_is_symmetric_and_agrees_with_line_of_fire(cells in prop::collection::vec(prop::bool::weighted(0.25), 144)) {
        let mut walls = Grid::new((12, 12), false);
        for (position, is_wall) in walls.positions().zip(cells) {
            walls[position] = is_wall;
        }
        let open_tiles: Vec<_> = walls.positions().filter(|&position| !walls[position]).map(|position| (position, compute_visible_tiles(&walls, position))).collect();
        for (a, visible_from_a) in &open_tiles {
            for (b, visible_from_b) in &open_tiles {
                prop_assert_eq!(visible_from_a[*b], visible_from_b[*a]);
                prop_assert_eq!(visible_from_a[*b], a.is_within_radius(7, *b) && has_clear_line(*a, *b, |position| walls[position]));
            }
        }
    }

    #[test]
    fn levels_of_any_definition_are_connected(
        seed: u64,
        (width, height) in (16..70, 16..70),
        layout in prop::sample::select(&["Rooms", "Caves", "Streets", "Foundry", "Open"][..]),
        (rough, props, enemies) in (0..=100, 0..300, 0..300),
    ) {
        let room = if width >= 24 { r#""cracked_wall""# } else { "" };
let row = format!(
            r#"[(id: "mine_2", like: "mine_2", layout: {layout}, size: ({width}, {height}), rough: {rough}, rooms: [{room}], set_pieces: (0, 6), pit: "chasm",
                 decor: [("grass", {props}), ("pillar", {props}), ("chasm", {props})], enemies: {enemies}, guardians: ["warden"])]"#
        );
        let content = add_pack(&load_base(), &[("levels/x.ron", &row)]);
        for offset in 0..20 {
            assert_level_valid(&content, content.find_level_at_depth(2).unwrap(), seed.wrapping_add(offset));
        }
    }

    #[test]
    fn any_commands_keep_the_invariants_and_rejected_ones_change_nothing(
        seed: u64,
        commands in prop::collection::vec(any::<[Index; 3]>(), 200),
    ) {
        let content = load_base();
        let mut world = new_game(&content, "mage", seed);
        for (ability, _) in content.abilities.iter() {
            world.execute_command(DebugCommand::LearnAbility(ability)).unwrap();
        }
        for choice in commands {
            let (before, hero) = (world.capture_snapshot().compute_hash(), world.read_game(|reader| reader.get_hero().position));
            if world.execute_command(choose_command(&content, hero, choice)).is_err() {
                prop_assert_eq!(world.capture_snapshot().compute_hash(), before);
            }
            prop_assert_eq!(check_invariants(&mut world), Ok(()));
            world.read_game(|reader| {
                for (actor, stat) in reader.iter_actors().flat_map(|actor| Stat::ALL.map(|stat| (actor, stat))) {
                    assert!(actor.get_health() <= actor.get_max_hp());
                    assert_eq!(actor.stats.list_sources(stat).iter().map(|term| term.1).sum::<i32>(), actor.stats.get(stat));
assert_eq!(actor.stats.compute_totals().get(stat), actor.stats.get(stat));
                }
            });
        }
    }

    #[test]
    fn equipping_then_removing_restores_every_stat(mods in prop::array::uniform19(-60..60), has_armor: bool) {
        let mods: Vec<_> = Stat::ALL.iter().zip(mods).map(|(stat, amount)| format!("{}: {amount}", stat.key())).collect();
        let row = format!(r#"[(id: "x", name: "x", slot: "amulet", mods: ({}))]"#, mods.join(", "));
        let mut game = TestGame::with_pack(&[("items/x.ron", &row)], "@");
        game.run_commands(if has_armor { "give x; give chain; equip chain" } else { "give x" });
        let before = Stat::ALL.map(|stat| game.get_stat('@', stat));
        game.run_commands("equip x; remove amulet");
        prop_assert_eq!(Stat::ALL.map(|stat| game.get_stat('@', stat)), before);
    }

    #[test]
    fn dice_round_trip_through_text_and_their_probabilities_sum_to_one(count in 1..12, sides in 1..30, bonus in -20..20) {
        let dice = Dice { count, sides, bonus };
        prop_assert_eq!(dice.to_string().parse(), Ok(dice));
        let compute_expectation = |transform: fn(i32) -> f64| Distribution::from_dice(dice).iter_totals().map(|(total, chance)| transform(total) * chance).sum::<f64>();
        prop_assert!((compute_expectation(|_| 1.0) - 1.0).abs() < 1e-9 && (compute_expectation(f64::from) - dice.compute_mean()).abs() < 1e-6);
    }
}

proptest! {
    #![proptest_config(configure_cases(400))]

    #[test]
    fn corrupted_pack_is_rejected_with_a_location_or_playable(file: Index, edits in generate_edits()) {
        let mut sources = load_base().sources.clone();
        let ron_files: Vec<_> = sources.files.keys().filter(|key| key.1.ends_with(".ron")).cloned().collect();
        let bytes = sources.files.get_mut(file.get(&ron_files)).unwrap();
        *bytes = mutate_bytes(bytes, &edits).into();
        match Content::load(sources) {
            Err(diagnostics) => prop_assert!(diagnostics.to_string().starts_with("assets")),
            Ok(content) => {
                let mut world = new_game(&content, content.get_key(content.rules.default_class), 1);
                for (level, _) in content.levels.iter() {
                    world.execute_command(DebugCommand::GoToLevel(level)).ok();
                    for _ in 0..2 {
                        world.execute_command(Intent::Wait).ok();
                    }
                    prop_assert_eq!(check_invariants(&mut world), Ok(()));
                }
            }
        }
    }

    #[test]
    fn corrupted_save_is_rejected_or_playable(edits in generate_edits()) {
        let mut game = TestGame::with_pack(&[], "@.w.r.s");
        game.run_commands("give chain; equip chain; buff rage; wait");
        let saved = game.world.capture_snapshot();
        let corrupted = mutate_bytes(Save::from(saved.clone()).to_text().as_bytes(), &edits);
        if let Ok(Save { snapshot, .. }) = Save::parse(&String::from_utf8_lossy(&corrupted), saved.content) {
            game.world.restore_snapshot(snapshot);
            for _ in 0..5 {
                game.world.execute_command(Intent::Move(Direction::East)).ok();
            }
            prop_assert_eq!(check_invariants(&mut game.world), Ok(()));
        }
    }

    #[test]
    fn rejected_console_line_changes_nothing(
        line in "(move|attack|travel|spawn rat|hurt|goto|odds|sheet|buff rage|give|talk|reply|buy key|use pickaxe|inspect|rewind|tile|\\PC{0,6})( (-?[0-9]{1,11}|\\PC{0,5})){0,3}",
    ) {
        let mut game = TestGame::new("@.r");
        let before = game.get_hash();
        if console::execute_line(&mut game.world, &Packs::default(), &line).is_err() {
            prop_assert_eq!(game.get_hash(), before);
        }
    }
}
