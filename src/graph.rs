//! `reglow graph`.

use std::process::ExitCode;

use reglow_graph::{Query, Vertex};
use reglow_protocol::FileName;
use serde_json::json;

use crate::args::{Paths, build_all};
use crate::print;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// A tree, from the scene down to the files
    #[default]
    Text,
    /// For Graphviz
    Dot,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    paths: Paths,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let vertices = build_all(args.paths.input()?).graph().vertices();
    print::line(match if args.json { Format::Json } else { args.format } {
        Format::Text => tree(&vertices),
        Format::Dot => dot(&vertices),
        Format::Json => as_json(&vertices),
    });
    Ok(ExitCode::SUCCESS)
}

/// The files that a step read or looked for.
fn files(vertex: &Vertex) -> impl Iterator<Item = &FileName> {
    vertex.reads.iter().filter(|query| matches!(query, Query::File(_))).map(Query::name)
}

fn tree(vertices: &[Vertex]) -> String {
    let (mut lines, mut stack, mut is_shown) = (Vec::new(), vec![(0, 0)], vec![false; vertices.len()]);
    while let Some((index, depth)) = stack.pop() {
        let (vertex, indent) = (&vertices[index], "  ".repeat(depth));
        if std::mem::replace(&mut is_shown[index], true) {
            lines.push(format!("{indent}{} (above)", vertex.label));
            continue;
        }
        lines.push(format!("{indent}{}", vertex.label));
        lines.extend(files(vertex).map(|file| format!("{indent}  reads {file}")));
        stack.extend(vertex.needs.iter().chain(&vertex.wants).rev().map(|&other| (other, depth + 1)));
    }
    lines.join("\n")
}

/// Arrows run the way that a change does. A dashed one carries none: its head only keeps its tail alive.
fn dot(vertices: &[Vertex]) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    let mut lines = vec!["digraph reglow {".into(), "  rankdir=LR;".into(), "  node [shape=note];".into()];
    for (index, vertex) in vertices.iter().enumerate() {
        lines.push(format!("  {index} [shape=ellipse, label={}];", quoted(&vertex.label)));
    }
    for (index, vertex) in vertices.iter().enumerate() {
        lines.extend(files(vertex).map(|file| format!("  {} -> {index};", quoted(file.as_str()))));
        lines.extend(vertex.needs.iter().map(|other| format!("  {other} -> {index};")));
        lines.extend(vertex.wants.iter().map(|other| format!("  {other} -> {index} [style=dashed];")));
    }
    lines.join("\n") + "\n}"
}

fn as_json(vertices: &[Vertex]) -> String {
    let step = |vertex: &Vertex| {
        let Vertex { label, asset, needs, wants, .. } = vertex;
        json!({ "label": label, "asset": asset, "files": Vec::from_iter(files(vertex)), "needs": needs, "wants": wants })
    };
    json!({ "steps": Vec::from_iter(vertices.iter().map(step)) }).to_string()
}
