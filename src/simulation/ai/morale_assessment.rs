//! Computes a creature's nerve and stance. The AI and the player-facing display use the same assessment.

use crate::{
    content::{ControlEffect, Stat},
    grid::GridPosition,
    simulation::{Actor, AiGoal, Faction, GameReader},
};

/// The maximum number of fighters counted on each side.
const MAX_COUNTED_FIGHTERS: i32 = 5;
/// Above this faction size, checking the nearby tiles is faster than scanning every member.
const LARGE_FACTION_SIZE: usize = 24;
const CROWD_RADIUS: i32 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MoraleFactor {
    /// The base value for every creature.
    BaseNerve,
    FighterCount,
    /// The total health of its side relative to the enemy's.
    GroupHealth,
    Weapons,
    MissingHealth,
    Leader,
    Influence,
    /// The penalty from `AiState::waver_count`.
    Wavering,
    Temperament(Stat),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stance {
    Fights,
    /// `Controlled` or `Bloodlust` forces it to fight, regardless of nerve.
    Overruled,
    /// Its nerve is negative, but it has no retreat position.
    Cornered,
    /// It does not approach, and attacks only if it does not retreat.
    Wavers,
    Flees,
    Surrenders,
    /// Its raw strength is below `spent_below`, so it cannot fight.
    Spent,
}

#[derive(Clone, Copy, Debug)]
pub struct MoraleAssessment {
    pub factors: [(MoraleFactor, i32); 14],
    /// The sum of `factors`.
    pub nerve: i32,
    pub stance: Stance,
    /// The tile to retreat to. Computed only if `nerve` is negative or raw strength is below `spent_below`.
    pub(super) retreat_position: Option<GridPosition>,
}

#[derive(Default)]
struct GroupStrength {
    fighter_count: i32,
    health: i64,
    threat: i64,
    has_leader: bool,
}

impl GroupStrength {
    #[inline(always)]
    fn add_fighter(&mut self, observer: &Actor, fighter: &Actor) {
        self.fighter_count += 1;
        self.health += i64::from(fighter.get_health());
        self.threat += i64::from(fighter.estimate_threat());
        self.has_leader |= observer.get_definition().personality.leaders.contains(&fighter.definition_id);
    }
}

impl GameReader<'_, '_> {
    /// Assesses the morale of `actor` against its nearest `enemy`. Returns `None` for the hero and mindless creatures.
    #[inline(always)]
    pub fn assess_morale(&self, actor: &Actor, enemy: &Actor) -> Option<MoraleAssessment> {
        if actor.faction == Faction::Hero || !actor.has_morale() {
            return None;
        }
        let rules = &self.content.rules.morale;
        let (own_group, enemy_group) =
            (self.compute_group_strength(actor, actor), self.compute_group_strength(actor, enemy));
        let compute_advantage = |own_group: i64, enemy_group: i64, weight: i32| {
            (i64::from(weight) * (own_group - enemy_group) / (own_group + enemy_group).max(1)) as i32
        };
        let stats = actor.stats.compute_totals();
        let (morale, max_hp, strength) =
            (actor.stats.morale, i64::from(stats.get(Stat::MaxHp)), stats.get_raw(Stat::Strength));
        let leader_bonus = if morale.is_leader_dead {
            -rules.leader_dead
        } else {
            i32::from(own_group.has_leader) * rules.leader_near
        };
        let temperament_factor =
            |stat: Stat, value: i32, percent: i32| (MoraleFactor::Temperament(stat), value * percent / 100);
        let health_penalty = (i64::from(rules.wounds) * (i64::from(actor.get_health()) - max_hp) / max_hp) as i32;
        let needs_self_preservation = actor.is_in_party() && actor.stats.is_heavily_wounded();
        let factors = [
            (MoraleFactor::BaseNerve, rules.nerve),
            (
                MoraleFactor::FighterCount,
                ((own_group.fighter_count - enemy_group.fighter_count) * rules.per_head)
                    .clamp(-rules.heads, rules.heads),
            ),
            (MoraleFactor::GroupHealth, compute_advantage(own_group.health, enemy_group.health, rules.vigour)),
            (MoraleFactor::Weapons, compute_advantage(own_group.threat, enemy_group.threat, rules.weapons)),
            (
                MoraleFactor::MissingHealth,
                health_penalty - i32::from(needs_self_preservation) * self.content.rules.party.self_preservation,
            ),
            (MoraleFactor::Leader, leader_bonus),
            (MoraleFactor::Influence, morale.influence),
            (MoraleFactor::Wavering, -actor.ai.waver_count),
            temperament_factor(Stat::Courage, stats.get(Stat::Courage), rules.courage),
            temperament_factor(Stat::Anger, stats.get(Stat::Anger), rules.anger),
            temperament_factor(Stat::Strength, actor.stats.clamp_attribute(strength), rules.strength),
            temperament_factor(Stat::Resolve, stats.get(Stat::Resolve), rules.resolve),
            temperament_factor(Stat::Pride, stats.get(Stat::Pride), rules.pride),
            temperament_factor(Stat::Cowardice, stats.get(Stat::Cowardice), -rules.cowardice),
        ];
        let nerve = factors.iter().map(|&(_, points)| points).sum();
        let can_surrender = || {
            actor.faction == Faction::Enemy
                && actor.can_speak()
                && (actor.stats.is_heavily_wounded() || morale.influence < 0)
        };
        let retreat_position = if nerve < 0 || strength < rules.spent_below {
            self.find_retreat_position(actor, enemy.position)
        } else {
            None
        };
        let stance = match nerve {
            _ if actor
                .find_control_effect(ControlEffect::Controlled)
                .or(actor.find_control_effect(ControlEffect::Bloodlust))
                .is_some() =>
            {
                Stance::Overruled
            }
            _ if strength < rules.spent_below => Stance::Spent,
            0.. => Stance::Fights,
            _ if nerve < rules.surrenders_below && can_surrender() => Stance::Surrenders,
            _ if retreat_position.is_none() => Stance::Cornered,
            _ if nerve < rules.flees_below => Stance::Flees,
            _ => Stance::Wavers,
        };
        Some(MoraleAssessment { factors, nerve, stance, retreat_position })
    }

    /// Sums `first_member` and those of its allies that are combatants, awake and visible to `actor`.
    #[inline(always)]
    fn compute_group_strength(&self, actor: &Actor, first_member: &Actor) -> GroupStrength {
        let mut group = GroupStrength::default();
        group.add_fighter(actor, first_member);
        let is_counted = |other: &Actor| {
            other.ai.is_combatant() && !other.ai.is_asleep() && self.can_see(actor.position, other.position)
        };
        if self.factions.get_allies(first_member.faction).len() > 1 {
            self.find_ally(first_member, actor.position, |other| {
                if is_counted(other) {
                    group.add_fighter(actor, other);
                }
                group.fighter_count == MAX_COUNTED_FIGHTERS
            });
        }
        group
    }

    /// Returns the first ally of `actor` that matches `predicate`. Above `LARGE_FACTION_SIZE`, only tiles within
    /// `CROWD_RADIUS` of `center` are searched, which keeps the cost of a turn linear in the creature count.
    #[inline]
    pub(super) fn find_ally(
        &self,
        actor: &Actor,
        center: GridPosition,
        mut predicate: impl FnMut(&Actor) -> bool,
    ) -> Option<Actor<'_>> {
        let members = self.factions.get_allies(actor.faction);
        if members.len() > LARGE_FACTION_SIZE {
            let nearby_actors = center.iter_square(CROWD_RADIUS).filter_map(|position| self.get_actor_at(position));
            nearby_actors
                .filter(|other| other.id != actor.id && !other.faction.is_hostile_to(actor.faction))
                .find(predicate)
        } else {
            members
                .iter()
                .filter(|&&(id, _)| id != actor.id)
                .map(|&(_, entity)| self.get_actor(entity))
                .find(|other| predicate(other))
        }
    }

    /// Returns the free, hazard-free neighbour of `actor` farthest from `enemy`, among those that add distance.
    pub(super) fn find_retreat_position(&self, actor: &Actor, enemy: GridPosition) -> Option<GridPosition> {
        if actor.find_control_effect(ControlEffect::Held).is_some() {
            return None;
        }
        let (offset, to_sign) = (actor.position - enemy, |is_positive: bool| if is_positive { 1 } else { -1 });
        // Fast path: this diagonal neighbour is the farthest from `enemy`, and is usually free.
        let corner = actor.position + GridPosition::new(to_sign(offset.x > 0), to_sign((offset.y, offset.x) > (0, 0)));
        if self.is_free_for(actor, corner) {
            return Some(corner);
        }
        let is_retreat_tile = |&position: &GridPosition| {
            position.chebyshev_distance(enemy) > actor.position.chebyshev_distance(enemy)
                && self.is_free_for(actor, position)
        };
        actor.position.iter_neighbors().filter(is_retreat_tile).max_by_key(|position| position.distance_squared(enemy))
    }

    /// Whether `actor` can step onto `position` without moving from a safe tile into a harmful cloud.
    #[inline]
    pub(super) fn is_free_for(&self, actor: &Actor, position: GridPosition) -> bool {
        self.level.is_passable(self.content, position)
            && self
                .spatial_index
                .get_occupant(position)
                .is_none_or(|other| self.can_step_over(actor, &self.get_actor(other)))
            && (!self.has_harmful_cloud(position) || self.has_harmful_cloud(actor.position))
    }

    /// Whether `actor` can pass a downed `other` that it cannot revive, and that would be an invulnerable obstacle.
    pub(in crate::simulation) fn can_step_over(&self, actor: &Actor, other: &Actor) -> bool {
        actor.faction == Faction::Enemy && other.ai.goal == AiGoal::Downed || self.is_revive_blocked(other)
    }

    #[inline]
    pub(in crate::simulation) fn has_harmful_cloud(&self, position: GridPosition) -> bool {
        self.level.get_cloud_at(position).is_some_and(|cloud_cell| self.content[cloud_cell.cloud].each_turn.is_some())
    }
}
