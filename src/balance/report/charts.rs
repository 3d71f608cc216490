//! Renders the report's charts as SVG. They contain no text from content packs; the page renders the legends.

use plotters::{coord::types::RangedCoordf64, prelude::*};

use super::ReportStatistics;

const SIZE: (u32, u32) = (520, 300);
/// A colorblind-safe palette.
const COLORS: [RGBColor; 6] = [
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

pub fn get_class_color(class_index: usize) -> RGBColor {
    COLORS[class_index % COLORS.len()]
}

type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// Renders a chart with percentages on the y axis and the indices `0..count`, labeled by `format_label`, on the x axis.
fn render_chart(count: usize, format_label: impl Fn(usize) -> String, draw: impl FnOnce(&mut Chart)) -> String {
    const DRAW_ERROR_MESSAGE: &str = "`SVGBackend` failed to draw into a `String`";
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let mut builder = ChartBuilder::on(&area);
        let builder = builder.margin(12).x_label_area_size(28).y_label_area_size(48);
        let mut chart = builder.build_cartesian_2d(-0.5..count as f64 - 0.5, 0.0..100.0).expect(DRAW_ERROR_MESSAGE);
        let format_tick = |x: &f64| {
            if x.fract() == 0.0 && (0.0..count as f64).contains(x) { format_label(*x as usize) } else { String::new() }
        };
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh().light_line_style(TRANSPARENT).x_labels(count.min(15) + 1).label_style(("sans-serif", 15));
        mesh.x_label_formatter(&format_tick)
            .y_label_formatter(&|y| format!("{y:.0}%"))
            .draw()
            .expect(DRAW_ERROR_MESSAGE);
        draw(&mut chart);
    }
    svg
}

/// The bars of a second content version are drawn beside those of the first, with lower opacity.
pub fn render_win_chart(all_statistics: &[&ReportStatistics]) -> String {
    let classes = &all_statistics[0].classes;
    render_chart(
        classes.len(),
        |_| String::new(),
        |chart| {
            for (series_index, statistics) in all_statistics.iter().enumerate() {
                for (class_index, class) in classes.iter().enumerate() {
                    let Some(wins) = statistics
                        .classes
                        .iter()
                        .find(|class_statistics| class_statistics.id == class.id)
                        .map(|class_statistics| class_statistics.wins)
                    else {
                        continue;
                    };
                    let width = 0.7 / all_statistics.len() as f64;
                    let left = class_index as f64 - 0.35 + width * series_index as f64;
                    let fill = get_class_color(class_index).mix(if series_index == 0 { 0.9 } else { 0.4 }).filled();
                    chart.draw_series([Rectangle::new([(left, 0.0), (left + width, wins.value * 100.0)], fill)]).ok();
                    chart
                        .draw_series([ErrorBar::new_vertical(
                            left + width / 2.0,
                            wins.low * 100.0,
                            wins.value * 100.0,
                            wins.high * 100.0,
                            BLACK.filled(),
                            8,
                        )])
                        .ok();
                }
            }
        },
    )
}

/// The lines of a second content version are dashed.
pub fn render_survival_chart(all_statistics: &[&ReportStatistics]) -> String {
    let point_count = all_statistics
        .iter()
        .flat_map(|statistics| &statistics.classes)
        .map(|class| class.survival.len())
        .max()
        .unwrap_or(1);
    render_chart(
        point_count,
        |index| if index + 1 == point_count { "win".into() } else { index.to_string() },
        |chart| {
            for (series_index, statistics) in all_statistics.iter().enumerate() {
                for (class_index, class) in all_statistics[0].classes.iter().enumerate() {
                    let Some(class_statistics) =
                        statistics.classes.iter().find(|class_statistics| class_statistics.id == class.id)
                    else {
                        continue;
                    };
                    let points = (0..point_count).map(|depth| {
                        (
                            depth as f64,
                            class_statistics.survival[depth.min(class_statistics.survival.len() - 1)] * 100.0,
                        )
                    });
                    match series_index {
                        0 => chart
                            .draw_series(LineSeries::new(points, get_class_color(class_index).stroke_width(3)))
                            .ok(),
                        _ => chart
                            .draw_series(DashedLineSeries::new(
                                points,
                                6,
                                5,
                                get_class_color(class_index).stroke_width(2),
                            ))
                            .ok(),
                    };
                }
            }
        },
    )
}
