//! The errors and reload results that are shown over the map.

use std::time::{Duration, Instant};

use bevy::prelude::*;

use crate::{content::Diagnostics, persistence::BrokenPack};

/// Minimum display time of `Notices::changes`. The first player action after it clears the notice.
const MIN_NOTICE_DURATION: Duration = Duration::from_secs(4);

#[derive(Resource, Default)]
pub struct Notices {
    /// The descriptions of the last reload's changes, and the time at which they were shown.
    pub changes: Option<(Vec<String>, Instant)>,
    /// The errors that prevented the content files from being applied.
    pub diagnostics: Option<Diagnostics>,
    /// The enabled packs that were skipped because they failed to load.
    pub broken_packs: Vec<BrokenPack>,
    /// The error of the last failed save.
    pub save_error: Option<String>,
    /// The error or warnings from reading or writing the settings.
    pub settings_error: Option<String>,
    /// The error from reading the saves, the run history or the discovery log.
    pub read_error: Option<String>,
}

impl Notices {
    pub fn clear_expired(&mut self) {
        self.settings_error = None;
        self.read_error = None;
        self.changes.take_if(|(_, shown_at)| shown_at.elapsed() > MIN_NOTICE_DURATION);
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Notices>();
}
