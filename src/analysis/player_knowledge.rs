//! The subset of the game state that the hero sees or remembers.

use super::CombatForecast;
use crate::{
    content::{Cloud, Content, Id, LevelDefinition, Perk, Script, StairDirection, Tile},
    grid::{Grid, GridPosition},
    simulation::{
        ActionError, Activation, Actor, ActorId, CloudCell, Faction, GameReader, GameState, GroundObject,
        GroundObjectKind, Intent, MoraleAssessment, Order, PlacedTrap, Telegraph, compute_area,
    },
};

/// The renderer, the listings and the bot read the game through this type, so that hidden state does not leak.
pub struct PlayerKnowledge<'a, 'w, 's> {
    pub(super) game: &'a GameReader<'w, 's>,
    pub content: &'a Content,
    pub hero: Actor<'a>,
    /// The other creatures in view, nearest first.
    pub visible_actors: Vec<Actor<'a>>,
    /// The visible tiles that a telegraphed attack will hit.
    pub threatened_tiles: Vec<GridPosition>,
}

impl<'a, 'w, 's> PlayerKnowledge<'a, 'w, 's> {
    pub fn new(game: &'a GameReader<'w, 's>) -> Self {
        let hero = game.get_hero();
        let (mut visible_actors, mut threatened_tiles) = (Vec::new(), Vec::new());
        for other in
            game.factions.iter_entities().filter(|&entity| entity != hero.entity).map(|entity| game.get_actor(entity))
        {
            if let Some(Telegraph { ability, origin, target }) = other.ability_state.telegraph {
                let tiles = compute_area(game.content, &game.content[ability].script, origin, target, |position| {
                    game.get_tile(position)
                });
                threatened_tiles.extend(
                    tiles.into_iter().filter(|&position| position != origin && game.field_of_view.is_visible(position)),
                );
            }
            if game.field_of_view.is_visible(other.position) {
                visible_actors.push(other);
            }
        }
        visible_actors.sort_by_key(|other| (other.position.distance_squared(hero.position), other.id));
        Self { game, content: game.content, hero, visible_actors, threatened_tiles }
    }

    pub fn get_state(&self) -> &'a GameState {
        self.game.state
    }

    pub fn get_level_id(&self) -> Id<LevelDefinition> {
        self.game.level.level_id
    }

    pub fn get_remembered_tiles(&self) -> &'a Grid<Option<Id<Tile>>> {
        &self.game.level.remembered_tiles
    }

    /// The tile as it was last seen.
    #[inline]
    pub fn get_tile(&self, position: GridPosition) -> Option<&'a Tile> {
        self.get_remembered_tiles().get(position).flatten().map(|tile| &self.content[tile])
    }

    #[inline]
    pub fn is_passable(&self, position: GridPosition) -> bool {
        self.get_tile(position).is_some_and(Tile::is_passable)
    }

    /// The direction of the remembered stairs at `position`, if any.
    pub fn get_stair_direction(&self, position: GridPosition) -> Option<StairDirection> {
        self.get_tile(position)?.stair_direction
    }

    pub fn can_see(&self, position: GridPosition) -> bool {
        self.get_remembered_tiles().contains(position) && self.game.field_of_view.is_visible(position)
    }

    /// The ground objects that the hero has seen, oldest first.
    pub fn list_objects(&self) -> impl DoubleEndedIterator<Item = &'a GroundObject> + use<'a> {
        self.game.level.objects.iter().filter(|object| object.is_seen)
    }

    /// The visible positions with an object that satisfies `predicate`, nearest to `origin` first.
    pub(super) fn find_visible_objects(
        &self,
        origin: GridPosition,
        predicate: impl Fn(GroundObjectKind) -> bool,
    ) -> Vec<GridPosition> {
        let objects = self.list_objects().filter(|object| predicate(object.kind) && self.can_see(object.position));
        let mut positions: Vec<_> = objects.map(|object| object.position).collect();
        positions.sort_by_key(|&position| (position.distance_squared(origin), position));
        positions.dedup();
        positions
    }

    /// Returns `None` unless `position` is visible.
    #[inline]
    pub fn get_cloud_cell(&self, position: GridPosition) -> Option<CloudCell> {
        let cloud_cell = self.game.level.get_cloud_at(position)?;
        self.can_see(position).then_some(cloud_cell)
    }

    /// Returns `None` unless `position` is visible.
    #[inline]
    pub fn get_harmful_cloud(&self, position: GridPosition) -> Option<Id<Cloud>> {
        self.get_cloud_cell(position)
            .map(|cloud_cell| cloud_cell.cloud)
            .filter(|&cloud| self.content[cloud].is_harmful(self.content))
    }

    /// The visible positions that have a harmful cloud.
    pub fn list_harmful_clouds(&self) -> impl Iterator<Item = GridPosition> {
        let tiles = self.game.level.clouds.iter().flat_map(Grid::iter_occupied).map(|(position, _)| position);
        tiles.filter(|&position| self.get_harmful_cloud(position).is_some())
    }

    /// Whether `position` is known from a `Reveal` effect but has not been seen.
    #[inline]
    pub(super) fn is_only_revealed(&self, position: GridPosition) -> bool {
        self.game.level.revealed_tiles.as_ref().is_some_and(|revealed_tiles| revealed_tiles.get(position) == Some(true))
    }

    /// Whether `position` is adjacent to a tile that the hero has not seen.
    pub fn is_frontier(&self, position: GridPosition) -> bool {
        position.iter_neighbors().any(|neighbour| {
            self.get_remembered_tiles().get(neighbour) == Some(None) || self.is_only_revealed(neighbour)
        })
    }

    /// The traps that the hero has found or has seen triggered.
    pub fn list_traps(&self) -> impl Iterator<Item = &'a PlacedTrap> + use<'a> {
        self.game.level.traps.iter().filter(|placed_trap| placed_trap.is_found || placed_trap.is_seen_triggered)
    }

    /// Whether `position` is a lock that the hero can open with a key or attempt to pick.
    pub fn can_unlock(&self, position: GridPosition) -> bool {
        let lock = self.get_remembered_tiles().get(position).flatten().filter(|&tile| self.content[tile].key.is_some());
        lock.is_some_and(|tile| self.game.check_open(&self.hero, position, tile).is_ok())
    }

    pub fn list_enemies(&self) -> impl Iterator<Item = &Actor<'a>> {
        self.visible_actors.iter().filter(|other| other.faction.is_hostile_to(self.hero.faction))
    }

    /// The companions in the party, whether or not they are visible.
    pub fn list_companions(&self) -> Vec<Actor<'a>> {
        let allies =
            self.game.factions.get_allies(self.hero.faction).iter().map(|&(_, ally)| self.game.get_actor(ally));
        allies.filter(Actor::is_in_party).collect()
    }

    /// The orders to offer for `companion`, targeting at most `MAX_TARGETS` of the nearest enemies and of the items.
    pub fn list_orders(&self, companion: &Actor) -> Vec<Order> {
        const MAX_TARGETS: usize = 3;
        let item_positions = self
            .find_visible_objects(companion.position, |object_kind| matches!(object_kind, GroundObjectKind::Item(_)));
        let attacks = self.list_enemies().take(MAX_TARGETS).map(|enemy| Order::Attack(enemy.id));
        [Order::Follow, Order::Hold, Order::Retreat]
            .into_iter()
            .chain(attacks)
            .chain(item_positions.into_iter().take(MAX_TARGETS).map(Order::Fetch))
            .collect()
    }

    /// The morale of `actor` against its nearest enemy, if that enemy is visible. Otherwise assumes the hero as the
    /// opponent of a hostile `actor`, and the nearest visible enemy as the opponent of an ally.
    pub fn assess_morale(&self, actor: &Actor) -> Option<MoraleAssessment> {
        if actor.faction == Faction::Neutral {
            return None;
        }
        let assumed_enemy = if actor.faction.is_hostile_to(self.hero.faction) {
            Some(self.hero)
        } else {
            self.list_enemies().next().copied()
        };
        self.game.assess_morale(
            actor,
            &self.game.find_nearest_enemy(actor).filter(|enemy| self.can_see(enemy.position)).or(assumed_enemy)?,
        )
    }

    pub fn forecast_fight(&self, enemy: &Actor) -> Option<CombatForecast> {
        self.can_forecast_fight(enemy)
            .then(|| CombatForecast::estimate(self.content, &self.hero, enemy, self.get_state().tick))
    }

    pub fn can_forecast_fight(&self, enemy: &Actor) -> bool {
        enemy.original_faction == Faction::Enemy && enemy.faction == Faction::Enemy && self.hero.get_health() > 0
    }

    /// Finds the actor with `id` if it is the hero, a companion, or visible.
    pub fn find_actor(&self, id: ActorId) -> Option<Actor<'a>> {
        self.game.find_actor(id).filter(|actor| actor.is_in_party() || self.can_see(actor.position))
    }

    pub fn get_actor_at(&self, position: GridPosition) -> Option<&Actor<'a>> {
        self.visible_actors.iter().chain([&self.hero]).find(|actor| actor.position == position)
    }

    pub fn validate_intent(&self, intent: Intent) -> Result<(), ActionError> {
        self.game.validate_intent(&self.hero, intent).map(drop)
    }

    pub fn validate_activation(&self, activation: Activation) -> Result<(), ActionError> {
        self.game.check_activation_ready(&self.hero, activation)
    }

    /// The utility of running `script` at `target`, in tenths of a health point.
    pub fn estimate_utility(&self, script: &Script, target: GridPosition) -> i32 {
        self.game.estimate_utility(&self.hero, script, target)
    }

    pub fn list_offered_perks(&self) -> Vec<Id<Perk>> {
        self.game.list_offered_perks(&self.hero)
    }
}
