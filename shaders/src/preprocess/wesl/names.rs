//! Gives each declaration of a WESL shader its name in the joined text.
//!
//! Uniforms and textures are bound by name, and errors and the debugger show names, so a declaration keeps its own
//! unless that would change what some other name means. It then gets a number.

use std::collections::BTreeSet;

use reglow_syntax::{Declaration, DeclarationKind, Outline, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use super::modules::{Item, Linker};
use crate::preprocess::splice::Edit;

/// The edits that rename, for each module.
pub(super) fn edits(linker: &Linker) -> Vec<Vec<Edit>> {
    let modules = &linker.modules;
    let declared = |(module, index): Item| (&modules[module].outline, &modules[module].outline.declarations[index]);
    let own_name = |item: Item| declared(item).0.text(&declared(item).1.name);
    let root = &modules[0].outline;
    let own_items = root.globals().map(|it| (0, root.index_of(it)));
    let referenced = modules.iter().flat_map(|module| &module.references).map(|&(_, item)| item);
    // The shader's own declarations come first, and so keep their names before any other.
    let items = BTreeSet::from_iter(own_items.chain(referenced));

    // Where a path or an alias becomes a plain name, a local of that name would hide it.
    let mut hidden = FxHashSet::default();
    for module in modules {
        let locals = module.outline.declarations.iter().filter(|it| it.scope.is_some());
        let locals = FxHashSet::from_iter(locals.map(|local| module.outline.text(&local.name)));
        let rewritten = module.references.iter().filter(|(range, item)| module.outline.text(range) != own_name(*item));
        hidden.extend(rewritten.map(|&(_, item)| item).filter(|&item| locals.contains(own_name(item))));
    }
    let all_names =
        modules.iter().flat_map(|it| it.outline.declarations.iter().map(|name| it.outline.text(&name.name)));
    let mut taken = FxHashSet::from_iter(all_names.map(String::from).chain(linker.undeclared.iter().cloned()));

    let mut edits = Vec::from_iter(modules.iter().map(|_| Vec::new()));
    let (mut holders, mut names) = (FxHashMap::<&str, Item>::default(), FxHashMap::<Item, String>::default());
    for item in items {
        let ((outline, declaration), name) = (declared(item), own_name(item));
        let is_entry_point = ["vertex", "fragment", "compute"].iter().any(|it| outline.has_qualifier(declaration, it));
        let is_free = is_entry_point || !(linker.undeclared.contains(name) || hidden.contains(&item));
        match holders.get(name) {
            None if is_free => _ = holders.insert(name, item),
            // A name that one module declares twice stays an error.
            Some(holder) if holder.0 == item.0 => {}
            Some(&holder) if is_free && is_same_input(declared(holder), declared(item)) => {
                edits[item.0].push(Edit::remove(declaration.whole.clone()));
            }
            _ => {
                let numbered = (2..).map(|number| format!("{name}_{number}")).find(|it| taken.insert(it.clone()));
                let numbered = numbered.expect("some number is free");
                edits[item.0].push(Edit { range: declaration.name.clone(), text: numbered.clone() });
                names.insert(item, numbered);
            }
        }
    }
    for (module, edits) in modules.iter().zip(&mut edits) {
        for (range, item) in &module.references {
            let name = names.get(item).map_or(own_name(*item), String::as_str);
            edits
                .extend((name != module.outline.text(range)).then(|| Edit { range: range.clone(), text: name.into() }));
        }
    }
    edits
}

/// Whether two declarations of one name are the same uniform, texture, buffer or override. Those are set by name, so
/// two modules that both declare `u_time` mean one variable.
fn is_same_input(one: (&Outline, &Declaration), other: (&Outline, &Declaration)) -> bool {
    let words = |(outline, declaration): (&Outline, &Declaration)| {
        let has = |word| outline.has_qualifier(declaration, word);
        let is_input = has("override") || (has("var") && !has("private") && !has("workgroup"));
        // A struct or an alias of one name may differ from module to module.
        let is_users = |name: &str| {
            outline.global(name).is_some() || outline.imports.iter().any(|import| outline.text(&import.name) == name)
        };
        let mut types = outline.uses.iter().filter(|it| declaration.ty.contains(&it.name.start));
        let is_plain = types.all(|it| it.target == Target::Global && !is_users(outline.text(&it.name)));
        let tokens = outline.tokens(&declaration.whole).map(|token| token.text.to_owned());
        let tokens = Vec::from_iter(tokens.skip_while(|word| word != "var" && word != "override"));
        (declaration.kind == DeclarationKind::Variable && is_input && is_plain).then_some(tokens)
    };
    words(one).is_some_and(|one| Some(one) == words(other))
}
