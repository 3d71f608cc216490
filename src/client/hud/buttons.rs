//! The button rows at the bottom of the map. Each button shows its key binding.

use crate::{
    analysis::PlayerKnowledge,
    client::{
        action::InputAction,
        replay_viewer::ReplayViewer,
        screen::{PageId, Screen},
        screens::PageContext,
        theme::{self, FONT_BODY, FONT_SMALL, FontFace},
        ui_context::UiContext,
        widget::*,
    },
    console,
    content::StairDirection,
    grid::Direction,
    localization::LogTone,
    simulation::Intent,
};

const MAX_COMPLETIONS_SHOWN: usize = 10;

pub fn build_button_bar(knowledge: &PlayerKnowledge, page_context: &PageContext, context: &UiContext) -> Widget {
    let buttons = match (page_context.ui.screen.get(), &page_context.replay_viewer) {
        (Screen::Console, _) => return build_console_prompt(knowledge, &page_context.ui.console.text),
        (Screen::Look, _) if let Some(cursor) = page_context.ui.screen.get_cursor() => vec![
            context.build_button("next creature", InputAction::Next),
            context.build_button(
                if knowledge.get_actor_at(cursor).is_some() { "its sheet" } else { "walk there" },
                InputAction::Confirm,
            ),
            context.build_button("done", InputAction::Back),
        ],
        (Screen::Targeting, _) => vec![
            context.build_button("confirm", InputAction::Confirm),
            context.build_button("next target", InputAction::Next),
            context.build_button("cancel", InputAction::Back),
        ],
        (_, Some(replay_viewer)) => build_replay_buttons(replay_viewer, context),
        (_, None) => build_gameplay_buttons(knowledge, context),
    };
    build_row(5.0, buttons).with_flex_wrap().with_centered_content().with_pointer_blocking()
}

fn build_console_prompt(knowledge: &PlayerKnowledge, input: &str) -> Widget {
    let completions = console::list_completions(knowledge.content, input);
    let usage = console::COMMANDS.iter().find(|(usage, ..)| usage.split(' ').next() == input.split(' ').next());
    let help = match usage {
        Some((usage, description, _)) => format!("{usage}: {description}"),
        None => "Tab completes · ↑ brings back a line · `help` lists commands".into(),
    };
    let ellipsis = if completions.len() > MAX_COMPLETIONS_SHOWN { "  …" } else { "" };
    let completions = completions.into_iter().take(MAX_COMPLETIONS_SHOWN).collect::<Vec<_>>().join("  ") + ellipsis;
    let prompt = build_text(">", FONT_BODY, LogTone::Plain).with_font_face(FontFace::Code);
    let lines = [
        build_text(help, FONT_SMALL, LogTone::Muted),
        build_text(completions, FONT_SMALL, LogTone::Heading).with_font_face(FontFace::Code),
        build_row(9.0, [prompt, build_text_field(FontFace::Code, FONT_BODY, LogTone::Plain)]),
    ];
    build_column(3.0, lines).with_padding(8.0, 4.0).into_panel(theme::BORDER)
}

/// Builds the buttons for context-sensitive actions. They are placed above the hotbar so that it never shifts.
pub fn build_context_buttons(knowledge: &PlayerKnowledge, page_context: &PageContext, context: &UiContext) -> Widget {
    if page_context.ui.screen.get() != Screen::Play || page_context.replay_viewer.is_some() {
        return build_row(5.0, []).with_centered_content();
    }
    let build_page_button = |label, page| context.build_button(label, InputAction::OpenPage(page));
    let is_at_home = knowledge.content.rules.home == Some(knowledge.get_level_id());
    let can_travel_home = knowledge.validate_intent(Intent::Recall).is_ok();
    let has_enemy_in_range =
        knowledge.list_enemies().any(|enemy| knowledge.validate_intent(Intent::Attack(enemy.position)).is_ok());
    let buttons = [
        (!knowledge.list_offered_perks().is_empty()).then(|| build_page_button("level up!", PageId::Perks)),
        knowledge
            .validate_intent(Intent::Take)
            .is_ok()
            .then(|| context.build_button("take", InputAction::SubmitIntent(Intent::Take))),
        knowledge.get_stair_direction(knowledge.hero.position).map(|stair_direction| {
            context.build_button(
                if stair_direction == StairDirection::Down { "go down" } else { "go up" },
                InputAction::Stairs(stair_direction),
            )
        }),
        (is_at_home && can_travel_home)
            .then(|| context.build_button("back to the depths", InputAction::SubmitIntent(Intent::Recall))),
        knowledge
            .list_enemies()
            .next()
            .map(|_| context.build_button(if has_enemy_in_range { "attack" } else { "close in" }, InputAction::Next)),
    ];
    let highlight_button =
        |button: Widget| button.with_border(theme::get_text_color(LogTone::Treasure)).with_background(theme::SELECTED);
    let is_down_exit = |position| knowledge.get_stair_direction(position) == Some(StairDirection::Down);
    let stairs = (!is_at_home
        && knowledge.list_enemies().next().is_none()
        && !is_down_exit(knowledge.hero.position)
        && knowledge.get_remembered_tiles().positions().any(is_down_exit))
    .then(|| context.build_button("to the stairs down", InputAction::Stairs(StairDirection::Down)));
    build_row(5.0, buttons.into_iter().flatten().map(highlight_button).chain(stairs)).with_centered_content()
}

fn build_gameplay_buttons(knowledge: &PlayerKnowledge, context: &UiContext) -> Vec<Widget> {
    let build_page_button = |label, page| context.build_button(label, InputAction::OpenPage(page));
    let buttons = [
        Some(context.build_button("explore", InputAction::Explore)),
        Some(context.build_button("wait", InputAction::SubmitIntent(Intent::Wait))),
        Some(build_page_button("travel", PageId::Destinations)),
        knowledge.content.rules.home.map(|_| context.build_button("home", InputAction::SubmitIntent(Intent::Recall))),
        Some(context.build_button("look", InputAction::Look)),
        Some(build_page_button("abilities", PageId::Abilities)),
        Some(build_page_button("pack", PageId::Inventory)),
        Some(build_page_button("journal", PageId::Journal)),
        Some(build_page_button("party", PageId::Party(None))),
        Some(build_page_button("help", PageId::Help)),
        Some(context.build_button("menu", InputAction::Back)),
    ];
    buttons.into_iter().flatten().collect()
}

fn build_replay_buttons(replay_viewer: &ReplayViewer, context: &UiContext) -> Vec<Widget> {
    let state = match (replay_viewer.has_ended, replay_viewer.is_paused) {
        (true, _) => "Replay ended".into(),
        (_, true) => "Replay paused".into(),
        _ => format!("Replay at {} actions a second", replay_viewer.get_actions_per_second()),
    };
    vec![
        build_row(0.0, [build_text(state, FONT_SMALL, LogTone::Heading)])
            .with_padding(7.0, 4.0)
            .with_background(theme::PANEL),
        context.build_button(
            if replay_viewer.is_paused { "play" } else { "pause" },
            InputAction::SubmitIntent(Intent::Wait),
        ),
        context.build_button("step", InputAction::Direction(Direction::East)),
        context.build_button("faster", InputAction::Direction(Direction::North)),
        context.build_button("slower", InputAction::Direction(Direction::South)),
        context.build_button("look", InputAction::Look),
        context.build_button("menu", InputAction::Back),
    ]
}
