//! Selects the packs to load and watch: the enabled packs in the menus, and the game's own packs during a game.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{background::BackgroundChannel, notices::Notices, profile::PlayerProfile};
use crate::{
    content::{Content, Diagnostics, Packs, Watcher},
    game::MessageLog,
    localization::LogTone,
    persistence::{DataDirectory, SaveSummary, Settings},
};

/// The result of a reload by the file watcher.
pub struct LoadedContent {
    pub packs: Packs,
    pub result: Result<Content, Diagnostics>,
}

#[derive(Resource)]
pub struct WatchedPacks {
    /// The packs given on the command line.
    cli_packs: Packs,
    pub packs: Packs,
    _watcher: Option<Watcher>,
}

impl WatchedPacks {
    /// Loads the content of the packs in `summary`. Returns `None` if one of them is missing or invalid.
    pub fn load_saved_packs(
        &self,
        data_directory: &DataDirectory,
        current_content: &Content,
        summary: &SaveSummary,
    ) -> Option<Content> {
        if summary.has_packs_of(current_content) {
            return Some(current_content.clone());
        }
        let packs = data_directory.find_saved_packs(&self.cli_packs, &summary.packs);
        packs.load_content().ok().filter(|content| summary.has_packs_of(content))
    }
}

#[derive(SystemParam)]
pub struct PackWatcher<'w, 's> {
    profile: Res<'w, PlayerProfile>,
    content: Res<'w, Content>,
    watched_packs: Option<Res<'w, WatchedPacks>>,
    channel: Res<'w, BackgroundChannel<LoadedContent>>,
    log: ResMut<'w, MessageLog>,
    commands: Commands<'w, 's>,
}

impl PackWatcher<'_, '_> {
    fn get_cli_packs(&self) -> Packs {
        self.watched_packs.as_ref().expect("`watch_menu_packs` ran at launch").cli_packs.clone()
    }

    /// Watches `packs`. The watcher immediately reports any difference from the current content.
    fn watch_packs(&mut self, cli_packs: Packs, packs: Packs) {
        if self.watched_packs.as_ref().is_some_and(|watched_packs| watched_packs.packs == packs) {
            return;
        }
        let (send_content, loaded_packs) = (self.channel.create_sender(), packs.clone());
        let watcher = Watcher::start(packs.clone(), self.content.sources.clone(), move |result| {
            send_content(LoadedContent { packs: loaded_packs.clone(), result })
        });
        if let Err(error) = &watcher {
            self.log.push_line(LogTone::Bad.create_line(format!("Saved files will not show by themselves: {error}")));
        }
        self.commands.insert_resource(WatchedPacks { cli_packs, packs, _watcher: watcher.ok() });
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<BackgroundChannel<LoadedContent>>();
}

/// Watches the enabled packs, including broken ones, so that a pack is loaded again once it is fixed.
pub fn watch_menu_packs(In(cli_packs): In<Packs>, settings: Res<Settings>, mut watcher: PackWatcher) {
    let packs = watcher.profile.data_directory.select_packs(&cli_packs, &settings.packs);
    watcher.watch_packs(cli_packs, packs);
}

/// Watches only the packs of the current content, so that a reload cannot add a pack to the game.
pub fn watch_game_packs(mut watcher: PackWatcher) {
    let names: Vec<_> = watcher.content.sources.list_pack_names().collect();
    let cli_packs = watcher.get_cli_packs();
    let packs = watcher.profile.data_directory.find_saved_packs(&cli_packs, &names);
    watcher.watch_packs(cli_packs, packs);
}

/// Loads and watches the enabled packs. Must not run while a game is running.
pub fn load_menu_packs(
    watched_packs: Res<WatchedPacks>,
    profile: Res<PlayerProfile>,
    settings: Res<Settings>,
    current_content: Res<Content>,
    mut notices: ResMut<Notices>,
    mut commands: Commands,
) {
    match profile.data_directory.load_content(&watched_packs.cli_packs, &settings.packs) {
        Ok((content, broken_packs)) => {
            notices.diagnostics = None;
            notices.broken_packs = broken_packs;
            if content.sources != current_content.sources {
                commands.insert_resource(content);
            }
        }
        Err(diagnostics) => notices.diagnostics = Some(diagnostics),
    }
    commands.run_system_cached_with(watch_menu_packs, watched_packs.cli_packs.clone());
}
