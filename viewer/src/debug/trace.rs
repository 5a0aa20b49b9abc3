//! Records the invocation that a query names.

use std::collections::BTreeSet;
use std::sync::Arc;

use reglow_debug::{Pin, Query, Recording, Trace};
use reglow_ir::trace::{CANDIDATE_ROWS, FIRST_RECORD_ROW, Pinned, SPARE_ROWS, Summary};
use reglow_protocol::{Compare, Program};

use super::occlusion;
use super::probes::{Task, Unanswered};
use super::visit::{Drawn, Visit, quoted};
use super::workbench::{Sheet, Workbench};
use crate::plan::prepared::{Call, SQUARE};

/// This many rows are read back at first, which is all that most traces have.
const FIRST_READ_ROWS: u32 = 8192;

pub(super) fn trace(workbench: &mut Workbench, visit: Visit, query: &Query) -> Result<Trace, Unanswered> {
    let (label, all) = (&visit.pass.label, Vec::from_iter(visit.draws()));
    let is_wanted = |drawn: &Drawn| query.node.as_deref().is_none_or(|node| visit.node_name(*drawn) == Some(node));
    if !all.iter().any(is_wanted) {
        let nodes = BTreeSet::from_iter(all.iter().filter_map(|drawn| visit.node_name(*drawn)));
        return Err(match &query.node {
            Some(node) if !nodes.is_empty() => {
                format!("the pass `{label}` draws no node `{node}`, but {}", quoted(nodes))
            }
            Some(node) => format!("the pass `{label}` draws no node, and so not `{node}`"),
            None => format!("the pass `{label}` has nothing to run"),
        }
        .into());
    }

    let mut candidates = all.clone();
    match query.pin {
        Pin::Pixel(pixel @ [x, y]) => {
            let [width, height] = visit.pass.size;
            if x >= width || y >= height {
                return Err(
                    format!("{} is outside the {width}×{height} pixels of the pass `{label}`", query.pin).into()
                );
            }
            if all.len() > 1 {
                // The seen draw comes first. The others are tried only where the user has asked for their node.
                let passed = occlusion::passed(workbench, visit, &all, pixel)?;
                let with =
                    |wanted| all.iter().zip(&passed).rev().filter(move |(_, it)| **it == wanted).map(|(it, _)| *it);
                candidates = with(true).chain(with(false).filter(|_| query.node.is_some())).collect();
            }
            candidates.retain(is_wanted);
        }
        _ => {
            let mut kinds = BTreeSet::new();
            candidates.retain(|drawn| is_wanted(drawn) && kinds.insert(drawn.placed.draw.kind));
        }
    }
    for &drawn in &candidates {
        if let Some(recording) = record(workbench, visit, drawn, query.pin)? {
            return Ok(Trace::new(recording));
        }
    }
    Err(nothing_there(visit, query, &candidates).into())
}

/// `None` if the draw has no such invocation.
fn record(workbench: &mut Workbench, visit: Visit, drawn: Drawn, pin: Pin) -> Result<Option<Recording>, Unanswered> {
    let [width, height] = visit.pass.size;
    let (stage, position, area) = match pin {
        // The whole quad runs, so that its derivatives are those of the picture.
        Pin::Pixel([x, y]) => (1, [x, y, 0], [x & !1, y & !1, width.min((x | 1) + 1), height.min((y | 1) + 1)]),
        Pin::Vertex(index) => {
            let corners = if let Call::Draw { corners, .. } = drawn.prepared.call { corners } else { 1 };
            (0, [index.saturating_mul(corners), 0, 0], [0, 0, 1, 1])
        }
        Pin::Invocation(id) => (0, id, [0; 4]),
    };
    let probe = workbench.probes.get(drawn, stage, Task::Record)?;
    let mut identity = 0;
    loop {
        let row_limit = workbench.row_limit();
        let pinned = Pinned { position, identity, row_limit, ..Pinned::default() };
        workbench.draw(visit, &[(drawn, Arc::clone(&probe))], pinned, Sheet::Scratch(area))?;
        let mut rows = workbench.rows(0..FIRST_READ_ROWS)?;
        let Some(summary) = Summary::read(&rows) else { return Ok(None) };

        let candidates = &rows[CANDIDATE_ROWS.start as usize..CANDIDATE_ROWS.end as usize];
        if let Some([seen, _, 0, _]) = seen_fragment(candidates, drawn).filter(|_| identity == 0) {
            identity = seen;
            continue;
        }
        if summary.end_row > row_limit && workbench.make_room(summary.end_row) {
            continue;
        }
        let end = summary.end_row.min(row_limit + SPARE_ROWS);
        rows.extend(workbench.rows(FIRST_READ_ROWS..end)?);
        rows.truncate(end as usize);
        let source = &drawn.stage(stage).source;
        return Ok(Some(Recording {
            pin,
            pass: visit.pass.label.clone(),
            effect: visit.effect_label(drawn),
            files: source.files.clone(),
            lines: source.lines.clone(),
            layout: Arc::clone(&probe.layout),
            summary,
            rows: rows.split_off(FIRST_RECORD_ROW as usize),
            started_rows: row_limit - FIRST_RECORD_ROW,
        }));
    }
}

/// Of the fragments that one draw leaves at a pixel, the one that its depth test favours, or else the last.
fn seen_fragment(candidates: &[[u32; 4]], drawn: Drawn) -> Option<[u32; 4]> {
    let mut fragments = candidates.iter().copied().filter(|&[identity, ..]| identity != 0);
    let by_depth = |a: &[u32; 4], b: &[u32; 4]| f32::from_bits(a[1]).total_cmp(&f32::from_bits(b[1]));
    match drawn.prepared.state.pipeline.depth_test {
        Some(Compare::Less) => fragments.min_by(by_depth),
        Some(Compare::LessEqual) => fragments.rev().min_by(by_depth),
        Some(Compare::Greater) => fragments.rev().max_by(by_depth),
        Some(Compare::GreaterEqual) => fragments.max_by(by_depth),
        _ => fragments.next_back(),
    }
}

/// Says what there is in place of the invocation that was asked for.
fn nothing_there(visit: Visit, Query { pin, node, .. }: &Query, tried: &[Drawn]) -> String {
    let label = &visit.pass.label;
    let sizes = tried.iter().map(|drawn| match (&drawn.prepared.call, drawn.program) {
        (Call::Dispatch { workgroups, .. }, Program::Compute { workgroup, .. }) => {
            [0, 1, 2].map(|axis| workgroups[axis].saturating_mul(workgroup[axis]))
        }
        (Call::Draw { count, corners: 1, .. }, _) => [*count, 1, 1],
        (Call::Draw { count, .. }, _) => [count / SQUARE.len() as u32, 1, 1],
        _ => [0; 3],
    });
    let [x, y, z] = sizes.max().unwrap_or_default();
    match (pin, node) {
        (Pin::Pixel(_), Some(node)) => format!("the node `{node}` does not cover {pin} in the pass `{label}`"),
        (Pin::Pixel(_), None) => {
            let is_cleared = visit.pass.output.as_ref().is_some_and(|output| output.clear.is_some());
            let shown = if is_cleared { "the background" } else { "what was there before" };
            format!("nothing draws {pin} in the pass `{label}`, so it shows {shown}")
        }
        (Pin::Vertex(_), _) => format!("the pass `{label}` draws no {pin}; its largest draw runs {x} vertices"),
        (Pin::Invocation(_), _) => format!("the pass `{label}` has no {pin}; it runs {x}×{y}×{z} invocations"),
    }
}
