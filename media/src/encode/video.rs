//! MP4 and WebM, through ffmpeg.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::Stdio;

use super::{Format, Movie, Pixels, Timeline};
use crate::ffmpeg::{self, Process};
use crate::sound::{Track, mix};

/// The conversion and the tags must agree, or players shift every colour.
const COLOURS: &str = "-vf scale=out_color_matrix=bt709:out_range=tv:flags=bilinear+accurate_rnd \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";
/// "h264" lets ffmpeg take whichever encoder of that format it was built with.
const MP4: &str = "-c:v h264 -crf 17 -preset fast -c:a aac -b:a 256k -movflags +faststart -f mp4";
const WEBM: &str = "-c:v libvpx-vp9 -crf 22 -b:v 0 -cpu-used 4 -row-mt 1 -c:a libopus -b:a 192k -f webm";

pub fn write(
    Movie { encoding, timeline, size, next }: Movie,
    sound: &[Track],
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    // ffmpeg must seek in its file, and must not be the one to replace the user's.
    let folder = tempfile::tempdir()?;
    let (video_path, sound_path) = (folder.path().join("video"), folder.path().join("sound"));
    let mut command = ffmpeg::command("ffmpeg");
    command.args(["-f", "rawvideo", "-pix_fmt", "bgra", "-video_size", &format!("{}x{}", size[0], size[1])]);
    command.args(["-framerate", &timeline.fps.to_string(), "-i", "pipe:0"]).stdin(Stdio::piped());
    if let Some(rate) = sound.iter().map(|track| track.rate).max() {
        write_sound(&sound_path, sound, rate, timeline)?;
        command.args(["-f", "f32le", "-ac", "2", "-ar", &rate.to_string(), "-i"]);
        command.arg(ffmpeg::file_argument(&sound_path));
    }
    let (codecs, pixel_format) = match encoding.format {
        Format::WebM => (WEBM, if encoding.alpha { "yuva420p" } else { "yuv420p" }),
        // H.264 cannot halve the colour of an odd number of rows or columns.
        _ => (MP4, if size.iter().any(|side| side % 2 == 1) { "yuv444p" } else { "yuv420p" }),
    };
    command.args(COLOURS.split_whitespace()).args(["-pix_fmt", pixel_format]).args(codecs.split_whitespace());
    let mut process = Process::start(command.arg(ffmpeg::file_argument(&video_path)))?;
    for _ in 0..timeline.frames {
        let frame = next()?;
        let bgra = match frame.pixels {
            Pixels::Bgra8(bgra) => bgra,
            Pixels::Float { .. } => frame.bytes(true).as_chunks().0.iter().map(|&[r, g, b, a]| [b, g, r, a]).collect(),
        };
        if let Err(error) = process.input().write_all(bgra.as_flattened()) {
            // ffmpeg's own reason says more than a broken pipe does.
            process.finish()?;
            return Err(error.into());
        }
    }
    process.finish()?;
    io::copy(&mut File::open(video_path)?, out)?;
    Ok(())
}

fn write_sound(path: &Path, tracks: &[Track], rate: u32, timeline: Timeline) -> io::Result<()> {
    let (mut file, rate) = (BufWriter::new(File::create(path)?), f64::from(rate));
    for sample in (timeline.start * rate).round() as i64..(timeline.end() * rate).round() as i64 {
        file.write_all(mix(tracks, sample as f64 / rate).map(f32::to_le_bytes).as_flattened())?;
    }
    file.flush()
}
