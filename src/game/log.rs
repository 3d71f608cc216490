//! The message log. It is saved, but the simulation never reads it.

use std::collections::VecDeque;

use bevy::prelude::Resource;
use serde::{Deserialize, Serialize};

const MAX_ENTRIES: usize = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogLine {
    pub text: String,
    pub tone: LogTone,
}

/// The category of a log line. The client maps each to a colour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LogTone {
    Plain,
    #[serde(rename = "Faint")]
    Muted,
    Good,
    Bad,
    Warning,
    Treasure,
    Heading,
}

impl LogTone {
    pub fn create_line(self, text: impl Into<String>) -> LogLine {
        LogLine { text: text.into(), tone: self }
    }

    /// Returns `Bad` if `delta` is negative, and otherwise `Good`.
    pub fn from_delta(delta: i32) -> Self {
        if delta < 0 { Self::Bad } else { Self::Good }
    }
}

#[derive(Resource, Default)]
pub struct MessageLog {
    /// Oldest first.
    pub entries: VecDeque<LogEntry>,
    /// The number of trailing `entries` added since the player's last action.
    pub recent_count: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LogEntry {
    pub line: LogLine,
    /// The number of consecutive occurrences of `line`.
    #[serde(rename = "times")]
    pub repeat_count: u32,
    #[serde(rename = "arithmetic")]
    pub formula: Option<String>,
}

impl MessageLog {
    pub fn push_line(&mut self, line: LogLine) {
        self.push_line_with_formula(line, None);
    }

    pub fn push_line_with_formula(&mut self, line: LogLine, formula: Option<String>) {
        match self.entries.back_mut() {
            Some(last_entry) if last_entry.line == line => {
                last_entry.repeat_count = last_entry.repeat_count.saturating_add(1);
                last_entry.formula = formula;
                self.recent_count = self.recent_count.max(1);
            }
            _ => {
                self.entries.push_back(LogEntry { line, repeat_count: 1, formula });
                self.recent_count += 1;
            }
        }
        self.entries.drain(..self.entries.len().saturating_sub(MAX_ENTRIES));
    }
}
