//! Applies reloaded content to the game, and reports what changed.

use std::time::Instant;

use bevy::prelude::*;

use super::{
    background::BackgroundChannel,
    game_events::process_game_events,
    notices::Notices,
    packs::{LoadedContent, WatchedPacks, load_menu_packs},
    replay_viewer::ReplayViewer,
    schedule::ClientSystems,
};
use crate::{
    analysis::{HeroBenchmark, PlayerKnowledge},
    content::{Content, Diagnostics, diff_content},
    game::{Game, MessageLog},
    localization::{self, LogTone},
    simulation::{GameReader, GameState},
};

const MAX_LOGGED_CHANGES: usize = 20;

/// The description of a reload. It is sent first without combat forecasts, then with them and `is_final`.
struct ChangeReport {
    content: Content,
    lines: Vec<String>,
    is_final: bool,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<BackgroundChannel<ChangeReport>>().add_systems(
        PreUpdate,
        (receive_content.run_if(resource_exists::<WatchedPacks>), show_change_reports)
            .chain()
            .in_set(ClientSystems::Background),
    );
}

fn receive_content(
    channel: Res<BackgroundChannel<LoadedContent>>,
    watched_packs: Res<WatchedPacks>,
    replay_viewer: Option<Res<ReplayViewer>>,
    game_state: Option<Res<GameState>>,
    mut commands: Commands,
) {
    for LoadedContent { packs, result } in channel.receive_all() {
        // A replay uses its own content. The packs are reloaded when the viewer exits.
        if packs != watched_packs.packs || replay_viewer.is_some() {
            continue;
        }
        match result {
            Ok(content) => commands.queue(move |world: &mut World| apply_reloaded_content(world, content)),
            // A command keeps this error in order with the reloads queued before it.
            Err(diagnostics) if game_state.is_some() => commands.run_system_cached_with(show_diagnostics, diagnostics),
            Err(_) => commands.run_system_cached(load_menu_packs),
        }
    }
}

fn show_diagnostics(In(diagnostics): In<Diagnostics>, mut notices: ResMut<Notices>) {
    notices.diagnostics = Some(diagnostics);
}

fn show_change_reports(
    channel: Res<BackgroundChannel<ChangeReport>>,
    current_content: Res<Content>,
    mut log: ResMut<MessageLog>,
    mut notices: ResMut<Notices>,
) {
    for ChangeReport { content, lines, is_final } in channel.receive_all() {
        if !content.ptr_eq(&current_content) {
            continue;
        }
        if is_final {
            for line in lines.iter().take(MAX_LOGGED_CHANGES) {
                log.push_line(LogTone::Heading.create_line(line));
            }
        }
        notices.changes = (!lines.is_empty()).then(|| (lines, Instant::now()));
    }
}

fn apply_reloaded_content(world: &mut World, content: Content) {
    let old_content = world.resource::<Content>().clone();
    let old_benchmark = world.run_system_cached(compute_hero_benchmark).expect("`Content` exists");
    if let Err(diagnostics) = world.reload_content(content.clone()) {
        world.resource_mut::<Notices>().diagnostics = Some(diagnostics);
        return;
    }
    let mut notices = world.resource_mut::<Notices>();
    notices.diagnostics = None;
    notices.broken_packs.clear();
    if world.is_started() {
        process_game_events(world);
    }
    let new_benchmark = world.run_system_cached(compute_hero_benchmark).expect("`Content` exists");
    let send_report = world.resource::<BackgroundChannel<ChangeReport>>().create_sender();
    // Diffing the rows and simulating combat are both too slow to run within a frame.
    std::thread::spawn(move || {
        let changes = diff_content(&old_content, &content);
        let lines = localization::describe_content_changes(&changes, &[]);
        send_report(ChangeReport { content: content.clone(), lines, is_final: false });
        let impacts = old_benchmark.compare_forecasts(&new_benchmark, &changes);
        let lines = localization::describe_content_changes(&changes, &impacts);
        send_report(ChangeReport { content, lines, is_final: true });
    });
}

fn compute_hero_benchmark(content: Res<Content>, game: Option<GameReader>) -> HeroBenchmark {
    HeroBenchmark::new(&content, game.as_ref().map(PlayerKnowledge::new).as_ref())
}
