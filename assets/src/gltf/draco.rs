//! Primitives compressed by Draco.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use reglow_protocol::{Attribute, Indices};

use super::accessor::Reader;
use super::component::Component;
use super::fault::{Checked, Fault, item};
use super::schema::Draco;
use crate::{data, mesh};

pub struct Decoded<'a> {
    mesh: Mesh,
    extension: &'a Draco,
    reader: &'a Reader<'a>,
}

impl<'a> Decoded<'a> {
    #[tracing::instrument(name = "decode_draco", skip_all)]
    pub fn new(extension: &'a Draco, reader: &'a Reader) -> Checked<Self> {
        let compressed = reader.view(extension.buffer_view)?;
        let mut limits = DecodeLimits::default();
        limits.max_decoded_bytes = reader.budget.limit();
        limits.max_points = limits.max_decoded_bytes / 12;
        limits.max_faces = limits.max_decoded_bytes / 12;
        let mut mesh = Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(&compressed).with_limits(limits), &mut mesh)
            .map_err(|cause| Fault::new(format!("its Draco data is damaged: {cause}")))?;
        Ok(Self { mesh, extension, reader })
    }

    /// The indices, and the greatest of them.
    pub fn indices(&self) -> Checked<(Indices, u32)> {
        self.reader.budget.spend(self.mesh.num_faces(), 12)?;
        let corners: Vec<_> = self.mesh.faces().iter().flatten().map(|point| point.0).collect();
        let greatest = corners.iter().copied().max().unwrap_or(0);
        Ok((mesh::indices(corners), greatest))
    }

    /// The attribute called `name`, if it is among the compressed ones. Its accessor says what the numbers mean.
    pub fn attribute(&self, name: &str, accessor: usize) -> Checked<Option<Attribute>> {
        let Some(&id) = self.extension.attributes.get(name) else { return Ok(None) };
        let source = u32::try_from(id).ok().and_then(|id| self.mesh.attribute_by_unique_id(id));
        let source = source.ok_or_else(|| Fault::new(format!("its Draco data has no attribute {id} for {name}")))?;
        let accessor = item(&self.reader.document.accessors, accessor, "accessor")?;
        let components = accessor.kind.components();
        self.reader.budget.spend(self.mesh.num_points(), components * 4)?;
        let mut values = source.read_f32s(self.mesh.num_points(), components);
        if accessor.normalized && source.data_type() != DataType::Float32 {
            Component::new(accessor.component_type)?.normalize(&mut values);
        }
        Ok(Some(Attribute { components: components as u8, data: data::blob(values) }))
    }
}
