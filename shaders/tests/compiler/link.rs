use reglow_protocol::{Program, Semantic, Severity};
use reglow_shaders::{BuiltinEffect, Usage};

use crate::fixture::*;

const WGSL_VERTEX: &str = "
struct Out { @builtin(position) clip: vec4f, @location(3) tint: vec4f, @location(1) shade: f32 }
@vertex fn vs(@location(5) a_Position: vec3f, @location(2) a_Normal: vec3f, @location(0) a_Joints0: vec4u) -> Out {
    return Out(vec4f(a_Position, 1), vec4f(a_Joints0), 1.0);
}\n";

const GLSL_VERTEX: &str = "#version 300 es
in vec3 a_Position; out vec4 tint; out float shade;
void main() { gl_Position = vec4(a_Position, 1); tint = vec4(1); shade = 1.; }";

#[test]
fn the_files_decide_the_usage() {
    let triangle = "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i)); }";
    let flat = "@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";
    let halves = "#ifdef VERTEX\nattribute vec3 a_Position; void main() { gl_Position = vec4(a_Position, 1); }
        #elif defined(FRAGMENT)\nvoid main() { gl_FragColor = vec4(1); }\n#else\n#error no stage\n#endif";
    for (name, source, usage, own_vertex) in [
        ("a.wgsl", flat.into(), Usage::FullScreen, false),
        ("a.wgsl", format!("{triangle}{flat}"), Usage::FullScreen, true),
        ("a.wgsl", format!("{WGSL_VERTEX}{flat}"), Usage::Mesh, true),
        ("a.wgsl", "@compute @workgroup_size(1) fn cs() {}".into(), Usage::Compute, false),
        ("a.comp", "#version 430\nlayout(local_size_x = 1) in; void main() {}".into(), Usage::Compute, false),
        ("a.glsl", "void main() { gl_FragColor = vec4(1); }".into(), Usage::FullScreen, false),
        ("a.glsl", halves.into(), Usage::Mesh, true),
    ] {
        let compiled = project(&[(name, &source)]).compiled();
        assert_eq!((compiled.usage, compiled.own_vertex), (usage, own_vertex), "{source}");
    }
}

#[test]
fn only_attributes_that_are_read_are_asked_for() {
    let compiled =
        wgsl(&format!("{WGSL_VERTEX}@fragment fn fs(in: Out) -> @location(0) vec4f {{ return in.tint; }}")).compiled();
    assert_eq!(semantics(&compiled), [Semantic::Position, Semantic::Joints(0)]);
    let module = compiled.program.stages().next().unwrap().decode_module().unwrap();
    let is_float =
        |argument: &naga::FunctionArgument| module.types[argument.ty].inner.scalar() == Some(naga::Scalar::F32);
    assert!(module.entry_points[0].function.arguments.iter().all(is_float));
}

#[test]
fn attributes_go_by_the_effects_names() {
    let source = "@vertex fn vs(@location(0) corner: vec4f) -> @builtin(position) vec4f { return corner; }
        @fragment fn fs() {}";
    let mut fixture = wgsl(source);
    let warning = &fixture.outcome().diagnostics[0];
    assert_eq!((warning.severity, at(warning)), (Severity::Warning, "a.wgsl:1:28".into()));
    fixture.spec.attributes.insert("corner".into(), Semantic::Position);
    assert_eq!(semantics(&fixture.compiled()), [Semantic::Position]);
    assert_error(&fixture.on(Usage::FullScreen).error(), "a.wgsl:1:28", "no mesh to read `corner`");
}

#[test]
fn the_mesh_stage_asks_for_what_the_fragment_stage_reads() {
    use Semantic::*;
    let from_wgsl =
        |input, value| wgsl(&format!("@fragment fn fs({input}) -> @location(0) vec4f {{ return {value}; }}"));
    let from_glsl = |input, value| glsl(&format!("in {input}; out vec4 o; void main() {{ o = {value}; }}"));
    for (fixture, extra) in [
        (from_wgsl("@location(0) v_normal: vec3f", "vec4f(1)"), None),
        (from_wgsl("@location(0) normal: vec3f", "normal.xyzz"), Some(Normal)),
        (from_wgsl("@location(0) anything: vec2f", "anything.xyxy"), Some(TexCoord(0))),
        (from_wgsl("@location(0) v_texcoord1: vec2f", "v_texcoord1.xyxy"), Some(TexCoord(1))),
        (from_glsl("vec3 v_position", "v_position.xyzz"), None),
        (from_glsl("vec3 v_tangent", "v_tangent.xyzz"), Some(Tangent)),
        (from_glsl("vec4 v_color", "v_color"), Some(Color(0))),
    ] {
        let mut asked = semantics(&fixture.on(Usage::Mesh).compiled());
        asked.retain(|semantic| !matches!(semantic, Joints(_) | Weights(_)));
        assert_eq!(asked, [Position].into_iter().chain(extra).collect::<Vec<_>>());
    }
}

#[test]
fn languages_mix() {
    let fragment = "@fragment fn fs(@location(0) shade: f32, @location(1) tint: vec3f) -> @location(0) vec3f {
        return tint * shade;
    }";
    wgsl(fragment).with_vertex("v.vert", GLSL_VERTEX).compiled();
    glsl("in float shade; in vec4 tint; out vec4 o; void main() { o = tint * shade; }")
        .with_vertex("v.wgsl", WGSL_VERTEX)
        .compiled();
}

#[test]
fn a_varying_that_nothing_writes_is_named() {
    let lost = "in vec2 lost; out vec4 o; void main() { o = lost.xyxy; }";
    assert_error(&glsl(lost).error(), "a.frag:3:9", "writes `lost`");
    assert_error(&glsl(lost).with_vertex("v.vert", GLSL_VERTEX).error(), "a.frag:3:9", "does not write `lost`");
    let wide = glsl("in vec2 shade; out vec4 o; void main() { o = shade.xyxy; }").with_vertex("v.vert", GLSL_VERTEX);
    assert_error(&wide.error(), "a.frag:3:9", "read as 2 floats, but the vertex stage writes 1 float");
    let moved = wgsl("@fragment fn fs(@location(0) tint: vec4f) -> @location(0) vec4f { return tint; }");
    assert_error(&moved.with_vertex("v.wgsl", WGSL_VERTEX).error(), "a.wgsl:1:30", "at location 0");
    glsl("in vec2 lost; out vec4 o; void main() { o = vec4(1); }").compiled();
    glsl(lost).with_vertex("v.vert", &GLSL_VERTEX.replace("out vec4", "out vec2 lost; out vec4")).compiled();
}

#[test]
fn colours_are_four_numbers() {
    let source = "struct Out { @location(2) id: u32, @builtin(frag_depth) depth: f32, @location(0) rg: vec2f }
        @fragment fn fs() -> Out { return Out(); }";
    let Program::Render { fragment, outputs, .. } = wgsl(source).compiled().program else { panic!() };
    assert_eq!(outputs, [0, 2]);
    let module = fragment.decode_module().unwrap();
    let result = module.entry_points[0].function.result.as_ref().unwrap();
    let naga::TypeInner::Struct { members, .. } = &module.types[result.ty].inner else { panic!() };
    for scalar in [naga::Scalar::F32, naga::Scalar::U32] {
        let colour = scalar.to_inner_vector(naga::VectorSize::Quad);
        assert_eq!(members.iter().filter(|member| module.types[member.ty].inner == colour).count(), 1);
    }
}

#[test]
fn a_vertex_stage_may_come_alone() {
    let mut fixture = wgsl("").with_vertex("v.vert", GLSL_VERTEX);
    fixture.spec.shader = None;
    assert_eq!(semantics(&fixture.compiled()), [Semantic::Position]);
}

#[test]
fn built_in_effects_compile() {
    for effect in [BuiltinEffect::Material, BuiltinEffect::FirstHit, BuiltinEffect::Accumulate, BuiltinEffect::Mip] {
        let mut fixture = wgsl("").on(Usage::Mesh);
        fixture.spec.shader = Some(effect.file());
        assert!(last(&fixture.compiled()).resources.len() > 1);
    }
}
