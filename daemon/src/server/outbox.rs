//! What one client has yet to be sent. Newer parts replace older ones, so a stuck client costs no more than a snapshot.

use std::collections::{BTreeMap, VecDeque};
use std::mem::discriminant;

use parking_lot::Mutex;
use reglow_protocol::net::{Change, Interest, PartId, Relayed, Update};
use reglow_protocol::{BadSetting, Blob, Bookmark};
use tokio::sync::Notify;

/// A client that lags by more than this gets the rest of a result with its update.
const MOST_EARLY_BYTES: usize = 512 << 20;

pub enum Parcel {
    Resume(Bookmark),
    /// With whether all work is done, so that blobs which nothing refers to by now never will be.
    Update(Update, bool),
    Early(Blob),
    Relayed(Relayed),
    Answer(Result<(), BadSetting>),
}

#[derive(Default)]
struct Waiting {
    bookmark: Option<Bookmark>,
    /// Without its changes.
    update: Option<(Update, bool)>,
    changes: BTreeMap<PartId, Change>,
    early: VecDeque<Blob>,
    early_bytes: usize,
    /// The newest of each kind.
    relayed: Vec<Relayed>,
    answer: Option<Result<(), BadSetting>>,
}

pub struct Outbox {
    interest: Interest,
    waiting: Mutex<Waiting>,
    filled: Notify,
}

impl Outbox {
    pub fn new(interest: Interest) -> Self {
        Self { interest, waiting: Mutex::default(), filled: Notify::new() }
    }

    pub fn put(&self, parcel: &Parcel) {
        let mut waiting = self.waiting.lock();
        match parcel {
            Parcel::Resume(bookmark) => waiting.bookmark = Some(*bookmark),
            Parcel::Answer(answer) => waiting.answer = Some(answer.clone()),
            Parcel::Update(update, _) if self.interest == Interest::Nothing => {
                waiting.update = Some((Update { revision: update.revision, ..Update::default() }, false));
            }
            Parcel::Update(update, is_last) => {
                let (older, _) = waiting.update.take().unwrap_or_default();
                let (report, knobs) = (update.report.clone().or(older.report), update.knobs.clone().or(older.knobs));
                waiting.update =
                    Some((Update { revision: update.revision, report, knobs, changes: Vec::new() }, *is_last));
                let changes = update.changes.iter().map(|change| (change.id(), change.clone()));
                waiting.changes.extend(changes.filter(|(id, _)| self.interest.covers(id)));
                if *is_last {
                    (waiting.early, waiting.early_bytes) = (VecDeque::new(), 0);
                }
            }
            Parcel::Relayed(relayed) => match (relayed, self.interest) {
                (Relayed::Pinned(..) | Relayed::Reveal(_), Interest::Reports)
                | (Relayed::Paint(_), Interest::Everything) => {
                    waiting.relayed.retain(|older| discriminant(older) != discriminant(relayed));
                    waiting.relayed.push(relayed.clone());
                }
                _ => return,
            },
            Parcel::Early(_) if self.interest != Interest::Everything || waiting.early_bytes > MOST_EARLY_BYTES => {
                return;
            }
            Parcel::Early(blob) => {
                waiting.early_bytes += blob.bytes().len();
                waiting.early.push_back(blob.clone());
            }
        }
        self.filled.notify_one();
    }

    /// An update goes before any early blob, so that a shader overtakes a large image.
    pub async fn take(&self) -> Parcel {
        loop {
            if let Some(parcel) = self.try_take() {
                return parcel;
            }
            self.filled.notified().await;
        }
    }

    fn try_take(&self) -> Option<Parcel> {
        let mut waiting = self.waiting.lock();
        if let Some(bookmark) = waiting.bookmark.take() {
            return Some(Parcel::Resume(bookmark));
        }
        if let Some((update, is_last)) = waiting.update.take() {
            let changes = std::mem::take(&mut waiting.changes).into_values().collect();
            return Some(Parcel::Update(Update { changes, ..update }, is_last));
        }
        if let Some(answer) = waiting.answer.take() {
            return Some(Parcel::Answer(answer));
        }
        if let Some(relayed) = waiting.relayed.pop() {
            return Some(Parcel::Relayed(relayed));
        }
        let blob = waiting.early.pop_front()?;
        waiting.early_bytes -= blob.bytes().len();
        Some(Parcel::Early(blob))
    }
}
