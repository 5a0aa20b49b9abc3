//! Keeps the window quick beside a slow scene.
//!
//! A GPU does one submission after another, and nothing can interrupt one. So once frames are slow, each is submitted
//! in bands of rows. The panel is drawn between two bands, and a save need not wait for the rest of the frame.

use std::ops::Range;
use std::time::Duration;

use crate::plan::planned::PassPlan;
use crate::plan::prepared::Call;

/// Frames are cut into bands once one takes longer than the first of these, until one takes less than the second.
const SLOW: Duration = Duration::from_millis(100);
const QUICK_AGAIN: Duration = Duration::from_millis(50);

/// The time that a band should take.
const BAND: Duration = Duration::from_millis(25);

/// A driver may compile a pipeline when it first draws with it. Such a frame counts only if it takes longer than this.
const SLOW_WHEN_COLD: Duration = Duration::from_secs(1);

/// How much larger than the last a band may be. Rows that cost nothing, such as a sky, may be followed by dear ones.
const MOST_GROWTH: f32 = 3.0;
const LEAST_SHARE: f32 = 1.0 / 256.0;

/// Each band runs the vertex stage again, so a pass with more vertices or draws than these is never cut.
const MOST_VERTICES: u64 = 100_000;
const MOST_DRAWS: usize = 100;

/// What one submission holds of a frame.
#[derive(Clone, Copy, Debug)]
pub struct Portion {
    /// The index of a pass and the share of its rows, or `None` for a whole frame.
    pub band: Option<(usize, f32)>,
    pub starts_frame: bool,
    pub ends_frame: bool,
    /// Whether it may be the first use of a pipeline.
    pub is_cold: bool,
}

#[derive(Default)]
pub struct Pacing {
    pub is_slow: bool,
    /// How long the GPU took over the last frame.
    pub frame_time: Option<Duration>,
    /// The time of each pass in the last frame that was drawn in bands.
    pub pass_times: Vec<Duration>,
    /// The share of its rows in the next band of each pass, and in that of a pass that has had none.
    shares: Vec<f32>,
    first_share: f32,
    /// The time of each pass so far in this frame.
    spent: Vec<Duration>,
}

impl Pacing {
    /// The rows of the band that begins at `row`, in the pass with this index.
    pub fn band(&self, index: usize, pass: &PassPlan, row: u32) -> Range<u32> {
        let share = if can_be_cut(pass) { self.shares.get(index).copied().unwrap_or(self.first_share) } else { 1.0 };
        row..pass.size[1].min(row + ((share * pass.size[1] as f32).ceil() as u32).max(1))
    }

    /// Takes note of how long the GPU took over a submission.
    pub fn note(&mut self, portion: Portion, time: Duration) {
        let fitting = BAND.div_duration_f32(time.max(Duration::from_micros(1)));
        let Some((pass, share)) = portion.band else {
            if !portion.is_cold || time > SLOW_WHEN_COLD {
                (self.frame_time, self.first_share, self.shares) =
                    (Some(time), fitting.clamp(LEAST_SHARE, 1.0), Vec::new());
                self.set_slow(self.is_slow || time > SLOW);
            }
            return;
        };
        if portion.starts_frame {
            self.spent.clear();
        }
        self.spent.resize(self.spent.len().max(pass + 1), Duration::ZERO);
        self.shares.resize(self.shares.len().max(pass + 1), self.first_share);
        if !portion.is_cold {
            self.spent[pass] += time;
            self.shares[pass] = (share * fitting).min(MOST_GROWTH * self.shares[pass]).clamp(LEAST_SHARE, 1.0);
        }
        if portion.ends_frame {
            let total = self.spent.iter().sum();
            (self.frame_time, self.pass_times) = (Some(total), self.spent.clone());
            self.set_slow(total > QUICK_AGAIN);
        }
    }

    fn set_slow(&mut self, is_slow: bool) {
        if !std::mem::replace(&mut self.is_slow, is_slow) && is_slow {
            tracing::info!(frame_time = ?self.frame_time, "fallback: frames are slow, and are drawn in bands");
        }
    }
}

fn can_be_cut(pass: &PassPlan) -> bool {
    let vertices = |kind: usize| match pass.prepared[kind].as_deref().map(|prepared| (prepared, &prepared.call)) {
        // What a vertex stage writes would be written once for each band.
        Some((prepared, _)) if prepared.writes_in_vertex_stage() => MOST_VERTICES + 1,
        // A surface that refracts may show rows of a later band.
        Some((prepared, _)) if prepared.needs.backdrop.is_some() || prepared.indirect.is_some() => MOST_VERTICES + 1,
        Some((_, Call::Draw { count, instances, .. })) => u64::from(*count) * instances.len() as u64,
        _ => 0,
    };
    pass.output.is_some()
        && (1..=MOST_DRAWS).contains(&pass.draws.len())
        && pass.draws.iter().map(|draw| vertices(draw.kind).min(MOST_VERTICES + 1)).sum::<u64>() <= MOST_VERTICES
}

#[cfg(test)]
mod tests {
    use super::*;

    fn portion(band: Option<(usize, f32)>, is_cold: bool) -> Portion {
        Portion { band, starts_frame: true, ends_frame: true, is_cold }
    }

    #[test]
    fn bands_begin_with_a_slow_frame_and_end_with_a_quick_one() {
        let (mut pacing, ms) = (Pacing::default(), Duration::from_millis);
        pacing.note(portion(None, true), ms(500));
        assert!(!pacing.is_slow, "a compile is no slow frame");
        pacing.note(portion(None, false), ms(500));
        assert!(pacing.is_slow && (pacing.first_share - 0.05).abs() < 1e-6);
        pacing.note(portion(Some((0, 0.05)), false), ms(125));
        assert!(pacing.is_slow && (pacing.shares[0] - 0.01).abs() < 1e-6);
        pacing.note(portion(Some((0, 0.01)), false), ms(1));
        assert!(!pacing.is_slow && (pacing.shares[0] - 0.03).abs() < 1e-6);
    }
}
