//! Nodes, and the models and volumes that they show.

use std::collections::BTreeMap;
use std::sync::Arc;

use reglow_assets::{ModelOptions, Shape};
use reglow_config::{self as config, Either, Hierarchy, Shared, Span, Spanned, Uniforms, Value, unknown};
use reglow_protocol::{AnimationChoice, Drawable, EffectId, Geometry, ImageId, ModelId, Node, NodeId};
use reglow_shaders::{BuiltinEffect, Usage};
use rustc_hash::FxHashMap;

use super::effect::{ResolvedEffect, User, resolve_effect};
use super::instances;
use super::resolver::Resolver;
use crate::files::is_file;
use crate::identity::{Identities, Traits};
use crate::keys::assembly::{Assembly, Record};
use crate::keys::check::{Coverage, Demand};
use crate::keys::load::{AssetId, Load};
use crate::keys::program::{ProgramKey, Surface};
use crate::labels::Labels;

/// A scene's nodes or its passes, each with its record and the index of the previous scene's one that it continues.
pub struct Items<T> {
    pub items: Vec<T>,
    pub records: Vec<Arc<Record>>,
    pub origins: Vec<Option<usize>>,
    pub ids: Identities,
}

/// Resolves the nodes that an edit may have changed, and takes the others from `previous`.
pub fn resolve_nodes(
    resolver: &mut Resolver,
    hierarchy: &Hierarchy,
    labels: &mut Labels,
    previous: &Assembly,
) -> Items<Arc<Node>> {
    let untouched = find_untouched(hierarchy, previous);
    let traits = hierarchy.branches.iter().zip(&untouched);
    let traits = traits
        .map(|(branch, old)| old.map_or_else(|| Traits::of_node(branch.node), |old| previous.node_ids.traits(old)));
    let (ids, origins) = previous.node_ids.follow(traits.collect(), untouched.clone());
    let may_reuse = !resolver.plan.is_implied && resolver.surroundings == previous.surroundings;
    let resolved = hierarchy.branches.iter().enumerate().map(|(index, branch)| {
        let (node, labels) = (branch.node, labels_of(branch.node, labels));
        let old = origins[index].map(|old| (&previous.scene.nodes[old], &previous.nodes[old].1));
        if let Some((old, record)) = old.filter(|_| may_reuse && untouched[index].is_some())
            && old.name == labels.own
            && labels.of_materials.iter().eq(record.effects.iter().skip(1).map(|used| &used.label))
            && resolver.is_current(record)
        {
            let moved =
                (old.parent != branch.parent).then(|| Arc::new(Node { parent: branch.parent, ..Node::clone(old) }));
            return (moved.unwrap_or_else(|| old.clone()), record.clone());
        }
        let (mut record, id) = (Record::default(), NodeId(ids.id(index)));
        let drawable = drawable(resolver, &mut record, node, id, &labels);
        if let (None, Some((key, _))) = (&drawable, node.uniforms.iter().next()) {
            let message =
                "this node draws nothing, and its children do not get its uniforms; `[params]` shares a value";
            record.diagnostics.push(resolver.text.warning(key.span.fault(message)));
        }
        let new = Node {
            id,
            name: labels.own,
            parent: branch.parent,
            transform: node.transform(),
            drawable,
            light: node.light.as_ref().map(config::Light::resolve),
        };
        // A node that keeps its `Arc` is not sent again.
        let same = old.map(|(old, _)| old).filter(|old| ***old == new);
        (same.cloned().unwrap_or_else(|| Arc::new(new)), Arc::new(record))
    });
    let (items, records) = resolved.unzip();
    Items { items, records, origins, ids }
}

/// For each node, its index in the previous scene if the parser has kept it as it was.
fn find_untouched(hierarchy: &Hierarchy, previous: &Assembly) -> Vec<Option<usize>> {
    let address = |node: &Shared<config::Node>| Arc::as_ptr(&node.0);
    let indices: FxHashMap<_, usize> = previous.nodes.iter().map(|(node, _)| address(node)).zip(0..).collect();
    hierarchy.branches.iter().map(|branch| indices.get(&address(branch.node)).copied()).collect()
}

struct NodeLabels {
    own: String,
    of_materials: Vec<String>,
}

fn labels_of(node: &config::Node, labels: &mut Labels) -> NodeLabels {
    let volume = node.volume.as_ref().map(|volume| &volume.file);
    let own = match (&node.name, node.mesh.as_ref().or(volume).or(node.effect.as_ref())) {
        (Some(name), _) => name.value.clone(),
        (None, Some(file)) => labels.after_file(file),
        (None, None) => labels.fresh("group"),
    };
    let of_materials = node.materials.iter().map(|(material, _)| labels.fresh(&format!("{own}/{}", material.value)));
    NodeLabels { of_materials: of_materials.collect(), own }
}

fn drawable(
    resolver: &mut Resolver,
    record: &mut Record,
    node: &Spanned<config::Node>,
    id: NodeId,
    labels: &NodeLabels,
) -> Option<Drawable> {
    let (mut volume, mut defaults) = (None, Uniforms::default());
    let (geometry, span, usage, surface, builtin) = if let Some(name) = &node.mesh {
        (mesh(resolver, record, name, node), name.span, Usage::Mesh, Surface::Geometry, BuiltinEffect::Material)
    } else if let Some(grid) = &node.volume {
        // A volume is named after its node, so that it stays in view while its settings are edited.
        let image = ImageId(format!("<volume of {}>", labels.own).into());
        let model = ModelId(format!("<box of {}>", labels.own).into());
        let assets = [AssetId::Image(image.clone()), AssetId::Model(model.clone())];
        let loads = Load::volume(resolver.locate(record, &grid.file), grid);
        record.loads.extend(assets.into_iter().zip(loads));
        (volume, defaults) = (Some(image), volume_defaults(grid.span));
        let geometry = Geometry::Model { model, animation: AnimationChoice::None };
        (geometry, grid.span, Usage::Mesh, Surface::Volume, BuiltinEffect::FirstHit)
    } else if let Some(effect) = node.effect.as_ref().filter(|_| node.is_sky() && node.vertices.is_none()) {
        defaults = sky_defaults(resolver.project.environment.as_ref(), effect.span);
        (Geometry::Vertices(3), effect.span, Usage::Vertices, Surface::Geometry, BuiltinEffect::Sky)
    } else {
        let count = node.vertices?;
        (Geometry::Vertices(count.0), count.span, Usage::Vertices, Surface::Geometry, BuiltinEffect::Material)
    };
    let instances = instances::resolve(node, &resolver.surroundings.buffers);
    let instances = instances.map_err(|fault| record.fail(resolver.text.error(fault))).unwrap_or_default();
    let mut use_effect = |record: &mut Record, id, label: &str, effect: Option<&Spanned<String>>, coverage| {
        let program = effect.map(|effect| resolver.program(record, effect, usage, surface));
        let program = ProgramKey {
            instance_inputs: node.attributes.iter().map(|(name, _)| name.to_string()).collect(),
            has_sky_file: builtin == BuiltinEffect::Sky && resolver.project.environment.is_some(),
            ..program.unwrap_or_else(|| ProgramKey::new(builtin.file(), usage))
        };
        let is_material = program.effect == BuiltinEffect::Material.file();
        let (label, span, volume) = (label.to_owned(), effect.map_or(span, |effect| effect.span), volume.as_ref());
        let user =
            User { id, label, owner: node.span, span, surface, volume, defaults: &defaults, values: &node.uniforms };
        let mut resolved = resolve_effect(resolver, record, program, user);
        resolved.effect.bindings.attributes.clone_from(&instances.attributes);
        resolved.effect.bindings.indirect.clone_from(&instances.indirect);
        if !is_material {
            resolved.demand_inputs(record, &geometry, &coverage);
        }
        resolved
    };
    let replaced = node.materials.iter().map(|(material, _)| material.to_string()).collect();
    let ResolvedEffect { effect, mut unknown, .. } =
        use_effect(record, EffectId::Node(id), &labels.own, node.effect.as_ref(), Coverage::Except(replaced));
    let mut materials = BTreeMap::new();
    for ((material, effect), label) in node.materials.iter().zip(&labels.of_materials) {
        if let Geometry::Model { model, .. } = &geometry {
            record.demands.push((model.clone(), Demand::Material(material.to_string()), material.span));
        }
        let id = EffectId::Material(id, material.as_str().into());
        let resolved = use_effect(record, id, label, Some(effect), Coverage::Only(material.to_string()));
        // The node's values go to all of its effects, so a name is unknown only if each of them lacks it.
        unknown.retain(|warning| resolved.unknown.iter().any(|other| other.place == warning.place));
        materials.insert(material.to_string(), resolved.effect);
    }
    record.diagnostics.extend(unknown);
    Some(Drawable { geometry, effect, materials, instances: instances.count })
}

fn mesh(resolver: &mut Resolver, record: &mut Record, name: &Spanned<String>, node: &config::Node) -> Geometry {
    let (mut model, load) = if is_file(name) {
        let file = resolver.locate(record, name);
        let variant = node.variant.as_ref().map(|variant| variant.to_string());
        let id = variant.as_ref().map_or_else(|| file.to_string(), |variant| format!("{file} ({variant})"));
        (ModelId(id.into()), Load::Model(file, ModelOptions { variant, ..ModelOptions::default() }))
    } else {
        if Shape::from_name(name).is_none() {
            let message = unknown("built-in mesh", name, ["quad", "cube", "sphere"]);
            record.fail(resolver.text.error(name.span.fault(message)));
        }
        (ModelId(name.as_str().into()), Load::Shape(name.to_string()))
    };
    record.loads.push((AssetId::Model(model.clone()), load));
    record
        .demands
        .extend(node.variant.iter().map(|name| (model.clone(), Demand::Variant(name.to_string()), name.span)));
    if let Some(primitive) = node.primitive {
        let (whole, index) = (model, primitive.0 as usize);
        model = ModelId(format!("<primitive {index} of {whole}>").into());
        record.demands.push((whole.clone(), Demand::Primitive(index), primitive.span));
        record.loads.push((AssetId::Model(model.clone()), Load::Primitive(whole, index)));
    }
    let (animation, demand) = match node.animation.as_deref() {
        None | Some(Either::Long(Either::Short(true))) => (AnimationChoice::Together, None),
        Some(Either::Long(Either::Short(false))) => (AnimationChoice::None, None),
        Some(Either::Short(name)) => (AnimationChoice::Name(name.clone()), Some(Demand::AnimationNamed(name.clone()))),
        Some(Either::Long(Either::Long(index))) => {
            (AnimationChoice::Index(index.0 as usize), Some(Demand::AnimationAt(index.0 as usize)))
        }
    };
    record.demands.extend(demand.zip(node.animation.as_ref()).map(|(demand, key)| (model.clone(), demand, key.span)));
    Geometry::Model { model, animation }
}

fn sky_defaults(environment: Option<&Spanned<String>>, span: Span) -> Uniforms {
    let table = |entries: Vec<(&str, Value)>| {
        config::Table(
            entries
                .into_iter()
                .map(|(name, value)| (Spanned { span, value: name.into() }, Spanned { span, value }))
                .collect(),
        )
    };
    let file = environment.map(|file| {
        let keys = vec![
            ("file", Value::String(file.to_string())),
            ("srgb", Value::Bool(true)),
            ("mipmaps", Value::Bool(true)),
        ];
        ("u_sky", Value::Table(table(keys)))
    });
    table([("u_blur", Value::Float(0.0))].into_iter().chain(file).collect())
}

fn volume_defaults(span: Span) -> Uniforms {
    let defaults = [
        ("u_volume", Value::String("volume".into())),
        ("u_threshold", Value::Float(0.1)),
        ("u_density", Value::Float(1.0)),
    ];
    config::Table(defaults.map(|(name, value)| (Spanned { span, value: name.into() }, Spanned { span, value })).into())
}
