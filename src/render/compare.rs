//! `render --compare`.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use reglow_media::encode::{Difference, Encoding, Format, Frame, Reference};
use reglow_output::{Writer, is_rendered};

use super::sibling;
use crate::args::WrongCall;
use crate::print::count;

pub struct Comparison {
    path: PathBuf,
    reference: Reference,
    tolerance: u8,
}

impl Comparison {
    pub fn open(path: &Path, tolerance: u8) -> anyhow::Result<Self> {
        Ok(Self { path: path.into(), reference: Reference::open(path).map_err(WrongCall)?, tolerance })
    }

    pub fn size(&self) -> [u32; 2] {
        self.reference.size()
    }

    /// Fails if the picture differs, after writing the difference beside `output`.
    pub fn judge(self, picture: &Frame, alpha: bool, output: &Path, writer: &Writer) -> anyhow::Result<()> {
        let (name, path) = (self.path.display(), sibling(output, "difference", None));
        let difference = self.reference.compare(picture, alpha, self.tolerance);
        let Some(Difference { pixels, largest: (most, [x, y]), picture }) =
            difference.with_context(|| format!("the picture differs from `{name}`"))?
        else {
            // One that an earlier run left would now be a lie.
            if is_rendered(&path) && !writer.is_source(&path) {
                _ = std::fs::remove_file(&path);
            }
            return Ok(());
        };
        writer.write(&path, |file| Encoding::opaque(Format::Png).write_still(picture, file))?;
        let pixels = count(pixels, "pixel");
        bail!(
            "the picture differs from `{name}` in {pixels}, by up to {most} of 255 at {x},{y}; see `{}`",
            path.display()
        )
    }
}
