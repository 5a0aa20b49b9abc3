//! From a recording's rows to steps, each inside its calls and loop turns.
//!
//! Only the starts of calls and turns are recorded. Their ends follow from where the next site lies, since shaders have
//! no recursion.

use reglow_ir::trace::{Detail, FIRST_RECORD_ROW, Layout, Location, SiteKind};

use crate::{Fault, MAX_STEPS, Recording, Value};

/// A call or a loop's turn. Each lies inside another, up to an outermost call.
pub(crate) struct Scope {
    pub parent: Option<u32>,
    /// The call that it is, or is a turn in.
    pub call: u32,
    pub kind: ScopeKind,
}

#[derive(Clone, Copy)]
pub(crate) enum ScopeKind {
    /// `from` is the code line of the call, and `first_step` the index of the first step after it.
    Call { function: u32, from: Option<u32>, first_step: u32 },
    /// A turn starts with the increment and the condition that lead up to it. Those that end the loop get an `index`
    /// one past its last turn.
    Turn { execution: u32, index: u32 },
}

/// One time that a loop ran, from its start to its end.
pub(crate) struct LoopExecution {
    pub code_line: u32,
    pub turns: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct RawStep {
    pub site: u32,
    pub scope: u32,
    /// The index of its first word among those of the rows.
    pub word: u32,
}

#[derive(Default)]
pub(crate) struct Decoded {
    pub steps: Vec<RawStep>,
    pub scopes: Vec<Scope>,
    pub executions: Vec<LoopExecution>,
    pub first_fault: Option<Fault>,
    pub is_truncated: bool,
}

/// A scope that has not ended.
struct Open {
    scope: u32,
    /// For a turn: the index of its loop in the layout, and whether its body has begun.
    turn: Option<(u32, bool)>,
}

struct Decoder<'a> {
    layout: &'a Layout,
    decoded: Decoded,
    open: Vec<Open>,
}

pub(crate) fn decode(recording: &Recording) -> Decoded {
    let Recording { layout, rows, summary, started_rows, .. } = recording;
    let mut decoder = Decoder { layout, decoded: Decoded::default(), open: Vec::new() };
    let end = summary.end_row.saturating_sub(FIRST_RECORD_ROW);
    let fault_row = summary.fault.map(|[_, row, _]| row.saturating_sub(FIRST_RECORD_ROW));
    let (mut row, mut steps_before_fault) = (0, None);
    while row < end.min(*started_rows) && decoder.decoded.steps.len() < MAX_STEPS {
        let Some(run) = rows.get(row as usize).and_then(|&[run, ..]| layout.runs.get(run as usize)) else { break };
        steps_before_fault = steps_before_fault.or((fault_row == Some(row)).then_some(decoder.decoded.steps.len()));
        let mut word = 4 * row + 1;
        for site in run.clone() {
            decoder.site(site, word);
            word += layout.sites[site as usize].words();
        }
        row = word.div_ceil(4);
    }

    let mut decoded = decoder.decoded;
    decoded.is_truncated = row < end || decoded.steps.len() > MAX_STEPS;
    decoded.steps.truncate(MAX_STEPS);
    decoded.first_fault = summary.fault.and_then(|[check, _, detail]| {
        let check = layout.checks.get(check as usize)?;
        let detail = match check.detail {
            Detail::Float => Value::Float(f32::from_bits(detail)),
            Detail::Int | Detail::None => Value::Int(detail.cast_signed().into()),
        };
        Some(Fault {
            line: (*recording.lines.get(check.location.code_line as usize)?)?,
            function: layout.functions[check.location.function as usize].clone(),
            message: check.message.replace("{}", &detail.to_string()),
            step: steps_before_fault
                .map(|steps| steps + check.steps_before as usize)
                .filter(|&it| it < decoded.steps.len()),
        })
    });
    decoded
}

impl Decoder<'_> {
    fn site(&mut self, index: u32, word: u32) {
        let site = &self.layout.sites[index as usize];
        self.enter(site.location, site.kind == SiteKind::Turn);
        let scope = self.open.last().map_or(0, |open| open.scope);
        match site.kind {
            SiteKind::Write { .. } => self.decoded.steps.push(RawStep { site: index, scope, word }),
            SiteKind::Call(function) => self.open_call(function, Some(site.location.code_line)),
            SiteKind::Turn => {}
        }
    }

    fn open_call(&mut self, function: u32, from: Option<u32>) {
        self.push(ScopeKind::Call { function, from, first_step: self.decoded.steps.len() as u32 }, None);
    }

    fn push(&mut self, kind: ScopeKind, turn: Option<(u32, bool)>) {
        let scopes = &mut self.decoded.scopes;
        let (scope, parent) = (scopes.len() as u32, self.open.last().map(|open| open.scope));
        let call = parent.filter(|_| turn.is_some()).map_or(scope, |parent| scopes[parent as usize].call);
        scopes.push(Scope { parent, call, kind });
        self.open.push(Open { scope, turn });
    }

    fn kind(&self, open: &Open) -> ScopeKind {
        self.decoded.scopes[open.scope as usize].kind
    }

    /// Ends the scopes that a location is outside of, and starts the turn that it begins.
    fn enter(&mut self, at: Location, starts_body: bool) {
        let is_its_call =
            |open: &Open| matches!(self.kind(open), ScopeKind::Call { function, .. } if function == at.function);
        let call = self.open.iter().rposition(is_its_call).unwrap_or_else(|| {
            // Code that Reglow added has called this function.
            self.open.clear();
            self.open_call(at.function, None);
            0
        });
        let around = |index: u32| {
            let mut loops = std::iter::successors(at.in_loop, |&inner| self.layout.loops[inner as usize].in_loop);
            loops.any(|around| around == index)
        };
        let inside = self.open[call + 1..].iter().take_while(|open| open.turn.is_some_and(|(index, _)| around(index)));
        self.open.truncate(call + 1 + inside.count());

        let Some(own) = at.in_loop.filter(|_| at.in_header || starts_body) else { return };
        let current = self.open.last().and_then(|open| Some((self.kind(open), open.turn?)));
        let execution = match current {
            Some((ScopeKind::Turn { execution, index }, (of, has_begun))) if of == own => {
                if has_begun {
                    self.open.pop();
                    self.push(ScopeKind::Turn { execution, index: index + 1 }, Some((own, false)));
                }
                execution
            }
            _ => {
                let execution = self.decoded.executions.len() as u32;
                self.decoded
                    .executions
                    .push(LoopExecution { code_line: self.layout.loops[own as usize].code_line, turns: 0 });
                self.push(ScopeKind::Turn { execution, index: 0 }, Some((own, false)));
                execution
            }
        };
        if let Some(open) = self.open.last_mut().filter(|_| starts_body) {
            open.turn = Some((own, true));
            self.decoded.executions[execution as usize].turns += 1;
        }
    }
}
