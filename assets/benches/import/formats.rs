//! Each further format on a small and a large file, beside its library.
//!
//! An importer also hashes what it makes, since data is sent and found by its content. So the library is timed both
//! alone and with its result hashed.

use std::io::Cursor;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use dds::header::Header;
use ply_rs_bw::ply::{Property, PropertyAccess, PropertyAccessResult};
use reglow_assets::{ModelOptions, decode_image, read_model};
use reglow_protocol::{Digest, File, FileName, MemoryFiles};

use crate::{file, ripples, samples, time};

fn report(what: &str, ours: f64, library: &str, theirs: impl Fn() -> Vec<Vec<u8>>) {
    let alone = time(&theirs);
    let hashed = time(|| Vec::from_iter(theirs().iter().map(|bytes| Digest::of_bytes(bytes))));
    let ratios = format!("ratio {:.2}, and {:.2} with its result hashed", ours / alone, ours / hashed);
    println!("{what}: {ours:.3} ms; {library}: {alone:.3} ms; {ratios}");
}

fn image(what: &str, bytes: &[u8], library: &str, theirs: impl Fn() -> Vec<Vec<u8>>) {
    report(what, time(|| decode_image(&FileName::new(what), bytes, &|_| {}).unwrap()), library, theirs);
}

pub fn basis(what: &str, bytes: &[u8]) {
    image(what, bytes, "basisu", || {
        let transcoder = Transcoder::new(bytes).unwrap();
        let level = |level| transcoder.transcode(level, TargetFormat::Bc7Rgba, DecodeFlags::NONE).unwrap();
        (0..transcoder.level_count()).map(level).collect()
    });
}

/// `grain` is a picture of 2048² texels in RGB.
pub fn images(grain: &[u8]) {
    for side in [64, 2048] {
        let rgb = &grain[..3 * (side * side) as usize];
        for format in samples::PICTURE_FORMATS {
            let bytes = samples::picture(format, [side; 2], rgb);
            let decode = || vec![image::load_from_memory_with_format(&bytes, format).unwrap().into_bytes()];
            image(&format!("{format:?}, {side}²"), &bytes, "image", decode);
        }
        let blocks = &rgb[..(side * side) as usize];
        let bytes = samples::dds(&Header::new_image(side, side, dds::Format::BC7_UNORM), blocks);
        image(&format!("DDS of BC7, {side}²"), &bytes, "dds", || {
            vec![
                dds::Decoder::new(Cursor::new(&bytes)).unwrap().into_reader().into_inner()
                    [bytes.len() - blocks.len()..]
                    .to_vec(),
            ]
        });
        let bytes = samples::ktx2(ktx2::Format::BC7_UNORM_BLOCK, [side, side, 0, 0, 1], None, &[blocks]);
        let levels = || ktx2::Reader::new(&bytes).unwrap().levels().map(|level| level.data.to_vec()).collect();
        image(&format!("KTX2 of BC7, {side}²"), &bytes, "ktx2", levels);
    }
    basis("ETC1S, 8²", samples::BASIS[0]);
    basis("UASTC, 8²", samples::BASIS[1]);
}

/// The least that the PLY parser can be asked to keep.
#[derive(Default)]
struct Element(Vec<i32>, [f32; 3]);

impl PropertyAccess for Element {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        match property {
            Property::Float(value) => self.1[usize::from(name.as_bytes()[0] - b'x')] = value,
            Property::ListInt(list) => self.0 = list,
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

pub fn meshes() {
    for side in [22, 500] {
        let (positions, triangles) = ripples(side);
        let mesh = |name: &str, bytes: &[u8], library, theirs: &dyn Fn(&[u8]) -> Vec<Vec<u8>>| {
            let file = File { name: FileName::new(name), ..file(bytes.to_vec()) };
            let ours = time(|| read_model(&file, &MemoryFiles::default(), &ModelOptions::default()).value.unwrap());
            report(&format!("{name}, {} triangles", triangles.len()), ours, library, || theirs(bytes));
        };
        mesh("a.obj", &samples::obj(&positions, &triangles), "tobj", &|mut bytes| {
            let loaded = tobj::load_obj_buf(&mut bytes, &tobj::GPU_LOAD_OPTIONS, |_| Ok(Default::default()));
            let mesh = loaded.unwrap().0.remove(0).mesh;
            vec![bytemuck::cast_slice(&mesh.positions).to_vec(), bytemuck::cast_slice(&mesh.indices).to_vec()]
        });
        mesh("a.ply", &samples::ply(&positions, &triangles), "ply-rs-bw", &|mut bytes| {
            let payload = ply_rs_bw::parser::Parser::<Element>::new().read_ply(&mut bytes).unwrap().payload;
            let positions = Vec::from_iter(payload["vertex"].iter().map(|vertex| vertex.1));
            let indices = Vec::from_iter(payload["face"].iter().flat_map(|face| &face.0).copied());
            vec![bytemuck::cast_slice(&positions).to_vec(), bytemuck::cast_slice(&indices).to_vec()]
        });
        mesh("a.stl", &samples::stl(&positions, &triangles), "a copy of its corners", &|bytes| {
            vec![Vec::from_iter(bytes[84..].chunks(50).map(|triangle| &triangle[12..48])).concat()]
        });
    }
}
