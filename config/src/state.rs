//! An effect's `state`.

use reglow_protocol::{
    self as protocol, BlendFactor, BlendOperation, Compare, Face, FrontFace, PipelineState, StencilOperation, Topology,
};

use crate::read::tables;
use crate::{Either, Fault, Keyword, Span, Spanned, Whole};

/// The four switches as one byte, or a table.
pub type State = Either<Whole<0, 15>, StateTable>;

type Byte = Whole<0, 255>;
type Pixel = Whole<0, { protocol::MAX_IMAGE_SIDE }>;

tables! {
    /// Render state, under WebGPU's names.
    #[derive(Default)]
    pub struct StateTable checked by check {
        /// `true`: source alpha, one minus source alpha. Default: `false`.
        pub blend: Option<Either<bool, Blend>>,
        /// `true`: "less-equal". `false`: no test and no write. Default: `true`, but not in a full-screen pass.
        pub depth_test: Option<Either<bool, Keyword<Compare>>>,
        /// Default: `true`, but not when blending.
        pub depth_write: Option<bool>,
        /// `true`: "back". Default: `true`, but not in a full-screen pass.
        pub cull: Option<Either<bool, Keyword<Face>>>,
        /// The winding of front faces. Default: "ccw".
        pub front_face: Option<Keyword<FrontFace>>,
        /// Default: the mesh's own, or "triangle-list".
        pub topology: Option<Keyword<Topology>>,
        /// The channels that are written, as letters. Default: "rgba".
        pub color_mask: Option<Spanned<String>>,
        /// Default: no stencil test.
        pub stencil: Option<Stencil>,
        /// X, Y, width and height in pixels, from the top left.
        pub scissor: Option<[Pixel; 4]>,
    }

    /// How a fragment is combined with what is already there.
    pub struct Blend {
        /// For red, green and blue.
        pub color: Option<BlendComponent>,
        /// Default: as `color`.
        pub alpha: Option<BlendComponent>,
        /// The colour of the factor "constant". Default: zeros.
        pub constant: Option<[f32; 4]>,
    }

    /// operation(source · src_factor, destination · dst_factor)
    #[derive(Default)]
    pub struct BlendComponent {
        /// Default: "one".
        pub src_factor: Option<Keyword<BlendFactor>>,
        /// Default: "zero".
        pub dst_factor: Option<Keyword<BlendFactor>>,
        /// Default: "add". "min" and "max" ignore the factors.
        pub operation: Option<Keyword<BlendOperation>>,
    }

    /// The stencil test, for both faces.
    pub struct Stencil {
        /// Default: "always".
        pub compare: Option<Keyword<Compare>>,
        /// When the stencil test fails. Default: "keep".
        pub fail_op: Option<Keyword<StencilOperation>>,
        /// When only the depth test fails. Default: "keep".
        pub depth_fail_op: Option<Keyword<StencilOperation>>,
        /// When both tests pass. Default: "keep".
        pub pass_op: Option<Keyword<StencilOperation>>,
        /// What differs for front faces.
        pub front: Option<StencilFace>,
        /// What differs for back faces.
        pub back: Option<StencilFace>,
        /// The value that is compared and written. Default: 0.
        pub reference: Option<Byte>,
        /// Default: 255.
        pub read_mask: Option<Byte>,
        /// Default: 255.
        pub write_mask: Option<Byte>,
    }

    /// The stencil test for one face.
    #[derive(Default)]
    pub struct StencilFace {
        /// The test.
        pub compare: Option<Keyword<Compare>>,
        /// When the stencil test fails.
        pub fail_op: Option<Keyword<StencilOperation>>,
        /// When only the depth test fails.
        pub depth_fail_op: Option<Keyword<StencilOperation>>,
        /// When both tests pass.
        pub pass_op: Option<Keyword<StencilOperation>>,
    }
}

fn or<T>(keyword: Option<Keyword<T>>, default: T) -> T {
    keyword.map_or(default, |keyword| keyword.0)
}

/// A switch that may also name its setting.
fn switch<T>(value: Option<Either<bool, Keyword<T>>>, on: T, default: Option<T>) -> Option<T> {
    match value {
        None => default,
        Some(Either::Short(switch)) => switch.then_some(on),
        Some(Either::Long(Keyword(setting))) => Some(setting),
    }
}

impl State {
    /// Fills in what the file leaves out from `defaults`, which depend on where the effect is used.
    pub fn resolve(&self, defaults: PipelineState) -> protocol::State {
        match self {
            Self::Short(byte) => PipelineState::from_byte(byte.0 as u8).into(),
            Self::Long(table) => table.resolve(defaults),
        }
    }
}

impl StateTable {
    fn check(&self, _: Span) -> Result<(), Fault> {
        match &self.color_mask {
            Some(mask) if !mask.chars().all(|letter| "rgba".contains(letter)) => {
                Err(mask.span.fault("a colour mask is made of the letters r, g, b and a"))
            }
            _ => Ok(()),
        }
    }

    fn resolve(&self, defaults: PipelineState) -> protocol::State {
        let (blend, constant) = match &self.blend {
            None => (defaults.blend, None),
            Some(Either::Short(on)) => (on.then_some(protocol::Blend::ALPHA), None),
            Some(Either::Long(blend)) => (Some(blend.resolve()), blend.constant),
        };
        // Depth is written only under a test, so asking for the write alone turns on one that always passes.
        let implied_test = (self.depth_write == Some(true)).then_some(Compare::Always);
        let depth_test = switch(self.depth_test, Compare::LessEqual, defaults.depth_test.or(implied_test));
        let written = |letter| self.color_mask.as_ref().is_none_or(|mask| mask.contains(letter));
        let pipeline = PipelineState {
            blend,
            depth_test,
            depth_write: depth_test.is_some() && self.depth_write.unwrap_or(blend.is_none()),
            cull: switch(self.cull, Face::Back, defaults.cull),
            front_face: or(self.front_face, defaults.front_face),
            topology: self.topology.map(|topology| topology.0),
            color_mask: ['r', 'g', 'b', 'a'].map(written),
            stencil: self.stencil.as_ref().map(Stencil::resolve),
        };
        protocol::State {
            pipeline,
            blend_constant: constant.unwrap_or_default(),
            stencil_reference: self
                .stencil
                .as_ref()
                .and_then(|stencil| stencil.reference)
                .map_or(0, |byte| byte.0 as u8),
            scissor: self.scissor.map(|rectangle| rectangle.map(|pixel| pixel.0)),
            follows_double_sided: self.cull.is_none(),
        }
    }
}

impl Blend {
    fn resolve(&self) -> protocol::Blend {
        let color = self.color.clone().unwrap_or_default().resolve();
        protocol::Blend { color, alpha: self.alpha.as_ref().map_or(color, BlendComponent::resolve) }
    }
}

impl BlendComponent {
    fn resolve(&self) -> protocol::BlendComponent {
        let operation = or(self.operation, BlendOperation::Add);
        let (src_factor, dst_factor) = match operation {
            // Every GPU ignores the factors here, and WebGPU insists that they are one.
            BlendOperation::Min | BlendOperation::Max => (BlendFactor::One, BlendFactor::One),
            _ => (or(self.src_factor, BlendFactor::One), or(self.dst_factor, BlendFactor::Zero)),
        };
        protocol::BlendComponent { src_factor, dst_factor, operation }
    }
}

impl Stencil {
    fn resolve(&self) -> protocol::Stencil {
        let face = |own: &Option<StencilFace>| {
            let own = own.clone().unwrap_or_default();
            protocol::StencilFace {
                compare: or(own.compare.or(self.compare), Compare::Always),
                fail_op: or(own.fail_op.or(self.fail_op), StencilOperation::Keep),
                depth_fail_op: or(own.depth_fail_op.or(self.depth_fail_op), StencilOperation::Keep),
                pass_op: or(own.pass_op.or(self.pass_op), StencilOperation::Keep),
            }
        };
        let [read_mask, write_mask] =
            [self.read_mask, self.write_mask].map(|mask| mask.map_or(255, |mask| mask.0 as u8));
        protocol::Stencil { front: face(&self.front), back: face(&self.back), read_mask, write_mask }
    }
}
