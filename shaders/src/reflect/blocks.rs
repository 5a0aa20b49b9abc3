//! Gathers the uniforms that a stage uses into one buffer.
//!
//! Devices bind a dozen or so, fewer than a shader may have `var<uniform>`s, and a draw then costs one write.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use naga::proc::Alignment;
use naga::{AddressSpace, Expression, GlobalVariable, Handle, Module, Span, StructMember, Type, TypeInner};
use reglow_ir::{Keep, MAX_BLOCK_BYTES, functions, rewrite_keeping};
use reglow_protocol::Uniform;

use super::{Use, Uses};
use crate::entry::Fault;

type Global = Handle<GlobalVariable>;

pub(crate) struct Block {
    pub global: Global,
    pub bytes: u32,
    pub uniforms: Vec<Uniform>,
}

/// A variable, or one member of a struct that is never read whole.
type Piece = (Global, Option<u32>);

/// A block that pieces are still being added to.
#[derive(Default)]
struct OpenBlock {
    pieces: Vec<Piece>,
    members: Vec<StructMember>,
    uniforms: Vec<Uniform>,
    end: u32,
}

/// `held` tells what each uniform variable holds. The old variables stay behind, unused.
pub(crate) fn merge_uniforms<'a>(
    module: &mut Module,
    uses: &[Uses],
    held: impl Fn(Global) -> Option<&'a [Uniform]>,
) -> Result<Vec<Block>, Fault> {
    let mut open = vec![OpenBlock::default()];
    for (piece @ (global, member), paths) in pieces(module, uses) {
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
        if open.last().is_some_and(|block| alignment.round_up(block.end) + length > MAX_BLOCK_BYTES) {
            open.push(OpenBlock::default());
        }
        let block = open.last_mut().expect("there is a block from the start");
        let offset = alignment.round_up(block.end);

        let read: Vec<_> = paths.iter().map(|path| narrow(module, variable.ty, path).1).collect();
        let inside = uniforms.iter().filter(|uniform| range.contains(&uniform.offset));
        let used = inside.filter(|uniform| {
            let end = uniform.offset + uniform.items.map_or(1, |items| items * uniform.item_stride);
            read.iter().any(|read| read.start < end && uniform.offset < read.end)
        });
        let first = block.uniforms.len();
        block.uniforms.extend(used.map(|old| Uniform { offset: old.offset - range.start + offset, ..old.clone() }));
        let name = block.uniforms.get(first).map(|uniform| member_name(&uniform.name));
        block.members.push(StructMember { name, ty, binding: None, offset });
        block.pieces.push(piece);
        block.end = offset + length;
    }

    let (mut blocks, mut moved) = (Vec::new(), BTreeMap::new());
    for OpenBlock { pieces, members, uniforms, end } in open.into_iter().filter(|block| block.end > 0) {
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

/// Each piece that is read, and the paths from its variable that are. Variables come in the order of their first use.
fn pieces(module: &Module, uses: &[Uses]) -> Vec<(Piece, BTreeSet<Vec<u32>>)> {
    let (mut order, mut paths) = (Vec::new(), BTreeMap::<Global, BTreeSet<&[u32]>>::new());
    for Use { variable, path, .. } in uses.iter().flat_map(|uses| &uses.live) {
        if let Expression::GlobalVariable(global) = *variable
            && module.global_variables[global].space == AddressSpace::Uniform
        {
            order.extend((!paths.contains_key(&global)).then_some(global));
            paths.entry(global).or_default().insert(path);
        }
    }
    let of_variable = |global: Global| {
        let (paths, ty) = (&paths[&global], module.global_variables[global].ty);
        let splits = matches!(module.types[ty].inner, TypeInner::Struct { .. }) && !paths.contains(&[][..]);
        let mut pieces: BTreeMap<Piece, BTreeSet<_>> = BTreeMap::new();
        for path in paths {
            pieces.entry((global, path.first().copied().filter(|_| splits))).or_default().insert(path.to_vec());
        }
        pieces
    };
    order.into_iter().flat_map(of_variable).collect()
}

/// The type and the bytes that `path` leads to. A vector or a matrix counts as one thing.
pub(crate) fn narrow(module: &Module, mut ty: Handle<Type>, path: &[u32]) -> (Handle<Type>, Range<u32>) {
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
        rewrite_keeping(Keep::NamedVariables, function, |builder, _, expression| {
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
