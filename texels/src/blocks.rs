//! Block-compressed images as plain texels.

use dds::Format::{self, *};
use reglow_protocol::{Blob, BlockFormat, Channels, Image, Sample};
use texture2ddecoder as etc;

use crate::{Packed, Rows};

const BC: [(BlockFormat, Format); 10] = [
    (BlockFormat::Bc1, BC1_UNORM),
    (BlockFormat::Bc2, BC2_UNORM),
    (BlockFormat::Bc3, BC3_UNORM),
    (BlockFormat::Bc4, BC4_UNORM),
    (BlockFormat::Bc4Signed, BC4_SNORM),
    (BlockFormat::Bc5, BC5_UNORM),
    (BlockFormat::Bc5Signed, BC5_SNORM),
    (BlockFormat::Bc6h, BC6H_UF16),
    (BlockFormat::Bc6hSigned, BC6H_SF16),
    (BlockFormat::Bc7, BC7_UNORM),
];

#[rustfmt::skip]
const ASTC: [Format; BlockFormat::ASTC_SIZES.len()] = [
    ASTC_4X4_UNORM, ASTC_5X4_UNORM, ASTC_5X5_UNORM, ASTC_6X5_UNORM, ASTC_6X6_UNORM, ASTC_8X5_UNORM, ASTC_8X6_UNORM,
    ASTC_8X8_UNORM, ASTC_10X5_UNORM, ASTC_10X6_UNORM, ASTC_10X8_UNORM, ASTC_10X10_UNORM, ASTC_12X10_UNORM,
    ASTC_12X12_UNORM,
];

/// Every block format that Direct3D has a name for, which leaves out ETC2 and EAC.
fn named() -> impl Iterator<Item = (BlockFormat, Format)> {
    BC.into_iter().chain((0..).map(BlockFormat::Astc).zip(ASTC))
}

/// The block format that a device can take this format as.
pub fn block_format(format: Format) -> Option<BlockFormat> {
    named().find_map(|(blocks, name)| (name == format).then_some(blocks))
}

fn packed(format: BlockFormat) -> Option<Packed> {
    named().find_map(|(blocks, name)| (blocks == format).then_some(Packed(name)))
}

/// What [`decompress`] makes of a format.
pub fn decoded_type(format: BlockFormat) -> (Channels, Sample) {
    let has_alpha = matches!(format, BlockFormat::Etc2RgbA1 | BlockFormat::Etc2Rgba);
    packed(format).map_or((if has_alpha { Channels::Rgba } else { Channels::Rgb }, Sample::U8), Packed::unpacked_type)
}

/// The same levels and layers as plain texels, with the values that a device would read from the blocks.
pub fn decompress(image: &Image) -> Image {
    let Some(format) = image.blocks else { return image.clone() };
    let mut bands = Vec::new();
    let mut rows = Rows::all(image);
    for level in 0..image.levels {
        let ([width, height, depth], down) = (image.level_size(level), format.size()[1]);
        for _ in 0..image.layers * depth {
            for top in (0..height).step_by(ROWS_IN_A_BAND * down as usize) {
                let stored =
                    Vec::from_iter(rows.by_ref().take(ROWS_IN_A_BAND.min((height - top).div_ceil(down) as usize)));
                let size = [width, (height - top).min(ROWS_IN_A_BAND as u32 * down)];
                bands.push(Blob::new(match packed(format) {
                    Some(packed) => packed.unpack(size, &stored.concat()),
                    None => decompress_etc(format, size, &stored),
                }));
            }
        }
    }
    Image { blocks: None, bands, clip: None, ..*image }
}

/// The rows of blocks that become one band of texels.
const ROWS_IN_A_BAND: usize = 8;

fn decompress_etc(format: BlockFormat, size: [u32; 2], rows: &[&[u8]]) -> Vec<u8> {
    let decode = match format {
        BlockFormat::Etc2RgbA1 => etc::decode_etc2_rgba1_block,
        BlockFormat::Etc2Rgba => etc::decode_etc2_rgba8_block,
        BlockFormat::EacR => etc::decode_eacr_block,
        BlockFormat::EacRg => etc::decode_eacrg_block,
        _ => etc::decode_etc2_rgb_block,
    };
    let ([width, height], channels) = (size.map(|side| side as usize), decoded_type(format).0 as usize);
    let mut texels = vec![0; width * height * channels];
    for (row, blocks) in rows.iter().enumerate() {
        for (column, block) in blocks.chunks_exact(format.bytes()).enumerate() {
            let mut colors = [0; 16];
            decode(block, &mut colors);
            for (index, color) in colors.into_iter().enumerate() {
                let (x, y, [blue, green, red, alpha]) =
                    (column * 4 + index % 4, row * 4 + index / 4, color.to_le_bytes());
                if x < width && y < height {
                    texels[(y * width + x) * channels..][..channels]
                        .copy_from_slice(&[red, green, blue, alpha][..channels]);
                }
            }
        }
    }
    texels
}
