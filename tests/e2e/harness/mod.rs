//! Writes projects and runs `reglow` on them. Everything waits for an event or a state, never for a time.

mod picture;
mod process;
mod project;
mod screen;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use picture::{Picture, Rgb};
#[cfg(target_os = "linux")]
pub use process::status;
pub use process::{Event, Problem, Process};
pub use project::Project;
pub use screen::{Screen, Window};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// The side of pictures and windows, unless a test asks for another.
pub const SIZE: u32 = 128;

pub const RED: Rgb = [255, 0, 0];
pub const GREEN: Rgb = [0, 255, 0];
pub const BLUE: Rgb = [0, 0, 255];
pub const YELLOW: Rgb = [255, 255, 0];
pub const WHITE: Rgb = [255; 3];
pub const BLACK: Rgb = [0; 3];

/// Sees −1…1 in X and Y, so that "quad" fills the picture.
pub const FRONT_CAMERA: &str = "[camera]\nposition = [0, 0, 3]\ntarget = [0, 0, 0]\nheight = 2\nnear = 0.1\nfar = 10\n";

/// The file of [`Project::with_include`] that holds its colour.
pub const COLOUR_FILE: &str = "lib/colour.wgsl";

/// WGSL for `fn colour() -> vec3f`.
pub fn colour_function(colour: Rgb) -> String {
    let [red, green, blue] = colour.map(|channel| f32::from(channel) / 255.0);
    format!("fn colour() -> vec3f {{\n    return vec3f({red:.6}, {green:.6}, {blue:.6});\n}}\n")
}

/// A full-screen WGSL shader that draws the `colour()` of an included file.
pub fn shader_including(file: &str) -> String {
    format!("#include \"{file}\"\n@fragment fn fs() -> @location(0) vec4f {{ return vec4f(colour(), 1.0); }}\n")
}

/// The folder of outside test files, if there is one.
pub fn test_data() -> Option<PathBuf> {
    std::env::var_os("REGLOW_TEST_DATA").map(PathBuf::from)
}

pub fn is_on_swiftshader() -> bool {
    std::env::var("VK_ICD_FILENAMES").is_ok_and(|drivers| drivers.contains("swiftshader"))
}

/// Asks until the answer is good, and fails with the last bad one if that takes too long.
#[track_caller]
pub fn eventually<T>(mut check: impl FnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match check() {
            Ok(value) => return value,
            Err(problem) => assert!(Instant::now() < deadline, "{problem}"),
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}
