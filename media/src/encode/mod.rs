//! Frames to picture and video files. The caller owns the file: everything here writes to a stream.

mod animation;
mod compare;
mod frame;
mod still;
mod video;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, bail, ensure};

pub use compare::{Difference, Reference};
pub use frame::{Frame, Pixels};

use crate::sound::Track;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Jpeg,
    WebP,
    Exr,
    Gif,
    Mp4,
    WebM,
}

impl Format {
    /// A name without an extension, such as a device's, gets a PNG.
    pub fn of(path: &Path) -> anyhow::Result<Self> {
        Ok(match path.extension().map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
            None | Some("png" | "apng") => Self::Png,
            Some("jpg" | "jpeg") => Self::Jpeg,
            Some("webp") => Self::WebP,
            Some("exr") => Self::Exr,
            Some("gif") => Self::Gif,
            Some("mp4") => Self::Mp4,
            Some("webm") => Self::WebM,
            Some(_) => bail!("`{}` must end in .png, .jpg, .webp, .exr, .gif, .mp4 or .webm", path.display()),
        })
    }

    pub fn has_alpha(self) -> bool {
        !matches!(self, Self::Jpeg | Self::Mp4)
    }

    /// Whether it always takes every frame. A PNG does so on request.
    pub fn is_moving(self) -> bool {
        self == Self::Gif || self.is_video()
    }

    pub fn is_video(self) -> bool {
        matches!(self, Self::Mp4 | Self::WebM)
    }
}

/// Which moments of the scene the frames show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timeline {
    /// The time of the first frame, in seconds.
    pub start: f64,
    pub fps: f64,
    pub frames: u32,
}

impl Timeline {
    /// The nearest whole number of frames, and at least one.
    pub fn lasting(start: f64, seconds: f64, fps: f64) -> Self {
        Self { start, fps, frames: ((seconds * fps).round() as u32).max(1) }
    }

    pub fn time(&self, frame: u32) -> f64 {
        self.start + f64::from(frame) / self.fps
    }

    pub fn end(&self) -> f64 {
        self.time(self.frames)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub format: Format,
    pub alpha: bool,
    /// Whether a PNG has 16 bits a channel.
    pub is_deep: bool,
}

impl Encoding {
    pub fn opaque(format: Format) -> Self {
        Self { format, alpha: false, is_deep: false }
    }

    /// Whether eight bits a channel would lose something that the file can hold.
    pub fn needs_floats(self) -> bool {
        self.is_deep || self.format == Format::Exr
    }

    pub fn write_still(self, frame: Frame, out: &mut dyn Write) -> anyhow::Result<()> {
        match self.format {
            Format::Png => still::png(self, &frame, out),
            Format::Jpeg => still::jpeg(&frame, out),
            Format::WebP => still::webp(self, &frame, out),
            Format::Exr => still::exr(self, &frame, out),
            _ => self.write_movie(Timeline { start: 0.0, fps: 1.0, frames: 1 }, &[], &mut [frame].into_iter(), out),
        }
    }

    /// Writes the timeline's frames, and in a video the sound of the same time. It fails if `frames` ends early.
    pub fn write_movie(
        self,
        timeline: Timeline,
        sound: &[Track],
        frames: &mut dyn Iterator<Item = Frame>,
        out: &mut dyn Write,
    ) -> anyhow::Result<()> {
        let mut frames = frames.peekable();
        let size = frames.peek().context("no frame was drawn")?.size;
        let mut next = || {
            let frame = frames.next().context("the drawing stopped early")?;
            ensure!(frame.size == size, "the frames differ in size");
            Ok(frame)
        };
        let movie = Movie { encoding: self, timeline, size, next: &mut next };
        match self.format {
            Format::Png => animation::png(movie, out),
            Format::Gif => animation::gif(movie, out),
            Format::Mp4 | Format::WebM => video::write(movie, sound, out),
            Format::Jpeg | Format::WebP | Format::Exr => bail!("this format holds only one picture"),
        }
    }
}

/// What the encoders of moving pictures are given.
struct Movie<'a> {
    encoding: Encoding,
    timeline: Timeline,
    size: [u32; 2],
    /// Waits for the next frame.
    next: &'a mut dyn FnMut() -> anyhow::Result<Frame>,
}
