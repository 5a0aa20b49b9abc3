//! Typed views of bytes, without a copy where alignment allows.

use std::borrow::Cow;

use bytemuck::Pod;
use bytes::Bytes;
use reglow_protocol::Blob;

const _: () = assert!(cfg!(target_endian = "little"), "files and GPUs are little-endian, and numbers are cast as such");

struct Owner<T>(Vec<T>);

impl<T: Pod> AsRef<[u8]> for Owner<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

pub fn bytes<T: Pod + Send>(items: Vec<T>) -> Bytes {
    Bytes::from_owner(Owner(items))
}

pub fn blob<T: Pod + Send>(items: Vec<T>) -> Blob {
    Blob::new(bytes(items))
}

pub fn items<T: Pod>(bytes: &[u8]) -> Cow<'_, [T]> {
    bytemuck::try_cast_slice(bytes).map_or_else(|_| bytemuck::pod_collect_to_vec(bytes).into(), Cow::Borrowed)
}

/// The least and greatest finite numbers in each of `N` interleaved lanes. Many lanes let the loop be vectorised.
pub struct Extremes<const N: usize> {
    pub low: [f32; N],
    pub high: [f32; N],
}

impl<const N: usize> Default for Extremes<N> {
    fn default() -> Self {
        Self { low: [f32::INFINITY; N], high: [f32::NEG_INFINITY; N] }
    }
}

impl<const N: usize> Extremes<N> {
    pub fn add(&mut self, values: &[f32]) {
        let (whole, rest) = values.as_chunks::<N>();
        let rest = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f32::NAN));
        let Self { mut low, mut high } = *self;
        for values in whole.iter().chain([&rest]) {
            for lane in 0..N {
                // This turns an infinity into NaN, which fails both comparisons.
                let value = values[lane] + values[lane] * 0.0;
                low[lane] = if value < low[lane] { value } else { low[lane] };
                high[lane] = if value > high[lane] { value } else { high[lane] };
            }
        }
        *self = Self { low, high };
    }
}
