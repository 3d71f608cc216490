//! Requests redraws while an animation is running. Otherwise the event loop sleeps.

use bevy::{prelude::*, window::RequestRedraw};

use super::{replay_viewer::ReplayViewer, schedule::ClientSystems, state::ActiveTravel};

/// Layout, glyph and texture updates each become visible one frame after the change that causes them.
const REDRAW_FRAME_COUNT: u32 = 2;

/// The number of frames that remain to be drawn.
#[derive(Resource, Default)]
pub struct FramePacing(u32);

impl FramePacing {
    pub fn request_redraw(&mut self) {
        self.0 = REDRAW_FRAME_COUNT;
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<FramePacing>().add_systems(Update, send_redraw_request.after(ClientSystems::Animate));
}

fn send_redraw_request(
    mut pacing: ResMut<FramePacing>,
    travel: Res<ActiveTravel>,
    viewer: Option<Res<ReplayViewer>>,
    mut redraw: MessageWriter<RequestRedraw>,
) {
    if travel.0.is_some() || viewer.is_some_and(|viewer| viewer.is_running()) {
        pacing.request_redraw();
    }
    if pacing.0 > 0 {
        pacing.0 -= 1;
        redraw.write(RequestRedraw);
    }
}

/// Returns the animation time step, clamped so that animations do not skip after the event loop has slept.
pub fn get_delta_seconds(time: &Time) -> f32 {
    time.delta_secs().min(0.04)
}
