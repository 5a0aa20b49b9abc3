//! Writes images and meshes in the formats that the tests and the benchmark read.

use std::io::Cursor;

use dds::header::Header;
use image::{DynamicImage, ImageFormat, RgbImage};
use ktx2::{Format, Index, LevelIndex, SupercompressionScheme};

/// Eight texels a side, red above blue, with mip levels. Binomial's encoder made them, the second with Zstandard.
pub const BASIS: [&[u8]; 2] = [include_bytes!("etc1s.ktx2"), include_bytes!("uastc.ktx2")];

pub const PICTURE_FORMATS: [ImageFormat; 5] =
    [ImageFormat::WebP, ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::Tiff, ImageFormat::OpenExr];

pub fn picture(format: ImageFormat, [width, height]: [u32; 2], rgb: &[u8]) -> Vec<u8> {
    let image = DynamicImage::from(RgbImage::from_raw(width, height, rgb.to_vec()).unwrap());
    let image = if format == ImageFormat::OpenExr { image.to_rgb32f().into() } else { image };
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn dds(header: &Header, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    header.write(&mut bytes).unwrap();
    [&bytes, data].concat()
}

/// `shape` is the width, height, depth, layers and faces. The levels are as they are to be stored.
pub fn ktx2(format: Format, shape: [u32; 5], scheme: Option<SupercompressionScheme>, levels: &[&[u8]]) -> Vec<u8> {
    let [pixel_width, pixel_height, pixel_depth, layer_count, face_count] = shape;
    let descriptor = ktx2::Header::LENGTH + levels.len() * LevelIndex::LENGTH;
    let header = ktx2::Header {
        format: Some(format),
        type_size: 1,
        pixel_width,
        pixel_height,
        pixel_depth,
        layer_count,
        face_count,
        level_count: levels.len() as u32,
        supercompression_scheme: scheme,
        index: Index {
            dfd_byte_offset: descriptor as u32,
            dfd_byte_length: 4,
            kvd_byte_offset: 0,
            kvd_byte_length: 0,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    let (mut bytes, mut byte_offset) = (header.as_bytes().to_vec(), descriptor as u64 + 4);
    for level in levels {
        let byte_length = level.len() as u64;
        bytes.extend(LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length }.as_bytes());
        byte_offset += byte_length;
    }
    [bytes, vec![4, 0, 0, 0], levels.concat()].concat()
}

pub fn obj(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Vec<u8> {
    let vertices = positions.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let faces = triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    String::from_iter(vertices.chain(faces)).into()
}

pub fn ply(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Vec<u8> {
    let mut bytes = Vec::from(format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n\
         element face {}\nproperty list uchar int vertex_indices\nend_header\n",
        positions.len(),
        triangles.len()
    ));
    bytes.extend(bytemuck::cast_slice(positions));
    for triangle in triangles {
        bytes.push(3);
        bytes.extend(bytemuck::bytes_of(triangle));
    }
    bytes
}

/// Its header begins as a text file's does.
pub fn stl(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Vec<u8> {
    let mut bytes = Vec::from(format!("{:80}", "solid part\n"));
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        bytes.extend([0; 12]);
        bytes.extend(bytemuck::bytes_of(&triangle.map(|vertex| positions[vertex as usize])));
        bytes.extend([0; 2]);
    }
    bytes
}
