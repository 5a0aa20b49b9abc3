//! Keeping a driver from treating uniforms as constants.
//!
//! Lavapipe compiles a stage that branches on uniforms alone again for each draw, with their values worked in, and
//! Mesa 22 never frees those compiles. Storage buffers are no way out: beside a triangle's edge they read as zero,
//! which spoils derivatives.

use naga::proc::TypeResolution;
use naga::{
    AddressSpace, BinaryOperator, Binding, Block, BuiltIn, Expression, Function, FunctionArgument, GlobalVariable,
    Handle, Literal, Module, Scalar, ShaderStage, Span, Statement, Type, TypeInner,
};
use rustc_hash::FxHashMap;

use crate::visit::all_functions;
use crate::{Builder, functions, rewrite, statements};

/// Has each uniform that a linked vertex or fragment stage reads seem to depend on an input. No result changes.
pub fn veil_uniforms(module: &mut Module) {
    let input = match module.entry_points[0].stage {
        ShaderStage::Vertex => BuiltIn::InstanceIndex,
        ShaderStage::Fragment => BuiltIn::SampleMask,
        _ => return,
    };
    let has_uniforms = module.global_variables.iter().any(|(_, global)| global.space == AddressSpace::Uniform);
    if !has_uniforms || !all_functions(module).any(branches) {
        return;
    }
    let never = add_flag(module, input);
    let (types, globals) = (module.types.clone(), module.global_variables.clone());
    for function in functions(module) {
        // What each pointer into a uniform leads to.
        let mut pointees = FxHashMap::<_, TypeResolution>::default();
        rewrite(function, |builder, _, expression| {
            let inner = |pointer| pointees.get(&pointer).map(|ty| ty.inner_with(&types));
            let is_number = |pointer| inner(pointer).is_some_and(|ty| ty.vector_size_and_scalar().is_some());
            let pointee = match expression {
                Expression::GlobalVariable(global) if globals[global].space == AddressSpace::Uniform => {
                    Some(TypeResolution::Handle(globals[global].ty))
                }
                Expression::AccessIndex { base, index } => inner(base).and_then(|ty| ty.component_type(index as usize)),
                Expression::Access { base, .. } => inner(base).and_then(|ty| ty.component_type(0)),
                Expression::Load { pointer } if is_number(pointer) => {
                    let (value, flag) = (builder.add(expression), builder.add(Expression::GlobalVariable(never)));
                    let condition = builder.add(Expression::Load { pointer: flag });
                    let other = builder.add(Expression::Binary { op: BinaryOperator::Add, left: value, right: value });
                    return builder.add(Expression::Select { condition, accept: other, reject: value });
                }
                _ => None,
            };
            let id = builder.add(expression);
            pointees.extend(pointee.map(|ty| (id, ty)));
            id
        });
    }
}

fn branches(function: &Function) -> bool {
    statements(&function.body).any(|(it, _)| matches!(it, Statement::If { .. } | Statement::Switch { .. }))
}

/// A variable that tells whether `input` has all its bits set, which it never has.
fn add_flag(module: &mut Module, input: BuiltIn) -> Handle<GlobalVariable> {
    let [word, truth] = [Scalar::U32, Scalar::BOOL]
        .map(|scalar| module.types.insert(Type { name: None, inner: TypeInner::Scalar(scalar) }, Span::UNDEFINED));
    let flag = GlobalVariable {
        name: None,
        space: AddressSpace::Private,
        binding: None,
        ty: truth,
        init: None,
        memory_decorations: naga::MemoryDecorations::empty(),
    };
    let flag = module.global_variables.append(flag, Span::UNDEFINED);

    let mut builder = Builder::new(std::mem::take(&mut module.entry_points[0].function));
    let (binding, arguments) = (Some(Binding::BuiltIn(input)), &mut builder.function.arguments);
    let index = arguments.iter().position(|argument| argument.binding == binding).unwrap_or_else(|| {
        arguments.push(FunctionArgument { name: None, ty: word, binding });
        arguments.len() - 1
    });
    let body = builder.swap(Block::new());
    let left = builder.add(Expression::FunctionArgument(index as u32));
    let right = builder.add(Expression::Literal(Literal::U32(u32::MAX)));
    let value = builder.add(Expression::Binary { op: BinaryOperator::Equal, left, right });
    let pointer = builder.add(Expression::GlobalVariable(flag));
    builder.push(Statement::Store { pointer, value });
    builder.push(Statement::Block(body));
    module.entry_points[0].function = builder.finish();
    flag
}
