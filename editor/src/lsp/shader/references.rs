//! Finds every place that names what the cursor names, and renames them.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use lsp_types as lsp;
use reglow_syntax::{DeclarationKind, Symbol, Target, Type, builtin, is_name, keywords, type_names};

use super::cursor::ShaderCursor;
use crate::lsp::settings::uniform_keys;
use crate::lsp::text::LineIndex;

/// Variables with one of these qualifiers are matched by name with those of the program's other stage.
const SHARED_BY_STAGES: [&str; 5] = ["uniform", "varying", "in", "out", "storage"];

/// These follow a `.` without any declaration: on an array, and on what `modf` and its kin return.
const MEMBERS_OF_THE_LANGUAGES: [&str; 6] = ["length", "fract", "whole", "exp", "old_value", "exchanged"];

struct Occurrences {
    /// All the declarations of the one thing: prototypes, overloads, and the same uniform in another stage.
    symbols: BTreeSet<Symbol>,
    /// Each as a file and bytes, in order.
    places: Vec<(usize, Range<usize>)>,
}

fn find(cursor: &ShaderCursor) -> Occurrences {
    let (resolver, word) = (cursor.resolver(), cursor.word());
    let mut symbols = BTreeSet::from_iter(cursor.symbols());
    let is_shared = |&symbol: &Symbol| {
        let (outline, declaration) = (resolver.outline(symbol.file), resolver.declaration(symbol));
        let qualified = outline.parent(declaration).unwrap_or(declaration);
        outline.is_global(declaration) && SHARED_BY_STAGES.iter().any(|it| outline.has_qualifier(qualified, it))
    };
    if symbols.iter().any(is_shared) {
        symbols.extend(resolver.globals_in(&resolver.visible(0)[2], word).into_iter().filter(is_shared));
    }
    let is_local = symbols.iter().all(|&symbol| resolver.declaration(symbol).scope.is_some());
    let mut candidates = Vec::new();
    for file in 0..if is_local { 1 } else { resolver.files.len() } {
        let outline = resolver.outline(file);
        let same = outline.words(&(0..usize::MAX)).iter().filter(|name| outline.text(name) == word);
        candidates.extend(same.map(|name| (file, name.clone(), resolver.resolve(file, name))));
    }
    // A name in a shared file joins the declarations that its includers each have.
    let mut places = Vec::new();
    loop {
        let found =
            Vec::from_iter(candidates.extract_if(.., |(.., targets)| targets.iter().any(|it| symbols.contains(it))));
        if found.is_empty() {
            break;
        }
        for (file, name, targets) in found {
            symbols.extend(targets);
            places.push((file, name));
        }
    }
    let is_sole_member = is_sole_member(cursor, &symbols);
    let is_meant = |(file, name, targets): &(usize, Range<usize>, Vec<Symbol>)| match resolver
        .outline(*file)
        .use_at(name.start)
        .map(|it| it.target)
    {
        Some(Target::Member) => is_sole_member && targets.is_empty(),
        Some(Target::Global) => is_local && is_captured(cursor, name, &symbols),
        _ => false,
    };
    places.extend(candidates.into_iter().filter(is_meant).map(|(file, name, _)| (file, name)));
    places.extend(symbols.iter().flat_map(|&symbol| cursor.declaring_places(symbol)));
    places.sort_by_key(|(file, name)| (*file, name.start));
    places.dedup();
    Occurrences { symbols, places }
}

/// Whether the cursor's word can only be this member after a `.`. It then is, even where the type before the `.` is not
/// known, as in a macro.
fn is_sole_member(cursor: &ShaderCursor, symbols: &BTreeSet<Symbol>) -> bool {
    let (resolver, word) = (cursor.resolver(), cursor.word());
    let is_member = |&symbol: &Symbol| resolver.declaration(symbol).kind == DeclarationKind::Member;
    let is_swizzle = |letters: &&str| word.len() <= 4 && word.chars().all(|letter| letters.contains(letter));
    let mut namesakes = (0..resolver.files.len())
        .flat_map(|file| resolver.outline(file).named(word).map(move |it| resolver.symbol(file, it)))
        .filter(is_member);
    symbols.iter().any(is_member)
        && !MEMBERS_OF_THE_LANGUAGES.contains(&word)
        && !Type::swizzle_letters(cursor.outline().language).iter().any(is_swizzle)
        && namesakes.all(|symbol| symbols.contains(&symbol))
}

/// Whether a name stands in the text of a macro that is used only where that name is one of these locals.
fn is_captured(cursor: &ShaderCursor, name: &Range<usize>, locals: &BTreeSet<Symbol>) -> bool {
    let outline = cursor.outline();
    let mut macros = outline.declarations.iter().filter(|it| it.kind == DeclarationKind::Macro);
    let Some(owner) = macros.find(|it| it.whole.contains(&name.start)) else { return false };
    let uses = Vec::from_iter(outline.uses.iter().filter(|it| outline.text(&it.name) == outline.text(&owner.name)));
    let sees_local = |offset: usize| {
        let local = outline.locals_at(offset).find(|local| outline.text(&local.name) == cursor.word());
        local.is_some_and(|local| locals.contains(&cursor.resolver().symbol(0, local)))
    };
    // `#undef` names the macro without using it.
    let mut uses = uses.iter().filter(|it| !outline.source()[..it.name.start].trim_end().ends_with("undef")).peekable();
    uses.peek().is_some() && uses.all(|it| sees_local(it.name.start))
}

impl Occurrences {
    /// The places in shaders, and then the keys in project and effect files that set this uniform.
    fn locations(&self, cursor: &ShaderCursor) -> Vec<lsp::Location> {
        let resolver = cursor.resolver();
        let by_file = self.places.chunk_by(|one, next| one.0 == next.0);
        let mut locations = Vec::from_iter(
            by_file.flat_map(|places| cursor.locations(places[0].0, places.iter().map(|it| it.1.clone()))),
        );
        let may_be_set = |symbol: &&Symbol| {
            let declaration = resolver.declaration(**symbol);
            declaration.scope.is_none()
                && matches!(declaration.kind, DeclarationKind::Variable | DeclarationKind::Member)
        };
        let files =
            self.symbols.iter().filter(may_be_set).map(|it| cursor.sources.file_under(it.file).unwrap_or(it.file));
        let declaring = Vec::from_iter(files.filter_map(|file| cursor.sources.paths[file].as_deref()));
        locations.extend(uniform_keys(cursor.context, cursor.word(), &declaring));
        locations
    }
}

pub fn references(cursor: &ShaderCursor, includes_declarations: bool) -> Vec<lsp::Location> {
    let mut found = find(cursor);
    let declares = |(file, name): &(usize, Range<usize>)| {
        found.symbols.iter().any(|&it| it.file == *file && cursor.resolver().declaration(it).name == *name)
    };
    found.places.retain(|place| includes_declarations || !declares(place));
    found.locations(cursor)
}

/// The references in the cursor's own document.
pub fn highlights(cursor: &ShaderCursor) -> Vec<lsp::DocumentHighlight> {
    let lines = LineIndex::new(&cursor.document.text);
    let own = find(cursor).places.into_iter().filter(|(file, _)| *file == 0);
    own.map(|(_, name)| lsp::DocumentHighlight { range: lines.range(name), kind: None }).collect()
}

/// The name at the cursor, or why it cannot be renamed.
pub fn renamed_range(cursor: &ShaderCursor) -> Result<lsp::Range, String> {
    let (name, word) = (cursor.name.clone().ok_or("there is no name here")?, cursor.word());
    let symbols = cursor.symbols();
    let is_users = |&symbol: &Symbol| match &cursor.sources.paths[symbol.file] {
        Some(path) => !cursor.context.cache.is_in_library(path),
        None => !cursor.declaring_places(symbol).is_empty(),
    };
    if symbols.is_empty() || !symbols.iter().all(is_users) {
        return Err(format!("`{word}` is not declared in your files, so it cannot be renamed"));
    }
    // A call of the language's own function looks like one of the user's overload.
    let is_function = symbols.iter().any(|&it| cursor.resolver().declaration(it).kind == DeclarationKind::Function);
    let language = cursor.outline().language;
    if is_function && language == reglow_syntax::Language::Glsl && (word == "main" || builtin(word, language).is_some())
    {
        return Err(format!("`{word}` has a meaning in GLSL too, so it cannot be renamed"));
    }
    Ok(LineIndex::new(&cursor.document.text).range(name))
}

pub fn rename(cursor: &ShaderCursor, new_name: &str) -> Result<lsp::WorkspaceEdit, String> {
    renamed_range(cursor)?;
    let (resolver, language) = (cursor.resolver(), cursor.outline().language);
    if !is_name(new_name) || keywords(language).chain(type_names(language)).any(|word| word == new_name) {
        return Err(format!("`{new_name}` cannot be a name"));
    }
    let found = find(cursor);
    let owners = Vec::from_iter(found.symbols.iter().filter_map(|&symbol| {
        let (outline, declaration) = (resolver.outline(symbol.file), resolver.declaration(symbol));
        let is_member = declaration.kind == DeclarationKind::Member && !outline.is_global(declaration);
        Some(resolver.symbol(symbol.file, outline.parent(declaration).filter(|_| is_member)?))
    }));
    let is_taken = if owners.is_empty() {
        let is_local_there = |(file, name): &(usize, Range<usize>)| {
            let outline = resolver.outline(*file);
            outline.locals_at(name.end).any(|local| outline.text(&local.name) == new_name)
        };
        let files = BTreeSet::from_iter(found.places.iter().map(|&(file, _)| file));
        let is_global_in = |&file: &usize| {
            let imports = &resolver.outline(file).imports;
            !resolver.globals(file, new_name).is_empty()
                || imports.iter().any(|it| resolver.outline(file).text(&it.name) == new_name)
        };
        builtin(new_name, language).is_some()
            || found.places.iter().any(is_local_there)
            || files.iter().any(is_global_in)
    } else {
        owners.into_iter().flat_map(|owner| resolver.members(owner)).any(|member| resolver.name(member) == new_name)
    };
    if is_taken && new_name != cursor.word() {
        return Err(format!("`{new_name}` already means something where `{}` is used", cursor.word()));
    }
    let mut changes = HashMap::<_, Vec<_>>::new();
    for lsp::Location { uri, range } in found.locations(cursor) {
        changes.entry(uri).or_default().push(lsp::TextEdit::new(range, new_name.into()));
    }
    Ok(lsp::WorkspaceEdit::new(changes))
}
