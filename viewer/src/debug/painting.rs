//! Draws a pass with a variable, its loop turns or its first faults in place of its colours.

use std::collections::BTreeSet;

use reglow_debug::{Paint, Pin};
use reglow_ir::trace::{Brush, Pinned, line_colour};
use reglow_protocol::{FileName, Origin, Place, Stage};
use rustc_hash::FxHashMap;

use super::assertions::position;
use super::probes::{Task, Unanswered};
use super::visit::{Drawn, Visit, choose_run, passes_named, quoted, run_of};
use super::workbench::{Sheet, Workbench, grid};
use crate::frame::record::Run;
use crate::plan::planned::Plan;

/// What there is to say about a painted frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Painting {
    /// The label of the pass.
    pub pass: String,
    /// The legend of [`Paint::FirstFault`].
    pub faulty_lines: Vec<FaultyLine>,
}

/// A line on which some invocations have their first fault.
#[derive(Clone, Debug, PartialEq)]
pub struct FaultyLine {
    pub place: Place,
    pub colour: [f32; 3],
    /// The first of those invocations.
    pub example: Pin,
}

/// The code lines that a stage has from one line of a file. The file may be named from a folder above or below.
fn code_lines(stage: &Stage, file: &FileName, number: u32) -> BTreeSet<u32> {
    let ends_in = |long: &FileName, short: &FileName| long.as_str().ends_with(&format!("/{short}"));
    let files = &stage.source.files;
    let index = files.iter().position(|it| it.name == *file);
    let index = index.or_else(|| files.iter().position(|it| ends_in(&it.name, file) || ends_in(file, &it.name)));
    let lines = stage.source.lines.iter().zip(0..);
    let is_it = |line: &reglow_protocol::SourceLine| Some(line.file as usize) == index && line.number == number;
    lines.filter(|(line, _)| line.as_ref().is_some_and(is_it)).map(|(_, code_line)| code_line).collect()
}

/// The index of the run to paint.
pub(super) fn choose(plan: &Plan, runs: &[Run], paint: &Paint, pass: Option<&str>) -> Result<usize, String> {
    let Paint::Variable { file, line, .. } = paint else {
        return choose_run(plan, runs, pass, false)
            .or_else(|reason| choose_run(plan, runs, pass, true).or(Err(reason)));
    };
    let passes = passes_named(plan, pass)?;
    let stages = |pass: usize| {
        runs.iter().filter(move |run| run.pass == pass).take(1).flat_map(|run| Visit::new(plan, run).stages())
    };
    if let Some(&pass) =
        passes.iter().rfind(|&&pass| stages(pass).any(|stage| !code_lines(stage, file, *line).is_empty()))
    {
        return run_of(plan, runs, pass);
    }
    let files = passes.iter().flat_map(|&pass| stages(pass)).flat_map(|stage| &stage.source.files);
    let files = BTreeSet::from_iter(files.map(|file| &file.name).filter(|name| !name.as_str().starts_with('<')));
    Err(
        match files
            .iter()
            .any(|known| known.as_str().ends_with(file.as_str()) || file.as_str().ends_with(known.as_str()))
        {
            true => format!("line {line} of `{file}` has no code that this frame runs"),
            false => format!("this frame runs no code from `{file}`, but from {}", quoted(files)),
        },
    )
}

pub(super) fn paint(workbench: &mut Workbench, visit: Visit, paint: &Paint) -> Result<Painting, Unanswered> {
    let (mut probes, mut draws, mut is_compiling) = (FxHashMap::default(), Vec::new(), false);
    for drawn in visit.draws() {
        // Every probe is asked for before the frame gives up on any.
        let probe = match probes.entry((drawn.placed.draw.kind, drawn.placed.mirrored)) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(new) => {
                let (stage, brush) = brush(drawn, paint);
                new.insert(match workbench.probes.get(drawn, stage, Task::Paint(brush)) {
                    Err(Unanswered::Compiling) => None,
                    probe => Some(probe?),
                })
            }
        };
        is_compiling |= probe.is_none();
        draws.extend(probe.clone().map(|probe| (drawn, probe)));
    }
    let Some(&(first, _)) = draws.first().filter(|_| !is_compiling) else {
        let empty = || format!("the pass `{}` has nothing to run", visit.pass.label).into();
        return Err(if is_compiling { Unanswered::Compiling } else { empty() });
    };

    let is_bottom_up = first.stage(0).conventions.origin == Origin::BottomLeft;
    let flipped_height = if is_bottom_up { visit.pass.size[1] } else { 0 };
    let pinned = Pinned { flipped_height, ..grid(visit, first, first.last_stage()) };
    let mut faulty_lines = Vec::new();
    if *paint == Paint::FirstFault {
        // Each program numbers its own counters, so in a pass of several they are drawn apart for the legend.
        let programs = BTreeSet::from_iter(draws.iter().map(|(drawn, _)| &drawn.prepared.kind.program));
        for program in &programs {
            let own =
                Vec::from_iter(draws.iter().filter(|(drawn, _)| drawn.prepared.kind.program == **program).cloned());
            workbench.draw(visit, &own, pinned, Sheet::Painting)?;
            let (drawn, probe) = &own[0];
            let (stage, counters) = (drawn.last_stage(), workbench.counters(probe.counted_lines.len())?);
            for (&code_line, counter) in probe.counted_lines.iter().zip(counters) {
                let source = &drawn.stage(stage).source;
                let found = pinned.noted(counter).and_then(|at| Some((source.place(source.line(code_line)?)?, at)));
                if let Some((place, at)) =
                    found.filter(|(place, _)| faulty_lines.iter().all(|it: &FaultyLine| it.place != *place))
                {
                    faulty_lines.push(FaultyLine {
                        place,
                        colour: line_colour(code_line),
                        example: position(*drawn, stage, at),
                    });
                }
            }
        }
        if programs.len() == 1 {
            return Ok(Painting { pass: visit.pass.label.clone(), faulty_lines });
        }
    }
    workbench.draw(visit, &draws, pinned, Sheet::Painting)?;
    Ok(Painting { pass: visit.pass.label.clone(), faulty_lines })
}

/// The stage of a draw that paints, and with what.
fn brush(drawn: Drawn, paint: &Paint) -> (usize, Brush) {
    let last = drawn.last_stage();
    match paint {
        Paint::LoopTurns => (last, Brush::LoopTurns),
        Paint::FirstFault => (last, Brush::FirstFault),
        Paint::Variable { file, line, name } => {
            let stages = (0..=last).rev().map(|stage| (stage, code_lines(drawn.stage(stage), file, *line)));
            let mut stages = stages.filter(|(_, code_lines)| !code_lines.is_empty());
            let variable = |(stage, code_lines)| (stage, Brush::Variable { code_lines, name: name.clone() });
            stages.next().map_or((last, Brush::Nothing), variable)
        }
    }
}
