//! Accessors, as tightly packed floats or indices. Data that is already so is shared with the file.

use std::sync::OnceLock;

use bytemuck::Pod;
use bytes::Bytes;
use reglow_protocol::{Attribute, Blob, Bounds, Indices};

use super::fault::{Checked, Fault, Within, item};
use super::schema::{Accessor, Document, Kind, Sparse};
use super::{buffers, meshopt};
use crate::budget::Budget;
use crate::{data, mesh};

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

    fn bytes(self) -> usize {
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

    fn indices(self, packed: &[u8]) -> Checked<Vec<u32>> {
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
        let mut values = match component {
            Component::I8 => convert::<i8, _>(&packed, f32::from),
            Component::U8 => convert::<u8, _>(&packed, f32::from),
            Component::I16 => convert::<i16, _>(&packed, f32::from),
            Component::U16 => convert::<u16, _>(&packed, f32::from),
            Component::U32 => convert(&packed, |value: u32| value as f32),
            Component::F32 => return Ok(Blob::new(packed)),
        };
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
        // A copy of a known size is a few instructions, and one of an unknown size is a call.
        fn pick<const SIZE: usize>(elements: std::slice::Chunks<u8>) -> Bytes {
            data::bytes(
                elements
                    .map(|element| std::array::from_fn::<_, SIZE, _>(|byte| element[..SIZE][byte]))
                    .collect::<Vec<_>>()
                    .into_flattened(),
            )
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
