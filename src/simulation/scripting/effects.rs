//! Turns each step of a script into the request of its mechanic.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    content::{Content, Script, ScriptEffect, TargetFilter, TargetKind},
    grid::roll_chance,
    mapgen::SpawnTable,
    simulation::{
        AbilityRequested, Actor, Actors, AiGoal, AlarmRaised, AttackRequested, AwarenessResetRequested,
        CreatureEffectStep, CureRequested, DamageCause, DamageRequested, DamageSource, Faction, FactionIndex,
        FieldOfView, GameEvent, GameEventWriter, GameEvents, GameState, GameStatus, GameplayRng, GlobalEffectStep,
        GroundObject, GroundObjectKind, HealRequested, InfluenceRequested, ItemStack, KnockbackRequested, Level,
        MoveRequested, NoiseMade, ProvocationRequested, ScriptFinished, ScriptInvocation, ScriptRequested,
        ScriptStarted, Simulate, SimulationSystems, SkillRequested, SpatialIndex, SpawnReason, SpawnRequested,
        StatusEffectRequested, TeleportRequested, TerrainWriter, TileEffectStep,
        combat::{AttackModifiers, get_damage_scale, scale_damage},
    },
};

impl Script {
    /// Whether the script, run by `user`, affects `other` when `other` is in its area.
    pub fn can_affect(&self, user: &Actor, other: &Actor) -> bool {
        let excludes_user = self.beam || self.radius > 0 && self.target == TargetKind::Nothing;
        match self.target_filter {
            _ if other.id == user.id && excludes_user
                || user.never_attacks(other)
                || other.ai.goal == AiGoal::Downed =>
            {
                false
            }
            TargetFilter::All => true,
            TargetFilter::Enemies => other.faction.is_hostile_to(user.faction),
            TargetFilter::Allies => !other.faction.is_hostile_to(user.faction),
        }
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Simulate,
        (
            apply_script_start_effects,
            apply_creature_effects,
            displace_occupants,
            apply_tile_effects,
            apply_global_effects,
            raise_script_alarms,
        )
            .chain()
            .in_set(SimulationSystems::ScriptEffects),
    );
}

/// Shows the projectile and the area, provokes the neutral victims of the hero, and consumes a targeted corpse.
fn apply_script_start_effects(
    mut scripts: MessageReader<ScriptStarted>,
    content: Res<Content>,
    factions: Res<FactionIndex>,
    field_of_view: Res<FieldOfView>,
    mut level: ResMut<Level>,
    mut events: GameEventWriter,
    mut provocations: MessageWriter<ProvocationRequested>,
) {
    for ScriptStarted { execution } in scripts.read() {
        let ScriptInvocation { ref script, user, origin, target, projectile, .. } = execution.invocation;
        events.mark_dirty();
        if let Some(sprite) = projectile
            && origin != target
            && field_of_view.is_visible(origin)
            && field_of_view.is_visible(target)
        {
            events.write(GameEvent::ProjectileFired { from: origin, to: target, sprite, is_beam: script.beam });
        }
        if let Some(impact) = &script.impact {
            for &position in &execution.tiles {
                if field_of_view.is_visible(position) && !level.is_solid(&content, position) {
                    events.write(GameEvent::AreaEffectShown { position, sprite: impact.index });
                }
            }
        }
        if user.is_some()
            && user == factions.hero
            && !factions.get_allies(Faction::Neutral).is_empty()
            && script.is_harmful(&content)
        {
            provocations.write_batch(execution.victims.iter().map(|&entity| ProvocationRequested { entity }));
        }
        let is_target_corpse =
            |object: &GroundObject| object.position == target && matches!(object.kind, GroundObjectKind::Corpse(_));
        if script.target == TargetKind::Corpse
            && let Some(index) = level.objects.iter().rposition(is_target_corpse)
        {
            level.objects.remove(index);
        }
    }
}

/// Raises the alarms of a script that attacks, unless it makes its victims forget.
fn raise_script_alarms(mut scripts: MessageReader<ScriptFinished>, mut alarms: MessageWriter<AlarmRaised>) {
    for ScriptFinished { execution } in scripts.read() {
        let Some(attacker) = execution.invocation.user else { continue };
        let effects = &execution.invocation.script.effects;
        let is_attack = execution.enemy.is_some()
            || effects.iter().any(|effect| matches!(effect, ScriptEffect::Attack(..) | ScriptEffect::Damage(..)));
        if is_attack && !effects.iter().any(|effect| matches!(effect, ScriptEffect::Forget)) {
            let targets = execution.victims.iter().filter(|&&victim| victim != attacker);
            alarms.write_batch(targets.map(|&target| AlarmRaised { attacker, target }));
        }
    }
}

#[derive(SystemParam)]
struct CreatureRequests<'w> {
    damage: MessageWriter<'w, DamageRequested>,
    attacks: MessageWriter<'w, AttackRequested>,
    heals: MessageWriter<'w, HealRequested>,
    status_effects: MessageWriter<'w, StatusEffectRequested>,
    cures: MessageWriter<'w, CureRequested>,
    knockbacks: MessageWriter<'w, KnockbackRequested>,
    influences: MessageWriter<'w, InfluenceRequested>,
    teleports: MessageWriter<'w, TeleportRequested>,
    awareness: MessageWriter<'w, AwarenessResetRequested>,
    skills: MessageWriter<'w, SkillRequested>,
    abilities: MessageWriter<'w, AbilityRequested>,
}

fn apply_creature_effects(
    mut steps: MessageReader<CreatureEffectStep>,
    state: Res<GameState>,
    actors: Actors,
    mut rng: ResMut<GameplayRng>,
    mut requests: CreatureRequests,
) {
    for &CreatureEffectStep { ref step, victim: entity } in steps.read() {
        let victim = actors.get(entity);
        // Nothing affects a creature after a win, so that the first ending stands.
        if victim.get_health() == 0 || state.status == GameStatus::Won {
            continue;
        }
        let ScriptInvocation { ref script, cause, user, origin, target, potency, is_telegraphed, .. } =
            step.execution.invocation;
        match *step.get_effect() {
            ScriptEffect::Damage(dice, damage_type) => {
                let scale = damage_type.map_or(100, |damage_type| {
                    get_damage_scale(victim.stats.content, victim.get_definition(), damage_type)
                });
                let amount = scale_damage(dice.roll(&mut rng.0), potency, scale);
                let source = DamageSource { cause, attacker: user, is_telegraphed };
                requests.damage.write(DamageRequested { target: entity, amount, source, is_attack: false });
            }
            ScriptEffect::Attack(damage_percent, accuracy)
                if let Some(attacker) = user
                    && attacker != entity
                    && actors.get(attacker).get_health() > 0 =>
            {
                let modifiers = AttackModifiers { damage_percent, accuracy, is_telegraphed };
                requests.attacks.write(AttackRequested { attacker, target: entity, modifiers, is_basic: false });
            }
            ScriptEffect::Heal(dice) => {
                let hp = dice.roll(&mut rng.0) * potency / 100;
                requests.heals.write(HealRequested { entity, hp, mana: 0, is_silent: false });
            }
            ScriptEffect::Restore(hp_percent, mana_percent) => {
                requests.heals.write(HealRequested::from_percent(entity, &victim.stats, hp_percent, mana_percent));
            }
            ScriptEffect::Effect(effect, percent) if percent == 100 || roll_chance(&mut rng.0, percent) => {
                requests.status_effects.write(StatusEffectRequested { entity, effect, potency });
            }
            ScriptEffect::Cure(effect) => {
                requests.cures.write(CureRequested { entity, effect });
            }
            ScriptEffect::Push(distance) => {
                // An area pushes outward from its center, and pushes the creature at its center away from the user.
                let origin = if script.radius > 0 && victim.position != target { target } else { origin };
                requests.knockbacks.write(KnockbackRequested { entity, origin, distance, attacker: user });
            }
            ScriptEffect::ModifyNerve(points, is_verbal) if !is_verbal || victim.can_speak() => {
                requests.influences.write(InfluenceRequested { entity, amount: points * potency / 100 });
            }
            ScriptEffect::Teleport => {
                requests.teleports.write(TeleportRequested { entity });
            }
            ScriptEffect::Forget => {
                requests.awareness.write(AwarenessResetRequested { entity });
            }
            ScriptEffect::Teach(skill) => {
                requests.skills.write(SkillRequested { entity, skill });
            }
            ScriptEffect::Learn(ability) => {
                requests.abilities.write(AbilityRequested { entity, ability });
            }
            _ => {}
        }
    }
}

/// Moves a creature off a tile on which a story event is about to place a wall.
fn displace_occupants(
    mut steps: MessageReader<TileEffectStep>,
    content: Res<Content>,
    spatial_index: Res<SpatialIndex>,
    mut moves: MessageWriter<MoveRequested>,
) {
    for TileEffectStep { step, tile_range } in steps.read() {
        if let ScriptEffect::SetTile(Some(tile)) = *step.get_effect()
            && step.execution.invocation.cause == DamageCause::StoryEvent
            && !content[tile].is_open()
        {
            for &destination in &step.execution.tiles[tile_range.clone()] {
                if let Some(entity) = spatial_index.get_occupant(destination) {
                    moves.write(MoveRequested { entity, destination, is_approximate: true });
                }
            }
        }
    }
}

fn apply_tile_effects(mut steps: MessageReader<TileEffectStep>, mut terrain: TerrainWriter) {
    for TileEffectStep { step, tile_range } in steps.read() {
        let cause = step.execution.invocation.cause;
        for &position in &step.execution.tiles[tile_range.clone()] {
            match *step.get_effect() {
                // The damage of a status effect does not reach the terrain.
                ScriptEffect::Damage(_, Some(damage_type)) if !matches!(cause, DamageCause::Effect(_)) => {
                    terrain.trigger_reaction(position, damage_type);
                }
                ScriptEffect::SetTile(tile) => {
                    terrain.replace_tile(
                        position,
                        tile,
                        matches!(cause, DamageCause::Tile(_) | DamageCause::StoryEvent),
                    );
                }
                ScriptEffect::Cloud(cloud, strength) => terrain.spawn_cloud(position, cloud, strength),
                _ => {}
            }
        }
    }
}

#[derive(SystemParam)]
struct GlobalRequests<'w> {
    moves: MessageWriter<'w, MoveRequested>,
    spawns: MessageWriter<'w, SpawnRequested>,
    noises: MessageWriter<'w, NoiseMade>,
    scripts: MessageWriter<'w, ScriptRequested>,
}

fn apply_global_effects(
    mut steps: MessageReader<GlobalEffectStep>,
    content: Res<Content>,
    factions: Res<FactionIndex>,
    spatial_index: Res<SpatialIndex>,
    field_of_view: Res<FieldOfView>,
    actors: Actors,
    mut state: ResMut<GameState>,
    mut level: ResMut<Level>,
    mut rng: ResMut<GameplayRng>,
    mut events: ResMut<GameEvents>,
    mut requests: GlobalRequests,
) {
    for GlobalEffectStep { step } in steps.read() {
        let ScriptInvocation { cause, user, origin, target, potency, instance, .. } = step.execution.invocation;
        let user = user.map(|user| actors.get(user));
        let living_user = user.filter(|user| user.get_health() > 0).map(|user| user.entity);
        let drop_stack = |level: &mut Level, stack| {
            level.place_object(
                level.find_landing_tile(&content, origin, target),
                GroundObjectKind::Item(stack),
                &field_of_view,
            );
        };
        match *step.get_effect() {
            ScriptEffect::MoveToTarget
                if let Some(entity) = living_user
                    && spatial_index.is_vacant(&content, &level, target) =>
            {
                requests.moves.write(MoveRequested { entity, destination: target, is_approximate: false });
            }
            ScriptEffect::Summon(definition_id, count) => {
                let reason = SpawnReason::Summon(user.map(|user| user.entity));
                requests.spawns.write(SpawnRequested { definition_id, count, origin: target, reason });
            }
            ScriptEffect::Drop(_) | ScriptEffect::Treasure(_) if user.is_some_and(|user| user.summoner.is_some()) => {}
            ScriptEffect::Drop(item) => drop_stack(&mut level, ItemStack { item, count: 1 }),
            ScriptEffect::Treasure(count) => {
                let loot_table =
                    SpawnTable::new(&content.items, content[level.level_id].spawn_depth, |item| &item.spawn_rule);
                for item in (0..count).filter_map(|_| loot_table.sample(&mut rng.0)) {
                    drop_stack(&mut level, ItemStack { item, count: content[item].stack_size });
                }
            }
            ScriptEffect::Noise(radius) => {
                requests.noises.write(NoiseMade { origin: target, radius });
            }
            ScriptEffect::Say(ref text) if field_of_view.is_visible(target) => {
                events.push(GameEvent::Message(text.clone()))
            }
            ScriptEffect::SetFlag(ref flag, true) => {
                state.flags.insert(flag.clone());
            }
            ScriptEffect::SetFlag(ref flag, false) => {
                state.flags.remove(flag);
            }
            ScriptEffect::Cast(ability) => {
                let mut nested =
                    ScriptInvocation::new(content[ability].script.clone(), DamageCause::Ability(ability), target);
                if let Some(user) = user {
                    nested = nested.with_user(&user);
                }
                if nested.script.target == TargetKind::Nothing {
                    nested.target = nested.origin;
                }
                requests.scripts.write(nested.into_prepaid());
            }
            ScriptEffect::OnSelf(ref script) if let Some(subject) = living_user.or(instance.and(factions.hero)) => {
                let actor = actors.get(subject);
                let nested = ScriptInvocation::new(script.clone(), cause, actor.position).with_user(&actor);
                requests.scripts.write(ScriptInvocation { potency, instance, ..nested }.into_trigger(Some(subject)));
            }
            _ => {}
        }
    }
}
