//! Activations: using abilities, and consuming or throwing items.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Ability, Appearance, Content, GrantedAbilities, Id, Item, Script, Tables, TargetKind},
    grid::GridPosition,
    simulation::{
        AbilityRequested, ActivationRequested, Actor, Actors, DamageCause, GameEvent, GameEventWriter, Inventory,
        LazyParams, PaymentRequested, ScriptInvocation, ScriptRequested, Simulate, SimulationSystems,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Activation {
    #[serde(rename = "Cast")]
    Ability(Id<Ability>),
    /// Drinks or reads the item.
    Use(Id<Item>),
    /// A potion with no `throw` script applies its `drink` script at the target.
    Throw(Id<Item>),
}

impl Activation {
    /// Returns the activation for `item`: an ability that it grants, a throw if `is_targeted`, or else a use.
    pub fn from_item(content: &Tables, item: Id<Item>, is_targeted: bool) -> Self {
        let row = &content[item];
        match row.grants.abilities.first() {
            _ if row.get_consume_script().is_some() && !is_targeted => Activation::Use(item),
            Some(&ability) if row.throw.is_none() => Activation::Ability(ability),
            _ if is_targeted || row.throw.is_some() => Activation::Throw(item),
            _ => Activation::Use(item),
        }
    }

    /// Returns the activation that consumes one `item`, if any.
    pub fn from_consumable(content: &Tables, item: Id<Item>) -> Option<Self> {
        content[item]
            .get_consume_script()
            .map(|_| Activation::Use(item))
            .or(content[item].throw.as_ref().map(|_| Activation::Throw(item)))
    }

    pub fn get_script(self, content: &Tables) -> Option<&Arc<Script>> {
        match self {
            Activation::Ability(ability) => Some(&content[ability].script),
            Activation::Use(item) => content[item].get_consume_script(),
            Activation::Throw(item) => content[item].throw.as_ref().or(content[item].drink.as_ref()),
        }
    }

    pub fn get_target_kind(self, content: &Tables) -> TargetKind {
        match self {
            Activation::Ability(ability) => content[ability].script.target,
            Activation::Use(_) => TargetKind::Nothing,
            Activation::Throw(_) => TargetKind::Tile,
        }
    }

    pub fn get_item(self) -> Option<Id<Item>> {
        if let Activation::Use(item) | Activation::Throw(item) = self { Some(item) } else { None }
    }

    pub fn get_ability(self) -> Option<Id<Ability>> {
        if let Activation::Ability(ability) = self { Some(ability) } else { None }
    }

    /// Returns the content key of the ability or item.
    pub fn get_key(self, content: &Tables) -> &str {
        match self {
            Activation::Ability(ability) => content.get_key(ability),
            Activation::Use(item) | Activation::Throw(item) => content.get_key(item),
        }
    }

    pub fn get_name_and_appearance(self, content: &Tables) -> (&str, &Appearance) {
        match self {
            Activation::Ability(ability) => (&content[ability].name, &content[ability].appearance),
            Activation::Use(item) | Activation::Throw(item) => (&content[item].name, &content[item].appearance),
        }
    }
}

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AbilityState {
    /// Abilities in addition to those granted by the definition, equipment, status effects and perks.
    pub learned: Vec<Id<Ability>>,
    /// The tick of each ability's last use. The cooldown duration is read from the current content.
    #[serde(rename = "last_used")]
    pub last_use_ticks: Vec<(Id<Ability>, u64)>,
    /// Abilities used since the creature last entered a new dungeon level.
    #[serde(rename = "used_here")]
    pub used_on_level: Vec<Id<Ability>>,
    #[serde(rename = "windup")]
    pub telegraph: Option<Telegraph>,
}

/// An announced ability. It resolves on the creature's next action, unless the creature is moved first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Telegraph {
    pub ability: Id<Ability>,
    #[serde(rename = "from")]
    pub origin: GridPosition,
    #[serde(rename = "at")]
    pub target: GridPosition,
}

impl<'a> Actor<'a> {
    /// Calls `visit` with each source that grants the actor abilities or triggers.
    #[inline(always)]
    pub fn for_each_grant(&self, mut visit: impl FnMut(DamageCause, &'a GrantedAbilities)) {
        let content = self.stats.content;
        visit(DamageCause::Creature(self.definition_id), &self.get_definition().grants);
        for &perk in &self.stats.experience.perks {
            visit(DamageCause::Perk(perk), &content[perk].grants);
        }
        for &(_, item) in &self.stats.equipment.0 {
            visit(DamageCause::Item(item), &content[item].grants);
        }
        for stack in self.inventory.stacks.iter().filter(|stack| content[stack.item].slot.is_none()) {
            visit(DamageCause::Item(stack.item), &content[stack.item].grants);
        }
        for active_effect in &self.stats.effects.0 {
            visit(DamageCause::Effect(active_effect.effect), &content[active_effect.effect].grants);
        }
    }

    /// Calls `visit` with each ability, once per source that grants it.
    #[inline]
    pub fn for_each_ability(&self, mut visit: impl FnMut(Id<Ability>)) {
        self.for_each_grant(|_, grants| {
            for &ability in &grants.abilities {
                visit(ability);
            }
        });
        for &ability in &self.ability_state.learned {
            visit(ability);
        }
        if self.ai.is_player_controlled() {
            for &ability in &self.stats.content.rules.hero_abilities {
                visit(ability);
            }
        }
    }

    pub fn has_ability(&self, ability: Id<Ability>) -> bool {
        let mut is_known = false;
        self.for_each_ability(|granted_ability| is_known |= granted_ability == ability);
        is_known
    }

    /// Returns the actor's abilities, followed by its consumable and throwable items.
    pub fn list_activations(&self) -> Vec<Activation> {
        let mut activations = Vec::new();
        self.for_each_ability(|ability| {
            let activation = Activation::Ability(ability);
            if !activations.contains(&activation) {
                activations.push(activation);
            }
        });
        let content = self.stats.content;
        activations
            .extend(self.inventory.stacks.iter().filter_map(|stack| Activation::from_consumable(content, stack.item)));
        activations
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            learn_abilities.in_set(SimulationSystems::Abilities),
            perform_activations.in_set(SimulationSystems::Activation),
        ),
    );
}

/// An AI-controlled creature telegraphs an ability that asks for it, and releases it with its next action.
fn perform_activations(
    mut requests: MessageReader<ActivationRequested>,
    content: Res<Content>,
    mut creatures: LazyParams<(Actors, Query<(&'static mut Inventory, &'static mut AbilityState)>)>,
    mut events: GameEventWriter,
    mut payments: MessageWriter<PaymentRequested>,
    mut scripts: MessageWriter<ScriptRequested>,
) -> Result {
    for &ActivationRequested { entity, activation, target, is_release } in requests.read() {
        let script = activation.get_script(&content).expect("the activation was validated");
        let actors = creatures.p0();
        let actor = actors.get(entity);
        let mut telegraph = None;
        if let Activation::Ability(ability) = activation
            && script.is_telegraphed
            && !is_release
            && !actor.ai.is_player_controlled()
        {
            telegraph = Some(Telegraph { ability, origin: actor.position, target });
            events.write_for(entity, |actor| GameEvent::Telegraphed { actor, ability });
        } else {
            let (cause, thrown_sprite) = match activation {
                Activation::Ability(ability) => (DamageCause::Ability(ability), None),
                Activation::Use(item) => (DamageCause::Item(item), None),
                Activation::Throw(item) => (DamageCause::Item(item), content[item].appearance.sprite.as_ref()),
            };
            let invocation = ScriptInvocation {
                is_telegraphed: is_release,
                projectile: script.missile.as_ref().or(thrown_sprite).map(|sprite| sprite.index),
                ..ScriptInvocation::new(script.clone(), cause, target).with_user(&actor)
            };
            events.write_for(entity, |actor| GameEvent::Activated { actor, activation });
            scripts.write(invocation.into_prepaid());
        }

        let mut components = creatures.p1();
        let (mut inventory, mut ability_state) = components.get_mut(entity)?;
        ability_state.telegraph = telegraph;
        if !is_release {
            payments.write(PaymentRequested {
                payer: entity,
                script: script.clone(),
                ability: activation.get_ability(),
            });
            if let Some(item) = activation.get_item()
                && !content[item].is_quest_item
            {
                inventory.add(item, -1);
            }
        }
    }
    Ok(())
}

fn learn_abilities(
    mut grants: MessageReader<AbilityRequested>,
    mut creatures: Query<&mut AbilityState>,
    mut events: GameEventWriter,
) -> Result {
    for &AbilityRequested { entity, ability } in grants.read() {
        let mut ability_state = creatures.get_mut(entity)?;
        if !ability_state.learned.contains(&ability) {
            ability_state.learned.push(ability);
            events.write_for(entity, |actor| GameEvent::AbilityLearned { actor, ability });
        }
    }
    Ok(())
}
