//! Applies the actions that change the settings or dismiss the hint. They have the same effect on every screen.

use std::ops::RangeInclusive;

use bevy::prelude::*;

use super::{
    dispatch::{HandleInput, InputSystems},
    messages::EntryAction,
};
use crate::{
    client::{
        action::{InputAction, SettingKey},
        packs::load_menu_packs,
        profile::PlayerProfile,
        tutorial::TutorialState,
    },
    persistence::Settings,
};

pub fn plugin(app: &mut App) {
    app.add_systems(HandleInput, (change_settings, dismiss_hint).in_set(InputSystems::Entries));
}

fn change_settings(
    mut actions: MessageReader<InputAction>,
    mut entry_actions: MessageReader<EntryAction>,
    profile: Res<PlayerProfile>,
    mut settings: ResMut<Settings>,
    mut commands: Commands,
) {
    for &action in actions.read().chain(entry_actions.read().map(|entry_action| &entry_action.0)) {
        match action {
            InputAction::Zoom(delta) => adjust_setting(&mut settings, SettingKey::Zoom, delta),
            InputAction::ToggleFullScreen => adjust_setting(&mut settings, SettingKey::FullScreen, 1),
            InputAction::AdjustSetting(setting_key, delta) => adjust_setting(&mut settings, setting_key, delta),
            InputAction::ResetKeys => settings.keys.clear(),
            InputAction::TogglePack(index) => {
                let name = &profile.packs[index];
                if settings.packs.extract_if(.., |enabled_name| enabled_name == name).count() == 0 {
                    settings.packs.push(name.clone());
                }
                commands.run_system_cached(load_menu_packs);
            }
            _ => {}
        }
    }
}

/// Adds `delta` steps to a numeric setting. Toggles a boolean setting regardless of `delta`.
fn adjust_setting(settings: &mut Settings, setting_key: SettingKey, delta: i32) {
    let clamp_to_range = |value: i32, limits: RangeInclusive<i32>| value.clamp(*limits.start(), *limits.end());
    match setting_key {
        SettingKey::Scale => settings.scale = clamp_to_range(settings.scale + 10 * delta, Settings::SCALE_RANGE),
        SettingKey::Zoom => settings.zoom = clamp_to_range(settings.zoom + delta, Settings::ZOOM_RANGE),
        SettingKey::FullScreen => settings.full_screen ^= true,
        SettingKey::ReducedMotion => settings.reduced_motion ^= true,
        SettingKey::ColourBlind => settings.colour_blind ^= true,
        SettingKey::Hints => settings.hints ^= true,
        SettingKey::Minimap => settings.minimap ^= true,
        SettingKey::Gentle => settings.gentle ^= true,
    }
}

fn dismiss_hint(mut actions: MessageReader<InputAction>, mut tutorial: ResMut<TutorialState>) {
    if actions.read().any(|&action| action == InputAction::DismissHint) {
        tutorial.dismiss();
    }
}
