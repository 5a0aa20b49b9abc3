//! glslang's errors in plain words, with GLSL's own names for types.

use std::ops::Range;

use reglow_protocol::Severity;
use reglow_syntax::{
    DeclarationKind, Language, MISSING_BRACE, Mismatch, Outline, Resolver, STILL_OPEN, Token, builtin, conversion,
    keywords,
};
use serde::{Deserialize, Serialize};

use super::log::{Error, NO_FUNCTION, UNDECLARED};
use super::lower::Unsupported;
use super::source::{GlslangInput, Shader};
use crate::INFERRED_SAMPLER;

/// A diagnostic about bytes of the preprocessed text.
#[derive(Debug, Serialize, Deserialize)]
pub struct Message {
    pub severity: Severity,
    /// `None` for the file as a whole.
    pub range: Option<Range<usize>>,
    pub text: String,
    pub hint: Option<String>,
    pub note: Option<(String, Range<usize>)>,
}

const FLOAT_REMAINDER: &str = "for floats, write `mod(x, y)`";

const OTHER_STAGES: [(&str, &str); 7] = [
    ("EmitVertex", "geometry"),
    ("max_vertices", "geometry"),
    ("gl_TessCoord", "tessellation"),
    ("gl_TessLevelInner", "tessellation"),
    ("gl_TessLevelOuter", "tessellation"),
    ("gl_PatchVerticesIn", "tessellation"),
    ("gl_out", "tessellation"),
];

impl Message {
    pub fn error(word: Option<&Token>, text: impl Into<String>) -> Self {
        Self { severity: Severity::Error, range: word.map(Token::range), text: text.into(), hint: None, note: None }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl Shader<'_> {
    pub fn find(&self, name: &str) -> Option<&Token<'_>> {
        self.words.iter().find(|word| word.text == name)
    }

    pub fn explain(&self, errors: &[Error]) -> Vec<Message> {
        if let Some((word, stage)) = OTHER_STAGES.iter().find_map(|&(name, stage)| Some((self.find(name)?, stage))) {
            let text = format!("this is a {stage} shader, and WebGPU has no geometry or tessellation stage");
            return vec![Message::error(Some(word), text).hint("make the vertices with instances or a compute pass")];
        }
        // The padding keeps every offset as it is.
        let text = self.text.replace(INFERRED_SAMPLER, &format!("{:1$}", "sampler2D", INFERRED_SAMPLER.len()));
        let names = Resolver::of(Outline::new(text, Language::Glsl));
        errors.iter().map(|error| self.explain_one(error, &names)).collect()
    }

    pub fn unsupported(&self, fault: Unsupported, source: &GlslangInput) -> Message {
        let on_line = fault.line.map(|line| source.original(line as usize, 1));
        let on_line = on_line.and_then(|start| self.words.iter().find(|word| word.start >= start));
        let word = on_line.or_else(|| self.find(&fault.word?));
        let message = Message::error(word, format!("{} is not supported on WebGPU", fault.what));
        Message { hint: fault.hint.map(Into::into), ..message }
    }

    fn explain_one(&self, error: &Error, names: &Resolver) -> Message {
        let outline = names.outline(0);
        let (token, reason, at) = (error.token.as_str(), error.reason.as_str(), self.words.get(error.word));
        let error_here = |text: String| Message::error(at, text);
        let reason = &*reason.replace("can't", "cannot");
        let quoted: Vec<_> = reason.split('\'').skip(1).step_by(2).map(type_name).collect();
        let first = self.find(token).filter(|first| at.is_none_or(|at| first.start < at.start));
        let worded =
            |word: &Token, (text, hint): (String, Option<String>)| Message { hint, ..Message::error(Some(word), text) };
        let is_about_member = reason.starts_with("no such field")
            || reason.contains("swizzle selection")
            || reason.contains("swizzle selectors");
        let mut message = match (reason, &quoted[..]) {
            (NO_FUNCTION, _) if let Some(message) = self.entry_error.filter(|_| at.is_none()) => {
                Message::error(first, message)
            }
            (UNDECLARED, _) if self.is_type(error.word) => unknown_type(&self.words[error.word], outline),
            (UNDECLARED, _) => advised(error_here(format!("cannot find `{token}` in this scope")), token, outline),
            (NO_FUNCTION, _) => wrong_call(token, at, names),
            ("redefinition" | "function already has a body", _) => Message {
                note: first.map(|first| ("first named here".into(), first.range())),
                ..error_here(format!("`{token}` is defined twice"))
            },
            ("Reserved word.", _) => error_here(format!("`{token}` is a reserved word in this version of GLSL")),
            ("memory exhausted", _) => error_here("the code nests too deeply here; each `else if` is one level".into()),
            _ if reason.starts_with("Missing functionality") => {
                let noise = ["noise1", "noise2", "noise3", "noise4"].into_iter().find_map(|name| self.find(name));
                let what = noise
                    .map_or("one of the built-in functions".into(), |noise| format!("the built-in `{}`", noise.text));
                Message::error(noise, format!("{what} is not supported on WebGPU"))
            }
            ("unexpected token", _) => error_here(format!("unexpected `{}`", at.map_or(token, |at| at.text))),
            _ if reason.starts_with("version not supported") => error_here("GLSL has no such `#version`".into()),
            _ if let Some(rest) = reason.strip_prefix("l-value required") => {
                let target = self.words[self.statement(error.word)]
                    .iter()
                    .find(|word| rest.contains(&format!("\"{}\"", word.text)));
                let why =
                    rest.split_once('(').map(|(_, why)| format!(": {}", why.trim_end_matches(')'))).unwrap_or_default();
                let what = target.map_or("this".into(), |target| format!("`{}`", target.text));
                Message::error(target.or(at), format!("cannot assign to {what}{why}"))
            }
            _ if token == "constructor" && quoted.is_empty() => {
                let callee = self.callee(error.word).or(at);
                let counted =
                    callee.and_then(|callee| Some(worded(callee, names.wrong_components(0, &callee.range())?)));
                counted.unwrap_or_else(|| Message::error(callee, reason))
            }
            _ if is_about_member
                && let Some(at) = at
                && let Some(words) = names.unknown_member(0, &at.range()) =>
            {
                worded(at, words)
            }
            ("boolean expression expected", _) => {
                error_here("a condition must be a `bool`".into()).hint("compare the value, as in `x != 0.0`")
            }
            _ if token == "%" && reason.starts_with("not supported") => {
                error_here("this version of GLSL has no `%`".into()).hint(FLOAT_REMAINDER)
            }
            ("Recursion detected", _) => error_here(format!("`{token}` leads to a call of itself, which GLSL forbids")),
            ("No function definition (body) found", _) => error_here(format!("`{token}` is called but never defined")),
            _ if reason.starts_with("Missing entry point") => error_here("there is no `main`".into()),
            _ if reason.starts_with("syntax error") => self.syntax_error(error, outline),
            (_, [from, to]) if reason.starts_with("cannot convert from") => Message {
                hint: conversion(from, to, Language::Glsl),
                ..error_here(format!("mismatched types: expected `{to}`, found `{from}`"))
            },
            (_, [_, left, right]) if reason.starts_with("wrong operand types") => Message {
                hint: operand_advice(token, [left.as_str(), right.as_str()]),
                ..error_here(format!("cannot apply `{token}` to `{left}` and `{right}`"))
            },
            _ => {
                let parts = reason.split('\'').enumerate();
                let reason: String = parts
                    .map(|(index, part)| if index % 2 == 1 { format!("`{}`", type_name(part)) } else { part.into() })
                    .collect();
                error_here(if token.is_empty() { reason } else { format!("`{token}`: {reason}") })
            }
        };
        if at.is_some_and(|at| at.is_name() && at.text != token) && message.note.is_none() {
            let written = self.words.iter().find(|word| word.directive == Some("define") && word.text == token);
            message.note = written.filter(|word| word.is_name()).map(|word| ("in this macro".into(), word.range()));
        }
        message
    }

    /// The word before the parenthesis that this one closes.
    fn callee(&self, close: usize) -> Option<&Token<'_>> {
        let mut depth = 0;
        let open = self.words.get(..=close)?.iter().rposition(|word| {
            depth += i32::from(word.text == ")") - i32::from(word.text == "(");
            depth == 0
        })?;
        self.words[..open].last().filter(|_| open < close)
    }

    /// Reads `syntax error, unexpected FLOAT, expecting COMMA or SEMICOLON`.
    fn syntax_error(&self, error: &Error, outline: &Outline) -> Message {
        let expected = error.reason.split_once("expecting ").map(|(_, names)| names.split(" or ").map(token_name));
        let expected = expected.map(|names| names.collect::<Vec<_>>().join(" or "));
        let Some(found) = self.words.get(error.word).filter(|_| !error.reason.contains("unexpected end of file"))
        else {
            let note = outline.brace_open_at_end().map(|brace| (STILL_OPEN.into(), brace));
            let hint = if note.is_some() { "a `}` is missing" } else { "a `;` may be missing" };
            return Message { note, ..Message::error(self.words.last(), "the file ends too early").hint(hint) };
        };
        if let Some((brace, next)) = outline.missing_brace(found.start) {
            let note = Some((STILL_OPEN.into(), brace));
            return Message { range: Some(next), note, ..Message::error(None, MISSING_BRACE) };
        }
        let before = self.words[..error.word].iter().rfind(|word| word.directive.is_none());
        let missing_end = |before: &Token| self.text[before.start..found.start].contains('\n');
        let is_keyword = |word: &Token| keywords(Language::Glsl).any(|keyword| keyword == word.text);
        // Whatever stands before the type of a declaration is a qualifier, and no type's name is one.
        let is_first = |ty: &Token| {
            self.words[..self.word_at(ty.start)].last().is_none_or(|word| {
                word.directive.is_some() || is_keyword(word) || matches!(word.text, ";" | "{" | "}" | "(" | ",")
            })
        };
        let is_unknown_name = error.reason.contains("unexpected IDENTIFIER");
        match (before, expected) {
            _ if is_unknown_name && is_first(found) && self.is_type(error.word) => unknown_type(found, outline),
            (Some(ty), _) if is_unknown_name && !is_keyword(ty) && ty.is_name() && is_first(ty) && !missing_end(ty) => {
                unknown_type(ty, outline)
            }
            // A missing semicolon belongs to the line before.
            (Some(before), Some(expected)) if expected.contains(';') && missing_end(before) => {
                Message::error(Some(before), format!("expected `;` after this, found `{}`", found.text))
            }
            (_, Some(expected)) => Message::error(Some(found), format!("expected {expected}, found `{}`", found.text)),
            (_, None) => Message::error(Some(found), format!("unexpected `{}`", found.text)),
        }
    }
}

/// Adds what to write in place of the unknown `name`, where that can be guessed.
fn advised(message: Message, name: &str, outline: &Outline) -> Message {
    let offset = message.range.as_ref().map_or(outline.source().len(), |range| range.start);
    Message { hint: outline.advice_for_unknown(name, offset), ..message }
}

fn operand_advice(operator: &str, types: [&str; 2]) -> Option<String> {
    let has_floats = types.iter().any(|ty| ["float", "vec", "mat"].iter().any(|start| ty.starts_with(start)));
    match operator {
        _ if !has_floats => None,
        "%" => Some(FLOAT_REMAINDER.into()),
        "^" => Some("for a power, write `pow(x, y)`".into()),
        "&" | "|" | "<<" | ">>" | "&&" | "||" => None,
        _ => conversion("int", "float", Language::Glsl).filter(|_| types.contains(&"int")),
    }
}

fn unknown_type(ty: &Token, outline: &Outline) -> Message {
    advised(Message::error(Some(ty), format!("cannot find the type `{}`", ty.text)), ty.text, outline)
}

/// A call that no function takes. `at` is its name, or that of the macro which makes the call.
fn wrong_call(name: &str, at: Option<&Token>, names: &Resolver) -> Message {
    let outline = names.outline(0);
    let declared =
        outline.globals_named(name).find(|it| it.kind == DeclarationKind::Function).map(|it| it.name.clone());
    let is_builtin = builtin(name, Language::Glsl).is_some();
    match declared {
        Some(declared) if !is_builtin && at.is_some_and(|at| at.start < declared.start) => Message {
            note: Some(("it is declared further down".into(), declared)),
            ..Message::error(at, format!("the function `{name}` is called before it is declared"))
        },
        None if !is_builtin => {
            advised(Message::error(at, format!("cannot find a function `{name}` for this call")), name, outline)
        }
        declared => {
            let callee = at.filter(|at| at.text == name).map(Token::range);
            let Mismatch { given, hint } = callee.map(|callee| names.mismatch(0, &callee)).unwrap_or_default();
            let text = format!("no function `{name}` takes {}", given.as_deref().unwrap_or("these arguments"));
            Message { hint, note: declared.map(|name| ("declared here".into(), name)), ..Message::error(at, text) }
        }
    }
}

fn token_name(name: &str) -> String {
    let mark = match name {
        "IDENTIFIER" => return "a name".into(),
        "end of file" => return "a declaration".into(),
        "SEMICOLON" => ";",
        "COMMA" => ",",
        "COLON" => ":",
        "LEFT_PAREN" => "(",
        "RIGHT_PAREN" => ")",
        "LEFT_BRACE" => "{",
        "RIGHT_BRACE" => "}",
        "LEFT_BRACKET" => "[",
        "RIGHT_BRACKET" => "]",
        _ => name,
    };
    format!("`{}`", mark.to_lowercase())
}

/// `vec3[2]` for ` temp highp 2-element array of 3-component vector of float`.
fn type_name(description: &str) -> String {
    if description.contains('{') {
        return "struct".into();
    }
    let words: Vec<_> = description.split_whitespace().collect();
    let size = |suffix| words.iter().filter_map(move |word| word.strip_suffix(suffix));
    let matrix = words.iter().position(|&word| word == "matrix").and_then(|at| words[..at].last()?.split_once('X'));
    // A built-in's own name follows its type.
    let scalar = words.iter().rfind(|word| word.starts_with(char::is_lowercase)).unwrap_or(&description);
    let prefix = if *scalar == "float" { "" } else { scalar.get(..1).unwrap_or_default() };
    let item = match (size("-component").next(), matrix) {
        (Some(size), _) => format!("{prefix}vec{size}"),
        (_, Some((columns, rows))) if columns == rows => format!("{prefix}mat{columns}"),
        (_, Some((columns, rows))) => format!("{prefix}mat{columns}x{rows}"),
        _ => (*scalar).into(),
    };
    size("-element").fold(item, |item, length| format!("{item}[{length}]"))
}
