//! A new entry point around the user's, with the inputs and outputs that the pipeline needs.

use naga::proc::Alignment;
use naga::{
    Binding, Expression, Function, FunctionArgument, FunctionResult, Handle, Literal, Module, Span, Statement,
    StructMember, Type, TypeInner, UniqueArena,
};
use reglow_ir::Builder;
use serde::Serialize;

use super::ports::{Port, Ports, Shape};

/// How one port looks from outside.
#[derive(Serialize)]
pub(crate) struct Wire {
    /// An index into [`Ports::inputs`] or [`Ports::outputs`].
    pub port: usize,
    pub binding: Binding,
    /// The type that the pipeline sees, if that is not the port's own.
    pub shape: Option<Shape>,
}

/// An input without a wire is zero, and an output without one is dropped.
#[derive(Default, Serialize)]
pub(crate) struct Interface {
    pub inputs: Vec<Wire>,
    pub outputs: Vec<Wire>,
}

impl Interface {
    /// An interface that passes a stage's built-in inputs and outputs straight through, and nothing else yet.
    pub fn of_builtins(ports: &Ports) -> Self {
        let wires = |ports: &[Port]| {
            let builtins = ports.iter().enumerate().filter(|(_, port)| port.located.is_none() && port.is_read);
            builtins.map(|(port, it)| Wire { port, binding: it.binding.clone(), shape: None }).collect()
        };
        Self { inputs: wires(&ports.inputs), outputs: wires(&ports.outputs) }
    }

    pub fn wrap(&self, module: &mut Module, ports: &Ports) {
        let mut inner = std::mem::take(&mut module.entry_points[0].function);
        inner.arguments.iter_mut().for_each(|argument| argument.binding = None);
        inner.result.iter_mut().for_each(|result| result.binding = None);
        let mut builder = Builder::new(Function { name: Some("main".into()), ..Function::default() });

        let arguments = self.arguments(&mut builder, &mut module.types, &inner.arguments, &ports.inputs);
        let has_result = inner.result.is_some();
        let function = module.functions.append(inner, Span::UNDEFINED);
        let result = has_result.then(|| builder.add(Expression::CallResult(function)));
        builder.push(Statement::Call { function, arguments, result });
        let value = result.filter(|_| !self.outputs.is_empty());
        let value = value.map(|result| self.result(&mut builder, module, result, &ports.outputs));
        builder.push(Statement::Return { value });
        module.entry_points[0].function = builder.finish();
    }

    fn arguments(
        &self,
        builder: &mut Builder,
        types: &mut UniqueArena<Type>,
        wanted: &[FunctionArgument],
        ports: &[Port],
    ) -> Vec<Handle<Expression>> {
        let mut values = vec![None; ports.len()];
        for (at, wire) in (0..).zip(&self.inputs) {
            let port = &ports[wire.port];
            let (name, ty) = (Some(port.name.clone()), wire.ty(types, port));
            builder.function.arguments.push(FunctionArgument { name, ty, binding: Some(wire.binding.clone()) });
            let value = builder.add(Expression::FunctionArgument(at));
            let shapes = wire.shape.zip(port.located);
            values[wire.port] = Some(shapes.map_or(value, |(from, (_, to))| convert(builder, types, value, from, to)));
        }
        let argument = |(at, argument): (u32, &FunctionArgument)| {
            let parts = ports.iter().zip(&values).filter(|(port, _)| port.argument == at);
            let components: Vec<_> = parts
                .map(|(port, value)| value.unwrap_or_else(|| builder.add(Expression::ZeroValue(port.ty))))
                .collect();
            match types[argument.ty].inner {
                TypeInner::Struct { .. } => builder.add(Expression::Compose { ty: argument.ty, components }),
                _ => components[0],
            }
        };
        (0..).zip(wanted).map(argument).collect()
    }

    fn result(
        &self,
        builder: &mut Builder,
        module: &mut Module,
        base: Handle<Expression>,
        ports: &[Port],
    ) -> Handle<Expression> {
        let (mut members, mut components, mut span) = (Vec::new(), Vec::new(), 0);
        for wire in &self.outputs {
            let port = &ports[wire.port];
            let value = port.member.map_or(base, |index| builder.add(Expression::AccessIndex { base, index }));
            let shapes = port.located.zip(wire.shape);
            components
                .push(shapes.map_or(value, |((_, from), to)| convert(builder, &mut module.types, value, from, to)));
            let (name, ty) =
                (Some(port.name.clone()).filter(|name| !name.is_empty()), wire.ty(&mut module.types, port));
            members.push(StructMember { name, ty, binding: Some(wire.binding.clone()), offset: span });
            span += Alignment::SIXTEEN.round_up(module.types[ty].inner.size(module.to_ctx()));
        }
        let ty = Type { name: Some("ReglowOutputs".into()), inner: TypeInner::Struct { members, span } };
        let ty = module.types.insert(ty, Span::UNDEFINED);
        builder.function.result = Some(FunctionResult { ty, binding: None });
        builder.add(Expression::Compose { ty, components })
    }
}

impl Wire {
    fn ty(&self, types: &mut UniqueArena<Type>, port: &Port) -> Handle<Type> {
        self.shape.map_or(port.ty, |shape| shape_type(types, shape))
    }
}

fn shape_type(types: &mut UniqueArena<Type>, shape: Shape) -> Handle<Type> {
    types.insert(Type { name: None, inner: shape.inner() }, Span::UNDEFINED)
}

/// Casts, and cuts components off or fills them in from (0, 0, 0, 1).
fn convert(
    builder: &mut Builder,
    types: &mut UniqueArena<Type>,
    mut value: Handle<Expression>,
    from: Shape,
    to: Shape,
) -> Handle<Expression> {
    if from.scalar != to.scalar {
        value = builder.add(Expression::As { expr: value, kind: to.scalar.kind, convert: Some(to.scalar.width) });
    }
    if from.size == to.size {
        return value;
    }
    let component = |index| match from.size {
        None if index == 0 => value,
        Some(size) if index < size as u32 => builder.add(Expression::AccessIndex { base: value, index }),
        _ => builder
            .add(Expression::Literal(Literal::new((index == 3).into(), to.scalar).expect("the scalar is a number"))),
    };
    let components: Vec<_> = (0..to.components()).map(component).collect();
    if to.size.is_none() {
        components[0]
    } else {
        builder.add(Expression::Compose { ty: shape_type(types, to), components })
    }
}
