//! Pictures, and how tests compare them.

use std::path::{Path, PathBuf};

pub type Rgb = [u8; 3];

/// Top row first.
#[derive(Clone, PartialEq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<Rgb>,
}

fn distance(a: Rgb, b: Rgb) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}

impl Picture {
    pub fn from_fn(width: u32, height: u32, mut colour: impl FnMut(u32, u32) -> Rgb) -> Self {
        Self { width, height, pixels: (0..width * height).map(|index| colour(index % width, index / width)).collect() }
    }

    /// Reads an 8-bit RGB PNG, as `render` writes.
    pub fn open(path: &Path) -> Result<Self, String> {
        let bytes = std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
        assert_eq!(reader.output_color_type(), (png::ColorType::Rgb, png::BitDepth::Eight));
        let (width, height) = reader.info().size();
        let mut picture = Self::from_fn(width, height, |_, _| [0; 3]);
        reader.next_frame(picture.pixels.as_flattened_mut()).unwrap();
        Ok(picture)
    }

    pub fn png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fastest);
        encoder.write_header().unwrap().write_image_data(self.pixels.as_flattened()).unwrap();
        bytes
    }

    /// The pixel at a fraction of the picture, from its top left.
    pub fn at(&self, x: f32, y: f32) -> Rgb {
        self.pixels[(y * self.height as f32) as usize * self.width as usize + (x * self.width as f32) as usize]
    }

    pub fn has(&self, x: f32, y: f32, wanted: Rgb) -> Result<(), String> {
        let found = self.at(x, y);
        if distance(found, wanted) <= 2 { Ok(()) } else { Err(format!("({x}, {y}) is {found:?}, not {wanted:?}")) }
    }

    /// Allows each channel to be off by two.
    #[track_caller]
    pub fn assert_at(&self, x: f32, y: f32, wanted: Rgb) {
        if let Err(problem) = self.has(x, y, wanted) {
            panic!("{problem}; see {}", self.keep("actual").display());
        }
    }

    /// The share of the pixels in which some channel differs by more than `tolerance`.
    pub fn difference(&self, other: &Self, tolerance: u8) -> f64 {
        assert_eq!((self.width, self.height), (other.width, other.height));
        let pairs = self.pixels.iter().zip(&other.pixels);
        pairs.filter(|(a, b)| distance(**a, **b) > tolerance).count() as f64 / self.pixels.len() as f64
    }

    /// Allows `share` of the pixels to differ by more than `tolerance`. A failure leaves both pictures and their
    /// difference in the build folder.
    #[track_caller]
    pub fn assert_like(&self, expected: &Self, tolerance: u8, share: f64) {
        let found = self.difference(expected, tolerance);
        if found > share {
            let pixels = self.pixels.iter().zip(&expected.pixels).map(|(a, b)| [distance(*a, *b).saturating_mul(8); 3]);
            self.keep("actual");
            expected.keep("expected");
            let path = Self { pixels: pixels.collect(), ..*self }.keep("difference");
            panic!("{:.2}% of the pixels differ by more than {tolerance}; see {}", found * 100.0, path.display());
        }
    }

    fn keep(&self, role: &str) -> PathBuf {
        let test = std::thread::current().name().unwrap_or("test").replace("::", "-");
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{test}.{role}.png"));
        std::fs::write(&path, self.png()).unwrap();
        path
    }
}
