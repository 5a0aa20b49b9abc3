//! What linking, binding and tuning do to the picture.

use fastrand::Rng;

use crate::harness::*;

const ES300: &str = "#version 300 es\nprecision highp float;\n";

fn node(effect: &str, rest: &str) -> String {
    format!("{FRONT_CAMERA}[[node]]\nmesh = \"quad\"\neffect = \"{effect}\"\n{rest}\n")
}

/// A GLSL fragment stage that is green where `condition` holds.
fn green_if(declarations: &str, condition: &str) -> String {
    format!(
        "{ES300}{declarations}\nout vec4 o;\nbool near(vec4 a, vec4 b) {{ return distance(a, b) < 0.03; }}\n\
         void main() {{ o = ({condition}) ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); }}"
    )
}

#[test]
fn full_screen_uv_starts_at_each_languages_corner() {
    let project = Project::new(&[
        ("a.wgsl", "@fragment fn fs(@location(0) p: vec2f) -> @location(0) vec2f { return step(vec2f(0.5), p); }"),
        ("a.frag", "varying vec2 v_texcoord; void main() { gl_FragColor = vec4(step(0.5, v_texcoord), 0, 1); }"),
    ]);
    project.render(&["a.wgsl"]).assert_at(0.75, 0.25, RED);
    project.render(&["a.frag"]).assert_at(0.75, 0.25, YELLOW);
}

#[test]
fn the_mesh_stage_keeps_the_surface_frame_under_any_transform() {
    // The bitangent of the quad points up its picture, whatever is done to X and Z.
    let inputs = "in vec4 v_position, v_tangent; in vec3 v_normal; in vec2 v_texcoord;";
    for (transform, tangent, normal) in [
        ("", "1, 0, 0", "0, 0, 1"),
        ("scale = [-1, 1, 1]", "-1, 0, 0", "0, 0, 1"),
        ("scale = [2, 1, 0.001]\nrotation = [0, 45, 0]", "0.707, 0, -0.707", "0.707, 0, 0.707"),
    ] {
        let condition = format!(
            "near(vec4(v_tangent.xyz, 0), vec4({tangent}, 0)) && near(vec4(v_normal, 0), vec4({normal}, 0))
            && near(vec4(cross(v_normal, v_tangent.xyz) * v_tangent.w, 0), vec4(0, 1, 0, 0))
            && near(v_position.ywyw, vec2(1.0 - 2.0 * v_texcoord.y, 1).xyxy)"
        );
        let project =
            Project::new(&[("reglow.toml", &node("a.frag", transform)), ("a.frag", &green_if(inputs, &condition))]);
        project.render(&[]).assert_at(0.5, 0.3, GREEN);
    }
}

#[test]
fn stages_of_two_languages_link_by_name() {
    let vertex = "var<uniform> u_MVPMatrix: mat4x4f;
        struct Out { @location(4) b: vec4f, @builtin(position) clip: vec4f, @location(2) @interpolate(flat) a: i32 }
        @vertex fn vs(@location(9) a_Normal: vec3i, @location(1) a_Position: vec4f) -> Out {
            return Out(vec4f(1, 2, 3, 4), u_MVPMatrix * a_Position, a_Normal.z + 6);
        }";
    let project = Project::new(&[
        ("reglow.toml", &node("a.effect.toml", "")),
        ("a.effect.toml", "vertex = \"a.wgsl\"\nfragment = \"a.frag\""),
        ("a.wgsl", vertex),
        ("a.frag", &green_if("flat in int a; in vec2 b;", "a == 7 && near(b.xyxy, vec4(1, 2, 1, 2))")),
    ]);
    project.render(&[]).assert_at(0.5, 0.5, GREEN);
}

#[test]
fn any_number_of_uniforms_reach_their_places() {
    let singles: String = (0..40).map(|at| format!("var<uniform> k{at}: f32;\n")).collect();
    let sum: String = (0..40).map(|at| format!(" && k{at} == {at}")).collect();
    let shader = format!(
        "{singles}struct Lamp {{ place: vec3f, power: i32 }}
        struct U {{ idle: vec4f, turn: mat2x2f, lamps: array<Lamp, 2>, wide: mat3x3f }}
        var<uniform> u: U; var<uniform> whole: Lamp; var<uniform> small: mat3x2f;
        fn power(lamp: Lamp) -> i32 {{ return lamp.power; }}
        @fragment fn fs() -> @location(0) vec4f {{
            let good = u.turn[1].x == 3 && u.lamps[i32(k1)].place.z == 7 && u.wide[2].y == 8
                && power(whole) == 5 && small[2].y == 6{sum};
            return vec4f(f32(!good), f32(good), 0, 1);
        }}"
    );
    let values: String = (0..40).map(|at| format!("k{at} = {at}\n")).collect();
    let pass = format!(
        "[[pass]]\neffect = \"a.wgsl\"\n[pass.uniforms]\n{values}turn = [1, 2, 3, 4]\n\"u.lamps[1].place\" = [5, 6, 7]\n\
         wide = [1, 2, 3, 4, 5, 6, 7, 8, 9]\nwhole.power = 5\nsmall = [1, 2, 3, 4, 5, 6]"
    );
    Project::new(&[("reglow.toml", &pass), ("a.wgsl", &shader)]).render(&[]).assert_at(0.5, 0.5, GREEN);
}

/// A smooth function of `p` in words that both languages share, with `$` for each number.
fn formula(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return rng.choice(["p.x", "p.y", "(p.x * $)", "(p.y + K)", "wave(p.y)"]).unwrap().into();
    }
    let [a, b] = [(); 2].map(|()| formula(rng, depth - 1));
    match rng.u8(..6) {
        0 => format!("({a} * $ - {b})"),
        1 => format!("sin({a} + {b} * $)"),
        2 => format!("mix({a}, {b}, $)"),
        3 => format!("dot(VEC2($, $), VEC2({a}, {b}))"),
        4 => format!("max({a}, $ * {b})"),
        _ => format!("pow({a} - 0.5, 2.0)"),
    }
}

#[test]
fn a_tuned_number_draws_what_a_cold_build_does() {
    let wgsl = "const K = $;\nfn wave(x: f32) -> f32 { var a = $; return cos(x * a); }
        @fragment fn fs(@location(0) p: vec2f) -> @location(0) vec4f { return vec4f(0.5 + 0.4 * sin(COLOUR), 1); }";
    let glsl = "#define K $\nfloat wave(float x) { float a = $; return cos(x * a); }\nvarying vec2 v_texcoord;
        void main() { vec2 p = v_texcoord; gl_FragColor = vec4(0.5 + 0.4 * sin(COLOUR), 1); }";
    for (seed, file, frame, suffix) in [(1, "a.wgsl", wgsl, "f"), (2, "a.frag", glsl, "")] {
        let mut rng = Rng::with_seed(seed);
        let project = Project::new(&[("reglow.toml", &format!("[[pass]]\neffect = \"{file}\""))]);
        let (mut window, mut saves, mut shown) = (None, Vec::new(), Picture::from_fn(SIZE, SIZE, |_, _| BLACK));
        for _ in 0..3 {
            let colour = format!("vec3{suffix}({})", [(); 3].map(|()| formula(&mut rng, 3)).join(", "));
            let template = frame.replace("COLOUR", &colour).replace("VEC2", &format!("vec2{suffix}"));
            for save in 0..5 {
                let mut source = template.clone();
                while source.contains('$') {
                    source = source.replacen('$', rng.choice(["0.25", "1.5", "0.5", "(-0.75)", "2.0"]).unwrap(), 1);
                }
                project.write(file, &source);
                let window: &mut Window = window.get_or_insert_with(|| project.watch());
                let compiled = window.process.presented().pipelines_compiled;
                assert!(save < 2 || compiled == 0, "save {save} of {source} compiled");
                // The first new picture, since a pause brings the exact pipeline back.
                shown = eventually(|| Some(window.screen.picture()).filter(|new| *new != shown).ok_or(source.clone()));
                saves.push((source, shown.clone()));
            }
        }
        for (source, picture) in saves {
            picture.assert_like(&Project::new(&[(file, &source)]).render(&[file]), 1, 0.0);
        }
    }
}

#[test]
fn wgsl_swizzles_are_assigned_and_a_loop_may_end_a_function() {
    let shader = "var<private> calls = 0; var<private> g = vec3f(1, 2, 3);
        fn next() -> i32 { g.z = 7; loop { calls++; if calls > 0 { return calls; } } }
        @fragment fn fs(@builtin(position) p: vec4f) -> @location(0) vec4f {
            var v = vec4f(1, 2, 3, 4) * p.w;
            v.xy = v.yx; v.wz *= 2; v.zyx.xy.x -= 1; v.xy *= mat2x2f(0, 1, 3, 0);
            var list = array(vec3u(1), vec3u(2), vec3u(3));
            for (var i = vec3u(); i.z < 2; i.xz += vec2(1)) { list[i.x].zy <<= vec2(1); }
            list[next()].rg += vec2(5);
            g.xy = vec2f(f32(next()));
            let sums = list[0] + 10 * list[1];
            let is_right = all(v == vec4f(1, 6, 5, 8)) && all(sums == vec3u(71, 92, 42)) && all(g == vec3f(2, 2, 7));
            return vec4f(f32(!is_right), f32(is_right), 0, 1);
        }";
    Project::new(&[("a.wgsl", shader)]).render(&["a.wgsl"]).assert_at(0.5, 0.5, GREEN);
}

#[test]
fn wesl_modules_and_their_manifest_are_watched() {
    let main = "@fragment fn fs() -> @location(0) vec4f { return vec4f(package::tint::colour(), 1); }";
    let project = Project::new(&[("main.wesl", main), ("tint.wgsl", &colour_function(RED))]);
    project.render(&[]).assert_at(0.5, 0.5, RED);
    let mut daemon = project.daemon(&["main.wesl"]);
    for (file, text, blamed) in
        [("tint.wesl", "fn colour() -> vec3f { nope(); }", "`nope`"), ("wesl.toml", "root = \"lib\"", "module")]
    {
        project.write(file, text);
        daemon.next("built", |event| event.errors().iter().any(|error| error.message.contains(blamed)));
    }
}
