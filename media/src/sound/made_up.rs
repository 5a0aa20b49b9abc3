//! The beat that stands in for a sound which is not at hand. In silence, a shader that is lit by music would be black.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use reglow_protocol::{Blob, Sound};

use super::{SAMPLE_RATE, Track};

const BEAT_SECONDS: f32 = 0.5;
/// The bass note of each beat of the bar, in hertz. Each makes a whole number of cycles in a beat.
const BASS: [f32; 4] = [54.0, 54.0, 66.0, 82.0];
const CHORD: [f32; 6] = [220.0, 262.0, 330.0, 440.0, 660.0, 880.0];
/// The bar has run for this long at time 0, so that a first frame shows a drum.
const HEAD_START: f32 = 0.04;

impl Track {
    /// One bar that has been repeating since before time 0.
    pub fn made_up() -> Self {
        static BAR: LazyLock<Sound> = LazyLock::new(|| {
            let (length, mut rumble) = ((BASS.len() as f32 * BEAT_SECONDS * SAMPLE_RATE as f32) as u32, 0.0);
            let samples = (0..length).map(|number| {
                rumble += 0.1 * (noise(number) - rumble);
                let level = instruments(number as f32 / SAMPLE_RATE as f32 + HEAD_START, noise(number)) + 0.3 * rumble;
                [((level * 32767.0) as i16).to_le_bytes(); 2]
            });
            Sound { rate: SAMPLE_RATE, samples: Blob::new(Vec::from_iter(samples).into_flattened().into_flattened()) }
        });
        Self::endless(&BAR)
    }
}

fn instruments(seconds: f32, noise: f32) -> f32 {
    let (beat, since) = ((seconds / BEAT_SECONDS) as usize, seconds % BEAT_SECONDS);
    let drum = (TAU * (50.0 * since - 3.0 * (-30.0 * since).exp())).sin() * (-9.0 * since).exp();
    let bass = (TAU * BASS[beat % BASS.len()] * since).sin();
    let chord = CHORD.iter().map(|hertz| (TAU * hertz * since).sin()).sum::<f32>() * (1.0 - since);
    let cymbal = noise * (-25.0 * (since % (BEAT_SECONDS / 2.0))).exp();
    0.35 * drum + 0.1 * bass + 0.03 * chord + 0.12 * cymbal
}

/// From −1 to 1, and always the same for one sample.
fn noise(number: u32) -> f32 {
    let stir = |bits: u32| (bits ^ (bits >> 15)).wrapping_mul(0x9e37_79b1);
    stir(stir(stir(number))) as i32 as f32 / i32::MAX as f32
}
