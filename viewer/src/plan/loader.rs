//! The thread that turns the newest snapshot into plans.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use glam::Mat4;
use reglow_protocol::{ProgramId, Refusal, SHADER_STACK_BYTES, Snapshot};

use super::background::Background;
use super::bans::Runaway;
use super::planner::{Planner, Update};
use super::resources::Settings;
use crate::gpu::device::Gpu;

/// How long a slow compile may hold back the rest of a revision.
const PATIENCE: Duration = Duration::from_millis(100);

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
    Shown(u64),
    Ban(Option<Runaway>),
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
        std::thread::Builder::new().name("loader".into()).stack_size(SHADER_STACK_BYTES).spawn(move || {
            let wake = move || drop(compiled.send(Message::Compiled));
            let (planner, background) = (Planner::new(&gpu, wake.clone()), Background::new(&gpu, wake));
            Work { planner, background, settings, wanted: None, view_projection: None, patience: None, report }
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

    /// Tells that a frame of this revision has been drawn to its end. From the first such call on, edits are shown through
    /// drafts, and the time between them is put to use.
    pub fn shown(&self, revision: u64) {
        self.send(Message::Shown(revision));
    }

    /// Tells of a loop that did not end, or with `None` that the programs which had one deserve another try.
    pub fn ban(&self, runaway: Option<Runaway>) {
        self.send(Message::Ban(runaway));
    }
}

struct Work<F> {
    planner: Planner,
    background: Background,
    settings: Settings,
    wanted: Option<Snapshot>,
    view_projection: Option<Mat4>,
    /// While a plan waits for pipelines: the moment at which whatever is ready is shown without them.
    patience: Option<Instant>,
    report: F,
}

impl<F: FnMut(Progress)> Work<F> {
    fn run(mut self, messages: &mpsc::Receiver<Message>) {
        loop {
            let first = match self.patience.or_else(|| self.background.due(&self.planner.tuning)) {
                None => messages.recv().map_err(RecvTimeoutError::from),
                Some(until) => messages.recv_timeout(until.saturating_duration_since(Instant::now())),
            };
            let (mut newest, settings, mut has_new_bans) = (None, self.settings, false);
            for message in first.into_iter().chain(messages.try_iter()) {
                match message {
                    Message::Show(snapshot) => newest = Some(*snapshot),
                    Message::Configure(settings) => self.settings = settings,
                    Message::Look(view_projection) => self.view_projection = Some(view_projection),
                    Message::Shown(revision) => {
                        has_new_bans |= self.planner.shown(revision);
                        self.background.resume();
                    }
                    Message::Ban(runaway) => has_new_bans |= self.planner.bans.set(runaway),
                    Message::Compiled => {}
                    Message::Stop => return,
                }
            }
            let changed = newest.is_some() || has_new_bans || settings != self.settings;
            if let Some(snapshot) = newest {
                self.announce(&snapshot);
                self.wanted = Some(snapshot);
            }
            let is_due = match self.patience {
                _ if changed => true,
                Some(until) => self.planner.is_ready() || Instant::now() >= until,
                None => self.background.work(&mut self.planner),
            };
            if is_due {
                self.background.interrupt();
                self.plan();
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
        let overdue = self.patience.is_some_and(|until| started >= until);
        let attempt = match self.planner.attempt(wanted, self.settings, self.view_projection, overdue) {
            Ok(attempt) => attempt,
            Err(reason) => {
                self.patience = None;
                return (self.report)(Progress::Failed(reason));
            }
        };
        let (whole, now) = (attempt.as_ref().is_some_and(|attempt| !attempt.pending), Instant::now());
        self.patience = match self.patience {
            _ if whole => None,
            Some(until) if !overdue => Some(until),
            // In a large scene, planning must not take the time that compiling needs.
            _ => Some(now + PATIENCE.max(10 * (now - started))),
        };
        if let Some(mut attempt) = attempt.filter(|attempt| whole || self.planner.is_news(attempt)) {
            let diagnostics = std::mem::take(&mut attempt.diagnostics);
            (self.report)(Progress::Planned { update: Box::new(self.planner.commit(attempt)), whole, diagnostics });
        }
    }
}
