//! `reglow debug`.

mod inspection;
mod json;
mod listing;

use std::process::ExitCode;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use reglow_debug::{Pin, Query, Trace, Turns};

pub use self::inspection::Inspection;
use crate::playback::{Playback, Progress};
use crate::print::{self, Format, Printer};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub playback: Playback,
    #[command(flatten)]
    subject: Subject,
    /// The pass, by its label, target or shader [default: the last that draws, or the first that computes]
    #[arg(long, value_name = "NAME")]
    pass: Option<String>,
    /// Follows this node, even where another hides it
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Shows the values of turn N, from 0, of the loop on a line
    #[arg(long, value_name = "[FILE:]LINE=N", conflicts_with = "json")]
    turn: Vec<ChosenTurn>,
    /// Prints every step, as one JSON object
    #[arg(long)]
    json: bool,
    /// How errors and warnings look
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    message_format: Format,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Subject {
    /// The pixel to follow, from the top left
    #[arg(long, value_name = "X,Y", value_parser = pixel)]
    pixel: Option<Pin>,
    /// The index of the vertex to follow
    #[arg(long, value_name = "N")]
    vertex: Option<u32>,
    /// The global id of the compute invocation to follow
    #[arg(long, value_name = "X,Y,Z", value_parser = invocation)]
    invocation: Option<Pin>,
}

fn numbers(text: &str) -> Option<Vec<u32>> {
    text.split(',').map(|number| number.trim().parse().ok()).collect()
}

fn pixel(text: &str) -> Result<Pin, &'static str> {
    numbers(text).and_then(|it| it.try_into().ok()).map(Pin::Pixel).ok_or("expected two whole numbers, such as 10,20")
}

fn invocation(text: &str) -> Result<Pin, &'static str> {
    let id = numbers(text).filter(|id| id.len() <= 3).ok_or("expected up to three whole numbers, such as 5,0,0")?;
    Ok(Pin::Invocation(std::array::from_fn(|axis| id.get(axis).copied().unwrap_or(0))))
}

#[derive(Clone)]
struct ChosenTurn {
    file: Option<String>,
    line: u32,
    turn: u32,
}

impl FromStr for ChosenTurn {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (place, turn) = text.rsplit_once('=')?;
            let (file, line) = place.rsplit_once(':').map_or((None, place), |(file, line)| (Some(file.into()), line));
            Some(Self { file, line: line.parse().ok()?, turn: turn.parse().ok()? })
        };
        parse().ok_or("expected a loop's line and a turn, such as 12=0 or lib.glsl:12=0")
    }
}

impl Args {
    /// There is no trace after an error in the scene, which has then been printed.
    pub fn trace(&self, printer: &Printer) -> anyhow::Result<Option<Arc<Trace>>> {
        let Subject { pixel, vertex, invocation } = self.subject;
        let pin = pixel.or(vertex.map(Pin::Vertex)).or(invocation).expect("one of the three is required");
        let Some(mut player) = self.playback.load(printer)? else { return Ok(None) };
        let query = Query { pin, pass: self.pass.clone(), node: self.node.clone() };
        let timeline = self.playback.timeline(None);
        let progress = Progress::new(timeline.frames.into());
        for frame in 0..timeline.frames {
            player.set_frame(&timeline, frame);
            player.debugger.query = (frame + 1 == timeline.frames).then(|| query.clone());
            inspection::draw_to_the_end(frame, &mut player, printer)?;
            progress.step();
        }
        drop(progress);
        let trace =
            player.debugger.trace().cloned().context("the scene draws nothing")?.map_err(|reason| anyhow!(reason))?;
        printer.diagnostics(player.debugger.failed_assertions());
        Ok(Some(trace))
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Some(trace) = args.trace(&Printer::new(false, args.message_format))? else { return Ok(ExitCode::FAILURE) };
    print::line(if args.json { json::object(&trace) } else { listing::listing(&trace, &turns(&trace, &args.turn)?) });
    Ok(ExitCode::SUCCESS)
}

/// Finds the loop of each choice, among those that ran in the turns chosen before it.
fn turns(trace: &Trace, choices: &[ChosenTurn]) -> anyhow::Result<Turns> {
    let mut turns = Turns::new();
    for ChosenTurn { file, line, turn } in choices {
        let (loops, name) = (trace.loops(&turns), |line| trace.file(line).name.as_str());
        let found =
            loops.iter().find(|it| it.line.number == *line && file.as_ref().is_none_or(|file| name(it.line) == file));
        let found = found.with_context(|| {
            let known = Vec::from_iter(loops.iter().map(|it| format!("{}:{}", name(it.line), it.line.number)));
            let known = if known.is_empty() { "none did".into() } else { format!("those on {} did", known.join(", ")) };
            format!("no loop on line {line} ran; {known}")
        })?;
        let taken = print::count(found.turns as usize, "turn");
        anyhow::ensure!(*turn < found.turns, "the loop on line {line} took {taken}, which are counted from 0");
        turns.insert(found.line, *turn);
    }
    Ok(turns)
}
