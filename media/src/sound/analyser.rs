//! A sound's texture as a function of time.
//!
//! The hosts smooth their spectra from frame to frame, at about 60 frames a second. Here each step is a sixtieth of a
//! second of the sound, whatever the frame rate, and a jump in time runs the steps that lead up to the new time. So a
//! time has one texture, however the clock got there.

use reglow_protocol::{SoundForm, SoundTexture};

use super::forms::{BONZOMATIC_WRAP, Filter};
use super::{SAMPLE_RATE, Track};

const STEPS_A_SECOND: f64 = 60.0;
/// An integral never forgets, so its state is kept once in so many steps.
const CHECKPOINT_STEPS: i64 = 300;

pub struct Analyser {
    texture: SoundTexture,
    filter: Filter,
    /// The last step that `filter` has run.
    step: Option<i64>,
    checkpoints: Vec<Vec<[f32; 4]>>,
    /// What one whole loop of the track adds to an integral.
    loop_total: Option<Vec<[f32; 4]>>,
}

impl Analyser {
    pub fn new(texture: SoundTexture) -> Self {
        Self { texture, filter: Filter::new(texture), step: None, checkpoints: Vec::new(), loop_total: None }
    }

    /// The texels, row by row from row 0, for the sound that ends at this time. Give each track its own analyser.
    pub fn texels(&mut self, track: &Track, seconds: f64) -> Vec<[f32; 4]> {
        let Some(period) = track.period().filter(|_| self.texture.form == SoundForm::BonzomaticIntegrated) else {
            self.approach(track, step_at(seconds));
            return self.filter.texels();
        };
        let loops = (seconds.max(0.0) / period).floor();
        if loops > 0.0 && self.loop_total.is_none() {
            self.loop_total = Some(self.integrate(track, step_at(period)));
        }
        let mut texels = self.integrate(track, step_at(seconds.max(0.0).rem_euclid(period)));
        for (texel, total) in texels.iter_mut().zip(self.loop_total.iter().flatten()) {
            texel[0] = ((f64::from(texel[0]) + loops * f64::from(total[0])) % f64::from(BONZOMATIC_WRAP)) as f32;
        }
        texels
    }

    fn approach(&mut self, track: &Track, step: i64) {
        let earliest = step - self.filter.memory();
        if self.step.is_some_and(|last| last > step || last < earliest && track.period().is_some()) {
            (self.filter, self.step) = (Filter::new(self.texture), None);
        }
        for step in self.step.map_or(earliest, |last| earliest.max(last + 1))..=step {
            self.run(track, step);
        }
    }

    fn integrate(&mut self, track: &Track, step: i64) -> Vec<[f32; 4]> {
        let nearest = ((step / CHECKPOINT_STEPS) as usize).min(self.checkpoints.len());
        if self.step.is_none_or(|last| last > step || last < nearest as i64 * CHECKPOINT_STEPS) {
            self.filter.state = match nearest.checked_sub(1) {
                Some(index) => self.checkpoints[index].clone(),
                None => Filter::new(self.texture).state,
            };
            self.step = Some(nearest as i64 * CHECKPOINT_STEPS);
        }
        for step in self.step.unwrap_or(0) + 1..=step {
            self.run(track, step);
            if step == (self.checkpoints.len() as i64 + 1) * CHECKPOINT_STEPS {
                self.checkpoints.push(self.filter.state.clone());
            }
        }
        self.filter.texels()
    }

    fn run(&mut self, track: &Track, step: i64) {
        let end = step as f64 / STEPS_A_SECOND;
        self.filter.run(&|age| track.at(end - (age + 1) as f64 / f64::from(SAMPLE_RATE)));
        self.step = Some(step);
    }
}

/// A frame's time is seldom an exact multiple of its length, hence the allowance.
fn step_at(seconds: f64) -> i64 {
    (seconds * STEPS_A_SECOND + 1e-3).floor().clamp(-1e15, 1e15) as i64
}
