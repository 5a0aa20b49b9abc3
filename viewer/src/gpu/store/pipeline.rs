//! What tells one pipeline from another, and how one is compiled.

mod outputs;

use reglow_protocol::{Blob, PipelineState, Stage, Topology};
use wgpu::{BindGroupLayoutEntry, TextureFormat};

use super::state;
use crate::gpu::device::Gpu;

/// The name of an entry point whose every loop is counted or on a budget, so that wgpu need not add a counter to each.
pub const BOUNDED_ENTRY_POINT: &str = "bounded";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attachments {
    pub colors: Vec<TextureFormat>,
    pub depth: Option<TextureFormat>,
    pub samples: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VertexFeed {
    pub location: u32,
    pub components: u8,
    /// The bytes from one value to the next. With 0, all read the same.
    pub stride: u32,
    pub step: wgpu::VertexStepMode,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Raster {
    pub state: PipelineState,
    pub strip_indices: Option<wgpu::IndexFormat>,
    pub feeds: Vec<VertexFeed>,
    pub outputs: Vec<u32>,
    pub attachments: Attachments,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    /// Each stage's module and the layout of its bind group.
    pub stages: Vec<(Blob, Vec<BindGroupLayoutEntry>)>,
    /// `None` for a compute pipeline.
    pub raster: Option<Raster>,
}

impl PipelineKey {
    /// A guess at its memory, which drivers do not tell.
    pub(super) fn weight(&self) -> usize {
        (512 << 10) + 64 * self.stages.iter().map(|(module, _)| module.bytes().len()).sum::<usize>()
    }
}

#[derive(Clone)]
pub enum Pipeline {
    Render(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

pub fn create_module(gpu: &Gpu, label: &str, blob: &Blob) -> Result<wgpu::ShaderModule, String> {
    compile_module(gpu, label, Stage::decode(blob).map_err(|error| error.to_string())?)
}

fn compile_module(gpu: &Gpu, label: &str, mut module: naga::Module) -> Result<wgpu::ShaderModule, String> {
    if gpu.quirks.breaks_loop_rows {
        let _span = tracing::info_span!("break row of loops").entered();
        reglow_ir::break_long_row(&mut module);
    }
    if gpu.quirks.guards_maths {
        reglow_ir::guard_maths(&mut module);
    }
    if gpu.quirks.hides_uniforms {
        reglow_ir::hide_uniforms(&mut module);
    }
    let force_loop_bounding = module.entry_points.iter().any(|entry| entry.name != BOUNDED_ENTRY_POINT);
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding, ..wgpu::ShaderRuntimeChecks::checked() };
    let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module));
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source };
    #[expect(unsafe_code)]
    // SAFETY: the only check that is left out guards against endless loops, and only for a module that has none.
    gpu.checked(|| unsafe { gpu.device.create_shader_module_trusted(descriptor, checks) })
}

/// `modules` are those of the key's stages.
pub fn create_pipeline(
    gpu: &Gpu,
    label: &str,
    key: &PipelineKey,
    modules: &[wgpu::ShaderModule],
) -> Result<Pipeline, String> {
    let fitted = key
        .raster
        .as_ref()
        .and_then(|raster| outputs::fit_to_targets(Stage::decode(&key.stages[1].0).ok()?, &raster.attachments.colors));
    let modules = match fitted {
        Some(fragment) => &[modules[0].clone(), compile_module(gpu, label, fragment)?][..],
        None => modules,
    };
    let (device, label) = (&gpu.device, Some(label));
    gpu.checked(|| {
        let group = |(_, entries): &(_, Vec<_>)| {
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries })
        };
        let groups: Vec<_> = key.stages.iter().map(group).collect();
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups.iter().map(Some).collect::<Vec<_>>(),
            ..Default::default()
        });
        match &key.raster {
            Some(raster) => Pipeline::Render(render_pipeline(gpu, label, raster, &layout, modules)),
            None => Pipeline::Compute(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&layout),
                module: &modules[0],
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })),
        }
    })
}

fn render_pipeline(
    gpu: &Gpu,
    label: wgpu::Label,
    raster: &Raster,
    layout: &wgpu::PipelineLayout,
    modules: &[wgpu::ShaderModule],
) -> wgpu::RenderPipeline {
    use wgpu::VertexFormat::{Float32, Float32x2, Float32x3, Float32x4};
    let Raster { state, feeds, attachments, .. } = raster;
    let attribute = |feed: &VertexFeed| wgpu::VertexAttribute {
        format: [Float32, Float32x2, Float32x3, Float32x4][usize::from(feed.components) - 1],
        offset: 0,
        shader_location: feed.location,
    };
    let attributes: Vec<_> = feeds.iter().map(attribute).collect();
    let buffers = feeds.iter().zip(&attributes).map(|(feed, attribute)| {
        Some(wgpu::VertexBufferLayout {
            array_stride: feed.stride.into(),
            step_mode: feed.step,
            attributes: std::slice::from_ref(attribute),
        })
    });
    let targets = attachments.colors.iter().zip(0..).map(|(&format, location)| {
        let written = raster.outputs.contains(&location);
        let plain = (gpu.quirks.always_blends && attachments.depth.is_none() && gpu.can_blend(format))
            .then_some(wgpu::BlendState::REPLACE);
        Some(wgpu::ColorTargetState {
            format,
            blend: state.blend.filter(|_| written).map(state::blend).or(plain),
            write_mask: state::color_writes(state.color_mask.map(|on| on && written)),
        })
    });
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module: &modules[0],
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &buffers.collect::<Vec<_>>(),
        },
        fragment: Some(wgpu::FragmentState {
            module: &modules[1],
            entry_point: None,
            compilation_options: Default::default(),
            targets: &targets.collect::<Vec<_>>(),
        }),
        primitive: wgpu::PrimitiveState {
            topology: state::topology(state.topology.unwrap_or(Topology::TriangleList)),
            strip_index_format: raster.strip_indices,
            front_face: state::front_face(state.front_face),
            cull_mode: state.cull.map(state::face),
            ..Default::default()
        },
        depth_stencil: attachments.depth.map(|format| state::depth_stencil(state, format)),
        multisample: wgpu::MultisampleState { count: attachments.samples, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
