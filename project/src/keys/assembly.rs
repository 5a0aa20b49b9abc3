//! The value of the scene's key: the scene, and what the next run, other keys and Save need to know about it.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_config::{self as config, Document, Project, Shared, Span};
use reglow_protocol::{Diagnostic, EffectId, FileName, ModelId, PassId, Resize, Scalar, Scene, TargetFormat};

use super::check::{Demand, Unset};
use super::interface::Interface;
use super::load::{AssetId, Load};
use super::program::{Hosted, ProgramKey};
use crate::bind::{Literal, StackUse, TargetUse};
use crate::identity::Identities;

#[derive(Debug, Default)]
pub struct Assembly {
    pub scene: Arc<Scene>,
    pub loads: BTreeMap<AssetId, Load>,
    /// The programs that are the built-in material, of which a model may call for further versions.
    pub material_programs: Vec<ProgramKey>,
    pub document: Arc<Document<Project>>,
    /// Whether no project file holds the document.
    pub is_implied: bool,
    /// One for each of the scene's nodes, with the table that it came from.
    pub nodes: Arc<[(Shared<config::Node>, Arc<Record>)]>,
    pub passes: Vec<Arc<Record>>,
    pub node_ids: Identities,
    pub pass_ids: Identities,
    pub surroundings: Surroundings,
}

/// A run that reuses everything has changed nothing. Comparing by content would cost as much as the run.
impl PartialEq for Assembly {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(one, other): (&Arc<Record>, &Arc<Record>)| Arc::ptr_eq(one, other);
        Arc::ptr_eq(&self.scene, &other.scene)
            && self.loads == other.loads
            && self.records().zip(other.records()).all(is_same)
    }
}

impl Assembly {
    /// Those of the nodes, then those of the passes.
    pub fn records(&self) -> impl Iterator<Item = &Arc<Record>> {
        self.nodes.iter().map(|(_, record)| record).chain(&self.passes)
    }
}

/// What the values of any node may refer to. While it stays the same, an untouched node need not be resolved again.
#[derive(Debug, Default, PartialEq)]
pub struct Surroundings {
    /// How many numbers each parameter has.
    pub params: Vec<(String, usize)>,
    /// How many bytes each buffer has.
    pub buffers: BTreeMap<String, u64>,
    pub environment: Option<String>,
    pub passes: BTreeMap<String, PassId>,
}

/// Everything that resolving one node or pass has found, beside the node or pass itself.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub is_broken: bool,
    /// For a broken one, the record of the last good version, which the scene shows in its place.
    pub stand_in: Option<Arc<Record>>,
    pub diagnostics: Vec<Diagnostic>,
    pub effects: Vec<EffectUse>,
    /// Every file that it names, and the images among them.
    pub files: Vec<FileName>,
    pub images: Vec<FileName>,
    /// The paths with `..` in them: each one's folder, the path, and where it led, which a link can change.
    pub detours: Vec<(FileName, String, FileName)>,
    pub loads: Vec<(AssetId, Load)>,
    pub demands: Vec<(ModelId, Demand, Span)>,
    pub stacks: Vec<StackUse>,
    pub reads: Vec<TargetUse>,
    /// The parameters that it links to, each with the type that reads it.
    pub links: Vec<(String, Scalar)>,
    pub reads_environment: bool,
    /// Warnings about a host's stand-in textures, which are reported once however many effects read them.
    pub media_warnings: Vec<Diagnostic>,
    /// What a host has for the targets that its shader draws to.
    pub target_format: Option<TargetFormat>,
    pub target_resize: Resize,
}

impl Record {
    /// The record of what the scene shows.
    pub fn shown(&self) -> &Self {
        self.stand_in.as_deref().unwrap_or(self)
    }

    pub fn fail(&mut self, error: Diagnostic) {
        self.is_broken = true;
        self.diagnostics.push(error);
    }
}

/// One use of an effect, and where its values are written.
#[derive(Clone, Debug)]
pub struct EffectUse {
    pub id: EffectId,
    pub label: String,
    pub program: ProgramKey,
    /// What was known of the program when the values were bound.
    pub facts: ProgramFacts,
    /// The program's whole interface, if the values called for that.
    pub whole_interface: Option<Arc<Interface>>,
    /// Where the project names the effect.
    pub span: Span,
    /// The project's table that holds, or would hold, its `uniforms`.
    pub owner: Span,
    pub literals: BTreeMap<String, Vec<Literal>>,
    /// What the program reads and nothing sets.
    pub unset: Vec<(String, Unset)>,
}

/// What the scene needs of a program. Each part is absent if it has never been good, or is still to come.
#[derive(Clone, Debug, Default)]
pub struct ProgramFacts {
    pub document: Option<Arc<Document<config::Effect>>>,
    pub interface: Option<Arc<Interface>>,
    pub hosted: Option<Hosted>,
}

/// Whether two values from the graph are one and the same, which they stay until their key's result changes.
pub fn is_same<T>(one: Option<&Arc<T>>, other: Option<&Arc<T>>) -> bool {
    one.map(Arc::as_ptr) == other.map(Arc::as_ptr)
}

impl ProgramFacts {
    pub fn is_same(&self, other: &Self) -> bool {
        let [hosted, other_hosted] = [self, other].map(|facts| facts.hosted.as_ref().map(|hosted| &hosted.effect));
        is_same(self.document.as_ref(), other.document.as_ref())
            && is_same(self.interface.as_ref(), other.interface.as_ref())
            && is_same(hosted, other_hosted)
    }
}
