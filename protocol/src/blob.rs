//! Data named by its content.

use std::cell::RefCell;
use std::fmt;

use bytes::Bytes;
use rustc_hash::FxHashMap;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The first 128 bits of a BLAKE3 hash.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(pub [u8; 16]);

impl Digest {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(*blake3::hash(bytes).as_bytes().first_chunk().expect("a hash has 32 bytes"))
    }

    /// The digest of a value. The blobs inside it are not hashed again.
    pub fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(&encode(value))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// Shared bytes and their digest. It serialises as the digest alone; see [`Packed`].
#[derive(Clone)]
pub struct Blob {
    digest: Digest,
    bytes: Bytes,
}

impl Blob {
    pub fn new(bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        Self::with_digest(Digest::of_bytes(&bytes), bytes)
    }

    /// For bytes whose digest is already known.
    pub fn with_digest(digest: Digest, bytes: Bytes) -> Self {
        Self { digest, bytes }
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// The content, at any alignment.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Eq for Blob {}

impl std::hash::Hash for Blob {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Blob({} bytes, {:?})", self.bytes.len(), self.digest)
    }
}

pub type Blobs = FxHashMap<Digest, Blob>;

thread_local! {
    /// The blobs of the value being packed or unpacked. Serde has no other way to pass them to a field.
    static IN_TRANSIT: RefCell<Option<Blobs>> = const { RefCell::new(None) };
}

fn in_transit<T>(blobs: &mut Blobs, work: impl FnOnce() -> T) -> T {
    IN_TRANSIT.set(Some(std::mem::take(blobs)));
    let result = work();
    *blobs = IN_TRANSIT.take().unwrap_or_default();
    result
}

impl Serialize for Blob {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        IN_TRANSIT.with_borrow_mut(|blobs| blobs.as_mut().map(|blobs| blobs.insert(self.digest, self.clone())));
        self.digest.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Blob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let digest = Digest::deserialize(deserializer)?;
        IN_TRANSIT
            .with_borrow(|blobs| blobs.as_ref()?.get(&digest).cloned())
            .ok_or_else(|| D::Error::custom("a blob is missing"))
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("protocol types have known lengths")
}

/// A serialised value, and the blobs that it refers to.
#[derive(Clone, Debug)]
pub struct Packed {
    pub bytes: Vec<u8>,
    pub blobs: Blobs,
}

impl Packed {
    pub fn new(value: &impl Serialize) -> Self {
        let mut blobs = Blobs::default();
        let bytes = in_transit(&mut blobs, || encode(value));
        Self { bytes, blobs }
    }

    /// Reads a value back, taking its blobs from `known`, which is left as it was.
    pub fn unpack<T: DeserializeOwned>(bytes: &[u8], known: &mut Blobs) -> postcard::Result<T> {
        in_transit(known, || postcard::from_bytes(bytes))
    }
}
