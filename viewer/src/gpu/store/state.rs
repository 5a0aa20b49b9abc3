//! The protocol's render state in wgpu's types.

use reglow_protocol as ours;

/// Functions between enums whose variants have the same names.
macro_rules! alike {
    ($($name:ident: $from:ident => $to:ident { $($variant:ident),* })*) => {$(
        pub fn $name(value: ours::$from) -> wgpu::$to {
            match value { $(ours::$from::$variant => wgpu::$to::$variant),* }
        }
    )*};
}

alike! {
    compare: Compare => CompareFunction { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always }
    blend_factor: BlendFactor => BlendFactor {
        Zero, One, Src, OneMinusSrc, SrcAlpha, OneMinusSrcAlpha, Dst, OneMinusDst, DstAlpha, OneMinusDstAlpha,
        SrcAlphaSaturated, Constant, OneMinusConstant
    }
    blend_operation: BlendOperation => BlendOperation { Add, Subtract, ReverseSubtract, Min, Max }
    stencil_operation: StencilOperation => StencilOperation {
        Keep, Zero, Replace, Invert, IncrementClamp, DecrementClamp, IncrementWrap, DecrementWrap
    }
    face: Face => Face { Front, Back }
    front_face: FrontFace => FrontFace { Ccw, Cw }
    topology: Topology => PrimitiveTopology { PointList, LineList, LineStrip, TriangleList, TriangleStrip }
    view_dimension: Dimension => TextureViewDimension { D1, D2, D2Array, D3, Cube, CubeArray }
    filter: Filter => FilterMode { Linear, Nearest }
    mipmap_filter: Filter => MipmapFilterMode { Linear, Nearest }
}

pub fn address_mode(wrap: ours::Wrap) -> wgpu::AddressMode {
    match wrap {
        ours::Wrap::Repeat => wgpu::AddressMode::Repeat,
        ours::Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        ours::Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    }
}

pub fn target_format(format: ours::TargetFormat) -> wgpu::TextureFormat {
    use {ours::TargetFormat::*, wgpu::TextureFormat::*};
    match format {
        R8 => R8Unorm,
        Rg8 => Rg8Unorm,
        Rgba8 => Rgba8Unorm,
        R16f => R16Float,
        Rg16f => Rg16Float,
        Rgba16f => Rgba16Float,
        R32f => R32Float,
        Rg32f => Rg32Float,
        Rgba32f => Rgba32Float,
        R8ui => R8Uint,
        Rgba8ui => Rgba8Uint,
        R16ui => R16Uint,
        Rgba16ui => Rgba16Uint,
        R32ui => R32Uint,
        Rg32ui => Rg32Uint,
        Rgba32ui => Rgba32Uint,
        R8i => R8Sint,
        Rgba8i => Rgba8Sint,
        R16i => R16Sint,
        Rgba16i => Rgba16Sint,
        R32i => R32Sint,
        Rg32i => Rg32Sint,
        Rgba32i => Rgba32Sint,
    }
}

pub fn blend(blend: ours::Blend) -> wgpu::BlendState {
    let component = |component: ours::BlendComponent| {
        // These two ignore their factors, which WebGPU nevertheless requires to be one.
        let extreme = matches!(component.operation, ours::BlendOperation::Min | ours::BlendOperation::Max);
        let factor = |factor| if extreme { wgpu::BlendFactor::One } else { blend_factor(factor) };
        wgpu::BlendComponent {
            src_factor: factor(component.src_factor),
            dst_factor: factor(component.dst_factor),
            operation: blend_operation(component.operation),
        }
    };
    wgpu::BlendState { color: component(blend.color), alpha: component(blend.alpha) }
}

pub fn color_writes(mask: [bool; 4]) -> wgpu::ColorWrites {
    use wgpu::ColorWrites as Writes;
    let channels = [Writes::RED, Writes::GREEN, Writes::BLUE, Writes::ALPHA];
    channels.into_iter().zip(mask).filter_map(|(channel, on)| on.then_some(channel)).collect()
}

pub fn depth_stencil(state: &ours::PipelineState, format: wgpu::TextureFormat) -> wgpu::DepthStencilState {
    let side = |side: ours::StencilFace| wgpu::StencilFaceState {
        compare: compare(side.compare),
        fail_op: stencil_operation(side.fail_op),
        depth_fail_op: stencil_operation(side.depth_fail_op),
        pass_op: stencil_operation(side.pass_op),
    };
    let stencil = state.stencil.map(|stencil| wgpu::StencilState {
        front: side(stencil.front),
        back: side(stencil.back),
        read_mask: stencil.read_mask.into(),
        write_mask: stencil.write_mask.into(),
    });
    wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(state.depth_write && state.depth_test.is_some()),
        depth_compare: Some(state.depth_test.map_or(wgpu::CompareFunction::Always, compare)),
        stencil: stencil.unwrap_or_default(),
        bias: Default::default(),
    }
}
