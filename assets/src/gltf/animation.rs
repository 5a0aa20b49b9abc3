//! Animations of nodes and morph weights.

use gltf::json::animation::{Interpolation as Curve, Sampler};
use gltf::json::validation::Checked::{Invalid, Valid};
use reglow_protocol::{Animation, Channel, Interpolation, Property, Transform};

use super::accessor::Reader;
use super::fault::{Checked, Fault, Within, item};
use super::nodes::Tree;
use super::schema::{self, Kind, Path};

pub fn read(reader: &Reader, tree: &mut Tree) -> Checked<Vec<Animation>> {
    let mut animations = Vec::new();
    for (index, source) in reader.document.animations.iter().enumerate() {
        let mut channels = Vec::new();
        for (at, one) in source.channels.iter().enumerate() {
            let path = [("animations", index), ("channels", at)];
            channels.extend(channel(reader, one, &source.samplers, tree).within_all(&path)?);
        }
        let duration = channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max);
        animations.push(Animation { name: source.name.clone().unwrap_or_default(), duration, channels });
    }
    Ok(animations)
}

/// `None` for a channel that moves nothing, or something that only an extension knows.
fn channel(reader: &Reader, source: &schema::Channel, keys: &[Sampler], tree: &mut Tree) -> Checked<Option<Channel>> {
    let keys = item(keys, source.sampler, "sampler")?;
    let Some(target) = source.target.node else { return Ok(None) };
    let place = *item(&tree.places, target, "node")?;
    let node = &mut tree.nodes[place];
    let (property, kind, width) = match source.target.path {
        Path::Translation => (Property::Translation, Kind::Vec3, 3),
        Path::Rotation => (Property::Rotation, Kind::Vec4, 4),
        Path::Scale => (Property::Scale, Kind::Vec3, 3),
        Path::Weights if !node.weights.is_empty() => (Property::Weights, Kind::Scalar, node.weights.len()),
        Path::Weights | Path::Other => return Ok(None),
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
    let values: Vec<f32> = reader.values(keys.output.value(), kind, "key values")?;
    let needed = times.len() * values_per_key * width;
    if values.len() != needed {
        return Err(Fault::new(format!("its {} keys need {needed} numbers, but have {}", times.len(), values.len())));
    }
    // glTF forbids a matrix on a node that moves, but exporters write one.
    if let Some(matrix) = node.matrix.take_if(|_| property != Property::Weights) {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        node.transform = Transform { translation, rotation, scale };
    }
    Ok((needed > 0).then_some(Channel { node: place, property, interpolation, times, values }))
}
