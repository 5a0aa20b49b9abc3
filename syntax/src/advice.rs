//! Says what to write in place of a mistake that a compiler has found.

use std::ops::Range;

use crate::builtins::{builtins, translation, type_names};
use crate::outline::Outline;
use crate::resolver::Resolver;
use crate::suggest::{did_you_mean, offer};
use crate::types::Type;
use crate::{Language, is_name};

/// More forms of a function than this are no help.
const MOST_CANDIDATES: usize = 2;

pub const MISSING_BRACE: &str = "a `}` is missing before this";

impl Outline {
    /// If a syntax error at `offset` comes of a function that was not closed: its `{`, and the next declaration's start.
    pub fn missing_brace(&self, offset: usize) -> Option<(Range<usize>, Range<usize>)> {
        let unclosed = self.unclosed.iter().rfind(|unclosed| unclosed.end <= offset)?;
        let next = self.declarations.iter().find(|it| it.whole.start == unclosed.end)?;
        let header_end = next.value.as_ref().map_or(next.whole.end, |body| body.start);
        (offset <= header_end).then(|| (unclosed.start..unclosed.start + 1, unclosed.end..next.name.end))
    }

    /// A hint for a name that nothing at `offset` declares: the language's own word for it, or a name that is near.
    pub fn advice_for_unknown(&self, name: &str, offset: usize) -> Option<String> {
        let language = if self.language == Language::Glsl { "GLSL" } else { "WGSL" };
        match translation(name, self.language) {
            Some(own) if is_name(&own) => Some(format!("{language} has no `{name}`; {}", offer(&own))),
            Some(own) => Some(format!("{language} has no `{name}`; write `{own}`")),
            None => {
                let own = builtins(self.language).iter().map(|it| it.name).chain(type_names(self.language));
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

impl Resolver {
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
        for candidate in candidates.iter().take_while(|it| it.misfits > 0 && it.misfits == candidates[0].misfits) {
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
