//! Recall to and from the home level, and the gentle-mode rescue.

use bevy::prelude::*;

use super::{ArrivalPoint, travel_to_level};
use crate::{
    content::{Content, Id, LevelDefinition},
    grid::GridPosition,
    simulation::{
        Action, ActionError, ActiveEffects, Actor, GameEvent, GameEvents, GameReader, GameState, GameStatus,
        HealRequested, Health, Inventory, Level, PendingMapTriggers, Player, StatsChanged, resolve_messages,
    },
};

impl GameState {
    /// Stores the return location, unless `level` has a smaller depth than the stored level. So a recall from a
    /// shallow level does not overwrite a deeper return location.
    pub(super) fn record_return_location(
        &mut self,
        content: &Content,
        level: Id<LevelDefinition>,
        position: GridPosition,
    ) {
        if self.return_location.is_none_or(|(stored_level, _)| {
            content[level].depth.is_none_or(|depth| content[stored_level].depth <= Some(depth))
        }) {
            self.return_location = Some((level, position));
        }
    }
}

impl GameReader<'_, '_> {
    pub(in crate::simulation) fn check_recall(&self, hero: &Actor) -> Result<Action, ActionError> {
        let home = self.content.rules.home.ok_or(ActionError::NoHome)?;
        let mut enemies = self.factions.get_enemies(hero.faction).iter().map(|&(_, enemy)| self.get_actor(enemy));
        if self.level.level_id == home {
            let (level, _) = self.state.return_location.ok_or(ActionError::NoReturnLocation)?;
            return Ok(Action::Travel(level, ArrivalPoint::ReturnLocation));
        }
        self.check_conditions(hero, &self.content.rules.return_home_conditions)?;
        if enemies.any(|enemy| self.can_see(hero.position, enemy.position) && self.can_threaten(&enemy, hero.position))
        {
            Err(ActionError::EnemiesNearby)
        } else {
            Ok(Action::Travel(home, ArrivalPoint::Home))
        }
    }
}

/// In gentle mode, revives a dead hero on the home level with full health and mana, and deducts `rescue_gold` percent
/// of the gold. Records the entry of the current level as the return location. Returns whether the hero was revived.
pub fn rescue_hero(world: &mut World) -> bool {
    let (state, rules) = (world.resource::<GameState>(), &world.resource::<Content>().rules);
    if !state.is_gentle_mode || !matches!(state.status, GameStatus::Dead(_)) {
        return false;
    }
    let home = rules.home.unwrap_or(rules.first_level);
    world.run_system_cached(revive_hero).expect("a game is running");
    resolve_messages(world);
    travel_to_level(world, home, ArrivalPoint::Entry);
    // An `Enter` event at home must not kill the hero again before they can act.
    world.resource_mut::<PendingMapTriggers>().has_entered_level = false;
    true
}

fn revive_hero(
    content: Res<Content>,
    level: Res<Level>,
    hero: Single<(Entity, &mut Health, &mut Inventory, &mut ActiveEffects), With<Player>>,
    mut state: ResMut<GameState>,
    mut events: ResMut<GameEvents>,
    mut stat_changes: MessageWriter<StatsChanged>,
    mut heals: MessageWriter<HealRequested>,
) {
    let (entity, mut health, mut inventory, mut effects) = hero.into_inner();
    state.status = GameStatus::Playing;
    if content.rules.home != Some(level.level_id) {
        state.record_return_location(&content, level.level_id, level.entry);
    }
    let gold = (i64::from(inventory.gold) * i64::from(content.rules.recovery.rescue_gold) / 100) as i32;
    inventory.gold -= gold;
    effects.0.clear();
    health.0 = 1;
    stat_changes.write(StatsChanged { entity });
    heals.write(HealRequested { entity, hp: i32::MAX, mana: i32::MAX, is_silent: true });
    events.push(GameEvent::Rescued { gold });
}
