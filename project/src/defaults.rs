//! Values for the uniforms that the compiler leaves without one: from `@default` comments, and by common names.

use std::collections::BTreeMap;
use std::ops::Range;

use reglow_protocol::{Builtin, FileName, Files, Numbers, ResourceKind, Source, Stage};
use reglow_shaders::{Compiled, ProgramSpec, is_builtin};
use reglow_syntax::DEFAULT_MARK;

/// The `@default` lines of a text: each name, its numbers, and where those are.
pub fn default_lines(text: &str) -> impl Iterator<Item = (&str, Numbers, Range<usize>)> {
    text.match_indices(DEFAULT_MARK).filter_map(|(at, _)| {
        let start = at + DEFAULT_MARK.len();
        let line = text[start..].lines().next()?.trim_end();
        let (name, value) = line.split_once('=')?;
        let number = |word: &str| match word {
            "true" | "false" => Some(f64::from(word == "true")),
            _ => word.parse().ok().filter(|number: &f64| (*number as f32).is_finite()),
        };
        let numbers = value.split_whitespace().map(number).collect::<Option<_>>()?;
        let end = start + line.len();
        Some((name.trim(), numbers, end - value.trim_start().len()..end))
    })
}

pub fn fill_in(files: &dyn Files, spec: &ProgramSpec, compiled: &mut Compiled) {
    let mut written = BTreeMap::<&FileName, BTreeMap<String, Numbers>>::new();
    let Compiled { program, declarations, .. } = compiled;
    // A shader that has no model-view matrix lights in world space.
    let is_model_view = |uniform| Builtin::for_common_name(uniform) == Some(Builtin::ModelView);
    let is_in_view_space = program.stages().flat_map(Stage::uniforms).any(is_model_view);
    let resources = program.stages_mut().flat_map(|stage| &mut stage.resources);
    let uniforms = resources.flat_map(|resource| match &mut resource.kind {
        ResourceKind::Block { uniforms, .. } => uniforms.as_mut_slice(),
        _ => &mut [],
    });
    for uniform in uniforms.filter(|uniform| matches!(uniform.default, None | Some(Source::Value(_)))) {
        let file = declarations
            .get(&uniform.name)
            .map(|place| &place.file)
            .filter(|file| !is_builtin(file) && !spec.texts.contains_key(file));
        let lines = file.map(|file| &*written.entry(file).or_insert_with(|| read_defaults(files, file)));
        if let Some(numbers) =
            lines.and_then(|it| it.get(&uniform.name)).filter(|it| it.len() == uniform.count() as usize)
        {
            uniform.default = Some(Source::Value(numbers.clone()));
        } else if uniform.default.is_none() {
            uniform.default = Builtin::for_common_name(uniform).map(|builtin| match builtin {
                Builtin::Normal if !is_in_view_space => Source::Builtin(Builtin::WorldNormal),
                builtin => Source::Builtin(builtin),
            });
            uniform.is_guessed = uniform.default.is_some();
        }
    }
}

fn read_defaults(files: &dyn Files, file: &FileName) -> BTreeMap<String, Numbers> {
    let Ok(file) = files.read_source(file) else { return BTreeMap::new() };
    default_lines(&file.text()).map(|(name, numbers, _)| (name.to_owned(), numbers)).collect()
}
