//! The steps of one invocation, and the calls and variables at each.

use std::collections::BTreeSet;
use std::fmt;

use reglow_ir::trace::{Role, Shape, Site, SiteKind};
use reglow_protocol::{Place, SourceFile, SourceLine};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::decode::{Decoded, RawStep, Scope, ScopeKind, decode};
use crate::{Recording, Value};

/// The first operation that made a NaN or an infinity, or whose result is undefined.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub line: SourceLine,
    pub function: String,
    pub message: String,
    /// The index of the first step after it, if the trace has that step.
    pub step: Option<usize>,
}

/// A call that is under way at some step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame<'a> {
    pub function: &'a str,
    /// That of the step, or of the call that leads to it.
    pub line: SourceLine,
    /// The same at every step of this call, and for no other call.
    pub call: u32,
}

pub struct Trace {
    pub recording: Recording,
    pub(crate) decoded: Decoded,
}

/// A write to one of the user's variables, a parameter as its function starts, or a `return`.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    trace: &'a Trace,
    pub index: usize,
}

impl Trace {
    pub fn new(recording: Recording) -> Self {
        Self { decoded: decode(&recording), recording }
    }

    pub fn step(&self, index: usize) -> Option<Step<'_>> {
        (index < self.decoded.steps.len()).then_some(Step { trace: self, index })
    }

    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Step<'_>> + ExactSizeIterator {
        (0..self.decoded.steps.len()).map(|index| Step { trace: self, index })
    }

    /// It is found even past the end of a trace that was cut.
    pub fn first_fault(&self) -> Option<&Fault> {
        self.decoded.first_fault.as_ref()
    }

    /// Whether the invocation took more steps than there are here.
    pub fn is_truncated(&self) -> bool {
        self.decoded.is_truncated
    }

    pub fn is_discarded(&self) -> bool {
        self.recording.summary.is_discarded
    }

    /// A fragment's first colour output, before any clamping or blending.
    pub fn output(&self) -> Option<Value> {
        let colour = self.recording.summary.output?;
        Some(Value::List(colour.map(|bits| Value::Float(f32::from_bits(bits))).into()))
    }

    /// The files that [`SourceLine::file`] counts.
    pub fn files(&self) -> &[SourceFile] {
        &self.recording.files
    }

    pub fn file(&self, line: SourceLine) -> &SourceFile {
        &self.recording.files[line.file as usize]
    }

    pub fn place(&self, line: SourceLine) -> Place {
        self.file(line).place(line.number)
    }

    /// The lines that take a step when they run, whether or not they did.
    pub fn lines_with_steps(&self) -> BTreeSet<SourceLine> {
        let writes = self.recording.layout.sites.iter().filter(|site| matches!(site.kind, SiteKind::Write { .. }));
        writes.map(|site| self.line(site.location.code_line)).collect()
    }

    pub(crate) fn line(&self, code_line: u32) -> SourceLine {
        self.recording.lines[code_line as usize].expect("only code that the user wrote is recorded")
    }

    /// A scope and those around it, innermost first, with their indices.
    pub(crate) fn scopes(&self, innermost: u32) -> impl Iterator<Item = (u32, &Scope)> {
        let scopes = &self.decoded.scopes;
        std::iter::successors(Some(innermost), |&it| scopes[it as usize].parent).map(|it| (it, &scopes[it as usize]))
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Trace({}, {} steps)", self.recording.pin, self.decoded.steps.len())
    }
}

impl<'a> Step<'a> {
    pub(crate) fn raw(self) -> RawStep {
        self.trace.decoded.steps[self.index]
    }

    fn site(self) -> &'a Site {
        &self.trace.recording.layout.sites[self.raw().site as usize]
    }

    /// Its name with `{}` for each index, its role and its shape.
    pub(crate) fn write(self) -> (&'a str, Role, &'a Shape) {
        let SiteKind::Write { name, role, shape } = &self.site().kind else { unreachable!("every step is a write") };
        (name, *role, shape)
    }

    fn words(self) -> impl Iterator<Item = u32> + 'a {
        self.trace.recording.rows.as_flattened().iter().skip(self.raw().word as usize).copied()
    }

    pub fn line(self) -> SourceLine {
        self.trace.line(self.site().location.code_line)
    }

    pub fn function(self) -> &'a str {
        &self.trace.recording.layout.functions[self.site().location.function as usize]
    }

    /// `return`, or a variable's name. For a buffer, an image or a large array it names the part: `cells[3].mass`.
    pub fn name(self) -> String {
        let mut pieces = self.write().0.split("{}");
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.zip(self.words()).fold(first, |name, (piece, index)| format!("{name}{}{piece}", index.cast_signed()))
    }

    pub fn role(self) -> Role {
        self.write().1
    }

    /// The whole new value of what [`Self::name`] names.
    pub fn value(self) -> Value {
        let (name, _, shape) = self.write();
        Value::read(shape, &mut self.words().skip(name.matches("{}").count()))
    }

    /// As in [`Frame::call`].
    pub fn call(self) -> u32 {
        self.trace.decoded.scopes[self.raw().scope as usize].call
    }

    /// How many calls are under way, which is at least 1.
    pub fn depth(self) -> usize {
        self.trace.scopes(self.raw().scope).filter(|(index, scope)| scope.call == *index).count()
    }

    /// The calls that are under way, innermost first.
    pub fn stack(self) -> Vec<Frame<'a>> {
        let (trace, mut line) = (self.trace, self.line());
        let frames = trace.scopes(self.raw().scope).filter_map(|(call, scope)| {
            let ScopeKind::Call { function, from, .. } = scope.kind else { return None };
            let frame = Frame { function: &trace.recording.layout.functions[function as usize], line, call };
            line = from.map_or(line, |from| trace.line(from));
            Some(frame)
        });
        frames.collect()
    }

    /// For each loop that it is in, innermost first and through calls too: the loop's line, and its turn from 0.
    pub fn turns(self) -> impl Iterator<Item = (SourceLine, u32)> + 'a {
        let trace = self.trace;
        trace.scopes(self.raw().scope).filter_map(|(_, scope)| match scope.kind {
            ScopeKind::Turn { execution, index } => {
                Some((trace.line(trace.decoded.executions[execution as usize].code_line), index))
            }
            ScopeKind::Call { .. } => None,
        })
    }

    /// The last write so far, this step included, to each parameter and local variable of a call on its stack. They come
    /// in the order of their first writes. A variable that only earlier loop turns wrote is out of scope.
    pub fn variables(self, call: u32) -> Vec<Self> {
        let Some(Scope { kind: ScopeKind::Call { first_step, .. }, .. }) = self.trace.decoded.scopes.get(call as usize)
        else {
            return Vec::new();
        };
        let open: FxHashSet<_> = self.trace.scopes(self.raw().scope).map(|(index, _)| index).collect();
        let own = self.since(*first_step as usize).filter(|step| step.call() == call && step.role() != Role::Global);
        last_writes(own, |step| open.contains(&step.raw().scope))
    }

    /// The same for global variables, and for the parts of buffers and images that have been written.
    pub fn globals(self) -> Vec<Self> {
        last_writes(self.since(0).filter(|step| step.role() == Role::Global), |_| true)
    }

    fn since(self, first: usize) -> impl Iterator<Item = Self> {
        (first..=self.index).map(move |index| Self { index, ..self })
    }
}

/// The last step for each name, among the names that some step brings into scope.
fn last_writes<'a>(steps: impl Iterator<Item = Step<'a>>, declares: impl Fn(Step<'a>) -> bool) -> Vec<Step<'a>> {
    let (mut last, mut places) = (Vec::new(), FxHashMap::default());
    for step in steps {
        let name = step.name();
        if let Some(&place) = places.get(&name) {
            last[place] = step;
        } else if declares(step) {
            places.insert(name, last.len());
            last.push(step);
        }
    }
    last
}
