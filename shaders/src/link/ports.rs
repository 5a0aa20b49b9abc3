//! An entry point's inputs and outputs, taken out of their structs.

use std::fmt;

use naga::{Binding, Expression, Handle, Module, Scalar, ScalarKind, Type, TypeInner, VectorSize};
use serde::Serialize;

use crate::reflect::Use;

/// A scalar or a vector.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Shape {
    pub size: Option<VectorSize>,
    pub scalar: Scalar,
}

impl Shape {
    pub fn components(self) -> u32 {
        self.size.map_or(1, u32::from)
    }

    pub fn glsl_name(self) -> String {
        let (scalar, prefix) = match self.scalar.kind {
            ScalarKind::Sint => ("int", "i"),
            ScalarKind::Uint => ("uint", "u"),
            _ => ("float", ""),
        };
        self.size.map_or(scalar.into(), |size| format!("{prefix}vec{}", u32::from(size)))
    }

    pub fn inner(self) -> TypeInner {
        self.size.map_or(TypeInner::Scalar(self.scalar), |size| TypeInner::Vector { size, scalar: self.scalar })
    }
}

/// A shape is described in words, since the two stages may be in different languages.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.scalar.kind {
            ScalarKind::Sint => "int",
            ScalarKind::Uint => "unsigned int",
            _ => "float",
        };
        write!(f, "{} {kind}{}", self.components(), if self.size.is_some() { "s" } else { "" })
    }
}

pub(crate) struct Port {
    pub name: String,
    pub binding: Binding,
    pub ty: Handle<Type>,
    /// Its location and shape, unless it is a built-in.
    pub located: Option<(u32, Shape)>,
    /// The argument that it is, or is a member of; 0 for the result.
    pub argument: u32,
    pub member: Option<u32>,
    /// For an input, whether the code reads it.
    pub is_read: bool,
}

impl Port {
    /// Whether a use in the entry point takes this input, alone or with the rest of its struct.
    pub fn is_taken_by(&self, Use { variable, path, .. }: &Use) -> bool {
        *variable == Expression::FunctionArgument(self.argument)
            && self.member.zip(path.first()).is_none_or(|(member, &index)| member == index)
    }
}

pub(crate) struct Ports {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

impl Ports {
    /// `read` are the uses in the entry point that bear on what it does.
    pub fn of(module: &Module, read: &[Use]) -> Self {
        let function = &module.entry_points[0].function;
        let arguments = (0..).zip(&function.arguments);
        let mut inputs: Vec<_> =
            arguments.flat_map(|(at, it)| ports(module, at, &it.name, it.ty, &it.binding)).collect();
        for port in &mut inputs {
            port.is_read = read.iter().any(|it| port.is_taken_by(it));
        }
        let outputs = function.result.iter().flat_map(|result| ports(module, 0, &None, result.ty, &result.binding));
        Self { inputs, outputs: outputs.collect() }
    }
}

fn ports(
    module: &Module,
    argument: u32,
    name: &Option<String>,
    ty: Handle<Type>,
    binding: &Option<Binding>,
) -> Vec<Port> {
    let port = |name: &Option<String>, ty: Handle<Type>, binding: &Option<Binding>, member| {
        let binding = binding.clone()?;
        let located = match (&binding, module.types[ty].inner.vector_size_and_scalar()) {
            (&Binding::Location { location, .. }, Some((size, scalar))) => Some((location, Shape { size, scalar })),
            _ => None,
        };
        Some(Port { name: name.clone().unwrap_or_default(), binding, ty, located, argument, member, is_read: true })
    };
    match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => {
            (0..).zip(members).filter_map(|(at, it)| port(&it.name, it.ty, &it.binding, Some(at))).collect()
        }
        _ => Vec::from_iter(port(name, ty, binding, None)),
    }
}
