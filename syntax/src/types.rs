//! The types of values, as far as an editor needs them.

use crate::Language;

/// A declaration in one of several files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol {
    pub file: usize,
    /// The index in that file's outline.
    pub declaration: usize,
}

/// In the order in which one gives way to the next, where an operator has operands of two kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    /// A whole number as written, which takes the type of what it meets.
    IntLiteral,
    Int,
    Uint,
    FloatLiteral,
    Half,
    Float,
    Double,
}

/// Each scalar's name and vectors' prefix in GLSL, and its name and vectors' suffix in WGSL.
const SPELLINGS: [(Scalar, [&str; 4]); 6] = [
    (Scalar::Bool, ["bool", "b", "bool", "<bool>"]),
    (Scalar::Int, ["int", "i", "i32", "i"]),
    (Scalar::Uint, ["uint", "u", "u32", "u"]),
    (Scalar::Float, ["float", "", "f32", "f"]),
    (Scalar::Half, ["float16_t", "f16", "f16", "h"]),
    (Scalar::Double, ["double", "d", "f64", "<f64>"]),
];

impl Scalar {
    /// The type that a variable gets from a value of this type.
    pub fn concrete(self) -> Self {
        match self {
            Self::IntLiteral => Self::Int,
            Self::FloatLiteral => Self::Float,
            other => other,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// With its number of components, which is 1 for a scalar.
    Vector(Scalar, u8),
    Matrix {
        scalar: Scalar,
        columns: u8,
        rows: u8,
    },
    Array(Box<Type>),
    /// A struct or block, with its name.
    Struct(String, Symbol),
    /// A texture, a sampler or an unknown type, as it was written.
    Other(String),
}

impl Type {
    /// The scalar, vector or matrix that a word names. WGSL's `vec3` without a suffix is one of literals.
    pub fn numeric(word: &str, language: Language) -> Option<Self> {
        let mut spellings = SPELLINGS.iter();
        let (prefix, is_matrix, rest) = match (word.split_once("vec"), word.split_once("mat")) {
            (Some((prefix, rest)), _) => (prefix, false, rest),
            (_, Some((prefix, rest))) => (prefix, true, rest),
            _ => {
                let column = if language == Language::Glsl { 0 } else { 2 };
                return spellings.find(|(_, names)| names[column] == word).map(|&(scalar, _)| Self::Vector(scalar, 1));
            }
        };
        let (columns, rows, suffix) = match *rest.as_bytes() {
            [columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4', ..] if is_matrix => (columns, rows, &rest[3..]),
            [size @ b'2'..=b'4', ..] if !is_matrix || language == Language::Glsl => (size, size, &rest[1..]),
            _ => return None,
        };
        let scalar = match (language, prefix, suffix) {
            (Language::Glsl, _, "") => spellings.find(|(_, names)| names[1] == prefix)?.0,
            (Language::Wgsl, "", "") => Scalar::IntLiteral,
            (Language::Wgsl, "", _) => spellings.find(|(_, names)| names[3] == suffix)?.0,
            _ => return None,
        };
        let (columns, rows) = (columns - b'0', rows - b'0');
        Some(if is_matrix { Self::Matrix { scalar, columns, rows } } else { Self::Vector(scalar, rows) })
    }

    pub fn of_number(text: &str, language: Language) -> Self {
        let lower = text.to_ascii_lowercase();
        let is_float =
            if lower.starts_with("0x") { lower.contains(['.', 'p']) } else { lower.contains(['.', 'e', 'f']) };
        let scalar = match lower.chars().next_back() {
            Some('u') => Scalar::Uint,
            Some('i') => Scalar::Int,
            Some('h') => Scalar::Half,
            Some('f') if is_float => Scalar::Float,
            _ if is_float && language == Language::Glsl => Scalar::Float,
            _ if is_float => Scalar::FloatLiteral,
            _ => Scalar::IntLiteral,
        };
        Self::Vector(scalar, 1)
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Self::Vector(scalar, _) | Self::Matrix { scalar, .. } => Some(scalar),
            _ => None,
        }
    }

    /// The same shape, of another scalar.
    pub fn with_scalar(self, scalar: Scalar) -> Self {
        match self {
            Self::Vector(_, size) => Self::Vector(scalar, size),
            Self::Matrix { columns, rows, .. } => Self::Matrix { scalar, columns, rows },
            other => other,
        }
    }

    /// What `value[index]` is.
    pub fn item(self) -> Option<Self> {
        match self {
            Self::Vector(scalar, 2..) => Some(Self::Vector(scalar, 1)),
            Self::Matrix { scalar, rows, .. } => Some(Self::Vector(scalar, rows)),
            Self::Array(item) => Some(*item),
            _ => None,
        }
    }

    /// The sets of letters that name a vector's components.
    pub fn swizzle_letters(language: Language) -> &'static [&'static str] {
        if language == Language::Glsl { &["xyzw", "rgba", "stpq"] } else { &["xyzw", "rgba"] }
    }

    /// What a swizzle such as `xy` of this type is.
    pub fn swizzled(&self, letters: &str, language: Language) -> Option<Self> {
        let Self::Vector(scalar, size) = *self else { return None };
        let fits = |set: &&str| letters.chars().all(|letter| set[..size.into()].contains(letter));
        let is_swizzle = (1..=4).contains(&letters.len()) && Self::swizzle_letters(language).iter().any(fits);
        is_swizzle.then_some(Self::Vector(scalar, letters.len() as u8))
    }

    /// What an arithmetic operator makes of two operands.
    pub fn combined(self, other: Self, is_product: bool) -> Option<Self> {
        let scalar = self.scalar()?.max(other.scalar()?);
        let shape = match (self, other) {
            (shape, Self::Vector(_, 1)) | (Self::Vector(_, 1), shape) => shape,
            (Self::Matrix { rows, .. }, Self::Vector(..)) => Self::Vector(scalar, rows),
            (Self::Vector(..), Self::Matrix { columns, .. }) => Self::Vector(scalar, columns),
            (Self::Matrix { rows, .. }, Self::Matrix { columns, .. }) if is_product => {
                Self::Matrix { scalar, columns, rows }
            }
            (shape, _) => shape,
        };
        Some(shape.with_scalar(scalar))
    }

    pub fn name(&self, language: Language) -> String {
        let scalar = self.scalar().map(Scalar::concrete);
        let names = SPELLINGS.iter().find(|(it, _)| Some(*it) == scalar).map_or([""; 4], |&(_, names)| names);
        let [glsl, prefix, wgsl, suffix] = names;
        match (self, language) {
            (Self::Vector(_, 1), Language::Glsl) => glsl.into(),
            (Self::Vector(_, 1), Language::Wgsl) => wgsl.into(),
            (Self::Vector(_, size), Language::Glsl) => format!("{prefix}vec{size}"),
            (Self::Vector(_, size), Language::Wgsl) => format!("vec{size}{suffix}"),
            (Self::Matrix { columns, rows, .. }, Language::Glsl) if columns == rows => format!("{prefix}mat{rows}"),
            (Self::Matrix { columns, rows, .. }, Language::Glsl) => format!("{prefix}mat{columns}x{rows}"),
            (Self::Matrix { columns, rows, .. }, Language::Wgsl) => format!("mat{columns}x{rows}{suffix}"),
            (Self::Array(item), Language::Glsl) => format!("{}[]", item.name(language)),
            (Self::Array(item), Language::Wgsl) => format!("array<{}>", item.name(language)),
            (Self::Struct(name, _) | Self::Other(name), _) => name.clone(),
        }
    }
}
