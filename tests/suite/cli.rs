//! Exit codes, output streams and error messages of the CLI.

use std::{io::Read, process::Stdio};

use serde_json::json;
use tempfile::tempdir;

use crate::support::{build_command, run_cli, write_file};

#[test]
fn check_passes_the_embedded_pack_from_any_directory() {
    let output = run_cli(&["check", "--json"], "");
    assert_eq!((output.exit_code, output.parse_json()), (0, vec![json!({"faults": [], "warnings": []})]));
}

#[test]
fn invalid_content_fails_every_command_with_its_source_location() {
    let pack = tempdir().unwrap();
    write_file(pack.path(), "enemies/x.ron", "[\n (id: \"x\", like: \"=<b>'\")]");
    let pack = pack.path().to_str().unwrap();
    let output = run_cli(&["check", "--json", "--pack", pack], "");
    let diagnostic = &output.parse_json()[0]["faults"][0];
    assert_eq!((output.exit_code, &diagnostic["line"], &diagnostic["column"]), (1, &json!(2), &json!(18)));
    assert!(diagnostic["file"].as_str().unwrap().ends_with("x.ron") && diagnostic["message"].is_string());
    for command in [&["check"][..], &["console"], &["bot"], &["map"], &["duel", "rat", "rat"]] {
        let output = run_cli(&[command, &["--pack", pack]].concat(), "");
        assert!(
            output.exit_code == 1 && output.stdout.is_empty() && output.stderr.contains("x.ron:2:18"),
            "{command:?}: {}",
            output.stderr
        );
    }
    assert!(run_cli(&["check", "--pack", "no/such/folder"], "").stderr.contains("` does not exist"));
}

#[test]
fn pack_options_apply_in_order_before_or_after_the_subcommand() {
    let directory = tempdir().unwrap();
    write_file(directory.path(), "a/enemies/x.ron", r#"[(id: "first", like: "rat")]"#);
    write_file(directory.path(), "b/enemies/x.ron", r#"[(id: "first", like: "first", xp: 1)]"#);
    let [first_pack, second_pack] = ["a", "b"].map(|name| directory.path().join(name).display().to_string());
    assert_eq!(run_cli(&["--pack", &first_pack, "check", "--pack", &second_pack], "").exit_code, 0);
    assert_eq!(run_cli(&["check", "--pack", &second_pack, "--pack", &first_pack], "").exit_code, 0);
    assert_eq!(run_cli(&["check", "--pack", &second_pack], "").exit_code, 1);
}

#[test]
fn usage_error_exits_with_code_2_and_suggests_the_nearest_name() {
    for (args, expected) in [
        ("duel barbarain rat", "did you mean `barbarian`?"),
        ("duel barbarian+chian rat", "did you mean `chain`?"),
        ("duel barbarian+chain+leather rat", "no free slot takes `leather`"),
        ("duel rat wolf*0", "a whole number from 1"),
        ("duel rat wolf*5000", "at most 100"),
        ("duel rat rat --fights 0", "--fights"),
        ("bot --class rnager", "did you mean `ranger`?"),
        ("console --class rat", "unknown class"),
        ("console --map aerna", "did you mean `arena`?"),
        ("map --depth 10", "valid depths are 0 to 9"),
        ("chekc", "check"),
    ] {
        let output = run_cli(&args.split(' ').collect::<Vec<_>>(), "");
        assert!(
            output.exit_code == 2 && output.stderr.contains(expected),
            "{args}: {} {}",
            output.exit_code,
            output.stderr
        );
    }
}

#[test]
fn missing_file_error_suggests_the_nearest_name() {
    let directory = tempdir().unwrap();
    write_file(directory.path(), "monday.json", "");
    let misspelled_path = directory.path().join("mondya.json").display().to_string();
    for args in [&["console", "--load", &misspelled_path][..], &["replay", "--verify", &misspelled_path]] {
        let output = run_cli(args, "");
        assert!(output.exit_code == 1 && output.stderr.contains("did you mean `monday.json`?"), "{}", output.stderr);
    }
}

#[test]
fn map_prints_one_line_per_level_with_exact_64_bit_seeds() {
    let levels =
        run_cli(&["map", "--json", "--depth", "2", "--count", "2", "--seed", &u64::MAX.to_string()], "").parse_json();
    assert_eq!(json!([levels[0]["seed"], levels[1]["seed"], levels[0]["depth"]]), json!([u64::MAX, 0, 2]));
    assert!(levels[0]["rows"].to_string().contains('<') && levels[0]["rows"] != levels[1]["rows"]);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let mut child =
        build_command(&["map", "--count", "100000000"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[cfg(all(feature = "window", target_os = "linux"))]
#[test]
fn missing_display_is_reported_without_a_backtrace() {
    let output = build_command(&[]).env_remove("DISPLAY").env("RUST_BACKTRACE", "1").output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && stderr.contains("no display") && stderr.lines().count() == 1,
        "{stderr}"
    );
}
