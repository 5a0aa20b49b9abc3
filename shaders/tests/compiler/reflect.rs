use reglow_protocol::{BufferSource, Builtin, Factor, Program, ResourceKind, Source};

use crate::fixture::*;

#[test]
fn used_uniforms_share_one_block() {
    let declarations = "struct Lamp { power: f32, @align(16) place: vec3f }
        struct U { skipped: mat4x4f, k: f32, turn: mat2x2f, @align(16) lamps: array<Lamp, 2>, list: array<vec4i, 3> }
        @group(3) @binding(7) var<uniform> u: U;
        @group(3) @binding(7) var<uniform> tint: vec3f;
        var<uniform> never: f32;\n";
    let colour = "vec4f(tint * u.lamps[1].place, u.k + u.turn[1].x + f32(u.list[2].x))";
    let compiled = wgsl(&format!("{declarations}{}", returning(colour))).compiled();
    let layout = |it: &reglow_protocol::Uniform| (it.name.clone(), it.offset, it.rows, it.columns, it.items);
    let expected = [
        ("u.k", 12, 1, 1, None),
        ("u.turn", 16, 2, 2, None),
        ("u.lamps[1].place", 80, 3, 1, None),
        ("u.list", 96, 4, 1, Some(3)),
        ("tint", 0, 3, 1, None),
    ];
    let found: Vec<_> = last(&compiled).uniforms().map(layout).collect();
    assert_eq!(found, expected.map(|(name, offset, rows, columns, items)| (name.into(), offset, rows, columns, items)));
    assert!(
        matches!(last(&compiled).resources[..], [ref only] if matches!(only.kind, ResourceKind::Block { bytes: 144, .. }))
    );
    assert_eq!(compiled.unused, ["never", "u.lamps[0].place", "u.lamps[0].power", "u.lamps[1].power", "u.skipped"]);
}

#[test]
fn a_full_block_spills_into_another() {
    let declarations = "var<uniform> a: array<vec4f, 3000>; var<uniform> b: array<vec4f, 3000>;\n";
    let compiled = wgsl(&format!("{declarations}{}", returning("a[1] + b[2]"))).compiled();
    assert_eq!(last(&compiled).resources.len(), 2);
}

#[test]
fn names_give_defaults() {
    let declarations = "struct U { u_time: f32, u_BaseColorFactor: vec4f } var<uniform> u: U;
        struct Camera { p: mat4x4f, v: mat4x4f } var<uniform> uCameraBlock: Camera;
        var<uniform> u_tex0Resolution: vec2f; var<uniform> gridResolution: f32;\n";
    let colour = "uCameraBlock.v * u.u_BaseColorFactor * u.u_time * u_tex0Resolution.x * gridResolution";
    let compiled = wgsl(&format!("{declarations}{}", returning(colour))).compiled();
    for (name, default) in [
        ("u.u_time", Some(Source::Builtin(Builtin::Time))),
        ("u.u_BaseColorFactor", Some(Source::Factor(Factor::BaseColorFactor))),
        ("uCameraBlock.v", Some(Source::Builtin(Builtin::View))),
        ("u_tex0Resolution", Some(Source::TextureSize("u_tex0".into()))),
        ("gridResolution", None),
    ] {
        assert_eq!(uniform(&compiled, name).default, default, "{name}");
    }

    let compiled =
        project(&[("a.frag", "uniform float u_time = 3., k = 2.; void main() { gl_FragColor = vec4(u_time * k); }")])
            .compiled();
    assert_eq!(uniform(&compiled, "u_time").default, Some(Source::Builtin(Builtin::Time)));
    assert_eq!(uniform(&compiled, "k").default, Some(Source::Value(vec![2.0])));
}

#[test]
fn comments_give_ranges() {
    for (comment, range) in [
        ("// 0..2", Some([0.0, 2.0])),
        ("// gain, -1.5...2.5 or so", Some([-1.5, 2.5])),
        ("// min 0 max 2", Some([0.0, 2.0])),
        ("/* Min: 1, max: 1e3 */", Some([1.0, 1000.0])),
        ("// in [0, 1]", Some([0.0, 1.0])),
        ("// @range(2, 8)", Some([2.0, 8.0])),
        ("// from 1 to 4.", Some([1.0, 4.0])),
        ("// 2..1", None),
        ("// added in 2 steps", None),
    ] {
        let compiled = wgsl(&format!("var<uniform> k: f32; {comment}\n{}", returning("vec4f(k)"))).compiled();
        assert_eq!(uniform(&compiled, "k").range, range, "{comment}");
    }
}

#[test]
fn declarations_are_found_among_namesakes() {
    let in_wgsl = "fn f(k: f32) -> f32 { let power: f32 = k; return power; }
struct Other { power: f32 }
struct Lamp { power: f32 }
var<uniform> lamp: Lamp;
var<uniform> k: f32;\n";
    let in_glsl = "float f(float k) { float power = k; return power; }
struct Other { float power; };
struct Lamp { float power; };
uniform Lamp lamp;
uniform float k;
void main() { gl_FragColor = vec4(f(k) * lamp.power); }";
    for fixture in
        [wgsl(&format!("{in_wgsl}{}", returning("vec4f(f(k) * lamp.power)"))), project(&[("a.frag", in_glsl)])]
    {
        let declarations = fixture.compiled().declarations;
        assert_eq!((declarations["lamp.power"].line, declarations["k"].line), (3, 5));
    }
}

#[test]
fn samplers_follow_textures() {
    let declarations = "var a: texture_2d<f32>; var b: texture_2d<f32>; var b_sampler: sampler; var any: sampler;
        var idle: texture_2d<f32>;\n";
    let colour = "textureSample(a, b_sampler, uv) + textureSample(b, b_sampler, uv) + textureSample(a, any, uv)";
    let compiled = wgsl(&format!("{declarations}{}", returning(colour))).compiled();
    let samplers = last(&compiled).resources.iter().filter_map(|resource| match &resource.kind {
        ResourceKind::Sampler { texture, sampled, .. } => Some((&*resource.name, &**texture, sampled.len())),
        _ => None,
    });
    assert_eq!(samplers.collect::<Vec<_>>(), [("b_sampler", "b", 2), ("any", "a", 1)]);
    assert_eq!(compiled.unused, ["idle"]);
}

#[test]
fn compute_has_buffers_and_overridden_sizes() {
    let source = "override SIDE = 4u; struct Cells { count: atomic<u32>, list: array<vec4f> }
        var<storage, read_write> cells: Cells; var<storage> reglow_lights: array<vec4f>;
        var<workgroup> row: array<f32, SIDE * 2>;
        @compute @workgroup_size(SIDE, 2) fn cs() {
            let swapped = atomicCompareExchangeWeak(&cells.count, 0, 1).old_value;
            cells.list[swapped] = reglow_lights[0] * modf(row[1]).fract;
        }";
    let Program::Compute { stage, workgroup } = wgsl(source).define("SIDE", "8").compiled().program else { panic!() };
    assert_eq!(workgroup, [8, 2, 1]);
    let kinds: Vec<_> = stage.resources.into_iter().map(|resource| resource.kind).collect();
    let lights = ResourceKind::Buffer { min_bytes: 16, writable: false, default: Some(BufferSource::Lights) };
    assert_eq!(kinds, [ResourceKind::Buffer { min_bytes: 32, writable: true, default: None }, lights]);
}
