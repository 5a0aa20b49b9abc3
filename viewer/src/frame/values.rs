//! The numbers of one frame: built-in values, what the files give each uniform, and the live values over those.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec4, Mat4, Vec4};
use reglow_protocol::{
    Builtin, CHANNEL_TEXTURES, Clip, ClipDepth, ClipFact, Conventions, Effect, EffectId, Eye, Image, ImageId, Knob,
    Numbers, Part, Scene, Source, TextureSource, Work,
};

use super::camera;
use super::clock::Clock;
use super::input::Input;
use super::pose::{Pose, Site};
use super::record::Run;
use crate::plan::field::{Field, Value};
use crate::plan::listing::Draw;
use crate::plan::planned::{Plan, effect_of};
use crate::plan::prepared::{FedField, Feed, PreparedDraw};

/// How one pass sees the scene.
pub struct PassView {
    pub view: Mat4,
    eye: Eye,
    size: [u32; 2],
    /// For a clip depth from −1, and for one from 0.
    projections: [Mat4; 2],
}

pub struct Values<'a> {
    pub scene: &'a Scene,
    images: &'a BTreeMap<ImageId, Arc<Image>>,
    pub pose: Pose<'a>,
    /// One for each of the scene's passes.
    pub views: Vec<PassView>,
    pub clock: &'a Clock,
    input: &'a Input,
    knobs: &'a BTreeMap<Knob, Numbers>,
    date: LazyCell<DVec4>,
}

/// The year, the month from 0, the day, and the seconds since midnight.
fn date() -> DVec4 {
    let now = jiff::Zoned::now().datetime();
    let seconds = now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
    DVec4::new(now.year().into(), f64::from(now.month() - 1), now.day().into(), seconds)
}

impl<'a> Values<'a> {
    pub fn new(
        plan: &'a Plan,
        clock: &'a Clock,
        eye: &Eye,
        input: &'a Input,
        knobs: &'a BTreeMap<Knob, Numbers>,
    ) -> Self {
        let scene = &*plan.snapshot.scene;
        let views = scene.passes.iter().zip(&plan.passes).map(|(pass, planned)| {
            let is_on_screen = pass.targets.is_empty() && planned.output.is_some();
            let size = if is_on_screen { plan.resources.picture_size() } else { planned.size };
            let eye = match &pass.work {
                Work::Nodes { camera: Some(own), .. } => camera::resolve(own, plan.bounds, size),
                _ => *eye,
            };
            let projections =
                [ClipDepth::MinusOneToOne, ClipDepth::ZeroToOne].map(|it| camera::projection(&eye, size, it));
            PassView { view: camera::view(&eye), eye, size, projections }
        });
        let pose = Pose::new(&plan.snapshot, clock.time);
        Self {
            scene,
            images: &plan.snapshot.images,
            pose,
            views: views.collect(),
            clock,
            input,
            knobs,
            date: LazyCell::new(date),
        }
    }

    /// A parameter's live value, or else the one in the project.
    pub fn param(&self, name: &str) -> &[f64] {
        let live = if self.knobs.is_empty() { None } else { self.knobs.get(&Knob::Param(name.into())) };
        live.or(self.scene.params.get(name).map(|param| &param.value)).map_or(&[], Vec::as_slice)
    }

    /// The live values of an effect's uniforms, by name.
    pub fn live_values(&self, id: &EffectId) -> impl Iterator<Item = (&'a str, &'a Numbers)> {
        let later = self.knobs.range(Knob::Uniform { effect: id.clone(), name: String::new() }..);
        later.map_while(move |(knob, numbers)| match knob {
            Knob::Uniform { effect, name } if effect == id => Some((name.as_str(), numbers)),
            _ => None,
        })
    }

    /// Writes over `bytes`, which hold the constant part of the draw's uniforms.
    pub fn fill(&self, run: &Run, draw: &Draw, prepared: &PreparedDraw, bytes: &mut [u8]) {
        // Where one draw has many instances, its vertex stage places each.
        let site = draw.site.map(|site| Site {
            instance: site.instance.filter(|_| prepared.kind.geometry.placed_instances.is_none()),
            ..site
        });
        let model = site.filter(|_| !prepared.skinned).map_or(Mat4::IDENTITY, |site| self.pose.world(site));
        let effect = |stage: usize| effect_of(self.scene, run.pass, draw, &prepared.kind.effects[stage]);
        for FedField { field, feed, stage, conventions } in &prepared.uniforms.fed {
            let value = match feed {
                Feed::Constant(numbers) => Value::Numbers(numbers),
                Feed::Param { name, skip } => Value::Numbers(self.param(name).get(*skip..).unwrap_or_default()),
                Feed::Written { uniform, part } => {
                    match effect(*stage).and_then(|effect| effect.bindings.uniforms.get(uniform)?.get(*part)) {
                        Some(Part { source: Source::Value(numbers), .. }) => Value::Numbers(numbers),
                        _ => continue,
                    }
                }
                Feed::Animated(material, source) => {
                    let value = site.and_then(|site| match *source {
                        Source::Factor(factor) => self.pose.factor(site.node, *material, factor).map(Value::Floats),
                        Source::UvTransform(slot) => self
                            .pose
                            .uv_transform(site.node, *material, slot)
                            .map(|it| Value::Matrix(Mat4::from_mat3(it))),
                        _ => None,
                    });
                    let Some(value) = value else { continue };
                    value
                }
                Feed::Clip(texture, fact) => {
                    let Some(clip) = self.clip(effect(*stage), texture) else { continue };
                    Value::Vector(DVec4::splat(clip.fact(*fact, self.clock.time)))
                }
                Feed::Builtin(Builtin::ChannelTime, _) => {
                    let (now, clips) = (self.clock.time, CHANNEL_TEXTURES.map(|name| self.clip(effect(*stage), name)));
                    Value::Vector(clips.map(|clip| clip.map_or(now, |clip| clip.fact(ClipFact::Time, now))).into())
                }
                Feed::Builtin(builtin, other) => {
                    let position = |id| self.scene.passes.iter().position(|pass| pass.id == id);
                    let Some(pass) = other.map_or(Some(run.pass), position) else { continue };
                    self.builtin(*builtin, (run, &self.views[pass]), *conventions, draw, model)
                }
            };
            field.write(bytes, &value);
        }
        for (index, stage) in prepared.program.stages().enumerate().take_while(|_| !self.knobs.is_empty()) {
            let effect = effect(index).filter(|_| stage.uniforms().next().is_some());
            for (name, numbers) in effect.into_iter().flat_map(|effect| self.live_values(&effect.id)) {
                if let Some(uniform) = stage.uniforms().find(|uniform| uniform.name == name) {
                    let field = Field::new(uniform, prepared.uniforms.blocks[index], 0, uniform.count());
                    field.write(bytes, &Value::Numbers(numbers));
                }
            }
        }
    }

    /// What the effect's texture of this name plays.
    fn clip(&self, effect: Option<&Effect>, texture: &str) -> Option<&'a Clip> {
        let file = match &effect?.bindings.textures.get(texture)?.source {
            TextureSource::Image(file) => file,
            TextureSource::Live(input) => self.scene.file_of(input)?,
            _ => return None,
        };
        self.images.get(file)?.clip.as_ref()
    }

    fn builtin(
        &self,
        builtin: Builtin,
        (run, seen): (&Run, &PassView),
        conventions: Conventions,
        draw: &Draw,
        model: Mat4,
    ) -> Value<'_> {
        use Builtin::*;
        let (view, clock) = (seen.view, self.clock);
        let projection = seen.projections[usize::from(conventions.clip_depth == ClipDepth::ZeroToOne)];
        let inner = draw.site.and_then(|site| Some((site.node, site.inner?)));
        let number = |number| Value::Vector(DVec4::new(number, 0.0, 0.0, 0.0));
        Value::Matrix(match builtin {
            Model => model,
            View => view,
            Projection => projection,
            ModelView => view * model,
            ViewProjection => projection * view,
            ModelViewProjection => projection * view * model,
            Normal => inverse(view * model).transpose(),
            WorldNormal => inverse(model).transpose(),
            InverseModel => inverse(model),
            InverseView => inverse(view),
            InverseProjection => inverse(projection),
            InverseModelView => inverse(view * model),
            InverseViewProjection => inverse(view) * inverse(projection),
            InverseModelViewProjection => inverse(view * model) * inverse(projection),
            CameraPosition => return Value::Vector(seen.eye.position.extend(0.0).into()),
            CameraTarget => return Value::Vector(seen.eye.target.extend(0.0).into()),
            CameraDistance => return number(seen.eye.position.distance(seen.eye.target).into()),
            CameraNear => return number(seen.eye.near.into()),
            CameraFar => return number(seen.eye.far.into()),
            Resolution => return Value::Vector(DVec4::new(seen.size[0].into(), seen.size[1].into(), 1.0, 0.0)),
            Joints => return Value::Matrices(inner.map_or(&[], |(node, inner)| self.pose.joints(node, inner))),
            MorphWeights => return Value::Floats(inner.map_or(&[], |(node, inner)| self.pose.weights(node, inner))),
            Time => return number(clock.time),
            Delta => return number(clock.delta),
            Frame => return number(clock.frame as f64),
            FrameRate => return number(1.0 / clock.delta.abs().max(1e-4)),
            ChannelTime => unreachable!("the times of channels depend on the effect"),
            Mouse => return Value::Vector(self.input.mouse(seen.size, conventions.origin).extend(0.0).extend(0.0)),
            MouseDrag => return Value::Vector(self.input.mouse_drag(seen.size, conventions.origin)),
            CubeFace => return number(run.layer as f64),
            Repetition => return number(run.repetition.into()),
            Exposure => return number(self.scene.exposure.unwrap_or(1.0).into()),
            ToneMap => return number(f64::from(!self.scene.keeps_hdr)),
            Date => return Value::Vector(*self.date),
            ChannelResolution | SampleRate | JointCount | MorphCount | VertexCount | InstanceMatrixCount
            | PointCorners | LightCount | LinearOutput => {
                unreachable!("{builtin:?} is known when the plan is made")
            }
        })
    }
}

/// A node that is scaled flat has no inverse; one of a node that is nearly so keeps its normals usable.
fn inverse(matrix: Mat4) -> Mat4 {
    let exact = matrix.inverse();
    if exact.is_finite() { exact } else { (matrix + Mat4::from_diagonal(Vec4::new(1e-6, 1e-6, 1e-6, 0.0))).inverse() }
}
