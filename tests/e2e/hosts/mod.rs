//! Files that were written for other tools, opened as they are.

mod bonzomatic;
mod common_names;
mod composer;
mod compute_toys;
mod glslviewer;
mod isf;
mod live;
mod shader_toy_extension;
mod shadertoy;
mod three;

use crate::harness::*;

/// A PNG whose upper half is red and whose lower half is blue.
fn red_over_blue() -> Vec<u8> {
    Picture::from_fn(16, 16, |_, y| if y < 8 { RED } else { BLUE }).png()
}

fn plain(colour: Rgb) -> Vec<u8> {
    Picture::from_fn(4, 4, |_, _| colour).png()
}

/// Each error as `file:line: message`.
#[track_caller]
fn errors(project: &Project, arguments: &[&str]) -> Vec<String> {
    project.errors(arguments).iter().map(|it| format!("{}:{}: {}", it.file, it.line, it.message)).collect()
}

/// A shader whose `mainImage` gives this expression, in which `uv` runs from 0 to 1.
fn main_image(expression: &str) -> String {
    format!("void mainImage(out vec4 o, vec2 p) {{ vec2 uv = p / iResolution.xy; o = {expression}; }}\n")
}
