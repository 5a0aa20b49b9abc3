//! Pipelines, found by their modules and state, and compiled in the background.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use reglow_protocol::{Blob, Digest, SHADER_STACK_BYTES};

use super::pipeline::{Pipeline, PipelineKey, create_module, create_pipeline};
use super::pool::{Leases, Pool};
use crate::gpu::device::Gpu;
use crate::gpu::threads::{CORES, Urgency, lower_priority};

/// How much of the pipelines that nothing draws with is kept for an undo, counted as in [`PipelineKey::weight`].
const SPARE_BYTES: usize = 32 << 20;

/// It is empty until its content has been compiled or refused.
type Promise<T> = Arc<OnceLock<Result<T, String>>>;

/// A pipeline that waits for a thread.
struct Job {
    label: String,
    key: PipelineKey,
    modules: Vec<Promise<wgpu::ShaderModule>>,
    /// It is dead once a later edit has made the pipeline needless.
    result: Weak<OnceLock<Result<Pipeline, String>>>,
    is_visible: bool,
}

pub struct Pipelines {
    gpu: Gpu,
    pipelines: Pool<PipelineKey, Promise<Pipeline>>,
    modules: Pool<Digest, Promise<wgpu::ShaderModule>>,
    compiled: Arc<dyn Fn() + Send + Sync>,
    /// The pipelines that were asked for since the last start, and were not ready.
    asked: Vec<Promise<Pipeline>>,
    /// What `asked` held at the last start.
    awaited: Vec<Promise<Pipeline>>,
    queued: Vec<Job>,
    /// Counts every compile that was started.
    pub started: u32,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, leases: &Leases, compiled: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            gpu: gpu.clone(),
            pipelines: Pool::new(leases),
            modules: Pool::new(leases),
            compiled: Arc::new(compiled),
            asked: Vec::new(),
            awaited: Vec::new(),
            queued: Vec::new(),
            started: 0,
        }
    }

    /// `None` until the pipeline has been compiled, which begins at [`Self::start`].
    pub fn get(&mut self, label: &str, key: PipelineKey, is_visible: bool) -> Option<Result<Pipeline, String>> {
        let module = |(module, _): &(Blob, _)| Arc::clone(self.modules.get(module.digest(), |_| Promise::default()));
        let modules: Vec<_> = key.stages.iter().map(module).collect();
        let promise = self.pipelines.get(key, |key| {
            let promise = Promise::default();
            let result = Arc::downgrade(&promise);
            self.queued.push(Job { label: label.into(), key: key.clone(), modules, result, is_visible });
            promise
        });
        let pipeline = promise.get().cloned();
        if pipeline.is_none() {
            self.asked.push(Arc::clone(promise));
        }
        pipeline
    }

    /// Begins the compiles that were asked for, those that can be seen first, and calls off any others. Nothing can
    /// interrupt a driver, so each call starts threads of its own: a new edit never waits for those of an old one.
    pub fn start(&mut self, urgency: Urgency) {
        self.awaited = std::mem::take(&mut self.asked);
        self.pipelines.retain(|promise| promise.get().is_some() || Arc::strong_count(promise) > 1);
        self.queued.sort_by_key(|job| !job.is_visible);
        self.started += self.queued.len() as u32;
        let threads = self.queued.len().min(*CORES);
        let jobs = Arc::new(Mutex::new(VecDeque::from(std::mem::take(&mut self.queued))));
        for _ in 0..threads {
            let (gpu, jobs, compiled) = (self.gpu.clone(), Arc::clone(&jobs), Arc::clone(&self.compiled));
            let work = move || {
                if urgency == Urgency::Background {
                    lower_priority();
                }
                for job in std::iter::from_fn(|| jobs.lock().pop_front()) {
                    job.run(&gpu);
                    compiled();
                }
            };
            let thread = std::thread::Builder::new().name("compile".into()).stack_size(SHADER_STACK_BYTES);
            thread.spawn(work).expect("threads can be started");
        }
    }

    /// Takes a lease on a pipeline, if it is there.
    pub fn keep(&mut self, key: &PipelineKey) {
        let _ = self.pipelines.try_get(key.clone(), |_| Err(()));
    }

    /// Whether all that was asked for at the last start is done.
    pub fn are_ready(&self) -> bool {
        self.awaited.iter().rev().all(|promise| promise.get().is_some())
    }

    /// The modules of every pipeline that is at hand.
    pub fn modules(&self) -> impl Iterator<Item = Digest> {
        let ready = self.pipelines.iter().filter(|(_, promise)| matches!(promise.get(), Some(Ok(_))));
        ready.flat_map(|(key, _)| key.stages.iter().map(|(module, _)| module.digest()))
    }

    pub fn sweep(&mut self) {
        self.pipelines.sweep_beyond(SPARE_BYTES, PipelineKey::weight);
        self.modules.sweep();
    }
}

impl Job {
    /// Gives up between its steps if the pipeline is no longer wanted.
    fn run(&self, gpu: &Gpu) -> Option<()> {
        let _span = tracing::info_span!("compile pipeline").entered();
        let is_wanted = || (self.result.strong_count() > 0).then_some(());
        let mut modules = Vec::new();
        for ((blob, _), promise) in self.key.stages.iter().zip(&self.modules) {
            is_wanted()?;
            modules.push(promise.get_or_init(|| create_module(gpu, &self.label, blob)).clone());
        }
        is_wanted()?;
        let modules: Result<Vec<_>, _> = modules.into_iter().collect();
        let pipeline = modules.and_then(|modules| create_pipeline(gpu, &self.label, &self.key, &modules));
        self.result.upgrade()?.set(pipeline).ok()
    }
}
