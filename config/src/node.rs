//! `[[node]]`.

use glam::{EulerRot, Mat4, Quat, Vec3, Vec4};
use reglow_protocol::Voxel;

use crate::read::tables;
use crate::shapes::words;
use crate::{Either, Fault, Indirect, Keyword, Light, Positive, Side, Span, Spanned, Strided, Table, Uniforms, Whole};

/// A name, an index, or `false` for none.
pub type Animation = Either<String, Either<bool, Whole<0, { u32::MAX }>>>;

/// A number or a list of numbers for each instance, or the buffer that holds them.
pub type InstanceValues = Either<Vec<Spanned<Either<f32, Vec<f32>>>>, Strided>;

/// More vertices or instances than this in one draw are a slip that would hang the GPU.
pub type Count = Whole<0, { 1 << 26 }>;

tables! {
    /// A model, a volume, a draw without a mesh, or a group of other nodes.
    #[derive(Default)]
    pub struct Node checked by check {
        /// What children and passes call it.
        pub name: Option<Spanned<String>>,
        /// The name of the node that it moves with.
        pub parent: Option<Spanned<String>>,
        /// A glTF, OBJ, PLY, STL or `*.mesh.toml` file, "quad", "cube" or "sphere".
        pub mesh: Option<Spanned<String>>,
        /// One primitive of the `mesh` alone, counted from 0 through all its meshes, without its node's transform.
        pub primitive: Option<Spanned<Whole<0, { u32::MAX }>>>,
        /// A raw grid of samples, drawn in a box whose longest side is 1.
        pub volume: Option<Spanned<Volume>>,
        /// So many vertices with no attributes, for a vertex stage that places them itself.
        pub vertices: Option<Spanned<Count>>,
        /// A `*.effect.toml` file or one shader file. Default: the model's materials. For a volume also "first-hit"
        /// (the default), "accumulate" or "mip". With nothing else to draw, "sky" draws the environment.
        pub effect: Option<Spanned<String>>,
        /// Effects for single materials of the model, by the material's name.
        #[schemars(default)]
        pub materials: Table<Spanned<String>>,
        /// X, Y and Z.
        pub translation: Option<[f32; 3]>,
        /// Degrees about X, Y and Z (the matrix is Rx · Ry · Rz), or a quaternion as X, Y, Z and W.
        pub rotation: Option<Spanned<Either<[f32; 3], [f32; 4]>>>,
        /// One factor, or one for each axis.
        pub scale: Option<Either<f32, [f32; 3]>>,
        /// 16 numbers, column by column, in place of `translation`, `rotation` and `scale`.
        pub matrix: Option<Spanned<[f32; 16]>>,
        /// The name or index of the animation to loop, or `false` for none. Default: the first.
        pub animation: Option<Spanned<Animation>>,
        /// The name of one of the model's material variants.
        pub variant: Option<Spanned<String>>,
        /// How many times it is drawn, or the buffer that holds that number. Default: once for each value in `attributes`, or once.
        pub instances: Option<Either<Count, Indirect>>,
        /// Vertex inputs that have a value for each instance, by the shader's names.
        #[schemars(default)]
        pub attributes: Table<Spanned<InstanceValues>>,
        /// A light at this node.
        pub light: Option<Light>,
        /// Values, textures and buffers by the shader's names. They override the effect's.
        #[schemars(default)]
        pub uniforms: Uniforms,
    }

    /// A regular grid of samples, X fastest.
    pub struct Volume checked by check {
        /// The raw file.
        pub file: Spanned<String>,
        /// Samples along X, Y and Z.
        pub size: [Side; 3],
        /// How one sample is stored.
        pub r#type: Keyword<Voxel>,
        /// The distance between samples along each axis. Default: equal.
        pub spacing: Option<[Positive; 3]>,
        /// Default: "little".
        pub endian: Option<Keyword<Endian>>,
        /// The values that map to 0 and 1. Default: the lowest and highest in the file.
        pub range: Option<Spanned<[f64; 2]>>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Endian {
    Little,
    Big,
}

words! {
    Voxel { "u8" => U8, "i8" => I8, "u16" => U16, "i16" => I16, "f16" => F16, "f32" => F32 }
    Endian { "little" => Little, "big" => Big }
}

impl Node {
    fn check(&self, _: Span) -> Result<(), Fault> {
        let mesh = self.mesh.as_ref().map(|mesh| mesh.span);
        let volume = self.volume.as_ref().map(|volume| volume.span);
        let mut geometry = [mesh, volume, self.vertices.map(|count| count.span)].into_iter().flatten();
        let (span, message) = match (geometry.next(), geometry.next(), self) {
            (_, Some(second), _) => (second, "a node has only one of `mesh`, `volume` and `vertices`"),
            (None, _, Self { effect: Some(effect), .. }) if !self.is_sky() => {
                (effect.span, "this node has an effect, but no `mesh`, `volume` or `vertices` to draw with it")
            }
            (_, _, Self { mesh: None, materials, .. }) if !materials.0.is_empty() => {
                (materials.0[0].0.span, "only a node with a `mesh` has `materials`")
            }
            (_, _, Self { mesh: None, primitive: Some(index), .. }) => {
                (index.span, "only a node with a `mesh` has a `primitive`")
            }
            (_, _, Self { matrix: Some(matrix), translation, rotation, scale, .. })
                if translation.is_some() || rotation.is_some() || scale.is_some() =>
            {
                (matrix.span, "a node with a `matrix` has no `translation`, `rotation` or `scale`")
            }
            (_, _, Self { mesh: None, variant: Some(variant), .. }) => {
                (variant.span, "only a node with a `mesh` has a `variant`")
            }
            (_, _, Self { vertices: Some(count), effect: None, .. }) => {
                (count.span, "`vertices` needs an `effect` with a vertex stage")
            }
            (_, _, Self { rotation: Some(Spanned { span, value: Either::Long(quaternion) }), .. })
                if Vec4::from(*quaternion).try_normalize().is_none() =>
            {
                (*span, "this quaternion has no direction; no rotation is [0, 0, 0, 1]")
            }
            _ => return Ok(()),
        };
        Err(span.fault(message))
    }

    pub fn is_sky(&self) -> bool {
        self.effect.as_ref().is_some_and(|effect| effect.as_str() == "sky")
    }

    pub fn transform(&self) -> Mat4 {
        if let Some(matrix) = &self.matrix {
            return Mat4::from_cols_array(matrix);
        }
        let rotation = match self.rotation.map(|rotation| rotation.value) {
            None => Quat::IDENTITY,
            Some(Either::Short(degrees)) => {
                let [x, y, z] = degrees.map(f32::to_radians);
                Quat::from_euler(EulerRot::XYZ, x, y, z)
            }
            Some(Either::Long(quaternion)) => Quat::from_array(quaternion).normalize(),
        };
        let scale = match self.scale.unwrap_or(Either::Short(1.0)) {
            Either::Short(factor) => Vec3::splat(factor),
            Either::Long(factors) => factors.into(),
        };
        Mat4::from_scale_rotation_translation(scale, rotation, self.translation.unwrap_or_default().into())
    }
}

impl Volume {
    fn check(&self, _: Span) -> Result<(), Fault> {
        match self.range {
            Some(Spanned { span, value: [low, high] }) if low == high => {
                Err(span.fault("the range's ends must differ"))
            }
            _ => Ok(()),
        }
    }
}
