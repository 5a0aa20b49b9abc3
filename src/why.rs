//! `reglow why`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use reglow_daemon::name_of;
use reglow_graph::{Query, Vertex};
use reglow_protocol::FileName;
use serde_json::json;

use crate::args::{Paths, build_all};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// Relative to the current folder, or to the project
    file: PathBuf,
    #[command(flatten)]
    paths: Paths,
    /// Prints the answer as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let input = args.paths.input()?;
    let folder = input.folder().to_owned();
    let file = name_of(&folder, &if args.file.exists() { args.file } else { folder.join(args.file) });
    let vertices = build_all(input).graph().vertices();
    let is_file =
        |query: &Query| matches!(query, Query::File(it) if name_of(&folder, &folder.join(it.as_str())) == file);
    let readers = Vec::from_iter((0..vertices.len()).filter(|&index| vertices[index].reads.iter().any(is_file)));
    let assets = first_assets(&vertices, readers.clone());
    if args.json {
        print::line(json!({ "file": file, "used": !readers.is_empty(), "rebuilds": assets }));
    } else if readers.is_empty() {
        print::line(format_args!("nothing reads {file}"));
    } else if assets.is_empty() {
        print::line(format_args!("an edit of {file} changes the scene, and rebuilds no asset"));
    } else {
        print::line(format_args!("an edit of {file} can rebuild"));
        assets.iter().for_each(|asset| print::line(format_args!("  {asset}")));
    }
    Ok(ExitCode::SUCCESS)
}

/// The nearest asset on each way up from `start`. Beyond it only the scene changes, which ties everything together.
fn first_assets(vertices: &[Vertex], mut start: Vec<usize>) -> BTreeSet<&FileName> {
    let mut dependents = vec![Vec::new(); vertices.len()];
    for (index, vertex) in vertices.iter().enumerate() {
        vertex.needs.iter().for_each(|&other| dependents[other].push(index));
    }
    let mut assets = BTreeSet::new();
    while let Some(index) = start.pop() {
        match &vertices[index].asset {
            Some(asset) => _ = assets.insert(asset),
            None => start.append(&mut dependents[index]),
        }
    }
    assets
}
