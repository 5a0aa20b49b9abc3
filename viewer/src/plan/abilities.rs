//! What listing draws needs to know of programs. A listing stays good for as long as the answers stay the same.

use reglow_protocol::{
    BufferSource, Builtin, MaterialFeatures, Program, ProgramId, ResourceKind, Snapshot, Source, Stage,
};
use rustc_hash::FxHashMap;

/// For each program that was asked about: `None` if there is none, or else whether it places instances by itself.
#[derive(Default)]
pub struct Abilities(FxHashMap<ProgramId, Option<bool>>);

impl Abilities {
    fn ask(&mut self, snapshot: &Snapshot, id: &ProgramId) -> Option<bool> {
        *self.0.entry(id.clone()).or_insert_with(|| answer(snapshot, id))
    }

    /// The version of a program for these features, if it has one.
    pub fn version(&mut self, snapshot: &Snapshot, plain: &ProgramId, features: MaterialFeatures) -> ProgramId {
        let version = features.program(plain);
        if features.is_empty() || self.ask(snapshot, &version).is_some() { version } else { plain.clone() }
    }

    /// Whether one draw can have all the instances of a model's node.
    pub fn places_instances(&mut self, snapshot: &Snapshot, id: &ProgramId) -> bool {
        self.ask(snapshot, id) == Some(true)
    }

    pub fn hold_for(&self, snapshot: &Snapshot) -> bool {
        self.0.iter().all(|(id, known)| answer(snapshot, id) == *known)
    }
}

fn answer(snapshot: &Snapshot, id: &ProgramId) -> Option<bool> {
    use Builtin::*;
    let Program::Render { vertex, fragment, .. } = &**snapshot.programs.get(id)? else { return Some(false) };
    let reads_matrices = vertex
        .resources
        .iter()
        .any(|it| matches!(it.kind, ResourceKind::Buffer { default: Some(BufferSource::Instances), .. }));
    let follows_model = |stage: &Stage| {
        stage.uniforms().any(|uniform| {
            matches!(
                uniform.default,
                Some(Source::Builtin(
                    Model
                        | ModelView
                        | ModelViewProjection
                        | Normal
                        | WorldNormal
                        | InverseModel
                        | InverseModelView
                        | InverseModelViewProjection
                ))
            )
        })
    };
    Some(reads_matrices && !follows_model(fragment))
}
