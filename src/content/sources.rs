//! Finds and reads the source files of the packs.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use include_dir::{Dir, include_dir};
use walkdir::WalkDir;

use super::{Content, Diagnostic, Diagnostics, SourceLocation};

pub static BASE_PACK: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");

const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_ENTRIES: usize = 50_000;

/// The pack directories: the base pack, and the overlays that are merged over it in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Packs {
    /// `None` is the copy embedded in the binary.
    pub base: Option<PathBuf>,
    pub overlays: Vec<PathBuf>,
}

/// A pack's index in load order, and a `/`-separated path relative to that pack.
pub type FileKey = (usize, String);

/// A snapshot of the bytes of every content file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sources {
    /// The display path of each pack, for diagnostics.
    pub packs: Vec<String>,
    pub files: BTreeMap<FileKey, Arc<[u8]>>,
}

impl Packs {
    /// Under `cargo run` the base pack is the checkout's `assets` directory; otherwise it is the embedded copy.
    pub fn with_default_base(overlays: Vec<PathBuf>) -> Self {
        let is_own_package = env::var("CARGO_PKG_NAME").is_ok_and(|name| name == env!("CARGO_PKG_NAME"));
        let manifest_directory = if is_own_package { env::var_os("CARGO_MANIFEST_DIR") } else { None };
        let base = manifest_directory.map(|root| {
            let assets = Path::new(&root).join("assets");
            let relative_path = env::current_dir()
                .ok()
                .and_then(|current_directory| Some(assets.strip_prefix(current_directory).ok()?.to_owned()));
            relative_path.filter(|relative_path| relative_path.is_dir()).unwrap_or(assets)
        });
        Self { base, overlays }
    }

    /// The name by which a save refers to the pack at `path`.
    pub fn get_name(path: &Path) -> String {
        path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
    }

    pub fn iter_directories(&self) -> impl Iterator<Item = &PathBuf> {
        self.base.iter().chain(&self.overlays)
    }

    pub fn load_content(&self) -> Result<Content, Diagnostics> {
        Content::load(self.read_sources()?)
    }

    pub fn read_sources(&self) -> Result<Sources, Diagnostics> {
        let mut sources = Sources::default();
        let mut diagnostics = Vec::new();
        if self.base.is_none() {
            sources.packs.push("assets".into());
            sources.add_embedded(&BASE_PACK);
        }
        for directory in self.iter_directories() {
            sources.add_directory(directory, &mut diagnostics);
        }
        if diagnostics.is_empty() { Ok(sources) } else { Err(Diagnostics(diagnostics)) }
    }

    /// Reads the packs again. A zero-length file is assumed to be mid-write, and keeps its bytes from `previous`.
    pub fn reread_sources(&self, previous: &Sources) -> Result<Sources, Diagnostics> {
        let mut sources = self.read_sources()?;
        let has_same_packs = sources.packs == previous.packs;
        for (key, bytes) in sources.files.iter_mut().filter(|(_, bytes)| bytes.is_empty() && has_same_packs) {
            if let Some(old_bytes) = previous.files.get(key) {
                *bytes = old_bytes.clone();
            }
        }
        Ok(sources)
    }
}

impl Sources {
    /// Appends an in-memory pack, whose `files` are `(path, text)` pairs.
    pub fn with_pack(mut self, name: &str, files: &[(&str, &str)]) -> Self {
        self.packs.push(name.into());
        for (path, text) in files {
            self.add_file(Path::new(path), text.as_bytes().into());
        }
        self
    }

    /// Returns the directory names of the overlay packs, which do not change when a pack is moved.
    pub fn list_pack_names(&self) -> impl Iterator<Item = String> {
        self.packs.iter().skip(1).map(|pack| Packs::get_name(Path::new(pack)))
    }

    pub(super) fn hash_rows(&self) -> u64 {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        for (_, bytes) in self.files.iter().filter(|((_, path), _)| path.to_lowercase().ends_with(".ron")) {
            hasher.update(bytes);
        }
        hasher.digest()
    }

    /// Formats the display path of a file, for diagnostics.
    pub fn format_path(&self, (pack, path): &FileKey) -> String {
        let pack = self.packs.get(*pack).map_or("", String::as_str);
        Path::new(pack).join(path).display().to_string()
    }

    fn add_file(&mut self, path: &Path, bytes: Arc<[u8]>) {
        let components: Vec<_> = path.iter().map(|component| component.to_string_lossy()).collect();
        self.files.insert((self.packs.len() - 1, components.join("/")), bytes);
    }

    fn add_embedded(&mut self, directory: &Dir) {
        for file in directory.files().filter(|file| is_content_path(file.path())) {
            self.add_file(file.path(), file.contents().into());
        }
        for subdirectory in directory.dirs() {
            self.add_embedded(subdirectory);
        }
    }

    fn add_directory(&mut self, root: &Path, diagnostics: &mut Vec<Diagnostic>) {
        self.packs.push(root.display().to_string());
        let mut report_error = |path: &Path, message: String| {
            diagnostics.push(Diagnostic::new(SourceLocation::from_file_start(&path.display().to_string()), message));
        };
        if !root.is_dir() {
            let reason = if root.exists() { "is not a directory" } else { "does not exist" };
            return report_error(root, format!("pack path `{}` {reason}", root.display()));
        }
        let to_relative = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
        let entries = WalkDir::new(root).follow_links(true).into_iter();
        for (count, entry) in entries.filter_entry(|entry| !is_ignored_path(&to_relative(entry.path()))).enumerate() {
            if count > MAX_ENTRIES {
                return report_error(root, format!("the pack has more than the limit of {MAX_ENTRIES} files"));
            }
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_content_path(&to_relative(entry.path())) => {
                    match read_file(entry.path()) {
                        Ok(bytes) => self.add_file(&to_relative(entry.path()), bytes.into()),
                        Err(error) => report_error(entry.path(), error.to_string()),
                    }
                }
                Ok(_) => {}
                // Emacs uses a dangling symlink as the lock file of an open buffer.
                Err(error) if error.path().is_some_and(|path| is_ignored_path(&to_relative(path))) => {}
                Err(error) => report_error(error.path().unwrap_or(root), error.to_string()),
            }
        }
    }
}

fn read_file(path: &Path) -> std::io::Result<Vec<u8>> {
    if fs::metadata(path)?.len() > MAX_FILE_BYTES {
        let message = format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(std::io::Error::other(message));
    }
    fs::read(path)
}

/// Whether `path` is a hidden, temporary or metadata file of an editor or a file manager.
pub(super) fn is_ignored_path(path: &Path) -> bool {
    path.iter().any(|component| component == "__MACOSX" || component.to_string_lossy().starts_with(['.', '#', '~']))
}

pub(super) fn is_content_path(path: &Path) -> bool {
    let has_extension = |extension: &str| path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension));
    let is_in_sprites = path.iter().next().is_some_and(|directory| directory.eq_ignore_ascii_case("sprites"));
    // Notepad appends `.txt` by default. Such a file is read only so that the loader can report it.
    let is_misnamed = path.to_string_lossy().to_lowercase().ends_with(".ron.txt");
    !is_ignored_path(path) && (has_extension("ron") || is_misnamed || has_extension("png") && is_in_sprites)
}
