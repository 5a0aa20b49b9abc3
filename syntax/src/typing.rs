//! Works out the type of a declaration or an expression. It assumes that the code is right, and gives up where it is
//! not sure.

use std::ops::Range;

use crate::builtins::{builtin, suits};
use crate::outline::{DeclarationKind, Outline};
use crate::resolver::Resolver;
use crate::types::{Scalar, Symbol, Type};
use crate::{Language, is_name};

/// How many brackets, values and macros deep a type is looked for.
const MAX_DEPTH: usize = 96;

/// A form of a function that a call may mean.
pub struct Candidate {
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
    /// The number of arguments that do not suit it, are too many or are missing.
    pub misfits: usize,
}

type Words<'a> = &'a [Range<usize>];

impl Resolver {
    /// The type of a variable or member, the result of a function, or the type that a struct or alias is.
    pub fn type_of(&self, symbol: Symbol) -> Option<Type> {
        self.type_within(symbol, 0)
    }

    pub fn expression_type(&self, file: usize, expression: &Range<usize>) -> Option<Type> {
        Typer { resolver: self, file, depth: 0 }.expression(self.outline(file).words(expression))
    }

    /// The type of what stands before the `.` that precedes `offset`.
    pub fn operand_type(&self, file: usize, offset: usize) -> Option<Type> {
        self.operand_type_within(file, offset, 0)
    }

    /// The forms of the function at `callee`, those that suit the arguments best first.
    pub fn candidates(&self, file: usize, callee: &Range<usize>, arguments: &[Option<Type>]) -> Vec<Candidate> {
        Typer { resolver: self, file, depth: 0 }.candidates(callee, arguments)
    }

    pub(crate) fn operand_type_within(&self, file: usize, offset: usize, depth: usize) -> Option<Type> {
        Typer { resolver: self, file, depth }.expression(self.outline(file).operand_before(offset))
    }

    /// Each declaration is typed once. One that depends on itself finds `None`.
    fn type_within(&self, symbol: Symbol, depth: usize) -> Option<Type> {
        if let Some(known) = self.types.borrow().get(&symbol) {
            return known.clone();
        }
        self.types.borrow_mut().insert(symbol, None);
        let (declaration, outline) = (self.declaration(symbol), self.outline(symbol.file));
        let typer = Typer { resolver: self, file: symbol.file, depth: depth + 1 };
        let value = || outline.words(declaration.value.as_ref().unwrap_or(&(0..0)));
        let ty = match declaration.kind {
            DeclarationKind::Struct | DeclarationKind::Block { .. } => {
                Some(Type::Struct(self.name(symbol).into(), symbol))
            }
            DeclarationKind::Macro => typer.expression(value()),
            DeclarationKind::Variable if declaration.ty.is_empty() => typer.expression(value()).map(|ty| {
                let scalar = ty.scalar().filter(|_| !outline.has_qualifier(declaration, "const"));
                scalar.map_or(ty.clone(), |scalar| ty.with_scalar(scalar.concrete()))
            }),
            _ => typer.written_type(outline.words(&declaration.ty)),
        };
        let ty = ty.map(|ty| typer.in_brackets(ty, outline.words(&declaration.array)));
        self.types.borrow_mut().insert(symbol, ty.clone());
        ty
    }
}

#[derive(Clone, Copy)]
struct Typer<'a> {
    resolver: &'a Resolver,
    file: usize,
    depth: usize,
}

impl<'a> Typer<'a> {
    fn outline(self) -> &'a Outline {
        self.resolver.outline(self.file)
    }

    fn first(self, words: Words) -> &'a str {
        words.first().map_or("", |word| self.outline().text(word))
    }

    fn deeper(self) -> Option<Self> {
        (self.depth < MAX_DEPTH).then_some(Self { depth: self.depth + 1, ..self })
    }

    /// The type of what a name refers to, be that a value or a type.
    fn named(self, name: &Range<usize>) -> Option<Type> {
        let (text, language) = (self.outline().text(name), self.outline().language);
        match self.resolver.resolve_within(self.file, name, self.depth).first() {
            Some(&symbol) => self.resolver.type_within(symbol, self.depth),
            None if matches!(text, "true" | "false") => Some(Type::Vector(Scalar::Bool, 1)),
            None => Type::numeric(text, language).or_else(|| builtin(text, language)?.variable_type()),
        }
    }

    /// An array of `item` for each of GLSL's `[…]` among `words`.
    fn in_brackets(self, item: Type, words: Words) -> Type {
        let brackets = words.iter().filter(|word| self.outline().text(word) == "[").take(MAX_DEPTH);
        brackets.fold(item, |item, _| Type::Array(item.into()))
    }

    fn written_type(self, words: Words) -> Option<Type> {
        let (this, words) = (self.deeper()?, self.without_path(words));
        let (name, rest) = words.split_first()?;
        let inner = if self.first(rest) == "<" { &rest[1..] } else { &[] };
        Some(match self.first(words) {
            "array" => Type::Array(this.written_type(inner)?.into()),
            "atomic" | "bitcast" => this.written_type(inner)?,
            "ptr" => this.written_type(inner.get(2..)?)?,
            _ => match this.named(name) {
                Some(ty) if !inner.is_empty() => ty.with_scalar(this.written_type(inner)?.scalar()?),
                Some(ty) if self.outline().language == Language::Glsl => self.in_brackets(ty, rest),
                Some(ty) => ty,
                None => Type::Other(self.first(words).into()),
            },
        })
    }

    /// Skips the `package::lights::` before a name.
    fn without_path(self, mut words: Words<'_>) -> Words<'_> {
        while words.len() > 3 && self.first(&words[1..]) == ":" && self.first(&words[2..]) == ":" {
            words = &words[3..];
        }
        words
    }

    /// Goes from left to right, since for the type of the result precedence matters only in comparisons.
    fn expression(self, mut words: Words) -> Option<Type> {
        let (this, mut result, mut signs, mut compares) = (self.deeper()?, None::<Type>, String::new(), false);
        let mut is_known = true;
        while let Some(first) = words.first() {
            let text = self.outline().text(first);
            if text.len() == 1 && "+-*/%<>=!&|^~?:,".contains(text) {
                match text {
                    "?" | "," => (result, compares, is_known) = (None, false, true),
                    ":" if result.is_some() => break,
                    _ => signs += text,
                }
                words = &words[1..];
                continue;
            }
            let is_shift = signs.starts_with("<<") || signs.starts_with(">>");
            let is_comparison = ["<", ">", "==", "!=", "&&", "||"].iter().any(|sign| signs.starts_with(sign));
            compares |= is_comparison && !is_shift;
            match (this.operand(&mut words), result.take()) {
                (Some(right), Some(left)) if !is_shift => result = left.combined(right, signs.starts_with('*')),
                (_, Some(left)) if is_shift => result = Some(left),
                (None, _) => is_known = false,
                (operand, _) => result = operand,
            }
            signs.clear();
        }
        match result.filter(|_| is_known) {
            Some(Type::Vector(_, size)) if compares && self.outline().language == Language::Wgsl => {
                Some(Type::Vector(Scalar::Bool, size))
            }
            _ if compares => Some(Type::Vector(Scalar::Bool, 1)),
            result => result,
        }
    }

    /// Reads a value with its calls, indices and members.
    fn operand(self, words: &mut Words) -> Option<Type> {
        let (outline, language) = (self.outline(), self.outline().language);
        *words = self.without_path(words);
        let mut ty = match self.first(words) {
            "(" => self.expression(outline.take_brackets(words)),
            text if is_name(text) => self.name_or_call(words),
            text => {
                *words = &words[1..];
                text.starts_with(|it: char| it.is_ascii_digit() || it == '.').then(|| Type::of_number(text, language))
            }
        };
        loop {
            match self.first(words) {
                "[" => {
                    outline.take_brackets(words);
                    ty = ty.and_then(Type::item);
                }
                "." if words.len() > 1 => {
                    let name = self.first(&words[1..]);
                    *words = &words[2..];
                    ty = match ty {
                        // This is GLSL's `length()`.
                        _ if self.first(words) == "(" => {
                            outline.take_brackets(words).is_empty().then_some(Type::Vector(Scalar::Int, 1))
                        }
                        Some(Type::Struct(_, owner)) => {
                            let member = self.resolver.members(owner).find(|&it| self.resolver.name(it) == name);
                            member.and_then(|member| self.resolver.type_within(member, self.depth))
                        }
                        other => other.and_then(|ty| ty.swizzled(name, language)),
                    };
                }
                _ => return ty,
            }
        }
    }

    fn name_or_call(self, words: &mut Words) -> Option<Type> {
        let (outline, start, text) = (self.outline(), *words, self.first(words));
        *words = &words[1..];
        let is_generic = matches!(text, "array" | "bitcast") || Type::numeric(text, Language::Wgsl).is_some();
        let has_template = outline.language == Language::Wgsl && is_generic && self.first(words) == "<";
        if has_template {
            outline.take_brackets(words);
        }
        if self.first(words) != "(" {
            return self.named(&start[0]);
        }
        let head = &start[..start.len() - words.len()];
        let arguments = outline.split_arguments(outline.take_brackets(words));
        let arguments = || Vec::from_iter(arguments.iter().map(|words| self.expression(words)));
        match Type::numeric(text, outline.language) {
            _ if has_template => self.written_type(head),
            Some(shape) if shape.scalar() == Some(Scalar::IntLiteral) => {
                let scalars = arguments().into_iter().map(|ty| ty?.scalar()).collect::<Option<Vec<_>>>()?;
                Some(shape.with_scalar(scalars.into_iter().max()?))
            }
            Some(ty) => Some(ty),
            None if text == "array" => Some(Type::Array(arguments().into_iter().next()??.into())),
            None => match self.candidates(&start[0], &arguments()).into_iter().next() {
                Some(best) => best.result.filter(|ty| !matches!(ty, Type::Other(_))),
                None => self.named(&start[0]),
            },
        }
    }

    fn candidates(self, callee: &Range<usize>, arguments: &[Option<Type>]) -> Vec<Candidate> {
        let (resolver, outline) = (self.resolver, self.outline());
        let kind = |symbol: Symbol| resolver.declaration(symbol).kind;
        let symbols = resolver.resolve_within(self.file, callee, self.depth);
        let own = symbols.iter().filter(|&&symbol| kind(symbol) == DeclarationKind::Function).map(|&function| {
            let parameters = resolver.members(function).take_while(|&it| kind(it) == DeclarationKind::Parameter);
            let typed = |parameter| resolver.type_within(parameter, self.depth).unwrap_or(Type::Other("?".into()));
            (parameters.map(typed).collect(), resolver.type_within(function, self.depth))
        });
        let overloads = builtin(outline.text(callee), outline.language).into_iter().flat_map(|it| &it.overloads);
        let built_in = overloads.flat_map(|it| it.instances(arguments)).map(|(types, result)| (types, Some(result)));
        let mut candidates = Vec::from_iter(own.chain(built_in).map(|(parameters, result): (Vec<Type>, _)| {
            let unsuited = arguments.iter().zip(&parameters).filter(|(given, wanted)| !suits(given.as_ref(), wanted));
            Candidate { misfits: unsuited.count() + arguments.len().abs_diff(parameters.len()), parameters, result }
        }));
        candidates.sort_by_key(|candidate| candidate.misfits);
        candidates
    }
}
