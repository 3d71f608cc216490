//! Renders the report as a self-contained HTML page. `maud` escapes all interpolated names.

use maud::{DOCTYPE, Html, html};

use super::{
    Comparison, Estimate, ReportStatistics, SamplePlan, charts, comparison::Difference, statistics::UsageStatistics,
};

/// The prefix of every report, which distinguishes it from other HTML files.
pub const PAGE_SIGNATURE: &str =
    r#"<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>Deepwarden balance report</title>"#;
const VISIBLE_ROW_COUNT: usize = 12;
/// The minimum sample size for listing the win rate of an item or ability.
const MIN_GAME_COUNT: usize = 20;

fn format_percent(ratio: f64) -> String {
    format!("{:.1}%", ratio * 100.0)
}

fn render_estimate(ratio: Estimate) -> Html {
    let interval = format!(" ({:.0} to {:.0})", ratio.low * 100.0, ratio.high * 100.0);
    html! { (format_percent(ratio.value)) span.faint { (interval) } }
}

fn render_point_change(change: Estimate) -> Html {
    html! {
        span.real[!change.is_noise()] { (format!("{:+.1}", change.value * 100.0)) }
        span.faint { (format!(" ({:+.1} to {:+.1})", change.low * 100.0, change.high * 100.0)) }
    }
}

fn render_bar(ratio: f64) -> Html {
    html! { td.bar { div style=(format!("width: {:.0}%", ratio.min(1.0) * 100.0)) {} } }
}

/// Shows the first `visible_count` rows, and puts the rest in a collapsed `<details>` element.
fn render_table(headers: &[&str], rows: Vec<Html>, visible_count: usize) -> Html {
    let render_rows = |rows: &[Html]| {
        html! { table { tr { @for header in headers { th { (header) } } } @for row in rows { (row) } } }
    };
    let (visible_rows, collapsed_rows) = rows.split_at(visible_count.min(rows.len()));
    html! { (render_rows(visible_rows)) @if !collapsed_rows.is_empty() { details { summary { (collapsed_rows.len()) " more" } (render_rows(collapsed_rows)) } } }
}

pub fn render_page(statistics: &ReportStatistics, comparison: Option<&Comparison>, plan: SamplePlan) -> String {
    let all_statistics: Vec<_> =
        [statistics].into_iter().chain(comparison.map(|comparison| &comparison.other)).collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                title { "Deepwarden balance report" }
                style { (Html::from_already_escaped_const(include_str!("page.css"))) }
            }
            body {
                h1 { "Balance report: " (statistics.name) @if let Some(other) = all_statistics.get(1) { " against " (other.name) } }
                p {
                    (plan.games_per_class) " games by the bot for each class, from seed " (plan.first_seed)
                    ". In brackets are 95% confidence intervals, unless a table says otherwise."
                }
                @for entry in &all_statistics {
                    @if let Some((seed, class)) = entry.failures.first() {
                        p.alarm {
                            "With " (entry.name) ", " (entry.failures.len()) " games got stuck or crashed, and count as lost. "
                            "The first is " (class) " on seed " (seed) "."
                        }
                    }
                }
                (render_charts(&all_statistics))
                @if let Some(comparison) = comparison { (render_differences(statistics, comparison)) }
                @for entry in &all_statistics { (render_details(entry, all_statistics.len() > 1)) }
            }
        }
    };
    page.into_string()
}

fn render_charts(all_statistics: &[&ReportStatistics]) -> Html {
    html! {
        .side-by-side {
            div { h3 { "Win rate by class" } (Html::from_already_escaped(charts::render_win_chart(all_statistics))) }
            div { h3 { "Survival by depth" } (Html::from_already_escaped(charts::render_survival_chart(all_statistics))) }
        }
        p {
            @for (index, class) in all_statistics[0].classes.iter().enumerate() {
                @let color = charts::get_class_color(index);
                span.key style=(format!("background: rgb({} {} {})", color.0, color.1, color.2)) {} (class.name)
            }
            @if let Some(other) = all_statistics.get(1) { span.faint { ". Pale and dashed: " (other.name) } }
        }
    }
}

fn render_differences(first: &ReportStatistics, comparison: &Comparison) -> Html {
    let render_row = |row: &Difference| {
        html! { tr.noise[row.is_noise] {
            td { (row.label) } td { (format_percent(row.first)) } td { (format_percent(row.second)) } td { (render_point_change(row.change)) }
            td.real[!row.is_noise] { @if row.is_noise { "only noise" } @else { "real" } }
        } }
    };
    let headers = ["", &first.name, &comparison.other.name, "change, in points", ""];
    let render_section = |title: &str, rows: &[Difference], visible_count: usize| {
        html! { h3 { (title) } (render_table(&headers, rows.iter().map(render_row).collect(), visible_count)) }
    };
    let count_significant = |rows: &[Difference]| rows.iter().filter(|row| !row.is_noise).count().max(3);
    html! {
        h2 { "What differs" }
        (render_section("Wins (a 95% interval for all classes, and 99.9% for each)", &comparison.wins, usize::MAX))
        (render_section("Survival (99.9% intervals)", &comparison.survival, usize::MAX))
        (render_section("Games ended by each killer (99.9% intervals)", &comparison.killers, count_significant(&comparison.killers)))
        (render_section("Health that a duel costs (99.9% intervals)", &comparison.duels, count_significant(&comparison.duels)))
    }
}

fn render_details(statistics: &ReportStatistics, is_comparison: bool) -> Html {
    let render_title =
        |title: &str| html! { h2 { (title) @if is_comparison { span.faint { " · " (statistics.name) } } } };
    html! {
        (render_title("Wins and deaths")) (render_outcomes(statistics))
        (render_title("Duels")) (render_duels(statistics))
        (render_title("Items and abilities")) (render_usage(&statistics.usages))
        (render_title("Level-up choices")) (render_perks(statistics))
    }
}

fn render_outcomes(statistics: &ReportStatistics) -> Html {
    let styles = statistics.classes.iter().take(1).flat_map(|class| &class.wins_by_style).map(|(style, _)| &**style);
    let headers: Vec<&str> = ["class", "tactical bot"].into_iter().chain(styles).chain(["actions in a win"]).collect();
    let classes = statistics.classes.iter().map(|class| {
        html! { tr {
            td { (class.name) } td { (render_estimate(class.wins)) }
            @for &(_, wins) in &class.wins_by_style { td { (render_estimate(wins)) } }
            td { (format!("{:.0}", class.mean_actions_per_win)) }
        } }
    });
    let depths = statistics.death_ratio_by_depth.iter().enumerate();
    let depths = depths.map(
        |(depth, &ratio)| html! { tr { td { (depth) } td { (format_percent(ratio)) } (render_bar(ratio * 3.0)) } },
    );
    let max_ratio = statistics.killers.first().map_or(1.0, |killer| killer.1.value);
    let killers = statistics.killers.iter().map(|(name, ratio)| {
        html! { tr { td { (name) } td { (render_estimate(*ratio)) } (render_bar(ratio.value / max_ratio)) } }
    });
    html! {
        (render_table(&headers, classes.collect(), usize::MAX))
        .side-by-side {
            div { h3 { "Where heroes die" } (render_table(&["deepest level", "of the deaths", ""], depths.collect(), usize::MAX)) }
            div { h3 { "What kills" } (render_table(&["", "of all games", ""], killers.collect(), VISIBLE_ROW_COUNT)) }
        }
    }
}

fn render_duels(statistics: &ReportStatistics) -> Html {
    let headers: Vec<&str> =
        ["enemy", "depth"].into_iter().chain(statistics.classes.iter().map(|class| &*class.name)).collect();
    let render_cell = |&result: &Option<(f64, Estimate)>| match result {
        Some((win, cost)) => {
            let cell_style = format!("background: rgb(213 94 0 / {:.2})", cost.value.sqrt() * 0.7);
            html! { td style=(cell_style) { (format!("{:.0}% for {:.0}%", win * 100.0, cost.value * 100.0)) } }
        }
        None => html! { td.faint { "none got there" } },
    };
    let rows = statistics.duels.iter().map(|duels| {
        html! { tr { td { (duels.name) } td { (duels.depth) } @for result in &duels.by_class { (render_cell(result)) } } }
    });
    html! {
        p {
            "The chance to win toe to toe, alone and without supplies, and the share of health that it costs. "
            "The heroes are the bot's own, as they were on reaching the enemy's first depth."
        }
        (render_table(&headers, rows.collect(), usize::MAX))
    }
}

fn render_usage(usages: &[UsageStatistics]) -> Html {
    let render_list = |label: &str, predicate: fn(&UsageStatistics) -> bool| {
        let names: Vec<_> = usages.iter().filter(|usage| predicate(usage)).map(|usage| &*usage.name).collect();
        html! { p { b { (label) ": " } @if names.is_empty() { "none" } @else { (names.join(", ")) } "." } }
    };
    let rows = usages.iter().filter(|usage| usage.game_count >= MIN_GAME_COUNT).map(|usage| {
        html! { tr {
            td { (usage.name) } td { (usage.category) } td { (usage.game_count) }
            td { (render_estimate(usage.wins)) } td { (render_point_change(usage.lift)) }
        } }
    });
    html! {
        (render_list("Never used by the bot", |usage| usage.game_count == 0))
        (render_list("Nearly always wins", |usage| usage.game_count >= MIN_GAME_COUNT && usage.wins.value > 0.95))
        p {
            "The edge is over games of the same class that had got as deep, with a 99.9% interval. "
            "What is used only in danger looks worse than it is."
        }
        (render_table(&["", "", "games used in", "of those, won", "edge, in points"], rows.collect(), VISIBLE_ROW_COUNT))
    }
}

fn render_perks(statistics: &ReportStatistics) -> Html {
    let has_trial = statistics.perks.iter().any(|perk| perk.effect.is_some());
    let rows = statistics.perks.iter().map(|perk| {
        html! { tr {
            td { (perk.name) } td { (perk.offer_count) }
            td { @if perk.pick_rate == 0.0 { "never" } @else { (format_percent(perk.pick_rate)) } }
            @if has_trial {
                td { @if let Some(effect) = perk.effect { (render_point_change(effect)) } }
                td.real[perk.winner_pick_rate > Some(2.0 / 3.0)] { @if let Some(win_probability) = perk.winner_pick_rate { (format_percent(win_probability)) } }
            }
        } }
    });
    let headers = ["", "offers", "taken by the bot", "adds to wins, in points", "right"];
    html! {
        @if has_trial {
            p {
                "The last two columns come from games in which the bot chose at random. Of two games that differ "
                "in a choice and in their result, it was right if the winner took it: 50% is even."
            }
        }
        (render_table(&headers[..if has_trial { 5 } else { 3 }], rows.collect(), usize::MAX))
    }
}
