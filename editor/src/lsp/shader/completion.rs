//! What can be typed next: a path, a member, a swizzle or a name.

use std::ops::Range;
use std::path::Path;

use lsp_types::{self as lsp, CompletionItemKind as Kind};
use reglow_project::FileKind;
use reglow_protocol::FileName;
use reglow_shaders::{FileType, Packages};
use reglow_syntax::{DeclarationKind, Language, Symbol, Type, builtins, keywords, type_names};
use rustc_hash::FxHashSet;

use super::cursor::ShaderCursor;
use super::{describe, supplied};
use crate::lsp::files::entries;
use crate::lsp::text::{self, completion};

pub fn completions(cursor: &ShaderCursor) -> Vec<lsp::CompletionItem> {
    let start = cursor.name.as_ref().map_or(cursor.offset, |name| name.start);
    let before = &cursor.document.text[..start];
    let mut items = match cursor.include() {
        Some(include) => include_paths(cursor, include),
        None if let Some(words) = cursor.attribute_words() => {
            words.iter().map(|&(word, meaning)| completion(word, Kind::KEYWORD, Some(meaning.into()))).collect()
        }
        None if before.ends_with('.') => members(cursor, start),
        None if before.ends_with("::") => module_contents(cursor, before).unwrap_or_default(),
        // These characters call for completion only in the places above.
        None if cursor.name.is_none() && before.ends_with(['"', '<', '/', ':', '@']) => Vec::new(),
        None => names(cursor, start),
    };
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(item.label.clone()));
    items
}

fn include_paths(cursor: &ShaderCursor, include: &Range<usize>) -> Vec<lsp::CompletionItem> {
    let (text, offset) = (&cursor.document.text, cursor.offset);
    if offset <= include.start || offset > include.end {
        return Vec::new();
    }
    let start = include.start + text[include.start..offset].rfind(['/', '\\']).unwrap_or(0) + 1;
    let can_be_included = |item: &lsp::CompletionItem| {
        let name = FileName::new(&item.label);
        FileType::of(&name).is_some() || FileKind::of(&name).is_none()
    };
    let found = cursor.sources.candidates(0, &(include.start..start)).into_iter().flat_map(|folder| entries(&folder));
    let library = (start == include.start + 1).then(|| completion("reglow/", Kind::FOLDER, None));
    found.filter(can_be_included).chain(library).map(text::replacing(text, start..offset)).collect()
}

fn members(cursor: &ShaderCursor, start: usize) -> Vec<lsp::CompletionItem> {
    let language = cursor.outline().language;
    match cursor.resolver().operand_type(0, start) {
        Some(Type::Struct(_, owner)) => cursor.resolver().members(owner).map(|it| declared(cursor, it)).collect(),
        Some(vector @ Type::Vector(_, size @ 2..)) => {
            // Each letter and each run from the first, and then what has been typed with one more letter.
            let typed = &cursor.document.text[start..cursor.offset];
            let swizzles = Type::swizzle_letters(language).iter().flat_map(|letters| {
                let each = move |at: usize| {
                    [letters[at..=at].to_owned(), letters[..=at].into(), format!("{typed}{}", &letters[at..=at])]
                };
                (0..size.into()).flat_map(each)
            });
            let typed_item = |swizzle: String| {
                let ty = vector.swizzled(&swizzle, language)?.name(language);
                Some(completion(swizzle, Kind::FIELD, Some(ty)))
            };
            swizzles.filter_map(typed_item).collect()
        }
        Some(Type::Array(_)) if language == Language::Glsl => {
            vec![completion("length", Kind::METHOD, Some("int".into()))]
        }
        _ => Vec::new(),
    }
}

/// The modules and declarations in the WESL module whose path `before` ends with.
fn module_contents(cursor: &ShaderCursor, before: &str) -> Option<Vec<lsp::CompletionItem>> {
    let outline = cursor.outline();
    let path = outline.import_path(&outline.name_at(before.len() - "::".len())?)?;
    let (mut packages, own) = Packages::around(&cursor.sources.files, &cursor.sources.name(0)).ok()?;
    let module = packages.module(&own, &Vec::from_iter(path.iter().map(|segment| outline.text(segment)))).ok()?;
    let children = entries(Path::new(module.folder().as_str())).filter_map(|entry| {
        let name = ["/", ".wesl", ".wgsl"].iter().find_map(|end| entry.label.strip_suffix(end))?;
        Some(completion(name, Kind::MODULE, None))
    });
    let file = cursor.resolver().files[0].modules.get(&outline.path_name(&path));
    Some(
        file.into_iter()
            .flat_map(|&file| globals(cursor, file))
            .map(|it| declared(cursor, it))
            .chain(children)
            .collect(),
    )
}

fn globals(cursor: &ShaderCursor, file: usize) -> Vec<Symbol> {
    let resolver = cursor.resolver();
    resolver.outline(file).globals().map(|it| resolver.symbol(file, it)).collect()
}

fn names(cursor: &ShaderCursor, start: usize) -> Vec<lsp::CompletionItem> {
    let (resolver, outline, language) = (cursor.resolver(), cursor.outline(), cursor.outline().language);
    let locals = outline.locals_at(start).map(|local| resolver.symbol(0, local));
    let visible = locals.chain(resolver.visible(0).iter().flatten().flat_map(|&file| globals(cursor, file)));
    let is_offered = |&symbol: &Symbol| {
        let is_being_typed = symbol.file == 0 && Some(&resolver.declaration(symbol).name) == cursor.name.as_ref();
        !is_being_typed && !resolver.name(symbol).is_empty() && !resolver.name(symbol).starts_with("reglow")
    };
    let mut items = Vec::from_iter(visible.filter(is_offered).map(|symbol| declared(cursor, symbol)));
    items.extend(outline.imports.iter().map(|it| completion(outline.text(&it.name), Kind::REFERENCE, None)));
    items.extend(builtins(language).iter().map(|builtin| {
        let (kind, detail) = match builtin.variable_type() {
            Some(ty) => (Kind::VARIABLE, Some(ty.name(language))),
            None => (Kind::FUNCTION, builtin.signatures(language).next().map(|form| form.text)),
        };
        let documentation = Some(lsp::Documentation::String(builtin.description.into()));
        lsp::CompletionItem { documentation, ..completion(builtin.name, kind, detail) }
    }));
    items.extend(supplied::names().map(|name| completion(&name, Kind::VARIABLE, supplied::meaning(&name))));
    items.extend(type_names(language).map(|name| completion(name, Kind::CLASS, None)));
    items.extend(keywords(language).map(|name| completion(name, Kind::KEYWORD, None)));
    items
}

fn declared(cursor: &ShaderCursor, symbol: Symbol) -> lsp::CompletionItem {
    let (resolver, declaration) = (cursor.resolver(), cursor.resolver().declaration(symbol));
    let kind = match declaration.kind {
        DeclarationKind::Function => Kind::FUNCTION,
        DeclarationKind::Struct | DeclarationKind::Block { .. } | DeclarationKind::Alias => Kind::STRUCT,
        DeclarationKind::Macro => Kind::CONSTANT,
        DeclarationKind::Member => Kind::FIELD,
        DeclarationKind::Variable | DeclarationKind::Parameter => Kind::VARIABLE,
    };
    completion(resolver.name(symbol), kind, Some(describe::header(resolver.outline(symbol.file), declaration)))
}
