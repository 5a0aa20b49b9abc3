//! When to read a file that is changing, and whether to believe what was read.
//!
//! Nothing waits for a fixed time. A finished save is read at once; only what looks like a save in progress (a file
//! that is open, missing or empty) waits for the disk to go quiet.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use reglow_graph::{Answer, Query};
use reglow_protocol::Digest;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Disk;
use super::hints::Hint;
use super::reading::Fingerprint;
use super::route::{comparable, real_path};
use super::signal::Signal;
use super::store::Reading;
use crate::pool::Pool;

/// The files of one save or checkout come closer together than this.
const QUIET: Duration = Duration::from_millis(50);
/// Events about files that nothing reads can put off quiet for this long.
const LONGEST_NOISE: Duration = Duration::from_millis(500);
/// A file that is missing, empty or still open is taken as it is after this long. The errors of an open one wait longer.
const WRITER_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_WRITER_PAUSE: Duration = Duration::from_secs(2);
/// How often every file is looked at, in place of events and as a check on them.
const POLL: Duration = Duration::from_millis(100);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// Up to this size, a read costs less than handing it to another thread.
const SMALL_FILE: u64 = 256 << 10;
const MOST_LARGE_READS: usize = 4;

/// A query's current answer, by its digest.
pub struct Observation {
    pub query: Query,
    pub digest: Digest,
    pub noticed: SystemTime,
}

#[derive(Clone, Copy, PartialEq)]
enum Reason {
    Event,
    Editor,
    /// A sweep saw a change that no event has told of.
    Sweep,
    /// The first look found what seemed to be a save in progress.
    SecondLook,
}

struct Unsettled {
    since: Instant,
    noticed: SystemTime,
    reason: Reason,
    /// `None` while a thread reads it.
    due: Option<Instant>,
}

pub struct Tracker {
    disk: Arc<Disk>,
    unsettled: FxHashMap<Query, Unsettled>,
    being_read: FxHashSet<Query>,
    /// Files that are open for writing, and their last write.
    writers: FxHashMap<Query, Instant>,
    /// The last event about a file in use, and about any file near one.
    last_hint: Option<Instant>,
    last_event: Option<Instant>,
    next_sweep: Option<Instant>,
    is_polling: bool,
    /// Why polling began, until the user is told.
    pub polling_reason: Option<String>,
    pub observations: Vec<Observation>,
}

impl Tracker {
    pub fn new(disk: Arc<Disk>, is_live: bool, is_polling: bool) -> Self {
        Self {
            disk,
            unsettled: FxHashMap::default(),
            being_read: FxHashSet::default(),
            writers: FxHashMap::default(),
            last_hint: None,
            last_event: None,
            next_sweep: is_live.then(|| Instant::now() + if is_polling { POLL } else { HEARTBEAT }),
            is_polling,
            polling_reason: None,
            observations: Vec::new(),
        }
    }

    pub fn handle(&mut self, signal: Signal, now: Instant) {
        match signal {
            Signal::Event(event, noticed) => {
                self.last_event = Some(now);
                for (query, hint) in event.map_or_else(|_| self.disk.start_over(), |event| self.disk.hints(&event)) {
                    self.take_hint(query, hint, noticed, now);
                }
            }
            Signal::Unwatched(reason) => self.start_polling(reason, now),
            Signal::Read(query, reading) => {
                self.being_read.remove(&query);
                if self.unsettled.get(&query).is_some_and(|it| it.due.is_none()) {
                    self.judge(query, reading, now);
                }
            }
            Signal::Swept(queries, took) => {
                let (pause, share) = if self.is_polling { (POLL, 20) } else { (HEARTBEAT, 500) };
                self.next_sweep = Some(now + (took * share).clamp(pause, pause * 10));
                // Its event may be on the way.
                let due = if self.is_polling { now } else { now + WRITER_PAUSE };
                for query in queries {
                    if !self.unsettled.contains_key(&query) && self.disk.store.lock().stamps.contains_key(&query) {
                        self.disk.forget_listing(&query);
                        self.schedule(query, Reason::Sweep, SystemTime::now(), due, now);
                    }
                }
            }
            Signal::Offer(_) => {}
        }
    }

    pub fn set_overlay(&mut self, path: &Path, text: Option<String>, now: Instant) {
        let path = real_path(path);
        let mut store = self.disk.store.lock();
        match text {
            Some(text) => store.overlays.insert(comparable(&path), text.into()),
            None => store.overlays.remove(&comparable(&path)),
        };
        let queries = store.at(&path);
        drop(store);
        for query in queries {
            self.schedule(query, Reason::Editor, SystemTime::now(), now, now);
        }
    }

    /// Reads what is due.
    pub fn advance(&mut self, now: Instant, pool: &Pool) {
        self.writers.retain(|_, last| now < *last + LONGEST_WRITER_PAUSE);
        let is_due =
            |(query, it): (&Query, &Unsettled)| self.due(query, it).filter(|&due| due <= now).map(|_| query.clone());
        for query in Vec::from_iter(self.unsettled.iter().filter_map(is_due)) {
            let is_large = |it: Fingerprint| it.bytes > SMALL_FILE;
            if !query.is_about_content() || !Fingerprint::of(&self.disk.path(&query)).is_some_and(is_large) {
                let reading = self.disk.read(&query);
                self.judge(query, reading, now);
                continue;
            }
            let due = (self.being_read.len() >= MOST_LARGE_READS).then_some(now + Duration::from_millis(2));
            self.unsettled.entry(query.clone()).and_modify(|it| it.due = due);
            if due.is_none() {
                self.being_read.insert(query.clone());
                let (disk, signals) = (self.disk.clone(), self.disk.signals.clone());
                pool.spawn(move || Signal::Read(query.clone(), disk.read(&query)), move |signal| signals(signal));
            }
        }
        if self.next_sweep.take_if(|due| *due <= now).is_some() {
            let (disk, signals, is_polling) = (self.disk.clone(), self.disk.signals.clone(), self.is_polling);
            pool.spawn(move || Signal::Swept(disk.sweep(is_polling), now.elapsed()), move |signal| signals(signal));
        }
    }

    /// When [`Self::advance`] next has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        self.unsettled.iter().filter_map(|(query, it)| self.due(query, it)).chain(self.next_sweep).min()
    }

    /// When the latest file that is still changing began to.
    pub fn unsettled_since(&self) -> Option<Instant> {
        let is_changing = |query: &Query, it: &Unsettled| query.is_about_file() && it.reason != Reason::Sweep;
        self.unsettled.iter().filter(|(query, it)| is_changing(query, it)).map(|(_, it)| it.since).max()
    }

    /// From when an error is more than a save in progress, if nothing else happens. `None` while a file is changing.
    pub fn quiet_from(&self, now: Instant) -> Option<Instant> {
        let writers = self.writers.values().map(|last| *last + LONGEST_WRITER_PAUSE);
        self.unsettled_since().is_none().then(|| writers.chain(self.end_of_noise()).max().unwrap_or(now))
    }

    /// For when no job runs: lets go of `unread` queries and of large content.
    pub fn tidy(&mut self, unread: &[Query]) {
        for query in unread {
            self.disk.forget_listing(query);
            self.unsettled.remove(query);
            self.writers.remove(query);
        }
        let wanted = self.disk.store.lock().tidy(unread);
        if let (Some(wanted), Some(watches)) = (wanted, &self.disk.watches) {
            watches.lock().keep_only(&wanted);
        }
    }

    pub fn is_reading(&self) -> bool {
        !self.being_read.is_empty()
    }

    fn end_of_noise(&self) -> Option<Instant> {
        let last_hint = self.last_hint?;
        let quiet = if self.is_polling { POLL * 2 + QUIET } else { QUIET };
        Some(self.last_event.map_or(last_hint, |last| last.clamp(last_hint, last_hint + LONGEST_NOISE)) + quiet)
    }

    fn due(&self, query: &Query, unsettled: &Unsettled) -> Option<Instant> {
        let due = unsettled.due.filter(|_| !self.being_read.contains(query))?;
        let writer = self.writers.get(query).map(|last| *last + LONGEST_WRITER_PAUSE);
        let noise = self.end_of_noise().map(|end| end.min(due + LONGEST_NOISE));
        Some(if unsettled.reason == Reason::SecondLook {
            writer.into_iter().chain(noise).fold(due, Ord::max)
        } else {
            due
        })
    }

    fn take_hint(&mut self, query: Query, hint: Hint, noticed: SystemTime, now: Instant) {
        if query.is_about_file() {
            self.last_hint = Some(now);
        }
        let due = match hint {
            Hint::Touched if self.writers.contains_key(&query) && self.unsettled.contains_key(&query) => return,
            Hint::Touched => now,
            Hint::Ready => {
                self.writers.remove(&query);
                now
            }
            Hint::Writing => {
                self.writers.insert(query.clone(), now);
                now + WRITER_PAUSE
            }
        };
        self.schedule(query, Reason::Event, noticed, due, now);
    }

    fn schedule(&mut self, query: Query, reason: Reason, noticed: SystemTime, due: Instant, now: Instant) {
        let since = self.unsettled.get(&query).map_or(now, |it| it.since);
        self.unsettled.insert(query, Unsettled { since, noticed, reason, due: Some(due) });
    }

    fn judge(&mut self, query: Query, reading: Reading, now: Instant) {
        let Unsettled { reason, noticed, .. } = self.unsettled[&query];
        let mut store = self.disk.store.lock();
        let digest = reading.stamp.digest;
        let is_news = store.stamps.get(&query).is_none_or(|stamp| stamp.digest != digest);
        let was_missed =
            reason == Reason::Sweep && is_news && store.stamps.get(&query).is_some_and(|it| !it.may_recover);
        let looks_unfinished = match (&reading.answer, store.answer(&query)) {
            (Answer::File(file), _) => file.bytes.is_empty() && !reading.is_unsaved,
            (Answer::Listing(new), Some((Answer::Listing(old), _))) => {
                // A file also leaves the listing when a newer one takes its place there.
                let mut left = old.iter().filter(|entry| new.binary_search_by(|it| it.name.cmp(&entry.name)).is_err());
                left.any(|entry| !self.disk.folder.join(entry.name.as_str()).exists())
            }
            (answer, _) => matches!(answer, Answer::Failure(_)),
        };
        let is_torn = reading.is_torn;
        let is_held = is_torn || is_news && looks_unfinished && matches!(reason, Reason::Event | Reason::Sweep);
        if !is_held {
            store.accept(&query, reading);
        }
        drop(store);
        if was_missed && query.is_about_file() {
            self.last_hint = Some(now);
            if !self.is_polling {
                // The watches may have left with a folder above the project.
                for (other, hint) in self.disk.start_over() {
                    self.take_hint(other, hint, noticed, now);
                }
            }
            self.start_polling(format!("no event told of a change to {}", query.name()), now);
        }
        if is_torn {
            self.schedule(query, reason, noticed, now + QUIET, now);
        } else if is_held {
            let pause = if query.is_about_file() { WRITER_PAUSE } else { QUIET };
            self.schedule(query, Reason::SecondLook, noticed, now + pause, now);
        } else {
            self.unsettled.remove(&query);
            self.observations.push(Observation { query, digest, noticed });
        }
    }

    fn start_polling(&mut self, reason: String, now: Instant) {
        if !std::mem::replace(&mut self.is_polling, true) {
            tracing::warn!(%reason, "falling back from file events to polling");
            self.polling_reason = Some(reason);
            self.next_sweep = self.next_sweep.map(|due| due.min(now + POLL));
        }
    }
}
