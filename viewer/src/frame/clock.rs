//! The scene's time.

use std::time::Instant;

/// One frame of `render`, or one step of a paused clock.
pub const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// A longer gap between frames is a scene that stood still, or a machine that slept.
const LONGEST_DELTA: f64 = 1.0;

#[derive(Clone, Debug)]
pub struct Clock {
    pub time: f64,
    pub delta: f64,
    /// The number of the frame that is drawn next, or again while paused.
    pub frame: u64,
    pub speed: f64,
    pub paused: bool,
    /// A time that runs past the second of these goes on from the first.
    pub looped: Option<[f64; 2]>,
    last_tick: Option<Instant>,
}

impl Default for Clock {
    fn default() -> Self {
        Self { time: 0.0, delta: FRAME_SECONDS, frame: 0, speed: 1.0, paused: false, looped: None, last_tick: None }
    }
}

impl Clock {
    /// Catches up with real time, before a frame.
    pub fn tick(&mut self) {
        let now = Instant::now();
        if let Some(last) = self.last_tick.filter(|_| !self.paused) {
            let passed = (now - last).as_secs_f64();
            self.advance(passed * self.speed);
            self.delta = passed.min(LONGEST_DELTA) * self.speed;
        }
        self.last_tick = (!self.paused).then_some(now);
    }

    pub fn set_paused(&mut self, paused: bool) {
        (self.paused, self.last_tick) = (paused, (!paused).then(Instant::now));
    }

    pub fn step(&mut self) {
        self.advance(FRAME_SECONDS);
    }

    fn advance(&mut self, seconds: f64) {
        (self.time, self.delta, self.frame) = (self.after(seconds), seconds, self.frame + 1);
    }

    /// The time that a tick would give at this instant. Sound needs it, since it runs on while a frame is drawn.
    pub fn now(&self) -> f64 {
        self.last_tick
            .filter(|_| !self.paused)
            .map_or(self.time, |last| self.after(last.elapsed().as_secs_f64() * self.speed))
    }

    fn after(&self, seconds: f64) -> f64 {
        match (self.time + seconds, self.looped) {
            (time, Some([start, end])) if time >= end && end > start => start + (time - start) % (end - start),
            (time, _) => time,
        }
    }

    pub(crate) fn restart(&mut self) {
        *self = Self { speed: self.speed, paused: self.paused, looped: self.looped, ..Self::default() };
    }
}
