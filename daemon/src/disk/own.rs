//! The one place that knows which files are Reglow's own output. No listing has them, so no folder shows them.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::route::{comparable, real_path};

pub struct OwnFiles(FxHashSet<PathBuf>);

impl OwnFiles {
    /// `outputs` are what this process writes and cannot mark, such as a trace or the folder of `build`.
    pub fn new(outputs: &[PathBuf]) -> Self {
        Self(outputs.iter().map(|path| comparable(&real_path(path))).collect())
    }

    pub fn has_path(&self, path: &Path) -> bool {
        !self.0.is_empty() && self.0.contains(&comparable(path))
    }

    /// Whether a file is a picture that Reglow drew, in this run or another. This opens the file.
    pub fn has_mark(path: &Path) -> bool {
        let pictures = ["png", "apng", "jpg", "jpeg", "webp", "exr", "gif"];
        path.extension().is_some_and(|extension| pictures.iter().any(|it| extension.eq_ignore_ascii_case(it)))
            && reglow_output::is_rendered(path)
    }
}
