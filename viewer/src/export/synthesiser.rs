//! A scene's sound: its files, and the passes that draw to a sound target.
//!
//! Those passes are no part of a frame. A player of their own runs them for one block of samples at a time, so that
//! sound can be made ahead of the picture, and for any time.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, bail};
use reglow_media::encode::{Pixels, Timeline};
use reglow_media::sound::{SAMPLE_RATE, Track};
use reglow_protocol::{SOUND_TARGET_SIZE, Scene, Snapshot};

use super::shot::read_frame;
use crate::frame::player::Player;
use crate::gpu::device::Gpu;

const BLOCK_SAMPLES: u32 = SOUND_TARGET_SIZE[0] * SOUND_TARGET_SIZE[1];
const BLOCKS: Timeline = Timeline { start: 0.0, fps: SAMPLE_RATE as f64 / BLOCK_SAMPLES as f64, frames: u32::MAX };

/// Everything that is heard during a timeline.
pub fn sound_track(gpu: &Gpu, snapshot: &Snapshot, timeline: Timeline) -> anyhow::Result<Vec<Track>> {
    let mut tracks = file_tracks(snapshot);
    if let Some(score) = score(snapshot) {
        let mut synthesiser = Synthesiser::load(gpu, score)?;
        let (first, mut samples) = (block_at(timeline.start), Vec::new());
        for block in first..=block_at(timeline.end()) {
            samples.extend(synthesiser.samples(block)?);
        }
        tracks.push(piece(first, samples));
    }
    Ok(tracks)
}

pub fn file_tracks(snapshot: &Snapshot) -> Vec<Track> {
    snapshot.sounds().map(Track::looping).collect()
}

/// The block that holds a time. There is no sound before time 0.
pub fn block_at(seconds: f64) -> u32 {
    (seconds * BLOCKS.fps) as u32
}

/// The samples of some blocks, as a track that starts with the block `first`.
pub fn piece(first: u32, samples: Vec<[f32; 2]>) -> Track {
    Track::piece(SAMPLE_RATE, i64::from(first) * i64::from(BLOCK_SAMPLES), samples.into_iter())
}

/// The part of a snapshot that makes sound, as an ordinary scene. Two are equal if they sound alike.
pub fn score(snapshot: &Snapshot) -> Option<Snapshot> {
    let passes = Vec::from_iter(snapshot.scene.passes.iter().filter(|pass| snapshot.scene.makes_sound(pass)).cloned());
    let mut targets = snapshot.scene.targets.clone();
    targets.retain(|_, target| std::mem::take(&mut target.is_sound));
    let scene = Scene { passes, targets, params: snapshot.scene.params.clone(), ..Scene::default() };
    let programs = scene.effects().filter_map(|effect| snapshot.programs.get_key_value(&effect.program));
    let programs = BTreeMap::from_iter(programs.map(|(id, program)| (id.clone(), Arc::clone(program))));
    let (images, knobs) = (snapshot.images.clone(), Arc::clone(&snapshot.knobs));
    (!programs.is_empty()).then(|| Snapshot { scene: scene.into(), programs, images, knobs, ..Snapshot::default() })
}

pub struct Synthesiser {
    score: Snapshot,
    player: Player,
}

impl Synthesiser {
    pub fn load(gpu: &Gpu, score: Snapshot) -> anyhow::Result<Self> {
        let (player, refusals) = Player::load(gpu, score.clone(), [1, 1])?;
        if let Some(refusal) = refusals.iter().find(|refusal| refusal.diagnostic.is_error()) {
            bail!("the sound cannot be made: {}", refusal.diagnostic.message);
        }
        Ok(Self { score, player })
    }

    /// Takes on another score. Returns whether that sounds different.
    pub fn follow(&mut self, score: Snapshot) -> anyhow::Result<bool> {
        let has_new_values = self.score.knobs != score.knobs;
        (self.score.knobs, self.player.knobs) = (Arc::clone(&score.knobs), Arc::clone(&score.knobs));
        if self.score == score {
            return Ok(has_new_values);
        }
        *self = Self::load(&self.player.gpu, score)?;
        Ok(true)
    }

    /// Left and right, with all the sound targets added up.
    pub fn samples(&mut self, block: u32) -> anyhow::Result<Vec<[f32; 2]>> {
        self.player.set_frame(&BLOCKS, block);
        self.player.draw_alone()?;
        let mut samples = vec![[0.0; 2]; BLOCK_SAMPLES as usize];
        for canvas in self.player.plan.as_ref().context("there is no plan")?.resources.targets.values() {
            if let Pixels::Float { rgba, .. } = read_frame(&self.player.gpu, canvas.color.texture(), false)?.pixels {
                samples
                    .iter_mut()
                    .zip(rgba)
                    .for_each(|(sum, [left, right, ..])| *sum = [sum[0] + left, sum[1] + right]);
            }
        }
        Ok(samples)
    }
}
