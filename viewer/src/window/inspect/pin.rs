//! The pinned pixel: which invocation it stands for, and what of its trace is looked at.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use reglow_debug::{Annotation, LoopTurns, Pin, Query, Trace, Turns};
use reglow_protocol::{BufferSource, FileName, Origin, Pass, PassId, TextureSource, Work};

use super::look::Subject;
use crate::frame::player::Player;
use crate::plan::planned::{PassPlan, Plan};
use crate::plan::prepared::Call;

#[derive(Clone, Copy, PartialEq)]
pub enum Spot {
    /// A share of the width and height of what a pass draws, from the top left. It stays put when the size changes.
    Fraction(Vec2),
    Exact(Pin),
}

/// A trace by source line, for one choice of loop turns.
pub struct Reading {
    pub trace: Arc<Trace>,
    /// The user's choice, as far as this trace has so many turns.
    pub turns: Turns,
    pub annotations: Vec<Annotation>,
    pub loops: Vec<LoopTurns>,
}

pub struct PinnedPixel {
    pub spot: Spot,
    /// `None` is the last pass that draws to the window, or for an invocation the first that computes.
    pub pass: Option<PassId>,
    pub turns: Turns,
    /// The file, line and name of the value that is shown in full.
    pub selected: Option<(FileName, u32, String)>,
    /// The last reading, with the `turns` that it was made for.
    reading: Option<(Turns, Arc<Reading>)>,
}

impl PinnedPixel {
    pub fn new(spot: Spot, pass: Option<PassId>) -> Self {
        Self { spot, pass, turns: Turns::new(), selected: None, reading: None }
    }

    /// The pass that is traced.
    pub fn pass<'a>(&self, plan: &'a Plan) -> Option<(&'a Pass, &'a PassPlan)> {
        let passes = || plan.snapshot.scene.passes.iter().zip(&plan.passes);
        let computes = |pass: &Pass| matches!(pass.work, Work::Compute { .. });
        passes().find(|(pass, _)| Some(pass.id) == self.pass).or_else(|| match self.spot {
            Spot::Exact(Pin::Invocation(_)) => passes().find(|(pass, _)| computes(pass)),
            _ => passes().rfind(|(pass, _)| !computes(pass) && pass.targets.is_empty()),
        })
    }

    pub fn query(&self, plan: &Plan) -> Query {
        let pass = self.pass(plan);
        let pin = match (self.spot, pass) {
            (Spot::Exact(pin), _) => pin,
            (Spot::Fraction(at), Some((_, planned))) => pin_in(planned, at),
            (Spot::Fraction(at), None) => Pin::Pixel(pixel(at, plan.resources.screen.size())),
        };
        Query { pin, pass: pass.map(|(pass, _)| pass.label.clone()), node: None }
    }

    /// Where to mark it, as in [`Spot::Fraction`].
    pub fn fraction(&self, plan: &Plan) -> Option<Vec2> {
        match self.spot {
            Spot::Fraction(at) => Some(at),
            Spot::Exact(Pin::Pixel(at)) => {
                Some((UVec2::from(at).as_vec2() + 0.5) / UVec2::from(self.pass(plan)?.1.size).as_vec2())
            }
            Spot::Exact(_) => None,
        }
    }

    /// The player's latest trace by line. It is the same `Arc` until the trace or the choice of turns changes.
    pub fn reading(&mut self, player: &Player) -> Option<Arc<Reading>> {
        let trace = player.debugger.trace()?.as_ref().ok()?;
        if self.reading.as_ref().is_none_or(|(turns, old)| *turns != self.turns || !Arc::ptr_eq(&old.trace, trace)) {
            self.reading = Some((self.turns.clone(), Arc::new(Reading::new(trace, &self.turns))));
        }
        self.reading.as_ref().map(|(_, reading)| Arc::clone(reading))
    }
}

impl Reading {
    fn new(trace: &Arc<Trace>, chosen: &Turns) -> Self {
        let (mut turns, mut loops) = (Turns::new(), trace.loops(&Turns::new()));
        // The length of an inner loop can depend on the turn of the loop around it, so the choices are made in order.
        for (line, &turn) in chosen {
            if let Some(ran) = loops.iter().find(|ran| ran.line == *line) {
                turns.insert(*line, turn.min(ran.turns.saturating_sub(1)));
                loops = trace.loops(&turns);
            }
        }
        Self { trace: Arc::clone(trace), annotations: trace.annotations(&turns), loops, turns }
    }
}

fn pixel(at: Vec2, size: [u32; 2]) -> [u32; 2] {
    let size = UVec2::from(size);
    (at * size.as_vec2()).as_uvec2().min(size - 1).into()
}

/// In a compute pass, a spot stands for the invocation whose id is that texel of its storage texture.
fn pin_in(pass: &PassPlan, at: Vec2) -> Pin {
    let [x, y] = pixel(at, pass.size);
    let dispatch = pass.prepared.iter().flatten().find_map(|prepared| match prepared.call {
        Call::Dispatch { covered, .. } => Some((covered, prepared.program.stages().next()?.conventions.origin)),
        Call::Draw { .. } => None,
    });
    match dispatch {
        None => Pin::Pixel([x, y]),
        Some((None, _)) => Pin::Invocation([0; 3]),
        Some((Some(_), Origin::TopLeft)) => Pin::Invocation([x, y, 0]),
        Some((Some(_), Origin::BottomLeft)) => Pin::Invocation([x, pass.size[1] - 1 - y, 0]),
    }
}

/// The last pass that writes the target which is looked at.
pub fn writer_of(plan: &Plan, subject: &Subject) -> Option<PassId> {
    let (Subject::Target(name) | Subject::Depth(Some(name))) = subject else { return None };
    let writes = |pass: &&Pass| match &pass.work {
        Work::Compute { effect, .. } => effect
            .bindings
            .textures
            .values()
            .any(|it| matches!(&it.source, TextureSource::Target(target) if target == name)),
        _ => pass.targets.contains(name),
    };
    plan.snapshot.scene.passes.iter().rfind(writes).map(|pass| pass.id)
}

/// The first compute pass that uses a buffer.
pub fn user_of(plan: &Plan, buffer: &str) -> Option<PassId> {
    let uses = |pass: &&Pass| matches!(&pass.work, Work::Compute { effect, .. } if effect.bindings.buffers.values().any(|it| *it == BufferSource::Named(buffer.into())));
    plan.snapshot.scene.passes.iter().find(uses).map(|pass| pass.id)
}
