//! Connects the keys of a `uniforms` table with the shaders that declare them.

use std::collections::BTreeSet;
use std::path::Path;

use lsp_types as lsp;
use reglow_config::PROJECT_FILE;
use reglow_project::{BuiltEffect, effects};
use reglow_protocol::FileName;
use reglow_syntax::{Language, Lexer};

use super::items::{self, Item};
use crate::identity::Identity;
use crate::lsp::context::Context;
use crate::lsp::text::LineIndex;

/// Of `effects`, those that an item of the TOML file `file` is about: the file's own, or else those that the nearest
/// table around the item names.
pub fn effects_at<'a>(effects: &'a [BuiltEffect], file: &FileName, item: &Item) -> Vec<&'a BuiltEffect> {
    let named = |strings: &[String]| {
        let names = Vec::from_iter(strings.iter().map(|string| file.folder().join(string)));
        Vec::from_iter(effects.iter().filter(|effect| effect.file == *file || names.contains(&effect.file)))
    };
    item.surroundings.iter().rev().map(|strings| named(strings)).find(|found| !found.is_empty()).unwrap_or_default()
}

/// The project file and the effect files of a build.
pub fn settings_files(effects: &[BuiltEffect]) -> BTreeSet<FileName> {
    let own = effects.iter().map(|effect| effect.file.clone()).filter(|file| file.ends_with(".toml"));
    own.chain([FileName::new(PROJECT_FILE)]).collect()
}

/// Where project and effect files set the uniform or member `name`, which one of the `declaring` files declares.
pub fn uniform_keys(context: &Context, name: &str, declaring: &[&Path]) -> Vec<lsp::Location> {
    let declaring = Vec::from_iter(declaring.iter().map(|path| Identity::of(path)));
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for checker in context.workspace.checkers().filter(|_| !declaring.is_empty()) {
        let all = effects(checker.engine.graph());
        let has_it = |effect: &&BuiltEffect| {
            let mut names = effect.compiled.declarations.keys().chain(&effect.compiled.unused);
            let mut files = effect.compiled.program.stages().flat_map(|stage| &stage.source.files).map(|it| &it.name);
            let is_declaring = |file: &FileName| declaring.contains(&checker.identity(file));
            names.any(|full| full.split(['.', '[']).any(|part| part == name))
                && (files.any(is_declaring) || effect.compiled.declarations.values().any(|it| is_declaring(&it.file)))
        };
        let users = Vec::from_iter(all.iter().filter(has_it).map(|effect| &effect.id));
        for file in settings_files(&all).into_iter().filter(|_| !users.is_empty()) {
            let path = checker.path(&file);
            let Some((text, uri)) = context.documents.text(&path).zip(context.documents.uri(&path)) else { continue };
            let lines = LineIndex::new(&text);
            for item in items::parse(&text).0.into_iter().filter(|item| item.is_key && item.uniform_keys().is_some()) {
                let parts = Lexer::within(&text, item.range.clone(), Language::Glsl).filter(|part| part.text == name);
                let is_meant = || effects_at(&all, &file, &item).iter().any(|effect| users.contains(&&effect.id));
                let ranges = parts.filter(|part| is_meant() && seen.insert((uri.clone(), part.start)));
                found.extend(ranges.map(|part| lsp::Location::new(uri.clone(), lines.range(part.range()))));
            }
        }
    }
    found
}
