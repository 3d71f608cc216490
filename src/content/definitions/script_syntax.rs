//! The RON syntax of conditions (`checks`) and script effects (`results`).

use super::{
    references::{ProvidedItem, RequiredItem, SpawnedCreature, WrittenFlag},
    *,
};

/// Pairs of a usage string and the function that reads its arguments.
pub type CallForms<T> = &'static [(&'static str, fn(&mut CallReader) -> Option<T>)];

pub const CONDITION_FORMS: CallForms<Condition> = &[
    ("Cooldown(turns)", |call| Some(Condition::Cooldown(call.read_integer(1..=100_000)?))),
    ("OncePerLevel", |_| Some(Condition::OncePerLevel)),
    ("Mana(amount)", |call| Some(Condition::Mana(call.read_integer(0..=1_000_000)?))),
    ("Gold(amount)", |call| Some(Condition::Gold(call.read_integer(0..=1_000_000)?))),
    ("Spends(item, count?)", |call| {
        Some(Condition::Spends(call.read_required::<RequiredItem>()?.0, call.read_integer_or(1, 1..=1000)?))
    }),
    ("Carries(item, count?)", |call| {
        Some(Condition::Carries(call.read_required::<RequiredItem>()?.0, call.read_integer_or(1, 1..=1000)?))
    }),
    ("Wielding(kind)", read_wielding_condition),
    ("HealthBelow(percent)", |call| Some(Condition::HealthBelow(call.read_integer(1..=100)?))),
    ("Flag(name, refusal?)", |call| read_flag_condition(call, true)),
    ("NoFlag(name, refusal?)", |call| read_flag_condition(call, false)),
    ("Range(tiles)", |call| Some(Condition::Range(call.read_integer(1..=40)?))),
    ("LineOfFire", |_| Some(Condition::LineOfFire)),
    ("With(creature)", |call| Some(Condition::With(call.read_required()?))),
    ("Dead(creature)", |call| Some(Condition::Dead(call.read_required()?))),
    ("Angered(creature)", |call| Some(Condition::Angered(call.read_required()?))),
    ("Beaten(creature, count?)", |call| {
        Some(Condition::Beaten(call.read_required()?, call.read_integer_or(1, 1..=100_000)?))
    }),
    ("Reached(depth)", |call| Some(Condition::Reached(call.read_integer(0..=LevelDefinition::MAX_DEPTH)?))),
    ("Hours(from, until)", |call| Some(Condition::Hours(call.read_integer(0..=24)?, call.read_integer(0..=24)?))),
    ("Is(creature)", |call| Some(Condition::Is(call.read_required()?))),
    ("Knows(skill, percent?)", |call| Some(Condition::Knows(call.read_required()?, call.read_integer_or(0, 0..=100)?))),
    ("AtLeast(stat, value, creature?)", |call| {
        Some(Condition::AtLeast(
            call.read_required()?,
            call.read_integer(-1_000_000..=1_000_000)?,
            call.read_optional(),
        ))
    }),
    ("Not(check)", |call| Some(Condition::Not(Box::new(call.read_required::<NestedCondition>()?.0)))),
    ("Any(checks)", |call| {
        Some(Condition::Any(call.read_required::<Vec<NestedCondition>>()?.into_iter().map(|nested| nested.0).collect()))
    }),
];

pub const EFFECT_FORMS: CallForms<ScriptEffect> = &[
    ("Damage(dice, type?)", |call| Some(ScriptEffect::Damage(call.read_required()?, call.read_optional()))),
    ("Strike(percent, accuracy?)", |call| {
        Some(ScriptEffect::Attack(call.read_integer(1..=1000)?, call.read_integer_or(0, -100..=100)?))
    }),
    ("Heal(dice)", |call| Some(ScriptEffect::Heal(call.read_required()?))),
    ("Restore(health, mana?)", |call| {
        Some(ScriptEffect::Restore(call.read_integer(0..=100)?, call.read_integer_or(0, 0..=100)?))
    }),
    ("Effect(effect, chance?)", |call| {
        Some(ScriptEffect::Effect(call.read_required()?, call.read_integer_or(100, 0..=100)?))
    }),
    ("Cure(effect)", |call| Some(ScriptEffect::Cure(call.read_required()?))),
    ("Push(tiles)", |call| Some(ScriptEffect::Push(call.read_integer(1..=20)?))),
    ("Sway(nerve)", |call| Some(ScriptEffect::ModifyNerve(call.read_integer(-100..=100)?, false))),
    ("Persuade(nerve)", |call| Some(ScriptEffect::ModifyNerve(call.read_integer(-100..=100)?, true))),
    ("Teleport", |_| Some(ScriptEffect::Teleport)),
    ("Forget", |_| Some(ScriptEffect::Forget)),
    ("Teach(skill)", |call| Some(ScriptEffect::Teach(call.read_required()?))),
    ("Learn(ability)", |call| Some(ScriptEffect::Learn(call.read_required()?))),
    ("Ground(tile?)", read_set_tile_effect),
    ("Cloud(cloud, strength)", |call| Some(ScriptEffect::Cloud(call.read_required()?, call.read_integer(1..=100)?))),
    ("MoveThere", |_| Some(ScriptEffect::MoveToTarget)),
    ("Summon(creature, count?)", |call| {
        Some(ScriptEffect::Summon(call.read_required::<SpawnedCreature>()?.0, call.read_integer_or(1, 1..=20)?))
    }),
    ("Drop(item)", |call| Some(ScriptEffect::Drop(call.read_required::<ProvidedItem>()?.0))),
    ("Treasure(count)", |call| Some(ScriptEffect::Treasure(call.read_integer(1..=20)?))),
    ("Noise(tiles)", |call| Some(ScriptEffect::Noise(call.read_integer(1..=250)?))),
    ("Say(text)", |call| Some(ScriptEffect::Say(call.read_required::<String>()?.into()))),
    ("SetFlag(name)", |call| Some(ScriptEffect::SetFlag(call.read_required::<WrittenFlag>()?.0, true))),
    ("ClearFlag(name)", |call| Some(ScriptEffect::SetFlag(call.read_required::<LowercaseString>()?.0, false))),
    ("Cast(ability)", |call| Some(ScriptEffect::Cast(call.read_required()?))),
    ("OnSelf(results)", |call| Some(ScriptEffect::OnSelf(call.read_required()?))),
    ("Give(item, count?)", |call| {
        wrap_story_effect(StoryEffect::Give(
            call.read_required::<ProvidedItem>()?.0,
            call.read_integer_or(1, 1..=1000)?,
        ))
    }),
    ("GiveGold(amount)", |call| wrap_story_effect(StoryEffect::GiveGold(call.read_integer(1..=1_000_000)?))),
    ("Experience(amount)", |call| wrap_story_effect(StoryEffect::Experience(call.read_integer(1..=1_000_000)?))),
    ("Spawn(creature, count?)", |call| {
        wrap_story_effect(StoryEffect::Spawn(
            call.read_required::<SpawnedCreature>()?.0,
            call.read_integer_or(1, 1..=20)?,
        ))
    }),
    ("Join(creature)", read_join_effect),
    ("Anger(creature)", |call| wrap_story_effect(StoryEffect::Anger(call.read_required()?))),
    ("Leave(creature)", |call| wrap_story_effect(StoryEffect::Leave(call.read_required()?))),
    ("Talk(dialogue, creature?)", |call| {
        wrap_story_effect(StoryEffect::Talk(call.read_required()?, call.read_optional()))
    }),
    ("At(place, results)", |call| wrap_story_effect(StoryEffect::At(call.read_required()?, call.read_required()?))),
    ("Bring(place)", |call| wrap_story_effect(StoryEffect::MoveParty(call.read_required()?))),
    ("Travel(level)", |call| wrap_story_effect(StoryEffect::Travel(call.read_required()?))),
    ("Reveal", |_| wrap_story_effect(StoryEffect::Reveal)),
    ("Win", |_| wrap_story_effect(StoryEffect::Win)),
];

fn wrap_story_effect(story_effect: StoryEffect) -> Option<ScriptEffect> {
    Some(ScriptEffect::Story(story_effect))
}

fn read_flag_condition(call: &mut CallReader, must_be_set: bool) -> Option<Condition> {
    let LowercaseString(flag) = call.read_required()?;
    let checked_flag = flag.clone();
    call.defer_check(move |tables| tables.references.validate_flag(&checked_flag));
    Some(Condition::Flag(flag, must_be_set, call.read_optional::<String>().map(Into::into)))
}

fn read_join_effect(call: &mut CallReader) -> Option<ScriptEffect> {
    let definition_id = call.read_required::<Id<CreatureDefinition>>()?;
    call.defer_check(move |tables| {
        (!tables[definition_id].personality.companion)
            .then(|| format!("`Join` requires `{}` to have `companion: true`", tables.get_key(definition_id)))
    });
    wrap_story_effect(StoryEffect::Join(definition_id))
}

/// An operand of `Not` or `Any`, which must be context-free.
struct NestedCondition(Condition);

impl FromNode for NestedCondition {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        let condition = Condition::read(node, reader)?;
        if condition.is_context_free() {
            Some(Self(condition))
        } else {
            reader.report_error(node, Condition::format_context_error("`Not` or `Any`"))
        }
    }
}

fn read_wielding_condition(call: &mut CallReader) -> Option<Condition> {
    let LowercaseString(category) = call.read_required()?;
    let expected = category.clone();
    call.defer_check(move |tables| {
        let categories = || tables.items.iter().filter_map(|(_, item)| item.weapon.as_ref()?.category.as_deref());
        (!categories().any(|category| *category == *expected))
            .then(|| crate::content::format_unknown_name("weapon kind", &expected, categories()))
    });
    Some(Condition::Wielding(category))
}

fn read_set_tile_effect(call: &mut CallReader) -> Option<ScriptEffect> {
    let tile = call.read_optional::<Id<Tile>>();
    call.defer_check(move |tables| {
        let stairs = tile.filter(|&tile| tables[tile].stair_direction.is_some())?;
        Some(format!("`Ground` cannot create stairs; the tile `{}` has `leads`", tables.get_key(stairs)))
    });
    Some(ScriptEffect::SetTile(tile))
}

impl FromNode for Condition {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        if CallReader::matches_any_form(EFFECT_FORMS, node) {
            return reader.report_error(node, "this is a result, and belongs in `results`");
        }
        CallReader::read("check", CONDITION_FORMS, node, reader)
    }
}

impl FromNode for ScriptEffect {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        if CallReader::matches_any_form(CONDITION_FORMS, node) {
            return reader.report_error(node, "this is a check, and belongs in `checks`");
        }
        CallReader::read("result", EFFECT_FORMS, node, reader)
    }
}
