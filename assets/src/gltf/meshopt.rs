//! Buffer views compressed by meshoptimizer.

use bytemuck::cast_slice_mut;
use bytes::Bytes;
use meshopt::ffi;

use super::fault::{Checked, Fault};
use super::schema::{Meshopt, MeshoptFilter as Filter, MeshoptMode as Mode};
use crate::budget::Budget;
use crate::data;

#[tracing::instrument(name = "decode_meshopt", skip_all)]
pub fn decode(view: &Meshopt, compressed: &[u8], budget: &Budget) -> Checked<Bytes> {
    let &Meshopt { count, byte_stride: stride, mode, filter, .. } = view;
    // The library asserts these, which would abort the process.
    let valid = match (mode, filter) {
        (Mode::Attributes, Filter::None | Filter::Exponential) => {
            (4..=256).contains(&stride) && stride.is_multiple_of(4)
        }
        (Mode::Attributes, Filter::Octahedral | Filter::Color) => matches!(stride, 4 | 8),
        (Mode::Attributes, Filter::Quaternion) => stride == 8,
        (Mode::Triangles, Filter::None) => matches!(stride, 2 | 4) && count.is_multiple_of(3),
        (Mode::Indices, Filter::None) => matches!(stride, 2 | 4),
        _ => false,
    };
    if !valid {
        return Err(Fault::new(format!(
            "meshopt has no {count} {mode:?} of {stride} bytes with the filter {filter:?}"
        )));
    }
    budget.spend(count, stride)?;

    let mut words = vec![0u32; (count * stride).div_ceil(4)];
    let decode = match mode {
        Mode::Attributes => ffi::meshopt_decodeVertexBuffer,
        Mode::Triangles => ffi::meshopt_decodeIndexBuffer,
        Mode::Indices => ffi::meshopt_decodeIndexSequence,
    };
    #[expect(unsafe_code, reason = "the crate's safe functions need the stride at compile time")]
    // SAFETY: `words` has aligned room for `count` items of `stride` bytes, and the input is given with its length.
    let status = unsafe { decode(words.as_mut_ptr().cast(), count, stride, compressed.as_ptr(), compressed.len()) };
    if status != 0 {
        return Err(Fault::new("its meshopt data is damaged"));
    }
    match (filter, stride) {
        (Filter::None, _) => {}
        (Filter::Octahedral, 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        (Filter::Octahedral, _) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        (Filter::Color, 4) => meshopt::decode_filter_color::<i8>(cast_slice_mut(&mut words)),
        (Filter::Color, _) => meshopt::decode_filter_color::<i16>(cast_slice_mut(&mut words)),
        (Filter::Quaternion, _) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
        (Filter::Exponential, _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
    }
    Ok(data::bytes(words).slice(..count * stride))
}
