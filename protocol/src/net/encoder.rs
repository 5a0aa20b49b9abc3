//! The daemon's side of one connection. It knows which blobs and nodes the client holds, and sends each once.

use std::sync::Arc;

use bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};

use super::delta::SceneDelta;
use super::{Change, Message, Part, PartId, Relayed, Update, frame};
use crate::{BadSetting, Blob, Bookmark, Digest, Packed, Scene};

/// A blob of up to this size is copied in with its neighbours, to save a write. A larger one is never copied.
const SMALL_BLOB: usize = 32 << 10;

#[derive(Default)]
pub struct Encoder {
    /// For each blob that the client holds, how many parts refer to it.
    users: FxHashMap<Digest, usize>,
    unused: FxHashSet<Digest>,
    parts: FxHashMap<PartId, Vec<Digest>>,
    /// The last scene that was sent.
    scene: Arc<Scene>,
    chunks: Vec<Bytes>,
    tail: Vec<u8>,
}

impl Encoder {
    pub fn resume(&mut self, bookmark: Bookmark) {
        frame(&Message::Resume(bookmark), &mut self.tail);
    }

    pub fn relay(&mut self, relayed: Relayed) {
        frame(&Message::Relayed(relayed), &mut self.tail);
    }

    pub fn answer(&mut self, answer: Result<(), BadSetting>) {
        frame(&Message::Answer(answer), &mut self.tail);
    }

    /// Sends a blob ahead of the update that will refer to it.
    pub fn blob(&mut self, blob: &Blob) {
        if self.users.contains_key(&blob.digest()) {
            return;
        }
        self.users.insert(blob.digest(), 0);
        self.unused.insert(blob.digest());
        frame(&Message::Blob(blob.digest()), &mut self.tail);
        self.tail.extend((blob.bytes().len() as u32).to_le_bytes());
        match blob.bytes().len() <= SMALL_BLOB {
            true => self.tail.extend_from_slice(blob.bytes()),
            false => self.chunks.extend([std::mem::take(&mut self.tail).into(), blob.bytes().clone()]),
        }
    }

    /// With `forget`, the client then drops every blob that nothing refers to.
    pub fn update(&mut self, mut update: Update, forget: bool) {
        for change in std::mem::take(&mut update.changes) {
            let (message, packed) = match &change {
                Change::Put(Part::Scene(scene)) => {
                    let last = std::mem::replace(&mut self.scene, Arc::clone(scene));
                    (Message::Scene, Packed::new(&SceneDelta::between(&last, scene)))
                }
                _ => (Message::Change, Packed::new(&change)),
            };
            for blob in packed.blobs.values() {
                self.blob(blob);
                self.users.entry(blob.digest()).and_modify(|users| *users += 1);
                self.unused.remove(&blob.digest());
            }
            let old = match packed.blobs.is_empty() {
                true => self.parts.remove(&change.id()),
                false => self.parts.insert(change.id(), packed.blobs.into_keys().collect()),
            };
            for digest in old.into_iter().flatten() {
                if *self.users.entry(digest).and_modify(|users| *users -= 1).or_default() == 0 {
                    self.unused.insert(digest);
                }
            }
            frame(&message, &mut self.tail);
            self.tail.extend((packed.bytes.len() as u32).to_le_bytes());
            self.tail.extend(packed.bytes);
        }
        frame(&Message::Update, &mut self.tail);
        frame(&update, &mut self.tail);
        if forget && !self.unused.is_empty() {
            self.unused.iter().for_each(|digest| _ = self.users.remove(digest));
            frame(&Message::Forget(self.unused.drain().collect()), &mut self.tail);
        }
    }

    /// The bytes to write, in order.
    pub fn take(&mut self) -> Vec<Bytes> {
        self.chunks.push(std::mem::take(&mut self.tail).into());
        std::mem::take(&mut self.chunks)
    }
}
