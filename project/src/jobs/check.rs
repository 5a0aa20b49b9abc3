//! Checks that need a whole model or image. They are keys of their own so that the scene needs neither.

use std::collections::BTreeMap;

use reglow_config::unknown;
use reglow_protocol::{Diagnostic, FileName, Image, ModelId, ModelNode, Outcome, Place, Semantic};

use crate::keys::check::{Coverage, Demand, Stack};
use crate::keys::load::{AssetId, Loaded};
use crate::keys::{Context, Key, Value};

pub fn demands(context: &Context, id: &ModelId, demands: &BTreeMap<Demand, Place>) -> Outcome<Value> {
    let loaded = Key::Asset(AssetId::Model(id.clone())).need::<Loaded>(context).unwrap_or_default();
    let checks = loaded.iter().flat_map(|loaded| demands.iter().map(move |(demand, place)| (loaded, demand, place)));
    let diagnostics = checks.filter_map(|(loaded, demand, place)| demand.check(id, loaded, place)).collect();
    Outcome { value: None, diagnostics }
}

impl Demand {
    fn check(&self, id: &ModelId, Loaded { model, variants, .. }: &Loaded, place: &Place) -> Option<Diagnostic> {
        let error = |message: String| Diagnostic::error(place.clone(), message);
        let find = |what: &str, name: &str, known: Vec<&str>| {
            (!known.contains(&name)).then(|| error(format!("`{id}`: {}", unknown(what, name, known))))
        };
        let drawn = |coverage: &Coverage| {
            let meshes = model.nodes.iter().filter_map(|node| Some((node, &model.meshes[node.mesh?])));
            let primitives = meshes.flat_map(|(node, mesh)| mesh.primitives.iter().map(move |it| (node, it)));
            primitives.filter(|(_, it)| coverage.includes(&model.materials[it.material].name)).collect::<Vec<_>>()
        };
        match self {
            Self::AnimationNamed(name) => {
                find("animation", name, model.animations.iter().map(|it| &*it.name).collect())
            }
            Self::Material(name) => find("material", name, model.materials.iter().map(|it| &*it.name).collect()),
            Self::Primitive(index) => {
                let count: usize = model.meshes.iter().map(|mesh| mesh.primitives.len()).sum();
                (*index >= count)
                    .then(|| error(format!("`{id}` has no primitive {index}: it has {count}, counted from 0")))
            }
            Self::Variant(name) => find("variant", name, variants.iter().map(String::as_str).collect()),
            Self::Normals | Self::Tangents | Self::Unknown => None,
            Self::AnimationAt(index) => (*index >= model.animations.len()).then(|| {
                error(format!("`{id}` has no animation {index}: it has {}, counted from 0", model.animations.len()))
            }),
            Self::Attribute { name, semantic, coverage } => {
                let drawn = drawn(coverage);
                let is_of_instances = |node: &ModelNode| matches!(semantic, Semantic::Custom(name) if node.instance_attributes.contains_key(name));
                let lacking = drawn
                    .iter()
                    .filter(|(node, it)| !it.attributes.contains_key(semantic) && !is_of_instances(node))
                    .count();
                let whose = if lacking < drawn.len() { "a part of " } else { "" };
                let message = format!("the shader reads `{name}`, which {whose}`{id}` lacks, so it is zero");
                (lacking > 0).then(|| Diagnostic::warning(place.clone(), message))
            }
            Self::Joints { uniform, items, coverage } => {
                let skins = drawn(coverage).into_iter().filter_map(|(node, _)| node.skin);
                let joints = skins.map(|skin| model.skins[skin].joints.len()).max()?;
                (joints > *items as usize).then(|| {
                    error(format!("`{uniform}` has room for {items} joints, but `{id}` has a skin of {joints}"))
                        .with_hint(format!("declare it with {joints} items or more"))
                })
            }
        }
    }
}

impl Coverage {
    fn includes(&self, material: &String) -> bool {
        match self {
            Self::Only(name) => name == material,
            Self::Except(names) => !names.contains(material),
        }
    }
}

impl Stack {
    pub(crate) fn check(&self, context: &Context) -> Outcome<Value> {
        let size = |file| Some((file, Key::Image(FileName::clone(file)).need::<Image>(context).ok()??.size));
        let sizes: Vec<_> = self.files.iter().filter_map(size).collect();
        let describe = |&(file, [width, height, _]): &(&FileName, [u32; 3])| format!("`{file}` is {width}×{height}");
        let message = sizes.first().and_then(|first| match sizes.iter().find(|other| other.1 != first.1) {
            Some(other) => Some(format!("these images need one size, but {} and {}", describe(first), describe(other))),
            None => (self.is_cube && first.1[0] != first.1[1])
                .then(|| format!("a cube's faces are square, but {}", describe(first))),
        });
        let error = message.map(|message| Diagnostic::error(self.place.clone(), message));
        Outcome { value: None, diagnostics: error.into_iter().collect() }
    }
}
