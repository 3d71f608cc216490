//! Display names, colours and sprites of rows.

use std::{fmt, ops::Deref, sync::Arc};

use serde::{Serialize, Serializer};

use super::*;

#[derive(Clone, Debug, Default, Serialize)]
pub struct DisplayName(String);

impl FromNode for DisplayName {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        let name = node.read_text(60, reader)?;
        if name.is_empty() { reader.report_mismatch(node, "a non-empty string") } else { Some(Self(name)) }
    }
}

impl Deref for DisplayName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for DisplayName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Appearance {
    pub glyph: char,
    pub color: Rgb,
    pub sprite: Option<SpriteId>,
    /// The colour of the emitted light, and its radius in tiles.
    pub glow: Option<(Rgb, i32)>,
}

impl Appearance {
    pub(super) fn read(fields: &mut FieldReader, glyph: char) -> Self {
        Self {
            glyph: fields.read_optional("glyph").unwrap_or(glyph),
            color: fields.read_optional("color").unwrap_or(Rgb([0xd8, 0xd0, 0xc0])),
            sprite: fields.read_optional("sprite"),
            glow: fields.read_optional::<(Rgb, BoundedInteger<1, 8>)>("glow").map(|(color, radius)| (color, radius.0)),
        }
    }

    /// Reads an appearance whose glyph defaults to the first character of `name`.
    pub(super) fn read_named(fields: &mut FieldReader, name: &DisplayName) -> Self {
        Self::read(fields, name.chars().next().unwrap_or('?'))
    }
}

impl Default for Appearance {
    fn default() -> Self {
        Self { glyph: '?', color: Rgb::default(), sprite: None, glow: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rgb(pub [u8; 3]);

impl FromNode for Rgb {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        let text = node.read_text(60, reader)?;
        let digits: Option<Vec<_>> = text.trim_start_matches('#').chars().map(|digit| digit.to_digit(16)).collect();
        let channels = match digits.as_deref() {
            Some(&[r, g, b]) => [r * 17, g * 17, b * 17],
            Some(&[r1, r2, g1, g2, b1, b2]) => [r1 * 16 + r2, g1 * 16 + g2, b1 * 16 + b2],
            _ => return reader.report_mismatch(node, "a colour such as \"#d8d0b8\""),
        };
        Some(Self(channels.map(|channel| channel as u8)))
    }
}

impl Serialize for Rgb {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [r, g, b] = self.0;
        serializer.collect_str(&format_args!("#{r:02x}{g:02x}{b:02x}"))
    }
}

pub struct SpriteImage {
    pub path: String,
    pub size: (u32, u32),
    pub rgba: Vec<u8>,
}

impl SpriteImage {
    pub const SIDE: u32 = 16;
}

#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct SpriteId {
    /// An index into [`Tables::sprites`].
    #[serde(skip)]
    pub index: usize,
    pub path: Arc<str>,
}

/// A portrait or backdrop of up to `MAX_SIDE` pixels per side. Its index refers to [`Tables::pictures`].
#[derive(Clone, Debug, Serialize)]
pub struct PictureId(pub SpriteId);

impl PictureId {
    pub const MAX_SIDE: u32 = 1024;
}
