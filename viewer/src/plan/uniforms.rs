//! Uniform blocks: what is known when a plan is made is written then, and the rest is listed for each frame.

use glam::{DVec4, Mat3, Mat4};
use reglow_protocol::{Builtin, Knob, Language, Numbers, Part, Scalar, Source, Uniform};

use super::draft::{Draft, Subject};

pub enum Value<'a> {
    Numbers(&'a [f64]),
    Vector(DVec4),
    Matrix(Mat4),
    Matrices(&'a [Mat4]),
    Floats(&'a [f32]),
}

/// Where some of a uniform's numbers go.
#[derive(Clone, Copy)]
pub struct Field {
    scalar: Scalar,
    rows: u32,
    columns: u32,
    offset: usize,
    column_stride: u32,
    item_stride: u32,
    start: u32,
    count: u32,
}

impl Field {
    fn new(uniform: &Uniform, block: usize, part: &Part) -> Self {
        Self {
            scalar: uniform.scalar,
            rows: uniform.rows.into(),
            columns: uniform.columns.into(),
            offset: block + uniform.offset as usize,
            column_stride: uniform.column_stride,
            item_stride: uniform.item_stride,
            start: part.start,
            count: part.count.min(uniform.count().saturating_sub(part.start)),
        }
    }

    pub fn write(&self, bytes: &mut [u8], value: &Value) {
        if let (Value::Matrix(matrix), Scalar::Float, 4, 16, 0, 16) =
            (value, self.scalar, self.rows, self.column_stride, self.start, self.count)
        {
            return bytes[self.offset..][..64].copy_from_slice(bytemuck::bytes_of(matrix));
        }
        let per_item = self.rows * self.columns;
        for (index, at) in (self.start..self.start + self.count).enumerate() {
            let (item, column, row) = (at / per_item, at % per_item / self.rows, at % self.rows);
            let of = |matrix: &Mat4| f64::from(matrix.col(column as usize)[row as usize]);
            let number = match value {
                Value::Numbers(numbers) => numbers.get(index).copied().unwrap_or(0.0),
                Value::Floats(floats) => floats.get(index).copied().unwrap_or(0.0).into(),
                Value::Vector(vector) => vector.to_array().get(index).copied().unwrap_or(0.0),
                Value::Matrix(matrix) => of(matrix),
                Value::Matrices(matrices) => of(matrices.get(index / per_item as usize).unwrap_or(&Mat4::IDENTITY)),
            };
            let word = match self.scalar {
                Scalar::Float => (number as f32).to_le_bytes(),
                Scalar::Int => (number as i32).to_le_bytes(),
                Scalar::Uint => (number as u32).to_le_bytes(),
                Scalar::Bool => u32::from(number != 0.0).to_le_bytes(),
            };
            let offset = self.offset + (item * self.item_stride + column * self.column_stride + row * 4) as usize;
            bytes[offset..][..4].copy_from_slice(&word);
        }
    }
}

pub enum Feed {
    /// It overwrites part of a value that changes.
    Fixed(Numbers),
    /// As the pass with this index sees it.
    Builtin(Builtin, usize),
}

pub struct Live {
    pub field: Field,
    pub feed: Feed,
    pub language: Language,
}

/// The blocks of one draw, end to end.
#[derive(Default)]
pub struct Blocks {
    pub bytes: Vec<u8>,
    pub live: Vec<Live>,
}

impl Draft<'_> {
    /// Fills in a uniform of the block that starts at `block`.
    pub(super) fn set_uniform(
        &mut self,
        subject: &Subject,
        language: Language,
        uniform: &Uniform,
        block: usize,
        blocks: &mut Blocks,
    ) {
        let whole = |source| Part { start: 0, count: uniform.count(), source };
        let default = uniform.default.clone().map(whole);
        let set = subject.effect.bindings.uniforms.get(&uniform.name).into_iter().flatten();
        let knob = self.knob(|| Knob::Uniform { effect: subject.effect.id.clone(), name: uniform.name.clone() });
        let knob = knob.map(|numbers| whole(Source::Value(numbers.clone())));
        let parts: Vec<_> = default.iter().chain(set).chain(&knob).collect();
        let first = parts.iter().rposition(|part| part.start == 0 && part.count >= uniform.count()).unwrap_or(0);
        let earlier = blocks.live.len();
        for part in &parts[first..] {
            let field = Field::new(uniform, block, part);
            match self.feed(subject, uniform, &part.source) {
                Feed::Fixed(numbers) if blocks.live.len() == earlier => {
                    field.write(&mut blocks.bytes, &Value::Numbers(&numbers))
                }
                feed => blocks.live.push(Live { field, feed, language }),
            }
        }
    }

    fn knob(&self, knob: impl FnOnce() -> Knob) -> Option<&Numbers> {
        if self.snapshot.knobs.is_empty() { None } else { self.snapshot.knobs.get(&knob()) }
    }

    fn feed(&mut self, subject: &Subject, uniform: &Uniform, source: &Source) -> Feed {
        let texture = |slot| subject.material?.textures.get(slot);
        Feed::Fixed(match source {
            Source::Builtin(builtin) => return self.builtin(subject, *builtin, self.pass.index),
            Source::OfPass(builtin, id) => match self.snapshot.scene.passes.iter().position(|pass| pass.id == *id) {
                Some(pass) => return self.builtin(subject, *builtin, pass),
                None => Vec::new(),
            },
            Source::Value(numbers) => numbers.clone(),
            Source::Param { name, skip } => {
                let stored = self.snapshot.scene.params.get(name).map(|param| &param.value);
                let numbers = self.knob(|| Knob::Param(name.clone())).or(stored);
                numbers.into_iter().flatten().skip(*skip as usize).copied().collect()
            }
            Source::TextureSize(name) => self.texture_size(subject, name).to_vec(),
            Source::Factor(factor) => {
                let floats = subject.material.map_or(factor.default_value(), |material| material.factor(*factor));
                floats.iter().copied().map(f64::from).collect()
            }
            Source::UvSet(slot) => vec![texture(slot).map_or(-1.0, |texture| texture.uv_set.into())],
            Source::UvTransform(slot) => {
                let matrix = Mat4::from_mat3(texture(slot).map_or(Mat3::IDENTITY, |texture| texture.uv_transform));
                let columns = matrix.to_cols_array_2d().into_iter().take(uniform.columns.into());
                columns.flat_map(|column| column.into_iter().take(uniform.rows.into())).map(f64::from).collect()
            }
        })
    }

    fn builtin(&mut self, subject: &Subject, builtin: Builtin, pass: usize) -> Feed {
        use Builtin::*;
        let primitive = subject.primitive;
        let number = match builtin {
            SampleRate => 44_100,
            CubeFace => 0,
            JointCount => subject.joints as u32,
            MorphCount => primitive.map_or(0, |primitive| primitive.morph_targets()),
            VertexCount => primitive.map_or(subject.vertices, |primitive| primitive.vertex_count),
            LightCount => self.lights as u32,
            LinearOutput => u32::from(self.snapshot.scene.output == reglow_protocol::Output::Srgb),
            ChannelResolution => {
                return Feed::Fixed(
                    (0..4).flat_map(|channel| self.texture_size(subject, &format!("iChannel{channel}"))).collect(),
                );
            }
            _ => {
                self.motion.every_frame |= matches!(builtin, Time | Delta | Frame | FrameRate | Date | ChannelTime);
                self.motion.pointer |= matches!(builtin, Mouse | MouseDrag);
                return Feed::Builtin(builtin, pass);
            }
        };
        Feed::Fixed(vec![number.into()])
    }
}
