//! Game state invariants. A violation in a save means corruption; a violation after a turn means a bug.

use std::collections::BTreeSet;

use bevy::prelude::World;

use super::{Game, snapshot::SnapshotState};
use crate::{
    content::Stat,
    grid::Grid,
    simulation::{
        AiGoal, CreatureBundle, ErasedObject, Faction, GameReader, GameStatus, GroundObjectKind, Identity, LevelState,
        Morale,
    },
};

const MAX_TICK: u64 = 1 << 53;

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

/// Checks the invariants of a running game. It must be the hero's turn.
pub fn check_invariants(world: &mut World) -> Result<(), String> {
    world.capture_snapshot().state.validate()?;
    let entity_count = world.query::<&Identity>().iter(world).count();
    world.read_game(|game| check_live_entities(game, entity_count))
}

fn check_live_entities(game: &GameReader, entity_count: usize) -> Result<(), String> {
    ensure!(game.iter_actors().count() == entity_count, "a creature is missing from the spatial index");
    for actor in game.iter_actors() {
        let id = actor.id.0;
        ensure!(actor.get_health() <= actor.get_max_hp(), "creature {id} has more than its maximum health");
        ensure!(actor.mana <= actor.stats.get(Stat::MaxMana), "creature {id} has more than its maximum mana");
        ensure!(
            game.spatial_index.get_occupant(actor.position) == Some(actor.entity),
            "the position of creature {id} does not match the spatial index"
        );
    }
    Ok(())
}

impl SnapshotState {
    /// Checks the invariants that the simulation needs to run on this state without panicking.
    pub(super) fn validate(&self) -> Result<(), String> {
        const MAX_ACTION_TICKS: u64 = 1_000_000;
        ensure!(
            self.game_state.tick < MAX_TICK && self.game_state.last_actor_id < u32::MAX / 2,
            "the tick or the last actor id is out of range"
        );
        let count_heroes = |state: &LevelState| {
            state.creatures.iter().filter(|creature| creature.identity.faction == Faction::Hero).count()
        };
        ensure!(count_heroes(&self.current_level) == 1, "there must be exactly one hero");
        for (&level_id, level) in &self.inactive_levels.0 {
            let has_valid_key = level_id == level.state.level.level_id && level_id != self.current_level.level.level_id;
            ensure!(
                has_valid_key && count_heroes(&level.state) == 0,
                "an inactive level has an invalid key or contains the hero"
            );
            ensure!(
                level.state.creatures.iter().all(|creature| creature.ai.order.is_none()),
                "an inactive level contains a companion"
            );
        }
        for creature in self
            .current_level
            .creatures
            .iter()
            .filter(|candidate| self.game_state.status == GameStatus::Playing && !candidate.ai.is_asleep())
        {
            let (next_action_tick, current_tick) = (creature.next_action_tick.0, self.game_state.tick);
            let has_valid_tick = if creature.ai.is_player_controlled() {
                next_action_tick == current_tick
            } else {
                next_action_tick >= current_tick
            };
            ensure!(
                has_valid_tick,
                "the next action tick of creature {} is inconsistent with the current tick",
                creature.identity.id.0
            );
        }
        ensure!(
            self.game_state.chest.stacks.iter().all(|stack| stack.count > 0),
            "the chest contains an empty item stack"
        );
        let mut ids = BTreeSet::new();
        for state in self.inactive_levels.0.values().map(|level| &level.state).chain([&self.current_level]) {
            check_level(state)?;
            let erased_parts = state.level.prefabs.iter().flat_map(|prefab_state| &prefab_state.erased_parts);
            let erased_creatures = erased_parts.filter_map(|part| match &part.object {
                Some(ErasedObject::Creature(creature)) => Some(&**creature),
                _ => None,
            });
            for creature in state.creatures.iter().chain(erased_creatures) {
                let Identity { id, faction, .. } = creature.identity;
                ensure!(
                    ids.insert(id) && id.0 <= self.game_state.last_actor_id,
                    "creature id {} is a duplicate or exceeds the last actor id",
                    id.0
                );
                ensure!(
                    creature.next_action_tick.0 <= self.game_state.tick + MAX_ACTION_TICKS,
                    "the next action tick of creature {} is out of range",
                    id.0
                );
                let is_dead_hero = faction == Faction::Hero && matches!(self.game_state.status, GameStatus::Dead(_));
                ensure!(
                    creature.health.0 >= i32::from(!is_dead_hero),
                    "the health of creature {} is out of range",
                    id.0
                );
                check_creature(creature, state)?;
            }
        }
        Ok(())
    }
}

fn check_level(LevelState { level, creatures }: &LevelState) -> Result<(), String> {
    let sizes = level.revealed_tiles.iter().map(Grid::size).chain([level.remembered_tiles.size()]);
    ensure!(
        sizes.into_iter().all(|size| size == level.tiles.size()),
        "a level's tile grid differs in size from its remembered or revealed tiles"
    );
    ensure!(level.tiles.contains(level.entry), "a level's entry position is out of bounds");
    let is_remainder_valid = [level.recovery_remainder.0, level.recovery_remainder.1]
        .iter()
        .all(|remainder| (0..1 << 40).contains(remainder));
    ensure!(
        level.passable_tile_count > 0 && is_remainder_valid,
        "a level's passable tile count or recovery remainder is out of range"
    );
    ensure!(
        level.clouds.as_ref().is_none_or(|clouds| clouds.size() == level.tiles.size()),
        "a level's tile grid and cloud grid differ in size"
    );
    ensure!(level.traps.iter().all(|trap| level.tiles.contains(trap.position)), "a trap is out of bounds");
    for instance in level.prefabs.iter().map(|prefab_state| &prefab_state.instance) {
        let mut positions = instance.parts.iter().map(|part| part.position).chain([instance.origin]);
        ensure!(positions.all(|position| level.tiles.contains(position)), "a prefab is out of bounds");
    }
    ensure!(level.tunnels.iter().all(|&(position, _)| level.tiles.contains(position)), "a tunnel is out of bounds");
    for object in &level.objects {
        let amount = match object.kind {
            GroundObjectKind::Corpse(_) => 1,
            GroundObjectKind::Gold(amount) => amount,
            GroundObjectKind::Item(stack) => stack.count,
        };
        ensure!(
            level.tiles.contains(object.position) && amount > 0,
            "a ground object is out of bounds or its amount is not positive"
        );
    }
    let positions: BTreeSet<_> = creatures.iter().map(|creature| creature.position.0).collect();
    ensure!(positions.len() == creatures.len(), "two creatures have the same position");
    Ok(())
}

fn check_creature(creature: &CreatureBundle, state: &LevelState) -> Result<(), String> {
    let Identity { id, faction, .. } = creature.identity;
    let id = id.0;
    let mut positions = creature
        .ai
        .list_goal_positions()
        .chain([creature.position.0])
        .chain(creature.ability_state.telegraph.iter().flat_map(|telegraph| [telegraph.origin, telegraph.target]));
    ensure!(
        positions.all(|position| state.level.tiles.contains(position)),
        "the position, AI goal or telegraph of creature {id} is out of bounds"
    );
    ensure!(
        creature.ai.is_player_controlled() == (faction == Faction::Hero),
        "creature {id} must be player-controlled if and only if it is the hero"
    );
    ensure!(
        (creature.identity.original_faction == Faction::Hero) == (faction == Faction::Hero),
        "the faction of creature {id} is inconsistent with its original faction"
    );
    ensure!(
        creature.ability_state.last_use_ticks.iter().all(|&(_, tick)| tick < MAX_TICK),
        "a cooldown of creature {id} is out of range"
    );
    ensure!(
        creature.skills.earned_points.iter().all(|(_, points)| (0..=100).contains(points)),
        "a skill of creature {id} is out of range"
    );
    let Morale { grief: ally_loss_penalty, exchanges_won, exchanges_lost, influence, .. } = creature.morale;
    let counts = [ally_loss_penalty, exchanges_won, exchanges_lost, influence, creature.ai.waver_count];
    ensure!(
        counts.iter().all(|count| (-100_000..100_000).contains(count)),
        "the morale of creature {id} is out of range"
    );
    ensure!(
        creature.ai.is_combatant() || creature.identity.original_faction == Faction::Ally,
        "creature {id} has an AI state that is valid only for companions"
    );
    ensure!(
        (creature.ai.goal == AiGoal::Routine) == (faction == Faction::Neutral),
        "the AI goal of creature {id} is inconsistent with its faction"
    );
    ensure!(creature.mana.0 >= 0 && creature.inventory.gold >= 0, "creature {id} has negative mana or gold");
    let experience = &creature.experience;
    let is_experience_valid =
        experience.xp >= 0 && (1..=100).contains(&experience.level) && experience.count_pending_perk_choices() >= 0;
    ensure!(is_experience_valid, "the experience of creature {id} is out of range");
    ensure!(creature.inventory.stacks.iter().all(|stack| stack.count > 0), "creature {id} has an empty item stack");
    ensure!(
        creature.effects.0.iter().all(|active_effect| active_effect.turns_left >= 0),
        "a status effect on creature {id} has a negative duration"
    );
    ensure!(
        creature.equipment.0.is_sorted_by(|a, b| a.0 < b.0),
        "the equipment slots of creature {id} are unsorted or contain a duplicate"
    );
    Ok(())
}
