//! Writing numbers into a uniform block.

use glam::{DVec4, Mat4};
use reglow_protocol::{Scalar, Uniform};

pub enum Value<'a> {
    Numbers(&'a [f64]),
    Vector(DVec4),
    Matrix(Mat4),
    Matrices(&'a [Mat4]),
    Floats(&'a [f32]),
}

/// Where some of a uniform's numbers go.
#[derive(Clone, Copy)]
pub struct Field {
    scalar: Scalar,
    rows: u32,
    columns: u32,
    offset: usize,
    column_stride: u32,
    item_stride: u32,
    start: u32,
    count: u32,
}

impl Field {
    /// `count` of the uniform's numbers from `start`, in the block that begins at the offset `block`.
    pub fn new(uniform: &Uniform, block: usize, start: u32, count: u32) -> Self {
        Self {
            scalar: uniform.scalar,
            rows: uniform.rows.into(),
            columns: uniform.columns.into(),
            offset: block + uniform.offset as usize,
            column_stride: uniform.column_stride,
            item_stride: uniform.item_stride,
            start,
            count: count.min(uniform.count().saturating_sub(start)),
        }
    }

    pub fn write(&self, bytes: &mut [u8], value: &Value) {
        if let (Value::Matrix(matrix), Scalar::Float, 4, 16, 0, 16) =
            (value, self.scalar, self.rows, self.column_stride, self.start, self.count)
        {
            return bytes[self.offset..][..64].copy_from_slice(bytemuck::bytes_of(matrix));
        }
        let per_item = self.rows * self.columns;
        for (index, at) in (self.start..self.start + self.count).enumerate() {
            let (item, column, row) = (at / per_item, at % per_item / self.rows, at % self.rows);
            let of = |matrix: &Mat4| f64::from(matrix.col(column as usize)[row as usize]);
            let number = match value {
                Value::Numbers(numbers) => numbers.get(index).copied().unwrap_or(0.0),
                Value::Floats(floats) => floats.get(index).copied().unwrap_or(0.0).into(),
                Value::Vector(vector) => vector.to_array().get(index).copied().unwrap_or(0.0),
                Value::Matrix(matrix) => of(matrix),
                Value::Matrices(matrices) => of(matrices.get(index / per_item as usize).unwrap_or(&Mat4::IDENTITY)),
            };
            let word = match self.scalar {
                Scalar::Float => (number as f32).to_le_bytes(),
                Scalar::Int => (number as i32).to_le_bytes(),
                Scalar::Uint => (number as u32).to_le_bytes(),
                Scalar::Bool => u32::from(number != 0.0).to_le_bytes(),
            };
            let offset = self.offset + (item * self.item_stride + column * self.column_stride + row * 4) as usize;
            bytes[offset..][..4].copy_from_slice(&word);
        }
    }
}
