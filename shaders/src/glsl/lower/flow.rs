//! Blocks and branches back to the statements that they came from.

use naga::{Expression, ScalarKind, Statement, SwitchCase, SwitchValue};
use rspirv::spirv::Op;

use super::memory::{Reference, Step};
use super::spirv::{Id, Instruction};
use super::ty::Ty;
use super::writer::{Expr, Writer};
use super::{Result, Unsupported};

/// The blocks that a branch can leave the current statement for. No block has the id 0.
#[derive(Clone, Copy, Default)]
pub struct Exits {
    /// Where the innermost statement ends anyway.
    end: Id,
    on_break: Id,
    on_continue: Id,
}

impl Writer<'_> {
    /// Writes the code from `label` up to an exit. Gives the condition that ends a `do` loop, if it gets to one.
    pub fn write_from(&self, mut label: Id, exits: Exits) -> Result<Option<Expr>> {
        while label != exits.end {
            if label == exits.on_break || label == exits.on_continue {
                self.push(if label == exits.on_break { Statement::Break } else { Statement::Continue });
                break;
            }
            let (merge, Instruction { op, words, .. }) = self.write_block(label)?;
            label = match (op, merge) {
                (Op::Branch, Some(&[merge, on_continue, ..])) => {
                    let inside = Exits { end: on_continue, on_break: merge, on_continue };
                    let body = self.branch(words[0], inside)?;
                    let (continuing, break_if) =
                        self.nested(|| self.write_from(on_continue, Exits { end: label, ..Exits::default() }));
                    self.push(Statement::Loop { body, continuing, break_if: break_if? });
                    merge
                }
                (Op::Branch, _) => words[0],
                (Op::BranchConditional, Some(&[end, ..])) => {
                    let condition = self.value(words[0]);
                    let accept = self.branch(words[1], Exits { end, ..exits })?;
                    let reject = self.branch(words[2], Exits { end, ..exits })?;
                    self.push(Statement::If { condition, accept, reject });
                    end
                }
                (Op::BranchConditional, _) => {
                    let condition = self.not(self.value(words[0]));
                    if exits.on_continue == 0 {
                        return Ok(Some(condition));
                    }
                    let (accept, ()) = self.nested(|| self.push(Statement::Break));
                    self.push(Statement::If { condition, accept, reject: naga::Block::new() });
                    words[1]
                }
                (Op::Switch, Some(&[end, ..])) => {
                    self.switch(words, Exits { end, on_break: end, ..exits })?;
                    end
                }
                _ => {
                    match op {
                        Op::Return => self.push(Statement::Return { value: None }),
                        Op::ReturnValue => self.push(Statement::Return { value: Some(self.value(words[0])) }),
                        Op::Kill | Op::TerminateInvocation => self.push(Statement::Kill),
                        _ => {}
                    }
                    break;
                }
            };
        }
        Ok(None)
    }

    fn branch(&self, label: Id, exits: Exits) -> Result<naga::Block> {
        let (block, result) = self.nested(|| self.write_from(label, exits));
        result.map(|_| block)
    }

    /// A case that falls through gets a copy of the next, since WGSL and HLSL cannot say it otherwise.
    fn switch(&self, words: &[u32], exits: Exits) -> Result<()> {
        let selector = self.with_kind(words[0], ScalarKind::Sint);
        let cases = words[2..].as_chunks().0.iter().map(|&[value, label]| (label, SwitchValue::I32(value as i32)));
        let mut targets: Vec<_> = cases.chain([(words[1], SwitchValue::Default)]).collect();
        targets.sort_by_key(|&(label, _)| label);
        let mut cases = Vec::new();
        for (index, &(label, value)) in targets.iter().enumerate() {
            let fall_through = targets.get(index + 1).is_some_and(|&(next, _)| next == label);
            let body = if fall_through { naga::Block::new() } else { self.branch(label, exits)? };
            cases.push(SwitchCase { value, body, fall_through });
        }
        self.push(Statement::Switch { selector, cases });
        Ok(())
    }

    /// Gives the operands of the block's merge instruction, and its last instruction.
    fn write_block(&self, label: Id) -> Result<(Option<&[u32]>, Instruction<'_>)> {
        let block = &self.spirv.blocks[&label];
        let (&last, instructions) = block.instructions.split_last().expect("a block ends in a branch");
        let mut merge = None;
        for &Instruction { op, words, line } in instructions {
            self.set_span(self.lowering.span(line));
            match op {
                Op::SelectionMerge | Op::LoopMerge => merge = Some(words),
                _ => self.write(op, words).map_err(|error| Unsupported { line: error.line.or(Some(line)), ..error })?,
            }
        }
        self.set_span(self.lowering.span(last.line));
        for &(phi, value) in &block.phis {
            let ty = self.ty(value);
            let reference =
                self.references.borrow_mut().entry(phi).or_insert_with(|| self.local_reference(None, ty)).clone();
            self.store(&reference, self.value(value));
        }
        Ok((merge, last))
    }

    fn write(&self, op: Op, words: &[u32]) -> Result<()> {
        match op {
            Op::Store => self.write_store(words[0], words[1]),
            Op::ImageWrite => self.image_write(words)?,
            Op::AtomicStore => self.store(&self.reference(words[0]), self.value(words[3])),
            Op::ControlBarrier | Op::MemoryBarrier => self.barrier(op, words),
            Op::DemoteToHelperInvocation => self.push(Statement::Kill),
            Op::NoLine | Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => {}
            _ => {
                let ty = words.first().and_then(|ty| self.spirv.types.get(ty)).ok_or_else(|| unsupported(op))?;
                let (id, operands) = (words[1], &words[2..]);
                if let Some(reference) = self.reference_of(op, id, ty, operands) {
                    self.references.borrow_mut().insert(id, reference);
                } else if op == Op::FunctionCall {
                    let result = self.call(operands[0], &operands[1..], ty)?;
                    self.values.borrow_mut().extend(result.map(|result| (id, (result, ty.clone()))));
                } else {
                    let value = self.value_of(op, id, ty, operands)?;
                    self.values.borrow_mut().insert(id, (value, ty.clone()));
                }
            }
        }
        Ok(())
    }

    /// The result of an instruction that gives a pointer or a texture.
    fn reference_of(&self, op: Op, id: Id, ty: &Ty, operands: &[u32]) -> Option<Reference> {
        Some(match op {
            Op::Variable => self.local_reference(self.spirv.user_name(id), ty.clone()),
            Op::AccessChain => {
                operands[1..].iter().fold(self.reference(operands[0]), |at, &index| at.part(self.step(index)))
            }
            Op::Load if ty.has_image() || matches!(ty, Ty::Void) => self.reference(operands[0]),
            Op::Image | Op::SampledImage => self.reference(operands[0]),
            _ => return None,
        })
    }

    fn value_of(&self, op: Op, id: Id, ty: &Ty, operands: &[u32]) -> Result<Expr> {
        match op {
            Op::Load | Op::AtomicLoad => Ok(self.load(&self.reference(operands[0]))),
            Op::Phi => Ok(self.load(&self.reference(id))),
            Op::ArrayLength => {
                let array = self.reference(operands[0]).part(Step::Fixed(operands[1]));
                Ok(self.add(Expression::ArrayLength(self.pointer(&array))))
            }
            Op::ImageTexelPointer => {
                Err(Unsupported::new("an atomic function on an image").hint("use a `buffer` block"))
            }
            Op::ExtInst => self.extended(operands[1], ty, &operands[2..]),
            _ if (Op::ImageSampleImplicitLod..=Op::ImageQuerySamples).contains(&op) => self.image(op, ty, operands),
            _ if (Op::AtomicExchange..=Op::AtomicXor).contains(&op) => self.atomic(op, ty, operands),
            _ => self.arithmetic(op, ty, operands).ok_or_else(|| unsupported(op)),
        }
    }
}

pub fn unsupported(op: impl std::fmt::Debug) -> Unsupported {
    Unsupported::new(format!("this built-in function ({op:?})"))
}
