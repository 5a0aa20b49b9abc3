//! Pipelines, found by their modules and state, and compiled in the background.

use std::sync::{Arc, OnceLock};

use reglow_protocol::{Blob, Digest, PipelineState, Stage, Topology};
use wgpu::{BindGroupLayoutEntry, TextureFormat};

use super::{Pool, state};
use crate::{Gpu, STACK_BYTES};

/// How much of the pipelines that nothing draws with is kept for an undo, counted as in [`PipelineKey::weight`].
const SPARE_BYTES: usize = 32 << 20;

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
    /// Whether every vertex reads the same value.
    pub constant: bool,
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
    fn weight(&self) -> usize {
        (512 << 10) + 64 * self.stages.iter().map(|(module, _)| module.bytes().len()).sum::<usize>()
    }
}

#[derive(Clone)]
pub enum Pipeline {
    Render(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

/// Empty until it is compiled or refused.
type Slot<T> = Arc<OnceLock<Result<T, String>>>;

pub struct Pipelines {
    gpu: Gpu,
    pipelines: Pool<PipelineKey, Slot<Pipeline>>,
    modules: Pool<Digest, Slot<wgpu::ShaderModule>>,
    threads: rayon::ThreadPool,
    compiled: Arc<dyn Fn() + Send + Sync>,
    /// Those that were asked for since the last start, and were not ready.
    asked: Vec<Slot<Pipeline>>,
    /// The same, as of the last start.
    awaited: Vec<Slot<Pipeline>>,
    /// Compiles not yet handed to a thread, and whether each can be seen.
    queued: Vec<(bool, Box<dyn FnOnce() + Send>)>,
    /// Counts every compile that was started.
    pub started: u32,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, compiled: impl Fn() + Send + Sync + 'static) -> Self {
        let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).thread_name(|_| "compile".into());
        Self {
            gpu: gpu.clone(),
            pipelines: Pool::default(),
            modules: Pool::default(),
            threads: threads.build().expect("threads can be started"),
            compiled: Arc::new(compiled),
            asked: Vec::new(),
            awaited: Vec::new(),
            queued: Vec::new(),
            started: 0,
        }
    }

    /// `None` until it has been compiled, which begins at [`Self::start`].
    pub fn get(&mut self, key: PipelineKey, visible: bool) -> Option<Result<Pipeline, String>> {
        let module = |(module, _): &(Blob, _)| Arc::clone(self.modules.get(module.digest(), |_| Slot::default()));
        let modules: Vec<_> = key.stages.iter().map(module).collect();
        let slot = self.pipelines.get(key, |key| {
            let slot = Slot::default();
            let (gpu, key, wanted) = (self.gpu.clone(), key.clone(), Arc::downgrade(&slot));
            let job = move || {
                if let Some(slot) = wanted.upgrade() {
                    slot.get_or_init(|| compile(&gpu, &key, &modules));
                }
            };
            self.queued.push((visible, Box::new(job)));
            slot
        });
        let pipeline = slot.get().cloned();
        if pipeline.is_none() {
            self.asked.push(Arc::clone(slot));
        }
        pipeline
    }

    /// Begins the compiles that were asked for, those that can be seen first, and calls off any others.
    pub fn start(&mut self) {
        self.awaited = std::mem::take(&mut self.asked);
        self.pipelines.retain(|slot| slot.get().is_some() || Arc::strong_count(slot) > 1);
        self.queued.sort_by_key(|(visible, _)| !visible);
        self.started += self.queued.len() as u32;
        for (_, job) in self.queued.drain(..) {
            let compiled = Arc::clone(&self.compiled);
            self.threads.spawn_fifo(move || {
                job();
                compiled();
            });
        }
    }

    /// Whether all that was asked for at the last start is done.
    pub fn are_ready(&self) -> bool {
        self.awaited.iter().rev().all(|slot| slot.get().is_some())
    }

    /// The modules of every pipeline that is at hand.
    pub fn modules(&self) -> impl Iterator<Item = Digest> {
        let ready = self.pipelines.iter().filter(|(_, slot)| matches!(slot.get(), Some(Ok(_))));
        ready.flat_map(|(key, _)| key.stages.iter().map(|(module, _)| module.digest()))
    }

    pub fn sweep(&mut self) {
        self.pipelines.sweep_beyond(SPARE_BYTES, PipelineKey::weight);
        self.modules.sweep();
    }
}

fn compile(gpu: &Gpu, key: &PipelineKey, slots: &[Slot<wgpu::ShaderModule>]) -> Result<Pipeline, String> {
    let _span = tracing::info_span!("compile pipeline").entered();
    let device = &gpu.device;
    let mut modules = Vec::new();
    for ((blob, _), slot) in key.stages.iter().zip(slots) {
        let module = slot.get_or_init(|| {
            let mut module = Stage::decode(blob).map_err(|error| error.to_string())?;
            if gpu.is_lavapipe {
                reglow_ir::veil_uniforms(&mut module);
            }
            let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module));
            gpu.checked(|| device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }))
        });
        modules.push(module.clone()?);
    }
    gpu.checked(|| {
        let group = |(_, entries): &(_, Vec<_>)| {
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        let groups: Vec<_> = key.stages.iter().map(group).collect();
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups.iter().map(Some).collect::<Vec<_>>(),
            ..Default::default()
        });
        match &key.raster {
            Some(raster) => Pipeline::Render(render_pipeline(gpu, raster, &layout, &modules)),
            None => Pipeline::Compute(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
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
            array_stride: if feed.constant { 0 } else { attribute.format.size() },
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: std::slice::from_ref(attribute),
        })
    });
    let targets = attachments.colors.iter().zip(0..).map(|(&format, location)| {
        let written = raster.outputs.contains(&location);
        // Lavapipe compiles a stage that just overwrites its target twice, for whole tiles and for the others.
        let plain = (gpu.is_lavapipe && attachments.depth.is_none() && gpu.can_blend(format))
            .then_some(wgpu::BlendState::REPLACE);
        Some(wgpu::ColorTargetState {
            format,
            blend: state.blend.filter(|_| written).map(state::blend).or(plain),
            write_mask: state::color_writes(state.color_mask.map(|on| on && written)),
        })
    });
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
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
