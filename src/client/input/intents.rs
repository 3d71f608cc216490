//! Submits the hero's intents to the game, after asking for confirmation of those that have an `ActionWarning`.

use bevy::prelude::*;

use super::{
    dispatch::{HandleInput, InputSystems},
    messages::{IntentRequest, IntentResult},
};
use crate::{
    analysis::PlayerKnowledge,
    client::{
        game_events::process_game_events, navigator::Navigator, notices::Notices, replay_viewer::ReplayViewer,
        screen::PageId,
    },
    content::Content,
    game::{Game, MessageLog},
    localization::{self, LogTone},
    simulation::{GameReader, Intent},
};

pub fn plugin(app: &mut App) {
    app.add_systems(HandleInput, submit_intents.run_if(on_message::<IntentRequest>).in_set(InputSystems::Intents));
}

fn submit_intents(
    mut requests: MessageReader<IntentRequest>,
    game: GameReader,
    replay_viewer: Option<Res<ReplayViewer>>,
    mut navigator: Navigator,
    mut results: MessageWriter<IntentResult>,
    mut commands: Commands,
) {
    let knowledge = PlayerKnowledge::new(&game);
    for mut request in requests.read().copied() {
        if let Intent::Move(direction) = request.intent
            && !request.is_confirmed
            && knowledge.validate_intent(Intent::Jump(direction)).is_ok()
            && knowledge.validate_intent(request.intent).is_err()
        {
            request.intent = Intent::Jump(direction);
        }
        if replay_viewer.is_some() {
            results.write(IntentResult { request, is_accepted: false });
        } else if !request.is_confirmed && knowledge.find_warning(request.intent).is_some() {
            navigator.show_page(PageId::ConfirmIntent(request.intent));
            results.write(IntentResult { request, is_accepted: false });
        } else {
            commands.queue(move |world: &mut World| execute_intent(world, request));
        }
    }
}

fn execute_intent(world: &mut World, request: IntentRequest) {
    let result = world.execute_command(request.intent);
    world.write_message(IntentResult { request, is_accepted: result.is_ok() });
    match result {
        Ok(()) => {
            world.resource_mut::<MessageLog>().recent_count = 0;
            world.resource_mut::<Notices>().clear_expired();
            process_game_events(world);
        }
        Err(error) => {
            let message = localization::describe_action_error(world.resource::<Content>(), error);
            world.resource_mut::<MessageLog>().push_line(LogTone::Muted.create_line(message));
        }
    }
}
