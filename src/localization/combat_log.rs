//! Roll breakdowns of resolved attacks, and the damage recap shown on death.

use std::collections::VecDeque;

use bevy::prelude::Resource;

use super::{format_event, format_percent};
use crate::{
    content::Tables,
    simulation::{
        Faction, GameEvent,
        combat::{AttackRolls, HitResult},
    },
};

const MAX_ENTRIES: usize = 4;

/// The hit chance and damage calculation of `event`; `None` unless it is [`GameEvent::Attacked`].
pub fn format_attack_rolls(event: &GameEvent) -> Option<String> {
    let GameEvent::Attacked { hit_result, rolls, .. } = *event else { return None };
    let AttackRolls { hit_chance, dice, roll, power, raw_damage, absorbed } = rolls;
    let odds = format!("{} to hit", format_percent(f64::from(hit_chance) / 10_000.0));
    let (damage, critical_suffix) = match hit_result {
        HitResult::Miss => return Some(odds),
        HitResult::Absorbed { .. } => (0, ""),
        HitResult::Hit { damage, critical } => (damage, if critical { " twice" } else { "" }),
    };
    let scaling_text = if raw_damage == roll + power { String::new() } else { format!(", scaled to {raw_damage},") };
    Some(format!(
        "{odds}; {dice}{critical_suffix} rolled {roll} + {power} power{scaling_text} − {absorbed} absorbed = {damage}"
    ))
}

/// The hero's last `MAX_ENTRIES` damage events, oldest first: the log text and, for an attack, the roll breakdown.
#[derive(Resource, Default)]
pub struct DamageRecap(pub VecDeque<(String, Option<String>)>);

impl DamageRecap {
    pub fn record_event(&mut self, content: &Tables, event: &GameEvent) {
        let (GameEvent::Attacked { target: actor, hit_result: HitResult::Hit { .. }, .. }
        | GameEvent::Damaged { actor, .. }) = *event
        else {
            return;
        };
        if actor.faction == Faction::Hero
            && let Some(line) = format_event(content, event)
        {
            self.0.push_back((line.text, format_attack_rolls(event)));
            self.0.drain(..self.0.len().saturating_sub(MAX_ENTRIES));
        }
    }
}
