//! The row types. Each `read` function is the complete schema of its table: its field names, defaults and limits.

mod ability;
mod appearance;
mod character;
mod creature;
mod dialogue;
mod item;
mod level;
mod modifiers;
mod prefab;
mod quest;
mod reachability;
mod references;
mod rules;
mod script;
mod script_syntax;
mod stats;
mod terrain;

pub use ability::{Ability, GrantedAbilities, Trigger};
pub use appearance::{Appearance, DisplayName, PictureId, Rgb, SpriteId, SpriteImage};
pub use character::{BarkTrigger, CombatHabit, Personality};
pub use creature::{CreatureDefinition, IdleBehavior, SpawnRule};
pub use dialogue::{Dialogue, DialogueBranch, DialogueChoice, DialogueNode, Shop};
pub use item::{DamageStat, Item, Slot, Weapon};
pub use level::{LevelDefinition, LevelLayout};
pub use modifiers::{ControlEffect, DamageType, Perk, Skill, StatusEffect};
pub use prefab::{LegendEntry, MapEvent, MapTrigger, Prefab, PrefabLocation, PrefabTile};
pub use quest::{ConditionalText, Ending, Quest, QuestStatus};
pub use references::ReferenceIndex;
pub use rules::{PerceptionRules, Rules};
pub use script::{Condition, Script, ScriptEffect, StoryEffect, TargetFilter, TargetKind};
pub use script_syntax::{CONDITION_FORMS, CallForms, EFFECT_FORMS};
pub use stats::{Stat, Stats};
pub use terrain::{Cloud, DamageReactions, Passability, StairDirection, Tile, Trap};

use super::{
    Id, Row, Table, Tables,
    loader::{BoundedInteger, CallReader, FieldReader, FromNode, LowercaseString, RowReader, SiblingIndex, SyntaxNode},
};

/// A row id and a percent chance, written `("id", 25)`.
#[derive(Debug, serde::Serialize)]
#[serde(bound = "")]
pub struct RowChance<T: Row>(pub Id<T>, pub i32);

impl<T: Row> Copy for RowChance<T> {}
impl<T: Row> Clone for RowChance<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Row> FromNode for RowChance<T> {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        <(Id<T>, BoundedInteger<0, 100>)>::read(node, reader).map(|(id, percent)| Self(id, percent.0))
    }
}
