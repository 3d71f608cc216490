//! Launches the binary, sends it input and reads its screenshots and saves.

use std::{
    path::Path,
    process::{Child, Command},
};

use bevy::prelude::World;
use deepwarden::{
    content::Packs,
    game::{self, Game},
    persistence::{DataDirectory, Save},
};
use tempfile::{TempDir, tempdir};

use crate::support::{build_command, encode_png, wait_until, write_file};

pub const MAGENTA: [u8; 3] = [255, 0, 255];
pub const YELLOW: [u8; 3] = [255, 255, 0];
pub const CYAN: [u8; 3] = [0, 255, 255];
/// The background colour of the selected menu entry.
pub const SELECTION_BACKGROUND: [u8; 3] = [74, 56, 40];
/// The border colour of the content error notice.
pub const ERROR_BORDER: [u8; 3] = [255, 118, 104];

pub struct TestWindow {
    pub process: Child,
    pub id: String,
    pub temp_directory: TempDir,
}

pub fn run_xdotool(args: &str) -> String {
    let output = Command::new("timeout").args(["60", "xdotool"]).args(args.split(' ')).output().unwrap();
    assert!(output.status.success(), "xdotool {args}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn launch_process(data_directory: &Path, args: &[&str], scale: &str) -> (Child, String) {
    let mut launch_command = build_command(args);
    launch_command
        .arg("--data-dir")
        .arg(data_directory)
        .arg("--pack")
        .arg(data_directory.join("pack"))
        .env("WINIT_X11_SCALE_FACTOR", scale);
    let process = launch_command.spawn().unwrap();
    let id =
        run_xdotool(&format!("search --sync --onlyvisible --pid {}", process.id())).lines().next().unwrap().to_owned();
    run_xdotool(&format!("windowmove {id} 0 0 windowfocus --sync {id}"));
    (process, id)
}

impl TestWindow {
    pub fn open_arena(files: &[(&str, &[u8])], scale: &str) -> Self {
        let window = Self::launch_with_files(files, &["--map", "arena", "--seed", "1"], scale);
        wait_until("the hero is drawn", || !window.find_pixels(CYAN).is_empty());
        window
    }

    pub fn open_title_screen(files: &[(&str, &[u8])]) -> Self {
        let window = Self::launch_with_files(files, &[], "1");
        window.wait_for_menu();
        window
    }

    pub fn launch_with_files(files: &[(&str, &[u8])], args: &[&str], scale: &str) -> Self {
        let temp_directory = tempdir().unwrap();
        write_file(temp_directory.path(), "pack/sprites/creatures/barbarian.png", encode_png(CYAN));
        for (path, bytes) in files {
            write_file(&temp_directory.path().join("pack"), path, bytes);
        }
        let (process, id) = launch_process(temp_directory.path(), args, scale);
        Self { process, id, temp_directory }
    }

    pub fn wait_for_menu(&self) {
        wait_until("a menu is drawn", || self.find_pixels(SELECTION_BACKGROUND).len() > 3000);
    }

    /// Waits until the region of `color` is the same in two consecutive screenshots, then clicks its centre.
    pub fn click_color(&self, color: [u8; 3]) {
        let mut previous_pixels = Vec::new();
        wait_until("the click target is drawn", || self.try_click_color(color, &mut previous_pixels));
    }

    /// Clicks the centre of the region of `color` if it equals `previous_pixels`, and returns whether it did.
    pub fn try_click_color(&self, color: [u8; 3], previous_pixels: &mut Vec<(u32, u32)>) -> bool {
        let pixels = self.find_pixels(color);
        if pixels.len() <= 1000 || pixels != *previous_pixels {
            *previous_pixels = pixels;
            return false;
        }
        previous_pixels.clear();
        let (x, y) =
            (pixels.iter().map(|pixel| pixel.0).sum::<u32>() / pixels.len() as u32, pixels[pixels.len() / 2].1);
        run_xdotool(&format!("mousemove {x} {y} sleep 0.1 click 1 sleep 0.3"));
        true
    }

    pub fn kill_and_resume(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
        let (process, id) = launch_process(self.temp_directory.path(), &[], "1");
        self.process = process;
        self.id = id;
        self.wait_for_menu();
        run_xdotool("key Return");
    }

    pub fn run_console_command(&self, line: &str) {
        run_xdotool(&format!(
            "key colon {} Return",
            line.chars().map(|key| format!("{:#06x}", key as u32)).collect::<Vec<_>>().join(" ")
        ));
    }

    pub fn capture_screenshot(&self) -> image::RgbImage {
        let screenshot =
            Command::new("import").args(["-silent", "-window", &self.id, "png:-"]).output().unwrap().stdout;
        image::load_from_memory(&screenshot).unwrap().into_rgb8()
    }

    /// Returns the pixels of `color` in the map area, which is the left 70% of the window.
    pub fn find_pixels(&self, color: [u8; 3]) -> Vec<(u32, u32)> {
        let screenshot = self.capture_screenshot();
        let matching_pixels =
            screenshot.enumerate_pixels().filter(|&(x, _, pixel)| x < screenshot.width() * 7 / 10 && pixel.0 == color);
        matching_pixels.map(|(x, y, _)| (x, y)).collect()
    }

    pub fn load_saved_world(&self) -> Option<World> {
        let (saves, content) = (
            DataDirectory::new(Some(self.temp_directory.path().into())).list_saved_games().unwrap(),
            Packs { base: None, overlays: vec![self.temp_directory.path().join("pack")] }.load_content().unwrap(),
        );
        let mut world = game::create_headless_world(content.clone());
        world.restore_snapshot(Save::load(&saves.first()?.path, content).unwrap().snapshot);
        Some(world)
    }

    pub fn wait_for_save(&self, description: &str, predicate: impl Fn(&mut World) -> bool) {
        wait_until(description, || self.load_saved_world().is_some_and(|mut world| predicate(&mut world)));
    }
}

impl Drop for TestWindow {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
