//! The minimap of the remembered tiles. Markers differ in shape as well as in color.

use bevy::prelude::*;

use crate::{
    analysis::PlayerKnowledge,
    client::{atlas, game_events::has_game_changed, schedule::ClientSystems, theme, widget::*},
    grid::GridPosition,
    localization::LogTone,
    persistence::Settings,
    simulation::{GameReader, GroundObjectKind},
};

/// The side length of a tile in pixels. Each shape mask below has one bit per pixel.
const CELL_SIZE: i32 = 3;
const SOLID: u16 = 0b111_111_111;
const RING: u16 = 0b111_101_111;
const CROSS: u16 = 0b101_010_101;
const PLUS: u16 = 0b010_111_010;
const DOT: u16 = 0b000_011_011;
const MAX_SIZE: Vec2 = Vec2::new(220.0, 150.0);

#[derive(Resource, Default)]
pub struct Minimap {
    image: Handle<Image>,
    size_in_tiles: UVec2,
}

impl Minimap {
    pub fn build_widget(&self) -> Widget {
        let size = (self.size_in_tiles * CELL_SIZE as u32).as_vec2();
        let scale = (MAX_SIZE / size).min_element();
        let picture = build_image(self.image.clone(), size * if scale < 1.0 { scale } else { scale.floor() })
            .with_map_size(self.size_in_tiles);
        build_row(0.0, [picture]).into_panel(theme::RAISED).with_background(theme::TRANSLUCENT_PANEL)
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Minimap>()
        .add_systems(Update, update_minimap.run_if(has_game_changed).in_set(ClientSystems::Prepare));
}

fn update_minimap(
    game: GameReader,
    settings: Res<Settings>,
    mut minimap: ResMut<Minimap>,
    mut images: ResMut<Assets<Image>>,
) {
    let knowledge = PlayerKnowledge::new(&game);
    let (width, height) = knowledge.get_remembered_tiles().size();
    let mut rgba = vec![0; (width * height * CELL_SIZE * CELL_SIZE * 4) as usize];
    let mut draw_cell = |position: GridPosition, shape: u16, color: Color| {
        let color = color.to_srgba().to_u8_array();
        for bit in (0..CELL_SIZE * CELL_SIZE).filter(|bit| shape >> bit & 1 == 1) {
            let (x, y) = (position.x * CELL_SIZE + bit % CELL_SIZE, position.y * CELL_SIZE + bit / CELL_SIZE);
            rgba[((y * width * CELL_SIZE + x) * 4) as usize..][..4].copy_from_slice(&color);
        }
    };
    let get_color = |tone| theme::apply_palette(theme::get_text_color(tone), &settings);
    for (position, tile) in knowledge
        .get_remembered_tiles()
        .positions()
        .filter_map(|position| Some((position, knowledge.get_tile(position)?)))
    {
        let alpha = if tile.solid {
            0.8
        } else if knowledge.can_see(position) {
            0.3
        } else {
            0.14
        };
        draw_cell(position, SOLID, theme::to_color(tile.appearance.color).with_alpha(alpha));
        if tile.stair_direction.is_some() {
            draw_cell(position, RING, get_color(LogTone::Treasure));
        }
    }
    for object in knowledge.list_objects().filter(|object| !matches!(object.kind, GroundObjectKind::Corpse(_))) {
        draw_cell(object.position, DOT, get_color(LogTone::Heading));
    }
    for other in &knowledge.visible_actors {
        let (shape, tone) = if other.faction.is_hostile_to(knowledge.hero.faction) {
            (CROSS, LogTone::Bad)
        } else {
            (PLUS, LogTone::Good)
        };
        draw_cell(other.position, shape, get_color(tone));
    }
    draw_cell(knowledge.hero.position, SOLID, Color::WHITE);
    let size_in_tiles = IVec2::new(width, height).as_uvec2();
    *minimap =
        Minimap { image: images.add(atlas::create_image(size_in_tiles * CELL_SIZE as u32, rgba)), size_in_tiles };
}
