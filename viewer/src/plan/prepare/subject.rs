//! All that a kind of draw is prepared from.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Mat4;
use reglow_protocol::{
    Factor, ImageId, Material, Model, ModelNode, Output, POINT_CORNERS, PassId, Primitive, Program, Semantic, Snapshot,
    Source, Stage, Topology,
};

use super::opengl::MOST_VERTICES;
use crate::gpu::store::Attachments;
use crate::plan::canvas::Canvas;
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
    /// The first that it draws to.
    pub canvas: Option<Canvas>,
    /// The targets that it writes, and whether through their bottom-first copies.
    pub writes: BTreeMap<String, bool>,
    pub covers: Option<String>,
}

pub struct Subject<'a> {
    pub kind: &'a Arc<DrawKind>,
    pub variant: &'a Variant,
    pub model: Option<&'a Model>,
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
        let (model, primitive) = found.unzip();
        Self { kind, variant, model: model.map(|model| &**model), primitive, material, pass, scene, snapshot }
    }

    pub fn instanced_node(&self) -> Option<&'a ModelNode> {
        Some(&self.model?.nodes[self.kind.geometry.instanced_node?])
    }

    /// The instances that the vertex stage is to place, which are none unless one draw has several.
    pub fn instance_matrices(&self) -> &'a [Mat4] {
        self.kind.geometry.placed_instances.and(self.instanced_node()).map_or(&[], |node| &node.instances)
    }

    /// The mesh's UV sets that the program gets as its first two. One that picks between those by the material's word
    /// gets a higher set in place of one that the material has no use for.
    pub fn uv_sets(&self) -> [u32; 2] {
        let used = BTreeSet::from_iter(self.material.iter().flat_map(|it| it.textures.values()).map(|it| it.uv_set));
        let program = &*self.variant.program;
        let Program::Render { inputs, .. } = program else { return [0, 1] };
        if used.last().is_none_or(|&last| last < 2)
            || inputs.iter().any(|input| matches!(input.semantic, Some(Semantic::TexCoord(2..))))
            || !program.stages().flat_map(Stage::uniforms).any(|it| matches!(it.default, Some(Source::UvSet(_))))
        {
            return [0, 1];
        }
        let mut higher = used.range(2..).copied();
        let [second, first] = [1, 0].map(|set| if used.contains(&set) { set } else { higher.next().unwrap_or(set) });
        [first, second]
    }

    /// That of the effect, or else of the primitive.
    pub fn topology(&self) -> Option<Topology> {
        let stated = self.kind.effect().state.and_then(|state| state.pipeline.topology);
        stated.or(self.primitive.map(|primitive| primitive.topology))
    }

    /// As [`reglow_protocol::Builtin::PointCorners`].
    pub fn point_corners(&self) -> u32 {
        let mut uniforms = self.variant.program.stages().flat_map(|stage| stage.uniforms());
        let are_points = self.topology() == Some(Topology::PointList) && self.vertices() <= MOST_VERTICES / 4;
        if are_points && uniforms.any(|uniform| uniform.name == POINT_CORNERS) { 4 } else { 1 }
    }

    pub fn morph_targets(&self) -> u32 {
        self.primitive.map_or(0, Primitive::morph_targets)
    }

    pub fn vertices(&self) -> u32 {
        self.primitive.map_or(self.kind.geometry.vertices, |primitive| primitive.vertex_count)
    }
}
