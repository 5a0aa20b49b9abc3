//! Cuts shader text into tokens.

use std::ops::Range;

use memchr::{memchr2, memchr2_iter, memmem};

use crate::Language;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Name,
    /// With its exponent and suffix, and whatever letters follow by mistake.
    Number,
    /// Any other character, alone: `>>=` is three signs, since `>` may also close a WGSL template.
    #[default]
    Sign,
    /// Text in double quotes, which only directives have.
    String,
    /// Only [`Lexer::with_comments`] yields these.
    Comment,
}

/// The default token is empty, and stands for the end of the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Token<'a> {
    pub text: &'a str,
    /// The offset of its first byte.
    pub start: usize,
    pub kind: TokenKind,
    /// The line as the preprocessor counts, where neither a block comment nor a backslash ends one.
    pub line: usize,
    /// The word after the `#`, if the token is on a directive's line.
    pub directive: Option<&'a str>,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is_name(&self) -> bool {
        self.kind == TokenKind::Name
    }
}

#[derive(Clone, Debug)]
pub struct Lexer<'a> {
    text: &'a str,
    language: Language,
    offset: usize,
    line: usize,
    at_line_start: bool,
    directive: Option<&'a str>,
    yields_comments: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, language: Language) -> Self {
        Self { text, language, offset: 0, line: 0, at_line_start: true, directive: None, yields_comments: false }
    }

    /// Reads only these bytes of `text`. Offsets still count from the start of `text`.
    pub fn within(text: &'a str, range: Range<usize>, language: Language) -> Self {
        Self { offset: range.start, ..Self::new(&text[..range.end], language) }
    }

    pub fn with_comments(self) -> Self {
        Self { yields_comments: true, ..self }
    }

    /// The text up to where the lexer stops, with what it has already read.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The end of the last token.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The text after the last token.
    pub fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// The text of the next token, which is empty at the end.
    pub fn word(&mut self) -> &'a str {
        self.next().map_or("", |token| token.text)
    }

    /// Moves past `signs`, such as `(` or `&&`, if they come next.
    pub fn eat(&mut self, signs: &str) -> bool {
        let mut ahead = self.clone();
        let Some(token) = ahead.next().filter(|token| self.text[token.start..].starts_with(signs)) else {
            return false;
        };
        *self = Self { offset: token.start + signs.len(), ..ahead };
        true
    }

    fn name_on_this_line(mut self) -> &'a str {
        self.skip_blanks();
        if self.at_line_start { "" } else { &self.rest()[..name_length(self.rest().as_bytes())] }
    }

    fn skip_blanks(&mut self) {
        let bytes = self.text.as_bytes();
        loop {
            self.offset += match &bytes[self.offset..] {
                [b' ' | b'\t' | 0x0b | 0x0c, ..] | [b'\r', b'\n', ..] => 1,
                [b'\n' | b'\r', ..] => {
                    (self.line, self.at_line_start, self.directive) = (self.line + 1, true, None);
                    1
                }
                rest if let Some(length) = continuation_length(rest) => length,
                rest if let Some(length) = wide_blank_length(rest) => length,
                _ => return,
            }
        }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            self.skip_blanks();
            let (start, rest) = (self.offset, &self.text.as_bytes()[self.offset..]);
            let (kind, length) = match rest {
                [] => return None,
                [b'/', b'/', ..] => (TokenKind::Comment, line_comment_length(rest, self.language)),
                [b'/', b'*', ..] => {
                    (TokenKind::Comment, block_comment_length(rest, self.language).unwrap_or(rest.len()))
                }
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_length(rest)),
                [b'"', inner @ ..] => match memchr2(b'"', b'\n', inner).filter(|&end| inner[end] == b'"') {
                    Some(end) => (TokenKind::String, end + 2),
                    None => (TokenKind::Sign, 1),
                },
                [first, ..] if is_name_byte(*first) => (TokenKind::Name, name_length(rest)),
                _ => (TokenKind::Sign, 1),
            };
            self.offset += length;
            if kind != TokenKind::Comment && std::mem::take(&mut self.at_line_start) && rest[0] == b'#' {
                self.directive = Some(self.clone().name_on_this_line());
            }
            if kind != TokenKind::Comment || self.yields_comments {
                let text = &self.text[start..self.offset];
                return Some(Token { text, start, kind, line: self.line, directive: self.directive });
            }
        }
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The no-break space, which code from a web page is often indented with, and the byte-order mark.
fn wide_blank_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [0xc2, 0xa0, ..] => Some(2),
        [0xef, 0xbb, 0xbf, ..] => Some(3),
        _ => None,
    }
}

fn name_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    while length < bytes.len() && is_name_byte(bytes[length]) && wide_blank_length(&bytes[length..]).is_none() {
        length += 1;
    }
    length
}

fn number_length(bytes: &[u8]) -> usize {
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let mut length = 0;
    loop {
        length += name_length(&bytes[length..]);
        match bytes.get(length) {
            Some(b'.') => length += 1,
            Some(b'+' | b'-') if bytes[length - 1].to_ascii_lowercase() == exponent => length += 1,
            _ => return length,
        }
    }
}

/// The length of a backslash that ends its line, with the line's ending and any blanks before that, which editors
/// do not show.
pub fn continuation_length(bytes: &[u8]) -> Option<usize> {
    let blanks = bytes.strip_prefix(b"\\")?.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
    (bytes.get(1 + blanks) == Some(&b'\n')).then_some(blanks + 2)
}

/// The length of the `//` comment that `bytes` start with. In GLSL a backslash carries it on to the next line.
pub fn line_comment_length(bytes: &[u8], language: Language) -> usize {
    let goes_on = |end: usize| matches!(bytes[..=end], [.., b'\\', _] | [.., b'\\', b'\r', b'\n']);
    memchr2_iter(b'\n', b'\r', bytes).find(|&end| language == Language::Wgsl || !goes_on(end)).unwrap_or(bytes.len())
}

/// The length of the `/*` comment that `bytes` start with, if it ends. WGSL's comments nest, and GLSL's do not.
pub fn block_comment_length(bytes: &[u8], language: Language) -> Option<usize> {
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

/// Whether `text` is one identifier or keyword, and nothing else.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && name_length(text.as_bytes()) == text.len()
}

/// Whether `name` is a token of `text`, outside comments.
pub fn mentions(text: &str, language: Language, name: &str) -> bool {
    // Most names are absent, which a search tells much sooner than the lexer.
    memmem::find(text.as_bytes(), name.as_bytes()).is_some()
        && Lexer::new(text, language).any(|token| token.text == name)
}
