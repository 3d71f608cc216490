//! The pause and speed state of replay playback.

use bevy::prelude::*;

use crate::content::Content;

/// Playback speeds, in actions per second.
const SPEEDS: [f32; 7] = [1.0, 2.0, 4.0, 8.0, 16.0, 64.0, 256.0];

/// Exists only while a replay is open.
#[derive(Resource)]
pub struct ReplayViewer {
    pub is_paused: bool,
    pub has_ended: bool,
    speed_index: usize,
    /// The fractional number of actions accumulated from elapsed time and not yet executed.
    pending_actions: f32,
    /// The content to restore on exit, because a replay replaces it with its own.
    pub previous_content: Option<Content>,
}

impl ReplayViewer {
    pub fn new(previous_content: Option<Content>) -> Self {
        Self { is_paused: false, has_ended: false, speed_index: 3, pending_actions: 0.0, previous_content }
    }

    /// Adds `delta_seconds` of playback time, and returns the number of actions that are now due.
    pub fn take_due_actions(&mut self, delta_seconds: f32) -> u32 {
        let action_count = self.pending_actions + delta_seconds * self.get_actions_per_second();
        self.pending_actions = action_count.fract();
        action_count as u32
    }

    pub fn is_running(&self) -> bool {
        !self.is_paused && !self.has_ended
    }

    pub fn get_actions_per_second(&self) -> f32 {
        SPEEDS[self.speed_index]
    }

    pub fn change_speed(&mut self, delta: i32) {
        self.speed_index = self.speed_index.saturating_add_signed(delta as isize).min(SPEEDS.len() - 1);
    }
}
