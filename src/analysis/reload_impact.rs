//! Measures how a content reload changes the hero's combat forecasts.

use super::{CombatForecast, PlayerKnowledge};
use crate::{
    content::{Content, ContentChange, CreatureDefinition, Id, Row},
    simulation::{CreatureBundle, Faction},
};

const MAX_ENEMIES: usize = 3;

/// A copy of the hero and one version of the content, independent of the game so that another thread can use it.
pub struct HeroBenchmark {
    content: Content,
    hero: CreatureBundle,
    /// The enemy to forecast against when a reload changes no enemy definition.
    default_enemy: Option<Id<CreatureDefinition>>,
}

pub struct ReloadImpact {
    /// The index of the corresponding [`ContentChange`].
    pub change_index: usize,
    /// `None` if the change is to the enemy's own definition.
    pub enemy_name: Option<String>,
    pub before: CombatForecast,
    pub after: CombatForecast,
}

impl HeroBenchmark {
    /// If `knowledge` is `None`, uses a new hero of the default class.
    pub fn new(content: &Content, knowledge: Option<&PlayerKnowledge>) -> Self {
        let create_default_hero =
            || CreatureBundle::from_definition(content, content.rules.default_class, Faction::Hero);
        let hero =
            knowledge.map_or_else(create_default_hero, |knowledge| knowledge.hero.to_creature()).into_rested(content);
        let depth = knowledge.and_then(|knowledge| content[knowledge.get_level_id()].spawn_depth).unwrap_or(0).max(1);
        let spawnable_definitions =
            content.creatures.iter().filter(|(_, definition)| definition.spawn_rule.get_weight_at_depth(depth) > 0);
        let strongest_enemy = spawnable_definitions.max_by_key(|(_, definition)| definition.xp).map(|(id, _)| id);
        Self {
            content: content.clone(),
            hero,
            default_enemy: knowledge
                .and_then(|knowledge| Some(knowledge.list_enemies().next()?.definition_id))
                .or(strongest_enemy),
        }
    }

    fn forecast_fight(&self, enemy_key: &str) -> Option<CombatForecast> {
        let (content, definition_id) = (&self.content, self.content.creatures.get(enemy_key)?);
        let enemy = CreatureBundle::from_definition(content, definition_id, Faction::Enemy);
        Some(CombatForecast::estimate(content, &self.hero.as_actor(content), &enemy.as_actor(content), 0))
    }

    /// Both forecasts use the same seeds, so a fight that `changes` do not affect has equal results and is omitted.
    pub fn compare_forecasts(&self, reloaded: &HeroBenchmark, changes: &[ContentChange]) -> Vec<ReloadImpact> {
        let is_enemy = |key: &str| {
            reloaded.content.creatures.get(key).is_some_and(|id| {
                Faction::from_definition(&reloaded.content[id]) == Faction::Enemy && !reloaded.content[id].playable
            })
        };
        let enemy_changes = changes
            .iter()
            .enumerate()
            .filter(|(_, change)| change.type_name == CreatureDefinition::TYPE_NAME && is_enemy(&change.key));
        let mut fights: Vec<_> =
            enemy_changes.take(MAX_ENEMIES).map(|(index, change)| (index, &*change.key, None)).collect();
        if fights.is_empty()
            && !changes.is_empty()
            && let Some(enemy) = self.default_enemy
        {
            fights.push((changes.len() - 1, self.content.get_key(enemy), Some(self.content[enemy].name.to_string())));
        }
        let impacts = fights.into_iter().filter_map(|(change_index, key, enemy_name)| {
            Some(ReloadImpact {
                change_index,
                enemy_name,
                before: self.forecast_fight(key)?,
                after: reloaded.forecast_fight(key)?,
            })
        });
        impacts.filter(|impact| impact.before != impact.after).collect()
    }
}
