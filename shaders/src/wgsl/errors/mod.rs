//! naga's errors, in the user's terms and at the user's places.

mod advice;

use std::error::Error;
use std::ops::Range;

use naga::common::wgsl::TypeContext;
use naga::front::Typifier;
use naga::front::wgsl::ParseError;
use naga::proc::ResolveContext;
use naga::valid::{CallError, EntryPointError, ExpressionError, FunctionError, GlobalVariableError, ValidationError};
use naga::{AddressSpace, Block, Expression, Function, Handle, Module, Span, Statement, Type, WithSpan};
use reglow_protocol::Diagnostic;
use reglow_syntax::{Language, Outline};

use crate::Expanded;

/// `original` turns a span of the text that naga read into one of `source`.
pub(super) fn unparsed(source: &Expanded, error: &ParseError, original: impl Fn(Span) -> Span) -> Diagnostic {
    let mut labels = error.labels().filter_map(|(span, label)| Some((original(span).to_range()?, label)));
    let (message, mut notes) = (error.message(), Vec::from_iter(error.notes()));
    let (range, label) = labels.next().unwrap_or_default();
    if let Some(error) = advice::reworded(source, message, range.clone()) {
        return error;
    }
    notes.splice(..0, Some(label).filter(|label| !message.contains(label)));

    let mut diagnostic = source.error(range, message);
    diagnostic.trace.splice(..0, labels.map(|(range, label)| (label.to_owned(), source.place(range))));
    Diagnostic {
        hint: (!notes.is_empty()).then(|| notes.join("; ").replace("types; (", "types (").replace(":;", ":")),
        ..diagnostic
    }
}

pub(super) fn invalid(source: &Expanded, module: &Module, error: &WithSpan<ValidationError>) -> Diagnostic {
    let (function, fault) = match error.as_inner() {
        ValidationError::Function { handle, source, .. } => (Some(&module.functions[*handle]), Some(source)),
        ValidationError::EntryPoint { name, source, .. } => (
            module.entry_points.iter().find(|entry| entry.name == *name).map(|entry| &entry.function),
            if let EntryPointError::Function(fault) = source { Some(fault) } else { None },
        ),
        _ => (None, None),
    };
    let explained = function.zip(fault).and_then(|(function, fault)| Scope { module, function }.explain(fault));
    let message = explained.unwrap_or_else(|| match *error.as_inner() {
        ValidationError::GlobalVariable { handle, ref name, source: GlobalVariableError::MissingTypeFlags { .. } } => {
            let ty = module.to_ctx().type_to_string(module.global_variables[handle].ty);
            format!("`{name}` cannot hold `{ty}` in this address space")
        }
        ValidationError::EntryPoint { ref name, source: EntryPointError::ForbiddenStageOperations, .. } => {
            format!("`{name}` uses what only another stage can, such as `textureSample`, a derivative or a barrier")
        }
        ref error => cause(error),
    });

    // The spans narrow from the function down, though one may be of a constant or a type that is declared elsewhere.
    let statement = function.zip(fault).and_then(|(function, fault)| statement_span(&function.body, fault));
    let spans = statement.into_iter().chain(error.spans().map(|(span, _)| *span)).filter_map(|span| span.to_range());
    let within = |outer: &Range<usize>, inner: &Range<usize>| outer.start <= inner.start && inner.end <= outer.end;
    let narrowest = spans.reduce(|outer, inner| if within(&outer, &inner) { inner } else { outer });
    let named = || {
        let outline = Outline::new(source.text.as_str(), Language::Wgsl);
        Some(outline.global(function?.name.as_deref()?)?.name.clone())
    };
    let diagnostic = source.error(narrowest.or_else(named).unwrap_or_default(), message);
    match error.as_inner() {
        ValidationError::GlobalVariable {
            source: GlobalVariableError::Alignment(AddressSpace::Uniform, ..), ..
        } => diagnostic
            .with_hint("in a uniform, array items and structs are 16 bytes apart: use `vec4f` or `@align(16)`"),
        _ => diagnostic,
    }
}

/// The statement at fault. naga gives only its operand, which for a variable is the declaration.
fn statement_span(block: &Block, fault: &FunctionError) -> Option<Span> {
    block.span_iter().find_map(|(statement, &span)| match (statement, fault) {
        (Statement::Return { value }, FunctionError::InvalidReturnType { expression, .. }) if value == expression => {
            Some(span)
        }
        (Statement::If { condition, .. }, FunctionError::InvalidIfType(faulty)) if condition == faulty => Some(span),
        (Statement::Store { pointer, value }, FunctionError::InvalidStoreTypes { pointer: to, value: from })
            if (pointer, value) == (to, from) =>
        {
            Some(span)
        }
        (Statement::Block(block), _) => statement_span(block, fault),
        (Statement::If { accept: a, reject: b, .. } | Statement::Loop { body: a, continuing: b, .. }, _) => {
            statement_span(a, fault).or_else(|| statement_span(b, fault))
        }
        (Statement::Switch { cases, .. }, _) => cases.iter().find_map(|case| statement_span(&case.body, fault)),
        _ => None,
    })
}

/// The innermost cause, without the handles that mean nothing to the user.
pub(crate) fn cause(error: &(dyn Error + 'static)) -> String {
    let text = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string();
    let is_handle = |word: &str| {
        let index = word.trim_start_matches("Some(").strip_prefix('[').and_then(|rest| rest.split_once(']'));
        index.is_some_and(|(index, _)| index.parse::<u32>().is_ok())
    };
    let mut text = text.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ");
    text.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
    text
}

struct Scope<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Scope<'_> {
    /// The common mistakes, with the types that naga's own words leave out.
    fn explain(&self, fault: &FunctionError) -> Option<String> {
        Some(match *fault {
            FunctionError::InvalidReturnType { expression, expected_ty } => {
                let expected = expected_ty.map_or("nothing".into(), |ty| self.name(ty));
                let found = expression.map_or(Some("nothing".into()), |value| self.type_of(value))?;
                format!("`{}` must return {expected}, but returns {found}", self.function.name.as_ref()?)
            }
            FunctionError::InvalidStoreTypes { pointer, value } => {
                let target = self.resolve(pointer)?.inner_with(&self.module.types).pointer_base_type()?;
                let target = self.module.to_ctx().type_resolution_to_string(&target);
                format!("cannot assign {} to `{target}`", self.type_of(value)?)
            }
            FunctionError::InvalidStorePointer(_) => "this cannot be assigned to".into(),
            FunctionError::InvalidIfType(condition) => {
                format!("a condition must be `bool`, not {}", self.type_of(condition)?)
            }
            FunctionError::InvalidCall {
                function,
                error: CallError::ArgumentType { index, required, seen_expression },
            } => {
                let (callee, found) = (self.module.functions[function].name.as_ref()?, self.type_of(seen_expression)?);
                format!("argument {} of `{callee}` must be {}, not {found}", index + 1, self.name(required))
            }
            FunctionError::InvalidCall { function, error: CallError::ArgumentCount { required, seen } } => {
                let callee = self.module.functions[function].name.as_ref()?;
                format!("`{callee}` takes {required} arguments, and is given {seen}")
            }
            FunctionError::Expression { handle, ref source } => match (source, &self.function.expressions[handle]) {
                (ExpressionError::InvalidBinaryOperandTypes { .. }, &Expression::Binary { op, left, right }) => {
                    let sign = naga::back::binary_operation_str(op);
                    format!("there is no `{sign}` for {} and {}", self.type_of(left)?, self.type_of(right)?)
                }
                (ExpressionError::Compose(_), Expression::Compose { ty, components }) => {
                    let parts: Option<Vec<_>> = components.iter().take(16).map(|&part| self.type_of(part)).collect();
                    format!("cannot make {} from {}", self.name(*ty), parts?.join(", "))
                }
                (ExpressionError::SelectValuesTypeMismatch { .. }, &Expression::Select { accept, reject, .. }) => {
                    format!("`select` cannot choose between {} and {}", self.type_of(reject)?, self.type_of(accept)?)
                }
                (
                    ExpressionError::InvalidImageCoordinateType(..),
                    &Expression::ImageSample { image, coordinate, .. },
                )
                | (ExpressionError::InvalidImageCoordinateType(..), &Expression::ImageLoad { image, coordinate, .. }) =>
                {
                    format!(
                        "{} is no coordinate for reading {} this way",
                        self.type_of(coordinate)?,
                        self.type_of(image)?
                    )
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn name(&self, ty: Handle<Type>) -> String {
        format!("`{}`", self.module.to_ctx().type_to_string(ty))
    }

    fn type_of(&self, expression: Handle<Expression>) -> Option<String> {
        Some(format!("`{}`", self.module.to_ctx().type_resolution_to_string(&self.resolve(expression)?)))
    }

    fn resolve(&self, expression: Handle<Expression>) -> Option<naga::proc::TypeResolution> {
        let Function { local_variables, arguments, expressions, .. } = self.function;
        let mut typifier = Typifier::new();
        typifier
            .grow(expression, expressions, &ResolveContext::with_locals(self.module, local_variables, arguments))
            .ok()?;
        Some(typifier[expression].clone())
    }
}
