//! The console's history, completion and execution.

use bevy::prelude::*;

use super::dispatch::{HandleInput, InputSystems};
use crate::{
    client::{
        action::InputAction,
        game_events::process_game_events,
        navigator::Navigator,
        packs::WatchedPacks,
        screen::{PageId, Screen},
        state::ConsoleInput,
    },
    console,
    content::Content,
    game::MessageLog,
    grid::Direction,
    localization::LogTone,
};

pub fn plugin(app: &mut App) {
    app.add_systems(
        HandleInput,
        handle_console_actions.run_if(in_state(Screen::Console)).in_set(InputSystems::Screens),
    );
}

fn handle_console_actions(
    mut actions: MessageReader<InputAction>,
    content: Res<Content>,
    mut input: ResMut<ConsoleInput>,
    mut navigator: Navigator,
    mut commands: Commands,
) {
    for &action in actions.read() {
        match action {
            InputAction::Back => navigator.show_map(),
            InputAction::Next => autocomplete_input(&mut input.text, &content),
            InputAction::Direction(Direction::North) => recall_line(&mut input, 1),
            InputAction::Direction(Direction::South) => recall_line(&mut input, -1),
            InputAction::Confirm => {
                let line = std::mem::take(&mut input.text);
                input.history_offset = 0;
                navigator.show_map();
                if console::is_blank(&line) {
                    continue;
                }
                if input.history.last() != Some(&line) {
                    input.history.push(line.clone());
                }
                // The command list does not fit in the message log, so it opens as a page.
                if console::is_help_command(&content, &line) {
                    navigator.show_page(PageId::Commands);
                } else {
                    commands.queue(move |world: &mut World| execute_console_line(world, &line));
                }
            }
            _ => {}
        }
    }
}

/// Adds `delta` to `history_offset` and copies that line of the history to `text`.
fn recall_line(input: &mut ConsoleInput, delta: isize) {
    input.history_offset = input.history_offset.saturating_add_signed(delta).min(input.history.len());
    input.text = input.history.get(input.history.len() - input.history_offset).cloned().unwrap_or_default();
}

/// Completes the last word of `input` to the longest common prefix of its completions.
fn autocomplete_input(input: &mut String, content: &Content) {
    let completions = console::list_completions(content, input);
    let (Some(first), Some(last)) = (completions.first(), completions.last()) else { return };
    input.truncate(input.rfind(' ').map_or(0, |space_index| space_index + 1));
    input.extend(first.chars().zip(last.chars()).take_while(|(a, b)| a == b).map(|(character, _)| character));
    if completions.len() == 1 {
        input.push(' ');
    }
}

fn execute_console_line(world: &mut World, line: &str) {
    let mut log = world.resource_mut::<MessageLog>();
    log.recent_count = 0;
    log.push_line(LogTone::Muted.create_line(format!("> {line}")));
    let packs = world.resource::<WatchedPacks>().packs.clone();
    let output = console::execute_line(world, &packs, line);
    process_game_events(world);
    let mut log = world.resource_mut::<MessageLog>();
    match output {
        Ok(output) => {
            for line in output.lines {
                log.push_line(LogTone::Plain.create_line(line));
            }
        }
        Err(error) => log.push_line(LogTone::Warning.create_line(error)),
    }
}
