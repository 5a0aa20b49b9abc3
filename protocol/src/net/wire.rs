//! The bytes on the socket.
//!
//! Each side starts with [`GREETING`]. Frames follow: a little-endian `u32` length and that many bytes of postcard.
//! A client sends one [`Hello`] and then [`Request`](crate::Request)s; the daemon sends [`Message`]s.

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{PartId, Relayed};
use crate::{BadSetting, Bookmark, Digest, MAX_ASSET_BYTES};

/// The last two bytes are the version. Raise it with any change to a type that is sent, naga's included.
pub const GREETING: [u8; 8] = *b"reglow\x00\x02";

pub fn check_greeting(greeting: [u8; 8]) -> io::Result<()> {
    let version = |greeting: [u8; 8]| u16::from_be_bytes([greeting[6], greeting[7]]);
    let problem = match greeting {
        GREETING => return Ok(()),
        _ if greeting[..6] != GREETING[..6] => "the other end of the socket is not Reglow".into(),
        _ => format!(
            "the other end speaks version {} of Reglow's protocol and this end version {}: use one release for both",
            version(greeting),
            version(GREETING)
        ),
    };
    Err(io::Error::new(io::ErrorKind::Unsupported, problem))
}

/// Which parts of the snapshots a client gets. All but the last get reports and knobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Interest {
    Reports,
    /// The scene and its programs, without images and models.
    Shaders,
    Everything,
    /// Only the revision, for a client that does nothing but send.
    Nothing,
}

impl Interest {
    pub fn covers(self, part: &PartId) -> bool {
        match self {
            Self::Nothing | Self::Reports => false,
            Self::Shaders => matches!(part, PartId::Scene | PartId::Program(_)),
            Self::Everything => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub interest: Interest,
    /// Tells `watch` which client is its own viewer.
    pub process: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Message {
    /// The next frame holds the blob's bytes.
    Blob(Digest),
    /// The next frame holds a packed [`Change`](super::Change), which waits for the next update.
    Change,
    /// The next frame holds the difference from the last scene, which waits for the next update.
    Scene,
    /// The next frame holds an [`Update`](super::Update), which completes a snapshot.
    Update,
    /// Nothing refers to these blobs any more.
    Forget(Vec<Digest>),
    Resume(Bookmark),
    Relayed(Relayed),
    /// The result of a [`Request::SetNamed`](crate::Request::SetNamed).
    Answer(Result<(), BadSetting>),
}

/// Appends a frame to `out`.
pub fn frame(value: &impl Serialize, out: &mut Vec<u8>) {
    let bytes = postcard::to_stdvec(value).expect("protocol types have known lengths");
    out.extend((bytes.len() as u32).to_le_bytes());
    out.extend(bytes);
}

pub fn frame_length(header: [u8; 4]) -> io::Result<u64> {
    let length = u32::from_le_bytes(header).into();
    match length <= MAX_ASSET_BYTES {
        true => Ok(length),
        false => Err(io::Error::new(io::ErrorKind::InvalidData, "a frame is larger than the limit of 2 GiB")),
    }
}

pub fn decode<T: DeserializeOwned>(frame: &[u8]) -> io::Result<T> {
    postcard::from_bytes(frame).map_err(damaged)
}

pub(super) fn damaged(error: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("a frame is damaged: {error}"))
}
