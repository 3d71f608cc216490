//! Writes a replay as the game is played.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, Write},
    path::{Path, PathBuf},
};

use bevy::prelude::*;

use super::{
    CURRENT_RELEASE, ContentPatch, END_LINE, ReplayEntry, ReplayHeader, keyframe, resumption::ExistingReplay,
    serialize_line,
};
use crate::{
    content::{Content, Sources},
    game::{CommandFinished, CommandStarted, Game, GameCommand, GameStopped, Snapshot, StateReplaced},
    persistence::{FileError, ignore_not_found},
    simulation::GameStatus,
};

/// The maximum number of commands between keyframes. A level change and the end of the game also write one.
const KEYFRAME_INTERVAL: usize = 250;

/// While this resource exists, every change to the game is recorded.
#[derive(Resource)]
pub struct Recorder {
    path: PathBuf,
    /// Positioned before `END_LINE`. `None` after a failed write, so that the replay ends instead of having a gap.
    file: Option<File>,
    error: Option<FileError>,
    recorded_sources: Sources,
    keyframe_level: String,
    commands_since_keyframe: usize,
}

impl Recorder {
    /// Starts recording the game to `path`. An existing file is overwritten only if it is a replay.
    pub fn start_recording(world: &mut World, path: &Path) -> Result<(), FileError> {
        let file = create_file(path).map_err(|error| describe_error(path, error))?;
        let snapshot = world.capture_snapshot();
        let mut recorder = Self::new(path, file, snapshot.content.sources.clone());
        recorder.write_line(&serialize_line(&ReplayHeader::new(CURRENT_RELEASE)));
        recorder.write_line(&serialize_line(&ReplayEntry::Content(ContentPatch::from_diff(
            &Sources::default(),
            &snapshot.content.sources,
        ))));
        recorder.write_state(&snapshot, ReplayEntry::Start);
        recorder.write_checksum(&snapshot);
        recorder.install(world);
        Self::take_error(world).map_or(Ok(()), Err)
    }

    /// Appends to the replay at `path`, or starts a new one if none exists.
    pub fn resume_recording(world: &mut World, path: &Path) -> Result<(), FileError> {
        let Some(existing_replay) = ExistingReplay::open(path).map_err(|error| describe_error(path, error))? else {
            return Self::start_recording(world, path);
        };
        let mut recorder = Self::new(&existing_replay.path, existing_replay.file, existing_replay.sources);
        if existing_replay.release != CURRENT_RELEASE {
            recorder.write_line(&serialize_line(&ReplayEntry::Release(CURRENT_RELEASE.into())));
        }
        recorder.install(world);
        Self::record_state_jump(world);
        Self::take_error(world).map_or(Ok(()), Err)
    }

    fn new(path: &Path, file: File, recorded_sources: Sources) -> Self {
        Self {
            path: path.into(),
            file: Some(file),
            error: None,
            recorded_sources,
            keyframe_level: String::new(),
            commands_since_keyframe: 0,
        }
    }

    /// Inserts the resource and, once per world, adds the observers that write to it.
    fn install(self, world: &mut World) {
        #[derive(Resource)]
        struct ObserversAdded;

        world.insert_resource(self);
        if world.contains_resource::<ObserversAdded>() {
            return;
        }
        world.insert_resource(ObserversAdded);
        world.add_observer(|started: On<CommandStarted>, mut recorder: If<ResMut<Self>>, content: Res<Content>| {
            recorder.record_command(&content, started.0);
        });
        world.add_observer(|_: On<CommandFinished>, _: If<Res<Self>>, mut commands: Commands| {
            commands.queue(Self::record_command_result);
        });
        world.add_observer(|_: On<StateReplaced>, _: If<Res<Self>>, mut commands: Commands| {
            commands.queue(Self::record_state_jump);
        });
        world.add_observer(|_: On<GameStopped>, mut commands: Commands| commands.remove_resource::<Self>());
    }

    pub fn get_path(&self) -> &Path {
        &self.path
    }

    /// Takes the error that stopped the recording, if any.
    pub fn take_error(world: &mut World) -> Option<FileError> {
        world.get_resource_mut::<Self>()?.error.take()
    }

    /// Records a change of state or content that was not caused by a command.
    fn record_state_jump(world: &mut World) {
        let snapshot = world.capture_snapshot();
        let (sources, mut recorder) = (&snapshot.content.sources, world.resource_mut::<Self>());
        let changes = (recorder.recorded_sources != *sources)
            .then(|| ContentPatch::from_diff(&recorder.recorded_sources, sources));
        recorder.recorded_sources = sources.clone();
        recorder.write_state(&snapshot, |game| ReplayEntry::StateJump { content: None, changes, game });
        recorder.write_checksum(&snapshot);
    }

    fn record_command(&mut self, content: &Content, command: GameCommand) {
        let raw_command = content.with_string_ids(|| serde_json::value::to_raw_value(&command));
        self.write_line(&serialize_line(&ReplayEntry::Command(
            raw_command.expect("`GameCommand` is serialisable as JSON"),
        )));
    }

    fn record_command_result(world: &mut World) {
        let snapshot = world.capture_snapshot();
        let mut recorder = world.resource_mut::<Self>();
        recorder.commands_since_keyframe += 1;
        recorder.write_checksum(&snapshot);
        if recorder.commands_since_keyframe >= KEYFRAME_INTERVAL
            || recorder.keyframe_level != snapshot.get_level_key()
            || snapshot.get_game_state().status != GameStatus::Playing
        {
            recorder.write_state(&snapshot, ReplayEntry::Keyframe);
            recorder.write_line_with_end_marker(&[]);
        }
    }

    fn write_state(
        &mut self,
        snapshot: &Snapshot,
        to_entry: impl FnOnce(Box<serde_json::value::RawValue>) -> ReplayEntry,
    ) {
        self.keyframe_level = snapshot.get_level_key().into();
        self.commands_since_keyframe = 0;
        self.write_line(&serialize_line(&to_entry(keyframe::encode(snapshot.clone()))));
    }

    fn write_checksum(&mut self, snapshot: &Snapshot) {
        let checksum = ReplayEntry::Checksum {
            turn: snapshot.get_game_state().get_turn(),
            hash: snapshot.compute_hex_hash(),
            trace: Some(snapshot.compute_trace_hash()),
        };
        self.write_line_with_end_marker(&serialize_line(&checksum));
    }

    /// Writes `line` and `END_LINE`. Every other line is longer than `END_LINE`, so the next write overwrites it.
    fn write_line_with_end_marker(&mut self, line: &[u8]) {
        self.modify_file(|file| {
            file.write_all(&[line, END_LINE].concat())?;
            file.seek_relative(-(END_LINE.len() as i64))
        });
    }

    fn write_line(&mut self, line: &[u8]) {
        self.modify_file(|file| file.write_all(line));
    }

    fn modify_file(&mut self, modify: impl FnOnce(&mut File) -> io::Result<()>) {
        if let Some(file) = &mut self.file
            && let Err(error) = modify(file)
        {
            self.error = Some(FileError::new(&self.path, format!("the recording stopped: {error}")));
            self.file = None;
        }
    }
}

fn describe_error(path: &Path, error: io::Error) -> FileError {
    FileError::new(path, format!("could not record: {error}"))
}

fn create_file(path: &Path) -> io::Result<File> {
    const MAX_HEADER_BYTES: u64 = 200;
    if ignore_not_found(fs::metadata(path))?.is_some_and(|metadata| metadata.len() > 0) {
        let mut header = Vec::new();
        BufReader::new(File::open(path)?.take(MAX_HEADER_BYTES)).read_until(b'\n', &mut header)?;
        if ReplayHeader::parse(&String::from_utf8_lossy(&header)).is_err() {
            return Err(io::Error::other("the file is not a replay, so it was not overwritten"));
        }
    }
    if let Some(directory) = path.parent() {
        fs::create_dir_all(directory)?;
    }
    File::create(path)
}
