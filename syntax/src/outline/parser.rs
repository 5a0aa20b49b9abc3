//! What the two languages' parsers share: a place in the tokens, and the scopes that are open there.
//!
//! Nothing here recurses, so no depth of nesting can overflow the stack.

use std::ops::Range;

use super::items::{Declaration, DeclarationKind, Import};
use crate::Token;

struct Scope {
    /// The offset of its `{`. A scope without one holds parameters or a `for`, and ends with the next statement.
    brace: Option<usize>,
    /// The function or struct whose body this is.
    owner: Option<usize>,
    /// The owner of this scope, or else of the nearest one around it.
    parent: Option<usize>,
    locals: Vec<usize>,
}

pub struct Parser<'a> {
    tokens: &'a [Token<'a>],
    pub index: usize,
    text_length: usize,
    scopes: Vec<Scope>,
    pub declarations: Vec<Declaration>,
    pub imports: Vec<Import>,
    pub unclosed: Vec<Range<usize>>,
    /// The struct whose `}` was the last token. In GLSL, variables of that type may follow.
    pub closed_struct: Option<usize>,
}

impl<'a> Parser<'a> {
    pub fn new(tokens: &'a [Token<'a>], text_length: usize) -> Self {
        let (scopes, declarations, imports, unclosed) = Default::default();
        Self { tokens, index: 0, text_length, scopes, declarations, imports, unclosed, closed_struct: None }
    }

    /// Handles braces and semicolons, and lets `statement` read whatever else starts a statement.
    pub fn run(&mut self, statement: fn(&mut Self)) {
        while self.index < self.tokens.len() {
            let start = self.index;
            match self.peek(0).text {
                "{" => self.open_body(None),
                "}" => self.close_body(),
                ";" => {
                    self.advance();
                    self.closed_struct = None;
                    self.end_statement();
                }
                _ => statement(self),
            }
            self.index = self.index.max(start + 1);
        }
        self.close_all(self.text_length);
    }

    /// Past the end there are empty tokens.
    pub fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.index + ahead).copied().unwrap_or(Token { start: self.text_length, ..Token::default() })
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek(0);
        self.index = self.tokens.len().min(self.index + 1);
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek(0).text == text;
        self.index += usize::from(is_next);
        is_next
    }

    /// Whether the next token is the first of its line.
    pub fn is_at_line_start(&self) -> bool {
        self.tokens[..self.index].last().is_none_or(|last| last.line != self.peek(0).line)
    }

    /// The end of the last token that was read.
    pub fn end(&self) -> usize {
        self.tokens[..self.index].last().map_or(0, Token::end)
    }

    /// From `start` to the end of the last token, or empty if nothing was read since.
    pub fn since(&self, start: usize) -> Range<usize> {
        start.min(self.end())..self.end()
    }

    /// Moves up to one of `stops` outside brackets, or to a closing bracket that was not opened. Braces, semicolons and
    /// whatever `starts_anew` recognises stop it anywhere, so that a half-typed statement does not swallow the next.
    pub fn skip_to(&mut self, stops: &[&str], starts_anew: fn(&Self) -> bool) -> Range<usize> {
        let (start, mut depth) = (self.peek(0).start, 0_usize);
        loop {
            match self.peek(0).text {
                "" | "{" | "}" | ";" => break,
                "(" | "[" => depth += 1,
                ")" | "]" if depth == 0 => break,
                ")" | "]" => depth -= 1,
                text if (depth == 0 && stops.contains(&text)) || starts_anew(self) => break,
                _ => {}
            }
            self.advance();
        }
        self.since(start)
    }

    /// Moves past a bracket and what it holds, if `open` comes next.
    pub fn skip_brackets(&mut self, open: &str, close: &str) -> bool {
        let is_next = self.eat(open);
        if is_next {
            self.skip_to(&[], |_| false);
            self.eat(close);
        }
        is_next
    }

    pub fn is_at_top_level(&self) -> bool {
        self.scopes.is_empty()
    }

    /// Whether a declaration here would be a member of a struct or block.
    pub fn is_in_struct(&self) -> bool {
        let owner = self.scopes.last().and_then(|scope| scope.owner);
        owner.is_some_and(|owner| self.declarations[owner].kind != DeclarationKind::Function)
    }

    /// Adds a declaration to the innermost scope, in which it can be named from here on, and gives its index.
    pub fn declare(&mut self, mut declaration: Declaration) -> usize {
        let (index, end, is_member) = (self.declarations.len(), self.end(), self.is_in_struct());
        if let Some(scope) = self.scopes.last_mut() {
            declaration.parent = scope.parent;
            if is_member && declaration.kind == DeclarationKind::Variable {
                declaration.kind = DeclarationKind::Member;
            } else if !is_member {
                declaration.scope = Some(end..end);
                scope.locals.push(index);
            }
        }
        self.declarations.push(declaration);
        index
    }

    /// Opens a scope for a function's parameters, or without a function for the variable of a `for`.
    pub fn open_header(&mut self, function: Option<usize>) {
        let parent = function.or(self.scopes.last().and_then(|scope| scope.parent));
        self.scopes.push(Scope { brace: None, owner: None, parent, locals: Vec::new() });
    }

    /// Takes a `{`, which starts the body of `owner` or else a plain block.
    pub fn open_body(&mut self, owner: Option<usize>) {
        let brace = Some(self.advance().start);
        let parent = owner.or(self.scopes.last().and_then(|scope| scope.parent));
        self.scopes.push(Scope { brace, owner, parent, locals: Vec::new() });
        self.closed_struct = None;
    }

    fn close_body(&mut self) {
        self.close_headers();
        let (is_struct, end) = (self.is_in_struct(), self.advance().end());
        self.closed_struct = self.close(end).filter(|_| is_struct);
        self.end_statement();
    }

    fn end_statement(&mut self) {
        if self.peek(0).text != "else" {
            self.close_headers();
        }
    }

    fn close_headers(&mut self) {
        while self.scopes.last().is_some_and(|scope| scope.brace.is_none()) {
            self.close(self.end());
        }
    }

    /// Returns to the top level before something that can only stand there.
    pub fn close_all(&mut self, offset: usize) {
        while let Some(scope) = self.scopes.last() {
            self.unclosed.extend(scope.brace.map(|brace| brace..offset));
            self.close(offset);
        }
    }

    /// Ends the innermost scope, and gives its owner.
    fn close(&mut self, end: usize) -> Option<usize> {
        let Scope { brace, owner, locals, .. } = self.scopes.pop()?;
        for local in locals {
            self.declarations[local].scope.iter_mut().for_each(|scope| scope.end = end.max(scope.start));
        }
        let declaration = &mut self.declarations[owner?];
        (declaration.value, declaration.whole.end) = (Some(brace?..end), end);
        owner
    }
}
