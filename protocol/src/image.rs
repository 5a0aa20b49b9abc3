//! Decoded images and volumes, with the channels that their files hold.

use serde::{Deserialize, Serialize};

use crate::Blob;

pub const MAX_IMAGE_SIDE: u32 = 16_384;

/// How one sample of a raw volume's file is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Voxel {
    U8,
    I8,
    U16,
    I16,
    F16,
    F32,
}

impl Voxel {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::F32 => 4,
        }
    }
}

/// How one channel of a texel is stored, little-endian. Integers are normalised to 0…1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sample {
    U8,
    U16,
    F16,
    F32,
}

impl Sample {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::F16 => 2,
            Self::F32 => 4,
        }
    }
}

/// The first so many channels. In a file, `R` is grey and `Rg` is grey with alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Channels {
    R = 1,
    Rg,
    Rgb,
    #[default]
    Rgba,
}

impl Channels {
    /// What a shader sees of a file with these channels under `format`: for each of R, G, B and A the file's channel,
    /// or `None` for the constant, which is 1 for alpha and otherwise 0.
    pub fn seen_as(self, format: Channels) -> [Option<usize>; 4] {
        let all = match (self, format) {
            (Self::R, _) => [Some(0), Some(0), Some(0), None],
            (Self::Rg, Self::Rg) => [Some(0), Some(1), None, None],
            (Self::Rg, _) => [Some(0), Some(0), Some(0), Some(1)],
            (Self::Rgb, _) => [Some(0), Some(1), Some(2), None],
            (Self::Rgba, _) => [Some(0), Some(1), Some(2), Some(3)],
        };
        std::array::from_fn(|channel| all[channel].filter(|_| channel < format as usize))
    }

    /// The channels that `format` takes on the GPU, which has no textures of three.
    pub fn on_gpu(self) -> Channels {
        if self == Self::Rgb { Self::Rgba } else { self }
    }
}

/// Rows run from the top, then slices from the front. They are cut into bands so that an edit moves only some.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// Width, height, and depth, which is 1 unless this is a volume.
    pub size: [u32; 3],
    pub channels: Channels,
    pub sample: Sample,
    /// Whole rows, tightly packed. No band spans two slices, and images of one size and type are cut alike.
    pub bands: Vec<Blob>,
}

impl Image {
    pub fn texel_bytes(&self) -> usize {
        self.channels as usize * self.sample.bytes()
    }

    pub fn row_bytes(&self) -> usize {
        self.size[0] as usize * self.texel_bytes()
    }
}
