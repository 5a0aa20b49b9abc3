//! A thread that waits for the GPU, so that the render thread never has to.
//!
//! It polls. A blocking wait would hold a lock that presenting needs, and wgpu 30 can panic in a wait that times out
//! while another thread submits.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::device::Gpu;

/// The pause between two polls grows from the first of these to the second.
const FIRST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

pub struct Waiter<T> {
    queue: wgpu::Queue,
    /// Each note goes with a channel that closes when its commands are done.
    notes: mpsc::Sender<(mpsc::Receiver<()>, T)>,
}

impl<T: Send + 'static> Waiter<T> {
    /// `finished` is called on the waiter's thread, with each note in turn.
    pub fn start(gpu: &Gpu, mut finished: impl FnMut(T) + Send + 'static) -> std::io::Result<Self> {
        let (polled, (notes, waiting)) = (gpu.clone(), mpsc::channel::<(mpsc::Receiver<()>, T)>());
        std::thread::Builder::new().name("GPU waiter".into()).spawn(move || {
            for (done, note) in waiting {
                let mut pause = FIRST_PAUSE;
                while done.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) && polled.health().is_ok() {
                    let _ = polled.device.poll(wgpu::PollType::Poll);
                    pause = LONGEST_PAUSE.min(pause + pause / 4);
                }
                finished(note);
            }
        })?;
        Ok(Self { queue: gpu.queue.clone(), notes })
    }

    /// Hands back `note` once the GPU has done all that has been submitted so far.
    pub fn wait(&self, note: T) {
        let (open, done) = mpsc::channel();
        self.queue.on_submitted_work_done(move || drop(open));
        let _ = self.notes.send((done, note));
    }
}
