//! Tracks played aloud, in step with the scene's clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{FromSample, SizedSample};
use parking_lot::Mutex;

use super::device::{self, with_sample_type};
use super::{Track, mix};
use crate::worker::{Problem, Worker};

/// Sound that is this many seconds from the picture jumps to it. A device's own clock takes many minutes to get there.
const LARGEST_DRIFT: f64 = 0.06;
/// Sound fades in and out over this many seconds, so that a jump or a pause does not click.
const FADE: f64 = 0.004;

/// Where the scene's clock is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Transport {
    pub time: f64,
    /// The scene's seconds in one real second. At 0 nothing is heard.
    pub speed: f64,
}

/// Turns tracks into the samples of a device.
#[derive(Default)]
pub struct Mixer {
    /// The clock that the sound follows: the scene's, unless it is still fading out from an earlier one.
    heard: Transport,
    gain: f32,
}

impl Mixer {
    /// The next samples, at `rate` a second, given where the scene will be when the first of them is heard.
    pub fn samples(&mut self, tracks: &[Track], mut scene: Transport, rate: u32) -> impl Iterator<Item = [f32; 2]> {
        let step = 1.0 / f64::from(rate);
        std::iter::repeat_with(move || {
            if self.gain == 0.0 {
                self.heard = scene;
            }
            let is_in_step =
                scene.speed != 0.0 && (self.heard.time - scene.time).abs() < LARGEST_DRIFT * scene.speed.abs();
            if is_in_step {
                self.heard.speed = scene.speed;
            }
            self.gain = (self.gain + (if is_in_step { step } else { -step } / FADE) as f32).clamp(0.0, 1.0);
            let sample = mix(tracks, self.heard.time).map(|sample| sample * self.gain);
            self.heard.time += self.heard.speed * step;
            scene.time += scene.speed * step;
            sample
        })
    }
}

/// What is to be played, and when that was said.
#[derive(Clone)]
struct Order {
    tracks: Arc<[Track]>,
    transport: Transport,
    given: Instant,
}

impl Order {
    fn transport_after(&self, delay: Duration) -> Transport {
        let Transport { time, speed } = self.transport;
        Transport { time: time + (self.given.elapsed() + delay).as_secs_f64() * speed, speed }
    }
}

/// The system's default output, open until this is dropped.
pub struct Speaker {
    order: Arc<Mutex<Order>>,
    worker: Worker,
}

impl Speaker {
    pub fn open() -> Self {
        let order = Order { tracks: Arc::default(), transport: Transport::default(), given: Instant::now() };
        let order = Arc::new(Mutex::new(order));
        let shared = order.clone();
        let worker = Worker::start("speaker", move |running, problem| {
            let open = || {
                let device = cpal::default_host().default_output_device().context("the system has none")?;
                let config = device.default_output_config()?;
                let stream = with_sample_type!(config.sample_format(), stream(&device, config.into(), shared, problem));
                device::run(stream?, &running)
            };
            open().context("nothing is heard, because no sound device can be opened")
        });
        Self { order, worker }
    }

    pub fn set_tracks(&self, tracks: Arc<[Track]>) {
        self.order.lock().tracks = tracks;
    }

    /// The sound runs on from here until the next call.
    pub fn set_transport(&self, transport: Transport) {
        let mut order = self.order.lock();
        (order.transport, order.given) = (transport, Instant::now());
    }

    /// Where the scene's clock must be by now.
    pub fn transport(&self) -> Transport {
        self.order.lock().transport_after(Duration::ZERO)
    }

    pub fn problem(&self) -> Option<&str> {
        self.worker.problem()
    }
}

fn stream<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    order: Arc<Mutex<Order>>,
    problem: &Problem,
) -> Result<cpal::Stream, cpal::Error> {
    let (channels, rate, mut mixer) = (usize::from(config.channels), config.sample_rate, Mixer::default());
    let fill = move |buffer: &mut [T], info: &cpal::OutputCallbackInfo| {
        let order = order.lock().clone();
        let latency = info.timestamp().playback.saturating_duration_since(info.timestamp().callback);
        let samples = mixer.samples(&order.tracks, order.transport_after(latency), rate);
        for (frame, [left, right]) in buffer.chunks_mut(channels).zip(samples) {
            let levels = if channels == 1 { [(left + right) / 2.0, 0.0] } else { [left, right] };
            let levels = levels.into_iter().chain(std::iter::repeat(0.0));
            frame.iter_mut().zip(levels).for_each(|(sample, level)| *sample = T::from_sample(level));
        }
    };
    device.build_output_stream(config, fill, device::report(problem, "the sound device stopped"), None)
}
