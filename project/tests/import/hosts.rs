//! Hosts read files from strangers, so no damage to one may end in a panic.

use std::time::{Duration, Instant};

use fastrand::Rng;
use reglow_project::hosts;
use reglow_protocol::{FileName, MemoryFiles};

const SEEDS: [(&str, &str); 11] = [
    (
        "x.json",
        r#"[{"Shader": {"info": {"name": "é", "tags": ["a"]}, "renderpass": [
        {"type": "image", "code": "void mainImage() {}", "inputs": [
            {"channel": 0, "ctype": "cubemap", "src": "/media/a/c.png", "sampler": {"filter": "mipmap", "vflip": "true"}},
            {"channel": 1, "ctype": "buffer", "id": 257}, {"channel": 2, "type": "volume", "filepath": "/media/a/v.bin"},
            {"channel": 3, "type": "musicstream", "filepath": "https://a/b"}]},
        {"type": "buffer", "name": "Buf A", "outputs": [{"id": "4dXGR8"}], "code": "a"}, {"type": "common", "code": ""}]}}]"#,
    ),
    (
        "a.glsl",
        "#iChannel0 \"self\"\n#iChannel1 \"file://{}.png\"\n#iChannel2 \"file://b.glsl\"\n#iChannel0::MinFilter \"Linear\"\n\
        #iUniform vec2 at = vec2(-1.0, 2) in { 0.0, 5.0 } step 0.2\n#iKeyboard\nvoid mainImage() {}",
    ),
    (
        "a.fs",
        r#"/*{"INPUTS": [{"NAME": "n", "TYPE": "long", "VALUES": [1, 2], "LABEL": "é"}, {"NAME": "s", "TYPE": "audio", "MAX": 4},
        {"NAME": "c", "TYPE": "color", "DEFAULT": [1, 0, 0]}], "IMPORTED": [{"NAME": "i", "PATH": "i.png"}],
        "PERSISTENT_BUFFERS": {"t": {"HEIGHT": 2}}, "PASSES": [{"TARGET": "t", "WIDTH": "max(-floor($WIDTH/3.0),(1+$n))"}]}*/"#,
    ),
    (
        "b.glsl",
        "uniform float fGlobalTime; uniform sampler2D texNoise, texPreviousFrame; uniform sampler1D texFFT;\n\
        void main() { texture(texNoise); texture(texPreviousFrame); imageLoad(computeTex[0]); }",
    ),
    (
        "a.frag",
        "uniform sampler2D u_buffer0; // 4x4\nuniform sampler2D u_pyramid0; // 0.5\nuniform vec3 u_light; uniform sampler2D u_scene;\n\
        #if defined(BUFFER_0) || PYRAMID_0 || BACKGROUND || POSTPROCESSING || MODEL_VERTEX_NORMAL\n#endif\nvoid main() {}",
    ),
    ("t.vert", "void main() { gl_Position = projectionMatrix * vec4(position + color, uv.x); }"),
    (
        "t.frag",
        "#include <common>\nuniform sampler2D map; out vec4 o;\nvoid main() {\n#include <colorspace_fragment>\n}",
    ),
    (
        "a.rca",
        r#"{"fileVersion": 52, "instances": [
        {"typeName": "MeshNode", "properties": {"objectID": "n", "mesh": "m", "tags": ["t"], "children": ["c"], "scaling": {"x": 2},
            "materials": {"properties": {"m": {"properties": {"material": {"value": "f"}}}}}}},
        {"typeName": "Mesh", "properties": {"objectID": "m", "uri": "m.glb", "bakeMeshes": false, "meshIndex": 1}},
        {"typeName": "Material", "properties": {"objectID": "f", "uriVertex": "t.vert", "uriFragment": "t.frag",
            "options": {"blendOperationColor": 1, "scissorOptions": {"scissorEnable": true, "scissorRegion": {"width": 4}}},
            "uniforms": {"order": ["s"], "properties": {"s": "b", "v": {"x": 1, "y": 2}, "w": {"1": 0.5}}}}},
        {"typeName": "PerspectiveCamera", "properties": {"objectID": "c", "frustum": {"fieldOfView": 9, "nearPlane": 1, "farPlane": 5}}},
        {"typeName": "RenderLayer", "properties": {"objectID": "l", "renderableTags": {"t": 1}}},
        {"typeName": "RenderBuffer", "properties": {"objectID": "b", "format": 4, "width": 8, "height": 8}},
        {"typeName": "RenderTarget", "properties": {"objectID": "r", "buffers": ["b"]}},
        {"typeName": "BlitPass", "properties": {"sourceRenderBuffer": "b", "targetRenderBuffer": "b", "width": 2}},
        {"typeName": "RenderPass", "properties": {"camera": "c", "layer0": "l", "target": "r"}}]}"#,
    ),
    (
        "w.wgsl",
        "#include <string>\n#include \"Dave_Hoskins/hash\"\n#define N 0x10u\n#calcdefine M (N + 1) / 2\n#storage s array<f32, M>\n\
        #workgroup_count f M N 1\n#dispatch_count f 2\n#dispatch_once g\n@compute @workgroup_size(1)\n\
        fn f() { say(\"a\\\"é\"); textureStore(screen, mouse.pos, textureLoad(channel0, custom.a, passLoad(SCREEN_WIDTH))); }",
    ),
    (
        "w.json",
        r#"{"body": {"uniforms": [{"name": "a", "value": 1, "minRange": 0}], "textures": [{"img": "/textures/a.png?b"}]}}"#,
    ),
    ("config.json", r#"{"textures": {"texNoise": "noise.png"}}"#),
];

const PIECES: [&str; 20] = [
    "\"",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "/*",
    "*/",
    "//",
    "\n",
    "\r",
    "é",
    "-",
    "1e999",
    "4294967296",
    "null",
    "../",
    "#",
    "$",
];

fn damage(rng: &mut Rng, text: &mut Vec<u8>) {
    let start = rng.usize(..=text.len());
    let range = start..text.len().min(start + rng.usize(..12));
    let replacement = match rng.u8(..4) {
        0 => Vec::new(),
        1 => text[range.clone()].repeat(rng.usize(..40)),
        2 => vec![rng.u8(..)],
        _ => PIECES[rng.usize(..PIECES.len())].into(),
    };
    text.splice(range, replacement);
}

/// Gives how many of the files could still be read.
fn run(seed: u64) -> usize {
    let mut rng = Rng::with_seed(seed);
    let damaged = SEEDS.map(|(name, text)| {
        let mut text = text.as_bytes().to_vec();
        (0..rng.usize(..4)).for_each(|_| damage(&mut rng, &mut text));
        (name, text)
    });
    let files = MemoryFiles::from_iter(damaged);
    let unpacked = hosts::unpack(&files, &FileName::new("x.json"));
    for (name, _) in unpacked.iter().flatten() {
        assert!(!name.starts_with('/') && !name.split('/').any(|part| part == ".."), "{name}");
    }
    files.0.keys().filter(|name| hosts::prelude(&files, name).is_some()).count() + usize::from(unpacked.is_ok())
}

#[test]
fn no_damage_breaks_a_host() {
    let seconds = std::env::var("REGLOW_FUZZ_SECONDS").map_or(0, |value| value.parse().unwrap());
    let (end, mut runs, mut read) = (Instant::now() + Duration::from_secs(seconds), 0, 0);
    while runs < 1500 || Instant::now() < end {
        read += std::panic::catch_unwind(|| run(runs)).unwrap_or_else(|_| panic!("at seed {runs}"));
        runs += 1;
    }
    assert!(read > 1500, "damage should leave many files readable, and not just {read}");
}

#[test]
fn an_editor_gets_the_names_that_a_header_declares() {
    let files = MemoryFiles::from_iter(SEEDS);
    let prelude = hosts::prelude(&files, &FileName::new("a.fs")).unwrap();
    assert!(prelude.contains("// é\nuniform int n; // 1.0 to 2.0\n") && prelude.contains("RENDERSIZE"), "{prelude}");
}
