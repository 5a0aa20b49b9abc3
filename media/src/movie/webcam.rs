//! The system's camera, through ffmpeg.

use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::TryRecvError;

use anyhow::{Context, bail};
use parking_lot::Mutex;
use reglow_protocol::WEBCAM_SIZE;

use super::video::raw_frames;
use crate::ffmpeg::{self, Process};
use crate::worker::Worker;

/// It films until it is dropped, and keeps only the latest frame.
pub struct Webcam {
    latest: Arc<Mutex<Option<Vec<u8>>>>,
    worker: Worker,
}

impl Webcam {
    /// Opens the camera that `REGLOW_WEBCAM` names, or else the first.
    pub fn open() -> Self {
        let latest = Arc::new(Mutex::new(None));
        let shared = latest.clone();
        let worker = Worker::start("webcam", move |running, _| {
            let film = || {
                let [width, height] = WEBCAM_SIZE;
                let fill = format!("scale={width}:{height}:force_original_aspect_ratio=increase,crop={width}:{height}");
                let mut command = input(std::env::var("REGLOW_WEBCAM").ok())?;
                for frame in raw_frames(command.args(["-vf", &fill]), WEBCAM_SIZE)? {
                    if running.try_recv() == Err(TryRecvError::Disconnected) {
                        return Ok(());
                    }
                    *shared.lock() = Some(frame?);
                }
                bail!("it stopped")
            };
            film().context("the webcam gives no picture")
        });
        Self { latest, worker }
    }

    /// The frame that came since the last call, of [`WEBCAM_SIZE`] and with its top row first.
    pub fn take_frame(&self) -> Option<Vec<u8>> {
        self.latest.lock().take()
    }

    pub fn problem(&self) -> Option<&str> {
        self.worker.problem()
    }
}

fn input(name: Option<String>) -> anyhow::Result<Command> {
    let mut command = ffmpeg::command("ffmpeg");
    if cfg!(target_os = "macos") {
        command.args(["-f", "avfoundation", "-framerate", "30", "-i", name.as_deref().unwrap_or("default")]);
    } else if cfg!(windows) {
        let name = name.map_or_else(first_directshow_camera, Ok)?;
        command.args(["-f", "dshow", "-i", &format!("video={name}")]);
    } else {
        command.args(["-f", "v4l2", "-i", name.as_deref().unwrap_or("/dev/video0")]);
    }
    Ok(command)
}

/// DirectShow has no default camera. ffmpeg lists the devices as `name [description] (video)`.
fn first_directshow_camera() -> anyhow::Result<String> {
    let mut command = ffmpeg::command("ffmpeg");
    let mut process = Process::start(command.args(["-sources", "dshow"]).stdout(std::process::Stdio::piped()))?;
    let list = std::io::read_to_string(process.output())?;
    let camera =
        list.lines().filter(|line| line.contains("(video")).find_map(|line| line.split_once('[')?.1.rsplit_once(']'));
    Ok(camera.context("the system has no camera")?.0.into())
}
