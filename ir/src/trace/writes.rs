//! Which of the user's names a statement gives a value, and that value.

use naga::{AddressSpace, Block, Expression, ScalarKind, Statement, TypeInner};

use super::code::{Code, Number};
use super::layout::{Role, Shape};
use super::observe::Original;
use crate::{Id, root};

/// Of a variable with more numbers than this, only the part that was written is recorded.
const MAX_NUMBERS: u32 = 64;

pub(super) struct Write {
    /// As in [`SiteKind::Write`](super::SiteKind::Write).
    pub name: String,
    pub role: Role,
    pub shape: Shape,
    pub indices: Vec<Number>,
    pub numbers: Vec<Number>,
}

impl Original<'_> {
    pub fn whole(&self, code: &Code, name: String, role: Role, value: Id, ty: &TypeInner) -> Option<Write> {
        let shape = self.small_shape(ty)?;
        Some(Write { name, role, shape, indices: Vec::new(), numbers: code.numbers(value, ty, &self.module.types) })
    }

    fn small_shape(&self, ty: &TypeInner) -> Option<Shape> {
        Shape::of(ty, &self.module.types).filter(|shape| shape.words() <= MAX_NUMBERS)
    }

    /// The type that a pointer leads to, as a load gives it.
    fn pointee(&self, pointer: &TypeInner) -> Option<TypeInner> {
        Some(match *pointer.pointer_base_type()?.inner_with(&self.module.types) {
            TypeInner::Atomic(scalar) => TypeInner::Scalar(scalar),
            ref other => other.clone(),
        })
    }

    pub fn parameters(&self, code: &Code) -> Vec<Write> {
        let parameters = self.arguments.iter().zip(0..).filter_map(|(argument, index)| {
            let (name, ty) = (argument.name.clone()?, &self.module.types[argument.ty].inner);
            let value = code.add(Expression::FunctionArgument(index));
            match self.pointee(ty) {
                Some(ty) => {
                    self.small_shape(&ty)?;
                    self.whole(code, name, Role::Parameter, code.load(value), &ty)
                }
                None => self.whole(code, name, Role::Parameter, value, ty),
            }
        });
        parameters.collect()
    }

    /// The name and role of the variable that an expression stands for.
    fn variable(&self, variable: Id) -> Option<(String, Role)> {
        let (name, role) = match self.expressions[variable] {
            Expression::LocalVariable(local) => (&self.locals[local].name, Role::Local),
            Expression::FunctionArgument(index) => (&self.arguments[index as usize].name, Role::Local),
            Expression::GlobalVariable(global) => (&self.module.global_variables[global].name, Role::Global),
            _ => return None,
        };
        Some((name.clone()?, role))
    }

    /// The type of a variable that is recorded whole. Other invocations write to shared memory too, so it never is.
    fn whole_type(&self, variable: Id) -> Option<TypeInner> {
        let is_own = matches!(self.ty(variable).pointer_space()?, AddressSpace::Function | AddressSpace::Private);
        self.pointee(self.ty(variable)).filter(|ty| is_own && self.small_shape(ty).is_some())
    }

    /// What a store has just written.
    pub fn written(&self, code: &Code, statement: &Statement) -> Option<Write> {
        let (pointer, value) = match *statement {
            Statement::Store { pointer, value } => (pointer, Some(value)),
            Statement::Atomic { pointer, .. } => (pointer, None),
            Statement::ImageStore { image, coordinate, value, .. } => {
                let indices = code.numbers(coordinate, self.ty(coordinate), &self.module.types);
                let name = format!("{}[{}]", self.variable(image)?.0, vec!["{}"; indices.len()].join(", "));
                return Some(Write { indices, ..self.whole(code, name, Role::Global, value, self.ty(value))? });
            }
            _ => return None,
        };
        let variable = root(self.expressions, pointer);
        let (mut name, role) = self.variable(variable)?;
        if let Some(ty) = self.whole_type(variable).filter(|_| pointer != variable) {
            return self.whole(code, name, role, code.load(variable), &ty);
        }
        let mut indices = Vec::new();
        self.spell_path(pointer, &mut name, &mut indices);
        let ty = self.pointee(self.ty(pointer))?;
        Some(Write { indices, ..self.whole(code, name, role, value.unwrap_or_else(|| code.load(pointer)), &ty)? })
    }

    /// Appends the way from a variable to a part of it, such as `[{}].mass`.
    fn spell_path(&self, pointer: Id, name: &mut String, indices: &mut Vec<Number>) {
        match self.expressions[pointer] {
            Expression::Access { base, index } => {
                self.spell_path(base, name, indices);
                *name += "[{}]";
                let scalar = self.ty(index).scalar().unwrap_or(naga::Scalar { kind: ScalarKind::Uint, width: 4 });
                indices.push((index, scalar));
            }
            Expression::AccessIndex { base, index } => {
                self.spell_path(base, name, indices);
                match self.pointee(self.ty(base)) {
                    Some(TypeInner::Struct { members, .. }) => {
                        // A GLSL buffer with one member goes by that member's name.
                        let member = members[index as usize].name.as_deref().unwrap_or_default();
                        if members.len() > 1 || member != name {
                            name.extend([".", member]);
                        }
                    }
                    Some(TypeInner::Vector { .. }) => *name += [".x", ".y", ".z", ".w"][index as usize],
                    _ => *name += &format!("[{index}]"),
                }
            }
            _ => {}
        }
    }

    /// Whether the statement at `index` stores part of a variable, and the next stores another part for the same line.
    /// Front ends spell `colour.rg = …` that way.
    pub fn is_continued(&self, block: &Block, index: usize) -> bool {
        let partly_stored = |statement: &Statement| match *statement {
            Statement::Store { pointer, .. } => Some(root(self.expressions, pointer)).filter(|&it| it != pointer),
            _ => None,
        };
        let Some(variable) = partly_stored(&block[index]) else { return false };
        let only_picks = |statement: &Statement| match statement {
            Statement::Emit(range) => {
                range.clone().all(|it| matches!(self.expressions[it], Expression::AccessIndex { .. }))
            }
            _ => false,
        };
        let mut rest = block.span_iter().skip(index);
        let own_span = rest.next().map(|(_, span)| span);
        rest.find(|(statement, _)| !only_picks(statement)).is_some_and(|(next, span)| {
            Some(span) == own_span
                && partly_stored(next).is_some_and(|next| self.expressions[next] == self.expressions[variable])
                && self.whole_type(variable).is_some()
        })
    }
}
