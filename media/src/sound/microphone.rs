//! The system's default sound input.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Context;
use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{FromSample, SizedSample};
use parking_lot::Mutex;

use super::device::{self, with_sample_type};
use super::{SAMPLE_RATE, Track};
use crate::worker::{Problem, Worker};

/// Seconds of sound that are kept, which is enough for the steps between two slow frames.
const KEPT: f64 = 0.25;

struct Recording {
    rate: u32,
    latest: VecDeque<[f32; 2]>,
    /// How many samples came before `latest`.
    dropped: i64,
}

/// It records until it is dropped, and keeps only the last moment.
pub struct Microphone {
    recording: Arc<Mutex<Recording>>,
    worker: Worker,
}

impl Microphone {
    pub fn open() -> Self {
        let recording = Arc::new(Mutex::new(Recording { rate: SAMPLE_RATE, latest: VecDeque::new(), dropped: 0 }));
        let shared = recording.clone();
        let worker = Worker::start("microphone", move |running, problem| {
            let open = || {
                let device = cpal::default_host().default_input_device().context("the system has none")?;
                let config = device.default_input_config()?;
                let stream = with_sample_type!(config.sample_format(), stream(&device, config.into(), shared, problem));
                device::run(stream?, &running)
            };
            open().context("no microphone can be opened, so silence stands in for it")
        });
        Self { recording, worker }
    }

    /// What was last heard, and the time on that track at which it ends.
    pub fn latest(&self) -> (Track, f64) {
        let Recording { rate, latest, dropped } = &*self.recording.lock();
        let end = (*dropped + latest.len() as i64) as f64 / f64::from(*rate);
        (Track::piece(*rate, *dropped, latest.iter().copied()), end)
    }

    pub fn problem(&self) -> Option<&str> {
        self.worker.problem()
    }
}

fn stream<T: SizedSample>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    recording: Arc<Mutex<Recording>>,
    problem: &Problem,
) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let channels = usize::from(config.channels);
    recording.lock().rate = config.sample_rate;
    let record = move |buffer: &[T], _: &cpal::InputCallbackInfo| {
        let Recording { rate, latest, dropped } = &mut *recording.lock();
        latest.extend(buffer.chunks_exact(channels).map(|frame| [frame[0], frame[1 % channels]].map(T::to_sample)));
        let excess = latest.len().saturating_sub((f64::from(*rate) * KEPT) as usize);
        latest.drain(..excess);
        *dropped += excess as i64;
    };
    device.build_input_stream(config, record, device::report(problem, "the microphone stopped"), None)
}
