//! Drafts: modules that compute the same as the original, and that a driver compiles sooner.
//!
//! Drivers inline every call and unroll what loops they can, so their time follows the size of the code after that. A
//! draft keeps loops rolled, and has callers share one copy of their callee. Both make a frame slower, so each change is
//! made only where the time saved on the compile outweighs the time added to the first frame.

mod rolling;
mod sharing;
mod survey;

use naga::Module;
use naga::compact::{KeepUnused, compact};

use self::survey::Survey;
use crate::edit::edit_function;
use crate::flow::repair;

/// A module with fewer operations than this compiles in about the time that any does.
const MIN_SIZE: f64 = 200.0;

/// Turns a canonical module into its draft, which has no source positions. Returns false, and leaves the module as it was,
/// if there is nothing to gain.
///
/// `runs_per_compile` says how many times the device can run one more operation for each pixel of a frame, in the time
/// that its driver takes to compile one.
pub fn draft(module: &mut Module, runs_per_compile: f64) -> bool {
    let draft = draft_of(module.clone(), module, runs_per_compile);
    draft.map(|draft| *module = draft).is_some()
}

/// `original` has the same loops as `copy`, and shows their bounds where `copy` reads them from a buffer.
pub(crate) fn draft_of(mut copy: Module, original: &Module, runs_per_compile: f64) -> Option<Module> {
    let mut survey = Survey::of(&mut copy, original, runs_per_compile);
    if survey.profiles(&copy, &[]).last().is_none_or(|entry| entry.size < MIN_SIZE) {
        return None;
    }
    let mut changed = rolling::keep_loops_rolled(&mut copy, &mut survey);
    changed.extend(sharing::share_calls(&mut copy, &mut survey));
    for &index in &changed {
        edit_function(&mut copy, index, repair);
    }
    (!changed.is_empty()).then(|| {
        compact(&mut copy, KeepUnused::No);
        copy
    })
}
