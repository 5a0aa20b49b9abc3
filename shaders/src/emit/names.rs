//! Keeps the names that an engine looks for. naga's writers number every name that occurs twice in a module, and end
//! one that ends in a digit with an underscore.

use std::collections::BTreeSet;

use naga::{Module, TypeInner};
use reglow_ir::functions;

/// The names of the entry point, of its inputs and resources, and of structs and their members.
fn interface(module: &Module) -> BTreeSet<String> {
    let entry = &module.entry_points[0];
    let globals = module.global_variables.iter().filter(|(_, it)| it.binding.is_some()).map(|(_, it)| &it.name);
    let types = module.types.iter().flat_map(|(_, ty)| {
        let members = if let TypeInner::Struct { members, .. } = &ty.inner { &members[..] } else { &[] };
        members.iter().map(|member| &member.name).chain([&ty.name])
    });
    let arguments = entry.function.arguments.iter().map(|argument| &argument.name);
    globals
        .chain(types)
        .chain(arguments)
        .chain(module.overrides.iter().map(|(_, it)| &it.name))
        .flatten()
        .chain([&entry.name])
        .cloned()
        .collect()
}

/// Renames whatever else has a name of the interface, and would be given it first.
pub(super) fn reserve_for_interface(module: &mut Module) {
    let (reserved, helpers) = (interface(module), module.functions.len());
    let rename = |name: &mut String| {
        if reserved.contains(name) {
            name.push_str("_own");
        }
    };
    module
        .global_variables
        .iter_mut()
        .filter(|(_, it)| it.binding.is_none())
        .flat_map(|(_, it)| &mut it.name)
        .for_each(rename);
    module.constants.iter_mut().flat_map(|(_, it)| &mut it.name).for_each(rename);
    for (index, function) in functions(module).enumerate() {
        function.local_variables.iter_mut().flat_map(|(_, it)| &mut it.name).for_each(rename);
        if index < helpers {
            function.arguments.iter_mut().flat_map(|it| &mut it.name).chain(&mut function.name).for_each(rename);
        }
    }
}

/// Turns the name of a texture such as `lamps[1].map` into `lamps_1_map`.
pub(super) fn spell_as_identifiers(module: &mut Module) {
    for name in module.global_variables.iter_mut().flat_map(|(_, it)| &mut it.name) {
        *name = name.replace(']', "").replace(['[', '.'], "_");
    }
}

/// Takes the underscore off the names of the interface that end in a digit. `keywords` are those of the text's language.
pub(super) fn restore(text: &str, module: &Module, keywords: &[&str]) -> String {
    let words = || text.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let word_of = |part| str::trim_end_matches(part, |letter: char| !letter.is_alphanumeric() && letter != '_');
    let present = BTreeSet::from_iter(words().map(word_of));
    let mut names = interface(module);
    names.retain(|name| {
        name.ends_with(|last: char| last.is_ascii_digit())
            && !present.contains(name.as_str())
            && !keywords.contains(&name.as_str())
    });
    let restored = words().flat_map(|part| {
        let (word, rest) = part.split_at(word_of(part).len());
        [word.strip_suffix('_').filter(|plain| names.contains(*plain)).unwrap_or(word), rest]
    });
    restored.collect()
}
