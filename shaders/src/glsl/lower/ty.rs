//! GLSL's types, and the flat names of their parts.

use std::rc::Rc;

use naga::{ScalarKind, VectorSize};
use rspirv::spirv::{Dim, ImageFormat};

use super::spirv::Id;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Void,
    /// A vector, or with size 1 a scalar.
    Vector(ScalarKind, u32),
    Matrix {
        columns: u32,
        rows: u32,
    },
    /// The last member of a buffer has no length.
    Array(Rc<Ty>, Option<u32>),
    Struct(Rc<Struct>),
    Image(Image),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    pub id: Id,
    pub name: String,
    pub members: Vec<(String, Ty)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub kind: ScalarKind,
    pub dim: Dim,
    pub shadow: bool,
    pub arrayed: bool,
    pub multisampled: bool,
    /// The format of a storage image.
    pub storage: Option<ImageFormat>,
}

/// The rules by which a block's members get their places.
#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Std140,
    Std430,
}

/// A part of a variable.
pub struct Leaf {
    /// As the user would write it: `lamps[1].power`.
    pub name: String,
    pub path: Vec<u32>,
    pub ty: Ty,
}

impl Ty {
    pub const FLOAT: Self = Self::Vector(ScalarKind::Float, 1);
    pub const INT: Self = Self::Vector(ScalarKind::Sint, 1);

    /// How many components, columns, items or members it has.
    pub fn count(&self) -> u32 {
        match self {
            Self::Void | Self::Image(_) => 0,
            Self::Vector(_, count) | Self::Matrix { columns: count, .. } => *count,
            Self::Array(_, length) => length.unwrap_or(1),
            Self::Struct(of) => of.members.len() as u32,
        }
    }

    pub fn part(&self, index: u32) -> Self {
        match self {
            Self::Void | Self::Image(_) => Self::Void,
            Self::Vector(kind, _) => Self::Vector(*kind, 1),
            Self::Matrix { rows, .. } => Self::Vector(ScalarKind::Float, *rows),
            Self::Array(item, _) => Self::clone(item),
            Self::Struct(of) => of.members[index as usize].1.clone(),
        }
    }

    /// The name of a part of something of this type that is called `whole`. A block may have no name.
    pub fn part_name(&self, whole: &str, index: u32) -> String {
        match self {
            Self::Struct(of) if whole.is_empty() => of.members[index as usize].0.clone(),
            Self::Struct(of) => format!("{whole}.{}", of.members[index as usize].0),
            _ => format!("{whole}[{index}]"),
        }
    }

    pub fn kind(&self) -> ScalarKind {
        match self {
            Self::Vector(kind, _) => *kind,
            _ => ScalarKind::Float,
        }
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Struct(_))
    }

    pub fn has_image(&self) -> bool {
        match self {
            Self::Image(_) => true,
            Self::Array(item, _) => item.has_image(),
            Self::Struct(of) => of.members.iter().any(|(_, ty)| ty.has_image()),
            _ => false,
        }
    }

    /// How many numbers it holds.
    pub fn numbers(&self) -> u64 {
        match self {
            Self::Void | Self::Image(_) => 1,
            Self::Vector(_, size) => u64::from(*size),
            Self::Struct(of) => of.members.iter().map(|(_, ty)| ty.numbers()).sum(),
            _ => self.part(0).numbers() * u64::from(self.count()),
        }
    }

    /// The parts of a variable called `name`, split until they are `whole`.
    pub fn leaves(&self, name: &str, whole: fn(&Self) -> bool) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        let mut open = vec![Leaf { name: name.into(), path: Vec::new(), ty: self.clone() }];
        while let Some(leaf) = open.pop() {
            if whole(&leaf.ty) {
                leaves.push(leaf);
                continue;
            }
            open.extend((0..leaf.ty.count()).rev().map(|index| Leaf {
                name: leaf.ty.part_name(&leaf.name, index),
                path: [&leaf.path[..], &[index]].concat(),
                ty: leaf.ty.part(index),
            }));
        }
        leaves
    }
}

pub fn vector_size(size: u32) -> VectorSize {
    match size {
        2 => VectorSize::Bi,
        3 => VectorSize::Tri,
        _ => VectorSize::Quad,
    }
}

pub fn scalar(kind: ScalarKind) -> naga::Scalar {
    if kind == ScalarKind::Bool { naga::Scalar::BOOL } else { naga::Scalar { kind, width: 4 } }
}
