//! Makes a stage draw one tile of a picture that is too large to be drawn whole, without its code noticing.

use naga::{
    BinaryOperator, Binding, BuiltIn, Expression, Function, FunctionArgument, Handle, Literal, Module, Scalar,
    ShaderStage, Span, Statement, Type, TypeInner, VectorSize,
};

use crate::{Builder, Id};

/// A rectangle of a picture, in pixels from its top left. It may reach past the picture's edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

/// A vertex stage is magnified so that the tile fills the clip volume, and a fragment stage is given the coordinates
/// that its pixels have in the `whole` picture.
pub fn draw_tile(module: &mut Module, tile: Tile, whole: [u32; 2]) {
    let Some(entry) = module.entry_points.first_mut() else { return };
    let (stage, mut inner) = (entry.stage, std::mem::take(&mut entry.function));
    let outer = Function { arguments: inner.arguments.clone(), result: inner.result.clone(), ..Function::default() };
    inner.arguments.iter_mut().for_each(|argument| argument.binding = None);
    inner.result.iter_mut().for_each(|result| result.binding = None);
    let (parameters, output) = (outer.arguments.clone(), outer.result.clone());
    let function = module.functions.append(inner, Span::UNDEFINED);
    let vector = TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 };
    let vector = module.types.insert(Type { name: None, inner: vector }, Span::UNDEFINED);
    let mut wrapper = Wrapper { code: Builder::new(outer), module, vector };

    let ([x, y], [width, height]) = (tile.origin.map(f64::from), tile.size.map(f64::from));
    let argument = |(FunctionArgument { ty, binding, .. }, index): (&FunctionArgument, u32)| {
        let value = wrapper.code.add(Expression::FunctionArgument(index));
        wrapper.map_position(value, *ty, binding, &|wrapper, position| {
            let offset = wrapper.constant([x, y, 0.0, 0.0]);
            wrapper.binary(BinaryOperator::Add, position, offset)
        })
    };
    let arguments = parameters.iter().zip(0..).map(argument).collect();
    let result = output.is_some().then(|| wrapper.code.add(Expression::CallResult(function)));
    wrapper.code.push(Statement::Call { function, arguments, result });
    let value = result.zip(output).map(|(value, output)| match stage {
        ShaderStage::Vertex => wrapper.map_position(value, output.ty, &output.binding, &|wrapper, position| {
            let [all_x, all_y] = whole.map(f64::from);
            let scale = wrapper.constant([all_x / width, all_y / height, 1.0, 1.0]);
            let shift = wrapper.constant([(all_x - 2.0 * x) / width - 1.0, 1.0 - (all_y - 2.0 * y) / height, 0.0, 0.0]);
            let w = wrapper.code.add(Expression::AccessIndex { base: position, index: 3 });
            let scaled = wrapper.binary(BinaryOperator::Multiply, position, scale);
            let shift = wrapper.binary(BinaryOperator::Multiply, shift, w);
            wrapper.binary(BinaryOperator::Add, scaled, shift)
        }),
        _ => value,
    });
    wrapper.code.push(Statement::Return { value });
    module.entry_points[0].function = wrapper.code.finish();
}

/// The new entry point, which calls the old one.
struct Wrapper<'a> {
    code: Builder,
    module: &'a Module,
    vector: Handle<Type>,
}

impl Wrapper<'_> {
    /// `value` with its position changed, whether it is that built-in or a struct that holds it.
    fn map_position(
        &mut self,
        value: Id,
        ty: Handle<Type>,
        binding: &Option<Binding>,
        change: &dyn Fn(&mut Self, Id) -> Id,
    ) -> Id {
        match (binding, &self.module.types[ty].inner) {
            (Some(Binding::BuiltIn(BuiltIn::Position { .. })), _) => change(self, value),
            (None, TypeInner::Struct { members, .. }) => {
                let components = members.iter().zip(0..).map(|(member, index)| {
                    let field = self.code.add(Expression::AccessIndex { base: value, index });
                    self.map_position(field, member.ty, &member.binding, change)
                });
                let components = components.collect();
                self.code.add(Expression::Compose { ty, components })
            }
            _ => value,
        }
    }

    fn constant(&mut self, numbers: [f64; 4]) -> Id {
        let components = numbers.map(|number| self.code.add(Expression::Literal(Literal::F32(number as f32)))).into();
        self.code.add(Expression::Compose { ty: self.vector, components })
    }

    fn binary(&mut self, op: BinaryOperator, left: Id, right: Id) -> Id {
        self.code.add(Expression::Binary { op, left, right })
    }
}
