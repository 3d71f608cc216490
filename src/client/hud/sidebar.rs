//! The sidebar: the hero's status, the party, the visible creatures and the message log.

use bevy::prelude::*;

use crate::{
    analysis::PlayerKnowledge,
    client::{
        action::InputAction,
        atlas::Atlas,
        screen::PageId,
        theme::{self, FONT_BODY, FONT_LARGE, FONT_SMALL},
        ui_context::UiContext,
        widget::*,
    },
    content::Stat,
    game::MessageLog,
    localization::{self, LogTone, capitalize},
    simulation::{Actor, AiGoal, Experience},
};

/// The height reserved for the hero's status and part of the message log. The creature lists get the remainder.
const RESERVED_HEIGHT: f32 = 430.0;
const MAX_NAME_LENGTH: usize = 21;
const MAX_LOG_LINES: usize = 24;

pub fn build_sidebar(knowledge: &PlayerKnowledge, log: &MessageLog, context: &UiContext) -> Widget {
    let (hero, atlas) = (&knowledge.hero, context.atlas);
    let children = [
        build_hero_header(knowledge, atlas),
        build_resource_bars(hero),
        build_stat_summary(hero),
        build_status_effect_list(hero, atlas),
        build_party_list(knowledge, atlas),
        build_visible_creature_list(knowledge, context),
        build_divider(),
        build_message_log(log),
    ];
    let edge = build_border_strip(WidgetBorder::Left, 2.0, theme::RAISED);
    build_column(7.0, children.into_iter().chain([edge]))
        .with_width(theme::SIDEBAR_WIDTH)
        .with_padding(14.0, 12.0)
        .with_pointer_blocking()
}

fn build_hero_header(knowledge: &PlayerKnowledge, atlas: &Atlas) -> Widget {
    let (hero, level) = (&knowledge.hero, &knowledge.content[knowledge.get_level_id()]);
    let depth = level.depth.filter(|&depth| depth > 0).map_or_default(|depth| format!("Depth {depth} · "));
    let time_label = knowledge.get_time().map_or(format!("Turn {}", knowledge.get_state().get_turn()), |time| {
        capitalize(&localization::format_time(time))
    });
    let labels = [
        build_heading(truncate_text(&capitalize(&hero.get_definition().name), 14), FONT_LARGE),
        build_text(truncate_text(&level.name, 26), FONT_SMALL, LogTone::Heading),
        build_text(depth + &time_label, FONT_SMALL, LogTone::Muted),
    ];
    let gold_widgets = [
        build_icon(atlas.get_appearance_key(&knowledge.content.rules.gold), 1.5),
        build_text(hero.inventory.gold.to_string(), FONT_BODY, LogTone::Treasure),
    ];
    build_row(
        10.0,
        [
            build_icon(atlas.get_appearance_key(&hero.get_definition().appearance), 3.0),
            build_column(0.0, labels).with_flex_grow(),
            build_column(0.0, gold_widgets).with_centered_content(),
        ],
    )
    .on_click(InputAction::OpenPage(PageId::CharacterSheet(None)))
}

fn build_resource_bars(hero: &Actor) -> Widget {
    let (experience, rules) = (hero.stats.experience, &hero.stats.content.rules);
    let wound_suffix =
        if hero.get_health() > 0 && hero.stats.is_heavily_wounded() { " · heavily wounded" } else { "" };
    let health = build_progress_bar(
        hero.get_health(),
        hero.get_max_hp(),
        theme::HEALTH,
        24.0,
        Some(format!("Health {} / {}{wound_suffix}", hero.get_health(), hero.get_max_hp())),
    );
    let max_mana = hero.stats.get(Stat::MaxMana);
    let mana = (max_mana > 0).then(|| {
        build_progress_bar(hero.mana, max_mana, theme::MANA, 19.0, Some(format!("Mana {} / {max_mana}", hero.mana)))
    });
    let [level_xp, next_level_xp] =
        [0, 1].map(|level_offset| Experience::compute_required_xp(experience.level + level_offset, rules));
    let progress = format!("Level {} · {} / {next_level_xp}", experience.level, experience.xp);
    let experience =
        build_progress_bar(experience.xp - level_xp, next_level_xp - level_xp, theme::EXPERIENCE, 19.0, Some(progress));
    let experience = experience
        .with_tooltip("Beaten foes, found traps and quests give experience. Each level brings a choice.")
        .on_click(InputAction::OpenPage(PageId::Perks));
    build_column(
        3.0,
        [
            Some(add_stat_tooltip(health, hero, Stat::MaxHp)),
            mana.map(|mana| add_stat_tooltip(mana, hero, Stat::MaxMana)),
            Some(experience),
        ]
        .into_iter()
        .flatten(),
    )
}

/// Adds a tooltip that describes `stat` to `widget`, and a click action that opens the sources of `stat`.
fn add_stat_tooltip(widget: Widget, hero: &Actor, stat: Stat) -> Widget {
    widget
        .with_tooltip(format!("{} Click for its sources.", localization::describe_stat(hero.stats.content, stat)))
        .on_click(InputAction::ExplainStat(stat))
}

fn build_stat_summary(hero: &Actor) -> Widget {
    let content = hero.stats.content;
    let cells = [Stat::Strength, Stat::Agility, Stat::Defense, Stat::Speed].map(|stat| {
        let effect_modifier = hero.stats.compute_layers(stat).effects;
        let tone = if effect_modifier == 0 { LogTone::Plain } else { LogTone::from_delta(effect_modifier) };
        let cell = [
            build_text(hero.stats.get(stat).to_string(), FONT_BODY, tone),
            build_text(localization::get_stat_name(stat), FONT_SMALL, LogTone::Muted),
        ];
        add_stat_tooltip(build_column(0.0, cell).with_centered_content().with_flex_grow(), hero, stat)
    });
    let weapon = hero.get_weapon();
    let name = &content[hero.get_wielded_item().unwrap_or(content.rules.unarmed)].name;
    let attack_row = build_labeled_value(
        build_text(truncate_text(&capitalize(name), MAX_NAME_LENGTH), FONT_SMALL, LogTone::Plain),
        build_text(
            localization::format_weapon(content, weapon, hero.get_weapon_power(weapon)),
            FONT_SMALL,
            LogTone::Muted,
        ),
    );
    build_column(
        5.0,
        [
            build_row(0.0, cells),
            attack_row
                .with_tooltip("Your blow, before the target's armour. Click for your pack.")
                .on_click(InputAction::OpenPage(PageId::Inventory)),
        ],
    )
}

fn build_status_effect_list(hero: &Actor, atlas: &Atlas) -> Widget {
    let chips = hero.stats.effects.0.iter().map(|active_effect| {
        let effect = &hero.stats.content[active_effect.effect];
        let tone = if effect.is_harmful() { LogTone::Bad } else { LogTone::Good };
        let label = build_text(format!("{} {}", effect.name, active_effect.turns_left), FONT_SMALL, tone);
        build_row(4.0, [build_icon(atlas.get_appearance_key(&effect.appearance), 1.0), label])
            .with_padding(5.0, 2.0)
            .with_background(theme::INSET)
            .with_tooltip(capitalize(&localization::describe_status_effect(hero.stats.content, effect)))
            .on_click(InputAction::OpenPage(PageId::CharacterSheet(None)))
    });
    build_row(4.0, chips).with_flex_wrap()
}

fn build_party_list(knowledge: &PlayerKnowledge, atlas: &Atlas) -> Widget {
    let members = knowledge.list_companions().into_iter().map(|member| {
        let tone = if member.ai.is_combatant() { LogTone::Good } else { LogTone::Bad };
        build_creature_row(&member, tone, theme::ALLY_HEALTH, atlas)
            .with_tooltip("Click for orders, trade and talk.")
            .on_click(InputAction::OpenPage(PageId::Party(Some(member.id))))
    });
    build_column(2.0, members)
}

fn build_visible_creature_list(knowledge: &PlayerKnowledge, context: &UiContext) -> Widget {
    let (atlas, row_capacity) =
        (context.atlas, ((context.canvas_size.y - RESERVED_HEIGHT) / (context.icon_size + 2.0)) as usize);
    let max_rows = row_capacity.saturating_sub(knowledge.list_companions().len()).max(2);
    let mut creatures: Vec<_> = knowledge.visible_actors.iter().filter(|other| !other.is_in_party()).collect();
    creatures.sort_by_key(|other| !other.faction.is_hostile_to(knowledge.hero.faction));
    let rows = creatures.iter().take(max_rows).map(|other| {
        let is_hostile = other.faction.is_hostile_to(knowledge.hero.faction);
        let tone = if is_hostile && matches!(other.ai.goal, AiGoal::Hunt { .. }) {
            LogTone::Warning
        } else {
            LogTone::Heading
        };
        build_creature_row(other, tone, if is_hostile { theme::HEALTH } else { theme::ALLY_HEALTH }, atlas)
            .on_click(InputAction::ClickTile(other.position))
            .on_hover(InputAction::HoverTile(Some(other.position)))
    });
    build_column(2.0, rows.chain(build_overflow_label(creatures.len(), max_rows)))
}

fn build_creature_row(actor: &Actor, tone: LogTone, color: Color, atlas: &Atlas) -> Widget {
    let state = build_text(
        format!("{} · ♥{}", truncate_text(&localization::describe_intent(actor), MAX_NAME_LENGTH), actor.get_health()),
        FONT_SMALL,
        tone,
    );
    let name = build_text(
        truncate_text(&capitalize(&actor.get_definition().name), MAX_NAME_LENGTH),
        FONT_SMALL,
        LogTone::Plain,
    )
    .without_text_wrap();
    let name = build_labeled_value(
        build_row(0.0, [name]).with_node(|node| {
            node.min_width = px(0);
            node.overflow = Overflow::clip();
        }),
        state,
    );
    let details =
        build_column(2.0, [name, build_progress_bar(actor.get_health(), actor.get_max_hp(), color, 5.0, None)])
            .with_flex_grow()
            .with_node(|node| node.min_width = px(0));
    build_row(8.0, [build_icon(atlas.get_appearance_key(&actor.get_definition().appearance), 2.0), details])
}

/// Builds the log with the newest line at the bottom. Lines that do not fit entirely wrap into a clipped second column.
fn build_message_log(log: &MessageLog) -> Widget {
    let lines = log.entries.iter().rev().take(MAX_LOG_LINES).enumerate().map(|(age, log_line)| {
        let message = if log_line.repeat_count > 1 {
            format!("{} ×{}", log_line.line.text, log_line.repeat_count)
        } else {
            log_line.line.text.clone()
        };
        let mut widget = build_log_line(&log_line.line.tone.create_line(message), FONT_SMALL)
            .on_click(InputAction::OpenPage(PageId::MessageLog));
        if let Some(formula) = &log_line.formula {
            widget = widget.with_tooltip(formula);
        }
        widget.with_dimmed_text(age >= log.recent_count).with_node(|node| node.width = percent(100))
    });
    let lines = build_column(3.0, lines)
        .with_flex_wrap()
        .with_parent_bounds()
        .with_node(|node| node.flex_direction = FlexDirection::ColumnReverse);
    build_column(0.0, [lines])
        .with_flex_grow()
        .with_node(|node| node.overflow = Overflow::clip())
        .on_click(InputAction::OpenPage(PageId::MessageLog))
}
