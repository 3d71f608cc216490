//! Maps pointer movement and clicks to actions, for the target that Bevy's picking found.

use bevy::{
    ecs::system::SystemParam,
    input::ButtonState,
    picking::{
        hover::HoverMap,
        pointer::{PointerId, PointerLocation},
    },
    prelude::*,
    window::WindowEvent,
};

use super::{
    dispatch::{DeviceEvent, HandleInput, InputSystems},
    screen_guard::{PressKind, ScreenGuard},
};
use crate::{
    client::{
        action::InputAction,
        render::{CameraFocus, get_tile_at},
        screen::Screen,
        state::HoverState,
        widget::PointerActions,
    },
    grid::GridPosition,
};

enum PointerTarget<'a> {
    Widget(&'a PointerActions),
    Tile(GridPosition),
}

/// Reads the mouse pointer. Picking runs once per frame, so all events of a frame share its last position and target.
#[derive(SystemParam)]
struct MousePointer<'w, 's> {
    pointers: Query<'w, 's, (&'static PointerId, &'static PointerLocation)>,
    hover_map: Res<'w, HoverMap>,
    widgets: Query<'w, 's, &'static PointerActions>,
    camera: Query<'w, 's, (&'static Camera, &'static GlobalTransform), With<CameraFocus>>,
}

impl MousePointer<'_, '_> {
    /// Returns the position in logical window pixels, or `None` if the pointer has never been in the window.
    fn get_position(&self) -> Option<Vec2> {
        let (_, pointer) = self.pointers.iter().find(|(id, _)| id.is_mouse())?;
        Some(pointer.location()?.position)
    }

    /// Returns the hovered widget, or the map tile under the pointer if no widget is hovered.
    fn find_target(&self) -> Option<PointerTarget<'_>> {
        let mut hits = self.hover_map.get(&PointerId::Mouse).into_iter().flatten();
        match hits.find_map(|(&entity, hit)| Some((self.widgets.get(entity).ok()?, hit))) {
            Some((PointerActions { map_size: Some(map_size), .. }, hit)) => {
                // `hit.position` ranges from -0.5 to 0.5 across the node.
                let tile = (hit.position?.truncate() + 0.5) * map_size.as_vec2();
                Some(PointerTarget::Tile(GridPosition::new(tile.x as i32, tile.y as i32)))
            }
            Some((widget, _)) => Some(PointerTarget::Widget(widget)),
            None => {
                let (camera, transform) = self.camera.single().ok()?;
                let point = camera.viewport_to_world_2d(transform, self.get_position()?).ok()?;
                Some(PointerTarget::Tile(get_tile_at(point)))
            }
        }
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        HandleInput,
        (write_hover_action, write_click_action).run_if(resource_exists::<HoverMap>).in_set(InputSystems::Devices),
    );
}

fn write_hover_action(
    mut events: MessageReader<DeviceEvent>,
    pointer: MousePointer,
    ui_scale: Res<UiScale>,
    mut previous_position: Local<Option<Vec2>>,
    mut hover: ResMut<HoverState>,
    mut actions: MessageWriter<InputAction>,
) {
    let position = match events.read().last() {
        Some(DeviceEvent(WindowEvent::CursorMoved(movement))) => movement.position,
        Some(DeviceEvent(WindowEvent::CursorLeft(_))) => {
            actions.write(InputAction::HoverTile(None));
            return;
        }
        _ => return,
    };
    if previous_position.replace(position) == Some(position) {
        return;
    }
    let (action, tooltip) = match pointer.find_target() {
        Some(PointerTarget::Widget(widget)) => {
            (widget.hover.unwrap_or(InputAction::HoverTile(None)), widget.tooltip.as_ref())
        }
        Some(PointerTarget::Tile(tile)) => (InputAction::HoverTile(Some(tile)), None),
        None => return,
    };
    if hover.tooltip.as_ref().map(|(text, _)| text) != tooltip {
        hover.tooltip = tooltip.map(|text| (text.clone(), position / ui_scale.0));
    }
    actions.write(action);
}

fn write_click_action(
    mut events: MessageReader<DeviceEvent>,
    pointer: MousePointer,
    screen: Res<State<Screen>>,
    mut guard: ResMut<ScreenGuard>,
    mut actions: MessageWriter<InputAction>,
) {
    if let Some(DeviceEvent(WindowEvent::MouseButtonInput(click))) = events.read().last()
        && click.state == ButtonState::Pressed
        && let Some(position) = pointer.get_position()
        && guard.accept_press(PressKind::Click(click.button, position), **screen)
        && let Some(target) = pointer.find_target()
        && let Some(action) = map_click_to_action(target, click.button, **screen)
    {
        actions.write(action);
    }
}

fn map_click_to_action(target: PointerTarget, button: MouseButton, screen: Screen) -> Option<InputAction> {
    match (target, button) {
        (PointerTarget::Widget(widget), MouseButton::Left) => widget.click,
        (PointerTarget::Tile(tile), MouseButton::Left) => Some(InputAction::ClickTile(tile)),
        (_, MouseButton::Right) if screen != Screen::Play => Some(InputAction::Back),
        (
            PointerTarget::Tile(tile)
            | PointerTarget::Widget(&PointerActions { hover: Some(InputAction::HoverTile(Some(tile))), .. }),
            MouseButton::Right,
        ) => Some(InputAction::InspectTile(tile)),
        _ => None,
    }
}
