//! Checks the assertions of each draw, wherever its stages run.

use std::collections::BTreeMap;

use reglow_debug::Pin;
use reglow_protocol::{Diagnostic, Place, Program};

use super::probes::{Task, Unanswered};
use super::visit::{Drawn, Visit};
use super::workbench::{Sheet, Workbench, grid};

/// One error for each assertion that has failed, from the first time that it did.
#[derive(Default)]
pub(super) struct Failures {
    pub diagnostics: Vec<Diagnostic>,
}

impl Failures {
    pub fn check(&mut self, workbench: &mut Workbench, visit: Visit) {
        let mut by_stage = BTreeMap::<_, Vec<Drawn>>::new();
        for drawn in visit.draws() {
            for stage in (0..=drawn.last_stage()).filter(|&stage| drawn.stage(stage).source.has_assertions) {
                by_stage.entry((&drawn.prepared.kind.program, stage)).or_default().push(drawn);
            }
        }
        for ((_, stage), draws) in by_stage {
            let found = match failed(workbench, visit, &draws, stage) {
                Ok(found) => found,
                Err(Unanswered::Compiling) => continue,
                Err(Unanswered::Impossible(reason)) => {
                    let message = format!("the assertions of this stage are not checked: {reason}");
                    vec![Diagnostic::error(Place::file(&draws[0].stage(stage).file), message)]
                }
            };
            for failure in found {
                if self.diagnostics.iter().all(|known| known.place != failure.place) {
                    self.diagnostics.push(failure);
                }
            }
        }
    }
}

/// The draws are of one program.
fn failed(
    workbench: &mut Workbench,
    visit: Visit,
    draws: &[Drawn],
    stage: usize,
) -> Result<Vec<Diagnostic>, Unanswered> {
    let probes = draws.iter().map(|&drawn| Ok((drawn, workbench.probes.get(drawn, stage, Task::CheckAssertions)?)));
    // Every probe is asked for before the frame gives up on any.
    let probes = Vec::from_iter(probes).into_iter().collect::<Result<Vec<_>, Unanswered>>()?;
    let (first, probe) = &probes[0];
    let (pinned, [width, height]) = (grid(visit, *first, stage), if stage == 0 { [1, 1] } else { visit.pass.size });
    workbench.draw(visit, &probes, pinned, Sheet::Scratch([0, 0, width, height]))?;

    let (source, counters) = (&first.stage(stage).source, workbench.counters(probe.counted_lines.len())?);
    let failures = probe.counted_lines.iter().zip(counters).filter_map(|(&code_line, counter)| {
        let (at, place) = (position(*first, stage, pinned.noted(counter)?), source.place(source.line(code_line)?)?);
        let option = at.to_string();
        let hint = format!("`reglow debug --{option}` shows the values there");
        let message = format!("this assertion fails at {at} of the pass `{}`", visit.pass.label);
        Some(Diagnostic::error(place, message).with_hint(hint))
    });
    Ok(failures.collect())
}

/// The invocation at a position that a counter has noted.
pub(super) fn position(drawn: Drawn, stage: usize, at @ [x, y, _]: [u32; 3]) -> Pin {
    match drawn.program {
        Program::Compute { .. } => Pin::Invocation(at),
        Program::Render { .. } if stage == 0 => Pin::Vertex(x),
        Program::Render { .. } => Pin::Pixel([x, y]),
    }
}
