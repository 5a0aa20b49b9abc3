//! What is compiled between edits: first the variants that the next edit of a number will need, then the exact ones.
//!
//! Nothing here makes the loader wait, and an edit calls off whatever has not begun.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;
use std::time::{Duration, Instant};

use super::fallback::Version;
use super::planner::Planner;
use super::priming::{Order, SecondDevice, prime};
use super::resources::Settings;
use super::tuning::{Goal, Tuning};
use crate::gpu::device::Gpu;

/// How long an edit must have been on the screen before tuned variants are prepared. Keystrokes follow each other sooner.
const BREATH: Duration = Duration::from_millis(200);

/// The pause after which the exact programs take over.
const PAUSE: Duration = Duration::from_secs(2);

/// The same where their compile holds up the window, and any edit with it. There, nothing is prepared ahead.
const LONG_PAUSE: Duration = Duration::from_secs(20);

struct Job {
    goal: Goal,
    /// It has only the variants that the job is about.
    version: Version,
    settings: Settings,
    /// Whether the second device is done with them, if it has any part in this.
    is_cached: Arc<AtomicBool>,
}

pub struct Background {
    gpu: Gpu,
    wake: Arc<dyn Fn() + Send + Sync>,
    second_device: Option<SecondDevice>,
    /// When the last plan was first on the screen, if it has been.
    quiet_since: Option<Instant>,
    job: Option<Job>,
}

impl Background {
    /// `wake` is called, on another thread, when [`Self::work`] has something to do.
    pub fn new(gpu: &Gpu, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { gpu: gpu.clone(), wake: Arc::new(wake), second_device: None, quiet_since: None, job: None }
    }

    /// Calls off the work, because a new plan is being made.
    pub fn interrupt(&mut self) {
        (self.quiet_since, self.job) = (None, None);
    }

    /// Takes note that a plan is on the screen.
    pub fn resume(&mut self) {
        self.quiet_since.get_or_insert_with(Instant::now);
    }

    /// When the next job is to begin, unless one is under way.
    pub fn due(&self, tuning: &Tuning) -> Option<Instant> {
        self.next(tuning).filter(|_| self.job.is_none()).map(|(due, _)| due)
    }

    fn next(&self, tuning: &Tuning) -> Option<(Instant, Goal)> {
        let quirks = self.gpu.quirks;
        let would_block = quirks.compiles_at_first_draw && !quirks.shares_compiles;
        let exact_after = match would_block {
            true => LONG_PAUSE,
            // A GPU's driver compiles in the background and swaps at no cost, so a slow draft need not stay.
            false if !quirks.compiles_at_first_draw && tuning.runs_a_draft() => Duration::ZERO,
            false => PAUSE,
        };
        let tunable = (!would_block && tuning.wants(Goal::Tunable)).then_some((BREATH, Goal::Tunable));
        let exact = tuning.wants(Goal::Exact).then_some((exact_after, Goal::Exact));
        let (wait, goal) = tunable.into_iter().chain(exact).min_by_key(|(wait, _)| *wait)?;
        Some((self.quiet_since? + wait, goal))
    }

    /// Does what can be done without waiting. True if the exact programs are ready, so that a new plan is due.
    pub fn work(&mut self, planner: &mut Planner) -> bool {
        if self.job.is_none() {
            self.job = self.begin(planner);
        }
        let Some(job) = self.job.as_ref().filter(|job| job.is_cached.load(Ordering::Acquire) && planner.is_ready())
        else {
            return false;
        };
        let (goal, Poll::Ready(planned)) = (job.goal, planner.plan_aside(&job.version, job.settings)) else {
            return false;
        };
        let leases = planned.map(|(plan, leases)| {
            if goal == Goal::Tunable && self.gpu.quirks.compiles_at_first_draw {
                prime(&self.gpu, &plan);
            }
            leases
        });
        planner.tuning.reach(goal, leases);
        tracing::info!(?goal, "compiled in the background");
        self.job = None;
        goal == Goal::Exact
    }

    fn begin(&mut self, planner: &mut Planner) -> Option<Job> {
        let (_, goal) = self.next(&planner.tuning).filter(|(due, _)| *due <= Instant::now())?;
        let variants = planner.tuning.variants_for(goal);
        let Some((version, settings)) = planner.last_with(variants).filter(|(it, _)| !it.variants.is_empty()) else {
            planner.tuning.reach(goal, None);
            return None;
        };
        let is_cached = Arc::new(AtomicBool::new(!self.gpu.quirks.shares_compiles));
        if self.gpu.quirks.shares_compiles {
            let (flag, wake) = (Arc::clone(&is_cached), Arc::clone(&self.wake));
            let done = Box::new(move || {
                flag.store(true, Ordering::Release);
                wake();
            });
            let order = Order { version: version.clone(), settings, done };
            self.second_device.get_or_insert_with(|| SecondDevice::start(&self.gpu)).order(order);
        }
        Some(Job { goal, version, settings, is_cached })
    }
}
