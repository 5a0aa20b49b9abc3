//! The whole state of a project at one revision.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::{
    Diagnostic, EffectId, FileName, Image, ImageId, Model, ModelId, Numbers, Program, ProgramId, Scene, Sound,
};

/// A value that can be changed while the scene runs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Knob {
    Param(String),
    Uniform { effect: EffectId, name: String },
}

/// A file that a client has announced with [`Request::Writes`](crate::Request::Writes).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputFile {
    #[serde(with = "crate::os_path")]
    pub path: PathBuf,
    /// Whether the project reads it, so that it must not be written.
    pub is_source: bool,
}

/// What a revision was about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub changed: Vec<FileName>,
    pub rebuilt: Vec<FileName>,
    /// Every current one.
    pub diagnostics: Vec<Diagnostic>,
    /// Files that show an editor's unsaved text.
    pub unsaved: Vec<FileName>,
    pub outputs: Vec<OutputFile>,
    /// When the daemon learnt of the change.
    pub noticed: Option<SystemTime>,
}

/// A part that did not change keeps its `Arc` from one snapshot to the next. The scene may name a resource that is
/// absent, because it is still loading or has never been good.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// From 1. A change of `knobs` alone is no new revision.
    pub revision: u64,
    pub report: Arc<Report>,
    pub scene: Arc<Scene>,
    pub programs: BTreeMap<ProgramId, Arc<Program>>,
    pub images: BTreeMap<ImageId, Arc<Image>>,
    pub models: BTreeMap<ModelId, Arc<Model>>,
    /// Values that override the files'.
    pub knobs: Arc<BTreeMap<Knob, Numbers>>,
}

impl Snapshot {
    /// The sound files that the scene names. All of them are heard.
    pub fn sounds(&self) -> impl Iterator<Item = &Sound> {
        self.images.values().filter_map(|image| image.clip.as_ref()?.sound())
    }

    /// Whether any file or pass is to be heard.
    pub fn has_sound(&self) -> bool {
        self.sounds().next().is_some() || self.scene.passes.iter().any(|pass| self.scene.makes_sound(pass))
    }
}
