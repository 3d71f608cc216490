//! The shared definition of danger, which interrupts key repeat, auto-attack, exploration and travel.

use super::PlayerKnowledge;
use crate::{
    content::{Cloud, Id},
    simulation::{Actor, ActorId},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Danger {
    /// A telegraphed attack will hit the hero's tile.
    OnTelegraphedTile,
    InCloud(Id<Cloud>),
    /// The hero is heavily wounded, with a threat in view.
    LowHealth,
    /// A telegraphed attack covers a visible tile.
    Telegraph,
    /// An enemy in view that can reach or harm the hero. A change of either flag makes it a new danger.
    Threat {
        id: ActorId,
        is_aware: bool,
        is_in_range: bool,
    },
    /// A status effect immobilizes or confuses the hero.
    MovementImpaired,
    CompanionFighting(ActorId),
    /// The hero or a companion has lost health since the last assessment.
    Damaged(ActorId),
}

impl Danger {
    /// Whether this danger also interrupts auto-attack.
    pub fn is_critical(self) -> bool {
        matches!(self, Self::OnTelegraphedTile | Self::InCloud(_) | Self::LowHealth)
    }
}

/// A snapshot of the current dangers.
#[derive(Clone, Default)]
pub struct DangerAssessment {
    /// Most urgent first. Never contains [`Danger::Damaged`], which is derived from `party_health`.
    dangers: Vec<Danger>,
    party_health: Vec<(ActorId, i32)>,
}

impl DangerAssessment {
    pub fn find(&self, predicate: impl Fn(Danger) -> bool) -> Option<Danger> {
        self.dangers.iter().copied().find(|&danger| predicate(danger))
    }

    /// The most urgent danger that is critical or absent from `previous`, or else any health loss since `previous`.
    pub fn find_interruption(&self, previous: &Self) -> Option<Danger> {
        let has_lost_health = |&&(id, health): &&(ActorId, i32)| {
            previous.party_health.iter().any(|&(other_id, previous_health)| other_id == id && health < previous_health)
        };
        self.find(|danger| danger.is_critical() || !previous.dangers.contains(&danger))
            .or_else(|| self.party_health.iter().find(has_lost_health).map(|&(id, _)| Danger::Damaged(id)))
    }
}

impl<'a> PlayerKnowledge<'a, '_, '_> {
    /// The enemies in view that can reach or harm the hero, nearest first.
    pub fn list_threats(&self) -> impl Iterator<Item = &Actor<'a>> {
        self.list_enemies().filter(|enemy| self.game.can_threaten(enemy, self.hero.position))
    }

    pub fn assess_danger(&self) -> DangerAssessment {
        let (hero, party) = (&self.hero, self.list_companions());
        let threats: Vec<_> = self.list_threats().collect();
        let mut dangers = Vec::new();
        if self.threatened_tiles.contains(&hero.position) {
            dangers.push(Danger::OnTelegraphedTile);
        }
        dangers.extend(self.get_harmful_cloud(hero.position).map(Danger::InCloud));
        if hero.stats.is_heavily_wounded() && !threats.is_empty() {
            dangers.push(Danger::LowHealth);
        }
        if !self.threatened_tiles.is_empty() {
            dangers.push(Danger::Telegraph);
        }
        for enemy in threats {
            let is_in_range = enemy.position.chebyshev_distance(hero.position) <= enemy.get_weapon().range;
            dangers.push(Danger::Threat { id: enemy.id, is_aware: enemy.ai.is_aware(), is_in_range });
        }
        if hero.is_confused() || hero.find_immobilizing_effect().is_some() {
            dangers.push(Danger::MovementImpaired);
        }
        for companion in party.iter().filter(|companion| self.is_fighting(companion)) {
            dangers.push(Danger::CompanionFighting(companion.id));
        }
        let party_health = [hero].into_iter().chain(&party).map(|actor| (actor.id, actor.get_health())).collect();
        DangerAssessment { dangers, party_health }
    }

    /// Whether `companion` sees an alerted enemy that can reach or harm it.
    fn is_fighting(&self, companion: &Actor) -> bool {
        self.game.factions.get_enemies(companion.faction).iter().map(|&(_, enemy)| self.game.get_actor(enemy)).any(
            |enemy| {
                enemy.ai.is_aware()
                    && self.game.can_see(companion.position, enemy.position)
                    && self.game.can_threaten(&enemy, companion.position)
            },
        )
    }
}
