//! The local socket between a daemon and its clients.
//!
//! ```no_run
//! use reglow_protocol::net::{Address, Interest, connect};
//!
//! let (_requests, mut snapshots) = connect(&Address::of("my-project".as_ref()), Interest::Shaders)?;
//! while let Ok(snapshot) = snapshots.next_snapshot() {
//!     println!("revision {} has {} programs", snapshot.revision, snapshot.programs.len());
//! }
//! # Ok::<(), std::io::Error>(())
//! ```

mod address;
mod client;
mod delta;
mod encoder;
mod relay;
mod update;
mod wire;

pub use address::Address;
pub use client::{Receiver, Sender, connect, is_unattended};
pub use encoder::Encoder;
pub use relay::{Pinned, PinnedFile, PinnedValue, Relayed, Reveal, Variable};
pub use update::{Change, Part, PartId, Update};
use wire::Message;
pub use wire::{GREETING, Hello, Interest, check_greeting, decode, frame, frame_length};
