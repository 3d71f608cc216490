//! Text for script conditions and effects, generated from their definitions so that it always matches the data.

use super::{LogLine, LogTone, capitalize, format_definite_name, format_modifiers, format_stack_name, get_stat_name};
use crate::{
    content::{
        Condition, ControlEffect, GrantedAbilities, Script, ScriptEffect, StatusEffect, StoryEffect, Tables,
        TargetFilter, TargetKind,
    },
    simulation::ItemStack,
};

/// Status effects and scripts can reference each other cyclically, so beyond this depth an effect is not expanded.
const MAX_NESTING: u32 = 2;

struct ScriptFormatter<'a> {
    content: &'a Tables,
    nesting: u32,
}

fn join_non_empty(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}

fn format_tile_count(count: i32) -> String {
    if count == 1 { "1 tile".into() } else { format!("{count} tiles") }
}

impl ScriptFormatter<'_> {
    fn to_nested(&self) -> Option<Self> {
        (self.nesting < MAX_NESTING).then(|| Self { content: self.content, nesting: self.nesting + 1 })
    }

    fn format_effect(&self, effect: &ScriptEffect) -> String {
        let content = self.content;
        match effect {
            ScriptEffect::Damage(dice, None) => format!("{dice} damage"),
            &ScriptEffect::Damage(dice, Some(damage_type)) if dice.is_zero() => {
                format!("a touch of {}", content[damage_type].name)
            }
            &ScriptEffect::Damage(dice, Some(damage_type)) => format!("{dice} {} damage", content[damage_type].name),
            ScriptEffect::Attack(100, 0) => "a weapon blow".into(),
            ScriptEffect::Attack(percent, 0) => format!("a weapon blow at {percent}% damage"),
            ScriptEffect::Attack(percent, accuracy) => {
                format!("a weapon blow at {percent}% damage and {accuracy:+} accuracy")
            }
            ScriptEffect::Heal(dice) => format!("heals {dice}"),
            &ScriptEffect::Restore(health, mana) => {
                let percentages = [(health, "health"), (mana, "mana")].into_iter().filter(|&(percent, _)| percent > 0);
                format!(
                    "restores {}",
                    join_non_empty(percentages.map(|(percent, label)| format!("{percent}% of {label}")), " and ")
                )
            }
            &ScriptEffect::Effect(status_effect, percent) => {
                let status_effect = &content[status_effect];
                let chance = if percent < 100 { format!("a {percent}% chance of ") } else { String::new() };
                let description = self
                    .to_nested()
                    .map(|nested_formatter| nested_formatter.format_status_effect(status_effect))
                    .filter(|description| !description.is_empty());
                format!(
                    "{chance}{} for {} turns{}",
                    status_effect.name,
                    status_effect.duration,
                    description.map_or_default(|description| format!(" ({description})"))
                )
            }
            &ScriptEffect::Cure(status_effect) => format!("cures {}", content[status_effect].name),
            &ScriptEffect::Push(count) => format!("pushes {}", format_tile_count(count)),
            ScriptEffect::ModifyNerve(points, false) => format!("nerve {points:+} for this fight"),
            ScriptEffect::ModifyNerve(points, true) => format!("nerve {points:+} for this fight, if it can speak"),
            ScriptEffect::Teleport => "teleports at random".into(),
            ScriptEffect::Forget => "makes enemies lose the trail".into(),
            &ScriptEffect::Teach(skill) => {
                format!("teaches {} at {}%", content[skill].name, content[skill].initial_percent)
            }
            &ScriptEffect::Learn(ability) => format!("teaches {}", content[ability].name),
            ScriptEffect::SetTile(None) => "clears the ground".into(),
            &ScriptEffect::SetTile(Some(tile)) => format!("leaves {}", content[tile].name),
            &ScriptEffect::Cloud(cloud, strength) => format!("{} for {strength} turns", content[cloud].name),
            ScriptEffect::MoveToTarget => "moves the user there".into(),
            &ScriptEffect::Summon(definition_id, 1) => format!("summons one {}", content[definition_id].name),
            &ScriptEffect::Summon(definition_id, count) => format!("summons {} ×{count}", content[definition_id].name),
            &ScriptEffect::Drop(item) => format!("the {} falls there", content[item].name),
            ScriptEffect::Treasure(_) => "yields treasure".into(),
            &ScriptEffect::Noise(radius) => format!("wakes enemies within {}", format_tile_count(radius)),
            &ScriptEffect::Story(StoryEffect::Give(item, count)) => {
                format!("gives {}", format_stack_name(content, ItemStack { item, count }))
            }
            ScriptEffect::Story(StoryEffect::GiveGold(amount)) => format!("gives {amount} gold"),
            ScriptEffect::Story(StoryEffect::Experience(amount)) => format!("gives {amount} experience"),
            &ScriptEffect::Story(StoryEffect::Spawn(definition_id, count)) => {
                format!("brings {} ×{count}", content[definition_id].name)
            }
            ScriptEffect::Story(StoryEffect::Reveal) => "shows the whole level".into(),
            ScriptEffect::Say(_) | ScriptEffect::SetFlag(..) | ScriptEffect::Story(_) => String::new(),
            &ScriptEffect::Cast(ability) => format!("sets off {}", content[ability].name),
            ScriptEffect::OnSelf(self_script) => format!("to the user: {}", self.format_summary(self_script)),
        }
    }

    fn format_condition(&self, condition: &Condition) -> String {
        match condition {
            Condition::Cooldown(turns) => format!("rests {turns} turns"),
            Condition::OncePerLevel => "once on each new level".into(),
            Condition::Mana(price) => format!("{price} mana"),
            Condition::Gold(price) => format!("{price} gold"),
            &Condition::Spends(item, 1) => format!("uses up one {}", self.content[item].name),
            &Condition::Spends(item, count) => format!("uses up {} ×{count}", self.content[item].name),
            &Condition::Carries(item, count) => {
                format!("needs the {}", format_stack_name(self.content, ItemStack { item, count }))
            }
            Condition::Wielding(weapon_kind) => format!("needs a {weapon_kind} in hand"),
            Condition::HealthBelow(percent) => format!("only below {percent}% health"),
            Condition::Flag(..) => "only when the time is right".into(),
            &Condition::Range(range) => format!("range {range}"),
            Condition::LineOfFire => "needs a line of fire".into(),
            &Condition::With(definition_id) => {
                format!("needs {} with you", format_definite_name(&self.content[definition_id]))
            }
            &Condition::Dead(definition_id) => {
                format!("only once {} is dead", format_definite_name(&self.content[definition_id]))
            }
            &Condition::Angered(definition_id) => {
                format!("only once {} is angered", format_definite_name(&self.content[definition_id]))
            }
            &Condition::Beaten(definition_id, 1) => {
                format!("only once {} is beaten", format_definite_name(&self.content[definition_id]))
            }
            &Condition::Beaten(definition_id, count) => {
                format!("only once {} ×{count} are beaten", self.content[definition_id].name)
            }
            Condition::Reached(depth) => format!("only once you have reached depth {depth}"),
            Condition::Hours(from, until) => format!("only from {from:02}:00 to {until:02}:00"),
            &Condition::Is(definition_id) => format!("only for {}", format_definite_name(&self.content[definition_id])),
            &Condition::Knows(skill, 0) => format!("needs {}", self.content[skill].name),
            &Condition::Knows(skill, minimum) => format!("needs {} at {minimum}%", self.content[skill].name),
            &Condition::AtLeast(stat, minimum, None) => format!("needs {} {minimum}", get_stat_name(stat)),
            &Condition::AtLeast(stat, minimum, Some(definition_id)) => {
                format!(
                    "needs {} to have {} {minimum}",
                    format_definite_name(&self.content[definition_id]),
                    get_stat_name(stat)
                )
            }
            Condition::Not(inner) => format!("not when this holds: {}", self.format_condition(inner)),
            Condition::Any(options) => {
                join_non_empty(options.iter().map(|option| self.format_condition(option)), ", or ")
            }
        }
    }

    fn format_area(&self, script: &Script) -> String {
        let target_label = match script.target_filter {
            TargetFilter::All => "everyone",
            TargetFilter::Enemies => "foes",
            TargetFilter::Allies => "friends",
        };
        match (script.beam, script.radius) {
            (true, _) => format!("to {target_label} on the line"),
            (_, 0) => String::new(),
            (_, radius) => format!("to {target_label} within {}", format_tile_count(radius)),
        }
    }

    fn format_summary(&self, script: &Script) -> String {
        let chance = if script.chance < 100 { format!("{}% of the time", script.chance) } else { String::new() };
        let terms = join_non_empty(
            [chance, self.format_area(script)]
                .into_iter()
                .chain(script.conditions.iter().map(|condition| self.format_condition(condition))),
            ", ",
        );
        join_non_empty(
            [terms, join_non_empty(script.effects.iter().map(|effect| self.format_effect(effect)), ", ")],
            ": ",
        )
    }

    fn format_triggers(&self, grants: &GrantedAbilities) -> Vec<String> {
        let triggers = [
            ("on a hit", &grants.on_hit),
            ("when hurt", &grants.on_hurt),
            ("on death", &grants.on_death),
            ("each turn", &grants.each_turn),
        ];
        let triggers = triggers.into_iter().filter_map(|(trigger_name, script)| {
            Some(format!("{trigger_name}, {}", self.format_summary(script.as_ref()?)))
        });
        triggers.collect()
    }

    fn format_status_effect(&self, effect: &StatusEffect) -> String {
        let control_effect = effect.control.map_or("", |control_effect| match control_effect {
            ControlEffect::Controlled => "fights for the other side",
            ControlEffect::Bloodlust => "attacks whoever is nearest",
            ControlEffect::Confused => "steps and blows may go astray",
            ControlEffect::Stunned => "cannot act",
            ControlEffect::Held => "cannot step",
        });
        let granted_abilities =
            effect.grants.abilities.iter().map(|&ability| format!("grants {}", self.content[ability].name));
        join_non_empty(
            [control_effect.into(), format_modifiers(&effect.modifiers)]
                .into_iter()
                .chain(self.format_triggers(&effect.grants))
                .chain(granted_abilities),
            ", ",
        )
    }
}

fn create_formatter(content: &Tables) -> ScriptFormatter<'_> {
    ScriptFormatter { content, nesting: 0 }
}

pub(super) fn describe_condition(content: &Tables, condition: &Condition) -> String {
    create_formatter(content).format_condition(condition)
}

/// Returns `None` if `condition` consumes no items, gold or mana.
pub(super) fn describe_cost(content: &Tables, condition: &Condition) -> Option<String> {
    match *condition {
        Condition::Spends(item, count) => {
            Some(format!("your {}", format_stack_name(content, ItemStack { item, count })))
        }
        Condition::Gold(_) | Condition::Mana(_) => Some(describe_condition(content, condition)),
        _ => None,
    }
}

/// Summarizes `script` on one line.
pub fn summarize_script(content: &Tables, script: &Script) -> String {
    create_formatter(content).format_summary(script)
}

/// Describes `effect` without its name or duration.
pub fn describe_status_effect(content: &Tables, effect: &StatusEffect) -> String {
    ScriptFormatter { content, nesting: 1 }.format_status_effect(effect)
}

/// Describes the targeting, effects and requirements of `script`.
pub fn describe_script(content: &Tables, script: &Script) -> Vec<LogLine> {
    let formatter = create_formatter(content);
    let target_text = match script.target {
        TargetKind::Nothing => "",
        TargetKind::Enemy => "at an enemy",
        TargetKind::Ally => "at a friend",
        TargetKind::Corpse => "at a corpse, which is used up",
        TargetKind::Tile | TargetKind::Area => "at a tile",
    };
    let warning = if script.is_telegraphed { "shown an action ahead" } else { "" };
    let duration_text = if script.cost == 100 { String::new() } else { format!("takes {}% of a turn", script.cost) };
    let skill = script.skill.map_or_default(|skill| format!("grows with {}", content[skill].name));
    let terms = join_non_empty(
        script.conditions.iter().map(|condition| formatter.format_condition(condition)).chain([duration_text, skill]),
        ", ",
    );
    let effect_lines = script.effects.iter().map(|effect| (LogTone::Plain, formatter.format_effect(effect)));
    let lines =
        [(LogTone::Muted, join_non_empty([target_text.into(), formatter.format_area(script), warning.into()], ", "))]
            .into_iter()
            .chain(effect_lines)
            .chain([(LogTone::Heading, terms)]);
    lines.filter(|(_, text)| !text.is_empty()).map(|(tone, text)| tone.create_line(capitalize(&text))).collect()
}

/// Describes the triggers in `grants`, then each granted ability in full.
pub fn describe_grants(content: &Tables, grants: &GrantedAbilities) -> Vec<LogLine> {
    let mut lines = describe_triggers(content, grants);
    for &ability in &grants.abilities {
        lines.push(LogTone::Treasure.create_line(format!("Grants {}", content[ability].name)));
        lines.extend(describe_script(content, &content[ability].script));
    }
    lines
}

pub fn describe_triggers(content: &Tables, grants: &GrantedAbilities) -> Vec<LogLine> {
    create_formatter(content)
        .format_triggers(grants)
        .iter()
        .map(|text| LogTone::Warning.create_line(capitalize(text)))
        .collect()
}
