//! Finds a reading of a shader that glslang accepts.
//!
//! Drivers differ in the names that they keep for themselves, and glslang keeps the most. Rather than parse GLSL to
//! find the user's declarations, its first error decides what to rename, and it tries again.

use std::collections::BTreeSet;

use super::dialect::Dialect;
use super::glslang;
use super::log::{self, Error, NO_FUNCTION, UNDECLARED};
use super::source::{GlslangInput, Reading, SUFFIX, Shader};
use crate::INFERRED_SAMPLER;
use reglow_syntax::Token;

/// Keywords that earlier versions leave free, and that people do use as names.
const LATER_KEYWORDS: [&str; 27] = [
    "active",
    "atomic_uint",
    "buffer",
    "centroid",
    "coherent",
    "common",
    "demote",
    "filter",
    "flat",
    "image1D",
    "image2D",
    "image3D",
    "imageBuffer",
    "imageCube",
    "invariant",
    "layout",
    "noperspective",
    "partition",
    "patch",
    "precise",
    "readonly",
    "resource",
    "restrict",
    "sample",
    "shared",
    "smooth",
    "subroutine",
];

/// Words that GLSL reserves without using them, and that NVIDIA's driver lets people have as names.
const IDLE_KEYWORDS: [&str; 5] = ["cast", "half", "long", "short", "union"];

const NAME_CLASHES: [&str; 4] =
    ["redefinition", "function name is redeclaration", "overloaded functions must have", "function already has a body"];

const NOT_CONSTANT: [&str; 2] = ["const initializers must be constant", "assigning non-constant to"];

/// Parts of the names of the built-in functions that glslang does not evaluate in a constant.
const UNFOLDED: [&str; 14] = [
    "inverse",
    "transpose",
    "determinant",
    "matrixCompMult",
    "outerProduct",
    "sinh",
    "cosh",
    "tanh",
    "BitsTo",
    "pack",
    "bit",
    "find",
    "fma",
    "ldexp",
];

pub type Compiled = (Vec<u32>, GlslangInput);

/// On failure, gives the errors of the dialect that got the furthest.
pub fn compile(shader: &Shader) -> Result<Compiled, Vec<Error>> {
    let mut best: Vec<Error> = Vec::new();
    for dialect in Dialect::candidates(shader.text, shader.version, shader.assumed, shader.stage) {
        let errors = match compile_as(shader, dialect) {
            Ok(compiled) => return Ok(compiled),
            Err(errors) => errors,
        };
        // No dialect has a variable of this name, so a half-typed line costs one attempt.
        let Error { word, token, reason } = &errors[0];
        let hopeless = reason == UNDECLARED && !token.starts_with("gl_") && !shader.is_type(*word);
        if best.first().is_none_or(|best| errors[0].word > best.word) {
            best = errors;
        }
        if hopeless {
            break;
        }
    }
    Err(best)
}

fn compile_as(shader: &Shader, dialect: Dialect) -> Result<Compiled, Vec<Error>> {
    let attempt = |reading: &Reading| {
        let source = shader.source(reading);
        let _span = tracing::info_span!("glslang").entered();
        match glslang::compile(&source.text, shader.stage, dialect.vulkan) {
            Ok(words) => Ok((words, source)),
            Err(log) => Err(log::errors(&log, shader, &source)),
        }
    };
    let mut reading = Reading { dialect, ..Reading::default() };
    let mut result = attempt(&reading);
    while let Err(errors) = &result {
        let repaired = repair(shader, &reading, &errors[0]).unwrap_or_else(|| reading.clone());
        let with_cubes = cube_candidates(shader, &errors[0])
            .into_iter()
            .map(|names| Reading { cubes: repaired.cubes.iter().copied().chain(names).collect(), ..repaired.clone() });
        let retries = std::iter::once(repaired.clone()).chain(with_cubes).filter(|other| *other != reading);
        let mut retries = retries.map(|other| (attempt(&other), other));
        let gets_further = |(retry, _): &(Result<_, Vec<Error>>, _)| {
            !retry.as_ref().is_err_and(|after| after[0].word <= errors[0].word)
        };
        let Some(better) = retries.find(gets_further) else { break };
        drop(retries);
        (result, reading) = better;
    }
    result
}

fn repair<'a>(shader: &Shader<'a>, reading: &Reading<'a>, error: &Error) -> Option<Reading<'a>> {
    let mut reading = reading.clone();
    let (at, statement) = (shader.words.get(error.word)?, &shader.words[shader.statement(error.word)]);
    if error.token == "extraneous semicolon" {
        // After a macro that makes a function, only glslang can tell.
        reading.dropped.extend(stray_semicolons(&shader.words).chain((at.text == ";").then_some(error.word)));
        return Some(reading);
    }
    if error.token == "non-constant initializer" || NOT_CONSTANT.iter().any(|reason| error.reason.contains(reason)) {
        // The variable keeps its value, but can no longer size an array. Those made from it follow.
        let unfolded = !reading.dropped.is_empty()
            || statement.iter().any(|word| UNFOLDED.iter().any(|name| word.text.contains(name)));
        let qualifier = statement.iter().find(|word| word.text == "const" && word.directive.is_none() && unfolded)?;
        reading.dropped.insert(shader.word_at(qualifier.start));
        return Some(reading);
    }
    let quoted = shader.words.iter().find(|word| word.text == error.token);
    if error.reason == NO_FUNCTION || error.reason == UNDECLARED {
        let modern =
            modern_name(&error.token).filter(|_| reading.dialect.is_modern() || !error.token.starts_with("texture"));
        reading.replacements.insert(quoted?.text, (0, modern?));
        return Some(reading);
    }
    let name =
        if NAME_CLASHES.iter().any(|clash| error.reason.contains(clash)) || error.token.starts_with("redefinition") {
            let function = statement.windows(2).find(|pair| pair[1].text == "(" && pair[0].directive.is_none());
            Some(at).filter(|at| at.text == error.token && at.text != "in").or(function.map(|pair| &pair[0]))?
        } else {
            Some(at).filter(|at| LATER_KEYWORDS.contains(&at.text) || IDLE_KEYWORDS.contains(&at.text))?
        };
    // Its first declaration is renamed too, so that a name that the user did declare twice stays an error.
    let declares = |pair: &&[Token]| pair[1].text == name.text && pair[0].is_name() && pair[0].text != "return";
    let from = shader.words.windows(2).find(declares).map_or(name.start, |pair| pair[1].start.min(name.start));
    reading.replacements.entry(name.text).or_insert((from, format!("{}{SUFFIX}", name.text)));
    Some(reading)
}

/// The samplers that a failed call may have meant as cube maps: each that its statement names, directly or through
/// macros, and then all of them.
fn cube_candidates<'a>(shader: &Shader<'a>, error: &Error) -> Vec<Vec<&'a str>> {
    let inferred = shader.words.windows(2).filter(|pair| pair[0].text == INFERRED_SAMPLER).map(|pair| pair[1].text);
    let inferred = Vec::from_iter(inferred);
    if inferred.is_empty() || error.reason != NO_FUNCTION {
        return Vec::new();
    }
    let lines = shader.words.chunk_by(|a, b| a.line == b.line);
    let defines = Vec::from_iter(lines.filter(|line| line[0].directive == Some("define") && line.len() > 3));
    let mut waiting = Vec::from_iter(&shader.words[shader.statement(error.word)]);
    let mut named = BTreeSet::new();
    while let Some(word) = waiting.pop() {
        if word.is_name() && named.insert(word.text) {
            waiting.extend(defines.iter().filter(|line| line[2].text == word.text).flat_map(|line| &line[3..]));
        }
    }
    let all = Vec::from_iter(inferred.into_iter().filter(|name| named.contains(name)));
    let each = Vec::from_iter(all.iter().map(|&name| vec![name]));
    each.into_iter().chain((all.len() > 1).then_some(all)).collect()
}

/// Those that follow a function, or another semicolon, outside any function.
fn stray_semicolons(words: &[Token]) -> impl Iterator<Item = usize> {
    let (mut depth, mut before, mut in_function) = (0, ";", false);
    words.iter().enumerate().filter(|(_, word)| word.directive.is_none()).filter_map(move |(index, word)| {
        match word.text {
            "{" if depth == 0 => (depth, in_function) = (1, before == ")"),
            "{" => depth += 1,
            "}" => depth -= 1,
            _ => {}
        }
        let before = std::mem::replace(&mut before, word.text);
        (depth == 0 && word.text == ";" && (before == ";" || before == "}" && in_function)).then_some(index)
    })
}

/// Today's name for `texture2DLodEXT` and the like.
fn modern_name(name: &str) -> Option<String> {
    let plain = name.trim_end_matches("EXT").trim_end_matches("ARB");
    if name.starts_with("gl_") {
        return (plain != name).then(|| plain.into());
    }
    let rest = plain.strip_prefix("texture").or(plain.strip_prefix("shadow"))?;
    ["1DArray", "2DArray", "2DRect", "1D", "2D", "3D", "Cube"]
        .iter()
        .find_map(|dimension| rest.strip_prefix(dimension))
        .map(|kind| format!("texture{kind}"))
}
