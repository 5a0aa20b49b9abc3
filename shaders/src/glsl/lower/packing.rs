//! The types of blocks and buffers with the offsets and strides that their source gives them.
//!
//! WGSL has no way to state a stride, so items and columns are widened to the `vec4` that std140 gives them room for.

use naga::proc::Alignment;
use naga::{Handle, ScalarKind, StructMember, Type, TypeInner};
use rspirv::spirv::Decoration;

use super::module::{Lowering, member};
use super::spirv::Id;
use super::ty::{Packing, Ty};

/// Where a scalar, vector or matrix lies in a block.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub is_item: bool,
    pub is_row_major: bool,
}

impl Packing {
    /// How a scalar, vector or matrix is stored.
    pub fn stored(self, ty: &Ty, position: Position) -> Ty {
        let is_padded = self == Self::Std140;
        match *ty {
            Ty::Matrix { columns, rows } => {
                let (columns, rows) = if position.is_row_major { (rows, columns) } else { (columns, rows) };
                Ty::Matrix { columns, rows: if is_padded && rows == 2 { 4 } else { rows } }
            }
            Ty::Vector(kind, size) => Ty::Vector(
                if kind == ScalarKind::Bool { ScalarKind::Uint } else { kind },
                if is_padded && position.is_item && size < 3 { 4 } else { size },
            ),
            // A sampler inside a struct is bound by itself, and leaves a gap here.
            _ => Ty::Vector(ScalarKind::Uint, if position.is_item { 4 } else { 1 }),
        }
    }
}

impl Lowering<'_> {
    /// The position of a part of an array or struct that is at `position`.
    pub fn enter(&self, ty: &Ty, index: u32, position: Position) -> Position {
        match ty {
            Ty::Struct(of) => {
                let is_row_major = self.spirv.decoration(of.id, Some(index), Decoration::RowMajor).is_some();
                Position { is_item: false, is_row_major }
            }
            _ => Position { is_item: true, ..position },
        }
    }

    /// Whether std430 would store any of its numbers with other strides, or in another order, than `packing` does.
    pub fn has_own_strides(&self, ty: &Ty, packing: Packing, position: Position) -> bool {
        let of_part = |index| self.has_own_strides(&ty.part(index), packing, self.enter(ty, index, position));
        match ty {
            Ty::Array(..) => of_part(0),
            Ty::Struct(_) => (0..ty.count()).any(of_part),
            Ty::Matrix { .. } if position.is_row_major => true,
            _ => packing.stored(ty, position) != Packing::Std430.stored(ty, position),
        }
    }

    pub fn packed_type(&self, ty: &Ty, packing: Packing, position: Position) -> Handle<Type> {
        let of_part = |index| self.packed_type(&ty.part(index), packing, self.enter(ty, index, position));
        match ty {
            Ty::Array(_, length) => self.array(of_part(0), *length),
            Ty::Struct(of) => {
                let members = of.members.iter().zip(0..).map(|((name, _), index)| member(name, of_part(index)));
                self.packed_struct(&of.name, members.collect(), packing, Some(of.id))
            }
            _ => self.naga_type(&packing.stored(ty, position)),
        }
    }

    /// The members of the struct `id` keep the offsets that glslang has given them.
    pub fn packed_struct(
        &self,
        name: &str,
        mut members: Vec<StructMember>,
        packing: Packing,
        id: Option<Id>,
    ) -> Handle<Type> {
        let least = if packing == Packing::Std140 { Alignment::SIXTEEN } else { Alignment::ONE };
        let (mut end, mut alignment) = (0, least);
        for (member, index) in members.iter_mut().zip(0..) {
            let layout = self.layout(member.ty);
            let is_struct = matches!(self.unit.borrow().module.types[member.ty].inner, TypeInner::Struct { .. });
            let natural = if is_struct { layout.alignment.max(least) } else { layout.alignment }.round_up(end);
            member.offset =
                id.and_then(|id| self.spirv.decoration(id, Some(index), Decoration::Offset)).unwrap_or(natural);
            end = end.max(member.offset + layout.size);
            alignment = alignment.max(layout.alignment);
        }
        self.insert_type(Some(name.into()), TypeInner::Struct { members, span: alignment.round_up(end) })
    }
}
