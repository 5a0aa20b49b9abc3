//! The parts of a shader that glslViewer draws as passes of their own.

use std::collections::BTreeSet;

use reglow_protocol::Language;
use reglow_syntax::{Lexer, mentions};

/// The most buffers of one kind.
const MAX_BUFFERS: u32 = 32;

#[derive(Default)]
pub struct Sections {
    pub buffers: BTreeSet<u32>,
    pub double_buffers: BTreeSet<u32>,
    pub pyramids: BTreeSet<u32>,
    pub scene_buffers: BTreeSet<u32>,
    pub has_pyramid_algorithm: bool,
    pub has_background: bool,
    pub has_postprocessing: bool,
}

impl Sections {
    /// A macro counts if the code tests it and never defines it. Such names are common, so a buffer also has to be read.
    pub fn find(code: &str) -> Self {
        if !["BUFFER_", "PYRAMID_", "BACKGROUND", "POSTPROCESSING"].iter().any(|word| code.contains(word)) {
            return Self::default();
        }
        let (mut tested, mut defined, mut previous) = (BTreeSet::new(), BTreeSet::new(), "");
        for token in Lexer::new(code, Language::Glsl) {
            match token.directive {
                Some("if" | "ifdef" | "ifndef" | "elif") => _ = tested.insert(token.text),
                Some("define") if previous == "define" => _ = defined.insert(token.text),
                _ => {}
            }
            previous = token.text;
        }
        let reads = |uniform: &str| mentions(code, Language::Glsl, uniform);
        let numbered = |stem: &str, uniform: &str| {
            let numbers = tested.difference(&defined).filter_map(|name| name.strip_prefix(stem)?.parse().ok());
            numbers.filter(|&number| number < MAX_BUFFERS && reads(&format!("{uniform}{number}"))).collect()
        };
        let tests = |name: &str| tested.contains(name) && !defined.contains(name);
        Self {
            buffers: numbered("BUFFER_", "u_buffer"),
            double_buffers: numbered("DOUBLE_BUFFER_", "u_doubleBuffer"),
            pyramids: numbered("PYRAMID_", "u_pyramid"),
            scene_buffers: numbered("SCENE_BUFFER_", "u_sceneBuffer"),
            has_pyramid_algorithm: tests("PYRAMID_ALGORITHM"),
            has_background: tests("BACKGROUND"),
            has_postprocessing: tests("POSTPROCESSING") && code.contains("u_scene"),
        }
    }

    /// Whether there are passes even without a model, which a background needs.
    pub fn has_passes(&self) -> bool {
        self.has_postprocessing
            || [&self.buffers, &self.double_buffers, &self.pyramids, &self.scene_buffers]
                .iter()
                .any(|it| !it.is_empty())
    }
}
