//! What viewers, editors and commands tell the daemon.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::net::{Pinned, Variable};
use crate::{Diagnostic, Knob, Lens, MidiLink, Numbers, Place, ProgramId, Refusal};

/// Where a camera is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Eye {
    pub position: Vec3,
    pub target: Vec3,
    pub up: Vec3,
    pub lens: Lens,
    pub near: f32,
    pub far: f32,
}

/// What a viewer needs in order to carry on where another one died.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    pub eye: Eye,
    pub time: f64,
    pub paused: bool,
}

/// The first frame that shows a revision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Presented {
    pub revision: u64,
    pub pipelines_compiled: u32,
    pub bytes_uploaded: u64,
    pub latency_ms: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Overrides a value in every viewer; `None` returns to the file's.
    Set(Knob, Option<Numbers>),
    /// As [`Request::Set`] for each of these, in one step.
    SetAll(Vec<Knob>, Option<Numbers>),
    /// As [`Request::SetAll`] for whatever [goes by this name](crate::Snapshot::knobs_named). The daemon
    /// [answers](crate::net::Receiver::on_answer), and the next such request should wait for that.
    SetNamed(String, Option<Numbers>),
    /// Writes the overridden values into the project's files.
    SaveKnobs,
    /// An editor's unsaved text, until `None` or the end of the connection.
    Overlay(#[serde(with = "crate::os_path")] PathBuf, Option<String>),
    /// A file that this client is about to write, which must set off no rebuild.
    Writes(#[serde(with = "crate::os_path")] PathBuf),
    /// Shows these files in place of the project.
    Open(#[serde(with = "crate::os_path::list")] Vec<PathBuf>),
    /// The viewer is about to compile and run new versions of these programs, as of this revision. They are the
    /// suspects if it dies or hangs before [`Request::Survived`].
    Trying(u64, Vec<ProgramId>),
    /// The GPU has finished a frame with everything up to this revision.
    Survived(u64),
    Presented(Presented),
    /// Everything that this viewer's device currently refuses.
    Refused(Vec<Diagnostic>),
    /// As [`Request::Refused`], for messages whose places the daemon looks up.
    RefusedItems(Vec<Refusal>),
    Bookmark(Bookmark),
    /// Makes this the project's camera.
    SaveCamera(Eye),
    /// Writes the MIDI controls of these values into the project. `None` removes one.
    SaveMidi(BTreeMap<String, Option<MidiLink>>),
    /// The values of this window's pinned pixel, for editors. They hold until the next, or the end of the connection.
    Pinned(Option<Arc<Pinned>>),
    /// Asks windows to paint a variable, whose file is named by its absolute path, or to show the picture again.
    Paint(Option<Variable>),
    /// Asks editors to open a place in one of the project's files.
    Reveal(Place),
}
