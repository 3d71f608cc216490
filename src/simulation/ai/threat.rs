//! Determines whether an enemy can reach an attack position for a target.

use crate::{
    content::{Condition, Script, ScriptEffect, TargetFilter, TargetKind},
    grid::{DistanceMap, GridPosition},
    simulation::{Actor, GameReader},
};

/// The range of a weapon or an ability.
struct AttackRange {
    tiles: i32,
    needs_line_of_fire: bool,
}

impl GameReader<'_, '_> {
    /// Whether `enemy` can walk to `target`, or to a tile from which its weapon or an ability reaches `target`.
    pub fn can_threaten(&self, enemy: &Actor, target: GridPosition) -> bool {
        let mut ranges = vec![AttackRange { tiles: enemy.get_weapon().range, needs_line_of_fire: true }];
        enemy.for_each_ability(|ability| ranges.extend(self.get_attack_range(&self.content[ability].script)));
        let can_attack_from = |position: GridPosition| {
            ranges.iter().any(|range| {
                position.chebyshev_distance(target) <= range.tiles
                    && (!range.needs_line_of_fire || self.level.has_line_of_fire(self.content, position, target))
            })
        };
        let mut distance_map = DistanceMap::new(self.level.tiles.size(), enemy.position);
        distance_map.find_nearest(|position| self.level.is_passable(self.content, position), can_attack_from).is_some()
    }

    /// Returns `None` if `script` cannot affect an opponent.
    fn get_attack_range(&self, script: &Script) -> Option<AttackRange> {
        let is_supportive = script.target_filter == TargetFilter::Allies || script.target == TargetKind::Ally;
        let moves_user = script.effects.iter().any(|effect| matches!(effect, ScriptEffect::MoveToTarget));
        let target_range = match script.target {
            TargetKind::Nothing => 0,
            _ => script.get_range().unwrap_or(self.content.rules.perception.sight),
        };
        (!is_supportive).then(|| AttackRange {
            tiles: target_range + script.radius + i32::from(moves_user),
            needs_line_of_fire: script.target == TargetKind::Nothing
                || script.conditions.contains(&Condition::LineOfFire),
        })
    }
}
