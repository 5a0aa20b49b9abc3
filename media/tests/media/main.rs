//! Decoders, encoders and spectra. The tests of video run the real ffmpeg.

mod control;
mod encode;
mod fuzz;
mod movies;
mod sound;

use std::path::PathBuf;
use std::process::Command;

use bytes::Bytes;
use tempfile::TempDir;

/// A file that ffmpeg made from its own test sources.
struct Made {
    path: PathBuf,
    _folder: TempDir,
}

impl Made {
    fn new(name: &str, source: &str, options: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-v", "error", "-f", "lavfi", "-i", source]).args(options.split_whitespace()).arg(&path);
        assert!(ffmpeg.status().expect("the tests need ffmpeg").success(), "{name}");
        Self { path, _folder: folder }
    }

    fn bytes(&self) -> Bytes {
        std::fs::read(&self.path).unwrap().into()
    }
}

/// Sixty frames of two seconds. The red of frame N is 4N.
const COUNTER: &str = "color=s=16x16:r=30:d=2,format=gbrp,geq=r=4*N:g=0:b='if(lt(Y,8),255,0)'";
