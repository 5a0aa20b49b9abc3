use std::io::Cursor;

use dds::Format as Dds;
use dds::header::Header;
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, WritableImage};
use glam::{Vec3, Vec4};
use ktx2::{Format, SupercompressionScheme};
use reglow_assets::{decode_image, environment};
use reglow_protocol::{BlockFormat, Channels, FileName, Image, Sample};
use reglow_texels::{Rows, cube_from_panorama, cube_texel, decompress};

use crate::samples::{BASIS, PICTURE_FORMATS, dds, ktx2, picture};
use crate::{file, pixels};

const RED_OVER_BLUE: [u8; 6] = [255, 0, 0, 0, 0, 255];
const BC1_RED: [u8; 8] = [0, 0xf8, 0, 0xf8, 0, 0, 0, 0];

fn decode(bytes: &[u8]) -> Image {
    decode_image(&FileName::new("a"), bytes, &|_| {}).unwrap()
}

fn texel(image: &Image, x: usize, y: usize) -> Vec4 {
    Rows::new(&decompress(image)).get(x, y)
}

/// A Zstandard frame of one block, which repeats a byte.
fn zstd_run(byte: u8, count: u8) -> Vec<u8> {
    vec![0x28, 0xb5, 0x2f, 0xfd, 0x20, count, count << 3 | 3, count >> 5, 0, byte]
}

fn float_tiff() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut bytes).unwrap();
    encoder.write_image::<tiff::encoder::colortype::Gray32Float>(1, 2, &[-1.5, 300.0]).unwrap();
    bytes.into_inner()
}

/// One good file of each format and of each way through its decoder.
pub fn one_of_each() -> Vec<Vec<u8>> {
    let mut files = Vec::from(PICTURE_FORMATS.map(|format| picture(format, [4, 4], &RED_OVER_BLUE.repeat(8))));
    files.extend(BASIS.map(Vec::from));
    files.extend([
        float_tiff(),
        dds(&Header::new_cube_map(4, 4, Dds::BC1_UNORM).with_mipmaps(), &BC1_RED.repeat(18)),
        dds(&Header::new_volume(2, 2, 2, Dds::B5G6R5_UNORM), &[7; 16]),
        dds(&Header::new_image(5, 5, Dds::BC6H_UF16), &[3; 64]),
        ktx2(Format::ASTC_6x6_UNORM_BLOCK, [7, 6, 0, 0, 1], None, &[&[0x42; 32]]),
        ktx2(Format::ETC2_R8G8B8A8_UNORM_BLOCK, [3, 5, 0, 2, 1], None, &[&[0x42; 64]]),
        ktx2(Format::R8_UNORM, [4, 4, 0, 0, 1], Some(SupercompressionScheme::Zstandard), &[&zstd_run(9, 16)]),
    ]);
    files
}

#[test]
fn each_picture_format_is_upright() {
    for format in PICTURE_FORMATS {
        let image = decode(&picture(format, [1, 2], &RED_OVER_BLUE));
        assert_eq!([0, 1].map(|y| texel(&image, 0, y)), [Vec3::X.extend(1.0), Vec3::Z.extend(1.0)], "{format:?}");
    }
}

#[test]
fn an_exr_may_be_grey_or_a_renderer_s_pass() {
    let decoded = |channels: &[(&str, f32)]| {
        let channel =
            |&(name, value): &(&str, f32)| AnyChannel::new(name, FlatSamples::F16(vec![half::f16::from_f32(value)]));
        let image = exr::image::Image::from_channels((1, 1), AnyChannels::sort(channels.iter().map(channel).collect()));
        let mut bytes = Cursor::new(Vec::new());
        image.write().to_buffered(&mut bytes).unwrap();
        decode(bytes.get_ref())
    };
    let height = decoded(&[("Z", 300.0)]);
    assert_eq!((height.channels, height.sample, texel(&height, 0, 0).x), (Channels::R, Sample::F16, 300.0));
    let passes = [
        ("L.AO.R", 0.0),
        ("L.AO.G", 0.0),
        ("L.AO.B", 0.0),
        ("L.Combined.R", 1.0),
        ("L.Combined.G", 2.0),
        ("L.Combined.B", 3.0),
    ];
    assert_eq!(texel(&decoded(&passes), 0, 0), Vec4::new(1.0, 2.0, 3.0, 1.0));
}

#[test]
fn levels_and_layers_come_in_one_order_from_both_containers() {
    // Each texel holds ten times its level plus its face.
    let by_face = Vec::from_iter((0..6).flat_map(|face| [face, face, face, face, 10 + face]));
    let levels: [Vec<u8>; 2] = [(0..24).map(|at| at / 4).collect(), (10..16).collect()];
    for bytes in [
        dds(&Header::new_cube_map(2, 2, Dds::R8_UNORM).with_mipmaps(), &by_face),
        ktx2(Format::R8_UNORM, [2, 2, 0, 0, 6], None, &[&levels[0], &levels[1]]),
    ] {
        let image = decode(&bytes);
        assert_eq!((image.size, image.layers, image.levels, pixels(&image)), ([2, 2, 1], 6, 2, levels.concat()));
    }
    let slices = Vec::from_iter(0..9);
    let volume = decode(&dds(&Header::new_volume(2, 2, 2, Dds::R8_UNORM).with_mipmaps(), &slices));
    assert_eq!((volume.size, volume.layers, pixels(&volume)), ([2, 2, 2], 1, slices));
}

#[test]
fn blocks_stay_compressed_and_decompress_to_what_a_device_reads() {
    // ASTC's block of one colour, and ETC2's with the least step from a base colour.
    let astc = [0xfc, 0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0, 0xff, 0xff];
    for (format, block, blocks, red) in [
        (Format::BC1_RGB_SRGB_BLOCK, &BC1_RED[..], BlockFormat::Bc1, 1.0),
        (Format::BC4_UNORM_BLOCK, &[255, 255, 0, 0, 0, 0, 0, 0], BlockFormat::Bc4, 1.0),
        (Format::BC4_SNORM_BLOCK, &[0x81, 0x81, 0, 0, 0, 0, 0, 0], BlockFormat::Bc4Signed, -1.0),
        (Format::ETC2_R8G8B8_UNORM_BLOCK, &[0xff, 0, 0, 0, 0, 0, 0, 0], BlockFormat::Etc2Rgb, 1.0),
        (Format::ASTC_6x5_SRGB_BLOCK, &astc, BlockFormat::Astc(3), 1.0),
    ] {
        let stored = block.repeat(40_usize.div_ceil(blocks.size()[1] as usize));
        let image = decode(&ktx2(format, [3, 39, 0, 0, 1], None, &[&stored]));
        assert_eq!((image.blocks, pixels(&image)), (Some(blocks), stored));
        assert!(texel(&image, 2, 38).abs_diff_eq(Vec4::new(red, 0.0, 0.0, 1.0), 0.01), "{format:?}");
    }
}

#[test]
fn packed_and_supercompressed_texels_are_unpacked() {
    let zlib = fdeflate::compress_to_vec(&[51]);
    for (bytes, expected) in [
        (dds(&Header::new_image(1, 1, Dds::B8G8R8A8_UNORM), &[0, 51, 255, 0]), [1.0, 0.2, 0.0, 0.0]),
        (ktx2(Format::R8G8_UNORM, [1, 1, 0, 0, 1], None, &[&[255, 51]]), [1.0, 0.2, 0.0, 1.0]),
        (ktx2(Format::R8G8_SNORM, [1, 1, 0, 0, 1], None, &[&[0x81, 127]]), [-1.0, 1.0, 0.0, 1.0]),
        (ktx2(Format::E5B9G9R9_UFLOAT_PACK32, [1, 1, 0, 0, 1], None, &[&[5, 0, 0, 24 << 3]]), [5.0, 0.0, 0.0, 1.0]),
        (ktx2(Format::R8_UNORM, [1, 1, 0, 0, 1], Some(SupercompressionScheme::ZLIB), &[&zlib]), [0.2, 0.2, 0.2, 1.0]),
        (one_of_each().pop().unwrap(), [9.0 / 255.0, 9.0 / 255.0, 9.0 / 255.0, 1.0]),
    ] {
        assert_eq!(texel(&decode(&bytes), 0, 0), Vec4::from(expected));
    }
}

#[test]
fn basis_becomes_bc7_with_its_levels() {
    for image in BASIS.map(decode) {
        assert_eq!((image.blocks, image.levels), (Some(BlockFormat::Bc7), 4));
        assert!(texel(&image, 0, 0).abs_diff_eq(Vec3::X.extend(1.0), 0.05));
        assert!(texel(&image, 7, 7).abs_diff_eq(Vec3::Z.extend(1.0), 0.05));
    }
}

#[test]
fn a_panorama_and_its_cube_agree() {
    // The quarter around −Z is red in the upper half.
    let panorama = Vec::from_iter(
        (0..64 * 32).flat_map(|at| [255 * u8::from(at < 64 * 16 && (24..40).contains(&(at % 64))), 0, 0]),
    );
    let bytes = picture(image::ImageFormat::Bmp, [64, 32], &panorama);
    let cube = cube_from_panorama(&decode(&bytes));
    for (direction, red) in
        [([0.3, 0.3, -1.0], 1.0), ([0.3, -0.3, -1.0], 0.0), ([0.0, 0.3, 1.0], 0.0), ([0.0, 1.0, -0.5], 1.0)]
    {
        let (x, y) = cube_texel(direction.into(), 16);
        assert_eq!(texel(&cube, x, y).x, red, "{direction:?}");
    }
    let faces = dds(&Header::new_cube_map(16, 16, Dds::R8G8B8A8_UNORM), &pixels(&cube));
    let [from_panorama, from_cube] = [bytes, faces].map(|bytes| environment(&file("a", bytes)).unwrap());
    for x in [0, 100, 128, 200] {
        assert!(texel(&from_panorama, x, 250).abs_diff_eq(texel(&from_cube, x, 250), 0.02));
    }
}

#[test]
fn each_refusal_has_its_cause() {
    let grey = |shape, levels: &[&[u8]]| ktx2(Format::R8_UNORM, shape, None, levels);
    let mut cases = vec![
        (grey([20_000, 1, 0, 0, 1], &[&[0]]), "limit of 16384 pixels"),
        (grey([1, 1, 0, 5000, 1], &[&[0]]), "the limit is 2048"),
        (grey([16_384, 16_384, 0, 2, 6], &[&[0]]), "limit of 2 GiB"),
        (grey([1, 1, 0, 0, 1], &[&[0], &[0]]), "no room for 2 mip levels"),
        (grey([2, 2, 0, 0, 1], &[&[0]]), "level 0 has the wrong length"),
        (ktx2(Format::D32_SFLOAT, [1, 1, 0, 0, 1], None, &[&[0; 4]]), "D32_SFLOAT, is not supported"),
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "git lfs pull"),
        (b"\xabKTX 11\xbb".to_vec(), "convert it to KTX2"),
        (dds(&Header::new_image(8, 8, Dds::BC1_UNORM), &BC1_RED), "ends too soon"),
    ];
    cases.extend(one_of_each().into_iter().map(|bytes| (bytes[..bytes.len() / 2].to_vec(), "cannot decode this")));
    for (bytes, cause) in cases {
        let message = decode_image(&FileName::new("a"), &bytes, &|_| {}).unwrap_err().message;
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
    }
}

#[test]
fn a_grey_dds_is_read_whatever_its_masks() {
    for (flags, channels, texel) in [(0x2_0000, Channels::R, &[9][..]), (0x2_0001, Channels::Rg, &[9, 200])] {
        let mut header = [0u32; 32];
        header[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x1007, 1, 1]);
        header[19..24].copy_from_slice(&[32, flags, 0, 8 * texel.len() as u32, 0xff00_0000]);
        let image = decode(&[bytemuck::cast_slice(&header), texel].concat());
        assert_eq!((image.channels, &image.bands[0].bytes()[..]), (channels, texel));
    }
}

#[test]
fn a_tiff_may_be_one_channel_of_floats() {
    let heights = decode(&float_tiff());
    assert_eq!((heights.channels, [0, 1].map(|y| texel(&heights, 0, y).x)), (Channels::R, [-1.5, 300.0]));
}
