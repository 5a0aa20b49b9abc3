//! Evaluates the condition of an `#if` or an `@if`.

use reglow_syntax::{Lexer, is_name};

use super::limits::MAX_NESTING;
use super::macros::Macros;
use super::scan::lex;

/// The binary operators with their precedence. `<<` comes before `<`, so that the longer is found first.
#[rustfmt::skip]
const OPERATORS: [(&str, u8); 18] = [
    ("||", 1), ("&&", 2), ("|", 3), ("^", 4), ("&", 5), ("==", 6), ("!=", 6), ("<<", 8), (">>", 8),
    ("<=", 7), (">=", 7), ("<", 7), (">", 7), ("+", 9), ("-", 9), ("*", 10), ("/", 10), ("%", 10),
];

/// A name that is neither a macro nor `predefined` counts as 0, except for `true`.
pub(super) fn holds(text: &str, macros: &Macros, predefined: &dyn Fn(&str) -> Option<i64>) -> Result<bool, String> {
    let (mut tokens, mut expanded, mut copied) = (lex(text), String::new(), 0);
    while let Some(token) = tokens.next() {
        if token.text == "defined" {
            tokens.eat("(");
            tokens.next();
        } else if let Some(called) = macros.call(token.text, &mut tokens)? {
            expanded.extend([&text[copied..token.start], " ", &called, " "]);
            copied = tokens.offset();
        }
    }
    expanded += &text[copied..];

    let mut parser = Parser { tokens: lex(&expanded), macros, predefined };
    let value = parser.binary(0, 0)?;
    match parser.tokens.word() {
        "" => Ok(value.ok_or("the condition divides by zero")? != 0),
        extra => Err(format!("expected an operator in the condition, found `{extra}`")),
    }
}

struct Parser<'a> {
    tokens: Lexer<'a>,
    macros: &'a Macros,
    predefined: &'a dyn Fn(&str) -> Option<i64>,
}

/// `None` after a division by zero, which `&&` and `||` may yet pass over.
type Value = Result<Option<i64>, String>;

impl Parser<'_> {
    fn binary(&mut self, above: u8, depth: usize) -> Value {
        let mut left = self.unary(depth)?;
        loop {
            let rest = self.tokens.rest().trim_ascii_start();
            let next = OPERATORS.iter().find(|(sign, _)| rest.starts_with(sign));
            let Some(&(sign, precedence)) = next.filter(|(_, precedence)| *precedence > above) else { return Ok(left) };
            self.tokens.eat(sign);
            let right = self.binary(precedence, depth + 1)?;
            left = left.and_then(|left| apply(sign, left, right));
        }
    }

    fn unary(&mut self, depth: usize) -> Value {
        if depth > MAX_NESTING {
            return Err(format!("the condition nests deeper than the limit of {MAX_NESTING}"));
        }
        Ok(match self.tokens.word() {
            "" => return Err("the condition lacks a value".into()),
            "+" => self.unary(depth + 1)?,
            "-" => self.unary(depth + 1)?.map(i64::wrapping_neg),
            "~" => self.unary(depth + 1)?.map(|value| !value),
            "!" => self.unary(depth + 1)?.map(|value| (value == 0).into()),
            "(" => {
                let value = self.binary(0, depth + 1)?;
                self.close()?;
                value
            }
            "defined" => {
                let bracketed = self.tokens.eat("(");
                let name = Some(self.tokens.word()).filter(|name| is_name(name)).ok_or("`defined` needs a name")?;
                if bracketed {
                    self.close()?;
                }
                Some((self.macros.contains(name) || (self.predefined)(name).is_some()).into())
            }
            name if is_name(name) => Some((self.predefined)(name).unwrap_or((name == "true").into())),
            token => Some(number(token).ok_or_else(|| format!("a condition takes whole numbers, not `{token}`"))?),
        })
    }

    fn close(&mut self) -> Result<(), String> {
        if self.tokens.eat(")") { Ok(()) } else { Err("the condition lacks a `)`".into()) }
    }
}

fn number(token: &str) -> Option<i64> {
    let digits = token.trim_end_matches(['u', 'U', 'i']);
    match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hex) => i64::from_str_radix(hex, 16).ok(),
        None => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

fn apply(sign: &str, left: i64, right: Option<i64>) -> Option<i64> {
    Some(match sign {
        "||" => (left != 0 || right? != 0).into(),
        "&&" => (left != 0 && right? != 0).into(),
        "|" => left | right?,
        "^" => left ^ right?,
        "&" => left & right?,
        "==" => (left == right?).into(),
        "!=" => (left != right?).into(),
        "<=" => (left <= right?).into(),
        ">=" => (left >= right?).into(),
        "<" => (left < right?).into(),
        ">" => (left > right?).into(),
        "<<" => left.wrapping_shl(right? as u32),
        ">>" => left.wrapping_shr(right? as u32),
        "+" => left.wrapping_add(right?),
        "-" => left.wrapping_sub(right?),
        "*" => left.wrapping_mul(right?),
        "/" => left.checked_div(right?)?,
        _ => left.checked_rem(right?)?,
    })
}
