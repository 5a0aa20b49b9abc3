//! Reading parts of a table from its buffer.

use naga::proc::TypeResolution;
use naga::{
    BinaryOperator, Expression, GlobalVariable, Handle, Literal, MathFunction, Module, Scalar, ScalarKind, TypeInner,
};
use rustc_hash::FxHashMap;

use super::MAX_PLAIN;
use crate::analysis::scalars;
use crate::edit::type_handle;
use crate::{Builder, Id};

/// A part of a table: its type, and the index of its first word, which is `start` plus the value of `offset`.
#[derive(Clone)]
pub(super) struct View {
    pub ty: TypeResolution,
    pub start: u32,
    pub offset: Option<Id>,
    pub is_pointer: bool,
}

/// Replaces the reads of one function.
pub(super) struct Reader<'a> {
    pub module: &'a mut Module,
    pub buffer: Handle<GlobalVariable>,
    pub views: FxHashMap<Id, View>,
}

impl Reader<'_> {
    /// The old expression is added too, for the uses that need a whole table. It goes once nothing uses it.
    pub fn replace(&mut self, builder: &mut Builder, expression: Expression, whole: Option<&View>) -> Id {
        let view = match expression {
            Expression::Load { pointer } => {
                self.views.get(&pointer).map(|view| View { is_pointer: false, ..view.clone() })
            }
            Expression::AccessIndex { base, index } => self.views.get(&base).map(|view| self.part(view, index)),
            Expression::Access { base, index } => self.views.get(&base).map(|view| self.item(builder, view, index)),
            _ => whole.cloned(),
        };
        match view {
            Some(view) if !view.is_pointer && self.count(&view.ty) <= MAX_PLAIN => self.read(builder, &view),
            _ => {
                let id = builder.add(expression);
                self.views.extend(view.map(|view| (id, view)));
                id
            }
        }
    }

    fn count(&self, ty: &TypeResolution) -> u32 {
        scalars(&self.module.types, ty.inner_with(&self.module.types))
    }

    fn part(&self, view: &View, index: u32) -> View {
        let whole = view.ty.inner_with(&self.module.types);
        let part = |index: u32| whole.component_type(index as usize).expect("only a composite is indexed");
        let skipped = match whole {
            TypeInner::Struct { .. } => (0..index).map(|before| self.count(&part(before))).sum(),
            _ => index * self.count(&part(0)),
        };
        View { ty: part(index), start: view.start + skipped, ..view.clone() }
    }

    /// An index out of range gives the last item, as it does for an array that stays in the module.
    fn item(&self, builder: &mut Builder, view: &View, index: Id) -> View {
        let (first, length) = (self.part(view, 0), view.ty.inner_with(&self.module.types).components().unwrap_or(1));
        let arg = builder.add(Expression::As { expr: index, kind: ScalarKind::Uint, convert: Some(4) });
        let arg1 = Some(builder.add(Expression::Literal(Literal::U32(length - 1))));
        let index = builder.add(Expression::Math { fun: MathFunction::Min, arg, arg1, arg2: None, arg3: None });
        let right = with_word(builder, index, BinaryOperator::Multiply, self.count(&first.ty));
        let sum = view.offset.map(|left| builder.add(Expression::Binary { op: BinaryOperator::Add, left, right }));
        View { offset: sum.or(Some(right)), ..first }
    }

    fn read(&mut self, builder: &mut Builder, view: &View) -> Id {
        let inner = view.ty.inner_with(&self.module.types);
        let TypeInner::Scalar(Scalar { kind, .. }) = *inner else {
            let parts: Vec<_> = (0..inner.components().unwrap_or(0)).map(|index| self.part(view, index)).collect();
            let components = parts.iter().map(|part| self.read(builder, part)).collect();
            return builder.add(Expression::Compose { ty: type_handle(self.module, view.ty.clone()), components });
        };
        let offset = view.offset.unwrap_or_else(|| builder.add(Expression::Literal(Literal::U32(0))));
        let word = with_word(builder, offset, BinaryOperator::Add, view.start);
        let indices = [(BinaryOperator::ShiftRight, 2), (BinaryOperator::And, 3)];
        let pointer =
            indices.into_iter().fold(builder.add(Expression::GlobalVariable(self.buffer)), |base, (op, bits)| {
                let index = with_word(builder, word, op, bits);
                builder.add(Expression::Access { base, index })
            });
        let expr = builder.add(Expression::Load { pointer });
        match kind {
            ScalarKind::Bool => builder.add(Expression::As { expr, kind, convert: Some(naga::BOOL_WIDTH) }),
            ScalarKind::Uint => expr,
            _ => builder.add(Expression::As { expr, kind, convert: None }),
        }
    }
}

fn with_word(builder: &mut Builder, left: Id, op: BinaryOperator, word: u32) -> Id {
    let right = builder.add(Expression::Literal(Literal::U32(word)));
    builder.add(Expression::Binary { op, left, right })
}
