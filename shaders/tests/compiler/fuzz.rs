//! Mutated projects. `REGLOW_FUZZ_SECONDS` makes a long run of it, from `REGLOW_FUZZ_SEED`.

use std::time::{Duration, Instant};

use fastrand::Rng;
use reglow_protocol::{Diagnostic, FileName, MemoryFiles};
use reglow_shaders::{Compiler, ProgramSpec};

const SEEDS: [&str; 5] = [
    "import lib::{d::{g as h}}; // é\n#include \"b\"\n#include <c>\n#if defined(A) && F(N, 2) > 1 << 0\noverride N: i32 = 1;\n#elif 0\n#error x\n#else\n\
     #endif\n@fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f { return g(uv) * F(u.k, 2.0) * f32(N); }\n",
    "\u{feff}#ifndef A\r\n#define A\r\n#define F(x, y) \\\r\n ((x) * y)\r\n#define J(a, b) a ## b\r\n#include \"./c\"\r\n\
     struct U { k: f32, /* 0..1 */ m: mat2x2f } var<uniform> u: U;\r\n#endif /* A */",
    "#pragma once\nconst T = array(0.5, 1.0);\nvar<private> s = J(vec, 2f)(1);\nfn g(p: vec2f) -> vec4f {\n var x = p;\n\
     for (var i = 0; i < 2; i++) { if x.x > T[i] { x *= u.m; } else { continue; } }\n x.yx *= h();\n\
     // @assert x.x > 0\n return vec4f(pow(x, s), s);\n}",
    "enable f16;\nconst_assert true;\nstruct U { @if(N) k: f32, @else j: f32 } var<uniform> u: U;\n\
     fn g() -> f32 { @if(!A) return u.k; @elif(N) { return super::a::T[0]; } }",
    "[package]\nroot = \".\"\n[dependencies]\nlib = { path = \".\" }\n",
];

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n#if ", "\n#ifdef A", "\n#elif ", "\n#else", "\n#endif", "\n#define ", "\n#undef ", "\n#include ", "\n#version 300 es",
    "\n#warning ", "\n#extension ", "\"b\"", "<c>", "\"", "<", "/*", "*/", "//", "\\\n", "\\\r\n", "\\", "\r", "\n", "#", "##", "(", ")", ",",
    "{", "}", ";", "=", ":", "F(", "F", "J(", "N", "A", "defined", "override ", "VERTEX", "é", "🎨", "\u{1}", "\0", "\u{85}",
    "::", "import ", "package::", "super::", " as ", "@if(", "@else ", "@", "// @assert ", ".yx = ",
    "\u{2028}", "9223372036854775807", "0x", "-", "/0", "%", "<<", " ", "\t",
];

fn mutate(rng: &mut Rng, bytes: &mut Vec<u8>) {
    let start = rng.usize(..=bytes.len());
    let end = bytes.len().min(start + rng.usize(..24));
    match rng.u8(..10) {
        0 | 1 => drop(bytes.drain(start..end)),
        2 => bytes.insert(start, rng.u8(..)),
        3 | 4 => {
            let (copy, to) = (bytes[start..end].repeat(rng.usize(1..4)), rng.usize(..=bytes.len()));
            bytes.splice(to..to, copy);
        }
        _ => drop(bytes.splice(start..start, rng.choice(PIECES).unwrap().bytes())),
    }
}

/// Its place is a line that the file really has.
fn assert_placed(files: &MemoryFiles, diagnostic: &Diagnostic) {
    assert!(!diagnostic.message.contains("compiler failed"), "{diagnostic:?}");
    let place = &diagnostic.place;
    let text = String::from_utf8_lossy(&files.0[&place.file]);
    let line = text.split('\n').nth(place.line as usize - 1).unwrap();
    assert!(line.contains(&place.text) && place.column as usize <= line.chars().count() + 1, "{diagnostic:?}");
}

/// Gives whether the project compiled.
fn run(compiler: &Compiler, seed: u64) -> bool {
    let mut rng = Rng::with_seed(seed);
    let mut texts = SEEDS.map(|text| text.as_bytes().to_vec());
    for _ in 0..rng.usize(1..6) {
        let file = rng.usize(..SEEDS.len());
        mutate(&mut rng, &mut texts[file]);
    }
    if rng.bool() {
        texts[0].extend(format!("fn unused() -> f32 {{ return g(s).x{}; }}", " + u.k".repeat(200)).bytes());
    }
    let files: MemoryFiles =
        ["a.wgsl", "b", "c", "d.wesl", "wesl.toml", "a.glsl"].into_iter().zip(texts.iter().cycle()).collect();
    let spec = ProgramSpec {
        shader: Some(FileName::new("a.wgsl")),
        defines: [("N".into(), "3".into())].into(),
        include_dirs: vec![FileName::default()],
        ..ProgramSpec::default()
    };
    for name in ["a.wgsl", "a.glsl"] {
        let outcome = compiler.expand(&files, &FileName::new(name), &spec);
        outcome.diagnostics.iter().for_each(|diagnostic| assert_placed(&files, diagnostic));
        let expanded = outcome.value.unwrap();
        assert!(!expanded.text.contains(['\r', '\0']) && !expanded.flattened().contains('\0'));
        assert!(expanded.includes().all(|(_, file)| files.0.contains_key(file)));
        let start = rng.usize(..=expanded.text.len());
        assert_placed(&files, &expanded.error(start..start + rng.usize(..40), ""));
    }
    let outcome = compiler.compile(&files, &spec);
    outcome.diagnostics.iter().for_each(|diagnostic| assert_placed(&files, diagnostic));
    assert_eq!(outcome.value.is_none(), outcome.has_errors());
    if outcome.value.is_some() {
        assert_eq!(outcome.value, Compiler::default().compile(&files, &spec).value, "a cold compiler differs");
    }
    outcome.value.is_some()
}

#[test]
fn no_text_breaks_the_compiler() {
    let setting = |name| std::env::var(name).map_or(0, |value| value.parse().unwrap());
    let (first, end) =
        (setting("REGLOW_FUZZ_SEED"), Instant::now() + Duration::from_secs(setting("REGLOW_FUZZ_SECONDS")));
    let (compiler, mut runs, mut compiled) = (Compiler::default(), 0, 0);
    while runs < 1500 || Instant::now() < end {
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(&compiler, first + runs)));
        compiled += u64::from(result.unwrap_or_else(|_| panic!("at seed {}", first + runs)));
        runs += 1;
    }
    println!("{runs} projects, of which {compiled} compiled");
    assert!(compiled > 0, "mutations should leave some projects whole");
}
