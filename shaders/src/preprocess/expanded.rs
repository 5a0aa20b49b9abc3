//! The preprocessor's output, and the way back from it to the user's files.

use std::ops::Range;
use std::sync::Arc;

use reglow_protocol::{Diagnostic, FileName, Place};

/// A GLSL `#version`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Version {
    pub number: u32,
    /// Also true for version 100.
    pub es: bool,
    pub compatibility: bool,
}

/// One reading of a file.
#[derive(Clone, Debug)]
pub(super) struct Inclusion {
    pub file: FileName,
    pub text: Arc<str>,
    /// The inclusion that asked for this one, and the path in its text.
    pub parent: Option<(usize, Range<usize>)>,
}

/// A stretch of output that runs to the start of the next.
#[derive(Clone, Debug)]
pub(super) struct Segment {
    pub start: usize,
    pub inclusion: usize,
    pub source: Range<usize>,
    /// Whether it is `source` byte for byte, and not what a macro there stands for.
    pub copied: bool,
}

/// A shader with its includes pasted in.
///
/// Comments are blanked, continued lines are joined, and lines end in `\n`. Branches not taken are gone, and so is every
/// directive but GLSL's `#define`, `#undef`, `#extension` and `#pragma`. WGSL has its macros expanded.
#[derive(Clone, Debug, Default)]
pub struct Expanded {
    pub text: String,
    /// What `#version` said.
    pub version: Option<Version>,
    /// The first is the shader's own file.
    pub(super) inclusions: Vec<Inclusion>,
    pub(super) segments: Vec<Segment>,
}

impl Expanded {
    /// The shader's own file.
    pub fn file(&self) -> &FileName {
        &self.inclusions[0].file
    }

    /// The byte of `text` at a line and a column in bytes, both from 1. A column past the line's end stands for the end.
    pub fn offset(&self, line: usize, column: usize) -> usize {
        let mut lines = self.text.split_inclusive('\n');
        let start: usize = lines.by_ref().take(line.saturating_sub(1)).map(str::len).sum();
        start + column.saturating_sub(1).min(lines.next().map_or(0, |line| line.trim_end().len()))
    }

    /// The inclusion that wrote these bytes of `text`, and the bytes in it.
    pub(super) fn source(&self, range: Range<usize>) -> (usize, Range<usize>) {
        let index = self.segments.partition_point(|segment| segment.start <= range.start);
        let Some(segment) = index.checked_sub(1).map(|index| &self.segments[index]) else { return (0, 0..0) };
        if !segment.copied {
            return (segment.inclusion, segment.source.clone());
        }
        let start = (segment.source.start + range.start - segment.start).min(segment.source.end);
        let last = self.segments[index - 1..].iter().take_while(|next| next.start < range.end);
        let last = last.take_while(|next| next.inclusion == segment.inclusion).last().unwrap_or(segment);
        let end = if last.copied { last.source.start + range.end.saturating_sub(last.start) } else { last.source.end };
        (segment.inclusion, start..end.min(last.source.end).max(start))
    }

    /// Where the user wrote these bytes of `text`.
    pub fn place(&self, range: Range<usize>) -> Place {
        let (inclusion, range) = self.source(range);
        self.place_in(inclusion, range)
    }

    /// An error at these bytes of `text`, with the includes that led there.
    pub fn error(&self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        let (inclusion, range) = self.source(range);
        self.error_in(inclusion, range, message)
    }

    fn place_in(&self, inclusion: usize, range: Range<usize>) -> Place {
        let Inclusion { file, text, .. } = &self.inclusions[inclusion];
        Place::new(file, text, range)
    }

    pub(super) fn error_in(&self, mut inclusion: usize, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        let mut error = Diagnostic::error(self.place_in(inclusion, range), message);
        while let Some((parent, range)) = &self.inclusions[inclusion].parent {
            error = error.with_trace("included from here", self.place_in(*parent, range.clone()));
            inclusion = *parent;
        }
        error
    }
}
