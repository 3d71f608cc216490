//! `deepwarden console`

use std::{
    io::{self, BufRead, Write},
    path::PathBuf,
};

use bevy::prelude::World;

use super::{CliError, GlobalOptions, NewGameOptions};
use crate::{
    console,
    content::{Content, Packs},
    game::{self, Game, MessageLog, RewindHistory},
    localization::{self, DamageRecap},
    persistence::{FileLock, Recorder, Save, SaveSummary},
    simulation::{Faction, GameEvent},
};

const MAX_LINE_BYTES: usize = 4096;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    start: NewGameOptions,
    /// Resume from a save
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "class", "map", "gentle"])]
    load: Option<PathBuf>,
    /// Write a replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Print one line of JSON for each command
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pub common: GlobalOptions,
}

pub fn run(global_options: &GlobalOptions, options: &Options, output: &mut impl Write) -> Result<(), CliError> {
    let mut packs = global_options.get_packs();
    let summary = options.load.as_deref().map(SaveSummary::read).transpose()?;
    if let Some(summary) = &summary {
        // The packs of the save are also looked up in the data directory. Any other `--pack` is loaded after them.
        let mut saved_packs = global_options.get_data_directory().find_saved_packs(&packs, &summary.packs);
        if saved_packs.overlays.iter().any(|pack| !packs.overlays.contains(pack)) {
            packs.overlays.retain(|pack| !saved_packs.overlays.contains(pack));
            saved_packs.overlays.append(&mut packs.overlays);
            packs = saved_packs;
        }
    }
    let content = packs.load_content()?;
    let mut world = game::create_headless_world(content.clone());
    match options.load.as_ref().zip(summary) {
        Some((path, summary)) => {
            FileLock::check_unlocked(path)?;
            Save::load(path, content.clone())?.restore(&mut world);
            if let Some(missing_packs) = summary.describe_missing_packs(&content) {
                writeln!(io::stderr(), "warning: {}: {missing_packs}", path.display())?;
            }
        }
        None => world.start_game(options.start.build_setup(&content)?),
    }
    if let Some(path) = &options.record {
        Recorder::start_recording(&mut world, path)?;
    }
    world.init_resource::<RewindHistory>();
    let mut recap = DamageRecap::default();
    let mut opening_lines = take_messages(&mut world, &mut recap);
    opening_lines.extend(console::get_prompt(&mut world));
    if !options.json {
        let seed = world.read_game(|game| game.state.seed);
        writeln!(output, "Deepwarden, seed {seed}. Type `help` for the commands.")?;
        for line in &opening_lines {
            writeln!(output, "{line}")?;
        }
    }
    for_each_line(io::stdin().lock(), |line| {
        if !console::is_blank(line) {
            execute_line(&mut world, &packs, &mut recap, line, options.json, output)?;
        }
        if let Some(error) = Recorder::take_error(&mut world) {
            writeln!(io::stderr(), "error: {error}")?;
        }
        Ok(())
    })
}

/// Takes the pending events and returns their messages. The hero's death is followed by the damage recap.
fn take_messages(world: &mut World, recap: &mut DamageRecap) -> Vec<String> {
    let events = world.take_events();
    let (content, mut lines) = (&world.resource::<Content>().clone(), Vec::new());
    for event in &events {
        recap.record_event(content, event);
        if let Some(line) = localization::format_event(content, event) {
            lines.push(line.text.clone());
            world.resource_mut::<MessageLog>().push_line_with_formula(line, localization::format_attack_rolls(event));
        }
        if matches!(event, GameEvent::Died { actor, .. } if actor.faction == Faction::Hero) {
            lines.extend(
                recap
                    .0
                    .drain(..)
                    .filter_map(|(damage_text, formula)| Some(format!("Recap: {damage_text} ({})", formula?))),
            );
        }
    }
    lines
}

fn execute_line(
    world: &mut World,
    packs: &Packs,
    recap: &mut DamageRecap,
    line: &str,
    as_json: bool,
    output: &mut impl Write,
) -> io::Result<()> {
    let command_output = match line.len() {
        ..=MAX_LINE_BYTES => console::execute_line(world, packs, line),
        _ => Err(format!("the line is longer than the limit of {MAX_LINE_BYTES} bytes")),
    };
    let mut lines = take_messages(world, recap);
    if as_json {
        lines = vec![console::to_json(world, lines, command_output).to_string()];
    } else {
        lines.extend(
            command_output.map_or_else(
                |error| vec![error],
                |command_output| [command_output.lines, command_output.prompt].concat(),
            ),
        );
        if lines.is_empty() {
            lines.push(world.read_game(|game| {
                let (hero, turn) = (game.get_hero(), game.state.get_turn());
                format!(
                    "Turn {turn}: at {},{} with {}/{} health.",
                    hero.position.x,
                    hero.position.y,
                    hero.get_health(),
                    hero.get_max_hp()
                )
            }));
        }
    }
    output.write_all((lines.join("\n") + "\n").as_bytes())?;
    output.flush()
}

/// Decodes `input` incrementally, so that each line is handled without delay. A line longer than `MAX_LINE_BYTES` may
/// be truncated, but remains over the limit.
fn for_each_line(
    mut input: impl BufRead,
    mut handle_line: impl FnMut(&str) -> Result<(), CliError>,
) -> Result<(), CliError> {
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let mut text = String::new();
    loop {
        let bytes = input.fill_buf()?;
        let (length, is_eof) = (bytes.len(), bytes.is_empty());
        text.reserve(decoder.max_utf8_buffer_length(length).unwrap_or(length));
        let _decode_result = decoder.decode_to_string(bytes, &mut text, is_eof);
        input.consume(length);
        let complete_length = if is_eof { text.len() } else { text.rfind(['\n', '\r']).map_or(0, |end| end + 1) };
        for line in text[..complete_length].split(['\n', '\r']) {
            handle_line(line)?;
        }
        text.drain(..complete_length);
        text.truncate(text.ceil_char_boundary(MAX_LINE_BYTES + 1));
        if is_eof {
            return Ok(());
        }
    }
}
