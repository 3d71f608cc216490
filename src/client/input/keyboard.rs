//! Filters key presses: modifier chords are ignored, and key repeat stops when danger is detected.

use bevy::{
    input::{ButtonState, keyboard::KeyboardInput},
    input_focus::InputFocus,
    prelude::*,
    window::WindowEvent,
};

use super::{
    dispatch::{DeviceEvent, HandleInput, InputSystems},
    editing_keys::map_key_to_edit,
    keys,
    messages::TextEditRequest,
    modifiers::HeldModifiers,
    screen_guard::{PressKind, ScreenGuard},
    text_editing::is_text_field_focused,
    travel::log_interruption,
};
use crate::{
    analysis::{Danger, DangerAssessment, PlayerKnowledge, TravelInterruption},
    client::{
        action::InputAction,
        bindings::{BINDINGS, KeyBindings, rebind_key},
        replay_viewer::ReplayViewer,
        screen::{PageId, Screen},
        state::{ActiveScreen, HoverState},
        text_field::TextField,
    },
    game::MessageLog,
    persistence::Settings,
    simulation::{GameReader, GameStatus, Intent},
};

#[derive(Resource, Default)]
struct KeyboardState {
    modifiers: HeldModifiers,
    /// Whether repeat events of the held key are accepted.
    may_repeat: bool,
    handled_press: Option<HandledPress>,
}

/// The state before the action of the current key press was handled.
struct HandledPress {
    is_repeat: bool,
    screen: Screen,
    /// `None` unless the action is a repeatable action of the hero.
    assessment: Option<DangerAssessment>,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<KeyboardState>().add_systems(
        HandleInput,
        (
            read_key_press
                .pipe(capture_text_edit)
                .pipe(discard_chord)
                .pipe(capture_binding)
                .pipe(write_key_action)
                .in_set(InputSystems::Devices),
            stop_repeat_at_danger.in_set(InputSystems::Finish),
        ),
    );
}

/// Tracks the modifiers, and returns the current event if it is a key press that should be handled.
fn read_key_press(
    mut events: MessageReader<DeviceEvent>,
    screen: Res<State<Screen>>,
    mut keyboard: ResMut<KeyboardState>,
    mut guard: ResMut<ScreenGuard>,
) -> Option<KeyboardInput> {
    let key = match &events.read().last()?.0 {
        WindowEvent::KeyboardInput(key) => key,
        WindowEvent::WindowFocused(focus) if !focus.focused => {
            *keyboard = KeyboardState::default();
            return None;
        }
        _ => return None,
    };
    keyboard.modifiers.track_key(key);
    if key.state != ButtonState::Pressed || !guard.accept_press(PressKind::Key(key.logical_key.clone()), **screen) {
        return None;
    }
    Some(key.clone())
}

/// Requests the edit for `key` if it is an editing key and the text field has the focus. Otherwise returns it.
fn capture_text_edit(
    In(key): In<Option<KeyboardInput>>,
    (focus, fields): (Res<InputFocus>, Query<(), With<TextField>>),
    keyboard: Res<KeyboardState>,
    mut requests: MessageWriter<TextEditRequest>,
) -> Option<KeyboardInput> {
    if is_text_field_focused(focus, fields)
        && let Some(edit) = map_key_to_edit(key.as_ref()?, &keyboard.modifiers)
    {
        requests.write(TextEditRequest(edit));
        return None;
    }
    key
}

fn discard_chord(In(key): In<Option<KeyboardInput>>, mut keyboard: ResMut<KeyboardState>) -> Option<KeyboardInput> {
    if keyboard.modifiers.is_chord(key.as_ref()?) {
        keyboard.may_repeat = false;
        return None;
    }
    key
}

/// Binds `key` if [`PageId::Rebind`] is open and the key can be bound. Otherwise returns it.
fn capture_binding(
    In(key): In<Option<KeyboardInput>>,
    screen: ActiveScreen,
    mut keyboard: ResMut<KeyboardState>,
    mut settings: ResMut<Settings>,
    mut actions: MessageWriter<InputAction>,
) -> Option<KeyboardInput> {
    if let Some(PageId::Rebind(binding_index)) = screen.get_page()
        && let Some(name) = key.as_ref().and_then(keys::get_key_name)
    {
        rebind_key(&mut settings, &BINDINGS[binding_index], &name);
        keyboard.may_repeat = false;
        actions.write(InputAction::Back);
        return None;
    }
    key
}

fn write_key_action(
    In(key): In<Option<KeyboardInput>>,
    (screen, settings): (ActiveScreen, Res<Settings>),
    (game, replay_viewer): (Option<GameReader>, Option<Res<ReplayViewer>>),
    mut keyboard: ResMut<KeyboardState>,
    mut hover: ResMut<HoverState>,
    mut actions: MessageWriter<InputAction>,
) {
    let Some(key) = key else { return };
    let Some(action) = keys::map_key_to_action(&key, &screen, KeyBindings(&settings)) else { return };
    let is_repeatable = matches!(
        action,
        InputAction::Direction(_) | InputAction::TypeCharacter(_) | InputAction::SubmitIntent(Intent::Wait)
    );
    if key.repeat && !(is_repeatable && keyboard.may_repeat) {
        return;
    }
    let mut assessment = None;
    if is_repeatable
        && screen.get() == Screen::Play
        && replay_viewer.is_none()
        && let Some(game) = game
    {
        let knowledge = PlayerKnowledge::new(&game);
        if key.repeat
            && let InputAction::Direction(direction) = action
            && knowledge.is_hazard(knowledge.hero.position + direction)
        {
            keyboard.may_repeat = false;
            return;
        }
        assessment = Some(knowledge.assess_danger());
    }
    if action != InputAction::ToggleInspector {
        hover.tile = None;
        hover.tooltip = None;
    }
    keyboard.handled_press = Some(HandledPress { is_repeat: key.repeat, screen: screen.get(), assessment });
    actions.write(action);
}

/// Blocks repeats of the handled key if its action led to a new danger, or to another screen.
fn stop_repeat_at_danger(
    game: Option<GameReader>,
    screen: Res<State<Screen>>,
    mut keyboard: ResMut<KeyboardState>,
    mut log: ResMut<MessageLog>,
) {
    let Some(press) = keyboard.handled_press.take() else { return };
    keyboard.may_repeat = **screen == press.screen;
    let (Some(game), Some(previous_assessment)) = (game, press.assessment) else { return };
    let knowledge = PlayerKnowledge::new(&game);
    if game.state.status == GameStatus::Playing
        && let Some(danger) = knowledge.assess_danger().find_interruption(&previous_assessment)
    {
        keyboard.may_repeat = false;
        // Damage is already reported in the message log.
        if press.is_repeat && !matches!(danger, Danger::Damaged(_)) {
            log_interruption(&mut log, &knowledge, TravelInterruption::Danger(danger));
        }
    }
}
