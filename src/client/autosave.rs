//! Saves the game after each frame that changed it, and moves an ended game to the run history.

use std::path::PathBuf;

use bevy::prelude::*;

use super::{background::BackgroundChannel, notices::Notices, profile::PlayerProfile, schedule::ClientSystems};
use crate::{
    analysis::PlayerKnowledge,
    localization,
    persistence::{Autosave, FileError, RunRecord, Save},
    simulation::{GameReader, GameStatus},
};

pub type SaveResultChannel = BackgroundChannel<Result<(), FileError>>;

/// The autosave state. Absent during replay playback.
#[derive(Resource)]
pub struct SaveSession {
    autosave: Autosave,
    is_dirty: bool,
    replay_path: PathBuf,
    pub has_ended: bool,
    /// The record of the ended game until it is written to the run history. The save file is kept until then.
    unrecorded_run: Option<RunRecord>,
}

impl SaveSession {
    pub fn new(autosave: Autosave, replay_path: PathBuf) -> Self {
        Self { autosave, is_dirty: true, replay_path, has_ended: false, unrecorded_run: None }
    }

    /// Makes the next autosave retry a failed write to the run history.
    pub fn request_history_retry(&mut self) {
        self.is_dirty |= self.unrecorded_run.is_some();
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<SaveResultChannel>()
        .add_systems(PreUpdate, report_save_results.in_set(ClientSystems::Background))
        .add_systems(Update, autosave_game.run_if(resource_exists::<SaveSession>).in_set(ClientSystems::Persist));
}

fn report_save_results(channel: Res<SaveResultChannel>, mut notices: ResMut<Notices>) {
    for result in channel.receive_all() {
        notices.save_error = result.err().map(|error| error.to_string());
    }
}

pub fn mark_save_dirty(game: GameReader, mut save_session: ResMut<SaveSession>) {
    let has_ended = game.state.status != GameStatus::Playing;
    if has_ended && !save_session.has_ended {
        save_session.unrecorded_run = Some(summarize_run(&game, save_session.replay_path.clone()));
    }
    save_session.has_ended = has_ended;
    save_session.is_dirty = true;
}

fn summarize_run(game: &GameReader, replay_path: PathBuf) -> RunRecord {
    let (state, hero, has_won) = (game.state, game.get_hero(), game.state.status == GameStatus::Won);
    RunRecord {
        class: game.content.get_key(hero.definition_id).into(),
        seed: state.seed,
        end_description: if has_won {
            localization::format_epilogue(&PlayerKnowledge::new(game)).0
        } else {
            localization::describe_game_status(game.content, state.status)
        },
        depth: state.max_depth,
        hero_level: hero.stats.experience.level,
        turn_count: state.get_turn(),
        gentle: state.is_gentle_mode,
        practice: state.is_practice,
        is_victory: has_won,
        replay_path,
    }
}

pub fn autosave_game(
    mut save_session: ResMut<SaveSession>,
    profile: Res<PlayerProfile>,
    mut notices: ResMut<Notices>,
    mut commands: Commands,
) {
    if !std::mem::take(&mut save_session.is_dirty) {
        return;
    }
    if let Some(record) = &save_session.unrecorded_run {
        let result = profile.data_directory.add_to_history(record);
        if result.is_ok() {
            save_session.unrecorded_run = None;
        }
        notices.save_error = result.err().map(|error| error.to_string());
    }
    if save_session.has_ended && save_session.unrecorded_run.is_none() {
        save_session.autosave.request_removal();
    } else {
        commands.queue(write_save);
    }
}

fn write_save(world: &mut World) {
    let save = Save::capture(world);
    world.resource::<SaveSession>().autosave.request_write(save);
}
