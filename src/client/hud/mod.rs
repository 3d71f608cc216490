//! Builds the complete [`WidgetTree`]: the sidebar, the map overlays and the open page.

mod banner;
mod buttons;
mod hotbar;
mod minimap;
mod notices;
mod sidebar;
mod tile_card;

use bevy::prelude::*;

use super::{
    atlas::Atlas,
    forecast::FocusedForecast,
    render::CameraFocus,
    schedule::ClientSystems,
    screen::PageId,
    screens::{self, PageContext},
    theme::{self, Canvas},
    ui_context::UiContext,
    widget::{
        Widget, WidgetBorder, WidgetTree, build_border_strip, build_column, build_row, build_spacer, build_text,
        compute_icon_size,
    },
};
use crate::{analysis::PlayerKnowledge, localization::LogTone, simulation::GameReader};

const TOOLTIP_WIDTH: f32 = 320.0;

pub fn plugin(app: &mut App) {
    app.add_plugins(minimap::plugin).add_systems(Update, build_widget_tree.in_set(ClientSystems::Draw));
}

fn build_widget_tree(
    page_context: PageContext,
    game: Option<GameReader>,
    (atlas, canvas, minimap_state): (Res<Atlas>, Res<Canvas>, Res<minimap::Minimap>),
    forecast: Res<FocusedForecast>,
    focus: Single<&CameraFocus>,
    mut widget_tree: ResMut<WidgetTree>,
) {
    let game_changed = game.as_ref().is_some_and(|game| game.is_changed);
    if !(game_changed || page_context.is_changed() || canvas.is_changed() || forecast.is_changed()) {
        return;
    }
    let context = UiContext {
        atlas: &atlas,
        key_bindings: page_context.get_key_bindings(),
        canvas_size: canvas.size,
        icon_size: compute_icon_size(2.0, canvas.pixel_ratio),
    };
    let ui = &page_context.ui;
    let knowledge = game.as_ref().map(PlayerKnowledge::new);
    let page = screens::build_page(&page_context, knowledge.as_ref());
    let game = game.as_ref().zip(knowledge.as_ref()).map(|(game, knowledge)| {
        let overlays = page.is_none().then(|| {
            let minimap = if page_context.settings.minimap { minimap_state.build_widget() } else { Widget::default() };
            let top = build_row(8.0, [banner::build_banner(knowledge, &page_context), minimap]).with_node(|node| {
                node.align_items = AlignItems::Start;
                node.justify_content = JustifyContent::SpaceBetween;
            });
            let card = if ui.inspector.is_enabled {
                tile_card::build_inspector_card(game, ui, &focus)
            } else {
                tile_card::build_tile_card(knowledge, ui, *forecast, &focus, &context)
            };
            let card_top = if page_context.tutorial.get_hint_text().is_some() && ui.screen.get_cursor().is_none() {
                banner::HEIGHT
            } else {
                8.0
            };
            let card = build_column(0.0, [card]).with_absolute_position(Some(8.0), Some(card_top), Some(8.0), None);
            [
                build_low_health_border(knowledge),
                top,
                build_spacer(),
                buttons::build_context_buttons(knowledge, &page_context, &context),
                hotbar::build_hotbar(knowledge, ui, &context),
                buttons::build_button_bar(knowledge, &page_context, &context),
                card,
            ]
        });
        let map_overlay = build_column(5.0, overlays.into_iter().flatten())
            .with_padding(8.0, 8.0)
            .with_flex_grow()
            .with_node(|node| {
                node.flex_basis = px(0);
                node.min_width = px(0);
            });
        build_row(0.0, [map_overlay, sidebar::build_sidebar(knowledge, &page_context.log, &context)])
            .with_node(|node| node.align_items = AlignItems::Stretch)
    });
    let page = page.map(|page| page.build_widget(ui.page.selected_index, &context, knowledge.is_some()));
    // While a page is open, the notices cover the message log instead of the page's buttons.
    let notices = match page {
        Some(_) => notices::build_notice_stack(&page_context.notices)
            .with_width(if ui.screen.get_page() == Some(PageId::Packs) { 560.0 } else { theme::SIDEBAR_WIDTH })
            .with_absolute_position(None, None, Some(0.0), Some(0.0)),
        None => notices::build_notice_stack(&page_context.notices).with_absolute_position(
            Some(8.0),
            None,
            Some(theme::SIDEBAR_WIDTH + 8.0),
            Some(theme::HOTBAR_HEIGHT + 8.0),
        ),
    };
    let tooltip = ui.hover.tooltip.as_ref().map(|(tooltip_text, position)| {
        let right = (context.canvas_size.x - position.x - 20.0).clamp(0.0, context.canvas_size.x - TOOLTIP_WIDTH);
        let top = (position.y + 18.0).min(context.canvas_size.y - 90.0);
        let tooltip = build_row(0.0, [build_text(tooltip_text, theme::FONT_SMALL, LogTone::Plain)])
            .with_padding(8.0, 5.0)
            .with_border(theme::BORDER);
        tooltip
            .with_absolute_position(None, Some(top), Some(right), None)
            .with_node(|node| node.max_width = px(TOOLTIP_WIDTH))
    });
    let layers = [game, page].map(|layer| layer.unwrap_or_default().with_parent_bounds());
    widget_tree.0 = build_row(0.0, layers.into_iter().chain([notices]).chain(tooltip)).with_parent_bounds();
}

/// Builds the border around the map, which is empty unless the hero is heavily wounded.
fn build_low_health_border(knowledge: &PlayerKnowledge) -> Widget {
    if !knowledge.hero.stats.is_heavily_wounded() {
        return build_row(0.0, []).with_parent_bounds();
    }
    let edges = [WidgetBorder::Left, WidgetBorder::Top, WidgetBorder::Right, WidgetBorder::Bottom]
        .map(|edge| build_border_strip(edge, 5.0, theme::HEALTH));
    build_row(0.0, edges).with_parent_bounds()
}
