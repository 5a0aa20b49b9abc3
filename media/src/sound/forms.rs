//! What each host makes of the latest samples, one frame at a time.

use std::f32::consts::TAU;

use reglow_protocol::{SoundForm, SoundTexture};
use symphonia::core::dsp::complex::Complex;
use symphonia::core::dsp::fft::Fft;

/// Bonzomatic's integral starts again when it passes this.
pub const BONZOMATIC_WRAP: f32 = 1024.0;

/// Left and right of the sample that lies so many before the latest.
type Recent<'a> = &'a dyn Fn(usize) -> [f32; 2];

pub struct Filter {
    texture: SoundTexture,
    /// One for each texel. What the four numbers hold depends on the form.
    pub state: Vec<[f32; 4]>,
    fft: Fft,
    window: Vec<f32>,
}

impl Filter {
    pub fn new(texture: SoundTexture) -> Self {
        // Each window is a sum of cosines: Blackman's, Hann's, or none.
        let (length, [a0, a1, a2]) = match texture.form {
            SoundForm::Shadertoy => (2048, [0.42, 0.5, 0.08]),
            SoundForm::IsfSpectrum | SoundForm::IsfWave => (1024, [0.5, 0.5, 0.0]),
            SoundForm::Glslviewer => (1024, [1.0, 0.0, 0.0]),
            _ => (2048, [1.0, 0.0, 0.0]),
        };
        let angles = (0..length).map(|index| TAU * index as f32 / length as f32);
        let window = angles.map(|angle| a0 - a1 * angle.cos() + a2 * (2.0 * angle).cos()).collect();
        let [columns, rows] = texture.size();
        Self { texture, state: vec![[0.0; 4]; (columns * rows) as usize], fft: Fft::new(length), window }
    }

    /// After so many steps, nothing earlier can be seen.
    pub fn memory(&self) -> i64 {
        match self.texture.form {
            SoundForm::Shadertoy | SoundForm::BonzomaticIntegrated => 64,
            SoundForm::BonzomaticSmoothed => 128,
            SoundForm::Glslviewer => 256,
            SoundForm::Bonzomatic | SoundForm::IsfWave | SoundForm::IsfSpectrum => 0,
        }
    }

    pub fn run(&mut self, recent: Recent) {
        let samples = Vec::from_iter((0..self.window.len()).rev().map(recent));
        let mono = Vec::from_iter(samples.iter().map(|[left, right]| (left + right) / 2.0));
        match self.texture.form {
            SoundForm::Shadertoy => self.web_audio(&mono),
            SoundForm::Bonzomatic => self.bonzomatic(&mono, 0.0),
            SoundForm::BonzomaticSmoothed => self.bonzomatic(&mono, 0.9),
            SoundForm::BonzomaticIntegrated => self.bonzomatic(&mono, 0.6),
            SoundForm::IsfWave | SoundForm::IsfSpectrum => self.isf(&samples),
            SoundForm::Glslviewer => self.glslviewer(&mono),
        }
    }

    pub fn texels(&self) -> Vec<[f32; 4]> {
        let texel = |(index, &[first, second, third, _]): (usize, &[f32; 4])| match self.texture.form {
            SoundForm::Shadertoy if index < 512 => [byte((20.0 * first.log10() + 100.0) / 70.0 * 255.0), 0.0, 0.0, 1.0],
            SoundForm::Shadertoy | SoundForm::Bonzomatic | SoundForm::BonzomaticSmoothed => [first, 0.0, 0.0, 1.0],
            SoundForm::BonzomaticIntegrated => [second, 0.0, 0.0, 1.0],
            SoundForm::IsfWave | SoundForm::IsfSpectrum => [first, first, first, 1.0],
            SoundForm::Glslviewer => [first, second, third, 1.0],
        };
        self.state.iter().enumerate().map(texel).collect()
    }

    /// The lower half of the transform of the windowed samples, not yet divided by their number.
    fn magnitudes(&mut self, samples: &[f32]) -> Vec<f32> {
        let windowed = samples.iter().zip(&self.window).map(|(sample, weight)| Complex::new(sample * weight, 0.0));
        let mut bins = Vec::from_iter(windowed);
        self.fft.fft_inplace(&mut bins);
        bins[..samples.len() / 2].iter().map(|bin| bin.norm_sqr().sqrt()).collect()
    }

    /// An `AnalyserNode` with its defaults. The spectrum is smoothed here, and put into decibels with the texels.
    fn web_audio(&mut self, samples: &[f32]) {
        let magnitudes = self.magnitudes(samples);
        let (spectrum, wave) = self.state.split_at_mut(512);
        for ([smoothed, ..], magnitude) in spectrum.iter_mut().zip(magnitudes) {
            *smoothed = 0.8 * *smoothed + 0.2 * magnitude / 2048.0;
        }
        wave.iter_mut().zip(samples).for_each(|([level, ..], sample)| *level = wave_byte(*sample));
    }

    /// The state is the smoothed magnitude, then its integral.
    fn bonzomatic(&mut self, samples: &[f32], smoothing: f32) {
        let magnitudes = self.magnitudes(samples);
        for ([smoothed, integral, ..], magnitude) in self.state.iter_mut().zip(magnitudes) {
            *smoothed = smoothing * *smoothed + (1.0 - smoothing) * magnitude * 2.0 / 1024.0;
            *integral = (*integral + *smoothed) % BONZOMATIC_WRAP;
        }
    }

    /// A row for each channel. A column that stands for several values has the one that is furthest from silence.
    fn isf(&mut self, samples: &[[f32; 2]]) {
        let columns = self.texture.size()[0] as usize;
        for channel in 0..2 {
            let wave = Vec::from_iter(samples.iter().map(|pair| pair[channel]));
            let (values, silence, scale) = match self.texture.form {
                SoundForm::IsfWave => (wave[512..].to_vec(), 0.5, 0.5),
                _ => (self.magnitudes(&wave), 0.0, 4.0 / 1024.0),
            };
            for (column, [level, ..]) in self.state[channel * columns..][..columns].iter_mut().enumerate() {
                let [start, end] = [column, column + 1].map(|column| column * values.len() / columns);
                let peak = values[start..end.max(start + 1)].iter().max_by(|a, b| a.abs().total_cmp(&b.abs()));
                *level = silence + scale * peak.unwrap_or(&0.0);
            }
        }
    }

    /// Red is the root of the spectrum, which falls slowly; green is the wave; blue is its peak in the last frames.
    fn glslviewer(&mut self, samples: &[f32]) {
        let (magnitudes, wave) = (self.magnitudes(samples), &samples[samples.len() - 256..]);
        let peak = wave_byte(wave.iter().copied().fold(-1.0, f32::max));
        for column in 0..256 {
            let damping = if matches!(column, 0 | 255) { 0.2 } else { 1.0 };
            let (level, before) = (byte(magnitudes[column].sqrt() * 50.0 * damping), self.state[column][0]);
            let history = self.state.get(column + 1).map_or(peak, |newer| newer[2]);
            let level = if before > level { byte(before * 255.0 * 0.97) } else { level };
            self.state[column] = [level, wave_byte(wave[column]), history, 0.0];
        }
    }
}

/// What a shader reads from a byte that was given this value.
fn byte(value: f32) -> f32 {
    f32::from(value as u8) / 255.0
}

fn wave_byte(sample: f32) -> f32 {
    byte(128.0 * (1.0 + sample))
}
