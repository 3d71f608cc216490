//! The map events of the level's prefabs. Their triggers are evaluated just before the hero's turn.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::dialogue::build_story_invocation;
use crate::{
    content::{Content, Id, Item, MapEvent, MapTrigger},
    grid::GridPosition,
    simulation::{
        Action, ActionError, Actor, AdvanceRequested, GameEvent, GameEvents, GameReader, InteractionRequested,
        LazyParams, Level, MapEventTriggered, MapEventsSettled, PaymentRequested, PendingLevelExit, PrefabState, Rerun,
        SchedulerStopped, ScriptInvocation, ScriptRequested, Simulate, SimulationSystems, Speaker,
    },
};

/// The changes since triggers were last evaluated. It is empty between commands, so it is not saved.
#[derive(Resource, Default)]
pub struct PendingMapTriggers {
    pub has_entered_level: bool,
    /// The hero's position before moving.
    pub previous_position: Option<GridPosition>,
    /// How many times map events have fired since the player's command.
    round_count: u32,
}

/// Bounds map events that trigger each other.
const MAX_EVENT_ROUNDS: u32 = 16;

impl<'w> GameReader<'w, '_> {
    /// Returns the events that satisfy `is_triggered`, their prerequisite and their conditions, each with its prefab
    /// instance index. A fired event is excluded unless it is repeatable.
    fn list_ready_events(&self, is_triggered: impl Fn(&PrefabState, &MapEvent) -> bool) -> Vec<(usize, &'w MapEvent)> {
        let mut ready_events = Vec::new();
        for (index, prefab_state) in self.level.prefabs.iter().enumerate() {
            let events = &self.content[prefab_state.instance.prefab].events;
            let is_ready = |event: &&MapEvent| {
                is_triggered(prefab_state, event)
                    && (event.is_repeatable || !prefab_state.fired_event_ids.contains(&event.id))
                    && event
                        .prerequisite
                        .is_none_or(|earlier_event| prefab_state.fired_event_ids.contains(&events[earlier_event].id))
                    && self.are_conditions_met(&self.get_hero(), &event.script.conditions)
            };
            ready_events.extend(events.iter().filter(is_ready).map(|event| (index, event)));
        }
        ready_events
    }

    /// Returns an item in the inventory of `hero` that can be applied to `target`.
    pub fn find_applicable_item(&self, hero: &Actor, target: GridPosition) -> Option<Id<Item>> {
        self.list_item_targets()
            .into_iter()
            .find(|&(position, item)| position == target && hero.has_item(item))
            .map(|(_, item)| item)
    }

    /// Returns the position and required item of each tile that has a ready `MapTrigger::Use` event.
    pub fn list_item_targets(&self) -> Vec<(GridPosition, Id<Item>)> {
        let mut item_targets = Vec::new();
        for (instance_index, event) in self.list_ready_events(|_, event| matches!(event.trigger, MapTrigger::Use(_))) {
            let MapTrigger::Use(item) = event.trigger else { continue };
            item_targets.extend(event.location.tiles.iter().map(|&prefab_position| {
                (self.level.prefabs[instance_index].instance.to_level_position(prefab_position), item)
            }));
        }
        item_targets
    }

    pub(in crate::simulation) fn check_apply_item(
        &self,
        hero: &Actor,
        item: Id<Item>,
        target: GridPosition,
    ) -> Result<Action, ActionError> {
        if !hero.has_item(item) {
            return Err(ActionError::NotCarried(item));
        }
        if hero.position.chebyshev_distance(target) > 1 {
            return Err(ActionError::OutOfRange(1));
        }
        if !self.level.tiles.contains(target) || !self.list_item_targets().contains(&(target, item)) {
            return Err(ActionError::NoEffect);
        }
        Ok(Action::Apply(item, target))
    }

    fn is_triggered(&self, prefab_state: &PrefabState, event: &MapEvent, triggers: &PendingMapTriggers) -> bool {
        let Some(hero_position) = self.field_of_view.origin() else { return false };
        let is_within = |position: GridPosition, distance: i32| {
            let mut tiles = event
                .location
                .tiles
                .iter()
                .map(|&prefab_position| prefab_state.instance.to_level_position(prefab_position));
            tiles.any(|tile| {
                tile.chebyshev_distance(position) <= distance
                    && (position != hero_position || self.field_of_view.is_visible(tile))
            })
        };
        let has_entered_range = |distance: i32| {
            is_within(hero_position, distance)
                && (!event.is_repeatable
                    || triggers
                        .previous_position
                        .is_some_and(|previous_position| !is_within(previous_position, distance)))
        };
        match event.trigger {
            MapTrigger::Step => has_entered_range(0),
            MapTrigger::Near(distance) => has_entered_range(distance),
            MapTrigger::LastDies => {
                let mut group = prefab_state
                    .members
                    .iter()
                    .filter(|member| Some(member.symbol) == event.location.symbol)
                    .peekable();
                group.peek().is_some() && group.all(|member| self.factions.find_entity(member.id).is_none())
            }
            MapTrigger::Enter => triggers.has_entered_level,
            MapTrigger::When => true,
            MapTrigger::Use(_) | MapTrigger::Talk(_) => false,
        }
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            trigger_on_interaction.in_set(SimulationSystems::Interactions),
            fire_map_events.in_set(SimulationSystems::MapEvents),
            trigger_before_player_turn.in_set(SimulationSystems::MapTriggers),
        ),
    );
}

/// Writes a message for each ready event that `is_triggered` selects, and returns whether there was any.
fn write_ready_events(
    game: &GameReader,
    writer: &mut MessageWriter<MapEventTriggered>,
    is_triggered: impl Fn(&PrefabState, &MapEvent) -> bool,
) -> bool {
    let ready_events = game.list_ready_events(is_triggered);
    for &(instance_index, event) in &ready_events {
        let events = &game.content[game.level.prefabs[instance_index].instance.prefab].events;
        let event_index = events.element_offset(event).expect("a ready event belongs to its prefab");
        writer.write(MapEventTriggered { instance_index, event_index });
    }
    !ready_events.is_empty()
}

fn trigger_on_interaction(
    mut interactions: MessageReader<InteractionRequested>,
    game: GameReader,
    mut events: ResMut<GameEvents>,
    mut triggered: MessageWriter<MapEventTriggered>,
) {
    for interaction in interactions.read() {
        match interaction.action {
            Action::Apply(item, target) => {
                events.push(GameEvent::ItemApplied { item, tile: game.level.tiles[target] });
                write_ready_events(&game, &mut triggered, |prefab, event| {
                    event.trigger == MapTrigger::Use(item)
                        && event.location.tiles.iter().any(|&tile| prefab.instance.to_level_position(tile) == target)
                });
            }
            Action::Talk(_, Speaker::Creature(speaker)) => {
                write_ready_events(&game, &mut triggered, |_, event| event.trigger == MapTrigger::Talk(speaker));
            }
            _ => {}
        }
    }
}

/// If any event fires, the scheduler runs again, since the event may have spawned creatures that act first.
fn trigger_before_player_turn(
    mut stops: MessageReader<SchedulerStopped>,
    game: GameReader,
    level_exit: Res<PendingLevelExit>,
    mut pending: ResMut<PendingMapTriggers>,
    mut triggered: MessageWriter<MapEventTriggered>,
    mut advances: MessageWriter<AdvanceRequested>,
    mut settled: MessageWriter<MapEventsSettled>,
) {
    stops.clear();
    let triggers = std::mem::take(&mut *pending);
    if triggers.round_count < MAX_EVENT_ROUNDS
        && level_exit.0.is_none()
        && game.factions.player.is_some()
        && !game.state.is_game_over()
        && write_ready_events(&game, &mut triggered, |prefab, event| game.is_triggered(prefab, event, &triggers))
    {
        pending.round_count = triggers.round_count + 1;
        advances.write(AdvanceRequested);
    } else {
        settled.write(MapEventsSettled);
    }
}

/// Fires one event in each run and checks its conditions again first, so that two events cannot spend the same gold.
fn fire_map_events(
    mut triggered: MessageReader<MapEventTriggered>,
    mut pending_events: Local<VecDeque<MapEventTriggered>>,
    content: Res<Content>,
    mut params: LazyParams<(GameReader, ResMut<Level>)>,
    mut payments: MessageWriter<PaymentRequested>,
    mut scripts: MessageWriter<ScriptRequested>,
    mut rerun: ResMut<Rerun>,
) {
    pending_events.extend(triggered.read());
    while let Some(MapEventTriggered { instance_index, event_index }) = pending_events.pop_front() {
        let game = params.p0();
        let (event, hero) =
            (&content[game.level.prefabs[instance_index].instance.prefab].events[event_index], game.get_hero());
        if game.state.is_game_over() || game.check_conditions(&hero, &event.script.conditions).is_err() {
            continue;
        }
        payments.write(PaymentRequested { payer: hero.entity, script: event.script.clone(), ability: None });
        let invocation = build_story_invocation(&event.script, &hero);
        scripts.write(ScriptInvocation { instance: Some((instance_index, None)), ..invocation }.into_prepaid());

        let prefab = &mut params.p1().into_inner().prefabs[instance_index];
        prefab.fired_event_ids.retain(|id| *id != event.id);
        prefab.fired_event_ids.push(event.id.clone());
        if event.is_repeatable && event.trigger == MapTrigger::LastDies {
            prefab.members.retain(|member| Some(member.symbol) != event.location.symbol);
        }
        return rerun.request();
    }
}
