//! A buffer's bytes, read by the type that a shader declares for it.

use naga::{AddressSpace, ArraySize, Handle, Module, Scalar, ScalarKind, Type, TypeInner, VectorSize};
use reglow_protocol::Stage;

use crate::Value;

/// How a stage declares one of its buffers.
pub struct BufferType {
    module: Module,
    ty: Handle<Type>,
}

impl BufferType {
    /// `None` unless `name` is that of a buffer among the stage's resources.
    pub fn of(stage: &Stage, name: &str) -> Option<Self> {
        let module = reglow_ir::decode_annotated(&stage.source).ok()?;
        let (_, global) = module.global_variables.iter().find(|(_, global)| {
            matches!(global.space, AddressSpace::Storage { .. }) && global.name.as_deref() == Some(name)
        })?;
        let ty = match &module.types[global.ty].inner {
            // A GLSL buffer with one member goes by that member's name.
            TypeInner::Struct { members, .. } if members.len() == 1 && members[0].name == global.name => members[0].ty,
            _ => global.ty,
        };
        Some(Self { module, ty })
    }

    /// An array without a length has as many items as fit in `bytes`.
    pub fn read(&self, bytes: &[u8]) -> Value {
        self.value(&self.module.types[self.ty].inner, bytes)
    }

    fn value(&self, ty: &TypeInner, bytes: &[u8]) -> Value {
        let types = &self.module.types;
        let at = |offset: usize, ty: &TypeInner| self.value(ty, bytes.get(offset..).unwrap_or_default());
        let list = |length: usize, stride: usize, item: &TypeInner| {
            Value::List((0..length).map(|index| at(index * stride, item)).collect())
        };
        match *ty {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => number(scalar, bytes),
            TypeInner::Vector { size, scalar } => list(size as usize, scalar.width.into(), &TypeInner::Scalar(scalar)),
            TypeInner::Matrix { columns, rows, scalar } => {
                let stride = usize::from(scalar.width) * if rows == VectorSize::Bi { 2 } else { 4 };
                list(columns as usize, stride, &TypeInner::Vector { size: rows, scalar })
            }
            TypeInner::Array { base, size, stride } => {
                let length = match size {
                    ArraySize::Constant(length) => length.get() as usize,
                    _ => bytes.len() / stride as usize,
                };
                list(length, stride as usize, &types[base].inner)
            }
            TypeInner::Struct { ref members, .. } => {
                let member = |it: &naga::StructMember| {
                    (it.name.clone().unwrap_or_default(), at(it.offset as usize, &types[it.ty].inner))
                };
                Value::Struct(members.iter().map(member).collect())
            }
            _ => Value::List(Vec::new()),
        }
    }
}

/// Missing bytes count as zeros.
fn number(Scalar { kind, width }: Scalar, bytes: &[u8]) -> Value {
    let bits = bytes.iter().take(width.into()).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    let unused = 64 - 8 * u32::from(width);
    match (kind, width) {
        (ScalarKind::Float, 2) => Value::Float(half::f16::from_bits(bits as u16).to_f32()),
        (ScalarKind::Float, 4) => Value::Float(f32::from_bits(bits as u32)),
        (ScalarKind::Float, _) => Value::Float(f64::from_bits(bits) as f32),
        (ScalarKind::Sint, _) => Value::Int((bits << unused).cast_signed() >> unused),
        _ => Value::Int(bits.cast_signed()),
    }
}
