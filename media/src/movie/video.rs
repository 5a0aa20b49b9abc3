//! Video files, through ffmpeg.

use std::io::Read;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, ensure};
use reglow_protocol::{Digest, MAX_IMAGE_SIDE, Movie, MovieFrames, Video};
use serde_json::Value;

use super::{Frames, frame_bytes};
use crate::ffmpeg::{self, Process};

pub const EXTENSIONS: [&str; 8] = [".mp4", ".webm", ".mov", ".mkv", ".m4v", ".ogv", ".avi", ".mpg"];

const ENTRIES: &str = "stream=codec_name,width,height,avg_frame_rate,r_frame_rate,duration,nb_read_packets,color_space\
    :stream_tags:stream_side_data=rotation:format=duration";
/// What the readers of MP4, Matroska and AVI say of a file that is cut short. They go on all the same.
const SIGNS_OF_A_CUT: [&str; 3] = ["partial file", "ended prematurely", "Packet corrupt"];
/// A higher rate than this is the unit of a variable rate's timestamps.
const HIGHEST_FPS: f64 = 240.0;

/// Checks that a video is whole, and returns it with its first frame. `version` must change with the file's content.
pub fn probe(path: &Path, version: Digest) -> anyhow::Result<(Movie, Vec<u8>)> {
    let mut command = ffmpeg::command("ffprobe");
    command.args(["-select_streams", "V:0", "-count_packets", "-show_entries", ENTRIES, "-of", "json"]);
    let (mut process, mut json) =
        (Process::start(command.args(ffmpeg::video_input(path)).stdout(Stdio::piped()))?, vec![]);
    process.output().read_to_end(&mut json)?;
    let messages = process.finish()?;
    ensure!(!SIGNS_OF_A_CUT.iter().any(|sign| messages.contains(sign)), "the file ends before its video does");
    let (size, video) = describe(&serde_json::from_slice(&json)?, path, version)?;
    let first = frames(&video, 0, size, false)?.next().context("none of its frames can be decoded")??;
    Ok((Movie { size, frames: MovieFrames::Video(video) }, first))
}

fn describe(report: &Value, path: &Path, version: Digest) -> anyhow::Result<([u32; 2], Video)> {
    let stream = report["streams"].get(0).context("it has no video track")?;
    let side = |key: &str| stream[key].as_u64().filter(|side| (1..=MAX_IMAGE_SIDE.into()).contains(side));
    let (width, height) = side("width").zip(side("height")).context("its picture is empty or too large")?;
    let rotations = stream["side_data_list"].as_array().into_iter().flatten().filter_map(|it| it["rotation"].as_i64());
    let size = if rotations.sum::<i64>().rem_euclid(180) == 90 { [height, width] } else { [width, height] };

    let rate = |key: &str| {
        let (frames, seconds) = stream[key].as_str()?.split_once('/')?;
        Some(frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?).filter(|fps| *fps > 0.0 && *fps <= HIGHEST_FPS)
    };
    let fps = rate("r_frame_rate").or(rate("avg_frame_rate")).unwrap_or(60.0);
    let tag =
        |name: &str| stream["tags"].as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|it| it.1);
    let duration = [Some(&stream["duration"]), tag("duration"), Some(&report["format"]["duration"])];
    let packets = seconds_or_count(&stream["nb_read_packets"]).unwrap_or(1.0);
    let frames = duration.into_iter().flatten().find_map(seconds_or_count).map_or(packets, |seconds| seconds * fps);
    // A container's length can take in the sound's, which often runs a moment longer.
    let frames = if (frames - packets).abs() < 2.5 { packets } else { frames.round() };

    // ffmpeg's own decoders of these two drop the alpha.
    let decoder = match stream["codec_name"].as_str().filter(|_| tag("alpha_mode").is_some()) {
        Some("vp8") => Some("libvpx".into()),
        Some("vp9") => Some("libvpx-vp9".into()),
        _ => None,
    };
    let assumes_bt709 = height >= 720 && matches!(stream["color_space"].as_str(), None | Some("unknown"));
    let video = Video {
        path: path.into(),
        copy: Default::default(),
        version,
        fps,
        frames: (frames as u32).max(1),
        decoder,
        assumes_bt709,
    };
    Ok((size.map(|side| side as u32), video))
}

/// Reads "12.5" and "00:00:12.5" alike.
fn seconds_or_count(text: &Value) -> Option<f64> {
    text.as_str()?.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))
}

pub fn frames(video: &Video, first: usize, size: [u32; 2], is_flipped: bool) -> anyhow::Result<Frames> {
    let mut command = ffmpeg::command("ffmpeg");
    if first > 0 {
        // The `fps` filter drops what comes early. Unlike an accurate seek, it keeps a long frame that is still showing.
        command.args(["-noaccurate_seek", "-ss", &format!("{:.6}", first as f64 / video.fps)]);
    }
    command.args(video.decoder.iter().flat_map(|decoder| ["-c:v", decoder.as_str()]));
    let matrix = if video.assumes_bt709 { "bt709" } else { "auto" };
    let flip = if is_flipped { ",vflip" } else { "" };
    let filters =
        format!("fps={}:start_time=0{flip},scale={}:{}:in_color_matrix={matrix}", video.fps, size[0], size[1]);
    command.args(ffmpeg::video_input(&video.path)).args(["-map", "0:V:0", "-vf", &filters]);
    raw_frames(&mut command, size)
}

/// Adds the output to a command that has its input and filters, and starts it.
pub fn raw_frames(command: &mut std::process::Command, size: [u32; 2]) -> anyhow::Result<Frames> {
    command.args(["-f", "rawvideo", "-pix_fmt", "rgba", "pipe:1"]).stdout(Stdio::piped());
    let mut process = Some(Process::start(command)?);
    Ok(Box::new(std::iter::from_fn(move || match process.as_mut()?.read_frame(frame_bytes(size)).transpose() {
        None => process.take()?.finish().err().map(Err),
        frame => frame,
    })))
}
