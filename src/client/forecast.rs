//! Computes the fight forecast of the tile card on the async compute pool, and caches it by its inputs.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, TaskPool},
};

use super::{background::BackgroundChannel, schedule::ClientSystems, screen::Screen, state::UiState};
use crate::{
    analysis::{CombatForecast, PlayerKnowledge},
    content::Content,
    simulation::{CreatureBundle, GameReader, GameState},
};

/// The cache is cleared when it reaches this size.
const MAX_CACHED_FORECASTS: usize = 256;

/// The forecast against the enemy on the focused tile.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub enum FocusedForecast {
    /// No enemy is focused.
    #[default]
    Unavailable,
    Pending,
    Ready(CombatForecast),
}

/// Identifies the inputs of a forecast.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ForecastKey {
    content_generation: u64,
    tick: u64,
    combatants_hash: u64,
}

type ForecastChannel = BackgroundChannel<(ForecastKey, CombatForecast)>;

#[derive(Resource, Default)]
struct ForecastCache {
    forecasts: HashMap<ForecastKey, CombatForecast>,
    /// Incremented whenever `Content` is replaced.
    content_generation: u64,
    /// At most one task runs at a time, so that holding a key cannot queue tasks for inputs that are already stale.
    is_task_running: bool,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<FocusedForecast>().init_resource::<ForecastCache>().init_resource::<ForecastChannel>();
    app.add_systems(
        Update,
        (
            invalidate_forecasts.run_if(resource_exists_and_changed::<Content>),
            receive_forecasts,
            update_focused_forecast.run_if(resource_exists::<GameState>),
        )
            .chain()
            .in_set(ClientSystems::Prepare),
    );
}

fn invalidate_forecasts(mut cache: ResMut<ForecastCache>) {
    cache.content_generation += 1;
}

fn receive_forecasts(channel: Res<ForecastChannel>, mut cache: ResMut<ForecastCache>) {
    for (key, forecast) in channel.receive_all() {
        if cache.forecasts.len() >= MAX_CACHED_FORECASTS {
            cache.forecasts.clear();
        }
        cache.forecasts.insert(key, forecast);
        cache.is_task_running = false;
    }
}

fn update_focused_forecast(
    game: GameReader,
    ui: UiState,
    channel: Res<ForecastChannel>,
    mut cache: ResMut<ForecastCache>,
    mut focused: ResMut<FocusedForecast>,
) {
    if !(game.is_changed || ui.is_changed() || cache.is_changed()) {
        return;
    }
    let Some((hero, enemy)) = find_combatants(&game, &ui) else {
        focused.set_if_neq(FocusedForecast::Unavailable);
        return;
    };
    let tick = game.state.tick;
    // `CreatureBundle` does not implement `Hash`. Its `Debug` output includes every component.
    let mut hasher = DefaultHasher::new();
    format!("{hero:?}{enemy:?}").hash(&mut hasher);
    let key = ForecastKey { content_generation: cache.content_generation, tick, combatants_hash: hasher.finish() };
    if let Some(&forecast) = cache.forecasts.get(&key) {
        focused.set_if_neq(FocusedForecast::Ready(forecast));
        return;
    }
    focused.set_if_neq(FocusedForecast::Pending);
    if !cache.is_task_running {
        cache.is_task_running = true;
        let (content, send_forecast) = (game.content.clone(), channel.create_sender());
        let task = async move {
            let forecast =
                CombatForecast::estimate(&content, &hero.as_actor(&content), &enemy.as_actor(&content), tick);
            send_forecast((key, forecast));
        };
        AsyncComputeTaskPool::get_or_init(TaskPool::new).spawn(task).detach();
    }
}

/// Returns copies of the hero and the focused enemy, if the tile card shows a forecast for them.
fn find_combatants(game: &GameReader, ui: &UiState) -> Option<(CreatureBundle, CreatureBundle)> {
    if ui.inspector.is_enabled || matches!(ui.screen.get(), Screen::Targeting | Screen::Page) {
        return None;
    }
    let tile = ui.get_focused_tile()?;
    let knowledge = PlayerKnowledge::new(game);
    let enemy = knowledge.get_actor_at(tile)?;
    knowledge.can_forecast_fight(enemy).then(|| (knowledge.hero.to_creature(), enemy.to_creature()))
}
