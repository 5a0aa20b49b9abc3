//! How long the loops of a stage may run on this device.

use std::hash::BuildHasher;

use naga::ResourceBinding;
use reglow_ir::Budget;
use reglow_protocol::{ProgramId, Scene};

/// In millions of operations. A GPU takes a few tenths of a second over that many in one invocation.
const DEFAULT_LOOP_BUDGET: u32 = 100;

/// Lavapipe silently ends an invocation's loops after 65,535 turns, of which it counts some that the invocation skips.
const LAVAPIPE_TURNS: f64 = 60_000.0;

/// The scene's budget, in millions of operations.
pub fn loop_budget(scene: &Scene) -> u32 {
    scene.loop_budget.unwrap_or(DEFAULT_LOOP_BUDGET)
}

/// What names a stage of a program in a report of a loop that ran out of budget.
pub fn loop_tag(program: &ProgramId, stage: usize) -> u16 {
    rustc_hash::FxBuildHasher.hash_one((program, stage)) as u16
}

/// `millions` is the scene's [`loop_budget`], and `tag` the stage's [`loop_tag`].
pub fn stage_budget(ends_loops_early: bool, millions: u32, tag: u16, report: Option<ResourceBinding>) -> Budget {
    let raised = (f64::from(millions) / f64::from(DEFAULT_LOOP_BUDGET)).max(1.0);
    let turns = ends_loops_early.then_some(LAVAPIPE_TURNS * raised);
    Budget { operations: f64::from(millions) * 1e6, turns, report, tag }
}
