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

/// A compressed format, in which each block of texels takes a fixed number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BlockFormat {
    Bc1,
    Bc2,
    Bc3,
    Bc4,
    Bc4Signed,
    Bc5,
    Bc5Signed,
    Bc6h,
    Bc6hSigned,
    Bc7,
    Etc2Rgb,
    Etc2RgbA1,
    Etc2Rgba,
    EacR,
    EacRg,
    /// With an index into [`Self::ASTC_SIZES`].
    Astc(u8),
}

impl BlockFormat {
    /// The sizes of ASTC's blocks, in the order in which graphics APIs list them.
    #[rustfmt::skip]
    pub const ASTC_SIZES: [[u32; 2]; 14] = [
        [4, 4], [5, 4], [5, 5], [6, 5], [6, 6], [8, 5], [8, 6], [8, 8],
        [10, 5], [10, 6], [10, 8], [10, 10], [12, 10], [12, 12],
    ];

    /// The width and height of a block, in texels.
    pub fn size(self) -> [u32; 2] {
        if let Self::Astc(index) = self { Self::ASTC_SIZES[usize::from(index)] } else { [4, 4] }
    }

    /// The bytes in one block.
    pub fn bytes(self) -> usize {
        use BlockFormat::*;
        if matches!(self, Bc1 | Bc4 | Bc4Signed | Etc2Rgb | Etc2RgbA1 | EacR) { 8 } else { 16 }
    }
}

/// A picture, a volume or a stack of pictures, with any mip levels that its file holds.
///
/// Its data runs level by level from the largest, then layer by layer, slice by slice from the front, and row by row
/// from the top. It is cut into bands, so that an edit sends only some of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// Width, height and depth of the first level. The depth is 1 unless this is a volume.
    pub size: [u32; 3],
    /// The items of an array, or the six faces of a cube (+X −X +Y −Y +Z −Z). A volume has one layer.
    pub layers: u32,
    /// Each level is half as large as the one before. With one level, the viewer makes the others where it needs them.
    pub levels: u32,
    pub channels: Channels,
    pub sample: Sample,
    /// If this is set, a row is a row of blocks, and `channels` and `sample` tell what they decode to.
    pub blocks: Option<BlockFormat>,
    /// Whole rows, tightly packed. No band spans two slices, and images of one size and type are cut alike.
    pub bands: Vec<Blob>,
    /// What plays in its place over time. The image itself is then a first frame, or the texture of silence.
    pub clip: Option<crate::Clip>,
}

impl Image {
    /// An uncompressed image with one layer and one level.
    pub fn new(size: [u32; 3], channels: Channels, sample: Sample, bands: Vec<Blob>) -> Self {
        Self { size, layers: 1, levels: 1, channels, sample, blocks: None, bands, clip: None }
    }

    /// The bytes of a texel, or of a block if the image is compressed.
    pub fn texel_bytes(&self) -> usize {
        self.blocks.map_or(self.channels as usize * self.sample.bytes(), BlockFormat::bytes)
    }

    /// The bytes in a row of the first level.
    pub fn row_bytes(&self) -> usize {
        self.grid(0)[0] as usize * self.texel_bytes()
    }

    /// The width, height and depth of a level, in texels.
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|side| (side >> level).max(1))
    }

    /// The columns, rows and slices of one layer of a level. Columns and rows count blocks if the image is compressed.
    pub fn grid(&self, level: u32) -> [u32; 3] {
        let ([width, height, depth], [across, down]) = (self.level_size(level), self.cell_size());
        [width.div_ceil(across), height.div_ceil(down), depth]
    }

    /// The texels across and down one cell of [`Self::grid`].
    pub fn cell_size(&self) -> [u32; 2] {
        self.blocks.map_or([1, 1], BlockFormat::size)
    }

    /// Whether its layers can be the faces of cubes.
    pub fn has_cube_faces(&self) -> bool {
        self.layers.is_multiple_of(6) && self.size[0] == self.size[1]
    }
}
