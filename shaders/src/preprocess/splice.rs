//! Changes expanded text, and keeps the way back from it to the user's files.

use std::ops::Range;

use super::expanded::{Expanded, Inclusion, Segment};

/// Puts `text` in the place of some bytes. An error in it is reported where the user wrote those bytes.
pub(crate) struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn remove(range: Range<usize>) -> Self {
        Self { range, text: String::new() }
    }
}

impl Expanded {
    /// Applies edits, in any order. One that starts inside another is dropped.
    pub(crate) fn edit(&mut self, mut edits: Vec<Edit>) {
        edits.sort_by_key(|edit| edit.range.start);
        let (mut edited, mut copied) = (Self::default(), 0);
        let mut epilogue_length = self.text.len().saturating_sub(self.epilogue_start);
        for Edit { range, text } in edits {
            if range.start < copied {
                continue;
            }
            edited.copy_from(self, copied..range.start);
            let (inclusion, source) = self.source(range.clone());
            edited.push(&text, inclusion, source, false);
            if range.start >= self.epilogue_start {
                epilogue_length = epilogue_length + text.len() - range.len();
            }
            copied = range.end;
        }
        edited.copy_from(self, copied..self.text.len());
        self.epilogue_start = edited.text.len().saturating_sub(epilogue_length);
        (self.text, self.segments) = (edited.text, edited.segments);
    }

    /// Adds the text of another shader, whose own file counts as included at `parent`. Gives the number that was added
    /// to the indices of its inclusions.
    pub(super) fn append(&mut self, other: &Self, parent: (usize, Range<usize>)) -> usize {
        let (first, start) = (self.inclusions.len(), self.text.len());
        self.inclusions.extend(other.inclusions.iter().map(|inclusion| {
            let own_parent = inclusion.parent.clone().map(|(index, range)| (first + index, range));
            Inclusion { parent: own_parent.or_else(|| Some(parent.clone())), ..inclusion.clone() }
        }));
        self.segments.extend(other.segments.iter().map(|segment| Segment {
            start: start + segment.start,
            inclusion: first + segment.inclusion,
            ..segment.clone()
        }));
        self.includes.extend(other.includes.iter().cloned().map(|(index, range, file)| (first + index, range, file)));
        self.text += &other.text;
        self.epilogue_start = self.text.len();
        first
    }

    pub(super) fn push(&mut self, text: &str, inclusion: usize, source: Range<usize>, copied: bool) {
        if !text.is_empty() {
            self.segments.push(Segment { start: self.text.len(), inclusion, source, copied, is_exported: true });
            self.text += text;
        }
    }

    fn copy_from(&mut self, other: &Self, range: Range<usize>) {
        let first = other.segments.partition_point(|segment| segment.start <= range.start).saturating_sub(1);
        for (segment, whole) in other.segments_from(first).take_while(|(_, whole)| whole.start < range.end) {
            let part = whole.start.max(range.start)..whole.end.min(range.end);
            let to_source = |offset| segment.source.start + offset - whole.start;
            let source =
                if segment.copied { to_source(part.start)..to_source(part.end) } else { segment.source.clone() };
            if !part.is_empty() {
                self.segments.push(Segment { start: self.text.len(), source, ..*segment });
                self.text += &other.text[part];
            }
        }
    }
}
