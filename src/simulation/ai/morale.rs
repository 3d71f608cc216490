//! Morale changes from combat: exchanges, grief, threats and bribes.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{BarkTrigger, Content, Rules, Stat},
    grid::has_clear_line,
    simulation::{
        Actor, AiState, AttackResolved, BarkRequested, DerivedStats, Died, Faction, FactionIndex, GameState, HitResult,
        Identity, InfluenceRequested, LazyParams, Level, Position, Simulate, SimulationSystems, TICKS_PER_TURN,
    },
};

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Morale {
    /// The number of ally deaths witnessed. Unlike the other fields, it persists after combat.
    pub grief: i32,
    pub exchanges_won: i32,
    pub exchanges_lost: i32,
    /// The nerve modifier accumulated from threats and bribes.
    #[serde(rename = "swayed")]
    pub influence: i32,
    #[serde(rename = "leader_dead")]
    pub is_leader_dead: bool,
    /// Whether an ally has revived the creature in the current fight.
    #[serde(default)]
    #[serde(rename = "helped_up")]
    pub was_revived: bool,
    /// The tick at which combat ends for the creature, unless further activity extends it.
    #[serde(rename = "calm_at")]
    pub combat_end_tick: u64,
}

impl Morale {
    pub const MAX_GRIEF: i32 = 100;

    /// Keeps the creature in combat for `calm_turns` more turns.
    pub fn extend_combat(&mut self, state: &GameState, rules: &Rules) {
        self.combat_end_tick = state.tick + rules.morale.calm_turns as u64 * TICKS_PER_TURN;
    }
}

impl Actor<'_> {
    #[inline]
    pub fn has_morale(&self) -> bool {
        !self.get_definition().personality.mindless
    }

    /// Whether the actor responds to verbal threats and bribes, and can surrender.
    pub fn can_speak(&self) -> bool {
        self.has_morale() && self.stats.get(Stat::Intellect) >= self.stats.content.rules.morale.speech_intellect
    }

    /// Whether the actor kills downed creatures.
    pub fn is_ruthless(&self) -> bool {
        let rules = &self.stats.content.rules.morale;
        self.has_morale()
            && self.stats.get(Stat::Courage) > rules.finisher_courage
            && self.stats.get_raw(Stat::Strength) > rules.finisher_strength
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            (record_exchanges, apply_influence).chain().in_set(SimulationSystems::Morale),
            apply_grief.in_set(SimulationSystems::Grief),
        ),
    );
}

/// A heavy hit between two creatures with a temperament changes the morale of both. The hero's never changes.
fn record_exchanges(
    mut attacks: MessageReader<AttackResolved>,
    mut creatures: LazyParams<(
        DerivedStats,
        (Res<Content>, Res<GameState>, Query<(&'static Identity, &'static mut Morale)>),
    )>,
) -> Result {
    for &AttackResolved { attacker, target, hit_result, .. } in attacks.read() {
        let HitResult::Hit { damage, .. } = hit_result else { continue };
        let stats = creatures.p0();
        let target_stats = stats.get_all(target);
        let threshold =
            i64::from(target_stats.get(Stat::MaxHp)) * i64::from(target_stats.content.rules.morale.heavy_blow);
        if i64::from(damage) * 100 < threshold
            || target_stats.definition.personality.mindless
            || stats.get_all(attacker).definition.personality.mindless
        {
            continue;
        }
        let (content, state, mut morales) = creatures.p1();
        for entity in [attacker, target] {
            let (identity, mut morale) = morales.get_mut(entity)?;
            if identity.faction != Faction::Hero {
                morale.extend_combat(&state, &content.rules);
                let count = if entity == attacker { &mut morale.exchanges_won } else { &mut morale.exchanges_lost };
                *count = content.rules.morale.exchange_cap.min(*count + 1);
            }
        }
    }
    Ok(())
}

/// Enemies grieve for a death that they see. The party grieves for its own members wherever they die.
fn apply_grief(
    mut deaths: MessageReader<Died>,
    content: Res<Content>,
    state: Res<GameState>,
    level: Res<Level>,
    factions: Res<FactionIndex>,
    mut creatures: Query<(&Identity, &Position, &AiState, &mut Morale)>,
    mut barks: MessageWriter<BarkRequested>,
) -> Result {
    for death in deaths.read() {
        let (&victim, &Position(death_position), ..) = creatures.get(death.entity)?;
        if !death.cause.is_death() || victim.summoner.is_some() {
            continue;
        }
        for &(_, entity) in factions.get_allies(victim.original_faction) {
            let (identity, &Position(position), ai, mut morale) = creatures.get_mut(entity)?;
            let personality = &content[identity.definition_id].personality;
            let sees_death = || {
                position.is_within_radius(content.rules.perception.sight, death_position)
                    && has_clear_line(position, death_position, |between| level.is_opaque(&content, between))
            };
            if !personality.mindless
                && !identity.original_faction.is_hostile_to(victim.original_faction)
                && !ai.is_asleep()
                && (victim.original_faction != Faction::Enemy || sees_death())
            {
                morale.extend_combat(&state, &content.rules);
                morale.grief = Morale::MAX_GRIEF.min(morale.grief + 1);
                morale.is_leader_dead |= personality.leaders.contains(&victim.definition_id);
                barks.write(BarkRequested { entity, trigger: BarkTrigger::Grief });
            }
        }
    }
    Ok(())
}

fn apply_influence(
    mut requests: MessageReader<InfluenceRequested>,
    content: Res<Content>,
    state: Res<GameState>,
    mut creatures: Query<(&Identity, &mut Morale)>,
) -> Result {
    let limit = content.rules.morale.most_sway;
    for &InfluenceRequested { entity, amount } in requests.read() {
        let (identity, mut morale) = creatures.get_mut(entity)?;
        if !content[identity.definition_id].personality.mindless {
            morale.extend_combat(&state, &content.rules);
            morale.influence = (morale.influence + amount).clamp(-limit, limit);
        }
    }
    Ok(())
}
