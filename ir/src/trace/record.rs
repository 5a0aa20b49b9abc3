//! The probe that records every step of one invocation.
//!
//! Every invocation runs the same code, so that derivatives and barriers stay as they are. Only the pinned one is
//! given room to write in.

use naga::BinaryOperator::{Add, And, Equal, ExclusiveOr, InclusiveOr, Less, Multiply, NotEqual};
use naga::{AtomicFunction, BuiltIn, MathFunction, Module, Scalar, ScalarKind, ShaderStage, Statement, VectorSize};

use super::checks::Hazard;
use super::code::{Code, Global};
use super::entry::Wrapper;
use super::layout::{Check, Detail, Layout, Location, Site, SiteKind};
use super::memory::{CANDIDATE_ROWS, FIRST_RECORD_ROW, Memory, add_private};
use super::observe::{Observer, observe};
use super::writes::Write;
use crate::{ASSERTION, Id};

/// A run ends once it has this many words, so that it stays within [`SPARE_ROWS`](super::SPARE_ROWS).
const RUN_WORDS: usize = 64;

/// Takes a module from [`decode_annotated`](crate::decode_annotated).
pub fn record(mut module: Module) -> (Module, Layout) {
    let memory = Memory::add_to(&mut module);
    let [cursor, limit] = [(); 2].map(|()| add_private(&mut module, memory.types.word));
    let fault = add_private(&mut module, memory.types.row);
    let mut recorder = Recorder { memory, cursor, limit, fault, layout: Layout::default(), words: Vec::new() };
    let (functions, loops) = observe(&mut module, memory.types, &mut recorder);
    let module = recorder.wrap(Wrapper::new(module, memory.types));
    (module, Layout { functions, loops, ..recorder.layout })
}

struct Recorder {
    memory: Memory,
    /// The row of the next run.
    cursor: Global,
    /// The row at which recording stops, which is 0 for every invocation but the pinned one.
    limit: Global,
    /// As in [`Summary::fault`](super::Summary::fault), with the index of the check plus one.
    fault: Global,
    layout: Layout,
    /// Those of the sites since the last run.
    words: Vec<Id>,
}

impl Recorder {
    fn first_pending_site(&self) -> u32 {
        self.layout.runs.last().map_or(0, |run| run.end)
    }

    fn summarise(&self, code: &Code, is_discarded: bool, output: Option<Id>) {
        code.when(code.differs(code.get(self.limit), 0), || {
            let flags = [is_discarded, output.is_some()].map(|flag| code.uint(flag.into()));
            let rows = [code.row(&[code.get(self.cursor), flags[0], flags[1]]), code.get(self.fault)];
            let output = output.map(|colour| code.bits((colour, Scalar::F32)));
            for (row, index) in rows.into_iter().chain(output).zip(0..) {
                self.memory.store_row(code, code.uint(index), row);
            }
        });
    }

    fn wrap(&self, mut wrapper: Wrapper) -> Module {
        let memory = self.memory;
        if wrapper.stage == ShaderStage::Compute {
            skip_other_workgroups(&mut wrapper, memory);
        }
        let position = wrapper.position();
        let candidate = add_private(&mut wrapper.module, memory.types.word);
        let code = &wrapper.code;
        // Fragments with the same inputs take the same steps, so a hash of those tells them apart well enough.
        let mix = |hash, number| {
            code.binary(code.binary(hash, ExclusiveOr, code.bits(number)), Multiply, code.uint(0x9e37_79b1))
        };
        let identity =
            code.binary(wrapper.input_numbers().into_iter().fold(code.uint(0), mix), InclusiveOr, code.uint(1));
        let same = position.into_iter().zip(memory.position(code)).map(|(own, pinned)| code.binary(own, Equal, pinned));
        let is_pinned = same.reduce(|all, next| code.binary(all, And, next)).expect("a position has three parts");
        let count = |counter| code.atomic(memory.counter(code, code.uint(counter)), AtomicFunction::Add, code.uint(1));
        code.set(self.cursor, code.uint(FIRST_RECORD_ROW));
        code.when(is_pinned, || {
            let row = code.binary(count(0), Add, code.uint(CANDIDATE_ROWS.start));
            code.set(candidate, code.math(MathFunction::Min, &[row, code.uint(CANDIDATE_ROWS.end - 1)]));
            let wanted = memory.identity(code);
            code.when(code.binary(code.equals(wanted, 0), InclusiveOr, code.binary(wanted, Equal, identity)), || {
                code.when(code.equals(count(1), 0), || code.set(self.limit, memory.row_limit(code)));
            });
        });

        wrapper.call();
        self.summarise(&wrapper.code, false, wrapper.first_colour());
        if wrapper.stage == ShaderStage::Fragment {
            let (depth, code) = (wrapper.depth(), &wrapper.code);
            code.when(is_pinned, || {
                let row = code.row(&[identity, code.bits((depth, Scalar::F32)), code.get(self.limit)]);
                memory.store_row(code, code.get(candidate), row);
            });
        }
        wrapper.finish(None)
    }
}

/// Workgroups run in no fixed order, so the pinned one may as well be the first.
fn skip_other_workgroups(wrapper: &mut Wrapper, memory: Memory) {
    let own = wrapper.builtin(BuiltIn::WorkGroupId, Some(VectorSize::Tri), Scalar::U32);
    let (code, size) = (&wrapper.code, wrapper.module.entry_points[0].workgroup_size);
    for ((pinned, size), axis) in memory.position(code).into_iter().zip(size).zip(0..) {
        let pinned = code.binary(pinned, naga::BinaryOperator::Divide, code.uint(size));
        code.when(code.binary(code.part(own, axis), NotEqual, pinned), || code.push(Statement::Return { value: None }));
    }
}

impl Observer for Recorder {
    const WANTS_HAZARDS: bool = true;

    fn write(&mut self, code: &Code, location: Location, Write { name, role, shape, indices, numbers }: Write) {
        if name == ASSERTION {
            return;
        }
        self.layout.sites.push(Site { location, kind: SiteKind::Write { name, role, shape } });
        self.words.extend(indices.into_iter().chain(numbers).map(|number| code.bits(number)));
        if self.words.len() >= RUN_WORDS {
            self.end_run(code);
        }
    }

    fn call(&mut self, _: &Code, location: Location, function: u32) {
        self.layout.sites.push(Site { location, kind: SiteKind::Call(function) });
    }

    fn turn(&mut self, _: &Code, location: Location) {
        self.layout.sites.push(Site { location, kind: SiteKind::Turn });
    }

    /// The first fault is kept in a variable, so that it is found even past the end of the buffer.
    fn hazard(&mut self, code: &Code, location: Location, Hazard { occurred, message, detail }: Hazard) {
        let pending = &self.layout.sites[self.first_pending_site() as usize..];
        let steps_before = pending.iter().filter(|site| matches!(site.kind, SiteKind::Write { .. })).count() as u32;
        let kind = match detail {
            None => Detail::None,
            Some((_, Scalar { kind: ScalarKind::Float, .. })) => Detail::Float,
            Some(_) => Detail::Int,
        };
        self.layout.checks.push(Check { location, message, detail: kind, steps_before });

        let part = |index| code.part(code.pointer(self.fault), index);
        let is_first = code.binary(occurred, And, code.equals(code.load(part(0)), 0));
        let words = [code.uint(self.layout.checks.len() as u32), code.get(self.cursor)];
        for (word, index) in words.into_iter().chain(detail.map(|number| code.bits(number))).zip(0..) {
            let value = code.select(is_first, word, code.load(part(index)));
            code.push(Statement::Store { pointer: part(index), value });
        }
    }

    fn end_run(&mut self, code: &Code) {
        let sites = self.first_pending_site()..self.layout.sites.len() as u32;
        if sites.is_empty() {
            return;
        }
        let words = Vec::from_iter([code.uint(self.layout.runs.len() as u32)].into_iter().chain(self.words.drain(..)));
        self.layout.runs.push(sites);
        let cursor = code.get(self.cursor);
        let row = |offset: usize| code.binary(cursor, Add, code.uint(offset as u32));
        code.when(code.binary(cursor, Less, code.get(self.limit)), || {
            for (offset, words) in words.chunks(4).enumerate() {
                self.memory.store_row(code, row(offset), code.row(words));
            }
        });
        code.set(self.cursor, row(words.len().div_ceil(4)));
    }

    fn discard(&mut self, code: &Code) {
        self.summarise(code, true, None);
    }
}
