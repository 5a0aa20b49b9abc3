//! Sound, moving pictures and controllers: their decoders, encoders and devices.
//!
//! - [`sound`] and [`movie`] turn files into clips for the importers, and clips into texels for the viewer.
//! - [`encode`] turns frames into picture and video files.
//! - [`control`] reads MIDI and OSC.
//!
//! Video goes through an `ffmpeg` child process, and nothing else needs one. This crate is not for still images, which
//! `reglow_assets` decodes, and it knows neither projects nor the GPU.

pub mod control;
pub mod encode;
mod ffmpeg;
pub mod movie;
pub mod sound;
mod worker;

pub use ffmpeg::has_ffmpeg;
