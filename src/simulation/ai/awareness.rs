//! Sleep, noise and stealth: how a creature becomes aware of its enemies.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    content::{Content, Id, PerceptionRules, Skill, Tables},
    grid::{Direction, DistanceMap, GridPosition, has_clear_line, roll_chance},
    simulation::{
        AbilityState, AiGoal, AiState, AlarmRaised, AttackResolved, AwarenessResetRequested, CreatureTurnEnded,
        DamageCause, Damaged, Faction, FactionIndex, GameEvent, GameEventWriter, GameState, GameplayRng, Identity,
        LazyParams, Level, NextActionTick, NoiseMade, Player, Position, Simulate, SimulationSystems, SkillTests,
        TurnQueue,
    },
};

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            wake_damaged_sleepers.in_set(SimulationSystems::DamageAwareness),
            (raise_alarms, spread_noise, clear_awareness, roll_wake_checks)
                .chain()
                .in_set(SimulationSystems::Awareness),
        ),
    );
}

/// Makes creatures hunt, and returns sleepers to the turn queue.
#[derive(SystemParam)]
pub struct AwarenessWriter<'w, 's> {
    content: Res<'w, Content>,
    state: Res<'w, GameState>,
    turn_queue: ResMut<'w, TurnQueue>,
    pub(in crate::simulation) creatures: Query<'w, 's, (&'static mut AiState, &'static mut NextActionTick)>,
}

impl AwarenessWriter<'_, '_> {
    /// Sends `entity` toward `target`, unless it is busy or out of the fight. A sleeper can act after `delay` ticks.
    pub fn start_hunting(&mut self, entity: Entity, identity: &Identity, target: GridPosition, delay: u64) -> Result {
        let (mut ai, mut next_action_tick) = self.creatures.get_mut(entity)?;
        if ai.is_asleep() {
            next_action_tick.0 = self.state.tick + delay;
            self.turn_queue.push(next_action_tick.0, identity, entity);
        }
        if !matches!(
            ai.goal,
            AiGoal::Routine | AiGoal::Downed | AiGoal::AwaitRecruitment | AiGoal::Defend | AiGoal::Flee { .. }
        ) {
            ai.set_hunt_goal(target, self.state.tick, &self.content.rules.perception);
        }
        Ok(())
    }

    fn get_ai(&self, entity: Entity) -> Result<&AiState> {
        Ok(self.creatures.get(entity)?.0)
    }

    /// Like [`Self::start_hunting`], and logs it if `entity` was unaware. A sleeper that `is_startled` loses an action.
    fn alert_creature(
        &mut self,
        entity: Entity,
        identity: &Identity,
        target: GridPosition,
        is_startled: bool,
        events: &mut GameEventWriter,
    ) -> Result {
        if !self.get_ai(entity)?.is_aware() {
            events.write_for(entity, |actor| GameEvent::Alerted { actor });
        }
        let delay = if is_startled { self.content.rules.costs.wait as u64 } else { 0 };
        self.start_hunting(entity, identity, target, delay)
    }
}

/// Returns the stealth skill, and the bonus for the cover on `position`.
pub(super) fn get_stealth_test(content: &Tables, level: &Level, position: GridPosition) -> (Id<Skill>, i32) {
    (content.rules.skills.stealth, level.get_cover_bonus(content, position))
}

/// Damage from an attacker wakes its victim through the alarm instead.
fn wake_damaged_sleepers(
    mut damaged: MessageReader<Damaged>,
    mut sleepers: LazyParams<((Query<(&'static Identity, &'static Position)>, AwarenessWriter),)>,
) -> Result {
    for &Damaged { entity, source, .. } in damaged.read() {
        if source.attacker.is_some() || source.cause == DamageCause::DebugCommand {
            continue;
        }
        let (creatures, mut awareness) = sleepers.p0();
        if awareness.get_ai(entity)?.is_asleep() {
            let (identity, position) = creatures.get(entity)?;
            awareness.start_hunting(entity, identity, position.0, 0)?;
        }
    }
    Ok(())
}

/// Alerts the target of an attack, and every unaware enemy that can see either party from within `alarm_radius`.
/// Farther away, the noise may alert those that no solid tile shields.
///
/// The attacks of a script raise their alarms at its end, so that they all find their targets as the preview did.
fn raise_alarms(
    mut attacks: MessageReader<AttackResolved>,
    mut alarms: MessageReader<AlarmRaised>,
    factions: Res<FactionIndex>,
    creatures: Query<(&Identity, &Position)>,
    mut awareness: AwarenessWriter,
    mut surroundings: LazyParams<((Res<Content>, Res<Level>, ResMut<GameplayRng>, GameEventWriter),)>,
) -> Result {
    let basic_attacks = attacks.read().filter(|attack| attack.is_basic).map(|attack| (attack.attacker, attack.target));
    for (attacker, victim) in basic_attacks.chain(alarms.read().map(|alarm| (alarm.attacker, alarm.target))) {
        let (&Identity { faction, .. }, &Position(origin)) = creatures.get(attacker)?;
        let (victim_identity, &Position(target)) = creatures.get(victim)?;
        let mut listeners = Vec::new();
        for &(_, enemy) in factions.get_enemies(faction) {
            let (mut ai, _) = awareness.creatures.get_mut(enemy)?;
            if !ai.is_aware() {
                listeners.push(enemy);
            } else if enemy == victim && matches!(ai.goal, AiGoal::Hunt { .. }) {
                ai.set_hunt_goal(origin, awareness.state.tick, &awareness.content.rules.perception);
            }
        }
        // A confused or berserk creature may have attacked its own ally.
        if !victim_identity.faction.is_hostile_to(faction)
            && !awareness.get_ai(victim)?.is_aware()
            && factions.find_entity(victim_identity.id).is_some()
        {
            listeners.push(victim);
        }
        if listeners.is_empty() {
            continue;
        }

        let (content, level, mut rng, mut events) = surroundings.p0();
        let PerceptionRules { alarm_radius, noise_radius, noise_chance, .. } = content.rules.perception;
        let carries_noise = |position: GridPosition| {
            position.chebyshev_distance(target) <= noise_radius && !level.is_solid(&content, position)
        };
        let mut noise_distances = None;
        for listener in listeners {
            let (identity, &Position(position)) = creatures.get(listener)?;
            let can_witness = |other: GridPosition| {
                position.chebyshev_distance(other) <= alarm_radius
                    && has_clear_line(position, other, |between| level.is_opaque(&content, between))
            };
            if can_witness(target) || can_witness(origin) {
                awareness.alert_creature(listener, identity, origin, false, &mut events)?;
            } else if carries_noise(position)
                && noise_distances
                    .get_or_insert_with(|| DistanceMap::new(level.tiles.size(), target))
                    .compute_distance(position, carries_noise)
                    .is_some_and(|steps| steps <= noise_radius)
                && roll_chance(&mut rng.0, noise_chance)
            {
                awareness.alert_creature(listener, identity, target, true, &mut events)?;
            }
        }
    }
    Ok(())
}

fn spread_noise(
    mut noises: MessageReader<NoiseMade>,
    factions: Res<FactionIndex>,
    creatures: Query<(&Identity, &Position)>,
    mut awareness: AwarenessWriter,
    mut events: GameEventWriter,
) -> Result {
    for &NoiseMade { origin, radius } in noises.read() {
        for &(_, enemy) in factions.get_enemies(Faction::Hero) {
            let (identity, position) = creatures.get(enemy)?;
            if position.0.chebyshev_distance(origin) <= radius {
                awareness.alert_creature(enemy, identity, origin, true, &mut events)?;
            }
        }
    }
    Ok(())
}

fn clear_awareness(
    mut requests: MessageReader<AwarenessResetRequested>,
    mut creatures: Query<(&Identity, &mut AiState, &mut AbilityState)>,
    mut events: GameEventWriter,
) -> Result {
    for &AwarenessResetRequested { entity } in requests.read() {
        let (identity, mut ai, mut ability_state) = creatures.get_mut(entity)?;
        if identity.original_faction == Faction::Enemy && identity.faction == Faction::Enemy && ai.is_aware() {
            ai.goal = AiGoal::Wander { heading: Direction::North };
            ability_state.telegraph = None;
            events.write_for(entity, |actor| GameEvent::TargetLost { actor });
        }
    }
    Ok(())
}

/// A sleeper in the hero's field of view may wake. Other sleepers are in no queue, and cost no time.
fn roll_wake_checks(
    mut turn_ends: MessageReader<CreatureTurnEnded>,
    mut params: LazyParams<((
        Res<Content>,
        Res<Level>,
        Single<(Entity, &'static Position), With<Player>>,
        Query<&'static Identity>,
        AwarenessWriter,
        SkillTests,
        ResMut<GameplayRng>,
        GameEventWriter,
    ),)>,
) -> Result {
    for &CreatureTurnEnded { entity, .. } in turn_ends.read().filter(|turn_end| turn_end.may_wake) {
        let (content, level, player, identities, mut awareness, mut skill_tests, mut rng, mut events) = params.p0();
        let (hero, &Position(origin)) = *player;
        if awareness.get_ai(entity)?.is_asleep() && roll_chance(&mut rng.0, content.rules.perception.wake_chance) {
            let test = get_stealth_test(&content, &level, origin);
            if !skill_tests.roll(hero, test, Some(entity), &mut rng.0, &mut events)? {
                awareness.alert_creature(entity, identities.get(entity)?, origin, true, &mut events)?;
            }
        }
    }
    Ok(())
}
