//! Accessors, as tightly packed floats or indices. Data that is already so is shared with the file.

use std::slice::Chunks;
use std::sync::OnceLock;

use bytemuck::Pod;
use bytes::Bytes;
use reglow_protocol::{Attribute, Blob, Bounds, Indices};

use super::component::Component;
use super::fault::{Checked, Fault, Within, item};
use super::schema::{Accessor, Document, Kind, Sparse};
use super::{buffers, meshopt};
use crate::budget::Budget;
use crate::{data, mesh};

/// What has been made of one accessor. Many primitives may share it.
#[derive(Default)]
struct Cached {
    attribute: OnceLock<Checked<Attribute>>,
    indices: OnceLock<Checked<(Indices, u32)>>,
    bounds: OnceLock<Bounds>,
}

pub struct Reader<'a> {
    pub document: &'a Document<'a>,
    pub budget: Budget,
    /// The size of the model's file and buffers.
    pub input_bytes: usize,
    buffers: Vec<Bytes>,
    decompressed: Vec<OnceLock<Checked<Bytes>>>,
    cached: Vec<Cached>,
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document, buffers: Vec<Bytes>, file_bytes: usize) -> Self {
        let input_bytes = file_bytes + buffers.iter().map(Bytes::len).sum::<usize>();
        let decompressed = vec![OnceLock::new(); document.buffer_views.len()];
        let cached = document.accessors.iter().map(|_| Cached::default()).collect();
        Self { document, budget: Budget::for_input(input_bytes), input_bytes, buffers, decompressed, cached }
    }

    pub fn view(&self, index: usize) -> Checked<Bytes> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let Some(packed) = &view.extensions.meshopt else {
            return buffers::slice(&self.buffers, view.buffer, view.byte_offset, view.byte_length)
                .within("bufferViews", index);
        };
        let decompress = || {
            let compressed = buffers::slice(&self.buffers, packed.buffer, packed.byte_offset, packed.byte_length)?;
            meshopt::decode(packed, &compressed, &self.budget)
        };
        self.decompressed[index].get_or_init(decompress).clone().within("bufferViews", index)
    }

    /// An accessor that must be of one of these kinds to serve as `purpose`.
    pub fn accessor(&self, index: usize, kinds: &[Kind], purpose: &str) -> Checked<&'a Accessor> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        if !kinds.contains(&accessor.kind) {
            let [wanted, found] = [kinds[0], accessor.kind].map(|kind| format!("{kind:?}").to_uppercase());
            return Err(Fault::new(format!("{purpose} must be {wanted}, but accessor {index} is {found}")));
        }
        Ok(accessor)
    }

    /// A copy of an accessor's numbers. `T` is made of floats.
    pub fn values<T: Pod>(&self, index: usize, kind: Kind, purpose: &str) -> Checked<Vec<T>> {
        self.budget.spend(self.accessor(index, &[kind], purpose)?.count, kind.components() * 4)?;
        Ok(data::items(self.attribute(index)?.data.bytes()).into_owned())
    }

    pub fn attribute(&self, index: usize) -> Checked<Attribute> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let read = || Ok(Attribute { components: accessor.kind.components() as u8, data: self.floats(accessor)? });
        self.cached[index].attribute.get_or_init(read).clone().within("accessors", index)
    }

    pub fn bounds(&self, index: usize) -> Checked<Bounds> {
        let positions = self.attribute(index)?;
        Ok(*self.cached[index].bounds.get_or_init(|| mesh::bounds(&positions)))
    }

    /// The indices, and the greatest of them.
    pub fn indices(&self, index: usize) -> Checked<(Indices, u32)> {
        fn greatest<T: Pod + Ord + Into<u32>>(bytes: &[u8]) -> u32 {
            data::items::<T>(bytes).iter().copied().fold(T::zeroed(), T::max).into()
        }
        let accessor = self.accessor(index, &[Kind::Scalar], "indices")?;
        let read = || {
            let (packed, component) = self.packed(accessor)?;
            let packed = match component {
                Component::U16 => return Ok((Indices::U16(Blob::new(packed.clone())), greatest::<u16>(&packed))),
                Component::U32 => packed,
                _ => data::bytes(component.indices(&packed)?),
            };
            Ok((Indices::U32(Blob::new(packed.clone())), greatest::<u32>(&packed)))
        };
        self.cached[index].indices.get_or_init(read).clone().within("accessors", index)
    }

    fn floats(&self, accessor: &Accessor) -> Checked<Blob> {
        let (packed, component) = self.packed(accessor)?;
        if component == Component::F32 {
            return Ok(Blob::new(packed));
        }
        let mut values = component.floats(&packed);
        if accessor.normalized {
            component.normalize(&mut values);
        }
        Ok(data::blob(values))
    }

    /// The elements side by side, with sparse values put in.
    fn packed(&self, accessor: &Accessor) -> Checked<(Bytes, Component)> {
        let component = Component::new(accessor.component_type)?;
        let size = accessor.kind.components() * component.bytes();
        let stored = accessor.buffer_view.map(|view| self.elements(view, accessor.byte_offset, accessor.count, size));
        let stored = stored.transpose()?;
        self.budget.spend(accessor.count, accessor.kind.components() * 4)?;
        let mut packed = stored.unwrap_or_else(|| vec![0; accessor.count * size].into());
        if let Some(sparse) = &accessor.sparse {
            packed = self.substitute(packed.into(), sparse, size)?.into();
        }
        Ok((packed, component))
    }

    fn substitute(
        &self,
        mut packed: Vec<u8>,
        Sparse { count, indices, values }: &Sparse,
        size: usize,
    ) -> Checked<Vec<u8>> {
        let (component, total) = (Component::new(indices.component_type)?, packed.len() / size);
        if *count > total {
            return Err(Fault::new(format!("it has {count} sparse values for {total} elements")));
        }
        let indices = self.elements(indices.buffer_view, indices.byte_offset, *count, component.bytes())?;
        let values = self.elements(values.buffer_view, values.byte_offset, *count, size)?;
        for (index, value) in component.indices(&indices)?.into_iter().zip(values.chunks(size)) {
            let missing = || Fault::new(format!("sparse index {index} is out of range: there are {total} elements"));
            packed.chunks_mut(size).nth(index as usize).ok_or_else(missing)?.copy_from_slice(value);
        }
        Ok(packed)
    }

    /// `count` elements of `size` bytes, without the gaps that the view leaves between them.
    fn elements(&self, view: usize, offset: usize, count: usize, size: usize) -> Checked<Bytes> {
        let bytes = self.view(view)?;
        let stride = match self.document.buffer_views[view].byte_stride {
            0 => size,
            stride if stride >= size => stride,
            stride => return Err(Fault::new(format!("its elements have {size} bytes, but their stride is {stride}"))),
        };
        let length = count.checked_sub(1).map_or(0, |gaps| gaps.saturating_mul(stride).saturating_add(size));
        let end = offset.saturating_add(length);
        if end > bytes.len() {
            let has = bytes.len();
            return Err(Fault::new(format!(
                "its {count} elements end at byte {end}, but buffer view {view} has {has}"
            )));
        }
        if stride == size {
            return Ok(bytes.slice(offset..end));
        }
        let elements = bytes[offset..end].chunks(stride);
        Ok(match size {
            8 => pick::<8>(elements),
            12 => pick::<12>(elements),
            16 => pick::<16>(elements),
            _ => elements.flat_map(|element| &element[..size]).copied().collect(),
        })
    }
}

/// A copy of a known size is a few instructions, and one of an unknown size is a call.
fn pick<const SIZE: usize>(elements: Chunks<u8>) -> Bytes {
    let picked: Vec<[u8; SIZE]> = elements.filter_map(|element| element.first_chunk().copied()).collect();
    picked.into_flattened().into()
}
