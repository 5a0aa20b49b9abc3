//! The pipelines of probes, compiled on a thread of their own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, Weak, mpsc};

use naga::ResourceBinding;
use reglow_ir::trace::{self, Brush, Layout, PICTURE_BINDING, PIN_BINDING, REPORT_BINDING};
use reglow_protocol::{Blob, SHADER_STACK_BYTES, SourceMap, Stage, panic_text};
use rustc_hash::FxHashMap;
use wgpu::{BindGroupLayoutEntry, BindingType, BufferBindingType, ShaderStages, TextureFormat};

use super::names::check_name;
use super::visit::Drawn;
use crate::gpu::device::Gpu;
use crate::gpu::store::pipeline::{create_module, create_pipeline};
use crate::gpu::store::{Pipeline, PipelineKey};
use crate::plan::tuning::{loop_tag, may_draft, stage_budget};

/// What every probe draws in.
pub(super) const FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// How many probes that the last frame did not use are kept, for an undo or a pin that moves back.
const SPARE: usize = 16;

pub(super) enum Unanswered {
    Compiling,
    Impossible(String),
}

impl From<String> for Unanswered {
    fn from(reason: String) -> Self {
        Self::Impossible(reason)
    }
}

impl From<anyhow::Error> for Unanswered {
    fn from(error: anyhow::Error) -> Self {
        Self::Impossible(format!("{error:#}"))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Task {
    Record,
    Paint(Brush),
    CheckAssertions,
}

pub(super) struct Probe {
    pub pipeline: Pipeline,
    /// The index of the group that it adds, and that group's layout.
    pub group: (u32, wgpu::BindGroupLayout),
    pub stores_picture: bool,
    /// Only a recording has one.
    pub layout: Arc<Layout>,
    /// The code line that each counter stands for.
    pub counted_lines: Vec<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    task: Task,
    /// The index of the stage that is asked.
    stage: usize,
    /// The draw's own, but with the annotated module of each stage that is rewritten, and the state of a probe.
    pipeline: PipelineKey,
    loop_budget: u32,
    loop_tags: [u16; 2],
}

type Promise = OnceLock<Result<Arc<Probe>, String>>;

struct Job {
    gpu: Gpu,
    key: Key,
    sources: Vec<Arc<SourceMap>>,
    loop_reports: Vec<Option<ResourceBinding>>,
    /// It is dead once no frame asks for the probe any more.
    result: Weak<Promise>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Draft,
    Exact,
}

enum Failure {
    /// The shader does not have what was asked for.
    Question(String),
    Device(String),
}

impl From<String> for Failure {
    fn from(reason: String) -> Self {
        Self::Device(reason)
    }
}

enum Message {
    Compile(Box<Job>),
    Notify(Box<dyn Fn() + Send>),
}

pub(super) struct Probes {
    gpu: Gpu,
    /// Each with the last frame that asked for it.
    known: FxHashMap<Key, (Arc<Promise>, u64)>,
    frame: u64,
    /// The thread starts with the first probe.
    messages: mpsc::Sender<Message>,
    unstarted: Option<mpsc::Receiver<Message>>,
    waits: bool,
    was_awaited: bool,
    pub started: u32,
}

impl Probes {
    pub fn new(gpu: &Gpu) -> Self {
        let (messages, receiver) = mpsc::channel();
        let (gpu, known, unstarted) = (gpu.clone(), FxHashMap::default(), Some(receiver));
        Self { gpu, known, frame: 0, messages, unstarted, waits: true, was_awaited: false, started: 0 }
    }

    pub fn compile_in_background(&mut self, compiled: impl Fn() + Send + 'static) {
        self.waits = false;
        _ = self.messages.send(Message::Notify(Box::new(compiled)));
    }

    pub fn was_awaited(&self) -> bool {
        self.was_awaited
    }

    /// Calls off the compiles that the last frame did not ask for, and drops the probes that were used longest ago.
    pub fn begin_frame(&mut self) {
        let mut spare = Vec::from_iter(self.known.values().map(|&(_, used)| used).filter(|&used| used < self.frame));
        spare.sort_unstable();
        let oldest = spare.len().checked_sub(SPARE).map_or(0, |excess| spare[excess]);
        self.known.retain(|_, (promise, used)| *used == self.frame || promise.get().is_some() && *used >= oldest);
        (self.frame, self.was_awaited) = (self.frame + 1, false);
    }

    /// The probe that does a task in one stage of a draw.
    pub fn get(&mut self, drawn: Drawn, stage: usize, task: Task) -> Result<Arc<Probe>, Unanswered> {
        let mut pipeline = drawn.prepared.key.clone();
        for index in rewritten(stage, &task).filter(|&index| index <= drawn.last_stage()) {
            pipeline.stages[index].0 = drawn.stage(index).source.annotated.clone();
        }
        if let Some(raster) = &mut pipeline.raster {
            let state = &mut raster.state;
            (state.blend, state.color_mask) = (None, [true; 4]);
            if !matches!(task, Task::Paint(_)) {
                (state.depth_test, state.stencil) = (None, None);
            }
            if drawn.placed.mirrored {
                state.mirror();
            }
            // The fragment stage of a vertex stage's probe stays as it is, and its colours go nowhere.
            raster.outputs = if stage == 0 && !matches!(task, Task::Paint(_)) { Vec::new() } else { vec![0] };
            (raster.attachments.colors, raster.attachments.samples) = (vec![FORMAT], 1);
        }

        let loop_tags = [0, 1].map(|index| loop_tag(&drawn.prepared.kind.program, index));
        let entry = self.known.entry(Key { task, stage, pipeline, loop_budget: drawn.loop_budget, loop_tags });
        let (promise, used) = entry.or_insert_with_key(|key| {
            let promise = Arc::default();
            let sources = drawn.program.stages().map(|stage| Arc::clone(&stage.source)).collect();
            let loop_reports = (0..=drawn.last_stage()).map(|index| loop_report(drawn, index)).collect();
            let (gpu, result) = (self.gpu.clone(), Arc::downgrade(&promise));
            let job = Job { gpu, key: key.clone(), sources, loop_reports, result };
            _ = self.messages.send(Message::Compile(Box::new(job)));
            self.started += 1;
            (promise, 0)
        });
        *used = self.frame;
        if let Some(messages) = self.unstarted.take() {
            let thread = std::thread::Builder::new().name("compile probes".into()).stack_size(SHADER_STACK_BYTES);
            thread.spawn(move || serve(messages)).expect("threads can be started");
        }
        let result = if self.waits { Some(promise.wait()) } else { promise.get() };
        self.was_awaited |= result.is_none();
        Ok(result.ok_or(Unanswered::Compiling)?.clone()?)
    }
}

/// The stages whose modules a task replaces. What a vertex stage paints has to pass through the fragment stage.
fn rewritten(stage: usize, task: &Task) -> std::ops::RangeInclusive<usize> {
    match task {
        Task::Paint(Brush::Variable { .. }) if stage == 0 => 0..=1,
        _ => stage..=stage,
    }
}

/// Where a stage of a draw reports a loop that runs out of budget. Its probes use the same buffer, so the frame gives the error.
fn loop_report(drawn: Drawn, stage: usize) -> Option<ResourceBinding> {
    let is_added = |entry: &&BindGroupLayoutEntry| entry.binding as usize >= drawn.stage(stage).resources.len();
    let mut added = drawn.prepared.key.stages[stage].1.iter().filter(is_added);
    let written = BufferBindingType::Storage { read_only: false };
    let report = added.find(|entry| matches!(entry.ty, BindingType::Buffer { ty, .. } if ty == written))?;
    Some(ResourceBinding { group: stage as u32, binding: report.binding })
}

fn serve(messages: mpsc::Receiver<Message>) {
    let mut notify: Box<dyn Fn() + Send> = Box::new(|| {});
    for message in messages {
        match message {
            Message::Notify(new) => notify = new,
            Message::Compile(job) if job.result.strong_count() > 0 => {
                // The job goes before its result is out, or this thread might close the device while the process exits.
                let promise = job.result.clone();
                let compiled = catch_unwind(AssertUnwindSafe(move || job.compile()));
                let compiled = compiled.unwrap_or_else(|panic| Err(panic_text(&*panic).to_owned().into()));
                let compiled = compiled.map(Arc::new).map_err(|failure| match failure {
                    Failure::Question(reason) => reason,
                    Failure::Device(reason) => format!("this device cannot debug this shader: {reason}"),
                });
                if promise.upgrade().is_some_and(|promise| promise.set(compiled).is_ok()) {
                    notify();
                }
            }
            Message::Compile(_) => {}
        }
    }
}

impl Job {
    /// A recording is tried as a draft first.
    fn compile(&self) -> Result<Probe, Failure> {
        let _span = tracing::info_span!("compile probe").entered();
        if self.key.task == Task::Record && may_draft() {
            match catch_unwind(AssertUnwindSafe(|| self.compile_as(Form::Draft))) {
                Ok(Ok(probe)) => return Ok(probe),
                _ => tracing::info!("the draft of a recording was refused, so the exact one is compiled"),
            }
        }
        self.compile_as(Form::Exact)
    }

    fn compile_as(&self, form: Form) -> Result<Probe, Failure> {
        let (gpu, Key { task, stage, pipeline, loop_budget, loop_tags }) = (&self.gpu, &self.key);
        let (mut key, mut layout, mut counted_lines) = (pipeline.clone(), Layout::default(), Vec::new());
        let is_compute = key.raster.is_none();
        for index in rewritten(*stage, task).filter(|&index| index < self.sources.len()) {
            let mut module = reglow_ir::decode_annotated(&self.sources[index]).map_err(|error| error.to_string())?;
            if let (Task::Paint(Brush::Variable { code_lines, name }), true) = (task, index == *stage) {
                check_name(module.clone(), &self.sources[index], code_lines, name).map_err(Failure::Question)?;
            }
            let budget =
                stage_budget(gpu.quirks.ends_loops_early, *loop_budget, loop_tags[index], self.loop_reports[index]);
            let turns = budget.turns;
            reglow_ir::limit_loops(&mut module, budget);
            match task {
                _ if index != *stage => (module, _) = trace::paint(module, &Brush::FromVertexStage),
                Task::Record => (module, layout) = trace::record(module),
                Task::Paint(brush) => (module, counted_lines) = trace::paint(module, brush),
                Task::CheckAssertions => (module, counted_lines) = trace::check_assertions(module),
            }
            if form == Form::Draft {
                compile_sooner(&mut module, turns);
            }
            key.stages[index].0 = Stage::encode_module(&module);
        }
        let modules = key.stages.iter().map(|(module, _)| create_module(gpu, "probe", module));
        let modules = modules.collect::<Result<Vec<_>, _>>()?;

        let paints = matches!(task, Task::Paint(_));
        let visibility = match stage {
            _ if is_compute => ShaderStages::COMPUTE,
            0 if !paints => ShaderStages::VERTEX,
            _ => ShaderStages::FRAGMENT,
        };
        if visibility == ShaderStages::VERTEX && !gpu.features.contains(wgpu::Features::VERTEX_WRITABLE_STORAGE) {
            return Err(Failure::Device("its vertex stages cannot write to a buffer".into()));
        }
        let entries = group_entries(visibility, is_compute && paints);
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some("probe"), entries: &entries };
        let group = (key.stages.len() as u32, gpu.device.create_bind_group_layout(&descriptor));
        // A pipeline gets a group for each row of `stages`, though this row has no module.
        key.stages.push((Blob::new(Vec::new()), entries));
        let pipeline = create_pipeline(gpu, "probe", &key, &modules)?;
        Ok(Probe { pipeline, group, stores_picture: is_compute && paints, layout: Arc::new(layout), counted_lines })
    }
}

/// A recording runs for a few invocations, so all its cost is in the compile, which a draft cuts.
fn compile_sooner(module: &mut naga::Module, turns: Option<f64>) {
    const RUNS_PER_COMPILE: f64 = 1e6;
    // The draft finds the loop budget by its name.
    let (mut draft, _) = reglow_ir::canonical_as(reglow_ir::Form::Named, module, &module.entry_points[0]);
    if reglow_ir::draft(&mut draft, reglow_ir::Device { runs_per_compile: RUNS_PER_COMPILE, turns }) {
        draft.entry_points[0].name.clone_from(&module.entry_points[0].name);
        *module = draft;
    }
}

fn group_entries(visibility: ShaderStages, stores_picture: bool) -> Vec<BindGroupLayoutEntry> {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let (access, view_dimension) = (wgpu::StorageTextureAccess::WriteOnly, wgpu::TextureViewDimension::D2);
    let picture = (PICTURE_BINDING, BindingType::StorageTexture { access, format: FORMAT, view_dimension });
    let buffers = [
        (PIN_BINDING, buffer(BufferBindingType::Uniform)),
        (REPORT_BINDING, buffer(BufferBindingType::Storage { read_only: false })),
    ];
    let bindings = buffers.into_iter().chain(stores_picture.then_some(picture));
    bindings.map(|(binding, ty)| BindGroupLayoutEntry { binding, visibility, ty, count: None }).collect()
}
