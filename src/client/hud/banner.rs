//! The banner at the top of the map: the active quest objective or a boss health bar, and the current tutorial hint.

use bevy::prelude::*;

use crate::{
    analysis::PlayerKnowledge,
    client::{
        action::InputAction,
        screen::PageId,
        screens::PageContext,
        theme::{self, FONT_BODY, FONT_SMALL},
        widget::*,
    },
    content::QuestStatus,
    localization::{LogTone, capitalize},
};

/// The approximate combined height of the quest objective and a hint.
pub const HEIGHT: f32 = 100.0;

pub fn build_banner(knowledge: &PlayerKnowledge, page_context: &PageContext) -> Widget {
    let active_quest = knowledge.list_journal_entries().into_iter().next().filter(|(_, stage)| {
        stage.status == QuestStatus::Open && !knowledge.content[knowledge.get_level_id()].starts_unequipped
    });
    let mut children: Vec<Widget> = Vec::new();
    // Hide the objective during combat so that it does not cover the map.
    if let Some((_, stage)) = active_quest
        && knowledge.list_enemies().next().is_none()
    {
        let objective = build_row(
            6.0,
            [build_text("◆", FONT_SMALL, LogTone::Treasure), build_text(&stage.text, FONT_SMALL, LogTone::Plain)],
        )
        .with_padding(8.0, 5.0)
        .with_background(theme::TRANSLUCENT_PANEL)
        .on_click(InputAction::OpenPage(PageId::Journal));
        children.push(objective);
    }
    if let Some(boss) = knowledge.list_enemies().find(|enemy| enemy.get_definition().boss) {
        let health = build_progress_bar(
            boss.get_health(),
            boss.get_max_hp(),
            theme::HEALTH,
            18.0,
            Some(format!("{} / {}", boss.get_health(), boss.get_max_hp())),
        );
        let boss_panel = build_column(3.0, [build_heading(capitalize(&boss.get_definition().name), FONT_BODY), health])
            .with_width(340.0)
            .with_padding(10.0, 6.0)
            .with_background(theme::TRANSLUCENT_PANEL);
        children.push(boss_panel);
    }
    if let Some(hint_text) = page_context.tutorial.get_hint_text()
        && page_context.replay_viewer.is_none()
        && page_context.ui.screen.get_cursor().is_none()
    {
        let hint_text = page_context.get_key_bindings().substitute_key_placeholders(hint_text);
        let labels = [
            build_text(hint_text, FONT_BODY, LogTone::Plain).with_flex_grow(),
            build_text("✕", FONT_SMALL, LogTone::Muted),
        ];
        let hint = build_row(10.0, labels)
            .with_padding(12.0, 8.0)
            .into_panel(theme::get_text_color(LogTone::Treasure))
            .on_click(InputAction::DismissHint);
        children.push(hint);
    }
    let children = children.into_iter().map(|child| child.with_node(|node| node.max_width = percent(100)));
    build_column(6.0, children).with_flex_grow().with_node(|node| {
        node.align_items = AlignItems::Start;
        node.flex_basis = px(0);
        node.min_width = px(0);
        node.max_width = px(560);
    })
}
