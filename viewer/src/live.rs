//! A player that follows a daemon, with or without a window.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use reglow_debug::Paint;
use reglow_protocol::net::{self, Address, Interest, Relayed, Variable};
use reglow_protocol::{Bookmark, Diagnostic, Presented, Refusal, Request, Snapshot};

use crate::frame::pacing::Portion;
use crate::frame::player::Player;
use crate::gpu::device::Gpu;
use crate::gpu::waiter::Waiter;
use crate::plan::loader::{Loader, Progress};
use crate::plan::planner::Update;
use crate::plan::resources::{Settings, sizes_follow_params};

const RECONNECT: Duration = Duration::from_millis(100);

/// How often a moving scene tells the daemon where it has got to.
const BOOKMARK: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, PartialEq)]
pub enum Connection {
    /// No daemon has answered yet.
    Waiting,
    Connected,
    Lost,
    /// The daemon is of another release.
    Incompatible(String),
}

enum Event {
    Connection(Connection),
    Received(Box<Snapshot>, Option<Bookmark>),
    Loader(Progress),
    Paint(Option<Paint>),
    /// One of the debugger's probes has been compiled.
    Probe,
    /// The GPU finished a submission at this moment.
    Finished(Submission, Instant),
}

/// Part of a frame, or all of one, that the GPU has been given.
struct Submission {
    at: Instant,
    portion: Portion,
    /// Set if it ends the first frame of a revision, or the first with new live values.
    first: Option<FirstFrame>,
}

struct FirstFrame {
    presented: Presented,
    /// When the daemon learnt of the change.
    noticed: Option<SystemTime>,
    /// Whether all its loops ended.
    is_whole: bool,
}

/// What [`Live::receive`] has taken in.
#[derive(Default)]
pub struct News {
    /// Whether there is a new plan or a new live value, so that a frame is due.
    pub is_picture_new: bool,
    /// Whether anything has come from the daemon.
    pub is_from_daemon: bool,
    /// The revisions that a finished frame was the first to show.
    pub presented: Vec<Presented>,
    /// The camera and the clock, if they have just been noted for a viewer that may have to take over.
    pub bookmark: Option<Bookmark>,
    /// Set if an editor has asked for a painting, or with `None` for the picture again.
    pub paint: Option<Option<Paint>>,
}

/// The way to the daemon, whenever there is one.
type Link = Arc<Mutex<Option<net::Sender>>>;

pub struct Live {
    pub player: Player,
    pub connection: Connection,
    /// The daemon's newest snapshot, which the picture may not have caught up with.
    pub latest: Option<Snapshot>,
    /// Sent to each daemon as soon as it answers.
    pub introduction: Option<Request>,
    /// The camera and the clock to take up with the first plan.
    pub resume: Option<Bookmark>,
    loader: Loader,
    link: Link,
    events: mpsc::Receiver<Event>,
    waiter: Waiter<Submission>,
    /// How many submissions the GPU has yet to finish, and when it finished the last.
    in_flight: (usize, Instant),
    /// The time of the longest submission in the frame before this one, and so far in this one.
    longest_submissions: [Duration; 2],
    /// Whether a probe has been compiled that no frame has used yet.
    has_new_probe: bool,
    /// The cost of the plans since the last revision was presented.
    cost: Presented,
    /// The last revision that was planned whole, and whether the daemon waits to hear of a frame with it.
    planned: Option<(u64, bool)>,
    has_untried_knobs: bool,
    shown: Option<u64>,
    /// What the device refuses, and what else has gone wrong in this viewer.
    refused: Vec<Refusal>,
    failure: Option<Diagnostic>,
    failed_assertions: Vec<Diagnostic>,
    runaway: Option<Diagnostic>,
    bookmarked: Option<(Bookmark, Instant)>,
}

impl Live {
    /// `wake` is called, on other threads, whenever [`Self::receive`] has something to do.
    pub fn start(
        gpu: &Gpu,
        address: Address,
        settings: Settings,
        wake: impl Fn() + Clone + Send + 'static,
    ) -> std::io::Result<Self> {
        let (sender, events) = mpsc::channel();
        let (link, tell) = (Link::default(), move |event| sender.send(event).map(|()| wake()).ok());
        let loader = Loader::start(gpu, settings, {
            let (link, tell) = (link.clone(), tell.clone());
            move |progress| match progress {
                Progress::Trying(revision, programs) => {
                    let Some(daemon) = link.lock().clone() else { return };
                    daemon.send(&Request::Trying(revision, programs));
                    daemon.flush();
                }
                progress => _ = tell(Event::Loader(progress)),
            }
        })?;
        let (mut player, tell_compiled) = (Player::new(gpu), tell.clone());
        player.debugger.compile_in_background(move || _ = tell_compiled(Event::Probe));
        let (shared, feed, tell_finished) = (link.clone(), loader.clone(), tell.clone());
        std::thread::Builder::new().name("link".into()).spawn(move || follow(&address, &shared, &feed, tell))?;
        Ok(Self {
            player,
            connection: Connection::Waiting,
            latest: None,
            introduction: None,
            loader,
            link,
            events,
            waiter: Waiter::start(gpu, move |submission| {
                _ = tell_finished(Event::Finished(submission, Instant::now()))
            })?,
            in_flight: (0, Instant::now()),
            longest_submissions: [Duration::ZERO; 2],
            has_new_probe: false,
            cost: Presented::default(),
            planned: None,
            has_untried_knobs: false,
            shown: None,
            refused: Vec::new(),
            failure: None,
            failed_assertions: Vec::new(),
            runaway: None,
            resume: None,
            bookmarked: None,
        })
    }

    /// The request is dropped if there is no daemon.
    pub fn send(&self, request: &Request) {
        if let Some(daemon) = &*self.link.lock() {
            daemon.send(request);
        }
    }

    /// Waits until the daemon has every request so far.
    pub fn flush(&self) {
        let daemon = self.link.lock().clone();
        daemon.inspect(net::Sender::flush);
    }

    pub fn configure(&self, settings: Settings) {
        self.loader.configure(settings);
    }

    /// Whether the GPU has finished all that [`Self::draw`] gave it.
    pub fn is_idle(&self) -> bool {
        self.in_flight.0 == 0
    }

    /// How long the next submission may keep the GPU from anything else, as far as the last ones tell.
    pub fn longest_submission(&self) -> Duration {
        self.longest_submissions[0].max(self.longest_submissions[1])
    }

    /// Has the daemon show an error of this viewer's own, until `None`. Only the first of several in a row is shown.
    pub fn set_failure(&mut self, failure: Option<Diagnostic>) {
        if self.failure.is_some() != failure.is_some() {
            self.failure = failure;
            self.send_refusals();
        }
    }

    fn send_refusals(&self) {
        let errors = self.failure.iter().chain(&self.failed_assertions).chain(&self.runaway).cloned().map(Into::into);
        // A runaway loop is among the refusals too, once its program is banned.
        let errors = errors.filter(|error| !self.refused.contains(error));
        self.send(&Request::RefusedItems(self.refused.iter().cloned().chain(errors).collect()));
    }

    /// Takes in what has arrived.
    pub fn receive(&mut self) -> anyhow::Result<News> {
        let mut news = News::default();
        while let Ok(event) = self.events.try_recv() {
            news.is_from_daemon |= !matches!(event, Event::Finished(..) | Event::Probe);
            match event {
                Event::Connection(connection) => {
                    if let Connection::Incompatible(reason) = &connection {
                        eprintln!("error: {reason}");
                    }
                    (self.connection, self.shown, self.refused, self.failure) = (connection, None, Vec::new(), None);
                    (self.failed_assertions, self.runaway) = (Vec::new(), None);
                    self.introduction.iter().for_each(|request| self.send(request));
                }
                Event::Received(snapshot, bookmark) => {
                    let (revision, has_plan) = (snapshot.revision, self.player.plan.is_some());
                    let is_amendment = self.latest.replace(*snapshot).is_some_and(|old| old.revision == revision);
                    self.resume = self.resume.or(bookmark.filter(|_| !has_plan));
                    if is_amendment && has_plan && self.take_knobs() {
                        news.is_picture_new = true;
                        self.loader.ban(None);
                    }
                }
                Event::Loader(Progress::Planned { update, whole, diagnostics }) => {
                    self.adopt(*update, whole, diagnostics);
                    news.is_picture_new = true;
                }
                Event::Loader(Progress::Failed(reason)) => anyhow::bail!("the picture cannot be made: {reason}"),
                Event::Loader(Progress::Trying(..)) => {}
                Event::Paint(paint) => news.paint = Some(paint),
                Event::Probe => (self.has_new_probe, news.is_picture_new) = (true, true),
                Event::Finished(submission, at) => {
                    news.bookmark = self.bookmark(submission.first.is_some()).or(news.bookmark);
                    news.presented.extend(self.finished(submission, at)?);
                }
            }
        }
        Ok(news)
    }

    fn adopt(&mut self, update: Update, is_whole: bool, refused: Vec<Refusal>) {
        self.cost.pipelines_compiled += update.pipelines_compiled;
        self.cost.bytes_uploaded += update.bytes_uploaded;
        self.planned = is_whole.then_some((update.plan.snapshot.revision, true)).or(self.planned);
        let knobs = Arc::clone(&self.player.knobs);
        self.player.adopt(update);
        self.player.knobs = knobs;
        self.take_knobs();
        if let Some(Bookmark { eye, time, paused }) = self.resume.take() {
            (self.player.camera.eye, self.player.clock.time) = (eye, time);
            self.player.clock.set_paused(paused);
        }
        if std::mem::replace(&mut self.refused, refused) != self.refused {
            self.send_refusals();
        }
    }

    /// Gives the player the newest live values, and returns whether they are new to it. A value that an edit has
    /// dropped stays until that edit is planned, or the file's old value would show in between.
    fn take_knobs(&mut self) -> bool {
        let Some(latest) = self.latest.as_ref().filter(|latest| !Arc::ptr_eq(&latest.knobs, &self.player.knobs)) else {
            return false;
        };
        self.player.knobs = match self.planned.is_some_and(|(revision, _)| revision == latest.revision) {
            true => Arc::clone(&latest.knobs),
            false => {
                let both = self.player.knobs.iter().chain(&*latest.knobs);
                Arc::new(BTreeMap::from_iter(both.map(|(knob, numbers)| (knob.clone(), numbers.clone()))))
            }
        };
        (self.has_untried_knobs, self.player.watchdog.is_wary) = (true, true);
        self.player.debugger.forget_failures();
        true
    }

    /// As [`Player::draw`]. What the GPU makes of it comes as news.
    pub fn draw(&mut self, timer: Option<&wgpu::QuerySet>) {
        if !self.player.is_halfway()
            && std::mem::take(&mut self.has_untried_knobs)
            && let Some((revision, false)) = self.planned
        {
            // A value can hang a shader as well as new code can.
            self.send(&Request::Trying(revision, Vec::new()));
            self.planned = Some((revision, true));
        }
        let at = Instant::now();
        let Some(mut portion) = self.player.draw(timer) else { return };
        portion.is_cold |= portion.starts_frame && std::mem::take(&mut self.has_new_probe);
        if portion.ends_frame {
            self.follow_runaway();
        }
        let debugger = &self.player.debugger;
        if portion.ends_frame && !debugger.is_compiling() && self.failed_assertions != debugger.failed_assertions() {
            self.failed_assertions = debugger.failed_assertions().to_vec();
            self.send_refusals();
        }
        let mut submission = Submission { at, portion, first: None };
        if let Some((revision, is_due @ true)) = self.planned.as_mut().filter(|_| portion.ends_frame) {
            *is_due = false;
            let noticed = self.player.plan.as_ref().and_then(|plan| plan.snapshot.report.noticed);
            let presented = Presented { revision: *revision, ..std::mem::take(&mut self.cost) };
            submission.first = Some(FirstFrame { presented, noticed, is_whole: self.runaway.is_none() });
        }
        self.in_flight.0 += 1;
        self.waiter.wait(submission);
    }

    /// Tells the loader and the daemon of a loop that cut the last frame short, and the daemon when none does any more.
    fn follow_runaway(&mut self) {
        if let Some(runaway) = &self.player.watchdog.runaway {
            self.loader.ban(Some(runaway.clone()));
        }
        if self.runaway.as_ref() != self.player.runaway() {
            self.runaway = self.player.runaway().cloned();
            self.send_refusals();
        }
    }

    /// Tells of the revision that a finished submission was the first to show.
    fn finished(&mut self, submission: Submission, at: Instant) -> anyhow::Result<Option<Presented>> {
        self.player.gpu.health()?;
        let (time, [_, longest]) =
            (at.saturating_duration_since(submission.at.max(self.in_flight.1)), self.longest_submissions);
        self.player.pacing.note(submission.portion, time);
        match submission.portion.starts_frame {
            true => self.longest_submissions = [longest, time],
            false => self.longest_submissions[1] = longest.max(time),
        }
        self.in_flight = (self.in_flight.0 - 1, at);
        let Some(FirstFrame { mut presented, noticed, is_whole }) = submission.first else { return Ok(None) };
        if is_whole {
            self.loader.shown(presented.revision);
        }
        self.send(&Request::Survived(presented.revision));
        if self.shown.replace(presented.revision) == Some(presented.revision) {
            return Ok(None);
        }
        presented.latency_ms =
            noticed.and_then(|noticed| noticed.elapsed().ok()).unwrap_or_default().as_micros() as f64 / 1000.0;
        self.send(&Request::Presented(presented));
        Ok(Some(presented))
    }

    /// Tells the daemon and the loader of the camera and the clock, if the user has touched either or the time is old.
    fn bookmark(&mut self, anyway: bool) -> Option<Bookmark> {
        let view_projection = self.player.view_projection()?;
        let (eye, clock) = (self.player.camera.eye, &self.player.clock);
        let bookmark = Bookmark { eye, time: clock.time, paused: clock.paused };
        let is_stale = |(old, at): (Bookmark, Instant)| {
            old != bookmark && (old.eye != eye || old.paused || clock.paused || at.elapsed() > BOOKMARK)
        };
        (anyway || self.bookmarked.is_none_or(is_stale)).then(|| {
            self.send(&Request::Bookmark(bookmark));
            self.loader.look(view_projection);
            self.bookmarked = Some((bookmark, Instant::now()));
            bookmark
        })
    }
}

/// Connects, and connects again, until nobody listens to `tell`.
fn follow(
    address: &Address,
    link: &Link,
    loader: &Loader,
    tell: impl Fn(Event) -> Option<()> + Clone + Send + 'static,
) -> Option<()> {
    let mut told = false;
    loop {
        match net::connect(address, Interest::Everything) {
            Ok((sender, mut receiver)) => {
                *link.lock() = Some(sender);
                tell(Event::Connection(Connection::Connected))?;
                let (mut revision, relay) = (None, tell.clone());
                receiver.on_relayed(move |relayed| {
                    if let Relayed::Paint(variable) = relayed {
                        relay(Event::Paint(variable.map(|Variable { file, line, name }| Paint::Variable {
                            file,
                            line,
                            name,
                        })));
                    }
                });
                while let Ok(snapshot) = receiver.next_snapshot() {
                    tell(Event::Received(Box::new(snapshot.clone()), receiver.take_bookmark()))?;
                    // A live value alone is no new revision, and needs no new plan.
                    if revision.replace(snapshot.revision) != revision || sizes_follow_params(&snapshot.scene) {
                        loader.show(snapshot);
                    }
                }
                *link.lock() = None;
                tell(Event::Connection(Connection::Lost))?;
                told = false;
            }
            Err(error) if error.kind() == std::io::ErrorKind::Unsupported && !told => {
                tell(Event::Connection(Connection::Incompatible(error.to_string())))?;
                told = true;
            }
            Err(_) => {}
        }
        std::thread::sleep(RECONNECT);
    }
}
