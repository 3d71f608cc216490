//! Executes companion orders.

use super::{AiGoal, Stance, decision::DecisionContext};
use crate::{
    grid::GridPosition,
    simulation::{Action, Actor, Faction, Intent, Order, Trade},
};

impl DecisionContext<'_, '_, '_> {
    /// Returns `None` to fall back to the default AI. A completed or impossible `order` is replaced by `Order::Follow`.
    pub fn execute_order(&mut self, order: Order, enemy: Option<&Actor>) -> Option<Action> {
        let (game, actor) = (self.game, self.actor);
        let hero = game.get_actor(game.factions.hero?);
        let is_beyond_leash = actor.position.chebyshev_distance(hero.position) > game.content.rules.party.leash;
        let action = match order {
            Order::Follow
                if is_beyond_leash
                    && enemy.is_none_or(|enemy| actor.position.chebyshev_distance(enemy.position) > 1) =>
            {
                return self.walk_to(hero.position);
            }
            Order::Follow => return None,
            Order::Hold => {
                let attack = enemy
                    .filter(|enemy| self.assess_stance(enemy).0 != Stance::Spent)
                    .and_then(|enemy| self.try_intent(Intent::Attack(enemy.position)));
                return Some(attack.or_else(|| self.walk_to(self.ai.home_position)).unwrap_or(Action::Wait));
            }
            Order::Retreat => {
                let nearby_enemy = enemy
                    .filter(|enemy| actor.position.chebyshev_distance(enemy.position) <= enemy.get_weapon().range + 2);
                let step = match nearby_enemy {
                    Some(enemy) => game
                        .find_retreat_position(actor, enemy.position)
                        .and_then(|retreat_position| self.step_to(retreat_position)),
                    None => {
                        let follow_step = self.follow_leader(hero.position);
                        if enemy.is_none() || is_beyond_leash { follow_step } else { None }
                    }
                };
                return Some(step.unwrap_or(Action::Wait));
            }
            Order::Attack(id) => {
                let is_visible = |target: &Actor| {
                    target.ai.is_combatant()
                        && (game.can_see(actor.position, target.position)
                            || game.can_see(hero.position, target.position))
                };
                let target = game
                    .find_actor(id)
                    .filter(is_visible)
                    .filter(|target| matches!(self.assess_stance(target).0, Stance::Fights | Stance::Cornered));
                target.map(|target| self.choose_combat_action(&target).unwrap_or(Action::Wait))
            }
            Order::Fetch(position) => self.execute_fetch_order(position, &hero),
        };
        if action.is_none() {
            self.ai.order = Some(Order::Follow);
            self.ai.fetched_item = None;
        }
        action
    }

    fn execute_fetch_order(&mut self, position: GridPosition, hero: &Actor) -> Option<Action> {
        let (game, actor) = (self.game, self.actor);
        match self.ai.fetched_item {
            None if actor.position == position => {
                let take_action = self.try_intent(Intent::Take)?;
                let Action::Take(index) = take_action else { return Some(take_action) };
                self.ai.fetched_item = game
                    .level
                    .iter_items_at(position)
                    .find(|&(object_index, _)| object_index == index)
                    .map(|(_, stack)| stack.item);
                Some(take_action)
            }
            None if game.level.iter_items_at(position).next().is_none()
                || self.path_cache.get_distance_map(game, position, actor.position).is_none() =>
            {
                None
            }
            // A creature that blocks the path is a temporary obstacle, so wait and keep the order.
            None => self.walk_to(position).or(Some(Action::Wait)),
            Some(item) if actor.inventory.count(item) == 0 => None,
            Some(_) if actor.position.chebyshev_distance(hero.position) > 1 => {
                self.walk_to(hero.position).or(Some(Action::Wait))
            }
            Some(item) => {
                self.ai.order = Some(Order::Follow);
                self.ai.fetched_item = None;
                let has_room = hero.check_inventory_space(item).is_ok();
                Some(if has_room { Action::Trade(actor.id, Trade::Take(item)) } else { Action::Drop(item) })
            }
        }
    }

    /// Makes a party member approach and revive a visible downed ally. Used when no enemy is reachable.
    pub fn revive_downed_ally(&mut self) -> Option<Action> {
        let (game, actor) = (self.game, self.actor);
        if !actor.is_in_party() {
            return None;
        }
        let mut allies = game.factions.get_allies(Faction::Ally).iter().map(|&(_, ally)| game.get_actor(ally));
        let downed = allies.find(|ally| {
            ally.ai.goal == AiGoal::Downed
                && game.can_see(actor.position, ally.position)
                && !game.is_revive_blocked(ally)
        })?;
        if actor.position.chebyshev_distance(downed.position) == 1 {
            Some(Action::Revive(downed.entity))
        } else {
            self.walk_to(downed.position)
        }
    }
}
