//! Sounds and movies, and the controls of MIDI devices.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Blob, Digest};

/// Every camera's picture is scaled and cropped to this, so that a plan can be made before the camera opens.
pub const WEBCAM_SIZE: [u32; 2] = [1280, 720];

/// A sound target holds one block of samples, row by row from the top.
pub const SOUND_TARGET_SIZE: [u32; 2] = [512, 64];

/// What a file holds that plays over time. It starts at the scene's time 0, and loops.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Clip {
    Sound(Sound),
    Movie(Arc<Movie>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sound {
    /// Samples a second.
    pub rate: u32,
    /// Left and right in turn, each a little-endian `i16`.
    pub samples: Blob,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Movie {
    pub size: [u32; 2],
    /// There is at least one.
    pub frames: MovieFrames,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MovieFrames {
    /// A GIF, PNG or WebP file, and the time at which each of its frames ends.
    Animation {
        file: Blob,
        ends: Vec<f64>,
    },
    /// One image file for each frame.
    Sequence {
        files: Vec<Blob>,
        fps: f64,
    },
    Video(Video),
}

/// A video is too large to be sent, so viewers read it from the disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Video {
    /// Under a daemon this is a private copy, which no later save can damage.
    #[serde(with = "crate::os_path")]
    pub path: PathBuf,
    #[serde(skip)]
    pub copy: Guard,
    /// Differs between two contents of one path.
    pub version: Digest,
    /// The constant rate at which it is played, and its number of frames at that rate.
    pub fps: f64,
    pub frames: u32,
    /// The decoder to ask ffmpeg for, if not its default.
    pub decoder: Option<String>,
    /// Whether the file names no colour matrix and is large enough for players to take that of HD television.
    pub assumes_bt709: bool,
}

/// Something that must not be dropped before its holder is, such as a temporary file. It is no part of the holder's value.
#[derive(Clone, Debug, Default)]
pub struct Guard(pub Option<Arc<dyn Any + Send + Sync>>);

impl PartialEq for Guard {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Frames a second, held in thousandths so that it can be part of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FrameRate(u32);

impl FrameRate {
    pub fn new(fps: f32) -> Self {
        Self((fps * 1e3).round() as u32)
    }

    pub fn fps(self) -> f64 {
        f64::from(self.0) / 1e3
    }
}

/// A number about a clip as it plays. Each has the name that glslViewer puts after a texture's, as in `u_tex0Time`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display, strum::EnumString)]
pub enum ClipFact {
    /// The seconds since its present loop began.
    Time,
    Duration,
    /// With the fraction of that frame which has passed.
    CurrentFrame,
    TotalFrames,
    Fps,
}

impl Clip {
    /// As of the scene's `time`. A sound's frames are its samples.
    pub fn fact(&self, fact: ClipFact, time: f64) -> f64 {
        let (duration, within) = (self.duration(), time.rem_euclid(self.duration()));
        let fps = match self {
            Self::Sound(sound) => f64::from(sound.rate),
            Self::Movie(movie) => movie.frame_count() as f64 / duration,
        };
        match fact {
            ClipFact::Time => within,
            ClipFact::Duration => duration,
            ClipFact::CurrentFrame => within * fps,
            ClipFact::TotalFrames => (duration * fps).round(),
            ClipFact::Fps => fps,
        }
    }

    pub fn sound(&self) -> Option<&Sound> {
        if let Self::Sound(sound) = self { Some(sound) } else { None }
    }

    /// The seconds of one loop.
    pub fn duration(&self) -> f64 {
        match self {
            Self::Sound(sound) => (sound.samples.bytes().len() / 4) as f64 / f64::from(sound.rate),
            Self::Movie(movie) => movie.duration(),
        }
    }
}

impl Movie {
    pub fn frame_count(&self) -> usize {
        match &self.frames {
            MovieFrames::Animation { ends, .. } => ends.len(),
            MovieFrames::Sequence { files, .. } => files.len(),
            MovieFrames::Video(video) => video.frames as usize,
        }
    }

    /// The seconds of one loop.
    pub fn duration(&self) -> f64 {
        match &self.frames {
            MovieFrames::Animation { ends, .. } => ends.last().copied().unwrap_or_default(),
            MovieFrames::Sequence { fps, .. } | MovieFrames::Video(Video { fps, .. }) => {
                self.frame_count() as f64 / fps
            }
        }
    }

    /// The frame that shows at a time, counted on through the loops.
    pub fn frame_at(&self, seconds: f64) -> i64 {
        // A time that is meant to be a frame's start may fall a rounding error short of it.
        let seconds = seconds.clamp(-1e9, 1e9) + 1e-6;
        match &self.frames {
            MovieFrames::Animation { ends, .. } => {
                let (loops, within) = (seconds.div_euclid(self.duration()), seconds.rem_euclid(self.duration()));
                loops as i64 * ends.len() as i64 + ends.partition_point(|end| *end <= within) as i64
            }
            MovieFrames::Sequence { fps, .. } | MovieFrames::Video(Video { fps, .. }) => (seconds * fps).floor() as i64,
        }
    }
}

/// The layout in which a host gives sound to shaders. docs/media.md describes each.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case")]
pub enum SoundForm {
    #[default]
    Shadertoy,
    Bonzomatic,
    BonzomaticSmoothed,
    BonzomaticIntegrated,
    IsfWave,
    IsfSpectrum,
    Glslviewer,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SoundTexture {
    pub form: SoundForm,
    /// The width of ISF's forms, if not 512.
    pub columns: Option<u32>,
}

impl SoundTexture {
    pub fn size(self) -> [u32; 2] {
        match self.form {
            SoundForm::Shadertoy => [512, 2],
            SoundForm::Bonzomatic | SoundForm::BonzomaticSmoothed | SoundForm::BonzomaticIntegrated => [1024, 1],
            SoundForm::IsfWave | SoundForm::IsfSpectrum => [self.columns.unwrap_or(512).max(1), 2],
            SoundForm::Glslviewer => [256, 1],
        }
    }
}

/// A knob, slider or key of a MIDI device, by its number from 0 to 127.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MidiControl {
    Controller(u8),
    Note(u8),
}

impl MidiControl {
    pub fn is_note(self) -> bool {
        matches!(self, Self::Note(_))
    }
}

/// A control that sets a value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MidiLink {
    pub control: MidiControl,
    /// From 1 to 16. `None` takes any.
    pub channel: Option<u8>,
    /// The values at the two ends of its travel, where they are not the value's own limits.
    pub ends: [Option<f64>; 2],
}
