//! Writes out the code between directives, with a record of where each stretch came from.

use std::ops::Range;

use reglow_ir::ASSERTION;
use reglow_syntax::{Language, Lexer, Token};

use super::assertions::Assertion;
use super::limits::TOO_LONG;
use super::macros::would_merge;
use super::run::{Run, Step};
use super::scan::{CONTINUATION, Scanned};

impl Run<'_> {
    pub(super) fn code(&mut self, scanned: &Scanned, range: Range<usize>) -> Step {
        match self.language {
            _ if self.macros.is_empty() => self.copy(scanned, range),
            Language::Glsl => self.glsl_code(scanned, range)?,
            Language::Wgsl => self.wgsl_code(scanned, range)?,
        }
        Ok(())
    }

    /// Writes a `// @assert` comment as a block that gives its condition a name which the debugger knows.
    pub(super) fn assertion(&mut self, scanned: &Scanned, assertion: &Assertion) -> Step {
        let Assertion { comment, condition, is_between_statements } = assertion;
        if !is_between_statements {
            self.warn(
                comment.clone(),
                "this `@assert` is not checked, since it is not between a function's statements",
            );
            return Ok(());
        }
        let first = self.output.segments.len();
        let declaration = match self.language {
            Language::Glsl => format!("{{ bool {ASSERTION} = ("),
            Language::Wgsl => format!("{{ let {ASSERTION}: bool = ("),
        };
        self.insert(&declaration, comment.clone());
        self.code(scanned, condition.clone())?;
        self.insert("); }", comment.clone());
        self.output.segments[first..].iter_mut().for_each(|segment| segment.is_exported = false);
        // Exported source has the comment itself.
        self.output.push(&" ".repeat(comment.len()), self.current().1, comment.clone(), true);
        Ok(())
    }

    /// Writes the line `#directive NAME TYPE` as `start NAME: TYPE;`.
    pub(super) fn declare(&mut self, scanned: &Scanned, line: Range<usize>, start: &str) -> Step {
        let mut tokens = Lexer::within(&scanned.clean, line.clone(), self.language);
        let name = tokens.nth(2).map_or(line.end..line.end, |name| name.range());
        self.insert(&format!("{start} "), line.clone());
        self.copy(scanned, name.clone());
        self.insert(":", name.clone());
        self.code(scanned, name.end..line.end)?;
        self.insert(";\n", line);
        Ok(())
    }

    /// glslang expands GLSL's macros and reports their misuse. But it would not stop at the limit on size, and it
    /// refuses an empty argument, so every call is tried here, and one that has such an argument is written expanded.
    fn glsl_code(&mut self, scanned: &Scanned, range: Range<usize>) -> Step {
        let (mut tokens, mut copied) = (Lexer::within(&scanned.clean, range.clone(), self.language), range.start);
        self.macros.met_empty_argument.set(false);
        while let Some(token) = tokens.next() {
            let called = if token.is_name() { self.macros.call(token.text, &mut tokens) } else { continue };
            match (called, self.macros.met_empty_argument.take()) {
                (Err(message), _) if message == TOO_LONG => return Err(self.error(token.range(), message)),
                (Ok(Some(text)), true) => copied = self.replace(scanned, copied, token.start..tokens.offset(), &text),
                _ => {}
            }
        }
        self.copy(scanned, copied..range.end);
        Ok(())
    }

    fn wgsl_code(&mut self, scanned: &Scanned, range: Range<usize>) -> Step {
        let (mut tokens, mut copied) = (Lexer::within(&scanned.clean, range.clone(), self.language), range.start);
        while let Some(token) = tokens.next() {
            if token.text == "override" {
                copied = self.set_override(scanned, &mut tokens, copied)?;
            } else if token.text == "@" {
                self.note_features(tokens.clone());
            } else if token.text.starts_with('"') {
                let mut strings = self.wrapper.into_iter().flat_map(|wrapper| &wrapper.strings);
                let rest = &scanned.clean[token.start..range.end];
                if let Some((literal, code)) = strings.find(|(literal, _)| rest.starts_with(literal)) {
                    copied = self.replace(scanned, copied, token.start..token.start + literal.len(), code);
                    tokens = Lexer::within(&scanned.clean, copied..range.end, self.language);
                }
            } else if token.is_name() && !self.unexpanded.contains(token.text) {
                let called = self.macros.call(token.text, &mut tokens);
                if let Some(text) = called.map_err(|message| self.error(token.range(), message))? {
                    copied = self.replace(scanned, copied, token.start..tokens.offset(), &text);
                }
            }
        }
        self.copy(scanned, copied..range.end);
        Ok(())
    }

    /// Copies the source from `copied` up to a macro's call, and writes the call's expansion. Gives the call's end.
    fn replace(&mut self, scanned: &Scanned, copied: usize, call: Range<usize>, expansion: &str) -> usize {
        self.copy(scanned, copied..call.start);
        let text = expansion.replace(CONTINUATION, "");
        let gap = |merges| if merges { " " } else { "" };
        let before = gap(would_merge(&self.output.text, &text) || text.is_empty());
        let after = gap(would_merge(&text, &scanned.clean[call.end..]));
        self.insert(&format!("{before}{text}{after}"), call.clone());
        call.end
    }

    /// A define that a WESL `@if` asks about is a feature, and features do not replace the code's names.
    fn note_features(&mut self, mut attribute: Lexer) {
        if matches!(attribute.word(), "if" | "elif") {
            let mut depth = 0;
            let condition = attribute.map(|token| token.text).take_while(|&word| {
                depth += i32::from(word == "(") - i32::from(word == ")");
                depth > 0 && word != "@"
            });
            let defines = &self.job.spec.defines;
            self.unexpanded.extend(condition.filter(|&word| defines.contains_key(word)).map(String::from));
        }
    }

    /// Writes the effect's value into an `override` declaration, so that flattened source stands alone. Gives the
    /// offset up to which the source is then copied.
    fn set_override<'t>(&mut self, scanned: &'t Scanned, tokens: &mut Lexer<'t>, copied: usize) -> Step<usize> {
        let mut ahead = tokens.clone();
        let Some(Token { start, text: name, .. }) = ahead.next() else { return Ok(copied) };
        let Some(value) = self.job.spec.defines.get(name) else { return Ok(copied) };
        let (is_typed, after_name) = (ahead.eat(":"), start + name.len());
        let Some(Token { start: end, .. }) = ahead.find(|token| matches!(token.text, ";" | "override")) else {
            return Ok(copied);
        };
        self.unexpanded.insert(name.into());
        let equals = scanned.clean[after_name..end].find('=').map_or(end, |at| after_name + at);
        self.copy(scanned, copied..equals);
        let gap = if equals == end { " " } else { "" };
        if is_typed || equals == end {
            self.insert(&format!("{gap}= {value}"), start..after_name);
        } else {
            // The default still decides the type.
            self.insert("= select(", start..after_name);
            self.wgsl_code(scanned, equals + 1..end)?;
            self.insert(&format!(", {value}, true)"), start..after_name);
        }
        *tokens = Lexer::within(&scanned.clean, end..tokens.text().len(), self.language);
        Ok(end)
    }

    pub(super) fn copy(&mut self, scanned: &Scanned, range: Range<usize>) {
        let mut start = range.start;
        for piece in scanned.clean[range].split(CONTINUATION) {
            self.output.push(piece, self.current().1, start..start + piece.len(), true);
            start += piece.len() + 1;
        }
    }

    /// Writes text that stands for `source`.
    pub(super) fn insert(&mut self, text: &str, source: Range<usize>) {
        self.output.push(text, self.current().1, source, false);
    }

    pub(super) fn end_line(&mut self, at: usize) {
        if !self.output.text.is_empty() && !self.output.text.ends_with('\n') {
            self.insert("\n", at..at);
        }
    }
}
