//! The messages that input systems exchange within one run of [`HandleInput`].

use bevy::{prelude::*, text::TextEdit};

use super::dispatch::{DeviceEvent, HandleInput, InputSystems};
use crate::{
    analysis::TravelGoal,
    client::{action::InputAction, screen::PageId},
    simulation::{Activation, Intent},
};

/// The action of a confirmed page entry.
#[derive(Message)]
pub struct EntryAction(pub InputAction);

/// An edit of the focused text field.
#[derive(Message)]
pub struct TextEditRequest(pub TextEdit);

/// The player has closed this page.
#[derive(Message)]
pub struct PageClosed(pub PageId);

/// Opens the targeting cursor for the activation, or submits it if it takes no target. `None` is a basic attack.
#[derive(Message)]
pub struct TargetingRequest(pub Option<Activation>);

#[derive(Message)]
pub enum TravelRequest {
    Start(TravelGoal),
    /// Executes the next step of the `ActiveTravel`.
    Continue,
}

#[derive(Message, Clone, Copy)]
pub struct IntentRequest {
    pub intent: Intent,
    /// Whether to submit `intent` even if it has an `ActionWarning`.
    pub is_confirmed: bool,
    /// The page whose entry requested `intent`.
    pub page: Option<PageId>,
}

impl IntentRequest {
    pub fn new(intent: Intent) -> Self {
        Self { intent, is_confirmed: false, page: None }
    }
}

#[derive(Message)]
pub struct IntentResult {
    pub request: IntentRequest,
    /// `false` if the intent is invalid or awaits confirmation.
    pub is_accepted: bool,
}

pub fn plugin(app: &mut App) {
    add_input_message::<DeviceEvent>(app);
    add_input_message::<InputAction>(app);
    add_input_message::<TextEditRequest>(app);
    add_input_message::<EntryAction>(app);
    add_input_message::<PageClosed>(app);
    add_input_message::<TargetingRequest>(app);
    add_input_message::<TravelRequest>(app);
    add_input_message::<IntentRequest>(app);
    add_input_message::<IntentResult>(app);
}

/// Registers `M` and clears it after each run. Otherwise a system that its run condition skipped would read the
/// message in a later run, on another screen.
fn add_input_message<M: Message>(app: &mut App) {
    let clear_messages = |mut messages: ResMut<Messages<M>>| messages.clear();
    app.add_message::<M>().add_systems(HandleInput, clear_messages.in_set(InputSystems::Cleanup));
}
