//! The inputs of the page builders.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    client::{
        bindings::KeyBindings, notices::Notices, packs::WatchedPacks, profile::PlayerProfile,
        replay_viewer::ReplayViewer, state::UiState, tutorial::TutorialState,
    },
    content::Content,
    game::MessageLog,
    localization::DamageRecap,
    persistence::{DiscoveryLog, Settings},
};

/// The resources that pages are built from, excluding the game state.
#[derive(SystemParam)]
pub struct PageContext<'w> {
    pub content: Res<'w, Content>,
    pub ui: UiState<'w>,
    pub log: Res<'w, MessageLog>,
    pub recap: Res<'w, DamageRecap>,
    pub notices: Res<'w, Notices>,
    pub profile: Res<'w, PlayerProfile>,
    pub settings: Res<'w, Settings>,
    pub discoveries: Res<'w, DiscoveryLog>,
    pub tutorial: Res<'w, TutorialState>,
    /// `None` if the program was launched only to view a replay.
    pub watched_packs: Option<Res<'w, WatchedPacks>>,
    pub replay_viewer: Option<Res<'w, ReplayViewer>>,
}

impl PageContext<'_> {
    pub fn get_key_bindings(&self) -> KeyBindings<'_> {
        KeyBindings(&self.settings)
    }

    pub fn is_changed(&self) -> bool {
        self.settings.is_changed()
            || self.tutorial.is_changed()
            || self.content.is_changed()
            || self.ui.is_changed()
            || self.log.is_changed()
            || self.notices.is_changed()
            || self.replay_viewer.as_ref().is_some_and(Res::is_changed)
    }
}
