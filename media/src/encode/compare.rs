//! A frame against a reference image.

use std::path::Path;

use anyhow::{Context, ensure};
use image::{ImageReader, RgbaImage};

use super::{Frame, Pixels};

pub struct Reference(RgbaImage);

pub struct Difference {
    /// How many pixels are past the tolerance.
    pub pixels: usize,
    /// The largest difference in any channel, of 255, and the first pixel that has it.
    pub largest: (u8, [u32; 2]),
    /// The reference in dim grey. A pixel past the tolerance is red, and yellow where it differs most.
    pub picture: Frame,
}

impl Reference {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let open = || anyhow::Ok(ImageReader::open(path)?.with_guessed_format()?.decode()?.into_rgba8());
        open().map(Self).with_context(|| format!("cannot read the reference `{}`", path.display()))
    }

    pub fn size(&self) -> [u32; 2] {
        self.0.dimensions().into()
    }

    /// `None` if no channel of any pixel differs by more than `tolerance`.
    pub fn compare(&self, frame: &Frame, alpha: bool, tolerance: u8) -> anyhow::Result<Option<Difference>> {
        let ([width, height], size) = (self.size(), frame.size);
        ensure!(
            size == [width, height],
            "the picture is {}x{}, but the reference is {width}x{height}",
            size[0],
            size[1]
        );
        let (found, wanted) = (frame.bytes(true), self.0.as_chunks::<4>().0);
        let distance = |(found, wanted): (&[u8; 4], &[u8; 4])| {
            (0..if alpha { 4 } else { 3 }).map(|channel| found[channel].abs_diff(wanted[channel])).fold(0, u8::max)
        };
        let distances = Vec::from_iter(found.as_chunks().0.iter().zip(wanted).map(distance));
        let worst = (0..).zip(&distances).min_by_key(|&(_, distance)| !distance);
        let Some((index, &largest)) = worst.filter(|&(_, &largest)| largest > tolerance) else { return Ok(None) };
        let marked = |(&distance, &[red, green, blue, _]): (&u8, &[u8; 4])| {
            let grey = red / 12 + green / 12 + blue / 12;
            if distance > tolerance { [0, distance, 255, 255] } else { [grey, grey, grey, 255] }
        };
        Ok(Some(Difference {
            pixels: distances.iter().filter(|&&distance| distance > tolerance).count(),
            largest: (largest, [index % width, index / width]),
            picture: Frame { size, pixels: Pixels::Bgra8(distances.iter().zip(wanted).map(marked).collect()) },
        }))
    }
}
