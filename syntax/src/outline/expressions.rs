//! Finds the parts of expressions around a place: operands, calls and WESL paths.

use std::ops::Range;

use super::Outline;
use super::items::{Target, Use};
use crate::is_name;

/// Tokens, each as its bytes.
type Words<'a> = &'a [Range<usize>];

/// A call whose brackets hold some place.
pub struct Call {
    pub callee: Range<usize>,
    /// The index of the argument that the place is in.
    pub argument: usize,
}

impl Outline {
    /// The tokens within some bytes.
    pub fn words(&self, range: &Range<usize>) -> Words<'_> {
        let from = &self.words[self.words.partition_point(|word| word.start < range.start)..];
        &from[..from.partition_point(|word| word.end <= range.end)]
    }

    /// The name that holds an offset or ends there.
    pub fn name_at(&self, offset: usize) -> Option<Range<usize>> {
        let from = &self.words[self.words.partition_point(|word| word.end < offset)..];
        from.iter().take_while(|word| word.start <= offset).find(|word| is_name(self.text(word))).cloned()
    }

    /// The use of a name that starts at an offset.
    pub fn use_at(&self, start: usize) -> Option<&Use> {
        Some(&self.uses[self.uses.binary_search_by_key(&start, |it| it.name.start).ok()?])
    }

    /// Moves past the bracket that `words` start with, and gives what it holds.
    pub(crate) fn take_brackets<'w>(&self, words: &mut Words<'w>) -> Words<'w> {
        let (open, mut depth) = (self.text(&words[0]), 0);
        let close = match open {
            "(" => ")",
            "[" => "]",
            _ => ">",
        };
        let end = words.iter().map(|word| self.text(word)).position(|word| {
            depth += i32::from(word == open) - i32::from(word == close);
            depth == 0 || matches!(word, ";" | "{" | "}")
        });
        let (inside, rest) = words.split_at(end.unwrap_or(words.len()));
        *words = rest.get(1..).unwrap_or_default();
        inside.get(1..).unwrap_or_default()
    }

    pub(crate) fn split_arguments<'w>(&self, words: Words<'w>) -> Vec<Words<'w>> {
        let mut depth = 0;
        let is_comma = |word: &Range<usize>| {
            let word = self.text(word);
            depth += i32::from(matches!(word, "(" | "[")) - i32::from(matches!(word, ")" | "]"));
            depth == 0 && word == ","
        };
        words.split(is_comma).filter(|argument| !argument.is_empty()).collect()
    }

    /// The bytes of each argument in the brackets that follow an offset.
    pub fn arguments_after(&self, offset: usize) -> Vec<Range<usize>> {
        let mut words = self.words(&(offset..usize::MAX));
        if words.first().is_none_or(|open| self.text(open) != "(") {
            return Vec::new();
        }
        let arguments = self.split_arguments(self.take_brackets(&mut words));
        arguments.into_iter().map(|words| words[0].start..words[words.len() - 1].end).collect()
    }

    /// The `lamps[i].at` of `lamps[i].at.x`, for the offset of the `x`. Empty if no `.` precedes the offset.
    pub(crate) fn operand_before(&self, offset: usize) -> Words<'_> {
        let Some((_, words)) = self.words(&(0..offset)).split_last().filter(|(dot, _)| self.text(dot) == ".") else {
            return &[];
        };
        let (mut depth, mut after) = (0, ".");
        let length = words.iter().rev().map(|word| self.text(word)).take_while(|&word| {
            let belongs = match word {
                ";" | "{" | "}" => false,
                _ if depth > 0 => true,
                ")" | "]" => matches!(after, "." | "["),
                "." => is_name(after),
                "return" | "else" | "if" | "while" => false,
                _ => is_name(word) && matches!(after, "." | "[" | "("),
            };
            depth += i32::from(matches!(word, ")" | "]")) - i32::from(matches!(word, "(" | "["));
            after = word;
            belongs
        });
        &words[words.len() - length.count()..]
    }

    /// The innermost call that is open at an offset.
    pub fn call_at(&self, offset: usize) -> Option<Call> {
        let (words, mut depth, mut argument) = (self.words(&(0..offset)), 0, 0);
        for (index, word) in words.iter().enumerate().rev() {
            match self.text(word) {
                ";" | "{" | "}" => return None,
                ")" | "]" => depth += 1,
                "(" | "[" if depth > 0 => depth -= 1,
                "(" if let Some(callee) = words[..index].last().filter(|it| is_name(self.text(it))) => {
                    return Some(Call { callee: callee.clone(), argument });
                }
                "(" | "[" => argument = 0,
                "," if depth == 0 => argument += 1,
                _ => {}
            }
        }
        None
    }

    /// For a name that a WESL import or path gives its meaning: the segments from `package`, `super` or a package's
    /// name up to the item or module that it stands for.
    pub fn import_path(&self, name: &Range<usize>) -> Option<Vec<Range<usize>>> {
        if let Some(import) = self.imports.iter().find(|import| import.name == *name || import.path.contains(name)) {
            let length = import.path.iter().position(|segment| segment == name).map_or(import.path.len(), |at| at + 1);
            return Some(import.path[..length].into());
        }
        let (mut written, mut before) = (vec![name.clone()], self.words(&(0..name.start)));
        while let [rest @ .., segment, one, other] = before
            && [self.text(one), self.text(other)] == [":", ":"]
        {
            written.push(segment.clone());
            before = rest;
        }
        written.reverse();
        match self.imports.iter().find(|import| self.text(&import.name) == self.text(&written[0])) {
            Some(import) => Some([&import.path[..], &written[1..]].concat()),
            None => (written.len() > 1 || self.use_at(name.start)?.target == Target::PathSegment).then_some(written),
        }
    }

    /// A path's segments, joined by `::`.
    pub fn path_name(&self, path: &[Range<usize>]) -> String {
        Vec::from_iter(path.iter().map(|segment| self.text(segment))).join("::")
    }
}
