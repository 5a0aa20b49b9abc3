//! Evaluates a breakpoint's condition or a watched expression: variables with their members, swizzles and indices, and
//! arithmetic, comparisons and logic on them.

use reglow_debug::Value;
use reglow_syntax::{Language, Lexer, TokenKind, Type};

const MAX_NESTING: usize = 64;

/// The binary operators with their precedence. `<=` comes before `<`, so that the longer is found first.
#[rustfmt::skip]
const OPERATORS: [(&str, u8); 13] = [
    ("||", 1), ("&&", 2), ("==", 3), ("!=", 3), ("<=", 4), (">=", 4), ("<", 4), (">", 4),
    ("+", 5), ("-", 5), ("*", 6), ("/", 6), ("%", 6),
];

const FUNCTIONS: [&str; 6] = ["abs", "length", "isnan", "isinf", "any", "all"];

/// The outer error is one of syntax, and ends the reading. The inner one is about values, and `&&` or `||` may pass
/// over it.
type Read = Result<Result<Value, String>, String>;

/// Checks the syntax alone.
pub fn check(text: &str) -> Result<(), String> {
    read(text, &|_| None).map(drop)
}

pub fn evaluate(text: &str, variable: &dyn Fn(&str) -> Option<Value>) -> Result<Value, String> {
    read(text, variable)?
}

/// A vector of bools holds if any component does.
pub fn is_true(value: &Value) -> bool {
    value.numbers().into_iter().any(|number| number != 0.0)
}

fn read(text: &str, variable: &dyn Fn(&str) -> Option<Value>) -> Read {
    let mut reader = Reader { tokens: Lexer::new(text, Language::Glsl), variable };
    let value = reader.binary(0, 0)?;
    reader.expect("").map(|()| value)
}

struct Reader<'a> {
    tokens: Lexer<'a>,
    variable: &'a dyn Fn(&str) -> Option<Value>,
}

impl Reader<'_> {
    fn expect(&mut self, wanted: &str) -> Result<(), String> {
        match self.tokens.word() {
            found if found == wanted => Ok(()),
            "" => Err(format!("a `{wanted}` is missing")),
            found => Err(format!("unexpected `{found}`")),
        }
    }

    fn binary(&mut self, above: u8, depth: usize) -> Read {
        let mut left = self.unary(depth)?;
        loop {
            let next = OPERATORS.iter().find(|(sign, _)| self.tokens.rest().trim_start().starts_with(sign));
            let Some(&(sign, precedence)) = next.filter(|(_, precedence)| *precedence > above) else { return Ok(left) };
            self.tokens.eat(sign);
            let right = self.binary(precedence, depth + 1)?;
            left = left.and_then(|left| match sign {
                "||" => Ok(Value::Bool(is_true(&left) || is_true(&right?))),
                "&&" => Ok(Value::Bool(is_true(&left) && is_true(&right?))),
                _ => apply(sign, &left, &right?),
            });
        }
    }

    fn unary(&mut self, depth: usize) -> Read {
        if depth > MAX_NESTING {
            return Err(format!("the expression nests deeper than the limit of {MAX_NESTING}"));
        }
        let token = self.tokens.next().ok_or("a value is missing")?;
        let mut value = match (token.text, token.kind) {
            ("-", _) => return Ok(self.unary(depth + 1)?.and_then(|value| apply("*", &Value::Int(-1), &value))),
            ("!", _) => return Ok(self.unary(depth + 1)?.map(|value| Value::Bool(!is_true(&value)))),
            ("(", _) => self.bracketed(")", depth)?,
            ("true" | "false", _) => Ok(Value::Bool(token.text == "true")),
            (text, TokenKind::Number) => Ok(number(text).ok_or_else(|| format!("`{text}` is no number"))?),
            (name, TokenKind::Name) if self.tokens.eat("(") => match FUNCTIONS.contains(&name) {
                true => self.bracketed(")", depth)?.map(|argument| call(name, &argument)),
                false => return Err(format!("the debugger has no `{name}`, only `{}`", FUNCTIONS.join("`, `"))),
            },
            (name, TokenKind::Name) => (self.variable)(name).ok_or_else(|| format!("`{name}` has no value here")),
            (other, _) => return Err(format!("unexpected `{other}`")),
        };
        // A trace may have a part without the whole: a member of an input, or an item of a buffer.
        let mut path = token.text.to_owned();
        loop {
            let part = if self.tokens.eat(".") {
                let name = self.tokens.word();
                path += &format!(".{name}");
                value.and_then(|value| member(value, name))
            } else if self.tokens.eat("[") {
                let index = self.bracketed("]", depth)?;
                path += &index.as_ref().map_or_else(|_| "[]".into(), |index| format!("[{index}]"));
                value.and_then(|value| item(value, &index?))
            } else {
                return Ok(value);
            };
            value = part.or_else(|error| (self.variable)(&path).ok_or(error));
        }
    }

    fn bracketed(&mut self, close: &str, depth: usize) -> Read {
        let value = self.binary(0, depth + 1)?;
        self.expect(close).map(|()| value)
    }
}

fn number(text: &str) -> Option<Value> {
    let whole = text.trim_end_matches(['u', 'U', 'i']);
    let whole = whole.strip_prefix("0x").map_or_else(|| whole.parse(), |hex| i64::from_str_radix(hex, 16));
    whole.map(Value::Int).ok().or_else(|| text.trim_end_matches('f').parse().map(Value::Float).ok())
}

fn member(value: Value, name: &str) -> Result<Value, String> {
    let found = match &value {
        Value::Struct(members) => members.iter().find(|(own, _)| own == name).map(|(_, member)| member.clone()),
        Value::List(items) => Type::swizzle_letters(Language::Glsl).iter().find_map(|letters| {
            let mut picked: Vec<_> =
                name.chars().map(|it| items.get(letters.find(it)?).cloned()).collect::<Option<_>>()?;
            if picked.len() > 1 { Some(Value::List(picked)) } else { picked.pop() }
        }),
        _ => None,
    };
    found.ok_or_else(|| format!("{value} has no `{name}`"))
}

fn item(value: Value, index: &Value) -> Result<Value, String> {
    let found = match (&value, index) {
        (Value::List(items), &Value::Int(index)) => usize::try_from(index).ok().and_then(|index| items.get(index)),
        _ => None,
    };
    found.cloned().ok_or_else(|| format!("{value} has no item {index}"))
}

fn call(function: &str, argument: &Value) -> Value {
    let numbers = argument.numbers().into_iter();
    match (function, argument) {
        ("abs", Value::List(items)) => Value::List(items.iter().map(|item| call("abs", item)).collect()),
        ("abs", Value::Int(value)) => Value::Int(value.wrapping_abs()),
        ("abs" | "length", _) => Value::Float(numbers.map(|number| number * number).sum::<f64>().sqrt() as f32),
        ("isnan", _) => Value::Bool(numbers.into_iter().any(f64::is_nan)),
        ("isinf", _) => Value::Bool(numbers.into_iter().any(f64::is_infinite)),
        ("all", _) => Value::Bool(numbers.into_iter().all(|number| number != 0.0)),
        _ => Value::Bool(is_true(argument)),
    }
}

/// Vectors go component by component, except that `==` and `!=` compare them whole.
fn apply(sign: &str, left: &Value, right: &Value) -> Result<Value, String> {
    let each = |pairs: &mut dyn Iterator<Item = (&Value, &Value)>| {
        let all = Value::List(pairs.map(|(left, right)| apply(sign, left, right)).collect::<Result<_, _>>()?);
        Ok(match sign {
            "==" => call("all", &all),
            "!=" => call("any", &all),
            _ => all,
        })
    };
    match (left, right) {
        (Value::List(left), Value::List(right)) if left.len() == right.len() => each(&mut left.iter().zip(right)),
        (Value::List(_), Value::List(_)) | (Value::Struct(_), _) | (_, Value::Struct(_)) => {
            Err(format!("there is no `{sign}` for {left} and {right}"))
        }
        (Value::List(items), _) => each(&mut items.iter().map(|item| (item, right))),
        (_, Value::List(items)) => each(&mut items.iter().map(|item| (left, item))),
        _ => {
            let (is_whole, a, b) =
                (matches!((left, right), (Value::Int(_), Value::Int(_))), left.numbers()[0], right.numbers()[0]);
            let number =
                |it: f64| if is_whole && it.is_finite() { Value::Int(it as i64) } else { Value::Float(it as f32) };
            Ok(match sign {
                "+" => number(a + b),
                "-" => number(a - b),
                "*" => number(a * b),
                "/" => number(a / b),
                "%" => number(a % b),
                "==" => Value::Bool(a == b),
                "!=" => Value::Bool(a != b),
                "<=" => Value::Bool(a <= b),
                ">=" => Value::Bool(a >= b),
                "<" => Value::Bool(a < b),
                _ => Value::Bool(a > b),
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use reglow_debug::Value::{Float, Int, List, Struct};

    #[test]
    fn expressions_read_as_in_a_shader() {
        let variable = |name: &str| match name {
            "i" | "cells[7].n" => Some(Int(7)),
            "hit" => Some(Struct(vec![("at".into(), List(vec![Float(3.0), Float(-4.0), Float(0.1)]))])),
            _ => None,
        };
        for (text, expected) in [
            ("1 + i / 2 * -2", "-5"),
            ("hit.at.yx * .5", "(-2.0, 1.5)"),
            ("length(hit.at.rg) == 5 && hit.at[2] == 0.1", "true"),
            ("isnan(hit.at * 0. / 0.) && !(abs(hit.at) == hit.at)", "true"),
            ("cells[i].n % 0x4u", "3"),
            ("i > 0 || nope", "true"),
            ("nope + 1", "`nope` has no value here"),
            ("hit.at.w", "(3.0, -4.0, 0.1) has no `w`"),
            ("(i", "a `)` is missing"),
            ("i = 2", "unexpected `=`"),
        ] {
            let found = super::evaluate(text, &variable).map_or_else(|error| error, |value| value.to_string());
            assert_eq!(found, expected, "{text}");
        }
    }
}
