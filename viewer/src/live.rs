//! A player that follows a daemon, with or without a window.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reglow_protocol::net::{self, Address, Interest};
use reglow_protocol::{Bookmark, Presented, Refusal, Request, Snapshot};

use crate::plan::{Loader, Progress};
use crate::{Gpu, Player, Settings};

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
}

/// The way to the daemon, whenever there is one.
type Link = Arc<Mutex<Option<net::Sender>>>;

pub struct Live {
    pub player: Player,
    pub connection: Connection,
    /// The daemon's newest word, which the picture may not have caught up with.
    pub latest: Option<Snapshot>,
    loader: Loader,
    link: Link,
    events: mpsc::Receiver<Event>,
    /// The cost of the plans since the last revision was presented.
    cost: Presented,
    /// The revision that the next frame shows whole, and the last that one did.
    due: Option<u64>,
    shown: Option<u64>,
    refused: Vec<Refusal>,
    resume: Option<Bookmark>,
    marked: Option<(Bookmark, Instant)>,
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
        let link = Link::default();
        let loader = Loader::start(gpu, settings, {
            let (sender, link, wake) = (sender.clone(), link.clone(), wake.clone());
            move |progress| match progress {
                Progress::Trying(revision, programs) => {
                    let Some(daemon) = link.lock().clone() else { return };
                    daemon.send(&Request::Trying(revision, programs));
                    daemon.flush();
                }
                progress => {
                    let _ = sender.send(Event::Loader(progress));
                    wake();
                }
            }
        })?;
        let (shared, feed) = (link.clone(), loader.clone());
        let tell = move |event| sender.send(event).map(|()| wake()).ok();
        std::thread::Builder::new().name("link".into()).spawn(move || follow(&address, &shared, &feed, tell))?;
        Ok(Self {
            player: Player::new(gpu),
            connection: Connection::Waiting,
            latest: None,
            loader,
            link,
            events,
            cost: Presented::default(),
            due: None,
            shown: None,
            refused: Vec::new(),
            resume: None,
            marked: None,
        })
    }

    /// Dropped if there is no daemon.
    pub fn send(&self, request: &Request) {
        if let Some(daemon) = &*self.link.lock() {
            daemon.send(request);
        }
    }

    pub fn configure(&self, settings: Settings) {
        self.loader.configure(settings);
    }

    /// Takes in what has arrived. True if there is a new plan, so that a frame is due.
    pub fn receive(&mut self) -> anyhow::Result<bool> {
        let mut planned = false;
        while let Ok(event) = self.events.try_recv() {
            match event {
                Event::Connection(connection) => {
                    if let Connection::Incompatible(reason) = &connection {
                        eprintln!("error: {reason}");
                    }
                    (self.connection, self.shown, self.refused) = (connection, None, Vec::new());
                }
                Event::Received(snapshot, bookmark) => {
                    self.latest = Some(*snapshot);
                    self.resume = self.resume.or(bookmark.filter(|_| self.player.plan.is_none()));
                }
                Event::Loader(Progress::Planned { update, whole, diagnostics }) => {
                    self.cost.pipelines_compiled += update.pipelines_compiled;
                    self.cost.bytes_uploaded += update.bytes_uploaded;
                    self.due = whole.then_some(update.plan.snapshot.revision).or(self.due);
                    self.player.adopt(*update);
                    if let Some(bookmark) = self.resume.take() {
                        (self.player.rig.eye, self.player.clock.time) = (bookmark.eye, bookmark.time);
                    }
                    if diagnostics != self.refused {
                        self.send(&Request::RefusedItems(diagnostics.clone()));
                        self.refused = diagnostics;
                    }
                    planned = true;
                }
                Event::Loader(Progress::Failed(reason)) => anyhow::bail!("the picture cannot be made: {reason}"),
                Event::Loader(Progress::Trying(..)) => {}
            }
        }
        Ok(planned)
    }

    /// To be called after each frame is submitted. Tells of the revision that this frame is the first to show.
    pub fn frame_done(&mut self) -> anyhow::Result<Option<Presented>> {
        self.player.gpu.health()?;
        let Some(revision) = self.due.take() else {
            self.mark(false);
            return Ok(None);
        };
        self.player.gpu.finish()?;
        let noticed = self.player.plan.as_ref().and_then(|plan| plan.snapshot.report.noticed);
        let latency = noticed.and_then(|noticed| noticed.elapsed().ok()).unwrap_or_default();
        let presented =
            Presented { revision, latency_ms: latency.as_micros() as f64 / 1000.0, ..std::mem::take(&mut self.cost) };
        self.send(&Request::Survived(revision));
        self.mark(true);
        let first = self.shown.replace(revision) != Some(revision);
        if first {
            self.send(&Request::Presented(presented));
        }
        Ok(first.then_some(presented))
    }

    /// Tells the daemon and the loader of the camera and the time, if the one has moved or the other is old.
    fn mark(&mut self, anyway: bool) {
        let Some(sight) = self.player.sight() else { return };
        let bookmark =
            Bookmark { eye: self.player.rig.eye, time: self.player.clock.time, paused: self.player.clock.paused };
        if anyway || self.marked.is_none_or(|(old, at)| old.eye != bookmark.eye || at.elapsed() > BOOKMARK) {
            self.send(&Request::Bookmark(bookmark));
            self.loader.look(sight);
            self.marked = Some((bookmark, Instant::now()));
        }
    }

    /// Waits until the daemon has every request so far.
    pub fn flush(&self) {
        let daemon = self.link.lock().clone();
        daemon.inspect(net::Sender::flush);
    }
}

/// Connects, and connects again, until nobody listens to `tell`.
fn follow(address: &Address, link: &Link, loader: &Loader, tell: impl Fn(Event) -> Option<()>) -> Option<()> {
    let mut told = false;
    loop {
        match net::connect(address, Interest::Everything) {
            Ok((sender, mut receiver)) => {
                *link.lock() = Some(sender);
                tell(Event::Connection(Connection::Connected))?;
                while let Ok(snapshot) = receiver.next_snapshot() {
                    let bookmark = receiver.take_bookmark();
                    tell(Event::Received(Box::new(snapshot.clone()), bookmark))?;
                    loader.show(snapshot);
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
