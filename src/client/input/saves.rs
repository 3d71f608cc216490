//! Executes the page entries that start, resume, delete, watch or leave a game.

use std::path::PathBuf;

use bevy::prelude::*;

use super::{
    dispatch::{HandleInput, InputSystems},
    messages::EntryAction,
};
use crate::{
    client::{
        action::InputAction,
        navigator::Navigator,
        notices::Notices,
        packs::WatchedPacks,
        profile::PlayerProfile,
        replay::start_replay,
        screen::PageId,
        session,
        state::{PageState, SeedInput},
    },
    content::{Content, CreatureDefinition},
    game::{GameSetup, generate_seed},
    persistence::{Playback, SaveSummary, Settings},
};

pub fn plugin(app: &mut App) {
    app.add_systems(
        HandleInput,
        (start_games, resume_games.run_if(resource_exists::<WatchedPacks>), delete_saves, watch_replays, leave_games)
            .run_if(on_message::<EntryAction>)
            .in_set(InputSystems::Entries),
    );
}

fn start_games(
    mut actions: MessageReader<EntryAction>,
    content: Res<Content>,
    profile: Res<PlayerProfile>,
    settings: Res<Settings>,
    mut seed_input: ResMut<SeedInput>,
    mut page: ResMut<PageState>,
    mut commands: Commands,
) {
    for &EntryAction(action) in actions.read() {
        let (class, seed) = match action {
            InputAction::NewGame(class) => {
                (Ok(class), std::mem::take(&mut seed_input.0).parse().unwrap_or_else(|_| generate_seed()))
            }
            InputAction::RestartWithSeed(index) => {
                let record = &profile.run_history[index];
                let class_key = content
                    .resolve_row::<CreatureDefinition>(&record.class)
                    .into_option()
                    .map_or(&*record.class, |class| content.get_key(class));
                (content.find_class(class_key), record.seed)
            }
            _ => continue,
        };
        match class {
            Ok(class) => {
                let setup = GameSetup { class, gentle: settings.gentle, ..GameSetup::with_defaults(&content, seed) };
                commands.queue(move |world: &mut World| session::start_game(world, setup));
            }
            Err(error) => page.error_message = Some(error),
        }
    }
}

/// `ContinueSave` uses the packs of the save, and shows [`PageId::ConfirmPackChange`] if they fail to load.
fn resume_games(
    mut actions: MessageReader<EntryAction>,
    content: Res<Content>,
    profile: Res<PlayerProfile>,
    watched_packs: Res<WatchedPacks>,
    mut navigator: Navigator,
    mut commands: Commands,
) {
    for &EntryAction(action) in actions.read() {
        match action {
            InputAction::ContinueSave(index) => {
                let path = &profile.saves[index].path;
                let saved_content = SaveSummary::read(path)
                    .map(|summary| watched_packs.load_saved_packs(&profile.data_directory, &content, &summary));
                match saved_content {
                    Ok(Some(saved_content)) => queue_resume(&mut commands, path.clone(), saved_content),
                    Ok(None) => navigator.show_page(PageId::ConfirmPackChange(index)),
                    Err(error) => navigator.page.error_message = Some(error.to_string()),
                }
            }
            InputAction::ContinueWithCurrentPacks(index) => {
                queue_resume(&mut commands, profile.saves[index].path.clone(), content.clone())
            }
            _ => {}
        }
    }
}

fn queue_resume(commands: &mut Commands, path: PathBuf, content: Content) {
    commands.queue(move |world: &mut World| {
        if let Err(error) = session::resume_game(world, &path, content) {
            world.resource_mut::<PageState>().error_message = Some(error.to_string());
        }
    });
}

fn delete_saves(
    mut actions: MessageReader<EntryAction>,
    mut profile: ResMut<PlayerProfile>,
    mut notices: ResMut<Notices>,
    mut navigator: Navigator,
) {
    for &EntryAction(action) in actions.read() {
        let InputAction::DeleteSave(index) = action else { continue };
        match profile.data_directory.delete_saved_game(&profile.saves[index].path) {
            Ok(()) => {
                profile.refresh_lists(&mut notices);
                navigator.show_page(if profile.saves.is_empty() { PageId::Title } else { PageId::Saves });
            }
            Err(error) => navigator.page.error_message = Some(error.to_string()),
        }
    }
}

fn watch_replays(
    mut actions: MessageReader<EntryAction>,
    profile: Res<PlayerProfile>,
    mut page: ResMut<PageState>,
    mut commands: Commands,
) {
    for &EntryAction(action) in actions.read() {
        let InputAction::WatchReplay(index) = action else { continue };
        match Playback::open(&profile.run_history[index].replay_path) {
            Ok((playback, start)) => commands.queue(move |world: &mut World| start_replay(world, playback, start)),
            Err(error) => page.error_message = Some(error.to_string()),
        }
    }
}

fn leave_games(mut actions: MessageReader<EntryAction>, mut commands: Commands) {
    for &EntryAction(action) in actions.read() {
        match action {
            InputAction::ExitToMenu(page) => {
                commands.queue(move |world: &mut World| session::exit_to_menu(world, page))
            }
            InputAction::Quit => {
                commands.write_message(AppExit::Success);
            }
            _ => {}
        }
    }
}
