//! Sound, video and controllers in; pictures and video out. These tests run the real ffmpeg.

#[cfg(target_os = "linux")]
mod control;
#[cfg(target_os = "linux")]
mod devices;
mod inputs;
mod outputs;

use std::f64::consts::TAU;
use std::process::Command;

use crate::harness::*;

/// A tab's type, its code, and the type and path of the input on its channel 0, if any.
type Tab<'a> = (&'a str, &'a str, Option<(&'a str, &'a str)>);

const SHOW: &str = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / iResolution.xy); }";

/// Red for a tone in bin 100 of the spectrum, and green for one in bin 300.
const BANDS: &str = "float band(int bin) { return step(0.9, texelFetch(iChannel0, ivec2(bin, 0), 0).r); }
    void mainImage(out vec4 o, vec2 p) { o = vec4(band(100), band(300), 0, 1); }";

/// Red, and from half a second on green.
const CLOCK: &str = "uniform float u_time; void main() { gl_FragColor = vec4(u_time < 0.5, u_time >= 0.5, 0.0, 0.5); }";

fn hertz(bin: u32) -> f64 {
    f64::from(bin) * 44_100.0 / 2048.0
}

/// A WAV file with one second of each bin's tone.
fn tones(bins: &[u32]) -> Vec<u8> {
    let tone = |bin| (0..44_100).map(move |at| ((TAU * hertz(bin) * f64::from(at) / 44_100.0).sin() * 16_000.0) as i16);
    let data = Vec::from_iter(bins.iter().flat_map(|&bin| tone(bin)).flat_map(i16::to_le_bytes));
    let [whole, length] = [36, 0].map(|header| (header + data.len() as u32).to_le_bytes());
    let format = [16, 1 | 1 << 16, 44_100, 88_200, 2 | 16 << 16].map(u32::to_le_bytes);
    [b"RIFF", &whole[..], b"WAVEfmt ", format.as_flattened(), b"data", &length, &data].concat()
}

/// How strong a bin's tone is in mono samples, as its amplitude.
fn amplitude(samples: &[f32], rate: f64, bin: u32) -> f64 {
    let part = |wave: fn(f64) -> f64| {
        let products =
            samples.iter().zip(0..).map(|(&it, at)| f64::from(it) * wave(TAU * hertz(bin) * f64::from(at) / rate));
        products.sum::<f64>()
    };
    2.0 * part(f64::sin).hypot(part(f64::cos)) / samples.len() as f64
}

/// Runs ffmpeg in the project's folder, and returns what it wrote to standard output.
fn ffmpeg(project: &Project, arguments: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-y"]).args(arguments.split(' ')).current_dir(project.path(""));
    let output = command.output().expect("the tests need ffmpeg");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect()
}

fn words(text: &str) -> Vec<&str> {
    text.split(' ').collect()
}

/// A Shadertoy export.
fn export(tabs: &[Tab]) -> String {
    let passes = tabs.iter().map(|(kind, code, input)| {
        let inputs = input.iter().map(|(kind, path)| serde_json::json!({ "channel": 0, "ctype": kind, "src": path }));
        serde_json::json!({ "type": kind, "code": code, "inputs": Vec::from_iter(inputs) })
    });
    serde_json::json!({ "renderpass": Vec::from_iter(passes) }).to_string()
}

/// A Sound tab that plays one bin's tone at half of full scale.
fn sound_tab(bin: u32) -> String {
    format!(
        "vec2 mainSound(int at, float time) {{ return vec2(0.5 * sin(6.2831853 * float(at % 2048 * {bin} % 2048) / 2048.0)); }}"
    )
}

#[test]
fn the_example_pulses_with_its_tune() {
    let folder = format!("{}/examples/music", env!("CARGO_MANIFEST_DIR"));
    let project = Project::empty();
    assert!(project.check(&[&folder]).diagnostics.is_empty());
    let light = |time| {
        project.render(&[&folder, "--time", time]).pixels.as_flattened().iter().map(|&it| u32::from(it)).sum::<u32>()
    };
    let [silence, beat] = ["0", "1.1"].map(light);
    assert!(beat > silence * 5 / 4, "{silence} {beat}");
}
