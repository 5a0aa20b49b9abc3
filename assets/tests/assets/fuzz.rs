//! Seeded damage to good files. `REGLOW_FUZZ_SECONDS` makes each test go on for that long, from seeds of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;
use png::{BitDepth, ColorType};
use reglow_assets::{Derive, decode_image, read_model};
use reglow_protocol::{FileName, Image, MemoryFiles};
use serde_json::{Value, json};

use crate::corpus::corpus;
use crate::document::Document;
use crate::gltf_extensions::pointed;
use crate::gltf_geometry::{draco_square, meshopt_square, sparse_morph};
use crate::gltf_scenes::{rigged, textured};
use crate::images::{JPEG, chunk, encode, radiance};
use crate::{assert_sound, file, image_formats, mesh_formats, pixels};

/// `case` says whether the damaged file was accepted.
fn fuzz(least_cases: u64, case: impl Fn(&mut Rng) -> bool) {
    let seconds = std::env::var("REGLOW_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let mut counts = [0; 2];
    let first = seconds << 32;
    for seed in (first..).take_while(|&seed| seed < first + least_cases || Instant::now() < end) {
        let accepted = catch_unwind(AssertUnwindSafe(|| case(&mut Rng::with_seed(seed))));
        counts[usize::from(accepted.unwrap_or_else(|_| panic!("seed {seed} failed")))] += 1;
    }
    println!("{} refused, {} accepted", counts[0], counts[1]);
    assert!(counts.iter().all(|&count| count > least_cases / 20));
}

fn damage_bytes(bytes: &mut [u8], random: &mut Rng) {
    for _ in 0..random.usize(1..4).min(bytes.len()) {
        // Headers come first.
        let reach = random.usize(1..=bytes.len());
        bytes[random.usize(..reach)] = [0, 1, 0x7f, 0x80, 0xff, random.u8(..)][random.usize(..6)];
    }
}

fn damage_json(value: &mut Value, random: &mut Rng) {
    const KEYS: &[&str] =
        &["byteStride", "byteOffset", "mode", "material", "skin", "mesh", "NORMAL", "TANGENT", "indices"];
    const WORDS: &[&str] =
        &["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", "weights", "rotation", "STEP", "INDICES", "OCTAHEDRAL"];
    const LARGE: &[u64] = &[255, 256, 5120, 5121, 5122, 5123, 5125, 5126, 65535, 1 << 31, 1 << 32, 1 << 62, u64::MAX];
    match value {
        Value::Object(members) if !members.is_empty() => {
            let key = members.keys().nth(random.usize(..members.len())).unwrap().clone();
            match random.u8(..16) {
                0 => drop(members.remove(&key)),
                1 => drop(members.insert(KEYS[random.usize(..KEYS.len())].into(), random.u8(..8).into())),
                _ => damage_json(&mut members[&key], random),
            }
        }
        Value::Array(items) if !items.is_empty() => {
            let index = random.usize(..items.len());
            match random.u8(..16) {
                0 => drop(items.remove(index)),
                1 => items.push(items[index].clone()),
                _ => damage_json(&mut items[index], random),
            }
        }
        Value::String(_) => *value = WORDS[random.usize(..WORDS.len())].into(),
        _ => {
            let near = value.as_u64().unwrap_or(0).wrapping_add_signed(random.i64(-4..5));
            let choices = [json!(near), json!(random.u8(..8)), json!(LARGE[random.usize(..LARGE.len())]), json!(1e39)];
            *value = choices[random.usize(..choices.len())].clone();
        }
    }
}

#[test]
fn a_damaged_model_is_refused_or_sound() {
    let mut documents = vec![rigged(), textured(), sparse_morph(), draco_square()];
    documents.push(pointed(&[
        ("/materials/0/emissiveFactor", "VEC3"),
        ("/extensions/KHR_lights_punctual/lights/0/range", "SCALAR"),
    ]));
    documents.extend(["TRIANGLES", "INDICES"].map(meshopt_square));
    for file in corpus("gltf", &[".glb"]).iter().filter(|file| file.bytes.len() < 16_000) {
        let glb = gltf::Glb::from_slice(&file.bytes).unwrap();
        documents.push(Document { json: serde_json::from_slice(&glb.json).unwrap(), buffer: glb.bin.unwrap().into() });
    }
    fuzz(3000, |random| {
        let mut document = documents[random.usize(..documents.len())].clone();
        (0..random.u8(..4)).for_each(|_| damage_json(&mut document.json, random));
        if random.bool() {
            damage_bytes(&mut document.buffer, random);
        }
        let mut glb = document.glb();
        if random.u8(..16) == 0 {
            damage_bytes(&mut glb[..24], random);
        }
        let outcome = read_model(&file("m.glb", glb), &MemoryFiles::default(), &Derive::NormalsAndTangents.into());
        assert_ne!(outcome.value.is_some(), outcome.has_errors());
        outcome.value.map(|gltf| assert_sound(&gltf.model)).is_some()
    });
}

#[test]
fn a_damaged_image_is_refused_or_whole() {
    let mut files =
        vec![encode([9, 9], ColorType::Rgb, BitDepth::Sixteen, &[7; 486]), radiance(3, &[[128; 4]; 9]), JPEG.to_vec()];
    let samples = [corpus("pngsuite", &[".png"]), corpus("gltf", &["Fox/screenshot.jpg", "/l.jpg"])].concat();
    files.extend(samples.iter().map(|file| file.bytes.to_vec()));
    fuzz(1000, |random| {
        let mut bytes = files[random.usize(..files.len())].clone();
        damage_bytes(&mut bytes, random);
        // With its checksums mended, damage to a PNG reaches the decoder.
        let mut at = 8;
        while let Some(whole) =
            bytes.get(at..at + 4).map(|length| u32::from_be_bytes(length.try_into().unwrap()) as usize + 12)
            && let Some(damaged) = bytes.get_mut(at..at + whole)
        {
            damaged.copy_from_slice(&chunk(damaged[4..8].try_into().unwrap(), &damaged[8..whole - 4]));
            at += whole;
        }
        is_accepted_whole(&bytes)
    });
}

fn is_accepted_whole(bytes: &[u8]) -> bool {
    let assert_whole = |image: &Image| {
        let cells = (0..image.levels).map(|level| image.grid(level).into_iter().product::<u32>() * image.layers);
        assert_eq!(pixels(image).len(), cells.sum::<u32>() as usize * image.texel_bytes());
    };
    let Ok(image) = decode_image(&FileName::new("a"), bytes, &|_| {}) else { return false };
    assert_whole(&image);
    assert_whole(&reglow_texels::decompress(&image));
    true
}

#[test]
fn a_damaged_image_of_any_other_format_is_refused_or_whole() {
    let files = image_formats::one_of_each();
    fuzz(3000, |random| {
        let mut bytes = files[random.usize(..files.len())].clone();
        damage_bytes(&mut bytes, random);
        is_accepted_whole(&bytes)
    });
}

#[test]
fn a_damaged_mesh_is_refused_or_sound() {
    let files = mesh_formats::one_of_each();
    fuzz(3000, |random| {
        let (name, mut bytes) = files[random.usize(..files.len())].clone();
        if random.bool() {
            damage_bytes(&mut bytes, random);
        } else {
            let at = random.usize(..bytes.len());
            bytes[at] = *random.choice(b"0123456789-/ \n").unwrap();
        }
        mesh_formats::read(name, bytes).value.map(|imported| assert_sound(&imported.model)).is_some()
    });
}

#[test]
fn a_damaged_material_library_never_costs_the_model() {
    fuzz(1000, |random| {
        let mut library = Vec::from(mesh_formats::MTL);
        for _ in 0..3 {
            library[random.usize(..mesh_formats::MTL.len())] = *random.choice(b" \n#-x9").unwrap();
        }
        let files = MemoryFiles::from_iter([("my lib.mtl", str::from_utf8(&library).unwrap())]);
        let outcome = read_model(&file("m.obj", mesh_formats::OBJ), &files, &Default::default());
        assert_sound(&outcome.value.unwrap().model);
        outcome.diagnostics.iter().all(|warning| !warning.message.contains("cannot be read"))
    });
}
