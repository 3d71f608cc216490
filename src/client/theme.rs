//! The colours, fonts and dimensions of the UI.

use bevy::{prelude::*, window::WindowMode};

use super::schedule::ClientSystems;
use crate::{content::Rgb, localization::LogTone, persistence::Settings};

pub const BACKGROUND: Color = Color::srgb_u8(7, 6, 10);
pub const PANEL: Color = Color::srgb_u8(22, 19, 27);
pub const INSET: Color = Color::srgb_u8(12, 10, 16);
pub const RAISED: Color = Color::srgb_u8(44, 38, 52);
pub const BORDER: Color = Color::srgb_u8(78, 66, 72);
pub const SELECTED: Color = Color::srgb_u8(74, 56, 40);
pub const TEXT_SELECTION: Color = Color::srgb_u8(58, 78, 128);
pub const MODAL_BACKDROP: Color = Color::srgba_u8(7, 6, 10, 225);
pub const TRANSLUCENT_PANEL: Color = Color::srgba_u8(12, 10, 16, 225);
pub const HEALTH: Color = Color::srgb_u8(176, 48, 52);
pub const ALLY_HEALTH: Color = Color::srgb_u8(72, 148, 76);
pub const MANA: Color = Color::srgb_u8(52, 92, 184);
pub const EXPERIENCE: Color = Color::srgb_u8(150, 116, 40);

/// The window size that the UI is designed for. The UI is scaled from it to the actual size.
pub const REFERENCE_SIZE: Vec2 = Vec2::new(1280.0, 720.0);
/// The minimum [`Canvas::size`], regardless of the scale setting.
const MIN_CANVAS_SIZE: Vec2 = Vec2::new(980.0, 550.0);
/// The minimum automatic scale, which keeps text legible in a small window. `MIN_CANVAS_SIZE` takes precedence.
const MIN_SCALE: f32 = 0.85;
pub const SIDEBAR_WIDTH: f32 = 330.0;
/// The height of the hotbar and the buttons below it, which is subtracted from the map viewport.
pub const HOTBAR_HEIGHT: f32 = 108.0;
pub const FONT_TINY: f32 = 11.0;
pub const FONT_SMALL: f32 = 13.0;
pub const FONT_BODY: f32 = 15.0;
pub const FONT_LARGE: f32 = 20.0;

pub fn get_text_color(tone: LogTone) -> Color {
    match tone {
        LogTone::Plain => Color::srgb_u8(226, 218, 204),
        LogTone::Muted => Color::srgb_u8(152, 144, 150),
        LogTone::Good => Color::srgb_u8(140, 212, 124),
        LogTone::Bad => Color::srgb_u8(255, 118, 104),
        LogTone::Warning => Color::srgb_u8(255, 178, 92),
        LogTone::Treasure => Color::srgb_u8(250, 214, 110),
        LogTone::Heading => Color::srgb_u8(168, 200, 255),
    }
}

/// Maps reds to oranges and greens to blues if `settings.colour_blind` is set.
pub fn apply_palette(color: Color, settings: &Settings) -> Color {
    let replacements = [
        (get_text_color(LogTone::Good), (96, 190, 255)),
        (get_text_color(LogTone::Bad), (255, 140, 50)),
        (get_text_color(LogTone::Warning), (245, 235, 120)),
        (get_text_color(LogTone::Heading), (214, 190, 240)),
        (HEALTH, (190, 88, 0)),
        (ALLY_HEALTH, (40, 130, 200)),
        (MANA, (96, 80, 170)),
    ];
    let replacement =
        replacements.into_iter().find(|&(original, _)| settings.colour_blind && original == color.with_alpha(1.0));
    replacement.map_or(color, |(_, (red, green, blue))| Color::srgb_u8(red, green, blue).with_alpha(color.alpha()))
}

pub fn to_color(Rgb([red, green, blue]): Rgb) -> Color {
    Color::srgb_u8(red, green, blue)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FontFace {
    Text,
    Title,
    Code,
}

#[derive(Resource)]
pub struct Fonts([Handle<Font>; 3]);

impl Fonts {
    pub fn get(&self, font_face: FontFace, size: f32) -> TextFont {
        TextFont { font: self.0[font_face as usize].clone().into(), font_size: FontSize::Px(size), ..default() }
    }
}

impl FromWorld for Fonts {
    fn from_world(world: &mut World) -> Self {
        let mut assets = world.resource_mut::<Assets<Font>>();
        let faces = [dejavu::sans::regular(), dejavu::serif::bold(), dejavu::sans_mono::regular()];
        Self(faces.map(|bytes| assets.add(Font::from_bytes(bytes.to_vec()))))
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Fonts>()
        .init_resource::<Canvas>()
        .add_systems(Update, fit_to_window.in_set(ClientSystems::Prepare));
}

#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub struct Canvas {
    /// The window size in UI pixels.
    pub size: Vec2,
    /// Physical pixels per UI pixel.
    pub pixel_ratio: f32,
}

fn fit_to_window(
    mut window: Single<&mut Window>,
    settings: Res<Settings>,
    mut scale: ResMut<UiScale>,
    mut canvas: ResMut<Canvas>,
) {
    let mode = if settings.full_screen {
        WindowMode::BorderlessFullscreen(MonitorSelection::Current)
    } else {
        WindowMode::Windowed
    };
    if window.mode != mode {
        window.mode = mode;
    }
    let requested_scale = (window.size() / REFERENCE_SIZE).min_element().max(MIN_SCALE) * settings.scale as f32 / 100.0;
    let fitted_scale = requested_scale.min((window.size() / MIN_CANVAS_SIZE).min_element()).max(0.1);
    if scale.0 != fitted_scale {
        scale.0 = fitted_scale;
    }
    canvas.set_if_neq(Canvas { size: window.size() / fitted_scale, pixel_ratio: fitted_scale * window.scale_factor() });
}
