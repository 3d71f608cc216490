//! All integration tests share one binary, because each file directly in `tests/` would link its own copy of Bevy.

mod abilities;
mod ai;
mod balance;
mod campaign;
mod cli;
#[cfg(feature = "window")]
mod client_features;
mod client_imports;
mod combat;
mod console;
mod content;
#[cfg(feature = "window")]
mod controls;
mod designer_tools;
mod diagnostics;
mod dialogue;
mod docs;
mod downed_companions;
mod dungeon;
mod formats;
mod items;
mod localization;
mod migrations;
mod morale;
#[cfg(feature = "window")]
mod pack_selection;
mod party;
mod plugins;
mod prefab_updates;
mod prefabs;
mod properties;
#[cfg(all(feature = "window", target_os = "linux"))]
mod real_window;
mod reload;
mod replays;
mod saves;
mod scheduler;
mod skills;
mod stats;
mod summons;
mod support;
mod terrain;
mod travel;
mod triggers;
