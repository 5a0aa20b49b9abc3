//! Times the importers against the libraries alone: `cargo bench -p reglow-assets [-- PICTURE.png… BASIS.ktx2…]`.

#[path = "../../tests/assets/document.rs"]
mod document;
mod formats;
#[path = "../../tests/assets/samples.rs"]
mod samples;

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::io::Cursor;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use document::{Document, F32};
use reglow_assets::{Derive, Volume, builtin_environment, decode_image, read_model};
use reglow_protocol::{Digest, File, FileName, MemoryFiles, Voxel};
use serde_json::json;

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[expect(unsafe_code, reason = "peak memory can be seen only from inside the allocator")]
// SAFETY: every call is passed on to the system's allocator as it came.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(LIVE.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The least of several runs in milliseconds, which other work on the machine disturbs least.
fn time<T>(mut work: impl FnMut() -> T) -> f64 {
    let once = |_| {
        let start = Instant::now();
        let _result = black_box(work());
        start.elapsed().as_secs_f64() * 1000.0
    };
    let begun = Instant::now();
    (0..200).take_while(|&run| run < 3 || begun.elapsed().as_secs_f32() < 0.7).map(once).fold(f64::INFINITY, f64::min)
}

fn compare(what: &str, ours: f64, other: &str, theirs: f64) {
    println!("{what}: {ours:.3} ms; {other}: {theirs:.3} ms; ratio {:.2}", ours / theirs);
}

fn file(bytes: Vec<u8>) -> File {
    File { name: FileName::new("asset"), identity: Path::new("asset").into(), bytes: bytes.into() }
}

fn points(side: u32) -> impl Iterator<Item = [f32; 2]> {
    (0..=side).flat_map(move |y| (0..=side).map(move |x| [x, y].map(|at| at as f32 / side as f32)))
}

/// The positions and the `2 · side²` triangles of a rippled sheet.
fn ripples(side: u32) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let positions = points(side).map(|[x, y]| [x, y, (x * 40.0).sin() * (y * 30.0).sin() * 0.01]);
    let corners = (0..side).flat_map(|y| (0..side).map(move |x| y * (side + 1) + x));
    let triangles = corners.flat_map(|at| [[at, at + 1, at + side + 2], [at, at + side + 2, at + side + 1]]);
    (positions.collect(), triangles.collect())
}

fn sheet(side: u32, with_normals: bool) -> Document {
    let (positions, triangles) = ripples(side);
    let mut document = Document::new(&positions, triangles.as_flattened());
    document.json["accessors"][0]["min"] = json!([0, 0, -0.01]);
    document.json["accessors"][0]["max"] = json!([1, 1, 0.01]);
    document.attribute("TEXCOORD_0", &points(side).collect::<Vec<_>>(), F32, "VEC2");
    if with_normals {
        document.attribute("NORMAL", &vec![[0.0f32, 0.0, 1.0]; positions.len()], F32, "VEC3");
    }
    document
}

/// Reads and hashes the file, as the daemon does, then imports it.
fn import(path: &Path) -> impl Sized {
    let file = file(std::fs::read(path).unwrap());
    (
        Digest::of_bytes(&file.bytes),
        read_model(&file, &MemoryFiles::default(), &Derive::ForMaterial.into()).value.unwrap(),
    )
}

fn models(path: &Path) {
    for (what, with_normals) in [("a million triangles", true), ("the same without normals", false)] {
        let glb = sheet(708, with_normals).glb();
        std::fs::write(path, &glb).unwrap();
        let theirs = time(|| {
            let bytes = std::fs::read(path).unwrap();
            (Digest::of_bytes(&bytes), gltf::Gltf::from_slice(&bytes).unwrap())
        });
        compare(what, time(|| import(path)), "read, hash and the gltf crate", theirs);
        let before = LIVE.load(Relaxed);
        PEAK.store(before, Relaxed);
        import(path);
        let peak = PEAK.load(Relaxed) - before;
        println!("  peak memory: {:.2} times the file's {} MB", peak as f64 / glb.len() as f64, glb.len() / 1_000_000);
    }
    let glb = file(sheet(224, true).glb());
    let with_tangents = time(|| read_model(&glb, &MemoryFiles::default(), &Derive::NormalsAndTangents.into()));
    println!("100,000 triangles, with tangents computed: {with_tangents:.1} ms");
    let [few, many] = [1000, 10_000].map(|count| {
        let mut document = sheet(1, true);
        document.json["nodes"] = (0..count).map(|x| json!({"mesh": 0, "translation": [x, 0, 0]})).collect();
        document.json["scenes"][0]["nodes"] = (0..count).collect();
        std::fs::write(path, document.glb()).unwrap();
        time(|| import(path))
    });
    compare("10,000 nodes", many, "1,000 nodes", few);
}

fn picture(what: &str, bytes: &[u8]) {
    let theirs = time(|| {
        let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        pixels
    });
    let ours = time(|| decode_image(&FileName::new(what), bytes, &|_| {}).unwrap());
    compare(&format!("{what}, decoded and hashed"), ours, "the png crate", theirs);
}

fn main() {
    let pictures: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for path in &pictures {
        let compare = if path.ends_with(".ktx2") { formats::basis } else { picture };
        compare(path, &std::fs::read(path).unwrap());
    }
    if !pictures.is_empty() {
        return;
    }

    let mut random = fastrand::Rng::with_seed(1);
    // A gradient with grain, compressed as quickly as zlib can.
    let grain: Vec<_> = (0..2048 * 2048 * 3).map(|at| (at / 52_000) as u8 + random.u8(..8)).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2048, 2048);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_filter(png::Filter::Up);
    encoder.set_deflate_compression(png::DeflateCompression::Level(1));
    encoder.write_header().unwrap().write_image_data(&grain).unwrap();
    picture("a 2048² PNG", &bytes);

    formats::images(&grain);
    formats::meshes();
    models(tempfile::NamedTempFile::new().unwrap().path());

    let voxels = file((0..2 << 27).map(|at| (at % 251) as u8).collect());
    let volume = Volume { size: [512; 3], voxel: Voxel::U16, big_endian: false, range: None };
    println!("a 512³ volume of u16: {:.1} ms", time(|| volume.decode(&voxels, &|_| {}).unwrap()));
    println!("the built-in environment: {:.1} ms", time(builtin_environment));
}
