//! Selects an AI action: goal behaviour when no enemy is visible, and the target when one is.

use std::mem::discriminant;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{AiGoal, AiState, Morale, path_cache::PathCache};
use crate::{
    content::{BarkTrigger, Content, ControlEffect, IdleBehavior},
    grid::{Direction, Rng, roll_chance},
    simulation::{
        Action, ActionChosen, Actor, ActorActivated, BarkRequested, DamageCause, Faction, FactionIndex, FieldOfView,
        GameEvent, GameEventWriter, GameReader, GameplayRng, Intent, LazyParams, Level, Order, Simulate,
        SimulationSystems, SkillTests,
    },
};

/// The state of one AI decision. `ai` is the updated `AiState`; an action of `None` means `Action::Wait`.
pub(super) struct DecisionContext<'a, 'w, 's> {
    pub game: &'a GameReader<'w, 's>,
    pub actor: &'a Actor<'a>,
    pub ai: AiState,
    pub sees_enemy: bool,
    pub rng: &'a mut Rng,
    pub path_cache: &'a mut PathCache,
}

impl DecisionContext<'_, '_, '_> {
    fn choose_action(&mut self) -> Option<Action> {
        let (perception, now, actor) = (&self.game.content.rules.perception, self.game.state.tick, self.actor);
        if actor.ability_state.telegraph.is_some() {
            return Some(Action::ReleaseTelegraph);
        }
        if actor.find_control_effect(ControlEffect::Stunned).is_some() || self.ai.goal == AiGoal::AwaitRecruitment {
            return None;
        }
        let enemy = self.game.find_nearest_enemy(actor);
        self.sees_enemy = enemy.is_some();
        if self.ai.goal == AiGoal::Downed {
            return (enemy.is_none() && now > actor.stats.morale.combat_end_tick)
                .then_some(Action::Revive(actor.entity));
        }
        if let Some(step) = self.escape_hazard() {
            return Some(step);
        }
        if self.ai.goal == AiGoal::Routine {
            return self.walk_to(
                self.game
                    .level
                    .find_routine_position(self.game.content, actor.id, self.game.get_hour())
                    .unwrap_or(self.ai.home_position),
            );
        }
        if let Some(order) = self.ai.order
            && actor.faction == Faction::Ally
            && actor.find_control_effect(ControlEffect::Bloodlust).is_none()
            && let Some(action) = self.execute_order(order, enemy.as_ref())
        {
            return Some(action);
        }
        match enemy {
            Some(enemy) if self.ai.is_aware() => return self.respond_to_enemy(&enemy),
            // Noticing an enemy consumes the action, which gives the hero time to react.
            Some(enemy)
                if actor.position.chebyshev_distance(enemy.position) == 1
                    || roll_chance(self.rng, perception.notice_chance) =>
            {
                self.ai.set_hunt_goal(enemy.position, now, perception);
                return None;
            }
            _ => {}
        }
        if actor.faction == Faction::Ally
            && let Some(hero) = self.game.factions.hero
        {
            self.ai.goal = AiGoal::Follow;
            return self.revive_downed_ally().or_else(|| self.follow_leader(self.game.get_actor(hero).position));
        }
        match self.ai.goal {
            AiGoal::Flee { .. } if actor.ai.order.is_none() => Some(Action::Yield(DamageCause::Flight)),
            AiGoal::Hunt { last_seen_position: last_seen, until_tick } if now <= until_tick => {
                self.walk_to(last_seen).or_else(|| self.search_randomly(last_seen))
            }
            AiGoal::Hunt { .. } | AiGoal::Flee { .. } | AiGoal::Defend | AiGoal::Follow => {
                self.ai.goal = if actor.get_definition().idle_behavior == IdleBehavior::Wander {
                    AiGoal::Wander { heading: Direction::North }
                } else {
                    AiGoal::Guard
                };
                None
            }
            AiGoal::Guard => self.walk_to(self.ai.home_position),
            AiGoal::Wander { .. } if roll_chance(self.rng, perception.wander_rest_chance) => None,
            AiGoal::Wander { heading } => self.wander(heading),
            AiGoal::Routine | AiGoal::PlayerControlled | AiGoal::Sleep | AiGoal::AwaitRecruitment | AiGoal::Downed => {
                None
            }
        }
    }

    #[inline(always)]
    pub fn try_intent(&self, intent: Intent) -> Option<Action> {
        self.game.validate_intent(self.actor, intent).ok()
    }
}

impl GameReader<'_, '_> {
    /// Returns the nearest visible target of `actor`. Under bloodlust, allies are targets too. Otherwise the hero's
    /// allies ignore unaware enemies. Only a ruthless `actor` targets downed creatures.
    #[inline(always)]
    pub fn find_nearest_enemy(&self, actor: &Actor) -> Option<Actor<'_>> {
        let has_bloodlust = actor.find_control_effect(ControlEffect::Bloodlust).is_some();
        let is_valid_target = |other: &Actor| {
            (has_bloodlust
                || other.faction.is_hostile_to(actor.faction)
                    && (actor.faction == Faction::Enemy || other.ai.is_aware()))
                && (other.ai.is_combatant() || other.ai.goal == AiGoal::Downed && actor.is_ruthless())
                && !actor.never_attacks(other)
        };
        let enemies = self.factions.get_enemies(actor.faction);
        // Fast path for the common case of a single enemy.
        if let (&[(_, only_enemy)], false) = (enemies, has_bloodlust) {
            let enemy = self.get_actor(only_enemy);
            return (is_valid_target(&enemy) && self.can_see(actor.position, enemy.position))
                .then(|| self.get_actor(only_enemy));
        }
        // With many enemies, checking the adjacent tiles is faster than scanning the whole faction.
        if enemies.len() > Direction::ALL.len()
            && let Some(adjacent_enemy) =
                actor.position.iter_neighbors().filter_map(|position| self.get_actor_at(position)).find(is_valid_target)
        {
            return Some(adjacent_enemy);
        }
        let allies = if has_bloodlust { self.factions.get_allies(actor.faction) } else { &[] };
        let mut nearest = (i32::MAX, None);
        for members in [enemies, allies] {
            for &(id, entity) in members {
                let other = self.get_actor(entity);
                let distance = other.position.distance_squared(actor.position);
                if distance < nearest.0
                    && id != actor.id
                    && is_valid_target(&other)
                    && self.can_see(actor.position, other.position)
                {
                    nearest = (distance, Some(entity));
                }
            }
        }
        nearest.1.map(|entity| self.get_actor(entity))
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, choose_actions.in_set(SimulationSystems::Decision));
}

fn choose_actions(
    mut activations: MessageReader<ActorActivated>,
    mut path_cache: Local<PathCache>,
    mut rng: ResMut<GameplayRng>,
    mut creatures: LazyParams<(GameReader, Query<(&'static mut AiState, &'static mut Morale)>, GoalChanges)>,
    mut chosen_actions: MessageWriter<ActionChosen>,
) -> Result {
    for &ActorActivated { entity } in activations.read() {
        let game = creatures.p0();
        let actor = game.get_actor(entity);
        let mut context = DecisionContext {
            game: &game,
            actor: &actor,
            ai: *actor.ai,
            sees_enemy: false,
            rng: &mut rng.0,
            path_cache: &mut path_cache,
        };
        let action = context.choose_action().unwrap_or(Action::Wait);
        chosen_actions.write(ActionChosen { entity, action });

        let (previous_ai, mut next_ai, mut morale) = (*actor.ai, context.ai, *actor.stats.morale);
        let was_calm = game.state.tick > morale.combat_end_tick;
        if context.sees_enemy {
            morale.extend_combat(game.state, &game.content.rules);
        } else if was_calm {
            morale = Morale { grief: morale.grief, ..default() };
            next_ai.waver_count = 0;
        }
        if discriminant(&previous_ai.goal) != discriminant(&next_ai.goal) || previous_ai.order != next_ai.order {
            let mut goal_changes = creatures.p2();
            if goal_changes.roll_hero_stealth(entity, &previous_ai, &next_ai, &mut rng.0)? {
                continue;
            }
            goal_changes.log_change(entity, &previous_ai, &next_ai, was_calm);
        }
        let mut states = creatures.p1();
        let (mut stored_ai, mut stored_morale) = states.get_mut(entity)?;
        stored_ai.set_if_neq(next_ai);
        stored_morale.set_if_neq(morale);
    }
    Ok(())
}

/// What is needed only when a decision changes a creature's goal or order.
#[derive(SystemParam)]
struct GoalChanges<'w, 's> {
    content: Res<'w, Content>,
    level: Res<'w, Level>,
    factions: Res<'w, FactionIndex>,
    field_of_view: Res<'w, FieldOfView>,
    skill_tests: SkillTests<'w, 's>,
    events: GameEventWriter<'w, 's>,
    barks: MessageWriter<'w, BarkRequested>,
}

impl GoalChanges<'_, '_> {
    /// Whether `observer` is about to notice the hero, and the hero's stealth test prevents it.
    fn roll_hero_stealth(
        &mut self,
        observer: Entity,
        previous: &AiState,
        next: &AiState,
        rng: &mut Rng,
    ) -> Result<bool> {
        if let (Some(hero), AiGoal::Hunt { last_seen_position, .. }) = (self.factions.player, next.goal)
            && !previous.is_aware()
            && self.field_of_view.origin() == Some(last_seen_position)
        {
            let test = super::awareness::get_stealth_test(&self.content, &self.level, last_seen_position);
            return self.skill_tests.roll(hero, test, Some(observer), rng, &mut self.events);
        }
        Ok(false)
    }

    fn log_change(&mut self, entity: Entity, previous: &AiState, next: &AiState, was_calm: bool) {
        let events = &mut self.events;
        match (previous.goal, next.goal) {
            (old, new) if discriminant(&old) == discriminant(&new) => {}
            _ if previous.is_aware() && !next.is_aware() => {
                events.write_for(entity, |actor| GameEvent::TargetLost { actor })
            }
            (_, AiGoal::Flee { .. }) => {
                events.write_for(entity, |actor| GameEvent::Fled { actor });
                self.barks.write(BarkRequested { entity, trigger: BarkTrigger::Afraid });
            }
            (AiGoal::Flee { .. } | AiGoal::Defend, AiGoal::Hunt { .. }) => {
                events.write_for(entity, |actor| GameEvent::Rallied { actor })
            }
            (_, AiGoal::Defend) => events.write_for(entity, |actor| GameEvent::Wavered { actor }),
            (_, AiGoal::Hunt { .. }) => {
                if !previous.is_aware() {
                    events.write_for(entity, |actor| GameEvent::Alerted { actor });
                }
                if was_calm {
                    self.barks.write(BarkRequested { entity, trigger: BarkTrigger::Fight });
                }
            }
            _ => {}
        }
        if previous.order != next.order
            && previous.fetched_item.is_none()
            && matches!(previous.order, Some(Order::Fetch(_)))
        {
            events.write_for(entity, |actor| GameEvent::OrderGiven { actor, order: Order::Follow });
        }
    }
}
