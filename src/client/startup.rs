//! Initializes Bevy, and reports the missing display or driver on failure.

use std::{panic, time::Duration};

use bevy::{
    app::PluginGroupBuilder,
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    input_focus::{InputDispatchPlugin, pointer_focus::PointerFocusPlugin},
    log::{Level, LogPlugin},
    picking::{PickingSettings, input::PointerInputSettings},
    prelude::*,
    render::{
        RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        settings::{WgpuFeatures, WgpuSettings},
    },
    ui_widgets::{self, ImeSystems},
    window::WindowResizeConstraints,
    winit::{UpdateMode, WinitSettings},
};

use super::theme;
use crate::simulation::Simulate;

/// Builds the app. The window does not open until the app is run.
pub fn create_app() -> Result<App, String> {
    // Bevy panics if there is no display or GPU adapter, and has no API to check for them beforehand.
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let app = panic::catch_unwind(build_app);
    panic::set_hook(previous_hook);
    app.map_err(|panic| describe_startup_panic(panic.downcast_ref::<String>().map_or("", String::as_str)))
}

fn build_app() -> App {
    let window = Window {
        title: "Deepwarden".into(),
        name: Some("deepwarden".into()),
        resolution: (1280, 720).into(),
        resize_constraints: WindowResizeConstraints { min_width: 640.0, min_height: 360.0, ..default() },
        ..default()
    };
    let idle_mode = UpdateMode::reactive_low_power(Duration::from_secs(3600));
    // Disabling this feature stops Bevy from compiling its 3D culling shaders.
    let wgpu_settings = WgpuSettings { disabled_features: Some(WgpuFeatures::INDIRECT_FIRST_INSTANCE), ..default() };
    let mut app = App::new();
    app.insert_resource(ClearColor(theme::BACKGROUND))
        .insert_resource(WinitSettings { focused_mode: idle_mode, unfocused_mode: idle_mode })
        .add_plugins(
            disable_unused_plugins(DefaultPlugins.build())
                .set(WindowPlugin { primary_window: Some(window), ..default() })
                .set(LogPlugin { level: Level::ERROR, ..default() })
                .set(ImagePlugin::default_nearest())
                // A sleeping event loop would not redraw when an asynchronously compiled pipeline becomes ready.
                .set(RenderPlugin {
                    synchronous_pipeline_compilation: true,
                    render_creation: wgpu_settings.into(),
                    ..default()
                })
                // Pipelined rendering adds one frame of input latency.
                .disable::<PipelinedRenderingPlugin>(),
        )
        .insert_resource(PickingSettings { is_window_picking_enabled: false, ..default() })
        .insert_resource(PointerInputSettings { is_touch_enabled: false, ..default() })
        // An input method would insert text out of order with the keys, and bypass the validation of the seed.
        .configure_sets(PreUpdate, (ImeSystems::ToggleWindowIMEInput, ImeSystems::HandleEvents).run_if(|| false))
        .configure_sets(PostUpdate, ImeSystems::UpdatePosition.run_if(|| false));
    app
}

/// Disables all of Bevy's widgets except `TextInput`, which selects text with the pointer.
fn disable_unused_plugins(plugins: PluginGroupBuilder) -> PluginGroupBuilder {
    plugins
        // `HandleInput` delivers the keys to the text field, and the current screen determines the focus.
        .disable::<InputDispatchPlugin>()
        .disable::<PointerFocusPlugin>()
        .disable::<ui_widgets::ButtonPlugin>()
        .disable::<ui_widgets::CheckboxPlugin>()
        .disable::<ui_widgets::DialogPlugin>()
        .disable::<ui_widgets::ListBoxPlugin>()
        .disable::<ui_widgets::MenuPlugin>()
        .disable::<ui_widgets::ModalDialogPlugin>()
        .disable::<ui_widgets::popover::PopoverPlugin>()
        .disable::<ui_widgets::RadioGroupPlugin>()
        .disable::<ui_widgets::ScrollAreaPlugin>()
        .disable::<ui_widgets::ScrollbarPlugin>()
        .disable::<ui_widgets::SliderPlugin>()
        .disable::<ui_widgets::TabPlugin>()
}

/// A frame runs hundreds of small systems, and dispatching them to threads costs more than running them.
pub fn use_single_threaded_executor(app: &mut App) {
    for sub_app in app.sub_apps_mut().iter_mut() {
        for (_, schedule) in sub_app.world_mut().resource_mut::<Schedules>().iter_mut() {
            // The simulation has an executor of its own.
            if schedule.label() != Simulate.intern() {
                schedule.set_executor(SingleThreadedExecutor::new());
            }
        }
    }
}

fn describe_startup_panic(panic_message: &str) -> String {
    let reason = if panic_message.contains("event loop") {
        "there is no display to open a window on (on Linux it needs X11 or XWayland, DISPLAY set, and libXcursor and libXi)"
    } else if panic_message.contains("GPU") || panic_message.contains("surface") {
        "there is no usable graphics driver (it needs Vulkan, Metal or DirectX 12; on Linux, install mesa-vulkan-drivers)"
    } else {
        panic_message.lines().next().unwrap_or("the window could not be opened")
    };
    format!("{reason}. `deepwarden console` plays without a window.")
}
