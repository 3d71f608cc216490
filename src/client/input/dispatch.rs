//! Runs the [`HandleInput`] schedule once for each window event, so that each event is handled on the screen and in the
//! game state that the previous one led to.

use bevy::{
    ecs::{
        message::MessageCursor,
        schedule::{ScheduleLabel, SingleThreadedExecutor},
    },
    picking::PickingSystems,
    prelude::*,
    window::WindowEvent,
};

use crate::client::{schedule::ClientSystems, screen::Screen};

/// Handles one [`DeviceEvent`] or one auto-travel step.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct HandleInput;

/// The sets of [`HandleInput`], in execution order.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub enum InputSystems {
    /// Converts the [`DeviceEvent`] to `InputAction`s.
    Devices,
    /// Consumes the hover actions.
    Hover,
    /// Consumes the action that cancels auto-travel.
    CancelTravel,
    /// Applies edits to the focused text field.
    EditText,
    /// The systems of the current `Screen` convert `InputAction`s to requests.
    Screens,
    /// Executes the action of a confirmed page entry.
    Entries,
    /// Converts targeting and travel requests to intent requests.
    Requests,
    /// Executes intent requests.
    Intents,
    /// Reads intent results.
    Results,
    /// Applies the pending `Screen`.
    Transition,
    /// Reads the screen and the game state that the event led to.
    Finish,
    /// Clears this run's messages.
    Cleanup,
}

/// The window event that the current run of [`HandleInput`] handles.
#[derive(Message)]
pub struct DeviceEvent(pub WindowEvent);

/// Contains the system that runs [`HandleInput`] for this frame's window events.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct DispatchSystems;

pub fn plugin(app: &mut App) {
    let mut schedule = Schedule::new(HandleInput);
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.add_systems(apply_screen_transition.in_set(InputSystems::Transition)).configure_sets(
        (
            InputSystems::Devices,
            InputSystems::Hover,
            InputSystems::CancelTravel,
            InputSystems::EditText,
            InputSystems::Screens,
            InputSystems::Entries,
            InputSystems::Requests,
            InputSystems::Intents,
            InputSystems::Results,
            InputSystems::Transition,
            InputSystems::Finish,
            InputSystems::Cleanup,
        )
            .chain(),
    );
    app.add_schedule(schedule)
        .add_message::<WindowEvent>()
        .configure_sets(PreUpdate, DispatchSystems.after(PickingSystems::Last))
        .add_systems(PreUpdate, dispatch_window_events.in_set(DispatchSystems).in_set(ClientSystems::Input));
}

fn dispatch_window_events(world: &mut World, mut cursor: Local<MessageCursor<WindowEvent>>) {
    let events: Vec<_> = cursor.read(world.resource()).filter(|event| is_input_event(event)).cloned().collect();
    for event in events {
        world.write_message(DeviceEvent(event));
        world.run_schedule(HandleInput);
    }
}

fn is_input_event(event: &WindowEvent) -> bool {
    matches!(
        event,
        WindowEvent::KeyboardInput(_)
            | WindowEvent::WindowFocused(_)
            | WindowEvent::CursorMoved(_)
            | WindowEvent::CursorLeft(_)
            | WindowEvent::MouseButtonInput(_)
            | WindowEvent::MouseWheel(_)
    )
}

fn apply_screen_transition(world: &mut World) {
    if !matches!(world.resource::<NextState<Screen>>(), NextState::Unchanged) {
        world.run_schedule(StateTransition);
    }
}
