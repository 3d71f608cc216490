//! Abilities, and the abilities and trigger scripts that other rows grant.

use std::{collections::BTreeSet, sync::Arc};

use serde::Serialize;

use super::{script::ScriptContext, *};

#[derive(Debug, Serialize)]
pub struct Ability {
    pub name: DisplayName,
    #[serde(rename = "about")]
    pub description: String,
    #[serde(rename = "look")]
    pub appearance: Appearance,
    pub script: Arc<Script>,
}

impl Row for Ability {
    const TYPE_NAME: &str = "ability";
    const DIRECTORIES: &[&str] = &["abilities"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.abilities
    }

    fn read(fields: &mut FieldReader) -> Self {
        let name = fields.read_required("name");
        let script = Arc::new(Script::read(fields, ScriptContext::Ability));
        let own_script = script.clone();
        fields.defer_check("results", move |tables| {
            is_recursive(tables, &own_script).then(|| "`Cast` in `results` recursively invokes this ability".into())
        });
        Self {
            description: fields.read_or_default("about"),
            appearance: Appearance::read_named(fields, &name),
            script,
            name,
        }
    }
}

fn is_recursive(tables: &Tables, script: &Arc<Script>) -> bool {
    let mut visited = BTreeSet::new();
    let mut stack = vec![script];
    while let Some(current_script) = stack.pop() {
        let invoked_abilities = current_script
            .list_all_effects()
            .into_iter()
            .filter_map(|effect| if let ScriptEffect::Cast(id) = effect { Some(*id) } else { None });
        for id in invoked_abilities {
            if visited.insert(id) {
                stack.push(&tables[id].script);
            }
        }
    }
    visited.into_iter().any(|id| Arc::ptr_eq(&tables[id].script, script))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    /// The creature's attack deals damage. The target is the defender.
    Hit,
    /// The creature takes damage and survives. The target is the attacker, or the creature itself if there is none.
    Hurt,
    Death,
    Turn,
}

/// The abilities and trigger scripts that a creature definition, item, status effect or perk grants.
#[derive(Debug, Default, Serialize)]
pub struct GrantedAbilities {
    pub abilities: Vec<Id<Ability>>,
    pub on_hit: Option<Arc<Script>>,
    pub on_hurt: Option<Arc<Script>>,
    pub on_death: Option<Arc<Script>>,
    pub each_turn: Option<Arc<Script>>,
}

impl GrantedAbilities {
    pub(super) fn read(fields: &mut FieldReader) -> Self {
        Self {
            abilities: fields.read_or_default("abilities"),
            on_hit: fields.read_optional("on_hit"),
            on_hurt: fields.read_optional("on_hurt"),
            on_death: fields.read_optional("on_death"),
            each_turn: fields.read_optional("each_turn"),
        }
    }

    #[inline]
    pub fn get_trigger_script(&self, trigger: Trigger) -> Option<&Arc<Script>> {
        match trigger {
            Trigger::Hit => &self.on_hit,
            Trigger::Hurt => &self.on_hurt,
            Trigger::Death => &self.on_death,
            Trigger::Turn => &self.each_turn,
        }
        .as_ref()
    }
}
