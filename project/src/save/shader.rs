//! Writing a value into the shader that declares its uniform.

use std::ops::Range;

use reglow_config::spell;
use reglow_protocol::{Language, Place, Scalar, Uniform};
use reglow_syntax::{DEFAULT_MARK, Declaration, Outline, TokenKind};

use crate::defaults::default_lines;
use crate::keys::interface::Shape;

pub type Edit = (Range<usize>, String);

/// The edits that make `numbers` the uniform's default: in its `@default` line, or else in its initialiser, or else in a
/// new `@default` line. `None` if the declaration is no longer at `place`.
pub fn edits(outline: &Outline, place: &Place, uniform: &Uniform, numbers: &[f64]) -> Option<Vec<Edit>> {
    let text = outline.source();
    let line_start = text.split_inclusive('\n').take(place.line as usize - 1).map(str::len).sum::<usize>();
    let line = text[line_start..].lines().next().filter(|line| *line == place.text)?;
    let spelt = Vec::from_iter(numbers.iter().map(|&number| spell(number, uniform.scalar)));
    if let Some((.., range)) = default_lines(text).filter(|(name, ..)| *name == uniform.name).last() {
        return Some(vec![(range, spelt.join(" "))]);
    }
    let is_here = |it: &&Declaration| (line_start..line_start + line.len()).contains(&it.name.start);
    let initialiser = outline.globals_named(&uniform.name).find(is_here).and_then(|it| it.value.clone());
    if let Some((range, old)) = initialiser.zip(uniform.initialiser()).filter(|_| outline.language == Language::Glsl) {
        let in_place = edit_literals(outline, &range, uniform, old, &spelt);
        return Some(in_place.unwrap_or_else(|| vec![(range, construct(Shape::of(uniform), &spelt))]));
    }
    let indentation = &line[..line.len() - line.trim_start().len()];
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let comment = format!("{indentation}{DEFAULT_MARK}{} = {}{ending}", uniform.name, spelt.join(" "));
    Some(vec![(line_start..line_start, comment)])
}

/// Replaces only the numbers that differ, if the initialiser has one literal for each and computes nothing.
fn edit_literals(
    outline: &Outline,
    range: &Range<usize>,
    uniform: &Uniform,
    old: &[f64],
    spelt: &[String],
) -> Option<Vec<Edit>> {
    let (mut literals, mut minus, mut is_in_length) = (Vec::new(), None, false);
    let mut tokens = outline.tokens(range).peekable();
    while let Some(token) = tokens.next() {
        let is_constructor = tokens.peek().is_some_and(|next| matches!(next.text, "(" | "["));
        match token.text {
            "[" | "]" => is_in_length = token.text == "[",
            _ if is_in_length => {}
            "-" if minus.is_none() => minus = Some(token.start),
            word if token.kind == TokenKind::Number || matches!(word, "true" | "false") => {
                literals.push(minus.take().unwrap_or(token.start)..token.range().end);
            }
            _ if minus.is_some() => return None,
            "(" | ")" | "{" | "}" | "," => {}
            word if is_constructor && is_type(word) => {}
            _ => return None,
        }
    }
    let is_whole = literals.len() == spelt.len();
    let changed =
        literals.into_iter().zip(old).zip(spelt).filter(|((_, old), new)| spell(**old, uniform.scalar) != **new);
    is_whole.then(|| changed.map(|((range, _), new)| (range, literal(new, uniform.scalar))).collect())
}

fn is_type(word: &str) -> bool {
    let stem = word.trim_end_matches(['2', '3', '4', 'x']);
    ["float", "int", "uint", "bool", "vec", "ivec", "uvec", "bvec", "mat"].contains(&stem)
}

fn literal(spelt: &str, scalar: Scalar) -> String {
    format!("{spelt}{}", if scalar == Scalar::Uint { "u" } else { "" })
}

/// A GLSL expression of this type, such as `vec2[2](vec2(0.0, 1.0), vec2(2.0, 3.0))`.
fn construct(shape: Shape, spelt: &[String]) -> String {
    let item = Shape { items: None, ..shape };
    let arguments = match shape.items {
        Some(_) => Vec::from_iter(spelt.chunks(item.count() as usize).map(|numbers| construct(item, numbers))),
        None if spelt.len() == 1 => return literal(&spelt[0], shape.scalar),
        None => Vec::from_iter(spelt.iter().map(|number| literal(number, shape.scalar))),
    };
    format!("{shape}({})", arguments.join(", "))
}
