//! Animations of nodes, morph weights, materials, lights and cameras.

use std::collections::{BTreeSet, HashSet};

use gltf::json::animation::{Interpolation as Curve, Sampler};
use gltf::json::validation::Checked::{Invalid, Valid};
use reglow_protocol::{
    Animation, Channel, Interpolation, MaterialFeatures, MaterialProperty, Mesh, Property, Transform,
};

use super::accessor::Reader;
use super::fault::{Checked, Fault, Within, item};
use super::nodes::Tree;
use super::pointer::{self, Moved};
use super::schema::{self, Kind, Path};

/// Adds to `unplayed` each pointer whose channel is left out.
pub fn read(reader: &Reader, tree: &mut Tree, unplayed: &mut BTreeSet<String>) -> Checked<Vec<Animation>> {
    let mut animations = Vec::new();
    for (index, source) in reader.document.animations.iter().enumerate() {
        let (mut channels, mut products) = (Vec::new(), HashSet::new());
        for (at, one) in source.channels.iter().enumerate() {
            let (path, pointer) = ([("animations", index), ("channels", at)], &one.target.extensions.pointer.pointer);
            item(&source.samplers, one.sampler, "sampler").within_all(&path)?;
            // A colour and its intensity are one value, which can follow only one of the two.
            let mut is_first = |moved: &Moved| {
                pointer.is_empty()
                    || moved.targets.is_empty()
                    || products.insert((moved.targets.clone(), moved.property))
            };
            match moved(reader, &one.target).within_all(&path)?.filter(&mut is_first) {
                Some(moved) => {
                    for &target in &moved.targets {
                        let keys = &source.samplers[one.sampler];
                        channels.extend(channel(reader, (&moved, target), keys, tree).within_all(&path)?);
                    }
                }
                None => unplayed.extend((!pointer.is_empty()).then(|| pointer.clone())),
            }
        }
        let duration = channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max);
        animations.push(Animation { name: source.name.clone().unwrap_or_default(), duration, channels });
    }
    Ok(animations)
}

/// Switches on the extensions that are off until an animation raises one of their values.
pub fn add_features(animations: &[Animation], meshes: &mut [Mesh], materials: usize) {
    let mut features = vec![MaterialFeatures::default(); materials];
    for channel in animations.iter().flat_map(|animation| &animation.channels) {
        if let Property::Material(MaterialProperty::Factor(factor)) = channel.property {
            features[channel.target] |= MaterialFeatures::of_factor(factor);
        }
    }
    meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives).for_each(|it| it.features |= features[it.material]);
}

fn moved(reader: &Reader, target: &schema::Target) -> Checked<Option<Moved>> {
    let property = match target.path {
        Path::Translation => Property::Translation,
        Path::Rotation => Property::Rotation,
        Path::Scale => Property::Scale,
        Path::Weights => Property::Weights,
        Path::Pointer => return pointer::resolve(reader.document, &target.extensions.pointer.pointer),
        Path::Other => return Ok(None),
    };
    Ok(target.node.map(|node| Moved::plain(vec![node], property)))
}

/// `None` for a channel that moves nothing.
fn channel(
    reader: &Reader,
    (moved, target): (&Moved, usize),
    keys: &Sampler,
    tree: &mut Tree,
) -> Checked<Option<Channel>> {
    let property = moved.property;
    let is_of_node = !matches!(property, Property::Material(_));
    let target = if is_of_node { *item(&tree.places, target, "node")? } else { target };
    let (kind, width) = match moved.width {
        Some(width) => ([Kind::Scalar, Kind::Vec2, Kind::Vec3, Kind::Vec4][width - 1], width),
        None if tree.nodes[target].weights.is_empty() => return Ok(None),
        None => (Kind::Scalar, tree.nodes[target].weights.len()),
    };
    let (interpolation, values_per_key) = match keys.interpolation {
        Valid(Curve::Step) => (Interpolation::Step, 1),
        Valid(Curve::Linear) => (Interpolation::Linear, 1),
        Valid(Curve::CubicSpline) => (Interpolation::CubicSpline, 3),
        Invalid => return Err(Fault::new("its interpolation is not STEP, LINEAR or CUBICSPLINE")),
    };

    let times: Vec<f32> = reader.values(keys.input.value(), Kind::Scalar, "key times")?;
    if !(times.is_sorted() && times.iter().all(|time| time.is_finite())) {
        return Err(Fault::new(format!("the key times in accessor {} do not rise", keys.input)));
    }
    let mut values: Vec<f32> = reader.values(keys.output.value(), kind, "key values")?;
    let needed = times.len() * values_per_key * width;
    if values.len() != needed {
        return Err(Fault::new(format!("its {} keys need {needed} numbers, but have {}", times.len(), values.len())));
    }
    if moved.scale != [1.0] {
        values = values.iter().flat_map(|value| moved.scale.iter().map(move |scale| value * scale)).collect();
    }
    // glTF forbids a matrix on a node that moves, but exporters write one.
    if matches!(property, Property::Translation | Property::Rotation | Property::Scale)
        && let Some(matrix) = tree.nodes[target].matrix.take()
    {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        tree.nodes[target].transform = Transform { translation, rotation, scale };
    }
    Ok((needed > 0).then_some(Channel { target, property, interpolation, times, values }))
}
