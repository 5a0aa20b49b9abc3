//! Nodes, and the models and volumes that they show.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use reglow_assets::{Shape, Tangents};
use reglow_config::{self as config, Branch, Either, Span, Spanned, Uniforms, Value, unknown};
use reglow_protocol::{
    AnimationChoice, Camera, Drawable, EffectId, Geometry, ImageId, ModelId, Node, NodeId, Place, Semantic,
};
use reglow_shaders::{BuiltinEffect, Usage};

use super::effect::{Used, User};
use super::{Builder, Draft};
use crate::audit::{Coverage, Demand};
use crate::bind::Layer;
use crate::effect::{ProgramKey, Surface};
use crate::is_file;
use crate::load::{Load, Slot};

/// What the whole project asks of one model.
pub struct ModelUse {
    load: Load,
    /// Whether an effect on it may yet turn out to read tangents.
    is_undecided: bool,
    /// With the first place that asks for each.
    pub demands: BTreeMap<Demand, Place>,
}

impl Builder<'_> {
    pub(super) fn node(&mut self, branch: &Branch) -> (Arc<Node>, Draft) {
        let node = branch.node;
        let volume = node.volume.as_ref().map(|volume| &volume.file);
        let name = match (&node.name, node.mesh.as_ref().or(volume).or(node.effect.as_ref())) {
            (Some(name), _) => name.to_string(),
            (None, Some(file)) => self.labels.after_file(file),
            (None, None) => self.labels.fresh("group"),
        };
        let mut draft = Draft::default();
        let id = NodeId(rustc_hash::FxBuildHasher.hash_one(&name));
        let drawable = self.drawable(&mut draft, node, id, &name);
        if let (None, Some((key, _))) = (&drawable, node.uniforms.iter().next()) {
            let message =
                "this node draws nothing, and its children do not get its uniforms; `[params]` shares a value";
            self.diagnostics.push(self.text.warning(key.span.fault(message)));
        }
        (Arc::new(Node { id, name, parent: branch.parent, transform: node.transform(), drawable }), draft)
    }

    fn drawable(
        &mut self,
        draft: &mut Draft,
        node: &Spanned<config::Node>,
        id: NodeId,
        name: &str,
    ) -> Option<Drawable> {
        let (mut volume, mut defaults) = (None, Uniforms::default());
        let (geometry, span, usage, surface, builtin) = if let Some(mesh) = &node.mesh {
            (
                self.mesh(draft, mesh, node.animation.as_ref()),
                mesh.span,
                Usage::Mesh,
                Surface::Geometry,
                BuiltinEffect::Material,
            )
        } else if let Some(grid) = &node.volume {
            let (image, model) = self.volume(draft, grid, name);
            (volume, defaults) = (Some(image), volume_defaults(grid.span));
            let geometry = Geometry::Model { model, animation: AnimationChoice::None };
            (geometry, grid.span, Usage::Mesh, Surface::Volume, BuiltinEffect::FirstHit)
        } else {
            let count = node.vertices?;
            (Geometry::Vertices(count.0), count.span, Usage::Vertices, Surface::Geometry, BuiltinEffect::Material)
        };
        let values = [self.layer(&node.uniforms)];
        let defaults = Some(Layer { is_implied: true, ..self.layer(&defaults) });
        let mut use_effect = |this: &mut Self, id, label, effect: Option<&Spanned<String>>, coverage: Coverage| {
            let program = effect.map(|effect| this.program(draft, effect, usage, surface));
            let program = program.unwrap_or_else(|| ProgramKey::new(builtin.file(), usage));
            let is_material = program.effect == BuiltinEffect::Material.file();
            let user =
                User { id, label, owner: node.span, surface, volume: volume.as_ref(), defaults, values: &values };
            let span = effect.map_or(span, |effect| effect.span);
            let used = this.effect(draft, program, span, user);
            if !is_material {
                this.demand_inputs(&geometry, &used, &coverage, span);
            }
            used
        };
        let replaced = node.materials.iter().map(|(material, _)| material.to_string()).collect();
        let Used { effect, mut unknown, .. } =
            use_effect(self, EffectId::Node(id), name.to_owned(), node.effect.as_ref(), Coverage::Except(replaced));
        let mut materials = BTreeMap::new();
        for (material, effect) in node.materials.iter() {
            self.demand(&geometry, Demand::Material(material.to_string()), material.span);
            let label = self.labels.fresh(&format!("{name}/{}", material.value));
            let used = use_effect(
                self,
                EffectId::Material(id, material.as_str().into()),
                label,
                Some(effect),
                Coverage::Only(material.to_string()),
            );
            // The node's values go to all of its effects, so a name is unknown only if each of them lacks it.
            unknown.retain(|warning| used.unknown.iter().any(|other| other.place == warning.place));
            materials.insert(material.to_string(), used.effect);
        }
        self.diagnostics.extend(unknown);
        Some(Drawable { geometry, effect, materials, instances: node.instances.map_or(1, |count| count.0) })
    }

    fn mesh(
        &mut self,
        draft: &mut Draft,
        name: &Spanned<String>,
        animation: Option<&Spanned<config::Animation>>,
    ) -> Geometry {
        let (id, load) = if is_file(name) {
            let file = self.locate(draft, name);
            (file.to_string(), Load::Model(file, Tangents::ForNormalMaps))
        } else {
            if Shape::from_name(name).is_none() {
                let message = unknown("built-in mesh", name, ["quad", "cube", "sphere"]);
                self.spoil(draft, self.site(name.span).error(message));
            }
            (name.to_string(), Load::Shape(name.to_string()))
        };
        let (choice, demand) = match animation.map(|animation| &animation.value) {
            None | Some(Either::Long(Either::Short(true))) => (AnimationChoice::Index(0), None),
            Some(Either::Long(Either::Short(false))) => (AnimationChoice::None, None),
            Some(Either::Short(name)) => {
                (AnimationChoice::Name(name.clone()), Some(Demand::AnimationNamed(name.clone())))
            }
            Some(Either::Long(Either::Long(index))) => {
                (AnimationChoice::Index(index.0 as usize), Some(Demand::AnimationAt(index.0 as usize)))
            }
        };
        let geometry = Geometry::Model { model: self.model(draft, id, load), animation: choice };
        if let Some((demand, animation)) = demand.zip(animation) {
            self.demand(&geometry, demand, animation.span);
        }
        geometry
    }

    /// A volume is named after its node, so that it stays in view while its settings are edited.
    fn volume(&mut self, draft: &mut Draft, volume: &config::Volume, node: &str) -> (ImageId, ModelId) {
        let [samples, frame] = Load::volume(self.locate(draft, &volume.file), volume);
        let image = ImageId(format!("<volume of {node}>").into());
        draft.unit.loads.push((Slot::Image(image.clone()), samples));
        (image, self.model(draft, format!("<box of {node}>"), frame))
    }

    fn model(&mut self, draft: &mut Draft, id: String, load: Load) -> ModelId {
        let id = ModelId(id.into());
        draft.unit.loads.push((Slot::Model(id.clone()), load.clone()));
        self.models.entry(id.clone()).or_insert(ModelUse { load, is_undecided: false, demands: BTreeMap::new() });
        id
    }

    fn model_of(&mut self, geometry: &Geometry) -> Option<&mut ModelUse> {
        match geometry {
            Geometry::Model { model, .. } => self.models.get_mut(model),
            Geometry::Vertices(_) => None,
        }
    }

    fn demand(&mut self, geometry: &Geometry, demand: Demand, span: Span) {
        let text = self.text;
        if let Some(model) = self.model_of(geometry) {
            model.demands.entry(demand).or_insert_with(|| text.place(span));
        }
    }

    /// Notes what an effect reads from a model.
    pub(super) fn demand_inputs(&mut self, geometry: &Geometry, used: &Used, coverage: &Coverage, span: Span) {
        let Some(interface) = &used.interface else {
            self.model_of(geometry).into_iter().for_each(|model| model.is_undecided = true);
            return;
        };
        for (name, &semantic) in &interface.inputs {
            match semantic {
                Semantic::Tangent | Semantic::Bitangent => {
                    if let Some(ModelUse { load: Load::Model(_, tangents), .. }) = self.model_of(geometry) {
                        *tangents = Tangents::Always;
                    }
                }
                _ => self.demand(
                    geometry,
                    Demand::Attribute { name: name.clone(), semantic, coverage: coverage.clone() },
                    span,
                ),
            }
        }
        for (uniform, items) in used.joints.iter().cloned() {
            self.demand(geometry, Demand::Joints { uniform, items, coverage: coverage.clone() }, span);
        }
    }

    pub(super) fn model_loads(&self) -> BTreeMap<Slot, Load> {
        let decided = self.models.iter().filter(|(_, model)| !(self.is_pending && model.is_undecided));
        decided.map(|(id, model)| (Slot::Model(id.clone()), model.load.clone())).collect()
    }

    pub(super) fn camera(&self) -> Camera {
        let mut camera = self.project.camera.as_ref().map(config::Camera::resolve).unwrap_or_default();
        let nodes = &self.project.node;
        let mut drawn =
            nodes.iter().filter(|node| node.mesh.is_some() || node.volume.is_some() || node.vertices.is_some());
        let is_volume_alone = drawn.next().is_some_and(|node| node.volume.is_some()) && drawn.next().is_none();
        // A box that is scaled far up or down would fall outside these planes.
        let is_near_unit_size = |node: &Spanned<config::Node>| {
            (0.2..2.0).contains(&node.transform().to_scale_rotation_translation().0.abs().max_element())
        };
        if is_volume_alone
            && (camera.position, camera.near, camera.far) == (None, None, None)
            && nodes.iter().all(is_near_unit_size)
        {
            (camera.near, camera.far) = (Some(0.1), Some(10.0));
        }
        camera
    }
}

fn volume_defaults(span: Span) -> Uniforms {
    let defaults = [
        ("u_volume", Value::String("volume".into())),
        ("u_threshold", Value::Float(0.1)),
        ("u_density", Value::Float(1.0)),
    ];
    config::Table(defaults.map(|(name, value)| (Spanned { span, value: name.into() }, Spanned { span, value })).into())
}
