//! Khronos texture files: plain, block-compressed or Basis Universal, with or without supercompression.

use std::borrow::Cow;

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use ktx2::{ColorModel, Format, SupercompressionScheme};
use reglow_protocol::{BlockFormat, Channels, Sample};

use super::container::{Container, Encoding, Slice};
use super::layout::{Decoded, OnBand};
use crate::parallel;

const DAMAGED_BASIS: &str = "its Basis Universal data is damaged";

pub fn decode(file: &[u8], on_band: OnBand) -> Decoded {
    if has_vast_blocks(file) {
        return Err("its format descriptor is damaged".into());
    }
    let reader = ktx2::Reader::new(file)?;
    let header = reader.header();
    let size = [header.pixel_width, header.pixel_height.max(1), header.pixel_depth.max(1)];
    let layers = header.layer_count.max(1).saturating_mul(header.face_count);
    let container = |encoding| Container::new(size, layers, header.level_count.max(1), encoding);
    // UASTC HDR is also valid ASTC, which few devices take.
    let is_hdr_astc =
        |format: &Format| *format == Format::ASTC_4x4_SFLOAT_BLOCK || *format == Format::ASTC_6x6_SFLOAT_BLOCK;
    let Some(format) = header.format.filter(|format| !is_hdr_astc(format)) else {
        // The limits hold before the transcoder makes room for anything.
        let largest = container(Encoding::Blocks(BlockFormat::Bc7))?;
        let is_uastc = reader.color_model() == Some(ColorModel::UASTC);
        let is_too_long = |(level, stored): (u32, ktx2::Level)| {
            stored.uncompressed_byte_length > (largest.slice_bytes(level) * largest.slices(level)) as u64
        };
        if is_uastc && (0..).zip(reader.levels()).any(is_too_long) {
            return Err(DAMAGED_BASIS.into());
        }
        return transcode(file, header.face_count, container, on_band);
    };

    let container = container(encoding(format).ok_or_else(|| format!("its format, {format:?}, is not supported"))?)?;
    let stored = Vec::from_iter(reader.levels());
    let slice_bytes = Vec::from_iter((0..stored.len() as u32).map(|level| container.slice_bytes(level)));
    let levels = parallel::map(stored.len(), file.len(), |level| {
        let length = slice_bytes[level] * container.slices(level as u32);
        let data = inflate(header.supercompression_scheme, stored[level].data, length)?;
        if data.len() == length { Ok(data) } else { Err(format!("its level {level} has the wrong length").into()) }
    });
    let levels = levels.into_iter().collect::<Decoded<Vec<_>>>()?;
    let stored = |Slice { level, index }| {
        let length = slice_bytes[level as usize];
        Ok(levels[level as usize][index * length..][..length].into())
    };
    container.read(stored, on_band)
}

/// Whether a descriptor gives its blocks a side of 256 texels, on which the parser panics.
fn has_vast_blocks(file: &[u8]) -> bool {
    let Ok(ktx2::Header { index, .. }) =
        file.first_chunk().ok_or(()).and_then(|it| ktx2::Header::from_bytes(it).map_err(drop))
    else {
        return false;
    };
    let all = file.get(index.dfd_byte_offset as usize..).and_then(|rest| rest.get(4..index.dfd_byte_length as usize));
    let length = |descriptor: &[u8]| Some(usize::from(u16::from_le_bytes([*descriptor.get(6)?, *descriptor.get(7)?])));
    std::iter::successors(all, |descriptor| descriptor.get(length(descriptor)?.max(8)..)).any(|descriptor| {
        descriptor.starts_with(&[0; 4]) && descriptor.get(12..16).is_some_and(|sides| sides.contains(&u8::MAX))
    })
}

/// Undoes a level's supercompression, to `length` bytes at most.
fn inflate(scheme: Option<SupercompressionScheme>, data: &[u8], length: usize) -> Decoded<Cow<'_, [u8]>> {
    match scheme {
        None => Ok(data.into()),
        Some(SupercompressionScheme::Zstandard) => {
            let mut level = vec![0; length];
            let written = ruzstd::FrameDecoder::new().decode_all(data, &mut level);
            level.truncate(written.map_err(|_| "its Zstandard data is damaged")?);
            Ok(level.into())
        }
        Some(SupercompressionScheme::ZLIB) => {
            Ok(fdeflate::decompress_to_vec_bounded(data, length).map_err(|_| "its zlib data is damaged")?.into())
        }
        Some(other) => Err(format!("its supercompression, {other:?}, is not supported").into()),
    }
}

/// The importer cannot know the device, so Basis becomes what desktop GPUs take. The viewer decompresses it for others.
fn transcode(
    file: &[u8],
    faces: u32,
    container: impl Fn(Encoding) -> Result<Container, String>,
    on_band: OnBand,
) -> Decoded {
    let transcoder = Transcoder::new(file).map_err(|_| DAMAGED_BASIS)?;
    if transcoder.is_video() {
        return Err("it is a Basis Universal video; export its frames as layers".into());
    }
    let (target, blocks) = match transcoder.source_format() {
        SourceFormat::UastcHdr4x4 | SourceFormat::AstcHdr6x6 | SourceFormat::UastcHdr6x6 => {
            (TargetFormat::Bc6h, BlockFormat::Bc6h)
        }
        _ => (TargetFormat::Bc7Rgba, BlockFormat::Bc7),
    };
    let stored = |Slice { level, index }| {
        let (layer, face) = (index as u32 / faces, index as u32 % faces);
        Ok(transcoder.transcode_image(level, layer, face, target, DecodeFlags::NONE).map_err(|_| DAMAGED_BASIS)?.into())
    };
    container(Encoding::Blocks(blocks))?.read(stored, on_band)
}

/// Whether a format is sRGB makes no difference here: a texture's `srgb` setting decides, as it does for a PNG.
fn encoding(format: Format) -> Option<Encoding> {
    use BlockFormat::*;
    use dds::Format as Dds;
    let astc = Format::ASTC_4x4_UNORM_BLOCK.value()..=Format::ASTC_12x12_SRGB_BLOCK.value();
    if astc.contains(&format.value()) {
        return Some(Encoding::Blocks(Astc((format.value() - astc.start()) as u8 / 2)));
    }
    Some(match format {
        Format::R8_UNORM | Format::R8_SRGB | Format::R8_UINT => Encoding::Plain(Channels::R, Sample::U8),
        Format::R8G8B8_UNORM | Format::R8G8B8_SRGB => Encoding::Plain(Channels::Rgb, Sample::U8),
        Format::R16_UNORM | Format::R16_UINT => Encoding::Plain(Channels::R, Sample::U16),
        Format::R16G16B16_UNORM => Encoding::Plain(Channels::Rgb, Sample::U16),
        Format::R16G16B16A16_UNORM | Format::R16G16B16A16_UINT => Encoding::Plain(Channels::Rgba, Sample::U16),
        Format::R16G16B16_SFLOAT => Encoding::Plain(Channels::Rgb, Sample::F16),
        Format::R32_SFLOAT => Encoding::Plain(Channels::R, Sample::F32),
        Format::R32G32B32_SFLOAT => Encoding::Plain(Channels::Rgb, Sample::F32),
        Format::R32G32B32A32_SFLOAT => Encoding::Plain(Channels::Rgba, Sample::F32),

        Format::R8_SNORM => Dds::R8_SNORM.into(),
        Format::R8G8_UNORM | Format::R8G8_SRGB | Format::R8G8_UINT => Dds::R8G8_UNORM.into(),
        Format::R8G8_SNORM => Dds::R8G8_SNORM.into(),
        Format::B8G8R8_UNORM | Format::B8G8R8_SRGB => Dds::B8G8R8_UNORM.into(),
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB | Format::R8G8B8A8_UINT => Dds::R8G8B8A8_UNORM.into(),
        Format::R8G8B8A8_SNORM => Dds::R8G8B8A8_SNORM.into(),
        Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => Dds::B8G8R8A8_UNORM.into(),
        Format::R5G6B5_UNORM_PACK16 => Dds::B5G6R5_UNORM.into(),
        Format::A1R5G5B5_UNORM_PACK16 => Dds::B5G5R5A1_UNORM.into(),
        Format::R4G4B4A4_UNORM_PACK16 => Dds::A4B4G4R4_UNORM.into(),
        Format::A2B10G10R10_UNORM_PACK32 => Dds::R10G10B10A2_UNORM.into(),
        Format::B10G11R11_UFLOAT_PACK32 => Dds::R11G11B10_FLOAT.into(),
        Format::E5B9G9R9_UFLOAT_PACK32 => Dds::R9G9B9E5_SHAREDEXP.into(),
        Format::R16_SNORM => Dds::R16_SNORM.into(),
        Format::R16G16_UNORM | Format::R16G16_UINT => Dds::R16G16_UNORM.into(),
        Format::R16G16_SNORM => Dds::R16G16_SNORM.into(),
        Format::R16G16B16A16_SNORM => Dds::R16G16B16A16_SNORM.into(),
        Format::R16_SFLOAT => Dds::R16_FLOAT.into(),
        Format::R16G16_SFLOAT => Dds::R16G16_FLOAT.into(),
        Format::R16G16B16A16_SFLOAT => Dds::R16G16B16A16_FLOAT.into(),
        Format::R32G32_SFLOAT => Dds::R32G32_FLOAT.into(),

        _ => Encoding::Blocks(match format {
            Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK => Bc1,
            Format::BC1_RGBA_UNORM_BLOCK | Format::BC1_RGBA_SRGB_BLOCK => Bc1,
            Format::BC2_UNORM_BLOCK | Format::BC2_SRGB_BLOCK => Bc2,
            Format::BC3_UNORM_BLOCK | Format::BC3_SRGB_BLOCK => Bc3,
            Format::BC4_UNORM_BLOCK => Bc4,
            Format::BC4_SNORM_BLOCK => Bc4Signed,
            Format::BC5_UNORM_BLOCK => Bc5,
            Format::BC5_SNORM_BLOCK => Bc5Signed,
            Format::BC6H_UFLOAT_BLOCK => Bc6h,
            Format::BC6H_SFLOAT_BLOCK => Bc6hSigned,
            Format::BC7_UNORM_BLOCK | Format::BC7_SRGB_BLOCK => Bc7,
            Format::ETC2_R8G8B8_UNORM_BLOCK | Format::ETC2_R8G8B8_SRGB_BLOCK => Etc2Rgb,
            Format::ETC2_R8G8B8A1_UNORM_BLOCK | Format::ETC2_R8G8B8A1_SRGB_BLOCK => Etc2RgbA1,
            Format::ETC2_R8G8B8A8_UNORM_BLOCK | Format::ETC2_R8G8B8A8_SRGB_BLOCK => Etc2Rgba,
            Format::EAC_R11_UNORM_BLOCK => EacR,
            Format::EAC_R11G11_UNORM_BLOCK => EacRg,
            _ => return None,
        }),
    })
}
