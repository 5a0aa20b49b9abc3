use super::bytes;
use crate::harness::*;

const RED_BLOCK: [u8; 8] = [0, 0xf8, 0, 0xf8, 0, 0, 0, 0];
const GREEN_BLOCK: [u8; 8] = [0xe0, 0x07, 0xe0, 0x07, 0, 0, 0, 0];
const BLUE_BLOCK: [u8; 8] = [0x1f, 0, 0x1f, 0, 0, 0, 0, 0];

/// A DDS file of BC1 blocks. `shape` is its width, height, depth, levels and layers.
fn dds([width, height, depth, levels, layers]: [u32; 5], is_cube: bool, blocks: &[[u8; 8]]) -> Vec<u8> {
    let mut header = [0; 37];
    let flags = 0x2_1007 | if depth > 1 { 0x80_0000 } else { 0 };
    header[..8].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, flags, height, width, 0, depth, levels]);
    header[19..22].copy_from_slice(&[32, 4, u32::from_le_bytes(*b"DX10")]);
    header[32..36].copy_from_slice(&[71, if depth > 1 { 4 } else { 3 }, 4 * u32::from(is_cube), layers]);
    [bytes(&header, u32::to_le_bytes), blocks.concat()].concat()
}

fn showing(declaration: &str, colour: &str, file: &str) -> Project {
    let shader = format!(
        "var t: {declaration}<f32>;\nvar t_sampler: sampler;
        @fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {{ return {colour}; }}"
    );
    let scene = format!(
        "[[pass]]\neffect = \"a.wgsl\"\nuniforms.t = {{ file = \"{file}\", mipmaps = true, filter = \"nearest\" }}"
    );
    Project::new(&[("a.wgsl", &shader), ("reglow.toml", &scene)])
}

#[test]
fn levels_layers_faces_and_slices_reach_the_shader_on_any_device() {
    let two = [RED_BLOCK, BLUE_BLOCK];
    for (declaration, arguments, file) in [
        ("texture_2d", "uv, floor(uv.x * 2)", dds([4, 4, 1, 2, 1], false, &two)),
        ("texture_2d_array", "uv, i32(uv.x * 2), 0", dds([4, 4, 1, 1, 2], false, &two)),
        ("texture_cube", "vec3f(0.5 - uv.x, 0, 0), 0", dds([4, 4, 1, 1, 1], true, &two.repeat(3))),
        ("texture_3d", "uv.yyx, 0", dds([4, 4, 2, 1, 1], false, &two)),
        ("texture_2d", "uv, 0", dds([7, 3, 1, 1, 1], false, &two)),
    ] {
        let project = showing(declaration, &format!("textureSampleLevel(t, t_sampler, {arguments})"), "t.dds");
        project.write("t.dds", file);
        for baseline in [false, true] {
            let mut command = project.command(&["render", "-o", "out.png", "--size", "16x16"]);
            assert!(command.envs(baseline.then_some(("REGLOW_BASELINE_GPU", "1"))).status().unwrap().success());
            let picture = Picture::open(&project.path("out.png")).unwrap();
            assert_eq!([0.1, 0.9].map(|x| picture.at(x, 0.5)), [RED, BLUE], "{declaration}, {arguments}");
        }
    }
}

#[test]
fn a_compressed_picture_is_upright_in_glsl_and_follows_a_save() {
    let shader = "uniform sampler2D u_tex0; varying vec2 v_texcoord; void main() { gl_FragColor = texture2D(u_tex0, v_texcoord); }";
    let project = Project::new(&[("a.frag", shader)]);
    project.write("t.dds", dds([4, 8, 1, 1, 1], false, &[RED_BLOCK, BLUE_BLOCK]));
    let _watch = project.start(&["watch", "a.frag", "t.dds", "--output", "out.png"]);
    let shows = |top| eventually(|| Picture::open(&project.path("out.png"))?.has(0.5, 0.25, top));
    shows(RED);
    project.write("t.dds", dds([4, 8, 1, 1, 1], false, &[GREEN_BLOCK, BLUE_BLOCK]));
    shows(GREEN);
}

#[test]
fn a_panorama_feeds_a_cube() {
    let directions = "array(vec3f(0, 0, 1), vec3f(-1, 0, 0), vec3f(0, 0, -1), vec3f(1, 0, 0))[u32(4 * uv.x)]";
    let project = showing("texture_cube", &format!("textureSampleLevel(t, t_sampler, {directions}, 0)"), "t.png");
    let colours = [RED, GREEN, BLUE, YELLOW];
    project.write("t.png", Picture::from_fn(64, 32, |x, _| colours[(x as usize + 8) / 16 % 4]).png());
    let picture = project.render(&[]);
    assert_eq!([0.125, 0.375, 0.625, 0.875].map(|x| picture.at(x, 0.5)), colours);
}
