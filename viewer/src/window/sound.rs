//! Plays the scene's sound aloud. A thread keeps the speaker supplied, so that sound goes on between slow frames.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reglow_media::sound::{Speaker, Track, Transport};
use reglow_protocol::{SHADER_STACK_BYTES, Snapshot};

use crate::export::synthesiser::{Synthesiser, block_at, file_tracks, piece, score};
use crate::frame::player::Player;
use crate::gpu::device::Gpu;

/// How often the thread looks where the clock has got to.
const LOOK: Duration = Duration::from_millis(20);
/// How many blocks of a shader's sound are made before they are due, and how many are kept.
const BLOCKS_AHEAD: u32 = 2;
const MOST_BLOCKS: usize = 256;

#[derive(Default)]
pub struct Sound {
    pub is_muted: bool,
    /// It is there while the scene has any sound.
    output: Option<Output>,
}

struct Output {
    speaker: Arc<Speaker>,
    snapshots: Sender<Snapshot>,
    /// The last one that was sent.
    snapshot: Snapshot,
    failure: Arc<OnceLock<String>>,
}

impl Sound {
    /// Takes on the player's scene and clock.
    pub fn follow(&mut self, player: &Player) {
        let Some(plan) = player.plan.as_ref().filter(|plan| plan.snapshot.has_sound()) else {
            self.output = None;
            return;
        };
        let is_current = |it: &Output| {
            let addresses = |snapshot: &Snapshot| Vec::from_iter(snapshot.programs.values().map(Arc::as_ptr));
            it.snapshot.revision == plan.snapshot.revision
                && it.snapshot.knobs == player.knobs
                && addresses(&it.snapshot) == addresses(&plan.snapshot)
        };
        // A thread that has failed gets another try with the next edit.
        self.output.take_if(|output| output.failure.get().is_some() && !is_current(output));
        let output = self.output.get_or_insert_with(|| Output::open(&player.gpu));
        if !is_current(output) {
            output.snapshot = Snapshot { knobs: Arc::clone(&player.knobs), ..plan.snapshot.clone() };
            _ = output.snapshots.send(output.snapshot.clone());
        }
        let speed = if self.is_muted || player.clock.paused { 0.0 } else { player.clock.speed };
        output.speaker.set_transport(Transport { time: player.clock.now(), speed });
    }

    pub fn is_present(&self) -> bool {
        self.output.is_some()
    }

    /// Muting dismisses it.
    pub fn problem(&self) -> Option<&str> {
        let output = self.output.as_ref().filter(|_| !self.is_muted);
        output.and_then(|it| it.failure.get().map(String::as_str).or(it.speaker.problem()))
    }
}

impl Output {
    fn open(gpu: &Gpu) -> Self {
        let (speaker, (snapshots, received)) = (Arc::new(Speaker::open()), mpsc::channel());
        let output = Self { speaker, snapshots, snapshot: Snapshot::default(), failure: Arc::default() };
        let (gpu, speaker, failure) = (gpu.clone(), output.speaker.clone(), output.failure.clone());
        let run =
            move || supply(&gpu, &speaker, &received).unwrap_or_else(|error| _ = failure.set(format!("{error:#}")));
        if let Err(error) = std::thread::Builder::new().name("sound".into()).stack_size(SHADER_STACK_BYTES).spawn(run) {
            _ = output.failure.set(format!("nothing is heard: {error}"));
        }
        output
    }
}

/// Gives the speaker the files' tracks, and the blocks of the shaders' sound that are due next.
fn supply(gpu: &Gpu, speaker: &Speaker, snapshots: &Receiver<Snapshot>) -> anyhow::Result<()> {
    let (mut files, mut synthesiser) = (Vec::new(), None::<Synthesiser>);
    let (mut blocks, mut pause) = (BTreeMap::<u32, Track>::new(), LOOK);
    loop {
        match snapshots.recv_timeout(pause) {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            Err(RecvTimeoutError::Timeout) => {}
            Ok(snapshot) => {
                let snapshot = snapshots.try_iter().last().unwrap_or(snapshot);
                files = file_tracks(&snapshot);
                let is_new = match (&mut synthesiser, score(&snapshot).filter(|_| speaker.problem().is_none())) {
                    (Some(synthesiser), Some(score)) => synthesiser.follow(score)?,
                    (slot, score) => {
                        *slot = score.map(|score| Synthesiser::load(gpu, score)).transpose()?;
                        true
                    }
                };
                if is_new {
                    // The speaker plays the old blocks until the first new one is made.
                    blocks.clear();
                }
            }
        }
        let now = block_at(speaker.transport().time);
        let due = now.saturating_sub(1)..=now.saturating_add(BLOCKS_AHEAD);
        let missing = (now..=*due.end()).find(|block| !blocks.contains_key(block));
        pause = if synthesiser.is_some() { LOOK } else { Duration::from_secs(3600) };
        if let Some((synthesiser, block)) = synthesiser.as_mut().zip(missing) {
            if blocks.len() == MOST_BLOCKS {
                blocks.retain(|block, _| due.contains(block));
            }
            blocks.insert(block, piece(block, synthesiser.samples(block)?));
            pause = Duration::ZERO;
        }
        speaker.set_tracks(files.iter().chain(blocks.range(due).map(|(_, track)| track)).cloned().collect());
    }
}
