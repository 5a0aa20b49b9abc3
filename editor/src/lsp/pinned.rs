//! Shows the values of a window's pinned pixel beside the lines that computed them.

use std::sync::Arc;

use lsp_types as lsp;
use reglow_protocol::net::{Address, Pinned, PinnedFile, PinnedValue};

use super::daemons::PinNews;
use super::documents::Document;
use crate::identity::Identity;

/// A longer value is cut short in a hint, and can be read in hover.
const LONGEST_HINT: usize = 60;

struct Pin {
    daemon: Address,
    pinned: Arc<Pinned>,
    /// Those of its files, in order.
    identities: Vec<Identity>,
}

/// Each daemon's pinned values, the latest last.
#[derive(Default)]
pub struct Pins(Vec<Pin>);

impl Pins {
    /// Gives whether anything has changed.
    pub fn take(&mut self, PinNews { daemon, pinned }: PinNews) -> bool {
        let had_one = self.0.extract_if(.., |pin| pin.daemon == daemon).count() > 0;
        let Some((folder, pinned)) = pinned else { return had_one };
        let identities = pinned.files.iter().map(|file| Identity::of(&folder.join(file.name.as_str()))).collect();
        self.0.push(Pin { daemon, pinned, identities });
        true
    }

    fn of(&self, document: &Document) -> Option<(&Pinned, &PinnedFile)> {
        self.0.iter().rev().find_map(|pin| {
            let index = pin.identities.iter().position(|identity| *identity == document.identity)?;
            Some((&*pin.pinned, &pin.pinned.files[index]))
        })
    }

    pub fn hints(&self, document: &Document, range: lsp::Range) -> Vec<lsp::InlayHint> {
        let Some((pinned, file)) = self.of(document) else { return Vec::new() };
        let lines = LineMap::new(&file.text, &document.text);
        let values = file.values.iter().map(|value| (value.line, label(value), Some(history(&pinned.subject, value))));
        let fault = file.fault.iter().map(|(line, message)| (*line, format!("⚠ {message}"), None));
        let hint = |(line, label, tooltip): (u32, String, Option<String>)| {
            let line = lines.now(line).filter(|line| (range.start.line..=range.end.line).contains(line))?;
            Some(lsp::InlayHint {
                position: lsp::Position::new(line, lines.current[line as usize].encode_utf16().count() as u32),
                label: label.into(),
                tooltip: tooltip.map(|value| lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }.into()),
                padding_left: Some(true),
                padding_right: None,
                kind: None,
                text_edits: None,
                data: None,
            })
        };
        values.chain(fault).filter_map(hint).collect()
    }

    /// In Markdown, what the last of these lines that wrote `name` gave it. The lines count from 0.
    pub fn value_of(&self, document: &Document, name: &str, lines: &[u32]) -> Option<String> {
        let (pinned, file) = self.of(document)?;
        let map = LineMap::new(&file.text, &document.text);
        let is_named = |value: &&PinnedValue| value.name.split(['[', '.']).next() == Some(name);
        let placed = file.values.iter().filter(is_named).filter_map(|value| Some((map.now(value.line)?, value)));
        let placed = Vec::from_iter(placed.filter(|(line, _)| lines.contains(line)));
        let last = placed.iter().map(|&(line, _)| line).max()?;
        let values = placed.iter().filter(|(line, _)| *line == last);
        let subject = format!("{}, on line {}", pinned.subject, last + 1);
        Some(Vec::from_iter(values.map(|(_, value)| history(&subject, value))).join("\n\n"))
    }
}

fn label(PinnedValue { name, count, latest, .. }: &PinnedValue) -> String {
    let value = latest.last().map_or("", String::as_str);
    let (shown, rest) = value.split_at(value.floor_char_boundary(LONGEST_HINT));
    let times = if *count > 1 { format!(" ×{count}") } else { String::new() };
    format!("{name} = {shown}{}{times}", if rest.is_empty() { "" } else { "…" })
}

fn history(subject: &str, PinnedValue { name, count, latest, .. }: &PinnedValue) -> String {
    let which = match latest.len() {
        _ if *count == 1 => String::new(),
        all if all == *count as usize => format!(", all {count} times"),
        some => format!(", the last {some} of {count} times"),
    };
    format!("`{name}` at {subject}{which}:\n```\n{}\n```", latest.join("\n"))
}

/// Finds the lines of the text that ran in the editor's, which may be some keystrokes ahead or may not compile.
struct LineMap<'a> {
    ran: Vec<&'a str>,
    current: Vec<&'a str>,
    /// The number of lines at the start that are the same in both.
    same_start: usize,
    same_end: usize,
}

impl<'a> LineMap<'a> {
    fn new(ran: &'a str, current: &'a str) -> Self {
        let (ran, current) = (Vec::from_iter(ran.lines()), Vec::from_iter(current.lines()));
        let same_start = ran.iter().zip(&current).take_while(|(one, other)| one == other).count();
        let ends = ran[same_start..].iter().rev().zip(current[same_start..].iter().rev());
        let same_end = ends.take_while(|(one, other)| one == other).count();
        Self { ran, current, same_start, same_end }
    }

    /// The editor's line, from 0, for one that ran, from 1. A line that has been edited since has none.
    fn now(&self, line: u32) -> Option<u32> {
        let index = (line as usize).checked_sub(1).filter(|&index| index < self.ran.len())?;
        let from_end = self.ran.len() - index;
        let found = match index {
            _ if index < self.same_start => index,
            _ if from_end <= self.same_end => self.current.len() - from_end,
            // Between the first and the last edit, only a line that stands once in each can be told.
            _ => {
                let only = |lines: &[&str]| {
                    let mut same =
                        (self.same_start..lines.len() - self.same_end).filter(|&it| lines[it] == self.ran[index]);
                    same.next().filter(|_| same.next().is_none())
                };
                only(&self.ran).and(only(&self.current))?
            }
        };
        Some(found as u32)
    }
}
