//! The uniforms that change from frame to frame.

use std::cell::LazyCell;

use glam::{DVec4, Mat4, Vec4};
use reglow_protocol::{Builtin, Eye, Language, LightKind};

use crate::frame::pose::Pose;
use crate::plan::{Draw, Feed, Shared, Value};
use crate::{Clock, Input, camera};

/// How one pass sees the scene.
pub struct Sight {
    pub view: Mat4,
    eye: Eye,
    size: [u32; 2],
    glsl_projection: Mat4,
    wgsl_projection: Mat4,
}

impl Sight {
    pub fn new(eye: &Eye, size: [u32; 2]) -> Self {
        let [glsl_projection, wgsl_projection] =
            [Language::Glsl, Language::Wgsl].map(|language| camera::projection(eye, size, language));
        Self { view: camera::view(eye), eye: *eye, size, glsl_projection, wgsl_projection }
    }
}

pub struct Values<'a> {
    pub pose: Pose<'a>,
    /// One for each pass.
    pub sights: Vec<Sight>,
    pub clock: &'a Clock,
    pub input: &'a Input,
    pub date: LazyCell<DVec4>,
}

/// The year, the month from 0, the day, and the seconds since midnight.
pub fn date() -> DVec4 {
    let now = jiff::Zoned::now().datetime();
    let seconds = now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f64();
    DVec4::new(now.year().into(), f64::from(now.month() - 1), now.day().into(), seconds)
}

impl Values<'_> {
    pub fn fill_draw(&self, draw: &Draw, bytes: &mut [u8]) {
        let model = draw.site.filter(|_| !draw.part.skinned).map_or(Mat4::IDENTITY, |site| self.pose.world(site));
        for live in &draw.part.live {
            let value = match &live.feed {
                Feed::Fixed(numbers) => Value::Numbers(numbers),
                Feed::Builtin(builtin, pass) => self.builtin(*builtin, &self.sights[*pass], live.language, draw, model),
            };
            live.field.write(bytes, &value);
        }
    }

    fn builtin(&self, builtin: Builtin, sight: &Sight, language: Language, draw: &Draw, model: Mat4) -> Value<'_> {
        use Builtin::*;
        let (view, clock) = (sight.view, self.clock);
        let projection = if language == Language::Glsl { sight.glsl_projection } else { sight.wgsl_projection };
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
            CameraPosition => return Value::Vector(sight.eye.position.extend(0.0).into()),
            CameraTarget => return Value::Vector(sight.eye.target.extend(0.0).into()),
            CameraDistance => return number(sight.eye.position.distance(sight.eye.target).into()),
            CameraNear => return number(sight.eye.near.into()),
            CameraFar => return number(sight.eye.far.into()),
            Resolution => return Value::Vector(DVec4::new(sight.size[0].into(), sight.size[1].into(), 1.0, 0.0)),
            Joints => return Value::Matrices(inner.map_or(&[], |(node, inner)| self.pose.joints(node, inner))),
            MorphWeights => return Value::Floats(inner.map_or(&[], |(node, inner)| self.pose.weights(node, inner))),
            Time => return number(clock.time),
            Delta => return number(clock.delta),
            Frame => return number(clock.frame as f64),
            FrameRate => return number(1.0 / clock.delta.abs().max(1e-4)),
            ChannelTime => return Value::Vector(DVec4::splat(clock.time)),
            Mouse => return Value::Vector(self.input.mouse(sight.size, language).extend(0.0).extend(0.0)),
            MouseDrag => return Value::Vector(self.input.shadertoy_mouse(sight.size, language)),
            Date => return Value::Vector(*self.date),
            ChannelResolution | SampleRate | JointCount | MorphCount | VertexCount | LightCount | LinearOutput
            | CubeFace => {
                unreachable!("{builtin:?} is known when the plan is made")
            }
        })
    }

    pub fn fill_shared(&self, shared: Shared, bytes: &mut [u8]) {
        let mut put = |content: &[u8]| {
            let length = content.len().min(bytes.len());
            bytes[..length].copy_from_slice(&content[..length]);
        };
        match shared {
            Shared::Joints(node, inner) => put(bytemuck::cast_slice(self.pose.joints(node, inner))),
            Shared::MorphWeights(node, inner) => put(bytemuck::cast_slice(self.pose.weights(node, inner))),
            Shared::Lights => put(bytemuck::cast_slice(&self.lights())),
            Shared::Zeros => {}
        }
    }

    /// As [`reglow_protocol::BufferSource::Lights`] has them.
    fn lights(&self) -> Vec<[Vec4; 4]> {
        let lights = self.pose.lights().map(|(light, world)| {
            let (kind, inner, outer) = match light.kind {
                LightKind::Directional => (0.0, 0.0, 0.0),
                LightKind::Point => (1.0, 0.0, 0.0),
                LightKind::Spot { inner, outer } => (2.0, inner.cos(), outer.cos()),
            };
            [
                world.w_axis.truncate().extend(light.range.unwrap_or(0.0)),
                (-world.z_axis.truncate()).normalize_or_zero().extend(kind),
                light.color.extend(0.0),
                Vec4::new(inner, outer, 0.0, 0.0),
            ]
        });
        lights.collect()
    }
}

/// A node that is scaled flat has no inverse; one of a node that is nearly so keeps its normals usable.
fn inverse(matrix: Mat4) -> Mat4 {
    let exact = matrix.inverse();
    if exact.is_finite() { exact } else { (matrix + Mat4::from_diagonal(Vec4::new(1e-6, 1e-6, 1e-6, 0.0))).inverse() }
}
