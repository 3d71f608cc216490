//! Text for a creature's stats, traits and attacks, with a breakdown by source.

use std::cmp::Ordering;

use super::{
    LogLine, LogTone, capitalize, describe_triggers, format_definite_name, format_percent, format_weapon,
    summarize_script,
};
use crate::{
    analysis::{PlayerKnowledge, compute_damage_per_turn},
    content::{Content, CreatureDefinition, DamageStat, Id, Row, Skill, Stat, Tables},
    simulation::{
        Actor, CreatureBundle, CreatureStats, DamageCause, Faction, GameStatus, StatSource,
        combat::{AttackModifiers, AttackOdds, AttackProfile},
    },
};

pub fn get_stat_name(stat: Stat) -> &'static str {
    match stat {
        Stat::MaxHp => "max health",
        Stat::MaxMana => "max mana",
        Stat::Crit => "critical chance",
        other => other.key(),
    }
}

pub fn describe_stat(content: &Tables, stat: Stat) -> String {
    let rules = &content.rules;
    match stat {
        Stat::MaxHp => format!(
            "Seeing all of a level gives back {}% of it. Waiting gives nothing. Below {}% you lose {} accuracy.",
            rules.recovery.ground_health, rules.stats.wounded_below, rules.stats.wounded_penalty
        ),
        Stat::MaxMana => format!("Seeing all of a level gives back {}% of it.", rules.recovery.ground_mana),
        Stat::Strength => "Added to the damage of heavy weapons and fists.".into(),
        Stat::Agility => format!(
            "Each point gives {} accuracy and {} evasion; every {} add 1 damage to bows and light blades.",
            rules.stats.accuracy_per_agility, rules.stats.evasion_per_agility, rules.attacks.agility_per_damage
        ),
        Stat::Defense => format!("Each blow loses between {}% and all of this.", rules.attacks.least_absorbed),
        Stat::Speed => "At 10 a step takes one turn; at 20, half a turn.".into(),
        Stat::Accuracy => "The percent chance to hit, before skill and the target's evasion.".into(),
        Stat::Evasion => "Taken off the chance of whoever tries to hit.".into(),
        Stat::Crit => "The percent chance that a hit rolls its dice twice.".into(),
        Stat::Emotion => "Feeds anger, pride and cowardice.".into(),
        Stat::Energy => "Feeds courage and resolve, and tells against cowardice.".into(),
        Stat::Intellect => format!(
            "Feeds anger and resolve. From {} a creature can be bribed, and can surrender.",
            rules.morale.speech_intellect
        ),
        Stat::Conscience => "Feeds courage and resolve, and keeps a companion from striking the helpless.".into(),
        Stat::Education => "Feeds pride.".into(),
        Stat::Anger => format!("{}% of it adds to nerve. An angry companion will not retreat.", rules.morale.anger),
        Stat::Courage => {
            format!("{}% of it adds to nerve. The brave and strong finish off the fallen.", rules.morale.courage)
        }
        Stat::Resolve => format!("{}% of it adds to nerve.", rules.morale.resolve),
        Stat::Pride => format!("{}% of it adds to nerve. A proud companion will not fetch.", rules.morale.pride),
        Stat::Cowardice => {
            format!("{}% of it is taken off nerve. A cowardly companion will not hold.", rules.morale.cowardice)
        }
    }
}

/// The label and amount of each source of `stat`. The amounts sum to the stat's value.
pub fn list_stat_sources(stats: &CreatureStats, stat: Stat) -> Vec<(String, i32)> {
    let content = stats.content;
    let get_name = |source| match source {
        StatSource::Base => format!("base: {}", stats.definition.name),
        StatSource::Levels => format!("base: level {}", stats.experience.level),
        StatSource::Perk(perk) => format!("base: {}", content[perk].name),
        StatSource::Item(item) => format!("item: {}", content[item].name),
        StatSource::Effect(effect) => format!("effect: {}", content[effect].name),
        StatSource::Modifier(index) => format!("effect: {}", stats.modifiers.0[index].source),
        StatSource::GlobalBase => "everyone has".into(),
        StatSource::Agility => format!("from agility {}", stats.get(Stat::Agility)),
        StatSource::Wounds => "heavily wounded".into(),
        StatSource::Grief => "base: grief".into(),
        StatSource::Exchanges => "effect: heavy blows in this fight".into(),
        StatSource::Attributes => {
            let parts = stat.get_source_attributes().into_iter().flatten();
            let parts = parts.map(|(part, sign)| {
                format!(
                    "{}{} {}",
                    if sign < 0 { "less " } else { "" },
                    part.key(),
                    stats.clamp_attribute(stats.get_raw(part))
                )
            });
            format!("mean of {}", parts.collect::<Vec<_>>().join(", "))
        }
        StatSource::Clamp => format!("kept to {}", stats.get(stat)),
    };
    stats.list_sources(stat).into_iter().map(|(source, amount)| (get_name(source), amount)).collect()
}

/// The traits of `definition` other than stats: natural armor, resistances, abilities, flags and triggers.
pub fn describe_traits(content: &Tables, definition: &CreatureDefinition) -> Vec<LogLine> {
    fn format_list<T: Row>(label: &str, ids: &[Id<T>], get_name: impl Fn(Id<T>) -> String) -> Option<LogLine> {
        let names: Vec<_> = ids.iter().map(|&id| get_name(id)).collect();
        (!names.is_empty()).then(|| LogTone::Warning.create_line(format!("{label} {}", names.join(", "))))
    }
    let natural_armor = (!definition.natural_armor.is_zero())
        .then(|| LogTone::Warning.create_line(format!("Its hide absorbs {}", definition.natural_armor)));
    let resistances = format_list("Resists", &definition.resistances, |id| content[id].name.to_string());
    let weaknesses = format_list("Weak to", &definition.weaknesses, |id| content[id].name.to_string())
        .map(|line| LogTone::Good.create_line(line.text));
    let immunities = format_list("Immune to", &definition.immunities, |id| content[id].name.to_string());
    let abilities = format_list("Uses", &definition.grants.abilities, |id| content[id].name.to_string());
    let flag_lines = [
        (definition.flies, "Flies"),
        (definition.heavy, "Too heavy to push"),
        (definition.personality.mindless, "Mindless: it never wavers"),
    ]
    .map(|(applies, text)| applies.then(|| LogTone::Warning.create_line(text)));
    [natural_armor, resistances, weaknesses, immunities, abilities]
        .into_iter()
        .chain(flag_lines)
        .flatten()
        .chain(describe_triggers(content, &definition.grants))
        .collect()
}

/// The bestiary entry for `definition_id`.
pub fn describe_creature(content: &Content, definition_id: Id<CreatureDefinition>) -> Vec<LogLine> {
    let row = &content[definition_id];
    let creature = CreatureBundle::from_definition(content, definition_id, Faction::Enemy);
    let actor = creature.as_actor(content);
    let stat_labels = [Stat::MaxHp, Stat::Defense, Stat::Evasion, Stat::Speed]
        .map(|stat| format!("{} {}", get_stat_name(stat), actor.stats.get(stat)));
    let attack = format_weapon(content, actor.get_weapon(), actor.get_weapon_power(actor.get_weapon()));
    let mut lines = Vec::new();
    if !row.description.is_empty() {
        lines.push(LogTone::Muted.create_line(&row.description));
    }
    lines.extend([
        LogTone::Plain.create_line(capitalize(&stat_labels.join(", "))),
        LogTone::Plain.create_line(format!("Its blow: {attack}")),
    ]);
    if let Some((min_depth, max_depth)) = row.spawn_rule.depth {
        lines.push(LogTone::Plain.create_line(format!("Depths {min_depth} to {max_depth}; {} experience", row.xp)));
    }
    lines.extend(describe_traits(content, row));
    lines.extend(row.grants.abilities.iter().map(|&ability| {
        LogTone::Heading.create_line(format!(
            "{}: {}",
            content[ability].name,
            summarize_script(content, &content[ability].script)
        ))
    }));
    lines
}

/// Compares the current hero with `equipped_hero` against each type of visible enemy.
pub fn compare_loadout_odds(knowledge: &PlayerKnowledge, equipped_hero: &Actor) -> Vec<LogLine> {
    const MAX_COMPARED_ENEMIES: usize = 3;
    let mut enemies: Vec<&Actor> = Vec::new();
    for enemy in knowledge.list_enemies() {
        if enemies.len() < MAX_COMPARED_ENEMIES
            && enemies.iter().all(|listed_enemy| listed_enemy.definition_id != enemy.definition_id)
        {
            enemies.push(enemy);
        }
    }
    let format_comparison = |enemy: &Actor| {
        let [(damage_dealt, damage_taken), (new_damage_dealt, new_damage_taken)] = [&knowledge.hero, equipped_hero]
            .map(|hero| (compute_damage_per_turn(hero, enemy), compute_damage_per_turn(enemy, hero)));
        let tone = match (new_damage_dealt * damage_taken).total_cmp(&(damage_dealt * new_damage_taken)) {
            Ordering::Greater => LogTone::Good,
            Ordering::Less => LogTone::Bad,
            Ordering::Equal => LogTone::Muted,
        };
        let [hit_chance, new_hit_chance] = [&knowledge.hero, equipped_hero]
            .map(|hero| format_percent(AttackOdds::from_actors(hero, enemy).hit_chance));
        tone.create_line(format!("{}: you hit {hit_chance} → {new_hit_chance}; each turn you deal {damage_dealt:.1} → {new_damage_dealt:.1} and take {damage_taken:.1} → {new_damage_taken:.1}", capitalize(&enemy.get_definition().name)))
    };
    enemies.into_iter().map(format_comparison).collect()
}

pub fn format_odds(odds: AttackOdds) -> String {
    let (hit_chance, kill_chance) = (format_percent(odds.hit_chance), format_percent(odds.kill_chance));
    format!("{hit_chance} to hit, {:.1} damage (at most {}), {kill_chance} to kill", odds.mean_damage, odds.max_damage)
}

/// The formulas for an attack by `attacker` on `target`, with the current values substituted.
pub fn explain_attack(attacker: &Actor, target: &Actor) -> Vec<String> {
    let (content, attack) = (attacker.stats.content, AttackProfile::new(attacker, target, AttackModifiers::NONE));
    let weapon = attack.weapon;
    let hit_line = if attack.is_ambush {
        "Hit: certain, since the target is unaware".into()
    } else {
        let (accuracy, unclamped_chance) =
            (attack.accuracy + attack.modifiers.accuracy, attack.compute_unclamped_chance());
        let clamp_text = if unclamped_chance == attack.compute_wielder_chance() {
            String::new()
        } else {
            format!(", kept to {}%", attack.compute_wielder_chance())
        };
        let terms = format!("accuracy {} + skill {} - evasion {}", accuracy, attack.skill_bonus, attack.evasion);
        let weapon_text =
            if weapon.hit_chance < 100 { format!(", × weapon {}%", weapon.hit_chance) } else { String::new() };
        format!("Hit: {terms} = {unclamped_chance}%{clamp_text}{weapon_text}")
    };
    let source = if weapon.damage_stat == DamageStat::Strength { "strength" } else { "agility" };
    let mut damage = format!("Damage: {} + {} from {source}", weapon.damage, attack.power);
    if attack.is_ambush {
        damage += &format!(", ×{} unaware", weapon.ambush_multiplier);
    }
    if attack.damage_scale != 100 {
        damage += &format!(", ×{} for {}", f64::from(attack.damage_scale) / 100.0, content[weapon.damage_type].name);
    }
    let armor_text =
        if attack.natural_armor.is_zero() { String::new() } else { format!(" + hide {}", attack.natural_armor) };
    vec![
        hit_line,
        damage,
        format!("Critical: {}% to roll the dice twice", attack.critical_chance),
        format!("Absorbed: {} to {} by defense{armor_text}", attack.armor_range.0, attack.armor_range.1),
    ]
}

/// Formats `status`, e.g. `killed by the goblin`.
pub fn describe_game_status(content: &Tables, status: GameStatus) -> String {
    match status {
        GameStatus::Playing => "still playing".into(),
        GameStatus::Won => "won".into(),
        GameStatus::Dead(DamageCause::Creature(definition_id)) => {
            format!("killed by {}", format_definite_name(&content[definition_id]))
        }
        GameStatus::Dead(cause) => format!("killed by {}", get_cause_name(content, cause)),
    }
}

pub fn get_cause_name(content: &Tables, cause: DamageCause) -> &str {
    match cause {
        DamageCause::Creature(id) => &content[id].name,
        DamageCause::Ability(id) => &content[id].name,
        DamageCause::Item(id) => &content[id].name,
        DamageCause::Effect(id) => &content[id].name,
        DamageCause::Perk(id) => &content[id].name,
        DamageCause::Trap(id) => &content[id].name,
        DamageCause::Cloud(id) => &content[id].name,
        DamageCause::Tile(id) => &content[id].name,
        DamageCause::Collision => "the collision",
        DamageCause::Fall => "the fall",
        DamageCause::Flight => "flight",
        DamageCause::Surrender => "surrender",
        DamageCause::Dismissal => "its summoner's end",
        DamageCause::Departure => "leaving",
        DamageCause::StoryEvent => "misadventure",
        DamageCause::DebugCommand => "a design command",
    }
}

/// The effects of `skill` at `level`, derived from the definitions that reference it.
pub fn describe_skill_effects(content: &Tables, skill: Id<Skill>, level: i32) -> Vec<String> {
    let (rules, row) = (&content.rules, &content[skill]);
    let is_weapon_skill =
        content.items.iter().any(|(_, item)| item.weapon.as_ref().is_some_and(|weapon| weapon.skill == skill));
    let (skill_per_point, perception) = (rules.attacks.skill_per_point, &rules.perception);
    let effects = [
        (
            is_weapon_skill,
            format!(
                "Adds {level} / {skill_per_point} = {} to the chance to hit with its weapons.",
                level / skill_per_point
            ),
        ),
        (
            row.potency > 0,
            format!("Adds {}% to the damage, healing and durations of its abilities.", level * row.potency / 100),
        ),
        (
            skill == rules.skills.stealth,
            format!(
                "A {level}% chance that a foe who would notice you does not; {}% more in tall grass or smoke.",
                perception.cover_bonus
            ),
        ),
        (
            skill == rules.skills.trap_search,
            format!("A {level}% chance to find each trap that comes within {} tiles.", perception.search_radius),
        ),
        (
            skill == rules.skills.lockpicking,
            format!("A {level}% chance to open a lock without its key. Each lock allows one try."),
        ),
        (row.growth_chance > 0, format!("A success has a {}% chance to add a point.", row.growth_chance)),
    ];
    effects.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect()
}
