//! Source positions in a form that survives edits of comments and indentation.

use std::collections::hash_map::Entry;

use reglow_protocol::{Blob, FileName, Lines, SourceFile, SourceLine};
use rustc_hash::FxHashMap;

use crate::Expanded;

/// The lines of a preprocessed text that hold code, each as the offset of its first token.
///
/// Two texts whose code lines read the same compile to the same modules. A cached module therefore counts its positions
/// in code lines, and each new text says where its own code lines were written.
#[derive(Clone, Debug, Default)]
pub(crate) struct CodeLines(Vec<u32>);

impl CodeLines {
    /// Also gives the code on each line.
    pub fn of(text: &str) -> (Self, Vec<&str>) {
        let blank_lines_count = text.contains("__LINE__");
        let (mut offsets, mut code, mut start) = (Vec::new(), Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            let trimmed = line.trim_ascii();
            if blank_lines_count || !trimmed.is_empty() {
                let indentation = if trimmed.is_empty() { 0 } else { line.len() - line.trim_ascii_start().len() };
                offsets.push((start + indentation) as u32);
                code.push(trimmed);
            }
            start += line.len();
        }
        (Self(offsets), code)
    }

    /// The code line that holds a byte of code.
    pub fn at(&self, offset: u32) -> Option<u32> {
        self.0.partition_point(|&start| start <= offset).checked_sub(1).map(|index| index as u32)
    }

    /// The offset of a code line's first token.
    pub fn start(&self, line: u32) -> Option<usize> {
        Some(*self.0.get(line as usize)? as usize)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The files that the `wanted` lines were written in, and the place of each of those lines there.
    pub fn locate(&self, source: &Expanded, wanted: &[bool]) -> (Vec<SourceFile>, Vec<Option<SourceLine>>) {
        let mut files = Vec::new();
        let mut known = FxHashMap::<&FileName, (u32, Lines)>::default();
        let lines = self.0.iter().zip(wanted).map(|(&offset, is_wanted)| {
            let (name, text, offset) = is_wanted.then(|| source.origin(offset as usize))??;
            let (file, lines) = match known.entry(name) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    files.push(SourceFile { name: name.clone(), text: Blob::new(text.to_owned()) });
                    entry.insert((files.len() as u32 - 1, Lines::new(text)))
                }
            };
            Some(SourceLine { file: *file, number: lines.number_at(offset) })
        });
        let lines = lines.collect();
        (files, lines)
    }
}
