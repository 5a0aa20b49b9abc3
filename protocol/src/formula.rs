//! Arithmetic that gives a target's width or height.

use serde::{Deserialize, Serialize};

use crate::MAX_IMAGE_SIDE;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Formula {
    Number(f64),
    /// The window's width in pixels.
    Width,
    /// The window's height in pixels.
    Height,
    /// The first number of one of [`Scene::params`](crate::Scene::params).
    Param(String),
    Unary(Unary, Box<Formula>),
    Binary(Binary, Box<[Formula; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Unary {
    Floor,
    Ceil,
    Round,
    Abs,
    Sqrt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Binary {
    #[strum(serialize = "+")]
    Add,
    #[strum(serialize = "-")]
    Subtract,
    #[strum(serialize = "*")]
    Multiply,
    #[strum(serialize = "/")]
    Divide,
    Min,
    Max,
    Pow,
}

impl Formula {
    /// The value, rounded down to a length that a texture's side can have. An unknown parameter is 0.
    pub fn pixels(&self, window: [u32; 2], param: &dyn Fn(&str) -> Option<f64>) -> u32 {
        (self.value(window, param) as u32).clamp(1, MAX_IMAGE_SIDE)
    }

    /// The names of the parameters that it reads.
    pub fn params(&self) -> Vec<&str> {
        match self {
            Self::Number(_) | Self::Width | Self::Height => Vec::new(),
            Self::Param(name) => vec![name.as_str()],
            Self::Unary(_, operand) => operand.params(),
            Self::Binary(_, operands) => operands.iter().flat_map(Self::params).collect(),
        }
    }

    /// The value as it is, for a window of this size.
    pub fn value(&self, window: [u32; 2], param: &dyn Fn(&str) -> Option<f64>) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Width => window[0].into(),
            Self::Height => window[1].into(),
            Self::Param(name) => param(name).unwrap_or(0.0),
            Self::Unary(operation, operand) => {
                let operand = operand.value(window, param);
                match operation {
                    Unary::Floor => operand.floor(),
                    Unary::Ceil => operand.ceil(),
                    Unary::Round => operand.round(),
                    Unary::Abs => operand.abs(),
                    Unary::Sqrt => operand.sqrt(),
                }
            }
            Self::Binary(operation, operands) => {
                let (left, right) = (operands[0].value(window, param), operands[1].value(window, param));
                match operation {
                    Binary::Add => left + right,
                    Binary::Subtract => left - right,
                    Binary::Multiply => left * right,
                    Binary::Divide => left / right,
                    Binary::Min => left.min(right),
                    Binary::Max => left.max(right),
                    Binary::Pow => left.powf(right),
                }
            }
        }
    }
}
