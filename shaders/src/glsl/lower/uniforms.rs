//! Uniforms, each in a global of its own that every backend lays out alike.
//!
//! Arrays of structs are turned inside out: `lamps[i].power` is item `i` of one array of all the powers. That leaves no
//! padding to agree on, no sampler inside a struct, and nothing for members that are never read.

use std::collections::BTreeMap;

use naga::BinaryOperator::{Add, Multiply};
use naga::{AddressSpace, Expression, ScalarKind};
use reglow_protocol::{Builtin, Numbers, Scalar, Source, Uniform};

use super::memory::Step;
use super::module::{Global, Key, Lowering};
use super::spirv::{Class, Id};
use super::ty::{Leaf, Ty};
use super::writer::{Expr, Writer};

/// Bytes in a `vec4`, which is what array items and matrix columns are widened to.
const ROW: u32 = 16;

/// A path, split into what chooses the global and what chooses the item in it.
pub struct Route {
    pub members: Vec<u32>,
    /// Each index, with the length of its array.
    items: Vec<(Step, u32)>,
    /// The scalar, vector or matrix that the path gets to.
    pub ty: Ty,
}

impl Route {
    pub fn new(mut ty: Ty, path: &[Step]) -> Self {
        let (mut members, mut items, mut path) = (Vec::new(), Vec::new(), path.iter());
        while ty.is_aggregate() {
            let step = *path.next().unwrap_or(&Step::Fixed(0));
            let index = step.fixed().unwrap_or(0);
            match ty {
                Ty::Struct(_) => members.push(index),
                _ => items.push((step, ty.count())),
            }
            ty = ty.part(index);
        }
        Self { members, items, ty }
    }

    fn of(whole: &Ty, leaf: &Leaf) -> Self {
        Self::new(whole.clone(), &leaf.path.iter().map(|&index| Step::Fixed(index)).collect::<Vec<_>>())
    }

    /// The item, if no index is variable.
    fn fixed_item(&self) -> Option<u32> {
        self.items.iter().try_fold(0, |item, &(step, length)| Some(item * length + step.fixed()?))
    }

    fn stored(&self) -> Ty {
        match self.ty {
            Ty::Matrix { columns, .. } => Ty::Matrix { columns, rows: 4 },
            _ => {
                let kind = if self.ty.kind() == ScalarKind::Bool { ScalarKind::Uint } else { self.ty.kind() };
                Ty::Vector(kind, if self.items.is_empty() { self.ty.count() } else { 4 })
            }
        }
    }
}

/// Whether reflection lists this as one thing.
pub fn is_whole(ty: &Ty) -> bool {
    !ty.is_aggregate() || matches!(ty, Ty::Array(item, _) if !item.is_aggregate() && !item.has_image())
}

impl Writer<'_> {
    /// Reads a scalar, vector or matrix. A bool comes as a `uint`.
    pub fn uniform(&self, id: Id, path: &[Step]) -> Expr {
        if let Some(value) = self.declared_uniform(id, path) {
            return value;
        }
        let route = Route::new(self.spirv.variables[&id].ty.clone(), path);
        let global = self.lowering.global(Key::Column(id, route.members.clone()), || self.lowering.column(id, &route));
        let mut pointer = self.add(Expression::GlobalVariable(global));
        if let Some((&(first, _), rest)) = route.items.split_first() {
            let index = |step| match step {
                Step::Fixed(index) => self.int(index as i32),
                Step::Variable(index) => index,
            };
            let next = |item, &(step, length): &(Step, u32)| {
                self.binary(self.binary(item, Multiply, self.int(length as i32)), Add, index(step))
            };
            let variable = || Step::Variable(rest.iter().fold(index(first), next));
            pointer = self.follow(pointer, &[route.fixed_item().map_or_else(variable, Step::Fixed)]);
        }
        let (stored, ty) = (self.add(Expression::Load { pointer }), &route.ty);
        let value = match *ty {
            Ty::Matrix { columns, rows: ..4 } => {
                self.compose(ty, (0..columns).map(|column| self.truncate(self.part(stored, column), &ty.part(0))))
            }
            Ty::Vector(_, ..4) if !route.items.is_empty() => self.truncate(stored, ty),
            _ => stored,
        };
        self.follow(value, &path[route.members.len() + route.items.len()..])
    }

    /// A `vec2` with the pixels of the target.
    pub fn target_size(&self) -> Expr {
        self.supplied_uniform(reglow_protocol::TARGET_SIZE, Ty::Vector(ScalarKind::Float, 2))
    }

    /// Adds a uniform that the source does not declare, and reads it.
    pub fn supplied_uniform(&self, name: &str, ty: Ty) -> Expr {
        let global = self.lowering.add_global(name, AddressSpace::Uniform, self.lowering.naga_type(&ty));
        let uniform = reflect(&Leaf { name: name.into(), path: Vec::new(), ty }, 0, None);
        self.lowering.unit.borrow_mut().uniforms.push((global, vec![uniform]));
        self.add(Expression::Load { pointer: self.add(Expression::GlobalVariable(global)) })
    }
}

impl Lowering<'_> {
    fn column(&self, id: Id, route: &Route) -> Global {
        let variable = &self.spirv.variables[&id];
        let mut ty = self.naga_type(&route.stored());
        if !route.items.is_empty() {
            ty = self.array(ty, Some(route.items.iter().map(|&(_, length)| length).product()));
        }
        let uniforms: Vec<_> = (variable.ty.leaves(&variable.name, is_whole).iter())
            .map(|leaf| (leaf, Route::of(&variable.ty, leaf)))
            .filter(|(_, to_leaf)| to_leaf.members == route.members)
            .map(|(leaf, to_leaf)| reflect(leaf, to_leaf.fixed_item().unwrap_or(0), self.default(id, leaf)))
            .collect();
        let global = self.add_global(&uniforms[0].name, AddressSpace::Uniform, ty);
        self.unit.borrow_mut().uniforms.push((global, uniforms));
        global
    }

    pub fn default(&self, id: Id, leaf: &Leaf) -> Option<Source> {
        let variable = &self.spirv.variables[&id];
        if let Some(initialiser) = variable.initialiser {
            return Some(Source::Value(self.spirv.numbers(initialiser, &leaf.path)));
        }
        if let Ty::Struct(block) = &variable.ty
            && let Some(members) = Builtin::block(&block.name).or_else(|| Builtin::block(&variable.name))
        {
            return members.get(leaf.path[0] as usize).copied().map(Source::Builtin);
        }
        Some(Source::Builtin(match leaf.name.as_str() {
            "gl_ModelViewMatrix" => Builtin::ModelView,
            "gl_ModelViewMatrixInverse" => Builtin::InverseModelView,
            "gl_ProjectionMatrix" => Builtin::Projection,
            "gl_ProjectionMatrixInverse" => Builtin::InverseProjection,
            "gl_ModelViewProjectionMatrix" => Builtin::ModelViewProjection,
            "gl_ModelViewProjectionMatrixInverse" => Builtin::InverseModelViewProjection,
            "gl_NormalMatrix" | "gl_ModelViewMatrixInverseTranspose" => Builtin::Normal,
            "gl_DepthRange.near" => return Some(Source::Value(vec![0.0])),
            "gl_DepthRange.far" | "gl_DepthRange.diff" => return Some(Source::Value(vec![1.0])),
            "gl_TextureMatrix" => {
                return Some(Source::Value((0..leaf.ty.numbers()).map(|at| f64::from(at % 16 % 5 == 0)).collect()));
            }
            _ => return None,
        }))
    }

    /// Another stage may read a uniform that only this one initialises.
    pub fn initialisers(&self) -> BTreeMap<String, Numbers> {
        let uniforms = self.spirv.variables.values().filter(|variable| variable.class == Class::Uniform);
        let initialised = uniforms.filter_map(|variable| Some((variable, variable.initialiser?)));
        let leaves = initialised.flat_map(|(variable, value)| {
            let leaves = variable.ty.leaves(&variable.name, is_whole).into_iter();
            leaves.map(move |leaf| (leaf.name, self.spirv.numbers(value, &leaf.path)))
        });
        leaves.collect()
    }

    /// The names of the uniforms and textures that the code does not read.
    pub fn unused_uniforms(&self) -> Vec<String> {
        let globals = self.globals.borrow();
        let mut unused = Vec::new();
        for (&id, variable) in self.spirv.variables.iter().filter(|(_, variable)| variable.class == Class::Uniform) {
            for leaf in variable.ty.leaves(&variable.name, is_whole) {
                let key = match leaf.ty {
                    Ty::Image(_) => Key::Texture(leaf.name.clone()),
                    _ => Key::Column(id, Route::of(&variable.ty, &leaf).members),
                };
                if !globals.contains_key(&key) {
                    unused.push(leaf.name);
                }
            }
        }
        unused
    }
}

/// Describes a leaf that starts at this item of its global.
pub fn reflect(leaf: &Leaf, item: u32, default: Option<Source>) -> Uniform {
    let items = leaf.ty.is_aggregate().then(|| leaf.ty.count());
    let ty = if items.is_some() { leaf.ty.part(0) } else { leaf.ty.clone() };
    let (columns, rows) = if let Ty::Matrix { columns, rows } = ty { (columns, rows) } else { (1, ty.count()) };
    let scalar = match ty.kind() {
        ScalarKind::Sint => Scalar::Int,
        ScalarKind::Uint => Scalar::Uint,
        ScalarKind::Bool => Scalar::Bool,
        _ => Scalar::Float,
    };
    let item_stride = columns * ROW;
    let (name, rows, columns, offset) = (leaf.name.clone(), rows as u8, columns as u8, item * item_stride);
    Uniform {
        name,
        scalar,
        rows,
        columns,
        items,
        offset,
        column_stride: ROW,
        item_stride,
        default,
        is_guessed: false,
        range: None,
    }
}
