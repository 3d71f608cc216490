//! Runs the `deepwarden` binary as a subprocess, in the environment of an installed copy.

use std::process::Command;

use serde_json::Value;

pub struct ProcessOutput {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl ProcessOutput {
    pub fn parse_json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| line.parse().unwrap_or_else(|_| panic!("invalid JSON line: {line}"))).collect()
    }
}

/// The command runs outside the checkout and without `CARGO_MANIFEST_DIR`, so that it loads the embedded pack.
pub fn build_command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_deepwarden"));
    command.args(args).env_remove("CARGO_MANIFEST_DIR").current_dir(std::env::temp_dir());
    command
}

pub fn run_cli(args: &[&str], input: impl Into<Vec<u8>>) -> ProcessOutput {
    let output = assert_cmd::Command::from_std(build_command(args)).write_stdin(input).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    ProcessOutput { exit_code: output.status.code().expect("the process is not killed by a signal"), stdout, stderr }
}

/// Runs the `;`-separated `commands` in `console --json` and returns the parsed replies.
pub fn run_console(args: &[&str], commands: &str) -> Vec<Value> {
    let output = run_cli(&[&["console", "--json"], args].concat(), commands.replace(';', "\n"));
    assert_eq!(output.exit_code, 0, "{}", output.stderr);
    output.parse_json()
}
