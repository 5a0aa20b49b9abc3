//! Public test files, under the folder that `REGLOW_TEST_DATA` names. Without it these tests are skipped.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use reglow_assets::{Derive, ImageSource, decode_image, read_model};
use reglow_protocol::{File, FileName, Files, Primitive, ReadError, Semantic};

use crate::{assert_sound, drawn, file, pixels};

struct Disk;

impl Files for Disk {
    fn read(&self, name: &FileName) -> Result<File, ReadError> {
        fs::read(name.as_str()).map(|bytes| file(name.as_str(), bytes)).map_err(|_| ReadError::Missing)
    }
}

pub fn corpus(folder: &str, suffixes: &[&str]) -> Vec<File> {
    fn walk(path: PathBuf) -> Vec<PathBuf> {
        let Ok(entries) = fs::read_dir(&path) else { return vec![path] };
        entries.flat_map(|entry| walk(entry.unwrap().path())).collect()
    }
    let Some(root) = std::env::var_os("REGLOW_TEST_DATA") else { return Vec::new() };
    let mut names: Vec<_> =
        walk(Path::new(&root).join(folder)).iter().map(|path| FileName::new(path.to_str().unwrap())).collect();
    names.retain(|name| suffixes.iter().any(|suffix| name.ends_with(suffix)));
    names.sort();
    assert!(!names.is_empty());
    names.iter().map(|name| Disk.read(name).unwrap()).collect()
}

#[test]
fn valid_pngs_decode_as_the_png_crate_decodes_them_alone() {
    for file in corpus("pngsuite", &[".png"]) {
        let image = decode_image(&file.name, &file.bytes, &|_| {}).unwrap();
        let mut decoder = png::Decoder::new(Cursor::new(&file.bytes));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        let mut expected = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut expected).unwrap();
        expected.chunks_mut(image.sample.bytes()).for_each(<[u8]>::reverse);
        assert!(pixels(&image) == expected, "{}", file.name);
    }
}

#[test]
fn invalid_pngs_are_refused() {
    for file in corpus("pngsuite-invalid", &[".png"]) {
        assert!(decode_image(&file.name, &file.bytes, &|_| {}).is_err(), "{}", file.name);
    }
}

#[test]
fn jpegs_decode_whole_and_fail_when_cut() {
    for file in corpus("gltf", &[".jpg"]) {
        let image = decode_image(&file.name, &file.bytes, &|_| {}).unwrap();
        assert_eq!(pixels(&image).len(), image.row_bytes() * image.size[1] as usize);
        assert!(decode_image(&file.name, &file.bytes[..file.bytes.len() * 9 / 10], &|_| {}).is_err(), "{}", file.name);
    }
}

#[test]
fn every_sample_model_loads_with_its_images() {
    for file in corpus("gltf", &[".gltf", ".glb"]) {
        let outcome = read_model(&file, &Disk, &Derive::NormalsAndTangents.into());
        assert_eq!(outcome.diagnostics, []);
        let gltf = outcome.value.unwrap();
        assert_sound(&gltf.model);
        assert!(gltf.model.nodes.iter().any(|node| node.mesh.is_some()), "{}", file.name);
        for image in gltf.images {
            let bytes = match image.source {
                ImageSource::File(name) => Disk.read(&name).unwrap().bytes,
                ImageSource::Embedded(blob) => blob.bytes().clone(),
            };
            decode_image(&file.name, &bytes, &|_| {}).unwrap();
        }
    }
}

#[test]
fn draco_samples_match_their_plain_twins() {
    for packed in corpus("gltf", &[".gltf"]).iter().filter(|file| file.name.as_str().contains("-Draco")) {
        let plain = Disk.read(&FileName::new(&packed.name.as_str().replace("-Draco", ""))).unwrap();
        let [packed, plain] =
            [packed, &plain].map(|file| read_model(file, &Disk, &Default::default()).value.unwrap().model);
        let primitives =
            packed.meshes.iter().zip(&plain.meshes).flat_map(|(a, b)| a.primitives.iter().zip(&b.primitives));
        for (packed, plain) in primitives {
            // Draco reorders the triangles, which leaves the means as they were.
            let mean = |primitive: &Primitive, semantic| {
                let values = drawn(primitive, semantic);
                values.iter().map(|value| value.abs()).sum::<glam::Vec4>() / values.len() as f32
            };
            for &semantic in plain.attributes.keys().filter(|semantic| !matches!(semantic, Semantic::Joints(_))) {
                assert!(mean(packed, semantic).abs_diff_eq(mean(plain, semantic), 0.01), "{semantic:?}");
            }
        }
    }
}

#[test]
fn computed_tangents_match_an_exporters() {
    for original in corpus("gltf", &["Suzanne.gltf"]) {
        let stripped = file(original.name.as_str(), original.text().replace("\"TANGENT\"", "\"_UNUSED\""));
        let [given, computed] = [original, stripped].map(|file| {
            let model = read_model(&file, &Disk, &Derive::NormalsAndTangents.into()).value.unwrap().model;
            drawn(&model.meshes[0].primitives[0], Semantic::Tangent)
        });
        // This exporter gave every tangent the opposite sign to the one that glTF prescribes.
        let alike =
            given.iter().zip(&computed).filter(|(a, b)| a.w == -b.w && a.truncate().dot(b.truncate()) > 0.7).count();
        assert!(alike > given.len() * 9 / 10, "{alike} of {}", given.len());
    }
}
