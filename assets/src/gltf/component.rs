//! The types of an accessor's numbers.

use bytemuck::Pod;

use super::fault::{Checked, Fault};
use super::schema::Kind;
use crate::data;

impl Kind {
    pub fn components(self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Vec4 | Self::Mat2 => 4,
            Self::Mat3 => 9,
            Self::Mat4 => 16,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub fn new(code: u32) -> Checked<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(Fault::new(format!("{code} is not a component type"))),
        })
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    pub fn normalize(self, values: &mut [f32]) {
        let greatest = match self {
            Self::I8 => 127.0,
            Self::U8 => 255.0,
            Self::I16 => 32767.0,
            Self::U16 => 65535.0,
            Self::U32 => u32::MAX as f32,
            Self::F32 => return,
        };
        values.iter_mut().for_each(|value| *value = (*value / greatest).max(-1.0));
    }

    pub fn floats(self, packed: &[u8]) -> Vec<f32> {
        match self {
            Self::I8 => convert::<i8, _>(packed, f32::from),
            Self::U8 => convert::<u8, _>(packed, f32::from),
            Self::I16 => convert::<i16, _>(packed, f32::from),
            Self::U16 => convert::<u16, _>(packed, f32::from),
            Self::U32 => convert(packed, |value: u32| value as f32),
            Self::F32 => data::items(packed).into_owned(),
        }
    }

    pub fn indices(self, packed: &[u8]) -> Checked<Vec<u32>> {
        match self {
            Self::U8 => Ok(convert::<u8, _>(packed, u32::from)),
            Self::U16 => Ok(convert::<u16, _>(packed, u32::from)),
            Self::U32 => Ok(data::items(packed).into_owned()),
            _ => Err(Fault::new("indices must be unsigned whole numbers")),
        }
    }
}

fn convert<T: Pod, U>(packed: &[u8], change: impl Fn(T) -> U) -> Vec<U> {
    data::items::<T>(packed).iter().copied().map(change).collect()
}
