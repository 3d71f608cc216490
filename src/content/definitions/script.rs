//! Scripts of conditions and effects, shared by abilities, items, triggers, traps and terrain.

use std::sync::Arc;

use serde::Serialize;

use super::*;
use crate::grid::Dice;

/// Conditions that are evaluated in order, and effects that are then applied in order.
#[derive(Debug, Default, Serialize)]
pub struct Script {
    pub target: TargetKind,
    /// The radius of the area around the target, or around the user if there is no target.
    pub radius: i32,
    /// Whether the area includes every tile on the line to the target.
    pub beam: bool,
    #[serde(rename = "affects")]
    pub target_filter: TargetFilter,
    #[serde(rename = "checks")]
    pub conditions: Vec<Condition>,
    #[serde(rename = "results")]
    pub effects: Vec<ScriptEffect>,
    /// The percent chance that a trigger fires.
    pub chance: i32,
    /// The cost in action points.
    pub cost: i32,
    /// Whether an enemy shows the affected tiles one action in advance.
    #[serde(rename = "announced")]
    pub is_telegraphed: bool,
    /// The skill that scales the script, and that using the script trains.
    pub skill: Option<Id<Skill>>,
    /// Added to the AI's utility estimate, in health points.
    #[serde(rename = "urge")]
    pub utility_bonus: i32,
    pub missile: Option<SpriteId>,
    pub impact: Option<SpriteId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum TargetKind {
    #[default]
    Nothing,
    Enemy,
    #[serde(rename = "Friend")]
    Ally,
    Corpse,
    Tile,
    Area,
}

/// Selects the creatures in the area that the effects apply to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum TargetFilter {
    #[default]
    All,
    #[serde(rename = "Foes")]
    Enemies,
    #[serde(rename = "Friends")]
    Allies,
}

/// Where a script is defined, which determines the field names and conditions that are valid in it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ScriptContext {
    Ability,
    Used,
    Thrown,
    /// An event runs the script and supplies its target.
    Trigger,
}

/// A precondition of a script. Costs are paid only after all conditions have passed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Condition {
    /// In turns.
    Cooldown(i32),
    /// Resets when the user reaches a new dungeon level.
    OncePerLevel,
    Mana(i32),
    Gold(i32),
    Spends(Id<Item>, i32),
    Carries(Id<Item>, i32),
    /// The user wields a weapon of this category (`kind` in RON).
    Wielding(Arc<str>),
    /// In percent.
    HealthBelow(i32),
    /// The flag name, whether it must be set, and an optional failure message.
    Flag(Arc<str>, bool, Option<Arc<str>>),
    Range(i32),
    LineOfFire,
    With(Id<CreatureDefinition>),
    Dead(Id<CreatureDefinition>),
    Angered(Id<CreatureDefinition>),
    /// At least this many have died, fled or surrendered.
    Beaten(Id<CreatureDefinition>, i32),
    Reached(i32),
    /// The start hour (inclusive) and the end hour (exclusive).
    Hours(i32, i32),
    Is(Id<CreatureDefinition>),
    Knows(Id<Skill>, i32),
    /// Tests the stat of the given creature, or of the user if it is `None`.
    AtLeast(Stat, i32, Option<Id<CreatureDefinition>>),
    Not(Box<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    pub fn needs_target(&self) -> bool {
        matches!(self, Condition::Range(_) | Condition::LineOfFire)
    }

    fn is_timer(&self) -> bool {
        matches!(self, Condition::Cooldown(_) | Condition::OncePerLevel)
    }

    /// Reads the conditions in the field `name`, and rejects duplicate costs. Each cost is checked independently, so a
    /// duplicate would pass when the user can afford only one.
    fn read_all(fields: &mut FieldReader, name: &'static str) -> Vec<Condition> {
        let conditions: Vec<Condition> = fields.read_or_default(name);
        let duplicate_error = conditions.iter().enumerate().find_map(|(index, condition)| {
            conditions[..index].iter().find_map(|previous| previous.describe_duplicate_cost(condition))
        });
        if let Some(description) = duplicate_error {
            fields.report_error(name, &format!("`{name}` has {description}"));
        }
        conditions
    }

    /// Describes the two costs and their replacement, if `self` and `other` spend the same resource.
    fn describe_duplicate_cost(&self, other: &Condition) -> Option<String> {
        let (name, first, second, item_argument) = match (self, other) {
            (Condition::Gold(first), Condition::Gold(second)) => ("Gold", first, second, ""),
            (Condition::Mana(first), Condition::Mana(second)) => ("Mana", first, second, ""),
            (Condition::Spends(item, first), Condition::Spends(other_item, second)) if item == other_item => {
                ("Spends", first, second, "item, ")
            }
            _ => return None,
        };
        let total = first + second;
        Some(format!("two `{name}` costs ({first} and {second}); replace them with `{name}({item_argument}{total})`"))
    }

    /// Reads conditions that are evaluated without an ability or a target.
    pub(super) fn read_untargeted(fields: &mut FieldReader, name: &'static str) -> Vec<Condition> {
        let conditions = Self::read_all(fields, name);
        if !conditions.iter().all(Condition::is_context_free) {
            fields.report_error(name, &Self::format_context_error(&format!("`{name}`")));
        }
        conditions
    }

    pub(super) fn is_context_free(&self) -> bool {
        !self.needs_target() && !self.is_timer()
    }

    /// Formats the error for a condition in `parent` that is not context-free.
    pub(super) fn format_context_error(parent: &str) -> String {
        format!("`Cooldown`, `OncePerLevel`, `Range` and `LineOfFire` are not allowed here, in {parent}")
    }
}

/// One entry of `results`.
#[derive(Debug, Serialize)]
pub enum ScriptEffect {
    // Applied to each creature in the area.
    /// Ignores armour. The damage type also triggers terrain reactions.
    Damage(Dice, Option<Id<DamageType>>),
    /// An attack with the user's weapon: the damage percent and the accuracy bonus.
    #[serde(rename = "Strike")]
    Attack(i32, i32),
    Heal(Dice),
    /// Percentages of maximum health and maximum mana.
    Restore(i32, i32),
    /// The status effect and its percent chance.
    Effect(Id<StatusEffect>, i32),
    Cure(Id<StatusEffect>),
    Push(i32),
    /// Changes the creature's nerve until the fight ends. With `true`, only if the creature can speak.
    #[serde(rename = "Sway")]
    ModifyNerve(i32, bool),
    Teleport,
    /// Resets the creature's awareness and its tracked target.
    Forget,
    Teach(Id<Skill>),
    Learn(Id<Ability>),
    // Applied to each tile in the area. `SetTile(None)` uses the level's floor.
    #[serde(rename = "Ground")]
    SetTile(Option<Id<Tile>>),
    Cloud(Id<Cloud>, i32),
    // Applied once, at the target.
    #[serde(rename = "MoveThere")]
    MoveToTarget,
    Summon(Id<CreatureDefinition>, i32),
    Drop(Id<Item>),
    /// Drops this many items, selected at random for the current depth.
    Treasure(i32),
    Noise(i32),
    Say(Arc<str>),
    SetFlag(Arc<str>, bool),
    /// Applies the effects of an ability, and skips its conditions.
    Cast(Id<Ability>),
    OnSelf(Arc<Script>),
    // Applied once, to the story state.
    Story(StoryEffect),
}

/// An effect on the story state. The AI's utility estimate ignores it.
#[derive(Debug, Serialize)]
pub enum StoryEffect {
    Give(Id<Item>, i32),
    GiveGold(i32),
    Experience(i32),
    Spawn(Id<CreatureDefinition>, i32),
    Join(Id<CreatureDefinition>),
    Anger(Id<CreatureDefinition>),
    Leave(Id<CreatureDefinition>),
    Talk(Id<Dialogue>, Option<Id<CreatureDefinition>>),
    At(PrefabLocation, Arc<Script>),
    #[serde(rename = "Bring")]
    MoveParty(PrefabLocation),
    Travel(Id<LevelDefinition>),
    Reveal,
    Win,
}

impl Script {
    pub const MAX_RADIUS: i32 = 10;

    /// Reads the field `name` as a list of effects, or as `(results: [..], ..)`.
    pub(super) fn read_field(
        fields: &mut FieldReader,
        name: &'static str,
        context: ScriptContext,
    ) -> Option<Arc<Self>> {
        fields.read_with(name, |node, reader| Self::from_node(node, reader, context))
    }

    fn from_node<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>, context: ScriptContext) -> Option<Arc<Self>> {
        let script = if node.span.text.starts_with('[') {
            Self { effects: FromNode::read(node, reader)?, ..Self::with_defaults(context) }
        } else if CallReader::matches_any_form(EFFECT_FORMS, node) {
            return reader.report_error(node, format!("results must be a list; write `[{}]`", node.span.text));
        } else {
            reader.read_fields(node, |fields| Self::read(fields, context))?
        };
        Some(Arc::new(script))
    }

    /// Creates the script of a dialogue choice or a map event.
    pub fn new_story_script(conditions: Vec<Condition>, effects: Vec<ScriptEffect>) -> Arc<Self> {
        Arc::new(Self { conditions, effects, ..Self::with_defaults(ScriptContext::Trigger) })
    }

    fn with_defaults(context: ScriptContext) -> Self {
        let target = if matches!(context, ScriptContext::Thrown) { TargetKind::Tile } else { TargetKind::Nothing };
        Self { target, chance: 100, cost: 100, ..Self::default() }
    }

    pub(super) fn read(fields: &mut FieldReader, context: ScriptContext) -> Self {
        let mut script = Self {
            radius: fields.read_integer("radius", 0..=Self::MAX_RADIUS).unwrap_or(0),
            target_filter: fields.read_or_default("affects"),
            conditions: Condition::read_all(fields, "checks"),
            effects: fields.read_required("results"),
            skill: fields.read_optional("skill"),
            missile: fields.read_optional("missile"),
            impact: fields.read_optional("impact"),
            ..Self::with_defaults(context)
        };
        if context == ScriptContext::Trigger {
            script.chance = fields.read_integer("chance", 0..=100).unwrap_or(100);
        } else {
            script.cost = fields.read_integer("cost", 1..=10_000).unwrap_or(script.cost);
            script.beam = fields.read_or_default("beam");
        }
        if context == ScriptContext::Ability {
            script.target = fields.read_or_default("target");
            script.is_telegraphed = fields.read_or_default("announced");
            script.utility_bonus = fields.read_integer("urge", -1000..=1000).unwrap_or(0);
        }
        if let Some((field, reason)) = script.find_validation_error(context) {
            fields.report_error(field, reason);
        }
        script
    }

    fn find_validation_error(&self, context: ScriptContext) -> Option<(&'static str, &'static str)> {
        let is_untargeted = self.target == TargetKind::Nothing && context != ScriptContext::Trigger;
        let has_timer = self.conditions.iter().any(Condition::is_timer);
        let has_move_effect = self.effects.iter().any(|effect| matches!(effect, ScriptEffect::MoveToTarget));
        if is_untargeted && self.conditions.iter().any(Condition::needs_target) {
            Some(("checks", "`Range` and `LineOfFire` require a `target`"))
        } else if has_timer && context != ScriptContext::Ability {
            Some(("checks", "only an ability can have `Cooldown` or `OncePerLevel`"))
        } else if is_untargeted && self.beam {
            Some(("beam", "`beam` requires a `target`"))
        } else if self.target == TargetKind::Area && self.radius == 0 {
            Some(("target", "`target: Area` requires a `radius` above 0"))
        } else if has_move_effect && !matches!(self.target, TargetKind::Tile | TargetKind::Area) {
            Some(("results", "`MoveThere` requires `target: Tile` or `target: Area`"))
        } else {
            None
        }
    }

    /// Returns the script's effects, including those nested in `OnSelf` and `At`.
    pub fn list_all_effects(&self) -> Vec<&ScriptEffect> {
        fn flatten_effect(effect: &ScriptEffect) -> Vec<&ScriptEffect> {
            match effect {
                ScriptEffect::OnSelf(nested_script) => nested_script.list_all_effects(),
                ScriptEffect::Story(StoryEffect::At(_, nested_script)) => {
                    [effect].into_iter().chain(nested_script.list_all_effects()).collect()
                }
                _ => vec![effect],
            }
        }
        self.effects.iter().flat_map(flatten_effect).collect()
    }

    /// Whether the script is harmful to an affected creature, regardless of its faction.
    pub fn is_harmful(&self, content: &Tables) -> bool {
        self.effects.iter().any(|effect| match *effect {
            ScriptEffect::Damage(dice, _) => !dice.is_zero(),
            ScriptEffect::Attack(..) | ScriptEffect::Push(_) => true,
            ScriptEffect::Effect(status_effect, _) => content[status_effect].is_harmful(),
            ScriptEffect::Cloud(cloud, _) => content[cloud].each_turn.is_some(),
            _ => false,
        })
    }

    pub fn has_restore_effect(&self) -> bool {
        self.list_all_effects()
            .into_iter()
            .any(|effect| matches!(effect, ScriptEffect::Heal(_) | ScriptEffect::Restore(..)))
    }

    pub fn has_damage_effect(&self) -> bool {
        self.effects.iter().any(|effect| matches!(effect, ScriptEffect::Damage(dice, _) if !dice.is_zero()))
    }

    pub fn get_range(&self) -> Option<i32> {
        self.conditions
            .iter()
            .find_map(|condition| if let Condition::Range(range) = condition { Some(*range) } else { None })
    }

    pub fn get_mana_cost(&self) -> i32 {
        self.conditions.iter().map(|condition| if let Condition::Mana(mana) = condition { *mana } else { 0 }).sum()
    }
}

/// Reads a script in [`ScriptContext::Trigger`].
impl FromNode for Arc<Script> {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        Script::from_node(node, reader, ScriptContext::Trigger)
    }
}

impl FromNode for TargetKind {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        use TargetKind::*;
        node.read_enum(
            "target",
            &[
                ("None", Nothing),
                ("Enemy", Enemy),
                ("Friend", Ally),
                ("Corpse", Corpse),
                ("Tile", Tile),
                ("Area", Area),
            ],
            reader,
        )
    }
}

impl FromNode for TargetFilter {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        node.read_enum(
            "`affects` value",
            &[("All", TargetFilter::All), ("Foes", TargetFilter::Enemies), ("Friends", TargetFilter::Allies)],
            reader,
        )
    }
}
