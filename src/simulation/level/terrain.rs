//! Changes to tiles and clouds, and their reactions to damage.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    content::{Cloud, Content, DamageType, Id, RowChance, Tile},
    grid::{Grid, GridPosition},
    simulation::{
        AttackResolved, CloudCell, DamageCause, HitResult, LazyParams, Level, ScriptInvocation, ScriptRequested,
        Simulate, SimulationSystems, SpatialIndex, TerrainChanged,
    },
};

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, react_to_attacks.in_set(SimulationSystems::AttackTerrain));
}

/// Changes the tiles and clouds of the current level, and reports each change.
#[derive(SystemParam)]
pub struct TerrainWriter<'w> {
    content: Res<'w, Content>,
    pub level: ResMut<'w, Level>,
    pub spatial_index: ResMut<'w, SpatialIndex>,
    pub scripts: MessageWriter<'w, ScriptRequested>,
    changes: MessageWriter<'w, TerrainChanged>,
}

impl TerrainWriter<'_> {
    /// Requests the reactions of the tile and the cloud on `position` to `damage_type`. A cloud that reacts is consumed.
    pub fn trigger_reaction(&mut self, position: GridPosition, damage_type: Id<DamageType>) {
        let Some(tile) = self.level.tiles.get(position) else { return };
        let occupant = self.spatial_index.get_occupant(position);
        if let Some(script) = self.content[tile].reactions.get(&damage_type) {
            self.scripts
                .write(ScriptInvocation::new(script.clone(), DamageCause::Tile(tile), position).into_trigger(occupant));
        }
        if let Some(CloudCell { cloud, .. }) = self.level.get_cloud_at(position)
            && let Some(script) = self.content[cloud].reactions.get(&damage_type)
        {
            self.scripts.write(
                ScriptInvocation::new(script.clone(), DamageCause::Cloud(cloud), position).into_trigger(occupant),
            );
            self.set_cloud(position, None);
        }
    }

    /// Sets `tile`, or the level's floor if it is `None`. It never replaces stairs or encloses a creature, and replaces
    /// a tile that is not open only if `replaces_solid`.
    pub fn replace_tile(&mut self, position: GridPosition, tile: Option<Id<Tile>>, replaces_solid: bool) {
        let new_tile = tile.unwrap_or(self.content[self.level.level_id].floor);
        let Some(old_tile) = self.level.get_tile(&self.content, position) else { return };
        let is_unobstructed = self.content[new_tile].is_open() || self.spatial_index.get_occupant(position).is_none();
        if (replaces_solid || old_tile.is_open()) && old_tile.stair_direction.is_none() && is_unobstructed {
            self.set_tile(position, new_tile);
        }
    }

    pub fn set_tile(&mut self, position: GridPosition, tile: Id<Tile>) {
        self.level.tiles[position] = tile;
        self.spatial_index.terrain_revision += 1;
        self.changes.write(TerrainChanged);
        if self.level.get_cloud_at(position).is_some_and(|cell| !self.content[tile].can_hold_cloud(cell.cloud)) {
            self.set_cloud(position, None);
        }
    }

    /// The same cloud keeps the greater strength; another cloud is replaced.
    pub fn spawn_cloud(&mut self, position: GridPosition, cloud: Id<Cloud>, strength: i32) {
        if let Some(RowChance(damage_type, _)) = self.content[cloud].ignition
            && self.level.get_cloud_at(position).is_some()
        {
            self.trigger_reaction(position, damage_type);
        }
        if self.level.get_tile(&self.content, position).is_some_and(|tile| tile.can_hold_cloud(cloud)) {
            let existing = self.level.get_cloud_at(position).filter(|cell| cell.cloud == cloud);
            let strength = existing.map_or(0, |cell| cell.strength).max(strength as u8);
            self.set_cloud(position, Some(CloudCell { cloud, strength }));
        }
    }

    fn set_cloud(&mut self, position: GridPosition, cell: Option<CloudCell>) {
        let size = self.level.tiles.size();
        self.level.clouds.get_or_insert_with(|| Grid::new(size, None))[position] = cell;
        self.changes.write(TerrainChanged);
    }
}

fn react_to_attacks(
    mut attacks: MessageReader<AttackResolved>,
    mut terrain: LazyParams<((Res<Content>, Res<Level>), TerrainWriter)>,
) {
    for attack in attacks.read().filter(|attack| attack.hit_result != HitResult::Miss) {
        let (content, level) = terrain.p0();
        if level.has_reaction(&content, attack.target_position, attack.damage_type) {
            terrain.p1().trigger_reaction(attack.target_position, attack.damage_type);
        }
    }
}
