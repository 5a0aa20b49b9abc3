//! Random file operations under a real daemon and window. At each checkpoint the frame equals a cold render.
//!
//! `REGLOW_SOAK` sets the number of operations, and `REGLOW_SEED` the seed.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::Write;

use fastrand::Rng;

use crate::harness::*;

const OPERATIONS_A_CHECKPOINT: u64 = 40;
/// The folder `linked` leads to one of `../one` and `../two`.
const FILES: [&str; 9] = [
    "reglow.toml",
    "a.effect.toml",
    "a.wgsl",
    "b.frag",
    "lib/deep/colour.wgsl",
    "../one/tint.glsl",
    "../two/tint.glsl",
    "lib/t.png",
    "m.mesh.toml",
];

fn content(file: &str, rng: &mut Rng) -> Vec<u8> {
    let (colour, k) = ([rng.u8(..), rng.u8(..), rng.u8(..)], f32::from(rng.u8(20..100)) / 100.0);
    let function = rng.choice(["sin", "cos", "fract", "abs"]).unwrap();
    match file {
        "reglow.toml" => format!(
            "background = [{k}, 0, 0]\n{FRONT_CAMERA}\
            [[node]]\nmesh = \"m.mesh.toml\"\neffect = \"b.frag\"\ntranslation = [-0.5, 0, 0]\n\
            [[node]]\nmesh = \"quad\"\neffect = \"a.effect.toml\"\ntranslation = [0.5, 0, 0]\nscale = {k}\n"
        ),
        "a.effect.toml" => {
            format!("shader = \"a.wgsl\"\nstate = {}\n[uniforms]\nt = \"lib/t.png\"\n", rng.choice([11, 14]).unwrap())
        }
        "a.wgsl" => format!(
            "#include \"lib/deep/colour.wgsl\"\nvar t: texture_2d<f32>;\nvar t_sampler: sampler;\n\
            @fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {{\n\
            return vec4f(mix(textureSample(t, t_sampler, uv).rgb, colour(), {function}(uv.x) * {k:.2}), 0.8);\n}}\n"
        ),
        "b.frag" => format!(
            "#include \"linked/tint.glsl\"\nvarying vec4 v_position;\n\
            void main() {{ gl_FragColor = vec4(TINT, {function}(v_position.y * {k:.2}), 0.5, 1.0); }}\n"
        ),
        "lib/deep/colour.wgsl" => colour_function(colour),
        "lib/t.png" => {
            let side = rng.u32(2..40);
            return Picture::from_fn(side, side, |x, _| if x < side / 2 { colour } else { WHITE }).png();
        }
        "m.mesh.toml" => format!("positions = [[-0.4, -1, 0], [0.4, -1, 0], [0, {k}, 0]]\n"),
        _ => format!("#define TINT {k:.2}\n"),
    }
    .into()
}

fn save(project: &Project, file: &str, content: &[u8], rng: &mut Rng) {
    let (path, aside) = (project.path(file), project.path(&format!("{file}~")));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    match rng.u8(..5) {
        0 => fs::write(&aside, content).and_then(|()| fs::rename(&aside, &path)).unwrap(),
        1 => {
            let _ = fs::rename(&path, &aside);
            project.write(file, content);
        }
        2 => {
            let mut out = fs::File::create(&path).unwrap();
            content.chunks(20).for_each(|chunk| out.write_all(chunk).unwrap());
        }
        3 => {
            let _ = fs::remove_file(&path);
            project.write(file, content);
        }
        _ => _ = project.write(file, content),
    }
}

fn link(project: &Project, rng: &mut Rng) {
    std::os::unix::fs::symlink(rng.choice(["../one", "../two"]).unwrap(), project.path("link~")).unwrap();
    fs::rename(project.path("link~"), project.path("linked")).unwrap();
}

/// Returns the files that it leaves broken or missing.
fn operate(project: &Project, rng: &mut Rng) -> Vec<&'static str> {
    let file = rng.choice(FILES).unwrap();
    let good = content(file, rng);
    match rng.u8(..20) {
        0 | 1 => save(project, file, &good[..rng.usize(..good.len())], rng),
        2 => _ = fs::remove_file(project.path(file)),
        3 => _ = fs::rename(project.path(file), project.path("../renamed")),
        4 => {
            let _ = fs::remove_dir_all(project.path("old"));
            let _ = if rng.bool() {
                fs::rename(project.path("lib"), project.path("old"))
            } else {
                fs::remove_dir_all(project.path("lib"))
            };
            return FILES.into_iter().filter(|file| file.starts_with("lib/")).collect();
        }
        choice => {
            if choice == 5 {
                link(project, rng)
            } else {
                save(project, file, &good, rng)
            }
            return Vec::new();
        }
    }
    vec![file]
}

#[test]
fn the_frame_equals_a_cold_render_after_any_operations() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (operations, mut rng) = (setting("REGLOW_SOAK", 200), Rng::with_seed(setting("REGLOW_SEED", 1)));
    let project = Project::empty();
    FILES.iter().for_each(|file| _ = project.write(file, content(file, &mut rng)));
    link(&project, &mut rng);
    let mut window = project.watch();
    window.process.presented();
    let (viewer, mut memory) = (window.process.viewer(), Vec::new());
    for checkpoint in 1..=operations / OPERATIONS_A_CHECKPOINT {
        let mut broken = Vec::new();
        for _ in 0..OPERATIONS_A_CHECKPOINT {
            broken.extend(operate(&project, &mut rng));
            // Part of the input: operations fall before, within and after the reloads of earlier ones.
            std::thread::sleep(std::time::Duration::from_millis(rng.choice([0, 0, 1, 3, 10, 30, 70]).unwrap()));
        }
        broken.iter().for_each(|file| save(&project, file, &content(file, &mut rng), &mut rng));
        let cold = project.render(&[]);
        eventually(|| {
            let share = window.screen.picture().difference(&cold, 2);
            (share == 0.0).then_some(()).ok_or(format!("at checkpoint {checkpoint}, {share} of the pixels are stale"))
        });
        memory.push([window.process.id(), viewer].map(|process| status(process, "RssAnon").unwrap() / 1024));
    }
    println!("MiB of daemon and viewer at each checkpoint: {memory:?}");
    let peak = |part: &[[u64; 2]], process: usize| part.iter().map(|both| both[process]).max().unwrap();
    let (early, late) = memory.split_at(memory.len() / 2);
    for process in 0..2 {
        assert!(peak(late, process) < peak(early, process) * 5 / 4 + 64, "memory grows");
    }
}
