//! Shrinks a window that exceeds its monitor, which the default size does at high scale factors.

use bevy::{
    prelude::*,
    window::{Monitor, OnMonitor, PrimaryMonitor},
};

use super::{frame_pacing::FramePacing, schedule::ClientSystems};

/// The fraction of the monitor that a shrunk window covers, leaving space for decorations and a taskbar.
const MONITOR_FRACTION: f32 = 0.9;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, fit_to_monitor.before(ClientSystems::Prepare));
}

/// Resizes only when the monitor size or scale factor changes, so the player can still enlarge the window.
fn fit_to_monitor(
    window: Single<(&mut Window, Option<&OnMonitor>)>,
    monitors: Query<(&Monitor, Has<PrimaryMonitor>)>,
    mut last_metrics: Local<Option<(UVec2, f32)>>,
    mut pacing: ResMut<FramePacing>,
) {
    let (mut window, on_monitor) = window.into_inner();
    let current_monitor = on_monitor.and_then(|on_monitor| monitors.get(on_monitor.0).ok());
    let Some((monitor, _)) = current_monitor.or_else(|| monitors.iter().max_by_key(|&(_, is_primary)| is_primary))
    else {
        return;
    };
    let metrics = (monitor.physical_size(), window.scale_factor());
    let factor = (monitor.physical_size().as_vec2() / window.physical_size().as_vec2()).min_element();
    if last_metrics.replace(metrics) == Some(metrics) || factor >= 1.0 {
        return;
    }
    let size = window.physical_size().as_vec2() * factor * MONITOR_FRACTION;
    let constraints = &mut window.resize_constraints;
    constraints.min_width = constraints.min_width.min(size.x / metrics.1);
    constraints.min_height = constraints.min_height.min(size.y / metrics.1);
    window.resolution.set_physical_resolution(size.x as u32, size.y as u32);
    window.position.center(MonitorSelection::Current);
    pacing.request_redraw();
}
