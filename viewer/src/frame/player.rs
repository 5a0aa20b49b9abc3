//! Draws frames of the current plan, and holds what runs on from one plan to the next: time, camera and input.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Mat4;
use reglow_protocol::{ClipDepth, Diagnostic, Knob, Numbers};
use wgpu::{CommandEncoder, QuerySet};

use super::camera::{self, WindowCamera};
use super::clock::Clock;
use super::compose::{Hidden, compose};
use super::input::Input;
use super::live_input::{LiveInputs, Moment};
use super::pacing::{Pacing, Portion};
use super::record::{self, Run};
use super::step::Steps;
use super::values::Values;
use super::watchdog::Watchdog;
use crate::debug::Debugger;
use crate::gpu::backup::Backup;
use crate::gpu::device::{Gpu, whole_view};
use crate::gpu::submission::PassCount;
use crate::plan::planned::Plan;
use crate::plan::planner::Update;

/// A frame whose numbers have been sent, and how far its recording has got.
struct Frame {
    runs: Vec<Run>,
    run: usize,
    row: u32,
    /// Whether it is the first since pipelines were compiled.
    is_cold: bool,
}

pub struct Player {
    pub gpu: Gpu,
    pub plan: Option<Plan>,
    pub clock: Clock,
    pub camera: WindowCamera,
    pub input: Input,
    pub live_inputs: LiveInputs,
    /// The live values, which override those of the plan's snapshot.
    pub knobs: Arc<BTreeMap<Knob, Numbers>>,
    pub hidden: Hidden,
    pub debugger: Debugger,
    pub(crate) pacing: Pacing,
    pub(crate) watchdog: Watchdog,
    steps: Steps,
    /// The frame that is being drawn in bands.
    unfinished: Option<Frame>,
    /// The last finished picture, while another is being drawn over it in bands.
    kept_picture: Option<wgpu::TextureView>,
    picture_backup: Backup,
    /// Whether a frame was given up halfway, so that its step has yet to be taken.
    owes_step: bool,
    has_new_pipelines: bool,
    /// Whether the last frame showed a click, which the next must not.
    showed_click: bool,
    uniform_bytes: Vec<u8>,
}

impl Player {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            plan: None,
            clock: Clock::default(),
            camera: WindowCamera::default(),
            input: Input::default(),
            live_inputs: LiveInputs::default(),
            knobs: Arc::default(),
            hidden: Hidden::default(),
            debugger: Debugger::new(gpu),
            pacing: Pacing::default(),
            watchdog: Watchdog::default(),
            steps: Steps::default(),
            unfinished: None,
            kept_picture: None,
            picture_backup: Backup::default(),
            owes_step: false,
            has_new_pipelines: false,
            showed_click: false,
            uniform_bytes: Vec::new(),
        }
    }

    /// Swaps to a new plan. The step of a paused scene, or of an unfinished frame, is undone to be drawn with it.
    pub fn adopt(&mut self, update: Update) {
        let mut encoder = self.gpu.encoder("swap plans");
        self.keep_picture(&mut encoder);
        self.owes_step |= self.unfinished.take().is_some();
        if self.owes_step || self.clock.paused && self.steps.can_undo(self.clock.frame) {
            self.steps.undo(&mut encoder);
        }
        self.steps.forget();
        for (buffer, data) in &update.writes {
            self.gpu.queue.write_buffer(buffer, 0, data.bytes());
        }
        self.gpu.queue.submit([encoder.finish()]);
        update.uploads.submit();
        if self.plan.as_ref().is_some_and(|old| old.snapshot.revision != update.plan.snapshot.revision) {
            self.debugger.forget_failures();
        }
        self.camera.follow(&update.plan);
        self.live_inputs.follow(&update.plan);
        self.watchdog.is_wary = true;
        self.has_new_pipelines |= update.has_new_pipelines;
        self.knobs = Arc::clone(&update.plan.snapshot.knobs);
        self.plan = Some(update.plan);
    }

    /// Whether the next frame would differ from the last, if nothing else changed.
    pub fn is_moving(&self) -> bool {
        self.plan
            .as_ref()
            .filter(|_| self.watchdog.runaway.is_none())
            .is_some_and(|plan| plan.is_moving() && !self.clock.paused || plan.motion.pointer && self.showed_click)
            || self.live_inputs.is_behind()
    }

    /// The error of the loop that cut the last frame short, if one did. The picture is then that of the frame before.
    pub fn runaway(&self) -> Option<&Diagnostic> {
        self.watchdog.runaway.as_ref().map(|runaway| &runaway.error)
    }

    /// Whether some bands of a frame have yet to be drawn.
    pub fn is_halfway(&self) -> bool {
        self.unfinished.is_some()
    }

    /// Lets the clock catch up with real time, before a frame.
    pub fn tick(&mut self) {
        if !self.owes_step {
            self.clock.tick();
        }
    }

    /// The last finished picture.
    pub fn picture_view(&self) -> Option<&wgpu::TextureView> {
        self.kept_picture.as_ref().or(self.plan.as_ref().map(|plan| &plan.resources.screen.color.sampled))
    }

    /// The matrix from the world to the window's clip space.
    pub fn view_projection(&self) -> Option<Mat4> {
        let (eye, size) = (&self.camera.eye, self.plan.as_ref()?.resources.screen.size());
        Some(camera::projection(eye, size, ClipDepth::ZeroToOne) * camera::view(eye))
    }

    /// Zeroes the time, the frame number, the targets and the buffers.
    pub fn restart(&mut self) {
        self.clock.restart();
        self.debugger.forget_failures();
        (self.unfinished, self.owes_step) = (None, false);
        if let Some(plan) = &self.plan {
            let mut encoder = self.gpu.encoder("restart");
            self.steps.restart(&self.gpu, &mut encoder, plan);
            self.gpu.queue.submit([encoder.finish()]);
        }
    }

    /// Submits a frame as of the clock, or while frames are slow, the next band of one. With a `timer`, the scene's
    /// pass N writes the timestamps 2N and 2N + 1 of a whole frame.
    pub fn draw(&mut self, timer: Option<&QuerySet>) -> Option<Portion> {
        let _span = tracing::info_span!("record frame").entered();
        let mut encoder = self.gpu.encoder("frame");
        let starts_frame = self.unfinished.is_none();
        let mut frame = self.unfinished.take().or_else(|| self.begin(&mut encoder))?;
        let plan = self.plan.as_ref()?;
        let mut portion = Portion { band: None, starts_frame, ends_frame: true, is_cold: frame.is_cold };
        if let Some(run) = frame.runs.get(frame.run).filter(|_| self.pacing.is_slow || !starts_frame) {
            let pass = &plan.passes[run.pass];
            let rows = self.pacing.band(run.pass, pass, frame.row);
            portion.band = Some((run.pass, rows.len() as f32 / pass.size[1] as f32));
            portion.is_cold &= rows.start == 0;
            if rows.start == 0 {
                self.debugger.before_run(&mut encoder, plan, &frame.runs, frame.run);
            }
            record::record(&mut encoder, pass, run, rows.clone(), None);
            (frame.run, frame.row) = if rows.end == pass.size[1] { (frame.run + 1, 0) } else { (frame.run, rows.end) };
            portion.ends_frame = frame.run == frame.runs.len();
        } else {
            record_whole(&self.gpu, &mut encoder, plan, &frame.runs, timer, &mut self.debugger);
        }
        if portion.ends_frame {
            self.debugger.end_frame(&mut encoder, plan);
            self.watchdog.copy_report(&self.gpu, &mut encoder, plan);
        } else {
            self.unfinished = Some(frame);
        }
        self.gpu.queue.submit([encoder.finish()]);
        if portion.ends_frame {
            self.watchdog.end_frame(&self.gpu, plan, |encoder| self.steps.undo(encoder));
            self.kept_picture.take_if(|_| self.watchdog.runaway.is_none());
        }
        Some(portion)
    }

    fn begin(&mut self, encoder: &mut CommandEncoder) -> Option<Frame> {
        self.keep_picture(encoder);
        let (plan, step) = (self.plan.as_ref()?, self.clock.frame);
        let is_same_step = self.clock.paused && self.steps.can_undo(step);
        self.watchdog.begin_frame(&self.gpu, encoder, plan);
        if is_same_step {
            self.steps.undo(encoder);
        } else {
            match self.clock.paused || self.pacing.is_slow || self.watchdog.is_wary {
                true => self.steps.save(&self.gpu, encoder, plan, step),
                false => self.steps.forget(),
            }
        }
        let moment = Moment { time: self.clock.time, is_new_step: !is_same_step, input: &self.input };
        self.live_inputs.fill(&self.gpu, encoder, &moment);
        let values = Values::new(plan, &self.clock, &self.camera.eye, &self.input, &self.knobs);
        let is_due = |pass| self.steps.is_due(plan, pass, &values);
        let runs = compose(&self.gpu, plan, (&values, &self.hidden), is_due, &mut self.uniform_bytes);
        drop(values);
        self.debugger.begin_frame(plan, &runs);
        self.showed_click = self.input.end_frame(!is_same_step);
        self.owes_step = false;
        Some(Frame { runs, run: 0, row: 0, is_cold: std::mem::take(&mut self.has_new_pipelines) })
    }

    /// Copies the finished picture aside, if the next is to be drawn in bands.
    fn keep_picture(&mut self, encoder: &mut CommandEncoder) {
        if let Some(plan) = self.plan.as_ref().filter(|_| self.pacing.is_slow && self.kept_picture.is_none()) {
            let screen = plan.resources.screen.color.texture();
            self.picture_backup.save(&self.gpu, encoder, std::slice::from_ref(screen), &[]);
            self.kept_picture = self.picture_backup.copy_of(screen).map(|copy| whole_view("finished picture", copy));
        }
    }
}

fn record_whole(
    gpu: &Gpu,
    encoder: &mut CommandEncoder,
    plan: &Plan,
    all: &[Run],
    timer: Option<&QuerySet>,
    debugger: &mut Debugger,
) {
    let (mut recorded, mut passes) = (0, PassCount::default());
    let mut runs = all.chunk_by(|a, b| a.pass == b.pass).peekable();
    for (index, pass) in plan.passes.iter().enumerate() {
        let (timer, first) = (timer.filter(|_| index < plan.snapshot.scene.passes.len()), 2 * index as u32);
        let Some(runs) = runs.next_if(|runs| runs[0].pass == index) else {
            // Reading a query that was never written can hang a driver.
            if let Some(timer) = timer {
                record::begin_compute(encoder, &pass.label, Some((timer, [Some(first), Some(first + 1)])));
            }
            continue;
        };
        for (position, run) in runs.iter().enumerate() {
            let queries = [(position == 0).then_some(first), (position + 1 == runs.len()).then_some(first + 1)];
            let timestamps = timer.filter(|_| queries != [None; 2]).map(|timer| (timer, queries));
            passes.submit_if_full(gpu, encoder, 1 + pass.renewals.len());
            debugger.before_run(encoder, plan, all, recorded);
            record::record(encoder, pass, run, 0..pass.size[1], timestamps);
            recorded += 1;
        }
    }
}
