//! Render state, under WebGPU's names.

use serde::{Deserialize, Serialize};

macro_rules! keywords {
    ($($name:ident { $($variant:ident),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display, strum::EnumString, strum::VariantNames)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum $name { $($variant),* }
    )*};
}

keywords! {
    Compare { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always }
    BlendFactor {
        Zero, One, Src, OneMinusSrc, SrcAlpha, OneMinusSrcAlpha, Dst, OneMinusDst, DstAlpha, OneMinusDstAlpha,
        SrcAlphaSaturated, Constant, OneMinusConstant
    }
    BlendOperation { Add, Subtract, ReverseSubtract, Min, Max }
    StencilOperation { Keep, Zero, Replace, Invert, IncrementClamp, DecrementClamp, IncrementWrap, DecrementWrap }
    Face { Front, Back }
    FrontFace { Ccw, Cw }
    Topology { PointList, LineList, LineStrip, TriangleList, TriangleStrip }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BlendComponent {
    pub src_factor: BlendFactor,
    pub dst_factor: BlendFactor,
    pub operation: BlendOperation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Blend {
    pub color: BlendComponent,
    pub alpha: BlendComponent,
}

impl Blend {
    /// What `blend = true` means.
    pub const ALPHA: Self = {
        let color = BlendComponent {
            src_factor: BlendFactor::SrcAlpha,
            dst_factor: BlendFactor::OneMinusSrcAlpha,
            operation: BlendOperation::Add,
        };
        Self { color, alpha: BlendComponent { src_factor: BlendFactor::One, ..color } }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StencilFace {
    pub compare: Compare,
    pub fail_op: StencilOperation,
    pub depth_fail_op: StencilOperation,
    pub pass_op: StencilOperation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stencil {
    pub front: StencilFace,
    pub back: StencilFace,
    pub read_mask: u8,
    pub write_mask: u8,
}

/// The state that is compiled into a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PipelineState {
    pub blend: Option<Blend>,
    /// `None`: no test and no write.
    pub depth_test: Option<Compare>,
    pub depth_write: bool,
    pub cull: Option<Face>,
    pub front_face: FrontFace,
    /// `None`: the primitive's own, or triangles.
    pub topology: Option<Topology>,
    /// Red, green, blue, alpha.
    pub color_mask: [bool; 4],
    pub stencil: Option<Stencil>,
}

impl PipelineState {
    pub const OPAQUE: u8 = 14;
    pub const TRANSPARENT: u8 = 11;

    /// Suits it to a mirrored mesh, whose faces have the opposite winding.
    pub fn mirror(&mut self) {
        self.front_face = if self.front_face == FrontFace::Ccw { FrontFace::Cw } else { FrontFace::Ccw };
    }

    /// From the four switches: blend, depth test, depth write and cull, from bit 0.
    pub fn from_byte(byte: u8) -> Self {
        let on = |bit: u8| byte & (1 << bit) != 0;
        Self {
            blend: on(0).then_some(Blend::ALPHA),
            depth_test: on(1).then_some(Compare::LessEqual),
            depth_write: on(2),
            cull: on(3).then_some(Face::Back),
            front_face: FrontFace::Ccw,
            topology: None,
            color_mask: [true; 4],
            stencil: None,
        }
    }

    pub fn byte(&self) -> u8 {
        let switches = [self.blend.is_some(), self.depth_test.is_some(), self.depth_write, self.cull.is_some()];
        switches.into_iter().enumerate().map(|(bit, on)| u8::from(on) << bit).sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub pipeline: PipelineState,
    pub blend_constant: [f32; 4],
    pub stencil_reference: u8,
    /// X, Y, width and height in pixels, from the top left.
    pub scissor: Option<[u32; 4]>,
    /// Whether a double-sided material turns culling off.
    pub follows_double_sided: bool,
}

impl From<PipelineState> for State {
    fn from(pipeline: PipelineState) -> Self {
        Self { pipeline, blend_constant: [0.0; 4], stencil_reference: 0, scissor: None, follows_double_sided: false }
    }
}

impl Default for State {
    fn default() -> Self {
        PipelineState::from_byte(PipelineState::OPAQUE).into()
    }
}
