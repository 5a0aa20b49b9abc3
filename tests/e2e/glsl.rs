//! GLSL, compared with what OpenGL draws.

mod case;
mod fuzz;
mod opengl;
mod uniforms;
mod workers;

use reglow_protocol::MemoryFiles;
use reglow_shaders::{Compiler, PerStage, ProgramSpec, Target, translate};

use self::case::{Case, Kind, SIDE, TIME};
use self::opengl::OpenGl;
use crate::harness::*;

/// Rounding differs by a step, and a pixel on an edge may fall to either side.
const TOLERANCE: u8 = 3;
const SHARE: f64 = 0.005;

macro_rules! suites {
    ($($name:ident)*) => {
        const SUITES: &[&str] = &[$($name::CASES),*];
        $(
        mod $name {
            pub const CASES: &str = include_str!(concat!("glsl/cases/", stringify!($name), ".txt"));

            #[test]
            fn draws_as_opengl_does() {
                super::draws_as_opengl_does(CASES);
            }

            #[test]
            fn translates_for_every_backend() {
                super::for_each(super::Case::parse(CASES), super::translate_all);
            }
        }
    )*};
}

suites!(compute desktop es pairs shadertoy textures unversioned);

fn draws_as_opengl_does(cases: &str) {
    let opengl = OpenGl::new();
    // A hash of this kind shows the last bits of `sin`, which differ between drivers.
    let is_comparable = |case: &Case| !(is_on_swiftshader() && case.source.contains("fract(sin("));
    for_each(Case::parse(cases).filter(is_comparable), |case| {
        let (expected, uniforms) = opengl.draw(case).map_err(|log| format!("OpenGL refuses it: {log}"))?;
        if expected.pixels.iter().all(|&pixel| pixel == expected.pixels[0]) {
            return Err("it draws one colour, which proves little".into());
        }
        compare(case, &uniforms, &expected)
    });
}

/// Other people's shaders, in files like ours under `glsl` in the test data. Those that OpenGL refuses are passed over.
#[test]
fn outside_shaders_draw_as_in_opengl() {
    let Some(files) = test_data().and_then(|data| data.join("glsl").read_dir().ok()) else { return };
    let texts: Vec<_> = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let opengl = OpenGl::new();
    for_each(texts.iter().flat_map(|text| Case::parse(text)), |case| match opengl.draw(case) {
        Ok((expected, uniforms)) => translate_all(case).and_then(|()| compare(case, &uniforms, &expected)),
        Err(log) => {
            println!("OpenGL refuses {}: {}", case.name, log.lines().next().unwrap_or_default());
            Ok(())
        }
    });
}

/// Reports every case that fails, not just the first.
fn for_each<'a>(cases: impl Iterator<Item = Case<'a>>, check: impl Fn(&Case) -> Result<(), String>) {
    let results: Vec<_> = cases.map(|case| check(&case).map_err(|fault| format!("{}: {fault}", case.name))).collect();
    let faults: Vec<_> = results.iter().filter_map(|result| result.clone().err()).collect();
    assert!(
        !results.is_empty() && faults.is_empty(),
        "{} of {} fail:\n{}",
        faults.len(),
        results.len(),
        faults.join("\n")
    );
}

fn compare(case: &Case, uniforms: &str, expected: &Picture) -> Result<(), String> {
    let project = case.project(uniforms);
    let (size, time) = (format!("{SIDE}x{SIDE}"), TIME.to_string());
    let output = project.run(&["render", "-o", "out.png", "--size", &size, "--time", &time]);
    let actual = Picture::open(&project.path("out.png")).map_err(|_| output.stderr)?;
    let share = actual.difference(expected, TOLERANCE);
    if share <= SHARE {
        return Ok(());
    }
    let both = |x, y| if x < SIDE { expected } else { &actual }.pixels[(y * SIDE + x % SIDE) as usize];
    let name = case.name.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    let path = format!("{}/opengl-beside-{name}.png", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, Picture::from_fn(2 * SIDE, SIDE, both).png()).unwrap();
    Err(format!("{:.1}% of the pixels differ; see {path}", share * 100.0))
}

fn translate_all(case: &Case) -> Result<(), String> {
    let name = |extension| Some(reglow_protocol::FileName::new(&format!("a.{extension}")));
    let files = match case.kind {
        Kind::FullScreen => PerStage { fragment: name("frag"), ..PerStage::default() },
        Kind::Mesh { .. } => PerStage { vertex: name("vert"), fragment: name("frag"), compute: None },
        Kind::Compute => PerStage { compute: name("comp"), ..PerStage::default() },
    };
    let sources: MemoryFiles = case.files().into_iter().collect();
    let wrapper = |file| Some((Clone::clone(file), reglow_project::hosts::wrapper(&sources, file)?));
    let wrappers = sources.0.keys().filter_map(wrapper).collect();
    let outcome = Compiler::default().compile(&sources, &ProgramSpec { files, wrappers, ..ProgramSpec::default() });
    let compiled = outcome.value.ok_or_else(|| format!("{:?}", outcome.diagnostics))?;
    for stage in compiled.program.stages() {
        for target in [Target::SpirV, Target::Msl, Target::Hlsl, Target::Wgsl] {
            translate(stage, target).map_err(|error| error.message)?;
        }
    }
    Ok(())
}

/// Mesa has no setting that zeroes `out` parameters.
#[test]
fn out_parameters_start_as_zero_in_every_call() {
    let shader = "void add(out vec4 sum) { sum.g += .2; }
        void mainImage(out vec4 O, vec2 p) { vec4 v = vec4(1); for (int i = 0; i < 5; i++) { add(v); O += v; } }";
    Project::new(&[("a.glsl", shader)]).render(&["a.glsl"]).assert_at(0.5, 0.5, GREEN);
}

/// GLSL leaves both results open, and Mesa's conversion differs between processors, so OpenGL is no reference here.
#[test]
fn negative_numbers_wrap_around() {
    let shader = "#version 330
        void main() {
            float minus_four = floor(gl_FragCoord.x * 0.0001) - 4.0;
            gl_FragColor = vec4(uint(minus_four) == 0xfffffffcu, int(minus_four) % 7 == int(0xfffffffcu % 7u), 0, 1);
        }";
    Project::new(&[("a.frag", shader)]).render(&["a.frag"]).assert_at(0.5, 0.5, YELLOW);
}

#[test]
fn uniform_blocks_are_set_by_name() {
    let shader = "#version 330
        layout(std140) uniform Look { bool on; float weights[2]; };
        layout(row_major) uniform Lens { mat2 warp; } lens;
        out vec4 o;
        void main() { o = vec4(on, weights[1] * lens.warp[0].y, weights[0], 1); }";
    let scene = "[[pass]]\neffect = 'a.frag'\nuniforms = { on = true, weights = [0, 0.5], lens.warp = [0, 2, 0, 0] }";
    Project::new(&[("a.frag", shader), ("reglow.toml", scene)]).render(&[]).assert_at(0.5, 0.5, YELLOW);
}

/// As in browsers. Mesa zeroes a variable only once.
#[test]
fn variables_in_loops_start_as_zero_each_time() {
    let shader = "#define V vec2
        #define REPEAT(n) for (int k@0; k++ < n;)
        void mainImage(out vec4 O, vec2 u) {
            struct Sum { float a, b; } sum = Sum(0., 0.);
            for (float i@0., t = .1, w@0.; i++ < 3.; w += t)
                for (float j@0.; j++ < 4.;) {
                    highp float d@0., e[2], f = max(d, t), g@0.;
                    V p@V(0);
                    REPEAT(2) p += u / 6e2;
                    d += p.x; g += f;
                    O += vec4(d, p.y + w, g + sum.b, 1) / 8.;
                }
        }";
    let unset = shader.replace("@0.", "").replace("@0", "").replace("@V(0)", "");
    let project = Project::new(&[("set.glsl", &shader.replace('@', " = ")), ("unset.glsl", &unset)]);
    project.render(&["unset.glsl"]).assert_like(&project.render(&["set.glsl"]), 0, 0.0);
}
