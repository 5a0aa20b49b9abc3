//! Converts a fragment stage's colours between floats and integers, where its targets hold the other kind.

use naga::{Binding, Expression, Function, FunctionResult, Module, ScalarKind, Span, Statement, Type, TypeInner};
use reglow_ir::Builder;
use wgpu::{TextureFormat, TextureSampleType};

fn kind_of(format: TextureFormat) -> ScalarKind {
    match format.sample_type(None, None) {
        Some(TextureSampleType::Uint) => ScalarKind::Uint,
        Some(TextureSampleType::Sint) => ScalarKind::Sint,
        _ => ScalarKind::Float,
    }
}

/// `None` if every colour has the kind of its target already.
pub fn fit_to_targets(mut module: Module, formats: &[TextureFormat]) -> Option<Module> {
    let result = module.entry_points[0].function.result.as_ref()?;
    let TypeInner::Struct { mut members, span } = module.types[result.ty].inner.clone() else { return None };
    let kinds = Vec::from_iter(members.iter().map(|member| {
        let Some(Binding::Location { location, .. }) = member.binding else { return None };
        let wanted = kind_of(*formats.get(location as usize)?);
        (module.types[member.ty].inner.scalar_kind() != Some(wanted)).then_some(wanted)
    }));
    kinds.iter().flatten().next()?;

    let mut inner = std::mem::take(&mut module.entry_points[0].function);
    let mut builder = Builder::new(Function { arguments: inner.arguments.clone(), ..Function::default() });
    inner.arguments.iter_mut().for_each(|argument| argument.binding = None);
    let arguments = (0..inner.arguments.len() as u32).map(|at| builder.add(Expression::FunctionArgument(at))).collect();
    let function = module.functions.append(inner, Span::UNDEFINED);
    let base = builder.add(Expression::CallResult(function));
    builder.push(Statement::Call { function, arguments, result: Some(base) });
    let mut components = Vec::new();
    for ((member, kind), index) in members.iter_mut().zip(kinds).zip(0..) {
        let mut value = builder.add(Expression::AccessIndex { base, index });
        if let Some(kind) = kind {
            let inner = naga::Scalar { kind, width: 4 }.to_inner_vector(naga::VectorSize::Quad);
            member.ty = module.types.insert(Type { name: None, inner }, Span::UNDEFINED);
            value = builder.add(Expression::As { expr: value, kind, convert: Some(4) });
        }
        components.push(value);
    }
    let ty = module.types.insert(Type { name: None, inner: TypeInner::Struct { members, span } }, Span::UNDEFINED);
    let value = Some(builder.add(Expression::Compose { ty, components }));
    builder.push(Statement::Return { value });
    builder.function.result = Some(FunctionResult { ty, binding: None });
    module.entry_points[0].function = builder.finish();
    Some(module)
}
