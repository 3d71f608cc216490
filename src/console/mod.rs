//! Text commands, shared by the `console` subcommand and the in-game console.

mod completion;
mod json;
mod parser;
mod queries;
mod story;

pub use completion::list_completions;
pub use json::to_json;
pub use parser::COMMANDS;

use bevy::prelude::World;
use parser::ConsoleRequest;
use serde_json::{Map, Value};

use crate::{
    analysis::{AutoTravel, HeroBenchmark, PlayerKnowledge, TravelGoal, TravelInterruption},
    content::{Content, Packs, diff_content},
    game::{DebugCommand, Game, GameCommand, RewindHistory},
    localization,
    persistence::Save,
    simulation::{ActionError, GameReader, GameState, Intent},
};

/// The output of a command, excluding its `GameEvent`s.
#[derive(Default)]
pub struct CommandOutput {
    pub lines: Vec<String>,
    /// The available dialogue replies, or the epilogue. The client shows these on its own screens.
    pub prompt: Vec<String>,
    /// Additional fields of the JSON response.
    pub extra_fields: Map<String, Value>,
}

impl CommandOutput {
    fn from_lines(lines: Vec<String>) -> Self {
        Self { lines, ..Self::default() }
    }

    fn with_field(mut self, key: &str, value: Value) -> Self {
        self.extra_fields.insert(key.into(), value);
        self
    }
}

pub fn is_blank(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

pub fn is_help_command(content: &Content, line: &str) -> bool {
    matches!(parser::parse_request(content, line), Ok(ConsoleRequest::Query(queries::QueryCommand::Help)))
}

/// Parses and executes `line`. On `Err` the game is unchanged. The caller must take the resulting events.
pub fn execute_line(world: &mut World, packs: &Packs, line: &str) -> Result<CommandOutput, String> {
    let content = world.resource::<Content>().clone();
    let play_command = |world: &mut World, command: GameCommand| {
        world
            .execute_command(command)
            .map_err(|error| localization::describe_action_error(&content, error))
            .map(|()| CommandOutput::default())
    };
    let request = parser::parse_request(&content, line)?;
    let is_action = !matches!(request, ConsoleRequest::Query(_) | ConsoleRequest::Save(_) | ConsoleRequest::Inspect(_));
    let mut output = match request {
        ConsoleRequest::Command(command) => play_command(world, command),
        ConsoleRequest::Travel(goal) => run_auto_travel(world, &content, goal),
        ConsoleRequest::UseOn(item, target, activation) => {
            let is_applicable = content[item].is_quest_item
                || world.read_game(|game| game.list_item_targets().contains(&(target, item)));
            play_command(
                world,
                if is_applicable {
                    Intent::ApplyItem(item, target)
                } else {
                    Intent::Activate(activation, Some(target))
                }
                .into(),
            )
        }
        ConsoleRequest::TalkAt(target) => {
            let goal = world.read_game(|game| {
                let knowledge = PlayerKnowledge::new(game);
                (knowledge.get_actor_at(target).copied())
                    .or_else(|| knowledge.list_known_npcs().find(|other| other.position == target))
                    .map(|other| TravelGoal::Talk(other.id))
                    .or(knowledge.get_tile(target).and_then(|tile| tile.dialogue).map(|_| TravelGoal::Position(target)))
            });
            run_auto_travel(
                world,
                &content,
                goal.ok_or_else(|| localization::describe_action_error(&content, ActionError::NoDialogueTarget))?,
            )
        }
        ConsoleRequest::Query(query) => world.read_game(|game| query.run_query(game)),
        ConsoleRequest::Rewind(command_count) => {
            RewindHistory::rewind(world, command_count).map_err(|error| error.to_string())?;
            Ok(CommandOutput::from_lines(vec![format!("Back to turn {}.", world.resource::<GameState>().get_turn())]))
        }
        ConsoleRequest::Inspect(position) => {
            play_command(world, DebugCommand::MarkPractice.into())?;
            Ok(CommandOutput::from_lines(
                world
                    .read_game(|game| localization::inspect_tile(game, position))
                    .into_iter()
                    .map(|line| line.text)
                    .collect(),
            ))
        }
        ConsoleRequest::Save(path) => {
            Save::capture(world).write_to(&path).map_err(|error| error.to_string())?;
            Ok(CommandOutput::from_lines(vec![format!("Saved to {}.", path.display())]))
        }
        ConsoleRequest::Reload => reload_content(world, packs, &content),
    }?;
    if is_action {
        output.prompt = get_prompt(world);
    }
    Ok(output)
}

/// Returns the available dialogue replies, or the epilogue.
pub fn get_prompt(world: &mut World) -> Vec<String> {
    world.read_game(|game| story::format_prompt(&PlayerKnowledge::new(game)))
}

fn reload_content(world: &mut World, packs: &Packs, old_content: &Content) -> Result<CommandOutput, String> {
    let create_benchmark = |game: &GameReader| HeroBenchmark::new(game.content, Some(&PlayerKnowledge::new(game)));
    let (old_benchmark, new_content) =
        (world.read_game(create_benchmark), packs.reread_sources(&old_content.sources).and_then(Content::load));
    let new_content = new_content
        .and_then(|new_content| world.reload_content(new_content.clone()).map(|()| new_content))
        .map_err(|diagnostics| diagnostics.to_string())?;
    let changes = diff_content(old_content, &new_content);
    let lines = localization::describe_content_changes(
        &changes,
        &old_benchmark.compare_forecasts(&world.read_game(create_benchmark), &changes),
    );
    Ok(CommandOutput::from_lines(if lines.is_empty() { vec!["Reloaded: nothing changed.".into()] } else { lines }))
}

fn run_auto_travel(world: &mut World, content: &Content, goal: TravelGoal) -> Result<CommandOutput, String> {
    let mut travel = AutoTravel::new(goal);
    loop {
        let has_started = travel.has_started();
        let step = world.read_game(|game| {
            let knowledge = PlayerKnowledge::new(game);
            travel
                .choose_intent(&knowledge)
                .map_err(|interruption| (interruption, localization::describe_interruption(&knowledge, interruption)))
        });
        let reason = match step {
            Ok(intent) => match world.execute_command(intent) {
                Ok(()) => continue,
                Err(error) => localization::describe_action_error(content, error),
            },
            Err((TravelInterruption::Arrived | TravelInterruption::GameOver, _)) if has_started => {
                return Ok(CommandOutput::default());
            }
            Err((_, reason)) => reason,
        };
        return if has_started { Ok(CommandOutput::from_lines(vec![reason])) } else { Err(reason) };
    }
}
