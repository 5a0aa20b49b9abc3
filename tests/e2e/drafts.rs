//! The variants that show an edit sooner draw what the exact program draws.

use std::path::Path;
use std::process::Command;

use crate::harness::*;

const PROJECT: &str = "[[pass]]\neffect = \"a.wgsl\"";

const MARCHERS: [&str; 3] = [
    include_str!("../../benches/marchers/fractal.wgsl"),
    include_str!("../../benches/marchers/shapes.wgsl"),
    include_str!("../../benches/marchers/terrain.wgsl"),
];

fn shader(marcher: &str) -> String {
    format!(
        "{marcher}@fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {{ return vec4f(picture(uv), 1.0); }}"
    )
}

/// The picture that `render` makes of drafts.
fn render_draft(project: &Project, arguments: &[&str]) -> Picture {
    let mut command = project.command(&[&["render", "-o", "../draft.png"], arguments].concat());
    let output = command.env("REGLOW_DRAFTS", "always").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Picture::open(&project.path("../draft.png")).unwrap()
}

#[test]
fn the_draft_of_a_ray_marcher_draws_the_same() {
    for marcher in MARCHERS {
        let (project, arguments) = (Project::new(&[("a.wgsl", &shader(marcher))]), ["a.wgsl", "--size", "96x54"]);
        render_draft(&project, &arguments).assert_like(&project.render(&arguments), 2, 0.01);
    }
}

#[test]
fn numbers_are_ready_before_they_are_touched_and_the_exact_program_returns() {
    let done = |goal: &str, count: usize, window: &Window| {
        let has_come = |log: String| (log.matches(&format!("goal={goal}")).count() >= count).then_some(()).ok_or(log);
        eventually(|| has_come(window.process.stderr()));
    };
    let project = Project::new(&[
        ("reglow.toml", PROJECT),
        ("a.wgsl", &shader("fn picture(uv: vec2f) -> vec3f { return uv.xyx; }")),
    ]);
    let screen = Screen::new(SIZE, SIZE);
    let mut command = project.command(&["watch", "--no-ui", "--json", "--size", &format!("{SIZE}x{SIZE}")]);
    command.env("DISPLAY", &screen.display).env("RUST_LOG", "reglow_viewer=info").env("NO_COLOR", "1");
    let mut window = Window { process: Process::start(&mut command), screen };
    window.process.presented();
    done("Tunable", 1, &window);

    let mut source = shader(MARCHERS[1]);
    project.write("a.wgsl", &source);
    assert_eq!(window.process.presented().pipelines_compiled, 1);
    done("Tunable", 2, &window);
    for (old, new) in [("0.42 + ripple", "0.6 + ripple"), ("i < 72", "i < 9"), ("3.4)", "4.4)")] {
        source = source.replace(old, new);
        project.write("a.wgsl", &source);
        assert_eq!(window.process.presented().pipelines_compiled, 0, "{new}");
    }
    let exact = project.render(&[]);
    let is_like = |tolerance, share| {
        let difference = window.screen.picture().difference(&exact, tolerance);
        (difference <= share).then_some(()).ok_or(format!("{difference} of the pixels differ"))
    };
    eventually(|| is_like(2, 0.01));
    done("Exact", 1, &window);
    eventually(|| is_like(0, 0.0));
}

#[test]
fn tables_and_long_chains_are_drawn_right_in_both_languages() {
    let numbers = (0..1024).map(|at| format!("{}.0", at % 256)).collect::<Vec<_>>().join(", ");
    let chain: String = (0..128).map(|at| format!("if (x == {at}) {{ green = {at}.0; }} else ")).collect();
    let wgsl = format!(
        "const T = array({numbers}); @fragment fn fs(@builtin(position) p: vec4f) -> @location(0) vec4f {{
        let x = i32(p.x); var green = 0.0; {chain} {{}} return vec4f(T[x + 512], green, T[2 * x], 255.0) / 255.0; }}"
    );
    let glsl = format!(
        "#version 330\nout vec4 o; const float T[] = float[]({numbers}); float u[] = float[]({numbers});
        void main() {{ int x = int(gl_FragCoord.x); float green = 0.0; {chain} {{}} o = vec4(T[x + 512], green, u[2 * x], 255) / 255.0; }}"
    );
    let project = Project::new(&[("a.wgsl", &wgsl), ("a.frag", &glsl)]);
    for file in ["a.wgsl", "a.frag"] {
        let expected = Picture::from_fn(SIZE, SIZE, |x, _| [x as u8, x as u8, 2 * x as u8]);
        project.render(&[file]).assert_like(&expected, 0, 0.0);
    }
}

/// `REGLOW_FUZZ_BATCHES` says how many dozens of the samples to try.
#[test]
fn drafts_of_shadertoy_samples_draw_the_same() {
    let Some(samples) = test_data().map(|data| data.join("shadertoy/liked.jsonl.xz")).filter(|it| Path::exists(it))
    else {
        return;
    };
    let count = 12 * std::env::var("REGLOW_FUZZ_BATCHES").map_or(1, |count| count.parse().unwrap());
    let exports = String::from_utf8(Command::new("xz").arg("-dc").arg(samples).output().unwrap().stdout).unwrap();
    let (mut compared, mut different) = (0, Vec::new());
    for (index, export) in exports.lines().enumerate().filter(|(_, export)| !export.contains("iDate")).take(count) {
        let (project, arguments) = (Project::new(&[("a.json", export)]), ["a.json", "--size", "64x36", "--time", "2"]);
        compared += 1;
        let difference = render_draft(&project, &arguments).difference(&project.render(&arguments), 8);
        different.extend((difference > 0.02).then_some((index, difference)));
    }
    // A hash of floats can magnify their last bit into a picture of its own.
    assert!(compared > 0 && different.len() <= compared / 12, "{different:?}");
}

#[test]
fn a_recording_has_the_same_steps_without_its_draft() {
    let source = "float heavy(float x) { return sin(x) + cos(x) * tan(x * 0.001) + exp(sin(x * 0.3)) + atan(x); }
        void main() { float t = gl_FragCoord.x;
        for (int i = 0; i < 4; i++) t += floor(heavy(t));
        gl_FragColor = vec4(heavy(t), heavy(-t), 0, 1); }";
    let project = Project::new(&[("a.frag", source)]);
    let [draft, exact] = ["always", "never"].map(|drafts| {
        let mut command = project.command(&["debug", "a.frag", "--pixel", "3,3", "--size", "8x8", "--json"]);
        let trace: serde_json::Value =
            serde_json::from_slice(&command.env("REGLOW_DRAFTS", drafts).output().unwrap().stdout).unwrap();
        let steps = trace["steps"].as_array().unwrap().iter();
        Vec::from_iter(steps.map(|step| (step["line"].clone(), (step["name"] == "t").then(|| step["value"].clone()))))
    });
    assert!(draft.iter().filter(|(_, t)| t.is_some()).count() >= 5, "{draft:?}");
    assert_eq!(draft, exact);
}
