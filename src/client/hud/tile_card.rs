//! The card that describes a tile: a summary on pointer hover, and the combat formulas under the look cursor.

use bevy::prelude::*;

use super::hotbar;
use crate::{
    analysis::{Loadout, PlayerKnowledge},
    client::{
        atlas::Atlas,
        forecast::FocusedForecast,
        render::CameraFocus,
        screen::Screen,
        state::UiState,
        theme::{self, FONT_BODY, FONT_LARGE, FONT_SMALL},
        ui_context::UiContext,
        widget::*,
    },
    grid::GridPosition,
    localization::{self, LogTone, capitalize},
    simulation::{Activation, Actor, Faction, GameReader, GroundObjectKind, combat::AttackOdds},
};

const WIDTH: f32 = 420.0;
const MAX_TARGETS_LISTED: usize = 4;
const MAX_OBJECTS_LISTED: usize = 3;

pub fn build_tile_card(
    knowledge: &PlayerKnowledge,
    ui: &UiState,
    forecast: FocusedForecast,
    focus: &CameraFocus,
    context: &UiContext,
) -> Widget {
    let atlas = context.atlas;
    let has_card_content = |&tile: &GridPosition| {
        let is_occupied =
            knowledge.get_actor_at(tile).is_some() || knowledge.list_objects().any(|object| object.position == tile);
        tile != knowledge.hero.position
            && (is_occupied
                || localization::describe_terrain(knowledge, tile).len() > 1
                || knowledge.get_tile(tile).is_some_and(|terrain| terrain.overlay))
    };
    let Some(tile) = ui.screen.get_cursor().or(ui.hover.tile.filter(has_card_content)) else {
        return Widget::default();
    };
    let children = match ui.screen.get() {
        Screen::Targeting => build_targeting_rows(knowledge, ui.screen.get_targeted_activation(), tile, atlas),
        screen => build_tile_rows(knowledge, tile, forecast, atlas, screen != Screen::Play),
    };
    // Limit the width so that the card does not cover the hero at the center of the map.
    build_card_frame(children, tile, focus)
        .with_width(((context.canvas_size.x - theme::SIDEBAR_WIDTH) / 2.0 - 36.0).min(WIDTH))
}

/// Builds the card frame, aligned to the half of the viewport opposite `tile`.
fn build_card_frame(children: Vec<Widget>, tile: GridPosition, focus: &CameraFocus) -> Widget {
    let alignment = if focus.is_in_left_half(tile) { AlignSelf::End } else { AlignSelf::Start };
    build_column(4.0, children)
        .with_padding(12.0, 10.0)
        .with_border(theme::BORDER)
        .with_node(|node| node.align_self = alignment)
}

pub fn build_inspector_card(game: &GameReader, ui: &UiState, focus: &CameraFocus) -> Widget {
    let tile = ui.get_focused_tile().unwrap_or(game.get_hero().position);
    build_card_frame(
        localization::inspect_tile(game, tile)
            .iter()
            .map(|text_line| build_log_line(text_line, theme::FONT_TINY).with_font_face(theme::FontFace::Code))
            .collect(),
        tile,
        focus,
    )
    .with_width(WIDTH + 30.0)
}

fn build_targeting_rows(
    knowledge: &PlayerKnowledge,
    activation: Option<Activation>,
    tile: GridPosition,
    atlas: &Atlas,
) -> Vec<Widget> {
    let (content, preview) = (knowledge.content, knowledge.preview_action(activation, tile));
    let weapon = &content[knowledge.hero.get_wielded_item().unwrap_or(content.rules.unarmed)];
    let (name, appearance) = activation
        .map_or((&*weapon.name, &weapon.appearance), |activation| activation.get_name_and_appearance(content));
    let mut children = vec![build_row(
        8.0,
        [build_icon(atlas.get_appearance_key(appearance), 2.0), build_heading(capitalize(name), FONT_LARGE)],
    )];
    if let Some(activation) = activation {
        children.extend(hotbar::build_activation_description(knowledge, activation));
    }
    children.push(build_divider());
    if let Err(error) = preview.validation {
        children.push(build_text(localization::describe_action_error(content, error), FONT_BODY, LogTone::Bad));
        return children;
    }
    for (target, odds) in preview.affected_actors.iter().take(MAX_TARGETS_LISTED) {
        let (name, tone) = match target.faction {
            Faction::Hero => ("You".into(), LogTone::Warning),
            Faction::Ally | Faction::Neutral => (capitalize(&target.get_definition().name), LogTone::Warning),
            Faction::Enemy => (capitalize(&target.get_definition().name), LogTone::Plain),
        };
        let name = build_labeled_value(
            build_text(name, FONT_SMALL, tone),
            build_text(format!("{} health", target.get_health()), FONT_SMALL, LogTone::Muted),
        );
        let odds = odds.map(|odds| build_text(localization::format_odds(odds), FONT_SMALL, LogTone::Good));
        children.push(build_row(
            8.0,
            [
                build_icon(atlas.get_appearance_key(&target.get_definition().appearance), 2.0),
                build_column(0.0, [name].into_iter().chain(odds)).with_flex_grow(),
            ],
        ));
    }
    children.extend(build_overflow_label(preview.affected_actors.len(), MAX_TARGETS_LISTED));
    if preview.affected_actors.is_empty() {
        children.push(build_text("Nobody is in the way of it.", FONT_SMALL, LogTone::Muted));
    }
    if preview.friendly_fire {
        children.push(build_text("It will harm your own side!", FONT_BODY, LogTone::Warning));
    }
    if let Some(hazard) = preview.landing_hazard
        && let Some(warning) = localization::describe_landing_hazard(knowledge.content, hazard)
    {
        children.push(build_text(warning, FONT_BODY, LogTone::Warning));
    }
    children
}

fn build_tile_rows(
    knowledge: &PlayerKnowledge,
    tile: GridPosition,
    forecast: FocusedForecast,
    atlas: &Atlas,
    is_detailed: bool,
) -> Vec<Widget> {
    let mut children = knowledge
        .get_actor_at(tile)
        .map_or_default(|actor| build_creature_rows(knowledge, actor, forecast, atlas, is_detailed));
    let objects = knowledge.list_objects().rev().filter(|object| object.position == tile).take(MAX_OBJECTS_LISTED);
    let shows_details = knowledge.get_actor_at(tile).is_none_or(|actor| actor.id == knowledge.hero.id);
    for (index, object) in objects.enumerate() {
        let name = build_text(
            capitalize(&localization::describe_object(knowledge.content, object.kind)),
            FONT_BODY,
            LogTone::Treasure,
        );
        let name = build_labeled_value(
            name,
            build_text(localization::get_object_category(knowledge.content, object.kind), FONT_SMALL, LogTone::Muted),
        )
        .with_flex_grow();
        children.push(build_row(
            8.0,
            [build_icon(atlas.get_appearance_key(object.kind.get_appearance(knowledge.content)), 2.0), name],
        ));
        if index == 0
            && shows_details
            && let GroundObjectKind::Item(stack) = object.kind
        {
            children.extend(
                localization::describe_item(knowledge.content, stack.item)
                    .iter()
                    .map(|text_line| build_log_line(text_line, FONT_SMALL)),
            );
            if let Some(loadout) = Loadout::with_item(&knowledge.hero, stack.item) {
                for text_line in localization::compare_loadout_odds(knowledge, &loadout.0.as_actor(knowledge.content)) {
                    children.push(build_log_line(&text_line, FONT_SMALL));
                }
            }
        }
    }
    let terrain_lines = localization::describe_terrain(knowledge, tile);
    children.extend(
        terrain_lines
            .iter()
            .filter(|text_line| shows_details || text_line.tone != LogTone::Muted)
            .map(|text_line| build_log_line(text_line, FONT_SMALL)),
    );
    children
}

fn build_creature_rows(
    knowledge: &PlayerKnowledge,
    actor: &Actor,
    forecast: FocusedForecast,
    atlas: &Atlas,
    is_detailed: bool,
) -> Vec<Widget> {
    let (definition, content) = (actor.get_definition(), knowledge.content);
    let state =
        format!("{} / {} health · {}", actor.get_health(), actor.get_max_hp(), localization::describe_intent(actor));
    let state = if actor.faction.is_hostile_to(knowledge.hero.faction) { state + " · hostile" } else { state };
    let title = build_column(
        0.0,
        [build_heading(capitalize(&definition.name), FONT_LARGE), build_text(state, FONT_SMALL, LogTone::Plain)],
    )
    .with_flex_grow();
    let mut children =
        vec![build_row(10.0, [build_icon(atlas.get_appearance_key(&definition.appearance), 3.0), title])];
    if !definition.description.is_empty() {
        children.push(build_text(&definition.description, FONT_SMALL, LogTone::Muted));
    }
    children.extend(
        localization::describe_traits(content, definition)
            .iter()
            .map(|text_line| build_log_line(text_line, FONT_SMALL)),
    );
    for active_effect in &actor.stats.effects.0 {
        children.push(build_text(
            format!("{} for {} turns", capitalize(&content[active_effect.effect].name), active_effect.turns_left),
            FONT_SMALL,
            LogTone::Heading,
        ));
    }
    if actor.id == knowledge.hero.id {
        return children;
    }
    if let Some(assessment) = knowledge.assess_morale(actor) {
        let summary = capitalize(&localization::summarize_morale(&assessment));
        children.push(build_text(summary, FONT_BODY, LogTone::Heading));
    }
    if !actor.faction.is_hostile_to(knowledge.hero.faction) {
        if knowledge.get_dialogue(actor).is_some() && !actor.is_in_party() {
            children.push(build_text("Click, or walk into them, to talk", FONT_SMALL, LogTone::Treasure));
        }
        return children;
    }
    if !is_detailed {
        children.push(build_text("Right-click for the arithmetic", FONT_SMALL, LogTone::Muted));
    }
    if actor.is_ruthless() && !knowledge.list_companions().is_empty() {
        children.push(build_text("It finishes off the fallen", FONT_SMALL, LogTone::Bad));
    }
    if let Some((ability, odds)) = knowledge.get_telegraphed_attack(actor) {
        children.push(build_text(
            format!("Winding up {}. If you stay: {}", content[ability].name, localization::format_odds(odds)),
            FONT_BODY,
            LogTone::Bad,
        ));
    }
    match forecast {
        FocusedForecast::Unavailable => {}
        FocusedForecast::Pending => children.push(build_text("Estimate, toe to toe: …", FONT_BODY, LogTone::Treasure)),
        FocusedForecast::Ready(forecast) => {
            children.push(build_text(localization::format_forecast(forecast), FONT_BODY, LogTone::Treasure))
        }
    }
    for (label, tone, attacker, target) in
        [("Your blow", LogTone::Good, &knowledge.hero, actor), ("Its blow", LogTone::Bad, actor, &knowledge.hero)]
    {
        let weapon = attacker.get_weapon();
        let weapon_label = build_text(
            localization::format_weapon(content, weapon, attacker.get_weapon_power(weapon)),
            FONT_SMALL,
            LogTone::Muted,
        );
        children.extend([
            build_divider(),
            build_labeled_value(build_text(label, FONT_BODY, tone), weapon_label),
            build_text(
                localization::format_odds(AttackOdds::from_actors(attacker, target)),
                FONT_SMALL,
                LogTone::Plain,
            ),
        ]);
        if is_detailed {
            for step in localization::explain_attack(attacker, target) {
                children.push(build_text(step, FONT_SMALL, LogTone::Muted));
            }
        }
    }
    children.push(build_divider());
    children
}
