//! The `#` lines with which a shader asks for buffers and says how its entry points run.

use std::collections::{BTreeMap, BTreeSet};

use reglow_config::{Fault, Length, Span, Spanned};
use reglow_protocol::{Binary, Formula, Language, Unary};
use reglow_syntax::{Lexer, Token, TokenKind};

/// The directives that the compiler passes over, by the starts of their names.
pub const NAMES: [&str; 4] = ["storage", "workgroup_count", "dispatch_", "calcdefine"];
const MAX_BUFFERS: usize = 2;
const MAX_WORKGROUPS: u32 = 65_535;
const MAX_RUNS: u32 = 256;
/// A macro's text is kept only to find counts, which are short.
const MAX_MACRO_BYTES: usize = 1024;

pub enum Runs {
    Once,
    EachFrame(u32),
}

#[derive(Default)]
pub struct Directives<'a> {
    /// The buffers' names.
    pub storage: BTreeSet<&'a str>,
    /// These two are by entry point.
    pub workgroups: BTreeMap<&'a str, [u32; 3]>,
    pub runs: BTreeMap<&'a str, Runs>,
    /// The macros of `#calcdefine`, each with its number.
    pub calculated: BTreeMap<&'a str, String>,
    /// What stands between each include's quotes or angle brackets.
    pub includes: Vec<Spanned<&'a str>>,
    /// Every macro so far, with those before it expanded.
    macros: BTreeMap<&'a str, String>,
}

impl<'a> Directives<'a> {
    pub fn read(text: &'a str, predefined: &[(&'a str, u32)]) -> Result<Self, Fault> {
        let macros = predefined.iter().map(|(name, number)| (*name, number.to_string())).collect();
        let mut directives = Self { macros, ..Self::default() };
        let tokens = Vec::from_iter(Lexer::new(text, Language::Wgsl).filter(|token| token.directive.is_some()));
        for line in tokens.chunk_by(|a, b| a.line == b.line) {
            let span = Span::from(line[0].start..line[line.len() - 1].end());
            directives.add(text, &line[1..], span).map_err(|message| span.fault(message))?;
        }
        Ok(directives)
    }

    fn add(&mut self, text: &'a str, line: &[Token<'a>], span: Span) -> Result<(), String> {
        let [directive, operands @ ..] = line else { return Ok(()) };
        let written = |tokens: &[Token]| -> &'a str {
            tokens.first().zip(tokens.last()).map_or("", |(first, last)| &text[first.start..last.end()])
        };
        let (name, rest) = operands.split_first().map_or(("", operands), |(name, rest)| (name.text, rest));
        match (directive.text, rest) {
            ("include", _) => {
                self.includes.push(Spanned { span, value: written(operands).trim_matches(['"', '<', '>']) })
            }
            ("define", _) => {
                let expansion = self.expand(rest);
                self.macros.insert(name, expansion);
            }
            ("calcdefine", [_, ..]) => {
                let formula = self.expand(rest);
                let number = evaluate(&formula)?;
                let number = if is_whole(&formula) { number.to_string() } else { format!("{number:?}") };
                self.macros.insert(name, number.clone());
                self.calculated.insert(name, number);
            }
            ("storage", [_, ..]) if self.storage.len() == MAX_BUFFERS && !self.storage.contains(name) => {
                return Err(format!("compute.toys has {MAX_BUFFERS} storage buffers at most"));
            }
            ("storage", [_, ..]) => _ = self.storage.insert(name),
            ("workgroup_count", &[x, y, z]) => {
                let [x, y, z] = [x, y, z].map(|token| self.count(token, MAX_WORKGROUPS));
                self.workgroups.insert(name, [x?, y?, z?]);
            }
            ("dispatch_once", []) => _ = self.runs.insert(name, Runs::Once),
            ("dispatch_count", &[count]) => {
                let count = self.count(count, MAX_RUNS)?;
                self.runs.insert(name, if count == 0 { Runs::Once } else { Runs::EachFrame(count) });
            }
            (other, _) if NAMES.iter().any(|start| other.starts_with(start)) => {
                return Err("expected `#storage NAME TYPE`, `#workgroup_count ENTRY X Y Z`, `#dispatch_once ENTRY`, \
                            `#dispatch_count ENTRY N` or `#calcdefine NAME FORMULA`"
                    .into());
            }
            _ => {}
        }
        Ok(())
    }

    /// The tokens with their macros replaced, and with no suffix on a number.
    fn expand(&self, tokens: &[Token]) -> String {
        let words = tokens.iter().map(|token| match self.macros.get(token.text) {
            Some(text) if text.len() <= MAX_MACRO_BYTES => text.clone(),
            _ if token.kind == TokenKind::Number => decimal(token.text),
            _ => token.text.to_owned(),
        });
        words.collect()
    }

    fn count(&self, token: Token, most: u32) -> Result<u32, String> {
        let count = evaluate(&self.expand(&[token])).ok().filter(|count| (0.0..=f64::from(most)).contains(count));
        count.map(|count| count as u32).ok_or_else(|| format!("`{}` is no whole number from 0 to {most}", token.text))
    }
}

fn decimal(number: &str) -> String {
    let hex =
        number.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits.trim_end_matches(['i', 'u']), 16).ok());
    hex.map_or_else(|| number.trim_end_matches(['i', 'u', 'f']).to_owned(), |number| number.to_string())
}

/// A formula of whole numbers is worked out in whole numbers.
fn is_whole(formula: &str) -> bool {
    !formula.contains('.') && !formula.contains("sqrt")
}

fn drop_remainders(formula: Formula) -> Formula {
    match formula {
        Formula::Unary(operation, operand) => Formula::Unary(operation, drop_remainders(*operand).into()),
        Formula::Binary(operation, operands) => {
            let exact = Formula::Binary(operation, operands.map(drop_remainders).into());
            if operation == Binary::Divide { Formula::Unary(Unary::Floor, exact.into()) } else { exact }
        }
        leaf => leaf,
    }
}

fn evaluate(formula: &str) -> Result<f64, String> {
    let Length(parsed) = Length::parse(formula)?;
    let parsed = if is_whole(formula) { drop_remainders(parsed) } else { parsed };
    let number = parsed.value([0; 2], &|_| None);
    if number.is_finite() { Ok(number) } else { Err(format!("`{formula}` has no value")) }
}
