//! What a `var<uniform>` holds, read from its type.

use naga::{AddressSpace, ArraySize, GlobalVariable, Handle, Module, ScalarKind, Type, TypeInner, VectorSize};
use reglow_ir::MAX_BLOCK_BYTES;
use reglow_protocol::{Builtin, Scalar, Source, Uniform};

pub(super) fn of_module(module: &Module) -> Vec<(Handle<GlobalVariable>, Vec<Uniform>)> {
    module.global_variables.iter().filter_map(|(handle, global)| Some((handle, of_global(module, global)?))).collect()
}

/// `None` for anything but a uniform that Reglow can fill.
pub(super) fn of_global(module: &Module, global: &GlobalVariable) -> Option<Vec<Uniform>> {
    let (ty, name) = (&module.types[global.ty], global.name.as_deref()?);
    if global.space != AddressSpace::Uniform || ty.inner.try_size(module.to_ctx())? > MAX_BLOCK_BYTES {
        return None;
    }
    let mut uniforms = Vec::new();
    flatten(module, global.ty, name.into(), 0, &mut uniforms)?;
    let by_position = Builtin::block(name).or_else(|| Builtin::block(ty.name.as_deref()?));
    for (uniform, &builtin) in uniforms.iter_mut().zip(by_position.unwrap_or_default()) {
        uniform.default = Some(Source::Builtin(builtin));
    }
    Some(uniforms)
}

fn flatten(module: &Module, ty: Handle<Type>, name: String, offset: u32, uniforms: &mut Vec<Uniform>) -> Option<()> {
    match module.types[ty].inner {
        TypeInner::Struct { ref members, .. } => members.iter().try_for_each(|member| {
            flatten(module, member.ty, format!("{name}.{}", member.name.as_ref()?), offset + member.offset, uniforms)
        }),
        TypeInner::Array { base, size: ArraySize::Constant(length), stride } => {
            if let Some(item) = leaf(&module.types[base].inner, &name, offset) {
                uniforms.push(Uniform { items: Some(length.get()), item_stride: stride, ..item });
                return Some(());
            }
            (0..length.get())
                .try_for_each(|at| flatten(module, base, format!("{name}[{at}]"), offset + at * stride, uniforms))
        }
        ref inner => leaf(inner, &name, offset).map(|uniform| uniforms.push(uniform)),
    }
}

fn leaf(inner: &TypeInner, name: &str, offset: u32) -> Option<Uniform> {
    let (columns, rows, scalar) = match *inner {
        TypeInner::Scalar(scalar) => (None, None, scalar),
        TypeInner::Vector { size, scalar } => (None, Some(size), scalar),
        TypeInner::Matrix { columns, rows, scalar } => (Some(columns), Some(rows), scalar),
        _ => return None,
    };
    let scalar = match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 4) => Scalar::Float,
        (ScalarKind::Sint, 4) => Scalar::Int,
        (ScalarKind::Uint, 4) => Scalar::Uint,
        _ => return None,
    };
    Some(Uniform {
        name: name.into(),
        scalar,
        rows: rows.map_or(1, u8::from),
        columns: columns.map_or(1, u8::from),
        items: None,
        offset,
        column_stride: if rows == Some(VectorSize::Bi) { 8 } else { 16 },
        item_stride: 0,
        is_guessed: false,
        default: None,
        range: None,
    })
}
