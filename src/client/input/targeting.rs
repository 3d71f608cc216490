//! The look and targeting cursor. No cost is paid until a target is confirmed.

use bevy::prelude::*;

use super::{
    dispatch::{HandleInput, InputSystems},
    messages::{IntentRequest, TargetingRequest, TravelRequest},
};
use crate::{
    analysis::{PlayerKnowledge, TravelGoal, build_targeted_intent},
    client::{
        action::InputAction,
        navigator::Navigator,
        replay_viewer::ReplayViewer,
        screen::{PageId, Screen},
        state::{HotbarSlots, MapCursor},
    },
    content::TargetKind,
    game::MessageLog,
    localization::{self, LogTone},
    simulation::{GameReader, Intent},
};

pub fn plugin(app: &mut App) {
    let cursor_systems = (
        handle_cursor_actions.run_if(in_state(Screen::Look).or_else(in_state(Screen::Targeting))),
        handle_look_actions.run_if(in_state(Screen::Look)),
        handle_targeting_actions.run_if(in_state(Screen::Targeting)),
    );
    let has_request = on_message::<TargetingRequest>.and_then(not(resource_exists::<ReplayViewer>));
    app.add_systems(
        HandleInput,
        (
            cursor_systems.run_if(on_message::<InputAction>).in_set(InputSystems::Screens),
            begin_targeting.run_if(has_request).in_set(InputSystems::Requests),
        ),
    );
}

fn begin_targeting(
    mut requests: MessageReader<TargetingRequest>,
    game: GameReader,
    mut navigator: Navigator,
    mut log: ResMut<MessageLog>,
    mut intents: MessageWriter<IntentRequest>,
) {
    let Some(&TargetingRequest(activation)) = requests.read().last() else { return };
    let knowledge = PlayerKnowledge::new(&game);
    navigator.show_map();
    if let Some(activation) = activation {
        if activation.get_target_kind(game.content) == TargetKind::Nothing {
            intents.write(IntentRequest::new(Intent::Activate(activation, None)));
            return;
        }
        if let Err(error) = knowledge.validate_activation(activation) {
            log.push_line(LogTone::Muted.create_line(localization::describe_action_error(game.content, error)));
            return;
        }
    }
    navigator.show_targeting(activation, knowledge.find_best_target(activation).unwrap_or(knowledge.hero.position));
}

/// Handles the actions that both cursor screens share.
fn handle_cursor_actions(
    mut actions: MessageReader<InputAction>,
    game: GameReader,
    hotbar: Res<HotbarSlots>,
    mut navigator: Navigator,
    mut targeting: MessageWriter<TargetingRequest>,
) {
    let knowledge = PlayerKnowledge::new(&game);
    for &action in actions.read() {
        let MapCursor { position, activation } = *navigator.cursor;
        match hotbar.resolve_action(action) {
            InputAction::Direction(direction) if knowledge.get_remembered_tiles().contains(position + direction) => {
                navigator.move_cursor(position + direction)
            }
            InputAction::Next => {
                let candidates = match navigator.get_screen() {
                    Screen::Targeting => knowledge.list_targets(activation),
                    _ => knowledge.visible_actors.iter().map(|other| other.position).collect(),
                };
                let next_candidate = candidates.iter().skip_while(|&&candidate| candidate != position).nth(1);
                navigator.move_cursor(*next_candidate.or(candidates.first()).unwrap_or(&position));
            }
            InputAction::Activate(other_activation) if activation != Some(other_activation) => {
                targeting.write(TargetingRequest(Some(other_activation)));
            }
            InputAction::OpenPage(PageId::CharacterSheet(_)) => match knowledge.get_actor_at(position) {
                Some(actor) => navigator.show_page(PageId::CharacterSheet(Some(actor.id))),
                None => navigator.show_map(),
            },
            InputAction::Back | InputAction::Look => navigator.show_map(),
            _ => {}
        }
    }
}

fn handle_look_actions(
    mut actions: MessageReader<InputAction>,
    game: GameReader,
    replay_viewer: Option<Res<ReplayViewer>>,
    mut navigator: Navigator,
    mut travel: MessageWriter<TravelRequest>,
) {
    let knowledge = PlayerKnowledge::new(&game);
    for action in actions.read() {
        let position = navigator.cursor.position;
        match (action, knowledge.get_actor_at(position)) {
            (InputAction::Confirm | InputAction::ClickTile(_), Some(actor)) => {
                navigator.show_page(PageId::CharacterSheet(Some(actor.id)))
            }
            (InputAction::Confirm | InputAction::ClickTile(_), None) => {
                navigator.show_map();
                if replay_viewer.is_none() {
                    travel.write(TravelRequest::Start(TravelGoal::Position(position)));
                }
            }
            (InputAction::Aim, _) if replay_viewer.is_none() => navigator.show_targeting(None, position),
            _ => {}
        }
    }
}

/// Submits the targeted intent. If the target is invalid, the cursor stays open and the tile card shows the reason.
fn handle_targeting_actions(
    mut actions: MessageReader<InputAction>,
    game: GameReader,
    hotbar: Res<HotbarSlots>,
    mut navigator: Navigator,
    mut intents: MessageWriter<IntentRequest>,
) {
    let knowledge = PlayerKnowledge::new(&game);
    for &action in actions.read() {
        let MapCursor { position, activation } = *navigator.cursor;
        let target = match hotbar.resolve_action(action) {
            InputAction::ClickTile(tile) => tile,
            InputAction::Confirm | InputAction::Aim => position,
            InputAction::Activate(repeated_activation) if activation == Some(repeated_activation) => position,
            _ => continue,
        };
        let intent = build_targeted_intent(activation, target);
        if knowledge.validate_intent(intent).is_ok() {
            navigator.show_map();
        }
        intents.write(IntentRequest::new(intent));
    }
}
