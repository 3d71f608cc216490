//! Transient effects: floating text, projectiles and death fade-outs.

use bevy::prelude::*;

use super::{
    camera::CameraFocus,
    geometry::{RenderLayer, TILE_SIZE, get_tile_center},
    projectile_delay::Projectile,
};
use crate::{
    client::{
        atlas::Atlas,
        batched_sprite::BatchedSprite,
        frame_pacing::{FramePacing, get_delta_seconds},
        game_events::FrameEvents,
        schedule::ClientSystems,
        theme::{self, FontFace, Fonts},
    },
    content::Content,
    localization::LogTone,
    persistence::Settings,
    simulation::{ActorSnapshot, DamageCause, Faction, GameEvent, combat::HitResult},
};

const FLOATING_TEXT_SECONDS: f32 = 0.8;
const PROJECTILE_SECONDS_PER_TILE: f32 = 0.035;
const BURST_SECONDS: f32 = 0.3;
const DEATH_SECONDS: f32 = 0.35;
/// Limits spawning, because a fast replay or a console travel command can emit hundreds of events in one frame.
const MAX_EVENTS_PER_FRAME: usize = 120;

/// Moves linearly from `start` to `end`, fades out, and despawns after `lifetime` seconds.
#[derive(Component)]
struct VisualEffect {
    start: Vec2,
    end: Vec2,
    age: f32,
    lifetime: f32,
}

impl VisualEffect {
    /// Creates an effect that is invisible for the first `delay` seconds.
    fn with_transform(start: Vec2, end: Vec2, lifetime: f32, delay: f32) -> (Self, Transform) {
        (Self { start, end, age: -delay, lifetime }, RenderLayer::VisualEffects.create_transform(start))
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (spawn_visual_effects.in_set(ClientSystems::Draw), animate_visual_effects.in_set(ClientSystems::Animate)),
    );
}

fn get_floating_text(event: &GameEvent) -> Option<(ActorSnapshot, String, LogTone)> {
    let get_damage_tone =
        |actor: ActorSnapshot| if actor.faction == Faction::Hero { LogTone::Bad } else { LogTone::Plain };
    Some(match *event {
        GameEvent::Attacked { target, hit_result, .. } => match hit_result {
            HitResult::Miss => (target, "miss".into(), LogTone::Plain),
            HitResult::Absorbed { .. } => (target, "held".into(), LogTone::Heading),
            HitResult::Hit { damage, critical: false } => (target, damage.to_string(), get_damage_tone(target)),
            HitResult::Hit { damage, critical: true } => (target, format!("{damage}!"), LogTone::Warning),
        },
        GameEvent::Damaged { actor, amount, .. } => (actor, amount.to_string(), get_damage_tone(actor)),
        GameEvent::Restored { actor, hp: 0, mana } => (actor, format!("+{mana}"), LogTone::Heading),
        GameEvent::Restored { actor, hp, .. } => (actor, format!("+{hp}"), LogTone::Good),
        GameEvent::Alerted { actor } => (actor, "!".into(), LogTone::Warning),
        GameEvent::Wavered { actor } => (actor, "wavers".into(), LogTone::Heading),
        GameEvent::Fled { actor } => (actor, "flees".into(), LogTone::Heading),
        GameEvent::Rallied { actor } => (actor, "rallies".into(), LogTone::Warning),
        GameEvent::Downed { actor, .. } => (actor, "down".into(), LogTone::Bad),
        GameEvent::Died { actor, cause: DamageCause::Surrender, .. } => (actor, "surrenders".into(), LogTone::Good),
        GameEvent::GoldGained { actor, amount } => (actor, format!("+{amount} gold"), LogTone::Treasure),
        GameEvent::TurnedHostile { actor } => (actor, "!".into(), LogTone::Bad),
        GameEvent::LevelUp { actor, .. } => (actor, "level up".into(), LogTone::Treasure),
        _ => return None,
    })
}

fn spawn_visual_effects(
    events: Res<FrameEvents>,
    (content, atlas, fonts, settings): (Res<Content>, Res<Atlas>, Res<Fonts>, Res<Settings>),
    projection: Single<&Projection, With<CameraFocus>>,
    old_labels: Query<Entity, (With<VisualEffect>, With<Text2d>)>,
    mut commands: Commands,
) {
    let Projection::Orthographic(OrthographicProjection { scale, .. }) = **projection else { return };
    let level_events =
        events.0.rsplit(|event| matches!(event, GameEvent::LevelEntered { .. })).next().unwrap_or_default();
    // Despawn the previous action's labels, which would overlap the new ones under rapid input.
    if level_events.iter().any(|event| get_floating_text(event).is_some()) {
        for entity in &old_labels {
            commands.entity(entity).despawn();
        }
    }
    // `delay` postpones the effects that follow a projectile until its impact.
    let (mut labeled_actors, mut delay) = (Vec::new(), 0.0);
    for event in &level_events[level_events.len().saturating_sub(MAX_EVENTS_PER_FRAME)..] {
        if let Some((actor, text, tone)) = get_floating_text(event).filter(|(actor, ..)| actor.is_visible) {
            let label_count = labeled_actors.iter().filter(|&&id| id == actor.id).count() as f32;
            labeled_actors.push(actor.id);
            let from = get_tile_center(actor.position) + Vec2::new(0.0, 8.0 + label_count * 7.5);
            let (effect, transform) = VisualEffect::with_transform(
                from,
                from + Vec2::Y * if settings.reduced_motion { 0.0 } else { 9.0 },
                FLOATING_TEXT_SECONDS,
                delay,
            );
            // Rasterize the text at its on-screen size, so that zooming does not blur it.
            let font = fonts.get(FontFace::Title, (6.0 / scale).round());

            commands.spawn((
                effect,
                transform.with_scale(Vec3::splat(scale)),
                Text2d(text),
                font,
                TextColor(theme::apply_palette(theme::get_text_color(tone), &settings)),
                TextBackgroundColor(theme::TRANSLUCENT_PANEL),
            ));
        }
        match *event {
            _ if settings.reduced_motion => {}
            GameEvent::ProjectileFired { from, to, sprite, is_beam: beam } => {
                let (start, end, projectile_sprite) =
                    (get_tile_center(from), get_tile_center(to), atlas.create_sprite(Atlas::get_key_by_index(sprite)));
                let rotation = Quat::from_rotation_z((end - start).to_angle());
                let tile_count = (start.distance(end) / TILE_SIZE).round();
                delay = if beam { 0.0 } else { tile_count * PROJECTILE_SECONDS_PER_TILE + 0.04 };
                let segments = (1..=tile_count as i32).map(|index| start.lerp(end, index as f32 / tile_count));
                let trajectories = if beam {
                    segments.map(|position| (position, position, BURST_SECONDS)).collect()
                } else {
                    vec![(start, end, delay)]
                };
                for (from, to, lifetime) in trajectories {
                    let (effect, transform) = VisualEffect::with_transform(from, to, lifetime, 0.0);
                    commands
                        .spawn((effect, transform.with_rotation(rotation), projectile_sprite.clone()))
                        .insert_if(Projectile, || !beam);
                }
            }
            GameEvent::AreaEffectShown { position, sprite } => {
                commands.spawn((
                    VisualEffect::with_transform(
                        get_tile_center(position),
                        get_tile_center(position),
                        BURST_SECONDS,
                        delay,
                    ),
                    atlas.create_sprite(Atlas::get_key_by_index(sprite)),
                ));
            }
            GameEvent::Died { actor, .. } if actor.is_visible && actor.faction != Faction::Hero => {
                let position = get_tile_center(actor.position);
                let corpse_sprite =
                    atlas.create_sprite(atlas.get_appearance_key(&content[actor.definition_id].appearance));
                commands.spawn((
                    VisualEffect::with_transform(position, position - Vec2::Y * 3.0, DEATH_SECONDS + delay, 0.0),
                    corpse_sprite,
                ));
            }
            _ => {}
        }
    }
}

type FadeOut<'a> = AnyOf<(&'a mut BatchedSprite, (&'a mut TextColor, &'a mut TextBackgroundColor))>;

fn animate_visual_effects(
    time: Res<Time>,
    mut effects: Query<(Entity, &mut VisualEffect, &mut Transform, FadeOut)>,
    mut commands: Commands,
    mut pacing: ResMut<FramePacing>,
) {
    for (entity, mut effect, mut transform, (sprite, text_colors)) in &mut effects {
        pacing.request_redraw();
        effect.age += get_delta_seconds(&time);
        let progress = effect.age / effect.lifetime;
        if progress >= 1.0 {
            commands.entity(entity).despawn();
            continue;
        }
        transform.translation = effect.start.lerp(effect.end, progress).extend(transform.translation.z);
        let alpha = if progress < 0.0 { 0.0 } else { (2.5 * (1.0 - progress)).min(1.0) };
        if let Some(mut sprite) = sprite {
            sprite.color.set_alpha(alpha);
        }
        if let Some((mut text_color, mut background_color)) = text_colors {
            text_color.0.set_alpha(alpha);
            background_color.0.set_alpha(alpha * theme::TRANSLUCENT_PANEL.alpha());
        }
    }
}
