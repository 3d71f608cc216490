//! Executes the page entries that navigate or act in the running game.

use bevy::prelude::*;

use super::{
    dispatch::{HandleInput, InputSystems},
    messages::{EntryAction, IntentRequest, IntentResult, TargetingRequest, TravelRequest},
};
use crate::{
    analysis::PlayerKnowledge,
    client::{action::InputAction, game_events::process_game_events, navigator::Navigator, screen::PageId},
    content::Content,
    game::Hotbar,
    simulation::{GameReader, GameState, Intent},
};

pub fn plugin(app: &mut App) {
    app.add_systems(
        HandleInput,
        (
            (execute_entry_actions, assign_hotbar_slots.run_if(resource_exists::<GameState>))
                .run_if(on_message::<EntryAction>)
                .in_set(InputSystems::Entries),
            close_page_after_intent.run_if(on_message::<IntentResult>).in_set(InputSystems::Results),
        ),
    );
}

fn execute_entry_actions(
    mut actions: MessageReader<EntryAction>,
    mut navigator: Navigator,
    mut intents: MessageWriter<IntentRequest>,
    mut targeting: MessageWriter<TargetingRequest>,
    mut travel: MessageWriter<TravelRequest>,
) {
    for &EntryAction(action) in actions.read() {
        match action {
            InputAction::OpenPage(page) => navigator.show_page(page),
            InputAction::ShowMap => navigator.show_map(),
            InputAction::SubmitIntent(intent) => {
                intents.write(IntentRequest { page: navigator.get_page(), ..IntentRequest::new(intent) });
            }
            InputAction::SubmitWithoutConfirmation(intent) => {
                navigator.show_map();
                intents.write(IntentRequest { is_confirmed: true, ..IntentRequest::new(intent) });
            }
            InputAction::Activate(activation) => {
                targeting.write(TargetingRequest(Some(activation)));
            }
            InputAction::Aim => {
                targeting.write(TargetingRequest(None));
            }
            InputAction::Travel(goal) => {
                navigator.show_map();
                travel.write(TravelRequest::Start(goal));
            }
            _ => {}
        }
    }
}

fn assign_hotbar_slots(
    mut actions: MessageReader<EntryAction>,
    content: Res<Content>,
    mut hotbar: ResMut<Hotbar>,
    mut commands: Commands,
) {
    for &EntryAction(action) in actions.read() {
        if let InputAction::AssignHotbarSlot(activation, slot) = action {
            hotbar.assign_slot(&content, activation, slot);
            commands.queue(process_game_events);
        }
    }
}

/// Closes the page that requested an intent if the player needs to see the map afterwards.
fn close_page_after_intent(mut results: MessageReader<IntentResult>, game: GameReader, mut navigator: Navigator) {
    for &IntentResult { request, is_accepted } in results.read() {
        if request.page.is_none() || request.page != navigator.get_page() || request.page == Some(PageId::Dialogue) {
            continue;
        }
        let knowledge = PlayerKnowledge::new(&game);
        let keep_open = match request.intent {
            Intent::ChoosePerk(_) => is_accepted && !knowledge.list_offered_perks().is_empty(),
            Intent::Order(..) | Intent::Recall => false,
            _ => is_accepted && knowledge.list_threats().next().is_none(),
        };
        if !keep_open {
            navigator.show_map();
        }
    }
}
