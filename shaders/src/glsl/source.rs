//! The text that glslang is given, and the way back from it to the preprocessor's.

use std::collections::{BTreeMap, BTreeSet};

use naga::ShaderStage;

use super::dialect::{Dialect, predefined};
use super::unset::unset;
use crate::{INFERRED_SAMPLER, Version};
use reglow_syntax::{Language, Lexer, Token};

/// This is appended to a name of the user's that the dialect keeps for itself.
pub const SUFFIX: &str = "_reglow";

/// Undoes the renaming in a name or a message.
pub fn own_names(text: &str) -> String {
    text.replace(SUFFIX, "")
}

/// A preprocessed shader.
pub struct Shader<'a> {
    /// The text has no epilogue, so that an error at the end of the user's code is explained as one.
    pub text: &'a str,
    pub epilogue: &'a str,
    /// See [`Wrapper::entry_error`](crate::Wrapper::entry_error).
    pub entry_error: Option<&'a str>,
    pub words: Vec<Token<'a>>,
    pub version: Option<Version>,
    /// The version to try first if it states none.
    pub assumed: Option<Version>,
    pub stage: ShaderStage,
}

/// A dialect, with the changes to the text that make glslang accept it in that dialect.
#[derive(Clone, Default, PartialEq)]
pub struct Reading<'a> {
    pub dialect: Dialect,
    /// What to write for a word from an offset on, and in macros.
    pub replacements: BTreeMap<&'a str, (usize, String)>,
    /// The indices of words to leave out.
    pub dropped: BTreeSet<usize>,
    /// The samplers of the type [`INFERRED_SAMPLER`] that are cube maps.
    pub cubes: BTreeSet<&'a str>,
}

/// A shader as one reading rewrites it.
pub struct GlslangInput {
    pub text: String,
    /// Offsets in `text` from which it is a copy, each with that of the original.
    copies: Vec<(usize, usize)>,
}

impl<'a> Shader<'a> {
    pub fn new(text: &'a str, version: Option<Version>, stage: ShaderStage) -> Self {
        Self {
            text,
            epilogue: "",
            entry_error: None,
            words: Lexer::new(text, Language::Glsl).collect(),
            version,
            assumed: None,
            stage,
        }
    }

    /// The index of the word at an offset, or else of the one before.
    pub fn word_at(&self, offset: usize) -> usize {
        self.words.partition_point(|word| word.start <= offset).saturating_sub(1)
    }

    pub fn source(&self, reading: &Reading) -> GlslangInput {
        let mut text = reading.dialect.directive();
        if !reading.dialect.es && self.stage == ShaderStage::Vertex {
            text += "#define ftransform() (gl_ModelViewProjectionMatrix * gl_Vertex)\n";
        }

        let version = self.version.or(self.assumed);
        let number = predefined(version, "__VERSION__").unwrap_or_default().to_string();
        let has_precision = reading.dialect.es || reading.dialect.is_modern();
        let (mut copies, mut in_precision) = (vec![(text.len(), 0)], false);
        let (mut copied, unset) = (0, unset(&self.words));
        for (index, word) in self.words.iter().enumerate() {
            in_precision |= word.text == "precision" && !has_precision && self.is_precision_statement(index);
            let replacement = match (word.text, word.directive) {
                _ if in_precision => {
                    in_precision = word.text != ";";
                    ""
                }
                _ if reading.dropped.contains(&index) => "",
                // None changes a picture, and glslang refuses some that other tools write.
                (_, Some("pragma")) => "",
                // Whether glslang knows an extension by name matters less than whether it has what the code uses.
                ("require", Some("extension")) => "enable",
                ("lowp" | "mediump" | "highp", None) if !has_precision => "",
                // With one of these alone, glslang makes a global local to the first function that uses it.
                ("flat" | "smooth" | "noperspective" | "centroid", None) if self.starts_plain_global(index) => "",
                ("__VERSION__", _) => &number,
                (INFERRED_SAMPLER, _)
                    if self.words.get(index + 1).is_some_and(|it| reading.cubes.contains(it.text)) =>
                {
                    "samplerCube"
                }
                (INFERRED_SAMPLER | "samplerExternalOES", _) => "sampler2D",
                ("\0", _) => "@",
                ("}", None) if self.ends_in_label(index) => "break; }",
                _ => match reading.replacements.get(word.text) {
                    Some((from, replacement)) if word.start >= *from || word.directive == Some("define") => replacement,
                    _ if unset.contains_key(&index) => word.text,
                    _ => continue,
                },
            };
            text += &self.text[copied..word.start];
            text += replacement;
            text.extend(unset.get(&index).into_iter().flat_map(|ty| [" = ", ty, "(0)"]));
            copied = word.range().end;
            copies.push((text.len(), copied));
        }
        text.extend([&self.text[copied..], "\n", self.epilogue]);
        GlslangInput { text, copies }
    }

    /// Whether a brace closes a `switch` whose last case does nothing, which glslang takes for no statement at all.
    fn ends_in_label(&self, brace: usize) -> bool {
        let mut before = &self.words[..brace];
        loop {
            before = match before {
                [rest @ .., Token { text: ";", .. }]
                | [rest @ .., Token { text: "{", .. }, Token { text: "}", .. }] => rest,
                _ => return before.last().is_some_and(|word| word.text == ":"),
            }
        }
    }

    fn starts_plain_global(&self, index: usize) -> bool {
        let before = self.words[..index].iter().filter(|word| word.directive.is_none()).map(|word| word.text);
        let mut rest = self.words[index..].iter().map(|word| word.text).take_while(|&text| text != ";");
        before.clone().next_back().is_none_or(|last| matches!(last, ";" | "}"))
            && !rest.any(|text| matches!(text, "in" | "out" | "varying" | "attribute"))
            && before.map(|text| i32::from(text == "{") - i32::from(text == "}")).sum::<i32>() == 0
    }

    fn is_precision_statement(&self, index: usize) -> bool {
        let text = |ahead: usize| self.words.get(index + ahead).map(|word| word.text);
        matches!(text(2), Some("float" | "int" | "sampler2D" | "samplerCube" | "sampler3D")) && text(3) == Some(";")
    }
}

impl GlslangInput {
    /// The offset in the original of a line and a column, both from 1. It is past the end for what was added there.
    pub fn original(&self, line: usize, column: usize) -> usize {
        let mut lines = self.text.split_inclusive('\n');
        let start: usize = lines.by_ref().take(line.saturating_sub(1)).map(str::len).sum();
        let offset = start + column.saturating_sub(1).min(lines.next().map_or(0, |line| line.trim_end().len()));
        self.origin(offset).unwrap_or(0)
    }

    /// For each line, the offset of its start in the original, as [`Self::original`] gives it. Lines that were added
    /// above the original have none.
    pub fn line_origins(&self) -> Vec<Option<usize>> {
        let starts = std::iter::once(0).chain(self.text.match_indices('\n').map(|(end, _)| end + 1));
        starts.map(|start| self.origin(start)).collect()
    }

    fn origin(&self, offset: usize) -> Option<usize> {
        let next = self.copies.partition_point(|&(start, _)| start <= offset);
        let &(start, original) = self.copies[..next].last()?;
        let limit = self.copies.get(next).map_or(usize::MAX, |&(_, end)| end - 1);
        Some((original + offset - start).min(limit))
    }
}
