//! Converts a [`Page`] to a widget tree according to its [`PageLayout`].

use bevy::prelude::*;

use super::page::{EntryDetail, Page, PageEntry, PageLayout};
use crate::{
    client::{
        action::InputAction,
        theme::{self, FONT_BODY, FONT_LARGE, FONT_SMALL, FontFace},
        ui_context::UiContext,
        widget::*,
    },
    localization::LogTone,
};

const MAX_LABEL_LENGTH: usize = 34;
const SHORT_LABEL_LENGTH: usize = 18;
const WIDE_PAGE_WIDTH: f32 = 900.0;
const ROW_HEIGHT: f32 = FONT_BODY * 2.2;
/// The height reserved for a page's title, buttons and margins.
const FRAME_HEIGHT: f32 = 150.0;

impl Page {
    pub fn build_widget(&self, selected_index: usize, context: &UiContext, is_in_game: bool) -> Widget {
        let selected_index = selected_index.min(self.entries.len().saturating_sub(1));
        let list = self.build_entry_list(selected_index, context);
        let build_details = |skip_count| {
            build_column(5.0, self.details.iter().skip(skip_count).map(|detail| self.build_detail(detail, context)))
        };
        let (width, body) = match self.layout {
            PageLayout::Title => return self.build_title_layout(list, build_details(0), context),
            PageLayout::Epilogue => return self.build_epilogue_layout(list, build_details(0), context),
            PageLayout::Dialogue => return self.build_dialogue_layout(list, build_details, selected_index, context),
            PageLayout::Split => {
                let is_short = |entry: &PageEntry| {
                    entry.label.text.chars().count() + entry.value.text.chars().count() <= SHORT_LABEL_LENGTH
                };
                let details = build_details(0).with_padding(14.0, 12.0).with_background(theme::INSET).with_flex_grow();
                let columns = build_row(
                    14.0,
                    [
                        list.with_width(if self.entries.iter().all(is_short) { 240.0 } else { 390.0 }),
                        details.with_node(|node| {
                            node.flex_basis = px(0);
                            node.overflow = Overflow::clip();
                        }),
                    ],
                );
                let available_height = context.canvas_size.y - FRAME_HEIGHT;
                (
                    WIDE_PAGE_WIDTH,
                    columns.with_node(|node| {
                        node.align_items = AlignItems::Stretch;
                        node.min_height = px(available_height.min(400.0));
                        node.max_height = px(available_height);
                    }),
                )
            }
            PageLayout::Stacked => (640.0, build_column(12.0, [build_details(0), list])),
            PageLayout::List => (WIDE_PAGE_WIDTH, list),
        };
        let title = build_labeled_value(
            build_heading(&self.title, 26.0),
            build_text(&self.subtitle, FONT_BODY, LogTone::Muted),
        );
        let panel = build_column(10.0, [title, build_divider(), body, self.build_button_row(selected_index, context)])
            .with_width(width)
            .with_padding(18.0, 14.0)
            .into_panel(theme::BORDER);
        // If the canvas is wide enough, leave the sidebar uncovered so that its message log stays visible.
        let right_margin =
            if is_in_game && self.backdrop.is_none() && context.canvas_size.x - theme::SIDEBAR_WIDTH >= width {
                theme::SIDEBAR_WIDTH
            } else {
                0.0
            };
        let container = build_row(0.0, [panel])
            .with_centered_content()
            .with_background(theme::MODAL_BACKDROP)
            .with_absolute_position(Some(0.0), Some(0.0), Some(right_margin), Some(0.0));
        build_row(0.0, [self.build_backdrop(context), container]).on_click(InputAction::Back)
    }

    /// Scales the `backdrop` image to cover the canvas and clips the overflow.
    fn build_backdrop(&self, context: &UiContext) -> Widget {
        let picture = self.backdrop.as_ref().map(|picture| context.atlas.get_picture_texture(picture));
        let picture =
            picture.map(|(handle, size)| build_image(handle, size * (context.canvas_size / size).max_element()));
        build_row(0.0, picture)
            .with_centered_content()
            .with_parent_bounds()
            .with_node(|node| node.overflow = Overflow::clip())
    }

    fn build_title_layout(&self, list: Widget, details: Widget, context: &UiContext) -> Widget {
        let name = [
            build_heading(&self.title, context.canvas_size.y / 9.0),
            build_text(&self.subtitle, FONT_BODY, LogTone::Plain)
                .with_padding(10.0, 3.0)
                .with_background(theme::TRANSLUCENT_PANEL),
        ];
        let error_panel = (!self.details.is_empty())
            .then(|| details.with_width(620.0).with_padding(10.0, 6.0).with_background(theme::TRANSLUCENT_PANEL));
        let menu = list
            .with_width(440.0)
            .with_padding(8.0, 8.0)
            .into_panel(theme::BORDER)
            .with_background(theme::TRANSLUCENT_PANEL);
        let children = name
            .into_iter()
            .chain([build_spacer()])
            .chain(error_panel)
            .chain([menu, build_spacer().with_node(|node| node.flex_grow = 0.3)]);
        build_row(
            0.0,
            [
                self.build_backdrop(context),
                build_column(4.0, children)
                    .with_centered_content()
                    .with_padding(0.0, context.canvas_size.y / 30.0)
                    .with_parent_bounds(),
            ],
        )
        .with_background(theme::BACKGROUND)
        .with_pointer_blocking()
    }

    fn build_epilogue_layout(&self, list: Widget, details: Widget, context: &UiContext) -> Widget {
        let panel = build_column(
            10.0,
            [build_heading(&self.title, 28.0), details.with_node(|node| node.row_gap = px(8)), list],
        );
        let panel = panel.with_width(900.0).with_padding(24.0, 16.0).into_panel(theme::BORDER);
        let container = build_row(0.0, [panel]).with_centered_content().with_absolute_position(
            Some(0.0),
            None,
            Some(0.0),
            Some(24.0),
        );
        build_row(0.0, [self.build_backdrop(context), container])
            .with_background(theme::BACKGROUND)
            .with_pointer_blocking()
    }

    fn build_dialogue_layout(
        &self,
        list: Widget,
        build_details: impl Fn(usize) -> Widget,
        selected_index: usize,
        context: &UiContext,
    ) -> Widget {
        let portrait = self
            .details
            .first()
            .filter(|first| matches!(first, EntryDetail::Portrait(..)))
            .map(|first| self.build_detail(first, context));
        let name = (!self.title.is_empty()).then(|| build_heading(&self.title, FONT_LARGE));
        let pagination_row =
            self.build_pagination_button(selected_index, context).map(|button| build_row(0.0, [button]));
        let text_column = build_column(
            8.0,
            name.into_iter().chain([build_details(portrait.iter().len()), build_divider(), list]).chain(pagination_row),
        );
        let panel = build_row(
            16.0,
            portrait.into_iter().chain([text_column.with_flex_grow().with_node(|node| node.flex_basis = px(0))]),
        );
        let panel = panel
            .with_node(|node| node.align_items = AlignItems::Start)
            .with_padding(16.0, 14.0)
            .into_panel(theme::BORDER);
        build_row(0.0, [panel.with_absolute_position(Some(12.0), None, Some(theme::SIDEBAR_WIDTH + 12.0), Some(12.0))])
            .with_pointer_blocking()
    }

    fn count_visible_entries(&self, context: &UiContext) -> usize {
        let reserved_height = match self.layout {
            PageLayout::Split | PageLayout::List | PageLayout::Title => 0.0,
            PageLayout::Stacked | PageLayout::Epilogue => 60.0,
            PageLayout::Dialogue => 130.0,
        };
        let has_icons = self.entries.iter().any(|entry| entry.icon.is_some());
        let height = if has_icons { ROW_HEIGHT.max(context.icon_size) } else { ROW_HEIGHT };
        (((context.canvas_size.y - FRAME_HEIGHT - reserved_height) / height) as usize).clamp(1, 16)
    }

    /// Builds the page of entries that contains `selected_index`. Long lists paginate instead of scrolling, so that
    /// entries do not move under the pointer.
    fn build_entry_list(&self, selected_index: usize, context: &UiContext) -> Widget {
        let page_size = self.count_visible_entries(context);
        let visible_entries =
            self.entries.iter().enumerate().skip(selected_index / page_size * page_size).take(page_size);
        let has_icons = self.entries.iter().any(|entry| entry.icon.is_some());
        let click_to_select = self.entries.iter().any(PageEntry::requires_confirmation);
        let rows = visible_entries.map(|(index, entry)| {
            let widget =
                self.build_entry_row(index, entry, has_icons, context).on_click(InputAction::ConfirmEntry(index));
            match (index == selected_index, click_to_select) {
                (true, _) => {
                    widget.with_border(theme::get_text_color(LogTone::Treasure)).with_background(theme::SELECTED)
                }
                (false, true) => widget.on_click(InputAction::SelectEntry(index)),
                (false, false) => widget.on_hover(InputAction::SelectEntry(index)),
            }
            .with_node(|node| node.border = UiRect::left(px(3)))
        });
        build_column(0.0, rows)
    }

    fn build_entry_row(&self, index: usize, entry: &PageEntry, has_icons: bool, context: &UiContext) -> Widget {
        let picture =
            entry.icon.as_ref().map(|appearance| build_icon(context.atlas.get_appearance_key(appearance), 2.0));
        let picture =
            has_icons.then(|| build_row(0.0, picture).with_width(context.icon_size + 2.0).with_centered_content());
        let key = (self.layout == PageLayout::Dialogue).then(|| {
            build_text(context.key_bindings.get_key_label(InputAction::HotbarSlot(index)), FONT_BODY, LogTone::Treasure)
                .with_width(14.0)
                .with_node(|node| node.flex_shrink = 0.0)
        });
        let mut label = entry.label.clone();
        // The details pane shows the untruncated name.
        if self.layout == PageLayout::Split {
            label.text = truncate_text(&label.text, MAX_LABEL_LENGTH);
        }
        let size = if self.layout == PageLayout::Title { 17.0 } else { FONT_BODY };
        let mut value = build_log_line(&entry.value, FONT_SMALL)
            .with_node(|node| node.max_width = percent(if self.layout == PageLayout::Dialogue { 40 } else { 70 }));
        // The layout can measure text that exactly fits as two lines, which would lift it above its label.
        if entry.value.text.chars().count() <= SHORT_LABEL_LENGTH {
            value = value.without_text_wrap();
        }
        let height = if self.layout == PageLayout::Dialogue { 27.0 } else { ROW_HEIGHT };
        build_row(
            8.0,
            key.into_iter().chain(picture).chain([build_labeled_value(build_log_line(&label, size), value)
                .with_flex_grow()
                .with_node(|node| node.min_width = px(0))]),
        )
        .with_padding(8.0, 0.0)
        .with_node(|node| node.min_height = px(height))
    }

    fn build_detail(&self, detail: &EntryDetail, context: &UiContext) -> Widget {
        match detail {
            EntryDetail::Title(appearance, title) => {
                let picture =
                    appearance.as_ref().map(|appearance| build_icon(context.atlas.get_appearance_key(appearance), 3.0));
                build_row(10.0, picture.into_iter().chain([build_heading(title, FONT_LARGE)]))
            }
            EntryDetail::Line(text_line) => build_log_line(
                text_line,
                if matches!(self.layout, PageLayout::Dialogue | PageLayout::Epilogue) { 17.0 } else { FONT_BODY },
            ),
            EntryDetail::Pair(label, value) => {
                build_labeled_value(build_text(label, FONT_BODY, LogTone::Plain), build_log_line(value, FONT_BODY))
            }
            EntryDetail::TextField => {
                build_row(0.0, [build_text_field(FontFace::Title, FONT_LARGE, LogTone::Treasure)])
                    .with_padding(8.0, 5.0)
                    .with_background(theme::INSET)
            }
            EntryDetail::Separator => build_divider(),
            EntryDetail::Portrait(picture, appearance) => {
                let portrait = picture
                    .as_ref()
                    .map(|picture| build_image(context.atlas.get_picture_texture(picture).0, Vec2::splat(128.0)));
                let frame = build_row(
                    0.0,
                    [portrait.unwrap_or_else(|| build_icon(context.atlas.get_appearance_key(appearance), 6.0))],
                )
                .with_centered_content()
                .with_border(theme::BORDER)
                .with_background(theme::RAISED);
                frame.with_width(132.0).with_node(|node| node.height = px(132))
            }
            EntryDetail::Buttons(buttons) => build_row(
                6.0,
                buttons.iter().map(|(label, action)| build_button("", label, *action).with_padding(12.0, 8.0)),
            )
            .with_flex_wrap(),
        }
    }

    fn build_pagination_button(&self, selected_index: usize, context: &UiContext) -> Option<Widget> {
        let page_size = self.count_visible_entries(context);
        let (page, page_count) = (selected_index / page_size + 1, self.entries.len().div_ceil(page_size));
        (page_count > 1).then(|| {
            build_button(
                "↓",
                &format!("page {page} of {page_count}"),
                InputAction::SelectEntry(page % page_count * page_size),
            )
        })
    }

    fn build_button_row(&self, selected_index: usize, context: &UiContext) -> Widget {
        let entry = self.entries.get(selected_index);
        let confirm_button = entry
            .filter(|entry| entry.action.is_some())
            .map(|entry| context.build_button(entry.action_label, InputAction::Confirm));
        let secondary_actions = entry
            .into_iter()
            .flat_map(|entry| &entry.secondary_actions)
            .filter(|secondary_action| !secondary_action.action_label.is_empty());
        let trailing_widgets = [
            self.build_pagination_button(selected_index, context),
            Some(build_spacer()),
            Some(context.build_button("close", InputAction::Back)),
        ];
        build_row(
            6.0,
            confirm_button
                .into_iter()
                .chain(secondary_actions.map(|secondary_action| {
                    context.build_button(secondary_action.action_label, secondary_action.trigger)
                }))
                .chain(trailing_widgets.into_iter().flatten()),
        )
    }
}
