//! Points of more than one pixel, which WebGPU lacks.
//!
//! Where a stage that sets `gl_PointSize` draws points, the viewer sends each vertex four times, and the entry point
//! moves each copy to its corner of a square. Any other draw has one copy, which stays where it is.

use naga::BinaryOperator::{Add, Divide, Greater, Modulo, Multiply, Subtract};
use naga::ScalarKind::{Float, Uint};
use naga::{Binding, BuiltIn, MathFunction};
use reglow_protocol::POINT_CORNERS;

use super::ty::Ty;
use super::writer::{Expr, Writer};

#[derive(Clone, Copy)]
pub struct Corner {
    /// The index that the user's code sees.
    pub vertex: Expr,
    /// From the point's centre, rightwards and upwards, in the point's widths.
    offset: [Expr; 2],
}

impl Corner {
    pub fn new(writer: &Writer) -> Self {
        let count = Ty::Vector(Uint, 1);
        let binding = Some(Binding::BuiltIn(BuiltIn::VertexIndex));
        let index = writer.argument("gl_VertexID", writer.lowering.naga_type(&count), binding);
        let corners = writer.supplied_uniform(POINT_CORNERS, count);
        let (corner, is_square) =
            (writer.binary(index, Modulo, corners), writer.binary(corners, Greater, writer.uint(1)));
        let offset = [Modulo, Divide].map(|operator| {
            let side = writer.convert(writer.binary(corner, operator, writer.uint(2)), Float);
            writer.select(is_square, writer.binary(side, Subtract, writer.float(0.5)), writer.float(0.0))
        });
        Self { vertex: writer.binary(index, Divide, corners), offset }
    }

    /// Moves a position in clip space from the centre of a point of `size` pixels to this corner.
    pub fn place(self, writer: &Writer, position: &mut [Expr], size: Expr) {
        let (size, target) = (writer.math(MathFunction::Max, &[size, writer.float(1.0)]), writer.target_size());
        let width = writer.binary(writer.binary(size, Multiply, writer.float(2.0)), Multiply, position[3]);
        for (axis, offset) in self.offset.into_iter().enumerate() {
            let shift = writer.binary(writer.binary(offset, Multiply, width), Divide, writer.part(target, axis as u32));
            position[axis] = writer.binary(position[axis], Add, shift);
        }
    }

    /// `gl_PointCoord` less a half, which counts downwards.
    pub fn point_offset(self, writer: &Writer) -> Expr {
        writer.compose(&Ty::Vector(Float, 2), [self.offset[0], writer.negate(self.offset[1])])
    }
}
