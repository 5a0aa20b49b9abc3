//! Moves through a trace.
//!
//! The debugger stops after a line has run, so that its results can be seen. A line may take several steps in a row, and
//! only the last of those is a place to stop.

use std::path::PathBuf;
use std::sync::Arc;

use reglow_debug::{Step, Trace};

pub struct Traced {
    pub trace: Arc<Trace>,
    /// The folder that the names of its files are relative to.
    pub folder: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
}

/// How far to go, unless a breakpoint comes first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    /// To the next line, in whichever function.
    Into,
    /// To the next line of this call, or of one that led to it.
    Over,
    /// To the next line of a call that led to this one.
    Out,
    ToTheEnd,
}

/// The places to stop beyond `from`, nearest first. Without `from`, the shader has not started.
pub fn stops(trace: &Trace, from: Option<usize>, direction: Direction) -> Box<dyn Iterator<Item = Step<'_>> + '_> {
    let place = |step: Step| (step.line(), step.call(), step.turns().next());
    let ends_line = move |step: &Step| trace.step(step.index + 1).is_none_or(|next| place(next) != place(*step));
    let step = |index| trace.step(index);
    match direction {
        Direction::Forwards => Box::new((from.map_or(0, |from| from + 1)..).map_while(step).filter(ends_line)),
        Direction::Backwards => Box::new((0..from.unwrap_or(0)).rev().map_while(step).filter(ends_line)),
    }
}

/// Tells whether a stride that starts at `from` ends at some place.
pub fn goal(from: Option<Step>, stride: Stride) -> impl Fn(Step) -> bool + use<> {
    let stack = from.map(Step::stack).unwrap_or_default();
    let calls = Vec::from_iter(stack.iter().skip(usize::from(stride == Stride::Out)).map(|frame| frame.call));
    move |step| match stride {
        Stride::Into => true,
        Stride::Over | Stride::Out => calls.contains(&step.call()),
        Stride::ToTheEnd => false,
    }
}
