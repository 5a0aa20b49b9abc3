use std::sync::Mutex;

use png::{BitDepth, ColorType, DeflateCompression};
use reglow_assets::{Orient, decode_image, decode_oriented};
use reglow_protocol::{Channels, FileName, Image, Sample};

use crate::pixels;

pub fn encode(size: [u32; 2], color: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.set_deflate_compression(DeflateCompression::Level(1));
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

/// A Radiance file without compression, whose pixels are red, green, blue and an exponent.
pub fn radiance(width: usize, pixels: &[[u8; 4]]) -> Vec<u8> {
    let header = format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {} +X {width}\n", pixels.len() / width);
    [header.as_bytes(), pixels.as_flattened()].concat()
}

pub fn chunk(name: &[u8; 4], content: &[u8]) -> Vec<u8> {
    let checked = [name, content].concat();
    [&(content.len() as u32).to_be_bytes()[..], &checked, &crc32fast::hash(&checked).to_be_bytes()].concat()
}

/// A PNG from the last five bytes of its header, and the chunks between that and its end.
fn assemble([width, height]: [u32; 2], format: [u8; 5], chunks: &[Vec<u8>]) -> Vec<u8> {
    let header = [&width.to_be_bytes()[..], &height.to_be_bytes(), &format].concat();
    [b"\x89PNG\r\n\x1a\n".to_vec(), chunk(b"IHDR", &header), chunks.concat(), chunk(b"IEND", &[])].concat()
}

fn decode(bytes: &[u8]) -> Result<Image, String> {
    decode_image(&FileName::new("a.png"), bytes, &|_| {}).map_err(|error| error.message)
}

fn grain(count: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(|_| random.u8(..4)).collect()
}

pub const JPEG: &[u8] = include_bytes!("halves.jpg");
const GREY: [u8; 5] = [8, 0, 0, 0, 0];

#[test]
fn a_png_keeps_its_channels_and_every_bit() {
    for (color, channels) in [
        (ColorType::Grayscale, Channels::R),
        (ColorType::GrayscaleAlpha, Channels::Rg),
        (ColorType::Rgb, Channels::Rgb),
        (ColorType::Rgba, Channels::Rgba),
    ] {
        for (depth, sample) in [(BitDepth::Eight, Sample::U8), (BitDepth::Sixteen, Sample::U16)] {
            let mut data = grain(701 * 333 * channels as usize * sample.bytes());
            let image = decode(&encode([701, 333], color, depth, &data)).unwrap();
            assert_eq!((image.size, image.channels, image.sample), ([701, 333, 1], channels, sample));
            data.chunks_mut(sample.bytes()).for_each(<[u8]>::reverse);
            assert!(pixels(&image) == data, "{color:?} {depth:?}");
        }
    }
}

#[test]
fn every_way_of_compressing_gives_the_same_pixels() {
    use DeflateCompression::*;
    let mut random = fastrand::Rng::with_seed(1);
    // Stretches of noise, each with its own share of matches, which overlap themselves or reach far back.
    let mut data = vec![0];
    while data.len() < 1 << 20 {
        let (spread, longest) = (random.u8(..), 1 << random.u8(..10));
        for _ in 0..random.usize(..2000) {
            data.extend((0..random.u8(..4)).map(|_| random.u8(..=spread).min(random.u8(..))));
            let distance = (1usize << random.u8(..16)).min(data.len());
            let distance = random.usize(1..=distance);
            (0..random.usize(..longest)).for_each(|_| data.push(data[data.len() - distance]));
        }
    }
    data.truncate(1 << 20);
    for compression in [NoCompression, FdeflateUltraFast, Level(1), Level(4), Level(9)] {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 1024, 1024);
        encoder.set_filter(png::Filter::NoFilter);
        encoder.set_deflate_compression(compression);
        encoder.write_header().unwrap().write_image_data(&data).unwrap();
        assert!(pixels(&decode(&bytes).unwrap()) == data, "{compression:?}");
    }
}

#[test]
fn a_palette_counts_as_rgb_and_transparency_adds_alpha() {
    let (palette, row) = (chunk(b"PLTE", &[1, 2, 3, 4, 5, 6]), chunk(b"IDAT", &fdeflate::compress_to_vec(&[0, 0x80])));
    let opaque = assemble([2, 1], [1, 3, 0, 0, 0], &[palette.clone(), row.clone()]);
    assert_eq!(pixels(&decode(&opaque).unwrap()), [4, 5, 6, 1, 2, 3]);
    let clear = assemble([2, 1], [1, 3, 0, 0, 0], &[palette, chunk(b"tRNS", &[9]), row]);
    assert_eq!(pixels(&decode(&clear).unwrap()), [4, 5, 6, 255, 1, 2, 3, 9]);
}

#[test]
fn what_encoders_add_changes_nothing() {
    let rows = fdeflate::compress_to_vec(&[0, 7, 8]);
    let whole = chunk(b"IDAT", &rows);
    let in_bytes: Vec<_> = rows.chunks(1).flat_map(|byte| [chunk(b"IDAT", byte), chunk(b"IDAT", &[])]).collect();
    for bytes in [
        assemble([2, 1], GREY, &in_bytes),
        assemble([2, 1], GREY, &[chunk(b"iCCP", b"not a profile"), chunk(b"gAMA", &[0, 0, 1, 0]), whole.clone()]),
        assemble([2, 1], GREY, &[chunk(b"IDAT", &fdeflate::compress_to_vec(&[0, 7, 8, 0, 1, 1]))]),
        [assemble([2, 1], GREY, &[whole]), b"a trailer".to_vec()].concat(),
    ] {
        assert_eq!(decode(&bytes).map(|image| pixels(&image)), Ok(vec![7, 8]));
    }
}

#[test]
fn every_band_is_announced_and_an_edit_changes_few() {
    let mut data = grain(600 * 600);
    let announced = Mutex::new(Vec::new());
    let bytes = encode([600, 600], ColorType::Grayscale, BitDepth::Eight, &data);
    let before = decode_image(&FileName::new("a.png"), &bytes, &|band| announced.lock().unwrap().push(band.clone()));
    let before = before.unwrap().bands;
    assert_eq!(before, announced.into_inner().unwrap());
    data[600 * 300] += 1;
    let after = decode(&encode([600, 600], ColorType::Grayscale, BitDepth::Eight, &data)).unwrap().bands;
    assert!(before.len() > 16);
    assert_eq!(before.iter().zip(&after).filter(|(before, after)| before != after).count(), 1);
}

#[test]
fn a_jpeg_decodes_to_rgb() {
    let image = decode(JPEG).unwrap();
    assert_eq!((image.size, image.channels, image.sample), ([32, 9, 1], Channels::Rgb, Sample::U8));
    let expected = [[200, 40, 40].repeat(16), [40, 40, 200].repeat(16)].concat().repeat(9);
    assert!(pixels(&image).into_iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 2));
}

#[test]
fn hdr_keeps_light_above_one() {
    let image = decode(&radiance(2, &[[128, 64, 0, 129], [128, 128, 128, 139]])).unwrap();
    assert_eq!((image.channels, image.sample), (Channels::Rgb, Sample::F32));
    assert_eq!(bytemuck::pod_collect_to_vec::<_, f32>(&pixels(&image)), [1.0, 0.5, 0.0, 1024.0, 1024.0, 1024.0]);
}

#[test]
fn damage_is_named() {
    let rows = fdeflate::compress_to_vec(&[0, 7, 8]);
    let with_rows = |size, format, rows: &[u8]| assemble(size, format, &[chunk(b"IDAT", rows)]);
    let good = with_rows([2, 1], GREY, &rows);
    let flipped = |bytes: &[u8], from_end: usize| {
        let mut bytes = bytes.to_vec();
        let at = bytes.len() - from_end;
        bytes[at] ^= 1;
        bytes
    };
    for (bytes, cause) in [
        (Vec::new(), "empty"),
        (b"%PDF-1.7".to_vec(), "not a PNG, JPEG, WebP"),
        (good[..good.len() - 1].to_vec(), "ends too soon"),
        (flipped(&good, 13), "CRC error"),
        (assemble([2, 1], GREY, &[flipped(&chunk(b"tEXt", b"a\0b"), 1)]), "CRC error"),
        (with_rows([2, 1], GREY, &flipped(&rows, 1)), "WrongChecksum"),
        (with_rows([2, 2], GREY, &rows), "PNG"),
        (assemble([2, 1], GREY, &[]), "IDAT"),
        (with_rows([16385, 1], GREY, &rows), "16384"),
        (with_rows([16384, 16384], [16, 6, 0, 0, 1], &rows), "too short for 16384×16384"),
        (b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 16000\n".to_vec(), "2 GiB"),
        (b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 9000 +X 9000\n".to_vec(), "too short"),
        (JPEG[..JPEG.len() - 20].to_vec(), "JPEG"),
    ] {
        let message = decode(&bytes).unwrap_err();
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
    }
}

#[test]
fn exif_orientation_turns_a_picture_upright_unless_it_is_wanted_as_stored() {
    let exif =
        |orientation: u8| [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation][..], &[0; 7]].concat();
    let rows = chunk(b"IDAT", &fdeflate::compress_to_vec(&[0, 1, 2, 3, 0, 4, 5, 6]));
    for (orientation, width, upright) in [
        (1, 3, [1, 2, 3, 4, 5, 6]),
        (2, 3, [3, 2, 1, 6, 5, 4]),
        (3, 3, [6, 5, 4, 3, 2, 1]),
        (4, 3, [4, 5, 6, 1, 2, 3]),
        (5, 2, [1, 4, 2, 5, 3, 6]),
        (6, 2, [4, 1, 5, 2, 6, 3]),
        (7, 2, [6, 3, 5, 2, 4, 1]),
        (8, 2, [3, 6, 2, 5, 1, 4]),
    ] {
        let bytes = assemble([3, 2], GREY, &[chunk(b"eXIf", &exif(orientation)), rows.clone()]);
        let image = decode(&bytes).unwrap();
        assert_eq!((image.size[0], pixels(&image)), (width, upright.into()), "{orientation}");
        let stored = decode_oriented(&FileName::new("a.png"), &bytes, Orient::AsStored, &|_| {}).unwrap();
        assert_eq!(pixels(&stored), [1, 2, 3, 4, 5, 6]);
    }
    let photo = decode(&[&JPEG[..2], b"\xff\xe1\0\x22Exif\0\0", &exif(6), &JPEG[2..]].concat()).unwrap();
    assert_eq!(photo.size, [9, 32, 1]);
    assert!(pixels(&photo)[8 * 3] > 190, "the red left half is on top");
}
