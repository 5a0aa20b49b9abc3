use reglow_ir::Tunable;
use reglow_protocol::{Builtin, Program, ResourceKind, Source, TextureClass};

use super::{ES, compile, stage};
use crate::{Target, translate};

#[test]
fn editing_a_number_leaves_the_shape() {
    let shape = |[a, b, c]: [&str; 3]| {
        let source = format!(
            "{ES}const float K = {a}; const vec2 STEPS[2] = vec2[](vec2({b}), vec2(1., {c})); in vec2 v_texcoord;
            void main() {{ o = vec4(v_texcoord * K, STEPS[int(v_texcoord.x)]) + vec4({a}, {b}, {c}, 1.) / (o.x + {c}); }}"
        );
        Tunable::of(stage(&source).decode_module().unwrap()).shape
    };
    let shapes = [["1.", "1.", "1."], ["0.", "0.", "0."], ["0.25", "-3.", "1e3"]].map(shape);
    assert!(shapes.iter().all(|shape| *shape == shapes[0]));
}

#[test]
fn comments_and_unused_code_leave_the_module() {
    let main = "uniform float k; vec4 f() { return vec4(k, 2., 3., 4.); }\nvoid main() { o = f(); }";
    let unused =
        "// a comment\nstruct S { mat3 m; }; uniform S s; uniform sampler2D t; in vec2 spare; const float C = 4.;
        vec4 g(S s) { return texture(t, spare * C) * s.m[0].x; }\n";
    let (short, long) = (stage(&format!("{ES}{main}")), stage(&format!("{ES}{unused}{main}")));
    assert_eq!((short.module, short.resources), (long.module, long.resources));
}

#[test]
fn uniforms_go_by_the_names_in_the_code() {
    let source = "#version 330\nout vec4 o; uniform float sample = .5, spare;
        layout(std140) uniform Look { vec3 tint; bool on; };
        layout(row_major) uniform Lens { mat2 warp; float unread; } lens;
        uniform uCameraBlock { mat4 p; mat4 v; vec3 eye; } camera;
        void main() { o = vec4(on ? tint : camera.eye, lens.warp[0].y * sample); }";
    let stage = stage(source);
    let mut found: Vec<_> = stage.uniforms().map(|uniform| (uniform.name.as_str(), uniform.default.clone())).collect();
    found.sort_by_key(|(name, _)| *name);
    let (eye, half) = (Some(Source::Builtin(Builtin::CameraPosition)), Some(Source::Value(vec![0.5])));
    assert_eq!(found, [("camera.eye", eye), ("lens.warp", None), ("on", None), ("sample", half), ("tint", None)]);
    let mut unused = compile(&[("a.frag", source)]).value.unwrap().unused;
    unused.sort();
    assert_eq!(unused, ["camera.p", "camera.v", "lens.unread", "spare"]);
}

#[test]
fn buffers_and_images_have_the_access_that_the_code_makes() {
    let stage = stage(
        "#version 430\nlayout(local_size_x = 4) in;
        buffer A { float only[]; }; buffer B { uint count; vec4 items[]; }; buffer C { float all[]; } named;
        layout(rgba8) uniform image2D from, to;
        void main() { count = uint(only[0] + named.all[0]); imageStore(to, ivec2(0), imageLoad(from, ivec2(0))); }",
    );
    let writes = |kind: &ResourceKind| match *kind {
        ResourceKind::Buffer { writable, .. } => writable,
        ResourceKind::Texture { class: TextureClass::Storage { read, write, .. }, .. } if read != write => write,
        _ => panic!("{kind:?}"),
    };
    let mut found: Vec<_> =
        stage.resources.iter().map(|resource| (resource.name.as_str(), writes(&resource.kind))).collect();
    found.sort();
    assert_eq!(found, [("B", true), ("from", false), ("named", false), ("only", false), ("to", true)]);
}

#[test]
fn outputs_without_locations_take_the_order_of_their_declarations() {
    let outcome = compile(&[(
        "a.frag",
        "#version 330\nout vec4 first, skipped, third; void main() { third = vec4(1); first = third; }",
    )]);
    let Program::Render { outputs, .. } = outcome.value.unwrap().program else { panic!("not a render program") };
    assert_eq!(outputs, [0, 2]);
}

/// What Mesa's OpenGL cannot be asked to draw, for want of the version, the extension or the kind of texture.
#[test]
fn rarer_shaders_translate() {
    let chain: String = (0..1000).map(|index| format!("if (i == {index}) o.x = {index}.; else ")).collect();
    for source in [
        "#version 100\n#extension GL_OES_EGL_image_external : require\nuniform samplerExternalOES t;
        void main() { gl_FragColor = texture2D(t, gl_PointCoord); }",
        "#extension GL_EXT_shader_texture_lod : enable\n#extension GL_EXT_frag_depth : enable\nuniform sampler2D t; uniform samplerCube c;
        void main() { gl_FragColor = texture2DLodEXT(t, vec2(0), 1.) + textureCubeLodEXT(c, vec3(1), 1.); gl_FragDepthEXT = .5; }",
        "#version 100\n#extension GL_EXT_shader_texture_lod : enable\nuniform sampler2D t;
        void main() { gl_FragColor = texture2DGradEXT(t, vec2(0), vec2(0), vec2(0)); }",
        "uniform sampler2DShadow t; uniform sampler1D ramp;
        void main() { gl_FragColor = shadow2DProj(t, gl_FragCoord) * texture1D(ramp, .5); }",
        "#version 460\nuniform sampler2DArrayShadow a; uniform samplerCubeShadow c; uniform sampler2DShadow s; out vec4 o;
        void main() { o = textureGather(s, o.xy, .5) + texture(a, o) + texture(c, o) + textureLod(s, o.xyz, 0.); }",
        "#version 460\nuniform sampler2DArray a; uniform sampler3D v; uniform usampler2D u; uniform sampler2DMS m; out vec4 o;
        void main() { o = texture(a, textureSize(a, 0)) + textureProj(v, o) + texture(u, textureQueryLod(v, o.xyz));
            o += texelFetch(m, textureSize(m), textureSamples(m) - 1) * textureQueryLevels(a); }",
        "#version 450\nlayout(set = 1, binding = 0) uniform texture2D t; layout(set = 1, binding = 1) uniform sampler s;
        layout(push_constant) uniform Push { float k; }; layout(constant_id = 0) const int N = 2; layout(location = 0) out vec4 o;
        vec4 f(texture2D t, sampler s) { return texture(sampler2D(t, s), vec2(k)); } void main() { o = f(t, s) * N; }",
        "#ifdef VERTEX
        void main() { gl_Position = ftransform(); gl_FrontColor = gl_Color; gl_TexCoord[0] = gl_TextureMatrix[0] * gl_MultiTexCoord0; }
        #else
        void main() { gl_FragColor = gl_Color * gl_TexCoord[0]; }
        #endif",
        &format!("{ES}flat float a; smooth float b; void f() {{ o.x = a + b; }} void main() {{ a = b = 1.; f(); }}"),
        &format!("{ES}void main() {{ o.xy = vec2(ivec2(gl_FragCoord) / 0); }}"),
        &format!("{ES}uniform int i; void main() {{ {chain} discard; }}"),
    ] {
        let compiled = compile(&[("a.glsl", source)]);
        let compiled = compiled.value.unwrap_or_else(|| panic!("{source:.300}\n{:#?}", compiled.diagnostics));
        for (stage, target) in compiled.program.stages().flat_map(|stage| [(stage, Target::Msl), (stage, Target::Hlsl)]) {
            translate(stage, target).unwrap_or_else(|error| panic!("{source:.300}\n{}", error.message));
        }
    }
}
