//! Moving pictures: animated images, numbered sequences, video files and the webcam.
//!
//! A movie stays compressed, and a [`Playback`] decodes it a few frames ahead, so its length costs little memory.
//! Every frame is RGBA with eight bits a channel.

mod copy;
mod images;
mod playback;
mod video;
mod webcam;

pub use copy::probe_copy;
pub use images::{animation, decode_still};
pub use playback::Playback;
pub use video::{EXTENSIONS, probe};
pub use webcam::Webcam;

/// The frames of one pass through a movie, from some frame on.
type Frames = Box<dyn Iterator<Item = anyhow::Result<Vec<u8>>>>;

fn frame_bytes([width, height]: [u32; 2]) -> usize {
    width as usize * height as usize * 4
}
