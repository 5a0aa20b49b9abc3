//! What `render` and `debug` share: a scene that is built once, and played for some frames without a window.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use reglow_media::encode::Timeline;
use reglow_output::Writer;
use reglow_protocol::{Numbers, Snapshot};
use reglow_viewer::{Gpu, Player, Settings};

use crate::args::{self, Paths, WrongCall};
use crate::print::{self, Printer};
use crate::view::{Size, quieten_mesa};

#[derive(clap::Args)]
pub struct Playback {
    #[command(flatten)]
    pub paths: Paths,
    /// The picture's size, in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// The time of the first frame, in seconds
    #[arg(long, value_name = "T", default_value_t = 0.0, allow_negative_numbers = true, value_parser = finite)]
    time: f64,
    /// How many frames to draw [default: 1; for a GIF or video, as many as the scene's longest sound or movie lasts]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// How long to draw for, in place of --frames
    #[arg(long, value_name = "SECONDS", conflicts_with = "frames", value_parser = positive)]
    duration: Option<f64>,
    /// Frames a second: 30, 29.97 or 30000/1001
    #[arg(long, value_name = "N", default_value_t = 60.0, value_parser = frame_rate)]
    fps: f64,
    /// Sets a parameter or uniform, as `reglow set` does
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, Numbers)>,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|time: &f64| time.is_finite()).ok_or("expected a number of seconds")
}

fn positive(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|seconds| *seconds > 0.0).ok_or("expected a number of seconds above 0")
}

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let rate = positive(frames).ok().zip(positive(seconds).ok()).map(|(frames, seconds)| frames / seconds);
    rate.filter(|rate| (0.01..=1000.0).contains(rate)).ok_or("expected from 0.01 to 1000 frames a second")
}

fn setting(text: &str) -> anyhow::Result<(String, Numbers)> {
    let (name, value) = text.rsplit_once('=').context("expected NAME=VALUE")?;
    Ok((name.trim().into(), crate::set::parse(value.trim())?))
}

impl Playback {
    pub fn size_or(&self, default: Option<[u32; 2]>) -> [u32; 2] {
        self.size.map(|size| size.0).or(default).unwrap_or(Size::FILE.0)
    }

    /// Without a length of its own, it runs to the end of the longest clip of the `video`'s scene, or for one frame.
    pub fn timeline(&self, video: Option<&Snapshot>) -> Timeline {
        let clips = video.iter().flat_map(|snapshot| snapshot.images.values()).filter_map(|image| image.clip.as_ref());
        let rest = clips.map(|clip| clip.duration() - self.time).reduce(f64::max).filter(|rest| *rest > 0.0);
        match (self.frames, self.duration.or(rest)) {
            (None, Some(seconds)) => Timeline::lasting(self.time, seconds, self.fps),
            (frames, _) => {
                if frames.is_none() && video.is_some() {
                    print::note("the file has one frame; give it a length with --duration SECONDS");
                }
                Timeline { start: self.time, fps: self.fps, frames: frames.unwrap_or(1) }
            }
        }
    }

    /// Builds the scene while the device opens. There is no stage if diagnostics stop it, which have then been printed.
    /// `also_read` is a further file that the command must not replace.
    pub fn build<'a>(&self, printer: &'a Printer, also_read: Option<&Path>) -> anyhow::Result<Option<Stage<'a>>> {
        quieten_mesa();
        let mut input = self.paths.input()?;
        input.options.size = Some(self.size_or(None));
        let gpu = std::thread::spawn(|| Gpu::open(&Gpu::instance(), None));
        let engine = args::build(input);
        let mut snapshot = engine.snapshot().clone();
        let writer = Writer::protecting(engine.sources().chain(also_read.map(Path::to_owned)));
        drop(engine);
        let gpu = gpu.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        if printer.is_failure(&snapshot.report.diagnostics) {
            printer.outcome(&snapshot);
            return Ok(None);
        }
        for (name, numbers) in &self.set {
            let knobs = snapshot.knobs_named(name, Some(numbers.len())).map_err(|error| WrongCall(error.into()))?;
            Arc::make_mut(&mut snapshot.knobs).extend(knobs.into_iter().map(|knob| (knob, numbers.clone())));
        }
        Ok(Some(Stage { gpu: gpu?, snapshot, writer, printer }))
    }

    /// A player of the whole picture, unless diagnostics stop it.
    pub fn load(&self, printer: &Printer) -> anyhow::Result<Option<Player>> {
        let stage = self.build(printer, None)?;
        stage.map_or(Ok(None), |stage| stage.first_player(Settings::new(self.size_or(None))))
    }
}

/// A built scene, and the device to play it on.
pub struct Stage<'a> {
    pub gpu: Gpu,
    pub snapshot: Snapshot,
    /// It refuses the scene's own files.
    pub writer: Writer,
    pub printer: &'a Printer,
}

impl Stage<'_> {
    /// Prints the diagnostics of the build and of the device. There is no player if they stop it.
    pub fn first_player(&self, settings: Settings) -> anyhow::Result<Option<Player>> {
        let (player, refusals) = Player::load_with(&self.gpu, self.snapshot.clone(), settings)?;
        let mut snapshot = self.snapshot.clone();
        let refusals = refusals.iter().map(|refusal| self.snapshot.scene.places.locate(refusal));
        Arc::make_mut(&mut snapshot.report).diagnostics.extend(refusals);
        let devices = player.live_inputs.devices();
        devices.for_each(|device| print::note(format_args!("only a window opens {device}, so it gives nothing here")));
        Ok((self.printer.outcome(&snapshot) == ExitCode::SUCCESS).then_some(player))
    }
}

/// A bar on standard error, if that is a terminal and there is more than one step.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(steps: u64) -> Self {
        let style = ProgressStyle::with_template("rendering {bar:40} {pos}/{len}, {eta} left");
        let bar = if steps > 1 { ProgressBar::new(steps) } else { ProgressBar::hidden() };
        Self(bar.with_style(style.expect("the template is valid")))
    }

    pub fn step(&self) {
        self.0.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
