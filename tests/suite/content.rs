//! Packs, `like` inheritance, file encodings and diagnostics.

use deepwarden::content::{Content, IdleBehavior, Packs, Stat, diff_content};
use tempfile::tempdir;

use crate::support::{add_pack, encode_png, load_base, try_add_pack, write_file};

fn get_stat(content: &Content, definition_key: &str, stat: Stat) -> i32 {
    content[content.creatures.find(definition_key).unwrap()].stats[stat]
}

fn load_from_disk(files: &[(&str, &[u8])]) -> Result<Content, String> {
    let pack = tempdir().unwrap();
    for (path, bytes) in files {
        write_file(pack.path(), path, bytes);
    }
    Packs { base: None, overlays: vec![pack.path().into()] }
        .load_content()
        .map_err(|diagnostics| diagnostics.to_string())
}

/// Loads `text` as the pack file `path` and formats each diagnostic as `line:column message`.
fn list_diagnostics(path: &str, text: &str) -> Vec<String> {
    let diagnostics = try_add_pack(&load_base(), &[(path, text)]).err().expect("the pack is rejected");
    diagnostics
        .0
        .iter()
        .map(|diagnostic| format!("{}:{} {}", diagnostic.location.line, diagnostic.location.column, diagnostic.message))
        .collect()
}

fn assert_diagnostic(path: &str, text: &str, anchor: &str, expected: &str) {
    let diagnostics = list_diagnostics(path, text);
    let location = format!("1:{} ", text[..text.find(anchor).unwrap()].chars().count() + 1);
    assert!(
        diagnostics.len() == 1 && diagnostics[0].starts_with(&location) && diagnostics[0].contains(expected),
        "{text}\n{diagnostics:?}"
    );
}

#[test]
fn an_enemy_needs_only_an_id_a_name_and_health() {
    let content = add_pack(&load_base(), &[("enemies/x.ron", r#"[(id: "blob", name: "blob", stats: (max_hp: 3))]"#)]);
    let blob = &content[content.creatures.find("blob").unwrap()];
    assert_eq!(blob.stats.iter_nonzero().collect::<Vec<_>>(), [(Stat::MaxHp, 3), (Stat::Speed, 10)]);
    assert_eq!((blob.idle_behavior, blob.appearance.glyph, blob.spawn_rule.depth), (IdleBehavior::Wander, 'b', None));
    assert_eq!(content.get_key(blob.attack.as_ref().unwrap().damage_type), "blunt");
}

#[test]
fn like_merges_stats_and_weapons_and_replaces_lists() {
    let content = add_pack(
        &load_base(),
        &[
            ("enemies/x.ron", r#"[(id: "big", like: "Golem", stats: (max_hp: 99), resists: ["slash"], depth: None)]"#),
            ("items/x.ron", r#"[(id: "quick", like: "bow", weapon: (cost: 50))]"#),
        ],
    );
    let big = &content[content.creatures.find("big").unwrap()];
    assert_eq!((big.stats[Stat::MaxHp], big.stats[Stat::Strength], &*big.name), (99, 6, "ore golem"));
    assert_eq!((big.resistances.len(), big.spawn_rule.depth), (1, None));
    let [quick, bow] = ["quick", "bow"].map(|id| content[content.items.find(id).unwrap()].weapon.clone().unwrap());
    assert_eq!((quick.cost, quick.damage), (50, bow.damage));
}

#[test]
fn like_is_resolved_after_all_packs_and_own_id_patches_the_earlier_row() {
    let first = add_pack(
        &load_base(),
        &[("enemies/x.ron", r#"[(id: "kin", like: "rat"), (id: "rat", like: "rat", stats: (speed: 15))]"#)],
    );
    let second = add_pack(&first, &[("enemies/x.ron", r#"[(id: "rat", like: "rat", stats: (max_hp: 50))]"#)]);
    assert_eq!([Stat::MaxHp, Stat::Speed, Stat::Agility].map(|stat| get_stat(&second, "kin", stat)), [50, 15, 6]);
}

#[test]
fn a_known_id_replaces_the_row_and_rules_change_only_what_they_name() {
    let rat = ("enemies/x.ron", r#"[(id: "RAT", name: "mouse", stats: (max_hp: 2))]"#);
    let content = add_pack(&load_base(), &[rat, ("rules.ron", "(senses: (sight: 3))")]);
    assert_eq!(get_stat(&content, "rat", Stat::Agility), 0);
    assert_eq!(
        (content.rules.perception.sight, content.rules.perception.trail_turns),
        (3, load_base().rules.perception.trail_turns)
    );
}

const CANONICAL_FILE: &str =
    "// Крыса\n[\n    (id: \"rat\", like: \"rat\", name: \"Крыса é\", stats: (max_hp: 31)), // a note\n]\n";

#[test]
fn content_is_independent_of_encoding_line_endings_and_formatting() {
    let encode_utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        [0xfeff].into_iter().chain(CANONICAL_FILE.encode_utf16()).flat_map(to_bytes).collect::<Vec<_>>()
    };
    let canonical = load_from_disk(&[("enemies/rats.ron", CANONICAL_FILE.as_bytes())]).unwrap();
    assert_eq!(list_changes(&load_base(), &canonical), ["giant rat: name giant rat -> Крыса é, max_hp 9 -> 31"]);
    for (path, bytes) in [
        ("enemies/rats.ron", format!("\u{feff}{CANONICAL_FILE}").into_bytes()),
        ("enemies/rats.ron", CANONICAL_FILE.replace('\n', "\r\n").into_bytes()),
        ("enemies/rats.ron", CANONICAL_FILE.replace('\n', "\r").into_bytes()),
        ("enemies/rats.ron", format!("{CANONICAL_FILE}// the end").into_bytes()),
        ("enemies/rats.ron", format!("#![enable(implicit_some)]\n{CANONICAL_FILE}").into_bytes()),
        ("enemies/rats.ron", CANONICAL_FILE.replace("(id:", "/* x */ Enemy(id: /* y */").into_bytes()),
        ("enemies/rats.ron", CANONICAL_FILE.replace(' ', "\u{a0}").into_bytes()),
        ("enemies/rats.ron", encode_utf16(u16::to_le_bytes)),
        ("enemies/rats.ron", encode_utf16(u16::to_be_bytes)),
        ("Enemies/old ones/RATS.RON", CANONICAL_FILE.trim_end().into()),
    ] {
        assert_eq!(list_changes(&canonical, &load_from_disk(&[(path, &bytes)]).unwrap()), [""; 0]);
    }
}

#[test]
fn comment_only_and_editor_temporary_files_change_nothing() {
    let ignored_paths = ["rat.ron~", ".rat.ron.swp", "._rat.ron", ".#rat.ron", "#rat.ron#", "rat.ron.bak", "notes.txt"];
    let ignored_paths = ignored_paths.map(|name| format!("enemies/{name}"));
    let mut files: Vec<(&str, &[u8])> =
        ignored_paths.iter().map(|path| (path.as_str(), &b"\xff not RON"[..])).collect();
    files.extend([
        ("enemies/later.ron", &b"// soon\n/* very */"[..]),
        ("items/new.ron", b""),
        ("rules.ron", b"// none"),
    ]);
    assert_eq!(list_changes(&load_base(), &load_from_disk(&files).unwrap()), [""; 0]);
}

#[test]
fn a_legacy_code_page_is_named_as_the_cause() {
    let error = load_from_disk(&[("enemies/x.ron", b"[\n(id: \"x\", name: \"caf\xe9\")]")]).err().unwrap();
    assert!(error.contains("x.ron:2:21: error: the file is not UTF-8"), "{error}");
}

#[test]
fn dice_parser_accepts_case_and_whitespace_variants() {
    for (input, expected) in [("2D6", "2d6"), ("d6", "1d6"), ("2d6 + 1", "2d6+1"), (" 1 d 4 - 1 ", "1d4-1"), ("7", "7")]
    {
        let content =
            add_pack(&load_base(), &[("enemies/x.ron", &format!(r#"[(id: "rat", like: "rat", hide: "{input}")]"#))]);
        assert_eq!(content[content.creatures.find("rat").unwrap()].natural_armor.to_string(), expected);
    }
}

#[test]
fn typo_diagnostic_has_location_source_line_and_suggestion() {
    let text = "[\n  (id: \"x\", like: \"rat\", immune: [\"poisn\"]),\n]";
    let message = try_add_pack(&load_base(), &[("enemies/x.ron", text)]).err().unwrap().to_string();
    assert!(message.contains("x.ron:2:35: error: unknown effect `poisn`; did you mean `poison`?"), "{message}");
    assert!(
        message.contains("2 |   (id: \"x\", like: \"rat\", immune: [\"poisn\"]),") && message.contains("^^^^^^^"),
        "{message}"
    );
}

#[test]
fn each_invalid_value_gives_one_diagnostic_at_its_location() {
    let assert_enemy_diagnostic = |fields: &str, anchor, expected| {
        assert_diagnostic("enemies/x.ron", &format!(r#"[(id: "x", like: "rat", {fields})]"#), anchor, expected)
    };
    assert_enemy_diagnostic("stats: (strenght: 1)", "strenght", "did you mean `strength`?");
    assert_enemy_diagnostic(r#"name: "é", nmae: "b""#, "nmae", "did you mean `name`?");
    assert_enemy_diagnostic("xp: 1, xp:2", "xp:2", "`xp` is given twice");
    assert_enemy_diagnostic("mood: Slep", "Slep", "did you mean `Sleep`?");
    assert_enemy_diagnostic(r#"hide: "0d6""#, "\"0d6", "1 to 50 dice");
    assert_enemy_diagnostic(r#"hide: "1d0""#, "\"1d0", "1 to 100 sides");
    assert_enemy_diagnostic(r#"hide: "99999999999999999999d6""#, "\"99", "1 to 50 dice");
    assert_enemy_diagnostic(r#"hide: "2x6""#, "\"2x6", "is not dice");
    assert_enemy_diagnostic(
        "stats: (max_hp: 2147483647)",
        "2147",
        "`max_hp` must be an integer from 1 to 1000000, found `2147483647`",
    );
    assert_enemy_diagnostic("stats: (max_hp: 0)", "0)", "from 1 to 1000000");
    assert_enemy_diagnostic("xp: 1.5", "1.5", "`xp` must be an integer from 0 to 1000000, found `1.5`");
    assert_enemy_diagnostic("xp: Some(3)", "Some", "without `Some(..)`");
    assert_enemy_diagnostic("depth: (7, 5)", "(7", "write `(5, 7)`");
    assert_enemy_diagnostic(r#"color: "red""#, "\"red", "a colour such as");
    assert_enemy_diagnostic(r#"resists: "fire""#, "\"fire", "a list in square brackets");
    assert_enemy_diagnostic(r#"name: "a\u{1b}[2J""#, "\"a", "control character");
    assert_enemy_diagnostic(r#"sprite: "../../secret.png""#, "\"..", "inside the `sprites` directory");
    assert_enemy_diagnostic(r#"sprite: "/etc/x.png""#, "\"/etc", "inside the `sprites` directory");
    assert_enemy_diagnostic(r#"sprite: "creatures/ratt.png""#, "\"cre", "did you mean `creatures/rat.png`?");
    assert_enemy_diagnostic("xp: 1 hide: 2", "hide", "expected a comma");
    assert_enemy_diagnostic("name: “x”", "“", "straight quotes");

    assert_diagnostic("enemies/x.ron", r#"[(id: "x", like: "gobln")]"#, "\"gob", "did you mean `goblin`?");
    assert_diagnostic("enemies/x.ron", r#"[(id: "x", like: "X")]"#, "\"X", "no earlier pack defines");
    assert_diagnostic("enemies/x.ron", r#"[(id: "x", stats: (max_hp: 1))]"#, "(id", "`name` is missing");
    assert_diagnostic("enemies/x.ron", r#"[(name: "x")]"#, "(name", "needs an `id`");
    assert_diagnostic("enemies/x.ron", r#"(id: "x")"#, "(id", "a list of rows");
    assert_diagnostic("classes/x.ron", r#"[(id: "rat", like: "rat")]"#, "\"rat", "is defined in another directory");
    assert_diagnostic("items/x.ron", r#"[(id: "x", name: "x", slot: "rign")]"#, "\"rign", "did you mean `ring`?");
    assert_diagnostic("enemys/x.ron", "[]", "[", "did you mean `enemies`?");
    assert_diagnostic("rules.ron", "(senses: (sigth: 3))", "sigth", "did you mean `sight`?");
    assert_diagnostic("rules.ron", r#"(default_class: "rat")"#, "\"rat", "unknown class");
    assert_diagnostic(
        "levels/x.ron",
        r#"[(id: "x", like: "arena", floor: "pillar")]"#,
        "\"pil",
        "in `floor` must have none of `solid`, `chasm` and `opens_to`",
    );
    assert_diagnostic("levels/x.ron", r#"[(id: "x", like: "hall", depth: 12)]"#, "12", "no level has depth 11");
    assert_diagnostic("levels/x.ron", r#"[(id: "x", like: "arena", size: (9000, 20))]"#, "9000", "from 16 to 250");
}

#[test]
fn duplicate_id_reports_both_locations_and_a_cycle_lists_its_rows() {
    let duplicate_diagnostics =
        list_diagnostics("enemies/x.ron", "[(id: \"a\", like: \"rat\"),\n (id: \"A\", like: \"rat\")]");
    assert!(
        duplicate_diagnostics[0].starts_with("2:7 ") && duplicate_diagnostics[0].ends_with("x.ron:1:7"),
        "{duplicate_diagnostics:?}"
    );
    let cycle_diagnostics = list_diagnostics("enemies/x.ron", r#"[(id: "a", like: "b"), (id: "b", like: "a")]"#);
    assert!(cycle_diagnostics.iter().any(|diagnostic| diagnostic.contains("a -> b -> a")), "{cycle_diagnostics:?}");
}

#[test]
fn all_diagnostics_are_reported_at_once_without_cascading_errors() {
    let files = [
        ("enemies/a.ron", r#"[(id: "a", like: "rat", xp: -1, hdie: 1, loot: [("lost", 5)]), (id: "b", like: "a")]"#),
        ("items/b.ron", r#"[(id: "lost", name: "#),
        ("items/c.ron", r#"[(id: "c", name: "c", slot: "rign")]"#),
        ("effects/c.ron", r#"[(id: "c", name: "c", turns: 0)]"#),
    ];
    let diagnostics = try_add_pack(&load_base(), &files).err().unwrap();
    assert_eq!(diagnostics.0.len(), 5, "{diagnostics}");
}

#[test]
fn exceeded_limit_is_named_in_the_diagnostic() {
    let format_nested_row =
        |depth| format!(r#"[(id: "x", like: "rat", loot: {}{})]"#, "[".repeat(depth), "]".repeat(depth));
    for depth in [20, 100_000] {
        assert!(
            list_diagnostics("enemies/x.ron", &format_nested_row(depth))
                .iter()
                .any(|diagnostic| diagnostic.contains("limit of 16"))
        );
    }
    let chain: String = (0..40).map(|index| format!(r#"(id: "r{index}", like: "r{}"),"#, index + 1)).collect();
    let chain = format!(r#"[{chain} (id: "r40", like: "rat")]"#);
    assert!(list_diagnostics("enemies/x.ron", &chain)[0].contains("limit of 32"));
    let rows: String = (0..50_001).map(|row| format!("(id:\"{row}\"),")).collect();
    assert!(list_diagnostics("skills/x.ron", &format!("[{rows}]"))[0].contains("limit of 50000 rows"));
    assert!(load_from_disk(&[("items/x.ron", &vec![b' '; 17 << 20])]).err().unwrap().contains("limit of 16 MiB"));
}

#[test]
fn a_pack_can_replace_a_sprite_with_a_png_of_the_right_size() {
    let content = load_from_disk(&[("sprites/creatures/Rat.PNG", &encode_png([1, 2, 3]))]).unwrap();
    assert_eq!(list_changes(&load_base(), &content), ["sprite creatures/rat.png: redrawn"]);
    let mut wide_png = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(32, 16).write_to(&mut wide_png, image::ImageFormat::Png).unwrap();
    assert!(
        load_from_disk(&[("sprites/creatures/rat.png", wide_png.get_ref())])
            .err()
            .unwrap()
            .contains("must be 16x16 pixels, found 32x16")
    );
    assert!(load_from_disk(&[("sprites/creatures/rat.png", b"GIF89a")]).err().unwrap().contains("not a valid PNG"));
}

#[test]
fn the_base_pack_draws_everything_with_a_sprite_in_one_palette() {
    let content = load_base();
    assert!(content.iter_appearances().all(|appearance| appearance.sprite.is_some()));
    let palette = image::load_from_memory(include_bytes!("../../docs/images/palette.png")).unwrap().into_rgb8();
    let palette: std::collections::BTreeSet<&[u8]> = palette.chunks(3).collect();
    assert!(palette.len() <= 64);
    for sprite in content.sprites.iter().chain(&content.pictures) {
        assert!(sprite.rgba.chunks(4).all(|pixel| pixel[3] == 0 || palette.contains(&pixel[..3])), "{}", sprite.path);
    }
}

fn list_changes(old: &Content, new: &Content) -> Vec<String> {
    diff_content(old, new).into_iter().map(|change| change.description).collect()
}
