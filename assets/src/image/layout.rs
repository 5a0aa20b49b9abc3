//! The size of an image, its limits, and how it is cut into bands.

use std::ops::Range;

use bytes::Bytes;
use reglow_protocol::{Blob, Channels, Image, MAX_ASSET_BYTES, MAX_IMAGE_SIDE, Sample};

use crate::parallel;

/// Is handed each band as soon as it is finished, on any thread and in any order. The decode may still fail afterwards.
pub type OnBand<'a> = &'a (dyn Fn(&Blob) + Sync);

pub type Decoded<T = Image> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A band fits the second-level cache, so it is hashed and sent while it is still there.
const BAND_BYTES: usize = 256 << 10;
/// A brush stroke on a narrow picture should also leave most bands as they were.
const BAND_ROWS: usize = 32;

/// The most that Direct3D 12, Metal and desktop Vulkan drivers all take.
const MAX_LAYERS: u32 = 2048;

/// An image that is within the limits, and has no bands yet.
pub struct Layout(Image);

impl Layout {
    pub fn new(size: [u32; 3], channels: Channels, sample: Sample) -> Result<Self, String> {
        Self::of(Image::new(size, channels, sample, Vec::new()))
    }

    /// For an image that may have layers, levels or blocks.
    pub fn of(image: Image) -> Result<Self, String> {
        let layout = Self(image);
        let Image { size, layers, levels, channels, sample, .. } = layout.0;
        let problem = if size.contains(&0) || layers == 0 {
            "is empty".into()
        } else if size.iter().any(|&side| side > MAX_IMAGE_SIDE) {
            format!("is over the limit of {MAX_IMAGE_SIDE} pixels a side")
        } else if layers > MAX_LAYERS {
            return Err(format!("it has {layers} layers, and the limit is {MAX_LAYERS}"));
        } else if layers > 1 && size[2] > 1 {
            return Err("it is an array of volumes, which no graphics API reads".into());
        } else if size.iter().all(|side| side.ilog2() + 1 < levels) {
            format!("has no room for {levels} mip levels")
        } else if layout.texels() * u64::from(layers) * (channels as usize * sample.bytes()) as u64 > MAX_ASSET_BYTES {
            "decodes to more than the limit of 2 GiB".into()
        } else {
            return Ok(layout);
        };
        Err(format!("its size, {}, {problem}", layout.describe()))
    }

    pub fn image(&self) -> &Image {
        &self.0
    }

    pub fn describe(&self) -> String {
        match self.0.size {
            [width, height, 1] => format!("{width}×{height}"),
            [width, height, depth] => format!("{width}×{height}×{depth}"),
        }
    }

    pub fn size(&self) -> [u32; 3] {
        self.0.size
    }

    pub fn transposed(mut self) -> Self {
        self.0.size.swap(0, 1);
        self
    }

    pub fn texels(&self) -> u64 {
        self.0.size.into_iter().map(u64::from).product()
    }

    pub fn row_bytes(&self) -> usize {
        self.0.row_bytes()
    }

    pub fn bytes(&self) -> usize {
        self.texels() as usize * self.0.texel_bytes()
    }

    /// Refuses a header that claims more than `most_texels`, before room is made for them.
    pub fn check_room(&self, most_texels: usize) -> Result<(), String> {
        if self.texels() <= most_texels as u64 {
            return Ok(());
        }
        Err(format!("the file is too short for {} pixels", self.describe()))
    }

    /// The bytes of each band of the first level, as a range of that level's.
    pub fn bands(&self) -> Vec<Range<usize>> {
        self.bands_of(0, self.0.size[2] as usize)
    }

    /// The bands of so many slices of a level, which lie one after another.
    pub fn bands_of(&self, level: u32, slices: usize) -> Vec<Range<usize>> {
        let [columns, rows, _] = self.0.grid(level).map(|count| count as usize);
        let row = columns * self.0.texel_bytes();
        let most_rows = if self.0.size[2] == 1 { BAND_ROWS } else { rows };
        let (band, slice) = ((BAND_BYTES / row).clamp(1, most_rows) * row, rows * row);
        let cut = |end: usize| (end - slice..end).step_by(band).map(move |start| start..end.min(start + band));
        (1..=slices).flat_map(|z| cut(z * slice)).collect()
    }

    /// Makes the bands side by side, each from its range.
    pub fn fill(self, band: impl Fn(Range<usize>) -> Bytes + Sync, on_band: OnBand) -> Image {
        let ranges = self.bands();
        let bands = parallel::map(ranges.len(), self.bytes(), |index| {
            let blob = Blob::new(band(ranges[index].clone()));
            on_band(&blob);
            blob
        });
        self.with_bands(bands)
    }

    pub fn cut(self, pixels: &Bytes, on_band: OnBand) -> Image {
        self.fill(|range| pixels.slice(range), on_band)
    }

    pub fn with_bands(self, bands: Vec<Blob>) -> Image {
        Image { bands, ..self.0 }
    }
}
