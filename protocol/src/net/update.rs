//! The difference between two snapshots.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Image, ImageId, Knob, Model, ModelId, Numbers, Program, ProgramId, Report, Scene, Snapshot};

/// A piece of a snapshot that is replaced as a whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Scene(Arc<Scene>),
    Program(ProgramId, Arc<Program>),
    Image(ImageId, Arc<Image>),
    Model(ModelId, Arc<Model>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum PartId {
    Scene,
    Program(ProgramId),
    Image(ImageId),
    Model(ModelId),
}

impl Part {
    pub fn id(&self) -> PartId {
        match self {
            Self::Scene(_) => PartId::Scene,
            Self::Program(id, _) => PartId::Program(id.clone()),
            Self::Image(id, _) => PartId::Image(id.clone()),
            Self::Model(id, _) => PartId::Model(id.clone()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Put(Part),
    Remove(PartId),
}

impl Change {
    pub fn id(&self) -> PartId {
        match self {
            Self::Put(part) => part.id(),
            Self::Remove(id) => id.clone(),
        }
    }
}

/// What is absent stays as it was.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Update {
    pub revision: u64,
    pub report: Option<Arc<Report>>,
    pub knobs: Option<Arc<BTreeMap<Knob, Numbers>>>,
    pub changes: Vec<Change>,
}

impl Snapshot {
    pub fn apply(&mut self, update: Update) {
        self.revision = update.revision;
        if let Some(report) = update.report {
            self.report = report;
        }
        if let Some(knobs) = update.knobs {
            self.knobs = knobs;
        }
        for change in update.changes {
            match change {
                Change::Put(Part::Scene(scene)) => self.scene = scene,
                Change::Put(Part::Program(id, program)) => drop(self.programs.insert(id, program)),
                Change::Put(Part::Image(id, image)) => drop(self.images.insert(id, image)),
                Change::Put(Part::Model(id, model)) => drop(self.models.insert(id, model)),
                Change::Remove(PartId::Scene) => self.scene = Arc::default(),
                Change::Remove(PartId::Program(id)) => drop(self.programs.remove(&id)),
                Change::Remove(PartId::Image(id)) => drop(self.images.remove(&id)),
                Change::Remove(PartId::Model(id)) => drop(self.models.remove(&id)),
            }
        }
    }

    /// Whether this very part, not just an equal one, is in the snapshot.
    pub fn holds(&self, part: &Part) -> bool {
        match part {
            Part::Scene(scene) => Arc::ptr_eq(scene, &self.scene),
            Part::Program(id, program) => self.programs.get(id).is_some_and(|it| Arc::ptr_eq(it, program)),
            Part::Image(id, image) => self.images.get(id).is_some_and(|it| Arc::ptr_eq(it, image)),
            Part::Model(id, model) => self.models.get(id).is_some_and(|it| Arc::ptr_eq(it, model)),
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = Part> {
        std::iter::once(Part::Scene(self.scene.clone()))
            .chain(self.programs.iter().map(|(id, program)| Part::Program(id.clone(), program.clone())))
            .chain(self.images.iter().map(|(id, image)| Part::Image(id.clone(), image.clone())))
            .chain(self.models.iter().map(|(id, model)| Part::Model(id.clone(), model.clone())))
    }
}
