//! The way back from a stage's module to the text that the user wrote.

use serde::{Deserialize, Serialize};

use crate::{Blob, FileName, Place};

/// A file that a stage has code from, as it was when the stage was compiled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    pub name: FileName,
    /// UTF-8.
    pub text: Blob,
}

/// A line of one of [`SourceMap::files`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SourceLine {
    /// An index into the files.
    pub file: u32,
    /// From 1.
    pub number: u32,
}

/// The names and positions that a stage's module lacks. They are kept apart from it, so that a comment or a new name
/// leaves its digest, and with that its pipelines, as they were.
///
/// The two modules speak of *code lines*: the lines of the preprocessed shader that hold code, counted from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceMap {
    /// The stage's module with the user's names, a code line for each statement and expression, and the variables that
    /// nothing reads. It has the same inputs, outputs and bindings. `reglow_ir::decode_annotated` reads it.
    pub annotated: Blob,
    /// The code line of each loop of the stage's module, in the order of its functions and their statements.
    pub loops: Vec<Option<u32>>,
    /// Where each code line was written. It is `None` for code that Reglow adds, or that the stage does not use.
    pub lines: Vec<Option<SourceLine>>,
    pub files: Vec<SourceFile>,
    /// Whether the stage has code from a `// @assert` comment.
    pub has_assertions: bool,
}

impl SourceFile {
    pub fn text(&self) -> &str {
        std::str::from_utf8(self.text.bytes()).unwrap_or_default()
    }

    /// The code on a line, without its indentation.
    pub fn place(&self, number: u32) -> Place {
        let text = self.text().lines().nth(number.saturating_sub(1) as usize).unwrap_or_default();
        let indentation = text.chars().take_while(|character| character.is_whitespace()).count() as u32;
        let length = text.trim().chars().count() as u32;
        Place { file: self.name.clone(), line: number, column: indentation + 1, length, text: text.into() }
    }
}

impl SourceMap {
    pub fn line(&self, code_line: u32) -> Option<SourceLine> {
        *self.lines.get(code_line as usize)?
    }

    pub fn place(&self, line: SourceLine) -> Option<Place> {
        Some(self.files.get(line.file as usize)?.place(line.number))
    }

    /// Where a loop of the stage's module starts. Loops are counted as in [`Self::loops`].
    pub fn loop_place(&self, index: usize) -> Option<Place> {
        self.place(self.line((*self.loops.get(index)?)?)?)
    }
}

impl Default for SourceMap {
    /// The map of a module that was made from no text.
    fn default() -> Self {
        let (loops, lines, files) = Default::default();
        Self { annotated: Blob::new(Vec::new()), loops, lines, files, has_assertions: false }
    }
}
