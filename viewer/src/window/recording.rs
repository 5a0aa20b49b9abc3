//! Records a range of time to a file. A player of its own draws it at a steady rate, however slow the scene is.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::thread::JoinHandle;

use anyhow::{Context, ensure};
use reglow_media::encode::{Encoding, Format, Timeline};
use reglow_output::Writer;
use reglow_protocol::{SHADER_STACK_BYTES, Snapshot};

use super::file_name::fresh_names;
use super::waker::Waker;
use crate::export::{Shot, encode_while_drawing, sound_track};
use crate::frame::clock::FRAME_SECONDS;
use crate::frame::player::Player;

/// It is given up when this is dropped.
pub struct Recording {
    thread: Option<JoinHandle<anyhow::Result<String>>>,
    state: Arc<State>,
    frames: u32,
}

#[derive(Default)]
struct State {
    drawn: AtomicU32,
    is_over: AtomicBool,
}

impl Recording {
    /// Records with the player's camera and live values, into a new file in the current folder.
    pub fn start(player: &Player, [start, end]: [f64; 2], waker: Waker) -> anyhow::Result<Self> {
        let plan = player.plan.as_ref().context("there is nothing to record yet")?;
        let snapshot = Snapshot { knobs: Arc::clone(&player.knobs), ..plan.snapshot.clone() };
        // Most players cannot show a video with an odd number of rows or columns.
        let size = plan.settings.size.map(|side| (side & !1).max(2));
        let (gpu, eye, hidden) = (player.gpu.clone(), player.camera.eye, player.hidden.clone());
        let (timeline, state) = (Timeline::lasting(start, end - start, 1.0 / FRAME_SECONDS), Arc::<State>::default());
        let (shared, wake_at_end) = (state.clone(), waker.clone());
        let record = move |state: &State| {
            let (format, extension, remark) = match reglow_media::has_ffmpeg() {
                true => (Format::Mp4, "mp4", ""),
                false => (Format::Png, "png", ", an animated PNG: video needs ffmpeg"),
            };
            let shot = Shot { size, supersample: 1, target: None, encoding: Encoding::opaque(format) };
            let (settings, sound) =
                (shot.settings(&gpu, &snapshot.scene, false)?, sound_track(&gpu, &snapshot, timeline)?);
            let (mut player, _) = Player::load_with(&gpu, snapshot, settings[0])?;
            (player.camera.eye, player.hidden) = (eye, hidden);
            let draw = |frame| {
                ensure!(!state.is_over.load(Ordering::Relaxed), "it was stopped");
                player.set_frame(&timeline, frame);
                player.draw_alone()?;
                state.drawn.store(frame, Ordering::Relaxed);
                waker.wake();
                shot.read(&player)
            };
            let name = fresh_names(extension).find(|name| Path::new(name).symlink_metadata().is_err());
            let name = name.context("every name is taken")?;
            encode_while_drawing(timeline.frames, draw, |frames| {
                Writer::default().write(name.as_ref(), |file| shot.encoding.write_movie(timeline, &sound, frames, file))
            })?;
            Ok(format!("Saved {name}{remark}"))
        };
        let thread =
            std::thread::Builder::new().name("recording".into()).stack_size(SHADER_STACK_BYTES).spawn(move || {
                let result = record(&shared);
                shared.is_over.store(true, Ordering::Release);
                wake_at_end.wake();
                result
            })?;
        Ok(Self { thread: Some(thread), state, frames: timeline.frames })
    }

    pub fn percent(&self) -> u64 {
        u64::from(self.state.drawn.load(Ordering::Relaxed)) * 100 / u64::from(self.frames)
    }

    /// What to tell the user, once it has ended.
    pub fn outcome(&mut self) -> Option<String> {
        let thread = self.thread.take_if(|it| self.state.is_over.load(Ordering::Acquire) || it.is_finished())?;
        let result = thread.join().unwrap_or_else(|_| Err(anyhow::anyhow!("its thread failed")));
        Some(result.unwrap_or_else(|error| format!("The recording failed: {error:#}")))
    }
}

impl Drop for Recording {
    /// Waits for the thread, which removes its temporary files.
    fn drop(&mut self) {
        self.state.is_over.store(true, Ordering::Relaxed);
        _ = self.thread.take().map(JoinHandle::join);
    }
}
