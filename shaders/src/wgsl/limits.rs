//! naga recurses along chains that have no brackets to count, so they are measured before it sees them.

use reglow_protocol::Diagnostic;
use reglow_syntax::{Language, Lexer, Token};

use crate::Expanded;
use crate::limits::MAX_DEPTH;

/// Just within what naga's parser allows, whose own error has no place.
const MAX_BRACKETS: usize = 192;
const MAX_OPERATORS: usize = 4096;
const MAX_DECLARATIONS: usize = 40_000;

/// An open bracket.
#[derive(Default)]
struct Level {
    /// Operators in the expression being read, or `else`s in the `if` being read.
    chain: usize,
    /// The deepest bracket closed within that chain.
    inner: usize,
    /// The deepest chain that has ended here.
    deepest: usize,
    in_template: bool,
}

/// Bounds the height of a tree of chains within chains.
#[derive(Default)]
struct Nesting {
    outer: Vec<Level>,
    level: Level,
}

impl Nesting {
    fn open(&mut self) {
        self.outer.push(std::mem::take(&mut self.level));
    }

    fn close(&mut self) {
        self.end_chain();
        let height = self.level.deepest + 1;
        self.level = self.outer.pop().unwrap_or_default();
        self.level.inner = self.level.inner.max(height);
    }

    fn end_chain(&mut self) {
        self.level = Level { deepest: self.level.deepest.max(self.height()), ..Level::default() };
    }

    fn height(&self) -> usize {
        self.level.chain + self.level.inner
    }
}

pub(super) fn check(source: &Expanded) -> Result<(), Diagnostic> {
    let (mut expression, mut blocks) = (Nesting::default(), Nesting::default());
    let (mut declarations, mut previous) = (0, "");
    for Token { start, text: token, .. } in Lexer::new(&source.text, Language::Wgsl) {
        match token {
            "(" => {
                expression.level.in_template &= previous != ">";
                expression.open();
            }
            "[" => {
                expression.level.chain += 1;
                expression.open();
            }
            ")" | "]" => expression.close(),
            ";" | "{" | "}" => expression.end_chain(),
            // The comma in `array<f32, 2>(…)[0]` is within an operand.
            "," if !expression.level.in_template => expression.end_chain(),
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<" | ">" | "!" | "~" | "." | "=" => {
                expression.level.chain += 1;
                expression.level.in_template |= token == "<" && previous == "array";
            }
            "else" => blocks.level.chain += 1,
            "if" if previous != "else" => blocks.end_chain(),
            "fn" | "const" | "struct" | "alias" | "override" | "var" if blocks.outer.is_empty() => declarations += 1,
            _ => {}
        }
        match token {
            "{" => blocks.open(),
            "}" => blocks.close(),
            _ => {}
        }
        previous = token;

        let message = if expression.outer.len() > MAX_BRACKETS {
            format!("brackets nest deeper than the limit of {MAX_BRACKETS}")
        } else if expression.height() > MAX_OPERATORS {
            format!("this expression is longer than the limit of {MAX_OPERATORS} operators; split it with `let`")
        } else if blocks.height() > MAX_DEPTH {
            format!("blocks and `else` branches nest deeper than the limit of {MAX_DEPTH}")
        } else if declarations > MAX_DECLARATIONS {
            format!("the shader has more than the limit of {MAX_DECLARATIONS} declarations")
        } else {
            continue;
        };
        return Err(source.error(start..start + token.len(), message));
    }
    Ok(())
}
