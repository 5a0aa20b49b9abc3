//! Gathers the uniforms that a stage uses into one buffer.
//!
//! Devices bind a dozen or so, fewer than a shader may have `var<uniform>`s, and a draw then costs one write.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use naga::proc::Alignment;
use naga::{AddressSpace, Expression, GlobalVariable, Handle, Module, Span, StructMember, Type, TypeInner};
use reglow_ir::{MAX_BLOCK_BYTES, functions, rewrite};
use reglow_protocol::Uniform;
use serde::Serialize;

use super::uses;
use crate::entry::Fault;

type Global = Handle<GlobalVariable>;

#[derive(Serialize)]
pub(crate) struct Block {
    pub global: Global,
    pub bytes: u32,
    pub uniforms: Vec<Uniform>,
}

/// A variable, or one member of a struct that is never read whole.
type Piece = (Global, Option<u32>);

#[derive(Default)]
struct Draft {
    pieces: Vec<Piece>,
    members: Vec<StructMember>,
    uniforms: Vec<Uniform>,
    end: u32,
}

/// `held` tells what each uniform variable holds. The old variables stay behind, unused.
pub(crate) fn merge_uniforms<'a>(
    module: &mut Module,
    held: impl Fn(Global) -> Option<&'a [Uniform]>,
) -> Result<Vec<Block>, Fault> {
    let mut drafts = vec![Draft::default()];
    for (piece @ (global, member), paths) in pieces(module) {
        let variable = &module.global_variables[global];
        let (ty, range) = narrow(module, variable.ty, member.as_slice());
        let uniforms = held(global).filter(|_| range.len() <= MAX_BLOCK_BYTES as usize).ok_or_else(|| {
            let name = variable.name.as_deref().unwrap_or_default();
            Fault::at(name, "a uniform must be made of 32-bit numbers, within the limit of 64 KiB".into())
        })?;

        let alignment = match module.types[ty].inner {
            TypeInner::Scalar(scalar) => Alignment::from_width(scalar.width),
            TypeInner::Vector { size, scalar } => Alignment::from(size) * Alignment::from_width(scalar.width),
            _ => Alignment::MIN_UNIFORM,
        };
        let length = if matches!(module.types[ty].inner, TypeInner::Scalar(_) | TypeInner::Vector { .. }) {
            range.len() as u32
        } else {
            alignment.round_up(range.len() as u32)
        };
        if drafts.last().is_some_and(|draft| alignment.round_up(draft.end) + length > MAX_BLOCK_BYTES) {
            drafts.push(Draft::default());
        }
        let draft = drafts.last_mut().expect("there is a draft from the start");
        let offset = alignment.round_up(draft.end);

        let read: Vec<_> = paths.iter().map(|path| narrow(module, variable.ty, path).1).collect();
        let inside = uniforms.iter().filter(|uniform| range.contains(&uniform.offset));
        let used = inside.filter(|uniform| {
            let end = uniform.offset + uniform.items.map_or(1, |items| items * uniform.item_stride);
            read.iter().any(|read| read.start < end && uniform.offset < read.end)
        });
        let first = draft.uniforms.len();
        draft.uniforms.extend(used.map(|old| Uniform { offset: old.offset - range.start + offset, ..old.clone() }));
        let name = draft.uniforms.get(first).map(|uniform| member_name(&uniform.name));
        draft.members.push(StructMember { name, ty, binding: None, offset });
        draft.pieces.push(piece);
        draft.end = offset + length;
    }

    let (mut blocks, mut moved) = (Vec::new(), BTreeMap::new());
    for Draft { pieces, members, uniforms, end } in drafts.into_iter().filter(|draft| draft.end > 0) {
        let bytes = Alignment::MIN_UNIFORM.round_up(end);
        let ty = Type { name: Some("ReglowUniforms".into()), inner: TypeInner::Struct { members, span: bytes } };
        let variable = GlobalVariable {
            name: Some(format!("reglow_uniforms{}", blocks.len())),
            ty: module.types.insert(ty, Span::UNDEFINED),
            ..module.global_variables[pieces[0].0].clone()
        };
        let global = module.global_variables.append(variable, Span::UNDEFINED);
        moved.extend(pieces.into_iter().zip((0..).map(|index| (global, index))));
        blocks.push(Block { global, bytes, uniforms });
    }
    redirect(module, &moved);
    Ok(blocks)
}

/// Each piece that is read, and the paths from its variable that are.
fn pieces(module: &mut Module) -> BTreeMap<Piece, BTreeSet<Vec<u32>>> {
    let mut paths: BTreeMap<Global, BTreeSet<Vec<u32>>> = BTreeMap::new();
    for (variable, path) in functions(module).flat_map(uses) {
        if let Expression::GlobalVariable(global) = variable {
            paths.entry(global).or_default().insert(path);
        }
    }
    let mut pieces: BTreeMap<Piece, BTreeSet<_>> = BTreeMap::new();
    for (global, paths) in paths {
        let GlobalVariable { space: AddressSpace::Uniform, ty, .. } = module.global_variables[global] else { continue };
        let splits = matches!(module.types[ty].inner, TypeInner::Struct { .. }) && !paths.contains(&[][..]);
        for path in paths {
            pieces.entry((global, path.first().copied().filter(|_| splits))).or_default().insert(path);
        }
    }
    pieces
}

/// The type and the bytes that `path` leads to. A vector or a matrix counts as one thing.
fn narrow(module: &Module, mut ty: Handle<Type>, path: &[u32]) -> (Handle<Type>, Range<u32>) {
    let mut start = 0;
    for &index in path {
        (ty, start) = match module.types[ty].inner {
            TypeInner::Struct { ref members, .. } => {
                (members[index as usize].ty, start + members[index as usize].offset)
            }
            TypeInner::Array { base, stride, .. } => (base, start + index * stride),
            _ => break,
        };
    }
    (ty, start..start + module.types[ty].inner.size(module.to_ctx()))
}

fn member_name(uniform: &str) -> String {
    uniform.split('[').next().unwrap_or_default().replace('.', "_")
}

fn redirect(module: &mut Module, moved: &BTreeMap<Piece, (Global, u32)>) {
    let reads_global = |function: &&mut naga::Function| {
        function.expressions.iter().any(|(_, expression)| matches!(expression, Expression::GlobalVariable(_)))
    };
    for function in functions(module).filter(reads_global) {
        rewrite(function, |builder, _, expression| {
            let piece = match expression {
                Expression::GlobalVariable(global) => Some((global, None)),
                Expression::AccessIndex { base, index } => match builder.function.expressions[base] {
                    Expression::GlobalVariable(global) => Some((global, Some(index))),
                    _ => None,
                },
                _ => None,
            };
            let Some(&(block, index)) = piece.and_then(|piece| moved.get(&piece)) else {
                return builder.add(expression);
            };
            let base = builder.add(Expression::GlobalVariable(block));
            builder.add(Expression::AccessIndex { base, index })
        });
    }
}
