//! A target's width or height as arithmetic, such as "max(floor($WIDTH / 3), 1)".

use std::borrow::Cow;

use reglow_protocol::{Binary, Formula};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::{Fault, Read, Side, Spanned, Value};

/// The longest formula, which also bounds how deep one nests.
const MAX_BYTES: usize = 256;

/// A side of a target: pixels, or a formula for them.
#[derive(Clone, Debug, PartialEq)]
pub struct Length(pub Formula);

impl Length {
    pub fn pixels(count: u32) -> Self {
        Self(Formula::Number(count.into()))
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("a formula is {MAX_BYTES} characters long at most"));
        }
        let mut parser = Parser { rest: text };
        let formula = parser.sum()?;
        if parser.rest.trim().is_empty() { Ok(Self(formula)) } else { Err(parser.expected("an operator")) }
    }
}

impl Read for Length {
    fn expected() -> String {
        format!("{}, or a formula", Side::expected())
    }

    fn try_read(value: &Spanned<Value>) -> Option<Result<Self, Fault>> {
        match &value.value {
            Value::String(text) => Some(Self::parse(text).map_err(|message| value.span.fault(message))),
            _ => Some(Side::try_read(value)?.map(|side| Self::pixels(side.0))),
        }
    }
}

impl JsonSchema for Length {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Length".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<Side>(), { "type": "string" }] })
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("this formula ends where {what} should be"),
            rest => format!("expected {what} at `{rest}` in this formula"),
        }
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).inspect(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, sign: &str) -> Result<(), String> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let length = text.find(|it: char| !it.is_alphanumeric() && !"_.".contains(it)).unwrap_or(text.len());
        self.rest = &text[length..];
        &text[..length]
    }

    /// Operands with these operators between them, from left to right.
    fn chain(
        &mut self,
        operators: [(&str, Binary); 2],
        operand: fn(&mut Self) -> Result<Formula, String>,
    ) -> Result<Formula, String> {
        let mut left = operand(self)?;
        while let Some((_, operator)) = operators.into_iter().find(|(sign, _)| self.eat(sign)) {
            left = Formula::Binary(operator, Box::new([left, operand(self)?]));
        }
        Ok(left)
    }

    fn sum(&mut self) -> Result<Formula, String> {
        self.chain([("+", Binary::Add), ("-", Binary::Subtract)], Self::product)
    }

    fn product(&mut self) -> Result<Formula, String> {
        self.chain([("*", Binary::Multiply), ("/", Binary::Divide)], Self::operand)
    }

    fn operand(&mut self) -> Result<Formula, String> {
        if self.eat("-") {
            return Ok(Formula::Binary(Binary::Subtract, Box::new([Formula::Number(0.0), self.operand()?])));
        }
        if self.eat("$") {
            return Ok(match self.word() {
                "WIDTH" => Formula::Width,
                "HEIGHT" => Formula::Height,
                name => Formula::Param(name.to_owned()),
            });
        }
        let (unknown, word) = (self.expected("a number, a `$NAME` or a function"), self.word());
        if let Some(number) = word.parse().ok().filter(|number: &f64| number.is_finite()) {
            return Ok(Formula::Number(number));
        }
        if !self.eat("(") {
            return Err(unknown);
        }
        let first = self.sum()?;
        let formula = match (word, word.parse(), word.parse()) {
            ("", ..) => first,
            (_, Ok(unary), _) => Formula::Unary(unary, Box::new(first)),
            (_, _, Ok(binary)) => {
                self.expect(",")?;
                Formula::Binary(binary, Box::new([first, self.sum()?]))
            }
            _ => return Err(format!("a formula has no function `{word}`")),
        };
        self.expect(")").map(|()| formula)
    }
}
