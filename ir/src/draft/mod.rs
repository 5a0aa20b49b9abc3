//! Drafts: modules that compute the same as the original, and that a driver compiles sooner.
//!
//! Drivers inline every call and unroll what loops they can, so their time follows the size of the code after that. A
//! draft keeps loops rolled, and has callers share one copy of their callee. Both make a frame slower, so each change is
//! made only where the time saved on the compile outweighs the time added to the first frame.
//!
//! `variables` and `invariants` tidy the code up. `survey` then measures it for `rolling` and `sharing`, which make those
//! changes, and `shaping` and `rows` finish the loops that are left.

mod invariants;
mod rolling;
mod rows;
mod shaping;
mod sharing;
mod survey;
mod variables;

use naga::Module;

pub use self::rows::break_long_row;
use self::survey::Survey;
use crate::budget::charge_turns;
use crate::canonical;
use crate::edit::{add_opaque_false, edit_function};
use crate::flow::repair;

/// A module with fewer operations than this compiles in about the time that any does.
const MIN_SIZE: f64 = 200.0;

/// What a draft is fitted to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Device {
    /// How many times the device can run one more operation for each pixel of a frame, in the time that its driver takes
    /// to compile one.
    pub runs_per_compile: f64,
    /// As in the module's [`Budget`](crate::Budget).
    pub turns: Option<f64>,
}

/// Turns a canonical module into its draft, which has no source positions. Returns false, and leaves the module as it was,
/// if there is nothing to gain.
pub fn draft(module: &mut Module, device: Device) -> bool {
    let draft = draft_of(module.clone(), None, device);
    draft.map(|draft| *module = draft).is_some()
}

/// `original` has the same loops as `copy`, and shows their bounds where `copy` reads them from a buffer.
pub(crate) fn draft_of(mut copy: Module, mut original: Option<Module>, device: Device) -> Option<Module> {
    [&mut copy].into_iter().chain(&mut original).for_each(variables::bypass_variables);
    let has_hoisted = invariants::hoist_invariants(&mut copy);
    let mut survey = Survey::of(&mut copy, original.as_ref(), device.runs_per_compile);
    if survey.profiles(&copy, &[]).last().is_none_or(|entry| entry.size < MIN_SIZE) {
        return None;
    }
    let never = add_opaque_false(&mut copy);
    let mut changed = rolling::keep_loops_rolled(&mut copy, &mut survey, never);
    changed.extend(sharing::share_calls(&mut copy, &mut survey));
    changed.extend(shaping::test_at_the_end(&mut copy, &survey));
    changed.extend(rows::break_row(&mut copy, &survey, never));
    if let Some(turns) = device.turns {
        charge_turns(&mut copy, turns, |statement, span| survey.notes(statement, span).is_some_and(|it| it.is_added));
    }
    for &index in &changed {
        edit_function(&mut copy, index, repair);
    }
    (has_hoisted || !changed.is_empty()).then(|| {
        let (mut draft, _) = canonical(&copy, &copy.entry_points[0]);
        draft.entry_points[0].name = copy.entry_points.swap_remove(0).name;
        draft
    })
}
