//! Auto-travel: submits one intent at a fixed interval until the goal is reached or the travel is interrupted.

use bevy::{prelude::*, window::WindowEvent};

use super::{
    dispatch::{DeviceEvent, DispatchSystems, HandleInput, InputSystems},
    messages::{IntentRequest, IntentResult, TravelRequest},
};
use crate::{
    analysis::{AutoTravel, Danger, PlayerKnowledge, TravelInterruption},
    client::{
        action::InputAction, frame_pacing::get_delta_seconds, navigator::Navigator, schedule::ClientSystems,
        screen::Screen, state::ActiveTravel,
    },
    game::MessageLog,
    localization::{self, LogTone},
    simulation::GameReader,
};

const SECONDS_PER_STEP: f32 = 0.03;

/// The travel whose intent is being executed.
#[derive(Resource, Default)]
struct PendingStep(Option<TravelStep>);

struct TravelStep {
    travel: AutoTravel,
    was_threatened: bool,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<PendingStep>()
        .add_systems(PreUpdate, request_next_step.after(DispatchSystems).in_set(ClientSystems::Input))
        .add_systems(
            HandleInput,
            (
                cancel_travel.in_set(InputSystems::CancelTravel),
                begin_step.run_if(on_message::<TravelRequest>).in_set(InputSystems::Requests),
                finish_step.run_if(on_message::<IntentResult>).in_set(InputSystems::Results),
            ),
        );
}

fn request_next_step(
    travel: Res<ActiveTravel>,
    time: Res<Time>,
    mut seconds_since_step: Local<f32>,
    mut commands: Commands,
) {
    if travel.0.is_none() {
        return;
    }
    *seconds_since_step += get_delta_seconds(&time);
    if *seconds_since_step >= SECONDS_PER_STEP {
        *seconds_since_step = 0.0;
        commands.write_message(TravelRequest::Continue);
        commands.run_schedule(HandleInput);
    }
}

/// Cancels the travel when the window loses focus, or on any action. That action has no other effect.
fn cancel_travel(
    mut events: MessageReader<DeviceEvent>,
    mut actions: ResMut<Messages<InputAction>>,
    mut travel: ResMut<ActiveTravel>,
) {
    let has_lost_focus =
        matches!(events.read().last(), Some(DeviceEvent(WindowEvent::WindowFocused(focus))) if !focus.focused);
    if travel.0.is_some() && (has_lost_focus || !actions.is_empty()) {
        travel.0 = None;
        actions.clear();
    }
}

fn begin_step(
    mut requests: MessageReader<TravelRequest>,
    game: GameReader,
    mut active_travel: ResMut<ActiveTravel>,
    mut pending_step: ResMut<PendingStep>,
    mut log: ResMut<MessageLog>,
    mut intents: MessageWriter<IntentRequest>,
) {
    let travel = match requests.read().last() {
        Some(&TravelRequest::Start(goal)) => Some(AutoTravel::new(goal)),
        Some(TravelRequest::Continue) => active_travel.0.take(),
        None => None,
    };
    let Some(mut travel) = travel else { return };
    let knowledge = PlayerKnowledge::new(&game);
    match travel.choose_intent(&knowledge) {
        Ok(intent) => {
            pending_step.0 = Some(TravelStep { travel, was_threatened: knowledge.list_threats().next().is_some() });
            intents.write(IntentRequest::new(intent));
        }
        Err(interruption) => log_interruption(&mut log, &knowledge, interruption),
    }
}

/// Checks for an interruption in the same frame as the step, so that the next click in combat is not consumed as a
/// cancellation.
fn finish_step(
    mut results: MessageReader<IntentResult>,
    game: GameReader,
    mut pending_step: ResMut<PendingStep>,
    mut log: ResMut<MessageLog>,
    mut navigator: Navigator,
) {
    let is_accepted = results.read().last().is_some_and(|result| result.is_accepted);
    let Some(TravelStep { travel, was_threatened }) = pending_step.0.take() else { return };
    // The camera has moved, so the hovered tile is stale.
    navigator.hover.tile = None;
    if !is_accepted || navigator.get_screen() != Screen::Play {
        return;
    }
    let knowledge = PlayerKnowledge::new(&game);
    match travel.find_interruption(&knowledge, &knowledge.assess_danger()) {
        None => navigator.travel.0 = Some(travel),
        Some(TravelInterruption::Danger(Danger::Threat { .. })) if was_threatened => {}
        Some(interruption) => log_interruption(&mut log, &knowledge, interruption),
    }
}

pub fn log_interruption(log: &mut MessageLog, knowledge: &PlayerKnowledge, interruption: TravelInterruption) {
    let tone = match interruption {
        TravelInterruption::Arrived => return,
        TravelInterruption::Danger(_) => LogTone::Warning,
        _ => LogTone::Muted,
    };
    log.push_line(tone.create_line(localization::describe_interruption(knowledge, interruption)));
}
