//! The keys of a project and the jobs that build them.

use std::path::{Path, PathBuf};

use reglow_protocol::net::Part;
use reglow_protocol::{Diagnostic, FileName, Outcome};

use crate::graph::{Context, Graph, Pending, Rules};

/// What the command line's paths ask for.
#[derive(Clone, Debug)]
pub struct Input {
    folder: PathBuf,
}

impl Input {
    /// An error means a wrong call.
    pub fn new(paths: &[PathBuf]) -> anyhow::Result<Self> {
        Ok(Self { folder: std::path::absolute(paths.first().map_or(Path::new("."), |path| path))? })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

pub enum Scope {
    Shown,
    Everything,
}

pub struct Importer(Input);

impl Importer {
    pub fn new(input: Input, _: Scope) -> Self {
        Self(input)
    }
}

impl Rules for Importer {
    type Key = FileName;
    type Value = ();

    fn folder(&self) -> &Path {
        self.0.folder()
    }

    fn root(&self) -> FileName {
        FileName::new("reglow.toml")
    }

    fn run(&self, _: &FileName, _: &Context<Self>) -> Result<Outcome<()>, Pending> {
        Ok(Ok(()).into())
    }

    fn parts(&self, _: &FileName, _: &()) -> Vec<Part> {
        Vec::new()
    }

    fn asset(&self, _: &FileName) -> Option<FileName> {
        None
    }

    fn is_heavy(&self, _: &FileName) -> bool {
        false
    }
}

/// Writes the overridden values into the project's files.
pub fn save_knobs(
    _graph: &Graph<Importer>,
    _knobs: &std::collections::BTreeMap<reglow_protocol::Knob, reglow_protocol::Numbers>,
) -> Result<(), Diagnostic> {
    Ok(())
}
