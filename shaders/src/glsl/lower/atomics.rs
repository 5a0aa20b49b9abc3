//! Atomic functions and barriers.

use naga::{AtomicFunction, Barrier, Expression, PredeclaredType, ShaderStage, Statement};
use rspirv::spirv::{MemorySemantics, Op};

use super::flow::unsupported;
use super::memory::Root;
use super::spirv::Id;
use super::ty::{Ty, scalar};
use super::uniforms::Route;
use super::writer::{Expr, Writer};
use super::{Result, Unsupported};

impl Writer<'_> {
    pub fn atomic(&self, op: Op, ty: &Ty, operands: &[Id]) -> Result<Expr> {
        let reference = self.reference(operands[0]);
        let Root::Variable(id) = reference.root else { return Err(unsupported(op)) };
        let route = Route::new(self.spirv.variables[&id].ty.clone(), &reference.path);
        if route.ty.count() != 1 {
            return Err(Unsupported::new("an atomic function on part of a vector").hint("use an array of scalars"));
        }
        self.lowering.atomics.borrow_mut().insert((id, route.members));

        let comparison = op == Op::AtomicCompareExchange;
        let fun = match op {
            Op::AtomicIAdd => AtomicFunction::Add,
            Op::AtomicSMin | Op::AtomicUMin => AtomicFunction::Min,
            Op::AtomicSMax | Op::AtomicUMax => AtomicFunction::Max,
            Op::AtomicAnd => AtomicFunction::And,
            Op::AtomicOr => AtomicFunction::InclusiveOr,
            Op::AtomicXor => AtomicFunction::ExclusiveOr,
            Op::AtomicExchange => AtomicFunction::Exchange { compare: None },
            Op::AtomicCompareExchange => AtomicFunction::Exchange { compare: Some(self.value(operands[5])) },
            _ => return Err(unsupported(op)),
        };
        let (pointer, value) = (self.writable(&reference), self.value(operands[if comparison { 4 } else { 3 }]));
        let ty = if comparison {
            let pair = PredeclaredType::AtomicCompareExchangeWeakResult(scalar(ty.kind()));
            self.lowering.unit.borrow_mut().module.generate_predeclared_type(pair)
        } else {
            self.lowering.naga_type(ty)
        };
        let result = self.add(Expression::AtomicResult { ty, comparison });
        self.push(Statement::Atomic { pointer, fun, value, result: Some(result) });
        Ok(if comparison { self.part(result, 0) } else { result })
    }

    /// WebGPU has barriers in compute shaders alone.
    pub fn barrier(&self, op: Op, operands: &[Id]) {
        if self.lowering.stage != ShaderStage::Compute {
            return;
        }
        let semantics = operands.last().and_then(|&id| self.spirv.integer(id)).unwrap_or(0);
        let kinds = [
            (MemorySemantics::UNIFORM_MEMORY, Barrier::STORAGE),
            (MemorySemantics::WORKGROUP_MEMORY, Barrier::WORK_GROUP),
            (MemorySemantics::IMAGE_MEMORY, Barrier::TEXTURE),
        ];
        let memory = kinds.iter().filter(|(kind, _)| semantics & kind.bits() != 0).map(|&(_, flag)| flag).collect();
        self.push(if op == Op::ControlBarrier {
            Statement::ControlBarrier(memory)
        } else {
            Statement::MemoryBarrier(memory)
        });
    }
}
