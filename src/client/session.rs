//! Starts, resumes and stops a game. These operations replace the game state, so they need the whole `World`.

use std::path::Path;

use bevy::prelude::*;

use super::{
    autosave::{self, SaveResultChannel, SaveSession},
    game_events::{AppliedContent, process_game_events},
    navigator::Navigator,
    notices::Notices,
    packs,
    profile::PlayerProfile,
    replay_viewer::ReplayViewer,
    screen::PageId,
    state::Inspector,
};
use crate::{
    content::Content,
    game::{Game, GameId, GameSetup, MessageLog, RewindHistory},
    localization::{DamageRecap, LogTone},
    persistence::{Autosave, FileError, FileLock, Playback, Recorder, Save, SaveSummary},
};

pub fn start_game(world: &mut World, setup: GameSetup) {
    world.start_game(setup);
    let path = world
        .resource::<PlayerProfile>()
        .data_directory
        .create_save_path(world.resource::<Content>().get_key(setup.class));
    begin_session(world, &path, None);
}

/// Resumes the save at `path` with `content`. If their packs differ, the save is backed up first.
pub fn resume_game(world: &mut World, path: &Path, content: Content) -> Result<(), FileError> {
    let lock = FileLock::acquire(path)?;
    let save = Save::load(path, content.clone())?;
    let backup = if SaveSummary::read(path)?.has_packs_of(&content) { None } else { Some(lock.create_backup()?) };
    let differs_from_menu =
        !content.sources.list_pack_names().eq(world.resource::<Content>().sources.list_pack_names());
    save.restore(world);
    world.resource_mut::<MessageLog>().push_line(LogTone::Heading.create_line("Welcome back."));
    begin_session(world, path, Some(lock));
    let mut log = world.resource_mut::<MessageLog>();
    if let Some(backup) = backup {
        log.push_line(
            LogTone::Warning
                .create_line(format!("The game has other packs now. A copy from before is at {}.", backup.display())),
        );
    } else if differs_from_menu {
        log.push_line(
            LogTone::Warning
                .create_line("This game keeps the packs that it was saved with. Saved games can change them."),
        );
    }
    Ok(())
}

fn begin_session(world: &mut World, path: &Path, lock: Option<FileLock>) {
    let autosave = Autosave::start(path.into(), lock, world.resource::<SaveResultChannel>().create_sender());
    world
        .resource_mut::<GameId>()
        .0
        .get_or_insert_with(|| path.file_stem().unwrap_or_default().to_string_lossy().into());
    for pack in std::mem::take(&mut world.resource_mut::<Notices>().broken_packs) {
        let message = format!("The pack `{}` is off in this game, because it has errors.", pack.name);
        world.resource_mut::<MessageLog>().push_line(LogTone::Bad.create_line(message));
    }
    world.run_system_cached(reset_ui).expect("the UI resources exist");
    world.run_system_cached(packs::watch_game_packs).expect("the profile is loaded");
    world.init_resource::<RewindHistory>();
    let replay_path = world.resource::<PlayerProfile>().data_directory.get_replay_path(path);
    if let Err(error) = Recorder::resume_recording(world, &replay_path) {
        world.resource_mut::<MessageLog>().push_line(LogTone::Bad.create_line(error.to_string()));
    }
    let replay_path = world.get_resource::<Recorder>().map_or(replay_path, |recorder| recorder.get_path().into());
    world.insert_resource(SaveSession::new(autosave, replay_path));
    process_game_events(world);
}

/// Clears the UI state left by the previous game, and shows the map.
pub fn reset_ui(
    mut recap: ResMut<DamageRecap>,
    mut applied_content: ResMut<AppliedContent>,
    mut notices: ResMut<Notices>,
    mut inspector: ResMut<Inspector>,
    mut navigator: Navigator,
) {
    *recap = DamageRecap::default();
    applied_content.0 = None;
    notices.save_error = None;
    notices.changes = None;
    inspector.is_enabled = false;
    navigator.show_map();
}

/// Saves and stops the current game or replay, and shows `page`.
pub fn exit_to_menu(world: &mut World, page: PageId) {
    if let Some(mut save_session) = world.get_resource_mut::<SaveSession>() {
        save_session.request_history_retry();
        world.run_system_cached(autosave::autosave_game).expect("`SaveSession` exists");
    }
    world.remove_resource::<SaveSession>();
    world.remove_resource::<Playback>();
    world.stop_game();
    if let Some(previous_content) = world.remove_resource::<ReplayViewer>().and_then(|viewer| viewer.previous_content) {
        world.insert_resource(previous_content);
    }
    world.run_system_cached(packs::load_menu_packs).expect("the profile is loaded");
    world.run_system_cached_with(show_menu, page).expect("the profile is loaded");
}

/// Rereads the lists in the [`PlayerProfile`], and shows `page`.
pub fn show_menu(
    In(page): In<PageId>,
    mut profile: ResMut<PlayerProfile>,
    mut notices: ResMut<Notices>,
    mut navigator: Navigator,
) {
    profile.refresh_lists(&mut notices);
    navigator.show_page(page);
}
