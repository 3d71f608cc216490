//! Starts a replay and executes its steps.

use bevy::prelude::*;

use super::{
    frame_pacing::get_delta_seconds, game_events::process_game_events, replay_viewer::ReplayViewer,
    schedule::ClientSystems, screen::Screen, session,
};
use crate::{
    content::Content,
    game::{MessageLog, Snapshot},
    localization::{LogTone, capitalize},
    persistence::{Playback, ReplayError, Save},
    simulation::GameState,
};

pub fn plugin(app: &mut App) {
    let is_watching = resource_exists::<ReplayViewer>.and_then(in_state(Screen::Play));
    app.add_systems(PreUpdate, advance_replay.run_if(is_watching).in_set(ClientSystems::Background));
}

pub fn start_replay(world: &mut World, playback: Playback, start: Snapshot) {
    let previous_content = world.get_resource::<Content>().cloned();
    Save::from(start).restore(world);
    world.insert_resource(playback);
    world.insert_resource(ReplayViewer::new(previous_content));
    world.run_system_cached(session::reset_ui).expect("the UI resources exist");
    process_game_events(world);
}

fn advance_replay(mut viewer: ResMut<ReplayViewer>, time: Res<Time>, mut commands: Commands) {
    if viewer.is_running() {
        for _ in 0..viewer.take_due_actions(get_delta_seconds(&time)) {
            commands.queue(step_replay);
        }
    }
}

pub fn step_replay(world: &mut World) {
    if world.resource::<ReplayViewer>().has_ended {
        return;
    }
    world.resource_mut::<MessageLog>().recent_count = 0;
    let result = world.resource_scope(|world, mut playback: Mut<Playback>| match playback.step(world) {
        Err(error @ ReplayError::Desync { turn, .. }) => {
            let release =
                playback.get_other_release().map_or_default(|release| format!(" Deepwarden {release} recorded it."));
            playback.skip_to_keyframe(world)?.ok_or(error)?;
            let next_turn = world.resource::<GameState>().get_turn();
            let message =
                format!("The rules differ at turn {turn}, so the replay goes on from turn {next_turn}.{release}");
            world.resource_mut::<MessageLog>().push_line(LogTone::Warning.create_line(message));
            Ok(true)
        }
        other => other,
    });
    process_game_events(world);
    let final_line = match result {
        Ok(true) => return,
        Ok(false) => LogTone::Heading.create_line("The replay ends here."),
        Err(error) => LogTone::Bad.create_line(capitalize(&error.to_string())),
    };
    world.resource_mut::<MessageLog>().push_line(final_line);
    world.resource_mut::<ReplayViewer>().has_ended = true;
}
