//! C's macros, for conditions in both languages and for code in WGSL.

use std::cell::Cell;

use reglow_syntax::{Lexer, Token, is_name};
use rustc_hash::FxHashMap;

use super::limits::{MAX_NESTING, MAX_SOURCE_BYTES, TOO_LONG};
use super::scan::{CONTINUATION, lex};

/// Goes before a macro's name within its own expansion, so that it is never expanded again.
const NO_EXPANSION: &str = "\u{1}";

struct Macro {
    parameters: Option<Vec<String>>,
    body: String,
}

#[derive(Default)]
pub(super) struct Macros {
    table: FxHashMap<String, Macro>,
    /// Bytes that expansion has read, so that macros which multiply come to an end even if they yield nothing.
    work: Cell<usize>,
    /// Whether a call has had an empty argument since this was last taken.
    pub met_empty_argument: Cell<bool>,
}

impl Macros {
    /// Takes what follows `#define`.
    pub fn define(&mut self, definition: &str) -> Result<(), String> {
        let mut tokens = lex(definition);
        let name = tokens.word();
        if !is_name(name) {
            return Err("`#define` needs a name".into());
        }
        let (parameters, body) = match tokens.rest().strip_prefix('(') {
            Some(rest) => {
                let (list, body) = rest.split_once(')').ok_or("the macro's parameters lack a `)`")?;
                let names = list.split_terminator(',').map(str::trim).filter(|name| !name.is_empty());
                (Some(names.map(String::from).collect()), body)
            }
            None => (None, tokens.rest()),
        };
        self.table.insert(name.into(), Macro { parameters, body: body.trim().into() });
        Ok(())
    }

    pub fn undefine(&mut self, name: &str) {
        self.table.remove(name);
    }

    pub fn is_empty(&self) -> bool {
        self.table.is_empty()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.table.contains_key(name)
    }

    /// What `name` stands for, if it is a macro, with any arguments taken from `tokens`.
    pub fn call(&self, name: &str, tokens: &mut Lexer) -> Result<Option<String>, String> {
        Ok(self.invoke(name, tokens, &mut Vec::new(), 0)?.map(|text| text.replace(NO_EXPANSION, "")))
    }

    fn invoke<'a>(
        &'a self,
        name: &str,
        tokens: &mut Lexer,
        active: &mut Vec<&'a str>,
        depth: usize,
    ) -> Result<Option<String>, String> {
        let Some((name, definition)) = self.table.get_key_value(name) else { return Ok(None) };
        if active.contains(&name.as_str()) {
            return Ok(Some(format!("{NO_EXPANSION}{name}")));
        }
        if depth > MAX_NESTING {
            return Err(format!("macros nest deeper than the limit of {MAX_NESTING}"));
        }
        let (parameters, arguments) = match &definition.parameters {
            Some(parameters) if tokens.eat("(") => (&parameters[..], arguments(name, parameters.len(), tokens)?),
            Some(_) => return Ok(None),
            None => (&[][..], Vec::new()),
        };

        if arguments.iter().any(|argument| argument.trim_matches([' ', CONTINUATION]).is_empty()) {
            self.met_empty_argument.set(true);
        }

        let (mut body, mut filled) = (lex(&definition.body), String::new());
        let (mut copied, mut pasted, mut follows_argument) = (0, false, false);
        while let Some(Token { start, text: token, .. }) = body.next() {
            filled += if pasted { "" } else { &body.text()[copied..start] };
            let pastes = body.eat("##");
            let parameter = parameters.iter().position(|parameter| parameter == token);
            match parameter {
                Some(index) if pasted || pastes => filled += self.read(arguments[index])?,
                Some(index) => append_apart(&mut filled, &self.expand(arguments[index], active, depth + 1)?),
                // An empty argument may stand between two signs, as in `-x-1`.
                None if follows_argument && !pasted => append_apart(&mut filled, self.read(token)?),
                None => filled += self.read(token)?,
            }
            (copied, pasted, follows_argument) = (body.offset(), pastes, parameter.is_some());
        }
        active.push(name);
        let mut text = self.expand(&filled, active, depth + 1)?;
        active.pop();

        // The expansion may end in the name of a macro whose arguments follow it.
        if let Some(Token { start, text: last, .. }) = lex(&text).last()
            && !text[..start].ends_with(NO_EXPANSION)
            && self.table.get(last).is_some_and(|next| next.parameters.is_some())
            && let Some(called) = self.invoke(last, tokens, active, depth + 1)?
        {
            text.replace_range(start.., &called);
        }
        Ok(Some(text))
    }

    fn expand<'a>(&'a self, text: &str, active: &mut Vec<&'a str>, depth: usize) -> Result<String, String> {
        let (mut tokens, mut expanded, mut copied) = (lex(self.read(text)?), String::new(), 0);
        while let Some(Token { start, text: token, .. }) = tokens.next() {
            if token == "defined" {
                tokens.eat("(");
            }
            if token == NO_EXPANSION || token == "defined" {
                tokens.next();
            } else if let Some(called) = self.invoke(token, &mut tokens, active, depth)? {
                expanded += &text[copied..start];
                append_apart(&mut expanded, &called);
                copied = tokens.offset();
            }
        }
        Ok(expanded + &text[copied..])
    }

    fn read<'t>(&self, text: &'t str) -> Result<&'t str, String> {
        self.work.set(self.work.get() + text.len() + 1);
        if self.work.get() > MAX_SOURCE_BYTES { Err(TOO_LONG.into()) } else { Ok(text) }
    }
}

/// Whether `after` would run into `before` and make another token, as `-1` does after `-`.
pub(super) fn would_merge(before: &str, after: &str) -> bool {
    let signs = ['-', '+', '*', '/', '<', '>', '&', '|', '='];
    before.ends_with(signs) && after.starts_with(signs)
}

fn append_apart(text: &mut String, more: &str) {
    text.extend([if would_merge(text, more) { " " } else { "" }, more]);
}

/// Reads up to the `)` that ends a call.
fn arguments<'t>(name: &str, count: usize, tokens: &mut Lexer<'t>) -> Result<Vec<&'t str>, String> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), tokens.offset(), 0);
    loop {
        let Token { start: at, text: token, .. } =
            tokens.next().ok_or_else(|| format!("the arguments of `{name}` lack a `)`"))?;
        match token {
            "," | ")" if depth == 0 => {
                arguments.push(tokens.text()[start..at].trim());
                start = tokens.offset();
                if token == ")" {
                    break;
                }
            }
            "(" => depth += 1,
            ")" => depth -= 1,
            _ => {}
        }
    }
    match arguments.len() {
        1 if count == 0 && arguments[0].is_empty() => Ok(Vec::new()),
        given if given == count => Ok(arguments),
        given => Err(format!("the macro `{name}` takes {count} arguments, and is given {given}")),
    }
}
