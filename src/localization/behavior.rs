//! Text for AI states, morale assessments, combat forecasts, orders and order rejections.

use super::{capitalize, describe_object, format_definite_name, format_percent, get_stat_name};
use crate::{
    analysis::{CombatForecast, PlayerKnowledge, ReloadImpact},
    content::{BarkTrigger, ContentChange, ControlEffect, CreatureDefinition, Id, Tables},
    simulation::{
        Actor, AiGoal, Faction, GroundObjectKind, MoraleAssessment, MoraleFactor, Order, OrderRejection, Stance,
    },
};

/// The minimum magnitude of a morale factor that is listed as a reason.
const MIN_REASON_POINTS: i32 = 2;
const MAX_REASONS: usize = 3;

pub fn describe_behavior(actor: &Actor) -> &'static str {
    let has_control_effect = |control_effect| actor.find_control_effect(control_effect).is_some();
    match (actor.ai.goal, actor.ai.order) {
        (AiGoal::PlayerControlled, _) => "you",
        (AiGoal::Downed, _) => "down",
        (AiGoal::Routine, _) => "at peace",
        (AiGoal::AwaitRecruitment, _) => "waiting for you",
        _ if actor.ability_state.telegraph.is_some() => "winding up",
        _ if has_control_effect(ControlEffect::Controlled) => "controlled",
        _ if has_control_effect(ControlEffect::Bloodlust) => "in bloodlust",
        _ if has_control_effect(ControlEffect::Confused) => "confused",
        (AiGoal::Flee { .. }, _) => "fleeing",
        (AiGoal::Defend, _) => "backing off",
        (_, Some(Order::Hold)) => "holding",
        (_, Some(Order::Fetch(_))) => "fetching",
        (_, Some(Order::Retreat)) => "keeping back",
        (_, Some(Order::Attack(_))) => "fighting",
        (AiGoal::Hunt { .. }, _) if actor.faction == Faction::Ally => "fighting",
        (AiGoal::Hunt { .. }, _) => "hunting",
        (AiGoal::Sleep, _) => "asleep",
        (AiGoal::Wander { .. }, _) => "wandering",
        (AiGoal::Guard, _) => "on guard",
        (AiGoal::Follow, _) => "following",
    }
}

/// The name of the ability that `actor` has telegraphed, or else its behavior.
pub fn describe_intent(actor: &Actor) -> String {
    actor.ability_state.telegraph.map_or(describe_behavior(actor).into(), |telegraph| {
        format!("‼ {}", actor.stats.content[telegraph.ability].name)
    })
}

fn describe_morale_factor(factor: MoraleFactor, points: i32) -> String {
    let (positive_label, negative_label) = match factor {
        MoraleFactor::BaseNerve => ("anyone's nerve", "anyone's nerve"),
        MoraleFactor::FighterCount => ("has the numbers", "outnumbered"),
        MoraleFactor::GroupHealth => ("the stronger side", "the weaker side"),
        MoraleFactor::Weapons => ("better armed", "worse armed"),
        MoraleFactor::MissingHealth => ("unhurt", "wounded"),
        MoraleFactor::Leader => ("leader near", "leader dead"),
        MoraleFactor::Influence => ("heartened", "swayed by you"),
        MoraleFactor::Wavering => ("sure", "has hung back"),
        MoraleFactor::Temperament(stat) => {
            let is_low = (points < 0) != (stat == crate::content::Stat::Cowardice);
            return format!("{}{}", if is_low { "little " } else { "" }, get_stat_name(stat));
        }
    };
    if points < 0 { negative_label } else { positive_label }.into()
}

/// Formats the stance and its main reasons, e.g. `wavering: outnumbered, leader dead`.
pub fn summarize_morale(assessment: &MoraleAssessment) -> String {
    let stance = match assessment.stance {
        Stance::Fights => "will fight",
        Stance::Cornered => "cornered, so it will fight",
        Stance::Wavers => "wavering",
        Stance::Flees => "breaking",
        Stance::Surrenders => "ready to surrender",
        Stance::Overruled => return "not in its own mind, so it will fight".into(),
        Stance::Spent => return "too weak to fight".into(),
    };
    let sign = if assessment.nerve < 0 { -1 } else { 1 };
    let mut significant_terms: Vec<_> = assessment
        .factors
        .iter()
        .filter(|&&(factor, points)| factor != MoraleFactor::BaseNerve && points * sign >= MIN_REASON_POINTS)
        .collect();
    significant_terms.sort_by_key(|&&(_, points)| -points * sign);
    let reasons: Vec<_> = significant_terms
        .into_iter()
        .take(MAX_REASONS)
        .map(|&(factor, points)| describe_morale_factor(factor, points))
        .collect();
    if reasons.is_empty() { stance.into() } else { format!("{stance}: {}", reasons.join(", ")) }
}

/// The label and points of each nonzero factor. The points sum to `assessment.nerve`.
pub fn list_morale_terms(assessment: &MoraleAssessment) -> Vec<(String, i32)> {
    assessment
        .factors
        .iter()
        .filter(|(_, points)| *points != 0)
        .map(|&(factor, points)| (describe_morale_factor(factor, points), points))
        .collect()
}

pub fn describe_nerve_thresholds(content: &Tables) -> String {
    let rules = &content.rules.morale;
    format!(
        "Below 0 it wavers, and below {} it flees. Below {}, one who can speak and is badly hurt or swayed surrenders.",
        rules.flees_below, rules.surrenders_below
    )
}

pub fn format_forecast(forecast: CombatForecast) -> String {
    let cost = if forecast.win_chance > 0.0 {
        format!(", for about {:.0} health", forecast.health_cost)
    } else {
        String::new()
    };
    let win_percent = format_percent(forecast.win_chance.clamp(0.004, 0.996));
    format!("Estimate, toe to toe: {win_percent} to win{cost}")
}

/// One line for each of `changes`, followed by its entries in `impacts`.
pub fn describe_content_changes(changes: &[ContentChange], impacts: &[ReloadImpact]) -> Vec<String> {
    let mut lines: Vec<_> = changes.iter().map(|change| change.description.clone()).collect();
    for ReloadImpact { change_index, enemy_name, before, after } in impacts {
        let subject = enemy_name.as_ref().map_or("You".into(), |enemy_name| format!("Against the {enemy_name} you"));
        let (old_percent, new_percent) = (format_percent(before.win_chance), format_percent(after.win_chance));
        lines[*change_index] += &format!(
            ". {subject} win {old_percent} -> {new_percent}, and it costs {:.0} -> {:.0} health.",
            before.health_cost, after.health_cost
        );
    }
    lines
}

/// Formats `order` as an imperative, e.g. `Follow me`.
pub fn describe_order(knowledge: &PlayerKnowledge, order: Order) -> String {
    match order {
        Order::Follow => "Follow me".into(),
        Order::Hold => "Hold there".into(),
        Order::Retreat => "Keep out of it".into(),
        Order::Attack(id) => {
            let target = knowledge.visible_actors.iter().find(|other| other.id == id);
            format!("Attack {}", target.map_or("them".into(), |target| format_definite_name(target.get_definition())))
        }
        Order::Fetch(position) => {
            let top_item = knowledge
                .list_objects()
                .rfind(|object| object.position == position && matches!(object.kind, GroundObjectKind::Item(_)));
            format!(
                "Fetch the {}",
                top_item.map_or("thing".into(), |object| describe_object(knowledge.content, object.kind))
            )
        }
    }
}

pub(super) fn describe_order_rejection(
    content: &Tables,
    definition_id: Id<CreatureDefinition>,
    rejection: OrderRejection,
) -> String {
    let (row, rules) = (&content[definition_id], &content.rules.party);
    let reason = match rejection {
        OrderRejection::Downed => {
            return format!("{} is down. Walk into them to help them up.", capitalize(&format_definite_name(row)));
        }
        OrderRejection::ReviveBlocked => {
            return format!(
                "{} is down, and stays down while a foe is in sight.",
                capitalize(&format_definite_name(row))
            );
        }
        OrderRejection::Exhausted => "is too weak to fight".into(),
        OrderRejection::NeverAttacks(other) => format!("never strikes {}", format_definite_name(&content[other])),
        OrderRejection::Conscience => {
            "has too much conscience to strike a friend, or one who cannot strike back".into()
        }
        OrderRejection::Afraid => "has weighed that fight, and is afraid of it".into(),
        OrderRejection::Cowardice => {
            format!("will not stand still with foes about (cowardice {} or more)", rules.too_cowardly_to_hold)
        }
        OrderRejection::Pride => {
            format!("is too proud to fetch and carry (pride {} or more)", rules.too_proud_to_fetch)
        }
        OrderRejection::Anger => {
            format!("is too angry to leave a fight (anger {} or more)", rules.too_angry_to_retreat)
        }
        OrderRejection::Hazard => "will not walk into that".into(),
    };
    let quote =
        row.personality.get_bark(BarkTrigger::Refuse, reason.len() as u64).map_or_default(|line| format!(" “{line}”"));
    format!("{} {reason}.{quote}", capitalize(&format_definite_name(row)))
}
