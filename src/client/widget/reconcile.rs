//! Reconciles Bevy's UI nodes with the [`WidgetTree`], updating only the nodes that differ.

use bevy::{prelude::*, text::EditableText};

use super::{PointerActions, Widget, WidgetContent, WidgetStyle, compute_icon_size};
use crate::{
    client::{
        atlas::Atlas,
        frame_pacing::FramePacing,
        schedule::ClientSystems,
        text_field::TextField,
        theme::{self, Canvas, Fonts},
    },
    persistence::Settings,
};

/// The root widget of the UI.
#[derive(Resource, Default)]
pub struct WidgetTree(pub Widget);

struct MountedWidget {
    entity: Entity,
    style: Option<WidgetStyle>,
    children: Vec<MountedWidget>,
}

impl MountedWidget {
    fn contains_text_field(&self) -> bool {
        matches!(self.style, Some(WidgetStyle { content: WidgetContent::TextField(..), .. }))
            || self.children.iter().any(Self::contains_text_field)
    }
}

pub fn plugin(app: &mut App) {
    // Only the nodes with `PointerActions` are pickable. The pointer passes through the others to the map.
    app.insert_resource(UiPickingSettings { require_markers: true })
        .init_resource::<WidgetTree>()
        .add_systems(Update, reconcile_widget_tree.in_set(ClientSystems::Animate));
}

fn reconcile_widget_tree(
    tree: Res<WidgetTree>,
    mut root: Local<Option<MountedWidget>>,
    mut commands: Commands,
    (fonts, atlas, mut pacing): (Res<Fonts>, Res<Atlas>, ResMut<FramePacing>),
    (canvas, settings): (Res<Canvas>, Res<Settings>),
    text_field: Single<(Entity, Ref<EditableText>), With<TextField>>,
) {
    let (text_field, editable_text) = text_field.into_inner();
    if editable_text.is_changed() {
        pacing.request_redraw();
    }
    let pixel_ratio = canvas.pixel_ratio;
    let is_stale = canvas.is_changed() || atlas.is_changed() || settings.is_changed();
    if !tree.is_changed() && !is_stale {
        return;
    }
    let root = root.get_or_insert_with(|| MountedWidget {
        entity: commands.spawn_empty().id(),
        style: None,
        children: Vec::new(),
    });
    let mut reconciler = Reconciler {
        commands,
        fonts: &fonts,
        atlas: &atlas,
        settings: &settings,
        pixel_ratio,
        is_stale,
        has_changes: false,
        text_field,
        text_field_mount: None,
    };
    reconciler.reconcile_widget(root, &tree.0);
    if let Some(mount) = reconciler.text_field_mount {
        let node = Node { width: percent(100), ..default() };
        reconciler.commands.entity(text_field).insert((mount, node, Visibility::Inherited, PointerActions::default()));
    }
    if reconciler.has_changes {
        pacing.request_redraw();
    }
}

struct Reconciler<'a, 'w, 's> {
    commands: Commands<'w, 's>,
    fonts: &'a Fonts,
    atlas: &'a Atlas,
    settings: &'a Settings,
    pixel_ratio: f32,
    is_stale: bool,
    has_changes: bool,
    text_field: Entity,
    /// The new parent and style of `text_field`. Inserted last, after the field is detached from its previous parent.
    text_field_mount: Option<(ChildOf, TextFont, TextColor)>,
}

impl Reconciler<'_, '_, '_> {
    fn reconcile_widget(&mut self, mounted: &mut MountedWidget, widget: &Widget) {
        if mounted.style.as_ref() != Some(&widget.style) || self.is_stale {
            self.apply_style(mounted.entity, &widget.style);
            mounted.style = Some(widget.style.clone());
        }
        // A node cannot change its `WidgetContent` variant, so respawn the children from the first mismatch onward.
        let get_content_kind = |style: &WidgetStyle| std::mem::discriminant(&style.content);
        let pairs = mounted.children.iter().zip(&widget.children);
        let reused_count = pairs
            .take_while(|(old, new)| old.style.as_ref().map(get_content_kind) == Some(get_content_kind(&new.style)))
            .count();
        for removed_child in mounted.children.drain(reused_count..) {
            // The text field outlives its parent, because it must accept keys before its next parent is spawned.
            if removed_child.contains_text_field() {
                self.commands.entity(self.text_field).remove::<ChildOf>().insert(TextField::create_hidden_bundle());
            }
            self.commands.entity(removed_child.entity).despawn();
            self.has_changes = true;
        }
        mounted.children.resize_with(widget.children.len(), || {
            let entity = self.commands.spawn((Node::default(), ChildOf(mounted.entity))).id();
            MountedWidget { entity, style: None, children: Vec::new() }
        });
        for (mounted_child, child) in mounted.children.iter_mut().zip(&widget.children) {
            self.reconcile_widget(mounted_child, child);
        }
    }

    fn apply_style(&mut self, entity: Entity, style: &WidgetStyle) {
        self.has_changes = true;
        let mut node = style.node.clone();
        let mut entity = self.commands.entity(entity);
        match &style.content {
            WidgetContent::Box => {}
            WidgetContent::Image(image) => {
                entity.insert(ImageNode::new(image.clone()).with_mode(NodeImageMode::Stretch));
            }
            WidgetContent::Text(text, font_face, size, color) => {
                let layout =
                    TextLayout::linebreak(if style.no_wrap { LineBreak::NoWrap } else { LineBreak::WordOrCharacter });
                entity.insert((
                    Text::new(text),
                    self.fonts.get(*font_face, *size),
                    TextColor(theme::apply_palette(*color, self.settings)),
                    layout,
                ));
            }
            WidgetContent::TextField(font_face, size, color) => {
                let color = TextColor(theme::apply_palette(*color, self.settings));
                self.text_field_mount = Some((ChildOf(entity.id()), self.fonts.get(*font_face, *size), color));
            }
            WidgetContent::Icon(atlas_key, zoom) => {
                let rect = self.atlas.get_rect(*atlas_key);
                let icon_size = compute_icon_size(*zoom, self.pixel_ratio);
                node.width = px(icon_size);
                node.height = px(icon_size);
                entity.insert(ImageNode {
                    rect: Some(rect),
                    color: atlas_key.tint,
                    ..ImageNode::new(self.atlas.image.clone())
                });
            }
        }
        let [background, border_color] = [style.background, style.border_color]
            .map(|color| theme::apply_palette(color.unwrap_or(Color::NONE), self.settings));
        entity.insert((node, BackgroundColor(background), BorderColor::all(border_color)));
        match &style.pointer {
            Some(pointer) => entity.insert(pointer.clone()),
            None => entity.remove::<(PointerActions, Pickable)>(),
        };
    }
}
