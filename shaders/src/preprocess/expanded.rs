//! The preprocessor's output, and the way back from it to the user's files.

use std::ops::Range;
use std::sync::Arc;

use reglow_protocol::{Diagnostic, FileName, Lines, Place};
use rustc_hash::FxHashMap;

/// A GLSL `#version`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Version {
    pub number: u32,
    /// Also true for version 100.
    pub es: bool,
    pub compatibility: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// The shader's own file, a common file or an include.
    File,
    /// A WESL module's own file.
    Module,
    Prelude,
    Epilogue,
}

impl Origin {
    fn is_wrapper(self) -> bool {
        matches!(self, Self::Prelude | Self::Epilogue)
    }
}

/// One reading of a file.
#[derive(Clone, Debug)]
pub(super) struct Inclusion {
    pub file: FileName,
    pub text: Arc<str>,
    pub origin: Origin,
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
    /// Whether other compilers should get it, which they should not for the code of an assertion.
    pub is_exported: bool,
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
    /// The version that the file's host assumes where there is no `#version`.
    pub assumed: Option<Version>,
    /// Where the host's epilogue starts in `text`. Without one, this is the end.
    pub epilogue_start: usize,
    /// The host's error for a function that its epilogue calls and the user's code lacks.
    pub entry_error: Option<String>,
    /// Whether [`flattened`](Self::flattened) leaves out the host's prelude and epilogue.
    pub(super) exports_bare: bool,
    /// The first is the shader's own file.
    pub(super) inclusions: Vec<Inclusion>,
    pub(super) segments: Vec<Segment>,
    /// Each `#include` or `import` that was followed: its inclusion, its path there, and the file that it led to.
    pub(super) includes: Vec<(usize, Range<usize>, FileName)>,
    /// Whether the shader's own file asks about `VERTEX`, as one that holds two GLSL stages does.
    pub(crate) has_halves: bool,
}

impl Expanded {
    /// The shader's own file.
    pub fn file(&self) -> &FileName {
        &self.inclusions[0].file
    }

    /// The path of each `#include` or `import` that was followed, and the file that it led to.
    pub fn includes(&self) -> impl Iterator<Item = (Place, &FileName)> {
        let mut places = Places::new(self);
        self.includes.iter().map(move |(inclusion, range, file)| (places.within(*inclusion, range.clone()), file))
    }

    /// `text` for people and other compilers: with its comments, and with its `#version` on top.
    pub fn flattened(&self) -> String {
        let mut flat = self.version.map_or_else(String::new, |Version { number, es, compatibility }| {
            let profile = if es && number > 100 {
                " es"
            } else if compatibility {
                " compatibility"
            } else {
                ""
            };
            format!("#version {number}{profile}\n")
        });
        for (segment, range) in self.segments_from(0) {
            let Inclusion { text, origin, .. } = &self.inclusions[segment.inclusion];
            if segment.is_exported && !(self.exports_bare && origin.is_wrapper()) {
                flat += if segment.copied { &text[segment.source.clone()] } else { &self.text[range] };
            }
        }
        flat.replace("\r\n", "\n")
    }

    /// The segments from this index on, each with its bytes of `text`.
    pub(super) fn segments_from(&self, first: usize) -> impl Iterator<Item = (&Segment, Range<usize>)> {
        (first..self.segments.len()).map(|index| {
            let (segment, next) = (&self.segments[index], self.segments.get(index + 1));
            (segment, segment.start..next.map_or(self.text.len(), |next| next.start))
        })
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

    /// The file that a byte of `text` was written in, that file's text, and the offset there. Nobody wrote what another
    /// tool's wrapper adds.
    pub(crate) fn origin(&self, offset: usize) -> Option<(&FileName, &str, usize)> {
        let (inclusion, range) = self.source(offset..offset);
        let Inclusion { file, text, origin, .. } = &self.inclusions[inclusion];
        (!origin.is_wrapper()).then_some((file, text, range.start))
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

    /// The user cannot open a prelude or an epilogue, so the start or the end of the shader's own file stands for them.
    fn users_place(&self, inclusion: usize, range: Range<usize>) -> Place {
        let end = self.inclusions[0].text.trim_end().len();
        match self.inclusions[inclusion].origin {
            Origin::Prelude => self.place_in(0, 0..0),
            Origin::Epilogue => self.place_in(0, end..end),
            Origin::File | Origin::Module => self.place_in(inclusion, range),
        }
    }

    pub(super) fn error_in(&self, mut inclusion: usize, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        let mut error = Diagnostic::error(self.users_place(inclusion, range), message);
        while let Some((parent, range)) = &self.inclusions[inclusion].parent {
            let is_module = self.inclusions[inclusion].origin == Origin::Module;
            let label = if is_module { "imported from here" } else { "included from here" };
            error = error.with_trace(label, self.users_place(*parent, range.clone()));
            inclusion = *parent;
        }
        error
    }
}

/// Finds many places, counting each file's lines once.
pub(crate) struct Places<'a> {
    expanded: &'a Expanded,
    lines: FxHashMap<&'a FileName, Lines>,
}

impl<'a> Places<'a> {
    pub fn new(expanded: &'a Expanded) -> Self {
        Self { expanded, lines: FxHashMap::default() }
    }

    pub fn of(&mut self, range: Range<usize>) -> Place {
        let (inclusion, range) = self.expanded.source(range);
        self.within(inclusion, range)
    }

    fn within(&mut self, inclusion: usize, range: Range<usize>) -> Place {
        let Inclusion { file, text, .. } = &self.expanded.inclusions[inclusion];
        self.lines.entry(file).or_insert_with(|| Lines::new(text)).place(file, text, range)
    }
}
