//! Sprites of the visible creatures. Each sprite is an entity separate from the creature that it represents.

use std::collections::BTreeMap;

use bevy::{
    prelude::*,
    sprite::{Anchor, Text2dShadow},
};

use super::geometry::{RenderLayer, TILE_SIZE, get_tile_center, interpolate_toward};
use crate::{
    analysis::PlayerKnowledge,
    client::{
        atlas::{Atlas, AtlasKey},
        batched_sprite::BatchedSprite,
        frame_pacing::{FramePacing, get_delta_seconds},
        game_events::{FrameEvents, has_game_changed},
        schedule::ClientSystems,
        theme::{self, FontFace, Fonts},
    },
    localization::LogTone,
    persistence::Settings,
    simulation::{Actor, ActorId, AiGoal, Faction, GameEvent, GameReader, combat::HitResult},
};

const STEP_RATE: f32 = 22.0;
const HOP_HEIGHT: f32 = 2.0;
const LUNGE_DISTANCE: f32 = 7.0;
const FLASH_SECONDS: f32 = 0.22;
const MAX_EFFECT_ICONS: usize = 3;
const BOSS_SCALE: f32 = 5.0 / 3.0;
const HEALTH_BAR_SIZE: Vec2 = Vec2::new(14.0, 1.0);

#[derive(Component)]
struct CreatureSprite {
    id: ActorId,
    position: Vec2,
    target_position: Vec2,
    tint: Color,
    /// The remaining duration of the hit flash.
    flash_seconds_left: f32,
}

pub fn plugin(app: &mut App) {
    let sync_system = sync_creature_sprites.run_if(has_game_changed);
    app.add_systems(
        Update,
        (
            sync_system.in_set(ClientSystems::Draw),
            (start_combat_animations, animate_creature_sprites).chain().in_set(ClientSystems::Animate),
        ),
    );
}

fn sync_creature_sprites(
    game: GameReader,
    (atlas, fonts, events, settings): (Res<Atlas>, Res<Fonts>, Res<FrameEvents>, Res<Settings>),
    mut creatures: Query<(Entity, &mut CreatureSprite, &mut BatchedSprite)>,
    mut commands: Commands,
) {
    let knowledge = PlayerKnowledge::new(&game);
    let has_changed_level = events.0.iter().any(|event| matches!(event, GameEvent::LevelEntered { .. }));
    let mut unmatched_actors: BTreeMap<_, _> =
        knowledge.visible_actors.iter().chain([&knowledge.hero]).map(|actor| (actor.id, actor)).collect();
    for (entity, mut creature, mut sprite) in &mut creatures {
        let Some(actor) = unmatched_actors.remove(&creature.id) else {
            commands.entity(entity).despawn();
            continue;
        };
        let (target_position, atlas_key) = (get_tile_center(actor.position), get_creature_atlas_key(actor, &atlas));
        let faces_west = if target_position.x == creature.target_position.x {
            sprite.flip_x
        } else {
            target_position.x < creature.target_position.x
        };
        *sprite = create_creature_sprite(actor, atlas.create_sprite(atlas_key), faces_west);
        creature.target_position = target_position;
        creature.tint = atlas_key.tint;
        if has_changed_level || settings.reduced_motion {
            creature.position = target_position;
        }
        spawn_status_indicators(
            commands.entity(entity).despawn_children(),
            actor,
            &knowledge,
            (&atlas, &fonts, &settings),
        );
    }
    for actor in unmatched_actors.into_values() {
        let (target_position, atlas_key) = (get_tile_center(actor.position), get_creature_atlas_key(actor, &atlas));
        let creature = CreatureSprite {
            id: actor.id,
            position: target_position,
            target_position,
            tint: atlas_key.tint,
            flash_seconds_left: 0.0,
        };
        let sprite =
            create_creature_sprite(actor, atlas.create_sprite(atlas_key), actor.position.x > knowledge.hero.position.x);
        // Aligns the bottom edge of a scaled boss sprite with that of its tile.
        let anchor = Anchor(Vec2::Y * if actor.get_definition().boss { 0.5 / BOSS_SCALE - 0.5 } else { 0.0 });
        spawn_status_indicators(
            &mut commands.spawn((creature, sprite, anchor, RenderLayer::Creatures.create_transform(target_position))),
            actor,
            &knowledge,
            (&atlas, &fonts, &settings),
        );
    }
}

fn get_creature_atlas_key(actor: &Actor, atlas: &Atlas) -> AtlasKey {
    let is_dead = actor.faction == Faction::Hero && actor.get_health() <= 0;
    atlas.get_appearance_key(if is_dead {
        &actor.stats.content.rules.corpse
    } else {
        &actor.get_definition().appearance
    })
}

fn create_creature_sprite(actor: &Actor, base_sprite: BatchedSprite, faces_west: bool) -> BatchedSprite {
    let size = if actor.get_definition().boss { Vec2::splat(TILE_SIZE * BOSS_SCALE) } else { base_sprite.size };
    BatchedSprite { flip_x: faces_west && actor.get_definition().appearance.sprite.is_some(), size, ..base_sprite }
}

/// Spawns the shadow, health bar (if damaged), status effect icons and AI state symbol of `actor` under `parent`.
fn spawn_status_indicators(
    parent: &mut EntityCommands,
    actor: &Actor,
    knowledge: &PlayerKnowledge,
    (atlas, fonts, settings): (&Atlas, &Fonts, &Settings),
) {
    let get_color = |tone| theme::apply_palette(theme::get_text_color(tone), settings);
    parent.with_child((atlas.create_sprite(Atlas::SHADOW), Transform::from_xyz(0.0, 0.0, -1.0)));
    if actor.get_health() < actor.get_max_hp() {
        let health_fraction = actor.get_health() as f32 / actor.get_max_hp() as f32;
        let left_edge = Vec2::new(-HEALTH_BAR_SIZE.x / 2.0, -TILE_SIZE / 2.0);
        let bar_color =
            get_color(if actor.faction.is_hostile_to(knowledge.hero.faction) { LogTone::Bad } else { LogTone::Good });
        let background_transform = Transform::from_translation((left_edge - Vec2::X * 0.5).extend(1.0));
        parent.with_child((
            BatchedSprite::from_color(theme::BACKGROUND, HEALTH_BAR_SIZE + 1.0),
            Anchor::CENTER_LEFT,
            background_transform,
        ));
        let fill_transform = Transform::from_translation(left_edge.extend(2.0));
        parent.with_child((
            BatchedSprite::from_color(bar_color, HEALTH_BAR_SIZE * Vec2::new(health_fraction, 1.0)),
            Anchor::CENTER_LEFT,
            fill_transform,
        ));
    }
    let symbol = match (actor.faction, actor.ai.goal) {
        (Faction::Hero, _) => None,
        (_, AiGoal::Downed) => Some(("✚", LogTone::Bad)),
        (_, AiGoal::AwaitRecruitment) => Some(("!", LogTone::Treasure)),
        (Faction::Neutral, _) => knowledge.has_new_dialogue(actor).then_some(("!", LogTone::Treasure)),
        (_, AiGoal::Flee { .. }) => Some(("»", LogTone::Treasure)),
        (_, AiGoal::Defend) => Some(("…", LogTone::Treasure)),
        (Faction::Ally, _) => Some(("♥", LogTone::Good)),
        _ if actor.ability_state.telegraph.is_some() => Some(("‼", LogTone::Bad)),
        (_, AiGoal::Sleep) => Some(("zZ", LogTone::Heading)),
        (_, AiGoal::Guard) => Some(("⚑", LogTone::Heading)),
        _ => (!actor.ai.is_aware()).then_some(("?", LogTone::Heading)),
    };
    for (index, active_effect) in actor.stats.effects.0.iter().take(MAX_EFFECT_ICONS).enumerate() {
        let transform = Transform::from_xyz(-6.0, 5.5 - index as f32 * 5.0, 3.0).with_scale(Vec3::splat(1.0 / 3.0));
        parent.with_child((
            atlas.create_sprite(atlas.get_appearance_key(&actor.stats.content[active_effect.effect].appearance)),
            transform,
        ));
    }
    if let Some((symbol, tone)) = symbol {
        let (x, y) = if symbol == "!" { (0.0, 12.5) } else { (5.0, 8.0) };
        let symbol_transform = Transform::from_xyz(x, y, 3.0).with_scale(Vec3::splat(1.0 / 3.0));
        let shadow = Text2dShadow { offset: Vec2::new(1.5, -1.5), color: Color::BLACK };
        parent.with_child((
            Text2d::new(symbol),
            if symbol == "!" { fonts.get(FontFace::Title, 22.0) } else { fonts.get(FontFace::Text, 19.0) },
            TextColor(get_color(tone)),
            shadow,
            TextBackgroundColor(if symbol == "!" { theme::TRANSLUCENT_PANEL } else { Color::NONE }),
            symbol_transform,
        ));
    }
}

fn start_combat_animations(
    events: Res<FrameEvents>,
    settings: Res<Settings>,
    mut creatures: Query<(&mut CreatureSprite, &mut BatchedSprite)>,
) {
    if settings.reduced_motion {
        return;
    }
    for event in &events.0 {
        for (mut creature, mut sprite) in &mut creatures {
            match *event {
                GameEvent::Attacked { attacker, target, .. } if attacker.id == creature.id => {
                    let direction =
                        (get_tile_center(target.position) - get_tile_center(attacker.position)).normalize_or_zero();
                    creature.position = creature.target_position + direction * LUNGE_DISTANCE;
                    if direction.x != 0.0 && creature.tint == Color::WHITE {
                        sprite.flip_x = direction.x < 0.0;
                    }
                }
                GameEvent::Attacked { target: actor, hit_result: HitResult::Hit { .. }, .. }
                | GameEvent::Damaged { actor, .. }
                    if actor.id == creature.id =>
                {
                    creature.flash_seconds_left = FLASH_SECONDS;
                }
                _ => {}
            }
        }
    }
}

fn animate_creature_sprites(
    time: Res<Time>,
    mut creatures: Query<(&mut CreatureSprite, &mut BatchedSprite, &mut Transform)>,
    mut pacing: ResMut<FramePacing>,
) {
    let delta_seconds = get_delta_seconds(&time);
    for (mut creature, mut sprite, mut transform) in &mut creatures {
        let next_position = interpolate_toward(creature.position, creature.target_position, STEP_RATE, delta_seconds);
        creature.position = next_position.unwrap_or(creature.target_position);
        // The hop is a parabola that peaks at the midpoint of a step.
        let remaining_fraction = (creature.position.distance(creature.target_position) / TILE_SIZE).min(1.0);
        transform.set_if_neq(RenderLayer::Creatures.create_transform(
            creature.position + Vec2::Y * HOP_HEIGHT * 4.0 * remaining_fraction * (1.0 - remaining_fraction),
        ));
        if creature.flash_seconds_left > 0.0 {
            creature.flash_seconds_left = (creature.flash_seconds_left - delta_seconds).max(0.0);
            let flash_color = Color::srgb(1.6, 0.25, 0.2);
            sprite.color = creature.tint.mix(&flash_color, creature.flash_seconds_left / FLASH_SECONDS);
        }
        if next_position.is_some() || creature.flash_seconds_left > 0.0 {
            pacing.request_redraw();
        }
    }
}
