//! Sound: files and the microphone in, spectra for shaders and the speakers out.

mod analyser;
mod decode;
mod device;
mod forms;
mod made_up;
mod microphone;
mod speaker;
mod track;

pub use analyser::Analyser;
pub use decode::{EXTENSIONS, decode};
pub use microphone::Microphone;
pub use speaker::{Mixer, Speaker, Transport};
pub use track::{Track, mix};

/// Samples a second in every spectrum and in the sound that shaders make.
pub const SAMPLE_RATE: u32 = 44_100;
