//! Warns about content that is valid but probably unintended.

use std::collections::BTreeSet;

use crate::{
    content::*,
    simulation::{CreatureBundle, Faction},
};

/// Returns the warnings for `content`. If it has overlay packs, only their rows and sprites are checked.
pub fn collect_warnings(content: &Content) -> Vec<Diagnostic> {
    let mut linter = Linter { content, warnings: Vec::new() };
    let list_populated_depths = |get_count: fn(&LevelDefinition) -> i32| -> BTreeSet<i32> {
        content
            .levels
            .iter()
            .filter(|(_, level_definition)| get_count(level_definition) > 0 || level_definition.prefab.is_some())
            .filter_map(|(_, level_definition)| level_definition.spawn_depth)
            .collect()
    };
    let can_spawn = |spawn_rule: &SpawnRule, depths: &BTreeSet<i32>| {
        depths.iter().any(|&depth| spawn_rule.get_weight_at_depth(depth) > 0)
    };

    let depths = list_populated_depths(|level_definition| level_definition.enemies.1);
    let can_appear = |id, definition: &CreatureDefinition| {
        definition.playable
            || content.references.spawned_creatures.contains(&id)
            || can_spawn(&definition.spawn_rule, &depths)
    };
    linter.check_rows(
        can_appear,
        "can never appear: no level is in its `depth` range, and no map, level or result spawns it",
    );
    linter.check_rows(
        |id, definition: &CreatureDefinition| {
            definition.playable
                || Faction::from_definition(definition) != Faction::Enemy
                || can_deal_damage(content, id)
        },
        "can never deal damage",
    );

    let depths = list_populated_depths(|level_definition| {
        level_definition.items.1.max(level_definition.vault.map_or(0, |_| level_definition.vault_items.1))
    });
    let is_obtainable = |id, item: &Item| {
        id == content.rules.unarmed
            || content.references.provided_items.contains(&id)
            || can_spawn(&item.spawn_rule, &depths)
    };
    linter.check_rows(
        is_obtainable,
        "can never be found: no level is in its `depth` range, and nothing drops, gives or sells it",
    );

    let depths = list_populated_depths(|level_definition| level_definition.traps.1);
    linter.check_rows(
        |id, trap: &Trap| content.is_referenced(id) || can_spawn(&trap.spawn_rule, &depths),
        "can never appear: no level is in its `depth` range, and no row references it",
    );
    let depths = list_populated_depths(|level_definition| level_definition.set_pieces.1);
    linter.check_rows(
        |id, prefab: &Prefab| content.is_referenced(id) || can_spawn(&prefab.spawn_rule, &depths),
        "is never placed: no level is in its `depth` range, and no level references it",
    );
    linter.check_rows(
        |id, level_definition: &LevelDefinition| level_definition.depth.is_some() || content.is_referenced(id),
        "is unreachable: it has no `depth`, and no row references it",
    );
    linter.check_rows(
        |_, shop: &Shop| shop.stock.iter().all(|entry| content[entry.item].price.is_some()),
        "has an item without a `price` in its `stock`, which it cannot sell",
    );
    linter.check_unreferenced_rows::<Ability>();
    linter.check_unreferenced_rows::<StatusEffect>();
    linter.check_unreferenced_rows::<Tile>();
    linter.check_unreferenced_rows::<Cloud>();
    linter.check_unreferenced_rows::<Dialogue>();
    linter.check_unreferenced_rows::<Shop>();
    linter.check_unused_sprites();
    linter.warnings.sort_by(|a, b| a.location.cmp(&b.location));
    linter.warnings
}

fn can_deal_damage(content: &Content, id: Id<CreatureDefinition>) -> bool {
    let creature = CreatureBundle::from_definition(content, id, Faction::Enemy);
    let actor = creature.as_actor(content);
    let weapon = actor.get_weapon();
    let mut has_ability_or_trigger = false;
    actor.for_each_grant(|_, grants| {
        has_ability_or_trigger |= !grants.abilities.is_empty()
            || grants.on_hurt.is_some()
            || grants.on_death.is_some()
            || grants.each_turn.is_some();
    });
    has_ability_or_trigger
        || weapon.hit_chance > 0
            && weapon.damage.count * weapon.damage.sides + weapon.damage.bonus + actor.get_weapon_power(weapon) > 0
}

struct Linter<'a> {
    content: &'a Content,
    warnings: Vec<Diagnostic>,
}

impl Linter<'_> {
    fn should_check_pack(&self, pack: usize) -> bool {
        pack > 0 || self.content.sources.packs.len() == 1
    }

    /// Warns with `message` about each row that fails `is_valid`. Rows used only as `like` templates are exempt.
    fn check_rows<T: Row>(&mut self, is_valid: impl Fn(Id<T>, &T) -> bool, message: &str) {
        let table = T::get_table(self.content);
        for (id, row) in table.iter() {
            let origin = table.get_origin(id);
            let is_template = || self.content.is_prototype(id) && !self.content.is_referenced(id);
            if self.should_check_pack(origin.pack) && !is_valid(id, row) && !is_template() {
                self.warnings.push(Diagnostic::warning(
                    origin.location.clone(),
                    format!("the {} `{}` {message}", T::TYPE_NAME, table.get_key(id)),
                ));
            }
        }
    }

    fn check_unreferenced_rows<T: Row>(&mut self) {
        let content = self.content;
        self.check_rows(|id: Id<T>, _| content.is_referenced(id), "is never referenced");
    }

    fn check_unused_sprites(&mut self) {
        let content = self.content;
        let used_paths: BTreeSet<&str> =
            content.sprites.iter().chain(&content.pictures).map(|sprite| &*sprite.path).collect();
        for key in content.sources.files.keys() {
            if self.should_check_pack(key.0)
                && key.1.to_lowercase().strip_prefix("sprites/").is_some_and(|path| !used_paths.contains(path))
            {
                self.warnings.push(Diagnostic::warning(
                    SourceLocation::from_file_start(&content.sources.format_path(key)),
                    "no row uses this sprite",
                ));
            }
        }
    }
}
