//! Discards input intended for the map when the game has just opened a page over it.

use std::time::Duration;

use bevy::{input::keyboard::Key, prelude::*};

use super::dispatch::{DispatchSystems, HandleInput, InputSystems};
use crate::client::{
    screen::{PageId, Screen},
    state::ActiveScreen,
};

/// Repeated presses of the same key within this interval belong to one burst.
const BURST_INTERVAL: Duration = Duration::from_millis(600);

#[derive(Clone, PartialEq)]
pub enum PressKind {
    Key(Key),
    Click(MouseButton, Vec2),
}

#[derive(Resource, Default)]
pub struct ScreenGuard {
    /// The time of the current frame.
    now: Duration,
    /// The press that is being handled, and the screen on which it was accepted.
    accepted_press: Option<(PressKind, Screen)>,
    /// The press that opened the page, and the time of its last repetition.
    burst: Option<(PressKind, Duration)>,
    /// Whether the page opened in the current frame and has not been rendered yet.
    is_page_unseen: bool,
}

impl ScreenGuard {
    /// Returns whether `press`, which occurred on `screen`, should be handled.
    pub fn accept_press(&mut self, press: PressKind, screen: Screen) -> bool {
        let now = self.now;
        if !self.is_page_unseen {
            self.burst.take_if(|(burst_press, last_time)| *burst_press != press || now - *last_time >= BURST_INTERVAL);
        }
        match &mut self.burst {
            Some((_, last_time)) => *last_time = now,
            None => self.accepted_press = Some((press, screen)),
        }
        self.burst.is_none()
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<ScreenGuard>()
        .add_systems(PreUpdate, begin_frame.before(DispatchSystems))
        .add_systems(HandleInput, detect_unrequested_page.in_set(InputSystems::Finish));
}

fn begin_frame(time: Res<Time<Real>>, mut guard: ResMut<ScreenGuard>) {
    guard.now = time.elapsed();
    guard.is_page_unseen = false;
}

fn detect_unrequested_page(screen: ActiveScreen, mut guard: ResMut<ScreenGuard>) {
    if let Some((press, Screen::Play | Screen::Targeting)) = guard.accepted_press.take()
        && let Some(PageId::GameOver | PageId::Epilogue(_) | PageId::Dialogue | PageId::ConfirmIntent(_)) =
            screen.get_page()
        && press != PressKind::Key(Key::Escape)
    {
        guard.burst = Some((press, guard.now));
        guard.is_page_unseen = true;
    }
}
