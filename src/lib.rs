//! Deepwarden, a data-driven roguelike. Each module imports only those listed before it.

pub mod grid;

pub mod content;

pub mod mapgen;

pub mod simulation;

pub mod game;

pub mod persistence;

pub mod lint;

pub mod analysis;

pub mod localization;

pub mod console;

pub mod balance;

#[cfg(feature = "window")]
pub mod client;

pub mod cli;
