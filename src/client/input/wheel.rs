//! Converts mouse wheel and trackpad scrolling to zoom and list navigation actions.

use bevy::{
    input::mouse::{MouseScrollPixelsPerLine, MouseScrollUnit, MouseWheel},
    prelude::*,
    window::WindowEvent,
};

use super::dispatch::{DeviceEvent, DispatchSystems, HandleInput, InputSystems};
use crate::{
    client::{action::InputAction, screen::Screen},
    grid::Direction,
};

/// Prevents one fast scroll from producing more steps than any list or zoom can use.
const MAX_STEPS_PER_EVENT: f32 = 20.0;

#[derive(Resource, Default)]
struct WheelState {
    /// The fractional lines carried over to the next event.
    remainder: f32,
    /// The line delta and the age in frames of the last notch whose duplicate event may still arrive.
    last_notch: Option<(f32, u8)>,
}

impl WheelState {
    /// Returns the number of whole steps that `event` completes. Positive is up.
    fn accumulate_steps(&mut self, event: &MouseWheel) -> i32 {
        // On X11 a wheel without smooth scrolling is a button, and winit emits an event for both press and release.
        if cfg!(target_os = "linux") && event.unit == MouseScrollUnit::Line && event.y.abs() == 1.0 {
            if self.last_notch.take().is_some_and(|(lines, _)| lines == event.y) {
                return 0;
            }
            self.last_notch = Some((event.y, 0));
        }
        let lines = match event.unit {
            MouseScrollUnit::Line => event.y,
            MouseScrollUnit::Pixel => event.y / MouseScrollPixelsPerLine::default(),
        };
        let total = lines + if lines * self.remainder < 0.0 { 0.0 } else { self.remainder };
        self.remainder = total.fract();
        total.clamp(-MAX_STEPS_PER_EVENT, MAX_STEPS_PER_EVENT) as i32
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<WheelState>()
        .add_systems(PreUpdate, expire_last_notch.before(DispatchSystems))
        .add_systems(HandleInput, write_wheel_actions.in_set(InputSystems::Devices));
}

fn expire_last_notch(mut wheel: ResMut<WheelState>) {
    wheel.last_notch = wheel.last_notch.map(|(lines, age)| (lines, age + 1)).filter(|&(_, age)| age <= 1);
}

fn write_wheel_actions(
    mut events: MessageReader<DeviceEvent>,
    screen: Res<State<Screen>>,
    mut wheel: ResMut<WheelState>,
    mut actions: MessageWriter<InputAction>,
) {
    let Some(DeviceEvent(WindowEvent::MouseWheel(movement))) = events.read().last() else { return };
    let steps = wheel.accumulate_steps(movement);
    let action = match **screen {
        Screen::Play | Screen::Look | Screen::Targeting => InputAction::Zoom(steps.signum()),
        Screen::Console | Screen::Page => {
            InputAction::Direction(if steps > 0 { Direction::North } else { Direction::South })
        }
    };
    actions.write_batch(std::iter::repeat_n(action, steps.unsigned_abs() as usize));
}
