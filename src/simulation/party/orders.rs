//! Companion orders and their personality-based rejection.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{CreatureDefinition, Id, Stat, TargetKind},
    grid::GridPosition,
    simulation::{
        Action, ActionError, Actor, ActorId, AiGoal, AiState, Faction, FactionIndex, GameEvent, GameEventWriter,
        GameReader, InteractionRequested, Position, RecruitRequested, Simulate, SimulationSystems, Stance,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    /// Stays near the hero and uses the default combat AI.
    Follow,
    /// Stays in position and attacks only targets in range.
    Hold,
    Attack(ActorId),
    /// Brings the top item at this position to the hero.
    Fetch(GridPosition),
    /// Moves away from enemies and does not attack.
    Retreat,
}

/// The reason that a companion rejects an order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OrderRejection {
    Downed,
    /// Downed twice in this fight, and cannot be revived yet.
    ReviveBlocked,
    Exhausted,
    NeverAttacks(Id<CreatureDefinition>),
    /// The target is not hostile, or is unaware or fleeing.
    Conscience,
    Afraid,
    Cowardice,
    Pride,
    Anger,
    Hazard,
}

impl Actor<'_> {
    #[inline]
    pub fn never_attacks(&self, other: &Actor) -> bool {
        self.get_definition().personality.never_attacks.contains(&other.definition_id)
    }

    pub fn is_in_party(&self) -> bool {
        self.ai.order.is_some() && self.faction == Faction::Ally
    }
}

impl GameReader<'_, '_> {
    pub(in crate::simulation) fn get_companion(&self, id: ActorId) -> Result<Actor<'_>, ActionError> {
        self.find_actor(id).filter(Actor::is_in_party).ok_or(ActionError::NotACompanion)
    }

    /// Uses only information visible to the hero, so the result can be previewed before the order is given.
    pub(in crate::simulation) fn check_order(
        &self,
        hero: &Actor,
        id: ActorId,
        order: Order,
    ) -> Result<Action, ActionError> {
        let companion = self.get_companion(id)?;
        let target = match order {
            Order::Attack(target) => {
                let target = self.find_actor(target).filter(|target| {
                    target.id != id && target.ai.is_combatant() && self.can_see(hero.position, target.position)
                });
                Some(target.filter(|target| target.id != hero.id).ok_or(ActionError::NoTarget(TargetKind::Enemy))?)
            }
            Order::Fetch(position) => {
                self.check_visible(hero, position)?;
                let (_, stack) = self.level.iter_items_at(position).next_back().ok_or(ActionError::NothingToTake)?;
                companion.check_inventory_space(stack.item)?;
                None
            }
            _ => None,
        };
        match self.find_order_rejection(&companion, order, target.as_ref()) {
            Some(rejection) => Err(ActionError::OrderRejected(companion.definition_id, rejection)),
            None => Ok(Action::Order(id, order)),
        }
    }

    pub(super) fn get_downed_rejection(&self, downed: &Actor) -> OrderRejection {
        if self.is_revive_blocked(downed) { OrderRejection::ReviveBlocked } else { OrderRejection::Downed }
    }

    fn find_order_rejection(&self, actor: &Actor, order: Order, target: Option<&Actor>) -> Option<OrderRejection> {
        let rules = &self.content.rules.party;
        let is_stat_at_least = |stat: Stat, threshold: i32| actor.has_morale() && actor.stats.get(stat) >= threshold;
        let is_in_combat = || self.find_nearest_enemy(actor).is_some();
        match (order, target) {
            _ if actor.ai.goal == AiGoal::Downed => Some(self.get_downed_rejection(actor)),
            (_, Some(target)) if actor.never_attacks(target) => {
                Some(OrderRejection::NeverAttacks(target.definition_id))
            }
            (_, Some(target)) => {
                let is_helpless = !target.ai.is_aware() || matches!(target.ai.goal, AiGoal::Flee { .. });
                let conscience_threshold = if target.faction.is_hostile_to(actor.faction) {
                    is_helpless.then_some(rules.spares_the_helpless)
                } else {
                    Some(rules.spares_friends)
                };
                match self.assess_morale(actor, target) {
                    _ if conscience_threshold
                        .is_some_and(|threshold| is_stat_at_least(Stat::Conscience, threshold)) =>
                    {
                        Some(OrderRejection::Conscience)
                    }
                    Some(assessment) if assessment.stance == Stance::Spent => Some(OrderRejection::Exhausted),
                    Some(assessment) if assessment.nerve < 0 => Some(OrderRejection::Afraid),
                    _ => None,
                }
            }
            (Order::Fetch(position), _) if self.has_harmful_cloud(position) => Some(OrderRejection::Hazard),
            (Order::Fetch(_), _) => {
                is_stat_at_least(Stat::Pride, rules.too_proud_to_fetch).then_some(OrderRejection::Pride)
            }
            (Order::Hold, _) => (is_stat_at_least(Stat::Cowardice, rules.too_cowardly_to_hold) && is_in_combat())
                .then_some(OrderRejection::Cowardice),
            (Order::Retreat, _) => (is_stat_at_least(Stat::Anger, rules.too_angry_to_retreat) && is_in_combat())
                .then_some(OrderRejection::Anger),
            _ => None,
        }
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, give_orders.in_set(SimulationSystems::Interactions));
}

fn give_orders(
    mut interactions: MessageReader<InteractionRequested>,
    factions: Res<FactionIndex>,
    mut creatures: Query<(&Position, &mut AiState)>,
    mut events: GameEventWriter,
    mut recruits: MessageWriter<RecruitRequested>,
) -> Result {
    for interaction in interactions.read() {
        match interaction.action {
            Action::Recruit(entity) => {
                recruits.write(RecruitRequested { entity });
            }
            Action::Order(companion, order) => {
                let entity = factions.find_entity(companion).expect("the order was validated");
                let (position, mut ai) = creatures.get_mut(entity)?;
                *ai = AiState { order: Some(order), home_position: position.0, fetched_item: None, ..*ai };
                events.write_for(entity, |actor| GameEvent::OrderGiven { actor, order });
            }
            _ => {}
        }
    }
    Ok(())
}
