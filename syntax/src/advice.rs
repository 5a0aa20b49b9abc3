//! Says what to write in place of a mistake that a compiler has found.

use std::ops::Range;

use reglow_protocol::Source;

use crate::builtins::{builtins, suits, translation, type_names};
use crate::outline::Outline;
use crate::resolver::Resolver;
use crate::suggest::{did_you_mean, offer};
use crate::types::{Scalar, Type};
use crate::{Language, is_name};

/// More forms of a function than this are no help.
const MOST_CANDIDATES: usize = 2;

pub const MISSING_BRACE: &str = "a `}` is missing before this";
pub const STILL_OPEN: &str = "this `{` is still open";

/// A struct with more members than this does not have them listed.
const MOST_LISTED_MEMBERS: usize = 8;

impl Outline {
    /// If a syntax error at `offset` comes of a function that was not closed: its `{`, and the next declaration's start.
    pub fn missing_brace(&self, offset: usize) -> Option<(Range<usize>, Range<usize>)> {
        let unclosed = self.unclosed.iter().rfind(|unclosed| unclosed.end <= offset)?;
        let next = self.declarations.iter().find(|it| it.whole.start == unclosed.end)?;
        let header_end = next.value.as_ref().map_or(next.whole.end, |body| body.start);
        (offset <= header_end).then(|| (self.likely_unclosed(unclosed), unclosed.end..next.name.end))
    }

    /// The `{` that lacks its `}` at the end of the text, if one does.
    pub fn brace_open_at_end(&self) -> Option<Range<usize>> {
        self.unclosed.iter().find(|it| it.end == self.source().len()).map(|it| self.likely_unclosed(it))
    }

    /// An inner `{` without a `}` takes that of the block around it, which is indented less than its own line.
    fn likely_unclosed(&self, body: &Range<usize>) -> Range<usize> {
        let indentation = |offset: usize| {
            let line = self.source()[..offset].rsplit('\n').next().unwrap_or_default();
            line.len() - line.trim_start().len()
        };
        let mut open = Vec::new();
        for word in self.words(body) {
            match self.text(word) {
                "{" => open.push(word),
                "}" if let Some(brace) = open.pop()
                    && indentation(word.start) < indentation(brace.start) =>
                {
                    return brace.clone();
                }
                _ => {}
            }
        }
        open.pop().cloned().unwrap_or(body.start..body.start + 1)
    }

    /// A hint for a name that nothing at `offset` declares: the language's own word for it, or a name that is near.
    pub fn advice_for_unknown(&self, name: &str, offset: usize) -> Option<String> {
        let language = if self.language == Language::Glsl { "GLSL" } else { "WGSL" };
        if let Some(other_case) = self.names_at(offset).find(|own| *own != name && own.eq_ignore_ascii_case(name)) {
            return Some(offer(other_case));
        }
        if Source::for_name(name).is_some() {
            return Some("declare it as a uniform, and Reglow gives it its value".into());
        }
        let is_value = matches!(self.words(&(offset..usize::MAX)), [own, next, ..] if self.text(own) == name && self.text(next) != "(");
        match translation(name, self.language) {
            Some(own) if is_name(&own) => Some(format!("{language} has no `{name}`; {}", offer(&own))),
            Some(own) => Some(format!("{language} has no `{name}`; write `{own}`")),
            None => {
                let fitting = builtins(self.language).iter().filter(|it| !is_value || it.overloads.is_empty());
                let own = fitting.map(|it| it.name).chain(type_names(self.language));
                did_you_mean(name, self.names_at(offset).chain(own.map(|name| -> &str { name })))
            }
        }
    }
}

/// What is wrong with a call that no form of its function takes.
#[derive(Default)]
pub struct Mismatch {
    /// The arguments' types in brackets, if all are known.
    pub given: Option<String>,
    /// A hint that names the nearest forms. There is none if there is no such function.
    pub hint: Option<String>,
}

/// How to make a value of one type from one of another, where both are scalars or vectors.
pub fn conversion(from: &str, to: &str, language: Language) -> Option<String> {
    let (Type::Vector(scalar, has), Type::Vector(wanted, needs)) =
        (Type::numeric(from, language)?, Type::numeric(to, language)?)
    else {
        return None;
    };
    Some(match has {
        _ if has > needs => format!("take some of its components, such as `.{}`", &"xyzw"[..needs.into()]),
        2.. if has < needs => {
            format!("add the missing components, as in `{to}(v{})`", ", 0.0".repeat((needs - has).into()))
        }
        1 if (scalar, wanted) == (Scalar::Int, Scalar::Float) => {
            format!("write `1.0` for `1`, or convert with `{to}(…)`")
        }
        _ => format!("convert with `{to}(…)`"),
    })
}

impl Resolver {
    /// The message and the hint for a name after a `.` that its operand lacks, if the operand's type is known.
    pub fn unknown_member(&self, file: usize, member: &Range<usize>) -> Option<(String, Option<String>)> {
        let (outline, ty) = (self.outline(file), self.operand_type(file, member.start)?);
        let (name, owner) = (outline.text(member), ty.name(outline.language));
        match ty {
            Type::Struct(_, symbol) => {
                let members = Vec::from_iter(self.members(symbol).map(|it| self.name(it)));
                let all =
                    || (members.len() <= MOST_LISTED_MEMBERS).then(|| format!("it has `{}`", members.join("`, `")));
                Some((
                    format!("`{owner}` has no member `{name}`"),
                    did_you_mean(name, members.iter().copied()).or_else(all),
                ))
            }
            Type::Vector(_, size @ 2..) => {
                let sets = Type::swizzle_letters(outline.language).iter().map(|letters| &letters[..size.into()]);
                let hint = format!("use up to four letters from one of `{}`", Vec::from_iter(sets).join("`, `"));
                Some((format!("`{owner}` has no `.{name}`"), Some(hint)))
            }
            _ => None,
        }
    }

    /// The same for a vector's constructor whose arguments have too few or too many components.
    pub fn wrong_components(&self, file: usize, callee: &Range<usize>) -> Option<(String, Option<String>)> {
        let outline = self.outline(file);
        let Type::Vector(_, needed) = Type::numeric(outline.text(callee), outline.language)? else { return None };
        let size = |argument: &Range<usize>| match self.expression_type(file, argument)? {
            Type::Vector(_, size) => Some(usize::from(size)),
            _ => None,
        };
        let sum: usize = outline.arguments_after(callee.end).iter().map(size).sum::<Option<_>>()?;
        let message = format!("cannot make a `{}` from {}", outline.text(callee), self.mismatch(file, callee).given?);
        (sum != usize::from(needed))
            .then(|| (message, Some(format!("it needs {needed} components, and these have {sum}"))))
    }

    /// `callee` is the function's name in the call.
    pub fn mismatch(&self, file: usize, callee: &Range<usize>) -> Mismatch {
        let outline = self.outline(file);
        let arguments = outline.arguments_after(callee.end);
        let types = Vec::from_iter(arguments.iter().map(|argument| self.expression_type(file, argument)));
        let listed = |types: &[Type]| {
            format!("({})", Vec::from_iter(types.iter().map(|ty| ty.name(outline.language))).join(", "))
        };
        let candidates = self.candidates(file, callee, &types);
        let mut forms = Vec::new();
        // A form that suits must be one that this version of the language lacks.
        let nearest = candidates.iter().take_while(|it| it.misfits > 0 && it.misfits == candidates[0].misfits);
        // Whoever mixes vectors and numbers most likely means the form for vectors.
        let widens = |(given, wanted): (&Option<Type>, &Type)| {
            suits(given.as_ref(), wanted) || matches!((given, wanted), (Some(Type::Vector(_, 1)), Type::Vector(_, 2..)))
        };
        let for_vectors = candidates
            .iter()
            .find(|it| it.parameters.len() == types.len() && types.iter().zip(&it.parameters).all(widens));
        for candidate in for_vectors.filter(|it| it.misfits > 0).into_iter().chain(nearest) {
            let form = format!("`{}{}`", outline.text(callee), listed(&candidate.parameters));
            forms.extend((forms.len() < MOST_CANDIDATES && !forms.contains(&form)).then_some(form));
        }
        let verb = if forms.len() == 1 { "is" } else { "are" };
        Mismatch {
            given: types.into_iter().collect::<Option<Vec<_>>>().map(|types| listed(&types)),
            hint: (!forms.is_empty()).then(|| format!("the nearest {verb} {}", forms.join(" and "))),
        }
    }
}
