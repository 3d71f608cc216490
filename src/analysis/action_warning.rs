//! Detects intents that need the player's confirmation.

use super::PlayerKnowledge;
use crate::{
    content::{Cloud, CreatureDefinition, Id, Item, ScriptEffect, Stat, Tile},
    grid::GridPosition,
    simulation::{Action, Activation, Faction, Intent},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ActionWarning {
    Cloud(Id<Cloud>),
    Terrain(Id<Tile>),
    Fall,
    FriendlyFire(Id<CreatureDefinition>),
    SelfDamage,
    /// The item only heals, restores or cures, and would have no effect on the hero now.
    WastedItem(Id<Item>),
}

impl PlayerKnowledge<'_, '_, '_> {
    pub fn find_warning(&self, intent: Intent) -> Option<ActionWarning> {
        match (self.game.validate_intent(&self.hero, intent).ok()?, intent) {
            (Action::Jump, _) => Some(ActionWarning::Fall),
            (Action::Step(destination), _) => self.find_tile_warning(destination),
            (Action::Attack(_), Intent::Attack(target)) => self.find_target_warning(None, target),
            (Action::Activate(Activation::Use(item), _), _) if self.would_waste_item(item) => {
                Some(ActionWarning::WastedItem(item))
            }
            (Action::Activate(activation, target), _) => self.find_target_warning(Some(activation), target),
            _ => None,
        }
    }

    /// The warning for entering `destination`. A cloud of the type that the hero is already in gives no warning,
    /// because the hero has to cross it to leave.
    pub(super) fn find_tile_warning(&self, destination: GridPosition) -> Option<ActionWarning> {
        let cloud = self
            .get_harmful_cloud(destination)
            .filter(|&cloud| Some(cloud) != self.get_harmful_cloud(self.hero.position));
        let deals_damage =
            |&tile: &Id<Tile>| self.content[tile].on_enter.as_ref().is_some_and(|script| script.has_damage_effect());
        cloud
            .map(ActionWarning::Cloud)
            .or_else(|| self.get_remembered_tiles().get(destination)?.filter(deals_damage).map(ActionWarning::Terrain))
    }

    fn would_waste_item(&self, item: Id<Item>) -> bool {
        let hero = &self.hero;
        let (is_health_full, is_mana_full) =
            (hero.get_health() == hero.get_max_hp(), hero.mana == hero.stats.get(Stat::MaxMana));
        let has_no_effect = |effect: &ScriptEffect| match *effect {
            ScriptEffect::Heal(_) => is_health_full,
            ScriptEffect::Restore(health, mana) => (health == 0 || is_health_full) && (mana == 0 || is_mana_full),
            ScriptEffect::Cure(effect) => !hero.has_effect(effect),
            _ => false,
        };
        self.content[item]
            .get_consume_script()
            .is_some_and(|script| script.radius == 0 && script.effects.iter().all(has_no_effect))
    }

    fn find_target_warning(&self, activation: Option<Activation>, target: GridPosition) -> Option<ActionWarning> {
        let preview = self.preview_action(activation, target);
        if preview.landing_hazard.is_some() {
            return preview.landing_hazard;
        }
        let is_single_target_item = matches!(activation, Some(Activation::Use(_))) && preview.area.len() == 1;
        if !preview.friendly_fire || is_single_target_item {
            return None;
        }
        let (ally, _) = preview.affected_actors.first()?;
        Some(if ally.faction == Faction::Hero {
            ActionWarning::SelfDamage
        } else {
            ActionWarning::FriendlyFire(ally.definition_id)
        })
    }
}
