//! The prepared draws of the last plan, which the next one takes over unless an edit has touched them.

use std::sync::Arc;

use glam::Mat4;
use reglow_protocol::{Image, Model, PassId, ProgramId, Snapshot};
use rustc_hash::FxHashMap;

use super::kind::DrawKind;
use super::listing::ListedKind;
use super::prepare::prepare;
use super::prepare::subject::{PassContext, SceneContext, Subject};
use super::prepared::{Obstacle, PreparedDraw};
use super::variant::{Variant, Variants};
use crate::gpu::store::{Lease, Store};

/// A prepared draw, and the versions of what it was made from.
struct Entry {
    prepared: Arc<PreparedDraw>,
    variant: Arc<Variant>,
    model: Option<Arc<Model>>,
    /// One for each of the images that it needs.
    images: Vec<Option<Arc<Image>>>,
    _leases: Vec<Lease>,
}

/// The prepared draws of one pass.
struct PassCache {
    context: PassContext,
    entries: FxHashMap<Arc<DrawKind>, Entry>,
}

#[derive(Default)]
pub struct Cache {
    scene: Option<Arc<SceneContext>>,
    passes: FxHashMap<PassId, PassCache>,
    /// The earliest variant of each program that runs like its present one.
    variants: Variants,
}

impl Cache {
    /// Begins a plan, and forgets whatever cannot serve it.
    pub fn begin(&mut self, scene: &Arc<SceneContext>, snapshot: &Snapshot, variants: &Variants) {
        let is_same = self.scene.replace(Arc::clone(scene)).is_some_and(|old| old == *scene);
        self.passes.retain(|id, _| is_same && snapshot.scene.passes.iter().any(|pass| pass.id == *id));
        let earliest = |(id, new): (&ProgramId, &Arc<Variant>)| {
            let old = self.variants.get(id).filter(|old| Arc::ptr_eq(old, new) || old.runs_like(new));
            (id.clone(), Arc::clone(old.unwrap_or(new)))
        };
        self.variants = variants.iter().map(earliest).collect();
    }

    /// Prepares each kind of draw in a pass. Those that the window's `view_projection` shows are compiled first.
    pub fn prepare(
        &mut self,
        store: &mut Store,
        snapshot: &Snapshot,
        (context, kinds): (PassContext, &[ListedKind]),
        view_projection: Option<Mat4>,
    ) -> Vec<Result<Arc<PreparedDraw>, Obstacle>> {
        let scene = self.scene.as_deref().expect("a plan has been begun");
        let old = self.passes.remove(&context.id).filter(|old| old.context == context);
        let (mut old, mut entries) = (old.map(|old| old.entries).unwrap_or_default(), FxHashMap::default());
        let results = kinds.iter().map(|ListedKind { kind, world, .. }| {
            let variant = self.variants.get(&kind.program).ok_or(Obstacle::Absent)?;
            let model = kind.geometry.primitive.as_ref().and_then(|(id, ..)| snapshot.models.get(id));
            let entry = match old.remove(kind).filter(|entry| entry.serves(variant, model, snapshot)) {
                Some(entry) => entry,
                None => {
                    let subject = Subject::new(kind, variant, (scene, &context), snapshot);
                    let is_hidden = view_projection
                        .zip(subject.primitive)
                        .is_some_and(|(to_clip, primitive)| !primitive.bounds.may_show(to_clip * *world));
                    store.leases.take();
                    let prepared = Arc::new(prepare(store, &subject, !is_hidden)?);
                    let images = prepared.needs.images.iter().map(|id| snapshot.images.get(id).cloned()).collect();
                    Entry {
                        prepared,
                        variant: Arc::clone(variant),
                        model: model.cloned(),
                        images,
                        _leases: store.leases.take(),
                    }
                }
            };
            let prepared = Arc::clone(&entry.prepared);
            entries.insert(Arc::clone(kind), entry);
            Ok(prepared)
        });
        let results = results.collect();
        self.passes.insert(context.id, PassCache { context, entries });
        results
    }

    /// Forgets a pass that the plan leaves out, since the textures of its draws may now be given other content.
    pub fn forget(&mut self, pass: PassId) {
        self.passes.remove(&pass);
    }
}

impl Entry {
    fn serves(&self, variant: &Arc<Variant>, model: Option<&Arc<Model>>, snapshot: &Snapshot) -> bool {
        let images = self.prepared.needs.images.iter().map(|id| snapshot.images.get(id).map(Arc::as_ptr));
        Arc::ptr_eq(&self.variant, variant)
            && self.model.as_ref().map(Arc::as_ptr) == model.map(Arc::as_ptr)
            && self.images.iter().map(|image| image.as_ref().map(Arc::as_ptr)).eq(images)
    }
}
