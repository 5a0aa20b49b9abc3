//! Textures that a host supplies, where no image file holds them.

use std::fmt;

use reglow_assets::{Look, StandIn};
use reglow_protocol::{Blob, Channels, Diagnostic, FileName, Files, Image, MAX_IMAGE_SIDE, Place, Sample};

/// What a filter works on when nothing else is given, and what stands in for a video.
pub const TEST_PICTURE: StandIn = StandIn { look: Look::TestPicture, size: [640, 360, 1] };

#[derive(Clone, Debug, PartialEq)]
pub struct Media {
    pub source: MediaSource,
    pub warning: Option<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MediaSource {
    StandIn(StandIn),
    /// A made-up beat. The viewer makes its texture, so its image is never read.
    Sound,
    /// A volume whose file starts with "BIN", its size and its format.
    BinVolume(FileName),
}

impl From<StandIn> for MediaSource {
    fn from(stand_in: StandIn) -> Self {
        Self::StandIn(stand_in)
    }
}

/// The warning for a stock file that a stand-in replaces.
pub fn not_on_disk(place: Place, what: &str, file: &FileName) -> Diagnostic {
    Diagnostic::warning(place, format!("{what} is not on disk, so a made-up one stands in for it"))
        .with_hint(format!("put the real file at `{file}`"))
}

impl MediaSource {
    pub fn file(&self) -> Option<&FileName> {
        match self {
            Self::BinVolume(file) => Some(file),
            Self::StandIn(_) | Self::Sound => None,
        }
    }

    pub fn is_volume(&self) -> bool {
        matches!(self, Self::BinVolume(_) | Self::StandIn(StandIn { size: [_, _, (2..)], .. }))
    }

    pub fn load(&self, files: &dyn Files) -> Result<Image, Diagnostic> {
        let image = match self {
            Self::StandIn(stand_in) => stand_in.image(),
            Self::Sound => Ok(Image::new([1; 3], Channels::R, Sample::U8, vec![Blob::new(vec![0_u8])])),
            Self::BinVolume(file) => match files.read(file) {
                Ok(file) => bin_volume(&file.bytes),
                Err(error) => Err(format!("cannot read `{file}`: {error}")),
            },
        };
        image.map_err(|message| Diagnostic::error(Place::file(&self.file().cloned().unwrap_or_default()), message))
    }
}

impl fmt::Display for MediaSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StandIn(StandIn { look, size }) => write!(f, "stand-in {look:?} of size {size:?}"),
            Self::Sound => write!(f, "made-up sound"),
            Self::BinVolume(file) => write!(f, "volume {file}"),
        }
    }
}

/// The header is "BIN" and one more byte, three sides of 32 bits, the number of channels, a byte that is not used, and
/// the format in 16 bits: 0 for bytes and 10 for floats.
fn bin_volume(bytes: &[u8]) -> Result<Image, String> {
    let Some((header, samples)) = bytes.split_first_chunk::<20>().filter(|(header, _)| header.starts_with(b"BIN"))
    else {
        return Err("this is no `.bin` volume: it does not start with `BIN` and a size".into());
    };
    let size: [u32; 3] = std::array::from_fn(|axis| u32::from_le_bytes(header.as_chunks().0[1 + axis]));
    let (channels, sample) = match (header[16], u16::from_le_bytes([header[18], header[19]])) {
        (channels @ 1..=4, 0) => (usize::from(channels), Sample::U8),
        (channels @ 1..=4, 10) => (usize::from(channels), Sample::F32),
        (channels, format) => return Err(format!("a volume of {channels} channels in format {format} cannot be read")),
    };
    let [width, height, depth] = size.map(u64::from);
    if size.iter().any(|side| !(1..=MAX_IMAGE_SIDE).contains(side)) || width * height * depth > MAX_VOXELS {
        return Err(format!("a volume of {width}×{height}×{depth} is empty or past the limit of 512³ samples"));
    }
    let voxel_bytes = channels * sample.bytes();
    let slice_bytes = (width * height) as usize * voxel_bytes;
    let Some(samples) = samples.get(..slice_bytes * depth as usize) else {
        return Err(format!("the file ends before its {width}×{height}×{depth} samples do"));
    };
    // As in OpenGL, the channels that the file lacks are zero, and alpha is one.
    let blank =
        if sample == Sample::U8 { vec![0, 0, 0, 255] } else { [0.0, 0.0, 0.0, 1.0].map(f32::to_le_bytes).concat() };
    let widen = |slice: &[u8]| {
        let voxels = slice.chunks(voxel_bytes).flat_map(|voxel| voxel.iter().chain(&blank[voxel_bytes..]).copied());
        Blob::new(Vec::from_iter(voxels))
    };
    Ok(Image::new(size, Channels::Rgba, sample, samples.chunks(slice_bytes).map(widen).collect()))
}

const MAX_VOXELS: u64 = 512 * 512 * 512;
