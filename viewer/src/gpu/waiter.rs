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
                // Adding up the pauses leaves out any time for which the process was suspended.
                let (mut pause, mut waited) = (FIRST_PAUSE, Duration::ZERO);
                while done.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) && polled.health().is_ok() {
                    let _ = polled.device.poll(wgpu::PollType::Poll);
                    waited += pause;
                    pause = LONGEST_PAUSE.min(pause + pause / 4);
                }
                polled.note_wait(waited);
                polled.lose_after_timeout();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_that_outlasts_a_silent_timeout_loses_the_device() {
        let mut gpu = Gpu::open(&Gpu::instance(), None).unwrap();
        for (limit, survives) in [(Duration::MAX, true), (Duration::ZERO, false)] {
            gpu.quirks.silent_timeout = Some(limit);
            let (sender, finished) = mpsc::channel();
            let waiter = Waiter::start(&gpu, move |()| sender.send(()).unwrap()).unwrap();
            gpu.queue.submit([]);
            waiter.wait(());
            finished.recv().unwrap();
            assert_eq!(gpu.health().is_ok(), survives);
        }
        // A waiter's thread might otherwise close the device while the process exits, which a driver may not survive.
        std::mem::forget(gpu);
    }
}
