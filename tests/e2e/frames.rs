//! What the viewer asks of the device.

use std::cell::RefCell;
use std::path::Path;

use reglow_daemon::build_once;
use reglow_project::{Importer, Input, Scope};
use reglow_protocol::{Blob, BlockFormat, Channels, Image, Sample, Snapshot};
use reglow_viewer::{Gpu, Player};

use crate::harness::*;

const FRAMES: usize = 10;

thread_local!(static CREATED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

struct Creations;

impl log::Log for Creations {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("wgpu_core")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata())
            && let Some((_, rest)) = record.args().to_string().split_once("::create_")
        {
            CREATED.with_borrow_mut(|created| created.extend(rest.split([' ', '(']).next().map(String::from)));
        }
    }

    fn flush(&self) {}
}

#[test]
fn a_frame_creates_nothing_but_its_command_encoder() {
    log::set_logger(&Creations).unwrap();
    log::set_max_level(log::LevelFilter::Trace);
    let gpu = Gpu::open(&Gpu::instance(), None).unwrap();
    for example in ["showcase", "particles", "reaction-diffusion", "shadow-map", "volume"] {
        let snapshot = snapshot_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(example));
        let (mut player, _) = Player::load(&gpu, snapshot, [32, 32]).unwrap();
        // The first frame of a scene whose loops are on a budget makes room for the last good picture.
        player.draw_alone().unwrap();
        player.clock.step();
        CREATED.take();
        for _ in 0..FRAMES {
            player.draw_alone().unwrap();
            player.clock.step();
        }
        assert_eq!(CREATED.take(), ["command_encoder"; FRAMES], "{example}");
    }
}

fn snapshot_of(folder: &Path) -> Snapshot {
    build_once(Importer::new(Input::new(&[folder.to_owned()]).unwrap(), Scope::Shown), |_, _| {}).snapshot().clone()
}

/// The colours of an image that fills the picture, whose levels, layers or blocks no decoder gives yet.
fn shown(declaration: &str, colour: &str, image: Image) -> Result<Vec<u8>, String> {
    let shader = format!(
        "{declaration} var t_sampler: sampler;
        @fragment fn fs(@builtin(position) p: vec4f) -> @location(0) vec4f {{ let x = i32(p.x); return {colour}; }}"
    );
    let source = if declaration.contains("array") { "layers = [\"a.png\"]" } else { "file = \"a.png\"" };
    let scene = format!("[[pass]]\neffect = \"a.wgsl\"\nuniforms = {{ t = {{ {source}, mipmaps = true }} }}\n");
    let project = Project::new(&[("reglow.toml", &scene), ("a.wgsl", &shader)]);
    project.write("a.png", Picture::from_fn(1, 1, |_, _| BLACK).png());
    let mut snapshot = snapshot_of(&project.path(""));
    assert_eq!((snapshot.images.len(), &snapshot.report.diagnostics), (1, &Vec::new()));
    snapshot.images.values_mut().for_each(|old| *old = image.clone().into());
    let (mut player, refusals) = Player::load(&Gpu::open(&Gpu::instance(), None).unwrap(), snapshot, [4, 1]).unwrap();
    player.draw_alone().unwrap();
    refusals.first().map_or(Ok(player.picture().unwrap().rgb), |refusal| Err(refusal.diagnostic.message.clone()))
}

#[test]
fn an_images_own_levels_and_layers_are_used() {
    let bands = [vec![10; 4], vec![20; 4], vec![30], vec![40]].map(Blob::new).into();
    let image = Image { layers: 2, levels: 2, ..Image::new([2, 2, 1], Channels::R, Sample::U8, bands) };
    let colours = shown("var t: texture_2d_array<f32>;", "textureLoad(t, vec2(0), x % 2, x / 2)", image);
    assert_eq!(colours.unwrap(), [[10; 3], [20; 3], [30; 3], [40; 3]].concat());
}

#[test]
fn blocks_stay_compressed_or_are_refused_by_name() {
    let block = |colour: u16| [colour.to_le_bytes(), [0; 2], [0; 2], [0; 2]].concat();
    let bands = [[block(0xf800), block(0x07e0)].concat(), block(0x001f)].map(Blob::new).into();
    let image =
        Image { levels: 2, blocks: Some(BlockFormat::Bc1), ..Image::new([8, 4, 1], Channels::Rgb, Sample::U8, bands) };
    match shown("var t: texture_2d<f32>;", "textureLoad(t, vec2(select(4 * x, 0, x > 1), 0), x / 2)", image) {
        Ok(colours) => assert_eq!(colours, [RED, GREEN, BLUE, BLUE].concat()),
        Err(reason) => assert!(reason.contains("cannot read the format Bc1"), "{reason}"),
    }
}

#[test]
fn the_driver_workarounds_change_no_pixel() {
    let instanced = Project::new(&[
        ("reglow.toml", "[[node]]\nvertices = 3\ninstances = 400000\neffect = \"a.wgsl\"\n"),
        (
            "a.wgsl",
            "@vertex fn vs(@builtin(vertex_index) v: u32, @builtin(instance_index) i: u32) -> @builtin(position) vec4f {
                let corner = vec2f(f32(v & 1), f32(v >> 1)) * f32(i == 0 || i == 399999);
                return vec4f(corner - vec2f(f32(i == 0), 0), 0.5, 1);
            }
            @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }",
        ),
    ]);
    let examples = ["showcase", "reaction-diffusion", "shadow-map"]
        .map(|name| Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name));
    for folder in examples.into_iter().chain([instanced.path("")]) {
        let [with, without] = ["all", "none"].map(|quirks| {
            let mut command = instanced.command(&["render", "-o", "../out.png", "--size", "64x64", "--frames", "2"]);
            assert!(command.arg(&folder).env("REGLOW_QUIRKS", quirks).status().unwrap().success());
            Picture::open(&instanced.path("../out.png")).unwrap()
        });
        assert!(with.pixels.iter().any(|pixel| *pixel != with.pixels[0]), "{folder:?} is blank");
        with.assert_like(&without, 2, 0.002);
    }
}
