//! Typing errors in the test shaders. Each must compile, or be refused for a fault of its own.

use super::SUITES;
use super::case::{Case, Kind};
use crate::harness::Project;

const BATCH: usize = 150;

/// Signs of a failure in Reglow, or of a module that it made and naga refuses.
const INTERNAL: [&str; 3] = ["failed on this", "WebGPU cannot run", "_reglow"];

/// Words that may stand for each other, so that many mutants still compile.
const KINS: [&str; 8] = [
    "float int uint bool vec2 vec3 vec4 ivec2 uvec3 bvec2 mat2 mat3 mat4 mat2x3 double",
    "+ - * / % & | ^ < > = , ?",
    "0 1 2 3 40 0u 1u 0. 1. 1e39 true false",
    "in out inout const uniform flat shared buffer",
    "break continue return discard",
    "if while for switch do else",
    "abs sign floor fract length normalize sqrt isnan transpose inverse any all not dFdx findMSB bitCount",
    "min max mod pow step dot distance reflect modf frexp ldexp atan outerProduct equal texture texelFetch textureSize",
];

fn mutate(source: &str, random: &mut fastrand::Rng) -> String {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 128..);
    let mut words: Vec<&[u8]> = source.as_bytes().chunk_by(|a, b| in_word(a) && in_word(b)).collect();
    for _ in 0..random.usize(1..3) {
        let visible: Vec<_> = (0..words.len()).filter(|&at| !words[at].trim_ascii().is_empty()).collect();
        let [at, other] = [(); 2].map(|()| visible[random.usize(..visible.len())]);
        let kin = KINS.iter().find(|kin| kin.split(' ').any(|word| word.as_bytes() == words[at]));
        match (kin, random.u8(..8)) {
            (_, 0) => _ = words.remove(at),
            (_, 1) => words.swap(at, other),
            (_, 2) => words.insert(at, words[other]),
            (Some(kin), _) => words[at] = random.choice(kin.split(' ').collect::<Vec<_>>()).unwrap().as_bytes(),
            (None, _) if in_word(&words[at][0]) && in_word(&words[other][0]) => words[at] = words[other],
            (None, _) => {}
        }
    }
    String::from_utf8(words.concat()).unwrap()
}

/// `REGLOW_FUZZ_BATCHES` makes it run for longer.
#[test]
fn typing_errors_break_nothing() {
    let cases: Vec<_> = SUITES.iter().flat_map(|suite| Case::parse(suite)).collect();
    let mut faults = Vec::new();
    for seed in 0..std::env::var("REGLOW_FUZZ_BATCHES").map_or(1, |count| count.parse().unwrap()) {
        let (mut random, project, mut scene) = (fastrand::Rng::with_seed(seed), Project::empty(), String::new());
        for index in 0..BATCH {
            let case = &cases[random.usize(..cases.len())];
            for (name, source) in case.files() {
                project.write(&format!("{index}/{name}"), mutate(source, &mut random));
            }
            project.write(&format!("{index}/a.effect.toml"), "vertex = 'a.vert'\nfragment = 'a.frag'");
            scene += &match case.kind {
                Kind::FullScreen => format!("[[pass]]\neffect = '{index}/a.frag'\n"),
                Kind::Mesh { .. } => format!("[[node]]\nmesh = 'quad'\neffect = '{index}/a.effect.toml'\n"),
                Kind::Compute => format!("[[pass]]\neffect = '{index}/a.comp'\ndispatch = [1, 1, 1]\n"),
            };
        }
        let errors = project.write("reglow.toml", scene + "[[pass]]\nnodes = 'all'").errors(&[]);
        assert!(errors.iter().any(|error| error.file.ends_with(".frag")), "no mutant was refused: {errors:?}");
        for error in errors.iter().filter(|error| INTERNAL.iter().any(|sign| error.message.contains(sign))) {
            faults.push(format!("seed {seed}: {}\n{}", error.message, project.read(&error.file)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
