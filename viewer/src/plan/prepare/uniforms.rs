//! Uniform blocks: what no frame and no edit of a number can change is written now, and the rest is listed.

use glam::{Mat3, Mat4};
use reglow_protocol::{
    Builtin, CHANNEL_TEXTURES, Channel, Conventions, MaterialProperty, Output, PassId, Property, Source, Uniform,
};

use super::subject::Subject;
use super::textures::texture_size;
use crate::plan::field::{Field, Value};
use crate::plan::prepared::{FedField, Feed, Needs, Uniforms};

/// Adds a uniform of the stage with this index to `uniforms`, which already has room for that stage's block.
pub fn add(
    subject: &Subject,
    (stage, conventions): (usize, Conventions),
    uniform: &Uniform,
    uniforms: &mut Uniforms,
    needs: &mut Needs,
) {
    let parts = subject.kind.effects[stage].bindings.uniforms.get(&uniform.name).map_or(&[][..], Vec::as_slice);
    let last_whole = parts.iter().rposition(|part| part.start == 0 && part.count >= uniform.count());
    let default = uniform.default.as_ref().filter(|_| last_whole.is_none());
    let default = default.map(|source| (0, uniform.count(), feed(subject, stage, uniform, source, needs)));
    let given = parts.iter().enumerate().skip(last_whole.unwrap_or(0)).map(|(index, part)| {
        let feed = match &part.source {
            Source::Value(_) => Feed::Written { uniform: uniform.name.clone(), part: index },
            source => feed(subject, stage, uniform, source, needs),
        };
        (part.start, part.count, feed)
    });
    let fed_before = uniforms.fed.len();
    let animated =
        uniform.default.as_ref().filter(|_| last_whole.is_none()).and_then(|source| animated(subject, source));
    for (start, count, feed) in default.into_iter().chain(animated.map(|feed| (0, uniform.count(), feed))).chain(given)
    {
        let field = Field::new(uniform, uniforms.blocks[stage], start, count);
        match feed {
            Feed::Constant(numbers) if uniforms.fed.len() == fed_before => {
                field.write(&mut uniforms.constant, &Value::Numbers(&numbers));
            }
            feed => uniforms.fed.push(FedField { field, feed, stage, conventions }),
        }
    }
}

fn animated(subject: &Subject, source: &Source) -> Option<Feed> {
    use MaterialProperty::*;
    let material = subject.primitive.filter(|_| matches!(source, Source::Factor(_) | Source::UvTransform(_)))?.material;
    let moves = |channel: &Channel| match (channel.property, source) {
        (Property::Material(Factor(moved)), Source::Factor(factor)) => moved == *factor,
        (Property::Material(UvOffset(moved) | UvRotation(moved) | UvScale(moved)), Source::UvTransform(slot)) => {
            moved == *slot
        }
        _ => false,
    };
    let mut channels = subject.model?.animations.iter().flat_map(|animation| &animation.channels);
    channels
        .any(|channel| channel.target == material && moves(channel))
        .then(|| Feed::Animated(material, source.clone()))
}

fn feed(subject: &Subject, stage: usize, uniform: &Uniform, source: &Source, needs: &mut Needs) -> Feed {
    let material = subject.material.as_deref();
    let texture = |slot| material?.textures.get(slot);
    Feed::Constant(match source {
        Source::Builtin(value) => return builtin(subject, stage, *value, None, needs),
        Source::OfPass(value, pass) => return builtin(subject, stage, *value, Some(*pass), needs),
        Source::Param { name, skip } => return Feed::Param { name: name.clone(), skip: *skip as usize },
        Source::Clip(texture, fact) => {
            needs.motion.time = true;
            return Feed::Clip(texture.clone(), *fact);
        }
        Source::Value(numbers) => numbers.clone(),
        Source::TextureSize(name) => texture_size(subject, stage, name, needs).map(f64::from).to_vec(),
        Source::Factor(factor) => {
            let floats = material.map_or(factor.default_value(), |material| material.factor(*factor));
            floats.iter().copied().map(f64::from).collect()
        }
        Source::UvSet(slot) => {
            let fed_as = |set| subject.uv_sets().iter().position(|&fed| fed == set).map_or(set, |at| at as u32);
            vec![texture(slot).map_or(-1.0, |texture| fed_as(texture.uv_set).into())]
        }
        Source::UvTransform(slot) => {
            let matrix = Mat4::from_mat3(texture(slot).map_or(Mat3::IDENTITY, |texture| texture.uv_transform));
            let columns = matrix.to_cols_array_2d().into_iter().take(uniform.columns.into());
            columns.flat_map(|column| column.into_iter().take(uniform.rows.into())).map(f64::from).collect()
        }
    })
}

fn builtin(subject: &Subject, stage: usize, builtin: Builtin, pass: Option<PassId>, needs: &mut Needs) -> Feed {
    use Builtin::*;
    let number = match builtin {
        SampleRate => 44_100,
        JointCount => subject.kind.geometry.joints as u32,
        MorphCount => subject.morph_targets(),
        VertexCount => subject.vertices(),
        InstanceMatrixCount => subject.instance_matrices().len() as u32,
        PointCorners => subject.point_corners(),
        LightCount => subject.scene.lights as u32,
        LinearOutput => u32::from(subject.scene.output == Output::Srgb),
        ChannelResolution => {
            let sizes = CHANNEL_TEXTURES.iter().flat_map(|name| texture_size(subject, stage, name, needs));
            return Feed::Constant(sizes.map(f64::from).collect());
        }
        _ => {
            needs.motion.time |= matches!(builtin, Time | Delta | Frame | FrameRate | Date | ChannelTime);
            needs.motion.pointer |= matches!(builtin, Mouse | MouseDrag);
            return Feed::Builtin(builtin, pass);
        }
    };
    Feed::Constant(vec![number.into()])
}
