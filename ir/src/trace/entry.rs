//! A probe's own entry point, which calls the stage's.

use naga::{
    Binding, BuiltIn, Expression, Function, FunctionArgument, FunctionResult, Handle, Module, Scalar, ScalarKind,
    ShaderStage, Span, Statement, StructMember, Type, TypeInner, VectorSize,
};

use super::code::{Code, Number, Types, add_type};
use crate::{Id, canonical, smooth_location};

/// A value of the stage's interface.
#[derive(Clone)]
struct Port {
    value: Id,
    ty: Handle<Type>,
    binding: Binding,
}

/// Code can be added before [`Self::call`], and between that and [`Self::finish`].
pub(super) struct Wrapper {
    pub code: Code,
    pub module: Module,
    pub stage: ShaderStage,
    inner: Handle<Function>,
    arguments: Vec<Id>,
    inputs: Vec<Port>,
    outputs: Vec<Port>,
}

impl Wrapper {
    pub fn new(mut module: Module, types: Types) -> Self {
        let mut inner = std::mem::take(&mut module.entry_points[0].function);
        let code = Code::new(Function { arguments: inner.arguments.clone(), ..Function::default() }, types);
        let (mut arguments, mut inputs) = (Vec::new(), Vec::new());
        for (argument, index) in inner.arguments.iter_mut().zip(0..) {
            let value = code.add(Expression::FunctionArgument(index));
            arguments.push(value);
            inputs.extend(ports(&code, &module, value, argument.ty, argument.binding.take()));
        }
        let (stage, inner) = (module.entry_points[0].stage, module.functions.append(inner, Span::UNDEFINED));
        Self { code, module, stage, inner, arguments, inputs, outputs: Vec::new() }
    }

    /// An input, which is added unless the stage has it.
    pub fn input(&mut self, binding: Binding, ty: TypeInner) -> Id {
        let is_position = |binding: &Binding| matches!(binding, Binding::BuiltIn(BuiltIn::Position { .. }));
        let fits = |port: &&Port| port.binding == binding || is_position(&port.binding) && is_position(&binding);
        if let Some(port) = self.inputs.iter().find(fits) {
            return port.value;
        }
        let ty = add_type(&mut self.module, ty);
        let mut builder = self.code.builder.borrow_mut();
        let index = builder.function.arguments.len() as u32;
        builder.function.arguments.push(FunctionArgument { name: None, ty, binding: Some(binding.clone()) });
        let value = builder.add(Expression::FunctionArgument(index));
        self.inputs.push(Port { value, ty, binding });
        value
    }

    pub fn builtin(&mut self, builtin: BuiltIn, size: Option<VectorSize>, scalar: Scalar) -> Id {
        let ty = size.map_or(TypeInner::Scalar(scalar), |size| TypeInner::Vector { size, scalar });
        self.input(Binding::BuiltIn(builtin), ty)
    }

    fn fragment_position(&mut self) -> Id {
        self.builtin(BuiltIn::Position { invariant: false }, Some(VectorSize::Quad), Scalar::F32)
    }

    /// This invocation's position, as in [`Pinned`](super::Pinned).
    pub fn position(&mut self) -> [Id; 3] {
        match self.stage {
            ShaderStage::Fragment => {
                let (at, code) = (self.fragment_position(), &self.code);
                let [x, y] = [0, 1].map(|axis| code.convert(code.part(at, axis), ScalarKind::Uint));
                [x, y, code.uint(0)]
            }
            ShaderStage::Vertex => {
                let [vertex, instance] =
                    [BuiltIn::VertexIndex, BuiltIn::InstanceIndex].map(|index| self.builtin(index, None, Scalar::U32));
                [vertex, instance, self.code.uint(0)]
            }
            _ => {
                let id = self.builtin(BuiltIn::GlobalInvocationId, Some(VectorSize::Tri), Scalar::U32);
                [0, 1, 2].map(|axis| self.code.part(id, axis))
            }
        }
    }

    /// Every number that the stage is given.
    pub fn input_numbers(&self) -> Vec<Number> {
        let types = &self.module.types;
        self.inputs.iter().flat_map(|port| self.code.numbers(port.value, &types[port.ty].inner, types)).collect()
    }

    /// Runs the stage.
    pub fn call(&mut self) {
        let result = self.module.functions[self.inner].result.as_mut().map(|it| (it.ty, it.binding.take()));
        let value = result.is_some().then(|| self.code.add(Expression::CallResult(self.inner)));
        self.code.push(Statement::Call { function: self.inner, arguments: self.arguments.clone(), result: value });
        if let Some((value, (ty, binding))) = value.zip(result) {
            self.outputs = ports(&self.code, &self.module, value, ty, binding);
        }
    }

    /// The fragment stage's colour with the lowest location. Linking has made it four numbers, and this makes floats of them.
    pub fn first_colour(&self) -> Option<Id> {
        let colours = self.outputs.iter().filter_map(|port| match port.binding {
            Binding::Location { location, .. } if self.stage == ShaderStage::Fragment => Some((location, port.value)),
            _ => None,
        });
        colours.min_by_key(|&(location, _)| location).map(|(_, value)| self.code.convert(value, ScalarKind::Float))
    }

    /// The depth that the fragment is tested with.
    pub fn depth(&mut self) -> Id {
        match self.outputs.iter().find(|port| port.binding == Binding::BuiltIn(BuiltIn::FragDepth)) {
            Some(port) => port.value,
            None => {
                let position = self.fragment_position();
                self.code.part(position, 2)
            }
        }
    }

    /// Adds a colour or a varying.
    pub fn output(&mut self, binding: Binding, value: Id) {
        self.outputs.retain(|port| port.binding != binding);
        self.outputs.push(Port { value, ty: self.code.types.colour, binding });
    }

    /// A fragment stage keeps its depth and has `colour`, or black, as its only other output.
    pub fn finish(mut self, colour: Option<Id>) -> Module {
        if self.stage == ShaderStage::Fragment {
            self.outputs.retain(|port| port.binding == Binding::BuiltIn(BuiltIn::FragDepth));
            let colour = colour.unwrap_or_else(|| self.code.colour([0.0; 3].map(|zero| self.code.float(zero))));
            self.output(smooth_location(0), colour);
        }
        let Self { code, mut module, outputs, .. } = self;
        let mut span = 0;
        let members = outputs.iter().map(|port| {
            let offset = span;
            span += module.types[port.ty].inner.size(module.to_ctx()).next_multiple_of(16);
            StructMember { name: None, ty: port.ty, binding: Some(port.binding.clone()), offset }
        });
        let members = Vec::from_iter(members);
        let ty = (!members.is_empty()).then(|| add_type(&mut module, TypeInner::Struct { members, span }));
        let components = Vec::from_iter(outputs.iter().map(|port| port.value));
        code.push(Statement::Return { value: ty.map(|ty| code.add(Expression::Compose { ty, components })) });
        let result = ty.map(|ty| FunctionResult { ty, binding: None });
        module.entry_points[0].function = Function { result, ..code.finish() };
        // This drops the values that no probe took an interest in, and the variables that are not bound.
        canonical(&module, &module.entry_points[0]).0
    }
}

/// An argument or a result, or else its members.
fn ports(code: &Code, module: &Module, value: Id, ty: Handle<Type>, binding: Option<Binding>) -> Vec<Port> {
    let TypeInner::Struct { members, .. } = &module.types[ty].inner else {
        return Vec::from_iter(binding.map(|binding| Port { value, ty, binding }));
    };
    let port = |(member, index): (&StructMember, u32)| {
        Some(Port { value: code.part(value, index), ty: member.ty, binding: member.binding.clone()? })
    };
    members.iter().zip(0..).filter_map(port).collect()
}
