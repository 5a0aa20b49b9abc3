//! A sound laid on the scene's clock.

use std::array::from_fn;

use bytes::Bytes;
use reglow_protocol::Sound;

#[derive(Clone, Debug)]
pub struct Track {
    /// Samples a second.
    pub rate: u32,
    /// As in [`Sound::samples`].
    samples: Bytes,
    layout: Layout,
}

#[derive(Clone, Copy, Debug)]
enum Layout {
    /// It plays once, from the sample with this number.
    Once(i64),
    /// It starts at time 0, and repeats.
    Looping,
    /// It repeats before time 0 too.
    Endless,
}

impl Track {
    pub fn looping(sound: &Sound) -> Self {
        Self { rate: sound.rate, samples: sound.samples.bytes().clone(), layout: Layout::Looping }
    }

    pub(super) fn endless(sound: &Sound) -> Self {
        Self { layout: Layout::Endless, ..Self::looping(sound) }
    }

    /// Samples from −1 to 1 that play once, from the time `first / rate`.
    pub fn piece(rate: u32, first: i64, samples: impl Iterator<Item = [f32; 2]>) -> Self {
        let samples = samples.map(|pair| pair.map(|sample| ((sample * 32768.0).round() as i16).to_le_bytes()));
        Self {
            rate,
            samples: Vec::from_iter(samples).into_flattened().into_flattened().into(),
            layout: Layout::Once(first),
        }
    }

    /// The seconds after which it repeats, if it does.
    pub fn period(&self) -> Option<f64> {
        (!matches!(self.layout, Layout::Once(_))).then(|| (self.samples.len() / 4) as f64 / f64::from(self.rate))
    }

    /// Left and right. A time between two samples is read off a Catmull-Rom spline.
    pub fn at(&self, seconds: f64) -> [f32; 2] {
        let position = seconds * f64::from(self.rate);
        if (position - position.round()).abs() < 1e-3 {
            return self.sample(position.round() as i64);
        }
        let (index, t) = (position.floor() as i64, (position - position.floor()) as f32);
        let around = [-1, 0, 1, 2].map(|offset| self.sample(index.saturating_add(offset)));
        from_fn(|channel| {
            let [a, b, c, d] = around.map(|pair| pair[channel]);
            b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        })
    }

    fn sample(&self, number: i64) -> [f32; 2] {
        let samples = self.samples.as_chunks::<4>().0;
        let index = match self.layout {
            Layout::Once(first) => usize::try_from(number.saturating_sub(first)).ok(),
            Layout::Looping if number < 0 => None,
            Layout::Looping | Layout::Endless => number.checked_rem_euclid(samples.len() as i64).map(|it| it as usize),
        };
        let [a, b, c, d] = index.and_then(|index| samples.get(index)).copied().unwrap_or_default();
        [[a, b], [c, d]].map(|bytes| f32::from(i16::from_le_bytes(bytes)) / 32768.0)
    }
}

/// All the tracks together, clipped to −1…1.
pub fn mix(tracks: &[Track], seconds: f64) -> [f32; 2] {
    let sum = tracks.iter().map(|track| track.at(seconds)).fold([0.0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
    sum.map(|sample| sample.clamp(-1.0, 1.0))
}
