//! Writes the library's functions as GLSL, with their names and without an entry point, which naga's own writer cannot.
//!
//! It knows only as much of WGSL as the library uses. A test compiles every twin, so anything more shows there.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    BinaryOperator, Block, DerivativeAxis, Expression, Function, Handle, Literal, MathFunction, Module, SampleLevel,
    ScalarKind, Statement, Type, TypeInner, UnaryOperator,
};
use rustc_hash::FxHashMap;

type Id = Handle<Expression>;

#[derive(Clone, Copy)]
pub struct Printer<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
}

/// One function, as far as it has been written.
struct Body<'a> {
    printer: Printer<'a>,
    function: &'a Function,
    info: &'a FunctionInfo,
    /// The expressions whose values are in variables.
    variables: FxHashMap<Id, String>,
    text: String,
}

fn literal(value: Literal) -> String {
    match value {
        Literal::F32(value) => format!("{value:?}"),
        Literal::I32(value) => value.to_string(),
        Literal::U32(value) => format!("{value}u"),
        Literal::Bool(value) => value.to_string(),
        other => unreachable!("the library has no literal like {other:?}"),
    }
}

/// The underscore keeps a name clear of GLSL's keywords and functions, and of the user's macros.
fn local_name(name: Option<&String>, index: usize) -> String {
    format!("_{}{index}", name.map_or("", String::as_str))
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module, info: &'a ModuleInfo) -> Self {
        Self { module, info }
    }

    pub fn ty(self, ty: Handle<Type>) -> String {
        let Type { name, inner } = &self.module.types[ty];
        name.clone().filter(|_| matches!(inner, TypeInner::Struct { .. })).unwrap_or_else(|| self.plain_type(inner))
    }

    fn plain_type(self, inner: &TypeInner) -> String {
        let (scalar, prefix) = match inner.scalar_kind() {
            Some(ScalarKind::Sint) => ("int", "i"),
            Some(ScalarKind::Uint) => ("uint", "u"),
            Some(ScalarKind::Bool) => ("bool", "b"),
            _ => ("float", ""),
        };
        match *inner {
            TypeInner::Scalar(_) => scalar.into(),
            TypeInner::Vector { size, .. } => format!("{prefix}vec{}", size as u8),
            TypeInner::Matrix { columns, rows, .. } => format!("mat{}x{}", columns as u8, rows as u8),
            TypeInner::Image { .. } => "sampler2D".into(),
            ref other => unreachable!("the library has no type like {other:?}"),
        }
    }

    pub fn constant(self, id: Id) -> String {
        match self.module.global_expressions[id] {
            Expression::Literal(value) => literal(value),
            ref other => unreachable!("the library has no constant like {other:?}"),
        }
    }

    /// A texture brings its sampler along in GLSL.
    fn is_sampler(self, inner: &TypeInner) -> bool {
        matches!(inner, TypeInner::Sampler { .. })
    }

    pub fn function(self, handle: Handle<Function>) -> String {
        let function = &self.module.functions[handle];
        let arguments = function.arguments.iter().filter(|it| !self.is_sampler(&self.module.types[it.ty].inner));
        let arguments = Vec::from_iter(
            arguments.map(|it| format!("{} _{}", self.ty(it.ty), it.name.as_deref().unwrap_or_default())),
        );
        let result = function.result.as_ref().map_or("void".into(), |result| self.ty(result.ty));
        let text = format!("{result} {}({}) {{\n", function.name.as_deref().unwrap_or_default(), arguments.join(", "));
        let mut body =
            Body { printer: self, function, info: &self.info[handle], variables: FxHashMap::default(), text };
        for (handle, local) in function.local_variables.iter() {
            let value = local.init.map(|init| format!(" = {}", body.expression(init))).unwrap_or_default();
            body.line(1, format!("{} {}_{value};", self.ty(local.ty), local_name(local.name.as_ref(), handle.index())));
        }
        body.block(&function.body, 1);
        body.text + "}"
    }
}

impl Body<'_> {
    fn line(&mut self, depth: usize, line: String) {
        self.text += &format!("{}{line}\n", "    ".repeat(depth));
    }

    fn inner(&self, id: Id) -> &TypeInner {
        self.info[id].ty.inner_with(&self.printer.module.types)
    }

    fn ty(&self, id: Id) -> String {
        self.info[id].ty.handle().map_or_else(|| self.printer.plain_type(self.inner(id)), |ty| self.printer.ty(ty))
    }

    fn keep(&mut self, depth: usize, id: Id, value: String) {
        let name = local_name(self.function.named_expressions.get(&id), id.index());
        self.line(depth, format!("{} {name} = {value};", self.ty(id)));
        self.variables.insert(id, name);
    }

    fn block(&mut self, block: &Block, depth: usize) {
        for statement in block.iter() {
            match statement {
                Statement::Emit(range) => {
                    for id in range.clone() {
                        // A load must happen here, before any later store.
                        let is_kept = matches!(self.function.expressions[id], Expression::Load { .. })
                            || self.function.named_expressions.contains_key(&id)
                            || self.info[id].ref_count > 1;
                        if is_kept && self.inner(id).pointer_space().is_none() {
                            self.keep(depth, id, self.expression(id));
                        }
                    }
                }
                Statement::Block(inner) => self.block(inner, depth),
                Statement::If { condition, accept, reject } => {
                    self.line(depth, format!("if ({}) {{", self.expression(*condition)));
                    self.block(accept, depth + 1);
                    if !reject.is_empty() {
                        self.line(depth, "} else {".into());
                        self.block(reject, depth + 1);
                    }
                    self.line(depth, "}".into());
                }
                Statement::Loop { body, continuing, break_if: None } => {
                    self.line(depth, "while (true) {".into());
                    self.block(body, depth + 1);
                    self.block(continuing, depth + 1);
                    self.line(depth, "}".into());
                }
                Statement::Break => self.line(depth, "break;".into()),
                Statement::Return { value: Some(value) } => {
                    self.line(depth, format!("return {};", self.expression(*value)))
                }
                Statement::Store { pointer, value } => {
                    self.line(depth, format!("{} = {};", self.expression(*pointer), self.expression(*value)));
                }
                Statement::Call { function, arguments, result: Some(result) } => {
                    let name = self.printer.module.functions[*function].name.as_deref().unwrap_or_default();
                    let passed = arguments.iter().copied().filter(|&it| !self.printer.is_sampler(self.inner(it)));
                    self.keep(depth, *result, self.call(name, passed));
                }
                other => unreachable!("the library has no statement like {other:?}"),
            }
        }
    }

    fn call(&self, name: &str, arguments: impl IntoIterator<Item = Id>) -> String {
        format!("{name}({})", Vec::from_iter(arguments.into_iter().map(|it| self.expression(it))).join(", "))
    }

    fn expression(&self, id: Id) -> String {
        if let Some(name) = self.variables.get(&id) {
            return name.clone();
        }
        let (module, text) = (self.printer.module, |id| self.expression(id));
        let is_vector = |id| matches!(self.inner(id), TypeInner::Vector { .. });
        match self.function.expressions[id] {
            Expression::Literal(value) => format!("({})", literal(value)),
            Expression::Constant(constant) => self.printer.constant(module.constants[constant].init),
            Expression::ZeroValue(_) => format!("{}(0)", self.ty(id)),
            Expression::Compose { ref components, .. } => self.call(&self.ty(id), components.iter().copied()),
            Expression::Splat { value: operand, .. } | Expression::As { expr: operand, convert: Some(_), .. } => {
                self.call(&self.ty(id), [operand])
            }
            Expression::Access { base, index } => format!("{}[{}]", text(base), text(index)),
            Expression::AccessIndex { base, index } => {
                let pointee = self.inner(base).pointer_base_type();
                match pointee.as_ref().map_or(self.inner(base), |ty| ty.inner_with(&module.types)) {
                    TypeInner::Struct { members, .. } => {
                        format!("{}.{}", text(base), members[index as usize].name.as_deref().unwrap_or_default())
                    }
                    _ => format!("{}[{index}]", text(base)),
                }
            }
            Expression::Swizzle { size, vector, pattern } => {
                format!(
                    "{}.{}",
                    text(vector),
                    String::from_iter(pattern[..size as usize].iter().map(|&it| ['x', 'y', 'z', 'w'][it as usize]))
                )
            }
            Expression::FunctionArgument(index) => {
                format!("_{}", self.function.arguments[index as usize].name.as_deref().unwrap_or_default())
            }
            Expression::GlobalVariable(global) => module.global_variables[global].name.clone().unwrap_or_default(),
            Expression::LocalVariable(local) => {
                local_name(self.function.local_variables[local].name.as_ref(), local.index()) + "_"
            }
            Expression::Load { pointer } => text(pointer),
            Expression::ImageSample { image, coordinate, level: SampleLevel::Auto, .. } => {
                self.call("texture", [image, coordinate])
            }
            Expression::ImageSample { image, coordinate, level: SampleLevel::Exact(level), .. } => {
                self.call("textureLod", [image, coordinate, level])
            }
            Expression::ImageQuery { image, query: naga::ImageQuery::Size { level: None } } => {
                format!("uvec2(textureSize({}, 0))", text(image))
            }
            Expression::Unary { op: UnaryOperator::Negate, expr } => format!("(-{})", text(expr)),
            Expression::Unary { op: UnaryOperator::LogicalNot, expr } => format!("(!{})", text(expr)),
            Expression::Binary { op, left, right } => match operator(op) {
                (_, Some(function)) if is_vector(left) => self.call(function, [left, right]),
                (symbol, _) => format!("({} {symbol} {})", text(left), text(right)),
            },
            Expression::Select { condition, accept, reject } if is_vector(condition) => {
                self.call("mix", [reject, accept, condition])
            }
            Expression::Select { condition, accept, reject } => {
                format!("({} ? {} : {})", text(condition), text(accept), text(reject))
            }
            Expression::Derivative { axis: DerivativeAxis::X, expr, .. } => self.call("dFdx", [expr]),
            // GLSL's Y runs up the picture.
            Expression::Derivative { axis: DerivativeAxis::Y, expr, .. } => format!("(-dFdy({}))", text(expr)),
            Expression::Math { fun: MathFunction::Saturate, arg, .. } => format!("clamp({}, 0.0, 1.0)", text(arg)),
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                let name = if fun == MathFunction::Atan2 { "atan".into() } else { format!("{fun:?}").to_lowercase() };
                self.call(&name, [Some(arg), arg1, arg2].into_iter().flatten())
            }
            ref other => unreachable!("the library has no expression like {other:?}"),
        }
    }
}

/// Its symbol, and the function that takes its place between vectors.
fn operator(op: BinaryOperator) -> (&'static str, Option<&'static str>) {
    match op {
        BinaryOperator::Add => ("+", None),
        BinaryOperator::Subtract => ("-", None),
        BinaryOperator::Multiply => ("*", None),
        BinaryOperator::Divide => ("/", None),
        BinaryOperator::LogicalAnd => ("&&", None),
        BinaryOperator::LogicalOr => ("||", None),
        BinaryOperator::Equal => ("==", Some("equal")),
        BinaryOperator::NotEqual => ("!=", Some("notEqual")),
        BinaryOperator::Less => ("<", Some("lessThan")),
        BinaryOperator::LessEqual => ("<=", Some("lessThanEqual")),
        BinaryOperator::Greater => (">", Some("greaterThan")),
        BinaryOperator::GreaterEqual => (">=", Some("greaterThanEqual")),
        other => unreachable!("the library has no operator like {other:?}"),
    }
}
