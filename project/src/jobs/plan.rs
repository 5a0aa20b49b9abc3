//! What a scene is made from.

use std::sync::Arc;

use reglow_config::{Document, Project};
use reglow_protocol::{FileName, SoundSource};
use rustc_hash::FxHashMap;

use crate::hosts::Devices;
use crate::keys::program::ProgramKey;

/// A project, as a file gives it or as loose files imply it.
#[derive(Default)]
pub struct Plan {
    pub document: Arc<Document<Project>>,
    pub is_implied: bool,
    /// What an implied project means by its one effect.
    pub shown: Option<ProgramKey>,
    /// What the project means by the names of effects that a host made.
    pub programs: FxHashMap<String, ProgramKey>,
    /// Programs to build for their diagnostics alone.
    pub checked: Vec<ProgramKey>,
    /// The same, for effects whose values may refer to a project that is not at hand.
    pub compiled: Vec<ProgramKey>,
    /// The files that the user asked for.
    pub files: Vec<FileName>,
    /// The sound that the command line gives the scene.
    pub sound: Option<SoundSource>,
    pub devices: Devices,
}
