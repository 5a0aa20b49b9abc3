//! Moves through a trace.
//!
//! The debugger stops after a line has run, so that its results can be seen. A line may take several steps in a row, and
//! only the last of those is a place to stop.

use std::path::PathBuf;
use std::sync::Arc;

use reglow_debug::{SourceLine, Step, Trace};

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

/// Steps with the same place are those of one run of one line.
fn place(step: Step) -> (SourceLine, u32, Option<(SourceLine, u32)>) {
    (step.line(), step.call(), step.turns().next())
}

/// The index of the first step in the functions that a step's line has called, if it has called any.
pub fn first_step_in_calls(trace: &Trace, step: Step) -> Option<usize> {
    let is_called =
        |other: &Step| other.stack().iter().skip(1).any(|it| (it.call, it.line) == (step.call(), step.line()));
    let before = (0..step.index).rev().map_while(|index| trace.step(index));
    let of_line = before.take_while(|other| place(*other) == place(step) || is_called(other));
    of_line.filter(|other| other.call() != step.call()).map(|other| other.index).last()
}

/// The places to stop beyond `from`, nearest first. Without `from`, the shader has not started.
pub fn stops(trace: &Trace, from: Option<usize>, direction: Direction) -> Box<dyn Iterator<Item = Step<'_>> + '_> {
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
