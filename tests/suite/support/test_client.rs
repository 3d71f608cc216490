//! The client app without rendering.

use std::{path::Path, time::Duration};

use bevy::{
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput},
    },
    prelude::*,
    time::{TimePlugin, TimeUpdateStrategy},
    window::WindowEvent,
};
use deepwarden::{
    client::{self, LaunchOptions, MapCursor, PageId, PageState, Screen},
    content::Packs,
    game::{Game, GameSetup, MessageLog},
    grid::GridPosition,
    persistence::DataDirectory,
    simulation::Activation,
};
use tempfile::{TempDir, tempdir};

use super::{TestGame, wait_until, write_file};

pub struct TestClient(pub App);

impl TestClient {
    pub fn launch(options: LaunchOptions) -> Self {
        let mut app = App::new();
        app.add_plugins(TimePlugin).insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(16)));
        client::add_headless_plugins(&mut app, options);
        app.update();
        Self(app)
    }

    /// Opens the client with `directory` as its data directory and `directory/pack` as its overlay pack.
    /// Starts a game on `level`, or shows the title screen if `level` is `None`.
    pub fn open(directory: &Path, level: Option<&str>) -> Self {
        write_file(directory, "pack/readme.txt", "");
        let packs = Packs { base: None, overlays: vec![directory.join("pack")] };
        let data_directory = DataDirectory::new(Some(directory.into()));
        let (content, broken_packs) =
            data_directory.load_content(&packs, &data_directory.load_settings().unwrap_or_default().packs).unwrap();
        let setup = level
            .map(|id| GameSetup { level: content.levels.find(id).unwrap(), ..GameSetup::with_defaults(&content, 1) });
        Self::launch(LaunchOptions::Play { content, packs, data_directory, setup, broken_packs })
    }

    pub fn open_arena() -> (TempDir, Self) {
        let temp_directory = tempdir().unwrap();
        let client = Self::open(temp_directory.path(), Some("arena"));
        (temp_directory, client)
    }

    pub fn from_ascii_map(map: &str) -> (TempDir, Self) {
        let (temp_directory, mut client) = Self::open_arena();
        client.world_mut().restore_snapshot(TestGame::new(map).world.capture_snapshot());
        (temp_directory, client)
    }

    pub fn world_mut(&mut self) -> &mut World {
        self.0.world_mut()
    }

    pub fn send_key_press(&mut self, key_code: KeyCode, logical_key: Key, repeat: bool) {
        self.send_key_event(key_code, logical_key, ButtonState::Pressed, repeat);
    }

    pub fn send_key_event(&mut self, key_code: KeyCode, logical_key: Key, state: ButtonState, repeat: bool) {
        let key = KeyboardInput { key_code, logical_key, state, text: None, repeat, window: Entity::PLACEHOLDER };
        self.world_mut().write_message(WindowEvent::KeyboardInput(key));
    }

    /// Sends all `keys` in one frame. `\n` is Enter, `\t` Tab, `^` Escape, `⌫` Backspace, `²` F2, `↓↑→←` arrow keys,
    /// `⌦` Delete, `⇱` Home and `⇲` End.
    pub fn press_keys(&mut self, keys: &str) {
        self.send_keys(keys);
        self.0.update();
    }

    /// Like [`Self::press_keys`], but presses `modifiers` before `keys` and releases them in the same frame.
    pub fn press_chord(&mut self, modifiers: &[(KeyCode, Key)], keys: &str) {
        for (code, modifier) in modifiers {
            self.send_key_press(*code, modifier.clone(), false);
        }
        self.send_keys(keys);
        for (code, modifier) in modifiers {
            self.send_key_event(*code, modifier.clone(), ButtonState::Released, false);
        }
        self.0.update();
    }

    fn send_keys(&mut self, keys: &str) {
        for key in keys.chars() {
            let key = match key {
                '\n' => Key::Enter,
                '\t' => Key::Tab,
                ' ' => Key::Space,
                '^' => Key::Escape,
                '↓' => Key::ArrowDown,
                '↑' => Key::ArrowUp,
                '→' => Key::ArrowRight,
                '←' => Key::ArrowLeft,
                '⇱' => Key::Home,
                '⇲' => Key::End,
                '⌦' => Key::Delete,
                '⌫' => Key::Backspace,
                '²' => Key::F2,
                character => Key::Character(character.to_string().into()),
            };
            self.send_key_press(KeyCode::F35, key, false);
        }
    }

    /// Like [`Self::press_keys`], but advances real time by one second before each key.
    pub fn press_keys_with_delay(&mut self, keys: &str) {
        for key in keys.chars() {
            self.world_mut().resource_mut::<Time<Real>>().update_with_duration(Duration::from_secs(1));
            self.press_keys(&key.to_string());
        }
    }

    pub fn get_turn(&mut self) -> u64 {
        self.world_mut().read_game(|reader| reader.state.get_turn())
    }

    pub fn repeat_right_key(&mut self, repeat_count: usize) {
        for _ in 0..repeat_count {
            self.send_key_press(KeyCode::ArrowRight, Key::ArrowRight, true);
        }
        self.0.update();
    }

    pub fn wait_until(&mut self, description: &str, predicate: impl Fn(&mut World) -> bool) {
        wait_until(description, || {
            self.0.update();
            predicate(self.world_mut())
        });
    }

    pub fn get_hero_position(&mut self) -> (i32, i32) {
        self.world_mut().read_game(|reader| (reader.get_hero().position.x, reader.get_hero().position.y))
    }

    pub fn get_screen(&mut self) -> Screen {
        *self.world_mut().resource::<State<Screen>>().get()
    }

    pub fn get_page(&mut self) -> Option<PageId> {
        (self.get_screen() == Screen::Page).then(|| self.world_mut().resource::<PageState>().id)
    }

    /// Returns the targeted activation and the cursor position, or `None` outside `Screen::Targeting`.
    pub fn get_target(&mut self) -> Option<(Option<Activation>, GridPosition)> {
        let MapCursor { activation, position } = *self.world_mut().resource::<MapCursor>();
        (self.get_screen() == Screen::Targeting).then_some((activation, position))
    }

    pub fn has_logged(&mut self, text: &str) -> bool {
        self.world_mut().resource::<MessageLog>().entries.iter().any(|entry| entry.line.text.contains(text))
    }
}
