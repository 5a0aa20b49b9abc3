//! The thread that turns the newest snapshot into plans.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use glam::Mat4;
use reglow_protocol::{ProgramId, Refusal, Snapshot};

use super::planner::{Planner, Update};
use super::resources::Settings;
use crate::gpu::device::Gpu;
use crate::gpu::store::STACK_BYTES;

/// How long a slow compile may hold back the rest of a revision.
const PATIENCE: Duration = Duration::from_millis(100);

/// The pause after which tuned programs are compiled exactly as written. A software driver compiles at the first draw,
/// in the way of any edit that follows, so there it waits for longer.
const PAUSE: Duration = Duration::from_secs(2);
const SOFTWARE_PAUSE: Duration = Duration::from_secs(20);

pub enum Progress {
    /// These new programs of this revision are about to be compiled, once the callback returns.
    Trying(u64, Vec<ProgramId>),
    /// `whole` unless part of the snapshot is still being compiled. `diagnostics` are the device's.
    Planned {
        update: Box<Update>,
        whole: bool,
        diagnostics: Vec<Refusal>,
    },
    Failed(String),
}

enum Message {
    Show(Box<Snapshot>),
    Configure(Settings),
    Look(Mat4),
    Compiled,
    Stop,
}

#[derive(Clone)]
pub struct Loader(Arc<Stopper>);

/// The thread keeps a sender of its own, for its compiles, so it has to be told when the last handle is gone.
struct Stopper(mpsc::Sender<Message>);

impl Drop for Stopper {
    fn drop(&mut self) {
        let _ = self.0.send(Message::Stop);
    }
}

impl Loader {
    /// `report` is called on the loader's thread.
    pub fn start(
        gpu: &Gpu,
        settings: Settings,
        report: impl FnMut(Progress) + Send + 'static,
    ) -> std::io::Result<Self> {
        let (sender, messages) = mpsc::channel();
        let (gpu, compiled) = (gpu.clone(), sender.clone());
        std::thread::Builder::new().name("loader".into()).stack_size(STACK_BYTES).spawn(move || {
            let planner = Planner::new(&gpu, move || drop(compiled.send(Message::Compiled)));
            let pause = if gpu.is_software() { SOFTWARE_PAUSE } else { PAUSE };
            Work { planner, settings, wanted: None, view_projection: None, phase: Phase::Idle, pause, report }
                .run(&messages);
        })?;
        Ok(Self(Arc::new(Stopper(sender))))
    }

    fn send(&self, message: Message) {
        let _ = self.0.0.send(message);
    }

    pub fn show(&self, snapshot: Snapshot) {
        self.send(Message::Show(Box::new(snapshot)));
    }

    pub fn configure(&self, settings: Settings) {
        self.send(Message::Configure(settings));
    }

    /// Tells which part of the world is in the window, so that its pipelines come first.
    pub fn look(&self, view_projection: Mat4) {
        self.send(Message::Look(view_projection));
    }
}

#[derive(Clone, Copy)]
enum Phase {
    Idle,
    /// Waiting for pipelines. At this moment, whatever is ready is shown without them.
    Compiling(Instant),
    /// Running tuned programs. At this moment, the exact ones take their place.
    Tuning(Instant),
}

struct Work<F> {
    planner: Planner,
    settings: Settings,
    wanted: Option<Snapshot>,
    view_projection: Option<Mat4>,
    phase: Phase,
    pause: Duration,
    report: F,
}

impl<F: FnMut(Progress)> Work<F> {
    fn run(mut self, messages: &mpsc::Receiver<Message>) {
        loop {
            let first = match self.phase {
                Phase::Idle => messages.recv().map_err(RecvTimeoutError::from),
                Phase::Compiling(until) | Phase::Tuning(until) => {
                    messages.recv_timeout(until.saturating_duration_since(Instant::now()))
                }
            };
            let (mut newest, settings) = (None, self.settings);
            for message in first.into_iter().chain(messages.try_iter()) {
                match message {
                    Message::Show(snapshot) => newest = Some(*snapshot),
                    Message::Configure(settings) => self.settings = settings,
                    Message::Look(view_projection) => self.view_projection = Some(view_projection),
                    Message::Compiled => {}
                    Message::Stop => return,
                }
            }
            let changed = newest.is_some() || settings != self.settings;
            if let Some(snapshot) = newest {
                self.announce(&snapshot);
                self.wanted = Some(snapshot);
            }
            match self.phase {
                _ if changed => self.plan(),
                Phase::Compiling(until) if self.planner.is_ready() || Instant::now() >= until => self.plan(),
                Phase::Tuning(until) if Instant::now() >= until => {
                    self.planner.stop_tuning();
                    self.plan();
                    self.planner.forget_compiles();
                }
                _ => {}
            }
        }
    }

    fn announce(&mut self, snapshot: &Snapshot) {
        let old = |id| self.wanted.as_ref()?.programs.get(id);
        let new =
            snapshot.programs.iter().filter(|(id, program)| old(*id).is_none_or(|old| !Arc::ptr_eq(old, program)));
        let new: Vec<_> = new.map(|(id, _)| id.clone()).collect();
        if !new.is_empty() {
            (self.report)(Progress::Trying(snapshot.revision, new));
        }
    }

    fn plan(&mut self) {
        let Some(wanted) = &self.wanted else { return };
        let started = Instant::now();
        let overdue = matches!(self.phase, Phase::Compiling(until) if started >= until);
        let attempt = match self.planner.attempt(wanted, self.settings, self.view_projection, overdue) {
            Ok(attempt) => attempt,
            Err(reason) => {
                self.phase = Phase::Idle;
                return (self.report)(Progress::Failed(reason));
            }
        };
        let (whole, now) = (attempt.as_ref().is_some_and(|attempt| !attempt.pending), Instant::now());
        self.phase = match self.phase {
            _ if whole && self.planner.is_tuning() => Phase::Tuning(now + self.pause),
            _ if whole => Phase::Idle,
            Phase::Compiling(until) if !overdue => Phase::Compiling(until),
            // In a large scene, planning must not take the time that compiling needs.
            _ => Phase::Compiling(now + PATIENCE.max(10 * (now - started))),
        };
        if let Some(mut attempt) = attempt.filter(|attempt| whole || self.planner.is_news(attempt)) {
            let diagnostics = std::mem::take(&mut attempt.diagnostics);
            (self.report)(Progress::Planned { update: Box::new(self.planner.commit(attempt)), whole, diagnostics });
        }
    }
}
