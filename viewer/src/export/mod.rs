//! Frames and sound on their way to files, for `render` and for the window's recordings.
//!
//! A [`Shot`] says what to take of a scene and reads it back from a player. `synthesiser` runs the passes that make
//! sound, and [`encode_while_drawing`] keeps the GPU and an encoder busy at once.

mod shot;
pub(crate) mod synthesiser;

use std::sync::mpsc;

use reglow_media::encode::{Frame, Timeline};
pub use shot::Shot;
pub use synthesiser::sound_track;

use crate::frame::player::Player;

/// How many drawn frames may wait for the encoder.
const FRAMES_AHEAD: usize = 2;

impl Player {
    /// Sets the clock for one frame of a timeline. A scene with feedback needs its frames in order.
    pub fn set_frame(&mut self, timeline: &Timeline, frame: u32) {
        (self.clock.time, self.clock.delta, self.clock.frame) =
            (timeline.time(frame), 1.0 / timeline.fps, frame.into());
    }
}

/// Calls `draw` for each frame on this thread, and `encode` with the results on another. If `draw` fails, the frames
/// end early and its error is returned. If `encode` fails, the drawing stops.
pub fn encode_while_drawing(
    frames: u32,
    mut draw: impl FnMut(u32) -> anyhow::Result<Frame>,
    encode: impl FnOnce(&mut dyn Iterator<Item = Frame>) -> anyhow::Result<()> + Send,
) -> anyhow::Result<()> {
    std::thread::scope(|scope| {
        let (sender, drawn) = mpsc::sync_channel(FRAMES_AHEAD);
        let encoder = scope.spawn(move || encode(&mut drawn.into_iter()));
        for frame in 0..frames {
            if sender.send(draw(frame)?).is_err() {
                break;
            }
        }
        drop(sender);
        encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
