//! The creatures of the current level, by team. It follows from their components, so it is not saved.

use bevy::prelude::*;

use crate::simulation::{ActorId, Faction, Identity};

#[derive(Resource, Default)]
pub struct FactionIndex {
    /// The creature of [`Faction::Hero`]. A player's hero stays when dead.
    pub hero: Option<Entity>,
    /// The hero, unless the AI controls it.
    pub player: Option<Entity>,
    /// Each summoned creature, after the id of its summoner.
    summons: Vec<(ActorId, Entity)>,
    /// The enemies, the hero's team and the neutral creatures, each sorted by id.
    teams: [Vec<(ActorId, Entity)>; 3],
}

fn get_team_index(faction: Faction) -> usize {
    match faction {
        Faction::Enemy => 0,
        Faction::Hero | Faction::Ally => 1,
        Faction::Neutral => 2,
    }
}

impl FactionIndex {
    pub(super) fn insert(&mut self, entity: Entity, identity: &Identity, is_player: bool) {
        self.add_to_team(identity.id, entity, identity.faction);
        if let Some(summoner) = identity.summoner {
            self.summons.push((summoner, entity));
        }
        if identity.faction == Faction::Hero {
            self.hero = Some(entity);
            self.player = is_player.then_some(entity);
        }
    }

    fn add_to_team(&mut self, id: ActorId, entity: Entity, faction: Faction) {
        let team = &mut self.teams[get_team_index(faction)];
        team.insert(team.partition_point(|&(other_id, _)| other_id < id), (id, entity));
    }

    pub(super) fn change_team(&mut self, id: ActorId, entity: Entity, faction: Faction) {
        for team in &mut self.teams {
            team.retain(|&(other_id, _)| other_id != id);
        }
        self.add_to_team(id, entity, faction);
    }

    pub(super) fn remove(&mut self, entity: Entity, faction: Faction) {
        self.teams[get_team_index(faction)].retain(|&(_, member)| member != entity);
        self.remove_roles(entity);
    }

    /// Removes and returns any one creature.
    pub(super) fn pop(&mut self) -> Option<Entity> {
        let (_, entity) = self.teams.iter_mut().find_map(Vec::pop)?;
        self.remove_roles(entity);
        Some(entity)
    }

    fn remove_roles(&mut self, entity: Entity) {
        self.summons.retain(|&(_, summon)| summon != entity);
        if self.hero == Some(entity) {
            self.hero = None;
            self.player = None;
        }
    }

    pub fn count_creatures(&self) -> usize {
        self.teams.iter().map(Vec::len).sum()
    }

    /// Returns the team of `faction`, sorted by id.
    pub fn get_allies(&self, faction: Faction) -> &[(ActorId, Entity)] {
        &self.teams[get_team_index(faction)]
    }

    /// Returns the team that is hostile to `faction`, sorted by id.
    pub fn get_enemies(&self, faction: Faction) -> &[(ActorId, Entity)] {
        if faction == Faction::Neutral { &[] } else { &self.teams[1 - get_team_index(faction)] }
    }

    pub fn iter_summons(&self, summoner: ActorId) -> impl Iterator<Item = Entity> {
        self.summons.iter().filter(move |&&(id, _)| id == summoner).map(|&(_, summon)| summon)
    }

    pub fn find_entity(&self, actor_id: ActorId) -> Option<Entity> {
        self.teams.iter().flatten().find(|&&(id, _)| id == actor_id).map(|&(_, entity)| entity)
    }

    pub fn iter_entities(&self) -> impl Iterator<Item = Entity> {
        self.teams.iter().flatten().map(|&(_, entity)| entity)
    }

    pub fn list_entities_by_id(&self) -> Vec<Entity> {
        let mut entries = self.teams.concat();
        entries.sort_by_key(|&(id, _)| id);
        entries.into_iter().map(|(_, entity)| entity).collect()
    }
}
