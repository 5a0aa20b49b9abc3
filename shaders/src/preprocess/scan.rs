//! One file cut into code and directives. This depends on nothing but its bytes, so it is done once.

use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr, memchr2, memchr3, memmem};
use reglow_protocol::Language;

use crate::tokens::Tokens;

/// Stands for each byte of a backslash and the line end after it.
pub(super) const JOINT: char = '\0';

pub(super) struct Scanned {
    pub text: Arc<str>,
    /// `text` byte for byte, with spaces for comments and carriage returns, and [`JOINT`]s.
    pub clean: String,
    pub items: Vec<Item>,
    /// The first fault, and what to say about it.
    pub fault: Option<(Range<usize>, &'static str)>,
}

pub(super) enum Item {
    Code(Range<usize>),
    Directive(Directive),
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
        let (clean, fault) = blank_comments(&text, language);
        let mut scanned = Self { text, clean, items: Vec::new(), fault };
        scanned.find_directives();
        scanned.pair_branches();
        scanned
    }

    fn find_directives(&mut self) {
        let (mut code, mut start) = (0, 0);
        for line in self.clean.split_inclusive('\n') {
            let indent = line.len() - line.trim_start_matches([' ', '\t', JOINT]).len();
            if line[indent..].starts_with('#') {
                let joined = line[indent + 1..].replace(JOINT, "");
                let mut tokens = Tokens::new(&joined);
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
                    Some(_) => _ = self.fault.get_or_insert((directive.range.clone(), "no branch can follow `#else`")),
                    None => _ = self.fault.get_or_insert((directive.range.clone(), "there is no `#if` for this")),
                }
            }
            open.extend(begins.then_some(directive));
        }
        if let Some(branch) = open.pop() {
            self.fault.get_or_insert((branch.range.clone(), "this branch has no `#endif`"));
        }
    }
}

fn blank_comments(text: &str, language: Language) -> (String, Option<(Range<usize>, &'static str)>) {
    let mut bytes = text.as_bytes().to_vec();
    let mut fault = memchr(0, &bytes).map(|at| (at..at + 1, "this is not UTF-8 text"));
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
            [b'/', b'/', ..] => (line_comment(&text.as_bytes()[start..], language), Some(b' ')),
            [b'/', b'*', ..] => {
                let length = block_comment(rest, language);
                fault = fault.or(length.is_none().then_some((start..start + 2, "this comment has no end")));
                (length.unwrap_or(rest.len()), Some(b' '))
            }
            // A path may hold `//`.
            [b'"', inner @ ..] => (memchr2(b'"', b'\n', inner).map_or(1, |end| end + 2), None),
            _ => joint(rest).map_or((1, None), |length| (length, Some(JOINT as u8))),
        };
        at = start + length;
        filler.into_iter().for_each(|filler| bytes[start..at].fill(filler));
    }
    (String::from_utf8(bytes).expect("only whole characters are replaced"), fault)
}

/// The length of a backslash that ends its line, with blanks after it, which editors do not show.
fn joint(bytes: &[u8]) -> Option<usize> {
    let blanks = bytes.strip_prefix(b"\\")?.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    (bytes.get(1 + blanks) == Some(&b'\n')).then_some(blanks + 2)
}

/// In GLSL a backslash carries a comment on to the next line.
fn line_comment(bytes: &[u8], language: Language) -> usize {
    let goes_on = |end: usize| matches!(bytes[..=end], [.., b'\\', _] | [.., b'\\', b'\r', b'\n']);
    let mut ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
    ends.find(|&end| language == Language::Wgsl || !goes_on(end)).unwrap_or(bytes.len())
}

/// WGSL's comments nest, and GLSL's do not.
fn block_comment(bytes: &[u8], language: Language) -> Option<usize> {
    if language == Language::Glsl {
        return memmem::find(&bytes[2..], b"*/").map(|end| end + 4);
    }
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        at += memchr2(b'/', b'*', &bytes[at..])?;
        match bytes[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    Some(at)
}
