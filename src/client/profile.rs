//! Player data that persists between games: settings, saves, run history and discoveries.

use bevy::prelude::*;

use super::{bindings::BINDINGS, notices::Notices, schedule::ClientSystems};
use crate::persistence::{DataDirectory, FileError, RunRecord, SavedGame, Settings};

#[derive(Resource)]
pub struct PlayerProfile {
    pub data_directory: DataDirectory,
    pub saves: Vec<SavedGame>,
    pub run_history: Vec<RunRecord>,
    pub packs: Vec<String>,
    /// The settings as last read from or written to disk.
    stored_settings: Settings,
}

impl PlayerProfile {
    /// Reloads `saves`, `run_history` and `packs` from the data directory.
    pub fn refresh_lists(&mut self, notices: &mut Notices) {
        self.saves = report_read_error(notices, self.data_directory.list_saved_games());
        self.run_history = report_read_error(notices, self.data_directory.read_history());
        self.packs = self.data_directory.list_packs();
    }
}

fn report_read_error<T: Default>(notices: &mut Notices, result: Result<T, FileError>) -> T {
    result.unwrap_or_else(|error| {
        notices.read_error = Some(error.to_string());
        T::default()
    })
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, save_settings.run_if(resource_changed::<Settings>).in_set(ClientSystems::Persist));
}

pub fn load_profile(In(data_directory): In<DataDirectory>, mut notices: ResMut<Notices>, mut commands: Commands) {
    data_directory.remove_stale_files();
    let action_ids: Vec<_> = BINDINGS.iter().map(|binding| binding.id).collect();
    let (settings, notice) = match data_directory.read_settings(&action_ids) {
        Ok((settings, warnings)) => {
            let notice = format!("{}: {}", data_directory.get_settings_path().display(), warnings.join("\n"));
            (settings, (!warnings.is_empty()).then_some(notice))
        }
        Err(error) => {
            let consequence =
                "The defaults are in use. If you change a setting, the file is kept in `damaged` beside it.";
            (Settings::default(), Some(format!("{error}. {consequence}")))
        }
    };
    notices.settings_error = notice;
    let discoveries = report_read_error(&mut notices, data_directory.read_discoveries());
    commands.insert_resource(discoveries);
    commands.insert_resource(settings.clone());
    commands.insert_resource(PlayerProfile {
        data_directory,
        saves: Vec::new(),
        run_history: Vec::new(),
        packs: Vec::new(),
        stored_settings: settings,
    });
}

fn save_settings(settings: Res<Settings>, mut profile: ResMut<PlayerProfile>, mut notices: ResMut<Notices>) {
    if profile.stored_settings != *settings {
        let result = profile.data_directory.update_settings(&profile.stored_settings, &settings);
        // On failure `stored_settings` is unchanged, so the next write retries this change.
        if result.is_ok() {
            profile.stored_settings = settings.clone();
        }
        notices.settings_error = result.err().map(|error| error.to_string());
    }
}
