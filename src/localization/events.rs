//! Formats game events as log lines.

use super::{LogLine, LogTone, capitalize, format_definite_name, format_stack_name, get_cause_name, story};
use crate::{
    content::Tables,
    simulation::{
        Activation, ActorSnapshot, DamageCause, Faction, GameEvent, ItemStack, Order, Transaction, combat::HitResult,
    },
};

/// Formats the actor names in an event, and conjugates verbs to agree with them.
struct EventFormatter<'a>(&'a Tables);

impl EventFormatter<'_> {
    fn format_name(&self, actor: ActorSnapshot) -> String {
        match actor {
            ActorSnapshot { faction: Faction::Hero, .. } => "you".into(),
            ActorSnapshot { is_visible: false, .. } => "something".into(),
            _ => format_definite_name(&self.0[actor.definition_id]),
        }
    }

    fn format_possessive(&self, actor: ActorSnapshot) -> String {
        if actor.faction == Faction::Hero { "your".into() } else { self.format_name(actor) + "'s" }
    }

    /// `verb` holds the second-person and third-person forms, e.g. `miss|misses`, or one form for both.
    fn format_subject_verb(&self, actor: ActorSnapshot, verb: &str) -> String {
        let (second_person, third_person) = verb.split_once('|').unwrap_or((verb, verb));
        format!(
            "{} {}",
            capitalize(&self.format_name(actor)),
            if actor.faction == Faction::Hero { second_person } else { third_person }
        )
    }

    fn format_attack(
        &self,
        attacker: ActorSnapshot,
        target: ActorSnapshot,
        hit_result: HitResult,
        is_ambush: bool,
    ) -> LogLine {
        let (target_name, tone) =
            (self.format_name(target), if target.faction == Faction::Hero { LogTone::Bad } else { LogTone::Plain });
        match hit_result {
            HitResult::Miss => LogTone::Muted
                .create_line(format!("{} {target_name}.", self.format_subject_verb(attacker, "miss|misses"))),
            HitResult::Absorbed { by_natural_armor } => LogTone::Muted.create_line(format!(
                "{} {target_name}, but {} {} holds.",
                self.format_subject_verb(attacker, "hit|hits"),
                match target.faction {
                    Faction::Hero => "your",
                    _ if self.0[target.definition_id].has_proper_name => "the",
                    _ => "its",
                },
                if by_natural_armor { "hide" } else { "armour" },
            )),
            HitResult::Hit { damage, critical } => {
                let verb = if is_ambush { "ambush|ambushes" } else { "hit|hits" };
                let text = format!("{} {target_name} for {damage}", self.format_subject_verb(attacker, verb));
                match (critical, tone) {
                    (true, LogTone::Plain) => LogTone::Warning.create_line(text + ": a critical hit!"),
                    (true, _) => tone.create_line(text + ": a critical hit!"),
                    (false, _) => tone.create_line(text + "."),
                }
            }
        }
    }
}

/// Returns `None` if the hero did not see `event`, or if its type is not logged.
pub fn format_event(content: &Tables, event: &GameEvent) -> Option<LogLine> {
    let formatter = EventFormatter(content);
    let format_line = |actor: ActorSnapshot, tone: LogTone, verb: &str, suffix: &str| {
        let separator = if suffix.starts_with(['.', '!']) { "" } else { " " };
        actor
            .is_visible
            .then(|| tone.create_line(format!("{}{separator}{suffix}", formatter.format_subject_verb(actor, verb))))
    };
    let get_damage_tone =
        |actor: ActorSnapshot| if actor.faction == Faction::Hero { LogTone::Bad } else { LogTone::Plain };
    match *event {
        GameEvent::Attacked { attacker, target, hit_result, is_ambush, .. } => (attacker.is_visible
            || target.is_visible)
            .then(|| formatter.format_attack(attacker, target, hit_result, is_ambush)),
        GameEvent::Opened { actor, tile } => {
            format_line(actor, LogTone::Muted, "open|opens", &format!("the {}.", content[tile].name))
        }
        GameEvent::Unlocked { actor, key } => {
            format_line(actor, LogTone::Plain, "turn|turns", &format!("the {}.", content[key].name))
        }
        GameEvent::LockPickAttempted { actor, succeeded: true } => {
            format_line(actor, LogTone::Good, "pick|picks", "the lock.")
        }
        GameEvent::LockPickAttempted { actor, .. } => {
            format_line(actor, LogTone::Warning, "fail|fails", "to pick the lock. Only a key will do now.")
        }
        GameEvent::Activated { actor, activation } => {
            let (name, _) = activation.get_name_and_appearance(content);
            match activation {
                Activation::Ability(_) if actor.faction == Faction::Enemy => {
                    format_line(actor, LogTone::Warning, "uses", &format!("{name}."))
                }
                Activation::Ability(_) => format_line(actor, LogTone::Heading, "use|uses", &format!("{name}.")),
                Activation::Use(item) if content[item].drink.is_some() => {
                    format_line(actor, LogTone::Plain, "drink|drinks", &format!("the {name}."))
                }
                Activation::Use(_) => format_line(actor, LogTone::Plain, "read|reads", &format!("the {name}.")),
                Activation::Throw(_) => format_line(actor, LogTone::Plain, "throw|throws", &format!("the {name}.")),
            }
        }
        GameEvent::Telegraphed { actor, ability } => {
            let advice = if content[ability].script.is_harmful(content) {
                "Leave the marked tiles."
            } else {
                "Stun it, push it or finish it."
            };
            format_line(actor, LogTone::Bad, "winds", &format!("up {}! {advice}", content[ability].name))
        }
        GameEvent::ProjectileFired { .. } | GameEvent::AreaEffectShown { .. } => None,
        GameEvent::Message(ref text) => Some(LogTone::Treasure.create_line(&**text)),
        GameEvent::Barked { actor, trigger, turn } => {
            if !actor.is_visible {
                return None;
            }
            let text = content[actor.definition_id].personality.get_bark(trigger, turn)?;
            Some(LogTone::Heading.create_line(format!("{}: “{text}”", capitalize(&formatter.format_name(actor)))))
        }
        GameEvent::Wavered { actor } => format_line(actor, LogTone::Heading, "wavers", "and backs off."),
        GameEvent::Fled { actor } => format_line(actor, LogTone::Heading, "turns", "and runs."),
        GameEvent::Rallied { actor } => format_line(actor, LogTone::Warning, "rallies", "."),
        GameEvent::Joined { actor } => format_line(actor, LogTone::Treasure, "joins", "you."),
        GameEvent::OrderGiven { actor, order } => {
            let action_text = match order {
                Order::Follow => "follow you.",
                Order::Hold => "hold there.",
                Order::Attack(_) => "attack.",
                Order::Fetch(_) => "fetch it.",
                Order::Retreat => "keep out of it.",
            };
            format_line(ActorSnapshot { is_visible: true, ..actor }, LogTone::Plain, "will", action_text)
        }
        GameEvent::ItemTransferred { actor, recipient, stack } => format_line(
            actor,
            LogTone::Plain,
            "hand|hands",
            &format!("{} the {}.", formatter.format_name(recipient), format_stack_name(content, stack)),
        ),
        GameEvent::Downed { actor, is_repeat } => {
            let description = if is_repeat { "down again, and will not rise while a foe is near!" } else { "down!" };
            format_line(ActorSnapshot { is_visible: true, ..actor }, LogTone::Bad, "is", description)
        }
        GameEvent::Revived { actor, helper: Some(helper) } => {
            format_line(helper, LogTone::Good, "help|helps", &format!("{} up.", formatter.format_name(actor)))
        }
        GameEvent::Revived { actor, .. } => format_line(actor, LogTone::Good, "struggles", "up."),
        GameEvent::Died { actor, xp, cause: cause @ (DamageCause::Flight | DamageCause::Surrender) } => {
            let description =
                if cause == DamageCause::Flight { "flees for good" } else { "surrenders, drops everything and goes" };
            let reward = if xp > 0 { format!("(+{xp} experience).") } else { ".".into() };
            format_line(ActorSnapshot { is_visible: true, ..actor }, LogTone::Good, description, &reward)
        }
        GameEvent::Died { actor, cause: DamageCause::Departure, .. } => {
            format_line(actor, LogTone::Muted, "leaves", ".")
        }
        GameEvent::Died { actor, .. }
            if actor.faction == Faction::Ally && content[actor.definition_id].personality.companion =>
        {
            format_line(ActorSnapshot { is_visible: true, ..actor }, LogTone::Bad, "is", "dead.")
        }
        GameEvent::KnockbackResisted { actor } => format_line(actor, LogTone::Muted, "are|is", "too heavy to push."),
        GameEvent::Pushed { actor } => format_line(actor, get_damage_tone(actor), "are|is", "thrown back."),
        GameEvent::Fell { actor } => format_line(actor, LogTone::Warning, "fall|falls", "into the depths!"),
        GameEvent::Teleported { actor } => format_line(actor, LogTone::Warning, "are|is", "whisked away."),
        GameEvent::Stumbled { actor } => format_line(actor, LogTone::Warning, "stagger|staggers", "."),
        GameEvent::Struggled { actor, effect } => {
            format_line(actor, LogTone::Muted, "struggle|struggles", &format!("against the {}.", content[effect].name))
        }
        GameEvent::Immune { actor, effect } => {
            format_line(actor, LogTone::Muted, "are|is", &format!("immune to {}.", content[effect].name))
        }
        GameEvent::TrapTriggered { actor, trap } => {
            format_line(actor, LogTone::Warning, "set|sets", &format!("off the {}!", content[trap].name))
        }
        GameEvent::TrapFound { trap, xp, .. } => {
            Some(LogTone::Good.create_line(format!("You find the {} (+{xp} experience).", content[trap].name)))
        }
        GameEvent::AbilityLearned { actor, ability } => {
            format_line(actor, LogTone::Treasure, "learn|learns", &format!("{}.", content[ability].name))
        }
        GameEvent::SkillLearned { actor, skill } => {
            format_line(actor, LogTone::Treasure, "learn|learns", &format!("{}.", content[skill].name))
        }
        GameEvent::SkillIncreased { skill, level } => {
            Some(LogTone::Good.create_line(format!("Your {} skill rises to {level}%.", content[skill].name)))
        }
        GameEvent::Damaged { actor, amount, cause: DamageCause::Creature(definition_id) } => format_line(
            actor,
            get_damage_tone(actor),
            "take|takes",
            &format!("{amount} from {}.", format_definite_name(&content[definition_id])),
        ),
        GameEvent::Damaged { actor, amount, cause: DamageCause::DebugCommand | DamageCause::StoryEvent } => {
            format_line(actor, get_damage_tone(actor), "take|takes", &format!("{amount} damage."))
        }
        GameEvent::Damaged { actor, amount, cause } => format_line(
            actor,
            get_damage_tone(actor),
            "take|takes",
            &format!("{amount} from {}.", get_cause_name(content, cause)),
        ),
        GameEvent::DeathPrevented { actor } => format_line(actor, LogTone::Warning, "cling|clings", "to life!"),
        GameEvent::Restored { actor, hp, mana } => {
            let gains = [(hp, "health"), (mana, "mana")].into_iter().filter(|&(amount, _)| amount > 0);
            let gains: Vec<_> = gains.map(|(amount, label)| format!("{amount} {label}")).collect();
            format_line(actor, LogTone::Good, "recover|recovers", &(gains.join(" and ") + "."))
        }
        GameEvent::Died { actor, .. } if actor.faction == Faction::Hero => format_line(actor, LogTone::Bad, "die", "."),
        GameEvent::Died { actor, cause: DamageCause::Dismissal, .. } => {
            format_line(actor, LogTone::Muted, "fades", "away.")
        }
        GameEvent::Died { actor, xp: 0, .. } => format_line(actor, LogTone::Good, "dies", "."),
        GameEvent::Died { actor, xp, .. } => format_line(actor, LogTone::Good, "dies", &format!("(+{xp} experience).")),
        GameEvent::Alerted { actor } | GameEvent::TargetLost { actor } if actor.faction != Faction::Enemy => None,
        GameEvent::Alerted { actor } => format_line(actor, LogTone::Warning, "notices", "you!"),
        GameEvent::TargetLost { actor } => format_line(actor, LogTone::Muted, "loses", "your trail."),
        GameEvent::EffectStarted { actor, effect } if content[effect].is_harmful() => {
            format_line(actor, get_damage_tone(actor), "suffer|suffers", &format!("{}.", content[effect].name))
        }
        GameEvent::EffectStarted { actor, effect } => format_line(
            actor,
            if actor.faction == Faction::Enemy { LogTone::Warning } else { LogTone::Good },
            "gain|gains",
            &format!("{}.", content[effect].name),
        ),
        GameEvent::EffectEnded { actor, effect } => actor.is_visible.then(|| {
            LogTone::Muted.create_line(format!(
                "{} {} ends.",
                capitalize(&formatter.format_possessive(actor)),
                content[effect].name
            ))
        }),
        GameEvent::ItemGained { actor, stack } => {
            format_line(actor, LogTone::Treasure, "take|takes", &format!("the {}.", format_stack_name(content, stack)))
        }
        GameEvent::GoldGained { actor, amount } => {
            format_line(actor, LogTone::Treasure, "gather|gathers", &format!("{amount} gold."))
        }
        GameEvent::SteppedOnItem { stack, .. } => {
            Some(LogTone::Plain.create_line(format!("Here: {}.", format_stack_name(content, stack))))
        }
        GameEvent::ItemDropped { actor, item } => {
            format_line(actor, LogTone::Plain, "drop|drops", &format!("the {}.", content[item].name))
        }
        GameEvent::Equipped { actor, item } => {
            format_line(actor, LogTone::Plain, "equip|equips", &format!("the {}.", content[item].name))
        }
        GameEvent::Unequipped { actor, item } => {
            format_line(actor, LogTone::Muted, "remove|removes", &format!("the {}.", content[item].name))
        }
        GameEvent::LevelUp { actor, level } => {
            format_line(actor, LogTone::Treasure, "reach|reaches", &format!("level {level}!"))
        }
        GameEvent::PerkChosen { actor, perk } => {
            format_line(actor, LogTone::Good, "gain|gains", &format!("{}.", content[perk].name))
        }
        GameEvent::Spawned { actor } => format_line(actor, LogTone::Warning, "appears", "."),
        GameEvent::LevelEntered { level, is_first_visit } => {
            let description = if is_first_visit { content[level].description.as_str() } else { "" };
            Some(LogTone::Heading.create_line(format!("{}. {description}", content[level].name).trim_end()))
        }
        GameEvent::DialogueNodeEntered { speaker, ref text } => {
            Some(LogTone::Heading.create_line(story::format_speech(content, speaker, text)))
        }
        GameEvent::Replied(ref text) => Some(LogTone::Muted.create_line(format!("— {text}"))),
        GameEvent::SkillTested { skill, chance, passed } => {
            let (tone, verdict) = if passed { (LogTone::Good, "passed") } else { (LogTone::Bad, "failed") };
            Some(tone.create_line(format!("{} at {chance}%: {verdict}.", capitalize(&content[skill].name))))
        }
        GameEvent::TransactionCompleted { transaction, count, gold } => {
            let label = format_stack_name(content, ItemStack { item: transaction.get_item(), count });
            Some(LogTone::Treasure.create_line(match transaction {
                Transaction::Buy(_) => format!("You buy the {label} for {gold} gold."),
                Transaction::Sell(_) => format!("You sell the {label} for {gold} gold."),
                Transaction::Deposit(_) => format!("You put the {label} in the chest."),
                Transaction::Withdraw(_) => format!("You take the {label} from the chest."),
            }))
        }
        GameEvent::ItemApplied { item, tile } => Some(
            LogTone::Plain.create_line(format!("You use the {} on the {}.", content[item].name, content[tile].name)),
        ),
        GameEvent::ExperienceAwarded { xp } => Some(LogTone::Good.create_line(format!("You gain {xp} experience."))),
        GameEvent::TurnedHostile { actor } => format_line(actor, LogTone::Bad, "turns", "on you!"),
        GameEvent::QuestProgressed { quest, stage } => {
            Some(story::format_quest(&content[quest], &content[quest].stages[stage]))
        }
        GameEvent::Rescued { gold } => Some(
            LogTone::Warning.create_line(format!("Someone carries you home, and keeps {gold} gold for the trouble.")),
        ),
        GameEvent::Won => Some(LogTone::Treasure.create_line("You win!")),
    }
}
