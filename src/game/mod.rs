//! The game lifecycle: start, command execution, snapshots, content reloads and rewinds.

mod debug_commands;
mod events;
mod game_id;
mod hotbar;
mod invariants;
mod log;
mod mechanics;
pub(crate) mod migration;
mod pruning;
mod rewind;
pub(crate) mod snapshot;

use bevy::{ecs::system::SystemState, prelude::*};
pub use debug_commands::DebugCommand;
pub use events::{CommandFinished, CommandStarted, GameStopped, StateReplaced};
pub use game_id::GameId;
pub use hotbar::Hotbar;
pub use invariants::check_invariants;
pub use log::{LogEntry, LogLine, LogTone, MessageLog};
pub use mechanics::register_mechanic;
pub use rewind::{RewindError, RewindHistory};
use serde::{Deserialize, Serialize};
pub use snapshot::Snapshot;

use crate::{
    content::{Content, CreatureDefinition, Diagnostics, Id, LevelDefinition, diff_content},
    mapgen,
    simulation::{self, ActionError, GameEvent, GameEvents, GameReader, GameState, Intent},
};

/// Adds the simulation and the resources that [`Game`] requires. Used by the client, the balance tools and the tests.
pub fn plugin(app: &mut App) {
    app.add_plugins((simulation::plugin, mechanics::plugin))
        .init_resource::<GameReaderState>()
        .init_resource::<Hotbar>()
        .init_resource::<GameId>()
        .init_resource::<MessageLog>();
}

/// Creates a world without a window, in which a game can be started or restored.
pub fn create_headless_world(content: Content) -> World {
    let mut app = App::empty();
    app.insert_resource(content).add_plugins(plugin);
    std::mem::take(app.world_mut())
}

#[derive(Clone, Copy, Debug)]
pub struct GameSetup {
    pub seed: u64,
    pub class: Id<CreatureDefinition>,
    pub level: Id<LevelDefinition>,
    /// If set, the hero respawns on the home level after death.
    pub gentle: bool,
}

impl GameSetup {
    /// Uses `default_class` and `first_level` from `content.rules`.
    pub fn with_defaults(content: &Content, seed: u64) -> Self {
        Self { seed, class: content.rules.default_class, level: content.rules.first_level, gentle: false }
    }
}

/// Generates a random seed, limited to 32 bits so that it is easy to share.
pub fn generate_seed() -> u64 {
    rand::TryRng::try_next_u32(&mut rand::rngs::SysRng).expect("the system RNG is available").into()
}

/// Any input that changes the game state, except for a reload or a rewind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum GameCommand {
    Play(Intent),
    #[serde(rename = "Design")]
    Debug(DebugCommand),
}

impl From<Intent> for GameCommand {
    fn from(intent: Intent) -> Self {
        Self::Play(intent)
    }
}

impl From<DebugCommand> for GameCommand {
    fn from(debug_command: DebugCommand) -> Self {
        Self::Debug(debug_command)
    }
}

/// Caches the `SystemState` of [`Game::read_game`].
#[derive(Resource, Default)]
struct GameReaderState(Option<Box<SystemState<GameReader<'static, 'static>>>>);

/// The game API of a world that has the [`plugin`].
pub trait Game {
    fn start_game(&mut self, setup: GameSetup);
    fn is_started(&self) -> bool;
    /// Removes the `GameState` and the [`RewindHistory`], and triggers [`GameStopped`].
    fn stop_game(&mut self);
    /// Validates and applies `command`, then runs the simulation until the hero's next turn.
    fn execute_command(&mut self, command: impl Into<GameCommand>) -> Result<(), ActionError>;
    fn read_game<R>(&mut self, read: impl FnOnce(&GameReader) -> R) -> R;
    fn take_events(&mut self) -> Vec<GameEvent>;
    fn capture_snapshot(&mut self) -> Snapshot;
    /// Also replaces the `Content` resource with `snapshot.content`.
    fn restore_snapshot(&mut self, snapshot: Snapshot);
    /// Migrates the game to `content`. Fails without changes if `content` lacks a row that is in use. A content change
    /// that affects the rules sets `is_practice`.
    fn reload_content(&mut self, content: Content) -> Result<(), Diagnostics>;
}

impl Game for World {
    fn start_game(&mut self, GameSetup { seed, class, level, gentle }: GameSetup) {
        let generated_level = mapgen::generate_level(self.resource(), level, seed);
        simulation::start_game(self, seed, class, level, generated_level);
        self.resource_mut::<GameState>().is_gentle_mode = gentle;
        self.insert_resource(Hotbar::default());
        self.insert_resource(GameId::default());
        self.insert_resource(MessageLog::default());
    }

    fn is_started(&self) -> bool {
        self.contains_resource::<GameState>()
    }

    fn stop_game(&mut self) {
        self.remove_resource::<GameState>();
        self.trigger(GameStopped);
        self.flush();
        self.remove_resource::<RewindHistory>();
    }

    fn execute_command(&mut self, command: impl Into<GameCommand>) -> Result<(), ActionError> {
        let command = command.into();
        match command {
            GameCommand::Play(intent) => {
                let action = self.read_game(|game| game.validate_intent(&game.get_hero(), intent))?;
                RewindHistory::record_snapshot(self);
                run_command(self, command, |world| simulation::submit_hero_action(world, action));
            }
            GameCommand::Debug(debug_command) => {
                let target = self.read_game(|game| debug_command.validate(game))?;
                RewindHistory::record_snapshot(self);
                run_command(self, command, |world| debug_command.apply(world, target));
            }
        }
        Ok(())
    }

    fn read_game<R>(&mut self, read: impl FnOnce(&GameReader) -> R) -> R {
        let cached_state = self.resource_mut::<GameReaderState>().0.take();
        let mut state = cached_state.unwrap_or_else(|| Box::new(SystemState::new(self)));
        let result = read(&state.get(self).expect("a game is running"));
        self.resource_mut::<GameReaderState>().0 = Some(state);
        result
    }

    fn take_events(&mut self) -> Vec<GameEvent> {
        self.resource_mut::<GameEvents>().drain().collect()
    }

    fn capture_snapshot(&mut self) -> Snapshot {
        Snapshot::capture(self)
    }

    fn restore_snapshot(&mut self, snapshot: Snapshot) {
        snapshot.restore(self);
    }

    fn reload_content(&mut self, content: Content) -> Result<(), Diagnostics> {
        if !self.is_started() {
            self.insert_resource(content);
            return Ok(());
        }
        let old_snapshot = self.capture_snapshot();
        let mut new_snapshot = old_snapshot.migrate_to_content(content)?;
        if !old_snapshot.get_game_state().is_practice
            && old_snapshot.content.fingerprint != new_snapshot.content.fingerprint
        {
            new_snapshot.state.game_state.is_practice =
                diff_content(&old_snapshot.content, &new_snapshot.content).iter().any(|change| change.affects_rules);
        }
        self.restore_snapshot(new_snapshot);
        self.trigger(StateReplaced);
        self.flush();
        Ok(())
    }
}

/// Calls `apply` between the [`CommandStarted`] and [`CommandFinished`] events of `command`.
fn run_command(world: &mut World, command: GameCommand, apply: impl FnOnce(&mut World)) {
    simulation::update_messages(world);
    world.trigger(CommandStarted(command));
    apply(world);
    world.trigger(CommandFinished);
    world.flush();
}
