//! What a text declares, and what its names refer to.

mod directives;
mod expressions;
mod glsl;
mod items;
mod parser;
mod uses;
mod wgsl;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::expressions::Call;
pub use self::items::{Declaration, DeclarationKind, Import, Target, Use};
use self::parser::Parser;
use crate::comments::tokens_with_commented_code;
use crate::{Language, Lexer, Token};

/// C's directives in which a name may be that of a macro or a variable, and its others.
const DIRECTIVES_WITH_CODE: [&str; 6] = ["define", "undef", "if", "ifdef", "ifndef", "elif"];
const DIRECTIVES_WITH_WORDS: [&str; 9] =
    ["include", "version", "extension", "pragma", "error", "warning", "line", "else", "endif"];

/// Every range in it counts bytes of its own text.
#[derive(Debug)]
pub struct Outline {
    source: Arc<str>,
    pub language: Language,
    /// The bytes of each token.
    words: Vec<Range<usize>>,
    /// Those of the code in the order of the text, and then those of the directives.
    pub declarations: Vec<Declaration>,
    /// Every name that declares nothing, keywords too, in the order of the text.
    pub uses: Vec<Use>,
    /// The path of each `#include` from its opening quote or bracket, without the closing one, which may be missing.
    pub includes: Vec<Range<usize>>,
    /// WESL's imports, one for each name that they bring into scope.
    pub imports: Vec<Import>,
    /// Each `{` that is still open where the next function starts or the text ends, with that offset.
    pub unclosed: Vec<Range<usize>>,
    /// The indices of the declarations that are not local, members too, by name.
    by_name: FxHashMap<Box<str>, Vec<usize>>,
}

impl Outline {
    pub fn new(source: impl Into<Arc<str>>, language: Language) -> Self {
        let source: Arc<str> = source.into();
        let tokens = Vec::from_iter(Lexer::new(&source, language));
        Self::of_tokens(&source, &tokens, language, |directive| DIRECTIVES_WITH_CODE.contains(&directive))
    }

    /// For an editor. The names in `// @assert` and `// @default` comments and in a host's directives are uses too.
    pub fn as_written(source: impl Into<Arc<str>>, language: Language) -> Self {
        let source: Arc<str> = source.into();
        let tokens = tokens_with_commented_code(&source, language);
        Self::of_tokens(&source, &tokens, language, |directive| !DIRECTIVES_WITH_WORDS.contains(&directive))
    }

    fn of_tokens(source: &Arc<str>, tokens: &[Token], language: Language, has_code: fn(&str) -> bool) -> Self {
        let code: Vec<Token> = tokens.iter().filter(|token| token.directive.is_none()).copied().collect();
        let mut parser = Parser::new(&code, source.len());
        parser.run(if language == Language::Glsl { glsl::statement } else { wgsl::statement });
        let Parser { mut declarations, imports, unclosed, .. } = parser;
        let includes = directives::read(source, tokens, &mut declarations);
        let uses = uses::resolve(source, tokens, language, &declarations, has_code);
        let mut by_name = FxHashMap::<Box<str>, Vec<usize>>::default();
        for (index, declaration) in declarations.iter().enumerate().filter(|(_, it)| it.scope.is_none()) {
            by_name.entry(source[declaration.name.clone()].into()).or_default().push(index);
        }
        let words = tokens.iter().map(Token::range).collect();
        Self { source: source.clone(), language, words, declarations, uses, includes, imports, unclosed, by_name }
    }

    pub fn source(&self) -> &Arc<str> {
        &self.source
    }

    pub fn text(&self, range: &Range<usize>) -> &str {
        &self.source[range.clone()]
    }

    pub fn tokens(&self, range: &Range<usize>) -> Lexer<'_> {
        Lexer::within(&self.source, range.clone(), self.language)
    }

    /// `declaration` must be one of this outline's.
    pub fn index_of(&self, declaration: &Declaration) -> usize {
        self.declarations.element_offset(declaration).expect("the declaration is of this outline")
    }

    pub fn parent(&self, declaration: &Declaration) -> Option<&Declaration> {
        Some(&self.declarations[declaration.parent?])
    }

    /// The members of a struct or block, or the parameters and locals of a function.
    pub fn children<'a>(&'a self, parent: &'a Declaration) -> impl Iterator<Item = &'a Declaration> {
        let index = self.index_of(parent);
        let inside = self.declarations[index + 1..].iter().take_while(|next| parent.whole.contains(&next.name.start));
        inside.filter(move |next| next.parent == Some(index))
    }

    /// Whether all the code can name it. That holds for the members of a GLSL block without an instance name, too.
    pub fn is_global(&self, declaration: &Declaration) -> bool {
        let is_open_block = |parent: &Declaration| parent.kind == DeclarationKind::Block { has_instance: false };
        declaration.scope.is_none() && self.parent(declaration).is_none_or(is_open_block)
    }

    pub fn globals(&self) -> impl Iterator<Item = &Declaration> {
        self.declarations.iter().filter(|declaration| self.is_global(declaration))
    }

    /// The global declarations of a name: overloads, prototypes, and one for each branch of an `#if`.
    pub fn globals_named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Declaration> + use<'a> {
        self.named(name).filter(|declaration| self.is_global(declaration))
    }

    pub fn global(&self, name: &str) -> Option<&Declaration> {
        self.globals_named(name).next()
    }

    /// The names that code at this offset can use, innermost first.
    pub fn names_at(&self, offset: usize) -> impl Iterator<Item = &str> {
        let imported = self.imports.iter().map(|import| &import.name);
        self.locals_at(offset).chain(self.globals()).map(|it| &it.name).chain(imported).map(|name| self.text(name))
    }

    /// The locals that code at this offset can name, innermost first.
    pub fn locals_at(&self, offset: usize) -> impl Iterator<Item = &Declaration> {
        let holds = move |scope: &Range<usize>| (scope.start..=scope.end).contains(&offset);
        self.declarations.iter().rev().filter(move |it| it.scope.as_ref().is_some_and(holds))
    }

    /// The member `name` of the struct or block called `owner`.
    pub fn member(&self, owner: &str, name: &str) -> Option<&Declaration> {
        self.named(name).find(|member| self.parent(member).is_some_and(|parent| self.text(&parent.name) == owner))
    }

    /// The globals and members of a name.
    pub fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Declaration> + use<'a> {
        self.by_name.get(name).into_iter().flatten().map(|&index| &self.declarations[index])
    }

    /// Whether a word such as `uniform`, `out`, `override` or `location` is among a declaration's qualifiers.
    pub fn has_qualifier(&self, declaration: &Declaration, word: &str) -> bool {
        self.tokens(&declaration.qualifiers).any(|token| token.text == word)
    }

    /// Whether the code uses `name` where nothing in this text declares it.
    pub fn uses_undeclared(&self, name: &str) -> bool {
        self.global(name).is_none()
            && self.uses.iter().any(|it| it.target == Target::Global && self.text(&it.name) == name)
    }

    /// The function whose definition holds this offset.
    pub fn function_at(&self, offset: usize) -> Option<&Declaration> {
        self.declarations.iter().find(|it| it.kind == DeclarationKind::Function && it.whole.contains(&offset))
    }

    /// The declaration of the last part of a flattened name such as `lamps[1].power`, or of as much of it as can be
    /// followed. The first part may also be a member, or a parameter of a WGSL entry point.
    pub fn find(&self, flattened: &str) -> Option<&Declaration> {
        let mut parts = flattened.split('.').map(|part| part.split('[').next().unwrap_or_default());
        let first = parts.next()?;
        let is_data = |it: &&Declaration| it.kind != DeclarationKind::Function;
        let is_input = |it: &&Declaration| {
            it.kind == DeclarationKind::Parameter && self.text(&it.name) == first && self.has_qualifier(it, "location")
        };
        let global = self.globals_named(first).find(is_data);
        let mut found =
            global.or_else(|| self.declarations.iter().find(is_input)).or_else(|| self.named(first).find(is_data))?;
        for part in parts {
            let types = if found.ty.is_empty() { &found.name } else { &found.ty };
            let of_its_type = self.tokens(types).find_map(|word| self.member(word.text, part));
            let Some(member) = of_its_type.or_else(|| self.named(part).find(|it| it.parent.is_some())) else { break };
            found = member;
        }
        Some(found)
    }
}
