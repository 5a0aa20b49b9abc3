//! Swatches on colours that are written as `vec3(1.0, 0.5, 0.2)`.

use std::ops::Range;

use lsp_types as lsp;
use reglow_protocol::name_words;
use reglow_syntax::{Outline, Scalar, Type};

use crate::lsp::text::{self, LineIndex};

/// Directions and sizes are written in the same way, so a colour's line must have a word with one of these in it.
const COLOR_WORDS: [&str; 13] = [
    "col",
    "rgb",
    "tint",
    "albedo",
    "diffuse",
    "specular",
    "ambient",
    "emissi",
    "glow",
    "sky",
    "fog",
    "background",
    "palette",
];

/// These count only as whole words of a name, since `shared` has no colour in it.
const COLOR_NAMES: &str =
    "red green blue yellow orange purple violet pink cyan magenta brown gold white black grey gray";

fn is_about_color(name: &str) -> bool {
    let is_color_name = |word: &String| COLOR_NAMES.split(' ').any(|known| known == word);
    COLOR_WORDS.iter().any(|it| name.to_lowercase().contains(it)) || name_words(name).iter().any(is_color_name)
}

pub fn swatches(outline: &Outline) -> Vec<lsp::ColorInformation> {
    let lines = LineIndex::new(outline.source());
    let found = outline.uses.iter().filter_map(|it| color(outline, &it.name));
    found.map(|(range, color)| lsp::ColorInformation { range: lines.range(range), color }).collect()
}

/// The colour that starts with this name, if one does, and its bytes.
fn color(outline: &Outline, name: &Range<usize>) -> Option<(Range<usize>, lsp::Color)> {
    let Type::Vector(Scalar::Float | Scalar::IntLiteral, size @ 3..) =
        Type::numeric(outline.text(name), outline.language)?
    else {
        return None;
    };
    let mut words = outline.words(&(name.end..usize::MAX));
    if let [_, scalar, _, rest @ ..] = words
        && outline.text(scalar) == "f32"
    {
        words = rest;
    }
    // One number stands for every component.
    let count = if words.get(2).is_some_and(|word| outline.text(word) == ")") { 1 } else { usize::from(size) };
    let words = words.get(..=2 * count)?;
    let (open, close) = (&words[0], &words[words.len() - 1]);
    let number = |word: &Range<usize>| {
        outline.text(word).trim_end_matches('f').parse().ok().filter(|it| (0.0..=1.0).contains(it))
    };
    let numbers: Vec<f32> = words[1..].iter().step_by(2).map(number).collect::<Option<_>>()?;
    let is_list = words[2..words.len() - 1].iter().step_by(2).all(|sign| outline.text(sign) == ",");
    let is_color = is_list
        && [outline.text(open), outline.text(close)] == ["(", ")"]
        && outline.words(&text::line(outline.source(), name.start)).iter().any(|it| is_about_color(outline.text(it)));
    let channel = |index: usize| if index < usize::from(size) { numbers[index % count] } else { 1.0 };
    let color = lsp::Color { red: channel(0), green: channel(1), blue: channel(2), alpha: channel(3) };
    is_color.then_some((name.start..close.end, color))
}

/// The text for a colour that was picked, in the form of the one that it replaces.
pub fn presentation(text: &str, range: lsp::Range, color: lsp::Color) -> Option<lsp::ColorPresentation> {
    let (constructor, _) = text.get(text::offset(text, range.start)..text::offset(text, range.end))?.split_once('(')?;
    let channels = [color.red, color.green, color.blue, color.alpha].into_iter().take(if constructor.contains('4') {
        4
    } else {
        3
    });
    let numbers = Vec::from_iter(channels.map(|channel| format!("{:?}", (channel * 1000.0).round() / 1000.0)));
    Some(lsp::ColorPresentation { label: format!("{constructor}({})", numbers.join(", ")), ..Default::default() })
}
