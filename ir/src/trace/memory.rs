//! The bind group that a probe adds, as both the shader and its host see it.
//!
//! ```wgsl
//! @binding(0) var<uniform> pin: array<vec4u, 2>;                // `Pinned`
//! @binding(1) var<storage, read_write> report: Report;          // starts as zeros
//! @binding(2) var picture: texture_storage_2d<rgba16float, write>;   // only where a compute stage paints
//! struct Report { counters: array<atomic<u32>, COUNTERS>, rows: array<vec4u> }
//! ```

use std::num::NonZeroU32;
use std::ops::Range;

use naga::BinaryOperator::{Add, Multiply};
use naga::{
    AddressSpace, ArraySize, AtomicFunction, Expression, GlobalVariable, Handle, MemoryDecorations, Module,
    ResourceBinding, Scalar, ShaderStage, Span, Statement, StorageAccess, StructMember, Type, TypeInner, UnaryOperator,
};
use serde::{Deserialize, Serialize};

use super::code::{Code, Global, Types, add_type};
use crate::Id;

pub const PIN_BINDING: u32 = 0;
pub const REPORT_BINDING: u32 = 1;
pub const PICTURE_BINDING: u32 = 2;

pub const COUNTERS: u32 = 1024;
pub const ROW_BYTES: u64 = 16;

/// Each fragment at the pinned pixel that is not discarded fills one of these rows, in the order of their starts: its
/// identity, the bits of its depth, and whether it was the one recorded. The rows before them hold the [`Summary`].
pub const CANDIDATE_ROWS: Range<u32> = 4..260;
pub const FIRST_RECORD_ROW: u32 = CANDIDATE_ROWS.end;
/// A run that starts before [`Pinned::row_limit`] is recorded whole, so the buffer needs this many rows after it.
pub const SPARE_ROWS: u32 = 64;

/// The group that follows those of a stage's program.
pub fn probe_group(stage: ShaderStage) -> u32 {
    if stage == ShaderStage::Compute { 1 } else { 2 }
}

/// What the host tells a probe. Changing it compiles nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pinned {
    /// A pixel and 0, a vertex, its instance and 0, or a global invocation.
    pub position: [u32; 3],
    /// Of several fragments at the pixel, the one with this identity is recorded. With 0, the first to start is.
    pub identity: u32,
    /// No run that would start at or after this row is recorded.
    pub row_limit: u32,
    /// The width and height by which positions are numbered, row by row. With zeros, only X counts.
    pub grid: [u32; 2],
    /// The height of the picture that a compute stage paints bottom row first, or else 0.
    pub flipped_height: u32,
}

impl Pinned {
    pub fn words(self) -> [u32; 8] {
        let ([x, y, z], [width, height]) = (self.position, self.grid);
        [x, y, z, self.identity, self.row_limit, width, height, self.flipped_height]
    }

    /// The first position that a counter has noted, if it has noted any.
    pub fn noted(self, counter: u32) -> Option<[u32; 3]> {
        let (number, [width, height]) = (!counter, self.grid);
        let (x, row) = number.checked_div(width).map_or((number, 0), |row| (number % width, row));
        let (y, z) = row.checked_div(height).map_or((row, 0), |z| (row % height, z));
        (counter != 0).then_some([x, y, z])
    }
}

/// How a recorded invocation ended.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Summary {
    /// The row after its last run, had all been recorded.
    pub end_row: u32,
    /// Of its first fault: the index of the check, the row of the run that it lies in or before, and its detail.
    pub fault: Option<[u32; 3]>,
    pub is_discarded: bool,
    /// The bits of its first colour output.
    pub output: Option<[u32; 4]>,
}

impl Summary {
    /// `None` if no invocation was recorded.
    pub fn read(rows: &[[u32; 4]]) -> Option<Self> {
        let &[[end_row, is_discarded, has_output, _], [check, row, detail, _], output] = rows.first_chunk()?;
        (end_row != 0).then(|| Self {
            end_row,
            fault: check.checked_sub(1).map(|check| [check, row, detail]),
            is_discarded: is_discarded != 0,
            output: (has_output != 0).then_some(output),
        })
    }
}

/// The shader's side of the group.
#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub types: Types,
    pin: Global,
    report: Global,
    /// The number of this invocation's position.
    pub number: Global,
}

impl Memory {
    pub fn add_to(module: &mut Module) -> Self {
        let types = Types::add_to(module);
        let atomic = add_type(module, TypeInner::Atomic(Scalar::U32));
        let mut array = |base, length, stride| {
            let size = NonZeroU32::new(length).map_or(ArraySize::Dynamic, ArraySize::Constant);
            add_type(module, TypeInner::Array { base, size, stride })
        };
        let (pin, counters, rows) = (array(types.row, 2, 16), array(atomic, COUNTERS, 4), array(types.row, 0, 16));
        let members = [(counters, 0), (rows, 4 * COUNTERS)];
        let members = members.map(|(ty, offset)| StructMember { name: None, ty, binding: None, offset }).into();
        let report = add_type(module, TypeInner::Struct { members, span: 4 * COUNTERS + 16 });
        let storage = AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE };
        Self {
            types,
            pin: add_bound(module, AddressSpace::Uniform, PIN_BINDING, pin),
            report: add_bound(module, storage, REPORT_BINDING, report),
            number: add_private(module, types.word),
        }
    }

    /// One of [`Pinned::words`].
    fn pinned(self, code: &Code, word: u32) -> Id {
        code.part(code.load(code.part(code.pointer(self.pin), word / 4)), word % 4)
    }

    pub fn position(self, code: &Code) -> [Id; 3] {
        [0, 1, 2].map(|word| self.pinned(code, word))
    }

    pub fn identity(self, code: &Code) -> Id {
        self.pinned(code, 3)
    }

    pub fn row_limit(self, code: &Code) -> Id {
        self.pinned(code, 4)
    }

    pub fn flipped_height(self, code: &Code) -> Id {
        self.pinned(code, 7)
    }

    pub fn counter(self, code: &Code, index: Id) -> Id {
        code.add(Expression::Access { base: code.part(code.pointer(self.report), 0), index })
    }

    pub fn store_row(self, code: &Code, index: Id, value: Id) {
        let pointer = code.add(Expression::Access { base: code.part(code.pointer(self.report), 1), index });
        code.push(Statement::Store { pointer, value });
    }

    /// Numbers this invocation's position, for [`Self::note`].
    pub fn set_number(self, code: &Code, [x, y, z]: [Id; 3]) {
        let row = code.binary(y, Add, code.binary(z, Multiply, self.pinned(code, 6)));
        code.set(self.number, code.binary(x, Add, code.binary(row, Multiply, self.pinned(code, 5))));
    }

    /// Has a counter keep the first of the positions that get here, for [`Pinned::noted`].
    pub fn note(self, code: &Code, counter: Id) {
        let inverted = code.add(Expression::Unary { op: UnaryOperator::BitwiseNot, expr: code.get(self.number) });
        code.atomic(self.counter(code, counter), AtomicFunction::Max, inverted);
    }
}

fn add_global(module: &mut Module, space: AddressSpace, binding: Option<ResourceBinding>, ty: Handle<Type>) -> Global {
    let memory_decorations = MemoryDecorations::empty();
    let global = GlobalVariable { name: None, space, binding, ty, init: None, memory_decorations };
    module.global_variables.append(global, Span::UNDEFINED)
}

/// A variable of each invocation's own, which starts as zero.
pub(super) fn add_private(module: &mut Module, ty: Handle<Type>) -> Global {
    add_global(module, AddressSpace::Private, None, ty)
}

pub(super) fn add_bound(module: &mut Module, space: AddressSpace, binding: u32, ty: Handle<Type>) -> Global {
    let group = probe_group(module.entry_points[0].stage);
    add_global(module, space, Some(ResourceBinding { group, binding }), ty)
}
