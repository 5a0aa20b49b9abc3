//! A movie that follows a clock. A thread decodes a few frames ahead, and is replaced when the clock jumps.
//!
//! Frames are counted on through the loops: in a movie of ten frames, frame 25 is its sixth, in its third loop.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use parking_lot::{Condvar, Mutex};
use reglow_protocol::{Movie, MovieFrames};

use super::{Frames, images, video};

const FRAMES_AHEAD: usize = 3;
/// A frame that is further ahead than this is reached by seeking, not by decoding those between.
const LONGEST_SKIP: i64 = 90;
/// The next loop's decoder starts so many frames before it is needed, because ffmpeg takes a moment.
const FRAMES_TO_START: usize = 30;

pub struct Playback {
    movie: Arc<Movie>,
    is_flipped: bool,
    /// The frame that was handed out last, and the one that was asked for last.
    shown: Option<i64>,
    wanted: i64,
    decoder: Option<Decoder>,
}

struct Decoder {
    shared: Arc<(Mutex<Queue>, Condvar)>,
    /// The earliest frame that it can still give.
    next: i64,
    has_delivered: bool,
}

#[derive(Default)]
struct Queue {
    frames: VecDeque<(i64, Vec<u8>)>,
    wanted: i64,
    failure: Option<String>,
    is_abandoned: bool,
}

impl Playback {
    /// With `is_flipped`, each frame's bottom row comes first.
    pub fn new(movie: Arc<Movie>, is_flipped: bool) -> Self {
        Self { movie, is_flipped, shown: None, wanted: 0, decoder: None }
    }

    /// The frame to show at this time, or `None` to keep the last one. Unless it `waits`, it returns at once with
    /// the nearest that is ready.
    pub fn frame(&mut self, seconds: f64, waits: bool) -> anyhow::Result<Option<Vec<u8>>> {
        self.wanted = self.movie.frame_at(seconds);
        if !self.is_behind() {
            return Ok(None);
        }
        let wanted = self.wanted;
        // A seek that is under way may finish, or dragging the time would show nothing until it stopped.
        let serves = |it: &Decoder| (0..=LONGEST_SKIP).contains(&(wanted - it.next)) || !waits && !it.has_delivered;
        let decoder = match self.decoder.take().filter(serves) {
            Some(decoder) => self.decoder.insert(decoder),
            None => self.decoder.insert(Decoder::start(self.movie.clone(), wanted, self.is_flipped)?),
        };
        let found = decoder.take(wanted.max(decoder.next), waits);
        if found.is_err() {
            self.shown = Some(wanted);
        }
        Ok(found?.map(|(number, frame)| {
            self.shown = Some(number);
            frame
        }))
    }

    /// Whether the frame that was asked for last is still to come.
    pub fn is_behind(&self) -> bool {
        self.shown != Some(self.wanted)
    }
}

impl Decoder {
    fn start(movie: Arc<Movie>, first: i64, is_flipped: bool) -> anyhow::Result<Self> {
        let shared = Arc::new((Mutex::new(Queue { wanted: first, ..Queue::default() }), Condvar::new()));
        let own = shared.clone();
        std::thread::Builder::new().name("movie".into()).spawn(move || {
            let run = std::panic::AssertUnwindSafe(|| decode(&movie, first, is_flipped, &own));
            if let Err(error) = std::panic::catch_unwind(run).unwrap_or_else(|_| Err(anyhow!("its decoder failed"))) {
                own.0.lock().failure = Some(format!("{error:#}"));
                own.1.notify_all();
            }
        })?;
        Ok(Self { shared, next: first, has_delivered: false })
    }

    /// The latest frame up to `wanted`.
    fn take(&mut self, wanted: i64, waits: bool) -> anyhow::Result<Option<(i64, Vec<u8>)>> {
        let (mut queue, changed, mut latest) = (self.shared.0.lock(), &self.shared.1, None);
        queue.wanted = wanted;
        loop {
            while let Some(frame) = queue.frames.pop_front_if(|(number, _)| *number <= wanted) {
                (self.next, self.has_delivered, latest) = (frame.0 + 1, true, Some(frame));
            }
            changed.notify_all();
            match &queue.failure {
                _ if self.next > wanted => return Ok(latest),
                Some(failure) => return Err(anyhow!("{failure}")),
                None if waits => changed.wait(&mut queue),
                None => return Ok(latest),
            }
        }
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        self.shared.0.lock().is_abandoned = true;
        self.shared.1.notify_all();
    }
}

fn open(movie: &Movie, first: usize, is_flipped: bool) -> anyhow::Result<Frames> {
    match &movie.frames {
        MovieFrames::Animation { file, .. } => images::animation_frames(file, first, movie.size, is_flipped),
        MovieFrames::Sequence { files, .. } => {
            Ok(images::sequence_frames(files[first..].to_vec(), movie.size, is_flipped))
        }
        MovieFrames::Video(video) => video::frames(video, first, movie.size, is_flipped),
    }
}

/// Fills the queue until it is abandoned.
fn decode(
    movie: &Movie,
    first: i64,
    is_flipped: bool,
    (queue, changed): &(Mutex<Queue>, Condvar),
) -> anyhow::Result<()> {
    let count = movie.frame_count();
    let index_of = |number: i64| number.rem_euclid(count as i64) as usize;
    let (mut frames, mut next_loop) = (open(movie, index_of(first), is_flipped)?, None);
    for number in first.. {
        let index = index_of(number);
        if let Some(fresh) = next_loop.take_if(|_| index == 0) {
            frames = fresh;
        }
        if next_loop.is_none() && count - index <= FRAMES_TO_START {
            next_loop = Some(open(movie, 0, is_flipped)?);
        }
        let frame = match frames.next() {
            Some(frame) => frame?,
            None => last_frame_before(movie, index, is_flipped)?,
        };
        let mut queue = queue.lock();
        while queue.frames.len() >= FRAMES_AHEAD && !queue.is_abandoned {
            match queue.frames[1].0 <= queue.wanted {
                true => drop(queue.frames.pop_front()),
                false => changed.wait(&mut queue),
            }
        }
        if queue.is_abandoned {
            break;
        }
        queue.frames.push_back((number, frame));
        changed.notify_all();
    }
    Ok(())
}

/// The picture of a video whose frames end a little before its stated length does.
fn last_frame_before(movie: &Movie, index: usize, is_flipped: bool) -> anyhow::Result<Vec<u8>> {
    let last = open(movie, index.saturating_sub(FRAMES_TO_START), is_flipped)?.take(FRAMES_TO_START).last();
    last.with_context(|| format!("it has no frame {index}"))?
}
