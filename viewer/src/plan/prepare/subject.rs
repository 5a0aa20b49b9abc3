//! All that a kind of draw is prepared from.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_protocol::{Factor, ImageId, Material, Output, PassId, Primitive, Snapshot};

use crate::gpu::store::Attachments;
use crate::plan::kind::DrawKind;
use crate::plan::resources::Resources;
use crate::plan::variant::Variant;

/// What the draws of all passes have in common. When it changes, they are all prepared anew.
#[derive(PartialEq)]
pub struct SceneContext {
    pub resources: Resources,
    pub lights: usize,
    pub output: Output,
    pub environment: Option<ImageId>,
}

/// What the draws of one pass have in common.
#[derive(PartialEq)]
pub struct PassContext {
    pub id: PassId,
    /// `None` for a compute pass.
    pub attachments: Option<Attachments>,
    /// The targets that it writes, and whether through their bottom-first copies.
    pub writes: BTreeMap<String, bool>,
    pub covers: Option<String>,
}

pub struct Subject<'a> {
    pub kind: &'a Arc<DrawKind>,
    pub variant: &'a Variant,
    pub primitive: Option<&'a Primitive>,
    pub material: Option<Cow<'a, Material>>,
    pub pass: &'a PassContext,
    pub scene: &'a SceneContext,
    /// Only its images may be read, since the cache knows of no other way in which a prepared draw depends on it.
    pub snapshot: &'a Snapshot,
}

impl<'a> Subject<'a> {
    pub fn new(
        kind: &'a Arc<DrawKind>,
        variant: &'a Variant,
        (scene, pass): (&'a SceneContext, &'a PassContext),
        snapshot: &'a Snapshot,
    ) -> Self {
        let found = kind.geometry.primitive.as_ref().and_then(|(id, mesh, index)| {
            let model = snapshot.models.get(id)?;
            Some((model, &model.meshes[*mesh].primitives[*index]))
        });
        let mut material =
            found.and_then(|(model, primitive)| model.materials.get(primitive.material)).map(Cow::Borrowed);
        if let Some(material) = material.as_mut().filter(|_| kind.geometry.is_solid_part) {
            material.to_mut().factors.extend([(Factor::AlphaMode, vec![1.0]), (Factor::AlphaCutoff, vec![0.998])]);
        }
        Self { kind, variant, primitive: found.map(|(_, primitive)| primitive), material, pass, scene, snapshot }
    }

    pub fn morph_targets(&self) -> u32 {
        self.primitive.map_or(0, Primitive::morph_targets)
    }

    pub fn vertices(&self) -> u32 {
        self.primitive.map_or(self.kind.geometry.vertices, |primitive| primitive.vertex_count)
    }
}
