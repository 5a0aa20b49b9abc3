//! What the speakers and the microphone share.

use std::sync::mpsc::Receiver;

use cpal::ErrorKind;
use cpal::traits::StreamTrait;

use crate::worker::Problem;

/// Calls a function that is generic over the type of a device's samples.
macro_rules! with_sample_type {
    ($format:expr, $function:ident $arguments:tt) => {
        match $format {
            cpal::SampleFormat::F32 => Ok($function::<f32> $arguments?),
            cpal::SampleFormat::F64 => Ok($function::<f64> $arguments?),
            cpal::SampleFormat::I16 => Ok($function::<i16> $arguments?),
            cpal::SampleFormat::I24 => Ok($function::<cpal::I24> $arguments?),
            cpal::SampleFormat::I32 => Ok($function::<i32> $arguments?),
            cpal::SampleFormat::U8 => Ok($function::<u8> $arguments?),
            other => Err(anyhow::anyhow!("its samples are of the type {other}")),
        }
    };
}
pub(super) use with_sample_type;

/// The handler of a stream's errors. It passes over those after which the stream goes on.
pub fn report(problem: &Problem, what: &'static str) -> impl FnMut(cpal::Error) + Send + 'static {
    let problem = problem.clone();
    move |error| {
        if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
            _ = problem.set(format!("{what}: {error}"));
        }
    }
}

/// Runs a stream until its worker is dropped.
pub fn run(stream: cpal::Stream, running: &Receiver<()>) -> anyhow::Result<()> {
    stream.play()?;
    _ = running.recv();
    Ok(())
}
