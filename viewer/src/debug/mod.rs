//! Asks the GPU what a shader computes: traces one invocation, paints a value, and checks assertions.
//!
//! Each question is a probe from `reglow_ir::trace`, which is drawn just before its pass and so reads that pass's real
//! inputs. It draws to textures of its own, and whatever else it writes is put back, so that looking changes nothing.
//! A frame without a question or an assertion does nothing here.

mod assertions;
mod buffers;
mod names;
mod occlusion;
mod painting;
mod probes;
mod trace;
mod visit;
mod workbench;

use std::sync::Arc;

use reglow_debug::{Paint, Pin, Query, Trace};
use reglow_protocol::Diagnostic;

use self::assertions::Failures;
pub use self::painting::{FaultyLine, Painting};
use self::probes::Unanswered;
use self::visit::{Visit, choose_run};
use self::workbench::Workbench;
use crate::frame::record::Run;
use crate::gpu::device::Gpu;
use crate::plan::planned::Plan;

/// The questions are fields that may change between any two frames. The answers are those of the last frame.
pub struct Debugger {
    pub query: Option<Query>,
    /// What to draw in place of the picture.
    pub paint: Option<Paint>,
    /// The pass to paint, as in [`Query::pass`]. Without one it is the last pass that has the variable, or that draws.
    pub paint_pass: Option<String>,
    trace: Option<Result<Arc<Trace>, String>>,
    painting: Option<Result<Painting, String>>,
    failures: Failures,
    /// The indices of this frame's runs that are to be traced and painted.
    traced_run: Option<usize>,
    painted_run: Option<usize>,
    workbench: Workbench,
}

impl Debugger {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let (query, paint, paint_pass, trace, painting, failures, traced_run, painted_run) = Default::default();
        let workbench = Workbench::new(gpu);
        Self { query, paint, paint_pass, trace, painting, failures, traced_run, painted_run, workbench }
    }

    /// From now on a frame does not wait for a probe to compile, and keeps its earlier answer. `compiled` is called, on
    /// another thread, when a new frame could give a new one.
    pub fn compile_in_background(&mut self, compiled: impl Fn() + Send + 'static) {
        self.workbench.probes.compile_in_background(compiled);
    }

    /// The answer to [`Self::query`], or a sentence that says why there is none.
    pub fn trace(&self) -> Option<&Result<Arc<Trace>, String>> {
        self.trace.as_ref()
    }

    /// The answer to [`Self::paint`]. Unless it is an error, the frame's picture is the painting.
    pub fn painting(&self) -> Option<&Result<Painting, String>> {
        self.painting.as_ref()
    }

    /// The first failure of each assertion since the last edit, restart or change of a live value.
    pub fn failed_assertions(&self) -> &[Diagnostic] {
        &self.failures.diagnostics
    }

    /// Whether the last frame lacked a probe that is being compiled, so that its answers may be of older code.
    pub fn is_compiling(&self) -> bool {
        self.workbench.probes.was_awaited()
    }

    /// How many probes have been compiled.
    pub fn compiles(&self) -> u32 {
        self.workbench.probes.started
    }

    pub(crate) fn forget_failures(&mut self) {
        self.failures = Failures::default();
    }

    pub(crate) fn begin_frame(&mut self, plan: &Plan, runs: &[Run]) {
        self.workbench.probes.begin_frame();
        let traced = self
            .query
            .as_ref()
            .map(|Query { pin, pass, .. }| choose_run(plan, runs, pass.as_deref(), matches!(pin, Pin::Invocation(_))));
        let painted = self.paint.as_ref().map(|paint| painting::choose(plan, runs, paint, self.paint_pass.as_deref()));
        self.traced_run = schedule(traced, &mut self.trace);
        self.painted_run = schedule(painted, &mut self.painting);
    }

    /// Comes just before the run with this index is recorded. It may submit what `encoder` holds, and wait for the GPU.
    pub(crate) fn before_run(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan, runs: &[Run], index: usize) {
        let (visit, workbench) = (Visit::new(plan, &runs[index]), &mut self.workbench);
        let query = self.query.as_ref().filter(|_| self.traced_run == Some(index));
        let paint = self.paint.as_ref().filter(|_| self.painted_run == Some(index));
        if query.is_none() && paint.is_none() && !visit.has_assertions() {
            return;
        }
        let _span = tracing::info_span!("probe").entered();
        let earlier = std::mem::replace(encoder, workbench.gpu.encoder("frame"));
        workbench.gpu.queue.submit([earlier.finish()]);
        if let Some(query) = query {
            answer(trace::trace(workbench, visit, query).map(Arc::new), &mut self.trace);
        }
        if let Some(paint) = paint {
            answer(painting::paint(workbench, visit, paint), &mut self.painting);
        }
        self.failures.check(workbench, visit);
    }

    /// Puts the painting, if there is one, in place of the finished picture.
    pub(crate) fn end_frame(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan) {
        if let Some(Ok(_)) = self.painting {
            self.workbench.show_painting(encoder, &plan.resources.screen.color.sampled);
        }
    }
}

/// Gives the run that will answer a question. If there is no question or no such run, that is the answer.
fn schedule<T>(run: Option<Result<usize, String>>, last: &mut Option<Result<T, String>>) -> Option<usize> {
    match run {
        Some(Ok(run)) => return Some(run),
        Some(Err(reason)) => *last = Some(Err(reason)),
        None => *last = None,
    }
    None
}

fn answer<T>(result: Result<T, Unanswered>, last: &mut Option<Result<T, String>>) {
    match result {
        Ok(value) => *last = Some(Ok(value)),
        Err(Unanswered::Impossible(reason)) => *last = Some(Err(reason)),
        Err(Unanswered::Compiling) => {}
    }
}
