//! Finds and decodes the PNG files that rows reference.

use std::{collections::BTreeMap, io::Cursor};

use image::{ImageDecoder, codecs::png::PngDecoder};

use super::{FromNode, RowReader, SyntaxNode};
use crate::content::{FileKey, PictureId, Sources, SpriteId, SpriteImage, format_unknown_name};

/// The PNG files of all packs, keyed by their path under `sprites/`. A later pack overrides an earlier one.
pub struct ImageRegistry<'a> {
    sources: &'a Sources,
    files: BTreeMap<String, &'a FileKey>,
    cache: BTreeMap<(String, bool), Result<SpriteId, String>>,
    pub sprites: Vec<SpriteImage>,
    pub pictures: Vec<SpriteImage>,
}

impl<'a> ImageRegistry<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let get_sprite_path = |key: &FileKey| Some(key.1.to_lowercase().strip_prefix("sprites/")?.to_owned());
        let files = sources.files.keys().filter_map(|key| Some((get_sprite_path(key)?, key))).collect();
        Self { sources, files, cache: BTreeMap::new(), sprites: Vec::new(), pictures: Vec::new() }
    }

    fn load_image(&mut self, path: &str, is_picture: bool) -> Result<SpriteId, String> {
        if path.starts_with('/') || path.contains(':') || path.split('/').any(|component| component == "..") {
            return Err(format!("sprite path {path:?} must be relative and inside the `sprites` directory"));
        }
        let key = *self
            .files
            .get(path)
            .ok_or_else(|| format_unknown_name("sprite", path, self.files.keys().map(String::as_str)))?;
        let (size, rgba) = decode_png(&self.sources.files[key], is_picture)
            .map_err(|reason| format!("{}: {reason}", self.sources.format_path(key)))?;
        let images = if is_picture { &mut self.pictures } else { &mut self.sprites };
        images.push(SpriteImage { path: path.into(), size, rgba });
        Ok(SpriteId { index: images.len() - 1, path: path.into() })
    }
}

fn decode_png(bytes: &[u8], is_picture: bool) -> Result<((u32, u32), Vec<u8>), String> {
    let format_decode_error = |error| format!("not a valid PNG ({error})");
    let decoder = PngDecoder::new(Cursor::new(bytes)).map_err(format_decode_error)?;
    let ((width, height), sprite_side, max_side) = (decoder.dimensions(), SpriteImage::SIDE, PictureId::MAX_SIDE);
    if is_picture && width.max(height) > max_side {
        return Err(format!("a picture must be at most {max_side}x{max_side} pixels, found {width}x{height}"));
    }
    if !is_picture && (width, height) != (sprite_side, sprite_side) {
        return Err(format!("a sprite must be {sprite_side}x{sprite_side} pixels, found {width}x{height}"));
    }
    Ok((
        (width, height),
        image::DynamicImage::from_decoder(decoder).map_err(format_decode_error)?.into_rgba8().into_raw(),
    ))
}

fn read_image_id(node: &SyntaxNode, reader: &mut RowReader, is_picture: bool) -> Option<SpriteId> {
    let cache_key = (node.read_verbatim_text(reader)?.to_lowercase().replace('\\', "/"), is_picture);
    let registry = &mut reader.images;
    if !registry.cache.contains_key(&cache_key) {
        let result = registry.load_image(&cache_key.0, is_picture);
        registry.cache.insert(cache_key.clone(), result);
    }
    registry.cache[&cache_key].clone().map_or_else(|message| reader.report_error(node, message), Some)
}

impl FromNode for SpriteId {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        read_image_id(node, reader, false)
    }
}

impl FromNode for PictureId {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        read_image_id(node, reader, true).map(Self)
    }
}
