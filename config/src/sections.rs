//! Parsing only those `[[node]]` tables of a project that an edit has touched.
//!
//! The text is cut at the lines that look like headers. That is a guess, since such a line may lie inside a string or a
//! list, but the piece before a wrong cut is never valid TOML. So if every piece is valid, the pieces mean what the
//! whole does. If anything is wrong, the file is parsed whole, and that gives the error.

use std::ops::Range;
use std::sync::Arc;

use reglow_protocol::{Diagnostic, File};
use rustc_hash::FxHashMap;

use crate::{Document, Node, Project, Read, SectionId, Shared, Span, Spanned, Text, Value};

impl Document<Project> {
    /// As [`Document::parse`]. A node whose text is as it was in `previous` keeps its [`Shared`] value.
    pub fn parse_after(file: &File, previous: Option<&Self>) -> Result<Self, Diagnostic> {
        parse_in_sections(Text::of(file)?, previous).map_or_else(|| Self::parse(file), Ok)
    }
}

fn parse_in_sections(mut text: Text, previous: Option<&Document<Project>>) -> Option<Document<Project>> {
    let Pieces { nodes: ranges, others } = cut(&text.content);
    if ranges.is_empty() {
        return None;
    }
    let old = previous.iter().flat_map(|Document { text, value }| {
        value.node.iter().filter_map(|node| Some((&text.content[text.sections.get(&node.span.section)?.clone()], node)))
    });
    let old = Vec::from_iter(old);
    let mut last_id = old.iter().map(|(_, node)| node.span.section.0).max().unwrap_or(0);
    let new = Vec::from_iter(ranges.iter().map(|range| &text.content[range.clone()]));
    let parse = |(known, &piece): (Option<&Shared<Node>>, &&str)| {
        known.cloned().or_else(|| {
            last_id += 1;
            parse_node(piece, SectionId(last_id))
        })
    };
    let node: Vec<_> = unchanged(&old, &new).into_iter().zip(&new).map(parse).collect::<Option<_>>()?;
    let root = parse_others(&text.content, &others).filter(|root| root.get("node").is_none())?;
    text.sections = node.iter().map(|node| node.span.section).zip(ranges).collect();
    let value = Project::read_with_nodes(&root, node).ok()?;
    Some(Document { text: Arc::new(text), value })
}

/// For each new piece, the old node with the same text. Of several with one text, each is given out once.
fn unchanged<'a>(old: &[(&str, &'a Shared<Node>)], new: &[&str]) -> Vec<Option<&'a Shared<Node>>> {
    let is_same = |((old, _), new): &(&(&str, _), &&str)| old == *new;
    let head = old.iter().zip(new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let mut between = FxHashMap::<&str, Vec<_>>::default();
    old[head..old.len() - tail].iter().rev().for_each(|&(text, node)| between.entry(text).or_default().push(node));
    let between = new[head..new.len() - tail].iter().map(|text| between.get_mut(*text)?.pop());
    let kept = |&(_, node): &(&str, &'a Shared<Node>)| Some(node);
    old[..head].iter().map(kept).chain(between).chain(old[old.len() - tail..].iter().map(kept)).collect()
}

fn parse_node(piece: &str, section: SectionId) -> Option<Shared<Node>> {
    let root = Spanned::parse(piece, &|range| Span { section, ..range.into() }).ok()?;
    let Value::Table(table) = &root.value else { return None };
    let [(_, Spanned { value: Value::List(nodes), .. })] = &table.0[..] else { return None };
    let [node] = &nodes[..] else { return None };
    Shared::read(node).ok()
}

/// Parses what lies between the nodes as one text, with spans that count from the start of the file.
fn parse_others(content: &str, ranges: &[Range<usize>]) -> Option<Spanned<Value>> {
    let (mut joined, mut starts) = (String::new(), Vec::new());
    for range in ranges {
        if ranges.len() > 1 {
            Spanned::parse(&content[range.clone()], &Span::from).ok()?;
        }
        starts.push(joined.len());
        joined += &content[range.clone()];
    }
    let locate = |range: Range<usize>| {
        let piece = starts.partition_point(|&start| start <= range.start) - 1;
        let shift = ranges[piece].start - starts[piece];
        Span::from(range.start + shift..range.end + shift)
    };
    Spanned::parse(&joined, &locate).ok()
}

struct Pieces {
    /// Each `[[node]]` with its subtables, and without the blank lines after it.
    nodes: Vec<Range<usize>>,
    /// The first starts the file, even if that leaves it empty.
    others: Vec<Range<usize>>,
}

fn cut(content: &str) -> Pieces {
    let mut starts = vec![(0, false)];
    for at in std::iter::once(0).chain(memchr::memchr_iter(b'\n', content.as_bytes()).map(|newline| newline + 1)) {
        let is_in_node = starts[starts.len() - 1].1;
        let header =
            content[at..].trim_start_matches([' ', '\t']).strip_prefix('[').map(|rest| rest.trim_start_matches('['));
        match header.filter(|name| name.starts_with(|c: char| c.is_ascii_lowercase())) {
            Some(name) if name.starts_with("node]]") => starts.push((at, true)),
            Some(name) if is_in_node && !name.starts_with("node.") => starts.push((at, false)),
            _ => {}
        }
    }
    let mut pieces = Pieces { nodes: Vec::new(), others: Vec::new() };
    let ends = starts.iter().skip(1).map(|&(start, _)| start).chain([content.len()]);
    for (&(start, is_node), end) in starts.iter().zip(ends) {
        match is_node {
            true => {
                pieces.nodes.push(start..start + content[start..end].trim_end_matches([' ', '\t', '\r', '\n']).len())
            }
            false => pieces.others.push(start..end),
        }
    }
    pieces
}
