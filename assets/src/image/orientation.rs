//! EXIF orientation: a camera stores the rows as its sensor read them, and notes which way was up.

use image::metadata::Orientation;
use reglow_protocol::Image;

use super::layout::{Layout, OnBand};

/// Whether an image's EXIF orientation counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Orient {
    Upright,
    /// glTF prescribes this, since its UVs address the rows as they are stored.
    AsStored,
}

/// Where the upright picture's texels are in the stored one.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Turn {
    swaps_axes: bool,
    /// Whether the stored X and Y run backwards.
    reverses: [bool; 2],
}

impl Orient {
    pub(super) fn turn(self, exif: Option<&[u8]>) -> Turn {
        self.turn_by(exif.and_then(Orientation::from_exif_chunk))
    }

    pub(super) fn turn_by(self, found: Option<Orientation>) -> Turn {
        use Orientation::*;
        let found = found.filter(|_| self == Self::Upright).unwrap_or(NoTransforms);
        Turn {
            swaps_axes: matches!(found, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH),
            reverses: [
                matches!(found, FlipHorizontal | Rotate180 | Rotate270 | Rotate270FlipH),
                matches!(found, FlipVertical | Rotate180 | Rotate90 | Rotate270FlipH),
            ],
        }
    }
}

impl Turn {
    pub fn apply(self, stored: Layout, pixels: Vec<u8>, on_band: OnBand) -> Image {
        if self == Self::default() {
            return stored.cut(&pixels.into(), on_band);
        }
        let [width, height, _] = stored.size().map(|side| side as usize);
        let texel = stored.row_bytes() / width;
        let (upright, columns) = if self.swaps_axes { (stored.transposed(), height) } else { (stored, width) };
        let band = |range: std::ops::Range<usize>| {
            let mut band = Vec::with_capacity(range.len());
            for index in range.start / texel..range.end / texel {
                let (column, row) = (index % columns, index / columns);
                let (x, y) = if self.swaps_axes { (row, column) } else { (column, row) };
                let x = if self.reverses[0] { width - 1 - x } else { x };
                let y = if self.reverses[1] { height - 1 - y } else { y };
                band.extend_from_slice(&pixels[(y * width + x) * texel..][..texel]);
            }
            band.into()
        };
        upright.fill(band, on_band)
    }
}
