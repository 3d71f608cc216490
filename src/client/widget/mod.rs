//! A declarative widget tree, rebuilt in full whenever its inputs change.

mod reconcile;

use bevy::prelude::*;
pub use reconcile::{WidgetTree, plugin};

use super::{
    action::InputAction,
    atlas::AtlasKey,
    theme::{self, FontFace},
};
use crate::localization::{LogLine, LogTone};

#[derive(Clone, Default)]
pub struct Widget {
    style: WidgetStyle,
    children: Vec<Widget>,
}

#[derive(Clone, Default, PartialEq)]
struct WidgetStyle {
    node: Node,
    background: Option<Color>,
    border_color: Option<Color>,
    content: WidgetContent,
    /// Disables text wrapping.
    no_wrap: bool,
    pointer: Option<PointerActions>,
}

#[derive(Clone, Default, PartialEq)]
enum WidgetContent {
    #[default]
    Box,
    Text(String, FontFace, f32, Color),
    /// An atlas sprite and its zoom: the approximate number of UI pixels per sprite pixel.
    Icon(AtlasKey, f32),
    /// An image stretched to the size of its node.
    Image(Handle<Image>),
    /// The parent of the `TextField` entity. A tree has at most one.
    TextField(FontFace, f32, Color),
}

/// The pointer behavior of a node. A node with this component blocks pointer input to the map.
#[derive(Component, Clone, Default, PartialEq)]
#[require(Pickable)]
pub struct PointerActions {
    pub click: Option<InputAction>,
    pub hover: Option<InputAction>,
    /// A one-line description shown on hover.
    pub tooltip: Option<String>,
    /// The size in tiles of the map that the node displays, used to convert the pointer position to a tile.
    pub map_size: Option<UVec2>,
}

#[derive(Clone, Copy)]
pub enum WidgetBorder {
    Left,
    Top,
    Right,
    Bottom,
}

pub fn build_column(gap: f32, children: impl IntoIterator<Item = Widget>) -> Widget {
    build_row(gap, children).with_node(|node| {
        node.flex_direction = FlexDirection::Column;
        node.align_items = AlignItems::Stretch;
    })
}

pub fn build_row(gap: f32, children: impl IntoIterator<Item = Widget>) -> Widget {
    let node =
        Node { row_gap: px(gap), column_gap: px(gap), align_items: AlignItems::Center, flex_shrink: 0.0, ..default() };
    Widget { style: WidgetStyle { node, ..default() }, children: children.into_iter().collect() }
}

/// Builds an empty widget that fills the remaining space.
pub fn build_spacer() -> Widget {
    Widget::default().with_flex_grow()
}

pub fn build_text(text: impl Into<String>, size: f32, tone: LogTone) -> Widget {
    let content = WidgetContent::Text(text.into(), FontFace::Text, size, theme::get_text_color(tone));
    Widget { style: WidgetStyle { content, ..default() }, ..default() }
}

/// Builds the widget that displays the `TextField`. It fills the remaining width of its row.
pub fn build_text_field(font_face: FontFace, size: f32, tone: LogTone) -> Widget {
    let content = WidgetContent::TextField(font_face, size, theme::get_text_color(tone));
    Widget { style: WidgetStyle { content, ..default() }, ..default() }.with_flex_grow().with_node(|node| {
        node.flex_basis = px(0);
        node.min_width = px(0);
    })
}

pub fn truncate_text(text: &str, max_length: usize) -> String {
    if text.chars().count() > max_length {
        text.chars().take(max_length.saturating_sub(1)).chain(['…']).collect()
    } else {
        text.into()
    }
}

/// Returns the side length of an icon in UI pixels, with `zoom` rounded to an integer scale in physical pixels.
/// `pixel_ratio` is the number of physical pixels per UI pixel.
pub fn compute_icon_size(zoom: f32, pixel_ratio: f32) -> f32 {
    crate::content::SpriteImage::SIDE as f32 * (zoom * pixel_ratio).round().max(1.0) / pixel_ratio
}

/// Builds the "and N more" label of a truncated list. Returns `None` unless `total_count` exceeds `visible_count`.
pub fn build_overflow_label(total_count: usize, visible_count: usize) -> Option<Widget> {
    (total_count > visible_count)
        .then(|| build_text(format!("and {} more", total_count - visible_count), theme::FONT_SMALL, LogTone::Muted))
}

pub fn build_log_line(line: &LogLine, size: f32) -> Widget {
    build_text(&line.text, size, line.tone).with_node(|node| node.flex_shrink = 0.0)
}

pub fn build_heading(text: impl Into<String>, size: f32) -> Widget {
    build_text(text, size, LogTone::Treasure).with_font_face(FontFace::Title)
}

pub fn build_icon(atlas_key: AtlasKey, zoom: f32) -> Widget {
    let node = Node { flex_shrink: 0.0, ..default() };
    Widget { style: WidgetStyle { node, content: WidgetContent::Icon(atlas_key, zoom), ..default() }, ..default() }
}

pub fn build_image(image: Handle<Image>, size: Vec2) -> Widget {
    let node = Node { flex_shrink: 0.0, width: px(size.x), height: px(size.y), ..default() };
    Widget { style: WidgetStyle { node, content: WidgetContent::Image(image), ..default() }, ..default() }
}

/// Builds a row with `label` on the left and `value` on the right.
pub fn build_labeled_value(label: Widget, value: Widget) -> Widget {
    build_row(8.0, [label.with_flex_grow(), value.with_node(|node| node.flex_shrink = 0.0)])
}

pub fn build_divider() -> Widget {
    build_row(0.0, []).with_background(theme::RAISED).with_node(|node| node.height = px(2))
}

/// Builds a strip along one `edge` of the parent. Bevy shades the whole area that a border encloses, so large borders
/// are composed of strips.
pub fn build_border_strip(edge: WidgetBorder, thickness: f32, color: Color) -> Widget {
    build_row(0.0, []).with_background(color).with_parent_bounds().with_node(|node| match edge {
        WidgetBorder::Left => {
            node.right = Val::Auto;
            node.width = px(thickness);
        }
        WidgetBorder::Right => {
            node.left = Val::Auto;
            node.width = px(thickness);
        }
        WidgetBorder::Top => {
            node.bottom = Val::Auto;
            node.height = px(thickness);
        }
        WidgetBorder::Bottom => {
            node.top = Val::Auto;
            node.height = px(thickness);
        }
    })
}

pub fn build_button(key: &str, label: &str, action: InputAction) -> Widget {
    let key = (!key.is_empty()).then(|| build_text(key, theme::FONT_SMALL, LogTone::Treasure));
    build_row(5.0, key.into_iter().chain([build_text(label, theme::FONT_SMALL, LogTone::Plain)]))
        .with_padding(7.0, 4.0)
        .with_background(theme::RAISED)
        .on_click(action)
}

pub fn build_progress_bar(value: i32, max_value: i32, color: Color, height: f32, label: Option<String>) -> Widget {
    let fraction = (value as f32 / max_value.max(1) as f32).clamp(0.0, 1.0);
    let fill = build_row(0.0, [])
        .with_background(color)
        .with_absolute_position(Some(0.0), Some(0.0), None, Some(0.0))
        .with_node(|node| node.width = percent(fraction * 100.0));
    build_row(0.0, [fill].into_iter().chain(label.map(|label| build_text(label, theme::FONT_SMALL, LogTone::Plain))))
        .with_background(theme::INSET)
        .with_node(|node| {
            node.height = px(height);
            node.justify_content = JustifyContent::Center;
        })
}

impl Widget {
    pub fn with_node(mut self, modify: impl FnOnce(&mut Node)) -> Self {
        modify(&mut self.style.node);
        self
    }

    pub fn with_flex_grow(self) -> Self {
        self.with_node(|node| {
            node.flex_grow = 1.0;
            node.flex_shrink = 1.0;
        })
    }

    pub fn with_width(self, width: f32) -> Self {
        self.with_node(|node| node.width = px(width))
    }

    pub fn with_padding(self, horizontal: f32, vertical: f32) -> Self {
        self.with_node(|node| node.padding = UiRect::axes(px(horizontal), px(vertical)))
    }

    pub fn without_text_wrap(mut self) -> Self {
        self.style.no_wrap = true;
        self
    }

    pub fn with_flex_wrap(self) -> Self {
        self.with_node(|node| node.flex_wrap = FlexWrap::Wrap)
    }

    pub fn with_centered_content(self) -> Self {
        self.with_node(|node| {
            node.align_items = AlignItems::Center;
            node.justify_content = JustifyContent::Center;
        })
    }

    /// Positions the widget by its offsets from the parent's edges. An offset of `None` becomes `Val::Auto`.
    pub fn with_absolute_position(
        self,
        left: Option<f32>,
        top: Option<f32>,
        right: Option<f32>,
        bottom: Option<f32>,
    ) -> Self {
        self.with_node(|node| {
            node.left = left.map_or(Val::Auto, px);
            node.top = top.map_or(Val::Auto, px);
            node.right = right.map_or(Val::Auto, px);
            node.bottom = bottom.map_or(Val::Auto, px);
            node.position_type = PositionType::Absolute;
        })
    }

    pub fn with_parent_bounds(self) -> Self {
        self.with_absolute_position(Some(0.0), Some(0.0), Some(0.0), Some(0.0))
    }

    pub fn with_background(mut self, color: Color) -> Self {
        self.style.background = Some(color);
        self
    }

    pub fn with_border(mut self, border_color: Color) -> Self {
        self.style.border_color = Some(border_color);
        self.with_background(theme::PANEL).with_node(|node| node.border = UiRect::all(px(2)))
    }

    /// Adds a border of `border_color` and the panel background, and blocks pointer input to the map.
    pub fn into_panel(self, border_color: Color) -> Self {
        self.with_border(border_color).with_pointer_blocking()
    }

    pub fn with_pointer_blocking(mut self) -> Self {
        self.style.pointer.get_or_insert_default();
        self
    }

    pub fn with_font_face(mut self, font_face: FontFace) -> Self {
        if let WidgetContent::Text(_, current_face, ..) = &mut self.style.content {
            *current_face = font_face;
        }
        self
    }

    pub fn with_dimmed_text(mut self, is_dimmed: bool) -> Self {
        if is_dimmed && let WidgetContent::Text(.., color) = &mut self.style.content {
            color.set_alpha(0.55);
        }
        self
    }

    pub fn on_click(mut self, action: InputAction) -> Self {
        self.style.pointer.get_or_insert_default().click = Some(action);
        self
    }

    pub fn with_tooltip(mut self, text: impl Into<String>) -> Self {
        self.style.pointer.get_or_insert_default().tooltip = Some(text.into());
        self
    }

    pub fn with_map_size(mut self, map_size: UVec2) -> Self {
        self.style.pointer.get_or_insert_default().map_size = Some(map_size);
        self
    }

    pub fn on_hover(mut self, action: InputAction) -> Self {
        self.style.pointer.get_or_insert_default().hover = Some(action);
        self
    }
}
