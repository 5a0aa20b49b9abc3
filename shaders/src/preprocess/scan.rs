//! Cuts one file into code and directives. That depends on nothing but its bytes, so the result is cached.

use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr, memchr2, memchr3};
use reglow_syntax::{Language, Lexer, block_comment_length, continuation_length, line_comment_length};

use super::assertions::{self, Assertion};

/// Stands for each byte of a backslash that continues a line, and of the line ending after it.
pub(super) const CONTINUATION: char = '\0';

/// Reads text whose comments are already blanked, in which the two languages do not differ.
pub(super) fn lex(text: &str) -> Lexer<'_> {
    Lexer::new(text, Language::Glsl)
}

pub(super) struct Scanned {
    pub text: Arc<str>,
    /// `text` byte for byte, with [`CONTINUATION`]s, and with spaces for carriage returns and for comments, except for
    /// the conditions of assertions.
    pub clean: String,
    pub items: Vec<Item>,
    /// The first error, with its message.
    pub error: Option<(Range<usize>, &'static str)>,
}

pub(super) enum Item {
    Code(Range<usize>),
    Directive(Directive),
    Assertion(Assertion),
}

pub(super) struct Directive {
    /// From the `#` to the last token.
    pub range: Range<usize>,
    pub name: String,
    pub rest: String,
    /// For a branch, the item that ends it. Passing over a guarded file is one step.
    pub end: usize,
}

impl Scanned {
    pub fn new(text: Arc<str>, language: Language) -> Self {
        let (clean, error) = blank_comments(&text, language);
        let mut scanned = Self { text, clean, items: Vec::new(), error };
        scanned.find_directives();
        scanned.split_at_assertions(language);
        scanned.pair_branches();
        scanned
    }

    fn find_directives(&mut self) {
        let (mut code, mut start) = (0, 0);
        for line in self.clean.split_inclusive('\n') {
            let indent = line.len() - line.trim_start_matches([' ', '\t', CONTINUATION]).len();
            if line[indent..].starts_with('#') {
                let joined = line[indent + 1..].replace(CONTINUATION, "");
                let mut tokens = lex(&joined);
                let (name, rest) = (tokens.word().into(), tokens.rest().trim().into());
                self.items.extend((code < start).then_some(Item::Code(code..start)));
                let range = start + indent..start + line.trim_end().len();
                self.items.push(Item::Directive(Directive { range, name, rest, end: 0 }));
                code = start + line.len();
            }
            start += line.len();
        }
        self.items.extend((code < start).then_some(Item::Code(code..start)));
    }

    /// Makes an item of each assertion, and brings its condition back into `clean`.
    fn split_at_assertions(&mut self, language: Language) {
        let mut assertions = assertions::find(&self.text, language).into_iter().peekable();
        for item in std::mem::take(&mut self.items) {
            let Item::Code(mut code) = item else {
                self.items.push(item);
                continue;
            };
            while let Some(assertion) = assertions.next_if(|next| next.comment.start < code.end) {
                let Assertion { comment, condition, is_between_statements } = &assertion;
                if *is_between_statements && code.start <= comment.start && comment.end <= code.end {
                    self.clean.replace_range(condition.clone(), &self.text[condition.clone()].replace('\r', " "));
                    self.items.push(Item::Code(code.start..comment.start));
                    code.start = comment.end;
                    self.items.push(Item::Assertion(assertion));
                } else if !is_between_statements {
                    self.items.push(Item::Assertion(assertion));
                }
            }
            self.items.push(Item::Code(code));
        }
    }

    fn pair_branches(&mut self) {
        let mut open: Vec<&mut Directive> = Vec::new();
        for (index, item) in self.items.iter_mut().enumerate() {
            let Item::Directive(directive) = item else { continue };
            let (ends, begins) = match directive.name.as_str() {
                "if" | "ifdef" | "ifndef" => (false, true),
                "elif" | "else" => (true, true),
                "endif" => (true, false),
                _ => continue,
            };
            if ends {
                match open.pop() {
                    Some(branch) if branch.name != "else" || !begins => branch.end = index,
                    Some(_) => _ = self.error.get_or_insert((directive.range.clone(), "no branch can follow `#else`")),
                    None => _ = self.error.get_or_insert((directive.range.clone(), "there is no `#if` for this")),
                }
            }
            open.extend(begins.then_some(directive));
        }
        if let Some(branch) = open.pop() {
            self.error.get_or_insert((branch.range.clone(), "this branch has no `#endif`"));
        }
    }
}

fn blank_comments(text: &str, language: Language) -> (String, Option<(Range<usize>, &'static str)>) {
    let mut bytes = text.as_bytes().to_vec();
    let mut error = memchr(0, &bytes).map(|at| (at..at + 1, "this is not UTF-8 text"));
    // Vertical tabs and form feeds are blanks too.
    bytes.iter_mut().filter(|byte| matches!(byte, 0x0b | 0x0c)).for_each(|byte| *byte = b' ');
    // So is the no-break space, which code from a web page is often indented with.
    text.match_indices('\u{a0}').for_each(|(at, space)| bytes[at..at + space.len()].fill(b' '));
    for at in memchr::memchr_iter(b'\r', text.as_bytes()) {
        bytes[at] = if bytes.get(at + 1) == Some(&b'\n') { b' ' } else { b'\n' };
    }

    let mut at = 0;
    while let Some(start) = memchr3(b'/', b'\\', b'"', &bytes[at..]).map(|found| at + found) {
        let rest = &bytes[start..];
        let (length, filler) = match rest {
            [b'/', b'/', ..] => (line_comment_length(&text.as_bytes()[start..], language), Some(b' ')),
            [b'/', b'*', ..] => {
                let length = block_comment_length(rest, language);
                error = error.or(length.is_none().then_some((start..start + 2, "this comment has no end")));
                (length.unwrap_or(rest.len()), Some(b' '))
            }
            // A path may hold `//`.
            [b'"', inner @ ..] => (memchr2(b'"', b'\n', inner).map_or(1, |end| end + 2), None),
            _ => continuation_length(rest).map_or((1, None), |length| (length, Some(CONTINUATION as u8))),
        };
        at = start + length;
        filler.into_iter().for_each(|filler| bytes[start..at].fill(filler));
    }
    (String::from_utf8(bytes).expect("only whole characters are replaced"), error)
}
