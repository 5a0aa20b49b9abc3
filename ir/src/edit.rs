//! Small changes of a module that many rewrites make.

use std::mem::discriminant;
use std::num::NonZeroU32;

use naga::proc::TypeResolution;
use naga::{
    AddressSpace, ArraySize, BinaryOperator, Binding, Block, BuiltIn, Expression, Function, FunctionArgument,
    GlobalVariable, Handle, Literal, Module, ResourceBinding, Scalar, ShaderStage, Span, Statement, StorageAccess,
    Type, TypeInner, VectorSize,
};

use crate::{Builder, MAX_BLOCK_BYTES, functions};

/// Takes the function with this index in [`functions`] out of the module while `edit` runs.
pub(crate) fn edit_function<T>(
    module: &mut Module,
    index: usize,
    edit: impl FnOnce(&mut Module, &mut Function) -> T,
) -> T {
    let mut function = std::mem::take(functions(module).nth(index).expect("the index is that of a function"));
    let result = edit(module, &mut function);
    *functions(module).nth(index).expect("no function is removed") = function;
    result
}

/// Puts what `write` adds before all else that the entry point does.
pub(crate) fn prepend(module: &mut Module, write: impl FnOnce(&mut Builder)) {
    let mut builder = Builder::new(std::mem::take(&mut module.entry_points[0].function));
    let mut body = builder.swap(Block::new());
    write(&mut builder);
    module.entry_points[0].function = builder.finish();
    module.entry_points[0].function.body.append(&mut body);
}

pub(crate) fn type_handle(module: &mut Module, ty: TypeResolution) -> Handle<Type> {
    match ty {
        TypeResolution::Handle(ty) => ty,
        TypeResolution::Value(inner) => module.types.insert(Type { name: None, inner }, Span::UNDEFINED),
    }
}

pub(crate) fn scalar_type(module: &mut Module, scalar: Scalar) -> Handle<Type> {
    type_handle(module, TypeResolution::Value(TypeInner::Scalar(scalar)))
}

pub(crate) fn add_global(
    module: &mut Module,
    space: AddressSpace,
    binding: Option<ResourceBinding>,
    ty: Handle<Type>,
) -> Handle<GlobalVariable> {
    let memory_decorations = naga::MemoryDecorations::empty();
    let global = GlobalVariable { name: None, space, binding, ty, init: None, memory_decorations };
    module.global_variables.append(global, Span::UNDEFINED)
}

/// Pads `words` to the length of the buffer that [`add_words`] declares for them.
pub(crate) fn pad_words(words: &mut Vec<u32>) {
    words.resize(words.len().max(1).next_multiple_of(4), 0);
}

/// Declares a buffer of `count` words as an `array<vec4u, N>`: a uniform if it fits, and read-only storage if not.
pub(crate) fn add_words(module: &mut Module, binding: ResourceBinding, count: usize) -> Handle<GlobalVariable> {
    let base = TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::U32 };
    let base = type_handle(module, TypeResolution::Value(base));
    let length = NonZeroU32::new(count.div_ceil(4) as u32).unwrap_or(NonZeroU32::MIN);
    let array = TypeInner::Array { base, size: ArraySize::Constant(length), stride: 16 };
    let ty = type_handle(module, TypeResolution::Value(array));
    let fits = length.get() <= MAX_BLOCK_BYTES / 16;
    let space = if fits { AddressSpace::Uniform } else { AddressSpace::Storage { access: StorageAccess::LOAD } };
    add_global(module, space, Some(binding), ty)
}

/// Adds a private variable that is always false, though no driver can tell: it says whether one of the stage's built-in
/// inputs has a value that it never reaches.
pub(crate) fn add_opaque_false(module: &mut Module) -> Handle<GlobalVariable> {
    let word = TypeInner::Scalar(Scalar::U32);
    let (input, ty) = match module.entry_points[0].stage {
        ShaderStage::Vertex => (BuiltIn::InstanceIndex, word),
        // The sample mask is a word too, but naga writes invalid SPIR-V for it.
        ShaderStage::Fragment => {
            (BuiltIn::Position { invariant: false }, TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 })
        }
        _ => (BuiltIn::LocalInvocationIndex, word),
    };
    let (ty, truth) = (type_handle(module, TypeResolution::Value(ty)), scalar_type(module, Scalar::BOOL));
    let flag = add_global(module, AddressSpace::Private, None, truth);

    let is_input = |binding: &Option<Binding>| matches!(binding, Some(Binding::BuiltIn(it)) if discriminant(it) == discriminant(&input));
    let arguments = &mut module.entry_points[0].function.arguments;
    let declared = (0..).zip(&*arguments).find_map(|(index, argument)| match &module.types[argument.ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().position(|member| is_input(&member.binding)).map(|member| (index, Some(member as u32)))
        }
        _ => is_input(&argument.binding).then_some((index, None)),
    });
    let (index, member) = declared.unwrap_or_else(|| {
        arguments.push(FunctionArgument { name: None, ty, binding: Some(Binding::BuiltIn(input)) });
        (arguments.len() as u32 - 1, None)
    });
    prepend(module, |builder| {
        let base = builder.add(Expression::FunctionArgument(index));
        let mut left = member.map_or(base, |index| builder.add(Expression::AccessIndex { base, index }));
        let mut impossible = Literal::U32(u32::MAX);
        if let BuiltIn::Position { .. } = input {
            (left, impossible) = (builder.add(Expression::AccessIndex { base: left, index: 0 }), Literal::F32(1e9));
        }
        let right = builder.add(Expression::Literal(impossible));
        let value = builder.add(Expression::Binary { op: BinaryOperator::Equal, left, right });
        let pointer = builder.add(Expression::GlobalVariable(flag));
        builder.push(Statement::Store { pointer, value });
    });
    flag
}
