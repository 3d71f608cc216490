//! Updates the log, the hotbar, the screen and the autosave after each change to the game.

use bevy::{
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

use super::{
    autosave::{self, SaveSession},
    navigator::Navigator,
    screen::{PageId, Screen},
    state::{HotbarSlots, HoverState},
};
use crate::{
    content::Content,
    game::{Game, Hotbar, MessageLog},
    localization::{self, DamageRecap, LogTone},
    persistence::{Recorder, Settings},
    simulation::{GameEvent, GameReader, GameState, GameStatus},
};

/// Runs once for each call of [`process_game_events`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct GameChanged;

/// The events that the current run of [`GameChanged`] processes.
#[derive(Resource, Default)]
struct PendingEvents(Vec<GameEvent>);

/// The game events of the current frame, used for animation.
#[derive(Resource, Default)]
pub struct FrameEvents(pub Vec<GameEvent>);

/// The content that the ids in the UI state and in [`FrameEvents`] refer to.
#[derive(Resource, Default)]
pub struct AppliedContent(pub Option<Content>);

pub fn plugin(app: &mut App) {
    let mut schedule = Schedule::new(GameChanged);
    schedule.set_executor(SingleThreadedExecutor::new()).add_systems(
        (
            log_events,
            discard_stale_ids,
            populate_hotbar,
            (show_game_page, autosave::mark_save_dirty).chain().run_if(resource_exists::<SaveSession>),
            queue_animations,
        )
            .chain(),
    );
    app.add_schedule(schedule)
        .init_resource::<DamageRecap>()
        .init_resource::<FrameEvents>()
        .init_resource::<AppliedContent>()
        .add_systems(First, |mut events: ResMut<FrameEvents>| events.0.clear());
}

/// Drains the game's events into the log and the UI. Must be called after any operation that may change the game.
pub fn process_game_events(world: &mut World) {
    world.resource_mut::<GameState>().set_changed();
    let events = world.take_events();
    world.insert_resource(PendingEvents(events));
    world.run_schedule(GameChanged);
    if let Some(error) = Recorder::take_error(world) {
        world.resource_mut::<MessageLog>().push_line(LogTone::Bad.create_line(error.to_string()));
    }
}

/// Run condition for redraws. `process_game_events` marks [`GameState`] as changed whenever the game may change.
pub fn has_game_changed(state: Option<Res<GameState>>, settings: Res<Settings>) -> bool {
    state.is_some_and(|state| state.is_changed() || settings.is_changed())
}

fn log_events(
    events: Res<PendingEvents>,
    content: Res<Content>,
    mut recap: ResMut<DamageRecap>,
    mut log: ResMut<MessageLog>,
) {
    for event in &events.0 {
        recap.record_event(&content, event);
        if let Some(line) = localization::format_event(&content, event) {
            log.push_line_with_formula(line, localization::format_attack_rolls(event));
        }
    }
}

/// Discards the UI state that holds ids of replaced content.
fn discard_stale_ids(
    content: Res<Content>,
    mut applied_content: ResMut<AppliedContent>,
    mut frame_events: ResMut<FrameEvents>,
    mut navigator: Navigator,
) {
    if applied_content.0.as_ref().is_some_and(|applied| applied.ptr_eq(&content)) {
        return;
    }
    applied_content.0 = Some(content.clone());
    frame_events.0.clear();
    navigator.hover.activation = None;
    if navigator.get_screen() == Screen::Targeting || matches!(navigator.get_page(), Some(PageId::ConfirmIntent(_))) {
        navigator.show_map();
    }
}

fn populate_hotbar(
    game: GameReader,
    mut hotbar: ResMut<Hotbar>,
    mut slots: ResMut<HotbarSlots>,
    mut hover: ResMut<HoverState>,
) {
    slots.0 = hotbar.fill_slots(game.content, &game.get_hero().list_activations());
    hover.activation.take_if(|activation| !slots.contains(&Some(*activation)));
}

/// Opens and closes the pages that the game state determines: the dialogue, the epilogue and the game-over page.
fn show_game_page(
    game: GameReader,
    events: Res<PendingEvents>,
    save_session: Res<SaveSession>,
    mut navigator: Navigator,
) {
    let status = game.state.status;
    let is_in_dialogue = game.get_conversation().is_some();
    let has_new_dialogue = events.0.iter().any(|event| matches!(event, GameEvent::DialogueNodeEntered { .. }));
    if status != GameStatus::Playing && !save_session.has_ended {
        navigator.show_page(if status == GameStatus::Won { PageId::Epilogue(0) } else { PageId::GameOver });
    } else if is_in_dialogue {
        if status == GameStatus::Playing && (has_new_dialogue || navigator.get_screen() == Screen::Play) {
            navigator.show_page(PageId::Dialogue);
        }
    } else if navigator.get_page() == Some(PageId::Dialogue) {
        navigator.show_map();
    }
}

fn queue_animations(mut events: ResMut<PendingEvents>, mut frame_events: ResMut<FrameEvents>) {
    frame_events.0.append(&mut events.0);
}
