//! The hotbar: numbered slots for abilities and items, each showing its cost or the reason it is unavailable.

use bevy::prelude::*;

use crate::{
    analysis::PlayerKnowledge,
    client::{
        action::InputAction,
        atlas::AtlasKey,
        screen::Screen,
        state::UiState,
        theme::{self, FONT_BODY, FONT_SMALL, FONT_TINY},
        ui_context::UiContext,
        widget::*,
    },
    content::Condition,
    localization::{self, LogTone, capitalize},
    simulation::{ActionError, Activation},
};

const MAX_SLOT_WIDTH: f32 = 80.0;
const GAP: f32 = 4.0;
const CHARACTER_WIDTH: f32 = 6.4;
const DISABLED_TINT: Color = Color::srgb(0.32, 0.32, 0.38);

pub fn build_hotbar(knowledge: &PlayerKnowledge, ui: &UiState, context: &UiContext) -> Widget {
    let slots = ui
        .hotbar
        .iter()
        .enumerate()
        .filter_map(|(index, activation)| Some(build_slot(knowledge, ui, context, index, (*activation)?)));
    let mut children = Vec::new();
    if ui.screen.get() == Screen::Play
        && let Some(activation) = ui.hover.activation
    {
        let name = build_heading(capitalize(activation.get_name_and_appearance(knowledge.content).0), FONT_BODY);
        let tooltip = build_column(3.0, [name].into_iter().chain(build_activation_description(knowledge, activation)))
            .with_width(420.0)
            .with_padding(12.0, 8.0)
            .with_border(theme::BORDER);
        children.push(tooltip);
    }
    children.push(build_row(GAP, slots).with_pointer_blocking());
    build_column(5.0, children).with_centered_content()
}

pub fn build_activation_description(knowledge: &PlayerKnowledge, activation: Activation) -> Vec<Widget> {
    localization::describe_hero_activation(knowledge, activation)
        .iter()
        .map(|text_line| build_log_line(text_line, FONT_SMALL))
        .collect()
}

fn build_slot(
    knowledge: &PlayerKnowledge,
    ui: &UiState,
    context: &UiContext,
    index: usize,
    activation: Activation,
) -> Widget {
    let (name, appearance) = activation.get_name_and_appearance(knowledge.content);
    let picture = context.atlas.get_appearance_key(appearance);
    let (picture, status_label) = match knowledge.validate_activation(activation) {
        Ok(()) => (picture, build_text(format_cost(knowledge, activation), FONT_TINY, LogTone::Heading)),
        Err(error) => (
            AtlasKey { tint: DISABLED_TINT, ..picture },
            build_text(format_unavailable_reason(&error), FONT_TINY, LogTone::Warning),
        ),
    };
    let key =
        build_text(context.key_bindings.get_key_label(InputAction::HotbarSlot(index)), FONT_SMALL, LogTone::Treasure)
            .with_absolute_position(Some(3.0), Some(0.0), None, None);
    let is_targeting = ui.screen.get_targeted_activation() == Some(activation);
    let available_width =
        (context.canvas_size.x - theme::SIDEBAR_WIDTH - 2.0 * GAP) / ui.hotbar.iter().flatten().count() as f32;
    let width = (available_width - GAP).min(MAX_SLOT_WIDTH);
    let name = build_text(abbreviate_name(name, (width / CHARACTER_WIDTH) as usize), FONT_TINY, LogTone::Plain);
    let [name, status_label] =
        [name, status_label].map(|label| label.without_text_wrap().with_node(|node| node.height = px(FONT_TINY * 1.2)));
    build_column(0.0, [build_icon(picture, 2.0), name, status_label, key])
        .with_centered_content()
        .with_width(width)
        .with_node(|node| {
            node.height = px(68);
            node.overflow = Overflow::clip();
        })
        .into_panel(if is_targeting { theme::get_text_color(LogTone::Treasure) } else { theme::RAISED })
        .on_click(InputAction::Activate(activation))
        .on_hover(InputAction::HoverActivation(activation))
}

/// Shortens `name` to at most `max_length` characters. Drops a prefix such as "scroll of" and, if the rest is still too
/// long, all but its first word, because the icon already shows the item category.
fn abbreviate_name(name: &str, max_length: usize) -> String {
    let name = name.rsplit(" of ").next().unwrap_or(name);
    let short_name = if name.chars().count() > max_length { name.split(' ').next().unwrap_or(name) } else { name };
    truncate_text(&capitalize(short_name), max_length)
}

fn format_cost(knowledge: &PlayerKnowledge, activation: Activation) -> String {
    let Some(script) = activation.get_script(knowledge.content) else { return String::new() };
    let consumed_item = script
        .conditions
        .iter()
        .find_map(|condition| if let Condition::Spends(item, _) = condition { Some(*item) } else { None });
    match (activation.get_item().or(consumed_item), script.get_mana_cost()) {
        (Some(item), _) => format!("×{}", knowledge.hero.inventory.count(item)),
        (None, 0) => String::new(),
        (None, mana) => format!("{mana} mana"),
    }
}

fn format_unavailable_reason(error: &ActionError) -> String {
    match error {
        ActionError::OnCooldown(turns) => format!("rests {turns}"),
        ActionError::NotCarried(_) | ActionError::AbilityNotKnown(_) => "none left".into(),
        ActionError::AlreadyUsedOnLevel => "spent".into(),
        ActionError::NeedsMana(_) => "low mana".into(),
        ActionError::NeedsGold(_) => "low gold".into(),
        ActionError::NeedsWeapon(weapon_type) => format!("no {weapon_type}"),
        ActionError::HealthTooHigh(_) => "when hurt".into(),
        _ => "not now".into(),
    }
}
