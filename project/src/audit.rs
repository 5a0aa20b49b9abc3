//! Checks that need a whole program, model or image. They are keys of their own so that the scene needs none of those.

use std::collections::BTreeMap;

use reglow_config::unknown;
use reglow_graph::Pending;
use reglow_protocol::{Diagnostic, FileName, Image, Model, ModelId, Outcome, Place, Semantic};
use reglow_shaders::{Compiled, is_builtin};

use super::effect::ProgramKey;
use super::load::{Loaded, Slot};
use super::{Context, Key, Value};

/// Something that a program reads and nothing supplies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unset {
    /// With the label of an effect that leaves it so.
    Uniform(String),
    Texture(String),
    Buffer(String),
}

pub fn unset(context: &Context, key: &ProgramKey, names: &BTreeMap<String, Unset>) -> Result<Outcome<Value>, Pending> {
    let compiled = Key::Program(key.clone()).need::<Compiled>(context)?;
    // The items of an array of structs share a declaration, and so a warning.
    let mut by_place = BTreeMap::<Place, (&str, &Unset, usize)>::new();
    for (name, unset) in names {
        let declared = compiled.as_ref().and_then(|compiled| compiled.declarations.get(name));
        let place = declared.filter(|place| !is_builtin(&place.file)).cloned();
        by_place.entry(place.unwrap_or_else(|| Place::file(&key.effect))).or_insert((name, unset, 0)).2 += 1;
    }
    let warning = |(place, (name, unset, count)): (Place, (&str, &Unset, usize))| {
        let name = if count > 1 { format!("`{name}` (and {} more)", count - 1) } else { format!("`{name}`") };
        let (label, stand_in, example) = match unset {
            Unset::Uniform(label) => (label, "is zero", "a number or a list"),
            Unset::Texture(label) => (label, "is black", "an image file or `{ target = \"…\" }`"),
            Unset::Buffer(label) => (label, "holds zeros", "`{ buffer = \"…\" }`"),
        };
        Diagnostic::warning(place, format!("{name} is used but not set, so it {stand_in}"))
            .with_hint(format!("set it to {example} in the `uniforms` of `{label}`"))
    };
    Ok(Outcome { value: None, diagnostics: by_place.into_iter().map(warning).collect() })
}

/// The primitives that an effect draws, by their materials' names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Coverage {
    Only(String),
    Except(Vec<String>),
}

/// Something that the project asks of a model.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Demand {
    AnimationNamed(String),
    AnimationAt(usize),
    Material(String),
    Attribute { name: String, semantic: Semantic, coverage: Coverage },
    Joints { uniform: String, items: u32, coverage: Coverage },
}

pub fn fit(context: &Context, id: &ModelId, demands: &BTreeMap<Demand, Place>) -> Outcome<Value> {
    let loaded = Key::Slot(Slot::Model(id.clone())).need::<Loaded>(context).unwrap_or_default();
    let checks = loaded.iter().flat_map(|loaded| demands.iter().map(move |(demand, place)| (loaded, demand, place)));
    let diagnostics = checks.filter_map(|(loaded, demand, place)| demand.check(id, &loaded.model, place)).collect();
    Outcome { value: None, diagnostics }
}

impl Demand {
    fn check(&self, id: &ModelId, model: &Model, place: &Place) -> Option<Diagnostic> {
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
            Self::AnimationAt(index) => (*index >= model.animations.len()).then(|| {
                error(format!("`{id}` has no animation {index}: it has {}, counted from 0", model.animations.len()))
            }),
            Self::Attribute { name, semantic, coverage } => {
                let drawn = drawn(coverage);
                let lacking = drawn.iter().filter(|(_, it)| !it.attributes.contains_key(semantic)).count();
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

/// Images that make one cube map or array texture.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stack {
    pub files: Vec<FileName>,
    pub is_cube: bool,
    pub place: Place,
}

impl Stack {
    pub(super) fn check(&self, context: &Context) -> Outcome<Value> {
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
